//! From a picture, or a moment between two, to a display list.

mod canvas;
mod collisions;
mod edge;
mod far;
mod mask;
mod node;
mod pairing;
mod schedule;
mod words;

use kurbo::{Rect, Vec2};

pub(crate) use canvas::{Canvas, Detail};
pub(crate) use edge::{EdgeLook, Pen};
pub(crate) use far::Tiles;
pub use mask::LaneLook;
pub(crate) use mask::MaskChange;
pub(crate) use pairing::{Pair, Pairing};
pub(crate) use schedule::{Course, Happenings, Period, Schedule};

use crate::{Item, Picture, Shape};

/// From this zoom on, code is legible.
pub(crate) const TEXT_ZOOM: f64 = 0.42;
/// With more nodes than this in view, they are plain colour.
const NAMED_LIMIT: usize = 250;
/// How far rings, badges and arrowheads reach beyond what they belong to.
const OVERHANG: f64 = 16.0;
/// The share of a wave's time in which one node takes its colour.
const WAVE_FRONT: f64 = 0.2;

/// What a window is showing of a picture.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// The picture that the animation starts from.
    pub previous: Option<&'a Picture>,
    /// From 0, the previous picture, to 1. Pass linear time: easing is applied here.
    pub t: f64,
    /// In the picture's coordinates.
    pub visible: Rect,
    /// Pixels per unit of the picture.
    pub zoom: f64,
    pub selection: &'a [Item],
}

impl Picture {
    /// The shapes that can be seen in this frame, in as much detail as is legible.
    pub fn paint<'a>(&'a self, frame: &Frame<'a>) -> Vec<Shape<'a>> {
        let t = frame.t.clamp(0.0, 1.0);
        let (old, new, t) = match frame.previous.filter(|_| t < 1.0) {
            Some(later) if later.diagram.position > self.diagram.position => (self, later, 1.0 - t),
            Some(old) => (old, self, t),
            None => (self, self, 1.0),
        };
        let view = frame.visible.inflate(OVERHANG, OVERHANG);
        let pairing = Pairing::between(old, new);
        let tween = Tween { old, new, t, view, schedule: pairing.schedule, slides: pairing.slides };
        let (nodes, edges) = (tween.nodes_in_view(&pairing), pairing.edges.near(view));
        let detail = match frame.zoom {
            zoom if zoom >= TEXT_ZOOM => Detail::Text,
            zoom if zoom >= 0.04 && nodes.len() <= NAMED_LIMIT => Detail::Names,
            _ => Detail::Plain,
        };
        let mut canvas = Canvas::framed(self.theme, view, frame.zoom, detail, frame.selection);
        canvas.clusters(tween);
        if detail == Detail::Plain {
            canvas.distant_edges(tween, edges);
            canvas.distant_nodes(tween, &nodes);
        } else {
            let edges = canvas.edges_in_view(tween, edges);
            let (beneath, above) = edges.split_at(edges.partition_point(|look| !look.swings));
            canvas.edge_strokes(beneath);
            nodes.iter().for_each(|&moving| canvas.node(tween, moving));
            canvas.edge_strokes(above);
            canvas.edge_trimmings(&edges);
        }
        canvas.finish()
    }
}

/// A moment between two pictures, always from the earlier to the later.
#[derive(Clone, Copy)]
pub(crate) struct Tween<'a> {
    old: &'a Picture,
    new: &'a Picture,
    t: f64,
    view: Rect,
    schedule: Schedule,
    /// Whether any node changes its place or size.
    slides: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct MovingNode {
    pair: Pair,
    rect: Rect,
}

impl Tween<'_> {
    fn progress(self, Period(start, end): Period) -> f64 {
        ramp(self.t, start, end)
    }

    /// How far things have moved.
    fn motion(self) -> f64 {
        self.progress(self.schedule.slide)
    }

    /// How far nodes have gone on each axis.
    fn shares(self) -> Vec2 {
        let [first, second] = self.schedule.slide.halves().map(|half| self.progress(half));
        match self.schedule.course {
            Course::Straight => Vec2::splat(self.motion()),
            Course::UprightFirst => Vec2::new(second, first),
            Course::LevelFirst => Vec2::new(first, second),
        }
    }

    /// How opaque something is.
    fn presence(self, pair: Pair) -> f64 {
        match pair {
            Pair::Leaving(_) => 1.0 - self.progress(self.schedule.leave),
            Pair::Staying(..) => 1.0,
            Pair::Arriving(_) => self.progress(self.schedule.arrive),
        }
    }

    /// How far a node here has taken on a new colour. In one step, that has to come along an edge
    /// first. Over many, the colours sweep down the view as a wave.
    fn coloring(self, rect: Rect) -> f64 {
        if self.new.diagram.position <= self.old.diagram.position + 1 {
            return ramp(self.t, 0.55, 1.0);
        }
        let seen = self.view.intersect(self.new.bounds());
        let depth = ((rect.y0 - seen.y0) / seen.height().max(1.0)).clamp(0.0, 1.0);
        let start = depth * (1.0 - WAVE_FRONT);
        ramp(self.t, start, start + WAVE_FRONT)
    }

    fn nodes_in_view(self, pairing: &Pairing) -> Vec<MovingNode> {
        let (old, new) = (&self.old.layout.nodes, &self.new.layout.nodes);
        let (view, shares) = (self.view, self.shares());
        let mut visible = Vec::with_capacity(pairing.nodes.near(view).count());
        visible.extend(pairing.nodes.near(view).filter_map(|pair| {
            let rect = match pair {
                Pair::Leaving(index) => old[index],
                Pair::Staying(from, to) => part_way(old[from], new[to], shares),
                Pair::Arriving(index) => new[index],
            };
            (rect.overlaps(view) && self.presence(pair) > 0.0).then_some(MovingNode { pair, rect })
        }));
        // Where two looks blend, what comes or goes lies beneath what stays.
        if self.t < 1.0 {
            visible.sort_by_key(|moving| matches!(moving.pair, Pair::Staying(..)));
        }
        visible
    }
}

/// Eases from 0 to 1 as `t` goes from `start` to `end`.
fn ramp(t: f64, start: f64, end: f64) -> f64 {
    let t = ((t - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn lerp(from: f64, to: f64, t: f64) -> f64 {
    if t >= 1.0 { to } else { from + (to - from) * t }
}

/// A rectangle that has gone these shares of its way on each axis.
pub(crate) fn part_way(from: Rect, to: Rect, Vec2 { x, y }: Vec2) -> Rect {
    Rect::new(
        lerp(from.x0, to.x0, x),
        lerp(from.y0, to.y0, y),
        lerp(from.x1, to.x1, x),
        lerp(from.y1, to.y1, y),
    )
}
