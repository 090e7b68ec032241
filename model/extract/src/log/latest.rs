//! The state in which a log leaves its functions.

use rustc_hash::FxHashSet;

use super::{Entry, Form, Log, Version};
use crate::margin::Line;
use crate::{Excerpt, prose, syntax};

impl Log {
    /// The last state of a function that shows all of it, or failing that, the last fragment.
    pub fn last_version(&self, function: usize) -> Option<Version> {
        self.version_at(function, usize::MAX)
    }

    fn version_at(&self, function: usize, dump_number: usize) -> Option<Version> {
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
        let module = self.index.modules.iter().rfind(|module| module.dump < dump_number);
        let mut lines = module.map_or_else(Vec::new, |module| module.lines(&self.text).collect());
        let defined = blank_functions(&mut lines);
        let surviving = self.functions().enumerate().filter_map(|(function, name)| {
            let version = self.version_at(function, dump_number)?;
            // A function that a later dump of the module lacks had been deleted by then.
            (defined.contains(name)
                || module.is_none_or(|module| version.entry.dump >= module.dump))
            .then_some(version)
        });
        let mut versions: Vec<Version> = surviving.collect();
        if versions.iter().any(|version| !version.is_fragment()) {
            versions.retain(|version| !version.is_fragment());
        } else {
            versions.truncate(1);
        }

        let excerpts: Vec<Excerpt> = versions.iter().map(|version| self.excerpt(version)).collect();
        let lines: Vec<Line> = lines.into_iter().map(|text| Line { text, margin: 0 }).collect();
        let globals = prose::sift(&lines).map(|sifted| sifted.latest.text).unwrap_or_default();
        let globals = module.map(|module| (module.line - 1, globals.as_str()));
        let parts =
            excerpts.iter().map(|excerpt| (excerpt.placement.lines_before, excerpt.text.as_str()));
        let is_partial = excerpts.iter().any(|excerpt| excerpt.is_partial);
        Excerpt { is_partial, ..Excerpt::whole(assemble(parts.chain(globals))) }
    }

    /// The diff of a deleted function leaves nothing.
    fn shows_code(&self, entry: &Entry) -> bool {
        entry.lines(&self.text).any(|line| !syntax::code(line).is_empty())
    }
}

/// Empties the lines of every function, and returns the functions' names.
fn blank_functions(lines: &mut [&str]) -> FxHashSet<String> {
    let mut names = FxHashSet::default();
    let mut is_inside = false;
    for line in lines {
        if line.starts_with("define ") {
            names.extend(syntax::function_name(line).map(syntax::unquote));
            is_inside = true;
        }
        if is_inside {
            is_inside = !std::mem::take(line).starts_with('}');
        }
    }
    names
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
