//! A wave's mask, as a strip with a cell for each thread.

use cfgscope_annotations::{Lane, Mask, Tone};
use kurbo::{Point, Rect, Size, Vec2};

use super::{Canvas, Period, ramp};
use crate::measure::{self, CHIP_HEIGHT, CHIP_SIZE};
use crate::{Color, Ink, Stroke, Theme};

/// The least height of a cell, in pixels, in which its thread's number can be read.
const NUMBERED_PIXELS: f64 = 10.0;
/// Cells that are narrower than this, in pixels, cannot be told apart.
const CELL_PIXELS: f64 = 2.0;
/// From afar, a strip that has threads in it keeps this share of its full size.
pub(super) const LEAST_SCALE: f64 = 0.55;
/// Two tokens of full size would cover each other as they leave a branch.
const TOKEN_SCALE: f64 = 0.75;
/// Threads leave a block as a step begins, and come to the next with their edge's token.
const DEPARTURE: Period = Period(0.0, 0.15);
const ARRIVAL: Period = Period(0.65, 0.9);

/// How a thread's cell is drawn: solid, hollow or pale, so that its colour is not the only cue.
pub struct LaneLook {
    pub fill: Color,
    pub rim: Option<Color>,
    number: Color,
}

impl Theme {
    pub fn lane(self, lane: Lane) -> LaneLook {
        let ink = self.ink(Ink::Tone(Tone::Focus));
        let (fill, rim, number) = match lane {
            Lane::Running => (ink, None, ink.contrasting()),
            Lane::Waiting => (self.surface(), Some(ink), ink),
            Lane::Passed => (self.wash(Ink::Muted, 0.34), None, self.ink(Ink::Plain)),
            Lane::Off => (self.ink(Ink::Faint), None, Color::TRANSPARENT),
        };
        LaneLook { fill, rim, number }
    }
}

/// A mask before and after a step, and how far the step has got.
#[derive(Clone, Copy)]
pub(crate) struct MaskChange {
    pub old: Mask,
    pub new: Mask,
    pub t: f64,
}

impl From<Mask> for MaskChange {
    fn from(mask: Mask) -> Self {
        Self { old: mask, new: mask, t: 1.0 }
    }
}

impl MaskChange {
    pub(crate) fn between([old, new]: [Option<Mask>; 2], t: f64) -> Option<Self> {
        new.map(|new| Self {
            old: old.filter(|it| it.width() == new.width()).unwrap_or(new),
            new,
            t,
        })
    }

    /// When it changes, if it has to change as a whole.
    pub(crate) fn period(self) -> Period {
        let gains = self.old.lanes().zip(self.new.lanes()).any(|(old, new)| new > old);
        if gains { ARRIVAL } else { DEPARTURE }
    }

    fn progress(self, old: Lane, new: Lane) -> f64 {
        let Period(start, end) = if new > old { ARRIVAL } else { DEPARTURE };
        ramp(self.t, start, end)
    }
}

impl Canvas<'_> {
    pub(crate) fn mask(&mut self, rect: Rect, change: impl Into<MaskChange>) {
        let change: MaskChange = change.into();
        let (width, (columns, rows)) = (change.new.width(), measure::mask_grid(change.new));
        let pitch = Size::new(rect.width() / columns as f64, rect.height() / rows as f64);
        if pitch.width * self.zoom < CELL_PIXELS {
            return;
        }
        let gap = (pitch.min_side() * 0.06).max(0.4);
        self.fill(rect.inflate(gap, gap), pitch.min_side() * 0.25, self.theme.surface());
        let is_numbered =
            width <= measure::NUMBERED_LANES && pitch.height * self.zoom >= NUMBERED_PIXELS;
        for (thread, (old, new)) in change.old.lanes().zip(change.new.lanes()).enumerate() {
            let (column, row) = ((thread % columns) as f64, (thread / columns) as f64);
            let corner = rect.origin() + Vec2::new(column * pitch.width, row * pitch.height);
            let cell = Rect::from_origin_size(corner, pitch).inflate(-gap, -gap);
            self.blend([old, new], change.progress(old, new), |canvas, lane| {
                canvas.lane(cell, lane);
                if is_numbered && lane != Lane::Off {
                    let size = CHIP_SIZE * pitch.height / CHIP_HEIGHT;
                    let color = canvas.theme.lane(lane).number;
                    canvas.centered(cell.center(), size, thread.to_string(), color);
                }
            });
        }
    }

    pub(crate) fn lane(&mut self, cell: Rect, lane: Lane) {
        let (LaneLook { fill, rim, .. }, side) = (self.theme.lane(lane), cell.size().min_side());
        if lane == Lane::Off {
            let dot = Rect::from_center_size(cell.center(), (side * 0.28, side * 0.28));
            return self.fill(dot, side * 0.14, fill);
        }
        let rim = rim.map(|color| Stroke::solid(color, side * 0.12));
        let inset = rim.map_or(0.0, |rim| rim.width / 2.0);
        self.rect(cell.inflate(-inset, -inset), side * 0.2 - inset, fill, rim);
    }

    /// A strip that is never too small to see, whatever lies beneath it.
    pub(super) fn distant_mask(&mut self, center: Point, change: impl Into<MaskChange>) {
        let change: MaskChange = change.into();
        let size = measure::mask_size(change.new) * self.at_least(1.0, LEAST_SCALE);
        self.mask(Rect::from_center_size(center, size), change);
    }

    /// The threads that are on their way along an edge.
    pub(crate) fn travelling_mask(&mut self, center: Point, mask: Mask) {
        let threads = mask.threads(Lane::Running).fold(0, |all, thread| all | 1 << thread);
        let scale = self.at_least(TOKEN_SCALE, LEAST_SCALE);
        let strip = Rect::from_center_size(center, measure::mask_size(mask) * scale);
        let rim = Stroke::solid(self.theme.lane(Lane::Running).fill, scale);
        self.rect(
            strip.inflate(2.5 * scale, 2.5 * scale),
            5.0 * scale,
            self.theme.surface(),
            Some(rim),
        );
        self.mask(strip, Mask::new(mask.width()).with(Lane::Running, threads));
    }
}
