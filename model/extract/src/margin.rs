//! Removes the margin before each line: mail quoting, line numbers, time stamps, comment marks or indentation.
//!
//! There is one rule for all of them. Some lines are unmistakable, such as the head of a function. Whatever stands
//! before one is the margin, and other lines have it too if they start the same way, numbers and spacing apart.

use crate::syntax;

/// Longer than any time stamp with a job's name. It bounds the work on each line.
const MAX_WIDTH: usize = 160;

/// A line without its margin.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Line<'a> {
    pub(crate) text: &'a str,
    /// How many characters were removed.
    pub(crate) margin: usize,
}

/// A sample of a margin.
#[derive(Clone, Copy, Default)]
pub(crate) struct Margin<'a>(pub(crate) &'a str);

/// The lines of `text`, each without its margin.
pub(crate) fn strip(text: &str) -> impl Iterator<Item = Line<'_>> {
    let first = |find: fn(&str) -> Option<Margin<'_>>| text.lines().find_map(find);
    let of_patch = first(before_hunk);
    let mut margin = of_patch
        .or_else(|| first(before_function))
        .or_else(|| first(before_fragment))
        .unwrap_or_default();
    text.lines().map(move |line| {
        // A reply quotes one function and adds another, so the margin can change. In a patch it cannot.
        margin = of_patch.or_else(|| before_function(line)).unwrap_or(margin);
        let text = without_opening_fence(margin.strip(line));
        let margin = line[..line.len() - text.len()].chars().count();
        Line {
            text: text.strip_suffix("```").filter(|it| it.ends_with('}')).unwrap_or(text),
            margin,
        }
    })
}

/// In a chat, the code may start on the fence's own line.
fn without_opening_fence(line: &str) -> &str {
    line.strip_prefix("```").filter(|rest| syntax::starts_function(rest)).unwrap_or(line)
}

fn before_hunk(line: &str) -> Option<Margin<'_>> {
    before(line, line.find("@@ -")?, |rest| rest[2..].contains(" @@"))
}

fn before_function(line: &str) -> Option<Margin<'_>> {
    before(line, line.find("define ")?, |rest| {
        syntax::starts_function(rest) && syntax::code(rest).ends_with(['{', '}'])
    })
}

/// For blocks or globals with no function. These lines are less sure, so words before one make it part of a sentence.
fn before_fragment(line: &str) -> Option<Margin<'_>> {
    let is_word = |pair: &[u8]| pair.iter().all(u8::is_ascii_alphabetic);
    let first_word =
        line.as_bytes().windows(2).take(MAX_WIDTH).position(is_word).unwrap_or(MAX_WIDTH);
    let mut starts =
        line.char_indices().map(|(start, _)| start).take_while(|start| *start <= first_word);
    let is_ir = |rest: &str| {
        syntax::is_instruction(rest) || (syntax::starts_entity(rest) && rest.contains(['@', '=']))
    };
    // Instructions have indentation of their own.
    starts.find_map(|start| before(line, start, is_ir)).map(|margin| Margin(margin.0.trim_end()))
}

fn before(line: &str, start: usize, is_unmistakable: impl Fn(&str) -> bool) -> Option<Margin<'_>> {
    let (margin, rest) = line.split_at(start);
    // Commented IR stays a comment, and the mark of a patch stays for `patch` to read.
    let is_margin =
        start <= MAX_WIDTH && !margin.contains([';', '"', '`']) && is_unmistakable(rest);
    is_margin.then(|| Margin(margin.strip_suffix(['+', '-']).unwrap_or(margin)))
}

impl Margin<'_> {
    /// The line without this margin, or all of it if it has none.
    pub(crate) fn strip(self, line: &str) -> &str {
        let marks = self.0.trim_end();
        let Some(rest) = strip_like(marks, line) else { return line };
        let gap = rest
            .bytes()
            .take(self.0.len() - marks.len())
            .take_while(u8::is_ascii_whitespace)
            .count();
        &rest[gap..]
    }
}

fn strip_like<'a>(mut sample: &str, mut line: &'a str) -> Option<&'a str> {
    let is_digit = |c: char| c.is_ascii_digit();
    while let Some(expected) = sample.trim_start().chars().next() {
        (sample, line) = (sample.trim_start(), line.trim_start());
        (sample, line) = if is_digit(expected) {
            (
                sample.trim_start_matches(is_digit),
                line.strip_prefix(is_digit)?.trim_start_matches(is_digit),
            )
        } else {
            // `grep` follows the number of a matching line with `:`, and that of its context with `-`.
            let is_alike = |c| c == expected || (":-".contains(c) && ":-".contains(expected));
            (&sample[expected.len_utf8()..], line.strip_prefix(is_alike)?)
        };
    }
    Some(line)
}
