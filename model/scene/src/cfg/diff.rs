//! How two versions of a block differ.

use std::sync::Arc;

use cfgscope_ir::{Block, BlockId, Inst, Operand, Piece, TokenKind, Value, tokens};
use similar::{Algorithm, ChangeTag};

/// What became of an instruction, by its positions in the old and the new block.
#[derive(Clone, Copy)]
pub(super) enum Edit {
    Same(usize, usize),
    Changed(usize, usize),
    Added(usize),
    Removed(usize),
}

/// Both versions' instructions in one order, or `None` if they do not differ.
pub(super) fn edits(old: &Arc<Block>, new: &Arc<Block>) -> Option<Vec<Edit>> {
    if Arc::ptr_eq(old, new) {
        return None;
    }
    let [old_ids, new_ids] =
        [old, new].map(|block| block.insts.iter().map(|inst| inst.id).collect::<Vec<_>>());
    let ops = similar::capture_diff_slices(Algorithm::Patience, &old_ids, &new_ids);
    let changes = ops.iter().flat_map(|op| op.iter_changes(&old_ids, &new_ids));
    let edits = changes.filter_map(|change| {
        Some(match (change.tag(), change.old_index(), change.new_index()) {
            (ChangeTag::Equal, Some(a), Some(b)) if is_same(&old.insts[a], &new.insts[b]) => {
                Edit::Same(a, b)
            }
            (ChangeTag::Equal, a, b) => Edit::Changed(a?, b?),
            (ChangeTag::Delete, a, _) => Edit::Removed(a?),
            (ChangeTag::Insert, _, b) => Edit::Added(b?),
        })
    });
    Some(edits.collect::<Vec<_>>())
        .filter(|edits| edits.iter().any(|edit| !matches!(edit, Edit::Same(..))))
}

/// Names, the numbers of metadata and attribute groups, and the order of PHI entries do not count.
pub(super) fn is_same(old: &Arc<Inst>, new: &Arc<Inst>) -> bool {
    let has_same_operands = || match old.is_phi() {
        true => entries(old) == entries(new),
        false => old.targets == new.targets && operands(old).eq(operands(new)),
    };
    Arc::ptr_eq(old, new) || (has_same_operands() && wording(old).eq(wording(new)))
}

fn entries(phi: &Inst) -> Vec<(BlockId, &Value)> {
    let mut entries: Vec<_> = phi.incoming().collect();
    entries.sort_by_key(|(from, _)| *from);
    entries
}

fn operands(inst: &Inst) -> impl Iterator<Item = &Operand> {
    inst.operands.iter().filter(|operand| !operand.is_debug())
}

fn wording(inst: &Inst) -> impl Iterator<Item = &str> {
    use TokenKind::{AttributeGroup, Comma, Comment, Metadata};
    let text = |piece| if let Piece::Text(text) = piece { Some(text) } else { None };
    inst.pieces().into_iter().filter_map(text).flat_map(|text| {
        let tokens = tokens(text)
            .filter(|token| !matches!(token.kind, Metadata | AttributeGroup | Comment | Comma));
        tokens.map(|token| &text[token.range()])
    })
}
