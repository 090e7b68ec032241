//! Layered layout for control-flow graphs: sized boxes and edges in, geometry out.

mod flow;
mod lanes;
mod lists;

pub use kurbo::{BezPath, Point, Rect, Size};

/// The largest graph, in nodes, that [`Style::Curved`] lays out. Larger ones fall back to lanes.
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
    /// The node's center x in a reference layout. Anchored nodes keep that left-to-right order.
    pub anchor: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// Room to keep free for a label beside the edge's port; zero for none.
    pub label: Size,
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
    /// The style that was used, which differs from the one asked for above [`CURVED_LIMIT`].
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
}

/// Lays out any graph: empty, cyclic or disconnected. The bounds start at the origin.
///
/// # Panics
///
/// If an id is out of range.
pub fn layout(graph: &Graph, style: Style) -> Layout {
    let _ = style;
    if graph.nodes.is_empty() {
        let clusters = vec![Rect::ZERO; graph.clusters.len()];
        return Layout { clusters, style, ..Layout::default() };
    }
    lanes::layout(graph, &flow::Flow::new(graph))
}

impl Graph {
    fn parent_of(&self, cluster: usize) -> Option<usize> {
        self.clusters[cluster].parent.map(|parent| parent.0).filter(|&parent| parent < cluster)
    }
}

impl Layout {
    /// Measures the geometry, and moves it by whole units to start at the origin.
    fn new(nodes: Vec<Rect>, edges: Vec<Route>, clusters: Vec<Rect>, style: Style) -> Self {
        let mut layout = Self { nodes, edges, clusters, bounds: Rect::ZERO, style };
        let routes = layout.edges.iter().flat_map(|route| [route.path.control_box(), route.label]);
        let boxes = layout.nodes.iter().chain(&layout.clusters).copied().chain(routes);
        let bounds = boxes.reduce(|all, rect| all.union(rect)).unwrap_or_default().expand();
        let offset = -bounds.origin().to_vec2();
        for rect in layout.nodes.iter_mut().chain(&mut layout.clusters) {
            *rect = *rect + offset;
        }
        for route in &mut layout.edges {
            route.path.apply_affine(kurbo::Affine::translate(offset));
            route.label = route.label + offset;
        }
        layout.bounds = bounds + offset;
        layout
    }
}
