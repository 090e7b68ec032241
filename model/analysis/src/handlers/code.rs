//! The words of the handlers' labels, for code that is not a whole handler.

use cfgscope_ir::{BlockId, Function, Inst, Value, ValueId};

use super::labels::{self, Evidence};

/// A call by which code tells the runtime that unwinding is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuntimeCall {
    BeginCatch,
    Terminate,
}

impl RuntimeCall {
    pub fn of(inst: &Inst) -> Option<Self> {
        let name = labels::callee(inst)?;
        if labels::BEGIN_CATCH.contains(&name.as_str()) {
            Some(Self::BeginCatch)
        } else {
            labels::ends_program(name).then_some(Self::Terminate)
        }
    }
}

/// `catch (Timeout)` for a type descriptor.
pub fn catch_label(descriptor: &Value) -> String {
    labels::clauses([descriptor])
}

/// What a cleanup would be called if `blocks` had only their pads and the instructions `kept`.
pub fn cleanup_label(function: &Function, blocks: &[BlockId], kept: &[ValueId]) -> String {
    let mut excerpt = function.clone();
    for &block in blocks {
        excerpt.block_mut(block).insts.retain(|it| it.opcode.is_pad() || kept.contains(&it.id));
    }
    labels::of_cleanup(&excerpt, blocks, Evidence::All).1
}
