//! The plain layout of a trace's input, whose left-to-right order every picture keeps.

use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::Item;
use cfgscope_ir::{BlockId, Function, Origin};
use cfgscope_layout::{Anchor, Graph, Layout, Style, layout};

use super::marks::Reserve;
use super::{Options, Scene};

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
        let mut spots = vec![None; scene.trace.input().block_id_limit()];
        for (index, anchor) in layout.anchors(&graph).into_iter().enumerate() {
            if let Item::Subject(Subject::Block(block)) = diagram.nodes[index].item {
                spots[block.index()] = Some(Spot { anchor, y: layout.nodes[index].center().y });
                graph.nodes[index].anchor = Some(anchor);
            }
        }
        Self { anchors: Anchors(spots), graph, layout }
    }
}

/// By block index.
#[derive(Default)]
pub(super) struct Anchors(Vec<Option<Spot>>);

/// Where a block is.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub anchor: Anchor,
    /// Of its centre.
    pub y: f64,
}

impl Anchors {
    /// A clone stands where its original does.
    pub(super) fn of(&self, function: &Function, mut block: BlockId) -> Option<Spot> {
        loop {
            if let Some(&spot) = self.0.get(block.index()) {
                return spot;
            }
            match function.block(block).origin {
                Origin::CloneOf(original) if original < block => block = original,
                _ => return None,
            }
        }
    }
}
