//! The shape of a wired region: a row of points, with nested stretches that can be skipped.
//!
//! Back edges play no part here. After one, the header starts every variable afresh.

use std::ops::Range;

use cfgscope_ir::{BlockId, Value};

use super::Decision;

#[derive(Default)]
pub(in crate::structurize) struct Skeleton {
    /// The nodes and Flow blocks, in running order. The index after the last stands for the exit.
    pub points: Vec<Point>,
    pub arms: Vec<Arm>,
    /// By position in the order: the node's point.
    pub node_points: Vec<usize>,
    /// Each new branch with its point, in running order.
    pub branches: Vec<(Decision, usize)>,
}

pub(in crate::structurize) struct Point {
    pub block: BlockId,
    /// The blocks whose edges lead on: the block itself, unless this is a subregion.
    pub exiting: Vec<BlockId>,
    /// The position in the order. `None` for a Flow block.
    pub node: Option<usize>,
    /// The innermost arm around it.
    pub arm: Option<usize>,
}

/// The points that a branch can skip. That branch ends the point before them.
pub(in crate::structurize) struct Arm {
    pub parent: Option<usize>,
    /// While the arm is open, this has no end.
    pub points: Range<usize>,
    /// Where the arm and the skipping edge meet.
    pub join: BlockId,
}

impl Skeleton {
    fn arm_around(&self, point: usize) -> Option<usize> {
        self.points.get(point)?.arm
    }

    /// Whether every way to the end of `later` passes `earlier`.
    pub(in crate::structurize) fn dominates(&self, earlier: usize, later: usize) -> bool {
        earlier <= later
            && self.arm_around(earlier).is_none_or(|arm| later < self.arms[arm].points.end)
    }

    /// The points that branch to the region's exit.
    pub(super) fn exiting_points(&self, exit: BlockId) -> impl Iterator<Item = usize> + use<> {
        let skipping =
            self.arms.last().filter(|arm| arm.join == exit).map(|arm| arm.points.start - 1);
        skipping.into_iter().chain([self.points.len() - 1])
    }

    /// The value at the end of `point` of a variable that starts as `initial`, and is assigned at
    /// the end of some points, which come in order. Where an arm that assigns it ends, `merge`
    /// makes one value of those from inside the arm and from before it.
    pub(super) fn value_at(
        &self,
        point: usize,
        initial: &Value,
        assignments: &[(usize, Value)],
        mut merge: impl FnMut(&Arm, Value, Value) -> Value,
    ) -> Value {
        let mut history: Vec<(usize, Value)> = Vec::new();
        let latest =
            |history: &[(usize, Value)]| history.last().map_or(initial, |it| &it.1).clone();
        let mut around = None;
        let earlier = assignments.iter().take_while(|(at, _)| *at <= point);
        for (at, value) in earlier.map(|(at, value)| (*at, Some(value))).chain([(point, None)]) {
            while let Some(arm) =
                around.map(|it: usize| &self.arms[it]).filter(|it| it.points.end <= at)
            {
                let inside = latest(&history);
                history.truncate(history.partition_point(|(at, _)| *at < arm.points.start));
                let before = latest(&history);
                history.push((
                    arm.points.end,
                    if inside == before { inside } else { merge(arm, inside, before) },
                ));
                around = arm.parent;
            }
            around = self.arm_around(at);
            history.extend(value.map(|value| (at, value.clone())));
        }
        latest(&history)
    }
}
