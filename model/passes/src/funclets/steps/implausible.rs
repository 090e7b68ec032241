//! The steps that name and delete an instruction that cannot belong to its funclet.

use std::sync::Arc;

use cfgscope_analysis::prose;
use cfgscope_annotations::{Annotations, Mark, Subject, Tone};
use cfgscope_ir::{BlockId, Function, Inst, Opcode, Type, ValueId};
use cfgscope_trace::Narration;

use super::{Event, form, mention};

/// The first instruction of a block that its funclet cannot have.
pub(in crate::funclets) struct Offense {
    pub funclet: BlockId,
    /// The funclet's token. The function body has none.
    pub pad: Option<ValueId>,
    pub block: BlockId,
    pub culprit: Arc<Inst>,
    /// An invoke in a C++ cleanup only loses its unwind edge.
    pub is_cleanup_invoke: bool,
    /// The instructions after the culprit.
    pub rest: Vec<ValueId>,
    /// False if an earlier offense has cut the block off already.
    pub is_reachable: bool,
    /// The blocks that nothing reaches once this has been dealt with.
    pub casualties: Vec<BlockId>,
}

pub(in crate::funclets) enum Implausible {
    /// Shows what is about to go, and changes nothing.
    Find(Arc<Offense>),
    Remove(Arc<Offense>),
    DropUnwindEdge(Arc<Offense>),
}

impl Event for Implausible {
    fn kind(&self) -> &'static str {
        match self {
            Self::Find(_) => "find-implausible",
            Self::Remove(_) => "remove-implausible",
            Self::DropUnwindEdge(_) => "drop-unwind-edge",
        }
    }

    fn subjects(&self) -> Vec<Subject> {
        let (Self::Find(offense) | Self::Remove(offense) | Self::DropUnwindEdge(offense)) = self;
        vec![offense.culprit.id.into(), offense.block.into()]
    }

    fn narrate(&self, function: &Function) -> Narration {
        let (Self::Find(offense) | Self::Remove(offense) | Self::DropUnwindEdge(offense)) = self;
        let culprit = format!(
            "{} in {}",
            prose::capitalized(&mention(function, &offense.culprit)),
            function.show_block(offense.block)
        );
        let word = offense.culprit.opcode.word();
        let (title, text) = match self {
            Self::Find(_) => (
                format!("Implausible {word}"),
                format!(
                    "{culprit} {} LLVM concludes that it can never run there.{}",
                    offense.charge(function),
                    offense.toll(function)
                ),
            ),
            Self::Remove(_) if offense.is_reachable => {
                let rest = if offense.rest.is_empty() {
                    ""
                } else {
                    ", and the rest of its block with it"
                };
                (
                    format!("Delete {word}"),
                    format!(
                        "{culprit} is replaced by `unreachable`{rest}. LLVM gives no warning.{}",
                        offense.aftermath(function)
                    ),
                )
            }
            Self::Remove(_) => (
                format!("Delete {word}"),
                format!(
                    "{culprit} {} It is replaced by `unreachable`, but nothing reached its block any more.",
                    offense.charge(function)
                ),
            ),
            Self::DropUnwindEdge(_) => (
                "Drop unwind edge".to_owned(),
                format!(
                    "{culprit} lies in a cleanup. The C++ runtime ends the program when a cleanup throws, so {} is never reached from here, and the invoke becomes a call and a branch.{}",
                    function.show_block(offense.culprit.targets[1]),
                    offense.aftermath(function),
                ),
            ),
        };
        Narration::new(title, text)
    }

    fn facts(&self, function: &Function) -> Annotations {
        let Self::Find(offense) = self else { return Annotations::default() };
        let label = match offense.culprit.funclet_bundle() {
            _ if offense.culprit.call().is_none() => "wrong funclet",
            Some(_) => "wrong bundle",
            None => "no bundle",
        };
        let culprit = Mark::new(offense.culprit.id, Tone::Error)
            .label(label)
            .detail(format!("It {}", offense.charge(function)));
        let doomed = super::subjects(&offense.rest).chain(super::subjects(&offense.casualties));
        let detail = format!("This goes with {}.", mention(function, &offense.culprit));
        let ghosts = doomed.map(|subject| Mark::new(subject, Tone::Ghost).detail(detail.as_str()));
        Annotations { marks: ghosts.chain([culprit]).collect(), ..Annotations::default() }
    }
}

impl Offense {
    /// What is wrong, as the end of a sentence about the culprit.
    fn charge(&self, function: &Function) -> String {
        let funclet = prose::funclet(function, self.funclet);
        let token = |value| function.show_value(value, &Type::Token);
        let wanted = self.pad.map_or("none at all".to_owned(), |pad| {
            format!("[ \"funclet\"(token {}) ]", function.show_local(pad))
        });
        match (self.culprit.opcode, self.culprit.funclet_bundle()) {
            (Opcode::Ret, _) => format!(
                "lies in {funclet}, which can only be left by a catchret, a cleanupret or an exception."
            ),
            (Opcode::CatchRet | Opcode::CleanupRet, _) => {
                format!(
                    "leaves {}, but it lies in {funclet}, which that pad does not start.",
                    token(&self.culprit.operands[0].value)
                )
            }
            (_, Some(named)) => format!(
                "has a \"funclet\" bundle for {}, but it lies in {funclet}, so it should have had {wanted}.",
                token(named)
            ),
            (_, None) => format!(
                "has no \"funclet\" bundle, but it lies in {funclet}, so it should have had {wanted}."
            ),
        }
    }

    fn toll(&self, function: &Function) -> String {
        let rest = (!self.rest.is_empty())
            .then(|| format!("the {} after it", prose::count(self.rest.len(), "instruction")));
        let blocks = (!self.casualties.is_empty()).then(|| {
            format!(
                "{}, which nothing else reaches",
                prose::blocks(function, self.casualties.iter().copied())
            )
        });
        match Vec::from_iter(rest.into_iter().chain(blocks)).join(", and ") {
            lost if lost.is_empty() => lost,
            lost => format!(" With it will go {}.", lost.replace("the 1 ", "the ")),
        }
    }

    fn aftermath(&self, function: &Function) -> String {
        if self.casualties.is_empty() {
            return String::new();
        }
        let blocks = prose::blocks(function, self.casualties.iter().copied());
        format!(" {blocks} {} now cut off.", form(self.casualties.len(), "is", "are"))
    }
}
