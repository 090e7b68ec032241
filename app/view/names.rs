//! From the names in a view to the ids of a step.

use cfgscope_annotations::Subject;
use cfgscope_compare as compare;
use cfgscope_ir::{BlockId, Edge, Function, Origin};
use cfgscope_trace::Trace;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// Which version of a function a name was read in, since a log numbers its blocks afresh in each.
/// Part of the saved view format, as are the two types below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum NamedIn {
    /// The one that passes work on.
    #[default]
    Latest,
    Step(usize),
}

/// A block or an edge, by raw name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Spot {
    Block(String),
    Edge { from: String, slot: usize },
}

/// A selection, by its name in the view's step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Pick {
    Spot(Spot),
    /// As IR spells it, with the `%`.
    Value(String),
}

/// Whose numbers a trace's blocks have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbering {
    /// One version's, in all steps.
    Of(NamedIn),
    /// Each step is a version.
    Timeline,
    /// Each step is some tool's result, and none is the version that passes work on.
    Results,
}

/// One step of a trace, in which names are looked up.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub(super) trace: &'a Trace,
    pub(super) step: usize,
    pub(super) numbering: Numbering,
}

/// The edge in another version that joins the same blocks, or else the one in the same place.
pub(crate) fn follow_edge(edge: Edge, from: &Function, to: &Function) -> Edge {
    let target =
        from.target(edge).filter(|&it| to.contains(edge.from) && to.target(edge) != Some(it));
    let slot = target
        .and_then(|target| to.block(edge.from).successors().iter().position(|&it| it == target));
    Edge { slot: slot.unwrap_or(edge.slot), ..edge }
}

/// Text that names blocks of one version, with the names that they have in another.
pub(super) fn renumber(text: &str, from: &Function, to: &Function) -> String {
    reword(text, from, |id| to.contains(id).then(|| to.show_block(id)))
}

/// Text that names blocks, with those spelled anew for which `spell` has a spelling.
pub(super) fn reword(
    text: &str,
    from: &Function,
    spell: impl Fn(BlockId) -> Option<String>,
) -> String {
    let renamed = |word: &str| {
        let block = from.block_named(word.strip_prefix('%')?.trim_end_matches(','))?;
        Some(word.replacen(&from.show_block(block), &spell(block)?, 1))
    };
    let words = text.split(' ').map(|word| renamed(word).unwrap_or_else(|| word.to_owned()));
    Vec::from_iter(words).join(" ")
}

impl Spot {
    /// An edge, or else the subject's block.
    pub(crate) fn of(function: &Function, subject: Subject) -> Option<Self> {
        let name = function.block(subject.block(function)?).name.raw().into_owned();
        Some(match subject {
            Subject::Edge(edge) => Self::Edge { from: name, slot: edge.slot },
            _ => Self::Block(name),
        })
    }

    /// The block, or the one that the edge leaves.
    pub(super) fn block(&self) -> &str {
        let (Self::Block(name) | Self::Edge { from: name, .. }) = self;
        name
    }

    fn find(&self, block: impl FnOnce(&str) -> Option<BlockId>) -> Option<Subject> {
        Some(match self {
            Self::Block(name) => block(name)?.into(),
            Self::Edge { from, slot } => Edge { from: block(from)?, slot: *slot }.into(),
        })
    }
}

impl Pick {
    /// An instruction with no name gives way to its block.
    pub(crate) fn of(function: &Function, subject: Subject) -> Option<Self> {
        match subject {
            Subject::Value(id) | Subject::PhiEntry { phi: id, .. }
                if function.knows_value(id) && function.value(id).name.is_some() =>
            {
                Some(Self::Value(function.show_local(id)))
            }
            _ => Spot::of(function, subject).map(Self::Spot),
        }
    }

    pub(crate) fn find(&self, function: &Function) -> Option<Subject> {
        match self {
            Self::Spot(spot) => spot.find(|name| function.block_named(name)),
            Self::Value(name) => {
                let params = function.params().iter().map(|param| param.id);
                let mut values = params.chain(function.insts().map(|(_, inst)| inst.id));
                values.find(|id| function.show_local(*id) == *name).map(Subject::Value)
            }
        }
    }
}

impl<'a> Names<'a> {
    pub(crate) fn function(self) -> &'a Function {
        &self.trace.step(self.step).function
    }

    /// The best version to name these blocks of the step in: if it has them, the one that every
    /// other view shows.
    pub(super) fn home_of(self, blocks: &[BlockId]) -> (NamedIn, &'a Function) {
        let latest = self.source(NamedIn::Latest);
        match (latest.filter(|it| blocks.iter().all(|&id| it.contains(id))), self.numbering) {
            (Some(latest), _) => (NamedIn::Latest, latest),
            (None, Numbering::Of(version)) => (version, self.function()),
            (None, _) => (NamedIn::Step(self.step), self.function()),
        }
    }

    /// An edge, or else the subject's block.
    pub(super) fn spot_of(self, subject: Subject) -> Option<(Spot, NamedIn)> {
        let (version, home) = self.home_of(&[subject.block(self.function())?]);
        let Subject::Edge(edge) = subject else {
            return Some((Spot::of(home, subject.block(self.function())?.into())?, version));
        };
        let there = follow_edge(edge, self.function(), home);
        if home.target(there) == self.function().target(edge) {
            Some((Spot::of(home, there.into())?, version))
        } else {
            Some((Spot::of(self.function(), subject)?, NamedIn::Step(self.step)))
        }
    }

    /// The block of this name, whichever step has it.
    pub(crate) fn block_anywhere(self, name: &str, version: NamedIn) -> Option<BlockId> {
        self.blocks(&[name], version).pop().or_else(|| {
            let (input, output) = (self.trace.input(), self.trace.output());
            let mut all = output.blocks().chain(input.blocks()).chain(output.blocks_since(input));
            let found = all.find(|block| block.name.raw() == name)?;
            (self.numbering == Numbering::Of(version) || !found.name.as_str().is_empty())
                .then_some(found.id)
        })
    }

    pub(super) fn spot(self, spot: &Spot, version: NamedIn) -> Option<Subject> {
        let is_here = |id: &BlockId| self.function().contains(*id);
        match (
            spot.find(|name| self.blocks(&[name], version).pop().filter(is_here))?,
            self.source(version),
        ) {
            (Subject::Edge(edge), Some(source)) => {
                Some(follow_edge(edge, source, self.function()).into())
            }
            (subject, _) => Some(subject),
        }
    }

    /// Text that names blocks of that version, with this step's names.
    pub(super) fn reworded(self, text: &str, version: NamedIn) -> String {
        renumber(text, self.source(version).unwrap_or(self.function()), self.function())
    }

    /// Whether a pass or another version has brought in this block of the step.
    pub(super) fn is_added(self, block: BlockId, version: NamedIn) -> bool {
        match self.source(version) {
            Some(source) => !source.contains(block),
            None => {
                matches!(self.function().block(block).origin, Origin::Step(_) | Origin::CloneOf(_))
            }
        }
    }

    fn source(self, version: NamedIn) -> Option<&'a Function> {
        let mut functions = self.trace.steps().iter().map(|step| &step.function);
        match (self.numbering, version) {
            (Numbering::Of(_), _) | (Numbering::Results, NamedIn::Latest) => None,
            (_, NamedIn::Step(step)) => Some(&self.trace.step(step).function),
            (_, NamedIn::Latest) => functions.rfind(|it| !compare::is_fragment(it)),
        }
    }

    /// What the names meant in their version, even if this step lacks that. A word that meant nothing
    /// there may yet name a block of this step, but a number would do so only by chance.
    pub(super) fn blocks(self, names: &[&str], version: NamedIn) -> Vec<BlockId> {
        let (source, mut sought) = (self.source(version), FxHashSet::from_iter(names.to_vec()));
        let has_same_numbers = self.numbering == Numbering::Of(version);
        let own = self.function().blocks();
        let own = own.filter(|block| has_same_numbers || !block.name.as_str().is_empty());
        let all = source.into_iter().flat_map(Function::blocks).chain(own);
        let found = all.filter(|block| sought.remove(&*block.name.raw()));
        found.take(names.len()).map(|block| block.id).collect()
    }
}
