//! The view from afar: plain colour, with nothing drawn twice on the same pixels.

use std::sync::Arc;

use kurbo::{PathEl, Point, Rect};
use rustc_hash::FxHashSet;

use super::node::STRIPE_COLORS;
use super::{Canvas, MovingNode, Pair, Pen, Tween, ramp};
use crate::{Color, Ink, Picture, Shape};

/// With more edges than this in view, they would only be a haze.
const EDGE_LIMIT: usize = 4000;
const RING_LIMIT: usize = 60;
/// The least that a tile measures, in pixels.
const GRAIN: f64 = 2.0;

pub(crate) struct Tiles {
    zoom: f64,
    tiles: Vec<(Rect, Color)>,
    covered: FxHashSet<[i32; 4]>,
}

impl Tiles {
    pub(crate) fn new(zoom: f64) -> Self {
        Self { zoom, tiles: Vec::new(), covered: FxHashSet::default() }
    }

    pub(crate) fn add(&mut self, rect: Rect, color: Color) {
        self.add_at_least(rect, GRAIN, color);
    }

    fn add_at_least(&mut self, rect: Rect, pixels: f64, color: Color) {
        let least = pixels / self.zoom;
        let (width, height) = (rect.width().max(least), rect.height().max(least));
        let rect = Rect::from_center_size(rect.center(), (width, height));
        // Only thin tiles can fall on each other.
        let is_thin = width.min(height) <= least;
        if !is_thin
            || self
                .covered
                .insert([rect.x0, rect.y0, rect.x1, rect.y1].map(|it| (it / least) as i32))
        {
            self.tiles.push((rect, color));
        }
    }

    pub(crate) fn finish(self) -> Vec<(Rect, Color)> {
        self.tiles
    }
}

impl<'a> Canvas<'a> {
    /// Edges do not morph from this far: the old ones fade out, and then the new ones fade in.
    pub(super) fn distant_edges(&mut self, tween: Tween<'a>) {
        let (picture, opacity) = match tween.t {
            _ if Arc::ptr_eq(&tween.old.layout, &tween.new.layout) => (tween.new, 1.0),
            t if t < 0.5 => (tween.old, 1.0 - ramp(t, 0.0, 0.3)),
            t => (tween.new, ramp(t, 0.7, 1.0)),
        };
        let is_seen =
            |bounds: Rect| self.sees(bounds) && bounds.size().max_side() * self.zoom > GRAIN;
        let visible: Vec<_> =
            (0..picture.edge_bounds.len()).filter(|&it| is_seen(picture.edge_bounds[it])).collect();
        if opacity == 0.0 || visible.len() > EDGE_LIMIT {
            return;
        }
        let mut tiles = Tiles::new(self.zoom);
        for index in visible {
            let color = Pen::of(picture, index)
                .stroke
                .color
                .mix(self.theme.background(), 0.45)
                .faded(opacity);
            self.trace_edge(picture, index, |rect| tiles.add_at_least(rect, 1.0, color));
        }
        self.shapes.push(Shape::Tiles(tiles.finish()));
    }

    /// An edge as upright and level runs, less those shorter than a pixel.
    fn trace_edge(&self, picture: &Picture, index: usize, mut run: impl FnMut(Rect)) {
        let mut points = picture.layout.edges[index]
            .path
            .iter()
            .filter_map(|element: PathEl| element.end_point());
        let Some(mut from) = points.next() else { return };
        for to in points {
            let corner = Point::new(from.x, to.y);
            for rect in [Rect::from_points(from, corner), Rect::from_points(corner, to)] {
                if rect.size().max_side() * self.zoom >= 1.0 && self.sees(rect) {
                    run(self.view.map_or(rect, |view| rect.intersect(view)));
                }
            }
            from = to;
        }
    }

    pub(super) fn distant_nodes(&mut self, tween: Tween<'a>, nodes: &[MovingNode]) {
        let mut tiles = Tiles::new(self.zoom);
        let (mut marked, mut selected) = (Vec::new(), Vec::new());
        let motion = tween.motion();
        for &MovingNode { pair, rect } in nodes {
            let (picture, index) = match pair {
                Pair::Leaving(index) => (tween.old, index),
                Pair::Staying(_, index) | Pair::Arriving(index) => (tween.new, index),
            };
            let glance = picture.glances[index];
            tiles.add(
                rect,
                match pair {
                    Pair::Staying(from, _) if tween.old.glances[from].color == glance.color => {
                        glance.color
                    }
                    Pair::Staying(from, _) => {
                        tween.old.glances[from].color.mix(glance.color, motion)
                    }
                    _ => glance.color.faded(tween.presence(pair)),
                },
            );
            if glance.is_striped && rect.width() * self.zoom > 2.0 * GRAIN {
                self.bands(&mut tiles, rect, &picture.diagram.nodes[index].families);
            }
            marked.extend(glance.tone.map(|tone| (rect, self.theme.ink(Ink::Tone(tone)))));
            if self.is_selected(Some(picture.nodes.items[index])) {
                selected.push((rect, self.theme.selection()));
            }
        }
        self.shapes.push(Shape::Tiles(tiles.finish()));
        let pixel = 1.0 / self.zoom;
        for &(rect, color) in marked.iter().take(RING_LIMIT).chain(selected.iter().take(RING_LIMIT))
        {
            self.outline(rect.inflate(4.0 * pixel, 4.0 * pixel), 3.0 * pixel, color, 2.0 * pixel);
        }
    }

    fn bands(&self, tiles: &mut Tiles, rect: Rect, families: &[usize]) {
        let count = families.len().min(STRIPE_COLORS);
        let left = |index: usize| rect.x0 + rect.width() * index as f64 / count as f64;
        for (index, &family) in families.iter().enumerate().take(count).skip(1) {
            tiles.add(
                Rect { x0: left(index), x1: left(index + 1), ..rect },
                self.theme.ink(Ink::Family(family)),
            );
        }
    }
}
