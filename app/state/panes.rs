//! Which pictures a step has in the window, and how much each of them shows.

use cfgscope_ir::BlockId;
use cfgscope_scene::{Changes, Detail, Level, Options, Scene};

use super::drawn::{DrawRequest, Pane};
use crate::view::{Split, is_small};

pub(super) struct Plan<'a> {
    /// One, or two from left to right.
    panes: Vec<PanePlan<'a>>,
    /// The pane that shows the step itself.
    main: usize,
    /// That pane's.
    pub detail: Detail,
    pub is_small: bool,
}

struct PanePlan<'a> {
    title: &'a str,
    scene: &'a Scene,
    step: usize,
    options: Options,
}

impl<'a> Plan<'a> {
    /// The options are those of the request's step. Panes of one scene share their detail.
    pub(super) fn new(request: &'a DrawRequest, scene: &'a Scene, options: &Options) -> Self {
        let (mut panes, main) = pane_plans(request, scene, options);
        let is_small = is_small(scene, request.step, options, request.room);
        if !is_small || request.appearance.level.is_some() || request.essentials.is_some() {
            for sharing in panes.chunk_by_mut(|a, b| std::ptr::eq(a.scene, b.scene)) {
                let detail = shared_detail(request, sharing);
                sharing.iter_mut().for_each(|pane| pane.options.detail = detail.clone());
            }
        }
        let detail = panes[main].options.detail.clone();
        let is_small = is_small && (request.essentials.is_none() || detail.level == Level::Code);
        Self { detail, panes, main, is_small }
    }

    /// The panes, with these options' annotations in the main one, and which that is.
    pub(super) fn panes(&self, options: &Options) -> (Vec<Pane>, usize) {
        let panes = self.panes.iter().enumerate().map(|(index, pane)| {
            let annotations =
                if index == self.main { options } else { &pane.options }.annotations.clone();
            let options = Options { annotations, ..pane.options.clone() };
            Pane { title: pane.title.to_owned(), picture: pane.scene.picture(pane.step, &options) }
        });
        (panes.collect(), self.main)
    }
}

fn shared_detail(request: &DrawRequest, panes: &[PanePlan<'_>]) -> Detail {
    let (scene, step) = (panes[0].scene, request.step.min(panes[0].scene.trace().last_index()));
    let function = &scene.trace().step(step).function;
    let sought = request.sought.filter(|it| it.0 == step).and_then(|it| it.1.block(function));
    let mut subjects = Vec::from_iter(sought);
    // At a level that the user has chosen, a wave opens no block as it goes.
    let stands_still = scene.has_masks() && request.appearance.level > Some(Level::Outline);
    if let Some(own) = panes.iter().rfind(|pane| pane.step == request.step && !stands_still) {
        let blocks = scene.subject_blocks(step, &own.options);
        subjects.extend(blocks.into_iter().filter(|&block| Some(block) != sought));
    }
    let mut pictures = Vec::from_iter(panes.iter().map(|pane| (pane.step, pane.options.clone())));
    if let Some(essentials) = request.all_essentials() {
        if request.appearance.level.is_none() {
            pictures.sort_by_key(|(step, _)| *step == request.step);
            return essentials.detail(scene, &pictures, request.room);
        }
        let first = essentials.blocks(function);
        subjects.retain(|block| !first.contains(block));
        subjects.splice(0..0, first);
    }
    let names = request.prepared.names(scene.trace(), step);
    let choose = |pictures: &[(usize, Options)], subjects: &[BlockId]| {
        request.appearance.detail(scene, names, pictures, request.room, subjects)
    };
    match stands_still {
        true => choose(&pictures, &subjects),
        false => scene.steady_detail(step, &pictures, &subjects, choose),
    }
}

fn pane_plans<'a>(
    request: &'a DrawRequest,
    scene: &'a Scene,
    options: &Options,
) -> (Vec<PanePlan<'a>>, usize) {
    let step = request.step;
    let pane = |title, step, options| PanePlan { title, scene, step, options };
    let own = |title| pane(title, step, options.clone());
    let other = |title, step, changes| {
        pane(title, step, Options { changes, ..request.options(scene, step) })
    };
    let beside_earlier = |title, earlier| {
        let marked = Options { changes: Changes::Since(earlier), ..options.clone() };
        (vec![other(title, earlier, Changes::Until(step)), pane("This step", step, marked)], 1)
    };
    match (request.split, &request.prepared.rival) {
        (Split::PreviousStep, _) => beside_earlier("Before", step.saturating_sub(1)),
        (Split::Input, _) => beside_earlier("Input", 0),
        (Split::Result, _) => {
            let result = other("Result", request.prepared.last_step(), Changes::Since(step));
            (vec![own("This step"), result], 0)
        }
        (Split::Plain, _) => {
            let plain = Options { theme: request.theme, ..Options::default() };
            (vec![own("This view"), pane("Plain", step, plain)], 0)
        }
        (Split::Rival, Some(rival)) => {
            let (title, scene) = (rival.titles[1], &rival.scene);
            // A lesson's words compare the two sides, so those must be doing the same thing.
            let step =
                if request.essentials.is_some() { request.prepared.rival_step(step) } else { step };
            let options = request.options(scene, step);
            (vec![own(rival.titles[0]), PanePlan { title, scene, step, options }], 0)
        }
        (Split::Off | Split::Rival | Split::Changes | Split::AllChanges, _) => (vec![own("")], 0),
    }
}
