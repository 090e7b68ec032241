//! Edges: their strokes, arrowheads, labels and tokens.

use std::borrow::Cow;

use cfgscope_annotations::{Lane, Mask};
use kurbo::{BezPath, ParamCurve, PathSeg, Point, Rect, Vec2};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Canvas, Detail, MaskChange, Pair, Tween, lerp, part_way, ramp};
use crate::measure::{self, CHIP_HEIGHT};
use crate::{Chip, Color, EdgeKind, Ink, Item, Picture, Stroke, Theme, curve};

/// Below this zoom a dash is too short to see.
const DASH_ZOOM: f64 = 0.3;

/// How an edge is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pen {
    pub stroke: Stroke,
    /// A broad band beneath the stroke, which marks the edge.
    pub halo: Color,
    pub has_head: bool,
}

impl Pen {
    pub(crate) fn of_kind(kind: &EdgeKind, theme: Theme) -> Self {
        let stroke = Stroke { color: theme.ink(kind.ink), width: kind.width, dash: kind.dash };
        Self { stroke, halo: stroke.color.faded(0.0), has_head: kind.name != crate::LEADER.name }
    }

    pub(crate) fn of(picture: &Picture, index: usize) -> Self {
        let (edge, theme) = (&picture.diagram.edges[index], picture.theme);
        let mut pen = Self::of_kind(picture.stroke_kind(index), theme);
        if let Some(ink) = edge.ink {
            pen.stroke.color = theme.ink(ink);
        }
        let ring = edge.tone.filter(|&tone| crate::tone_sign(tone).is_some());
        if let Some(ink) = edge.token.or(ring.map(Ink::Tone)) {
            pen.halo = theme.ink(ink).faded(0.32);
        }
        if edge.tone == Some(cfgscope_annotations::Tone::Ghost) {
            pen.stroke.color = pen.stroke.color.mix(theme.background(), 0.6);
        }
        pen
    }

    pub(crate) fn halo_stroke(self) -> Stroke {
        Stroke::solid(self.halo, self.stroke.width + 6.0)
    }

    fn mix(self, other: Self, t: f64) -> Self {
        let color = self.stroke.color.mix(other.stroke.color, t);
        let width = lerp(self.stroke.width, other.stroke.width, t);
        let dash = if t < 0.5 { self.stroke.dash } else { other.stroke.dash };
        let tint = |pen: Self, fallback: Self| {
            if pen.halo.a == 0 { fallback.halo.faded(0.0) } else { pen.halo }
        };
        Self {
            stroke: Stroke { color, width, dash },
            halo: tint(self, other).mix(tint(other, self), t),
            ..other
        }
    }
}

impl Picture {
    pub(crate) fn target_of(&self, edge: usize) -> Item {
        self.nodes.items[self.diagram.edges[edge].to]
    }
}

/// An edge at one moment.
pub(crate) struct EdgeLook<'a> {
    pub path: Cow<'a, BezPath>,
    pub pen: Pen,
    /// Whether it is on its way to another target, and so passes over the nodes.
    pub swings: bool,
    opacity: f64,
    label: Rect,
    /// The chips before and after, and how far one has become the other.
    chips: ([&'a [Chip]; 2], f64),
    mask: Option<MaskChange>,
    /// A token's colour, and how far it has come.
    token: Option<(Color, f64)>,
}

impl<'a> EdgeLook<'a> {
    pub(crate) fn still(picture: &'a Picture, index: usize) -> Self {
        let route = &picture.layout.edges[index];
        let chips = ([picture.diagram.edges[index].chips.as_slice(); 2], 1.0);
        let (path, pen) = (Cow::Borrowed(&route.path), Pen::of(picture, index));
        let (label, mask) = (route.label, picture.diagram.edges[index].mask.map(MaskChange::from));
        Self { path, pen, swings: false, opacity: 1.0, label, chips, mask, token: None }
    }

    fn moving(tween: Tween<'a>, from: usize, to: usize) -> Self {
        let new = Self::still(tween.new, to);
        if tween.t >= 1.0 {
            return new;
        }
        let (old, t) = (Self::still(tween.old, from), tween.motion());
        let mut pen = old.pen.mix(new.pen, t);
        let token =
            tween.new.diagram.edges[to].token.map(|ink| (tween.new.theme.ink(ink), tween.t));
        if token.is_some() {
            pen.halo = old.pen.halo.faded(1.0 - ramp(tween.t, 0.0, 0.2));
        }
        let label = match (old.chips.0[0], new.chips.0[0]) {
            _ if new.mask.is_some() => part_way(old.label, new.label, tween.shares()),
            ([], _) => new.label,
            (_, []) => old.label,
            _ => part_way(old.label, new.label, tween.shares()),
        };
        let path = if old.path == new.path {
            new.path
        } else {
            Cow::Owned(curve::morph(&old.path, &new.path, tween.shares()))
        };
        let swings = tween.old.target_of(from) != tween.new.target_of(to);
        let chips = ([old.chips.0[0], new.chips.0[0]], t);
        let mask = MaskChange::between([old.mask, new.mask].map(|it| Some(it?.new)), tween.t);
        Self { path, pen, swings, opacity: 1.0, label, chips, mask, token }
    }
}

impl<'a> Canvas<'a> {
    pub(super) fn edges_in_view(
        &self,
        tween: Tween<'a>,
        near: impl Iterator<Item = Pair>,
    ) -> Vec<EdgeLook<'a>> {
        let (old, new) = (&tween.old.edge_bounds, &tween.new.edge_bounds);
        let looks = near.filter(|pair| self.sees(pair.reach(old, new))).map(|pair| match pair {
            Pair::Leaving(index) => {
                EdgeLook { opacity: tween.presence(pair), ..EdgeLook::still(tween.old, index) }
            }
            Pair::Arriving(index) => {
                EdgeLook { opacity: tween.presence(pair), ..EdgeLook::still(tween.new, index) }
            }
            Pair::Staying(from, to) => {
                let mut look = EdgeLook::moving(tween, from, to);
                self.emphasize_if_selected(&mut look.pen, tween.new, to);
                look
            }
        });
        let mut looks: Vec<_> = looks.collect();
        // Marked edges go on top of the lanes that they share.
        looks.sort_by_key(|look| (look.swings, look.pen.halo.a > 0));
        looks
    }

    pub(super) fn emphasize_if_selected(&self, pen: &mut Pen, picture: &Picture, index: usize) {
        if self.selection.is_empty() {
            return;
        }
        let edge = &picture.diagram.edges[index];
        if self.is_selected(Some(edge.item)) {
            pen.halo = self.theme.selection().faded(0.45);
        } else if [edge.from, edge.to]
            .iter()
            .any(|&end| self.is_selected(Some(picture.nodes.items[end])))
        {
            pen.halo = self.theme.selection().faded(0.2);
        }
    }

    /// Strokes what can be seen of each edge. A lane that many edges share is stroked once.
    pub(super) fn edge_strokes(&mut self, looks: &[EdgeLook<'a>]) {
        let (Some(view), zoom) = (self.view, self.zoom) else { return };
        let mut drawn = FxHashSet::with_capacity_and_hasher(4 * looks.len(), FxBuildHasher);
        let mut is_fresh = |segment: &PathSeg, stroke: Stroke| {
            let ends = [segment.start(), segment.end()].map(|point| {
                let [x, y] = [point.x.clamp(view.x0, view.x1), point.y.clamp(view.y0, view.y1)];
                [x, y].map(|it| (it * zoom * 2.0) as i64)
            });
            drawn.insert((ends, stroke.color, stroke.dash.is_some()))
        };
        for look in looks {
            let dash = look.pen.stroke.dash.filter(|_| zoom >= DASH_ZOOM);
            let halo = Stroke {
                width: self.at_least(look.pen.halo_stroke().width, 5.0),
                ..look.pen.halo_stroke()
            };
            for stroke in
                [halo, Stroke { dash, ..look.pen.stroke }].into_iter().filter(|it| it.color.a > 0)
            {
                let period = stroke.dash.map_or(1.0, |[dash, gap]| dash + gap);
                let visible = curve::clip(&look.path, view, period)
                    .filter(|segment| is_fresh(segment, stroke));
                let path = if stroke.dash.is_some() {
                    restarting_dashes(visible)
                } else {
                    BezPath::from_path_segments(visible)
                };
                if !path.elements().is_empty() {
                    self.faded(look.opacity, |canvas| canvas.path(path, stroke));
                }
            }
        }
    }

    pub(crate) fn edge_trimmings(&mut self, looks: &[EdgeLook<'a>]) {
        let mut tips = FxHashSet::default();
        for look in looks {
            self.faded(look.opacity, |canvas| {
                if let Some(mask) = look.mask.filter(|_| canvas.sees(look.label)) {
                    canvas.edge_mask(look.label, look.chips.0[1], mask);
                }
                if let Some((color, t)) = look.token {
                    canvas.token(look, color, t);
                }
                let tip = curve::end(&look.path).unwrap_or_default();
                let key = ([tip.x, tip.y].map(|it| it as i64), look.pen.stroke.color);
                if canvas.sees(Rect::from_points(tip, tip)) && tips.insert(key) {
                    canvas.arrowhead(&look.path, look.pen);
                }
                if canvas.detail == Detail::Text && canvas.sees(look.label) {
                    canvas.blend(look.chips.0, look.chips.1, |canvas, chips| {
                        canvas.edge_label(look.label, chips)
                    });
                }
            });
        }
    }

    /// An edge that no thread has taken is left bare.
    pub(crate) fn edge_mask(&mut self, label: Rect, chips: &[Chip], mask: MaskChange) {
        if mask.new.lanes().any(|lane| lane != Lane::Off) {
            self.mask(measure::edge_mask_rect(label, chips, mask.new), mask);
        }
    }

    pub(crate) fn edge_label(&mut self, label: Rect, chips: &'a [Chip]) {
        let is_note = |chip: &&Chip| chip.ink == Ink::Tone(cfgscope_annotations::Tone::Note);
        let row = |index: usize| label.origin() + Vec2::new(0.0, index as f64 * CHIP_HEIGHT);
        // The lines of a note come last, and share one bubble.
        let (labels, note) =
            chips.split_at(chips.len() - chips.iter().rev().take_while(is_note).count());
        for (index, chip) in labels.iter().enumerate() {
            self.chip(
                Rect::from_origin_size(row(index), (measure::chip_width(chip), CHIP_HEIGHT)),
                chip,
            );
        }
        if !note.is_empty() {
            let rim = Stroke::solid(self.theme.wash(super::node::CALLOUT, 0.75), 1.0);
            let bubble = Rect::from_origin_size(row(labels.len()), measure::stack_size(note));
            self.rect(bubble, 4.0, self.theme.wash(super::node::CALLOUT, 0.15), Some(rim));
        }
        for (index, chip) in (labels.len()..).zip(note) {
            let start = row(index) + Vec2::new(6.0, CHIP_HEIGHT / 2.0);
            self.label(start, measure::CHIP_SIZE, chip.text.as_str(), self.theme.ink(Ink::Plain));
        }
    }

    pub(crate) fn arrowhead(&mut self, path: &BezPath, pen: Pen) {
        let Some((tip, along)) = curve::arrival(path).filter(|_| pen.has_head && self.zoom >= 0.12)
        else {
            return;
        };
        let length = self.at_least(6.0 + 1.6 * pen.stroke.width, 4.0);
        let (base, across) = (tip - along * (length - 1.0), along.turn_90() * length * 0.45);
        self.polygon(vec![tip + along, base + across, base - across], pen.stroke.color);
    }

    /// A dot or a mask that runs the length of the edge, and leaves the edge's halo behind it.
    fn token(&mut self, look: &EdgeLook<'a>, color: Color, t: f64) {
        let trail = curve::start_of(&look.path, ramp(t, 0.0, 0.7));
        let Some(head) = curve::end(&trail) else { return };
        self.path(trail, Stroke::solid(color.faded(0.32), look.pen.halo_stroke().width));
        self.faded(ramp(t, 0.0, 0.08) - ramp(t, 0.7, 0.9), |canvas| {
            canvas.token_head(head, color, look.mask.map(|mask| mask.new))
        });
    }

    pub(crate) fn token_head(&mut self, center: Point, color: Color, mask: Option<Mask>) {
        if let Some(mask) = mask {
            return self.travelling_mask(center, mask);
        }
        let radius = self.at_least(6.5, 4.0);
        let rect = Rect::from_center_size(center, (2.0 * radius, 2.0 * radius));
        self.rect(rect, radius, color, Some(Stroke::solid(self.theme.surface(), 2.0)));
    }
}

/// Starts the dashes afresh on each long run, so that edges which share a lane share its dashes too.
fn restarting_dashes(segments: impl Iterator<Item = PathSeg>) -> BezPath {
    let mut path = BezPath::new();
    for segment in segments {
        if curve::end(&path) != Some(segment.start())
            || segment.start().distance(segment.end()) > 30.0
        {
            path.move_to(segment.start());
        }
        path.push(segment.as_path_el());
    }
    path
}
