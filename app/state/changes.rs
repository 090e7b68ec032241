//! Showing only what changed, one panel at a time.

use cfgscope_scene::{Detail, REVIEW_ROOM, Scene};

use super::drawn::Pane;
use super::navigate::CameraAim;
use super::{DrawnStep, Session, Split};

/// A panel of the changes, and how many there are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ShownChange {
    pub index: usize,
    pub count: usize,
    pub summary: String,
}

/// The panel that is asked for. At any other step it is the first.
#[derive(Clone, Copy, Default)]
pub(super) struct ChosenChange {
    step: usize,
    /// Any number past the end means the last.
    index: usize,
}

impl ChosenChange {
    pub(super) fn at(self, step: usize) -> usize {
        if step == self.step { self.index } else { 0 }
    }
}

impl DrawnStep {
    /// Puts a panel in the place of the whole picture, if that is asked for and there is one.
    pub(super) fn show_change(&mut self, scene: &Scene) {
        let request = &self.request;
        let Some(since) = request.split.changes_since(request.step) else { return };
        let (steps, appearance) = ([since, request.step], &request.appearance);
        let options =
            request.prepared.change_options(scene, steps, appearance, request.theme, None);
        let panels = scene.changes(since, request.step, &options, REVIEW_ROOM);
        let count = panels.pictures.len();
        let index = request.change.min(count.saturating_sub(1));
        if let Some(picture) = panels.pictures.get(index).cloned() {
            self.subjects.clone_from(&picture.diagram().subjects);
            self.panes = vec![Pane { title: String::new(), picture }];
            // A panel has no levels of detail.
            (self.detail, self.is_small) = (Detail::default(), true);
            (self.selected_part, self.part_around) = (None, None);
        }
        self.change = Some(ShownChange { index, count, summary: panels.summary });
    }
}

impl Session {
    /// Goes to the next panel or the one before. If there is none it gives false, and the step
    /// that comes next starts at its nearer end.
    pub(super) fn turn_change(&mut self, stride: isize, next_step: usize) -> bool {
        let step = self.view.step;
        let drawn = self.drawn.as_ref().filter(|drawn| drawn.request.step == step);
        let Some(&ShownChange { count, .. }) = drawn.and_then(|it| it.change.as_ref()) else {
            return false;
        };
        let index = self.change.at(step).min(count.saturating_sub(1));
        let turned = index.checked_add_signed(stride).filter(|&it| it < count);
        let stays = self.split == Split::AllChanges && count > 0;
        self.change = match turned {
            Some(index) => ChosenChange { step, index },
            None if stays || next_step == step => return true,
            None => {
                ChosenChange { step: next_step, index: if stride < 0 { usize::MAX } else { 0 } }
            }
        };
        self.navigation.aim = Some(CameraAim::Afresh);
        turned.is_some()
    }
}
