//! One panel: some changes in full, their neighbours as headers, and the rest in folds.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfgscope_annotations::{Subject, Tone};
use cfgscope_basics::count;
use cfgscope_diagram::{
    Body, Chip, Diagram, Edge, GONE, Ink, Item, LEADER, Node, NodeKind, Picture, text,
};
use cfgscope_ir::BlockId;
use cfgscope_layout::{Hold, layout_with_holds};
use rustc_hash::FxHashMap;

use super::Delta;
use super::difference::{ChangedBlock, Fate};
use super::folds::{Place, folds};
use super::graph::Link;
use super::lines::{Extent, Lines};
use crate::cfg::body;
use crate::cfg::edges::Exit;
use crate::cfg::nodes::{kind_of, note_node};

/// More edges than this between two blocks are drawn as one.
const PARALLEL_LIMIT: usize = 3;
const LABEL_LIMIT: usize = 20;

/// The changes that a panel answers for.
#[derive(Clone, Default)]
pub(super) struct Share {
    /// Positions in the difference.
    pub blocks: Vec<usize>,
    /// Positions in the merged graph.
    pub links: Vec<usize>,
}

/// How much is drawn around the changes.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    /// The most unchanged neighbours on each side of a changed block.
    pub neighbors: usize,
    pub has_folds: bool,
    /// Blocks to draw for the sake of their notes.
    pub noted: &'a BTreeSet<BlockId>,
}

struct Panel<'a> {
    delta: &'a Delta<'a>,
    diagram: Diagram,
    node_of: FxHashMap<BlockId, usize>,
    /// For each edge, whether it closes a cycle of the function.
    backs: Vec<bool>,
}

impl Delta<'_> {
    pub(super) fn panel(&self, share: &Share, extent: Extent, around: Surroundings<'_>) -> Picture {
        let (difference, graph) = (&self.difference, &self.graph);
        let drawn = &self.drawn(share, around.neighbors) | around.noted;
        let mut folds = match around.has_folds {
            true => folds(graph, |block| drawn.contains(&block)),
            false => Default::default(),
        };
        let diagram = self.blank_diagram();
        let mut panel =
            Panel { delta: self, diagram, node_of: Default::default(), backs: Vec::new() };
        if let Some(blocks) = folds.remove(&Place::Before) {
            panel.add_fold(Place::Before, &blocks);
        }
        let mut blocks = Vec::from_iter(drawn);
        blocks.sort_by_key(|&block| graph.rank(block));
        for &block in &blocks {
            let own = difference.position(block).filter(|it| share.blocks.contains(it));
            match own {
                Some(position) => panel.add_changed(&difference.blocks[position], extent),
                None => panel.add(&[block], panel.header(block)),
            }
        }
        folds.iter().for_each(|(&place, blocks)| panel.add_fold(place, blocks));
        panel.add_edges(share);
        panel.add_notes(&blocks);
        let subject =
            |&position: &usize| Item::from(Subject::Block(difference.blocks[position].id));
        panel.diagram.subjects = share.blocks.iter().map(subject).collect();
        let Panel { diagram, backs, .. } = panel;
        let hold = |edge: &Edge| if *edge.kind == GONE { Hold::Apart } else { Hold::Firm };
        let holds = Vec::from_iter(diagram.edges.iter().map(hold));
        Picture::arranged(diagram, self.options.theme, |mut graph| {
            let (mut orders, ends) =
                (self.orders.borrow_mut(), graph.edges.iter().map(|it| [it.from, it.to]));
            let order = orders.entry(ends.collect()).or_default();
            graph
                .nodes
                .iter_mut()
                .zip(&*order)
                .for_each(|(node, &anchor)| node.anchor = Some(anchor));
            let mut layout = layout_with_holds(&graph, &holds, self.options.style);
            if order.is_empty() {
                *order = layout.anchors(&graph);
            }
            // Edges that are gone, and folds, can close cycles that the function does not have.
            layout.edges.iter_mut().zip(backs).for_each(|(route, is_back)| route.is_back = is_back);
            Arc::new(layout)
        })
    }

    /// A card for the signature, and for what the function uses of its module.
    pub(super) fn header_panel(&self, extent: Extent) -> Picture {
        let lines = Lines { difference: &self.difference, extent }.of_header();
        let node = Node::new(Item::Signature, "function").with_lines(lines);
        let card = Node { kind: NodeKind::Card, tone: Some(Tone::Changed), ..node };
        let diagram =
            Diagram { nodes: vec![card], subjects: vec![Item::Signature], ..self.blank_diagram() };
        Picture::new(diagram, self.options.theme, self.options.style)
    }

    pub(super) fn blank_diagram(&self) -> Diagram {
        let families = self.funclets.families.clone();
        Diagram {
            title: self.title.clone(),
            families,
            position: self.position,
            ..Diagram::default()
        }
    }

    fn drawn(&self, share: &Share, neighbors: usize) -> BTreeSet<BlockId> {
        let graph = &self.graph;
        let own = || share.blocks.iter().map(|&position| self.difference.blocks[position].id);
        let ends = share.links.iter().flat_map(|&index| graph.links[index].ends());
        let mut drawn: BTreeSet<BlockId> = own().chain(ends).collect();
        for block in own() {
            for (links, end) in [(graph.incoming(block), 0), (graph.outgoing(block), 1)] {
                let links = links.iter().map(|&index| &graph.links[index]);
                let mut side: BTreeSet<BlockId> = BTreeSet::new();
                for other in links.filter(|link| !link.is_gone()).map(|link| link.ends()[end]) {
                    if side.len() < neighbors {
                        side.insert(other);
                    }
                }
                drawn.extend(side);
            }
        }
        drawn
    }
}

impl Panel<'_> {
    fn add(&mut self, blocks: &[BlockId], node: Node) {
        self.node_of.extend(blocks.iter().map(|&block| (block, self.diagram.nodes.len())));
        self.diagram.nodes.push(node);
    }

    fn header(&self, block: BlockId) -> Node {
        let Delta { difference, funclets, coloring, marks, .. } = self.delta;
        let (subject, fate) = (Subject::Block(block), difference.fate(block));
        let mut node = Node::new(subject.into(), difference.after.block(block).name.raw());
        node.families = funclets.numbers(coloring.colors(block));
        node.chips = funclets.chips(&node.families);
        node.kind = match fate.map(Fate::tone) {
            Some(Tone::Removed) => NodeKind::Gone,
            _ if difference.after.contains(block) => kind_of(difference.after.block(block)),
            _ => NodeKind::Absent,
        };
        if node.kind == NodeKind::Gone {
            let former = difference.before.block(block).name.raw().into();
            node.body = Arc::new(Body::default().folding(vec![former]));
        }
        let marked = marks.of(subject);
        node.chips.extend(marked.chips.iter().cloned());
        node.tone = marked.tone_with(fate.map(Fate::tone));
        node.detail = marked.detail.clone();
        node
    }

    fn add_changed(&mut self, block: &ChangedBlock, extent: Extent) {
        let difference = &self.delta.difference;
        let mut lines = Lines { difference, extent }.of_block(block);
        for inst in lines.chunk_by_mut(|_, next| next.flow != Default::default()) {
            body::mark(inst, &self.delta.marks);
        }
        let mut node = self.header(block.id);
        node.body = Arc::new(Body::new(lines).folding(node.body.folded().to_vec()));
        let words = match block.fate {
            Fate::Edited => None,
            Fate::Added => Some("new".to_owned()),
            Fate::Removed => Some("removed".to_owned()),
            Fate::CloneOf(other) => Some(format!("clone of {}", difference.name(other))),
            Fate::SplitFrom(other) => Some(format!("split from {}", difference.name(other))),
            Fate::MergedInto(other) => Some(format!("merged into {}", difference.name(other))),
        };
        node.chips.extend(words.map(|words| Chip::new(&words, Ink::Tone(block.fate.tone()))));
        self.add(&[block.id], node);
    }

    fn add_fold(&mut self, place: Place, blocks: &[BlockId]) {
        if let [only] = blocks {
            return self.add(blocks, self.header(*only));
        }
        let Delta { difference, .. } = self.delta;
        let size = count(blocks.len(), "block");
        let title = match place {
            Place::Before => format!("{size} from the entry"),
            Place::Between(_) => size,
            Place::After => format!("the other {size}"),
        };
        let hidden = blocks.iter().map(|&block| Item::from(Subject::Block(block))).collect();
        let names = blocks.iter().map(|&block| difference.after.block(block).name.raw().into());
        let body = Arc::new(Body::default().hiding(hidden).folding(names.collect()));
        let mut node = Node::with_body(Item::Node(self.diagram.nodes.len()), title.into(), body);
        let changed = blocks.iter().filter(|&&block| difference.position(block).is_some()).count();
        node.chips.extend(
            (changed > 0).then(|| Chip::new(&format!("with {changed} changed"), Ink::Muted)),
        );
        self.add(blocks, Node { kind: NodeKind::Fold, ..node });
    }

    fn is_fold(&self, node: usize) -> bool {
        self.diagram.nodes[node].kind == NodeKind::Fold
    }

    fn add_edges(&mut self, share: &Share) {
        let graph = &self.delta.graph;
        let mut indices: Vec<usize> =
            self.node_of.keys().flat_map(|&block| graph.outgoing(block)).copied().collect();
        // The layout finds its way along the edges that are still there.
        indices.sort_unstable_by_key(|&index| (graph.links[index].is_gone(), index));
        let own: BTreeSet<usize> = share.links.iter().copied().collect();
        let mut bundles: Vec<([usize; 2], Vec<&Link>)> = Vec::new();
        let mut bundle_of = FxHashMap::default();
        for index in indices {
            let link = &graph.links[index];
            let [Some(&from), Some(&to)] = link.ends().map(|block| self.node_of.get(&block)) else {
                continue;
            };
            let is_folded = self.is_fold(from) || self.is_fold(to);
            if (is_folded && from == to) || (link.is_gone() && !own.contains(&index)) {
                continue;
            }
            let key = (from, to, link.tone.filter(|_| !is_folded));
            let at = *bundle_of.entry(key).or_insert(bundles.len());
            if at == bundles.len() {
                bundles.push(([from, to], Vec::new()));
            }
            bundles[at].1.push(link);
        }
        // An edge between two folds only keeps one of them from standing alone.
        let (between, near): (Vec<_>, Vec<_>) =
            bundles.into_iter().partition(|(ends, _)| ends.iter().all(|&it| self.is_fold(it)));
        for (ends, links) in near {
            let is_single = links.len() > PARALLEL_LIMIT || ends.iter().any(|&it| self.is_fold(it));
            links
                .chunks(if is_single { links.len() } else { 1 })
                .for_each(|it| self.add_edge(ends, it));
        }
        for ([from, to], links) in between.into_iter().filter(|(ends, _)| ends[0] < ends[1]) {
            let edges = &self.diagram.edges;
            if edges.iter().all(|it| it.to != to) || edges.iter().all(|it| it.from != from) {
                self.add_edge([from, to], &links);
            }
        }
    }

    fn add_edge(&mut self, [from, to]: [usize; 2], links: &[&Link]) {
        let (Delta { difference, graph, funclets, .. }, link) = (self.delta, links[0]);
        let function = if link.is_gone() { &difference.before } else { &difference.after };
        let Some(terminator) = function.block(link.edge.from).terminator() else { return };
        let exit = |link: &Link| Exit::at(function, terminator, link.edge.slot);
        let (item, kind) = match link.is_gone() {
            true => (Item::Link(self.diagram.edges.len()), &GONE),
            false => (Subject::Edge(link.edge).into(), exit(link).kind),
        };
        let mut edge = Edge::new(item, from, to, kind);
        // One edge for all of a block's successors is taken on no condition.
        if !self.is_fold(from) && links.len() < terminator.successors().len() {
            let more = if links.len() > 1 { ", …" } else { "" };
            let ink = if link.is_gone() { Ink::Marked(Tone::Removed) } else { Ink::Muted };
            edge.chips.extend(exit(link).condition.map(|chip| {
                let label = text::shorten(&chip.text, LABEL_LIMIT) + more;
                Chip::new(&label, ink)
            }));
        }
        if self.is_fold(from) || self.is_fold(to) {
            edge.ink = Some(Ink::Faint);
        } else {
            edge.tone = link.tone;
            edge.ink = funclets
                .returned_to(terminator)
                .filter(|_| kind.name == "catchret")
                .map(Ink::Family);
        }
        self.backs.push(links.iter().all(|link| graph.is_back(link)));
        self.diagram.edges.push(edge);
    }

    fn add_notes(&mut self, blocks: &[BlockId]) {
        for (index, note) in self.delta.options.callouts.iter().enumerate() {
            if let Some(block) = self.delta.noted(note.subject).filter(|it| blocks.contains(it)) {
                let (item, to) = (Item::Callout(index), self.diagram.nodes.len());
                self.diagram.edges.push(Edge::new(item, self.node_of[&block], to, &LEADER));
                self.add(&[], note_node(item, "Note", &note.text));
            }
        }
    }
}
