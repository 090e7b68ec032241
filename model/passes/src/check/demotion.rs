//! The values that LLVM loses when it moves the PHIs on pads into stack slots.
//!
//! A catchswitch's PHI is reloaded at the uses that it has when its turn comes. A PHI whose turn
//! is later then adds stores of it, and those are left with poison.

use cfgscope_ir::{BlockId, Opcode, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Code;
use super::checker::{Checker, Site};
use crate::MAX_STEPS;
use crate::analysis::Survival;

pub(super) fn check(checker: &mut Checker<'_>) {
    let pads = checker.pads.iter().map(|pad| checker.function.block(pad.block));
    let phis = pads.flat_map(|pad| pad.phis().filter_map(|phi| checker.site(phi.id)));
    let phis: Vec<Site<'_>> = phis.collect();
    if !phis.iter().any(|phi| is_catchswitch(checker, phi.block)) {
        return;
    }
    let Some(survival) = Survival::without_cuts(checker.function) else { return };
    let turns: FxHashMap<ValueId, usize> = phis.iter().map(|phi| phi.inst.id).zip(0..).collect();
    let live = checker.sites().filter(|site| survival.reached.contains(&site.block));
    let users =
        live.filter(|site| !site.inst.opcode.is_pad() && !turns.contains_key(&site.inst.id));
    let mut reloaded: FxHashSet<ValueId> = users.flat_map(|site| site.inst.locals()).collect();

    // A store is a use too, for which a PHI whose turn is still to come gets a slot.
    let (mut slotted, mut seen) = (Vec::new(), FxHashSet::default());
    for (turn, phi) in phis.iter().enumerate() {
        if !is_catchswitch(checker, phi.block) || reloaded.contains(&phi.inst.id) {
            slotted.push((turn, *phi));
            let stored = stores(checker, &survival, *phi, &mut seen);
            reloaded.extend(stored.iter().map(|(_, value)| value.inst.id));
        }
    }
    // The last PHI first, since whatever it does not lose, no earlier one does.
    let (mut lost, mut seen) = (FxHashSet::default(), FxHashSet::default());
    for (turn, phi) in slotted.into_iter().rev() {
        for (from, value) in stores(checker, &survival, phi, &mut seen) {
            if turns.get(&value.inst.id).is_some_and(|&it| it <= turn) && lost.insert(value.inst.id)
            {
                report(checker, value, phi, from);
            }
        }
    }
}

/// The blocks that must store a catchswitch's PHI in the slot of `phi`, less those already `seen`.
fn stores<'a>(
    checker: &Checker<'a>,
    survival: &Survival,
    phi: Site<'a>,
    seen: &mut FxHashSet<(BlockId, ValueId)>,
) -> Vec<(BlockId, Site<'a>)> {
    let (mut stores, mut pending) = (Vec::new(), vec![(phi.block, phi)]);
    while let Some((pad, value)) = pending.pop().filter(|_| seen.len() < MAX_STEPS) {
        for (from, value) in arrivals(checker, pad, value) {
            if value.inst.is_phi()
                && is_catchswitch(checker, value.block)
                && survival.finished.contains(&from)
                && seen.insert((from, value.inst.id))
            {
                let list = if is_catchswitch(checker, from) { &mut pending } else { &mut stores };
                list.push((from, value));
            }
        }
    }
    stores
}

fn is_catchswitch(checker: &Checker<'_>, block: BlockId) -> bool {
    checker.function.block(block).terminator().is_some_and(|it| it.opcode == Opcode::CatchSwitch)
}

/// Each predecessor of a pad, with the instruction that stands for `value` there.
fn arrivals<'a>(checker: &Checker<'a>, pad: BlockId, value: Site<'a>) -> Vec<(BlockId, Site<'a>)> {
    if value.block == pad {
        let entries = value.inst.incoming();
        entries.filter_map(|(from, value)| Some((from, checker.definition(value)?))).collect()
    } else {
        checker.cfg.predecessors(pad).iter().map(|from| (*from, value)).collect()
    }
}

fn report(checker: &mut Checker<'_>, lost: Site<'_>, user: Site<'_>, from: BlockId) {
    let [name, user_name] = [lost, user].map(|it| checker.function.show_local(it.inst.id));
    let block = checker.label(from);
    let message = format!(
        "When {block} unwinds, {user_name} should get {name}, a PHI on a catchswitch. Funclet preparation will erase {name} with no reload for that use, so {user_name} gets poison."
    );
    let hint = format!(
        "This is a fault in LLVM 22. To avoid it, keep the value in memory, or pass on a `freeze` of {name} that is made in the handler."
    );
    checker.report(Code::LostPhiValue, lost, message, hint).mark([user.inst.id]);
}
