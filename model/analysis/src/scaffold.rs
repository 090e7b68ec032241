//! The blocks that structurization adds, which steer threads and do none of the program's work.

use cfgscope_ir::{Block, Inst, Opcode};

/// LLVM marks these blocks by name alone. It may add a number, and later passes a suffix.
const STEMS: [&str; 3] = ["Flow", "irr.guard", "loop.exit.guard"];

/// Whether this is a Flow or guard block. One that has been given work of the program's is not.
pub fn is_scaffold(block: &Block) -> bool {
    let name = block.name.as_str();
    let is_suffix = |rest: &str| !rest.starts_with(|c: char| !c.is_ascii_digit() && c != '.');
    let is_work = |inst: &Inst| match inst.opcode {
        Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::Invoke | Opcode::Ret => true,
        Opcode::Call => !inst.callee_name().is_some_and(|it| it.as_str().starts_with("llvm.")),
        _ => false,
    };
    STEMS.iter().any(|stem| name.strip_prefix(stem).is_some_and(is_suffix))
        && !block.insts.iter().any(|inst| is_work(inst))
}
