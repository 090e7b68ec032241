//! Pairs a fragment's blocks with those of the whole function.
//!
//! Most of the function's blocks have no twin in a fragment, so mere likeness would give each new block one of them.

use cfgscope_ir::{BlockId, Name};

use crate::hash;
use crate::pairs::{Pairs, Ties};
use crate::side::Side;

/// Adds the blocks that have the same name on both sides, as a pass leaves names alone.
pub(super) fn with_namesakes(
    before: &Side<'_>,
    after: &Side<'_>,
    mut pairs: Pairs<BlockId>,
) -> Pairs<BlockId> {
    if before.is_fragment != after.is_fragment {
        pairs.join_by_key(names(before), names(after), Ties::Skip);
    }
    pairs
}

/// Drops the pairs in which the function's block is more likely one that the fragment does not show.
pub(super) fn without_strangers(
    before: &Side<'_>,
    after: &Side<'_>,
    pairs: Pairs<BlockId>,
) -> Pairs<BlockId> {
    if before.is_fragment == after.is_fragment {
        return pairs;
    }
    let has_names = !Pairs::default().by_key(names(before), names(after), Ties::Skip).is_empty();
    let mut kept = Pairs::default();
    for (old, new) in pairs.iter() {
        let is_stranger = match (&before.block(old).name, &after.block(new).name) {
            (Name::Numbered(_), Name::Numbered(_)) => {
                after.is_fragment && before.keys(old).body.is_some() && only_leads_out(after, new)
            }
            (Name::Named(old), Name::Named(new)) => has_names && old != new,
            _ => true,
        };
        if !is_stranger {
            kept.join(old, new);
        }
    }
    kept
}

/// Whether a block does no work and leaves the fragment, as one does that a pass has put before a region's exit.
fn only_leads_out(fragment: &Side<'_>, block: BlockId) -> bool {
    let mut successors = fragment.block(block).successors().iter();
    fragment.keys(block).body.is_none() && successors.any(|it| !fragment.function.contains(*it))
}

fn names(side: &Side<'_>) -> impl Iterator<Item = (BlockId, u64)> {
    let named = side.function.blocks().filter(|block| matches!(block.name, Name::Named(_)));
    named.map(|block| (block.id, hash(&block.name)))
}
