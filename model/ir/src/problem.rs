//! What the parser could not read, and where.

use std::ops::Range;

/// A range of bytes in [`Module::source`](crate::Module::source).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    Syntax,
    /// A type or constant nests deeper than [`MAX_NESTING`](crate::MAX_NESTING).
    TooDeep,
    UndefinedValue,
    UndefinedLabel,
    DuplicateName,
    /// A number is lower than one before it.
    Misnumbered,
    /// Shaped like an instruction, but unknown to LLVM 22. It is kept, and is no error.
    UnknownInstruction,
}

impl Problem {
    pub fn is_error(&self) -> bool {
        self.kind != ProblemKind::UnknownInstruction
    }
}
