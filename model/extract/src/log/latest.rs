//! The state in which a log leaves its functions.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Entry, Form, Log, Version, fingerprint};
use crate::margin::Line;
use crate::{Excerpt, prose, syntax};

/// Where the parts of a log's module come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// One dump shows it all.
    Exact,
    /// Some functions are newer than the globals, and may number attribute groups and metadata differently.
    Mixed,
    /// No dump shows the globals.
    FunctionsOnly,
}

struct Parts<'a> {
    /// The latest dump of the whole module.
    module: Option<&'a Entry>,
    /// Its lines, less those of the functions below.
    lines: Vec<&'a str>,
    /// The functions that have to come from other dumps.
    versions: Vec<Version>,
}

impl Log {
    /// The last state of a function that shows all of it, or failing that, the last fragment.
    pub fn last_version(&self, function: usize) -> Option<Version> {
        self.version_at(function, usize::MAX)
    }

    /// The same, as of the dump with this number.
    pub fn version_at(&self, function: usize, dump_number: usize) -> Option<Version> {
        let entries = &self.index.histories.get(function)?.entries;
        let entries = &entries[..entries.partition_point(|entry| entry.dump < dump_number)];
        let whole =
            entries.iter().rfind(|entry| entry.form != Form::Blocks && self.shows_code(entry));
        let head =
            entries.iter().rfind(|entry| entry.form == Form::Whole).map(|entry| self.head(entry));
        Some(self.version(whole.or(entries.last())?, head))
    }

    /// The module as of the dump with this number: each function's latest state, among the latest globals.
    pub fn module_at(&self, dump_number: usize) -> Excerpt {
        let Parts { module, lines, versions } = self.parts_at(dump_number);
        let excerpts: Vec<Excerpt> = versions.iter().map(|version| self.excerpt(version)).collect();
        let lines: Vec<Line> = lines.into_iter().map(|text| Line { text, margin: 0 }).collect();
        let globals = prose::sift(&lines).map(|sifted| sifted.latest.text).unwrap_or_default();
        let globals = module.map(|module| (module.line - 1, globals.as_str()));
        let parts =
            excerpts.iter().map(|excerpt| (excerpt.placement.lines_before, excerpt.text.as_str()));
        let is_partial = excerpts.iter().any(|excerpt| excerpt.is_partial);
        let mut module = Excerpt { is_partial, ..Excerpt::whole(assemble(parts.chain(globals))) };
        module.placement.moved = excerpts.into_iter().flat_map(|it| it.placement.moved).collect();
        module
    }

    /// How well the parts of [`Self::module_at`] fit together.
    pub fn fit_at(&self, dump_number: usize) -> Fit {
        let Parts { module, versions, .. } = self.parts_at(dump_number);
        match module {
            None => Fit::FunctionsOnly,
            Some(_) if versions.is_empty() => Fit::Exact,
            Some(_) => Fit::Mixed,
        }
    }

    fn parts_at(&self, dump_number: usize) -> Parts<'_> {
        let module = self.index.modules.iter().rfind(|module| module.dump < dump_number);
        let mut lines = module.map_or_else(Vec::new, |module| module.lines(&self.text).collect());
        let (mut defined, mut versions) = (definitions(&lines), Vec::new());
        let mut keeps_functions = false;
        for (function, name) in self.functions().enumerate() {
            let Some(version) = self.version_at(function, dump_number) else { continue };
            let is_newer = module.is_none_or(|module| version.entry.dump >= module.dump);
            match defined.remove(name) {
                Some(range) if self.still_holds(&lines[range.clone()], &version, is_newer) => {
                    keeps_functions = true;
                }
                Some(range) => {
                    lines[range].fill("");
                    versions.push(version);
                }
                // A function that a later dump of the module lacks had been deleted by then.
                None => versions.extend(is_newer.then_some(version)),
            }
        }
        if keeps_functions || versions.iter().any(|version| !version.is_fragment()) {
            versions.retain(|version| !version.is_fragment());
        } else {
            versions.truncate(1);
        }
        Parts { module, lines, versions }
    }

    /// Whether a module's text of a function is whole and current. Only that text numbers its
    /// attribute groups and metadata as the module's tables do.
    fn still_holds(&self, lines: &[&str], latest: &Version, is_newer: bool) -> bool {
        let is_same = || {
            let excerpt = self.excerpt(latest);
            fingerprint::of_lines(lines.iter().copied())
                .eq(fingerprint::of_lines(excerpt.text.lines()))
        };
        lines.last().is_some_and(|last| last.starts_with('}')) && (!is_newer || is_same())
    }

    /// The diff of a deleted function leaves nothing.
    fn shows_code(&self, entry: &Entry) -> bool {
        entry.lines(&self.text).any(|line| !syntax::code(line).is_empty())
    }
}

/// The lines of each function, by its name.
pub(super) fn definitions(lines: &[&str]) -> FxHashMap<String, Range<usize>> {
    let (mut found, mut end) = (FxHashMap::default(), 0);
    while let Some(start) = (end..lines.len()).find(|at| lines[*at].starts_with("define ")) {
        let last = (start..lines.len()).find(|at| lines[*at].starts_with('}'));
        end = last.map_or(lines.len(), |last| last + 1);
        found.extend(
            syntax::function_name(lines[start]).map(|name| (syntax::unquote(name), start..end)),
        );
    }
    found
}

/// Puts each part on its own lines of one text. A part comes with the number of lines before it.
fn assemble<'a>(parts: impl Iterator<Item = (usize, &'a str)>) -> String {
    let numbered = parts.flat_map(|(before, text)| (before..).zip(text.lines()));
    let mut lines: Vec<(usize, &str)> = numbered.filter(|(_, line)| !line.is_empty()).collect();
    // The invented `}` of a diff may share a line with the head of the next.
    lines.sort_by_key(|&(index, line)| (index, line != "}"));
    let (mut text, mut written) = (String::new(), 0);
    for (index, line) in lines {
        text.extend(std::iter::repeat_n('\n', index - written));
        text.push_str(line);
        written = index;
    }
    text + "\n"
}
