//! Deletes the calls and terminators that cannot belong to the funclet that they are in.

use std::sync::Arc;

use cfgscope_analysis::{Personality, calls, intrinsics};
use cfgscope_ir::{BlockId, ConstantKind, Function, Inst, Module, Opcode, ValueId};
use cfgscope_trace::Halt;
use rustc_hash::FxHashSet;

use super::IMPLAUSIBLE;
use super::color::Members;
use super::editor::Editor;
use super::steps::{Implausible, Offense};

pub(super) fn remove(editor: &mut Editor<'_, '_>, funclets: &[Members]) -> Result<(), Halt> {
    let function = editor.function().clone();
    let blocks = funclets.iter().flat_map(|it| it.blocks.iter().map(|block| (it.head, *block)));
    let mut offenses: Vec<_> =
        blocks.filter_map(|(funclet, block)| judge(&function, funclet, block)).collect();
    find_casualties(&function, &mut offenses);

    for offense in offenses.into_iter().map(Arc::new) {
        let Offense { block, ref culprit, .. } = *offense;
        if offense.is_cleanup_invoke {
            editor.drop_unwind_edge(block, culprit);
            editor.record(IMPLAUSIBLE, Implausible::DropUnwindEdge(offense))?;
            continue;
        }
        if offense.is_reachable {
            editor.record(IMPLAUSIBLE, Implausible::Find(offense.clone()))?;
        }
        editor.cut(block, culprit);
        editor.record(IMPLAUSIBLE, Implausible::Remove(offense))?;
    }
    Ok(())
}

/// The catchpad or cleanuppad that heads a funclet. The function body has none.
pub(super) fn own_pad(function: &Function, funclet: BlockId) -> Option<&Inst> {
    function
        .block(funclet)
        .pad()
        .filter(|pad| matches!(pad.opcode, Opcode::CatchPad | Opcode::CleanupPad))
}

/// Whether this is a call that must name its funclet's pad, and does not.
pub(super) fn is_misplaced_call(module: &Module, inst: &Inst, pad: Option<ValueId>) -> bool {
    let Some(callee) = inst.callee() else { return false };
    let is_asm = || callee.as_constant().is_some_and(|it| it.kind == ConstantKind::InlineAsm);
    let is_safe_intrinsic =
        || intrinsics::name(inst).is_some() && calls::never_throws(module, inst);
    inst.funclet_bundle() != pad.map(Into::into).as_ref() && !is_asm() && !is_safe_intrinsic()
}

fn judge(function: &Function, funclet: BlockId, block: BlockId) -> Option<Offense> {
    let pad = own_pad(function, funclet);
    let token = pad.map(|pad| pad.id);
    let is_implausible = |inst: &&Arc<Inst>| match inst.opcode {
        Opcode::Ret => pad.is_some(),
        Opcode::CatchRet | Opcode::CleanupRet => inst.operands[0].value.as_local() != token,
        _ => is_misplaced_call(function.module(), inst, token),
    };
    let is_cleanup_invoke = |inst: &&Arc<Inst>| {
        inst.opcode == Opcode::Invoke
            && pad.is_some_and(|pad| pad.opcode == Opcode::CleanupPad)
            && Personality::of(function) == Some(Personality::MsvcCxx)
    };
    let insts = &function.block(block).insts;
    let implausible = insts.iter().find(is_implausible);
    let culprit = implausible.or_else(|| insts.last().filter(is_cleanup_invoke))?.clone();
    let rest =
        insts.iter().map(|inst| inst.id).skip_while(|id| *id != culprit.id).skip(1).collect();
    let is_cleanup_invoke = implausible.is_none();
    Some(Offense {
        funclet,
        pad: token,
        block,
        culprit,
        is_cleanup_invoke,
        rest,
        is_reachable: false,
        casualties: Vec::new(),
    })
}

/// Works out which blocks each offense is the end of. Starting with all of them dealt with, and
/// undoing them from last to first, those are the blocks that come back.
fn find_casualties(function: &Function, offenses: &mut [Offense]) {
    if offenses.is_empty() {
        return;
    }
    // By block: how many of its edges are left.
    let mut edges = vec![usize::MAX; function.block_id_limit()];
    offenses.iter().for_each(|it| edges[it.block.index()] = usize::from(it.is_cleanup_invoke));
    let mut reached = FxHashSet::default();
    let spread = |starts: &[BlockId], edges: &[usize], reached: &mut FxHashSet<BlockId>| {
        let mut found: Vec<_> = starts.iter().copied().filter(|it| reached.insert(*it)).collect();
        let mut next = 0;
        while let Some(&block) = found.get(next) {
            let successors = function.block(block).successors().iter().take(edges[block.index()]);
            found.extend(successors.filter(|it| reached.insert(**it)));
            next += 1;
        }
        found
    };
    spread(function.entry().as_slice(), &edges, &mut reached);
    for offense in offenses.iter_mut().rev() {
        edges[offense.block.index()] = usize::MAX;
        offense.is_reachable = reached.contains(&offense.block);
        if offense.is_reachable {
            offense.casualties =
                spread(function.block(offense.block).successors(), &edges, &mut reached);
        }
    }
}
