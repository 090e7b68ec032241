//! The nodes and boxes that stand for code: a closed part, an open one, and a block's summary.

use std::sync::Arc;

use cfgscope_analysis::{Gist, Handler, PartKind, Parts};
use cfgscope_annotations::Tone;
use cfgscope_basics::count;
use cfgscope_diagram::{Body, Cluster, Ink, Item, Line, Node, NodeKind, Text, measure, text};
use cfgscope_ir::{Block, BlockId};
use cfgscope_layout::{ClusterId, Member, NodeId, Packing};
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::{Detail, Level, Scene};

/// In columns.
const SUMMARY_LIMIT: usize = 26;
const DEEDS_LIMIT: usize = 34;
const HOVER_LIMIT: usize = 160;
/// Up to this many catch handlers in a closed part have a line each.
const FEW_CATCHES: usize = 6;
/// A closed part lists no more kinds of catch handler than this.
const CATCH_LIMIT: usize = 24;

impl Scene {
    /// The outline of a step's function.
    pub fn parts(&self, step: usize) -> Arc<Parts> {
        let steps = &self.trace.steps()[..=step.min(self.trace.last_index())];
        let version = steps.iter().rposition(|step| step.changes_ir).unwrap_or(0);
        let make = || (version, Arc::new(Parts::of(&steps[version].function)));
        self.outlines.get(|known| known.0 == version, make).1
    }
}

impl<'a> Builder<'a> {
    fn outline(&self) -> Option<&'a Parts> {
        self.parts.filter(|_| self.options.detail.level == Level::Outline)
    }

    /// The closed parts that are in no other, each with the blocks that it hides.
    pub(super) fn closed_parts(&self) -> Vec<(usize, Vec<BlockId>)> {
        let (Some(parts), detail) = (self.outline(), &self.options.detail) else {
            return Vec::new();
        };
        let is_hidden = |block: &BlockId| !detail.shown.contains_key(block);
        let hidden = |part| (part, parts.blocks(part).iter().copied().filter(is_hidden).collect());
        detail.closed_parts(parts).into_iter().map(hidden).collect()
    }

    pub(super) fn part_node(&self, parts: &Parts, part: usize, members: &[&Arc<Block>]) -> Node {
        let ids = Vec::from_iter(members.iter().map(|block| block.id));
        let (gist, head) = (parts.gist(&ids), parts[part].id.head);
        let is_whole = ids.len() == parts.blocks(part).len();
        let (title, size) = match parts.title(part) {
            Some(title) if is_whole => (title.to_owned(), Some(gist.size())),
            Some(title) => (format!("rest of {title}"), Some(gist.size())),
            None => (gist.size(), None),
        };
        let aside = Vec::from_iter(size.into_iter().chain(gist.place())).join(" · ");
        let deeds = Some(gist.deeds(DEEDS_LIMIT)).filter(|deeds| !deeds.is_empty());
        let mut lines = Vec::from_iter(deeds.map(|deeds| Text::new(&deeds, Ink::Plain)));
        let cases =
            Some(parts[part].kind).filter(|&it| it == PartKind::Run).map(|_| parts.cases(part));
        if let Some(cases) = cases.filter(|cases| !cases.is_empty()) {
            let words = format!("{}: {}", count(cases.len(), "case"), cases.join(", "));
            lines.insert(0, Text::new(&words, Ink::Muted).truncated(DEEDS_LIMIT));
        }
        let is_own = |catch: &&Handler| parts[part].kind == PartKind::Catch && catch.block == head;
        let catches = Self::catch_lines(parts, parts.catches(&ids).filter(|catch| !is_own(catch)));
        let detail: Arc<str> =
            format!("From {}: {}", self.function.show_block(head), hover(&gist)).into();
        let line = |text: Text| Line {
            detail: Some(detail.clone()),
            ..Line::new(text.truncated(measure::LINE_LIMIT))
        };
        let body = match self.marks.of(head.into()).mask {
            Some(_) => Body::default(),
            None => Body::new(lines.into_iter().map(line).chain(catches).collect())
                .beside(&title, line(Text::new(&aside, Ink::Muted))),
        };
        let item = Detail::item_of(parts[part].id);
        let node = self.standing_for(members, item, &title, body);
        // Its first block gives it its colour, unless a block in it has several.
        let shared = ids.iter().find(|&&id| self.coloring.colors(id).len() > 1);
        let first = if ids.contains(&head) { head } else { ids[0] };
        let families = self.funclets.numbers(self.coloring.colors(*shared.unwrap_or(&first)));
        Node { families, detail: Some(detail), ..node }
    }

    /// A line for each catch handler. Where there are many, namesakes share one.
    fn catch_lines<'h>(parts: &Parts, catches: impl Iterator<Item = &'h Handler>) -> Vec<Line> {
        let catches = Vec::from_iter(catches);
        let mut counts = FxHashMap::<&str, usize>::default();
        catches.iter().for_each(|catch| *counts.entry(&catch.label).or_default() += 1);
        let line = |catch: &&Handler| {
            let times =
                if catches.len() > FEW_CATCHES { counts.remove(catch.label.as_str())? } else { 1 };
            let note = match (times, parts.gist(&[catch.block]).lines) {
                (1, Some((source, _))) => format!(" :{}", source.line),
                (1, None) => String::new(),
                (times, _) => format!(" ×{times}"),
            };
            let text = Text::new("holds ", Ink::Muted)
                .with(&catch.label, Ink::Unwind)
                .with(&note, Ink::Muted);
            Some(Line::new(text).with_item(Item::Subject(catch.block.into())))
        };
        let mut lines = Vec::from_iter(catches.iter().filter_map(line));
        if let rest @ 1.. = lines.len().saturating_sub(CATCH_LIMIT) {
            lines.truncate(CATCH_LIMIT);
            lines.push(Line::new(Text::new(&format!("⋯ {rest} more"), Ink::Muted)));
        }
        lines
    }

    /// What stands beside a block's name in place of its code, and the tone of what that hides.
    pub(super) fn summary(&self, parts: &Parts, block: &Arc<Block>) -> (Arc<Body>, Option<Tone>) {
        let gist = parts.gist(&[block.id]);
        // Grey cannot be read on stripes.
        let ink = if self.coloring.colors(block.id).len() > 1 { Ink::Plain } else { Ink::Muted };
        let mut text = match parts.handlers().headed_by(block.id) {
            Some(handler) => Text::new(&handler.label, Ink::Plain),
            None => Text::new(&gist.deeds(SUMMARY_LIMIT), ink),
        };
        if let Some((first, _)) = &gist.lines {
            text = text.with(&format!(" :{}", first.line), ink);
        }
        let line = Line { detail: Some(hover(&gist).into()), ..Line::new(text) };
        let (hidden, tone) = self.contents(&[block]);
        // A mask needs the room more.
        let body = match self.marks.of(block.id.into()).mask {
            Some(_) => Body::default(),
            None => Body::default().beside(&block.name.raw(), line),
        };
        let change = self.change_of(block).filter(|&change| change != Tone::Changed);
        (Arc::new(body.hiding(hidden)), change.or(tone))
    }

    /// One ghost for the removed blocks that an outline does not show one by one.
    pub(super) fn gone_fold(blocks: &[BlockId]) -> Node {
        let title = format!("{} removed", count(blocks.len(), "block"));
        let node = Node::new(Item::Node(0), title);
        Node { kind: NodeKind::Gone, tone: Some(Tone::Removed), ..node }
    }

    /// A box for each open part that has something in view. A run needs none.
    pub(super) fn add_part_boxes(&mut self) {
        let Some(parts) = self.outline() else { return };
        let mut cluster_of = vec![None; parts.all().len()];
        let mut is_placed = vec![false; self.diagram.nodes.len()];
        for &block in parts.all().first().map_or(&[][..], |_| parts.blocks(0)) {
            let unplaced = |&node: &usize| !std::mem::replace(&mut is_placed[node], true);
            let Some(node) = self.node_of[block.index()].filter(unplaced) else { continue };
            let around = Vec::from_iter(parts.around(block));
            let is_open = |part: &&usize| self.options.detail.open.contains(&parts[**part].id);
            let mut parent = None;
            for &part in Vec::from_iter(around.iter().rev().take_while(is_open)) {
                if cluster_of[part].is_none()
                    && let Some(cluster) = self.part_box(parts, part, parent)
                {
                    cluster_of[part] = Some(self.diagram.clusters.len());
                    self.diagram.clusters.push(cluster);
                    self.diagram.boxed.push(Detail::item_of(parts[part].id));
                }
                parent = cluster_of[part].or(parent);
            }
            self.diagram.nodes[node].cluster = parent;
        }
        for edge in &self.diagram.edges {
            if matches!(self.diagram.nodes[edge.to].kind, NodeKind::Gone | NodeKind::Absent) {
                self.diagram.nodes[edge.to].cluster = self.diagram.nodes[edge.from].cluster;
            }
        }
    }

    fn part_box(&self, parts: &Parts, part: usize, parent: Option<usize>) -> Option<Cluster> {
        let ink = match parts[part].kind {
            PartKind::Try => Ink::Label,
            PartKind::Catch => Ink::Unwind,
            PartKind::Cleanups => Ink::Muted,
            PartKind::Loop => Ink::Back,
            PartKind::Function | PartKind::Run | PartKind::Block => return None,
        };
        let words = [parts.title(part).map(str::to_owned), parts.gist(parts.blocks(part)).place()];
        let title = Vec::from_iter(words.into_iter().flatten()).join(" · ");
        Some(Cluster { title: text::printable(&title).into_owned(), parent, ink })
    }

    /// What the layout needs to wrap to the room, with each catch beside the code that it guards.
    pub(super) fn packing(&self) -> Option<Packing> {
        let (room, diagram) = (self.options.detail.room?, &self.diagram);
        let nodes = (diagram.nodes.iter().map(|node| node.item))
            .zip((0..).map(|it| Member::Node(NodeId(it))));
        let boxes =
            diagram.boxed.iter().copied().zip((0..).map(|it| Member::Cluster(ClusterId(it))));
        let members: FxHashMap<Item, Member> = nodes.chain(boxes).collect();
        let beside = self.outline().into_iter().flat_map(|parts| {
            let members = &members;
            let member = move |part: usize| members.get(&Detail::item_of(parts[part].id)).copied();
            (0..parts.all().len()).filter_map(move |it| {
                Some([parts[it].guarded.and(member(it))?, member(parts[it].guarded?)?])
            })
        });
        let notes = diagram.edges.iter().filter(|edge| matches!(edge.item, Item::Callout(_)));
        let beside =
            beside.chain(notes.map(|it| [it.to, it.from].map(|end| Member::Node(NodeId(end)))));
        let stroke = |edge: &cfgscope_diagram::Edge| match edge.kind.name {
            "normal" => "branch",
            name => name,
        };
        Some(Packing {
            room: room.size() - measure::PICTURE_MARGINS,
            least_scale: measure::READABLE_SCALE,
            beside: beside.collect(),
            edge_kinds: diagram.edges.iter().map(stroke).collect(),
        })
    }
}

fn hover(gist: &Gist) -> String {
    let phrases = [Some(gist.deeds(HOVER_LIMIT)).filter(|it| !it.is_empty()), gist.place()];
    Vec::from_iter(phrases.into_iter().flatten()).join(" · ")
}
