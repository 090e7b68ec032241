//! Findings: what is wrong with a function, and how to cure it.

use cfgscope_ir::{Function, Module, Span};

use crate::{Annotations, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Code {
    Syntax,
}

impl Code {
    pub fn name(self) -> &'static str {
        "syntax"
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    pub severity: Severity,
    pub code: Code,
    /// The cause, as a sentence.
    pub message: String,
    /// The cure, as a sentence.
    pub hint: String,
    pub block: Option<cfgscope_ir::BlockId>,
    pub span: Option<Span>,
    /// What to mark, the main thing first.
    pub subjects: Vec<Subject>,
}

/// Findings outside function bodies.
pub fn module(_: &Module) -> Vec<Finding> {
    Vec::new()
}

pub fn function(_: &Function) -> Vec<Finding> {
    Vec::new()
}

/// What LLVM's own `structurizecfg` would skip or miscompile.
pub fn structurize(_: &Function) -> Vec<Finding> {
    Vec::new()
}

pub fn annotate(_: &[Finding]) -> Annotations {
    Annotations::default()
}
