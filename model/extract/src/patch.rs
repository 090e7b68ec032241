//! Reads a unified diff as the IR before and the IR after.

use std::borrow::Cow;

use crate::margin::Line;
use crate::{Contents, Excerpt, Found, prose, syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Before,
    After,
}

impl Side {
    /// A line of a diff without its mark, or nothing if it belongs to the other side.
    pub(crate) fn read(self, line: &str) -> &str {
        match (line.as_bytes().first(), self) {
            (Some(b'+'), Self::Before) | (Some(b'-'), Self::After) | (Some(b'\\'), _) => "",
            (Some(b'+' | b'-' | b' '), _) => &line[1..],
            _ => line,
        }
    }
}

pub(crate) fn is_patch(lines: &[Line]) -> bool {
    lines.iter().filter_map(|line| line.text.strip_prefix(['+', '-'])).any(|marked| {
        // `- %x = add …` is an item in a list.
        let is_indented = marked.starts_with("  ") || marked.starts_with('\t');
        syntax::starts_entity(marked) || (is_indented && syntax::is_instruction(marked.trim()))
    }) || (lines.iter().any(|line| is_hunk_header(line.text))
        && lines.iter().any(|line| line.text.starts_with("+++ ")))
}

pub(crate) fn read(lines: &[Line]) -> Option<Found> {
    let (before, after) = (read_side(lines, Side::Before), read_side(lines, Side::After));
    let mut notes = Vec::new();
    if before.iter().chain(&after).any(|side| side.is_partial) {
        notes.push(
            "The patch shows only part of a function. Make it with `-U999999` to see all of it."
                .into(),
        );
    }
    let contents = match (before, after) {
        (Some(before), Some(after)) => Contents::Pair { before, after },
        (before, after) => Contents::Module(after.or(before)?),
    };
    Some(Found { contents, notes })
}

fn is_hunk_header(line: &str) -> bool {
    line.starts_with("@@ ")
}

fn is_file_header(line: &str) -> bool {
    ["diff ", "--- ", "+++ "].iter().any(|start| line.starts_with(start)) || line.trim_end() == "--"
}

/// Hunks start and end anywhere, so their header lines make room for the missing ends of functions.
fn read_side(lines: &[Line], side: Side) -> Option<Excerpt> {
    let mut texts: Vec<Cow<str>> = Vec::new();
    let (mut is_open, mut is_partial) = (false, false);
    for (at, line) in lines.iter().enumerate() {
        let mut text = Cow::from(side.read(line.text));
        let mut ends_function = is_file_header(line.text) || syntax::starts_function(&text);
        if is_hunk_header(line.text) {
            let is_inside = starts_inside_function(&lines[at + 1..], side);
            is_partial |= is_inside;
            ends_function = !is_inside || line.text.contains("@@ define ");
            text = if is_inside && (ends_function || !is_open) {
                invent_head(line.text, at).into()
            } else {
                "".into()
            };
        } else if is_file_header(line.text) {
            text = "".into();
        }
        if is_open && ends_function {
            close_function(&mut texts);
            (is_open, is_partial) = (false, true);
        }
        is_open = (is_open || syntax::starts_function(&text))
            && !syntax::code(&text).ends_with('}')
            || (is_open && !text.trim().starts_with('}'));
        texts.push(text);
    }
    if is_open {
        close_function(&mut texts);
    }
    let unmarked =
        texts.iter().zip(lines).map(|(text, line)| Line { text, margin: line.margin + 1 });
    let excerpt = prose::sift(&unmarked.collect::<Vec<_>>())?.latest;
    Some(Excerpt { is_partial: is_partial || is_open, ..excerpt })
}

fn close_function(texts: &mut [Cow<str>]) {
    if let Some(last) = texts.last_mut() {
        *last = format!("{} }}", syntax::code(last)).into();
    }
}

fn starts_inside_function(hunk: &[Line], side: Side) -> bool {
    let mut texts = hunk
        .iter()
        .take_while(|line| !is_hunk_header(line.text))
        .map(|line| side.read(line.text).trim());
    let first = texts.find(|text| syntax::is_instruction(text) || syntax::starts_entity(text));
    first.is_some_and(syntax::is_instruction)
}

/// Git names the function after the header, though it may cut the line short.
fn invent_head(header: &str, index: usize) -> String {
    match header.split_once("@@ define ").and_then(|(_, head)| syntax::function_name(head)) {
        Some(name) => format!("define void @{name}() {{"),
        None => format!("define void @hunk.at.line.{}() {{", index + 1),
    }
}
