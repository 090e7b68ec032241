//! Turns nodes, edges and clusters into items, and links between items of adjacent layers.

use cfgscope_basics::Lists;

use super::ancestry::Ancestry;
use super::levels::CLUSTER_PADDING;
use super::ports;
use crate::flow::Flow;
use crate::{Graph, Hold, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Block,
    /// Carries every long forward edge to one block.
    Lane,
    /// Carries every back edge to one block.
    BackLane,
    LeftWall,
    RightWall,
}

/// A run of layers, both ends included.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) top: usize,
    pub(super) bottom: usize,
}

impl Span {
    fn at(layer: usize) -> Self {
        Self { top: layer, bottom: layer }
    }

    fn union(self, other: Self) -> Self {
        Self { top: self.top.min(other.top), bottom: self.bottom.max(other.bottom) }
    }

    pub(super) fn layers(self) -> std::ops::Range<usize> {
        self.top..self.bottom + 1
    }

    /// Whether the span runs right through the channel below `layer`.
    pub(super) fn passes(self, layer: usize) -> bool {
        self.top <= layer && layer < self.bottom
    }
}

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub(super) kind: Kind,
    /// A back lane's span has an extra layer at each end, so that its turns are ordinary links.
    pub(super) span: Span,
    pub(super) width: f64,
    /// Kept free on its right.
    pub(super) aside: Size,
    /// The innermost cluster around the item; for a wall, the one that it bounds.
    pub(super) cluster: Option<usize>,
}

impl Item {
    /// The layers in which the item takes up room.
    pub(super) fn solid_span(&self) -> Span {
        let turn = usize::from(self.kind == Kind::BackLane);
        Span { top: self.span.top + turn, bottom: self.span.bottom - turn }
    }

    pub(super) fn is_lane(&self) -> bool {
        matches!(self.kind, Kind::Lane | Kind::BackLane)
    }

    pub(super) fn is_wall(&self) -> bool {
        matches!(self.kind, Kind::LeftWall | Kind::RightWall)
    }
}

/// A connection across one channel, the space below the layer of the same number.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) upper: usize,
    pub(super) lower: usize,
    pub(super) channel: usize,
}

pub(super) struct Plan<'a> {
    pub(super) graph: &'a Graph,
    pub(super) flow: &'a Flow,
    /// The blocks in node order, then two walls for each cluster, then the lanes.
    pub(super) items: Vec<Item>,
    /// One out of each edge's source in edge order, then one from each lane into its block.
    pub(super) links: Vec<Link>,
    /// For each item, the links of which it is the upper end.
    pub(super) down: Lists<usize>,
    /// For each item, the links of which it is the lower end.
    pub(super) up: Lists<usize>,
    /// The first and last layers hold no blocks.
    pub(super) layer_count: usize,
    /// The number of layers that each item spans, summed.
    pub(super) cell_count: usize,
    title_reaches: Vec<f64>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(graph: &'a Graph, flow: &'a Flow) -> Self {
        let blocks = graph.nodes.iter().zip(&flow.layers).map(|(node, layer)| Item {
            kind: Kind::Block,
            span: Span::at(layer + 1),
            width: node.size.width,
            aside: Size::ZERO,
            cluster: node.cluster.map(|cluster| cluster.0),
        });
        let mut items: Vec<Item> = blocks.collect();
        let spans = cluster_spans(graph, &items);
        for (cluster, &span) in spans.iter().enumerate() {
            let wall =
                |kind| Item { kind, span, width: 0.0, aside: Size::ZERO, cluster: Some(cluster) };
            items.extend([Kind::LeftWall, Kind::RightWall].map(wall));
        }
        let links = add_lanes(graph, flow, &spans, &mut items);
        let numbered = links.iter().enumerate();
        let down = Lists::new(items.len(), numbered.clone().map(|(id, link)| (link.upper, id)));
        let up = Lists::new(items.len(), numbered.map(|(id, link)| (link.lower, id)));
        for (block, item) in items[..graph.nodes.len()].iter_mut().enumerate() {
            item.width = item.width.max(ports::width_needed(graph, &down[block], up[block].len()));
        }
        let layer_count = flow.layers.iter().max().map_or(0, |last| last + 3);
        let cell_count = items.iter().map(|item| item.span.layers().len()).sum();
        Self {
            graph,
            flow,
            items,
            links,
            down,
            up,
            layer_count,
            cell_count,
            title_reaches: title_reaches(graph, &spans),
        }
    }

    pub(super) fn block_count(&self) -> usize {
        self.graph.nodes.len()
    }

    pub(super) fn is_block(&self, item: usize) -> bool {
        item < self.block_count()
    }

    /// The left and right walls of a cluster.
    pub(super) fn walls(&self, cluster: usize) -> (usize, usize) {
        let left = self.block_count() + 2 * cluster;
        (left, left + 1)
    }

    pub(super) fn cluster_span(&self, cluster: usize) -> Span {
        self.items[self.walls(cluster).0].span
    }

    /// The left wall of a block's cluster if that starts in the block's layer, and how far from
    /// that wall the titles above the block reach.
    pub(super) fn title_above(&self, block: usize) -> Option<(usize, f64)> {
        let Item { cluster, span, .. } = self.items[block];
        let cluster = cluster.filter(|&cluster| self.cluster_span(cluster).top == span.top)?;
        Some((self.walls(cluster).0, self.title_reaches[cluster]))
    }

    pub(super) fn lanes(&self) -> std::ops::Range<usize> {
        self.walls(self.graph.clusters.len()).0..self.items.len()
    }

    /// The link by which a lane enters its block.
    pub(super) fn lane_exit(&self, lane: usize) -> usize {
        self.down[lane][0]
    }
}

/// The layers that each cluster covers. An empty one takes the first layer of its parent.
fn cluster_spans(graph: &Graph, blocks: &[Item]) -> Vec<Span> {
    let mut filled: Vec<Option<Span>> = vec![None; graph.clusters.len()];
    let grow = |old: &mut Option<Span>, span: Span| *old = Some(old.unwrap_or(span).union(span));
    for block in blocks {
        if let Some(cluster) = block.cluster {
            grow(&mut filled[cluster], block.span);
        }
    }
    for cluster in (0..filled.len()).rev() {
        if let (Some(parent), Some(span)) = (graph.parent_of(cluster), filled[cluster]) {
            grow(&mut filled[parent], span);
        }
    }
    let mut spans: Vec<Span> = Vec::with_capacity(filled.len());
    for (cluster, span) in filled.into_iter().enumerate() {
        let top = graph.parent_of(cluster).map_or(1, |parent| spans[parent].top);
        spans.push(span.unwrap_or(Span::at(top)));
    }
    spans
}

/// How far right of each cluster's left wall its title can reach, or one stacked above it.
fn title_reaches(graph: &Graph, spans: &[Span]) -> Vec<f64> {
    let mut reaches: Vec<f64> = Vec::with_capacity(spans.len());
    for (id, cluster) in graph.clusters.iter().enumerate() {
        let stacked = graph.parent_of(id).filter(|&parent| spans[parent].top == spans[id].top);
        let inherited = stacked.map_or(0.0, |parent| reaches[parent] - CLUSTER_PADDING);
        reaches.push(inherited.max((cluster.title.width + CLUSTER_PADDING / 2.0).ceil()));
    }
    reaches
}

/// Adds a lane for each block that long edges reach, and another if back edges do.
fn add_lanes(graph: &Graph, flow: &Flow, clusters: &[Span], items: &mut Vec<Item>) -> Vec<Link> {
    let mut links = Vec::with_capacity(graph.edges.len());
    let (mut exits, ancestry) = (Vec::new(), Ancestry::new(graph));
    let mut lanes_into = vec![[[None; 2]; 2]; graph.nodes.len()];
    for (index, (edge, &is_back)) in graph.edges.iter().zip(&flow.is_back).enumerate() {
        let (source, target) = (items[edge.from.0], items[edge.to.0]);
        let (channel, last_channel) = (source.span.top, target.span.top - 1);
        if channel == last_channel {
            links.push(Link { upper: edge.from.0, lower: edge.to.0, channel });
            continue;
        }
        let lanes = match flow.hold(index) {
            Hold::Alone => &mut [None; 2],
            hold => &mut lanes_into[edge.to.0][usize::from(hold == Hold::Apart)],
        };
        let lane = *lanes[usize::from(is_back)].get_or_insert_with(|| {
            let (kind, cluster) = if is_back {
                (Kind::BackLane, target.cluster)
            } else {
                (Kind::Lane, source.cluster)
            };
            exits.push(Link { upper: items.len(), lower: edge.to.0, channel: last_channel });
            items.push(Item {
                kind,
                span: Span::at(last_channel),
                width: 0.0,
                aside: Size::ZERO,
                cluster,
            });
            items.len() - 1
        });
        items[lane].span = items[lane].span.union(Span::at(channel + 1));
        items[lane].cluster = ancestry.common(items[lane].cluster, source.cluster);
        links.push(Link { upper: edge.from.0, lower: lane, channel });
    }
    for exit in &exits {
        // A lane stays in the cluster of its sources only if it ends there.
        let lane = &mut items[exit.upper];
        let bottom = lane.solid_span().bottom;
        let holds_end = |cluster: usize| bottom <= clusters[cluster].bottom;
        lane.cluster = lane.cluster.and_then(|cluster| ancestry.innermost(cluster, holds_end));
    }
    links.extend(exits);
    links
}
