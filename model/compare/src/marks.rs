//! Changes as marks on the graph, and counted in words.

use std::collections::BTreeMap;

use cfgscope_analysis::prose;
use cfgscope_annotations::{Annotations, Mark, Row, Subject, Table, Tone};
use cfgscope_ir::{Edge, Function};
use rustc_hash::FxHashSet;

use super::{Change, ChangeKind};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marked {
    Before,
    After,
}

impl ChangeKind {
    pub fn tone(self) -> Tone {
        use ChangeKind::*;
        match self {
            BlockAdded | BlockCloned | BlockSplit | FlowBlockAdded | EdgeAdded
            | InstructionAdded => Tone::Added,
            BlockRemoved | BlockMerged | EdgeRemoved | InstructionRemoved => Tone::Removed,
            SignatureChanged | LayoutChanged | GlobalChanged | EntryChanged | EdgeRetargeted
            | InstructionChanged | InstructionMoved => Tone::Changed,
        }
    }

    /// What changed, and what happened to it.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::SignatureChanged => ("signature", "changed"),
            Self::LayoutChanged => ("data layout", "changed"),
            Self::GlobalChanged => ("global", "that it uses changed"),
            Self::EntryChanged => ("entry", "changed"),
            Self::BlockAdded => ("block", "added"),
            Self::BlockCloned => ("block", "cloned"),
            Self::BlockSplit => ("block", "split off"),
            Self::FlowBlockAdded => ("Flow block", "added"),
            Self::BlockRemoved => ("block", "removed"),
            Self::BlockMerged => ("block", "merged"),
            Self::EdgeAdded => ("edge", "added"),
            Self::EdgeRemoved => ("edge", "removed"),
            Self::EdgeRetargeted => ("edge", "retargeted"),
            Self::InstructionAdded => ("instruction", "added"),
            Self::InstructionRemoved => ("instruction", "removed"),
            Self::InstructionChanged => ("instruction", "changed"),
            Self::InstructionMoved => ("instruction", "moved"),
        }
    }
}

pub(super) fn summary(changes: &[Change]) -> String {
    let mut counts = BTreeMap::new();
    changes.iter().for_each(|change| *counts.entry(change.kind).or_insert(0) += 1);
    let parts = counts.into_iter().map(|(kind, count)| match kind.words() {
        (noun @ ("signature" | "data layout" | "entry"), verb) => format!("The {noun} {verb}"),
        (noun, verb) => format!("{} {verb}", prose::count(count, noun)),
    });
    match parts.collect::<Vec<_>>().join(", ").replace(", The ", ", the ") {
        text if text.is_empty() => "No difference.".to_owned(),
        text => text + ".",
    }
}

pub(super) fn annotate(changes: &[Change], function: &Function, version: Marked) -> Annotations {
    let (own, foreign) = match version {
        Marked::Before => (Tone::Removed, Tone::Added),
        Marked::After => (Tone::Added, Tone::Removed),
    };
    let subject =
        |change: &Change| if version == Marked::Before { change.before } else { change.after };
    let mut marks = Vec::new();
    for (change, subject) in changes.iter().filter_map(|change| Some((change, subject(change)?))) {
        // The block that a clone, a split or a merge involves on the other side has only changed.
        let tone =
            Some(change.kind.tone()).filter(|tone| *tone != foreign).unwrap_or(Tone::Changed);
        let mark = Mark::new(subject, tone).detail(change.message.as_str());
        match subject {
            Subject::Block(block) if tone == own => {
                marks.push(mark.label(chip(change.kind)));
                let slots = 0..function.block(block).successors().len();
                let is_whole =
                    !matches!(change.kind, ChangeKind::BlockSplit | ChangeKind::BlockMerged);
                marks.extend(
                    slots
                        .filter(|_| is_whole)
                        .map(|slot| Mark::new(Edge { from: block, slot }, tone)),
                );
            }
            _ if change.kind == ChangeKind::InstructionMoved => marks.push(mark.label("moved")),
            _ => marks.push(mark),
        }
    }
    // Zoomed out, only blocks can be seen.
    let marked: FxHashSet<Subject> = marks.iter().map(|mark| mark.subject).collect();
    let is_loss = |change: &&Change| {
        version == Marked::After && change.kind == ChangeKind::InstructionRemoved
    };
    let shortened: FxHashSet<_> =
        changes.iter().filter(is_loss).filter_map(|it| it.block.as_ref()).collect();
    for block in function.blocks().filter(|block| !marked.contains(&block.id.into())) {
        let holds_mark = block.insts.iter().any(|inst| marked.contains(&inst.id.into()));
        if holds_mark || shortened.contains(&block.name) {
            marks.push(Mark::new(block.id, Tone::Changed));
        }
    }
    let row = |change: &Change| Row {
        subject: subject(change),
        ..Row::new([&change.message]).tone(change.kind.tone())
    };
    let tables = (!changes.is_empty()).then(|| Table::new("Changes", &[], changes.iter().map(row)));
    Annotations { marks, groups: Vec::new(), tables: tables.into_iter().collect() }
}

fn chip(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::BlockCloned => "clone",
        ChangeKind::FlowBlockAdded => "Flow",
        _ => kind.words().1,
    }
}
