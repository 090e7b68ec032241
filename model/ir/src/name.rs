//! Names of values, blocks, globals and types.

use std::borrow::Cow;
use std::fmt::{self, Write};

use crate::Text;

/// A name without its sigil. It displays as IR spells it, quoted where it must be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Name {
    /// The number that stands for something unnamed.
    Numbered(u32),
    /// The name itself, without quotes or escapes.
    Named(Text),
}

/// A name's bytes need not be UTF-8. Those that are not become private-use characters from here
/// on, so that they print back unchanged.
const STRAY_BYTES: u32 = 0x10_ff00;

impl Name {
    pub fn named(name: &str) -> Self {
        Self::Named(name.into())
    }

    /// Reads a name as IR spells it after the sigil: `x`, `12` or `"a b"`.
    pub fn from_spelling(spelling: Text) -> Self {
        match spelling.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inner) if inner.contains('\\') => Self::Named(unescape(inner).into()),
            Some(inner) => Self::Named(spelling.substr_from(inner)),
            None => spelling.parse().map_or(Self::Named(spelling), Self::Numbered),
        }
    }

    /// The name with no quotes, or the number.
    pub fn raw(&self) -> Cow<'_, str> {
        match self {
            Self::Numbered(number) => number.to_string().into(),
            Self::Named(name) => name.as_str().into(),
        }
    }

    /// The name as LLVM sees it: empty for something unnamed.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Numbered(_) => "",
            Self::Named(name) => name,
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Numbered(number) => return write!(f, "{number}"),
            Self::Named(name) => name,
        };
        let is_plain =
            |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_');
        if name.bytes().all(is_plain) && name.starts_with(|c: char| !c.is_ascii_digit()) {
            return f.write_str(name);
        }
        f.write_char('"')?;
        for c in name.chars() {
            if c.is_ascii_control() || c == '"' || c == '\\' || c as u32 >= STRAY_BYTES {
                write!(f, "\\{:02X}", c as u32 & 0xff)?;
            } else {
                f.write_char(c)?;
            }
        }
        f.write_char('"')
    }
}

fn unescape(mut text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    while let Some((before, after)) = text.split_once('\\') {
        bytes.extend(before.bytes());
        let escaped = after.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok());
        bytes.push(escaped.unwrap_or(b'\\'));
        text = match escaped {
            Some(_) => &after[2..],
            None => after.strip_prefix('\\').unwrap_or(after),
        };
    }
    bytes.extend(text.bytes());
    let stray = |byte: &u8| char::from_u32(STRAY_BYTES + u32::from(*byte));
    let chunks = bytes.utf8_chunks();
    chunks.flat_map(|c| c.valid().chars().chain(c.invalid().iter().filter_map(stray))).collect()
}
