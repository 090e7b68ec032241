//! A diagram with a place for everything, and questions about those places.

use std::sync::Arc;

use cfgscope_annotations::{Mask, Tone};
use cfgscope_basics::Recent;
use cfgscope_layout::{self as layout, ClusterId, Graph, Layout, NodeId, Style};
use kurbo::{ParamCurveNearest, Point, Rect, Size, Vec2};
use rustc_hash::FxHashMap;

use crate::diagram::BACK;
use crate::measure::{self, CHIP_SIZE, COLUMN, PICTURE_MARGINS, ROW};
use crate::paint::{self, Pairing};
use crate::{Cluster, Color, Diagram, EdgeKind, Ink, Item, Line, Node, NodeKind, Theme, text};

/// How near an edge, in pixels, counts as on it.
const EDGE_REACH: f64 = 6.0;

/// A laid-out [`Diagram`].
#[derive(Debug)]
pub struct Picture {
    pub diagram: Diagram,
    pub layout: Arc<Layout>,
    pub theme: Theme,
    pub nodes: Arc<Index>,
    pub edges: Index,
    /// What each edge and its label cover.
    pub(crate) edge_bounds: Vec<Rect>,
    /// What a node looks like from afar. Kept apart from the nodes so that a frame reads little memory.
    pub(crate) glances: Vec<Glance>,
    /// With the pictures that it has lately been animated from.
    pub(crate) pairings: Recent<Arc<Pairing>>,
    bounds: Rect,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Glance {
    pub color: Color,
    pub tone: Option<Tone>,
    pub is_striped: bool,
    pub has_threads: bool,
}

/// The items of a picture's nodes or edges, in order and by position.
#[derive(Debug)]
pub struct Index {
    pub items: Vec<Item>,
    positions: FxHashMap<Item, usize>,
}

impl Index {
    fn new(items: Vec<Item>) -> Self {
        Self { positions: items.iter().copied().zip(0..).collect(), items }
    }

    pub fn position(&self, item: Item) -> Option<usize> {
        self.positions.get(&item).copied()
    }
}

/// What lies under a point.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// The most specific thing: an operand, else a line, else a node or an edge.
    pub item: Item,
    /// The instruction or PHI entry whose line this is.
    pub line: Option<Item>,
    /// The node that the point is in.
    pub node: Option<Item>,
    /// The full line and whatever its marks say, if that is more than is shown.
    pub detail: Option<String>,
}

impl Diagram {
    pub fn graph(&self) -> Graph {
        let cluster =
            |index: Option<usize>, limit| index.filter(|&index| index < limit).map(ClusterId);
        let nodes = self.nodes.iter().map(|node| layout::Node {
            size: node.size(),
            family: node.hints.family.or(node.families.first().copied()),
            cluster: cluster(node.cluster, self.clusters.len()),
            anchor: node.hints.anchor,
            is_aside: node.kind == NodeKind::Callout,
        });
        let edges = self.edges.iter().map(|edge| layout::Edge {
            from: NodeId(edge.from),
            to: NodeId(edge.to),
            label: edge.label_size(),
        });
        let clusters = self.clusters.iter().enumerate().map(|(index, it)| layout::Cluster {
            parent: cluster(it.parent, index),
            title: title_size(it),
        });
        let unseen = self.nodes.iter().enumerate().flat_map(|(to, node)| {
            let edge =
                move |&from| layout::Edge { from: NodeId(from), to: NodeId(to), label: Size::ZERO };
            node.hints.hangs_from.iter().map(edge)
        });
        Graph {
            nodes: nodes.collect(),
            edges: edges.chain(unseen).collect(),
            clusters: clusters.collect(),
        }
    }
}

impl Picture {
    /// Lays a diagram out. Edges whose ends do not exist are left out.
    pub fn new(diagram: Diagram, theme: Theme, style: Style) -> Self {
        Self::arranged(diagram, theme, |graph| Arc::new(layout::layout(&graph, style)))
    }

    pub fn arranged(
        mut diagram: Diagram,
        theme: Theme,
        arrange: impl FnOnce(Graph) -> Arc<Layout>,
    ) -> Self {
        let count = diagram.nodes.len();
        diagram.edges.retain(|edge| edge.from < count && edge.to < count);
        let layout = match &diagram.packing {
            Some(packing) => Arc::new(packing.layout(&diagram.graph())),
            None => arrange(diagram.graph()),
        };
        let edge_bounds: Vec<Rect> = (layout.edges[..diagram.edges.len()].iter())
            .map(|route| {
                let path = route.path.control_box();
                if route.label.is_zero_area() { path } else { path.union(route.label) }
            })
            .collect();
        Self {
            nodes: Arc::new(Index::new(diagram.nodes.iter().map(|node| node.item).collect())),
            edges: Index::new(diagram.edges.iter().map(|edge| edge.item).collect()),
            glances: diagram.nodes.iter().map(|node| node.glance(theme)).collect(),
            bounds: edge_bounds
                .iter()
                .fold(layout.bounds, |all, &edge| all.union(edge))
                .inflate(PICTURE_MARGINS.width / 2.0, PICTURE_MARGINS.height / 2.0),
            edge_bounds,
            pairings: Recent::default(),
            diagram,
            layout,
            theme,
        }
    }

    /// The same picture in other colours.
    pub fn in_theme(&self, theme: Theme) -> Self {
        let diagram = Diagram { packing: None, ..self.diagram.clone() };
        Self::arranged(diagram, theme, |_| self.layout.clone())
    }

    pub fn diagram(&self) -> &Diagram {
        &self.diagram
    }

    pub fn theme(&self) -> Theme {
        self.theme
    }

    /// The layout style that was used, which is lanes if the graph is too large for curves.
    pub fn style(&self) -> Style {
        self.layout.style
    }

    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// Where a node, an edge or a line is. A line that is hidden gives the place that stands for it.
    pub fn rect_of(&self, item: Item) -> Option<Rect> {
        let node = self.nodes.position(item).map(|index| self.layout.nodes[index]);
        let edge = || self.edges.position(item).map(|index| self.edge_bounds[index]);
        let line = || self.find_line(|line| line.item == Some(item));
        let holder =
            || self.placed_nodes().find(|(node, _)| node.body.hides(item)).map(|(_, rect)| rect);
        let mention =
            || self.find_line(|line| line.text.spans().iter().any(|span| span.item == Some(item)));
        let boxed =
            || Some(self.layout.clusters[self.diagram.boxed.iter().position(|it| *it == item)?]);
        node.or_else(edge).or_else(boxed).or_else(line).or_else(holder).or_else(mention)
    }

    /// Where the main subject is. For an edge, that is the node which it leads to.
    pub fn focus(&self) -> Option<Rect> {
        self.diagram
            .subjects
            .iter()
            .find_map(|&item| self.rect_of(self.ends_of(item).map_or(item, |[_, to]| to)))
    }

    /// The nodes at an edge's start and end.
    pub fn ends_of(&self, edge: Item) -> Option<[Item; 2]> {
        let edge = &self.diagram.edges[self.edges.position(edge)?];
        Some([edge.from, edge.to].map(|end| self.nodes.items[end]))
    }

    /// The node at a point or nearest to it, and where that is.
    pub fn node_near(&self, point: Point) -> Option<(Item, Rect)> {
        let distance = |rect: &Rect| {
            point.distance_squared(Point::new(
                point.x.max(rect.x0).min(rect.x1),
                point.y.max(rect.y0).min(rect.y1),
            ))
        };
        let nodes = self.nodes.items.iter().copied().zip(self.layout.nodes.iter().copied());
        nodes.min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)))
    }

    /// A coloured rectangle for each node, less those that would fall on another's pixels at this zoom.
    pub fn minimap(&self, zoom: f64) -> Vec<(Rect, Color)> {
        let mut tiles = paint::Tiles::of_nodes(self.glances.len(), zoom);
        self.layout
            .nodes
            .iter()
            .zip(&self.glances)
            .for_each(|(&rect, glance)| tiles.add(rect, glance.color));
        tiles.finish()
    }

    pub fn hit(&self, point: Point, zoom: f64) -> Option<Hit> {
        match self.layout.nodes.iter().position(|rect| rect.contains(point)) {
            Some(index) => Some(self.hit_node(index, point, zoom)),
            None => self.hit_box(point).or_else(|| self.hit_edge(point, EDGE_REACH / zoom)),
        }
    }

    /// The title of a box that stands for something.
    fn hit_box(&self, point: Point) -> Option<Hit> {
        let boxes = self.diagram.clusters.iter().zip(&self.layout.clusters);
        let (_, &item) = (boxes.zip(&self.diagram.boxed))
            .find(|((cluster, rect), _)| rect.with_size(title_size(cluster)).contains(point))?;
        Some(Hit { item, line: None, node: Some(item), detail: None })
    }

    fn hit_node(&self, index: usize, point: Point, zoom: f64) -> Hit {
        let (node, rect) = (&self.diagram.nodes[index], self.layout.nodes[index]);
        let on_row = |(_, place): &(&Line, Rect)| (place.y0..place.y1).contains(&point.y);
        let row: Vec<_> =
            lines(node, rect).filter(|_| zoom >= paint::TEXT_ZOOM).filter(on_row).collect();
        let Some((line, place)) =
            row.iter().rfind(|(_, place)| place.x0 <= point.x).or(row.first())
        else {
            let is_title_legible = zoom >= paint::TEXT_ZOOM && node.heading() == *node.title;
            let title = (!is_title_legible).then(|| text::printable(&node.title));
            let detail = text::stacked(title.as_deref(), node.detail.as_deref());
            return Hit { item: node.item, line: None, node: Some(node.item), detail };
        };
        let column = ((point.x - place.x0) / COLUMN) as usize;
        let span =
            line.text.spans().iter().find(|span| line.text.columns_of(span).contains(&column));
        let item = span.and_then(|span| span.item).or(line.item).unwrap_or(node.item);
        let detail = text::stacked(line.source.as_deref(), line.detail.as_deref())
            .filter(|detail| detail != line.text.as_str());
        Hit { item, line: line.item, node: Some(node.item), detail }
    }

    fn hit_edge(&self, point: Point, reach: f64) -> Option<Hit> {
        let near = self
            .edge_bounds
            .iter()
            .enumerate()
            .filter(|(_, it)| it.inflate(reach, reach).contains(point));
        let distances = near.map(|(index, _)| {
            let route = &self.layout.edges[index];
            let segments =
                route.path.segments().map(|segment| segment.nearest(point, 0.1).distance_sq);
            (
                index,
                if route.label.contains(point) { 0.0 } else { segments.fold(f64::MAX, f64::min) },
            )
        });
        let (index, _) =
            distances.filter(|it| it.1 <= reach * reach).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let edge = &self.diagram.edges[index];
        let [from, to] = [edge.from, edge.to].map(|end| self.diagram.nodes[end].heading());
        let back = if self.layout.edges[index].is_back { ", back edge" } else { "" };
        let mut detail = format!("{from} → {to} ({}{back})", edge.kind.name);
        detail.extend(edge.detail.iter().flat_map(|more| ["\n", more]));
        Some(Hit { item: edge.item, line: None, node: None, detail: Some(detail) })
    }

    fn find_line(&self, wanted: impl Fn(&Line) -> bool) -> Option<Rect> {
        let mut all = self.placed_nodes().flat_map(|(node, rect)| lines(node, rect));
        all.find(|(line, _)| wanted(line)).map(|(_, rect)| rect)
    }

    pub(crate) fn placed_nodes(&self) -> impl Iterator<Item = (&Node, Rect)> {
        self.diagram.nodes.iter().zip(self.layout.nodes.iter().copied())
    }

    /// How an edge is stroked, which for a plain one depends on whether it closes a cycle.
    pub(crate) fn stroke_kind(&self, index: usize) -> &'static EdgeKind {
        let edge = &self.diagram.edges[index];
        let is_plain = edge.kind.dash.is_none() && matches!(edge.kind.ink, Ink::Edge | Ink::Plain);
        if is_plain && self.layout.edges[index].is_back { &BACK } else { edge.kind }
    }
}

fn title_size(cluster: &Cluster) -> Size {
    Size::new(text::width(&cluster.heading(), CHIP_SIZE + 1.0) + 18.0, 20.0)
}

fn lines(node: &Node, rect: Rect) -> impl Iterator<Item = (&Line, Rect)> {
    let top = rect.origin() + Vec2::new(0.0, node.header_height(rect.size()));
    (node.body.placed()).map(move |(line, at)| {
        (line, Rect::from_origin_size(top + at, (measure::text_width(line), ROW)))
    })
}

impl Node {
    fn glance(&self, theme: Theme) -> Glance {
        let color = self.ink().map_or(theme.border(), |ink| theme.ink(ink));
        Glance {
            color: color.faded(self.opacity()),
            tone: self.distant_ring(),
            is_striped: self.families.len() > 1,
            has_threads: self.mask.is_some_and(Mask::is_occupied),
        }
    }
}
