//! How much of a function the window shows: what the user has chosen, or else what suits the canvas.

use cfgscope_analysis::PartId;
use cfgscope_ir::BlockId;
use cfgscope_scene::{Detail, Level, Options, Room, Scene};

use super::{Appearance, NamedIn, Names};

/// A function is small if it has no more blocks than this, and all its code fits at this zoom.
const SMALL_BLOCKS: usize = 40;
const SMALL_ZOOM: f64 = 0.5;
/// Outside an outline, no more subjects than this are drawn in full.
const SUBJECT_LIMIT: usize = 8;

/// A part of the outline that the user has opened or closed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PartChoice {
    /// With `rank`, as in a [`PartId`].
    pub block: String,
    pub version: NamedIn,
    pub rank: usize,
    pub is_open: bool,
}

impl PartChoice {
    fn part(&self, names: Names<'_>) -> Option<PartId> {
        Some(PartId { head: names.blocks(&[&self.block], self.version).pop()?, rank: self.rank })
    }
}

impl Appearance {
    pub(crate) fn choose_part(&mut self, names: Names<'_>, part: PartId, is_open: bool) {
        let (version, home) = names.home_of(&[part.head]);
        let block = home.block(part.head).name.raw().into_owned();
        self.parts.retain(|choice| choice.part(names) != Some(part));
        self.parts.push(PartChoice { block, version, rank: part.rank, is_open });
    }

    /// One detail for some pictures of a scene. `names` is for the step that is the main one.
    pub(crate) fn detail(
        &self,
        scene: &Scene,
        names: Names<'_>,
        pictures: &[(usize, Options)],
        room: Room,
        subjects: &[BlockId],
    ) -> Detail {
        let mut detail = match self.level {
            None => scene.fit_bare(pictures, room, subjects),
            Some(Level::Outline) => scene.fit_outline(pictures, room, subjects),
            Some(Level::Code) => Detail::default(),
            Some(level) => {
                let shown = subjects.iter().take(SUBJECT_LIMIT).map(|&it| (it, Level::Code));
                Detail { shown: shown.collect(), ..Detail::at(level) }
            }
        };
        let is_outline = detail.level == Level::Outline;
        for choice in self.parts.iter().filter(|_| is_outline) {
            let parts = scene.parts(names.step);
            let Some(part) = choice.part(names).and_then(|id| parts.find(id)) else { continue };
            if choice.is_open {
                let outward = std::iter::successors(Some(part), |&it| parts[it].parent);
                detail.open.extend(outward.map(|it| parts[it].id));
            } else {
                detail.open.remove(&parts[part].id);
            }
        }
        detail
    }
}

/// Whether all of a function's code can be taken in at once, so that it needs no levels. The answer
/// holds for a whole trace, unless there is a focus.
pub(crate) fn is_small(scene: &Scene, step: usize, options: &Options, room: Room) -> bool {
    let steps = if options.focus.is_some() { [step; 2] } else { [0, scene.trace().last_index()] };
    let folded: usize = options.folds.iter().map(|fold| fold.blocks.len()).sum();
    let plain = Options { annotations: Default::default(), ..options.clone() };
    let is_few = |&step: &usize| {
        options.focus.is_some()
            || scene.trace().step(step).function.block_count() <= SMALL_BLOCKS + folded
    };
    let fits = |&step: &usize| {
        let (size, room) = (scene.picture(step, &plain).bounds().size() * SMALL_ZOOM, room.size());
        size.width <= room.width && size.height <= room.height
    };
    // Masks are worth more than code that is too small to read.
    !scene.has_masks() && steps.iter().all(is_few) && steps.iter().all(fits)
}
