//! Zooming from one level of detail to the next, and opening the parts of an outline.

use std::sync::{Arc, Weak};

use cfgscope_analysis::PartId;
use cfgscope_annotations::Subject;
use cfgscope_diagram::{Item, Picture};
use cfgscope_scene::{Detail, Level};
use kurbo::{Point, Rect, Vec2};

use super::navigate::CameraAim;
use super::{DrawnStep, Move, Pose, Session};

/// The zoom at which a level gives way to the one with more detail, and the zoom that this starts at.
const ZOOM_IN: [f64; 2] = [1.5, 0.85];
/// The same for the one with less.
const ZOOM_OUT: [f64; 2] = [0.6, 1.0];
/// At this zoom, code has 9 pixels.
const LEGIBLE_ZOOM: f64 = 0.75;
/// How much a picture grows or shrinks while it fades.
const SWELL: f64 = 1.4;

#[derive(Default)]
pub(crate) struct Levels {
    /// What was last jumped to, and at which step. It is drawn in full there.
    pub(super) sought: Option<(usize, Subject)>,
    /// What the cameras do when the level that is asked for arrives.
    arrival: Option<Arrival>,
    passage: Option<Passage>,
}

#[derive(Clone, Copy)]
enum Arrival {
    Fit,
    /// What is at `around`, in pixels from the canvas's middle, stays there.
    Hold {
        around: Vec2,
        zoom: f64,
    },
}

/// One level fading into another.
struct Passage {
    from: Weak<DrawnStep>,
    /// By pane, as it was left.
    poses: [Pose; 2],
    around: Vec2,
    swell: f64,
}

/// One of the two pictures of a passage, at one moment.
pub(crate) struct Layer<'a> {
    pub picture: &'a Picture,
    pub pose: Pose,
    pub opacity: f64,
}

impl Session {
    pub(super) fn fit(&mut self) {
        if self.view.appearance.level.take().is_some() {
            self.levels.arrival = Some(Arrival::Fit);
        } else {
            self.with_cameras(|camera, picture| camera.fit(picture.bounds()));
        }
    }

    pub(super) fn set_level(&mut self, level: Level) {
        let is_whole = level == Level::Outline || self.drawn.as_ref().is_some_and(|it| it.is_small);
        let hold = Arrival::Hold { around: Vec2::ZERO, zoom: ZOOM_OUT[1] };
        self.levels.arrival = Some(if is_whole { Arrival::Fit } else { hold });
        self.view.appearance.level = Some(level);
    }

    /// A zoom that goes past a level's limits asks for the next one.
    pub(super) fn move_camera(&mut self, pane: usize, motion: Move) {
        self.navigation.cameras[pane].apply(motion);
        let (Move::Zoom { factor, around }, Some(drawn)) = (motion, &self.drawn) else { return };
        let (zoom, asked) = (self.navigation.cameras[pane].pose.zoom, self.view.appearance.level);
        if drawn.is_small || pane >= drawn.panes.len() || drawn.request.appearance.level != asked {
            return;
        }
        let is_in = factor > 1.0 && zoom > ZOOM_IN[0];
        let is_out = factor < 1.0 && zoom < ZOOM_OUT[0] && asked.is_some();
        let (level, [_, zoom]) = match drawn.detail.level {
            Level::Outline if is_in => (Some(Level::Summary), ZOOM_IN),
            Level::Summary if is_in => (Some(Level::Compact), ZOOM_IN),
            Level::Compact if is_in => (Some(Level::Code), ZOOM_IN),
            Level::Code if is_out => (Some(Level::Compact), ZOOM_OUT),
            Level::Compact if is_out => (Some(Level::Summary), ZOOM_OUT),
            Level::Summary if is_out => (None, ZOOM_OUT),
            _ => return,
        };
        self.view.appearance.level = level;
        self.levels.arrival = Some(Arrival::Hold { around, zoom });
    }

    /// Opens a closed part, or closes an open one.
    pub(super) fn toggle_part(&mut self, part: PartId) {
        let Some(drawn) = self.drawn.clone().filter(|_| !self.is_drawn_outdated()) else { return };
        let prepared = &drawn.request.prepared;
        let Some(trace) = prepared.trace().filter(|_| drawn.has_part(part)) else { return };
        let is_open = !drawn.detail.open.contains(&part);
        self.view.appearance.choose_part(prepared.names(trace, drawn.request.step), part, is_open);
        self.navigation.aim = Some(CameraAim::Near(Subject::Block(part.head).into()));
    }

    /// Has what the camera is about to go to drawn in full.
    pub(super) fn note_sought(&mut self) {
        let item = match self.navigation.aim {
            Some(CameraAim::Toward(item)) => Some(item),
            Some(CameraAim::Afresh) => self.selection,
            _ => return,
        };
        self.levels.sought = item.and_then(Item::subject).map(|it| (self.view.step, it));
    }

    /// Shows a drawn step, and passes to it from the last if that was of another level.
    pub(super) fn present(&mut self, drawn: Arc<DrawnStep>) {
        let poses = self.navigation.cameras.each_ref().map(|camera| camera.pose);
        let (old, aim) = (self.drawn.clone(), self.navigation.aim);
        self.show(drawn.clone());
        let level = drawn.request.appearance.level;
        let arrival = self.levels.arrival.take_if(|_| level == self.view.appearance.level);
        let Some(old) = old.filter(|old| {
            Arc::ptr_eq(&old.request.prepared, &drawn.request.prepared)
                && old.panes.len() == drawn.panes.len()
        }) else {
            return;
        };
        let is_other_level = old.detail.level != drawn.detail.level;
        let is_same_step = old.request.step == drawn.request.step;
        if is_other_level || (is_same_step && old.detail != drawn.detail) {
            (self.playback.previous, self.playback.t) = (Some(old.clone()), 0.0);
        }
        // What the user has opened may make the outline too large to read whole.
        let target = match aim {
            Some(CameraAim::Toward(item) | CameraAim::Near(item)) => drawn.picture().rect_of(item),
            _ => drawn.picture().focus().filter(|_| !is_same_step),
        };
        if let Some(target) = target.filter(|_| drawn.detail.level == Level::Outline) {
            let legible = LEGIBLE_ZOOM.min(drawn.picture().diagram().readable_scale());
            self.navigation.cameras[drawn.main].leave_fit_below(legible, target);
        }
        let Some(arrival) = arrival.filter(|_| aim.is_none()) else { return };
        for (pane, camera) in self.navigation.cameras.iter_mut().enumerate().take(old.panes.len()) {
            let [from, to] = [&old, &drawn].map(|it| &*it.panes[pane].picture);
            match arrival {
                Arrival::Fit => camera.fit(to.bounds()),
                Arrival::Hold { around, zoom } => {
                    camera.jump(held([from, to], poses[pane], around, zoom));
                }
            }
            camera.arrive();
        }
        let around = if let Arrival::Hold { around, .. } = arrival { around } else { Vec2::ZERO };
        let swell = if drawn.detail.level > old.detail.level { SWELL } else { SWELL.recip() };
        self.levels.passage = Some(Passage { from: Arc::downgrade(&old), poses, around, swell });
        (self.playback.previous, self.playback.t) = (Some(old), 0.0);
    }

    /// While one level passes into another, the picture that goes and the one that comes.
    pub(crate) fn passage(&self, pane: usize) -> Option<[Layer<'_>; 2]> {
        let (old, new) = (self.playback.previous.as_ref()?, self.drawn.as_ref()?);
        let passage =
            self.levels.passage.as_ref().filter(|it| it.from.as_ptr() == Arc::as_ptr(old))?;
        let t = self.playback.t;
        let swollen = |pose: Pose, power: f64| {
            pose.zoomed(pose.zoom * passage.swell.powf(power), passage.around)
        };
        Some([
            Layer {
                picture: &old.panes.get(pane)?.picture,
                pose: swollen(passage.poses[pane], t),
                opacity: (1.0 - t).powi(2),
            },
            Layer {
                picture: &new.panes.get(pane)?.picture,
                pose: swollen(self.navigation.cameras[pane].pose, t - 1.0),
                opacity: t,
            },
        ])
    }
}

/// The pose at which the second picture has, at `around`, what the first had there.
fn held([from, to]: [&Picture; 2], pose: Pose, around: Vec2, zoom: f64) -> Pose {
    let point = pose.center + around / pose.zoom;
    // A line counts as its whole row.
    let place = |picture: &Picture, item: Item| {
        let rect = picture.rect_of(item)?;
        let (_, node) = picture.node_near(rect.center())?;
        Some(Rect { x0: node.x0, x1: node.x1, ..rect })
    };
    let hit = from.hit(point, pose.zoom).filter(|hit| hit.node.is_some());
    let item = hit.as_ref().and_then(|hit| hit.line).or_else(|| Some(from.node_near(point)?.0));
    let places = item.and_then(|item| {
        let block = Detail::part_of(item).map(|part| Subject::Block(part.head).into());
        place(from, item).zip(place(to, block.unwrap_or(item)))
    });
    let (old, new) = places.unwrap_or((from.bounds(), to.bounds()));
    let near = Point::new(point.x.max(old.x0).min(old.x1), point.y.max(old.y0).min(old.y1));
    let share =
        |at: f64, start: f64, length: f64| ((at - start) / length.max(1.0)).clamp(0.02, 0.98);
    let there = Point::new(
        new.x0 + share(near.x, old.x0, old.width()) * new.width(),
        new.y0 + share(near.y, old.y0, old.height()) * new.height(),
    );
    // Beside a node, it is the nearest point of that which stays.
    let offset = if hit.is_some() { around } else { (near - pose.center) * pose.zoom };
    Pose { center: there - offset / zoom, zoom }
}
