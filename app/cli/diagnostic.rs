//! A message with its file, line, column and a caret.

use std::io::{self, IsTerminal};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use cfgscope_ir::{Problem, Span};

use super::{Status, count, progress, tell};
use crate::document::LoadedModule;
use crate::host::{Host, Native};

/// After this many problems in one place, the rest are only counted.
const SHOWN_PROBLEMS: usize = 50;

/// Past this many bytes, a line is too long to be worth quoting.
const QUOTED_LINE_BYTES: usize = 1 << 16;

/// Shows the parser's errors on standard error.
pub(super) fn show_problems<'a>(
    source: &LoadedModule,
    problems: impl IntoIterator<Item = &'a Problem>,
) -> Status {
    let mut errors = problems.into_iter().filter(|problem| problem.is_error()).peekable();
    let status = Status::found_if(errors.peek().is_some());
    for problem in errors.by_ref().take(SHOWN_PROBLEMS) {
        let group = point_at(
            Group::with_title(Level::ERROR.primary_title(&problem.message)),
            source,
            problem.span,
        );
        progress::write_message(&(renderer(&io::stderr()).render(&[group]) + "\n"));
    }
    if let more @ 1.. = errors.count() {
        tell(
            "note",
            format!("{} not shown. `cfgscope check` lists them all.", count(more, "more error")),
        );
    }
    status
}

/// Adds the line on which `span` starts, with carets under the span.
pub(super) fn point_at<'a>(group: Group<'a>, source: &'a LoadedModule, span: Span) -> Group<'a> {
    let (text, range, place) = (source.module.source(), span.range(), source.locate(span));
    let start = text.floor_char_boundary(range.start);
    let before = &text[text[..start].rfind('\n').map_or(0, |newline| newline + 1)..start];
    let after = text[start..].lines().next().unwrap_or_default();
    if before.len() + after.len() > QUOTED_LINE_BYTES {
        return group
            .element(Origin::path(&source.name).line(place.line).char_column(place.column));
    }
    // Spaces stand for a margin that was removed, so that the column is the one in the user's file.
    let margin = " ".repeat((place.column - 1).saturating_sub(before.chars().count()));
    let first = margin.len() + before.len();
    let marked = first..first + after.floor_char_boundary(range.len());
    let snippet = Snippet::source(margin + before + after)
        .line_start(place.line)
        .path(&source.name)
        .fold(false);
    group.element(snippet.annotation(AnnotationKind::Primary.span(marked)))
}

pub(super) fn renderer(stream: &impl IsTerminal) -> Renderer {
    // The older Windows console shows colour codes as text.
    let has_color = !cfg!(windows) || Native.variable("WT_SESSION").is_some();
    let is_styled = has_color && stream.is_terminal() && Native.variable("NO_COLOR").is_none();
    if is_styled { Renderer::styled() } else { Renderer::plain() }
}
