//! Jumps, and the way back from them.

use cfgscope_diagram::{Item, Picture};
use kurbo::Point;

use super::session::Aim;
use super::{Pose, Session};
use crate::view::{Focus, Fold};

/// What a jump left behind.
pub(crate) struct Departure {
    vantage: Vantage,
    selection: Option<Item>,
    /// The step, if the jump went to another.
    step: Option<usize>,
    /// The focus, if the jump moved it.
    focus: Option<Focus>,
    /// The folds that the jump opened.
    folds: Vec<Fold>,
}

/// A pose that can be found again after the layout has changed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vantage {
    pose: Pose,
    /// The nearest node, and where its corner was.
    landmark: Option<(Item, Point)>,
}

impl Vantage {
    fn of(pose: Pose, picture: &Picture) -> Self {
        let landmark = picture.node_near(pose.center).map(|(item, rect)| (item, rect.origin()));
        Self { pose, landmark }
    }

    pub(super) fn pose_in(self, picture: &Picture) -> Pose {
        let shift =
            self.landmark.and_then(|(item, was)| Some(picture.rect_of(item)?.origin() - was));
        Pose { center: self.pose.center + shift.unwrap_or_default(), ..self.pose }
    }
}

impl Session {
    /// Opens a fold that hides the item, and moves a focus that leaves it out.
    pub(super) fn jump_to(&mut self, item: Item) {
        let Some(shot) = self.shot.clone().filter(|_| !self.is_shot_outdated()) else { return };
        let (picture, look) = (shot.picture(), &mut self.view.look);
        let block = shot.function().and_then(|it| Some(it.block(item.subject()?.block(it)?)));
        let place = block.and_then(|block| picture.rect_of(Item::Subject(block.id.into())));
        let hides_it = |index| place.is_some() && picture.rect_of(Item::Fold(index)) == place;
        let hiding = shot.order.look.folds.iter().zip(0..).find(|(_, index)| hides_it(*index));
        let folds: Vec<_> =
            look.folds.extract_if(.., |fold| hiding.is_some_and(|it| it.0 == fold)).collect();
        let stage = &shot.order.stage;
        let focus = match (&mut look.focus, block, stage.trace()) {
            (Some(focus), Some(block), Some(trace)) if place.is_none() => {
                let moved = Focus::on(stage.names(trace, shot.order.step), block.id, focus.radius);
                Some(std::mem::replace(focus, moved))
            }
            _ => None,
        };
        // The next picture may have it elsewhere: unfolded, in focus, or no longer elided.
        if *look != shot.order.look || (block.is_some() && item.subject() != shot.order.selection) {
            self.aim = Some(Aim::Toward(item));
        }
        let vantage = Vantage::of(self.cameras[shot.main].destination(), picture);
        let selection = self.selection.replace(item);
        self.trail.push(Departure { vantage, selection, step: None, focus, folds });
        self.with_cameras(|camera, picture| {
            picture.rect_of(item).into_iter().for_each(|target| camera.go_to(target))
        });
    }

    /// Jumps to something in the pass's input, from a later step.
    pub(super) fn jump_to_input(&mut self, item: Item) {
        let Some(shot) = &self.shot else { return };
        let vantage = Vantage::of(self.cameras[shot.main].destination(), shot.picture());
        let (selection, step) = (self.selection.replace(item), Some(self.view.step));
        self.trail.push(Departure { vantage, selection, step, focus: None, folds: Vec::new() });
        (self.view.step, self.aim) = (0, Some(Aim::Toward(item)));
    }

    pub(super) fn go_back(&mut self) {
        let Some(Departure { vantage, selection, step, focus, folds }) = self.trail.pop() else {
            return;
        };
        self.view.step = step.unwrap_or(self.view.step);
        let look = &mut self.view.look;
        if look.focus.is_some() && focus.is_some() {
            look.focus = focus;
        }
        look.folds.retain(|fold| !folds.contains(fold));
        look.folds.extend(folds);
        (self.selection, self.aim) = (selection, None);
        match &self.shot {
            Some(shot) if shot.order.look == *look && step.is_none() => {
                self.cameras[shot.main].glide(vantage.pose_in(shot.picture()));
            }
            _ => self.aim = Some(Aim::Back(vantage)),
        }
    }
}
