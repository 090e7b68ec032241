//! Causes in words.

use cfgscope_ir::{Function, ValueId};

use super::{Cause, Divergence, Source};

impl Divergence {
    /// `%name`, or "the branch in %block".
    pub fn name(&self, function: &Function, value: ValueId) -> String {
        match self.ended_blocks.get(&value) {
            Some(block) => format!("the branch in {}", function.show_block(*block)),
            None if function.value(value).name.is_none() => "this instruction".to_owned(),
            None => function.show_local(value),
        }
    }

    /// A link of a [chain](Self::chain), such as "%odd uses %tid".
    pub fn describe(&self, function: &Function, (value, cause): (ValueId, Cause)) -> String {
        format!("{} {}", self.name(function, value), cause.describe(function))
    }
}

impl Cause {
    /// What follows the name of a value or a branch, such as "uses %tid".
    pub fn describe(self, function: &Function) -> String {
        let block = |block| function.show_block(block);
        match self {
            Self::Source(source) => source.describe().to_owned(),
            Self::Operand(value) => format!("uses {}", function.show_local(value)),
            Self::Stored(value) => {
                format!("reads {} back from the stack", function.show_local(value))
            }
            Self::Join(branch) => {
                format!("depends on which way a thread went at {}", block(branch.block))
            }
            Self::LoopExit { branch, header } => format!(
                "uses a value from loop {}, which the branch in {} lets threads leave at different times",
                block(header),
                block(branch.block)
            ),
            Self::OutOfStep { branch, header } => format!(
                "is in the irreducible cycle {}, which the branch in {} lets threads go round out of step",
                block(header),
                block(branch.block)
            ),
        }
    }

    /// A word or two for the kind of cause.
    pub fn label(self) -> &'static str {
        match self {
            Self::Source(Source::ThreadId) => "thread id",
            Self::Source(Source::Atomic | Source::PerThread) => "per thread",
            Self::Source(_) => "assumed",
            Self::Operand(_) | Self::Stored(_) => "data",
            Self::Join(_) => "control",
            Self::LoopExit { .. } => "loop",
            Self::OutOfStep { .. } => "cycle",
        }
    }
}

impl Source {
    fn describe(self) -> &'static str {
        match self {
            Self::ThreadId => "is a thread id",
            Self::Atomic => "is an atomic, whose result each thread gets in turn",
            Self::PerThread => "has a value of its own in each thread",
            Self::Argument => "is an argument, and each thread may pass its own",
            Self::PrivateMemory => "loads from memory that may be a thread's own",
            Self::Call => "is a call, whose result is assumed to differ between threads",
            Self::Assembly => "comes from a register that each thread may have for itself",
            Self::Unreadable => "could not be read, so it is assumed to differ",
            Self::TooLarge => "is assumed to differ, as the function has too many paths to follow",
        }
    }
}
