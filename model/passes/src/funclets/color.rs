//! Colours the blocks before cloning, and once more as a check.

use std::sync::Arc;

use cfgscope_analysis::{ColorWalk, Coloring};
use cfgscope_ir::{Block, BlockId, Function};
use cfgscope_trace::{Halt, MAX_BLOCKS, MAX_STEPS};
use rpds::ListSync;
use rustc_hash::FxHashMap;

use super::editor::Editor;
use super::steps::{Assign, ColorCheck, ColorTable, Colored};
use super::{COLOR, VERIFY};

/// The most instructions that cloning may copy. Eight operands count as one more.
const MAX_COPIED: usize = 1_000_000;

/// A funclet, or the function body, with the blocks that have its colour.
pub(super) struct Members {
    pub head: BlockId,
    pub blocks: Vec<BlockId>,
}

/// Gives the funclets in the order in which their colours first appear in the layout.
pub(super) fn color(editor: &mut Editor<'_, '_>) -> Result<Vec<Members>, Halt> {
    let assignments = walk(editor.function())?;
    let pairs = assignments.iter().map(|it| (it.visit.block, it.visit.color));
    let mut table = ColorTable::new(pairs.collect());
    for assignment in assignments {
        table.reveal_next();
        editor.table = Some(table.clone());
        editor.record(COLOR, assignment)?;
    }

    let (coloring, blocks) = (table.coloring(), editor.block_ids());
    let (mut funclets, mut indices) = (Vec::new(), FxHashMap::default());
    for &block in &blocks {
        for &head in coloring.colors(block) {
            let index = *indices.entry(head).or_insert_with(|| {
                funclets.push(Members { head, blocks: Vec::new() });
                funclets.len() - 1
            });
            funclets[index].blocks.push(block);
        }
    }
    let is_shared = |block: &BlockId| coloring.colors(*block).len() > 1;
    let sharing = funclets.iter().filter(|funclet| funclet.blocks.iter().any(is_shared));
    table.order = sharing.map(|funclet| funclet.head).collect();
    let shared = blocks.into_iter().filter(is_shared).collect();
    let summary = Colored { shared, order: Arc::clone(&table.order) };
    editor.table = Some(table);
    editor.record(COLOR, summary)?;
    Ok(funclets)
}

/// Every assignment. Each one beyond a block's first means a copy, so this is also where cloning
/// that would pass a limit is refused, before any of it is done.
fn walk(function: &Function) -> Result<Vec<Assign>, Halt> {
    let (mut walk, mut assignments) = (ColorWalk::new(function), Vec::new());
    // The walk's stack again, as a list that the steps can share.
    let mut worklist = ListSync::from_iter(walk.stack.clone());
    let (mut copies, mut copied) = (0, 0);
    while let Some(visit) = walk.next() {
        worklist.drop_first_mut();
        walk.stack[worklist.len()..].iter().for_each(|&next| worklist.push_front_mut(next));
        if !visit.is_new {
            continue;
        }
        let earlier = walk.first_color(visit.block).filter(|&first| first != visit.color);
        assignments.push(Assign { visit, earlier, worklist: worklist.clone() });
        if earlier.is_some() {
            copies += 1;
            copied += weight(function.block(visit.block));
        }
        let limits = [
            (assignments.len(), MAX_BLOCKS, "blocks"),
            (assignments.len() + 2 * copies, MAX_STEPS, "steps"),
            (copied, MAX_COPIED, "copied instructions"),
        ];
        if let Some((_, limit, what)) = limits.into_iter().find(|(need, limit, _)| need > limit) {
            return Err(Halt::TooLarge(format!("{limit} {what}, which cloning would pass")));
        }
    }
    Ok(assignments)
}

fn weight(block: &Block) -> usize {
    block.insts.iter().map(|inst| 1 + inst.operands.len() / 8).sum()
}

/// What should hold when the function is coloured again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// Each block has exactly one colour.
    Cloned,
    /// Besides that, demotion has dealt with the PHIs on pads.
    Prepared,
}

pub(super) fn verify(editor: &mut Editor<'_, '_>, goal: Goal) -> Result<(), Halt> {
    let function = editor.function();
    let coloring = Coloring::of(function);
    let (mut shared, mut orphans, mut pad_phis) = (Vec::new(), Vec::new(), Vec::new());
    for block in function.blocks() {
        match coloring.colors(block.id).len() {
            0 => orphans.push(block.id),
            1 => {}
            _ => shared.push(block.id),
        }
        if block.pad().is_some() {
            pad_phis.extend(block.phis().map(|phi| phi.id));
        }
    }
    let verdict =
        ColorCheck { shared, orphans, pad_phis: (goal == Goal::Prepared).then_some(pad_phis) };
    editor.record(VERIFY, verdict)
}
