//! Convergence control: tokens that say which threads must run a convergent call together.

use std::iter::successors;

use cfgscope_analysis::{Cycles, calls, intrinsics};
use cfgscope_ir::{Attribute, BlockId, Inst, ValueId};
use cfgscope_trace::MAX_STEPS;
use rustc_hash::FxHashMap;

use super::Code;
use super::checker::{Checker, Site};

const BUNDLE: &str = "convergencectrl";

/// The intrinsics that make a token.
#[derive(Clone, Copy, PartialEq)]
enum Control {
    Entry,
    Anchor,
    Loop,
}

impl Control {
    fn of(inst: &Inst) -> Option<Self> {
        match intrinsics::name(inst)?.strip_prefix("experimental.convergence.")? {
            "entry" => Some(Self::Entry),
            "anchor" => Some(Self::Anchor),
            "loop" => Some(Self::Loop),
            _ => None,
        }
    }
}

fn is_controlled(inst: &Inst) -> bool {
    inst.bundle(BUNDLE).is_some() || Control::of(inst).is_some()
}

/// The call that makes the token in an instruction's bundle.
fn token<'a>(checker: &Checker<'a>, inst: &Inst) -> Option<Site<'a>> {
    checker.definition(&inst.bundle(BUNDLE)?.first()?.value)
}

pub(super) fn check(checker: &mut Checker<'_>) {
    if checker.sites().any(|site| is_controlled(site.inst))
        && checker.passes(check_calls)
        && checker.passes(check_cycles)
    {
        check_nesting(checker);
    }
}

fn check_calls(checker: &mut Checker<'_>) {
    let module = checker.function.module();
    let (mut last_convergent_in, mut uncontrolled) = (None, Vec::new());
    for site in checker.sites().filter(|site| site.inst.call().is_some()) {
        let is_first = last_convergent_in != Some(site.block);
        if let Some((message, hint)) = call_fault(checker, site, is_first) {
            checker.report(Code::BadConvergenceToken, site, message, hint);
        }
        if calls::is_convergent(module, site.inst) {
            last_convergent_in = Some(site.block);
            uncontrolled.extend(Some(site).filter(|site| !is_controlled(site.inst)));
        }
    }
    if let Some((&first, others)) = uncontrolled.split_first()
        && let Some(controlled) = checker.sites().find(|site| is_controlled(site.inst))
    {
        let message = format!(
            "This convergent {} has no \"{BUNDLE}\" bundle, but the function uses convergence control in {}. It must do so everywhere or nowhere.",
            first.word(),
            checker.label(controlled.block)
        );
        let hint = format!(
            "Add [ \"{BUNDLE}\"(token …) ], with the token of the threads that should run it together."
        );
        let others = others.iter().chain([&controlled]).map(|site| site.inst.id);
        checker.report(Code::MixedConvergence, first, message, hint).mark(others);
    }
}

/// `is_first` tells that no convergent call comes before it in its block.
fn call_fault(
    checker: &Checker<'_>,
    site: Site<'_>,
    is_first: bool,
) -> Option<(&'static str, &'static str)> {
    let (function, header) = (checker.function, checker.function.header());
    let names_token = match site.inst.bundle(BUNDLE) {
        None => None,
        Some([operand]) if operand.value.as_local().is_some_and(|id| checker.is_undefined(id)) => {
            Some(true)
        }
        Some([_]) => {
            Some(token(checker, site.inst).is_some_and(|it| Control::of(it.inst).is_some()))
        }
        Some(_) => Some(false),
    };
    Some(match (Control::of(site.inst), names_token) {
        (_, Some(false)) => (
            "This \"convergencectrl\" bundle does not name exactly one token from a convergence intrinsic.",
            "Name the result of @llvm.experimental.convergence.entry, anchor or loop.",
        ),
        (Some(Control::Entry | Control::Anchor), Some(_)) => (
            "The entry and anchor intrinsics start afresh, so they take no token.",
            "Remove the bundle.",
        ),
        (Some(Control::Loop), None) => (
            "The loop intrinsic needs the token of the threads that enter the loop.",
            "Add a \"convergencectrl\" bundle with a token from before the loop.",
        ),
        (Some(Control::Entry | Control::Loop), _) if !is_first => (
            "The entry and loop intrinsics must be the first convergent call in their block.",
            "Move it to the start of the block.",
        ),
        (Some(Control::Entry), _) if !header.is_as_written => return None,
        (Some(Control::Entry), _) if function.entry() != Some(site.block) => (
            "The entry intrinsic can only be in the entry block.",
            "Move it there, or use the anchor intrinsic.",
        ),
        (Some(Control::Entry), _)
            if calls::surely_lacks(function.module(), header, Attribute::Convergent) =>
        {
            (
                "The entry intrinsic can only be in a convergent function.",
                "Add `convergent` to the `define` line, or use the anchor intrinsic.",
            )
        }
        _ => return None,
    })
}

/// A token from outside a cycle can only be used by the cycle's heart, which counts its iterations.
fn check_cycles(checker: &mut Checker<'_>) {
    let cycles = Cycles::of(&checker.cfg);
    for site in checker.sites() {
        let Some(token) = token(checker, site.inst) else { continue };
        let Some(id) = cycles.innermost(site.block).filter(|id| !cycles.contains(*id, token.block))
        else {
            continue;
        };
        let (cycle, name) = (&cycles[id], checker.function.show_local(token.inst.id));
        let header = checker.label(cycle.header());
        let (message, hint) = if Control::of(site.inst) != Some(Control::Loop) {
            (
                format!(
                    "This uses {name} in the cycle at {header}, but the token is made outside it, so it cannot tell the iterations apart."
                ),
                "Pass it to @llvm.experimental.convergence.loop in the header, and use that result.",
            )
        } else if cycle.header() != site.block || !cycle.is_reducible() {
            (
                format!(
                    "This loop intrinsic brings {name} into the cycle at {header}, but does not dominate all of it."
                ),
                "Give the cycle a single header, and put the intrinsic there.",
            )
        } else if let Some(outer) = cycle.parent.filter(|it| !cycles.contains(*it, token.block)) {
            let outer = checker.label(cycles[outer].header());
            (
                format!(
                    "This loop intrinsic brings {name} into two cycles at once, at {outer} and {header}."
                ),
                "Give the outer cycle a loop intrinsic of its own, and use that result here.",
            )
        } else {
            continue;
        };
        checker.report(Code::ConvergenceRegion, site, message, hint).mark([token.inst.id]);
    }
}

/// Tokens nest like brackets: using one closes all that were made after it.
fn check_nesting(checker: &mut Checker<'_>) {
    /// The innermost open token of a place, or `None` if there is none.
    type Open = Option<ValueId>;
    // What was open where each token was made, and how deep the token lies.
    let mut outer: FxHashMap<ValueId, (Open, usize)> = FxHashMap::default();
    let mut at_end: FxHashMap<BlockId, Open> = FxHashMap::default();
    let mut work = 0;
    for block in checker.cfg.postorder().into_iter().rev() {
        let depth = |open: Open| open.map_or(0, |id| outer[&id].1);
        let arrivals = checker.cfg.predecessors(block).iter().filter_map(|it| at_end.get(it));
        let common = arrivals.copied().reduce(|mut a, mut b| {
            while a != b && work < 10 * MAX_STEPS {
                let deeper = if depth(a) > depth(b) { &mut a } else { &mut b };
                (*deeper, work) = (deeper.and_then(|id| outer[&id].0), work + 1);
            }
            a
        });
        let mut open = common.flatten();
        for site in Site::all_in(checker.function.block(block)) {
            if work >= 10 * MAX_STEPS {
                return;
            }
            if let Some(token) = token(checker, site.inst).map(|it| it.inst.id) {
                if !successors(open, |id| outer[id].0).inspect(|_| work += 1).any(|id| id == token)
                {
                    let name = checker.function.show_local(token);
                    let message = format!(
                        "An older token is used between the call that makes {name} and this use of it, so their regions overlap without nesting."
                    );
                    let hint = format!("Use the older token only after the last use of {name}.");
                    checker.report(Code::ConvergenceRegion, site, message, hint).mark([token]);
                    return;
                }
                open = Some(token);
            }
            if Control::of(site.inst).is_some() {
                let depth = open.map_or(0, |id| outer[&id].1) + 1;
                outer.insert(site.inst.id, (open, depth));
                open = Some(site.inst.id);
            }
        }
        at_end.insert(block, open);
    }
}
