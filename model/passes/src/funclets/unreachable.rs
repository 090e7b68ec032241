//! Removes unreachable blocks. The walk that finds them also drops the edges that are never taken.

use std::sync::Arc;

use cfgscope_analysis::calls::{self, DeadEnd};
use cfgscope_ir::{BlockId, Inst, Opcode, Place};
use cfgscope_trace::{Halt, Phase};
use rustc_hash::{FxHashMap, FxHashSet};

use super::branches;
use super::editor::Editor;
use super::steps::Rewrite;

pub(super) fn remove(editor: &mut Editor<'_, '_>, phase: Phase) -> Result<(), Halt> {
    let mut pending = Vec::from_iter(editor.function().entry());
    let mut reached = FxHashSet::from_iter(pending.clone());
    while let Some(block) = pending.pop() {
        let rewrites =
            [cut_dead_end, redirect_invoke, relax_invoke, drop_twin_handlers, branches::fold];
        for rewrite in rewrites {
            if let Some(event) = rewrite(editor, block) {
                editor.record(phase, event)?;
            }
        }
        pending.extend(editor.block(block).successors().iter().filter(|to| reached.insert(**to)));
    }
    let mut dead = editor.block_ids();
    dead.retain(|block| !reached.contains(block));
    if dead.is_empty() {
        return Ok(());
    }
    remove_blocks(editor, &dead, &reached);
    editor.record(phase, Rewrite::RemoveBlocks(dead))
}

fn remove_blocks(editor: &mut Editor<'_, '_>, dead: &[BlockId], live: &FxHashSet<BlockId>) {
    let drop_dead_entries = |phi: &mut Inst| {
        for index in (0..phi.targets.len()).rev() {
            if !live.contains(&phi.targets[index]) {
                phi.remove_incoming(index);
            }
        }
    };
    // Each live block is mended once, at the point where LLVM takes its last dead edge away.
    let mut seen = FxHashSet::default();
    let exits = dead.iter().flat_map(|block| editor.block(*block).successors()).rev();
    let exits: Vec<_> = exits.copied().filter(|to| live.contains(to) && seen.insert(*to)).collect();
    for block in exits.into_iter().rev() {
        editor.shrink_phis(block, |recorder, phi| recorder.update(phi, drop_dead_entries));
    }
    let insts = dead.iter().flat_map(|block| &editor.block(*block).insts);
    let values: Vec<_> = insts.map(|inst| inst.id).collect();
    dead.iter().for_each(|block| editor.remove_block(*block));
    editor.erase(&values);
}

/// Ends a block at the first instruction that control cannot pass.
fn cut_dead_end(editor: &mut Editor<'_, '_>, block: BlockId) -> Option<Rewrite> {
    let mut insts = editor.block(block).insts.iter().filter(|it| it.opcode != Opcode::DebugRecord);
    let (culprit, cause) =
        insts.find_map(|inst| Some((inst.clone(), calls::dead_end(editor.function(), inst)?)))?;
    let first = match cause {
        DeadEnd::NoReturn | DeadEnd::FailedGuard => {
            insts.next().filter(|next| next.opcode != Opcode::Unreachable)?.clone()
        }
        _ => culprit.clone(),
    };
    drop(insts);
    editor.cut(block, &first);
    Some(Rewrite::Cut { block, culprit, cause })
}

fn invoke(editor: &Editor<'_, '_>, block: BlockId) -> Option<Arc<Inst>> {
    editor.terminator(block).filter(|inst| inst.opcode == Opcode::Invoke)
}

/// Gives an invoke that never returns a normal destination that leads nowhere.
fn redirect_invoke(editor: &mut Editor<'_, '_>, block: BlockId) -> Option<Rewrite> {
    let invoke = invoke(editor, block).filter(|it| calls::never_returns(editor.module(), it))?;
    let old = editor.block(invoke.targets[0]).clone();
    if old.insts.iter().find(|it| it.opcode != Opcode::DebugRecord)?.opcode == Opcode::Unreachable {
        return None;
    }
    editor.drop_entry(block, old.id);
    let new =
        editor.add_block(&format!("{}.unreachable", old.name.as_str()), Place::Before(old.id));
    editor.append(new, "", Inst::unreachable());
    editor.update(invoke.id, |invoke| invoke.targets[0] = new);
    Some(Rewrite::RedirectInvoke { block, invoke, new })
}

/// Takes the unwind edge from an invoke that cannot throw.
fn relax_invoke(editor: &mut Editor<'_, '_>, block: BlockId) -> Option<Rewrite> {
    let invoke = invoke(editor, block).filter(|it| calls::never_throws(editor.module(), it))?;
    if calls::faults_unwind(editor.function()) {
        return None;
    }
    editor.drop_unwind_edge(block, &invoke);
    let is_deleted = !editor.is_used(invoke.id) && !calls::has_effects(editor.module(), &invoke);
    if is_deleted {
        editor.erase(&[invoke.id]);
    }
    Some(Rewrite::RelaxInvoke { block, invoke, is_deleted })
}

/// Drops the handlers that catch exactly what an earlier one does.
fn drop_twin_handlers(editor: &mut Editor<'_, '_>, block: BlockId) -> Option<Rewrite> {
    let switch = editor.terminator(block).filter(|inst| inst.handlers().len() > 1)?;
    let (mut kept, mut twins) = (Vec::new(), Vec::new());
    let mut first_by_pad = FxHashMap::default();
    for &handler in switch.handlers() {
        let pad = &editor.block(handler).pad()?.operands;
        match first_by_pad.get(pad) {
            Some(first) => twins.push((handler, *first)),
            None => {
                first_by_pad.insert(pad, handler);
                kept.push(handler);
            }
        }
    }
    if twins.is_empty() {
        return None;
    }
    let shorter =
        Inst::catch_switch(switch.operands[0].value.clone(), &kept, switch.unwind_target());
    editor.update(switch.id, |inst| *inst = shorter);
    twins.iter().for_each(|(twin, _)| editor.drop_entry(block, *twin));
    Some(Rewrite::DropHandlers { block, twins })
}
