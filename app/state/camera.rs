//! What part of a picture a canvas shows.

use kurbo::{Point, Rect, Size, Vec2};

const MIN_ZOOM: f64 = 1e-5;
const MAX_ZOOM: f64 = 4.0;
/// Fitting a small graph stops here, before its text looks shouted.
const MAX_FIT_ZOOM: f64 = 1.35;
/// A graph that would fit only below this zoom opens at its entry instead.
const MIN_OPENING_ZOOM: f64 = 0.2;
const READING_ZOOM: f64 = 0.85;
/// In pixels.
const MARGIN: f64 = 12.0;
const ROOM_STEP: f64 = 8.0;
/// The most that the minimap covers of the bottom right corner, in pixels, margin included.
pub(crate) const MINIMAP_ROOM: Vec2 = Vec2::new(172.0, 212.0);
/// The share of the remaining way that is left after a second of gliding.
const GLIDE: f64 = 2e-4;
const FAR_SCREENS: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    /// In the picture.
    pub center: Point,
    /// Pixels per unit of the picture.
    pub zoom: f64,
}

impl Pose {
    /// At another zoom, with the same point at `around`, in pixels from the canvas's middle.
    pub(crate) fn zoomed(self, zoom: f64, around: Vec2) -> Self {
        Self { center: self.center + around / self.zoom - around / zoom, zoom }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Move {
    Resize(Size),
    /// In pixels.
    Pan(Vec2),
    /// `around` is in pixels from the canvas's middle.
    Zoom {
        factor: f64,
        around: Vec2,
    },
    CenterOn(Point),
}

#[derive(Clone, Debug)]
pub(crate) struct Camera {
    pub pose: Pose,
    goal: Option<Pose>,
    size: Size,
    /// The bounds to keep in view as the canvas and the picture change, until the user moves.
    fitted: Option<Rect>,
    /// The largest zoom that fitting may choose.
    pub fit_limit: f64,
}

impl Default for Camera {
    fn default() -> Self {
        let pose = Pose { center: Point::ZERO, zoom: 1.0 };
        Self {
            pose,
            goal: None,
            size: Size::new(800.0, 600.0),
            fitted: None,
            fit_limit: MAX_FIT_ZOOM,
        }
    }
}

impl Camera {
    pub(crate) fn size(&self) -> Size {
        self.size
    }

    /// The pixels that a fitted picture may take. It goes by steps, so that a slight resize lays
    /// nothing out again.
    pub(crate) fn room(&self) -> Size {
        let inner = self.size - Size::new(2.0 * MARGIN, 2.0 * MARGIN);
        (inner / ROOM_STEP).floor().max(Size::new(1.0, 1.0)) * ROOM_STEP
    }

    pub(crate) fn visible(&self) -> Rect {
        Rect::from_center_size(self.pose.center, self.size / self.pose.zoom)
    }

    pub(crate) fn is_gliding(&self) -> bool {
        self.goal.is_some()
    }

    pub(crate) fn is_fitted(&self) -> bool {
        self.fitted.is_some()
    }

    pub(crate) fn apply(&mut self, motion: Move) {
        let Pose { center, zoom } = self.pose;
        match motion {
            Move::Resize(size) => {
                self.size = Size::new(size.width.max(1.0), size.height.max(1.0));
                if let Some(bounds) = self.fitted {
                    self.fit(bounds);
                    self.arrive();
                }
            }
            Move::Pan(pixels) => self.jump(Pose { center: center - pixels / zoom, zoom }),
            Move::Zoom { factor, around } => {
                self.jump(self.pose.zoomed((zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM), around));
            }
            Move::CenterOn(center) => self.jump(Pose { center, zoom }),
        }
    }

    pub(crate) fn jump(&mut self, pose: Pose) {
        if pose.center.is_finite() && pose.zoom.is_finite() {
            self.pose = Pose { zoom: pose.zoom.clamp(MIN_ZOOM, MAX_ZOOM), ..pose };
            (self.goal, self.fitted) = (None, None);
        }
    }

    pub(crate) fn glide(&mut self, pose: Pose) {
        (self.goal, self.fitted) = (Some(pose), None);
    }

    pub(crate) fn fit(&mut self, bounds: Rect) {
        self.goal = Some(Pose { center: bounds.center(), zoom: self.zoom_to_fit(bounds) });
        self.fitted = Some(bounds);
    }

    /// The first sight of a picture: all of it if that shows anything, or else its start.
    pub(crate) fn open(&mut self, bounds: Rect, start: Option<Rect>) {
        match start.filter(|_| self.zoom_to_fit(bounds) < MIN_OPENING_ZOOM) {
            Some(start) => {
                let below = (self.size.height / 2.0 - MARGIN) / READING_ZOOM;
                self.glide(Pose {
                    center: Point::new(start.center().x, start.y0 + below),
                    zoom: READING_ZOOM,
                });
            }
            None => self.fit(bounds),
        }
        self.arrive();
    }

    /// Brings something to the middle, near enough to read.
    pub(crate) fn go_to(&mut self, target: Rect) {
        let is_readable = self.fitted.is_some_and(|bounds| self.zoom_to_fit(bounds) >= 0.6);
        if !is_readable {
            let zoom = self.destination().zoom.max(READING_ZOOM);
            let top =
                Rect { y1: target.y1.min(target.y0 + self.size.height * 0.8 / zoom), ..target };
            self.glide(Pose { center: top.center(), zoom });
        }
    }

    /// Goes to something, if all of the picture is in view only at less than this zoom.
    pub(crate) fn leave_fit_below(&mut self, zoom: f64, target: Rect) {
        if self.fitted.is_some_and(|bounds| self.zoom_to_fit(bounds) < zoom) {
            self.fitted = None;
            self.go_to(target);
        }
    }

    /// Moves as little as it takes to have something in view.
    pub(crate) fn reveal(&mut self, target: Rect) {
        let Pose { center, zoom } = self.destination();
        let view = Rect::from_center_size(center, self.size / zoom);
        let corner = Rect::from_points(
            (view.x1, view.y1),
            Point::new(view.x1, view.y1) - MINIMAP_ROOM / zoom,
        );
        if view.contains_rect(target) && !corner.overlaps(target) {
            return;
        }
        let margin = |room: f64, size: f64| ((room - size) / 2.0).clamp(0.02 * room, 0.15 * room);
        let inner = view.inflate(
            -margin(view.width(), target.width()),
            -margin(view.height(), target.height() + corner.height()),
        );
        let inner = Rect { y1: inner.y1.min(corner.y0), ..inner };
        // Of something larger than the view, its start matters more than its end.
        let shift = |low: f64, high: f64| low.min(high.max(0.0));
        let x = shift(target.x0 - inner.x0, target.x1 - inner.x1);
        let y = shift(target.y0 - inner.y0, target.y1 - inner.y1);
        self.glide(Pose { center: center + Vec2::new(x, y), zoom });
    }

    /// Reveals the first of these, with as many of the others as there is room for.
    pub(crate) fn reveal_most(&mut self, targets: impl IntoIterator<Item = Rect>) {
        let room = self.size * 0.96 / self.destination().zoom;
        let fits = |all: &Rect| all.width() <= room.width && all.height() <= room.height;
        let grow = |all: Rect, next| Some(all.union(next)).filter(fits).unwrap_or(all);
        targets.into_iter().reduce(grow).into_iter().for_each(|all| self.reveal(all));
    }

    /// Whether it is on its way to somewhere so far off that only a blur would be seen.
    pub(crate) fn is_going_far(&self) -> bool {
        let goal = self.destination();
        self.pose.center.distance(goal.center) * goal.zoom > FAR_SCREENS * self.size.max_side()
    }

    /// Moves along with the picture, so that what the user is looking at stays put.
    pub(crate) fn follow(&mut self, shift: Vec2) {
        let Pose { center, zoom } = self.destination();
        if shift.hypot() * zoom > 1.0 {
            self.glide(Pose { center: center + shift, zoom });
        }
    }

    pub(crate) fn arrive(&mut self) {
        self.pose = self.goal.take().unwrap_or(self.pose);
    }

    pub(crate) fn tick(&mut self, seconds: f64) {
        let Some(goal) = self.goal else { return };
        let t = 1.0 - GLIDE.powf(seconds);
        self.pose.center = self.pose.center.lerp(goal.center, t);
        self.pose.zoom *= (goal.zoom / self.pose.zoom).powf(t);
        if self.pose.center.distance(goal.center) * goal.zoom < 0.5
            && (goal.zoom / self.pose.zoom - 1.0).abs() < 2e-3
        {
            self.arrive();
        }
    }

    pub(crate) fn destination(&self) -> Pose {
        self.goal.unwrap_or(self.pose)
    }

    fn zoom_to_fit(&self, bounds: Rect) -> f64 {
        let room = |pixels: f64, units: f64| (pixels - 2.0 * MARGIN).max(1.0) / units.max(1.0);
        room(self.size.width, bounds.width())
            .min(room(self.size.height, bounds.height()))
            .clamp(MIN_ZOOM, self.fit_limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        let mut camera = Camera::default();
        let around = Vec2::new(120.0, -40.0);
        let under = |camera: &Camera| camera.pose.center + around / camera.pose.zoom;
        let before = under(&camera);
        camera.apply(Move::Zoom { factor: 1.7, around });
        assert!(under(&camera).distance(before) < 1e-9);
    }

    #[test]
    fn a_glide_ends_with_its_target_in_view() {
        let mut camera = Camera::default();
        let target = Rect::new(5000.0, -9000.0, 5200.0, -8900.0);
        camera.reveal(target);
        (0..200).for_each(|_| camera.tick(1.0 / 60.0));
        assert!(!camera.is_gliding() && camera.visible().contains_rect(target));
    }
}
