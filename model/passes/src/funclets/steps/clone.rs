//! The steps of one funclet's turn at cloning, apart from pruning.

use std::sync::Arc;

use cfgscope_analysis::prose;
use cfgscope_annotations::{Annotations, Mark, Subject, Tone};
use cfgscope_ir::{BlockId, Edge, Function, Inst, ValueId};
use cfgscope_trace::Narration;
use rustc_hash::FxHashSet;

use super::{Event, form, funclets, subjects};

/// A block, and the copy that a funclet has of it.
#[derive(Clone, Copy)]
pub(in crate::funclets) struct Copied {
    pub original: BlockId,
    pub copy: BlockId,
    pub funclet: BlockId,
}

impl Copied {
    /// The original, the copy and the funclet, as sentences name them.
    pub(super) fn names(self, function: &Function) -> [String; 3] {
        [
            function.show_block(self.original),
            function.show_block(self.copy),
            prose::funclet(function, self.funclet),
        ]
    }
}

pub(in crate::funclets) enum Cloning {
    /// The first `served` of the block's `owners` now have their own copies.
    Copy {
        copied: Copied,
        owners: Arc<[BlockId]>,
        served: usize,
        starts_turn: bool,
    },
    /// Each changed instruction, before and after.
    Remap {
        block: BlockId,
        funclet: BlockId,
        changes: Vec<(Arc<Inst>, Arc<Inst>)>,
    },
    Catchret {
        block: BlockId,
        copied: Copied,
        fate: Catchret,
    },
    Extend {
        copied: Copied,
        block: BlockId,
        phis: Vec<ValueId>,
    },
    Repair {
        original: ValueId,
        copy: ValueId,
        phis: Vec<(ValueId, BlockId)>,
        users: Vec<ValueId>,
    },
}

/// What becomes of a catchret whose target has been copied.
#[derive(Clone, Copy)]
pub(in crate::funclets) enum Catchret {
    Moved,
    /// It should have been moved, but this is the replay.
    Missed,
    /// It lies in the funclet that has the copy, and returns to another.
    Kept {
        parent: BlockId,
    },
}

impl Event for Cloning {
    fn kind(&self) -> &'static str {
        match self {
            Self::Copy { .. } => "clone-block",
            Self::Remap { .. } => "remap-block",
            Self::Catchret { fate: Catchret::Moved, .. } => "retarget-catchret",
            Self::Catchret { fate: Catchret::Missed, .. } => "miss-catchret",
            Self::Catchret { fate: Catchret::Kept { .. }, .. } => "keep-catchret",
            Self::Extend { .. } => "extend-phis",
            Self::Repair { .. } => "repair-ssa",
        }
    }

    fn subjects(&self) -> Vec<Subject> {
        match self {
            Self::Copy { copied, .. } => vec![copied.copy.into(), copied.original.into()],
            Self::Remap { block, changes, .. } => {
                let edges = changes.iter().flat_map(|(old, new)| {
                    let moved = (0..old.successors().len())
                        .filter(|slot| old.targets[*slot] != new.targets[*slot]);
                    moved.map(|slot| Edge { from: *block, slot }.into())
                });
                let insts = changes.iter().map(|(old, _)| old.id.into());
                [(*block).into()].into_iter().chain(edges).chain(insts).collect()
            }
            Self::Catchret { block, copied, .. } => {
                vec![
                    Edge { from: *block, slot: 0 }.into(),
                    copied.copy.into(),
                    copied.original.into(),
                ]
            }
            Self::Extend { copied, phis, .. } => {
                phis.iter().map(|phi| Subject::PhiEntry { phi: *phi, from: copied.copy }).collect()
            }
            Self::Repair { original, copy, phis, users } => {
                let phis = phis.iter().map(|(phi, _)| (*phi).into());
                phis.chain(subjects(users)).chain(subjects(&[*original, *copy])).collect()
            }
        }
    }

    fn narrate(&self, function: &Function) -> Narration {
        match self {
            Self::Copy { copied, owners, served, .. } => {
                let [original, copy, funclet] = copied.names(function);
                let others = funclets(function, &owners[*served..]);
                let text = format!(
                    "{} shares {original} with {others}, so it gets a copy of its own, {copy}. The original loses that colour. No edge leads to the copy yet.",
                    prose::capitalized(&funclet)
                );
                Narration::new("Clone block", text)
            }
            Self::Remap { block, funclet, changes } => {
                let text = format!(
                    "{} belongs to {}, so it must use {} copies: {}.",
                    function.show_block(*block),
                    prose::funclet(function, *funclet),
                    possessive(function, *funclet),
                    replacements(function, changes),
                );
                Narration::new("Remap to the copies", text)
            }
            Self::Catchret { block, copied, fate } => {
                narrate_catchret(function, *block, *copied, *fate)
            }
            Self::Extend { copied, block, phis } => {
                let [original, copy, _] = copied.names(function);
                let text = format!(
                    "{copy} leads to {} just as {original} does. So {} {} an entry for the copy, with the copy's version of the value.",
                    function.show_block(*block),
                    prose::list(phis.iter().map(|phi| function.show_local(*phi))),
                    form(phis.len(), "gets", "each get"),
                );
                Narration::new("Extend PHIs", text)
            }
            Self::Repair { original, copy, phis, users } => {
                let (original, copy) = (function.show_local(*original), function.show_local(*copy));
                let uses = prose::count(users.len(), "instruction");
                let mut text = format!(
                    "{original} now has a second definition, {copy}, and no longer dominates all its uses. "
                );
                let joins = phis.iter().map(|(phi, block)| {
                    format!("{} in {}", function.show_local(*phi), function.show_block(*block))
                });
                if !phis.is_empty() {
                    text += &format!(
                        "Where the two meet, a new PHI joins them: {}. ",
                        prose::list(joins)
                    );
                }
                text += &format!(
                    "{uses} now {} the definition or PHI that reaches {}.",
                    form(users.len(), "takes", "take"),
                    form(users.len(), "it", "them")
                );
                Narration::new("Repair SSA", text)
            }
        }
    }

    fn continues(&self) -> bool {
        !matches!(self, Self::Copy { starts_turn: true, .. })
    }

    fn facts(&self, _: &Function) -> Annotations {
        let Self::Catchret { block, fate: Catchret::Missed, .. } = self else {
            return Annotations::default();
        };
        let missed = Mark::new(Edge { from: *block, slot: 0 }, Tone::Error).label("not retargeted");
        Annotations { marks: vec![missed], ..Annotations::default() }
    }
}

fn narrate_catchret(
    function: &Function,
    block: BlockId,
    copied: Copied,
    fate: Catchret,
) -> Narration {
    let [original, copy, funclet] = copied.names(function);
    let (block, owner) = (function.show_block(block), possessive(function, copied.funclet));
    match fate {
        Catchret::Moved => Narration::new(
            "Retarget catchret",
            format!(
                "The catchret in {block} returns to {funclet}, so it must go to {owner} copy, {copy}. Remapping missed it, because it lies in a handler, which has another colour."
            ),
        ),
        Catchret::Missed => Narration::new(
            "Catchret left behind",
            format!(
                "The catchret in {block} returns to {funclet}, so it should go to {copy}. Before the fix, LLVM remapped only the funclet's own blocks, and a catchret lies in a handler. It stays on {original}."
            ),
        ),
        Catchret::Kept { parent } => Narration::new(
            "Keep catchret",
            format!(
                "The catchret in {block} lies in {funclet} but returns to {}, so it stays on {original}. LLVM 22 moves it to {copy}, which is a fault that cfgscope does not copy.",
                prose::funclet(function, parent)
            ),
        ),
    }
}

fn possessive(function: &Function, funclet: BlockId) -> &'static str {
    if function.entry() == Some(funclet) { "the body's" } else { "that funclet's" }
}

/// `%x.for.entry in place of %x`, for each thing that changed.
fn replacements(function: &Function, changes: &[(Arc<Inst>, Arc<Inst>)]) -> String {
    let pairs = changes.iter().flat_map(|(old, new)| {
        let values = std::iter::zip(&old.operands, &new.operands).filter(|(old, new)| old != new);
        let blocks = std::iter::zip(&old.targets, &new.targets).filter(|(old, new)| old != new);
        let values =
            values.map(|(old, new)| [old, new].map(|it| function.show_value(&it.value, &it.ty)));
        values.chain(blocks.map(|(old, new)| [old, new].map(|it| function.show_block(*it))))
    });
    let mut seen = FxHashSet::default();
    prose::list(
        pairs
            .map(|[old, new]| format!("{new} in place of {old}"))
            .filter(|it| seen.insert(it.clone())),
    )
}
