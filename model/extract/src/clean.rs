//! Removes what terminals, web pages and other systems add to text.

use std::ops::Range;

use memchr::{memchr, memchr3, memmem};

const ESCAPE: char = '\x1b';

/// What `grep` puts after a match, which may well lie inside a quoted name.
const END_OF_MATCH: &str = "\x1b[m\x1b[K";

/// What stands between a string constant's length and its first byte.
const CONSTANT: &str = " x i8] c\"";

/// Makes every line end `\n`, drops terminal codes, and turns invisible characters outside strings into spaces.
/// A carriage return or an escape that belongs to a string is spelled as in IR.
pub(crate) fn clean(text: String) -> String {
    let bytes = text.as_bytes();
    // 0xC2, 0xE2 and 0xEF start the invisible characters in UTF-8.
    if memchr3(b'\r', ESCAPE as u8, 0, bytes).or_else(|| memchr3(0xC2, 0xE2, 0xEF, bytes)).is_none()
    {
        return text;
    }
    let mut cleaned = String::with_capacity(text.len());
    Cleaner::run(&text, |_, piece| cleaned.push_str(piece));
    cleaned
}

/// A text as [`extract`](crate::extract) sees it before it looks for margins, and the way back to the original.
#[derive(Debug, Default)]
pub struct Cleaned {
    /// The text, with plain line ends and spaces, and no terminal codes.
    pub text: String,
    /// Where each piece starts in `text`, and what it stands for in the original.
    pieces: Vec<(usize, Range<usize>)>,
    original_length: usize,
}

impl Cleaned {
    /// Cleans `original`.
    pub fn new(original: &str) -> Self {
        let mut cleaned = Self { original_length: original.len(), ..Self::default() };
        Cleaner::run(original, |range, piece| {
            cleaned.pieces.push((cleaned.text.len(), range));
            cleaned.text.push_str(piece);
        });
        cleaned
    }

    /// The part of the original that became `range`, without the terminal codes on either side of it.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        let start = self.origin_of_byte(range.start).start;
        start..if range.is_empty() { start } else { self.origin_of_byte(range.end - 1).end }
    }

    fn origin_of_byte(&self, offset: usize) -> Range<usize> {
        if offset >= self.text.len() {
            return self.original_length..self.original_length;
        }
        let next = self.pieces.partition_point(|(start, _)| *start <= offset);
        let (start, origin) = &self.pieces[next - 1];
        let end = self.pieces.get(next).map_or(self.text.len(), |(start, _)| *start);
        let at = origin.start + offset - start;
        if origin.len() == end - start { at..at + 1 } else { origin.clone() }
    }
}

/// How a string in IR spells `byte` after the text `before`, where a lone backslash must be doubled to stay one.
pub fn spell_byte(before: &str, byte: u8) -> String {
    let backslashes = before.bytes().rev().take_while(|&it| it == b'\\').count();
    format!("{}\\{byte:02X}", "\\".repeat(backslashes % 2))
}

struct Cleaner<'a, F> {
    text: &'a str,
    /// Takes a part of the text, and what it becomes. It does not hear of what is dropped.
    emit: F,
    /// Whether an escape is a terminal's even inside a string.
    is_coloured: bool,
    /// Without them, a carriage return ends a line even inside a string.
    has_line_feeds: bool,
}

impl<'a, F: FnMut(Range<usize>, &str)> Cleaner<'a, F> {
    fn run(text: &'a str, emit: F) {
        let has_code = |line: &str| {
            line.contains(END_OF_MATCH) || line.split('"').step_by(2).any(|it| it.contains(ESCAPE))
        };
        let is_coloured = text.contains(ESCAPE) && text.lines().any(has_code);
        let has_line_feeds = text.trim_end().contains('\n');
        let (mut cleaner, mut done) = (Self { text, emit, is_coloured, has_line_feeds }, 0);
        for constant in exact_constants(text) {
            if constant.start >= done {
                cleaner.lines(done..constant.start);
                done = constant.end;
                cleaner.constant(constant);
            }
        }
        cleaner.lines(done..text.len());
    }

    fn lines(&mut self, range: Range<usize>) {
        let (text, mut start) = (self.text, range.start);
        for line in text[range].split_inclusive('\n') {
            // A file converted twice has `\r\r\n`.
            let body = line.strip_suffix('\n').map_or(line, |body| body.trim_end_matches('\r'));
            self.line(start, body);
            if body.len() < line.len() {
                (self.emit)(start + body.len()..start + line.len(), "\n");
            }
            start += line.len();
        }
    }

    fn line(&mut self, start: usize, line: &str) {
        let end = start + line.len();
        if line.is_ascii() && memchr3(b'\r', ESCAPE as u8, 0, line.as_bytes()).is_none() {
            return (self.emit)(start..end, line);
        }
        let strings_hold_returns =
            self.has_line_feeds && line.matches('"').count().is_multiple_of(2);
        let mut in_string = false;
        let mut rest = line;
        while let Some(character) = rest.chars().next() {
            let range = end - rest.len()..end - rest.len() + character.len_utf8();
            rest = &rest[character.len_utf8()..];
            match character {
                ESCAPE if self.is_coloured || !in_string => rest = after_terminal_code(rest),
                '\r' if !(in_string && strings_hold_returns) => {
                    in_string = false;
                    (self.emit)(range, "\n");
                }
                '\u{200b}' | '\u{feff}' if !in_string => {}
                '\0' | '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' if !in_string => {
                    (self.emit)(range, " ")
                }
                _ => {
                    in_string ^= character == '"';
                    self.keep(range.start, character);
                }
            }
        }
    }

    fn constant(&mut self, range: Range<usize>) {
        let text = self.text;
        for (offset, character) in text[range.clone()].char_indices() {
            self.keep(range.start + offset, character);
        }
    }

    fn keep(&mut self, at: usize, character: char) {
        let range = at..at + character.len_utf8();
        match character {
            '\r' | ESCAPE => (self.emit)(range, &spell_byte(&self.text[..at], character as u8)),
            _ => (self.emit)(range.clone(), &self.text[range]),
        }
    }
}

/// The string constants, with their quotes, that hold control characters and with them are as long as their type says.
/// Nothing in one was added later, even if it runs over several lines.
fn exact_constants(text: &str) -> impl Iterator<Item = Range<usize>> {
    memmem::find_iter(text.as_bytes(), CONSTANT).filter_map(move |at| {
        let start = at + CONSTANT.len();
        let string = &text[start..start + memchr(b'"', &text.as_bytes()[start..])?];
        let digits = &text[text[..at].trim_end_matches(|c: char| c.is_ascii_digit()).len()..at];
        (string.bytes().any(|byte| byte.is_ascii_control())
            && digits.parse() == Ok(length_of(string)))
        .then(|| start - 1..start + string.len() + 1)
    })
}

/// How many bytes a string stands for.
fn length_of(string: &str) -> usize {
    let (mut rest, mut length) = (string.as_bytes(), 0);
    loop {
        rest = match rest {
            [] => return length,
            [b'\\', a, b, rest @ ..] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit() => rest,
            [b'\\', b'\\', rest @ ..] | [_, rest @ ..] => rest,
        };
        length += 1;
    }
}

/// Skips the rest of a code such as `ESC [ 1 ; 32 m` or `ESC ( B`.
fn after_terminal_code(text: &str) -> &str {
    let Some(code) = text.strip_prefix(['[', '(']) else { return text };
    let end = code.trim_start_matches(|c| matches!(c, ' '..='?'));
    end.strip_prefix(|c| matches!(c, '@'..='~')).unwrap_or(end)
}

/// Where the line that holds `offset` ends, before its `\n`.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |length| offset + length)
}
