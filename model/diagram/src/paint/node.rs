//! One node: its outline, header, lines and rings.

use std::sync::Arc;

use cfgscope_annotations::Tone;
use kurbo::{BezPath, Point, Rect, Shape as _, Vec2};

use super::mask::LEAST_SCALE;
use super::{Canvas, Detail, MaskChange, MovingNode, Pair, Tween, lerp, ramp};
use crate::measure::{
    self, CHIP_GAP, CHIP_HEIGHT, CODE_SIZE, COLUMN, GUTTER, HEADER, RADIUS, ROW, TITLE_SIZE,
};
use crate::text::{self, ADVANCE};
use crate::{Color, Corners, Ink, Line, Node, NodeKind, Stroke, Theme, curve, tone_sign};

/// The palette's yellow, which a note is a pale wash of.
pub(super) const CALLOUT: Ink = Ink::Callout;
const BORDER: f64 = 1.2;
/// A smaller rounding cannot be seen, and yet would triple the points of an outline.
const LEAST_RADIUS_PIXELS: f64 = 1.5;
const STRIPE: f64 = 11.0;
/// A header shows no more colours than this.
pub(super) const STRIPE_COLORS: usize = 6;
/// The smallest and the preferred size of a name, in pixels, when code is too small to read.
const NAME_PIXELS: (f64, f64) = (6.5, 12.0);

/// A node as it was and as it will be.
#[derive(Clone, Copy)]
struct Change<'a> {
    old: &'a Node,
    new: &'a Node,
    rect: Rect,
    header: f64,
    /// How far its lines have moved.
    motion: f64,
    /// How far its colours have changed.
    restyle: f64,
    mask: Option<MaskChange>,
}

#[derive(Clone, Copy)]
struct NodeColors {
    body: Color,
    header: Color,
    border: Color,
}

impl NodeColors {
    fn of(node: &Node, theme: Theme) -> Self {
        let washed = |ink, [body, header, border]: [f64; 3]| Self {
            body: theme.wash(ink, body),
            header: theme.wash(ink, header),
            border: theme.wash(ink, border),
        };
        match (node.kind, node.families.as_slice()) {
            (NodeKind::Callout, _) => washed(CALLOUT, [0.15, 0.3, 0.75]),
            (NodeKind::Scaffold, _) => washed(Ink::Muted, [0.1, 0.3, 0.9]),
            (NodeKind::Absent | NodeKind::Card, []) => washed(Ink::Muted, [0.0, 0.03, 0.5]),
            (_, []) => washed(Ink::Muted, [0.0, 0.11, 0.5]),
            (_, &[family]) => washed(Ink::Family(family), [0.025, 0.22, 0.7]),
            (_, &[first, ..]) => Self {
                header: theme.wash(Ink::Family(first), 0.16),
                ..washed(Ink::Muted, [0.0, 0.0, 0.9])
            },
        }
    }

    fn mix(self, other: Self, t: f64) -> Self {
        let (body, header) = (self.body.mix(other.body, t), self.header.mix(other.header, t));
        Self { body, header, border: self.border.mix(other.border, t) }
    }
}

impl<'a> Canvas<'a> {
    pub(crate) fn still_node(&mut self, node: &'a Node, rect: Rect) {
        let header = node.header_height(rect.size());
        self.changing_node(Change {
            old: node,
            new: node,
            rect,
            header,
            motion: 1.0,
            restyle: 1.0,
            mask: node.mask.map(MaskChange::from),
        });
    }

    pub(super) fn node(&mut self, tween: Tween<'a>, MovingNode { pair, rect }: MovingNode) {
        let (old, new) = (&tween.old.diagram.nodes, &tween.new.diagram.nodes);
        match pair {
            Pair::Leaving(index) => {
                self.faded(tween.presence(pair), |canvas| canvas.still_node(&old[index], rect))
            }
            Pair::Arriving(index) => {
                self.faded(tween.presence(pair), |canvas| canvas.still_node(&new[index], rect))
            }
            Pair::Staying(from, to) => {
                let (old, new, motion) = (&old[from], &new[to], tween.shares().y);
                let before = old.header_height(tween.old.layout.nodes[from].size());
                let header =
                    lerp(before, new.header_height(tween.new.layout.nodes[to].size()), motion);
                let restyle = if new.families.len() > old.families.len() {
                    tween.coloring(rect)
                } else {
                    motion
                };
                let mask = MaskChange::between([old.mask, new.mask], tween.t);
                self.changing_node(Change { old, new, rect, header, motion, restyle, mask });
            }
        }
    }

    fn changing_node(&mut self, change: Change<'a>) {
        let Change { old, new, rect, restyle, .. } = change;
        self.faded(lerp(old.opacity(), new.opacity(), restyle), |canvas| {
            if canvas.detail == Detail::Text {
                canvas.frame(change);
                canvas.header(change);
                canvas.body(change);
            } else {
                canvas.frame(Change { header: rect.height(), ..change });
                canvas.name_and_mask(change);
            }
        });
        let ring = if self.detail == Detail::Text { Node::ring } else { Node::distant_ring };
        self.blend([old, new].map(ring), change.motion, |canvas, tone| {
            canvas.ring(rect, new.radius(), tone)
        });
        if self.is_selected(Some(new.item))
            || (self.detail != Detail::Text && self.mentions_selection(new))
        {
            let gap = self.at_least(4.0, 2.5);
            self.outline(
                rect.inflate(gap, gap),
                new.radius() + gap,
                self.theme.selection(),
                self.at_least(2.5, 2.0),
            );
        }
    }

    fn mentions_selection(&self, node: &Node) -> bool {
        let mentions =
            |line: &Line| line.text.spans().iter().any(|span| self.is_selected(span.item));
        !self.selection.is_empty()
            && node.body.lines().iter().any(|line| self.is_selected(line.item) || mentions(line))
    }

    /// The outline, which comes first because scripts look for it there, and the header's ground.
    fn frame(&mut self, Change { old, new, rect, header, restyle, .. }: Change<'a>) {
        let colors = NodeColors::of(old, self.theme).mix(NodeColors::of(new, self.theme), restyle);
        let is_dashed =
            self.detail == Detail::Text && (new.kind == NodeKind::Absent || new.opacity() < 1.0);
        let border = Stroke::solid(colors.border, BORDER);
        let is_all_header = header >= rect.height() - 0.5;
        let fill = if is_all_header { colors.header } else { colors.body };
        let radius = if RADIUS * self.zoom < LEAST_RADIUS_PIXELS { 0.0 } else { new.radius() };
        self.rect(rect, radius, fill, (!is_dashed).then_some(border));
        let band = rect.with_size((rect.width(), header)).inflate(-BORDER / 2.0, -BORDER / 2.0);
        let top = (radius - BORDER / 2.0).max(0.0);
        let corners = Corners { top, bottom: if is_all_header { top } else { 0.0 } };
        if !is_all_header {
            self.fill(band, corners, colors.header);
        }
        self.blend([&old.families, &new.families], restyle, |canvas, families| {
            canvas.stripes(band, corners, families)
        });
        if is_dashed {
            let path = BezPath::from_path_segments(rect.to_rounded_rect(RADIUS).path_segments(0.1));
            self.path(
                path,
                Stroke { dash: Some([5.0, 3.0]), color: self.theme.ink(Ink::Muted), ..border },
            );
        }
        if new.kind == NodeKind::Fold {
            self.outline(rect.inflate(-3.0, -3.0), RADIUS - 2.5, colors.border, 1.0);
        }
    }

    /// Slanted stripes of every colour but the first, which is the ground's.
    fn stripes(&mut self, band: Rect, corners: Corners, families: &[usize]) {
        let families = &families[..families.len().min(STRIPE_COLORS)];
        if families.len() < 2 {
            return;
        }
        let width = self.at_least(STRIPE, 5.0);
        let mut outline = Vec::new();
        let shape =
            band.to_rounded_rect((corners.top, corners.top, corners.bottom, corners.bottom));
        let tolerance = 0.3 / self.zoom.min(1.0);
        kurbo::flatten(shape.path_elements(tolerance), tolerance, |element| {
            outline.extend(element.end_point())
        });
        outline.dedup();
        let across = |point: Point| (point.x - band.x0 + (point.y - band.y0) * 0.5) / width;
        let count = across(Point::new(band.x1, band.y1)).ceil() as usize;
        for index in (0..count).filter(|index| index % families.len() > 0) {
            let from_here = curve::cut(&outline, |point| across(point) - index as f64);
            let stripe = curve::cut(&from_here, |point| (index + 1) as f64 - across(point));
            // Neighbours differ in lightness too, for those who cannot tell the hues apart.
            let turn = index % families.len();
            let color = self
                .theme
                .wash(Ink::Family(families[turn]), if turn % 2 == 1 { 0.42 } else { 0.28 });
            self.polygon(stripe, color);
        }
    }

    fn header(&mut self, Change { old, new, rect, restyle, mask, .. }: Change<'a>) {
        let start = rect.origin() + Vec2::new(GUTTER, HEADER / 2.0);
        let color = self.theme.ink(Ink::Plain);
        if old.title != new.title {
            self.faded(1.0 - restyle, |canvas| {
                canvas.label(start, TITLE_SIZE, old.heading(), color)
            });
        }
        let presence = if old.title == new.title { 1.0 } else { restyle };
        self.faded(presence, |canvas| canvas.label(start, TITLE_SIZE, new.heading(), color));

        let before = if restyle < 1.0 { old.chip_rects(rect) } else { Vec::new() };
        for (chip, &place) in
            old.chips.iter().zip(&before).filter(|(chip, _)| !new.chips.contains(chip))
        {
            self.faded(1.0 - restyle, |canvas| canvas.chip(place, chip));
        }
        let places = new.chip_rects(rect);
        if let Some((mask, &place)) = mask.zip(places.last()) {
            self.mask(place, mask);
        }
        for (chip, place) in new.chips.iter().zip(places) {
            match old.chips.iter().zip(&before).find(|(other, _)| *other == chip) {
                Some((_, &from)) => {
                    self.chip(super::part_way(from, place, Vec2::splat(restyle)), chip)
                }
                None => self.faded(restyle, |canvas| canvas.chip(place, chip)),
            }
        }
    }

    /// Where there is no room for both, threads that are here now come before the name.
    fn name_and_mask(&mut self, Change { new, rect, mask, .. }: Change<'a>) {
        let Some(mask) = mask else { return self.name(new, rect) };
        if rect.height() * self.zoom >= 2.0 * NAME_PIXELS.1 {
            let (size, middle) = (measure::mask_size(mask.new), rect.center());
            let least = if mask.new.is_occupied() { LEAST_SCALE / self.zoom } else { 0.0 };
            let scale = (rect.width() * 0.9 / size.width).clamp(least, 0.7 / self.zoom);
            let shift = Vec2::new(0.0, 0.55 * NAME_PIXELS.1 / self.zoom);
            self.name(new, rect - shift);
            self.mask(Rect::from_center_size(middle + shift, size * scale), mask);
        } else if mask.new.is_occupied() {
            self.distant_mask(rect.center(), mask);
        } else {
            self.name(new, rect);
        }
    }

    /// The title alone, as large as fits.
    fn name(&mut self, node: &'a Node, rect: Rect) {
        let room = rect.width() - 4.0 / self.zoom;
        let (least, preferred) = (NAME_PIXELS.0 / self.zoom, NAME_PIXELS.1 / self.zoom);
        let fitting =
            (room / text::width(&node.title, 1.0)).clamp(least, preferred).min(rect.height() * 0.9);
        // Whole pixels, so that a window can reuse its glyphs.
        let size = (fitting * self.zoom).floor().max(NAME_PIXELS.0.ceil()) / self.zoom;
        let columns = (room / (size * ADVANCE)) as usize;
        if fitting >= least && columns >= text::columns(&node.title).min(4) {
            self.centered(
                rect.center(),
                size,
                text::shorten(&node.title, columns),
                self.theme.ink(Ink::Plain),
            );
        }
    }

    pub(super) fn ring(&mut self, rect: Rect, radius: f64, tone: Option<Tone>) {
        let Some(tone) = tone else { return };
        let color = self.theme.ink(Ink::Tone(tone));
        let glow = self.at_least(3.0, 2.0);
        self.outline(rect.inflate(glow, glow), radius + glow, color.faded(0.2), 2.0 * glow - 1.0);
        self.outline(rect, radius, color, self.at_least(2.0, 1.5));
        if self.detail == Detail::Text {
            self.badge(rect.origin() + Vec2::new(1.0, 1.0), tone);
        }
    }

    fn body(&mut self, Change { old, new, rect, header, motion, .. }: Change<'a>) {
        let area = Rect { y0: rect.y0 + header, ..rect };
        if motion >= 1.0 || Arc::ptr_eq(&old.body, &new.body) {
            return new.body.placed().for_each(|(line, at)| self.code_line(area, at, line, 1.0));
        }
        let (arriving, leaving) = (ramp(motion, 0.5, 1.0), 1.0 - ramp(motion, 0.0, 0.5));
        // Last line first, so that matching them in order takes from the end.
        let mut unmatched: Vec<_> = old.body.placed().rev().collect();
        for (line, at) in new.body.placed() {
            let alike = |it: &(&Line, Vec2)| {
                it.0.item == line.item && (line.item.is_some() || it.0.text == line.text)
            };
            let Some((was, from)) =
                unmatched.iter().rposition(alike).map(|index| unmatched.remove(index))
            else {
                self.faded(arriving, |canvas| canvas.code_line(area, at, line, 1.0));
                continue;
            };
            let at = from.lerp(at, motion);
            if was == line {
                self.code_line(area, at, line, 1.0);
            } else if was.text == line.text {
                self.faded(1.0 - motion, |canvas| canvas.line_marks(area, at, was));
                self.faded(motion, |canvas| canvas.line_marks(area, at, line));
                let struck = |line: &Line| f64::from(line.tone == Some(Tone::Removed));
                self.line_text(area, at, line, lerp(struck(was), struck(line), motion));
            } else {
                self.faded(1.0 - motion, |canvas| canvas.code_line(area, at, was, 1.0));
                self.faded(motion, |canvas| canvas.code_line(area, at, line, motion));
            }
        }
        self.faded(leaving, |canvas| {
            unmatched.iter().for_each(|&(line, at)| canvas.code_line(area, at, line, 1.0))
        });
    }

    fn code_line(&mut self, area: Rect, at: Vec2, line: &'a Line, strike: f64) {
        if self.sees(Rect::from_origin_size(area.origin() + at, (area.width(), ROW))) {
            self.line_marks(area, at, line);
            self.line_text(
                area,
                at,
                line,
                if line.tone == Some(Tone::Removed) { strike } else { 0.0 },
            );
        }
    }

    /// What goes behind and beside a line: its tone's band and sign, and its chips.
    fn line_marks(&mut self, area: Rect, at: Vec2, line: &'a Line) {
        let place = Rect::from_origin_size(area.origin() + at, (measure::text_width(line), ROW));
        if let Some((tone, sign)) = line.tone.and_then(|tone| Some((tone, tone_sign(tone)?))) {
            let ink = Ink::Tone(tone);
            if measure::starts_row(at) {
                self.fill(
                    Rect { x0: area.x0 + 1.0, x1: area.x1 - 1.0, ..place },
                    0.0,
                    self.theme.tint(ink),
                );
                self.centered(
                    Point::new(area.x0 + GUTTER / 2.0, place.center().y),
                    11.0,
                    sign,
                    self.theme.ink(ink),
                );
            } else {
                self.fill(place.inflate(3.0, 0.0), 3.0, self.theme.tint(ink));
            }
        }
        let mut left = place.x1;
        for chip in &line.chips {
            let origin = (left + CHIP_GAP + 2.0, place.center().y - CHIP_HEIGHT / 2.0);
            let rect = Rect::from_origin_size(origin, (measure::chip_width(chip), CHIP_HEIGHT));
            self.chip(rect, chip);
            left = rect.x1;
        }
    }

    /// A line's text, with `strike` of its length struck through.
    fn line_text(&mut self, area: Rect, at: Vec2, line: &'a Line, strike: f64) {
        let start = area.origin() + at + Vec2::new(0.0, ROW / 2.0);
        let across = |from: f64, to: f64| {
            Rect::new(from, -ROW / 2.0, to, ROW / 2.0).inflate(2.0, -0.5) + start.to_vec2()
        };
        if self.is_selected(line.item) {
            self.fill(
                across(0.0, measure::text_width(line)),
                3.0,
                self.theme.highlight().faded(0.4),
            );
        }
        for span in line.text.spans() {
            if self.is_selected(span.item) {
                let columns = line.text.columns_of(span);
                let end = columns.end.max(columns.start + 1);
                self.fill(
                    across(columns.start as f64 * COLUMN, end as f64 * COLUMN),
                    3.0,
                    self.theme.highlight(),
                );
            }
        }
        self.marked_words(start, &line.text);
        let opacity = if line.tone == Some(Tone::Ghost) { 0.45 } else { 1.0 - 0.3 * strike };
        self.faded(opacity, |canvas| canvas.styled(start, CODE_SIZE, &line.text));
        if strike > 0.0 {
            let end = start + Vec2::new(measure::text_width(line) * strike, 0.0);
            self.line(start, end, Stroke::solid(self.theme.ink(Ink::Tone(Tone::Removed)), 1.3));
        }
    }
}
