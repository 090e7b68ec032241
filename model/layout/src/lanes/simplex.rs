//! Minimizes the tension of springs between points on a line, subject to minimum gaps.
//!
//! This is the network simplex method. A spanning tree of springs at rest holds the points rigid
//! and carries the pull of all the others. Where a tree spring carries more than it can bear, the
//! subtree slides until other springs take the load. Every gap holds throughout, so the solver can
//! stop when its budget is spent.

use crate::lists::Lists;

const RIGID: i64 = 1 << 50;

/// Acts on the distance from point `from` to point `to`.
#[derive(Clone, Copy)]
pub(super) struct Spring {
    from: usize,
    to: usize,
    length: i64,
    /// The cost of each unit by which the distance is shorter than `length`.
    push: i64,
    /// The cost of each unit by which it is longer.
    pull: i64,
}

impl Spring {
    /// Prefers the distance to be `length`.
    pub(super) fn elastic(from: usize, to: usize, length: f64, weight: i64) -> Self {
        Self { from, to, length: length.round() as i64, push: weight, pull: weight }
    }

    /// Prefers the distance to be at most `length`.
    pub(super) fn tether(from: usize, to: usize, length: f64, weight: i64) -> Self {
        Self { push: 0, ..Self::elastic(from, to, length, weight) }
    }

    /// Requires the distance to be at least `length`, and pulls it towards that by `weight`.
    pub(super) fn gap(from: usize, to: usize, length: f64, weight: i64) -> Self {
        Self { push: RIGID, ..Self::elastic(from, to, length.ceil(), weight) }
    }

    fn other(&self, point: usize) -> usize {
        self.from ^ self.to ^ point
    }

    /// How the distance changes as `point` moves right.
    fn sign(&self, point: usize) -> i64 {
        if point == self.to { 1 } else { -1 }
    }
}

/// Improves `xs`, in which every gap must already hold, in about `budget` steps at most.
pub(super) fn relax(xs: Vec<i64>, springs: Vec<Spring>, budget: usize) -> Vec<i64> {
    let count = xs.len();
    let mut solver = Solver::new(xs, springs);
    // Small subtrees go first as they are cheap, and in a scattered order to keep the tree bushy.
    let shift = usize::BITS - count.next_power_of_two().trailing_zeros().max(1);
    let scattered =
        (0..count.next_power_of_two().max(2)).map(|point| point.reverse_bits() >> shift);
    let scattered: Vec<usize> = scattered.filter(|&point| point < count).collect();
    let mut size_limit = 1;
    while solver.work < budget {
        let mut slid = false;
        for &point in &scattered {
            let size = solver.sizes[point].min(count + 1 - solver.sizes[point]);
            if size <= size_limit && solver.overload(point) != 0 && solver.work < budget {
                solver.slide(point);
                slid = true;
            }
        }
        solver.work += count / 2;
        if !slid && size_limit >= count {
            break;
        }
        size_limit = count.min(2 * size_limit);
    }
    solver.xs.truncate(count);
    solver.xs
}

struct Solver {
    /// The last point is the tree's root, to which each point starts out tied by a limp spring.
    xs: Vec<i64>,
    springs: Vec<Spring>,
    /// Between `-push` and `pull`, except in overloaded tree springs. They balance at each point.
    tensions: Vec<i64>,
    incident: Lists<usize>,
    /// The spring from each point to its parent in the tree.
    stems: Vec<usize>,
    sizes: Vec<usize>,
    is_moving: Vec<bool>,
    moving: Vec<usize>,
    /// The springs that a slide brings to rest: how soon, which, and their moving end.
    stops: Vec<(i64, usize, usize)>,
    work: usize,
}

impl Solver {
    fn new(mut xs: Vec<i64>, mut springs: Vec<Spring>) -> Self {
        let (root, first_stem) = (xs.len(), springs.len());
        let mut tensions = Vec::with_capacity(first_stem + root);
        let mut loads = vec![0; root];
        for spring in &springs {
            let is_short = xs[spring.to] - xs[spring.from] < spring.length;
            let tension = if is_short { -spring.push } else { spring.pull };
            loads[spring.from] += tension;
            loads[spring.to] -= tension;
            tensions.push(tension);
        }
        tensions.extend(loads);
        let limp = |(to, &length)| Spring { from: root, to, length, push: 0, pull: 0 };
        springs.extend(xs.iter().enumerate().map(limp));
        xs.push(0);
        let ends = springs
            .iter()
            .enumerate()
            .flat_map(|(id, spring)| [(spring.from, id), (spring.to, id)]);
        let mut sizes = vec![1; root + 1];
        sizes[root] += root;
        Self {
            incident: Lists::new(root + 1, ends),
            stems: (first_stem..=first_stem + root).collect(),
            is_moving: vec![false; root + 1],
            moving: Vec::new(),
            stops: Vec::new(),
            work: 0,
            xs,
            springs,
            tensions,
            sizes,
        }
    }

    fn parent(&self, point: usize) -> usize {
        self.springs[self.stems[point]].other(point)
    }

    /// The tension in a point's stem beyond what it can bear.
    fn overload(&self, point: usize) -> i64 {
        let (spring, tension) =
            (&self.springs[self.stems[point]], self.tensions[self.stems[point]]);
        tension - tension.clamp(-spring.push, spring.pull)
    }

    /// Lets the overloaded stem of `top` give way, and hangs its subtree from what stops it.
    fn slide(&mut self, top: usize) {
        let (stem, overload) = (self.stems[top], self.overload(top));
        let root = self.xs.len() - 1;
        let moves_subtree = 2 * self.sizes[top] <= root;
        let mut direction = overload.signum() * self.springs[stem].sign(top);
        if !moves_subtree {
            direction = -direction;
        }
        self.gather_side(if moves_subtree { top } else { root }, stem);
        self.gather_stops(direction, stem);
        let mut remaining = overload.abs();
        while let Some(next) = (0..self.stops.len()).min_by_key(|&stop| self.stops[stop].0) {
            self.work += self.stops.len() / 4;
            let (distance, id, end) = self.stops.swap_remove(next);
            let spring = self.springs[id];
            let taken = remaining.min(spring.push + spring.pull);
            self.add_tension(id, taken * direction * spring.sign(end));
            remaining -= taken;
            if remaining == 0 {
                self.moving.iter().for_each(|&point| self.xs[point] += direction * distance);
                self.rehang(top, if moves_subtree { end } else { spring.other(end) }, id);
                break;
            }
        }
        self.moving.drain(..).for_each(|point| self.is_moving[point] = false);
    }

    /// Marks the tree below `start`, short of the spring `cut`, as moving.
    fn gather_side(&mut self, start: usize, cut: usize) {
        self.moving.push(start);
        let mut next = 0;
        while let Some(&point) = self.moving.get(next) {
            next += 1;
            self.is_moving[point] = true;
            self.work += self.incident[point].len();
            for &id in &self.incident[point] {
                let other = self.springs[id].other(point);
                if self.stems[other] == id && id != cut {
                    self.moving.push(other);
                }
            }
        }
    }

    fn gather_stops(&mut self, direction: i64, cut: usize) {
        self.stops.clear();
        for &point in &self.moving {
            for &id in &self.incident[point] {
                let spring = &self.springs[id];
                if self.is_moving[spring.other(point)] || id == cut {
                    continue;
                }
                let limit =
                    if spring.sign(point) == direction { spring.pull } else { -spring.push };
                if self.tensions[id] != limit {
                    let stretch = self.xs[spring.to] - self.xs[spring.from] - spring.length;
                    self.stops.push((stretch.abs(), id, point));
                }
            }
        }
    }

    /// Changes the tension of a spring outside the tree, and rebalances the cycle that it closes.
    fn add_tension(&mut self, id: usize, amount: i64) {
        self.tensions[id] += amount;
        let mut ends = [(self.springs[id].from, amount), (self.springs[id].to, -amount)];
        while ends[0].0 != ends[1].0 {
            let lower = usize::from(self.sizes[ends[1].0] < self.sizes[ends[0].0]);
            let (point, load) = ends[lower];
            let stem = self.stems[point];
            self.tensions[stem] += load * self.springs[stem].sign(point);
            ends[lower].0 = self.parent(point);
            self.work += 1;
        }
    }

    /// Cuts off the subtree of `top`, and hangs it by its point `hook` from the spring `id`.
    fn rehang(&mut self, top: usize, hook: usize, id: usize) {
        let size = self.sizes[top];
        let (mut old, mut new) = (self.parent(top), self.springs[id].other(hook));
        while old != new {
            if self.sizes[old] < self.sizes[new] {
                self.sizes[old] -= size;
                old = self.parent(old);
            } else {
                self.sizes[new] += size;
                new = self.parent(new);
            }
        }
        let (mut point, mut stem, mut size_above) = (hook, id, 0);
        loop {
            let parent = self.parent(point);
            stem = std::mem::replace(&mut self.stems[point], stem);
            size_above = std::mem::replace(&mut self.sizes[point], size - size_above);
            if point == top {
                break;
            }
            point = parent;
        }
    }
}
