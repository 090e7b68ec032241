//! The findings that `check --deny` treats as errors.

use cfgscope_check::{Code, Finding, Severity};
use clap::builder::TypedValueParser;

#[derive(Clone, Copy, Debug)]
pub(super) enum Denial {
    Warnings,
    Code(Code),
}

impl Denial {
    pub(super) fn parser() -> impl TypedValueParser<Value = Self> {
        let names = Code::ALL.iter().map(|code| code.name()).chain(["warnings"]);
        clap::builder::PossibleValuesParser::new(names).map(|name| {
            let code = Code::ALL.iter().find(|code| code.name() == name);
            code.map_or(Self::Warnings, |code| Self::Code(*code))
        })
    }

    pub(super) fn covers(self, finding: &Finding) -> bool {
        match self {
            Self::Warnings => finding.severity == Severity::Warning,
            Self::Code(code) => finding.code == code,
        }
    }
}
