//! Barriers that only some of a group's threads reach.
//!
//! Only evident divergence counts, so an argument is uniform until a caller passes something else.

use std::sync::{Arc, OnceLock};

use cfgscope_ir::{BlockId, Function, Inst, Module, Name, Opcode, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dependences::{Dependences, Role};
use super::rejoins::{Rejoins, before_woven_traps};
use super::rules::{Rule, Rules};
use super::shape::Shape;
use super::spread::Spread;
use super::{Branch, Cause, Source, chain};
use crate::gpu::{self, Builtin, Scope, Target};

/// The most branches that are blamed for one barrier.
const MOST_BLAMED: usize = 4;

#[derive(Clone, Debug)]
pub struct DivergentBarrier {
    pub block: BlockId,
    /// The barrier, or a call of a function that holds one.
    pub call: ValueId,
    /// The branches that keep threads from it, nearest first. Empty if the branch is in the callee,
    /// and an argument makes it divergent.
    pub branches: Vec<Branch>,
    /// Where the threads of all those branches are together again.
    pub rejoin: Option<BlockId>,
    /// The header of the loop around the barrier, if that branch decides how often threads go round.
    pub uneven_loop: Option<BlockId>,
    /// From that branch or argument back to where threads first differ.
    pub chain: Vec<(ValueId, Cause)>,
}

/// In layout order. A callee's own faults are listed for it, and not again for each call.
pub fn divergent_barriers(function: &Function) -> Vec<DivergentBarrier> {
    #[derive(Default)]
    struct Known(OnceLock<Summaries>);

    let Some(target) = Target::of(function) else { return Vec::new() };
    let module = function.module();
    let known = module.memo.get::<Known>();
    let summaries = known.0.get_or_init(|| Summaries::of(module, target));
    let sites = summaries.sites(function);
    if sites.is_empty() {
        return Vec::new();
    }
    let study = Study::new(function, target, summaries, sites);
    let spread = study.spread();
    let blame = study.blame(&spread);
    study.sites.iter().filter_map(|site| study.explain(site, &spread, &blame)).collect()
}

/// What a caller needs to know of a function.
#[derive(Default)]
struct Summary {
    holds_barrier: bool,
    /// The places of the arguments that decide who reaches a barrier.
    guards: Vec<usize>,
    /// Whether the result differs even if no argument does.
    returns_source: bool,
    /// The places of the arguments that the result depends on.
    inputs: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Summaries(FxHashMap<Name, Summary>);

/// A barrier, or a call of a function that holds one.
struct Site<'a> {
    block: BlockId,
    call: &'a Inst,
    guards: &'a [usize],
}

impl Summaries {
    /// Callees come first. A recursive call finds no summary, and adds nothing.
    fn of(module: &Arc<Module>, target: Target) -> Self {
        let mut summaries = Self::default();
        if !module.globals().iter().any(|it| gpu::names_barrier(it.name.as_str())) {
            return summaries;
        }
        let mut seen = FxHashSet::default();
        let helpers =
            module.definitions().filter(|it| it.header().is_some_and(|it| !it.is_kernel()));
        let mut pending: Vec<_> = helpers.map(|global| (global.id, None)).collect();
        while let Some((id, body)) = pending.pop() {
            if let Some(body) = body {
                let summary =
                    Study::new(&body, target, &summaries, summaries.sites(&body)).summary();
                summaries.0.insert(module[id].name.clone(), summary);
            } else if let Some(body) = seen.insert(id).then(|| module.body(id)).flatten() {
                pending.push((id, Some(body.clone())));
                let callees = body.insts().filter_map(|(_, it)| module.global(it.callee_name()?));
                pending.extend(callees.map(|callee| (callee.id, None)));
            }
        }
        summaries
    }

    fn called_by(&self, call: &Inst) -> Option<&Summary> {
        self.0.get(call.callee_name()?)
    }

    pub(super) fn rule(&self, inst: &Inst) -> Rule<'_> {
        match self.called_by(inst) {
            Some(summary) if summary.returns_source => Rule::Source(Source::PerThread),
            Some(summary) => Rule::Arguments(&summary.inputs),
            None => Rule::Operands,
        }
    }

    fn sites<'a>(&'a self, function: &'a Function) -> Vec<Site<'a>> {
        let site = |(block, call): (BlockId, &'a Arc<Inst>)| {
            let guards: &[usize] = match gpu::builtin(call) {
                Some(Builtin::Barrier(Scope::Group)) => &[],
                _ => &self.called_by(call).filter(|it| it.holds_barrier)?.guards,
            };
            Some(Site { block, call, guards })
        };
        function.insts().filter_map(site).collect()
    }
}

struct Study<'a> {
    function: &'a Function,
    sites: Vec<Site<'a>>,
    shape: Shape,
    dependences: Dependences,
    rejoins: Rejoins,
}

/// By block: the branch that keeps some threads from it.
type Blame = Vec<Option<Branch>>;

impl<'a> Study<'a> {
    fn new(
        function: &'a Function,
        target: Target,
        known: &Summaries,
        sites: Vec<Site<'a>>,
    ) -> Self {
        let shape = Shape::of(function);
        let (rules, rejoins) =
            (Rules::for_group(function, target, known), Rejoins::of(function, &shape));
        let mut dependences = Dependences::of(function, &shape, &rules);
        let unclear = before_woven_traps(function, &shape);
        // A branch such as an assertion's parts no threads that go on.
        for block in function.blocks() {
            let mut live = block.successors().iter().filter(|it| rejoins.is_live(**it));
            let parts = live.next().is_some_and(|first| live.any(|it| it != first));
            if let Some(branch) =
                block.terminator().filter(|_| !parts || unclear.contains(&block.id))
            {
                dependences.nodes[branch.id.index()].role = Role::Plain;
            }
        }
        Self { function, sites, shape, dependences, rejoins }
    }

    fn spread(&self) -> Spread<'_> {
        let mut spread = Spread::new(&self.shape, &self.dependences);
        spread.start_from(Source::is_evident);
        spread
    }

    fn blame(&self, spread: &Spread<'_>) -> Blame {
        self.rejoins.deciders(&self.shape, &spread.branches)
    }

    /// The argument that is divergent, and decides who reaches a barrier in the callee.
    fn divergent_guard(&self, site: &Site<'_>, spread: &Spread<'_>) -> Option<ValueId> {
        let passed = site.guards.iter().filter_map(|it| site.call.arguments().get(*it));
        let guard = passed.filter_map(|it| it.value.as_local()).find(|it| spread.is_divergent(*it));
        guard.filter(|_| self.shape.dominators.is_reachable(site.block))
    }

    fn explain(
        &self,
        site: &Site<'_>,
        spread: &Spread<'_>,
        blame: &Blame,
    ) -> Option<DivergentBarrier> {
        let (mut branches, mut block) = (Vec::new(), site.block);
        while let Some(branch) = blame[block.index()]
            && !branches.contains(&branch)
            && branches.len() < MOST_BLAMED
        {
            branches.push(branch);
            block = branch.block;
        }
        let nearest = branches.first();
        let start = nearest.map(|it| it.inst).or_else(|| self.divergent_guard(site, spread))?;
        let rejoin = branches.last().and_then(|it| self.rejoins.after(it.block));
        let uneven_loop = nearest.and_then(|branch| {
            let holds = |cycle, block| self.shape.cycles.contains(cycle, block);
            let shared = self.shape.around(site.block).find(|it| holds(it.id, branch.block))?;
            self.rejoins
                .after(branch.block)
                .is_none_or(|it| !holds(shared.id, it))
                .then(|| shared.header())
        });
        let chain = chain(&spread.causes, start).collect();
        Some(DivergentBarrier {
            block: site.block,
            call: site.call.id,
            branches,
            rejoin,
            uneven_loop,
            chain,
        })
    }

    /// How many barriers are divergent, and whether the result is.
    fn outcome(&self, spread: &Spread<'_>) -> (usize, bool) {
        let blame = self.blame(spread);
        let is_blamed = |block: BlockId| blame[block.index()].is_some();
        let is_faulty =
            |it: &&Site<'_>| is_blamed(it.block) || self.divergent_guard(it, spread).is_some();
        let terminators = self.function.blocks().filter_map(|it| Some((it.id, it.terminator()?)));
        let returns: Vec<_> = terminators.filter(|(_, it)| it.opcode == Opcode::Ret).collect();
        let are_alike = returns.iter().all(|(_, it)| it.operands == returns[0].1.operands);
        let differs = |(block, inst): &(BlockId, &Inst)| {
            spread.is_divergent(inst.id) && !inst.operands.is_empty()
                || is_blamed(*block) && !are_alike
        };
        (self.sites.iter().filter(is_faulty).count(), returns.iter().any(differs))
    }

    fn summary(&self) -> Summary {
        let own = self.spread();
        let (own_faults, returns_source) = self.outcome(&own);
        let holds_barrier = !self.sites.is_empty();
        let mut summary = Summary { holds_barrier, returns_source, ..Summary::default() };
        for (place, param) in self.function.params().iter().enumerate() {
            if self.shape.spend(self.dependences.nodes.len()).is_none() {
                break;
            }
            let mut spread = own.clone();
            spread.start_from_argument(param.id);
            let (faults, result_differs) = self.outcome(&spread);
            summary.guards.extend((faults > own_faults).then_some(place));
            summary.inputs.extend(result_differs.then_some(place));
        }
        summary
    }
}
