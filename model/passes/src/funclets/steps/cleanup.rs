//! The steps of the closing sweep.

use std::sync::Arc;

use cfgscope_analysis::prose;
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Function, Inst, Name, Type};
use cfgscope_trace::Narration;

use super::{Event, Replaced, form, mention, subjects};

pub(in crate::funclets) enum Cleanup {
    Simplify {
        block: BlockId,
        replaced: Vec<Replaced>,
        dead: Vec<Arc<Inst>>,
    },
    /// An unnamed `head` takes over a name from the `chain`.
    Merge {
        head: BlockId,
        old_name: Name,
        chain: Vec<BlockId>,
    },
}

impl Event for Cleanup {
    fn kind(&self) -> &'static str {
        match self {
            Self::Simplify { .. } => "simplify-block",
            Self::Merge { .. } => "merge-blocks",
        }
    }

    fn subjects(&self) -> Vec<Subject> {
        match self {
            Self::Simplify { block, replaced, dead } => {
                let gone = replaced.iter().map(|it| &it.inst).chain(dead);
                gone.map(|inst| inst.id.into()).chain([(*block).into()]).collect()
            }
            Self::Merge { head, chain, .. } => subjects(&[*head]).chain(subjects(chain)).collect(),
        }
    }

    fn narrate(&self, function: &Function) -> Narration {
        match self {
            Self::Simplify { replaced, dead, .. } => narrate_simplify(function, replaced, dead),
            Self::Merge { old_name, chain, .. } => {
                let blocks = prose::blocks(function, chain.iter().copied());
                let text = match chain.len() {
                    1 => format!(
                        "The only way to {blocks} is a plain branch from %{old_name}, so it is merged into that block."
                    ),
                    _ => format!(
                        "{blocks} follow %{old_name} in a line of plain branches, with no other way in, so they are merged into it."
                    ),
                };
                Narration::new("Merge blocks", text)
            }
        }
    }
}

fn narrate_simplify(function: &Function, replaced: &[Replaced], dead: &[Arc<Inst>]) -> Narration {
    let (empty, replaced): (Vec<_>, Vec<_>) =
        replaced.iter().partition(|it| it.inst.is_phi() && it.inst.targets.is_empty());
    let (phis, computed): (Vec<_>, Vec<_>) = replaced.into_iter().partition(|it| it.inst.is_phi());
    let describe = |all: &[&Replaced]| prose::list(all.iter().map(|it| it.describe(function)));
    let mut parts = Vec::new();
    if !empty.is_empty() {
        let text = format!("A PHI with no entries has no value to give, so {}.", describe(&empty));
        parts.push(("Remove empty PHI", text));
    }
    if !phis.is_empty() {
        parts.push((
            "Remove trivial PHI",
            format!("A PHI with only one value has nothing to choose, so {}.", describe(&phis)),
        ));
    }
    if !computed.is_empty() {
        parts.push((
            "Simplify",
            format!("The result is known without running it, so {}.", describe(&computed)),
        ));
    }
    if !dead.is_empty() {
        let name = |inst: &Arc<Inst>| {
            if inst.ty == Type::Void {
                mention(function, inst)
            } else {
                function.show_local(inst.id)
            }
        };
        let effect =
            form(dead.len(), "it has no effect, so it is", "they have no effect, so they are");
        parts.push((
            "Delete dead code",
            format!("Nothing uses {}, and {effect} deleted.", prose::list(dead.iter().map(name))),
        ));
    }
    let title = if let [(title, _)] = parts[..] { title } else { "Simplify" };
    Narration::new(title, Vec::from_iter(parts.into_iter().map(|(_, text)| text)).join(" "))
}
