//! From a picture, or a moment between two, to a display list.

mod canvas;
mod edge;
mod far;
mod node;
mod pairing;

use kurbo::Rect;

pub(crate) use canvas::{Canvas, Detail};
pub(crate) use edge::{EdgeLook, Pen};
pub(crate) use far::Tiles;
pub(crate) use pairing::Pairing;

use self::pairing::Pair;
use crate::{Item, Picture, Shape};

/// From this zoom on, code is legible.
pub(crate) const TEXT_ZOOM: f64 = 0.42;
/// With more nodes than this in view, they are plain colour.
const NAMED_LIMIT: usize = 250;
/// How far rings, badges and arrowheads reach beyond what they belong to.
const OVERHANG: f64 = 16.0;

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
        let tween = match frame.previous.filter(|_| t < 1.0) {
            Some(later) if later.diagram.position > self.diagram.position => {
                Tween { old: self, new: later, t: 1.0 - t }
            }
            Some(old) => Tween { old, new: self, t },
            None => Tween::still(self),
        };
        let view = frame.visible.inflate(OVERHANG, OVERHANG);
        let pairing = Pairing::between(tween.old, tween.new);
        let (nodes, edges) = (tween.nodes_in(view, &pairing), pairing.edges.near(view));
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
            canvas.edge_strokes(&edges);
            nodes.iter().for_each(|&moving| canvas.node(tween, moving));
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
}

#[derive(Clone, Copy)]
pub(crate) struct MovingNode {
    pair: Pair,
    rect: Rect,
}

impl<'a> Tween<'a> {
    pub(crate) fn still(picture: &'a Picture) -> Self {
        Self { old: picture, new: picture, t: 1.0 }
    }

    /// How far things have moved.
    fn motion(self) -> f64 {
        ramp(self.t, 0.0, 1.0)
    }

    /// How opaque something is. What leaves goes early, and what arrives comes late.
    fn presence(self, pair: Pair) -> f64 {
        match pair {
            Pair::Leaving(_) => 1.0 - ramp(self.t, 0.0, 0.5),
            Pair::Staying(..) => 1.0,
            Pair::Arriving(_) => ramp(self.t, 0.35, 1.0),
        }
    }

    fn nodes_in(self, view: Rect, pairing: &Pairing) -> Vec<MovingNode> {
        let (old, new) = (&self.old.layout.nodes, &self.new.layout.nodes);
        let motion = self.motion();
        let mut visible = Vec::with_capacity(pairing.nodes.near(view).count());
        visible.extend(pairing.nodes.near(view).filter_map(|pair| {
            let rect = match pair {
                Pair::Leaving(index) => old[index],
                Pair::Staying(from, to) => lerp_rect(old[from], new[to], motion),
                Pair::Arriving(index) => {
                    lerp_rect(self.birthplace(index).unwrap_or(new[index]), new[index], motion)
                }
            };
            rect.overlaps(view).then_some(MovingNode { pair, rect })
        }));
        // What comes or goes passes beneath what stays.
        if self.t < 1.0 {
            visible.sort_by_key(|moving| matches!(moving.pair, Pair::Staying(..)));
        }
        visible
    }

    /// Where a new node starts, if it has an original to slide out of.
    fn birthplace(self, index: usize) -> Option<Rect> {
        birthplace(self.old, self.new, index)
    }
}

pub(crate) fn birthplace(old: &Picture, new: &Picture, index: usize) -> Option<Rect> {
    let original = old.layout.nodes[old.nodes.position(new.diagram.nodes[index].origin?)?];
    Some(new.layout.nodes[index].with_origin(original.origin()))
}

/// Eases from 0 to 1 as `t` goes from `start` to `end`.
fn ramp(t: f64, start: f64, end: f64) -> f64 {
    let t = ((t - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn lerp(from: f64, to: f64, t: f64) -> f64 {
    if t >= 1.0 { to } else { from + (to - from) * t }
}

fn lerp_rect(from: Rect, to: Rect, t: f64) -> Rect {
    Rect::new(
        lerp(from.x0, to.x0, t),
        lerp(from.y0, to.y0, t),
        lerp(from.x1, to.x1, t),
        lerp(from.y1, to.y1, t),
    )
}
