//! Tells apart the symbols that demangle alike, such as the Itanium ABI's three variants of a destructor.

use rustc_hash::FxHashMap;

use crate::syntax;

pub(super) struct Variants<'a> {
    /// A compiler's module defines nothing twice, so there any name that comes again is another symbol's.
    is_one_module: bool,
    counts: FxHashMap<&'a str, usize>,
    pub(super) are_numbered: bool,
}

impl<'a> Variants<'a> {
    pub(super) fn of(text: &str) -> Self {
        let is_one_module = text.matches("target triple = ").count() == 1;
        Self { is_one_module, counts: FxHashMap::default(), are_numbered: false }
    }

    /// Which variant the line introduces, from 1, if this name on it is one that it introduces.
    pub(super) fn number(&mut self, before: &str, name: &'a str, after: &str) -> usize {
        let is_function = before.contains("define ") || before.contains("declare ");
        let is_own_name = before.matches(['@', '$']).count() == 1 && before.ends_with('@');
        if !is_own_name || !(is_function || after.starts_with(" = ")) {
            return 1;
        }
        let count = self.counts.get(name).map_or(1, |count| count + 1);
        if count > 1 && !self.is_one_module && !has_variants(name) {
            // The text has gone on to another version of the module.
            self.counts = FxHashMap::from_iter([(name, 1)]);
            return 1;
        }
        self.counts.insert(name, count);
        self.are_numbered |= count > 1;
        count
    }

    /// Another block of code is another version.
    pub(super) fn pass(&mut self, line: &str) {
        if syntax::is_fence(line) {
            self.counts = FxHashMap::default();
        }
    }
}

/// Whether the name is a constructor's or a destructor's.
fn has_variants(name: &str) -> bool {
    let mut depth = 0;
    let outside_templates = name.chars().filter(|&c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0 && c != '>'
    });
    let plain: String = outside_templates.collect();
    let parts: Vec<&str> = plain.split("::").collect();
    let is_named_after = |class, method: &str| {
        method.starts_with('~') || method.strip_prefix(class).is_some_and(|it| it.starts_with('('))
    };
    parts.windows(2).any(|pair| is_named_after(pair[0], pair[1]))
}
