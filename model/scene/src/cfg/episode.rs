//! Steps that make one edit between them, such as one funclet's cloning, and so share one layout.
//! A clone then appears where it will stay, and an edge swings between blocks that stand still.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::Item;
use cfgscope_ir::BlockId;
use cfgscope_layout::{Graph, Layout};
use cfgscope_trace::Trace;

use super::union::{Items, Union};
use super::{Changes, Options, Scene};

/// How many blocks may be looked at, in all the steps of an episode together, to size its layout.
const SURVEY_BUDGET: usize = 12_000;

pub(super) struct Episode {
    steps: RangeInclusive<usize>,
    /// The first step that has all the blocks.
    complete: usize,
}

/// The layout of an episode, and what it was made from.
pub(super) struct SharedLayout {
    survey: Vec<(usize, Changes)>,
    options: Options,
    union: Union,
    layout: Arc<Layout>,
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

    /// The pictures to make room for. The first few have every edge and label between them, and
    /// nearly every block at its largest, so they will do for a large function.
    fn survey(&self, trace: &Trace, changes: Changes) -> Vec<(usize, Changes)> {
        let (first, last, complete) = (*self.steps.start(), *self.steps.end(), self.complete);
        let mut survey = vec![(last, Changes::Since(complete))];
        match changes {
            Changes::Until(_) => survey.push((complete, Changes::Until(last))),
            Changes::Since(earlier) if earlier + 1 < first => survey.push((last, changes)),
            _ => {}
        }
        let cost = (last - first + 1) * trace.step(last).function.block_count();
        let steps =
            if cost <= SURVEY_BUDGET { (first..=last).collect() } else { vec![first, complete] };
        survey.extend(steps.into_iter().map(|step| (step, Changes::Step)));
        survey.dedup();
        survey
    }
}

impl Scene {
    /// A step's graph in the places of its episode.
    pub(super) fn layout_in(
        &self,
        episode: &Episode,
        options: &Options,
        items: &Items,
        graph: &Graph,
    ) -> Layout {
        let survey = episode.survey(&self.trace, options.changes);
        let options = Options { changes: Changes::Step, ..options.clone() };
        let shared = self.shared_layouts.get(
            |known| known.survey == survey && known.options == options,
            || Arc::new(self.shared_layout(episode, &survey, &options)),
        );
        if let Some([nodes, edges]) = shared.union.places(items, graph) {
            return shared.layout.part(graph, &nodes, &edges);
        }
        // It needs more room than the survey found.
        let mut union = shared.union.clone();
        let [nodes, edges] = union.add(items, graph);
        self.layout_of(union.graph, union.holds, options.style).part(graph, &nodes, &edges)
    }

    fn shared_layout(
        &self,
        episode: &Episode,
        survey: &[(usize, Changes)],
        options: &Options,
    ) -> SharedLayout {
        let mut union = Union::default();
        for &(step, changes) in survey {
            let diagram = self.anchored_diagram(step, &Options { changes, ..options.clone() });
            union.add(&Items::of(&diagram), &diagram.graph());
        }
        // A fresh clone still leads to originals, which are not to end up below it for that.
        let [old, new] = [episode.steps.start().saturating_sub(1), *episode.steps.end()]
            .map(|step| self.trace.step(step).function.block_id_limit());
        union.loosen((old..new).map(|index| Item::from(Subject::Block(BlockId::at(index)))));
        let layout = self.layout_of(union.graph.clone(), union.holds.clone(), options.style);
        SharedLayout { survey: survey.to_vec(), options: options.clone(), union, layout }
    }
}
