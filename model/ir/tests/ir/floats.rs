//! Each spelling of a floating-point literal is one token, and has the right bits.

use cfgscope_ir::FloatType::{self, BFloat, Double, Float, Fp128, Half, PpcFp128, X86Fp80};
use cfgscope_ir::{TokenKind, tokens};

#[track_caller]
fn spells(ty: FloatType, bits: u128, literals: &[&str]) {
    for literal in literals {
        assert_eq!(tokens(literal).map(|it| it.kind).collect::<Vec<_>>(), [TokenKind::Number]);
        assert_eq!(ty.bits_of(literal), Some(bits), "{literal}");
    }
}

#[test]
fn old_and_new_spellings_agree() {
    spells(Float, 0x3DCC_CCCD, &["0x3FB99999A0000000", "f0x3DCCCCCD", "1.0e-01", "0x1.99999Ap-4"]);
    spells(
        Double,
        12_f64.to_bits().into(),
        &["1.2e+01", "0x1.8p3", "+0x18p-1", "0x4028000000000000"],
    );
    spells(Double, 1 << 63, &["-0.0", "-0x0p0"]);
    spells(Float, 0xFF80_0000, &["-inf", "0xFFF0000000000000", "-0x1p128"]);
    spells(Float, 0x7FC0_0000, &["+qnan", "0x7FF8000000000000"]);
    spells(Float, 0x7FC0_0001, &["+nan(0x1)", "0x7FF8000020000000"]);
    spells(Float, 0xFF80_0002, &["-snan(0x2)", "0xFFF0000040000000"]);
    spells(Half, 0x3E00, &["0xH3E00", "f0x3E00", "1.5"]);
    spells(Half, 1, &["0x1p-24", "0x1.1p-25"]);
    spells(BFloat, 0x7F80, &["0xR7F80", "+inf"]);
    spells(X86Fp80, 0xBFFF_C000_0000_0000_0000, &["0xKBFFFC000000000000000", "-1.5", "-0x1.8p0"]);
    spells(X86Fp80, 0x7FFF_C000_0000_0000_0001, &["+nan(0x1)"]);
    spells(Fp128, 0x3FFF_8000 << 96, &["0xL00000000000000003FFF800000000000", "1.5"]);
    spells(PpcFp128, 0x3FF8 << 48, &["0xM3FF80000000000000000000000000000", "1.5"]);
}

#[test]
fn what_has_no_sure_value_gets_none() {
    for (ty, literal) in [
        (Fp128, "0.1"),
        (Float, "f0x3E00"),
        (Float, "0xH3E00"),
        (Half, "+nan(0x200)"),
        (Float, "+snan(0x0)"),
        (Double, "12"),
    ] {
        assert_eq!(ty.bits_of(literal), None, "{literal}");
    }
}

#[test]
fn rounding_agrees_with_the_processor() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        // Zeros at the end make ties common.
        let (digits, scale) = (rng.u64(..1 << 53) >> 28 << rng.u32(27..29), rng.i32(-210..90));
        let number = digits as f64 * 2_f64.powi(scale);
        let literal = format!("0x{digits:X}p{scale}");
        assert_eq!(Double.bits_of(&literal), Some(number.to_bits().into()), "{literal}");
        assert_eq!(Float.bits_of(&literal), Some((number as f32).to_bits().into()), "{literal}");
    }
}
