//! What a pass did to loops. A loop is named by its header in the earlier version, unless it is new.

use cfgscope_analysis::{Cycle, prose};
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Inst, Opcode, Type, ValueId};

use super::{Deeds, Shape, by_number};
use crate::ChangeKind;
use crate::side::body;

/// Each loop is looked at block by block, so a function with more is only counted.
const MAX_LOOPS: usize = 200;

impl Shape<'_> {
    fn loops(&self) -> &[Cycle] {
        Some(self.cycles.all()).filter(|all| all.len() <= MAX_LOOPS).unwrap_or_default()
    }

    fn innermost(&self, block: BlockId) -> Option<&Cycle> {
        Some(&self.cycles.all()[self.cycles.innermost(block)?.index()])
    }

    fn work_in(&self, cycle: &Cycle) -> impl Iterator<Item = &Inst> {
        cycle.own_blocks.iter().flat_map(|block| body(self.function.block(*block)))
    }

    fn leaves(&self, cycle: &Cycle, block: BlockId) -> bool {
        self.cfg.successors(block).iter().any(|next| !self.cycles.contains(cycle.id, *next))
    }

    fn tests_at_bottom(&self, cycle: &Cycle) -> bool {
        cycle.latches().iter().all(|latch| self.leaves(cycle, *latch))
    }

    fn has_preheader(&self, cycle: &Cycle) -> bool {
        let from = self.cfg.predecessors(cycle.header()).iter();
        let outside: Vec<_> = from.filter(|it| !self.cycles.contains(cycle.id, **it)).collect();
        matches!(outside[..], [only] if self.cfg.successors(*only).len() == 1)
    }

    fn has_own_exits(&self, cycle: &Cycle) -> bool {
        let mut from = cycle.exit_blocks.iter().flat_map(|exit| self.cfg.predecessors(*exit));
        from.all(|block| self.cycles.contains(cycle.id, *block))
    }

    /// The value itself, or the one that it freezes.
    fn thawed(&self, value: ValueId) -> ValueId {
        let freeze = self.insts.get(&value).filter(|(_, inst)| inst.opcode == Opcode::Freeze);
        freeze.and_then(|(_, inst)| inst.operand(0)?.as_local()).unwrap_or(value)
    }

    /// The sentence's subject, such as "The loops at %a and %b".
    fn name(&self, cycles: &[&Cycle]) -> String {
        let headers = prose::blocks(self.function, cycles.iter().map(|cycle| cycle.header()));
        format!("{} at {headers}", by_number(cycles.len(), "loop", "loops"))
    }
}

impl Deeds<'_> {
    /// The later loop, as deep as this one, that has one of its blocks.
    fn heir(&self, cycle: &Cycle) -> Option<&Cycle> {
        let kept = cycle.own_blocks.iter().filter(|block| self.after.function.contains(**block));
        kept.filter_map(|block| self.after.innermost(*block)).find(|it| it.depth == cycle.depth)
    }

    fn kept_loops(&self, is_wanted: impl Fn(&Cycle, &Cycle) -> bool) -> Vec<&Cycle> {
        let fits = |old: &&Cycle| self.heir(old).is_some_and(|new| is_wanted(old, new));
        self.before.loops().iter().filter(fits).collect()
    }

    /// Empty unless they are all that the count of loops has fallen by.
    fn lost_loops(&self) -> Vec<&Cycle> {
        let [old, new] = [&self.before, &self.after].map(|shape| shape.cycles.all().len());
        let lost: Vec<_> =
            self.before.loops().iter().filter(|it| self.heir(it).is_none()).collect();
        if new + lost.len() == old { lost } else { Vec::new() }
    }

    fn say(&self, cycles: &[&Cycle], one: &str, several: &str) -> Option<String> {
        let what = by_number(cycles.len(), one, several);
        (!cycles.is_empty()).then(|| format!("The {} {what}.", self.before.name(cycles)))
    }
}

pub(super) fn unswitched(deeds: &Deeds<'_>) -> Option<String> {
    let Deeds { before, after, .. } = deeds;
    // How many branches on a value are this deep in loops, and how many are not.
    let split = |shape: &Shape<'_>, condition, depth| {
        let on_it = || shape.branches().filter(|(_, it)| shape.thawed(*it) == condition);
        let inside = on_it().filter(|(block, _)| shape.cycles.depth(*block) >= depth).count();
        (inside, on_it().count() - inside)
    };
    let (cycle, condition) = before.branches().find_map(|(block, condition)| {
        let (cycle, condition) = (before.innermost(block)?, before.thawed(condition));
        let home = after.insts.get(&condition).map_or(0, |(home, _)| after.cycles.depth(*home));
        if home >= cycle.depth || before.loops().is_empty() {
            return None;
        }
        let [old, new] = [before, after].map(|shape| split(shape, condition, cycle.depth));
        (new.0 < old.0 && new.1 > old.1).then_some((cycle, condition))
    })?;
    let test = before.insts.get(&condition).filter(|(_, inst)| inst.opcode == Opcode::ICmp);
    let tested: Vec<_> = test.into_iter().flat_map(|(_, inst)| inst.locals()).collect();
    let show = |id| before.function.show_local(id);
    let what = match tested[..] {
        [value] => format!("{}, as tested by {}", show(value), show(condition)),
        _ => show(condition),
    };
    deeds.say(&[cycle], &format!("was unswitched on {what}"), "")
}

pub(super) fn vectorized(deeds: &Deeds<'_>) -> Option<String> {
    let Deeds { before, after, .. } = deeds;
    let is_vector = |inst: &Inst| {
        let mut types = inst.operands.iter().map(|operand| &operand.ty).chain([&inst.ty]);
        types.any(|ty| matches!(ty, Type::Vector { .. }))
    };
    if before.cycles.all().iter().any(|cycle| before.work_in(cycle).any(is_vector)) {
        return None;
    }
    let new: Vec<_> = after.loops().iter().filter(|it| after.work_in(it).any(is_vector)).collect();
    let verb = by_number(new.len(), "works", "work");
    (!new.is_empty() && after.cycles.all().len() >= before.cycles.all().len() + new.len())
        .then(|| format!("The new {} {verb} on vectors.", after.name(&new)))
}

pub(super) fn unrolled(deeds: &Deeds<'_>) -> Option<String> {
    let Deeds { before, after, is_one_pass: true, .. } = deeds else { return None };
    let has_doubled = |old: &Cycle, new: &Cycle| {
        let effects = |shape: &Shape<'_>, cycle| {
            let is_effect =
                |inst: &&Inst| matches!(inst.opcode, Opcode::Load | Opcode::Store | Opcode::Call);
            shape.work_in(cycle).filter(is_effect).count()
        };
        effects(after, new) >= 2 * effects(before, old).max(1)
    };
    deeds
        .say(&deeds.lost_loops(), "was fully unrolled", "were fully unrolled")
        .or_else(|| deeds.say(&deeds.kept_loops(has_doubled), "was unrolled", "were unrolled"))
}

pub(super) fn gone(deeds: &Deeds<'_>) -> Option<String> {
    deeds.say(&deeds.lost_loops(), "is a loop no more", "are loops no more")
}

pub(super) fn rotated(deeds: &Deeds<'_>) -> Option<String> {
    let Deeds { before, after, .. } = deeds;
    let cycles = deeds.kept_loops(|old, new| {
        before.leaves(old, old.header())
            && !before.tests_at_bottom(old)
            && after.tests_at_bottom(new)
    });
    deeds.say(&cycles, "was rotated, to test at the bottom", "were rotated, to test at the bottom")
}

pub(super) fn widened(deeds: &Deeds<'_>) -> Option<String> {
    let phis = |shape: &Shape<'_>, cycle: &Cycle, width| {
        shape.function.block(cycle.header()).phis().filter(|it| it.ty == Type::Int(width)).count()
    };
    [8, 16, 32].into_iter().find_map(|narrow| {
        let cycles = deeds.kept_loops(|old, new| {
            phis(&deeds.after, new, narrow) < phis(&deeds.before, old, narrow)
                && phis(&deeds.after, new, 64) > phis(&deeds.before, old, 64)
        });
        let how = format!("in i64 instead of i{narrow}");
        deeds.say(&cycles, &format!("now counts {how}"), &format!("now count {how}"))
    })
}

pub(super) fn moved_out(deeds: &Deeds<'_>) -> Option<String> {
    let Deeds { before, after, changes, .. } = deeds;
    let moves = changes.iter().filter(|change| change.kind == ChangeKind::InstructionMoved);
    let departure = |id: ValueId| {
        let (cycle, home) = (before.innermost(before.insts.get(&id)?.0)?, after.insts.get(&id)?.0);
        (deeds.heir(cycle).is_some() && after.cycles.depth(home) < cycle.depth).then_some(cycle)
    };
    let (mut values, mut cycles) = (Vec::new(), Vec::new());
    for change in moves {
        let Some(Subject::Value(id)) = change.after else { continue };
        if let Some(cycle) = departure(id) {
            values.push(id);
            cycles.push(cycle);
        }
    }
    cycles.sort_by_key(|cycle| cycle.id);
    cycles.dedup_by_key(|cycle| cycle.id);
    let is_named = |id: &ValueId| {
        before.function.value(*id).name.as_ref().is_some_and(|it| !it.as_str().is_empty())
    };
    let what = match values.iter().all(is_named) {
        true => prose::list(values.iter().map(|id| before.function.show_local(*id))),
        false => prose::count(values.len(), "instruction"),
    };
    (!values.is_empty()).then(|| format!("{what} moved out of the {}.", before.name(&cycles)))
}

pub(super) fn simplified(deeds: &Deeds<'_>) -> Option<String> {
    let Deeds { before, after, .. } = deeds;
    let entered =
        deeds.kept_loops(|old, new| !before.has_preheader(old) && after.has_preheader(new));
    let left = deeds.kept_loops(|old, new| !before.has_own_exits(old) && after.has_own_exits(new));
    if !entered.is_empty() && entered.iter().map(|it| it.id).eq(left.iter().map(|it| it.id)) {
        let one = "got a preheader and exit blocks of its own";
        return deeds.say(&entered, one, "got preheaders and exit blocks of their own");
    }
    let sentences = [
        deeds.say(&entered, "got a preheader", "got preheaders"),
        deeds.say(&left, "got exit blocks of its own", "got exit blocks of their own"),
    ];
    sentences.into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
}

pub(super) fn closed(deeds: &Deeds<'_>) -> Option<String> {
    let Deeds { before, after, .. } = deeds;
    let exit_phis = |shape: &Shape<'_>, cycle: &Cycle| {
        let phis = cycle.exit_blocks.iter().flat_map(|exit| shape.function.block(*exit).phis());
        let is_inside =
            |id| shape.insts.get(&id).is_some_and(|it| shape.cycles.contains(cycle.id, it.0));
        phis.filter(|phi| phi.locals().any(is_inside)).count()
    };
    let cycles = deeds.kept_loops(|old, new| exit_phis(after, new) > exit_phis(before, old));
    (!cycles.is_empty() && deeds.has(ChangeKind::InstructionAdded))
        .then(|| format!("Values now leave the {} through PHIs.", before.name(&cycles)))
}
