//! Lines of the programmer's source.

use std::fmt;

use cfgscope_ir::{Inst, Module, SourceFile, SourceLocation};

/// It displays as `server.cpp:63`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceLine {
    pub file: SourceFile,
    /// From 1.
    pub line: u32,
}

impl SourceLine {
    /// Where an instruction was written, which may be in a function that was inlined.
    pub fn of(module: &Module, inst: &Inst) -> Option<Self> {
        module.source_locations(inst).find_map(Self::at)
    }

    /// The line of the function's own source that an instruction stands for.
    pub fn outermost(module: &Module, inst: &Inst) -> Option<Self> {
        Self::at(module.source_locations(inst).last()?)
    }

    /// `None` for code that belongs to no one line.
    pub fn at(location: SourceLocation) -> Option<Self> {
        (location.line > 0).then_some(Self { file: location.file?, line: location.line })
    }
}

/// Without its folders, whichever system wrote them.
pub fn file_name(file: &SourceFile) -> &str {
    file.name.rsplit(['/', '\\']).next().unwrap_or_default()
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", file_name(&self.file), self.line)
    }
}
