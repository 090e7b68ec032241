//! The nodes of a step's diagram.

use std::sync::Arc;

use cfgscope_analysis::{Parts, is_scaffold};
use cfgscope_annotations::{Group, Mask, Subject, Tone};
use cfgscope_basics::count;
use cfgscope_compare as compare;
use cfgscope_diagram::{
    Body, Chip, Cluster, Edge, Ink, Item, LEADER, Line, Node, NodeKind, Text, measure, text,
};
use cfgscope_ir::{Block, BlockId, Function, Origin};

use super::Level;
use super::body::{self, Difference};
use super::builder::Builder;
use super::code::Code;
use super::diff::edits;
use super::marks::remark;

const CALLOUT_COLUMNS: usize = 34;
const CALLOUT_LINES: usize = 20;

impl Builder<'_> {
    pub(super) fn add_blocks(&mut self) {
        // The user's folds come first, and then the outline's. A later one here takes a block over.
        let (parts, own) = (self.closed_parts(), self.options.folds.len());
        let mut folds = Vec::from_iter(self.options.folds.iter().map(|it| &it.blocks).zip(0..));
        folds.sort_by_key(|(blocks, _)| blocks.len());
        let mut fold_of = vec![None; self.node_of.len()];
        for (blocks, index) in parts.iter().map(|(_, blocks)| blocks).zip(own..).chain(folds) {
            (blocks.iter().filter(|id| self.function.contains(**id)))
                .for_each(|id| fold_of[id.index()] = Some(index));
        }
        let mut members = vec![Vec::new(); own + parts.len()];
        let codes: Vec<_> = self.codes.iter().filter(|code| self.is_in_focus(code.id)).collect();
        for code in &codes {
            fold_of[code.id.index()].into_iter().for_each(|fold| members[fold].push(&code.block));
        }
        self.diagram.nodes.reserve(codes.len());
        for code in codes {
            match fold_of[code.id.index()].map(|fold| (fold, std::mem::take(&mut members[fold]))) {
                None => _ = self.add_node([code.id], self.block_node(code)),
                Some((_, members)) if members.is_empty() => {}
                Some((fold, members)) => {
                    let node = match fold.checked_sub(own).zip(self.parts) {
                        Some((part, outline)) => self.part_node(outline, parts[part].0, &members),
                        None => self.fold_node(fold, &members),
                    };
                    self.add_node(members.iter().map(|it| it.id), node);
                }
            }
        }
    }

    /// Ghosts of the blocks that this step removed.
    pub(super) fn add_gone_blocks(&mut self) {
        let Some((before, blocks)) = self.earlier_blocks() else { return };
        let is_folded =
            |id: BlockId| self.options.folds.iter().any(|fold| fold.blocks.contains(&id));
        let is_gone =
            |id: BlockId| !self.function.contains(id) && self.is_in_focus(id) && !is_folded(id);
        let (detail, mut unshown) = (&self.options.detail, Vec::new());
        for block in blocks.into_iter().filter(|block| is_gone(block.id)).collect::<Vec<_>>() {
            if detail.level == Level::Outline && !detail.shown.contains_key(&block.id) {
                unshown.push(block.id);
                continue;
            }
            let code = self.cache.one(before, block);
            let body = match detail.level_of(block.id) {
                Level::Summary => Arc::default(),
                _ => body::unchanged(&code, &self.marks, self.is_compact(block.id)),
            };
            let node = Node {
                kind: NodeKind::Gone,
                tone: Some(Tone::Removed),
                ..self.bare_node(before, &code, body)
            };
            self.add_node([block.id], node);
        }
        if !unshown.is_empty() {
            self.add_node(unshown.iter().copied(), Self::gone_fold(&unshown));
        }
    }

    fn is_compact(&self, block: BlockId) -> bool {
        self.options.compact || self.options.detail.level_of(block) == Level::Compact
    }

    /// The node for a label that leads nowhere.
    pub(super) fn add_absent_block(&mut self, id: BlockId) -> usize {
        let block = self.function.block(id);
        let code = self.cache.one(self.function, block);
        let mut node =
            Node { kind: NodeKind::Absent, ..self.bare_node(self.function, &code, Arc::default()) };
        node.chips.push(match block.origin {
            _ if compare::is_fragment(self.function) => Chip::new("not in this part", Ink::Muted),
            Origin::Undefined(_) => Chip::new("undefined", Ink::Tone(Tone::Error)),
            _ => Chip::new("removed", Ink::Muted),
        });
        self.add_node([id], node)
    }

    fn add_node(&mut self, blocks: impl IntoIterator<Item = BlockId>, node: Node) -> usize {
        let index = self.diagram.nodes.len();
        blocks.into_iter().for_each(|id| self.node_of[id.index()] = Some(index));
        self.diagram.nodes.push(node);
        index
    }

    fn bare_node(&self, function: &Function, code: &Code, body: Arc<Body>) -> Node {
        let mut node = Node::with_body(Subject::Block(code.id).into(), code.title.clone(), body);
        node.kind = kind_of(&code.block);
        node.mask = self.marks.of(Subject::Block(code.id)).mask;
        node.hints.anchor = self.anchors.of(function, code.id).map(|spot| spot.anchor);
        node
    }

    fn summary_node(&self, parts: &Parts, code: &Code) -> Node {
        let (body, change) = self.summary(parts, &code.block);
        let marked = self.marks.of(Subject::Block(code.id));
        Node {
            families: self.funclets.numbers(self.coloring.colors(code.id)),
            chips: marked.chips.clone(),
            detail: marked.detail.clone(),
            tone: marked.tone_with(change),
            ..self.bare_node(self.function, code, body)
        }
    }

    fn block_node(&self, code: &Code) -> Node {
        let is_summary = self.options.detail.level_of(code.id) == Level::Summary;
        if let Some(parts) = self.parts.filter(|_| is_summary) {
            return self.summary_node(parts, code);
        }
        let (subject, (body, change)) = (Subject::Block(code.id), self.marked_body(code));
        let mut node = self.bare_node(self.function, code, body);
        let marked = self.marks.of(subject);
        node.families = self.funclets.numbers(self.coloring.colors(code.id));
        node.chips = self.funclets.chips(&node.families);
        let last =
            self.last_coloring.map(|coloring| self.funclets.numbers(coloring.colors(code.id)));
        let last = last.filter(|last| last.len() > node.families.len());
        if last.is_some() || self.marks.concern(subject) {
            let chips = self.funclets.chips(last.as_ref().unwrap_or(&node.families));
            node.hints.chips =
                chips.iter().map(measure::chip_width).chain(self.marks.room(subject)).collect();
            node.hints.family = last.and_then(|last| last.first().copied());
        }
        node.chips.extend(marked.chips.iter().cloned());
        let names = || {
            node.families
                .iter()
                .map(|&it| self.funclets.families[it].label.as_str())
                .collect::<Vec<_>>()
        };
        node.detail = (node.families.len() > 1)
            .then(|| format!("In funclets {}", text::shorten(&names().join(", "), 600)).into());
        remark(&mut node.detail, marked.detail.as_ref());
        node.tone = marked.tone_with(change);
        node
    }

    fn marked_body(&self, code: &Code) -> (Arc<Body>, Option<Tone>) {
        let (block, changes) = (&code.block, self.options.changes);
        let compact = self.is_compact(code.id);
        let unchanged = |change| (body::unchanged(code, &self.marks, compact), change);
        let Some(other) = self.other_for(code.id) else { return unchanged(None) };
        if !other.contains(block.id) {
            return unchanged(Some(self.unpaired_tone()));
        }
        let twin = other.block(block.id);
        let [old, new] = self.in_order(block, twin);
        let Some(edits) = edits(old, new) else { return unchanged(None) };
        let twin = self.cache.one(other, twin);
        let [old, new] = self.in_order(code, &*twin);
        let difference = Difference { old, new, edits: &edits, changes };
        (body::changed(&difference, &self.marks, compact), Some(Tone::Changed))
    }

    fn fold_node(&self, fold: usize, members: &[&Arc<Block>]) -> Node {
        let line =
            Line::new(Text::new(&format!("⋯ {}", count(members.len(), "block")), Ink::Muted));
        let (item, title) = (Item::Fold(fold), &self.options.folds[fold].label);
        let mut node = self.standing_for(members, item, title, Body::new(vec![line]));
        node.families = members
            .iter()
            .flat_map(|block| self.funclets.numbers(self.coloring.colors(block.id)))
            .collect();
        node.families.sort_unstable();
        node.families.dedup();
        Node { chips: self.funclets.chips(&node.families), ..node }
    }

    /// A fold of these blocks, marked for what it hides.
    pub(super) fn standing_for(
        &self,
        members: &[&Arc<Block>],
        item: Item,
        title: &str,
        body: Body,
    ) -> Node {
        let (hidden, tone) = self.contents(members);
        let names = members.iter().map(|block| block.name.raw().into()).collect();
        let mut node =
            Node::with_body(item, title.into(), Arc::new(body.hiding(hidden).folding(names)));
        node.hints.anchor = self.anchors.of(self.function, members[0].id).map(|spot| spot.anchor);
        let mask = Mask::union(members.iter().map(|it| self.marks.of(Subject::Block(it.id)).mask));
        Node { kind: NodeKind::Fold, tone, mask, ..node }
    }

    /// Some blocks and their instructions, with the tone that speaks for them all.
    pub(super) fn contents(&self, members: &[&Arc<Block>]) -> (Vec<Item>, Option<Tone>) {
        let contents = members.iter().flat_map(|block| {
            block.insts.iter().map(|inst| Subject::Value(inst.id)).chain([Subject::Block(block.id)])
        });
        let contents: Vec<Subject> = contents.collect();
        let change = members.iter().find_map(|block| self.change_of(block)).map(|_| Tone::Changed);
        let tones = contents.iter().filter_map(|&subject| self.marks.of(subject).tone_with(change));
        // What comes or goes inside a fold only changes it.
        let outward =
            |tone| if matches!(tone, Tone::Added | Tone::Removed) { Tone::Changed } else { tone };
        let tone = tones.filter(|&tone| tone >= Tone::Divergent).map(outward).max();
        (contents.into_iter().map(Item::from).collect(), tone)
    }

    /// A card above the entry, if an argument has something to show.
    pub(super) fn add_signature(&mut self) {
        let params = self.function.params();
        if self.function.entry().is_none_or(|entry| !self.is_in_focus(entry))
            || !params.iter().any(|param| self.marks.concern(Subject::Value(param.id)))
        {
            return;
        }
        let lines = params.iter().flat_map(|param| {
            let item = Item::from(Subject::Value(param.id));
            let mut text = Text::new(&text::shorten(&param.ty.to_string(), 32), Ink::Type)
                .with(" ", Ink::Muted);
            text.push(&self.function.show_local(param.id), Ink::Value, Some(item));
            let mut line = [Line::new(text.truncated(measure::LINE_LIMIT)).with_item(item)];
            body::mark(&mut line, &self.marks);
            line
        });
        let card = Node {
            kind: NodeKind::Card,
            ..Node::new(Item::Signature, "arguments").with_lines(lines.collect())
        };
        self.add_node([], card);
        self.diagram.edges.push(Edge::new(Item::Signature, 0, 1, &LEADER));
    }

    /// Notes on blocks and lines. Those on edges are part of the edges' labels.
    pub(super) fn add_callouts(&mut self) {
        for (index, callout) in self.options.callouts.iter().enumerate() {
            let block = callout
                .subject
                .block(self.function)
                .filter(|_| !matches!(callout.subject, Subject::Edge(_)));
            let Some(from) = block.and_then(|block| self.node_of[block.index()]) else { continue };
            let node = note_node(Item::Callout(index), "Note", &callout.text);
            let to = self.add_node([], Node { cluster: self.diagram.nodes[from].cluster, ..node });
            self.diagram.edges.push(Edge::new(Item::Callout(index), from, to, &LEADER));
        }
        for (index, note) in self.options.gone_notes.iter().enumerate() {
            self.add_node([], note_node(Item::GoneNote(index), &note.title(), &note.text));
        }
    }

    /// A box for each group that has something in view.
    pub(super) fn add_clusters(&mut self, groups: &[Group]) {
        let mut is_used = vec![false; groups.len()];
        let mut group_of = vec![None; self.diagram.nodes.len()];
        let parent = |index: usize| groups[index].parent.filter(|&parent| parent < index);
        let outward = |index: usize| std::iter::successors(Some(index), |&it| parent(it));
        let mut grouped = vec![0; group_of.len()];
        for (index, group) in groups.iter().enumerate() {
            for node in group.blocks.iter().filter_map(|block| *self.node_of.get(block.index())?) {
                let known = *group_of[node].get_or_insert(index);
                // A part of the outline is in a box only if all of it is.
                if matches!(self.diagram.nodes[node].item, Item::Part { .. }) {
                    let shared = outward(index)
                        .find(|&it| it <= known && outward(known).any(|other| other == it));
                    grouped[node] += usize::from(shared.is_some());
                    group_of[node] = shared.or(Some(known));
                }
            }
        }
        for (index, node) in self.diagram.nodes.iter().enumerate() {
            if matches!(node.item, Item::Part { .. }) && grouped[index] < node.body.folded().len() {
                group_of[index] = None;
            }
            group_of[index].into_iter().for_each(|group| is_used[group] = true);
        }
        let (has_blocks, mut inner_boxes) = (is_used.clone(), vec![0_usize; groups.len()]);
        for index in (0..groups.len()).rev() {
            if let Some(parent) = parent(index).filter(|_| is_used[index]) {
                is_used[parent] = true;
                inner_boxes[parent] += 1;
            }
        }
        // Around a focus or in an outline, outer boxes that hold just another box would only shrink the picture.
        let is_partial =
            self.options.focus.is_some() || self.options.detail.level == Level::Outline;
        for index in (0..groups.len()).filter(|_| is_partial) {
            let is_outermost = parent(index).is_none_or(|parent| !is_used[parent]);
            is_used[index] &= !is_outermost || has_blocks[index] || inner_boxes[index] > 1;
        }
        let mut cluster_of = vec![None; groups.len()];
        for (index, group) in groups.iter().enumerate().filter(|(index, _)| is_used[*index]) {
            cluster_of[index] = Some(self.diagram.clusters.len());
            let parent = parent(index).and_then(|parent| cluster_of[parent]);
            self.diagram.clusters.push(Cluster {
                title: group.label.clone(),
                parent,
                ink: Ink::Tone(group.tone),
            });
        }
        for (node, group) in self.diagram.nodes.iter_mut().zip(group_of) {
            node.cluster = group.and_then(|group| cluster_of[group]);
        }
    }
}

pub(super) fn kind_of(block: &Block) -> NodeKind {
    if is_scaffold(block) { NodeKind::Scaffold } else { NodeKind::Block }
}

pub(super) fn note_node(item: Item, title: &str, note: &str) -> Node {
    let lines = callout_lines(note).map(|line| Line::new(Text::new(&line, Ink::Plain)));
    let node = Node::new(item, title).with_lines(lines.collect());
    Node { kind: NodeKind::Callout, detail: Some(note.into()), ..node }
}

pub(super) fn callout_lines(note: &str) -> impl Iterator<Item = String> {
    let lines = text::wrap(note, CALLOUT_COLUMNS);
    let rest = (lines.len() > CALLOUT_LINES).then(|| "…".to_owned());
    lines.into_iter().take(CALLOUT_LINES).chain(rest)
}
