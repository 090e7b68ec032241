//! The edges of a step's diagram.

use std::sync::Arc;

use cfgscope_analysis::Coloring;
use cfgscope_annotations::{Mask, Subject, Tone};
use cfgscope_diagram::{Chip, Edge, EdgeKind, GONE, Ink, Item, NodeKind, measure, text};
use cfgscope_ir::{self as ir, BlockId, Function, Inst, Opcode};
use kurbo::Size;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Builder;
use super::code::Code;
use super::nodes::callout_lines;
use super::{Changes, Detail, Level};
use crate::edge_kinds::{BRANCH, CATCHRET, HANDLER, NORMAL, UNWIND};

/// One successor of a block.
pub(super) struct Exit {
    pub target: BlockId,
    pub kind: &'static EdgeKind,
    pub condition: Option<Chip>,
}

impl Exit {
    pub(super) fn all(function: &Function, terminator: &Inst) -> impl Iterator<Item = Self> {
        (0..terminator.successors().len()).map(move |slot| Self::at(function, terminator, slot))
    }

    pub(super) fn at(function: &Function, terminator: &Inst, slot: usize) -> Self {
        Self {
            target: terminator.successors()[slot],
            kind: kind(terminator, slot),
            condition: condition(function, terminator, slot)
                .map(|text| Chip::new(&text::shorten(&text, 20), Ink::Muted)),
        }
    }
}

fn condition(function: &Function, terminator: &Inst, slot: usize) -> Option<String> {
    match (terminator.opcode, slot) {
        (Opcode::Br, _) if terminator.targets.len() == 2 => Some(["true", "false"][slot].into()),
        (Opcode::Switch, 0) => Some("default".into()),
        (Opcode::Switch, _) => {
            terminator.operands.get(slot).map(|case| function.show_value(&case.value, &case.ty))
        }
        _ => None,
    }
}

fn kind(terminator: &Inst, slot: usize) -> &'static EdgeKind {
    match terminator.opcode {
        _ if terminator.unwind_slot() == Some(slot) => &UNWIND,
        Opcode::Invoke => &NORMAL,
        Opcode::CatchSwitch => &HANDLER,
        Opcode::CatchRet => &CATCHRET,
        _ => &BRANCH,
    }
}

/// Lets one edge stand for another too. The more strongly marked one speaks, and neither's
/// condition holds for both.
fn merge(known: &mut Edge, other: Edge) {
    if other.tone > known.tone {
        *known = other;
    }
    known.chips.retain(|chip| chip.ink != Ink::Muted);
}

impl Builder<'_> {
    pub(super) fn add_edges(&mut self) {
        let mut hidden = vec![[0, 0]; self.diagram.nodes.len()];
        let mut at_folds = FxHashMap::default();
        self.diagram.edges.reserve(self.codes.iter().map(|code| code.exits.len()).sum());
        for code in self.codes {
            let from = self.node_of[code.id.index()];
            let changes = self.edge_changes(code);
            for (slot, &Exit { target, .. }) in code.exits.iter().enumerate() {
                let mut to = self.node_of[target.index()];
                if from.is_some() && to.is_none() && !self.function.contains(target) {
                    to = Some(self.add_absent_block(target));
                }
                let (Some(from), Some(to)) = (from, to) else {
                    from.into_iter().for_each(|from| hidden[from][1] += 1);
                    to.and_then(|to| hidden.get_mut(to))
                        .into_iter()
                        .for_each(|counts| counts[0] += 1);
                    continue;
                };
                let is_merged = self.is_fold(from) || self.is_fold(to);
                if is_merged && (from == to || self.follows_a_throw(code, slot, [from, to])) {
                    continue;
                }
                let edge = self.edge(code, slot, [from, to], changes.get(slot).copied().flatten());
                let next = self.diagram.edges.len();
                let index = match is_merged {
                    true => *at_folds.entry((from, to, edge.kind.name)).or_insert(next),
                    false => next,
                };
                if index == next {
                    self.diagram.edges.push(edge);
                    continue;
                }
                let mask = Mask::union([self.diagram.edges[index].mask, edge.mask]);
                if self.is_part(from) || self.is_part(to) {
                    merge(&mut self.diagram.edges[index], edge);
                }
                self.diagram.edges[index].mask = mask;
            }
        }
        for (node, counts) in self.diagram.nodes.iter_mut().zip(hidden) {
            let sides = counts.into_iter().zip(["in", "out"]).filter(|(count, _)| *count > 0);
            node.chips.extend(sides.map(|(count, side)| {
                Chip::new(&format!("{count} more {side}"), Ink::Tone(Tone::Info))
            }));
        }
    }

    fn is_fold(&self, node: usize) -> bool {
        self.is_part(node)
            || (!self.options.folds.is_empty() && self.diagram.nodes[node].kind == NodeKind::Fold)
    }

    fn is_part(&self, node: usize) -> bool {
        self.options.detail.level == Level::Outline
            && matches!(self.diagram.nodes[node].item, Item::Part { .. })
    }

    /// Whether this is the way from a throw to the `unreachable` that all throws share. Between
    /// two parts, it would only seem to be a way out.
    fn follows_a_throw(&self, code: &Code, slot: usize, [from, to]: [usize; 2]) -> bool {
        let Exit { target, kind, .. } = code.exits[slot];
        let is_bare =
            |insts: &[Arc<Inst>]| matches!(insts, [only] if only.opcode == Opcode::Unreachable);
        let starts_part =
            || Detail::part_of(self.diagram.nodes[to].item).is_some_and(|it| it.head == target);
        self.is_part(from)
            && self.is_part(to)
            && std::ptr::eq(kind, &NORMAL)
            && is_bare(&self.function.block(target).insts)
            && !starts_part()
    }

    /// From a part, a plain edge is drawn as what it means.
    fn kind_from_part(&self, from: BlockId, exit: &Exit) -> &'static EdgeKind {
        let is_plain = [&BRANCH, &NORMAL].iter().any(|&kind| std::ptr::eq(kind, exit.kind));
        let Some(parts) = self.parts.filter(|_| is_plain) else { return exit.kind };
        match parts.is_unwinding(from) {
            true if parts.catches(&[exit.target]).next().is_some() => &HANDLER,
            true if parts.is_unwinding(exit.target) => &UNWIND,
            _ => &BRANCH,
        }
    }

    fn edge(&self, code: &Code, slot: usize, [from, to]: [usize; 2], change: Option<Tone>) -> Edge {
        let (id, exit) = (ir::Edge { from: code.id, slot }, &code.exits[slot]);
        let subject = Subject::Edge(id);
        let marked = self.marks.of(subject);
        let kind = if self.is_part(from) { self.kind_from_part(code.id, exit) } else { exit.kind };
        let mut edge = Edge::new(subject.into(), from, to, kind);
        // With its condition out of sight, `true` would say nothing.
        let is_summary = self.options.detail.level_of(code.id) == Level::Summary;
        let is_switch = || code.block.terminator().is_some_and(|it| it.opcode == Opcode::Switch);
        let has_mask = self.diagram.nodes[from].mask.is_some();
        if !self.is_fold(from) && (!is_summary || (is_switch() && !has_mask)) {
            edge.chips.extend(exit.condition.clone());
        }
        if change == Some(Tone::Changed)
            && let Some((other, target)) =
                self.other.and_then(|other| Some((other, other.target(id)?)))
        {
            let tense =
                if matches!(self.options.changes, Changes::Until(_)) { "will be" } else { "was" };
            let name = if self.function.contains(target) { self.function } else { other }
                .show_block(target);
            edge.chips.push(Chip::new(
                &format!("{tense} {}", text::shorten(&name, 24)),
                Ink::Tone(Tone::Changed),
            ));
        }
        if self.marks.concern(subject) {
            let room = |size: Size, width: f64| {
                Size::new(size.width.max(width), size.height + measure::CHIP_HEIGHT)
            };
            edge.room = self.marks.room(subject).fold(measure::stack_size(&edge.chips), room);
        }
        edge.chips.extend(marked.chips.iter().cloned());
        let notes = self.options.callouts.iter().filter(|callout| callout.subject == subject);
        edge.chips.extend(
            notes
                .flat_map(|note| callout_lines(&note.text))
                .map(|line| Chip::new(&line, Ink::Tone(Tone::Note))),
        );
        if std::ptr::eq(exit.kind, &CATCHRET) {
            let funclet = code.block.terminator().and_then(|it| self.funclets.returned_to(it));
            edge.ink = Some(funclet.map_or(Ink::Edge, Ink::Family));
        }
        if change.is_none() && marked.is_subject {
            edge.token = Some(self.token_ink(exit.target));
        }
        edge.mask = marked.mask;
        (edge.tone, edge.detail) = (marked.tone_with(change), marked.detail.clone());
        edge
    }

    /// The colour that has just reached a block, if one has.
    fn token_ink(&self, target: BlockId) -> Ink {
        let colors = self.coloring.colors(target);
        let before = self.previous.and_then(|step| step.kept_analysis::<Coloring>());
        let gained = colors
            .last()
            .filter(|_| before.is_some_and(|before| before.colors(target).len() < colors.len()));
        gained
            .and_then(|&head| self.funclets.number(head))
            .map_or(Ink::Tone(Tone::Focus), Ink::Family)
    }

    /// How each of a block's edges differs in the other version. Empty if none does.
    fn edge_changes(&self, code: &Code) -> Vec<Option<Tone>> {
        let Some(other) = self.other_for(code.id) else { return Vec::new() };
        let (block, successors) = (code.id, code.block.successors());
        let others = if other.contains(block) { other.block(block).successors() } else { &[] };
        if others == successors {
            return Vec::new();
        }
        let known: FxHashSet<BlockId> = others.iter().copied().collect();
        let change = |(slot, target): (usize, &BlockId)| match others.len() == successors.len() {
            true => (others[slot] != *target).then_some(Tone::Changed),
            false => (!known.contains(target)).then(|| self.unpaired_tone()),
        };
        successors.iter().enumerate().map(change).collect()
    }

    /// Ghosts of the edges that this step removed. A retargeted edge has only moved, unless its old target is gone.
    pub(super) fn add_gone_edges(&mut self) {
        let Some((_, blocks)) = self.earlier_blocks() else { return };
        let (is_outline, mut drawn) =
            (self.options.detail.level == Level::Outline, FxHashSet::default());
        for block in blocks {
            let old = block.successors();
            let new = if self.function.contains(block.id) {
                self.function.block(block.id).successors()
            } else {
                &[]
            };
            let Some(from) = self.node_of[block.id.index()].filter(|_| old != new) else {
                continue;
            };
            let kept: FxHashSet<BlockId> = new.iter().copied().collect();
            for (slot, &target) in old.iter().enumerate() {
                let has_moved = old.len() == new.len() && self.function.contains(target);
                let is_gone = !kept.contains(&target) && !has_moved;
                if let Some(to) = self.node_of[target.index()].filter(|&to| is_gone && to != from)
                    && (!is_outline || drawn.insert((from, to)))
                {
                    // A slot that is still in use belongs to the edge that is there now.
                    let own = Item::from(Subject::Edge(ir::Edge { from: block.id, slot }));
                    let item =
                        if slot < new.len() { Item::Link(self.diagram.edges.len()) } else { own };
                    self.diagram.edges.push(Edge::new(item, from, to, &GONE));
                }
            }
        }
    }
}
