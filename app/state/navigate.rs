//! Selecting things and going to them.

use cfgscope_check::Finding;
use cfgscope_diagram::{Item, Picture};
use cfgscope_ir::Name;
use cfgscope_passes::{Damage, Pass};

use super::session::CameraAim;
use super::{Camera, Navigate, Session, Waker};
use crate::document::Symptom;
use crate::view::tabs::PassTab;
use crate::view::{LAST_STEP, Mode, PreparedView};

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
            Navigate::TraceFinding(finding) => match self.damage.of(&finding) {
                Some(&Damage { pass, options, step, .. }) => {
                    self.set_mode(PassTab { pass, options }.into());
                    (self.view.step, self.playback.is_playing) = (step, false);
                }
                None => self.traced = Some(finding),
            },
            Navigate::Fit => self.with_cameras(|camera, picture| camera.fit(picture.bounds())),
            Navigate::Camera { pane, motion } => self.cameras[pane].apply(motion),
        }
    }

    pub(super) fn with_cameras(&mut self, mut act: impl FnMut(&mut Camera, &Picture)) {
        let panes = self.drawn.iter().flat_map(|drawn| &drawn.panes);
        self.cameras.iter_mut().zip(panes).for_each(|(camera, pane)| act(camera, &pane.picture));
    }

    fn select(&mut self, item: Option<Item>) {
        self.selection = item;
        let symbol = item.and_then(|item| self.prepared()?.symbol(item));
        if let Some(mode) = symbol.and_then(|symbol| self.view.mode.choosing(&symbol)) {
            // The chain is marked on the result of the walk.
            (self.view.mode, self.view.step, self.aim) =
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
            self.set_mode(Mode::of_pass(Pass::default()));
            self.show_function(name);
        } else if let Item::Fold(index) = item {
            self.view
                .appearance
                .folds
                .extract_if(.., |fold| drawn.request.appearance.folds.get(index) == Some(fold))
                .for_each(drop);
            self.selection = None;
        } else if let Some([from, to]) = drawn.picture().ends_of(item) {
            // Go to whichever end is out of sight.
            let view = self.cameras[drawn.main].visible();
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

    /// Starts the search for a finding's first version, once the prepared view is there.
    pub(super) fn trace_finding(&mut self, waker: &Waker) {
        let Some(prepared) = self.prepared().cloned() else { return };
        let Some(finding) = self.traced.take().filter(|_| prepared.has_versions()) else { return };
        let step = self.view.step;
        self.tracing.start((), waker, move |progress| {
            Ok(first_appearance(&prepared, step, &finding, || progress.is_cancelled())
                .unwrap_or(step))
        });
    }
}

/// The first version before `step` that has a finding like this one, which is of that step.
fn first_appearance(
    prepared: &PreparedView,
    step: usize,
    finding: &Finding,
    is_cancelled: impl Fn() -> bool,
) -> Option<usize> {
    let trace = prepared.trace()?;
    let symptom = |step: usize, finding: &Finding| Symptom::of(finding, &trace.step(step).function);
    let wanted = symptom(step, finding);
    let has_it =
        |step: &usize| prepared.findings(*step).iter().any(|other| symptom(*step, other) == wanted);
    (0..step).take_while(|_| !is_cancelled()).find(has_it)
}
