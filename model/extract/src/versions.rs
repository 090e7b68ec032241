//! Finds two versions in one text: a function that is defined again, or `@src` beside `@tgt`.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::clean::line_end;
use crate::margin::Line;
use crate::patch::Side;
use crate::{Excerpt, syntax};

/// Stretches of lines, in order.
type Runs = Vec<Range<usize>>;

/// Something at the top level, with the lines up to the next.
struct Item<'a> {
    /// What two versions of it have in common.
    key: Option<Key<'a>>,
    lines: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Definition(&'a str),
    Other(&'a str),
}

/// A quick test, for text that would otherwise go to the parser as it is.
pub(crate) fn defines_twice(text: &str) -> bool {
    let mut seen = FxHashSet::default();
    defined_functions(text).any(|name| !seen.insert(name))
}

fn defined_functions(text: &str) -> impl Iterator<Item = &str> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), b"define ");
    let heads = starts.filter(|at| {
        let before = text[..*at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    });
    heads.filter_map(|at| syntax::defined_function(&text[at..line_end(text, at)]))
}

/// The first and the last version, if a function is defined more than once.
pub(crate) fn split(lines: &[Line], runs: &[Range<usize>]) -> Option<[Runs; 2]> {
    let definitions = |run: &Range<usize>| {
        let names = lines[run.clone()].iter().filter_map(|it| syntax::defined_function(it.text));
        names.map(Key::Definition).collect()
    };
    if let Some(versions) = first_and_last(runs, definitions) {
        return Some(versions.map(<[_]>::to_vec));
    }
    // No prose divides them.
    let items = items(lines, runs);
    let keys = items.iter().filter_map(|item| item.key);
    let (functions, others): (Vec<_>, Vec<_>) =
        keys.partition(|key| matches!(key, Key::Definition(_)));
    let repeats = |keys: &[Key]| FxHashSet::from_iter(keys).len() < keys.len();
    if !repeats(&functions) {
        return None;
    }
    let count = |header| others.iter().filter(|key| **key == Key::Other(header)).count();
    let is_one_module = count("source_filename").max(count("target triple")) == 1;
    if repeats(&others) && !is_one_module {
        let modules = first_and_last(&items, |item| Vec::from_iter(item.key))?;
        return Some(modules.map(|items| items.iter().map(|item| item.lines.clone()).collect()));
    }
    // In a compiler's module, two functions of one name that are far apart are a mistake for the parser to report.
    let is_mistake = is_one_module && functions.windows(2).all(|pair| pair[0] != pair[1]);
    (!is_mistake).then(|| [Side::Before, Side::After].map(|side| one_of_each(lines, runs, side)))
}

/// Starts a new version at each part that has a key again.
fn first_and_last<'p, 'k, T>(
    parts: &'p [T],
    keys: impl Fn(&T) -> Vec<Key<'k>>,
) -> Option<[&'p [T]; 2]> {
    let mut seen = FxHashSet::default();
    let mut versions = parts.chunk_by(|previous, part| {
        seen.extend(keys(previous));
        let is_repeat = keys(part).iter().any(|key| seen.contains(key));
        if is_repeat {
            seen = FxHashSet::default();
        }
        !is_repeat
    });
    // The test has state, so the parts must be visited in order.
    Some([versions.next()?, versions.fold(None, |_, version| Some(version))?])
}

/// Everything, but of what appears several times only the first or the last.
pub(crate) fn one_of_each(lines: &[Line], runs: &[Range<usize>], side: Side) -> Runs {
    let (items, mut chosen) = (items(lines, runs), FxHashMap::default());
    for item in &items {
        let start = chosen.entry(item.key).or_insert(item.lines.start);
        if side == Side::After {
            *start = item.lines.start;
        }
    }
    let is_kept =
        |item: &Item| item.key.is_none() || chosen.get(&item.key) == Some(&item.lines.start);
    items.iter().filter(|item| is_kept(item)).map(|item| item.lines.clone()).collect()
}

fn items<'a>(lines: &[Line<'a>], runs: &[Range<usize>]) -> Vec<Item<'a>> {
    let mut items: Vec<Item> = Vec::new();
    for run in runs {
        for at in run.clone() {
            let key = key(lines[at].text.trim());
            match items.last_mut() {
                Some(item) if key.is_none() && at > run.start => item.lines.end = at + 1,
                _ => items.push(Item { key, lines: at..at + 1 }),
            }
        }
    }
    items
}

fn key(line: &str) -> Option<Key<'_>> {
    if let Some(name) = syntax::defined_function(line) {
        Some(Key::Definition(name))
    } else if line.starts_with("declare ") {
        syntax::function_name(line).map(Key::Other)
    } else {
        let (name, _) = line.split_once(" =").filter(|_| syntax::starts_entity(line))?;
        Some(Key::Other(name.trim_end()))
    }
}

impl Excerpt {
    /// A module that has `@src` and `@tgt`, or `@src1` and `@tgt1` and so on, as the module before and the module
    /// after. In the second, each target has taken its source's name.
    pub fn source_and_target(&self) -> Option<[Self; 2]> {
        let defined: FxHashSet<&str> = defined_functions(&self.text).collect();
        let partner = |name: &str| {
            let mut ways = [("src", "tgt"), ("tgt", "src")].into_iter();
            let partner =
                ways.find_map(|(from, to)| Some(format!("{to}{}", name.strip_prefix(from)?)))?;
            (defined.contains(name) && defined.contains(&*partner)).then_some(partner)
        };
        defined_functions(&self.text).find_map(partner)?;
        let mut pieces = self.text.split('@');
        let mut swapped = pieces.next()?.to_owned();
        for (name, rest) in pieces.map(syntax::split_name) {
            swapped.extend(["@", partner(name).as_deref().unwrap_or(name), rest]);
        }
        let is_target = |name: &str| name.starts_with("tgt") && partner(name).is_some();
        Some(
            [&self.text, &swapped]
                .map(|text| Self { text: without_unused(text, is_target), ..self.clone() }),
        )
    }
}

/// Blanks those of the chosen functions that nothing else refers to.
fn without_unused(text: &str, is_chosen: impl Fn(&str) -> bool) -> String {
    let mut current = None;
    let owners: Vec<(Option<&str>, &str)> = (text.lines())
        .map(|line| {
            if syntax::starts_entity(line.trim()) && !line.contains("uselistorder") {
                current = syntax::defined_function(line).filter(|name| is_chosen(name));
            }
            (current, line)
        })
        .collect();
    let mut used = FxHashSet::default();
    for (owner, line) in &owners {
        let names = syntax::code(line).split('@').skip(1).map(|piece| syntax::split_name(piece).0);
        used.extend(names.filter(|name| Some(*name) != *owner));
    }
    let is_kept = |owner: Option<&str>| owner.is_none_or(|name| used.contains(name));
    owners
        .iter()
        .flat_map(|(owner, line)| [if is_kept(*owner) { line } else { "" }, "\n"])
        .collect()
}
