//! Minimizes the tension of springs between points on a line, subject to minimum gaps.
//!
//! This is the network simplex method. A forest of springs at rest holds the points rigid and
//! carries the pull of all the others. Where a tree spring carries more than it can bear, its
//! subtree slides until other springs take the load. Every gap holds throughout, so the solver can
//! stop when its budget is spent.

use std::collections::VecDeque;

use cfgscope_basics::Lists;

const RIGID: i32 = i32::MAX / 2;

/// Acts on the distance from point `from` to point `to`.
#[derive(Clone, Copy)]
pub(super) struct Spring {
    from: u32,
    to: u32,
    length: i64,
    /// The cost of each unit by which the distance is shorter than `length`.
    push: i32,
    /// The cost of each unit by which it is longer.
    pull: i32,
}

impl Spring {
    /// Prefers the distance to be `length`.
    pub(super) fn elastic(from: usize, to: usize, length: f64, weight: i32) -> Self {
        Self { from: from as u32, to: to as u32, length: length as i64, push: weight, pull: weight }
    }

    /// Prefers the distance to be at most `length`.
    pub(super) fn tether(from: usize, to: usize, length: f64, weight: i32) -> Self {
        Self { push: 0, ..Self::elastic(from, to, length, weight) }
    }

    /// Requires the distance to be at least `length`, and pulls it towards that by `weight`.
    pub(super) fn gap(from: usize, to: usize, length: f64, weight: i32) -> Self {
        Self { push: RIGID, ..Self::elastic(from, to, length, weight) }
    }
}

/// Improves `xs`, in which every gap must already hold, in about `budget` steps at most.
pub(super) fn relax(xs: &[i64], springs: &[Spring], budget: usize) -> Vec<i64> {
    let mut solver = Solver::new(xs, springs);
    // A scattered order keeps the trees bushy.
    let slots = xs.len().next_power_of_two().max(2);
    let scattered = (0..slots).map(|slot| slot.reverse_bits() >> (usize::BITS - slots.ilog2()));
    scattered.filter(|&point| point < xs.len()).for_each(|point| solver.watch(point));
    while let Some(point) = solver.next_overloaded().filter(|_| solver.work < budget) {
        solver.slide(point);
    }
    solver.points[..xs.len()].iter().map(|point| point.x).collect()
}

/// A spring as seen from one end. Spring `n` has the halves `2 * n` at `from` and `2 * n + 1`.
#[derive(Clone, Copy, Default)]
struct Half {
    /// The point at the other end.
    other: u32,
    /// By how much the spring's leftward force on this end can still grow. It is negative in an
    /// overloaded tree spring. The forces on each point balance.
    slack: i32,
    /// This end's x less the other's, when at rest.
    offset: i64,
}

#[derive(Clone, Copy)]
struct Point {
    x: i64,
    parent: u32,
    /// This point's half of the spring to its parent.
    stem: u32,
    /// The number of points in its subtree.
    size: u32,
    is_moving: bool,
    is_watched: bool,
}

struct Solver {
    /// The last is a fixed ground, from which each tree hangs by a spring that bears nothing.
    points: Vec<Point>,
    halves: Vec<Half>,
    /// The halves at each point, without those of springs to the ground.
    incident: Lists<u32>,
    /// Points whose stems may be overloaded, by the logarithm of their size.
    watched: Vec<VecDeque<u32>>,
    moving: Vec<u32>,
    /// The halves that a slide brings to rest, and after what distance.
    stops: Vec<(i64, u32)>,
    work: usize,
}

impl Solver {
    fn new(xs: &[i64], springs: &[Spring]) -> Self {
        let ground = xs.len() as u32;
        let mut halves = Vec::with_capacity(2 * (springs.len() + xs.len()));
        let mut loads = vec![0; xs.len()];
        for &Spring { from, to, length, push, pull } in springs {
            let tension = if xs[to as usize] - xs[from as usize] < length { -push } else { pull };
            loads[from as usize] += tension;
            loads[to as usize] -= tension;
            halves.push(Half { other: to, slack: push + tension, offset: -length });
            halves.push(Half { other: from, slack: pull - tension, offset: length });
        }
        let owners = (0..halves.len()).map(|half| (halves[half ^ 1].other as usize, half as u32));
        let incident = Lists::new(xs.len(), owners);
        let lone =
            Point { x: 0, parent: ground, stem: 0, size: 1, is_moving: false, is_watched: false };
        let mut points = Vec::with_capacity(xs.len() + 1);
        for (point, (&x, load)) in (0..).zip(xs.iter().zip(loads)) {
            points.push(Point { x, stem: halves.len() as u32, ..lone });
            halves.push(Half { other: ground, slack: -load, offset: x });
            halves.push(Half { other: point, slack: load, offset: -x });
        }
        points.push(Point { size: ground + 1, ..lone });
        let watched = vec![VecDeque::new(); xs.len().ilog2() as usize + 1];
        Self { points, halves, incident, watched, moving: Vec::new(), stops: Vec::new(), work: 0 }
    }

    /// How much more than it can bear a point's stem is pulled: rightward if positive.
    fn overload(&self, point: usize) -> i32 {
        let stem = self.points[point].stem as usize;
        self.halves[stem ^ 1].slack.min(0) - self.halves[stem].slack.min(0)
    }

    fn watch(&mut self, id: usize) {
        if !self.points[id].is_watched && self.overload(id) != 0 {
            self.points[id].is_watched = true;
            self.watched[self.points[id].size.ilog2() as usize].push_back(id as u32);
        }
    }

    /// Small subtrees go first, as they are cheap to move.
    fn next_overloaded(&mut self) -> Option<usize> {
        loop {
            let class = self.watched.iter().position(|points| !points.is_empty())?;
            let id = self.watched[class].pop_front()? as usize;
            self.points[id].is_watched = false;
            if self.points[id].size.ilog2() as usize <= class && self.overload(id) != 0 {
                return Some(id);
            }
            self.watch(id);
        }
    }

    /// Lets the overloaded stem of `top` give way, and hangs its subtree from what stops it.
    fn slide(&mut self, top: usize) {
        let overload = self.overload(top);
        // Flips a half to the end whose slack a slide in this direction uses up.
        let flip = usize::from(overload < 0);
        self.gather_subtree(top);
        self.gather_stops(top, flip);
        let mut remaining = overload.abs();
        while let Some(next) = (0..self.stops.len()).min_by_key(|&stop| self.stops[stop].0) {
            self.work += self.stops.len() / 4;
            let (distance, half) = self.stops.swap_remove(next);
            let taken = remaining.min(self.halves[half as usize ^ flip].slack);
            self.load(half as usize ^ flip, taken);
            remaining -= taken;
            if remaining == 0 {
                let shift = distance * i64::from(overload.signum());
                self.moving.iter().for_each(|&point| self.points[point as usize].x += shift);
                self.rehang(top, half as usize);
                break;
            }
        }
        self.moving.drain(..).for_each(|point| self.points[point as usize].is_moving = false);
    }

    fn gather_subtree(&mut self, top: usize) {
        self.moving.push(top as u32);
        let mut next = 0;
        while let Some(&id) = self.moving.get(next) {
            next += 1;
            let point = &mut self.points[id as usize];
            point.is_moving = true;
            if point.size > 1 {
                let others = self.incident[id as usize]
                    .iter()
                    .map(|&half| (half, self.halves[half as usize].other));
                let children =
                    others.filter(|&(half, other)| self.points[other as usize].stem == half ^ 1);
                self.moving.extend(children.map(|(_, child)| child));
            }
        }
    }

    /// Lists the springs from the moving points to the rest that have slack to take up.
    fn gather_stops(&mut self, top: usize, flip: usize) {
        let most = self.moving.iter().map(|&point| self.incident[point as usize].len()).sum();
        self.work += most;
        self.stops.resize(most, (0, 0));
        let (mut count, cut) = (0, self.points[top].stem);
        for &point in &self.moving {
            let x = self.points[point as usize].x;
            for &id in &self.incident[point as usize] {
                let half = self.halves[id as usize];
                let other = &self.points[half.other as usize];
                // This is the hottest loop, and a branch here could not be predicted.
                self.stops[count] = ((x - other.x - half.offset).abs(), id);
                let has_slack = self.halves[id as usize ^ flip].slack > 0;
                count += usize::from(has_slack & !other.is_moving & (id != cut));
            }
        }
        self.stops.truncate(count);
    }

    fn shift_slack(&mut self, half: usize, amount: i32) {
        self.halves[half].slack -= amount;
        self.halves[half ^ 1].slack += amount;
    }

    /// Uses up slack in a spring outside the forest, and rebalances the cycle that it closes.
    fn load(&mut self, half: usize, amount: i32) {
        self.shift_slack(half, amount);
        let mut ends = [(self.halves[half ^ 1].other, -amount), (self.halves[half].other, amount)];
        while ends[0].0 != ends[1].0 {
            let size = |end: usize| self.points[ends[end].0 as usize].size;
            let lower = usize::from(size(1) < size(0));
            let (id, amount) = (ends[lower].0 as usize, ends[lower].1);
            self.shift_slack(self.points[id].stem as usize, amount);
            self.watch(id);
            ends[lower].0 = self.points[id].parent;
            self.work += 2;
        }
    }

    /// Cuts off the subtree of `top`, and hangs it by `half`, which is at one of its points.
    fn rehang(&mut self, top: usize, half: usize) {
        let size = self.points[top].size;
        let (mut old, mut new) =
            (self.points[top].parent as usize, self.halves[half].other as usize);
        while old != new {
            if self.points[old].size < self.points[new].size {
                self.points[old].size -= size;
                old = self.points[old].parent as usize;
            } else {
                self.points[new].size += size;
                new = self.points[new].parent as usize;
            }
        }
        let (mut stem, mut size) = (half, (size, size));
        loop {
            let id = self.halves[stem ^ 1].other as usize;
            let before = self.points[id];
            self.points[id] = Point {
                parent: self.halves[stem].other,
                stem: stem as u32,
                size: size.1,
                ..before
            };
            self.watch(id);
            if id == top {
                break;
            }
            (stem, size.1) = (before.stem as usize ^ 1, size.0 - before.size);
        }
    }
}
