//! Rewires each region, inner ones first, so that a finished region is one node of its parent.

mod mend;
mod plan;
mod skeleton;
mod wire;

use std::sync::Arc;

use cfgscope_analysis::{Cfg, Cycles, Divergence, Dominators, Merged, Region, Regions};
use cfgscope_ir::{BlockId, Function, Value};
use cfgscope_trace::Halt;
use mend::Mender;
pub(super) use plan::{Decision, Link, Plan, Record};
pub(super) use skeleton::Skeleton;

use super::editor::Editor;
use super::order::NodeGraph;
use super::story::{Act, Deed, Summary};

/// What a region's parent needs to know of it.
#[derive(Default)]
struct Finished {
    /// The blocks that branch to its exit.
    exiting: Vec<BlockId>,
    /// The blocks that always run, and so the only ones whose values can be used outside.
    spine: Vec<BlockId>,
}

/// What is known of the prepared function. Rewiring one region keeps it true of the others.
struct RegionFacts {
    dominators: Dominators,
    regions: Regions,
    /// Only a replay needs these.
    cycles: Option<Cycles>,
    /// Only a GPU function has it.
    divergence: Option<Divergence>,
    /// By block: its place in the layout.
    layout: Vec<usize>,
    /// By region.
    finished: Vec<Finished>,
    /// Lets the entry of a finished region stand for all its blocks.
    nodes: Merged<BlockId>,
}

/// Each of `orders` takes the place of the pass's own for one region.
pub(super) fn structurize_all(
    editor: &mut Editor<'_, '_>,
    orders: &[Vec<BlockId>],
) -> Result<Summary, Halt> {
    let cfg = Cfg::of(editor.recorder.function());
    let mut facts = RegionFacts::of(editor.recorder.function(), &cfg, editor.is_replay);
    let mut summary = Summary { is_replay: editor.is_replay, ..Summary::default() };
    for region in facts.regions.all().to_vec().iter().rev() {
        // The top region is by now a plain sequence of nodes.
        let Some(exit) = region.exit else { continue };
        let plan = Arc::new(facts.plan(editor, region, exit, orders.get(summary.regions)));
        structurize(editor, &mut facts, region, &plan)?;
        summary.regions += 1;
        summary.mistakes.extend(plan.mistakes().map(|link| plan.ends(link)));
    }
    summary.flow_blocks = editor.recorder.function().block_count() - cfg.blocks().len();
    Ok(summary)
}

fn structurize(
    editor: &mut Editor<'_, '_>,
    facts: &mut RegionFacts,
    region: &Region,
    plan: &Arc<Plan>,
) -> Result<(), Halt> {
    let deed = |act| Deed::Region(plan.clone(), act);
    editor.step(deed(Act::Order))?;
    editor.step(deed(Act::Classify))?;

    let known_values = editor.recorder.function().value_id_limit();
    let mut value_of =
        |record: &Record| editor.materialize(&record.test, plan.nodes[record.at].entry);
    let mut values_of = |decision| plan.records(decision).iter().map(&mut value_of).collect();
    let predicates: Vec<(Decision, Vec<Value>)> =
        plan.decisions().map(|it| (it, values_of(it))).collect();
    let mut inversions: Vec<_> =
        predicates.iter().flat_map(|it| &it.1).filter_map(Value::as_local).collect();
    inversions.retain(|value| value.index() >= known_values);
    inversions.sort();
    inversions.dedup();
    editor.step(deed(Act::Predicates { inversions: inversions.clone() }))?;

    let dominates_exit = facts.dominators.dominates(plan.entry(), plan.exit);
    let skeleton = wire::run(editor, plan, dominates_exit)?;
    let skeleton = plan.skeleton.get_or_init(|| skeleton);

    // Wide PHIs wait for an outer region that has to write them anyway.
    let shares_entry = region
        .parent
        .map(|it| &facts.regions[it])
        .is_some_and(|it| it.entry == region.entry && it.exit.is_some());
    let may_wait = [shares_entry.then_some(plan.entry()), (!dominates_exit).then_some(plan.exit)];
    let (spine, bypassed) = facts.split_by_certainty(plan, skeleton);
    let mut mender = Mender::new(plan, skeleton, &mut facts.nodes);
    mender.conditions(editor, &predicates)?;
    let rebuilt = mender.phis(editor, may_wait)?;
    mender.ssa(editor, &bypassed, may_wait[1])?;
    mender.tidy(editor, &inversions, &rebuilt)?;

    skeleton.points.iter().for_each(|point| facts.nodes.merge(point.block, plan.entry()));
    let exiting = skeleton.exiting_points(plan.exit).flat_map(|it| &skeleton.points[it].exiting);
    facts.finished[region.id.index()] = Finished { exiting: exiting.copied().collect(), spine };
    Ok(())
}

impl RegionFacts {
    fn of(function: &Function, cfg: &Cfg, is_replay: bool) -> Self {
        let dominators = Dominators::of(cfg);
        let regions = Regions::with_dominators(cfg, &dominators);
        let mut layout = vec![0; cfg.id_limit()];
        cfg.blocks().iter().enumerate().for_each(|(place, block)| layout[block.index()] = place);
        let finished = regions.all().iter().map(|_| Finished::default()).collect();
        let cycles = is_replay.then(|| Cycles::of(cfg));
        let divergence = Divergence::of(function);
        Self { dominators, regions, cycles, divergence, layout, finished, nodes: Merged::default() }
    }

    fn plan(
        &self,
        editor: &Editor<'_, '_>,
        region: &Region,
        exit: BlockId,
        wanted: Option<&Vec<BlockId>>,
    ) -> Plan {
        let function = editor.recorder.function();
        let graph = NodeGraph::of(function, &self.regions, region);
        let Some(cycles) = &self.cycles else {
            let mut order = graph.order();
            if let Some(wanted) = wanted {
                order.sort_by_cached_key(|node| wanted.iter().position(|it| *it == node.entry));
            }
            return Plan::new(function, self, order, exit);
        };
        let order_today = Some(graph.order().iter().map(|node| node.entry).collect());
        Plan { order_today, ..Plan::new(function, self, graph.order_of_2017(cycles), exit) }
    }

    /// The blocks that still run whenever the region does, and those that may have lost a use.
    fn split_by_certainty(
        &mut self,
        plan: &Plan,
        skeleton: &Skeleton,
    ) -> (Vec<BlockId>, Vec<BlockId>) {
        let (mut spine, mut bypassed) = (Vec::new(), Vec::new());
        let is_misordered = plan.mistakes().next().is_some();
        for point in &skeleton.points {
            let mut blocks = match point.node.and_then(|node| plan.nodes[node].subregion) {
                Some(subregion) => std::mem::take(&mut self.finished[subregion.index()].spine),
                None => vec![point.block],
            };
            let own_exiting = point.node.map_or(&point.exiting, |node| &plan.notes[node].exiting);
            blocks.extend(point.exiting.iter().filter(|funnel| !own_exiting.contains(funnel)));
            if point.arm.is_some() || is_misordered {
                bypassed.extend(&blocks);
            }
            if point.arm.is_none() {
                // Copying the shorter list keeps a deep nest near-linear.
                if blocks.len() > spine.len() {
                    std::mem::swap(&mut blocks, &mut spine);
                }
                spine.extend(blocks);
            }
        }
        (spine, bypassed)
    }
}
