//! Turns placed items and tracks into rectangles and paths.

use kurbo::PathEl;

use super::levels::{CORNER_RADIUS, Extent, LABEL_DROP, Levels};
use super::order::Order;
use super::plan::Plan;
use super::ports::{self, Ends, LABEL_OFFSET};
use super::tracks::{self, Tracks};
use crate::{BezPath, Layout, Point, Rect, Route, Style};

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
        let span = plan.cluster_span(index);
        let top = levels.block_tops[span.top] - extent.head;
        Rect::new(xs[left], top, xs[right], levels.block_tops[span.bottom] + extent.depth)
    };
    let clusters = levels.clusters.iter().enumerate().map(cluster).collect();
    let rights = xs.iter().zip(&plan.items).map(|(x, item)| x + item.width / 2.0);
    let bounds = Rect::new(0.0, 0.0, rights.fold(0.0, f64::max).ceil(), levels.bottom);
    Layout { nodes, edges, clusters, bounds, style: Style::Lanes }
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
        let lane = lane_exit.map(|link| self.ends[link].upper);
        Route { path: BezPath::from_vec(path), label, is_back, lane }
    }

    /// Draws a link's horizontal run, entering and leaving it downward (1) or upward (-1).
    fn cross(&self, path: &mut Vec<PathEl>, link: usize, entering: f64, leaving: f64) {
        let Ends { upper: from, lower: to } = self.ends[link];
        if from == to {
            return;
        }
        let channel = self.plan.links[link].channel;
        let y = self.levels.track(channel, self.tracks.of_link[link]);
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
