//! Gives the function one exit, which every block can reach.

use cfgscope_analysis::{Cfg, endless_loops};
use cfgscope_ir::{Block, BlockId, Flags, Inst, Opcode, Operand, Place, Type, Value};

use super::{Deed, Editor, Halt, Preparation};

/// Names what a block ends in, if that must remain the last thing that the function does.
pub(in crate::structurize) fn fixed_exit(block: &Block) -> Option<&'static str> {
    let end = block.terminator().filter(|end| end.successors().is_empty())?;
    if end.opcode == Opcode::Resume {
        return Some("a resume");
    }
    let call = block.insts.iter().rev().find(|inst| inst.opcode == Opcode::Call)?;
    match call.callee_name().map_or("", |name| name.as_str()) {
        _ if call.has_flag(Flags::MUSTTAIL) => Some("a musttail call"),
        name if name.starts_with("llvm.experimental.deoptimize") => Some("a deoptimize call"),
        name if name.starts_with("llvm.amdgcn.cs.chain") => Some("a chain call"),
        _ => None,
    }
}

pub(super) fn unify(editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
    let endless = endless_loops(&Cfg::of(editor.recorder.function()));
    if !endless.is_empty() {
        let exit = editor.recorder.add_block("NeverReached", Place::Last);
        editor.end_with(exit, Inst::unreachable());
        super::mend_each(editor, endless, |editor, block| Ok(open_loop(editor, block, exit)))?;
    }
    let blocks = editor.recorder.function().blocks();
    let exits: Vec<_> = blocks.filter(|it| it.successors().is_empty()).map(|it| it.id).collect();
    if exits.len() < 2 {
        return Ok(());
    }
    let is_return =
        |block: &BlockId| editor.terminator(*block).is_some_and(|it| it.opcode == Opcode::Ret);
    let (returns, dead_ends): (Vec<_>, Vec<_>) = exits.iter().copied().partition(is_return);
    let name = if returns.is_empty() { "UnifiedUnreachableBlock" } else { "UnifiedReturnBlock" };
    let exit = editor.recorder.add_block(name, Place::Last);
    let end =
        if returns.is_empty() { Inst::unreachable() } else { shared_return(editor, exit, &exits) };
    editor.end_with(exit, end);
    exits.iter().for_each(|block| editor.jump(*block, exit));
    editor.step(Deed::Prepare(Preparation::UnifyExits { exit, returns, dead_ends }))
}

/// A `ret` for `exit`, of whatever each of `exits` returns now.
fn shared_return(editor: &mut Editor<'_, '_>, exit: BlockId, exits: &[BlockId]) -> Inst {
    let ty = editor.recorder.function().header().signature.result.clone();
    if ty == Type::Void {
        return Inst::ret(None);
    }
    let result = |block| editor.terminator(block).and_then(|end| end.operand(0)).cloned();
    let phi =
        Inst::phi(ty.clone(), exits.iter().map(|it| (*it, result(*it).unwrap_or(Value::Poison))));
    Inst::ret(Some(Operand::new(ty, editor.recorder.append(exit, "UnifiedRetVal", phi))))
}

/// Gives an endless loop an edge to `exit` that is never taken.
fn open_loop(editor: &mut Editor<'_, '_>, block: BlockId, exit: BlockId) -> Preparation {
    let (mut source, onward) = (block, editor.successors(block)[0]);
    if editor.successors(block).len() > 1 {
        source = editor.recorder.add_block("TransitionBlock", Place::After(block));
        editor.recorder.retarget(block, onward, source);
        editor.incoming.copy(editor.recorder, onward, block, source);
    }
    editor.end_with(source, Inst::branch(Value::FALSE, exit, onward));
    editor.incoming.write_unless_wide(editor.recorder, onward);
    Preparation::OpenEndlessLoop { block, source, exit }
}
