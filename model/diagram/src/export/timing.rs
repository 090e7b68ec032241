//! When each value of an animated SVG changes, as SMIL.

use std::fmt::Display;

use kurbo::Vec2;

use super::writer::Writer;
use crate::Picture;
use crate::paint::{Course, Happenings, Pair, Pairing, Period, Schedule};

/// Seconds for which a frame stands still, and then moves to the next.
pub(super) const HOLD: f64 = 1.6;
pub(super) const MOVE: f64 = 0.9;
/// The graph is hidden in this part of the way from the last frame back to the first.
const REWIND: Period = Period(0.45, 0.55);

/// The schedule of the movement after each frame.
pub(super) struct Timing(Vec<Schedule>);

impl Timing {
    pub(super) fn of(frames: &[&Picture]) -> Self {
        let schedules = frames.windows(2).map(|pair| schedule(pair[0], pair[1]));
        Self(schedules.chain([Schedule::at_once(REWIND)]).collect())
    }

    pub(super) fn duration(&self) -> f64 {
        self.0.len() as f64 * (HOLD + MOVE)
    }

    pub(super) fn after(&self, frame: usize) -> Schedule {
        self.0[frame]
    }

    /// Takes an attribute through a value for each frame, changing in the given period of the
    /// movement after it. It costs nothing while the value stays the same.
    pub(super) fn animate(
        &self,
        out: &mut Writer,
        attribute: &str,
        values: &[impl Display + PartialEq],
        period: impl Fn(usize) -> Period,
    ) {
        let mut keys = Vec::new();
        for (frame, (value, next)) in values.iter().zip(values.iter().cycle().skip(1)).enumerate() {
            if value != next {
                let Period(start, end) = period(frame);
                keys.extend([(time(frame, start), value), (time(frame, end) - 0.005, next)]);
            }
        }
        self.write(out, attribute, &keys);
    }

    /// Takes an attribute through the spellings of places, on the course of each movement.
    pub(super) fn slide<T: PartialEq>(
        &self,
        out: &mut Writer,
        attribute: &str,
        places: &[T],
        part_way: impl Fn(&T, &T, Vec2) -> T,
        spell: impl Fn(&T) -> String,
    ) {
        let mut keys = Vec::new();
        for (frame, (from, to)) in places.iter().zip(places.iter().cycle().skip(1)).enumerate() {
            let Schedule { slide: Period(start, end), course, .. } = self.0[frame];
            if from != to {
                let corner =
                    (course != Course::Straight).then(|| part_way(from, to, course.halfway()));
                keys.push((time(frame, start), spell(from)));
                keys.extend(corner.map(|it| (time(frame, start.midpoint(end)), spell(&it))));
                keys.push((time(frame, end) - 0.005, spell(to)));
            }
        }
        if keys.iter().any(|key| key.1 != keys[0].1) {
            self.write(out, attribute, &keys);
        }
    }

    /// Fades an element out and in again around the return to the first frame.
    pub(super) fn hide_rewind(&self, out: &mut Writer) {
        if let last @ 1.. = self.0.len() - 1 {
            let keys = [(0.0, 1), (REWIND.0, 0), (REWIND.1, 0), (0.99, 1)];
            self.write(out, "opacity", &keys.map(|(share, value)| (time(last, share), value)));
        }
    }

    /// Each key is a time and a value. The first one's value also starts and ends the loop.
    fn write(&self, out: &mut Writer, attribute: &str, keys: &[(f64, impl Display + Clone)]) {
        let Some((_, first)) = keys.first() else { return };
        let duration = self.duration();
        let keys = [&[(0.0, first.clone())], keys, &[(duration, first.clone())]].concat();
        let fraction = |time: f64| ((time / duration * 1e6).round() / 1e6).to_string();
        let times = Vec::from_iter(keys.iter().map(|key| fraction(key.0))).join(";");
        let values = Vec::from_iter(keys.iter().map(|key| key.1.to_string())).join(";");
        let splines = vec![".4 0 .6 1"; keys.len() - 1].join(";");
        let element = if attribute == "transform" {
            r#"animateTransform type="translate""#
        } else {
            "animate"
        };
        write!(
            out,
            r#"<{element} attributeName="{attribute}" dur="{duration:.1}s" repeatCount="indefinite" "#
        );
        write!(
            out,
            r#"calcMode="spline" keySplines="{splines}" keyTimes="{times}" values="{values}"/>"#
        );
    }
}

/// A node cannot change its size bit by bit here, so it shrinks as others leave and grows as they
/// arrive, unless all keep their places.
fn schedule(old: &Picture, new: &Picture) -> Schedule {
    let pairing = Pairing::between(old, new);
    let stays = |pair: &Pair| match *pair {
        Pair::Staying(from, to) => old.layout.nodes[from].origin() == new.layout.nodes[to].origin(),
        Pair::Leaving(_) | Pair::Arriving(_) => false,
    };
    if pairing.nodes.all.iter().all(stays) {
        return Schedule::at_once(Period::WHOLE);
    }
    let sliding = pairing.slides.then_some(pairing.schedule.course);
    Schedule::in_turn(Happenings { leaving: true, sliding, arriving: true })
}

/// In seconds, a moment of the movement after a frame.
fn time(frame: usize, share: f64) -> f64 {
    frame as f64 * (HOLD + MOVE) + HOLD + share * MOVE
}
