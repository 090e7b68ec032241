//! Tidies up after the other phases: one sweep over the blocks, then unreachable blocks again.

use std::collections::VecDeque;

use cfgscope_analysis::Cfg;
use cfgscope_ir::{BlockId, Function, Opcode, Origin};
use cfgscope_trace::Halt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::Editor;
use super::steps::{Cleanup, Replaced};
use super::{CLEANUP, branches, simplify, unreachable};

pub(super) fn clean_up(editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
    let blocks = editor.block_ids();
    // Merging waits until the sweep is over, so that a long chain is one step and one copy.
    let mut followers = FxHashMap::default();
    for &block in &blocks {
        simplify_block(editor, block)?;
        if let Some(event) = branches::fold(editor, block) {
            editor.record(CLEANUP, event)?;
        }
        if let Some(from) = editor.only_predecessor(block)
            && editor
                .terminator(from)
                .is_some_and(|it| it.opcode == Opcode::Br && it.targets.len() == 1)
            && !is_address_taken(editor.function(), block)
        {
            followers.insert(from, block);
        }
    }
    // Blocks that are about to be deleted are not worth merging.
    let mut heads = FxHashSet::from_iter(Cfg::of(editor.function()).postorder());
    blocks.iter().filter_map(|block| followers.get(block)).for_each(|it| _ = heads.remove(it));
    for head in blocks.iter().filter(|block| heads.contains(block)) {
        let chain = std::iter::successors(followers.get(head), |block| followers.get(block));
        merge(editor, *head, chain.copied().collect())?;
    }
    unreachable::remove(editor, CLEANUP)
}

/// A copy counts if its original does, since the addresses in its funclet now name the copy.
fn is_address_taken(function: &Function, block: BlockId) -> bool {
    let original = match function.block(block).origin {
        Origin::CloneOf(original) => original,
        _ => block,
    };
    function.module().is_address_taken(function.name(), &function.block(original).name)
}

/// Simplifies a block's instructions and deletes the dead ones, and follows up on their users and
/// operands wherever those are.
fn simplify_block(editor: &mut Editor<'_, '_>, block: BlockId) -> Result<(), Halt> {
    let mut pending: VecDeque<_> = editor.block(block).insts.iter().map(|inst| inst.id).collect();
    let (mut replaced, mut dead) = (Vec::new(), Vec::new());
    let (mut gone, mut is_gone) = (Vec::new(), FxHashSet::default());
    while let Some(id) = pending.pop_front() {
        let Some(inst) = editor.inst(id).filter(|_| !is_gone.contains(&id)).cloned() else {
            continue;
        };
        if editor.is_dead(&inst) {
            dead.push(inst.clone());
        } else if let Some(value) = simplify::simplify(editor, &inst).filter(|it| *it != id.into())
        {
            pending.extend(editor.users(id));
            editor.replace_uses(id, &value);
            replaced.push(Replaced { inst: inst.clone(), value });
        } else {
            continue;
        }
        pending.extend(inst.locals());
        editor.release_operands(id);
        gone.push(id);
        is_gone.insert(id);
    }
    if gone.is_empty() {
        return Ok(());
    }
    editor.erase(&gone);
    editor.record(CLEANUP, Cleanup::Simplify { block, replaced, dead })
}

/// Appends each block of `chain` to `head`. Having one predecessor, they have lost their PHIs.
fn merge(editor: &mut Editor<'_, '_>, head: BlockId, chain: Vec<BlockId>) -> Result<(), Halt> {
    let Some((&last, inner)) = chain.split_last() else { return Ok(()) };
    let jumps = inner.iter().chain([&head]).filter_map(|block| editor.terminator(*block));
    let jumps: Vec<_> = jumps.map(|jump| jump.id).collect();
    editor.remove_all(&jumps);
    for &block in &chain {
        editor.move_insts(block, head);
        editor.remove_block(block);
    }
    let mut seen = FxHashSet::default();
    for to in editor.block(head).successors().to_vec().into_iter().filter(|to| seen.insert(*to)) {
        editor.redirect_entries(to, last, head);
    }
    let old_name = editor.block(head).name.clone();
    let mut names = chain.iter().map(|block| editor.block(*block).name.as_str());
    if let Some(name) =
        names.find(|name| old_name.as_str().is_empty() && !name.is_empty()).map(str::to_owned)
    {
        editor.rename_block(head, &name);
    }
    editor.record(CLEANUP, Cleanup::Merge { head, old_name, chain })
}
