//! Folds branches whose outcome is known.

use cfgscope_ir::{
    AttachmentKind, BlockId, ConstantKind, Detail, Inst, InstBuilder, IntPredicate, Opcode,
    Operand, Type, Value,
};

use super::editor::{Editor, KEPT_BY_BRANCHES};
use super::simplify::integer;
use super::steps::{BranchFold, Rewrite};

pub(super) fn fold(editor: &mut Editor<'_, '_>, block: BlockId) -> Option<Rewrite> {
    let old = editor.terminator(block)?;
    let fold = match (old.opcode, &old.targets[..]) {
        (Opcode::Br, &[yes, no]) if yes == no => {
            keep_only(editor, block, yes, BranchFold::OneTarget)
        }
        (Opcode::Br, &[yes, no]) => {
            let taken = if integer(old.operand(0)?)? != 0 { yes } else { no };
            keep_only(editor, block, taken, BranchFold::Constant)
        }
        (Opcode::Switch, _) => fold_switch(editor, block, &old),
        (Opcode::IndirectBr, targets) => {
            let ConstantKind::BlockAddress { block: name, .. } =
                &old.operand(0)?.as_constant()?.kind
            else {
                return None;
            };
            let taken = *targets.iter().find(|it| editor.block(**it).name == *name)?;
            keep_only(editor, block, taken, BranchFold::Constant)
        }
        _ => None,
    };
    Some(Rewrite::FoldBranch { block, old, fold: fold? })
}

/// Replaces a block's terminator by a plain branch to one of its successors.
fn keep_only(
    editor: &mut Editor<'_, '_>,
    block: BlockId,
    kept: BlockId,
    why: fn(BlockId) -> BranchFold,
) -> Option<BranchFold> {
    let mut dropped = editor.block(block).successors().to_vec();
    dropped.remove(dropped.iter().position(|to| *to == kept)?);
    dropped.into_iter().for_each(|to| editor.drop_entry(block, to));
    // The condition may have been one of the PHIs that went.
    let old = editor.terminator(block)?;
    editor.jump(block, &old, kept);
    editor.erase_if_dead(old.operand(0)?);
    Some(why(kept))
}

fn fold_switch(editor: &mut Editor<'_, '_>, block: BlockId, switch: &Inst) -> Option<BranchFold> {
    let default = switch.targets[0];
    let is_default_dead = editor.block(default).first_non_phi()?.opcode == Opcode::Unreachable;
    let candidate = switch.targets.get(1).copied().filter(|_| is_default_dead).unwrap_or(default);
    let dropped = drop_default_cases(editor, block, switch);

    let switch = editor.terminator(block)?;
    let condition = switch.operands[0].clone();
    let cases = cases(&switch);
    let constant = integer(&condition.value);
    let matching = cases.iter().find(|(value, _)| constant.is_some() && integer(value) == constant);
    match (matching, &cases[..]) {
        (Some((_, to)), _) => keep_only(editor, block, *to, BranchFold::Constant),
        _ if cases.iter().all(|(_, to)| *to == candidate) => {
            keep_only(editor, block, candidate, BranchFold::OneTarget)
        }
        _ if constant.is_some() => keep_only(editor, block, default, BranchFold::Constant),
        (_, [(value, to)]) => {
            let place = [AttachmentKind::Debug];
            let case = Operand::new(condition.ty.clone(), value.clone());
            let test = InstBuilder::new(Opcode::ICmp, Type::BOOL)
                .detail(Detail::IntPredicate(IntPredicate::Eq));
            let test = test
                .text(" eq")
                .typed(condition)
                .text(",")
                .value(case)
                .attachments_of(&switch, &place);
            let test = Operand::new(Type::BOOL, editor.append(block, "cond", test.finish()));
            let branch = InstBuilder::new(Opcode::Br, Type::Void).typed(test).text(",").label(*to);
            editor.set_terminator(
                block,
                branch.text(",").label(default).attachments_of(&switch, &place).finish(),
            );
            Some(BranchFold::OneCase)
        }
        _ => (dropped > 0).then_some(BranchFold::DefaultCases(dropped)),
    }
}

/// Drops the cases that lead where the default does, and counts them.
fn drop_default_cases(editor: &mut Editor<'_, '_>, block: BlockId, switch: &Inst) -> usize {
    let (default, mut cases, mut index) = (switch.targets[0], cases(switch), 0);
    while let Some((_, to)) = cases.get(index) {
        if *to == default {
            cases.swap_remove(index);
        } else {
            index += 1;
        }
    }
    let dropped = switch.targets.len() - 1 - cases.len();
    if dropped > 0 {
        let condition = &switch.operands[0];
        let head = InstBuilder::new(Opcode::Switch, Type::Void).typed(condition.clone());
        let mut shorter = head.text(",").label(default).text(" [");
        for (value, to) in cases {
            let case = Operand::new(condition.ty.clone(), value);
            shorter = shorter.text("\n   ").typed(case).text(",").label(to);
        }
        let shorter = shorter.text("\n  ]").attachments_of(switch, KEPT_BY_BRANCHES);
        editor.update(switch.id, |inst| *inst = shorter.finish());
        (0..dropped).for_each(|_| editor.drop_entry(block, default));
    }
    dropped
}

fn cases(switch: &Inst) -> Vec<(Value, BlockId)> {
    let all = std::iter::zip(&switch.operands, &switch.targets);
    all.skip(1).map(|(case, to)| (case.value.clone(), *to)).collect()
}
