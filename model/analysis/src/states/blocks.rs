//! With `-EHa` any instruction can raise an exception, so every block has a state.

use cfgscope_ir::{BlockId, Function, Inst, Opcode};
use rustc_hash::FxHashMap;

use super::{State, States};
use crate::{Personality, intrinsics};

/// States flow from the entry, and change at pads and at the markers of scopes. A block that is
/// reached in several takes the lowest.
pub(super) fn number(function: &Function, states: &States) -> Vec<(BlockId, State)> {
    let is_seh = Personality::of(function).is_some_and(Personality::is_seh);
    let invokes: FxHashMap<_, _> = states.invokes.iter().copied().collect();
    let after = |last: &Inst, state: State| {
        let marked = invokes.get(&last.id).copied();
        match (last.opcode, intrinsics::name(last), marked) {
            // Clang's marker before a catchret has left the handler already. LLVM then leaves one
            // more state, unless that is state 0.
            (Opcode::CatchRet, ..) if !is_seh && state == Some(0) => state,
            (Opcode::CatchRet, ..) => states.parent(state),
            (_, Some("seh.try.begin"), Some(marked)) => marked,
            (_, Some("seh.try.end"), Some(_)) if is_seh => states.parent(state),
            _ if is_seh => state,
            (_, Some("seh.scope.begin"), Some(marked)) => marked,
            (_, Some("seh.scope.end" | "seh.try.end"), Some(marked)) => states.parent(marked),
            _ => state,
        }
    };
    let mut found: FxHashMap<BlockId, State> = FxHashMap::default();
    let mut pending = Vec::from_iter(function.entry().map(|entry| (entry, None)));
    while let Some((id, state)) = pending.pop() {
        let block = function.block(id);
        let state = if block.pad().is_some() { states.pads.get(&id).copied() } else { state };
        if !function.contains(id) || found.get(&id).is_some_and(|known| *known <= state) {
            continue;
        }
        found.insert(id, state);
        if let Some(last) = block.terminator() {
            let state = after(last, state);
            pending.extend(last.successors().iter().map(|to| (*to, state)));
        }
    }
    function.block_ids().filter_map(|block| Some((block, *found.get(&block)?))).collect()
}
