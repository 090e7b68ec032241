//! Flags and attributes of any kind, known or not, for telling whether two things say the same.

use std::hash::{Hash, Hasher};

use crate::phrase::{Phrase, phrases, significant_tokens};
use crate::{Inst, Piece, TokenKind};

/// A word with its arguments, such as `nsw`, `fastcc` or `memory(read)`.
///
/// Two hash alike if they differ only in spacing, in the names of types, or in which release of
/// LLVM spelled them.
#[derive(Clone, Copy, Debug)]
pub struct Qualifier<'a> {
    written: &'a str,
    modern: &'a str,
}

impl<'a> Qualifier<'a> {
    /// `None` for a default that LLVM does not print, and for what belongs to a type.
    pub(crate) fn new(phrase: Phrase<'a>, is_of_function: bool) -> Option<Self> {
        let modern = match phrase.word {
            _ if phrase.kind == TokenKind::AttributeGroup => return None,
            "addrspace" | "ccc" | "default" | "external" => return None,
            "nocapture" => "captures(none)",
            "readnone" if is_of_function => "memory(none)",
            "readonly" if is_of_function => "memory(read)",
            _ => phrase.text,
        };
        Some(Self { written: phrase.text, modern })
    }

    pub fn as_written(self) -> &'a str {
        self.written
    }
}

impl Hash for Qualifier<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for token in significant_tokens(self.modern) {
            let is_bracket = token.kind.opens() || token.kind.closes();
            if !is_bracket && !matches!(token.kind, TokenKind::Local | TokenKind::Equals) {
                self.modern[token.range()].hash(state);
            }
        }
    }
}

impl Inst {
    /// Every word outside the types and operands, apart from the [alignment](Self::alignment).
    /// For a call, [`Attributes::qualifiers`](crate::Attributes::qualifiers) also tells where each is.
    pub fn qualifiers(&self) -> impl Iterator<Item = Qualifier<'_>> {
        let text = |piece| if let Piece::Text(text) = piece { Some(text) } else { None };
        let phrases = self.pieces().into_iter().filter_map(text).flat_map(phrases);
        phrases.filter(|it| it.word != "align").filter_map(|it| Qualifier::new(it, false))
    }
}
