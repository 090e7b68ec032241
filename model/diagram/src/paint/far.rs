//! The view from afar: plain colour, with nothing drawn twice on the same pixels.

use cfgscope_annotations::Lane;
use kurbo::{PathEl, Point, Rect};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::node::STRIPE_COLORS;
use super::{Canvas, MovingNode, Pair, Pen, Tween, ramp};
use crate::{Color, Ink, Picture, Shape};

/// With more edges than this in view, they would only be a haze.
const EDGE_LIMIT: usize = 4000;
const RING_LIMIT: usize = 60;
/// The least that a tile measures, in pixels.
const GRAIN: f64 = 2.0;

pub(crate) struct Tiles {
    /// The least that a tile measures, in the picture's units.
    least: f64,
    tiles: Vec<(Rect, Color)>,
    /// The four sides of each thin tile, on a grid that repeats only far beyond any screen.
    covered: FxHashSet<u64>,
}

impl Tiles {
    pub(crate) fn of_nodes(count: usize, zoom: f64) -> Self {
        Self::new(count, GRAIN / zoom)
    }

    fn new(expected: usize, least: f64) -> Self {
        let covered = FxHashSet::with_capacity_and_hasher(expected, FxBuildHasher);
        Self { least, tiles: Vec::with_capacity(expected), covered }
    }

    pub(crate) fn add(&mut self, rect: Rect, color: Color) {
        let (least, scale) = (self.least, self.least.recip());
        // Only thin tiles can fall on each other.
        let is_thin = rect.size().min_side() <= least;
        let size = (rect.width().max(least), rect.height().max(least));
        let rect = Rect::from_center_size(rect.center(), size);
        let pack = |cells: u64, side: f64| cells << 16 | u64::from((side * scale) as i64 as u16);
        let cells = || [rect.x0, rect.y0, rect.x1, rect.y1].into_iter().fold(0, pack);
        if !is_thin || self.covered.insert(cells()) {
            self.tiles.push((rect, color));
        }
    }

    pub(crate) fn finish(self) -> Vec<(Rect, Color)> {
        self.tiles
    }
}

impl<'a> Canvas<'a> {
    /// Edges do not morph from this far: the old ones fade out, and then the new ones fade in.
    pub(super) fn distant_edges(&mut self, tween: Tween<'a>, near: impl Iterator<Item = Pair>) {
        let (side, opacity) = match tween.t {
            _ if !tween.slides => (1, 1.0),
            t if t < 0.5 => (0, 1.0 - ramp(t, 0.0, 0.3)),
            t => (1, ramp(t, 0.7, 1.0)),
        };
        let picture = [tween.old, tween.new][side];
        let is_seen =
            |bounds: Rect| self.sees(bounds) && bounds.size().max_side() * self.zoom > GRAIN;
        let visible = (near.filter_map(|pair| pair.positions()[side]))
            .filter(|&index| is_seen(picture.edge_bounds[index]));
        let visible: Vec<_> = visible.take(EDGE_LIMIT + 1).collect();
        if opacity == 0.0 || visible.len() > EDGE_LIMIT {
            return;
        }
        let mut tiles = Tiles::new(2 * visible.len(), self.zoom.recip());
        for index in visible {
            let color = Pen::of(picture, index)
                .stroke
                .color
                .mix(self.theme.background(), 0.45)
                .faded(opacity);
            self.trace_edge(picture, index, |rect| tiles.add(rect, color));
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
        let mut tiles = Tiles::of_nodes(nodes.len(), self.zoom);
        let (mut marked, mut selected, mut masks) = (Vec::new(), Vec::new(), Vec::new());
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
                        tween.old.glances[from].color.mix(glance.color, tween.coloring(rect))
                    }
                    _ => glance.color.faded(tween.presence(pair)),
                },
            );
            if glance.is_striped && rect.width() * self.zoom > 2.0 * GRAIN {
                self.bands(&mut tiles, rect, &picture.diagram.nodes[index].families);
            }
            if glance.has_threads {
                masks.extend(picture.diagram.nodes[index].mask.map(|mask| (rect.center(), mask)));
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
        masks.sort_by_key(|(_, mask)| mask.has(Lane::Running));
        masks.into_iter().for_each(|(center, mask)| self.distant_mask(center, mask));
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
