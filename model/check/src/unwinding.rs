//! Where exceptions may go from each funclet.
//!
//! These rules read the nesting from tokens and bundles alone, not from which funclet reaches a
//! block. An unwind edge leaves any number of pads and then enters exactly one.

use cfgscope_analysis::{intrinsics, prose};
use cfgscope_annotations::Subject;
use cfgscope_ir::{Opcode, ValueId};
use rustc_hash::FxHashMap;

use super::Code;
use super::checker::{Checker, Site};
use super::nesting::{Nesting, id, parent};

/// An instruction that passes on exceptions.
#[derive(Clone, Copy)]
struct Unwind<'a> {
    site: Site<'a>,
    /// The pad that they are raised in, or `None` in the function body.
    from: Option<Site<'a>>,
    /// The pad that they go to, or `None` for the caller.
    to: Option<Site<'a>>,
}

impl<'a> Unwind<'a> {
    fn of(checker: &Checker<'a>, site: Site<'a>) -> Option<Self> {
        let token = match site.inst.opcode {
            Opcode::Invoke => site.inst.funclet_bundle(),
            Opcode::CleanupRet | Opcode::CatchSwitch => site.inst.operand(0),
            _ => return None,
        };
        let from = token.and_then(|token| checker.definition(token));
        Some(Self { site, from, to: site.inst.unwind_target().and_then(|it| checker.pad_in(it)) })
    }

    fn subjects(self) -> impl Iterator<Item = Subject> + use<> {
        let edge = self.site.inst.unwind_slot().map(|slot| self.site.edge(slot).into());
        edge.into_iter().chain([self.site.inst.id.into()])
    }

    /// `the invoke in %a unwinds to %b`.
    fn describe(self, checker: &Checker<'_>) -> String {
        let to = self.to.map_or("the caller".to_owned(), |pad| checker.label(pad.block));
        format!("the {} in {} unwinds to {to}", self.site.word(), checker.label(self.site.block))
    }
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let is_undefined = |checker: &Checker<'_>, site: Site<'_>| {
        let tokens = site.inst.operands.iter().filter(|it| it.ty == cfgscope_ir::Type::Token);
        tokens.filter_map(|it| it.value.as_local()).any(|id| checker.is_undefined(id))
    };
    if !checker.has_pads() || checker.sites().any(|site| is_undefined(checker, site)) {
        return;
    }
    let nesting = match Nesting::of(checker) {
        Ok(nesting) => nesting,
        Err(pad) => {
            let message = format!("This {} is nested within itself.", pad.word());
            let hint = "Change a parent, so that following `within` outwards ends at `none`.";
            checker.report(Code::BadParentPad, pad, message, hint);
            return;
        }
    };
    let unwinds: Vec<_> = checker.terminators().filter_map(|it| Unwind::of(checker, it)).collect();
    if check_entries(checker, &nesting, &unwinds)
        && let Some(exits) = agreed_exits(checker, &nesting, &unwinds)
    {
        check_cycles(checker, &exits);
    }
}

/// Reports the first bad edge into each pad, and marks the others with it.
fn check_entries(checker: &mut Checker<'_>, nesting: &Nesting<'_>, unwinds: &[Unwind<'_>]) -> bool {
    let mut reported: FxHashMap<ValueId, usize> = FxHashMap::default();
    for unwind in unwinds {
        let Some(to) = unwind.to else { continue };
        let Some((code, message, hint)) = entry_fault(checker, nesting, *unwind, to) else {
            continue;
        };
        let index = *reported.entry(to.inst.id).or_insert_with(|| {
            checker.report(code, unwind.site, message, hint).mark([to.inst.id]);
            checker.findings.len() - 1
        });
        checker.findings[index].mark(unwind.subjects());
    }
    reported.is_empty()
}

fn entry_fault(
    checker: &Checker<'_>,
    nesting: &Nesting<'_>,
    Unwind { site, from, .. }: Unwind<'_>,
    to: Site<'_>,
) -> Option<(Code, String, String)> {
    let is_exempt = site.inst.opcode == Opcode::Invoke
        && intrinsics::never_calls(checker.function.module(), site.inst);
    if is_exempt || to.inst.opcode == Opcode::LandingPad {
        return None;
    }
    let (word, outer) = (site.word(), parent(checker, to));
    let target = || format!("This {word} unwinds to {}", checker.label(to.block));
    if nesting.encloses(Some(to), from) || to.inst.id == site.inst.id {
        let message = format!(
            "{}, but it is itself inside {}. A pad cannot handle an exception raised within it.",
            target(),
            checker.pad_name(to)
        );
        return Some((Code::UnwindIntoSelf, message, "Unwind to another pad, further out.".into()));
    }
    let outer = outer?;
    let within = || format!("{}, which is within {}", target(), checker.pad_name(outer));
    if site.inst.opcode == Opcode::CleanupRet && id(from) == Some(outer.inst.id) {
        let message = format!("{}, the very cleanup that it ends.", within());
        return Some((
            Code::UnwindIntoSelf,
            message,
            "Unwind to a pad outside the cleanup, or `to caller`.".into(),
        ));
    }
    if nesting.encloses(Some(outer), from) {
        return None;
    }
    let place = match from {
        None if site.inst.opcode == Opcode::Invoke => {
            "has no \"funclet\" bundle, so it counts as part of the function body".to_owned()
        }
        None => "is in the function body".to_owned(),
        Some(from) => format!("is in {}", checker.pad_name(from)),
    };
    let message =
        format!("{}. But the {word} {place}, and one edge cannot enter both pads.", within());
    let hint = match site.inst.opcode {
        Opcode::Invoke => format!(
            "If it belongs to that funclet, give it {}. If not, correct the parent of {}.",
            checker.bundle_for(outer),
            checker.pad_name(to)
        ),
        _ => format!("Unwind to another pad, or correct the parent of {}.", checker.pad_name(to)),
    };
    Some((Code::UnwindSkipsPad, message, hint))
}

/// The way out of each pad that has one, unless some pad has two that disagree.
fn agreed_exits<'a>(
    checker: &mut Checker<'a>,
    nesting: &Nesting<'a>,
    unwinds: &[Unwind<'a>],
) -> Option<FxHashMap<ValueId, Unwind<'a>>> {
    let mut exits = FxHashMap::default();
    let mut candidates: FxHashMap<Option<ValueId>, Vec<Unwind<'a>>> = FxHashMap::default();
    for unwind in unwinds {
        if unwind.site.inst.opcode == Opcode::CatchSwitch {
            exits.insert(unwind.site.inst.id, *unwind);
        }
        // On a catchswitch, `to caller` also stands for "does not unwind", so it binds nobody.
        if unwind.site.inst.opcode != Opcode::CatchSwitch || unwind.to.is_some() {
            candidates.entry(id(unwind.from)).or_default().push(*unwind);
        }
    }
    let before = checker.findings.len();
    for &pad in nesting.preorder.iter().rev() {
        let mut leaving = candidates.remove(&Some(pad.inst.id)).unwrap_or_default();
        leaving.retain(|it| it.to.is_none_or(|to| id(parent(checker, to)) != Some(pad.inst.id)));
        let outer = id(parent(checker, pad));
        let of_switch =
            outer.filter(|_| pad.inst.opcode == Opcode::CatchPad).and_then(|it| exits.get(&it));
        let Some(&first) = of_switch.or(leaving.first()) else { continue };
        leaving.retain(|other| id(other.to) != id(first.to));
        if !leaving.is_empty() {
            report_mismatch(checker, pad, first, &leaving);
        } else if pad.inst.opcode == Opcode::CleanupPad {
            exits.insert(pad.inst.id, first);
            candidates.entry(outer).or_default().push(first);
        }
    }
    (checker.findings.len() == before).then_some(exits)
}

fn report_mismatch(
    checker: &mut Checker<'_>,
    pad: Site<'_>,
    first: Unwind<'_>,
    others: &[Unwind<'_>],
) {
    let message = format!(
        "Exceptions leave {} for two places: {}, but {}.",
        checker.pad_name(pad),
        others[0].describe(checker),
        first.describe(checker)
    );
    let hint = match pad.inst.opcode {
        Opcode::CatchPad => {
            "Make whatever leaves a handler unwind where its catchswitch does. For the caller, use `call` in place of `invoke`."
        }
        _ => {
            "Make every edge that leaves the cleanup unwind to the same place. For the caller, use `call` in place of `invoke`."
        }
    };
    let subjects = others.iter().chain([&first]).flat_map(|unwind| unwind.subjects());
    checker.report(Code::UnwindMismatch, others[0].site, message, hint).mark(subjects);
}

fn check_cycles<'a>(checker: &mut Checker<'a>, exits: &FxHashMap<ValueId, Unwind<'a>>) {
    // The walk that first met each pad. A pad has one way out, so each is walked only once.
    let mut met_by = FxHashMap::default();
    for (walk, start) in checker.pads.clone().into_iter().enumerate() {
        let (mut path, mut at) = (Vec::new(), Some(start));
        while let Some(pad) = at.filter(|pad| !met_by.contains_key(&pad.inst.id)) {
            met_by.insert(pad.inst.id, walk);
            path.push(pad);
            let is_sibling = |to: &Site<'_>| id(parent(checker, *to)) == id(parent(checker, pad));
            at = exits.get(&pad.inst.id).and_then(|exit| exit.to).filter(is_sibling);
        }
        let Some(end) = at.filter(|pad| met_by[&pad.inst.id] == walk) else { continue };
        let cycle: Vec<_> = path.into_iter().skip_while(|pad| pad.inst.id != end.inst.id).collect();
        let blocks = prose::blocks(checker.function, cycle.iter().map(|pad| pad.block));
        let message = format!(
            "The pads in {blocks} unwind to each other in a cycle, so an exception could never leave them."
        );
        let hint = "Make one of them unwind further out, or `to caller`.";
        let subjects = cycle.iter().flat_map(|pad| exits[&pad.inst.id].subjects());
        checker.report(Code::UnwindCycle, exits[&end.inst.id].site, message, hint).mark(subjects);
    }
}
