//! The step in which a PHI loses an entry to its twin.

use cfgscope_analysis::prose;
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Function, ValueId};
use cfgscope_trace::Narration;

use super::{Copied, Event};

pub(in crate::funclets) struct Pruned {
    pub copied: Copied,
    /// The PHI's block: the original or the copy.
    pub block: BlockId,
    pub phi: ValueId,
    /// One block, unless the PHI is very wide.
    pub from: Vec<BlockId>,
    /// The funclet that the first edge returns to, if it is a catchret.
    pub returns_to: Option<BlockId>,
    /// How many entries the PHI still has.
    pub left: usize,
    pub is_replay: bool,
}

impl Event for Pruned {
    fn kind(&self) -> &'static str {
        "prune-phi-entry"
    }

    fn subjects(&self) -> Vec<Subject> {
        self.from.iter().map(|from| Subject::PhiEntry { phi: self.phi, from: *from }).collect()
    }

    fn continues(&self) -> bool {
        true
    }

    fn narrate(&self, function: &Function) -> Narration {
        let [original, copy, funclet] = self.copied.names(function);
        let (phi, is_copy) = (function.show_local(self.phi), self.block == self.copied.copy);
        let [from] = self.from[..] else {
            let (count, target) = (self.from.len(), if is_copy { original } else { copy });
            let text = format!(
                "{phi} drops {count} entries, because their edges lead to {target}. So many are shown as one step."
            );
            return Narration::new("Prune PHI entries", text);
        };
        let from = function.show_block(from);
        let cause = match (self.returns_to, is_copy) {
            (Some(to), true) if self.is_replay && to == self.copied.funclet => format!(
                "Before the fix, an edge counted as part of {funclet} only if its block had that colour. {from} has its handler's colour, although its catchret returns to {funclet}."
            ),
            (Some(to), true) => format!(
                "The catchret in {from} returns to {}, so it goes to {original} and never to this copy.",
                prose::funclet(function, to)
            ),
            (Some(_), false) => {
                format!("The catchret in {from} now goes to {copy}, not to {original}.")
            }
            (None, true) => format!(
                "{from} is not part of {funclet}, so it leads to {original} and never to this copy."
            ),
            (None, false) => format!(
                "{from} is part of {funclet}, so it now leads to {copy}, not to {original}."
            ),
        };
        let effect = if self.left == 0 { ", and is left empty" } else { "" };
        Narration::new(
            "Prune PHI entry",
            format!("{cause} {phi} drops its entry for {from}{effect}."),
        )
    }
}
