//! The value of a floating-point literal, however a release of LLVM spells it.

use crate::{Constant, ConstantKind, FloatType, Type};

impl Constant {
    /// The bits of this constant as a `ty`, if it is a floating-point literal. See [`FloatType::bits_of`].
    pub fn float_bits(&self, ty: &Type) -> Option<u128> {
        match (&self.kind, ty) {
            (ConstantKind::Literal, Type::Float(float)) => float.bits_of(&self.text),
            _ => None,
        }
    }
}

impl FloatType {
    /// The bits that a `bitcast` of the literal to an integer gives.
    ///
    /// Every release has `1.5e+00`, a `double`'s bits as in `0x3FF8000000000000`, and other types' bits after `0xH`,
    /// `0xR`, `0xK`, `0xL` or `0xM`. Those after 22 add the type's own bits as in `f0x3FC00000`, `0x1.8p0`, `+inf`,
    /// `+qnan`, `+nan(0x1)` and `+snan(0x1)`.
    ///
    /// `None` for any other text, and for a number that needs more than a `double`'s digits to be written so.
    pub fn bits_of(self, literal: &str) -> Option<u128> {
        let hex = |digits| u128::from_str_radix(digits, 16).ok();
        if let Some(digits) = literal.strip_prefix("f0x") {
            return hex(digits).filter(|_| digits.len() * 4 == self.width() as usize);
        }
        match (self, literal.strip_prefix("0x").and_then(|rest| rest.split_at_checked(1))) {
            (Self::Half, Some(("H", digits)))
            | (Self::BFloat, Some(("R", digits)))
            | (Self::X86Fp80, Some(("K", digits))) => hex(digits),
            // These have their low half first.
            (Self::Fp128, Some(("L", digits))) | (Self::PpcFp128, Some(("M", digits))) => {
                let (low, high) = digits.split_at_checked(16)?;
                Some(hex(high)? << 64 | hex(low)?)
            }
            _ => self.encode(self.read(literal)?),
        }
    }

    /// In bits.
    pub fn width(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }

    /// The bits of the exponent and of the fraction. For a `ppc_fp128`, those of the larger of its two `double`s.
    fn fields(self) -> (u32, u32) {
        match self {
            Self::Half => (5, 10),
            Self::BFloat => (8, 7),
            Self::Float => (8, 23),
            Self::Double | Self::PpcFp128 => (11, 52),
            Self::X86Fp80 => (15, 63),
            Self::Fp128 => (15, 112),
        }
    }

    fn read(self, literal: &str) -> Option<Number> {
        let text = literal.strip_prefix(['+', '-']).unwrap_or(literal);
        let quiet = 1 << 127;
        let payload = |prefix| {
            let digits = text.strip_prefix(prefix)?.strip_suffix(')')?;
            let (payload, room) = (u128::from_str_radix(digits, 16).ok()?, self.fields().1 - 1);
            (payload >> room == 0).then(|| payload << (127 - room))
        };
        let size = match text.strip_prefix("0x") {
            Some(digits) if digits.contains(['p', 'P']) => read_hexadecimal(digits)?,
            Some(digits) => {
                let bits = u64::from_str_radix(digits, 16).ok().filter(|_| text == literal)?;
                return Some(Number::from(f64::from_bits(bits)));
            }
            None if text == "inf" => Size::Special(0),
            None if text == "qnan" => Size::Special(quiet),
            None if let Some(payload) = payload("nan(0x") => Size::Special(quiet | payload),
            None if let Some(payload @ 1..) = payload("snan(0x") => Size::Special(payload),
            None => Number::from(self.read_decimal(text)?).size,
        };
        Some(Number { is_negative: literal.starts_with('-'), size })
    }

    fn read_decimal(self, text: &str) -> Option<f64> {
        let number: f64 = text.parse().ok().filter(|_| text.contains('.'))?;
        let digits = |text: &str| {
            let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
            mantissa.replace('.', "").trim_matches('0').to_owned()
        };
        match self {
            // Rounding by way of a `double` could round twice.
            Self::Float => text.parse::<f32>().ok().map(f64::from),
            Self::Half | Self::BFloat | Self::Double => Some(number),
            // No `double` has more than 767 digits.
            _ => (digits(&format!("{number:.767e}")) == digits(text)).then_some(number),
        }
    }

    /// Rounds to the nearest value, or to the even one of two.
    fn encode(self, Number { is_negative, size }: Number) -> Option<u128> {
        let (exponent_bits, fraction_bits) = self.fields();
        let (bias, infinity) =
            ((1_i64 << (exponent_bits - 1)) - 1, ((1_u128 << exponent_bits) - 1) << fraction_bits);
        let magnitude = match size {
            Size::Special(fraction) => infinity | fraction >> (128 - fraction_bits),
            Size::Finite { digits: 0, .. } => 0,
            Size::Finite { digits, scale } => {
                let exponent = (scale + i64::from(digits.ilog2())).max(1 - bias);
                let dropped = exponent - i64::from(fraction_bits) - scale;
                if self == Self::PpcFp128 && dropped > i64::from(digits.trailing_zeros()) {
                    return None;
                }
                // The leading digit, and any carry out of the fraction, add to the exponent's field.
                let base = ((exponent.min(bias + 1) + bias - 1) as u128) << fraction_bits;
                (base + shift_and_round(digits, dropped)).min(infinity)
            }
        };
        let bits = u128::from(is_negative) << (exponent_bits + fraction_bits) | magnitude;
        // An `x86_fp80` spells out its leading digit.
        let leading = u128::from(magnitude >> 63 != 0) << 63;
        Some(if self == Self::X86Fp80 {
            bits >> 63 << 64 | leading | bits & ((1 << 63) - 1)
        } else {
            bits
        })
    }
}

/// A value of no particular type.
struct Number {
    is_negative: bool,
    size: Size,
}

enum Size {
    /// `digits` times 2 to the power of `scale`.
    Finite { digits: u128, scale: i64 },
    /// Infinity, or a NaN with this fraction, which starts at the top bit.
    Special(u128),
}

impl From<f64> for Number {
    fn from(number: f64) -> Self {
        let bits = number.to_bits();
        let (exponent, fraction) =
            ((bits >> 52 & 0x7ff) as i64, u128::from(bits & ((1 << 52) - 1)));
        let size = match exponent {
            0x7ff => Size::Special(fraction << 76),
            0 => Size::Finite { digits: fraction, scale: -1074 },
            _ => Size::Finite { digits: 1 << 52 | fraction, scale: exponent - 1075 },
        };
        Self { is_negative: number.is_sign_negative(), size }
    }
}

/// Such as `1.8p3`.
fn read_hexadecimal(text: &str) -> Option<Size> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let scale = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    Some(Size::Finite { digits, scale })
}

/// `digits` divided by 2 to the power of `dropped`, with ties going to the even result.
fn shift_and_round(digits: u128, dropped: i64) -> u128 {
    match dropped {
        ..=0 => digits << -dropped,
        1..=128 => {
            let (kept, rest) = (digits >> (dropped - 1) >> 1, digits << (128 - dropped));
            kept + u128::from(rest > 1 << 127 || (rest == 1 << 127 && kept & 1 == 1))
        }
        _ => 0,
    }
}
