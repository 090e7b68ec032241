//! Layered layout for control-flow graphs: sized boxes and edges in, geometry out.

mod anchor;
mod beside;
mod curved;
mod dominators;
mod flow;
mod lanes;
mod packed;
mod part;

pub use anchor::Anchor;
use flow::Flow;
pub use kurbo::{BezPath, Point, Rect, Size};
pub use packed::{Member, Packing};

/// The largest graph, in nodes, that [`Style::Curved`] lays out. Larger ones fall back to lanes,
/// as do very dense ones and those with clusters.
pub const CURVED_LIMIT: usize = 100;

/// A node's position in [`Graph::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

/// A cluster's position in [`Graph::clusters`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClusterId(pub usize);

/// What to lay out. The first node is the entry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// A node's outgoing edges are listed in successor order.
    pub edges: Vec<Edge>,
    pub clusters: Vec<Cluster>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub size: Size,
    /// Nodes of one family (a funclet) are kept together where that costs little.
    pub family: Option<usize>,
    /// The innermost box drawn around this node.
    pub cluster: Option<ClusterId>,
    /// Anchored nodes keep the left-to-right order of their anchors.
    pub anchor: Option<Anchor>,
    /// In lanes it stands to the right of the source of its edge, if it has just that one.
    pub is_aside: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// Room to keep free for a label beside the edge's port; zero for none.
    pub label: Size,
}

/// How much say an edge has in where nodes go. One that is there only for a while should have little.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hold {
    #[default]
    Firm,
    /// It is firm, and shares no lane, so that it can be drawn the other way round.
    Alone,
    /// It keeps its target below its source, but does not draw them into line.
    Slack,
    /// It is slack, and shares a lane only with edges like it.
    Apart,
    /// It runs whichever way the other edges leave it.
    Loose,
}

/// A titled box around nodes and other clusters. A parent comes before its children.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cluster {
    pub parent: Option<ClusterId>,
    /// Room to keep free for a title at the box's top left.
    pub title: Size,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Style {
    #[default]
    Lanes,
    Curved,
}

/// Geometry for each node, edge and cluster of a [`Graph`], in the same order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub nodes: Vec<Rect>,
    pub edges: Vec<Route>,
    pub clusters: Vec<Rect>,
    pub bounds: Rect,
    /// The style that was used, which is lanes for a graph that cannot be curved: see [`CURVED_LIMIT`].
    pub style: Style,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// From the source's outline to the target's outline.
    pub path: BezPath,
    /// Where the label goes.
    pub label: Rect,
    /// Whether the edge closes a cycle, and so runs upward.
    pub is_back: bool,
    /// The x of the lane that carries it past other rows, if one does.
    pub lane: Option<f64>,
}

/// Lays out any graph: empty, cyclic or disconnected. The bounds start at the origin.
///
/// # Panics
///
/// If an id is out of range.
pub fn layout(graph: &Graph, style: Style) -> Layout {
    layout_with_holds(graph, &[], style)
}

/// As [`layout`], with a hold for each edge. Those past the end of the list are firm, as all are
/// among curves.
pub fn layout_with_holds(graph: &Graph, holds: &[Hold], style: Style) -> Layout {
    if graph.nodes.is_empty() {
        let clusters = vec![Rect::ZERO; graph.clusters.len()];
        return Layout { clusters, style, ..Layout::default() };
    }
    let curved = (style == Style::Curved).then(|| curved::layout(graph, &Flow::new(graph)));
    (curved.flatten().or_else(|| beside::layout(graph, holds)))
        .unwrap_or_else(|| lanes::layout(graph, &Flow::with_holds(graph, holds), &[]))
}

impl Graph {
    fn parent_of(&self, cluster: usize) -> Option<usize> {
        self.clusters[cluster].parent.map(|parent| parent.0).filter(|&parent| parent < cluster)
    }
}
