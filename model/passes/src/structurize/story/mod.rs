//! The steps of the pass, and what they say and show.

mod condition;
mod explain;
mod facts;
mod narrate;
mod narrate_region;
mod threads;

use std::sync::{Arc, OnceLock};

use cfgscope_analysis::back_end;
use cfgscope_annotations::{Annotations, Subject};
use cfgscope_ir::{BlockId, Function, Operand, Value, ValueId};
use cfgscope_trace::{Narration, Phase, Reason};
use rustc_hash::FxHashMap;

use super::editor::Test;
use super::region::{Decision, Plan};

pub(super) mod phase {
    use cfgscope_trace::Phase;

    pub(in crate::structurize) const PREPARE: Phase = Phase("prepare");
    pub(in crate::structurize) const PRUNE: Phase = Phase("prune");
    pub(super) const ORDER: Phase = Phase("order");
    pub(super) const CLASSIFY: Phase = Phase("classify");
    pub(super) const PREDICATES: Phase = Phase("predicates");
    pub(super) const FLOW: Phase = Phase("flow");
    pub(super) const LOOP: Phase = Phase("loop");
    pub(super) const CONDITIONS: Phase = Phase("conditions");
    pub(super) const PHIS: Phase = Phase("phis");
    pub(super) const SSA: Phase = Phase("ssa");
    pub(super) const TIDY: Phase = Phase("tidy");
    pub(super) const DONE: Phase = Phase("done");

    pub(in crate::structurize) const ALL: &[Phase] = &[
        PRUNE, PREPARE, ORDER, CLASSIFY, PREDICATES, FLOW, LOOP, CONDITIONS, PHIS, SSA, TIDY, DONE,
    ];
}

/// The reason of every step.
pub(super) struct Moment {
    pub deed: Deed,
    /// The whole run's, so that a step can explain what any earlier step made.
    pub ledger: Arc<OnceLock<Ledger>>,
    /// How many of the ledger's rewrites have happened by now.
    pub rewrites: usize,
}

/// Why things were made.
#[derive(Default)]
pub(super) struct Ledger {
    pub flow_blocks: FxHashMap<BlockId, Arc<Plan>>,
    /// The `i1` PHIs, with the decision that each was made for.
    pub flags: FxHashMap<ValueId, (Arc<Plan>, Decision)>,
    /// Each guard block, with the edges that its chain replaced.
    pub guards: FxHashMap<BlockId, Arc<[Route]>>,
    pub rewrites: Vec<(ValueId, Rewrite)>,
}

/// An edge as it was, and when it was taken.
pub(super) struct Route {
    pub from: BlockId,
    pub to: BlockId,
    pub test: Test,
}

/// What became of a value that an original branch may have tested.
pub(super) enum Rewrite {
    Flipped,
    FoldedInto(Value),
}

pub(super) enum Deed {
    Prune(Vec<BlockId>),
    Prepare(Preparation),
    Region(Arc<Plan>, Act),
    Finish(Summary),
}

pub(super) enum Preparation {
    LowerSwitch {
        block: BlockId,
        subject: Operand,
        cases: usize,
        tests: Vec<BlockId>,
    },
    OpenEndlessLoop {
        block: BlockId,
        source: BlockId,
        exit: BlockId,
    },
    UnifyExits {
        exit: BlockId,
        returns: Vec<BlockId>,
        dead_ends: Vec<BlockId>,
    },
    FixIrreducible {
        entries: Vec<BlockId>,
        guards: Vec<BlockId>,
    },
    UnifyLoopExits {
        header: BlockId,
        exits: Vec<BlockId>,
        guards: Vec<BlockId>,
        carried: Vec<ValueId>,
    },
    /// What a replay does in place of unifying them.
    KeepLoopExits {
        header: BlockId,
        exits: Vec<BlockId>,
    },
}

/// A step within one region. `phis` are those that it adds.
pub(super) enum Act {
    Order,
    Classify,
    Predicates {
        inversions: Vec<ValueId>,
    },
    /// `wired` counts the nodes that have their place after this step.
    Wire {
        wire: Wire,
        wired: usize,
    },
    Conditions {
        conditions: Vec<(BlockId, Value)>,
        phis: Vec<ValueId>,
    },
    Phis {
        blocks: Vec<BlockId>,
        waiting: Vec<BlockId>,
        phis: Vec<ValueId>,
    },
    Ssa {
        values: Vec<ValueId>,
        phis: Vec<ValueId>,
    },
    Tidy {
        flipped: Vec<ValueId>,
        removed: Vec<ValueId>,
        folded: Vec<ValueId>,
    },
}

/// Nodes are given by position. `subregion` is the tail that needed a Flow block to branch from,
/// and `was_there` says that the input had the very branch that is needed.
#[derive(Clone, Copy)]
pub(super) enum Wire {
    Follow {
        tail: BlockId,
        node: usize,
        witness: usize,
    },
    OpenArm {
        branch: BlockId,
        subregion: Option<BlockId>,
        node: usize,
        join: BlockId,
        was_there: bool,
    },
    CloseArm {
        tail: BlockId,
        first: usize,
        join: BlockId,
    },
    CloseLoop {
        latch: BlockId,
        subregion: Option<BlockId>,
        header: usize,
        next: BlockId,
        was_there: bool,
    },
    Leave {
        tail: BlockId,
    },
}

#[derive(Default)]
pub(super) struct Summary {
    pub regions: usize,
    pub flow_blocks: usize,
    pub is_replay: bool,
    /// The forward edges that a replay took for back edges.
    pub mistakes: Vec<(BlockId, BlockId)>,
}

impl Deed {
    fn phase_and_kind(&self) -> (Phase, &'static str) {
        use phase::*;
        match self {
            Self::Prune(_) => (PRUNE, "remove-unreachable"),
            Self::Prepare(Preparation::LowerSwitch { .. }) => (PREPARE, "lower-switch"),
            Self::Prepare(Preparation::OpenEndlessLoop { .. }) => (PREPARE, "open-endless-loop"),
            Self::Prepare(Preparation::UnifyExits { .. }) => (PREPARE, "unify-exits"),
            Self::Prepare(Preparation::FixIrreducible { .. }) => (PREPARE, "fix-irreducible"),
            Self::Prepare(Preparation::UnifyLoopExits { .. }) => (PREPARE, "unify-loop-exits"),
            Self::Prepare(Preparation::KeepLoopExits { .. }) => (PREPARE, "keep-loop-exits"),
            Self::Region(_, Act::Order) => (ORDER, "order-nodes"),
            Self::Region(_, Act::Classify) => (CLASSIFY, "classify-edges"),
            Self::Region(_, Act::Predicates { .. }) => (PREDICATES, "collect-predicates"),
            Self::Region(_, Act::Wire { wire, .. }) => match wire {
                Wire::Follow { .. } => (FLOW, "follow-on"),
                Wire::OpenArm { .. } => (FLOW, "open-arm"),
                Wire::CloseArm { .. } => (FLOW, "close-arm"),
                Wire::CloseLoop { .. } => (LOOP, "wire-loop"),
                Wire::Leave { .. } => (FLOW, "leave-region"),
            },
            Self::Region(_, Act::Conditions { .. }) => (CONDITIONS, "build-conditions"),
            Self::Region(_, Act::Phis { .. }) => (PHIS, "rebuild-phis"),
            Self::Region(_, Act::Ssa { .. }) => (SSA, "rebuild-ssa"),
            Self::Region(_, Act::Tidy { .. }) => (TIDY, "tidy"),
            Self::Finish(_) => (DONE, "done"),
        }
    }
}

impl Reason for Moment {
    fn phase(&self) -> Phase {
        self.deed.phase_and_kind().0
    }

    fn kind(&self) -> &'static str {
        self.deed.phase_and_kind().1
    }

    fn narrate(&self, function: &Function) -> Narration {
        let mut narration = match &self.deed {
            Deed::Prune(blocks) => narrate::prune(function, blocks),
            Deed::Prepare(preparation) => narrate::preparation(function, preparation),
            Deed::Region(plan, act) => narrate_region::act(function, plan, act),
            Deed::Finish(summary) => narrate::summary(function, summary),
        };
        let on_a_gpu = match &self.deed {
            Deed::Prepare(Preparation::LowerSwitch { .. }) => back_end::on_switches(function),
            Deed::Prepare(Preparation::UnifyExits { .. }) => back_end::on_exits(function),
            Deed::Region(plan, act) => threads::sentence(function, plan, act),
            Deed::Finish(_) => back_end::on_structure(function),
            Deed::Prune(_) | Deed::Prepare(_) => None,
        };
        narration.text.extend(on_a_gpu.map(|sentence| format!(" {sentence}")));
        narration
    }

    fn subjects(&self) -> Vec<Subject> {
        match &self.deed {
            Deed::Prune(blocks) => subjects(blocks, &[]),
            Deed::Prepare(preparation) => preparation.subjects(),
            Deed::Region(plan, act) => act.subjects(plan),
            Deed::Finish(_) => Vec::new(),
        }
    }

    fn facts(&self, function: &Function) -> Annotations {
        match &self.deed {
            Deed::Prune(_) => Annotations::default(),
            Deed::Prepare(preparation) => facts::preparation(preparation),
            Deed::Region(plan, act) => facts::region(&self.speller(function), plan, act),
            Deed::Finish(_) => super::overlays::structure(function),
        }
    }

    fn explain(&self, function: &Function, selection: Subject) -> Annotations {
        let explain = |ledger| explain::selection(&self.speller(function), ledger, selection);
        self.ledger.get().and_then(explain).unwrap_or_default()
    }
}

impl Moment {
    fn speller<'a>(&'a self, function: &'a Function) -> condition::Speller<'a> {
        let rewrites = self.ledger.get().map_or(&[][..], |it| &it.rewrites[..self.rewrites]);
        condition::Speller::new(function, rewrites)
    }
}

impl Preparation {
    fn subjects(&self) -> Vec<Subject> {
        let blocks = match self {
            Self::LowerSwitch { block, tests, .. } => [&[*block], &tests[..]].concat(),
            Self::OpenEndlessLoop { source, exit, .. } => vec![*source, *exit],
            Self::UnifyExits { exit, returns, dead_ends } => {
                [&[*exit], &returns[..], dead_ends].concat()
            }
            Self::FixIrreducible { guards, entries: targets }
            | Self::UnifyLoopExits { guards, exits: targets, .. } => {
                [&guards[..], targets].concat()
            }
            Self::KeepLoopExits { header, exits } => [&[*header], &exits[..]].concat(),
        };
        subjects(&blocks, &[])
    }
}

impl Act {
    fn subjects(&self, plan: &Plan) -> Vec<Subject> {
        let nodes = || plan.nodes.iter().map(|node| node.entry.into()).collect();
        match self {
            Self::Classify if plan.back_links().next().is_some() => {
                let links = plan.mistakes().chain(plan.back_links().filter(|it| !it.is_mistaken));
                let ends = links.flat_map(|link| [link.from, link.to]);
                let mut seen = rustc_hash::FxHashSet::default();
                ends.filter(|it| seen.insert(*it)).map(|it| plan.block(it).into()).collect()
            }
            Self::Order | Self::Classify | Self::Predicates { .. } => nodes(),
            Self::Wire { wire, .. } => subjects(&wire.blocks(plan), &[]),
            Self::Conditions { conditions, phis } => {
                subjects(&Vec::from_iter(conditions.iter().map(|(block, _)| *block)), phis)
            }
            Self::Phis { blocks, phis, .. } => subjects(blocks, phis),
            Self::Ssa { values, phis } => subjects(&[], &[&values[..], phis].concat()),
            Self::Tidy { flipped, removed, folded } => {
                subjects(&[], &[&flipped[..], folded, removed].concat())
            }
        }
    }
}

impl Wire {
    fn blocks(self, plan: &Plan) -> Vec<BlockId> {
        let mut blocks = match self {
            Self::Follow { tail, node, .. } => vec![plan.block(node), tail],
            Self::OpenArm { branch, node, join, .. } => vec![plan.block(node), branch, join],
            Self::CloseArm { tail, join, .. } => vec![tail, join],
            Self::CloseLoop { latch, header, next, .. } => vec![latch, plan.block(header), next],
            Self::Leave { tail } => vec![tail, plan.exit],
        };
        blocks.dedup();
        blocks
    }
}

fn subjects(blocks: &[BlockId], values: &[ValueId]) -> Vec<Subject> {
    let values = values.iter().map(|value| Subject::Value(*value));
    blocks.iter().map(|block| Subject::Block(*block)).chain(values).collect()
}

/// `%a, %b and %c`.
fn locals(function: &Function, values: &[ValueId]) -> String {
    cfgscope_analysis::prose::list(values.iter().map(|value| function.show_local(*value)))
}

/// The form that suits a count.
fn agree<'a>(count: usize, singular: &'a str, plural: &'a str) -> &'a str {
    if count == 1 { singular } else { plural }
}
