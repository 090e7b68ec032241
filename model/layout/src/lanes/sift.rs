//! Removes crossings by sliding one item at a time to the best place among its neighbors.

use cfgscope_basics::Lists;

use super::order::Order;
use super::plan::{Kind, Plan, Span};

/// Above this many layers per item, sifting would no longer be linear work, and is skipped.
const MAX_MEAN_SPAN: usize = 24;
/// The cells (an item in a layer) that any graph may have before that limit applies.
const FREE_CELLS: usize = 200_000;
/// How many neighbors an item may pass, however large the graph.
const MIN_REACH: usize = 4;
/// An item with more links than this is judged by a sample of them.
const MAX_ENDS: usize = 128;
/// The cost of resting inside a cluster that the item is no part of.
const TRESPASS: i64 = 1 << 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort<'a> {
    /// Among items that stay. The present places of those listed are mere guesses.
    Fitting(&'a [usize]),
    Thorough,
}

/// Improves `order` by moving only the given items, in the given sequence.
pub(super) fn sift(plan: &Plan, order: &Order, movable: &[usize], effort: Effort) -> Order {
    if plan.cell_count > FREE_CELLS + MAX_MEAN_SPAN * plan.items.len() {
        return order.clone();
    }
    let (budget, max_rounds) = match effort {
        Effort::Fitting(_) => (40_000, 3),
        Effort::Thorough => (120_000, 8),
    };
    let allowance = budget / plan.cell_count;
    let mut sifter = Sifter::new(plan, order, allowance.max(MIN_REACH));
    if let Effort::Fitting(guessed) = effort {
        guessed.iter().for_each(|&item| sifter.is_waiting[item] = true);
    }
    for round in 0..(allowance / 4).clamp(1, max_rounds) {
        let saved: i64 = movable.iter().map(|&item| sifter.sift(item)).sum();
        if saved == 0 && (round > 0 || effort == Effort::Thorough) {
            break;
        }
    }
    Order::by_key(&sifter.keys)
}

/// A link, as seen from one of its items.
#[derive(Clone, Copy, Default)]
struct End {
    /// Twice the link's channel, plus one if it leads upward from here.
    slot: usize,
    other: usize,
}

struct Sifter<'a> {
    plan: &'a Plan<'a>,
    keys: Vec<f64>,
    /// Each layer's items, sorted by key.
    rows: Lists<usize>,
    /// Each item's links, sorted by slot.
    ends: Lists<End>,
    /// How many neighbors in any one layer an item may pass in one move.
    reach: usize,
    /// Items yet to be sifted for the first time, whose links do not count until then.
    is_waiting: Vec<bool>,
    neighbors: Vec<(f64, usize)>,
}

impl<'a> Sifter<'a> {
    fn new(plan: &'a Plan<'a>, order: &Order, reach: usize) -> Self {
        let cells = |&item: &usize| plan.items[item].span.layers().map(move |layer| (layer, item));
        Self {
            plan,
            keys: order.ranks.iter().map(|&rank| rank as f64).collect(),
            rows: Lists::new(plan.layer_count, order.items.iter().flat_map(cells)),
            ends: list_ends(plan),
            reach,
            is_waiting: vec![false; plan.items.len()],
            neighbors: Vec::new(),
        }
    }

    /// Moves `item` to the nearest of its best places, and returns the crossings saved.
    fn sift(&mut self, item: usize) -> i64 {
        self.is_waiting[item] = false;
        let (low, high) = self.gather_neighbors(item);
        let here = self.neighbors.partition_point(|&(key, _)| key < self.keys[item]);
        let left = self.best_stop(item, self.neighbors[..here].iter().rev(), -1);
        let right = self.best_stop(item, self.neighbors[here..].iter(), 1);
        let (cost, gap) =
            if left < right { (left.0, here - left.1) } else { (right.0, here + right.1) };
        let before = self.neighbors[..gap].last().map_or(low, |&(key, _)| key);
        let after = self.neighbors.get(gap).map_or(high, |&(key, _)| key);
        // Stay close to the last item passed, as keys further on may suit other layers less.
        let step = (after - before).min(1.0) / 2.0;
        let key = if gap < here { after - step } else { before + step };
        if gap == here || key <= before || key >= after {
            return 0;
        }
        self.move_to(item, key);
        -cost
    }

    /// Lists the items within reach that share a layer with `item`, and returns the keys between
    /// which that list is complete.
    fn gather_neighbors(&mut self, item: usize) -> (f64, f64) {
        let (keys, span) = (&self.keys, self.plan.items[item].span);
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        self.neighbors.clear();
        for layer in span.layers() {
            let row = &self.rows[layer];
            let here = row.partition_point(|&other| keys[other] < keys[item]);
            if let Some(beyond) = here.checked_sub(self.reach + 1) {
                low = low.max(keys[row[beyond]]);
            }
            if let Some(&beyond) = row.get(here + self.reach + 1) {
                high = high.min(keys[beyond]);
            }
            let left = row[..here].iter().rev().take_while(|&&other| keys[other] > low);
            let right = row[here + 1..].iter().take_while(|&&other| keys[other] < high);
            let is_new =
                |other: usize| layer == span.top || self.plan.items[other].span.top == layer;
            let found = left.chain(right).filter(|&&other| is_new(other));
            self.neighbors.extend(found.map(|&other| (keys[other], other)));
        }
        self.neighbors.retain(|&(key, _)| low < key && key < high);
        self.neighbors.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        (low, high)
    }

    /// The lowest change in cost on the way past `others`, and how many of them it takes.
    fn best_stop<'b>(
        &self,
        item: usize,
        others: impl Iterator<Item = &'b (f64, usize)>,
        direction: i64,
    ) -> (i64, usize) {
        let (mut cost, mut best) = (0, (0, 0));
        for (passed, &(_, other)) in others.enumerate() {
            let neighbor = &self.plan.items[other];
            if neighbor.is_wall() && neighbor.cluster == self.plan.items[item].cluster {
                break;
            }
            cost += direction
                * match neighbor.kind {
                    Kind::LeftWall => TRESPASS,
                    Kind::RightWall => -TRESPASS,
                    _ if self.is_waiting[other] => 0,
                    _ => self.swap_cost(item, other),
                };
            best = best.min((cost, passed + 1));
        }
        best
    }

    /// The crossings gained when `item` goes from just left of `other` to just right of it.
    fn swap_cost(&self, item: usize, other: usize) -> i64 {
        let pivot = self.keys[other];
        let key = |id: usize| {
            if id == item {
                pivot
            } else if self.is_waiting[id] {
                f64::NAN
            } else {
                self.keys[id]
            }
        };
        let gain = |mine: f64, theirs: f64| i64::from(mine < theirs) - i64::from(mine > theirs);
        let (my_span, their_span) = (self.plan.items[item].span, self.plan.items[other].span);
        let (mut mine, theirs) = (self.ends_near(item, their_span), self.ends_near(other, my_span));
        let passed = mine.iter().filter(|end| their_span.passes(end.slot / 2));
        let mut cost = passed.map(|end| gain(key(end.other), pivot)).sum();
        for end in theirs {
            let their_key = key(end.other);
            if my_span.passes(end.slot / 2) {
                cost += gain(pivot, their_key);
            }
            mine = &mine[mine.iter().take_while(|mine| mine.slot < end.slot).count()..];
            let alongside = mine.iter().take_while(|mine| mine.slot == end.slot);
            cost += alongside.map(|mine| gain(key(mine.other), their_key)).sum::<i64>();
        }
        cost
    }

    /// The links of `item` that start or end in one of these layers.
    fn ends_near(&self, item: usize, span: Span) -> &[End] {
        let (ends, own) = (&self.ends[item], self.plan.items[item].span);
        if span.top <= own.top && own.bottom <= span.bottom {
            return ends;
        }
        let ends = &ends[ends.partition_point(|end| end.slot + 1 < 2 * span.top)..];
        &ends[..ends.iter().take_while(|end| end.slot <= 2 * span.bottom).count()]
    }

    fn move_to(&mut self, item: usize, key: f64) {
        for layer in self.plan.items[item].span.layers() {
            let row = &mut self.rows[layer];
            let from = row.partition_point(|&other| self.keys[other] < self.keys[item]);
            let to = row.partition_point(|&other| self.keys[other] < key);
            if to > from {
                row[from..to].rotate_left(1);
            } else {
                row[to..=from].rotate_right(1);
            }
        }
        self.keys[item] = key;
    }
}

fn list_ends(plan: &Plan) -> Lists<End> {
    let ends_of = |item: usize| {
        let down = plan.down[item].iter().map(|&link| (link, 0, plan.links[link].lower));
        let up = plan.up[item].iter().map(|&link| (link, 1, plan.links[link].upper));
        let stride = 1 + (plan.down[item].len() + plan.up[item].len()) / MAX_ENDS;
        down.chain(up).step_by(stride).map(move |(link, upward, other)| {
            (item, End { slot: 2 * plan.links[link].channel + upward, other })
        })
    };
    let mut ends = Lists::new(plan.items.len(), (0..plan.items.len()).flat_map(ends_of));
    (0..plan.items.len()).for_each(|item| ends[item].sort_by_key(|end| end.slot));
    ends
}
