//! Selecting things and going to them.

use cfgscope_check::Finding;
use cfgscope_diagram::{Item, Picture};
use cfgscope_ir::Name;
use cfgscope_passes::{Damage, Pass};
use cfgscope_scene::Detail;

use super::bookmarks::Bookmarks;
use super::jumps::{Jump, Viewpoint};
use super::{Camera, Navigate, Pose, Session};
use crate::view::tabs::PassTab;
use crate::view::{LAST_STEP, Mode};

/// Where the user is in the picture, and the ways back.
#[derive(Default)]
pub(crate) struct Navigation {
    /// One per pane.
    pub cameras: [Camera; 2],
    /// What the camera does when the next picture arrives.
    pub(super) aim: Option<CameraAim>,
    /// One for each jump that can be taken back.
    pub jumps: Vec<Jump>,
    pub(super) bookmarks: Bookmarks,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum CameraAim {
    Afresh,
    At(Pose),
    Toward(Item),
    /// The same, but without having it drawn in full.
    Near(Item),
    Back(Viewpoint),
}

impl Session {
    pub(super) fn navigate(&mut self, navigate: Navigate) {
        match navigate {
            Navigate::Select(item) => self.select(item),
            Navigate::JumpTo(item) => self.jump_to(item),
            Navigate::Back => self.go_back(),
            Navigate::StepMatch(stride) => self.search.step(stride),
            Navigate::GoToMatch(index) => {
                self.search.choose(index).into_iter().for_each(|item| self.jump_to(item))
            }
            Navigate::Activate(item) => self.activate(item),
            Navigate::ShowFinding(finding) => self.show_finding(&finding),
            Navigate::TraceFinding(finding) => match self.analyses.damage.of(&finding) {
                Some(&Damage { pass, options, step, .. }) => {
                    self.set_mode(PassTab { pass, options }.into());
                    (self.view.step, self.playback.is_playing) = (step, false);
                }
                None => self.analyses.origin.seek(finding),
            },
            Navigate::FindCulprit => self.analyses.culprits.seek(),
            Navigate::ShowStep { mode, step } => {
                self.set_mode(mode);
                self.view.step = step;
            }
            Navigate::Fit => self.fit(),
            Navigate::SetLevel(level) => self.set_level(level),
            Navigate::Camera { pane, motion } => self.move_camera(pane, motion),
        }
    }

    pub(super) fn with_cameras(&mut self, mut act: impl FnMut(&mut Camera, &Picture)) {
        let panes = self.drawn.iter().flat_map(|drawn| &drawn.panes);
        self.navigation
            .cameras
            .iter_mut()
            .zip(panes)
            .for_each(|(camera, pane)| act(camera, &pane.picture));
    }

    fn select(&mut self, item: Option<Item>) {
        (self.selection, self.given_selection) = (item, None);
        self.levels.sought.take_if(|_| item.is_none());
        let symbol = item.and_then(|item| self.prepared()?.symbol(item));
        if let Some(mode) = symbol.and_then(|symbol| self.view.mode.choosing(&symbol)) {
            // The chain is marked on the result of the walk.
            (self.view.mode, self.view.step, self.navigation.aim) =
                (mode, LAST_STEP, item.map(CameraAim::Toward));
        }
    }

    fn activate(&mut self, item: Item) {
        let Some(drawn) = self.drawn.clone() else { return };
        let is_function =
            |name: &Name| self.document.functions().iter().any(|function| function.name == *name);
        if let Some(name) =
            drawn.request.prepared.symbol(item).map(|raw| Name::named(&raw)).filter(is_function)
        {
            let module = &self.document.source().module;
            let pass = Pass::suited_to(module, module.global(&name).into_iter());
            self.set_mode(Mode::of_pass(pass));
            self.show_function(name);
        } else if let Some(part) = Detail::part_of(item) {
            self.toggle_part(part);
        } else if let Item::Fold(index) = item {
            self.view
                .appearance
                .folds
                .extract_if(.., |fold| drawn.request.appearance.folds.get(index) == Some(fold))
                .for_each(drop);
            self.selection = None;
        } else if let Some([from, to]) = drawn.picture().ends_of(item) {
            // Go to whichever end is out of sight.
            let view = self.navigation.cameras[drawn.main].visible();
            let is_seen =
                |end| drawn.picture().rect_of(end).is_some_and(|rect| rect.overlaps(view));
            self.jump_to(if is_seen(to) && !is_seen(from) { from } else { to });
        } else {
            self.jump_to(item);
        }
    }

    fn show_finding(&mut self, finding: &Finding) {
        let Some(item) =
            finding.subjects.first().copied().or(finding.block.map(Into::into)).map(Item::from)
        else {
            return;
        };
        if self.view.step == 0 || self.prepared().is_some_and(|prepared| prepared.has_versions()) {
            self.jump_to(item);
        } else {
            self.jump_to_input(item);
        }
    }
}
