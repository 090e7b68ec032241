//! The plain layout of a trace's input, whose left-to-right order every picture keeps.

use std::sync::Arc;

use cfgscope_analysis::Cfg;
use cfgscope_annotations::Subject;
use cfgscope_diagram::Item;
use cfgscope_ir::{BlockId, Function, Origin};
use cfgscope_layout::{Anchor, Graph, Layout, Style, layout};
use rustc_hash::FxHashMap;

use super::marks::Reserve;
use super::{Options, Scene};

/// Makes a distance so small that it only breaks ties.
const LEAN: f64 = 1e-6;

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
        let mut anchors = Anchors { spots, ..Anchors::default() };
        if let Some(cloned) = scene.trace.steps().iter().rfind(|step| step.reason.continues()) {
            anchors.lean_clones(&cloned.function);
        }
        Self { anchors, graph, layout }
    }
}

#[derive(Default)]
pub(super) struct Anchors {
    /// By block index.
    spots: Vec<Option<Spot>>,
    /// How far right of its original's anchor a clone's is.
    leans: FxHashMap<BlockId, f64>,
}

/// Where a block is.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub anchor: Anchor,
    /// Of its centre.
    pub y: f64,
}

impl Anchors {
    /// A clone stands where its original does.
    pub(super) fn of(&self, function: &Function, block: BlockId) -> Option<Spot> {
        let original = self.original(function, block)?;
        let spot = self.spots[original.index()]?;
        let lean = (original != block).then(|| self.leans.get(&block)).flatten();
        Some(lean.map_or(spot, |&lean| Spot { anchor: spot.anchor.shifted(lean), ..spot }))
    }

    /// The block of the input that this one is, or is a clone of.
    fn original(&self, function: &Function, mut block: BlockId) -> Option<BlockId> {
        while block.index() >= self.spots.len() {
            match function.block(block).origin {
                Origin::CloneOf(original) if original < block => block = original,
                _ => return None,
            }
        }
        Some(block)
    }

    /// Puts each clone on the side of its original from which it will be reached, so that their
    /// edges need not cross.
    fn lean_clones(&mut self, cloned: &Function) {
        let cfg = Cfg::of(cloned);
        let pairs = cfg.blocks().iter().filter_map(|&id| Some((id, self.original(cloned, id)?)));
        let clones: Vec<_> = pairs.filter(|(block, original)| block != original).collect();
        let mut has_twin = vec![false; cfg.id_limit()];
        clones.iter().flat_map(|it| [it.0, it.1]).for_each(|id| has_twin[id.index()] = true);
        // A block's own x or, where twins have the same, the mean of what leads to it.
        let mut xs: Vec<Option<f64>> = vec![None; cfg.id_limit()];
        for block in cfg.postorder().into_iter().rev() {
            xs[block.index()] = if has_twin[block.index()] {
                let sources = cfg.predecessors(block).iter().filter_map(|from| xs[from.index()]);
                let (sum, count) =
                    sources.fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
                (count > 0.0).then(|| sum / count)
            } else {
                self.of(cloned, block).map(|spot| spot.anchor.x())
            };
        }
        self.leans.extend(clones.into_iter().filter_map(|(clone, original)| {
            Some((clone, LEAN * (xs[clone.index()]? - xs[original.index()]?)))
        }));
    }
}
