//! Instructions that funclet preparation silently turns into `unreachable`, and what dies with them.

use cfgscope_ir::{BlockId, ConstantKind, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use super::checker::{Checker, Site};
use super::nesting::id;
use super::{Code, intrinsics};
use crate::analysis::{Pads, Personality};
use crate::{MAX_STEPS, Subject, prose};

/// An instruction that does not fit the funclet with this head.
#[derive(Clone, Copy)]
struct Cut<'a> {
    site: Site<'a>,
    head: BlockId,
}

/// The blocks that stay reachable, each under every funclet that reaches it.
#[derive(Default)]
struct Reach<'a> {
    blocks: FxHashSet<BlockId>,
    cuts: Vec<Cut<'a>>,
    /// The blocks that run to their end in some funclet.
    completed: FxHashSet<BlockId>,
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let Some(after) = reach(checker, true).filter(|reach| !reach.cuts.is_empty()) else { return };
    let Some(Reach { blocks: mut doomed, .. }) = reach(checker, false) else { return };
    doomed.retain(|block| !after.blocks.contains(block));
    let mut reported = FxHashSet::default();
    for cut in after.cuts.iter().filter(|cut| reported.insert(cut.site.inst.id)) {
        let is_copy = after.completed.contains(&cut.site.block);
        let blocks =
            if is_copy { Vec::new() } else { claim_doomed(checker, cut.site.block, &mut doomed) };
        let rest = &checker.function.block(cut.site.block).insts[cut.site.position + 1..];
        let (code, cause, hint) = explain(checker, *cut);
        let mut losses = Vec::from_iter(
            (!rest.is_empty()).then(|| format!("the rest of {}", checker.label(cut.site.block))),
        );
        losses.extend((!blocks.is_empty()).then(|| {
            format!("all of {}", prose::blocks(checker.function, blocks.iter().copied()))
        }));
        let message = format!(
            "{cause} {} preparation will replace it with `unreachable`{}.",
            if is_copy { "In that funclet's copy of the block, funclet" } else { "Funclet" },
            if losses.is_empty() {
                String::new()
            } else {
                format!(", and delete {}", prose::list(losses))
            },
        );
        let finding = checker.report(code, cut.site, message, hint);
        if !is_copy {
            finding.ghosts.extend(rest.iter().map(|inst| Subject::Value(inst.id)));
            let edges = 0..rest.last().map_or(cut.site.inst, |last| last).successors().len();
            finding.ghosts.extend(edges.map(|slot| Subject::Edge(cut.site.edge(slot))));
            finding.ghosts.extend(blocks.into_iter().map(Subject::Block));
        }
    }
}

/// Takes out of `doomed` the blocks that follow `start`, so that each is blamed on one cut.
fn claim_doomed(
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

/// Walks as colouring does, over what survives the pass's removal of unreachable code. Gives up if
/// there are more pairs of block and funclet than a trace could hold.
fn reach<'a>(checker: &Checker<'a>, stops_at_cuts: bool) -> Option<Reach<'a>> {
    let (function, pads) = (checker.function, Pads::of(checker.function));
    let (mut reach, mut seen, mut work) = (Reach::default(), FxHashSet::default(), 0);
    let mut stack = Vec::from_iter(function.entry().map(|entry| (entry, entry)));
    'walk: while let Some((block, head)) = stack.pop() {
        let head = checker
            .pad_in(block)
            .filter(|it| it.inst.opcode.is_funclet_pad())
            .map_or(head, |_| block);
        if !seen.insert((block, head)) {
            continue;
        }
        reach.blocks.insert(block);
        let pad = checker.pad_in(head);
        for site in Site::all_in(function.block(block)) {
            work += 1 + site.inst.successors().len();
            if work > 10 * MAX_STEPS {
                return None;
            }
            if stops_at_cuts && !fits(checker, site.inst, pad) {
                reach.cuts.push(Cut { site, head });
                continue 'walk;
            }
            if site.inst.opcode == Opcode::Call
                && function.module().call_has_attribute(site.inst, "noreturn")
            {
                break;
            }
            let next = live_successors(checker, site.inst).iter().rev();
            stack.extend(next.map(|to| (*to, pads.returns_to(site.inst).unwrap_or(head))));
        }
        reach.completed.insert(block);
    }
    Some(reach)
}

fn live_successors<'a>(checker: &Checker<'_>, inst: &'a Inst) -> &'a [BlockId] {
    let (all, function) = (inst.successors(), checker.function);
    let has = |attribute| function.module().call_has_attribute(inst, attribute);
    match (inst.opcode, inst.operand(0)) {
        (Opcode::Br, Some(Value::Int(bit))) => &all[usize::from(*bit == 0)..][..1],
        (Opcode::Invoke, _) => {
            let unwinds =
                !has("nounwind") || Personality::of(function).is_some_and(Personality::is_seh);
            &all[usize::from(has("noreturn"))..=usize::from(unwinds).min(1)]
        }
        _ => all,
    }
}

/// Whether an instruction may stand in the funclet of `pad`, or in the body if that is `None`.
fn fits(checker: &Checker<'_>, inst: &Inst, pad: Option<Site<'_>>) -> bool {
    // An undefined token has been reported already.
    let names_pad = |token: Option<&Value>| match token.and_then(Value::as_local) {
        Some(token) if checker.is_undefined(token) => true,
        token => token == id(pad),
    };
    match inst.opcode {
        Opcode::Ret => pad.is_none(),
        Opcode::CatchRet | Opcode::CleanupRet => names_pad(inst.operand(0)),
        Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
            let callee = inst.callee().and_then(Value::as_constant);
            names_pad(inst.funclet_bundle())
                || callee.is_some_and(|callee| callee.kind == ConstantKind::InlineAsm)
                || intrinsics::never_calls(checker, inst)
        }
        _ => true,
    }
}

fn explain(checker: &Checker<'_>, Cut { site, head }: Cut<'_>) -> (Code, String, String) {
    let (word, pad) = (site.word(), checker.pad_in(head));
    let funclet = prose::funclet(checker.function, head);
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
        Some(name) => format!("This {word} of @{name} is in {funclet}"),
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
