//! Makes a wired region valid again: conditions, PHIs, and uses that have lost their definition.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfgscope_analysis::Merged;
use cfgscope_ir::{BlockId, Inst, Type, Value, ValueId};
use cfgscope_trace::Halt;
use rustc_hash::FxHashMap;

use super::skeleton::Arm;
use super::{Decision, Link, Plan, Skeleton};
use crate::structurize::editor::{Editor, inverted_operand};
use crate::structurize::incoming::{Entry, Incoming};
use crate::structurize::story::{Act, Deed, Rewrite};

pub(super) struct Mender<'a> {
    plan: &'a Arc<Plan>,
    skeleton: &'a Skeleton,
    nodes: &'a mut Merged<BlockId>,
    points: FxHashMap<BlockId, usize>,
    /// Each PHI made so far, by its block, its type and its two values, so that none is made twice.
    merges: FxHashMap<(BlockId, Type, Value, Value), ValueId>,
    /// The PHIs made since the last step.
    added: Vec<ValueId>,
}

impl<'a> Mender<'a> {
    pub(super) fn new(
        plan: &'a Arc<Plan>,
        skeleton: &'a Skeleton,
        nodes: &'a mut Merged<BlockId>,
    ) -> Self {
        let mut points = FxHashMap::default();
        for (index, point) in skeleton.points.iter().enumerate() {
            // A funnel belongs to its subregion.
            let last = nodes.representative(point.exiting[0]);
            nodes.merge(last, point.block);
            points.insert(point.block, index);
        }
        Self { plan, skeleton, nodes, points, merges: FxHashMap::default(), added: Vec::new() }
    }

    /// Gives each new branch its condition, from the values of its decision's records.
    pub(super) fn conditions(
        &mut self,
        editor: &mut Editor<'_, '_>,
        predicates: &[(Decision, Vec<Value>)],
    ) -> Result<(), Halt> {
        let predicates: FxHashMap<_, _> =
            predicates.iter().map(|(key, values)| (*key, values)).collect();
        let mut conditions = Vec::new();
        for &(decision, point) in &self.skeleton.branches {
            editor.recorder.check_limits()?;
            let places =
                self.plan.records(decision).iter().map(|it| self.skeleton.node_points[it.at]);
            let values = predicates.get(&decision).into_iter().flat_map(|it| it.iter().cloned());
            let assignments: Vec<_> = places.zip(values).collect();
            let initial =
                if let Decision::Enter(_) = decision { Value::FALSE } else { Value::TRUE };
            let known = self.added.len();
            let condition = self.variable(editor, &Type::BOOL, point, &initial, &assignments);
            for phi in &self.added[known..] {
                editor.ledger.flags.insert(*phi, (self.plan.clone(), decision));
            }
            let block = self.skeleton.points[point].block;
            if let Some(branch) =
                editor.terminator(block).filter(|it| it.operand(0) != Some(&condition))
            {
                editor.recorder.set_operand((branch.id, 0), condition.clone());
                conditions.push((block, condition));
            }
        }
        self.step(editor, |phis| Act::Conditions { conditions, phis })
    }

    /// Carries each PHI's values from the old predecessors to the new ones. Gives the blocks whose
    /// PHIs have changed.
    pub(super) fn phis(
        &mut self,
        editor: &mut Editor<'_, '_>,
        may_wait: [Option<BlockId>; 2],
    ) -> Result<Vec<BlockId>, Halt> {
        let latches: FxHashMap<_, _> = self.skeleton.branches.iter().copied().collect();
        let (mut rebuilt, mut waiting) = (Vec::new(), Vec::new());
        for (position, notes) in self.plan.notes.iter().enumerate() {
            let block = self.plan.block(position);
            let arrivals: Vec<usize> = match self.skeleton.node_points.get(position) {
                Some(point) => Vec::from_iter(point.checked_sub(1)),
                None => self.skeleton.exiting_points(block).collect(),
            };
            let latch = latches.get(&Decision::Leave(position));
            if arrivals.is_empty() && latch.is_none() {
                continue;
            }
            for (phi, ty) in editor.phis(block) {
                editor.recorder.check_limits()?;
                self.carry(editor, phi, &ty, &notes.forward_links, &arrivals);
                self.carry(editor, phi, &ty, &notes.back_links, latch.copied().as_slice());
            }
            if may_wait.contains(&Some(block)) && Incoming::is_wide(editor.recorder, block) {
                waiting.push(block);
            } else if editor.incoming.write(editor.recorder, block) {
                rebuilt.push(block);
            }
        }
        let blocks = rebuilt.clone();
        self.step(editor, |phis| Act::Phis { blocks, waiting, phis })?;
        Ok(rebuilt)
    }

    /// Works out what `phi` receives from each of `arrivals`, given what it received over `links`.
    fn carry(
        &mut self,
        editor: &mut Editor<'_, '_>,
        phi: ValueId,
        ty: &Type,
        links: &[Link],
        arrivals: &[usize],
    ) {
        let Skeleton { points, node_points, .. } = self.skeleton;
        let (mut entries, mut assignments) = (Vec::new(), Vec::new());
        for point in links.iter().map(|link| node_points[link.from]) {
            let entry = editor.incoming.entry(editor.recorder, phi, points[point].exiting[0]);
            assignments.push((point, entry.value(editor.recorder, phi)));
            entries.push(entry);
        }
        for &arrival in arrivals {
            // A subregion that still has several edges to its exit has kept them as they were.
            let [from] = points[arrival].exiting[..] else { continue };
            let mut value = self.variable(editor, ty, arrival, &Value::Poison, &assignments);
            if let Value::Local(local) = value {
                value = self.reaching(editor, local, ty, arrival);
            }
            let same = assignments.iter().position(|(_, old)| *old == value);
            let entry = same.map_or(Entry::New(value), |index| entries[index].clone());
            editor.incoming.set(editor.recorder, phi, from, entry);
        }
    }

    /// Mends the uses that values of `bypassed` blocks no longer dominate. Stale PHIs of
    /// `shared_exit` are left alone: what they take from this region has been carried already.
    pub(super) fn ssa(
        &mut self,
        editor: &mut Editor<'_, '_>,
        bypassed: &[BlockId],
        shared_exit: Option<BlockId>,
    ) -> Result<(), Halt> {
        let recorder = &*editor.recorder;
        let mut users = BTreeSet::new();
        for &block in bypassed {
            let all = recorder.block(block).insts.iter().flat_map(|inst| recorder.users(inst.id));
            users.extend(all.filter(|user| match recorder.block_of(*user) {
                home if home == shared_exit => !editor.incoming.is_stale(recorder, *user),
                home => home != Some(block) || recorder.inst(*user).is_some_and(|it| it.is_phi()),
            }));
        }
        let mut values = BTreeSet::new();
        for user in users {
            editor.rewrite_reads(user, |editor, value, ty, place| {
                let point = self.point_of(place).unwrap_or(self.skeleton.points.len());
                let reaching = self.reaching(editor, value, ty, point);
                if reaching != value.into() {
                    editor.require_phi(value, ty)?;
                    values.insert(value);
                }
                Ok(reaching)
            })?;
        }
        self.step(editor, |phis| Act::Ssa { values: Vec::from_iter(values), phis })
    }

    /// Flips each comparison that only its inversion uses, and folds PHIs with a single value.
    pub(super) fn tidy(
        &mut self,
        editor: &mut Editor<'_, '_>,
        inversions: &[ValueId],
        rebuilt: &[BlockId],
    ) -> Result<(), Halt> {
        let (mut flipped, mut removed) = (Vec::new(), Vec::new());
        for &inversion in inversions {
            if editor.recorder.users(inversion).next().is_none() {
                editor.recorder.remove(inversion);
                removed.push(inversion);
            } else {
                flipped.extend(flip(editor, inversion));
            }
        }
        editor.ledger.rewrites.extend(flipped.iter().map(|value| (*value, Rewrite::Flipped)));
        let folded = rebuilt.iter().flat_map(|block| editor.fold_phis(*block)).collect();
        self.step(editor, |_| Act::Tidy { flipped, removed, folded })
    }

    /// A variable's value at the end of a point. Poison gives way to any value that is not made
    /// inside the arm, since it stands for a path on which the variable is not read.
    fn variable(
        &mut self,
        editor: &mut Editor<'_, '_>,
        ty: &Type,
        point: usize,
        initial: &Value,
        assignments: &[(usize, Value)],
    ) -> Value {
        self.skeleton.value_at(point, initial, assignments, |arm, inside, before| {
            let home = inside.as_local().and_then(|value| self.home(editor, value));
            match (inside, before) {
                (Value::Poison, before) => before,
                (inside, Value::Poison) if !home.is_some_and(|it| arm.points.contains(&it)) => {
                    inside
                }
                (inside, before) => self.merge(editor, ty, arm, inside, before),
            }
        })
    }

    /// `value` itself if it dominates the end of `point`, or else a PHI that brings it there.
    fn reaching(
        &mut self,
        editor: &mut Editor<'_, '_>,
        value: ValueId,
        ty: &Type,
        point: usize,
    ) -> Value {
        match self.home(editor, value).filter(|home| !self.skeleton.dominates(*home, point)) {
            Some(home) => self.variable(editor, ty, point, &Value::Poison, &[(home, value.into())]),
            None => value.into(),
        }
    }

    fn merge(
        &mut self,
        editor: &mut Editor<'_, '_>,
        ty: &Type,
        arm: &Arm,
        inside: Value,
        before: Value,
    ) -> Value {
        let key = (arm.join, ty.clone(), inside, before);
        let phi = self.merges.entry(key).or_insert_with_key(|(_, _, inside, before)| {
            let sides = [(arm.points.end - 1, inside), (arm.points.start - 1, before)];
            let entries =
                sides.map(|(point, value)| (self.skeleton.points[point].exiting[0], value.clone()));
            let phi = Inst::phi(ty.clone(), entries);
            let is_flow = arm.join != self.plan.exit;
            let position =
                if is_flow { editor.recorder.block(arm.join).insts.len() - 1 } else { 0 };
            let phi = editor.recorder.insert(arm.join, position, "", phi);
            self.added.push(phi);
            phi
        });
        (*phi).into()
    }

    /// The point that defines a value, if it is in the region.
    fn home(&mut self, editor: &Editor<'_, '_>, value: ValueId) -> Option<usize> {
        self.point_of(editor.recorder.block_of(value)?)
    }

    fn point_of(&mut self, block: BlockId) -> Option<usize> {
        self.points.get(&self.nodes.representative(block)).copied()
    }

    fn step(
        &mut self,
        editor: &mut Editor<'_, '_>,
        act: impl FnOnce(Vec<ValueId>) -> Act,
    ) -> Result<(), Halt> {
        editor.step_if_edited(Deed::Region(self.plan.clone(), act(std::mem::take(&mut self.added))))
    }
}

/// Replaces an inversion by flipping its comparison, if nothing else uses that. Gives the comparison.
fn flip(editor: &mut Editor<'_, '_>, inversion: ValueId) -> Option<ValueId> {
    let recorder = &mut *editor.recorder;
    let id = inverted_operand(recorder.inst(inversion)?)?.as_local()?;
    let compare = recorder.inst(id).filter(|_| recorder.users(id).eq([inversion]))?;
    let flipped = compare.inverted()?;
    recorder.update(id, |compare| *compare = flipped);
    recorder.replace_uses(inversion, &id.into());
    recorder.remove(inversion);
    Some(id)
}
