//! The picture of an exercise, and a camera that keeps it large enough to read.

use std::sync::Arc;

use cfgscope_diagram::measure::is_readable;
use cfgscope_diagram::{Item, Picture, Theme};
use cfgscope_scene::Room;
use kurbo::Point;

use super::Attempt;
use crate::state::{Camera, Error, Job, Move, Navigate, Pose, Workers};

/// In seconds.
const ANIMATION: f64 = 0.5;

#[derive(Default)]
pub(crate) struct BoardCanvas {
    pub picture: Option<Arc<Picture>>,
    /// What the animation starts from, and how far it is from 0 to 1.
    pub previous: Option<(Arc<Picture>, f64)>,
    pub camera: Camera,
    /// How much the whole window is enlarged, which lets a picture be smaller in it.
    pub(super) magnification: f64,
    /// Whether the learner has moved the camera since it was last fitted.
    is_steered: bool,
    /// By the view's position.
    drawing: Job<(usize, Theme, Room), Picture>,
}

impl BoardCanvas {
    /// An empty one, as large as the one before.
    pub(super) fn after(old: Option<Self>) -> Self {
        let mut canvas = Self::default();
        old.iter().for_each(|old| canvas.camera.apply(Move::Resize(old.camera.size())));
        canvas
    }

    pub(crate) fn is_moving(&self) -> bool {
        self.previous.is_some() || self.camera.is_gliding()
    }

    #[cfg(test)]
    pub(crate) fn is_working(&self) -> bool {
        self.drawing.is_running()
    }

    pub(crate) fn navigate(&mut self, navigate: &Navigate) {
        match (navigate, &self.picture) {
            (Navigate::Camera { pane: 0, motion }, _) => {
                self.is_steered |= !matches!(motion, Move::Resize(_));
                self.camera.apply(*motion);
            }
            (Navigate::Fit, Some(picture)) => {
                self.is_steered = false;
                self.camera.fit(picture.bounds());
            }
            _ => {}
        }
    }

    pub(super) fn reveal(&mut self, items: impl IntoIterator<Item = Item>) {
        if let Some(picture) = self.picture.as_ref().filter(|_| !self.camera.is_fitted()) {
            self.camera.reveal_most(items.into_iter().filter_map(|item| picture.rect_of(item)));
        }
    }

    /// Shows a picture that has arrived, and starts on the next if that one is out of date.
    pub(super) fn work(
        &mut self,
        attempt: &Attempt,
        theme: Theme,
        workers: &Workers,
    ) -> Result<(), Error> {
        if let Some(picture) = self.drawing.poll().transpose()? {
            self.show(Arc::new(picture));
            self.reveal(attempt.sights());
        }
        let room = (self.camera.room() * self.magnification).into();
        let key = (attempt.view.position, theme, room);
        if self.drawing.key() != Some(&key) && !self.drawing.is_running() {
            let view = attempt.view.clone();
            self.drawing.start(key, workers, move |_| Ok(view.picture(theme, room)));
        }
        Ok(())
    }

    pub(super) fn animate(&mut self, seconds: f64, is_reduced: bool) {
        if is_reduced {
            self.camera.arrive()
        } else {
            self.camera.tick(seconds)
        }
        self.previous.iter_mut().for_each(|(_, t)| *t += seconds / ANIMATION);
        self.previous.take_if(|(_, t)| is_reduced || *t >= 1.0);
    }

    fn show(&mut self, picture: Arc<Picture>) {
        let old = self.picture.replace(picture.clone());
        let (camera, bounds) = (&mut self.camera, picture.bounds());
        let shift = old.as_ref().filter(|_| !camera.is_fitted()).and_then(|old| {
            let (item, was) = old.node_near(camera.destination().center)?;
            Some(picture.rect_of(item)?.origin() - was.origin())
        });
        let fits = is_readable(bounds.size(), camera.room() * self.magnification);
        match shift {
            Some(shift) if self.is_steered || !fits => camera.follow(shift),
            _ if fits => camera.fit(bounds),
            _ => {
                let top = picture.layout.nodes.first().map_or(bounds.center(), |it| it.center());
                let zoom = 1.0 / self.magnification;
                let center = Point::new(top.x, bounds.y0 + camera.room().height / zoom / 2.0);
                camera.glide(Pose { center, zoom });
            }
        }
        let old = old.filter(|old| old.diagram().position < picture.diagram().position);
        if old.is_none() {
            camera.arrive();
        }
        self.previous = old.map(|old| (old, 0.0));
    }
}
