//! How calls are made and arguments are passed. [`Inst`](crate::Inst) and
//! [`Module`](crate::Module) read these from the text when asked.

use std::fmt;

use crate::{Constant, ConstantKind, Text, TokenKind, Type, tokens};

/// The marker before `call`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TailKind {
    Tail,
    MustTail,
    NoTail,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum CallingConvention {
    #[default]
    C,
    Fast,
    Cold,
    Tail,
    SwiftTail,
    /// Any other that is written as a keyword.
    Named(Text),
    /// Any other that is written as `cc N`.
    Numbered(u32),
}

impl CallingConvention {
    const COMMON: [(Self, &str, u32); 5] = [
        (Self::C, "ccc", 0),
        (Self::Fast, "fastcc", 8),
        (Self::Cold, "coldcc", 9),
        (Self::Tail, "tailcc", 18),
        (Self::SwiftTail, "swifttailcc", 20),
    ];

    /// From a keyword with whatever belongs to it, such as `fastcc` or `cc 10`.
    pub(crate) fn from_spelling(spelling: Text) -> Option<Self> {
        const FAMILIES: [&str; 6] = ["aarch64_", "amdgpu_", "hhvm", "ptx_", "riscv_", "spir_"];
        let number = spelling.strip_prefix("cc").and_then(|it| it.trim().parse().ok());
        let mut common = Self::COMMON.into_iter();
        if let Some((known, ..)) = common.find(|it| it.1 == &*spelling || Some(it.2) == number) {
            return Some(known);
        }
        let is_named =
            spelling.ends_with("cc") || FAMILIES.iter().any(|family| spelling.starts_with(family));
        number.map(Self::Numbered).or_else(|| is_named.then_some(Self::Named(spelling)))
    }

    /// False for a rare keyword and a number, which may stand for the same convention.
    pub fn surely_differs(&self, other: &Self) -> bool {
        use CallingConvention::{Named, Numbered};
        self != other && !matches!((self, other), (Named(_), Numbered(_)) | (Numbered(_), Named(_)))
    }
}

impl fmt::Display for CallingConvention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(keyword) => f.write_str(keyword),
            Self::Numbered(number) => write!(f, "cc {number}"),
            _ => f.write_str(Self::COMMON.iter().find(|it| it.0 == *self).map_or("", |it| it.1)),
        }
    }
}

/// An attribute that decides how a parameter or an argument is passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParamAttribute {
    pub kind: Passing,
    /// As in `byval(i32)`.
    pub ty: Option<Type>,
    /// As in `align 8`.
    pub number: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Align,
    AlignStack,
    ByRef,
    ByVal,
    InAlloca,
    InReg,
    Preallocated,
    StructReturn,
    SwiftAsync,
    SwiftError,
    SwiftSelf,
}

impl Passing {
    pub const ALL: [Self; 11] = [
        Self::Align,
        Self::AlignStack,
        Self::ByRef,
        Self::ByVal,
        Self::InAlloca,
        Self::InReg,
        Self::Preallocated,
        Self::StructReturn,
        Self::SwiftAsync,
        Self::SwiftError,
        Self::SwiftSelf,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Align => "align",
            Self::AlignStack => "alignstack",
            Self::ByRef => "byref",
            Self::ByVal => "byval",
            Self::InAlloca => "inalloca",
            Self::InReg => "inreg",
            Self::Preallocated => "preallocated",
            Self::StructReturn => "sret",
            Self::SwiftAsync => "swiftasync",
            Self::SwiftError => "swifterror",
            Self::SwiftSelf => "swiftself",
        }
    }
}

/// What inline assembly says of itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InlineAsm {
    pub may_unwind: bool,
    /// The constraints that take an argument: inputs, and outputs through a pointer.
    pub arguments: usize,
    /// The outputs that make up the result.
    pub results: usize,
    /// The constraints such as `!i`, which stand for a callbr's indirect destinations.
    pub labels: usize,
}

impl Constant {
    pub fn as_inline_asm(&self) -> Option<InlineAsm> {
        (self.kind == ConstantKind::InlineAsm).then_some(())?;
        let spelled = |kind| {
            tokens(&self.text).filter(move |it| it.kind == kind).map(|it| &self.text[it.range()])
        };
        let may_unwind = spelled(TokenKind::Word).any(|word| word == "unwind");
        let mut asm = InlineAsm { may_unwind, ..InlineAsm::default() };
        for constraint in spelled(TokenKind::String).last()?.trim_matches('"').split(',') {
            match constraint.as_bytes() {
                [b'!', ..] => asm.labels += 1,
                [b'=', b'*', ..] => asm.arguments += 1,
                [b'=', ..] => asm.results += 1,
                [] | [b'~', ..] => {}
                _ => asm.arguments += 1,
            }
        }
        Some(asm)
    }
}
