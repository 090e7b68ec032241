//! Which of the blocks that threads wait at runs first.
//!
//! The order is topological with each cycle in one piece, except that a cycle's header comes last
//! in it. So a block runs only when no thread can still come to it in the same turn of its cycles,
//! which LLVM calls maximal convergence. Ties go as in the structurizer: the false arm is first.

use std::collections::BinaryHeap;

use cfgscope_analysis::{Cfg, CycleId, Cycles};
use cfgscope_ir::{BlockId, Function};

pub(crate) struct Order(Vec<Standing>);

#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    pub position: usize,
    pub is_in_cycle: bool,
    pub is_in_irreducible_cycle: bool,
}

impl Order {
    pub(crate) fn of(function: &Function) -> Self {
        let cfg = Cfg::of(function);
        let (cycles, postorder) = (Cycles::abridged(&cfg), cfg.postorder());
        // A cycle is known by its header. A back edge leads to nothing that waits for it.
        let target = |from: BlockId, to: BlockId| {
            let around = std::iter::successors(cycles.innermost(to), |it| cycles[*it].parent);
            match around.take_while(|it| !cycles.contains(*it, from)).last() {
                Some(entered) => Some(cycles[entered].header()),
                None => headed(&cycles, to).is_none().then_some(to),
            }
        };
        let (mut rank, mut awaited) = (vec![0; cfg.id_limit()], vec![0_usize; cfg.id_limit()]);
        for (index, &block) in postorder.iter().enumerate() {
            rank[block.index()] = index;
            for next in cfg.successors(block).iter().filter_map(|to| target(block, *to)) {
                awaited[next.index()] += 1;
            }
        }

        // What is ready in the function itself, and then in each cycle.
        let mut ready = vec![BinaryHeap::new(); cycles.all().len() + 1];
        let level = |cycle: Option<CycleId>| cycle.map_or(0, |it| it.index() + 1);
        ready[0].extend(cfg.entry().map(|entry| rank[entry.index()]));
        let mut standings = vec![Standing::default(); cfg.id_limit()];
        let (mut open, mut position, mut irreducible) = (None, 0, 0);
        loop {
            let standing = Standing {
                position,
                is_in_cycle: open.is_some(),
                is_in_irreducible_cycle: irreducible > 0,
            };
            position += 1;
            let Some(block) = ready[level(open)].pop().map(|rank| postorder[rank]) else {
                let Some(cycle) = open.map(|it| &cycles[it]) else { return Self(standings) };
                standings[cycle.header().index()] = standing;
                irreducible -= usize::from(!cycle.is_reducible());
                open = cycle.parent;
                continue;
            };
            standings[block.index()] = standing;
            if let Some(cycle) = headed(&cycles, block) {
                irreducible += usize::from(!cycles[cycle].is_reducible());
                open = Some(cycle);
            }
            for next in cfg.successors(block).iter().filter_map(|to| target(block, *to)) {
                awaited[next.index()] -= 1;
                if awaited[next.index()] == 0 {
                    let home = headed(&cycles, next)
                        .map_or(cycles.innermost(next), |it| cycles[it].parent);
                    ready[level(home)].push(rank[next.index()]);
                }
            }
        }
    }

    pub(super) fn standing(&self, block: BlockId) -> Standing {
        self.0.get(block.index()).copied().unwrap_or_default()
    }
}

fn headed(cycles: &Cycles, block: BlockId) -> Option<CycleId> {
    cycles.innermost(block).filter(|cycle| cycles[*cycle].header() == block)
}
