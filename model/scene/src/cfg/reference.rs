//! The plain layout of a trace's input, whose left-to-right order every picture keeps.

use std::sync::Arc;

use cfgscope_ir::{BlockId, Function, Origin};
use cfgscope_layout::{Graph, Layout, Style, layout};
use cfgscope_passes::Subject;
use kurbo::Point;

use super::marks::Reserve;
use super::{Options, Scene};
use crate::Item;

pub(super) struct Reference {
    pub anchors: Anchors,
    /// The input's graph with those anchors. A picture with the same graph needs no layout of its own.
    pub graph: Graph,
    pub layout: Arc<Layout>,
}

impl Reference {
    pub(super) fn of(scene: &Scene) -> Self {
        let diagram =
            scene.diagram(0, &Options::default(), &Anchors::default(), &Reserve::default());
        let mut graph = diagram.graph();
        let layout = Arc::new(layout(&graph, Style::Lanes));
        let mut centers = vec![None; scene.trace.input().block_id_limit()];
        for ((node, sized), rect) in diagram.nodes.iter().zip(&mut graph.nodes).zip(&layout.nodes) {
            if let Item::Subject(Subject::Block(block)) = node.item {
                centers[block.index()] = Some(rect.center());
                sized.anchor = Some(rect.center().x);
            }
        }
        Self { anchors: Anchors(centers), graph, layout }
    }
}

/// The centre of each block, by index.
#[derive(Default)]
pub(super) struct Anchors(Vec<Option<Point>>);

impl Anchors {
    /// A clone stands where its original does.
    pub(super) fn of(&self, function: &Function, mut block: BlockId) -> Option<Point> {
        loop {
            if let Some(&center) = self.0.get(block.index()) {
                return center;
            }
            match function.block(block).origin {
                Origin::CloneOf(original) if original < block => block = original,
                _ => return None,
            }
        }
    }
}
