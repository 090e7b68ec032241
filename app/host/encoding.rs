//! From a file's bytes to text, and back to the same bytes.

use std::borrow::Cow;
use std::ops::Range;

use cfgscope_extract::spell_byte;
use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// A byte that is not UTF-8 is spelled as in IR, such as `\E9`, so a string or a name keeps its value.
pub(crate) fn decode(bytes: Vec<u8>) -> String {
    match UTF_8.decode(&bytes) {
        (_, encoding, true) if encoding == UTF_8 => spell_stray_bytes(&bytes[mark_of(&bytes).1..]),
        // Keeping the buffer halves the memory that a large log needs.
        (Cow::Borrowed(text), ..) if text.len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_default()
        }
        (text, ..) => text.into_owned(),
    }
}

/// For text that is not IR. A byte that is not UTF-8 becomes U+FFFD.
pub(crate) fn decode_lossily(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

fn spell_stray_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        for &byte in chunk.invalid() {
            text += &spell_byte(&text, byte);
        }
    }
    text
}

/// The encoding, and the length of the byte order mark.
fn mark_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or((UTF_8, 0))
}

/// A part of a file's next version.
pub(crate) enum Piece {
    /// A range of its text, which comes after any that was kept before.
    Kept(Range<usize>),
    New(String),
}

/// The next version of the file whose `bytes` decode to `text`. What is kept has its old bytes, and what is new has the
/// file's encoding.
pub(crate) fn assemble(bytes: &[u8], text: &str, pieces: &[Piece]) -> Vec<u8> {
    let (encoding, mark) = mark_of(bytes);
    let (mut in_text, mut in_bytes) = (0, mark);
    let mut seek = |offset: usize| {
        while in_text < offset {
            let (of_text, of_bytes) = first_lengths(&text[in_text..], &bytes[in_bytes..], encoding);
            (in_text, in_bytes) = (in_text + of_text, bytes.len().min(in_bytes + of_bytes));
        }
        in_bytes
    };
    let unit = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    let mut result = bytes[..mark].to_vec();
    for piece in pieces {
        match piece {
            Piece::Kept(range) => result.extend(&bytes[seek(range.start)..seek(range.end)]),
            Piece::New(new) if encoding == UTF_8 => result.extend(new.as_bytes()),
            Piece::New(new) => result.extend(new.encode_utf16().flat_map(unit)),
        }
    }
    result
}

/// How long the first character, or the first stray byte, is in the text and in its bytes.
fn first_lengths(text: &str, bytes: &[u8], encoding: &'static Encoding) -> (usize, usize) {
    let first = text.chars().next().unwrap_or_default();
    if encoding != UTF_8 {
        (first.len_utf8(), 2 * first.len_utf16())
    } else if first != '\\' || bytes.starts_with(b"\\") {
        (first.len_utf8(), first.len_utf8())
    } else if text.starts_with(r"\\") {
        // The backslash that was added before a stray byte.
        (1, 0)
    } else {
        (r"\E9".len(), 1)
    }
}
