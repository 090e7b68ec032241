//! Collects shapes, and draws the small things that nodes, edges and pages share.

use std::borrow::Cow;

use cfgscope_annotations::Tone;
use kurbo::{BezPath, Point, Rect, Vec2};

use super::{Tween, part_way};
use crate::measure::{CHIP_HEIGHT, CHIP_SIZE};
use crate::{
    Chip, Cluster, Color, Corners, Ink, Item, Shape, Stroke, Text, TextRun, Theme, text, tone_sign,
};

/// The thinnest line, in pixels, that still reads as one.
const HAIRLINE: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    Text,
    Names,
    Plain,
}

pub(crate) struct Canvas<'a> {
    pub theme: Theme,
    pub(super) shapes: Vec<Shape<'a>>,
    /// What can be seen; everything, in an export.
    pub(super) view: Option<Rect>,
    pub(super) zoom: f64,
    pub(super) detail: Detail,
    pub(super) selection: &'a [Item],
    opacity: f64,
}

impl<'a> Canvas<'a> {
    /// A canvas that shows everything in full.
    pub(crate) fn new(theme: Theme) -> Self {
        Self {
            theme,
            shapes: Vec::with_capacity(32),
            view: None,
            zoom: 1.0,
            detail: Detail::Text,
            selection: &[],
            opacity: 1.0,
        }
    }

    pub(super) fn framed(
        theme: Theme,
        view: Rect,
        zoom: f64,
        detail: Detail,
        selection: &'a [Item],
    ) -> Self {
        Self { view: Some(view), zoom, detail, selection, ..Self::new(theme) }
    }

    pub(crate) fn finish(self) -> Vec<Shape<'a>> {
        self.shapes
    }

    pub(super) fn sees(&self, rect: Rect) -> bool {
        self.view.is_none_or(|view| view.overlaps(rect))
    }

    pub(super) fn is_selected(&self, item: Option<Item>) -> bool {
        item.is_some_and(|item| self.selection.contains(&item))
    }

    /// A length that is never less than so many pixels.
    pub(super) fn at_least(&self, length: f64, pixels: f64) -> f64 {
        length.max(pixels / self.zoom)
    }

    pub(crate) fn faded(&mut self, opacity: f64, draw: impl FnOnce(&mut Self)) {
        let outer = self.opacity;
        self.opacity *= opacity;
        if self.opacity > 0.004 {
            draw(self);
        }
        self.opacity = outer;
    }

    /// Draws a part that may differ between two pictures: once if it does not, else one fading into the other.
    pub(super) fn blend<T: PartialEq + Copy>(
        &mut self,
        [old, new]: [T; 2],
        t: f64,
        draw: impl Fn(&mut Self, T),
    ) {
        if t >= 1.0 || old == new {
            return draw(self, new);
        }
        self.faded(1.0 - t, |canvas| draw(canvas, old));
        self.faded(t, |canvas| draw(canvas, new));
    }

    fn pen(&self, stroke: Stroke) -> Stroke {
        Stroke {
            color: stroke.color.faded(self.opacity),
            width: self.at_least(stroke.width, HAIRLINE),
            ..stroke
        }
    }

    pub(crate) fn rect(
        &mut self,
        rect: Rect,
        corners: impl Into<Corners>,
        fill: Color,
        stroke: Option<Stroke>,
    ) {
        let (fill, stroke) = (fill.faded(self.opacity), stroke.map(|stroke| self.pen(stroke)));
        self.shapes.push(Shape::Rect { rect, corners: corners.into(), fill, stroke });
    }

    pub(crate) fn fill(&mut self, rect: Rect, corners: impl Into<Corners>, fill: Color) {
        self.rect(rect, corners, fill, None);
    }

    pub(crate) fn outline(&mut self, rect: Rect, radius: f64, color: Color, width: f64) {
        self.rect(rect, radius, Color::TRANSPARENT, Some(Stroke::solid(color, width)));
    }

    pub(crate) fn path(&mut self, path: BezPath, stroke: Stroke) {
        let stroke = self.pen(stroke);
        self.shapes.push(Shape::Path { path, stroke });
    }

    pub(crate) fn line(&mut self, from: Point, to: Point, stroke: Stroke) {
        self.path(
            BezPath::from_path_segments([kurbo::Line::new(from, to).into()].into_iter()),
            stroke,
        );
    }

    pub(super) fn polygon(&mut self, points: Vec<Point>, fill: Color) {
        if points.len() > 2 {
            self.shapes.push(Shape::Polygon { points, fill: fill.faded(self.opacity) });
        }
    }

    /// Text that is already printable.
    pub(crate) fn label(
        &mut self,
        left_center: Point,
        size: f64,
        text: impl Into<Cow<'a, str>>,
        color: Color,
    ) {
        let text = text.into();
        let colors = vec![(text.len(), color.faded(self.opacity))];
        self.shapes.push(Shape::Text(TextRun { left_center, size, text, colors }));
    }

    pub(super) fn centered(
        &mut self,
        center: Point,
        size: f64,
        text: impl Into<Cow<'a, str>>,
        color: Color,
    ) {
        let text = text.into();
        self.label(center - Vec2::new(text::width(&text, size) / 2.0, 0.0), size, text, color);
    }

    pub(super) fn styled(&mut self, left_center: Point, size: f64, text: &'a Text) {
        let mut colors: Vec<(usize, Color)> = Vec::with_capacity(text.spans().len());
        for span in text.spans().iter().filter(|span| !span.bytes.is_empty()) {
            let color = self.theme.ink(span.ink).faded(self.opacity);
            colors.pop_if(|last| last.1 == color);
            colors.push((span.bytes.end, color));
        }
        self.shapes.push(Shape::Text(TextRun {
            left_center,
            size,
            text: text.as_str().into(),
            colors,
        }));
    }

    pub(super) fn chip(&mut self, rect: Rect, chip: &'a Chip) {
        let ink = self.theme.ink(chip.ink);
        match chip.ink {
            Ink::Family(_) => self.fill(rect, CHIP_HEIGHT / 2.0, ink),
            Ink::Tone(_) => {
                let rim = Stroke::solid(self.theme.wash(chip.ink, 0.5), 1.0);
                self.rect(
                    rect.inflate(-0.5, -0.5),
                    4.0,
                    self.theme.wash(chip.ink, 0.08),
                    Some(rim),
                );
            }
            _ => {}
        }
        let color = if matches!(chip.ink, Ink::Family(_)) { ink.contrasting() } else { ink };
        self.centered(rect.center(), CHIP_SIZE, chip.text.as_str(), color);
    }

    /// A tone's sign on a disc.
    pub(crate) fn badge(&mut self, center: Point, tone: Tone) {
        let color = self.theme.ink(Ink::Tone(tone));
        let rim = Stroke::solid(self.theme.background(), 1.5);
        self.rect(Rect::from_center_size(center, (16.0, 16.0)), 8.0, color, Some(rim));
        if let Some(sign) = tone_sign(tone) {
            self.centered(center, 12.0, sign, self.theme.surface());
        }
    }

    pub(super) fn clusters(&mut self, tween: Tween<'a>) {
        let [old, new] =
            [tween.old, tween.new].map(|it| (&it.diagram.clusters, &it.layout.clusters));
        let is_kept = |index: usize| old.0.get(index) == new.0.get(index);
        let t = tween.motion();
        for index in (0..old.0.len()).filter(|&index| !is_kept(index)) {
            self.faded(1.0 - t, |canvas| canvas.cluster(old.0, index, old.1[index]));
        }
        for (index, &rect) in new.1.iter().enumerate() {
            if is_kept(index) {
                self.cluster(new.0, index, part_way(old.1[index], rect, tween.shares()));
            } else {
                self.faded(t, |canvas| canvas.cluster(new.0, index, rect));
            }
        }
    }

    pub(crate) fn cluster(&mut self, all: &'a [Cluster], index: usize, rect: Rect) {
        let least_pixels = if self.detail == Detail::Plain { 40.0 } else { 6.0 };
        if !self.sees(rect) || rect.size().min_side() * self.zoom < least_pixels {
            return;
        }
        // Tints add up, and more of them would drown the edges.
        const TINTED_LEVELS: usize = 3;
        let cluster = &all[index];
        let mut levels = std::iter::successors(Some(cluster), |it| all.get(it.parent?));
        let tint = if levels.nth(TINTED_LEVELS).is_none() { 0.05 } else { 0.0 };
        let ink = self.theme.ink(cluster.ink);
        self.rect(rect, 10.0, ink.faded(tint), Some(Stroke::solid(ink.faded(0.45), 1.0)));
        if self.detail == Detail::Text {
            self.label(
                rect.origin() + Vec2::new(10.0, 12.0),
                CHIP_SIZE + 1.0,
                cluster.heading(),
                ink,
            );
        }
    }
}
