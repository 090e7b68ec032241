//! What the text of a constant says, other than a float.

use crate::{Constant, ConstantKind, Value};

impl Value {
    /// Reads an integer such as `u0xFF`, which the parser leaves as it is written.
    pub fn from_unsigned_hex(literal: &str) -> Option<Self> {
        i128::from_str_radix(literal.strip_prefix("u0x")?, 16).ok().map(Self::Int)
    }
}

impl Constant {
    /// The bytes of `c"…"`.
    pub fn string_bytes(&self) -> Option<impl Iterator<Item = u8>> {
        let mut rest = self.text.strip_prefix("c\"")?.strip_suffix('"')?.as_bytes();
        Some(std::iter::from_fn(move || {
            let escaped = |digits: &[u8]| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
            let (byte, length) = match rest {
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if let Some(byte) = escaped(&[*high, *low]) => (byte, 3),
                _ => (*rest.first()?, 1),
            };
            rest = &rest[length..];
            Some(byte)
        }))
    }

    /// The bits of an integer that is hexadecimal, or too large for a [`Value::Int`].
    pub fn integer_bits(&self) -> Option<u128> {
        match self.text.split_once("0x").filter(|_| self.kind == ConstantKind::Literal) {
            Some((_, digits)) => u128::from_str_radix(digits, 16).ok(),
            None => self.text.parse().ok(),
        }
    }

    /// Whether this is a literal with a decimal point, whatever type it is given.
    pub fn has_decimal_point(&self) -> bool {
        self.kind == ConstantKind::Literal && self.text.contains('.')
    }

    /// Whether this is a vector whose one operand stands for every lane.
    pub fn is_splat(&self) -> bool {
        self.kind == ConstantKind::Other && self.operator() == "splat"
    }

    /// The words before an expression's operands, such as `add nsw` or `no_cfi`.
    pub fn operator(&self) -> &str {
        self.text.split(['(', '@']).next().unwrap_or_default().trim_end()
    }
}
