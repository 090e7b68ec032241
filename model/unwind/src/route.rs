//! The order in which an exception meets the funclet pads of a function.

use cfgscope_analysis::Pads;
use cfgscope_analysis::states::{Role, State, States};
use cfgscope_ir::{BlockId, Function, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Pads are named by their blocks.
pub(crate) struct Route {
    pub states: Option<States>,
    /// The pad that each is `within`, or the entry.
    pub parents: FxHashMap<BlockId, BlockId>,
    /// Where each unwinds, unless that is to the caller.
    pub exits: FxHashMap<BlockId, BlockId>,
}

impl Route {
    pub(crate) fn of(function: &Function) -> Self {
        let pads = Pads::of(function);
        let parent = |id| {
            let pad = function.block(id).pad().filter(|pad| pad.opcode.is_funclet_pad())?;
            Some((id, pads.block(pad.operand(0)?)?))
        };
        let parents: FxHashMap<_, _> = function.block_ids().filter_map(parent).collect();
        let mut exits = FxHashMap::default();
        for block in function.blocks() {
            let Some(last) = block.terminator() else { continue };
            let Some(to) = last.unwind_target().filter(|to| function.contains(*to)) else {
                continue;
            };
            let mut left = match last.opcode {
                Opcode::CatchSwitch => Some(block.id),
                Opcode::CleanupRet => last.operand(0).and_then(|token| pads.block(token)),
                _ => pads.block(last.funclet_bundle().unwrap_or(&Value::None)),
            };
            // One edge can leave several pads, some of which have no other to show where they go.
            while let Some(pad) = left.filter(|pad| parents.contains_key(pad))
                && parents.get(&to) != Some(&pad)
                && !exits.contains_key(&pad)
            {
                exits.insert(pad, to);
                left = parents.get(&pad).copied();
            }
        }
        Self { states: States::of(function), parents, exits }
    }

    /// The first cleanuppad or catchswitch that an exception in this state meets.
    pub(crate) fn first_in(&self, state: State) -> Option<BlockId> {
        let mut chain = self.states.as_ref()?.chain(state);
        chain.find(|entry| entry.role != Role::Catch).map(|entry| entry.pad)
    }

    /// Where there are states, the runtime goes by those and not by the edges.
    pub(crate) fn after(&self, pad: BlockId) -> Option<BlockId> {
        match self.states.as_ref().and_then(|it| Some(it.parent(Some(*it.pads.get(&pad)?)))) {
            Some(parent) => self.first_in(parent),
            None => self.exits.get(&pad).copied(),
        }
    }

    /// A pad, and then each that follows it. Pads that unwind in a circle come once.
    pub(crate) fn chain(&self, first: Option<BlockId>) -> impl Iterator<Item = BlockId> {
        let mut seen = FxHashSet::default();
        std::iter::successors(first, |pad| self.after(*pad))
            .take_while(move |pad| seen.insert(*pad))
    }
}
