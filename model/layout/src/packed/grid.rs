//! The points that an edge may pass through, and the cheapest way across them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use kurbo::{Point, Rect};

pub(super) const PITCH: f64 = 8.0;

/// What a way pays.
const STEP: u32 = 10;
const SHARED_STEP: u32 = 6;
const BEND: u32 = 45;
const CROSSING: u32 = 25;
const OVERLAP: u32 = 250;
const TRESPASS: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    Across,
    Down,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub is_blocked: bool,
    /// The innermost cluster around it.
    pub cluster: Option<usize>,
    /// By axis: what passing here costs, for a wall, a title or a label.
    pub tolls: [u32; 2],
    /// By axis: the bundle of edges that runs here.
    pub bundles: [Option<usize>; 2],
}

/// Where a way may start or end.
#[derive(Clone, Copy)]
pub(super) struct Port {
    /// On the node's outline.
    pub point: Point,
    pub cell: usize,
    pub axis: Axis,
    pub cost: u32,
}

pub(super) struct Grid {
    pub cells: Vec<Cell>,
    columns: usize,
    rows: usize,
}

/// One edge's search.
pub(super) struct Errand<'a> {
    pub starts: &'a [Port],
    pub ends: &'a [Port],
    pub bundle: usize,
    /// By cluster, whether it holds an end of the edge.
    pub is_home: &'a [bool],
}

impl Grid {
    pub(super) fn covering(bounds: Rect) -> Self {
        let [columns, rows] = [bounds.x1, bounds.y1].map(|end| (end / PITCH) as usize + 1);
        Self { cells: vec![Cell::default(); columns * rows], columns, rows }
    }

    pub(super) fn point(&self, cell: usize) -> Point {
        Point::new((cell % self.columns) as f64 * PITCH, (cell / self.columns) as f64 * PITCH)
    }

    pub(super) fn cells_in(&self, rect: Rect) -> impl Iterator<Item = usize> + use<> {
        let span = |low: f64, high: f64, limit: usize| {
            (low / PITCH).ceil() as usize..(((high / PITCH).floor() + 1.0) as usize).min(limit)
        };
        let (across, columns) = (span(rect.x0, rect.x1, self.columns), self.columns);
        span(rect.y0, rect.y1, self.rows)
            .flat_map(move |row| across.clone().map(move |column| row * columns + column))
    }

    pub(super) fn change(&mut self, rect: Rect, change: impl Fn(&mut Cell)) {
        self.cells_in(rect).for_each(|cell| change(&mut self.cells[cell]));
    }

    /// The corners of the cheapest way, from outline to outline. Its cells are then taken.
    pub(super) fn lay(&mut self, errand: &Errand<'_>) -> Option<Vec<Point>> {
        let (start, states, end) = self.search(errand)?;
        let mut points = vec![start.point];
        // A state is a cell, and the axis along which it is passed.
        for (index, &state) in states.iter().enumerate() {
            self.cells[state / 2].bundles[state % 2].get_or_insert(errand.bundle);
            if states.get(index + 1) == Some(&(state ^ 1)) {
                points.push(self.point(state / 2));
            }
        }
        points.push(end.point);
        Some(points)
    }

    /// A*, with an estimate that overlooks the saving on shared steps.
    fn search(&self, errand: &Errand<'_>) -> Option<(Port, Vec<usize>, Port)> {
        let state = |port: &Port| 2 * port.cell + port.axis as usize;
        let place = |cell: usize| [cell % self.columns, cell / self.columns];
        let (mut low, mut high) = ([usize::MAX; 2], [0; 2]);
        let mut end_costs = vec![u32::MAX; 2 * self.cells.len()];
        for port in errand.ends {
            let [x, y] = place(port.cell);
            (low, high) = ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]);
            end_costs[state(port)] = port.cost;
        }
        let estimate = |state: usize| {
            let [x, y] = place(state / 2);
            let off = |at: usize, axis: usize| {
                low[axis].saturating_sub(at) + at.saturating_sub(high[axis])
            };
            STEP * (off(x, 0) + off(y, 1)) as u32
        };
        errand.ends.first()?;
        let mut costs = vec![u32::MAX; end_costs.len()];
        let mut came_from = vec![usize::MAX; end_costs.len()];
        let mut is_done = vec![false; end_costs.len()];
        let mut pending = BinaryHeap::new();
        for port in errand.starts {
            let at = state(port);
            costs[at] = port.cost + self.toll(at, errand);
            pending.push(Reverse((costs[at] + estimate(at), at)));
        }
        let mut best: Option<(u32, usize)> = None;
        while let Some(Reverse((least, at))) = pending.pop() {
            if best.is_some_and(|(cost, _)| cost <= least) {
                break;
            }
            if std::mem::replace(&mut is_done[at], true) {
                continue;
            }
            let total = costs[at].saturating_add(end_costs[at]);
            if total < best.map_or(u32::MAX, |(cost, _)| cost) {
                best = Some((total, at));
            }
            let (along, stride, limit) = match place(at / 2) {
                [x, _] if at % 2 == Axis::Across as usize => (x, 2, self.columns),
                [_, y] => (y, 2 * self.columns, self.rows),
            };
            let moves = [
                (along > 0).then(|| (at - stride, 0)),
                (along + 1 < limit).then_some((at + stride, 0)),
                Some((at ^ 1, BEND)),
            ];
            for (next, bend) in moves.into_iter().flatten() {
                if is_done[next] || self.cells[next / 2].is_blocked {
                    continue;
                }
                let cost = costs[at] + bend + self.toll(next, errand);
                if cost < costs[next] {
                    (costs[next], came_from[next]) = (cost, at);
                    pending.push(Reverse((cost + estimate(next), next)));
                }
            }
        }
        let (_, last) = best?;
        let backward = |&at: &usize| Some(came_from[at]).filter(|&it| it != usize::MAX);
        let mut states = Vec::from_iter(std::iter::successors(Some(last), backward));
        states.reverse();
        let port = |ports: &[Port], at| ports.iter().copied().find(|port| state(port) == at);
        let (start, end) = (port(errand.starts, states[0])?, port(errand.ends, last)?);
        Some((start, states, end))
    }

    fn toll(&self, state: usize, errand: &Errand<'_>) -> u32 {
        let (cell, axis) = (&self.cells[state / 2], state % 2);
        let along = match cell.bundles[axis] {
            Some(bundle) if bundle == errand.bundle => return SHARED_STEP,
            Some(_) => OVERLAP,
            None => STEP,
        };
        let is_crossed = cell.bundles[1 - axis].is_some_and(|bundle| bundle != errand.bundle);
        let is_away = cell.cluster.is_some_and(|cluster| !errand.is_home[cluster]);
        along + cell.tolls[axis] + CROSSING * u32::from(is_crossed) + TRESPASS * u32::from(is_away)
    }
}
