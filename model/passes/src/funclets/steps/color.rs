//! The steps of colouring, and of the check by recolouring.

use std::sync::Arc;

use cfgscope_analysis::{Coloring, Personality, Visit, prose};
use cfgscope_annotations::{Annotations, Mark, Row, Subject, Table, Tone};
use cfgscope_ir::{BlockId, Function, Opcode, ValueId};
use cfgscope_trace::Narration;
use rpds::ListSync;

use super::table::color_name;
use super::{Event, form, funclets, subjects};

/// A block gets a colour.
pub(in crate::funclets) struct Assign {
    pub visit: Visit,
    /// The first colour that the block got, if this is a further one.
    pub earlier: Option<BlockId>,
    pub worklist: ListSync<Visit>,
}

impl Event for Assign {
    fn kind(&self) -> &'static str {
        "assign-colour"
    }

    fn subjects(&self) -> Vec<Subject> {
        [self.visit.block.into()]
            .into_iter()
            .chain(self.visit.via.map(|(edge, _)| edge.into()))
            .collect()
    }

    fn narrate(&self, function: &Function) -> Narration {
        let Visit { block, color, via, .. } = self.visit;
        let (name, funclet) = (function.show_block(block), prose::funclet(function, color));
        let Some((edge, _)) = via else {
            let text = format!(
                "Colouring finds out which funclets reach each block. It starts at the entry, {name}, which belongs to the function body."
            );
            return Narration::new("Colour the entry", text);
        };
        let from = function.show_block(edge.from);
        let opcode = |inst: Option<&cfgscope_ir::Inst>| inst.map(|inst| inst.opcode);
        let (pad, end) =
            (opcode(function.block(block).pad()), opcode(function.block(edge.from).terminator()));
        let (title, mut text) = match (pad, end) {
            (Some(Opcode::CatchSwitch), _) => (
                "Colour a catchswitch",
                format!(
                    "{from} unwinds to {name}, a catchswitch. It only chooses a handler, but like every pad it takes a colour of its own."
                ),
            ),
            (Some(pad @ (Opcode::CatchPad | Opcode::CleanupPad)), _) if !emits(function, pad) => (
                "Start a pad",
                format!(
                    "{from} leads to {funclet}, which takes a colour of its own. It is not emitted as a funclet: its code stays in the function."
                ),
            ),
            (Some(Opcode::CatchPad), _) => (
                "Start a funclet",
                format!(
                    "{name} is a handler of {from}. Its catchpad starts {funclet}, so it takes a colour of its own."
                ),
            ),
            (Some(Opcode::CleanupPad), _) => (
                "Start a funclet",
                format!(
                    "{from} unwinds to {name}. Its cleanuppad starts {funclet}, so it takes a colour of its own."
                ),
            ),
            (_, Some(Opcode::CatchRet)) => (
                "Colour after a catchret",
                format!(
                    "The catchret in {from} leaves its handler and returns to {funclet}, where its catchswitch lies. So {name} takes that colour, not the handler's."
                ),
            ),
            (_, Some(Opcode::Invoke)) => (
                "Spread a colour",
                format!(
                    "The invoke in {from} goes on to {name} when nothing is thrown. That stays in {funclet}, so {name} takes its colour."
                ),
            ),
            _ => (
                "Spread a colour",
                format!(
                    "{from} branches to {name}. A branch stays in {funclet}, so {name} takes its colour."
                ),
            ),
        };
        let Some(earlier) = self.earlier else { return Narration::new(title, text) };
        text += &format!(
            " It already belongs to {}, so it is shared and will have to be cloned.",
            prose::funclet(function, earlier)
        );
        Narration::new("Add another colour", text)
    }

    fn is_routine(&self) -> bool {
        let is_spread = self.visit.via.is_some_and(|(_, color)| color == self.visit.color);
        is_spread && self.earlier.is_none()
    }

    fn facts(&self, function: &Function) -> Annotations {
        let rows = self.worklist.iter().map(|next| {
            let from = next.via.map(|(edge, _)| function.show_block(edge.from)).unwrap_or_default();
            Row::new([function.show_block(next.block), color_name(function, next.color), from])
                .about(next.block)
        });
        let worklist =
            Table::new("Worklist, next first", &["Block", "Colour carried", "From"], rows);
        Annotations { tables: vec![worklist], ..Annotations::default() }
    }
}

/// Colouring is over.
pub(in crate::funclets) struct Colored {
    pub shared: Vec<BlockId>,
    pub order: Arc<[BlockId]>,
}

impl Event for Colored {
    fn kind(&self) -> &'static str {
        "finish-colouring"
    }

    fn subjects(&self) -> Vec<Subject> {
        subjects(&self.shared).collect()
    }

    fn narrate(&self, function: &Function) -> Narration {
        if self.shared.is_empty() {
            return Narration::new(
                "Colouring is done",
                "Every block has exactly one colour, so nothing needs to be cloned.",
            );
        }
        let text = format!(
            "{} {} more than one colour. {} \
             {} now take turns: each copies the blocks that it still shares, so the last one keeps the originals.",
            prose::blocks(function, self.shared.iter().copied()),
            form(self.shared.len(), "has", "have"),
            prose::why_apart(function),
            prose::capitalized(&funclets(function, &self.order)),
        );
        Narration::new("Colouring is done", text)
    }
}

/// What colouring from scratch finds.
pub(in crate::funclets) struct ColorCheck {
    pub shared: Vec<BlockId>,
    /// Blocks with no colour.
    pub orphans: Vec<BlockId>,
    /// `None` before demotion.
    pub pad_phis: Option<Vec<ValueId>>,
}

impl Event for ColorCheck {
    fn kind(&self) -> &'static str {
        "recolour"
    }

    fn subjects(&self) -> Vec<Subject> {
        let phis = self.pad_phis.iter().flat_map(|phis| subjects(phis));
        subjects(&self.shared).chain(subjects(&self.orphans)).chain(phis).collect()
    }

    fn narrate(&self, function: &Function) -> Narration {
        let blocks = |blocks: &[BlockId]| prose::blocks(function, blocks.iter().copied());
        let mut text = "Colouring again from scratch ".to_owned();
        text += &match self.shared[..] {
            [] => "gives every reachable block exactly one colour.".to_owned(),
            [block] => format!(
                "finds {} still in {}.",
                blocks(&[block]),
                funclets(function, Coloring::of(function).colors(block))
            ),
            _ => format!("finds {} still in more than one funclet.", blocks(&self.shared)),
        };
        if !self.orphans.is_empty() {
            text += &format!(" Nothing reaches {}.", blocks(&self.orphans));
        }
        if !self.shared.is_empty() {
            text += " The pass's own table has one colour for each block, and LLVM's verifier allows shared blocks, so neither notices.";
            return Narration::new("Recolour: still shared", text);
        }
        text += &match self.pad_phis.as_deref() {
            None => String::new(),
            Some([]) if !emits(function, Opcode::CatchPad) => {
                " No pad has a PHI, so the function is ready for code generation.".to_owned()
            }
            Some([]) => {
                " No pad has a PHI, so each funclet can now be emitted on its own.".to_owned()
            }
            Some(phis) => format!(
                " Only the PHIs at a catchswitch were demoted, so {} {} on a pad, which WebAssembly allows.",
                prose::list(phis.iter().map(|phi| function.show_local(*phi))),
                form(phis.len(), "stays", "stay"),
            ),
        };
        Narration::new("Recolour and check", text)
    }

    fn facts(&self, _: &Function) -> Annotations {
        let shared = self.shared.iter().map(|it| Mark::new(*it, Tone::Error).label("still shared"));
        let orphans =
            self.orphans.iter().map(|it| Mark::new(*it, Tone::Warning).label("never reached"));
        Annotations { marks: shared.chain(orphans).collect(), ..Annotations::default() }
    }
}

fn emits(function: &Function, pad: Opcode) -> bool {
    Personality::of(function).is_none_or(|personality| personality.emits_funclet(pad))
}
