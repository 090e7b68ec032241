//! How calls are made: conventions, function types and inline assembly.

use std::fmt;
use std::sync::Arc;

use crate::phrase::phrases;
use crate::{Constant, ConstantKind, Header, Inst, Module, Signature, Text, TokenKind, Type};
use crate::{parse, tokens};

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

    /// The one that is stated among the words before a function's name.
    fn among(words: &str) -> Self {
        phrases(words).find_map(|phrase| Self::from_spelling(phrase.text)).unwrap_or_default()
    }

    /// From a keyword with whatever belongs to it, such as `fastcc` or `cc 10`.
    fn from_spelling(spelling: &str) -> Option<Self> {
        const FAMILIES: [&str; 6] = ["aarch64_", "amdgpu_", "hhvm", "ptx_", "riscv_", "spir_"];
        let number = spelling.strip_prefix("cc").and_then(|it| it.trim().parse().ok());
        let mut common = Self::COMMON.into_iter();
        if let Some((known, ..)) = common.find(|it| it.1 == spelling || Some(it.2) == number) {
            return Some(known);
        }
        let is_named =
            spelling.ends_with("cc") || FAMILIES.iter().any(|family| spelling.starts_with(family));
        number.map(Self::Numbered).or_else(|| is_named.then(|| Self::Named(spelling.into())))
    }

    /// Whether it is that of a GPU's entry point.
    pub fn is_kernel(&self) -> bool {
        let Self::Named(keyword) = self else { return false };
        matches!(keyword.as_str(), "amdgpu_kernel" | "ptx_kernel" | "spir_kernel")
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

impl Header {
    pub fn calling_convention(&self) -> CallingConvention {
        CallingConvention::among(self.before_name())
    }

    pub fn is_kernel(&self) -> bool {
        self.calling_convention().is_kernel()
    }
}

impl Inst {
    pub fn calling_convention(&self) -> CallingConvention {
        CallingConvention::among(self.before_operands())
    }

    /// Whether a call's arguments end in `...`, which passes on the caller's variable arguments.
    pub fn forwards_varargs(&self) -> bool {
        let after_callee = self.call().and(self.holes.first());
        let rest = after_callee.map_or("", |hole| &self.text[hole.range.end as usize..]);
        rest.contains("...") && tokens(rest).any(|token| token.kind == TokenKind::Ellipsis)
    }
}

impl Module {
    /// The function type that is written on a call. Most calls have only their result's type.
    pub fn written_signature(&self, call: &Inst) -> Option<Arc<Signature>> {
        let text = call.call().map(|_| call.before_operands())?;
        text.trim_end().ends_with(')').then_some(())?;
        match parse::result_type_in(self, text)? {
            Type::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// The type that a call takes its callee to have: the written one, or that of its arguments.
    pub fn call_signature(&self, call: &Inst) -> Arc<Signature> {
        self.written_signature(call).unwrap_or_else(|| {
            let params = call.arguments().iter().map(|it| it.ty.clone()).collect();
            Arc::new(Signature { result: call.ty.clone(), params, variadic: false })
        })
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
        let constraints = self.constraints()?;
        let may_unwind = self.spelled(TokenKind::Word).any(|word| word == "unwind");
        let mut asm = InlineAsm { may_unwind, ..InlineAsm::default() };
        for constraint in constraints {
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

    /// The register or class, such as `v` or `{s0}`, of each of inline assembly's results.
    pub fn result_registers(&self) -> Option<Vec<&str>> {
        let outputs = self.constraints()?.filter_map(|it| it.strip_prefix('='));
        Some(outputs.filter(|it| !it.starts_with('*')).map(|it| it.trim_matches('&')).collect())
    }

    fn constraints(&self) -> Option<impl Iterator<Item = &str>> {
        (self.kind == ConstantKind::InlineAsm).then_some(())?;
        Some(self.spelled(TokenKind::String).last()?.trim_matches('"').split(','))
    }

    fn spelled(&self, kind: TokenKind) -> impl Iterator<Item = &str> {
        tokens(&self.text).filter(move |it| it.kind == kind).map(|it| &self.text[it.range()])
    }
}
