//! The words of a line that a change added or removed.

use cfgscope_annotations::Tone;
use kurbo::{Point, Rect, Vec2};

use super::Canvas;
use crate::measure::{COLUMN, ROW};
use crate::{Ink, Stroke, Text};

impl Canvas<'_> {
    /// Their ground, and a line through those that are removed. `start` is the text's left middle.
    pub(super) fn marked_words(&mut self, start: Point, text: &Text) {
        for run in text.spans().chunk_by(|a, b| a.ink == b.ink) {
            let Ink::Marked(tone) = run[0].ink else { continue };
            let words = &text.as_str()[run[0].bytes.start..run[run.len() - 1].bytes.end];
            let left = text.columns_of(&run[0]).start;
            let [from, to] = [left, left + crate::text::columns(words.trim_end())]
                .map(|column| start + Vec2::new(column as f64 * COLUMN, 0.0));
            let ground = Rect::from_points(from, to).inflate(1.5, ROW / 2.0 - 1.0);
            self.fill(ground, 3.0, self.theme.wash(Ink::Tone(tone), 0.2));
            if tone == Tone::Removed {
                self.line(from, to, Stroke::solid(self.theme.ink(Ink::Tone(tone)), 0.9));
            }
        }
    }
}
