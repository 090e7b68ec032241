//! The answers, read from the pass's trace.
//!
//! Which funclet keeps an original is only a matter of names. So the answers speak of a block's
//! versions, one for each of its colours, and hold whatever the order of cloning.

use std::collections::BTreeMap;

use cfgscope_analysis::{ColorWalk, Coloring, Visit};
use cfgscope_ir::{BlockId, Function};
use cfgscope_passes::funclets::Forecast;
use cfgscope_trace::{Progress, Step};

use crate::{MAX_BLOCKS, MAX_PHI_ENTRIES, Refusal, Topic};

/// A block of the input, as one funclet has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version {
    pub block: BlockId,
    pub funclet: BlockId,
}

pub(super) struct Key {
    /// As the pass colours it, without its unreachable code.
    pub function: Function,
    /// Whether that differs from the input.
    pub is_tidied: bool,
    pub coloring: Coloring,
    /// How each block got each colour, in the pass's order.
    pub visits: Vec<Visit>,
    /// The copies that the pass makes, in its order.
    pub copies: Vec<Version>,
    /// Where each version's edges lead once cloning is over.
    successors: BTreeMap<Version, Vec<Version>>,
}

impl Version {
    pub(super) fn of(visit: &Visit) -> Self {
        Self { block: visit.block, funclet: visit.color }
    }
}

impl Key {
    pub(super) fn new(input: &Function, progress: &Progress) -> Result<Self, Refusal> {
        let blocks = input.block_count() + Forecast::of(input).clones;
        Refusal::check(blocks, MAX_BLOCKS, "blocks with their copies")?;
        let trace = Topic::Funclets.trace(input, Some("clone"), progress)?;
        let colored = trace.steps().iter().rposition(|step| step.phase().0 == "colour");
        let (so_far, last) = (&trace.steps()[..=colored.unwrap_or(0)], trace.step(usize::MAX));
        let colored = &so_far[so_far.len() - 1];
        let (function, coloring) = (colored.function.clone(), Coloring::at(colored));
        if function.blocks().all(|block| block.pad().is_none()) {
            return Err(Refusal::NothingToDo(
                "no exception can reach a pad, so every block belongs to the function body",
            ));
        }
        let entries = function.blocks().map(|block| match coloring.colors(block.id).len() {
            ..2 => 0,
            versions => versions * block.phis().map(|phi| phi.targets.len()).sum::<usize>(),
        });
        Refusal::check(entries.sum(), MAX_PHI_ENTRIES, "PHI entries in blocks that are cloned")?;

        let versions = versions(&function, last);
        let successors = versions.iter().map(|(&id, &version)| {
            let targets = last.function.block(id).successors().iter();
            (version, targets.filter_map(|to| versions.get(to).copied()).collect())
        });
        let copies = versions.iter().filter(|(id, version)| **id != version.block);
        Ok(Self {
            is_tidied: so_far.iter().any(|step| step.changes_ir),
            visits: ColorWalk::new(&function).filter(|visit| visit.is_new).collect(),
            copies: copies.map(|(_, version)| *version).collect(),
            successors: successors.collect(),
            function,
            coloring,
        })
    }

    pub(super) fn versions(&self, block: BlockId) -> impl Iterator<Item = Version> {
        self.coloring.colors(block).iter().map(move |&funclet| Version { block, funclet })
    }

    pub(super) fn is_shared(&self, block: BlockId) -> bool {
        self.coloring.colors(block).len() > 1
    }

    pub(super) fn successors(&self, version: Version) -> &[Version] {
        self.successors.get(&version).map_or(&[], Vec::as_slice)
    }
}

/// What each block of a step after cloning is a version of.
fn versions(colored: &Function, cloned: &Step) -> BTreeMap<BlockId, Version> {
    let coloring = Coloring::at(cloned);
    let versions = cloned.function.blocks().filter_map(|it| {
        let block = if colored.knows_block(it.id) { it.id } else { it.origin.original()? };
        Some((it.id, Version { block, funclet: *coloring.colors(it.id).first()? }))
    });
    versions.collect()
}
