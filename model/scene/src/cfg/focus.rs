//! What lies near the block in focus, and which steps concern it.

use std::collections::VecDeque;

use cfgscope_analysis::Cfg;
use cfgscope_annotations::Subject;
use cfgscope_ir::BlockId;
use cfgscope_trace::Trace;
use rustc_hash::FxHashSet;

use super::Focus;

/// At how many steps the neighbourhood is taken, to tell what is ever part of it.
const SAMPLES: usize = 16;

impl Focus {
    /// The blocks in focus at a step. `None` if no step has the block.
    pub(super) fn blocks(self, trace: &Trace, step: usize) -> Option<FxHashSet<BlockId>> {
        let start = stand_in(trace, step, self.block)?;
        let cfg = Cfg::of(&trace.step(step).function);
        let near = outward(&cfg, start).take_while(|&(_, distance)| distance <= self.radius);
        Some(near.map(|(block, _)| block).chain([self.block]).collect())
    }

    /// The blocks in focus at either of two steps. One that only one side showed would look added
    /// or deleted.
    pub(super) fn blocks_of_both(
        self,
        trace: &Trace,
        steps: [usize; 2],
    ) -> Option<FxHashSet<BlockId>> {
        Some(&self.blocks(trace, steps[0])? | &self.blocks(trace, steps[1])?)
    }

    /// Tells whether a step after the first changes a block in focus, or is about one.
    pub(super) fn concerns(self, trace: &Trace) -> Option<impl Fn(usize) -> bool> {
        let (mut blocks, mut subjects) = (Vec::new(), FxHashSet::default());
        for step in (0..=SAMPLES).map(|sample| sample * trace.last_index() / SAMPLES) {
            let (near, function) = (self.blocks(trace, step)?, &trace.step(step).function);
            for block in function.blocks().filter(|block| near.contains(&block.id)) {
                blocks.extend(subjects.insert(Subject::Block(block.id)).then_some(block.id));
                subjects.extend(block.insts.iter().map(|inst| Subject::Value(inst.id)));
            }
        }
        Some(move |index: usize| {
            let (before, step) = (&trace.step(index - 1).function, trace.step(index));
            let is_near = |subject: Subject| {
                subjects.contains(&match subject {
                    Subject::Edge(edge) => Subject::Block(edge.from),
                    Subject::PhiEntry { phi, .. } => Subject::Value(phi),
                    whole => whole,
                })
            };
            if step.changes_ir {
                blocks.iter().any(|&id| before.differs_in(&step.function, id))
            } else {
                step.subjects().into_iter().any(is_near)
            }
        })
    }
}

/// The block itself if the step has it. Or else its original, or its nearest neighbour that the step has.
fn stand_in(trace: &Trace, step: usize, block: BlockId) -> Option<BlockId> {
    let function = &trace.step(step).function;
    if function.contains(block) {
        return Some(block);
    }
    // The last version with it, since a new block is not always wired up at once.
    let mut versions = trace.steps().iter().map(|step| &step.function);
    let witness = versions.rfind(|version| version.contains(block))?;
    let cfg = Cfg::of(witness);
    let original = witness.block(block).origin.original();
    let mut candidates = original.into_iter().chain(outward(&cfg, block).map(|(block, _)| block));
    candidates.find(|&block| function.contains(block)).or(function.entry())
}

/// Blocks with their distance from `start` along edges in either direction, nearest first.
fn outward(cfg: &Cfg, start: BlockId) -> impl Iterator<Item = (BlockId, usize)> {
    let (mut queue, mut seen) = (VecDeque::from([(start, 0)]), FxHashSet::from_iter([start]));
    std::iter::from_fn(move || {
        let (block, distance) = queue.pop_front()?;
        let neighbors = cfg.predecessors(block).iter().chain(cfg.successors(block));
        queue
            .extend(neighbors.filter(|&&next| seen.insert(next)).map(|&next| (next, distance + 1)));
        Some((block, distance))
    })
}
