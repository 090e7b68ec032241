//! Gives each cycle one header and one exit block.
//!
//! Outer cycles are mended first. So a guard block never lies inside a cycle that is still to be
//! mended, and one analysis serves for all of them.

use std::collections::BTreeSet;

use cfgscope_analysis::{Cfg, Cycle, CycleId, Cycles, Dominators};
use cfgscope_ir::{BlockId, Inst, Place, Value, ValueId};
use rustc_hash::FxHashMap;

use super::forecast::{self, Exits};
use super::{Editor, Halt, Preparation, guards};

pub(super) fn make_reducible(editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
    let cycles = Cycles::of(&Cfg::of(editor.recorder.function()));
    forecast::check_entry_guards(editor.recorder.function(), &cycles)?;
    let irreducible = cycles.all().iter().filter(|cycle| !cycle.is_reducible()).collect();
    super::mend_each(editor, irreducible, |editor, cycle: &Cycle| {
        let mut edges = Vec::new();
        for &entry in &cycle.entries {
            let is_redirected =
                |from: &&_| entry == cycle.header() || !cycles.contains(cycle.id, **from);
            let sources = editor.recorder.predecessors(entry).iter().filter(is_redirected);
            edges.extend(sources.map(|from| (*from, entry)));
        }
        // Every entry could be reached from outside before, so no value loses sight of a use.
        let place = Place::Before(cycles.blocks(cycle.id).next().unwrap_or(cycle.header()));
        let guards = guards::insert(editor, "irr.guard", place, &edges, &cycle.entries)?;
        Ok(Preparation::FixIrreducible { entries: cycle.entries.clone(), guards })
    })
}

pub(super) fn unify_exits(editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
    let cfg = Cfg::of(editor.recorder.function());
    let cycles = Cycles::of(&cfg);
    let needy = several_exits(&cycles);
    if needy.is_empty() {
        return Ok(());
    }
    if !editor.is_replay {
        forecast::check_exit_guards(editor.recorder.function(), &cycles)?;
    }
    let dominators = Dominators::of(&cfg);
    super::mend_each(editor, needy, |editor, cycle| {
        let mut edges = Vec::new();
        for block in cycles.blocks(cycle) {
            let outside =
                editor.successors(block).iter().filter(|to| !cycles.contains(cycle, **to));
            edges.extend(outside.map(|to| (block, *to)));
        }
        let mut seen = BTreeSet::new();
        let exits: Vec<_> = edges.iter().map(|edge| edge.1).filter(|it| seen.insert(*it)).collect();
        let header = cycles[cycle].header();
        if editor.is_replay {
            return Ok(Preparation::KeepLoopExits { header, exits });
        }
        let place = Place::After(cycles[cycle].own_blocks.last().copied().unwrap_or(header));
        let guards = guards::insert(editor, "loop.exit.guard", place, &edges, &exits)?;
        let carried = carry_out(editor, &cycles, cycle, &dominators, guards[0])?;
        Ok(Preparation::UnifyLoopExits { header, exits, guards, carried })
    })
}

/// The loops that still have several exit blocks once those around them have one each.
fn several_exits(cycles: &Cycles) -> Vec<CycleId> {
    let is_needy = |cycle: &&Cycle| Exits::of(cycles, cycle).count() > 1;
    cycles.all().iter().filter(is_needy).map(|cycle| cycle.id).collect()
}

/// Passes through a PHI in `guard` each value that is used after the loop but is not defined on
/// every way out. Gives those values.
fn carry_out(
    editor: &mut Editor<'_, '_>,
    cycles: &Cycles,
    cycle: CycleId,
    dominators: &Dominators,
    guard: BlockId,
) -> Result<Vec<ValueId>, Halt> {
    let exiting = editor.recorder.predecessors(guard).clone();
    let common =
        exiting.iter().copied().reduce(|a, b| dominators.nearest_common(a, b).unwrap_or(a));
    let is_bypassed = |block: &BlockId| {
        cycles.contains(cycle, *block) && !common.is_some_and(|it| dominators.dominates(*block, it))
    };
    let insts =
        cycles.blocks(cycle).filter(is_bypassed).flat_map(|it| &editor.recorder.block(it).insts);
    let users: BTreeSet<_> = insts.flat_map(|inst| editor.recorder.users(inst.id)).collect();

    let (mut carried, mut phis) = (Vec::new(), FxHashMap::default());
    for user in users {
        editor.rewrite_reads(user, |editor, value, ty, place| {
            let home = editor.recorder.block_of(value).filter(is_bypassed);
            let Some(home) = home.filter(|_| !cycles.contains(cycle, place)) else {
                return Ok(value.into());
            };
            editor.require_phi(value, ty)?;
            let phi = phis.entry(value).or_insert_with(|| {
                carried.push(value);
                let along = |from| {
                    if dominators.dominates(home, from) { value.into() } else { Value::Poison }
                };
                let phi = Inst::phi(ty.clone(), exiting.iter().map(|from| (*from, along(*from))));
                editor.recorder.insert(guard, 0, &editor.derived_name(value, ".moved"), phi)
            });
            Ok((*phi).into())
        })?;
    }
    Ok(carried)
}
