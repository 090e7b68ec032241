//! Instructions that funclet preparation silently turns into `unreachable`, and what dies with them.

use cfgscope_analysis::{Cut, Survival, prose};
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Code;
use super::checker::{Checker, Site};

pub(super) fn check(checker: &mut Checker<'_>, survival: &Survival) {
    let function = checker.function;
    if survival.cuts.is_empty() {
        return;
    }
    let mut doomed = Survival::without_cuts(function).unwrap_or_default().reached;
    doomed.retain(|block| !survival.reached.contains(block));
    let (mut reported, mut funclets) = (FxHashSet::default(), FxHashMap::default());
    for &Cut { block, position, head } in &survival.cuts {
        let site = Site { block, position, inst: &function.block(block).insts[position] };
        if !reported.insert(site.inst.id) {
            continue;
        }
        let funclet = funclets.entry(head).or_insert_with(|| prose::plain_funclet(function, head));
        let (code, cause, hint) = explain(checker, site, head, funclet);
        let (fate, ghosts) = match survival.uncut.contains(&block) {
            true => (
                "That funclet's copy of the block will end here, in `unreachable`.".into(),
                Vec::new(),
            ),
            false => losses(checker, site, &claim_doomed(checker, block, &mut doomed)),
        };
        checker.report(code, site, format!("{cause} {fate}"), hint).ghosts = ghosts;
    }
}

/// What dies with an instruction, as a sentence and as subjects.
fn losses(checker: &Checker<'_>, site: Site<'_>, blocks: &[BlockId]) -> (String, Vec<Subject>) {
    let block = checker.function.block(site.block);
    let rest = &block.insts[site.position + 1..];
    let (here, others) =
        (checker.label(site.block), prose::blocks(checker.function, blocks.iter().copied()));
    let lost = match (rest, blocks) {
        ([], []) => String::new(),
        (_, []) => format!(", and delete the rest of {here}"),
        ([], _) => format!(", and delete {others}"),
        _ => format!(", and delete the rest of {here}, along with {others}"),
    };
    let edges = (0..block.successors().len()).map(|slot| site.edge(slot).into());
    let ghosts = rest.iter().map(|inst| inst.id.into()).chain(edges);
    let ghosts = ghosts.chain(blocks.iter().copied().map(Subject::Block)).collect();
    (format!("Funclet preparation will replace it with `unreachable`{lost}."), ghosts)
}

/// Takes out of `doomed` the blocks that follow `start`, so that each is blamed on one cut.
pub(super) fn claim_doomed(
    checker: &Checker<'_>,
    start: BlockId,
    doomed: &mut FxHashSet<BlockId>,
) -> Vec<BlockId> {
    let (mut blocks, mut next) = (vec![start], 0);
    while let Some(&block) = blocks.get(next) {
        blocks.extend(checker.cfg.successors(block).iter().filter(|to| doomed.remove(to)));
        next += 1;
    }
    blocks.split_off(1)
}

fn explain(
    checker: &Checker<'_>,
    site: Site<'_>,
    head: BlockId,
    funclet: &str,
) -> (Code, String, String) {
    let (word, pad) = (site.word(), checker.pad_in(head));
    let named = |token: Option<&Value>| token.map(|token| checker.name(token)).unwrap_or_default();
    if site.inst.call().is_none() {
        let exit = match pad {
            Some(pad) if pad.inst.opcode == Opcode::CatchPad => {
                format!("`catchret from {}`", checker.function.show_local(pad.inst.id))
            }
            Some(pad) => format!("`cleanupret from {}`", checker.function.show_local(pad.inst.id)),
            None => "`ret`".to_owned(),
        };
        let hint = format!("Leave {funclet} with {exit}, or correct the edge that leads here.");
        return match site.inst.opcode {
            Opcode::Ret => (
                Code::RetInFunclet,
                format!("This ret is in {funclet}, which cannot return from the function."),
                hint,
            ),
            _ => (
                Code::WrongFuncletExit,
                format!(
                    "This {word} leaves {}, but it is reached in {funclet}.",
                    named(site.inst.operand(0))
                ),
                hint,
            ),
        };
    }
    let call = match site.inst.callee_name() {
        Some(name) => format!("This {word} of {} is in {funclet}", prose::global(name)),
        None => format!("This {word} is in {funclet}"),
    };
    match (pad, site.inst.funclet_bundle()) {
        (Some(pad), None) => (
            Code::MissingBundle,
            format!("{call}, but has no \"funclet\" bundle."),
            format!("Add {} to it.", checker.bundle_for(pad)),
        ),
        (_, token) => {
            let hint = pad.map_or("Remove the bundle.".to_owned(), |pad| {
                format!("Change the bundle to {}.", checker.bundle_for(pad))
            });
            (
                Code::WrongBundle,
                format!("{call}, but its \"funclet\" bundle names {}.", named(token)),
                hint,
            )
        }
    }
}
