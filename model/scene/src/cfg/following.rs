//! The frames of a sequence in a given room, each drawn around its own subject.

use std::sync::Arc;

use cfgscope_diagram::{Picture, measure};
use cfgscope_ir::BlockId;

use super::{Detail, Level, Options, Room, Scene};

/// Only a function with no more blocks than this may fit whole.
const WHOLE_LIMIT: usize = 48;

impl Scene {
    /// The pictures of these steps with these options. What is shown stays as it is from frame to
    /// frame, for as long as it has the step's main subject and fits.
    pub fn following(&self, frames: &[(usize, Options)], room: Room) -> Vec<Arc<Picture>> {
        let draw = |(step, options): &(usize, Options), detail: &Detail| {
            self.picture(*step, &Options { detail: detail.clone(), ..options.clone() })
        };
        let fits =
            |picture: &Arc<Picture>| measure::is_readable(picture.bounds().size(), room.size());
        let is_small =
            |it: &(usize, Options)| self.trace.step(it.0).function.block_count() <= WHOLE_LIMIT;
        if frames.iter().all(is_small) {
            let whole = Some(self.fit(frames, room, &[])).filter(|it| it.level > Level::Summary);
            if let Some(detail) = whole {
                return frames.iter().map(|frame| draw(frame, &detail)).collect();
            }
        }
        let mut latest: Option<Detail> = None;
        let pictures = frames.iter().map(|frame| {
            let subjects = self.subject_blocks(frame.0, &frame.1);
            let has_subject = |it: &&Detail| match self.has_masks() {
                true => it.draws_all(&subjects),
                false => subjects.first().is_none_or(|&main| it.level_of(main) > Level::Summary),
            };
            let kept = latest.as_ref().filter(has_subject).map(|it| draw(frame, it)).filter(fits);
            kept.unwrap_or_else(|| {
                let fit = |frames: &[(usize, Options)], it: &[BlockId]| self.fit(frames, room, it);
                let alone = std::slice::from_ref(frame);
                let detail = match self.has_masks() {
                    true => self.steady_detail(frame.0, alone, &subjects, fit),
                    false => fit(alone, &subjects),
                };
                draw(frame, latest.insert(detail))
            })
        });
        pictures.collect()
    }
}
