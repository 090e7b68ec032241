//! Which steps go into an export of many.

use std::sync::Arc;

use cfgscope_diagram::Picture;

use super::{Options, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequence {
    /// The input and the steps that change the function; every step, if none does.
    Filmstrip,
    Animation,
    Html,
}

impl Sequence {
    /// The most frames, and the most blocks in all of them together.
    pub fn limits(self) -> (usize, usize) {
        match self {
            Self::Filmstrip => (36, 4_000),
            Self::Animation => (80, 8_000),
            Self::Html => (400, 24_000),
        }
    }
}

impl Scene {
    /// The pictures of [`Self::steps_for`], all with the same options.
    pub fn frames(&self, sequence: Sequence, options: &Options) -> Vec<Arc<Picture>> {
        self.steps_for(sequence, options)
            .into_iter()
            .map(|step| self.picture(step, options))
            .collect()
    }

    /// The steps for an export. A trace past the sequence's limits keeps its first and last steps,
    /// and is sampled evenly between them, by preference at steps that change the function. With a
    /// focus, only the steps that concern it are sampled.
    pub fn steps_for(&self, sequence: Sequence, options: &Options) -> Vec<usize> {
        let (steps, last) = (self.trace.steps(), self.trace.last_index());
        let (frames, blocks) = sequence.limits();
        let largest = steps.iter().map(|step| step.function.block_count()).max().unwrap_or(0);
        let largest = if options.focus.is_some() || !options.folds.is_empty() {
            self.picture(last, options).nodes.items.len()
        } else {
            largest
        };
        let limit = (blocks / largest.max(1)).clamp(2, frames);
        let concerns = options.focus.and_then(|focus| focus.concerns(&self.trace));
        let (changing, mut others): (Vec<usize>, Vec<usize>) = (1..last)
            .filter(|&index| concerns.as_ref().is_none_or(|concerns| concerns(index)))
            .partition(|&index| steps[index].changes_ir);
        let only_changes = sequence == Sequence::Filmstrip && self.trace.changes_ir();
        if only_changes {
            others.clear();
        }
        if self.has_masks() {
            // Threads that jumped from place to place could not be followed.
            others.truncate(limit - 2);
        }
        let mut chosen = spread(&changing, limit - 2);
        chosen.extend(spread(&others, limit - 2 - chosen.len()));
        chosen.extend([
            0,
            if only_changes {
                steps.iter().rposition(|step| step.changes_ir).unwrap_or(last)
            } else {
                last
            },
        ]);
        chosen.sort_unstable();
        chosen.dedup();
        chosen
    }
}

/// At most `count` of the steps, evenly spaced.
fn spread(steps: &[usize], count: usize) -> Vec<usize> {
    let count = count.min(steps.len());
    (0..count).map(|index| steps[(2 * index + 1) * steps.len() / (2 * count)]).collect()
}
