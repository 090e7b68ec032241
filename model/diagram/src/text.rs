//! Styled monospace text, and its measurements.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use smallvec::SmallVec;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::{Ink, Item};

/// The typeface that all measurements assume: Hack, as a TrueType file.
pub const FONT: &[u8] = epaint_default_fonts::HACK_REGULAR;

/// The width of a column of Hack, as a share of the font size.
pub const ADVANCE: f64 = 1233.0 / 2048.0;

/// One line of styled text. It never holds a control character.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    string: String,
    spans: Vec<Span>,
    columns: usize,
}

/// A stretch of a [`Text`] that has one colour and one meaning.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub bytes: Range<usize>,
    pub ink: Ink,
    /// What this stretch names, if anything.
    pub item: Option<Item>,
}

impl Text {
    pub fn new(text: &str, ink: Ink) -> Self {
        Self::default().with(text, ink)
    }

    /// Printable words, each with whether a space comes before it.
    pub fn of_words<'a>(words: impl Iterator<Item = (bool, &'a str, Ink, Option<Item>)>) -> Self {
        // Gathered on the stack, so that the text takes no more memory than it needs.
        let mut bytes = String::with_capacity(64);
        let mut spans = SmallVec::<[Span; 32]>::new();
        for (is_spaced, word, ink, item) in words {
            let start = bytes.len();
            if is_spaced && start > 0 {
                bytes.push(' ');
                match spans.last_mut() {
                    Some(last) if last.item.is_none() => last.bytes.end += 1,
                    _ => spans.push(Span { bytes: start..start + 1, ink: Ink::Muted, item: None }),
                }
            }
            let start = bytes.len();
            bytes += word;
            match spans.last_mut() {
                Some(last) if (last.ink, last.item) == (ink, item) => last.bytes.end = bytes.len(),
                _ => spans.push(Span { bytes: start..bytes.len(), ink, item }),
            }
        }
        Self { columns: columns(&bytes), string: bytes, spans: spans.to_vec() }
    }

    /// This text with more at its end.
    pub fn with(mut self, text: &str, ink: Ink) -> Self {
        self.push(text, ink, None);
        self
    }

    /// Appends text that names `item`.
    pub fn push(&mut self, text: &str, ink: Ink, item: Option<Item>) {
        let text = printable(text);
        let start = self.string.len();
        self.string.push_str(&text);
        self.columns += columns(&text);
        let end = self.string.len();
        match self.spans.last_mut() {
            Some(last) if last.item == item && (last.ink == ink || text == " ") => {
                last.bytes.end = end
            }
            _ => self.spans.push(Span { bytes: start..end, ink, item }),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// The spans, which cover the text in order.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn columns_of(&self, span: &Span) -> Range<usize> {
        columns(&self.string[..span.bytes.start])..columns(&self.string[..span.bytes.end])
    }

    pub fn append(&mut self, other: &Self) {
        for span in &other.spans {
            self.push(&other.string[span.bytes.clone()], span.ink, span.item);
        }
    }

    /// The text with an ellipsis for as much before these bytes as it takes to bring them into the
    /// first `limit` columns, and where they are then. The first quarter always stays.
    pub fn elided_before(&self, part: Range<usize>, limit: usize) -> (Self, Range<usize>) {
        let excess = columns(&self.string[..part.end]).saturating_sub(limit);
        let start = prefix(&self.string[..part.start], limit / 4).len();
        let between = &self.string[start..part.start];
        if excess == 0 || columns(between) < 2 {
            return (self.clone(), part);
        }
        let end = start + prefix(between, excess + 2).len();
        let mut text = Self::default();
        text.append_bytes(self, 0..start);
        text.push("…", Ink::Muted, None);
        let new_start = text.string.len() + part.start - end;
        text.append_bytes(self, end..self.string.len());
        (text, new_start..new_start + part.len())
    }

    fn append_bytes(&mut self, other: &Self, bytes: Range<usize>) {
        for span in &other.spans {
            let shared = span.bytes.start.max(bytes.start)..span.bytes.end.min(bytes.end);
            if !shared.is_empty() {
                self.push(&other.string[shared], span.ink, span.item);
            }
        }
    }

    /// Cuts the text to `limit` columns, ending it with an ellipsis. What the lost part named
    /// passes to the ellipsis as empty spans, so that uses can still be found.
    pub fn truncated(mut self, limit: usize) -> Self {
        if self.columns > limit {
            let end = prefix(&self.string, limit.saturating_sub(1)).len();
            self.string.truncate(end);
            self.columns = columns(&self.string);
            self.spans.retain(|span| span.bytes.start < end || span.item.is_some());
            for span in &mut self.spans {
                span.bytes = span.bytes.start.min(end)..span.bytes.end.min(end);
            }
            self.push("…", Ink::Muted, None);
        }
        self
    }
}

pub fn columns(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

pub fn width(text: &str, size: f64) -> f64 {
    columns(text) as f64 * ADVANCE * size
}

/// Spells out, as LLVM does, the characters that XML forbids or that would break a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{fffe}' | '\u{ffff}');
    if is_plain(text) || !text.contains(is_hidden) {
        return text.into();
    }
    let mut spelled = String::new();
    for c in text.chars() {
        if is_hidden(c) {
            c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(spelled, "\\{byte:02X}"));
        } else {
            spelled.push(c);
        }
    }
    spelled.into()
}

/// Whether each byte is printable and takes one column. With no early exit, many are tested at once.
fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
}

/// The longest start of `text` that fits in `limit` columns.
fn prefix(text: &str, limit: usize) -> &str {
    let mut used = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(1);
        used > limit
    });
    &text[..overflow.map_or(text.len(), |(at, _)| at)]
}

/// Printable text of at most `limit` columns.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match printable(text) {
        Cow::Borrowed(text) => clip(text, limit),
        Cow::Owned(text) => clip(&text, limit).into_owned().into(),
    }
}

/// At most `limit` columns of text that is printable already.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit || columns(text) <= limit {
        text.into()
    } else {
        format!("{}…", prefix(text, limit.saturating_sub(1))).into()
    }
}

/// Whichever of two paragraphs there are, one below the other.
pub(crate) fn stacked(upper: Option<&str>, lower: Option<&str>) -> Option<String> {
    match (upper, lower) {
        (Some(upper), Some(lower)) => Some(format!("{upper}\n{lower}")),
        _ => upper.or(lower).map(str::to_owned),
    }
}

/// Breaks prose into printable lines of at most `limit` columns.
pub fn wrap(text: &str, limit: usize) -> Vec<String> {
    let limit = limit.max(2);
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_whitespace().map(printable) {
            let mut rest = &*word;
            while !rest.is_empty() {
                let piece = prefix(rest, limit);
                rest = &rest[piece.len()..];
                if !line.is_empty() && columns(&line) + 1 + columns(piece) > limit {
                    lines.push(std::mem::take(&mut line));
                } else if !line.is_empty() {
                    line.push(' ');
                }
                line.push_str(piece);
            }
        }
        lines.push(line);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(Text::new("a\n\u{1}é", Ink::Plain).as_str(), "a\\0A\\01é");
    }

    #[test]
    fn truncation_counts_columns_and_remembers_what_it_hid() {
        let mut text = Text::new("日本語のテキスト", Ink::Plain);
        text.push("%x", Ink::Value, Some(Item::Node(7)));
        let text = text.truncated(6);
        assert_eq!((text.as_str(), text.columns()), ("日本…", 5));
        assert!(text.spans().iter().any(|span| span.item == Some(Item::Node(7))));
    }

    #[test]
    fn wrapping_breaks_between_words_and_inside_long_ones() {
        assert_eq!(wrap("one two three\nabcdefghijk", 7), ["one two", "three", "abcdefg", "hijk"]);
    }
}
