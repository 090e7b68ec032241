//! Blanks the lines that are not IR.
//!
//! IR starts at a line that can only be IR, and lasts while a bracket is open or the lines still look like it. Nothing
//! inside a function is ever dropped, so a mistake there reaches the parser.

use std::fmt;
use std::ops::Range;

use crate::margin::Line;
use crate::{Excerpt, syntax, versions};

pub(crate) struct Sifted {
    pub(crate) latest: Excerpt,
    /// The first version, if the text goes on to define one of its functions again.
    pub(crate) earlier: Option<Excerpt>,
    pub(crate) skipped: Option<Skipped>,
}

pub(crate) struct Skipped {
    first_line: usize,
    count: usize,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            1 => write!(f, "Line {} is not LLVM IR, and was skipped.", self.first_line),
            count => write!(
                f,
                "{count} lines are not LLVM IR, and were skipped. The first is line {}.",
                self.first_line
            ),
        }
    }
}

/// Keeps the IR among `lines`, if there is any.
pub(crate) fn sift(lines: &[Line]) -> Option<Sifted> {
    let runs = Some(runs_of_ir(lines)).filter(|runs| !runs.is_empty())?;
    let skipped = skipped(lines, &runs);
    let (earlier, latest) = match versions::split(lines, &runs) {
        Some([first, last]) => (Some(excerpt(lines, &first)), last),
        None => (None, runs),
    };
    Some(Sifted { latest: excerpt(lines, &latest), earlier, skipped })
}

/// These runs, each on the lines where it was.
pub(crate) fn excerpt(lines: &[Line], runs: &[Range<usize>]) -> Excerpt {
    let mut kept = vec![Line::default(); runs.last().map_or(0, |run| run.end)];
    for run in runs {
        kept[run.clone()].copy_from_slice(&lines[run.clone()]);
    }
    Excerpt::from_lines(kept)
}

pub(crate) fn runs_of_ir(lines: &[Line]) -> Vec<Range<usize>> {
    let has_function = lines.iter().any(|line| syntax::starts_function(line.text.trim()));
    let mut runs = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        if starts_ir(&lines[at..], has_function) {
            let floor = runs.last().map_or(0, |run: &Range<usize>| run.end);
            let comments =
                lines[floor..at].iter().rev().take_while(|line| line.text.starts_with(';')).count();
            let end = at + length_of_ir(&lines[at..], has_function);
            runs.push(at - comments..end);
            at = end;
        } else {
            at += 1;
        }
    }
    runs
}

/// Beside a whole function, a loose instruction is a quotation, such as the verifier's, and starts nothing.
fn starts_ir(lines: &[Line], has_function: bool) -> bool {
    let line = lines[0].text.trim();
    let starts_block = || {
        let next = lines.get(1).map_or("", |next| next.text.trim());
        syntax::is_instruction(line) || (syntax::is_label(line) && syntax::is_instruction(next))
    };
    // A lone `define` is IR only where IR is already under way.
    let is_entity = syntax::starts_entity(line) && line.contains(['@', '=', '"']);
    is_entity || syntax::starts_function(line) || (!has_function && starts_block())
}

fn length_of_ir(lines: &[Line], has_function: bool) -> usize {
    let mut depth = 0;
    let mut may_continue = true;
    for (at, line) in lines.iter().enumerate() {
        let line = line.text.trim();
        if syntax::is_fence(line) {
            return at;
        }
        let is_code = || {
            !line.starts_with(|c: char| c.is_uppercase() || "$#>".contains(c))
                && !line.starts_with("--")
        };
        let is_ir = depth > 0
            || syntax::is_blank_or_comment(line)
            || syntax::starts_entity(line)
            || starts_ir(&lines[at..], has_function)
            || (is_code() && line != "..." && (may_continue || looks_like_code(line)));
        if !is_ir || (depth == 0 && line == "}" && !has_function) {
            return at;
        }
        let depth_before = if line.starts_with("define ") { 0 } else { depth };
        depth = (depth_before + syntax::bracket_balance(line)).max(0);
        may_continue = !line.is_empty() && !syntax::code(line).ends_with('}');
    }
    lines.len()
}

fn looks_like_code(line: &str) -> bool {
    let is_sentence = line.ends_with(['.', '?', '!', ':']) || line.contains(": ");
    line == "{" || (!is_sentence && !line.starts_with('@') && syntax::mentions_value(line))
}

fn skipped(lines: &[Line], runs: &[Range<usize>]) -> Option<Skipped> {
    let starts = std::iter::once(0).chain(runs.iter().map(|run| run.end));
    let ends = runs.iter().map(|run| run.start).chain([lines.len()]);
    let gaps = starts.zip(ends).flat_map(|(start, end)| start..end);
    let mut dropped = gaps.filter(|&at| !syntax::is_blank_or_comment(lines[at].text.trim()));
    Some(Skipped { first_line: dropped.next()? + 1, count: 1 + dropped.count() })
}
