//! Jumps, and the way back from them.

use cfgscope_annotations::Subject;
use cfgscope_diagram::{Item, Picture};
use kurbo::Point;

use super::navigate::CameraAim;
use super::{Camera, Pose, Session};
use crate::view::{Focus, NamedFold};

/// What a jump left behind.
pub(crate) struct Jump {
    viewpoint: Viewpoint,
    selection: Option<Item>,
    /// The step, if the jump went to another.
    step: Option<usize>,
    /// The focus, if the jump moved it.
    focus: Option<Focus>,
    /// What was drawn in full for an earlier jump.
    sought: Option<(usize, Subject)>,
    /// The folds that the jump opened.
    folds: Vec<NamedFold>,
}

/// A pose that can be found again after the layout has changed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Viewpoint {
    pose: Pose,
    is_fitted: bool,
    /// The nearest node, and where its corner was.
    landmark: Option<(Item, Point)>,
}

impl Viewpoint {
    fn of(camera: &Camera, picture: &Picture) -> Self {
        let pose = camera.destination();
        let landmark = picture.node_near(pose.center).map(|(item, rect)| (item, rect.origin()));
        Self { pose, is_fitted: camera.is_fitted(), landmark }
    }

    pub(super) fn restore(self, camera: &mut Camera, picture: &Picture) {
        if self.is_fitted {
            return camera.fit(picture.bounds());
        }
        let shift =
            self.landmark.and_then(|(item, was)| Some(picture.rect_of(item)?.origin() - was));
        camera.glide(Pose { center: self.pose.center + shift.unwrap_or_default(), ..self.pose });
    }
}

impl Session {
    /// Opens a fold that hides the item, and moves a focus that leaves it out.
    pub(super) fn jump_to(&mut self, item: Item) {
        let Some(drawn) = self.drawn.clone().filter(|_| !self.is_drawn_outdated()) else { return };
        let (picture, appearance) = (drawn.picture(), &mut self.view.appearance);
        let block = drawn.function().and_then(|it| Some(it.block(item.subject()?.block(it)?)));
        let place = block.and_then(|block| picture.rect_of(Item::Subject(block.id.into())));
        let hides_it = |index| place.is_some() && picture.rect_of(Item::Fold(index)) == place;
        let hiding =
            drawn.request.appearance.folds.iter().zip(0..).find(|(_, index)| hides_it(*index));
        let folds: Vec<_> =
            appearance.folds.extract_if(.., |fold| hiding.is_some_and(|it| it.0 == fold)).collect();
        let prepared = &drawn.request.prepared;
        let focus = match (&mut appearance.focus, block, prepared.trace()) {
            (Some(focus), Some(block), Some(trace)) if place.is_none() => {
                let moved =
                    Focus::on(prepared.names(trace, drawn.request.step), block.id, focus.radius);
                Some(std::mem::replace(focus, moved))
            }
            _ => None,
        };
        // The next picture may have it elsewhere: unfolded, in focus, or no longer elided.
        if *appearance != drawn.request.appearance
            || (block.is_some() && item.subject() != drawn.request.selection)
            || (block.is_some()
                && item.subject().map(|it| (self.view.step, it)) != drawn.request.sought)
        {
            self.navigation.aim = Some(CameraAim::Toward(item));
        }
        let viewpoint = Viewpoint::of(&self.navigation.cameras[drawn.main], picture);
        let selection = self.selection.replace(item);
        self.navigation.jumps.push(Jump {
            viewpoint,
            selection,
            step: None,
            focus,
            sought: self.levels.sought,
            folds,
        });
        self.with_cameras(|camera, picture| {
            picture.rect_of(item).into_iter().for_each(|target| camera.go_to(target))
        });
    }

    /// Jumps to something in the pass's input, from a later step.
    pub(super) fn jump_to_input(&mut self, item: Item) {
        let Some(drawn) = &self.drawn else { return };
        let viewpoint = Viewpoint::of(&self.navigation.cameras[drawn.main], drawn.picture());
        let (selection, step) = (self.selection.replace(item), Some(self.view.step));
        self.navigation.jumps.push(Jump {
            viewpoint,
            selection,
            step,
            focus: None,
            sought: self.levels.sought,
            folds: Vec::new(),
        });
        (self.view.step, self.navigation.aim) = (0, Some(CameraAim::Toward(item)));
    }

    pub(super) fn go_back(&mut self) {
        let Some(Jump { viewpoint, selection, step, focus, sought, folds }) =
            self.navigation.jumps.pop()
        else {
            return;
        };
        (self.view.step, self.levels.sought) = (step.unwrap_or(self.view.step), sought);
        let appearance = &mut self.view.appearance;
        if appearance.focus.is_some() && focus.is_some() {
            appearance.focus = focus;
        }
        appearance.folds.retain(|fold| !folds.contains(fold));
        appearance.folds.extend(folds);
        (self.selection, self.navigation.aim) = (selection, None);
        match &self.drawn {
            Some(drawn)
                if drawn.request.appearance == *appearance
                    && step.is_none()
                    && drawn.request.sought == sought =>
            {
                viewpoint.restore(&mut self.navigation.cameras[drawn.main], drawn.picture());
            }
            _ => self.navigation.aim = Some(CameraAim::Back(viewpoint)),
        }
    }
}
