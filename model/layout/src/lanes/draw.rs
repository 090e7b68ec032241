//! Stacks layers and channels, and turns the result into rectangles and paths.

use kurbo::PathEl;

use super::order::Order;
use super::plan::Plan;
use super::ports::{self, Ends, LABEL_OFFSET};
use super::tracks::{self, Tracks};
use crate::{BezPath, Layout, Point, Rect, Route, Style};

pub(super) const CLUSTER_PADDING: f64 = 14.0;
const CORNER_RADIUS: f64 = 8.0;
const TRACK_PITCH: f64 = 9.0;
/// The straight stretch at the end of each edge, which the arrowhead covers.
const ARROW_ROOM: f64 = 12.0;
/// From a block to the first track below it, unless a label needs more.
const STEM: f64 = 14.0;
const LABEL_DROP: f64 = 2.0;

pub(super) fn draw(plan: &Plan, order: &Order, xs: &[f64]) -> Layout {
    let ends = ports::assign(plan, order, xs);
    let tracks = tracks::assign(plan, &ends);
    let levels = Levels::new(plan, &tracks);
    let block = |(index, node): (usize, &crate::Node)| {
        let item = &plan.items[index];
        let corner = (xs[index] - item.width / 2.0, levels.block_tops[item.span.top]);
        Rect::from_origin_size(corner, (item.width, node.size.height))
    };
    let nodes: Vec<Rect> = plan.graph.nodes.iter().enumerate().map(block).collect();
    let router = Router { plan, nodes: &nodes, ends: &ends, tracks: &tracks, levels: &levels };
    let edges = (0..plan.graph.edges.len()).map(|edge| router.route(edge)).collect();
    let cluster = |(index, extent): (usize, &Extent)| {
        let (left, right) = plan.walls(index);
        let span = plan.items[left].span;
        let top = levels.block_tops[span.top] - extent.head;
        Rect::new(xs[left], top, xs[right], levels.block_tops[span.bottom] + extent.depth)
    };
    let clusters = levels.clusters.iter().enumerate().map(cluster).collect();
    let rights = xs.iter().zip(&plan.items).map(|(x, item)| x + item.width / 2.0);
    let bounds = Rect::new(0.0, 0.0, rights.fold(0.0, f64::max).ceil(), levels.bottom);
    Layout { nodes, edges, clusters, bounds, style: Style::Lanes }
}

/// How far a cluster reaches above the blocks of its first layer, and below the tops of its last.
#[derive(Clone, Copy, Default)]
struct Extent {
    head: f64,
    depth: f64,
}

/// The y of everything.
struct Levels {
    block_tops: Vec<f64>,
    first_tracks: Vec<f64>,
    clusters: Vec<Extent>,
    bottom: f64,
}

impl Levels {
    fn new(plan: &Plan, tracks: &Tracks) -> Self {
        let graph = plan.graph;
        let mut layers = vec![Extent::default(); plan.layer_count];
        let mut clusters = vec![Extent::default(); graph.clusters.len()];
        let span_of = |cluster: usize| plan.items[plan.walls(cluster).0].span;
        for (block, node) in graph.nodes.iter().enumerate() {
            let labels = plan.down[block].iter().map(|&edge| graph.edges[edge].label.height);
            let hanging = labels.fold(0.0, f64::max) + LABEL_DROP + CORNER_RADIUS / 2.0;
            let (item, height) = (&plan.items[block], node.size.height);
            let layer = &mut layers[item.span.top];
            layer.depth = layer.depth.max(height + hanging.max(STEM));
            if let Some(cluster) = item.cluster.filter(|&id| span_of(id).bottom == item.span.top) {
                clusters[cluster].depth =
                    clusters[cluster].depth.max(height + (hanging - 8.0).max(0.0));
            }
        }
        for cluster in (0..clusters.len()).rev() {
            let span = span_of(cluster);
            clusters[cluster].head += graph.clusters[cluster].title.height + CLUSTER_PADDING / 2.0;
            clusters[cluster].depth += CLUSTER_PADDING;
            let Extent { head, depth } = clusters[cluster];
            layers[span.top].head = layers[span.top].head.max(head);
            layers[span.bottom].depth = layers[span.bottom].depth.max(depth + TRACK_PITCH);
            if let Some(parent) = graph.parent_of(cluster) {
                if span_of(parent).top == span.top {
                    clusters[parent].head = clusters[parent].head.max(head);
                }
                if span_of(parent).bottom == span.bottom {
                    clusters[parent].depth = clusters[parent].depth.max(depth);
                }
            }
        }
        let (mut block_tops, mut first_tracks) = (Vec::new(), Vec::new());
        // The outermost channels take no room unless back edges turn in them.
        let mut y = if tracks.counts[0] == 0 { -CORNER_RADIUS - ARROW_ROOM } else { 0.0 };
        for (layer, &count) in layers.iter().zip(&tracks.counts) {
            y += layer.head.ceil();
            block_tops.push(y);
            y += layer.depth.ceil();
            first_tracks.push(y);
            y += count.saturating_sub(1) as f64 * TRACK_PITCH + CORNER_RADIUS + ARROW_ROOM;
        }
        let last = plan.layer_count - 2;
        let bottom =
            first_tracks[last] + tracks.counts[last].saturating_sub(1) as f64 * TRACK_PITCH;
        Self { block_tops, first_tracks, clusters, bottom }
    }
}

struct Router<'a> {
    plan: &'a Plan<'a>,
    nodes: &'a [Rect],
    ends: &'a [Ends],
    tracks: &'a Tracks,
    levels: &'a Levels,
}

impl Router<'_> {
    fn route(&self, index: usize) -> Route {
        let (plan, edge) = (self.plan, &self.plan.graph.edges[index]);
        let start = Point::new(self.ends[index].upper, self.nodes[edge.from.0].y1);
        let next = plan.links[index].lower;
        let lane_exit = (!plan.is_block(next)).then(|| plan.lane_exit(next));
        let last = lane_exit.unwrap_or(index);
        let end = Point::new(self.ends[last].lower, self.nodes[edge.to.0].y0);
        let is_back = plan.flow.is_back[index];
        let mut path = Vec::with_capacity(if lane_exit.is_some() { 10 } else { 6 });
        path.push(PathEl::MoveTo(start));
        self.cross(&mut path, index, 1.0, if is_back { -1.0 } else { 1.0 });
        if let Some(link) = lane_exit {
            self.cross(&mut path, link, if is_back { -1.0 } else { 1.0 }, 1.0);
        }
        path.push(PathEl::LineTo(end));
        let label = Rect::from_origin_size(start + (LABEL_OFFSET, LABEL_DROP), edge.label);
        Route { path: BezPath::from_vec(path), label, is_back }
    }

    /// Draws a link's horizontal run, entering and leaving it downward (1) or upward (-1).
    fn cross(&self, path: &mut Vec<PathEl>, link: usize, entering: f64, leaving: f64) {
        let Ends { upper: from, lower: to } = self.ends[link];
        if from == to {
            return;
        }
        let channel = self.plan.links[link].channel;
        let y = self.levels.first_tracks[channel] + self.tracks.of_link[link] as f64 * TRACK_PITCH;
        let (first, second) = (Point::new(from, y), Point::new(to, y));
        let exit = second + (0.0, leaving * CORNER_RADIUS);
        path.push(PathEl::LineTo(first - (0.0, entering * CORNER_RADIUS)));
        if (to - from).abs() <= 2.0 * CORNER_RADIUS {
            path.push(PathEl::CurveTo(first, second, exit));
        } else {
            let corner = (CORNER_RADIUS.copysign(to - from), 0.0);
            path.push(PathEl::QuadTo(first, first + corner));
            path.extend([PathEl::LineTo(second - corner), PathEl::QuadTo(second, exit)]);
        }
    }
}
