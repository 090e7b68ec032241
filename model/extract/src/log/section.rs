//! Parts a log into sections, and a section's dump from whatever else was written there.

use std::ops::Range;

use memchr::{memmem, memrchr};

use super::banner::{self, ANNOUNCEMENT, Banner, MARK, Target};
use crate::clean::line_end;
use crate::syntax;

const MODULE_START: &str = "\n; ModuleID = ";

/// A banner's line and what it says.
pub(super) struct Heading<'a> {
    pub(super) line: Range<usize>,
    pub(super) margin: &'a str,
    pub(super) banner: Banner<'a>,
}

pub(super) fn headings(text: &str) -> impl Iterator<Item = Heading<'_>> {
    let mut done = 0;
    memmem::find_iter(text.as_bytes(), MARK).filter_map(move |mark| {
        let title = &text[mark + MARK.len()..];
        if !title.starts_with("IR ") && !title.starts_with("Dump of ") {
            return None;
        }
        let start = memrchr(b'\n', text.as_bytes().get(done..mark)?)
            .map_or(done, |newline| done + newline + 1);
        done = line_end(text, mark);
        let margin = banner::margin(&text[start..mark])?;
        let mut banner = Banner::parse(&text[mark + MARK.len()..done])?;
        if let Banner::Dump { target: target @ Target::Function(_), .. } = &mut banner {
            let dump = text[done..].trim_start_matches('\n');
            let is_loop = dump.starts_with("; Preheader:") || dump.starts_with("; Loop:");
            if is_loop && !text[mark..done].contains(" in function ") {
                *target = Target::Loop;
            }
        }
        Some(Heading { line: start..done, margin, banner })
    })
}

/// What follows a banner. Each part starts at a line end.
pub(super) struct Section {
    pub(super) dump: Range<usize>,
    /// The module that the compiler printed as its result, where both its streams went into the log.
    pub(super) result: Option<Range<usize>>,
}

impl Section {
    pub(super) fn new(log: &str, body: Range<usize>, banner: &Banner) -> Self {
        let start = body.start + shell_noise(&log[body.clone()]);
        let text = &log[start..body.end];
        let may_be_own = matches!(banner, Banner::Dump { .. });
        let follows_code = |at: usize| {
            let is_code = |line: &str| {
                syntax::starts_entity(line)
                    || line.starts_with("; ModuleID")
                    || syntax::is_instruction(line.trim_start_matches([' ', '+', '-']))
            };
            text[..at].lines().any(is_code)
        };
        let result = memmem::find_iter(text.as_bytes(), MODULE_START)
            .find(|at| !may_be_own || follows_code(*at))
            .map(|at| start + at..body.end);
        Self { dump: start..result.as_ref().map_or(body.end, |result| result.start), result }
    }
}

/// The length of the error record that Windows PowerShell puts after the first line of standard error.
fn shell_noise(body: &str) -> usize {
    let last_line = body.starts_with("\nAt ").then(|| body.find("+ FullyQualifiedErrorId"));
    last_line.flatten().map_or(0, |at| line_end(body, at))
}

/// The `Running pass` lines of a section, from those words on, each with its place in the log.
pub(super) fn announcements(log: &str, body: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let places = memmem::find_iter(&log.as_bytes()[body.clone()], ANNOUNCEMENT);
    places
        .map(move |at| body.start + at)
        .filter(move |at| log[..*at].trim_end_matches(' ').ends_with('\n'))
        .map(move |at| (at, &log[at..line_end(log, at)]))
}

/// A diff has marked lines and no head. Its first lines tell, even where trailing spaces have been trimmed.
pub(super) fn is_diff(section: &str) -> bool {
    let mut lines = section.lines().filter(|line| !line.trim_matches([' ', '+', '-']).is_empty());
    lines.next().is_some_and(|first| {
        let is_indented_once_more =
            first.starts_with("   ") || first.strip_prefix(' ').is_some_and(syntax::is_label);
        first.starts_with(['+', '-']) || is_indented_once_more
    })
}
