//! The steps that take one PHI off a pad.

use std::sync::Arc;

use cfgscope_annotations::{Annotations, Mark, Row, Subject, Table, Tone};
use cfgscope_ir::{BlockId, Edge, Function, Inst, Operand, ValueId};
use cfgscope_trace::Narration;

use super::{Event, mention};

pub(in crate::funclets) struct Demoted {
    pub phi: ValueId,
    pub pad: BlockId,
    pub action: Demotion,
}

pub(in crate::funclets) enum Demotion {
    /// In the mode for WebAssembly, a PHI that has nothing to do with a catchswitch.
    Keep,
    AddSlot(ValueId),
    Reload {
        load: ValueId,
        block: BlockId,
        place: Reload,
    },
    SplitEdge {
        from: BlockId,
        split: BlockId,
        to: BlockId,
    },
    Store {
        store: ValueId,
        block: BlockId,
        value: Operand,
        unwinds_to: BlockId,
    },
    /// A second slot, for the reloads.
    AddHeldSlot {
        slot: ValueId,
        overwritten_in: BlockId,
    },
    /// A copy to the second slot.
    Hold {
        store: ValueId,
        block: BlockId,
    },
    /// A copy from the second slot.
    PutBack {
        store: ValueId,
        block: BlockId,
        unwinds_to: BlockId,
    },
    Erase {
        has_slot: bool,
        harm: Option<Harm>,
    },
}

/// How a PHI's value is lost, and in which block. Only a replay has the first two.
#[derive(Clone, Copy)]
pub(in crate::funclets) enum Harm {
    Poisoned(BlockId),
    Overwritten(BlockId),
    PadArgument(BlockId),
}

pub(in crate::funclets) enum Reload {
    AfterPad,
    Before {
        user: Arc<Inst>,
    },
    /// For an entry of another PHI.
    OnEdge {
        user: ValueId,
    },
    /// For what is passed to a PHI on a pad.
    Late,
}

impl Event for Demoted {
    fn kind(&self) -> &'static str {
        match self.action {
            Demotion::Keep => "keep-phi",
            Demotion::AddSlot(_) | Demotion::AddHeldSlot { .. } => "add-slot",
            Demotion::Reload { .. } => "add-reload",
            Demotion::SplitEdge { .. } => "split-edge",
            Demotion::Store { .. } | Demotion::Hold { .. } | Demotion::PutBack { .. } => {
                "add-store"
            }
            Demotion::Erase { .. } => "erase-phi",
        }
    }

    fn subjects(&self) -> Vec<Subject> {
        let phi = self.phi.into();
        match self.action {
            Demotion::Keep | Demotion::Erase { .. } => vec![phi, self.pad.into()],
            Demotion::AddSlot(added)
            | Demotion::AddHeldSlot { slot: added, .. }
            | Demotion::Hold { store: added, .. }
            | Demotion::PutBack { store: added, .. }
            | Demotion::Reload { load: added, .. } => {
                vec![added.into(), phi]
            }
            Demotion::SplitEdge { from, split, .. } => {
                vec![split.into(), Edge { from, slot: 0 }.into()]
            }
            Demotion::Store { store, block, unwinds_to, .. } if unwinds_to == self.pad => {
                vec![store.into(), Subject::PhiEntry { phi: self.phi, from: block }]
            }
            Demotion::Store { store, .. } => vec![store.into(), phi],
        }
    }

    fn narrate(&self, function: &Function) -> Narration {
        let show = |block: &BlockId| function.show_block(*block);
        let (phi, pad) = (function.show_local(self.phi), show(&self.pad));
        let (title, text) = match &self.action {
            Demotion::Keep => (
                "Keep PHI",
                format!(
                    "{phi} is neither on a catchswitch nor fed by one. WebAssembly keeps its locals across a throw, so this PHI can stay."
                ),
            ),
            Demotion::AddSlot(slot) => (
                "Add stack slot",
                format!(
                    "{phi} is a PHI on the pad {pad}. The unwinder enters a pad, not a branch, so there is no edge on which to move a value into place. It must go through memory: the new slot {}.",
                    function.show_local(*slot)
                ),
            ),
            Demotion::Reload { load, block, place } => {
                ("Reload from the slot", self.reload(function, *load, *block, place))
            }
            Demotion::SplitEdge { from, split, to } => (
                "Split catchret edge",
                format!(
                    "A PHI in {} needs {phi} along the catchret from {}. A value loaded before the catchret would be left behind in the handler, so the new block {} makes room after it.",
                    show(to),
                    show(from),
                    show(split)
                ),
            ),
            Demotion::Store { block, value, unwinds_to, .. } => {
                let (block, value) = (show(block), function.show_value(&value.value, &value.ty));
                let text = if *unwinds_to == self.pad {
                    format!(
                        "{phi} is {value} when {block} unwinds to {pad}, so {block} stores that in the slot before its last instruction."
                    )
                } else {
                    format!(
                        "The way to {pad} leads through the catchswitch {}, which has no room for a store. So {block}, which unwinds to it, stores {value} in the slot of {phi}.",
                        show(unwinds_to)
                    )
                };
                ("Store to the slot", text)
            }
            Demotion::AddHeldSlot { slot, overwritten_in } => (
                "Add second slot",
                format!(
                    "{} stores the next value of {phi} in case it unwinds to {pad}, while the current one is still needed. So the reloads now read a second slot, {}. LLVM 22 has only one, and loses the value.",
                    show(overwritten_in),
                    function.show_local(*slot)
                ),
            ),
            Demotion::Hold { block, .. } => (
                "Copy to the second slot",
                format!(
                    "The unwinder comes through {pad} to {}, which copies {phi} to the second slot right after its pad.",
                    show(block)
                ),
            ),
            Demotion::PutBack { block, unwinds_to, .. } => (
                "Copy from the second slot",
                format!(
                    "{} unwinds to {} without passing {pad}, and the first slot is copied from there on. So it puts {phi} back in that slot.",
                    show(block),
                    show(unwinds_to)
                ),
            ),
            Demotion::Erase { harm: Some(Harm::Poisoned(block)), .. } => (
                "Erase PHI (reconstruction)",
                format!(
                    "{phi} is erased, but a use of it in {} has no reload and becomes poison. This is how LLVM 22 loses the value.",
                    show(block)
                ),
            ),
            Demotion::Erase { harm: Some(Harm::Overwritten(block)), .. } => (
                "Erase PHI (reconstruction)",
                format!(
                    "{phi} is erased, but {} overwrites its slot while a reload is still to come. This is how LLVM 22 loses the value.",
                    show(block)
                ),
            ),
            Demotion::Erase { harm: Some(Harm::PadArgument(block)), .. } => (
                "Erase PHI",
                format!(
                    "{phi} is erased. No load can come before the pad in {}, so its argument becomes poison, as in LLVM 22.",
                    show(block)
                ),
            ),
            Demotion::Erase { has_slot: true, .. } => (
                "Erase PHI",
                format!(
                    "The stores and reloads now do the work of {phi}, so it is erased from {pad}."
                ),
            ),
            Demotion::Erase { has_slot: false, .. } => (
                "Erase PHI",
                format!(
                    "Nothing uses {phi} but, at most, PHIs on other pads, which have stores of their own. It needs no slot, and is erased from {pad}."
                ),
            ),
        };
        Narration::new(title, text)
    }

    fn facts(&self, function: &Function) -> Annotations {
        let pads = function.blocks().filter(|block| block.pad().is_some());
        let rows = pads.flat_map(|pad| {
            pad.phis().map(|phi| {
                let tone = if phi.id == self.phi { Tone::Focus } else { Tone::Info };
                Row::new([function.show_local(phi.id), function.show_block(pad.id)])
                    .about(phi.id)
                    .tone(tone)
            })
        });
        let mut facts = Annotations::default();
        facts.tables.push(Table::new("PHIs on pads", &["PHI", "Pad"], rows));
        facts.tables.retain(|table| !table.rows.is_empty());
        if let Demotion::Erase { harm: Some(harm), .. } = self.action {
            let (block, label) = match harm {
                Harm::Poisoned(block) | Harm::PadArgument(block) => (block, "uses poison"),
                Harm::Overwritten(block) => (block, "overwrites"),
            };
            facts.marks.push(Mark::new(block, Tone::Warning).label(label));
        }
        facts
    }
}

impl Demoted {
    fn reload(&self, function: &Function, load: ValueId, block: BlockId, place: &Reload) -> String {
        let [phi, load] = [self.phi, load].map(|value| function.show_local(value));
        let block = function.show_block(block);
        match place {
            Reload::AfterPad => format!(
                "{load} reads the slot right after the pad in {block}, and replaces every use of {phi}."
            ),
            Reload::Before { user } => format!(
                "A catchswitch has no room for a load, so each use of {phi} gets its own. {load} reads the slot just before {} in {block}.",
                mention(function, user)
            ),
            Reload::Late => format!(
                "{block} passes {phi} on to a PHI on a pad, so {load} reads the slot first. LLVM 22 makes no such reload, and passes poison."
            ),
            Reload::OnEdge { user } => format!(
                "The PHI {} takes {phi} when it comes from {block}, so {load} reads the slot at the end of that block.",
                function.show_local(*user)
            ),
        }
    }
}
