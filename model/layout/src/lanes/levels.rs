//! Gives everything its y by stacking layers, cluster borders and tracks.

use super::plan::Plan;
use super::tracks::{Band, Tracks};

pub(super) const CLUSTER_PADDING: f64 = 14.0;
pub(super) const CORNER_RADIUS: f64 = 8.0;
/// The space between a block and the labels below it.
pub(super) const LABEL_DROP: f64 = 2.0;
const TRACK_PITCH: f64 = 9.0;
/// From the last track to a block: a corner, and a straight stretch for the arrowhead.
const APPROACH: f64 = CORNER_RADIUS + 12.0;
/// From a block to the first track below it, unless a label needs more.
const STEM: f64 = 14.0;

pub(super) struct Levels {
    pub(super) block_tops: Vec<f64>,
    pub(super) clusters: Vec<Extent>,
    pub(super) bottom: f64,
    /// The first track of each band of each channel.
    first_tracks: Vec<[f64; 3]>,
}

/// How far a cluster reaches above the blocks of its first layer, and below the tops of its last.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub(super) head: f64,
    pub(super) depth: f64,
}

impl Levels {
    pub(super) fn new(plan: &Plan, tracks: &Tracks) -> Self {
        // How far below the tops of each layer's blocks a track may run.
        let mut depths = vec![0.0_f64; plan.layer_count];
        for (block, item) in plan.items[..plan.block_count()].iter().enumerate() {
            let stem = STEM.max(hanging(plan, block) + CORNER_RADIUS / 2.0);
            let depth = (plan.graph.nodes[block].size.height + stem)
                .max(item.aside.height + CORNER_RADIUS)
                .ceil();
            depths[item.span.top] = depths[item.span.top].max(depth);
        }
        let (clusters, borders) = cluster_extents(plan, tracks, &depths);
        let (mut block_tops, mut first_tracks) = (vec![0.0], Vec::new());
        for layer in 0..plan.layer_count - 1 {
            let [cups, forwards, caps] =
                tracks.counts[layer].map(|count| count as f64 * TRACK_PITCH);
            let (top, head) = (block_tops[layer], borders[layer + 1].head);
            let first_cup = top + depths[layer];
            let first_forward = (first_cup + cups).max(top + borders[layer].depth + TRACK_PITCH);
            let last = (first_forward + forwards + caps - TRACK_PITCH).max(first_cup);
            let below_border = first_forward + forwards + head;
            // The first channel takes no room unless back edges turn in it.
            let next_top = if layer == 0 {
                head.max(cap_room(tracks, 0))
            } else {
                below_border.max(last + APPROACH)
            };
            block_tops.push(next_top);
            first_tracks.push([first_cup, first_forward, next_top - cap_room(tracks, layer)]);
        }
        let bottom = first_tracks.last().map_or(0.0, |last| last[Band::Forward as usize]);
        Self { block_tops, clusters, bottom, first_tracks }
    }

    pub(super) fn track(&self, channel: usize, (band, track): (Band, usize)) -> f64 {
        self.first_tracks[channel][band as usize] + track as f64 * TRACK_PITCH
    }
}

/// How far a block's labels hang below it.
fn hanging(plan: &Plan, block: usize) -> f64 {
    let labels = plan.down[block].iter().map(|&edge| plan.graph.edges[edge].label.height);
    labels.fold(0.0, f64::max) + LABEL_DROP
}

/// How far above the next layer's blocks a channel's back edges turn.
fn cap_room(tracks: &Tracks, channel: usize) -> f64 {
    let further = tracks.counts[channel][Band::Cap as usize].checked_sub(1);
    further.map_or(0.0, |count| APPROACH + count as f64 * TRACK_PITCH)
}

/// The extent of each cluster, and the greatest extent of any in each layer.
fn cluster_extents(plan: &Plan, tracks: &Tracks, depths: &[f64]) -> (Vec<Extent>, Vec<Extent>) {
    let graph = plan.graph;
    let mut clusters = vec![Extent::default(); graph.clusters.len()];
    let mut layers = vec![Extent::default(); plan.layer_count];
    for (block, item) in plan.items[..plan.block_count()].iter().enumerate() {
        if let Some(id) = item.cluster.filter(|&id| plan.cluster_span(id).bottom == item.span.top) {
            let overhang = (hanging(plan, block) - CLUSTER_PADDING / 2.0).max(0.0);
            clusters[id].depth = clusters[id]
                .depth
                .max(graph.nodes[block].size.height + overhang)
                .max(item.aside.height);
        }
    }
    for id in (0..clusters.len()).rev() {
        let span = plan.cluster_span(id);
        let further_cups = tracks.counts[span.bottom][Band::Cup as usize].checked_sub(1);
        let cups =
            further_cups.map_or(0.0, |count| depths[span.bottom] + count as f64 * TRACK_PITCH);
        let title = graph.clusters[id].title.height + CLUSTER_PADDING / 2.0;
        let head = (clusters[id].head.max(cap_room(tracks, span.top - 1)) + title).ceil();
        let depth = (clusters[id].depth.max(cups) + CLUSTER_PADDING).ceil();
        clusters[id] = Extent { head, depth };
        layers[span.top].head = layers[span.top].head.max(head);
        layers[span.bottom].depth = layers[span.bottom].depth.max(depth);
        if let Some(parent) = graph.parent_of(id) {
            if plan.cluster_span(parent).top == span.top {
                clusters[parent].head = clusters[parent].head.max(head);
            }
            if plan.cluster_span(parent).bottom == span.bottom {
                clusters[parent].depth = clusters[parent].depth.max(depth);
            }
        }
    }
    (clusters, layers)
}
