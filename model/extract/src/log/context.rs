//! What a log shows of the module around one state of a function.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Form, Log, Version, fingerprint, latest};
use crate::{Excerpt, syntax};

/// A function's dump numbers its attribute groups in its own way, so the module's get other numbers.
const GROUP_PREFIX: &str = "#1000000";

/// The lines of a module's dump that lie outside its functions.
#[derive(Debug, Default)]
pub(super) struct Tables {
    targets: Vec<Range<usize>>,
    /// Types, variables, declarations and attribute groups, by their names with the sigil.
    entities: FxHashMap<String, Range<usize>>,
}

impl Log {
    /// The numbers of two dumps of the whole module, one just after the other, that show these two states.
    pub fn modules_around(&self, function: usize, states: [&Version; 2]) -> Option<[usize; 2]> {
        let (name, last) = (&self.index.histories.get(function)?.name, states[1].entry.dump);
        let module = |dump| {
            let modules = &self.index.modules;
            modules.get(modules.binary_search_by_key(&dump, |module| module.dump).ok()?)
        };
        let (earlier, _) = (module(last.checked_sub(1)?)?, module(last)?);
        let lines: Vec<&str> = earlier.lines(&self.text).collect();
        let shown = &lines[latest::definitions(&lines).remove(name)?];
        fingerprint::of_lines(shown.iter().copied())
            .eq(fingerprint::of_lines(self.excerpt(states[0]).text.lines()))
            .then_some([last, last + 1])
    }

    /// The IR of a state and of some `callees`, and then what they use of the last module before the
    /// dump with this number. Its other functions are left undeclared, as they may have changed.
    pub fn excerpt_in_context(
        &self,
        version: &Version,
        callees: &[Version],
        dump_number: usize,
    ) -> Excerpt {
        let mut excerpt = self.excerpt(version);
        excerpt.text.extend(callees.iter().map(|callee| self.excerpt(callee).text));
        let modules = &self.index.modules;
        let count = modules.partition_point(|module| module.dump + 1 < dump_number);
        let Some(index) = count.checked_sub(1) else { return excerpt };
        let tables = self.tables[index].get_or_init(|| self.tables_of(&modules[index]));
        // A log of diffs does not show what passes do to globals.
        let shows_globals = matches!(version.entry.form, Form::Whole | Form::Outermost);
        let sigils: &[char] = if shows_globals { &['%', '@'] } else { &['%'] };

        let mut context: String =
            tables.targets.iter().flat_map(|line| [&self.text[line.clone()], "\n"]).collect();
        let own = excerpt.text.lines().flat_map(|line| names(line).map(|name| &line[name]));
        let mut wanted: Vec<&str> = own.filter(|name| name.starts_with(sigils)).collect();
        let mut seen = FxHashSet::default();
        while let Some(name) = wanted.pop() {
            if let Some(line) = tables.entities.get(name).filter(|_| seen.insert(name)) {
                let line = &self.text[line.clone()];
                wanted.extend(names(line).map(|name| &line[name]));
                context.extend([&with_other_groups(line), "\n"]);
            }
        }
        excerpt.text += &context;
        excerpt
    }

    fn tables_of(&self, module: &Entry) -> Tables {
        let (mut tables, mut start) = (Tables::default(), module.range.start);
        for line in self.text[module.range.clone()].split_inclusive('\n') {
            let range = start..start + line.trim_end().len();
            start += line.len();
            let sigil = match line.split(' ').next().unwrap_or_default() {
                "target" => {
                    tables.targets.push(range);
                    continue;
                }
                "declare" => '@',
                "attributes" => '#',
                word if word.starts_with('@') => '@',
                word if word.starts_with('%') && line.contains(" = type ") => '%',
                _ => continue,
            };
            let name = names(line).map(|name| &line[name]).find(|name| name.starts_with(sigil));
            tables.entities.extend(name.map(|name| (name.to_owned(), range)));
        }
        tables
    }
}

/// Where a line has the name of a local, a type, a global or an attribute group.
fn names(line: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + line[at..].find(['%', '@', '#', '"', ';'])?;
            match line.as_bytes()[start] {
                b';' => return None,
                b'"' => at = start + line[start + 1..].find('"')? + 2,
                _ => {
                    at = start + 1 + syntax::split_name(&line[start + 1..]).0.len();
                    return Some(start..at);
                }
            }
        }
    })
}

fn with_other_groups(line: &str) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for name in names(line).filter(|name| line[name.clone()].starts_with('#')) {
        text.extend([&line[copied..name.start], GROUP_PREFIX]);
        copied = name.start + 1;
    }
    text + &line[copied..]
}
