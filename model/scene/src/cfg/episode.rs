//! Steps that make one edit between them, such as one funclet's cloning, and so are drawn alike.

use std::ops::RangeInclusive;

use cfgscope_ir::BlockId;
use cfgscope_trace::Trace;

use super::{Changes, Detail, Level, Options, Scene};

/// The most blocks that are kept in full together, and the most steps for which they are.
const SUBJECT_LIMIT: usize = 8;
const STRETCH_LIMIT: usize = 32;
/// The lengths of stretch to try for a wave, and the most blocks that one may take out of their parts.
const WAVE_STRETCHES: [usize; 3] = [16, 8, 4];
const WAVE_BLOCKS: usize = 10;
/// How many blocks may be looked at, in all the steps of an episode together, to size its layout.
const SURVEY_BUDGET: usize = 8_000;
/// The same where each step needs an outline, which takes longer to make.
const OUTLINE_SURVEY_BUDGET: usize = 2_000;

pub(super) struct Episode {
    steps: RangeInclusive<usize>,
    /// The first step that has all the blocks.
    complete: usize,
}

impl Episode {
    /// The episode that a step is in, or that only steps which change nothing have followed.
    pub(super) fn at(trace: &Trace, step: usize) -> Option<Self> {
        let all = trace.steps();
        let inside = all[..=step].iter().rposition(|it| it.changes_ir || it.reason.continues())?;
        let first = all[..=inside].iter().rposition(|it| !it.reason.continues())?;
        let last = first + all[first + 1..].iter().take_while(|it| it.reason.continues()).count();
        let blocks = |step: usize| all[step].function.block_count();
        let complete = (first..last).find(|&step| blocks(step) >= blocks(last)).unwrap_or(last);
        (first < last).then_some(Self { steps: first..=last, complete })
    }

    pub(super) fn steps(&self) -> RangeInclusive<usize> {
        self.steps.clone()
    }

    /// Whether the step is one of its own, with no place left empty for a block to come.
    pub(super) fn is_filled_at(&self, step: usize) -> bool {
        (self.complete..=*self.steps.end()).contains(&step)
    }

    pub(super) fn new_blocks(&self, trace: &Trace) -> impl Iterator<Item = BlockId> + use<> {
        let [old, new] = [self.steps.start().saturating_sub(1), *self.steps.end()]
            .map(|step| trace.step(step).function.block_id_limit());
        (old..new).map(BlockId::at)
    }

    /// The pictures to make room for. The first few have every edge and label between them, and
    /// nearly every block at its largest, so they will do for a large function.
    pub(super) fn survey(&self, trace: &Trace, options: &Options) -> Vec<(usize, Changes)> {
        let (first, last, complete) = (*self.steps.start(), *self.steps.end(), self.complete);
        let mut survey = vec![(last, Changes::Since(complete))];
        match options.changes {
            Changes::Until(_) => survey.push((complete, Changes::Until(last))),
            Changes::Since(earlier) if earlier + 1 < first => survey.push((last, options.changes)),
            _ => {}
        }
        let budget =
            if options.detail.needs_parts() { OUTLINE_SURVEY_BUDGET } else { SURVEY_BUDGET };
        let cost = (last - first + 1) * trace.step(last).function.block_count();
        let steps = if cost <= budget { (first..=last).collect() } else { vec![first, complete] };
        survey.extend(steps.into_iter().map(|step| (step, Changes::Step)));
        survey.dedup();
        survey
    }
}

impl Scene {
    /// The detail for a step, which `choose` finds for given pictures and subjects. Where it can,
    /// this has it choose for the steps around it too, so that no block opens or closes among them.
    pub fn steady_detail(
        &self,
        step: usize,
        pictures: &[(usize, Options)],
        subjects: &[BlockId],
        choose: impl Fn(&[(usize, Options)], &[BlockId]) -> Detail,
    ) -> Detail {
        if self.has_masks() {
            let steady = self.detail_of_stretch(step, pictures, subjects, &choose);
            return steady.unwrap_or_else(|| choose(pictures, subjects));
        }
        let episode = Episode::at(&self.trace, step.min(self.trace.last_index()));
        let steady = episode.filter(|it| it.steps.contains(&step)).map(|episode| {
            let mut all = self.subjects_around(&episode, step);
            // The others are the user's, such as what was sought.
            let others = Vec::from_iter(subjects.iter().copied().filter(|it| !all.contains(it)));
            all.splice(0..0, others);
            let at_end = |(step, options): &(usize, Options)| {
                let changes = Changes::Since(episode.complete);
                match episode.steps.contains(step) {
                    true => (*episode.steps.end(), Options { changes, ..options.clone() }),
                    false => (*step, options.clone()),
                }
            };
            choose(&Vec::from_iter(pictures.iter().map(at_end)), &all)
        });
        let shows_main = |detail: &Detail| {
            subjects.first().is_none_or(|&it| detail.level_of(it) > Level::Summary)
        };
        steady.filter(shows_main).unwrap_or_else(|| choose(pictures, subjects))
    }

    /// A wave's detail holds for the longest stretch of steps whose blocks all fit.
    fn detail_of_stretch(
        &self,
        step: usize,
        pictures: &[(usize, Options)],
        subjects: &[BlockId],
        choose: impl Fn(&[(usize, Options)], &[BlockId]) -> Detail,
    ) -> Option<Detail> {
        let blocks_at = |step| self.subject_blocks(step, &Options::default());
        let own = blocks_at(step);
        WAVE_STRETCHES.into_iter().find_map(|length| {
            let start = step - step % length;
            let mut all = Vec::from_iter(subjects.iter().copied().filter(|it| !own.contains(it)));
            for block in (start..start + length).flat_map(blocks_at) {
                all.extend(Some(block).filter(|it| !all.contains(it)));
            }
            if all.len() > WAVE_BLOCKS {
                return None;
            }
            let at_start = |(at, options): &(usize, Options)| {
                (if *at == step { start } else { *at }, options.clone())
            };
            let detail = choose(&Vec::from_iter(pictures.iter().map(at_start)), &all);
            detail.draws_all(&all).then_some(detail)
        })
    }

    /// An episode is cut into stretches that are about few blocks. These are those of a step's stretch.
    fn subjects_around(&self, episode: &Episode, step: usize) -> Vec<BlockId> {
        let start = step - (step - episode.steps.start()) % STRETCH_LIMIT;
        let mut all = Vec::new();
        for other in (start..=*episode.steps.end()).take(STRETCH_LIMIT) {
            let own = self.subject_blocks(other, &Options::default());
            let more = Vec::from_iter(own.iter().copied().filter(|block| !all.contains(block)));
            if all.len() + more.len() <= SUBJECT_LIMIT {
                all.extend(more);
            } else if other <= step {
                all = own;
            } else {
                break;
            }
        }
        all
    }
}
