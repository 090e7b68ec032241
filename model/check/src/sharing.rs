//! What follows from the funclets that reach each block.

use cfgscope_analysis::{Coloring, intrinsics, prose};
use cfgscope_ir::{BlockId, Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::Checker;
use super::{Code, edges};

pub(super) fn check(checker: &mut Checker<'_>) {
    let coloring = Coloring::of(checker.function);
    check_intrinsics(checker, &coloring);
    note_shared_blocks(checker, &coloring);
    check_addresses(checker, &coloring);
}

fn check_intrinsics(checker: &mut Checker<'_>, coloring: &Coloring) {
    for call in checker.sites().filter(|site| intrinsics::is_lowered_to_call(site.inst)) {
        let pads = coloring.colors(call.block).iter().filter_map(|head| checker.pad_in(*head));
        if call.inst.bundle("funclet").is_none()
            && let Some(pad) = pads.into_iter().next()
            && let Some(callee) = call.inst.callee()
        {
            let message = format!(
                "{} is a nounwind intrinsic, but it is lowered to a real call before funclets are prepared. In {}, that call would be deleted for having no \"funclet\" bundle.",
                checker.name(callee),
                prose::plain_funclet(checker.function, pad.block)
            );
            let hint = format!("Add {} to the call.", checker.bundle_for(pad));
            checker.report(Code::IntrinsicWithoutBundle, call, message, hint);
        }
    }
}

fn funclets(checker: &Checker<'_>, heads: &[BlockId]) -> String {
    prose::list(heads.iter().map(|head| prose::plain_funclet(checker.function, *head)))
}

/// One note for all blocks that the same funclets share.
fn note_shared_blocks(checker: &mut Checker<'_>, coloring: &Coloring) {
    let mut groups: Vec<Vec<BlockId>> = Vec::new();
    let mut group_of = FxHashMap::default();
    for &block in checker.cfg.blocks().iter().filter(|block| coloring.colors(**block).len() > 1) {
        let mut colors = coloring.colors(block).to_vec();
        colors.sort_unstable();
        let index = *group_of.entry(colors).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(block);
    }
    for group in groups {
        let blocks = prose::blocks(checker.function, group.iter().copied());
        let verb = if group.len() == 1 { "is" } else { "are" };
        let message =
            format!("{blocks} {verb} shared by {}.", funclets(checker, coloring.colors(group[0])));
        let hint = format!(
            "That is allowed. {} Funclet preparation gives each a copy.",
            prose::why_apart(checker.function)
        );
        checker
            .report_block(Code::SharedBlock, group[0], message, hint)
            .mark(group[1..].iter().copied());
    }
}

fn check_addresses(checker: &mut Checker<'_>, coloring: &Coloring) {
    let taken = edges::taken_addresses(checker).into_iter();
    let taken = taken.filter_map(|(site, _, block)| Some((site, block?)));
    // An indirectbr also gives away addresses that are taken outside the function.
    let jumps = checker.terminators().filter(|site| site.inst.opcode == Opcode::IndirectBr);
    let jumped_to = jumps.flat_map(|site| site.inst.targets.iter().map(move |to| (site, *to)));
    let mut reported = FxHashSet::default();
    for (site, block) in taken.chain(jumped_to) {
        let colors = coloring.colors(block);
        if colors.len() > 1 && reported.insert(block) {
            let message = format!(
                "The address of {} is taken, but the block will be cloned for {}. An address names only one copy, so a jump to it can land in the wrong funclet.",
                checker.label(block),
                funclets(checker, colors)
            );
            let hint = "Give each funclet its own block and address, or use a switch in place of indirectbr.";
            let span = checker.function.value_span(site.inst.id);
            let finding = checker.report_block(Code::ClonedBlockAddress, block, message, hint);
            finding.span = span.or(finding.span);
            finding.mark([site.inst.id]);
        }
    }
}
