//! Terminators, and what each kind of edge may lead to.

use cfgscope_ir::{BlockId, ConstantKind, Name, Opcode, Value};
use rustc_hash::FxHashMap;

use super::Code;
use super::checker::{Checker, Fault, Site, with_article};

pub(super) fn check_terminators(checker: &mut Checker<'_>) {
    for block in checker.blocks.clone() {
        let last = Site::last_in(block);
        // An unknown instruction with no labels may be a new way to leave the function.
        if block.terminator().is_some() || last.is_some_and(|it| it.inst.opcode == Opcode::Unknown)
        {
            continue;
        }
        let label = checker.label(block.id);
        let hint = "End it with `br`, `ret` or `unreachable`: control never falls through to the next block.";
        match last {
            Some(last) => {
                let message = format!("Block {label} has no terminator.");
                checker.report(Code::MissingTerminator, last, message, hint)
            }
            None => {
                let message = format!("Block {label} is empty, so it has no terminator.");
                checker.report_block(Code::MissingTerminator, block.id, message, hint)
            }
        };
    }
}

pub(super) fn check(checker: &mut Checker<'_>) {
    for site in checker.terminators().filter(|site| site.inst.opcode != Opcode::UnknownTerminator) {
        let mut edges = site.inst.successors().iter().enumerate();
        if let Some((slot, fault)) =
            edges.find_map(|(slot, to)| Some((slot, fault(checker, site, slot, *to)?)))
        {
            let (code, message, hint) = fault;
            checker.report(code, site, message, hint).mark([site.edge(slot)]);
        }
    }
    check_block_addresses(checker);
}

fn fault(checker: &Checker<'_>, site: Site<'_>, slot: usize, to: BlockId) -> Option<Fault> {
    let pad = checker.pad_in(to);
    if site.inst.unwind_slot() == Some(slot) {
        return unwind_fault(checker, site, to, pad);
    }
    if site.inst.opcode == Opcode::CatchSwitch {
        return handler_fault(checker, site, to, pad);
    }
    if let Some(pad) = pad {
        let edge = if site.inst.opcode == Opcode::Invoke {
            "invoke returns normally"
        } else {
            &format!("{} goes", site.word())
        };
        let (only, pad) = match pad.inst.opcode {
            Opcode::CatchPad => ("its catchswitch", with_article(Opcode::CatchPad)),
            opcode => ("an unwind edge", with_article(opcode)),
        };
        let message = format!(
            "This {edge} to {}, which starts with {pad}. Only {only} may lead there.",
            checker.label(to)
        );
        return Some((
            Code::BranchToPad,
            message,
            "Split the block after the pad, and go to its second half.".into(),
        ));
    }
    (checker.cfg.entry() == Some(to)).then(|| {
        let message = format!(
            "This {} goes to the entry block {}, which may have no predecessors.",
            site.word(),
            checker.label(to)
        );
        (Code::BranchToEntry, message, "Put a new entry block in front of it.".into())
    })
}

fn unwind_fault(
    checker: &Checker<'_>,
    site: Site<'_>,
    to: BlockId,
    pad: Option<Site<'_>>,
) -> Option<Fault> {
    let (problem, hint) = match pad.map(|pad| pad.inst.opcode) {
        None => (
            "which does not start with a pad",
            "Unwind to a block that starts with a pad, or put one there.",
        ),
        Some(Opcode::CatchPad) => (
            "a catchpad. Only its catchswitch may choose a handler",
            "Unwind to the block of the catchswitch instead.",
        ),
        Some(Opcode::LandingPad) if site.inst.opcode != Opcode::Invoke => (
            "a landingpad. Only an invoke may do that",
            "Unwind to a cleanuppad or a catchswitch instead.",
        ),
        Some(_) => return None,
    };
    let message = format!("This {} unwinds to {}, {problem}.", site.word(), checker.label(to));
    Some((Code::BadUnwindTarget, message, hint.into()))
}

fn handler_fault(
    checker: &Checker<'_>,
    switch: Site<'_>,
    to: BlockId,
    pad: Option<Site<'_>>,
) -> Option<Fault> {
    let problem = match pad.filter(|pad| pad.inst.opcode == Opcode::CatchPad) {
        None => "does not start with a catchpad".to_owned(),
        Some(pad) => {
            let parent = checker
                .definition(pad.inst.operand(0)?)
                .filter(|it| it.inst.id != switch.inst.id)?;
            format!("belongs to {}", checker.pad_name(parent))
        }
    };
    let (label, token) = (checker.label(to), checker.function.show_local(switch.inst.id));
    Some((
        Code::BadHandler,
        format!("This catchswitch lists {label} as a handler, but that block {problem}."),
        format!("Start {label} with `catchpad within {token}`, or take it off the list."),
    ))
}

/// The blocks of this function whose address an instruction takes, by name.
pub(super) fn taken_addresses<'a>(
    checker: &Checker<'a>,
) -> Vec<(Site<'a>, &'a Name, Option<BlockId>)> {
    let mut taken = Vec::new();
    for site in checker.sites() {
        let constants =
            site.inst.operands.iter().filter(|it| matches!(it.value, Value::Constant(_)));
        for constant in constants.flat_map(|it| it.value.nested()).filter_map(Value::as_constant) {
            if let ConstantKind::BlockAddress { function, block } = &constant.kind
                && function == checker.function.name()
            {
                taken.push((site, block, None));
            }
        }
    }
    if !taken.is_empty() {
        let ids: FxHashMap<_, _> = checker.blocks.iter().map(|it| (&it.name, it.id)).collect();
        taken.iter_mut().for_each(|(_, name, id)| *id = ids.get(name).copied());
    }
    taken
}

fn check_block_addresses(checker: &mut Checker<'_>) {
    for (site, name, block) in taken_addresses(checker) {
        let problem = match block {
            None => "but there is no such block",
            Some(_) if block == checker.cfg.entry() => "the entry block, which nothing may jump to",
            Some(_) => continue,
        };
        let message = format!("This takes the address of %{name}, {problem}.");
        checker.report(
            Code::BadBlockAddress,
            site,
            message,
            "Name another block of this function.",
        );
    }
}
