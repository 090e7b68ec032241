//! Strings a region's nodes together in order, with a branch around each that may not run.

use std::sync::Arc;

use cfgscope_ir::{BlockId, Inst, Place, Value};
use cfgscope_trace::Halt;

use super::skeleton::{Arm, Point};
use super::{Decision, Plan, Skeleton};
use crate::structurize::editor::{Editor, Test};
use crate::structurize::incoming::Entry;
use crate::structurize::story::{Act, Deed, Wire};

/// The new branches are left with `poison` for a condition, and PHIs are left as they were.
pub(super) fn run(
    editor: &mut Editor<'_, '_>,
    plan: &Arc<Plan>,
    dominates_exit: bool,
) -> Result<Skeleton, Halt> {
    let (skeleton, open) = Default::default();
    let mut wiring = Wiring {
        editor,
        plan,
        dominates_exit,
        skeleton,
        open,
        arm_ends: arm_ends(plan),
        arm: None,
        loop_end: None,
        has_left: false,
    };
    let mut ends_long_arm = false;
    for node in 0..plan.nodes.len() {
        wiring.attach(node)?;
        if let Some(end) = plan.loop_end(node) {
            wiring.open.push(Open::Loop {
                header: node,
                end,
                outer_end: wiring.loop_end.replace(end),
            });
        }
        ends_long_arm =
            matches!(wiring.open.first(), Some(Open::Arm { first, .. }) if *first < node);
        wiring.close_finished(node)?;
    }
    if !wiring.has_left {
        let tail = wiring.lead_on(plan.exit);
        // A long arm's Flow block jumps there already, but only now for good.
        if ends_long_arm || wiring.editor.recorder.has_edits() {
            wiring.step(Wire::Leave { tail })?;
        }
    }
    Ok(wiring.skeleton)
}

/// By node: the first that an arm which starts there would not take in.
fn arm_ends(plan: &Plan) -> Vec<usize> {
    let mut ends = vec![0; plan.nodes.len()];
    for first in (0..ends.len()).rev() {
        let mut next = plan.loop_end(first).unwrap_or(first).max(first) + 1;
        while next < ends.len() && belongs_in_arm(plan, first, next) {
            next = ends[next];
        }
        ends[first] = next;
    }
    ends
}

/// Whether only the nodes from `first` on lead to `next`.
fn belongs_in_arm(plan: &Plan, first: usize, next: usize) -> bool {
    plan.records(Decision::Enter(next)).first().is_none_or(|it| it.at >= first)
}

struct Wiring<'a, 'e, 'p> {
    editor: &'a mut Editor<'e, 'p>,
    plan: &'a Arc<Plan>,
    dominates_exit: bool,
    /// Its last point is the tail, from which wiring goes on.
    skeleton: Skeleton,
    open: Vec<Open>,
    arm_ends: Vec<usize>,
    /// The innermost open arm.
    arm: Option<usize>,
    /// The last node of the innermost open loop.
    loop_end: Option<usize>,
    /// Whether the exit has served in place of a last Flow block.
    has_left: bool,
}

#[derive(Clone, Copy)]
enum Open {
    Arm { index: usize, first: usize },
    Loop { header: usize, end: usize, outer_end: Option<usize> },
}

impl Wiring<'_, '_, '_> {
    fn attach(&mut self, node: usize) -> Result<(), Halt> {
        if node == 0 {
            self.push_node(node);
            Ok(())
        } else if let Some(witness) = self.witness(node) {
            let tail = self.lead_on(self.plan.block(node));
            self.push_node(node);
            self.step(Wire::Follow { tail, node, witness })
        } else {
            self.open_arm(node)
        }
    }

    /// If `node` is certain to run next, a node that has run and always leads to it.
    fn witness(&self, node: usize) -> Option<usize> {
        let records = self.plan.records(Decision::Enter(node));
        let tail = self.skeleton.points.len() - 1;
        let has_run = |at: &usize| self.skeleton.dominates(self.skeleton.node_points[*at], tail);
        let is_unconditional = records.iter().all(|record| record.test == Test::TRUE);
        records.iter().map(|record| record.at).find(has_run).filter(|_| is_unconditional)
    }

    fn open_arm(&mut self, node: usize) -> Result<(), Halt> {
        let (branch, subregion) = self.branching_block(node + 1);
        let join = self.next_block(node + 1, self.plan.loop_end(node).is_none());
        if join != self.plan.exit {
            // A jump into the arm would show a cycle once the arm is closed.
            let end = self.arm_ends[node].min(self.loop_end.map_or(usize::MAX, |end| end + 1));
            self.editor.jump(join, self.plan.block(end.max(node + 1)));
        }
        let was_there = self.branch(branch, Decision::Enter(node), [self.plan.block(node), join]);
        let (index, start) = (self.skeleton.arms.len(), self.skeleton.points.len());
        self.skeleton.arms.push(Arm {
            parent: self.arm.replace(index),
            points: start..usize::MAX,
            join,
        });
        self.open.push(Open::Arm { index, first: node });
        self.push_node(node);
        self.step(Wire::OpenArm { branch, subregion, node, join, was_there })
    }

    /// Closes each arm and loop that ends with `node`.
    fn close_finished(&mut self, node: usize) -> Result<(), Halt> {
        while let Some(open) =
            self.open.last().copied().filter(|open| !self.continues(*open, node + 1))
        {
            self.open.pop();
            match open {
                Open::Arm { index, first } => self.close_arm(index, first)?,
                Open::Loop { header, outer_end, .. } => {
                    self.loop_end = outer_end;
                    self.close_loop(header, node + 1)?;
                }
            }
        }
        Ok(())
    }

    /// An arm takes the next node too if only its own nodes lead there, within the current loop.
    fn continues(&self, open: Open, next: usize) -> bool {
        match open {
            Open::Loop { end, .. } => next <= end,
            Open::Arm { first, .. } => {
                next <= self.loop_end.unwrap_or(self.plan.nodes.len() - 1)
                    && belongs_in_arm(self.plan, first, next)
            }
        }
    }

    fn close_arm(&mut self, index: usize, first: usize) -> Result<(), Halt> {
        let join = self.skeleton.arms[index].join;
        let tail = self.lead_on(join);
        self.skeleton.arms[index].points.end = self.skeleton.points.len();
        self.arm = self.skeleton.arms[index].parent;
        self.push_flow(join);
        self.step_if_edited(Wire::CloseArm { tail, first, join })
    }

    fn close_loop(&mut self, header: usize, unwired: usize) -> Result<(), Halt> {
        let (latch, subregion) = self.branching_block(unwired);
        let next = self.next_block(unwired, true);
        let was_there =
            self.branch(latch, Decision::Leave(header), [next, self.plan.block(header)]);
        self.push_flow(next);
        self.step(Wire::CloseLoop { latch, subregion, header, next, was_there })
    }

    /// A block at the tail that can take a new branch. A subregion cannot, so it is followed by a
    /// Flow block, and then named too.
    fn branching_block(&mut self, unwired: usize) -> (BlockId, Option<BlockId>) {
        let tail = self.tail().block;
        if self.tail_subregion_exit().is_none() {
            return (tail, None);
        }
        let flow = self.add_flow(unwired);
        self.lead_on(flow);
        self.push_flow(flow);
        (flow, Some(tail))
    }

    /// The block that follows a new arm or loop: a Flow block, or the exit if nothing else remains.
    fn next_block(&mut self, unwired: usize, may_be_exit: bool) -> BlockId {
        let is_last = unwired == self.plan.nodes.len() && self.open.is_empty();
        if may_be_exit && is_last && self.dominates_exit {
            self.plan.exit
        } else {
            self.add_flow(unwired)
        }
    }

    /// Until its turn comes, a Flow block jumps to whatever comes next in the order.
    fn add_flow(&mut self, unwired: usize) -> BlockId {
        let next = self.plan.block(unwired);
        let flow = self.editor.recorder.add_block("Flow", Place::Before(next));
        self.editor.jump(flow, next);
        self.editor.ledger.flow_blocks.insert(flow, self.plan.clone());
        flow
    }

    /// Ends the tail in a branch for `decision`. True if the input had that very branch.
    fn branch(&mut self, block: BlockId, decision: Decision, targets: [BlockId; 2]) -> bool {
        self.skeleton.branches.push((decision, self.skeleton.points.len() - 1));
        let was_there = self.editor.successors(block) == targets;
        if !was_there {
            self.editor.end_with(block, Inst::branch(Value::Poison, targets[0], targets[1]));
        }
        was_there
    }

    /// Makes the tail lead to `to` alone. Gives the block that names the tail.
    fn lead_on(&mut self, to: BlockId) -> BlockId {
        match self.tail_subregion_exit() {
            None => self.editor.jump(self.tail().block, to),
            Some(old) if old == to => {}
            Some(old) => {
                self.funnel(old);
                self.editor.recorder.retarget(self.tail().exiting[0], old, to);
            }
        }
        self.tail().block
    }

    /// Leaves the subregion at the tail with one edge to its exit. A subregion with several is
    /// directly followed by its exit, and so needs none of this, unless the order is 2017's.
    fn funnel(&mut self, exit: BlockId) {
        let exiting = self.tail().exiting.clone();
        if exiting.len() == 1 {
            return;
        }
        let Editor { recorder, incoming, .. } = &mut *self.editor;
        let flow = recorder.add_block("Flow", Place::Before(exit));
        for phi in recorder.block(exit).clone().phis() {
            let entries =
                exiting.iter().map(|from| (*from, incoming.value(recorder, phi.id, *from)));
            let merged = Inst::phi(phi.ty.clone(), entries);
            let merged = recorder.append(flow, "", merged);
            incoming.set(recorder, phi.id, flow, Entry::New(merged.into()));
        }
        recorder.append(flow, "", Inst::jump(exit));
        exiting.iter().for_each(|from| recorder.retarget(*from, exit, flow));
        if let Some(tail) = self.skeleton.points.last_mut() {
            tail.exiting = vec![flow];
        }
    }

    fn tail(&self) -> &Point {
        &self.skeleton.points[self.skeleton.points.len() - 1]
    }

    fn tail_subregion_exit(&self) -> Option<BlockId> {
        let node = &self.plan.nodes[self.tail().node?];
        node.subregion.map(|_| node.successors[0])
    }

    fn push_node(&mut self, node: usize) {
        let (block, exiting) = (self.plan.block(node), self.plan.notes[node].exiting.clone());
        self.skeleton.node_points.push(self.skeleton.points.len());
        self.skeleton.points.push(Point { block, exiting, node: Some(node), arm: self.arm });
    }

    fn push_flow(&mut self, block: BlockId) {
        self.has_left = block == self.plan.exit;
        if !self.has_left {
            self.skeleton.points.push(Point {
                block,
                exiting: vec![block],
                node: None,
                arm: self.arm,
            });
        }
    }

    fn step(&mut self, wire: Wire) -> Result<(), Halt> {
        let wired = self.skeleton.node_points.len();
        self.editor.step(Deed::Region(self.plan.clone(), Act::Wire { wire, wired }))
    }

    fn step_if_edited(&mut self, wire: Wire) -> Result<(), Halt> {
        if self.editor.recorder.has_edits() { self.step(wire) } else { Ok(()) }
    }
}
