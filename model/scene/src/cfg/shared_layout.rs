//! One layout for all the steps of an episode. A clone then appears where it will stay, and an edge
//! swings between blocks that stand still.

use std::sync::Arc;

use cfgscope_diagram::measure::{self, PICTURE_MARGINS};
use cfgscope_diagram::{Diagram, Item};
use cfgscope_layout::{ClusterId, Edge, Graph, Layout, NodeId};
use kurbo::Rect;
use rustc_hash::FxHashMap;

use super::episode::Episode;
use super::union::Union;
use super::{Changes, Options, Scene};

/// What is shared, and what it was made from.
pub(super) struct SharedLayout {
    survey: Vec<(usize, Changes)>,
    options: Options,
    /// `None` if the steps are too large to pack together.
    shared: Option<Shared>,
}

enum Shared {
    /// Every node and every route of any step.
    Routes(Box<Union>, Arc<Layout>),
    /// In a packed layout, only the places. Each step leads its own edges round them.
    Places(Places),
}

struct Places {
    nodes: FxHashMap<Item, Rect>,
    boxes: FxHashMap<Item, Rect>,
    bounds: Rect,
}

impl Scene {
    /// A step's diagram in the places of its episode, if it can be put there.
    pub(super) fn layout_in(
        &self,
        episode: &Episode,
        options: &Options,
        diagram: &Diagram,
    ) -> Option<Layout> {
        let survey = episode.survey(&self.trace, options);
        let options = Options { changes: Changes::Step, ..options.clone() };
        let known = self.shared_layouts.get(
            |known| known.survey == survey && known.options == options,
            || {
                let shared = self.share(episode, &survey, &options);
                Arc::new(SharedLayout { survey: survey.clone(), options: options.clone(), shared })
            },
        );
        let graph = diagram.graph();
        Some(match known.shared.as_ref()? {
            Shared::Places(places) => {
                diagram.packing.as_ref()?.routed(&graph, places.of(diagram, &graph)?)
            }
            Shared::Routes(union, layout) => match union.positions(diagram, &graph) {
                Some([nodes, edges]) => layout.part(&graph, &nodes, &edges),
                // It needs more room than the survey found.
                None => {
                    let mut union = union.clone();
                    let [nodes, edges] = union.add(diagram, &graph);
                    let layout = self.layout_of(union.graph, union.holds, options.style);
                    layout.part(&graph, &nodes, &edges)
                }
            },
        })
    }

    fn share(
        &self,
        episode: &Episode,
        survey: &[(usize, Changes)],
        options: &Options,
    ) -> Option<Shared> {
        let diagrams = survey.iter().map(|&(step, changes)| {
            self.anchored_diagram(step, &Options { changes, ..options.clone() })
        });
        if let Some(room) = options.detail.room {
            // Being legible comes before standing still.
            let is_readable =
                |it: &Places| measure::is_readable(it.bounds.size() + PICTURE_MARGINS, room.size());
            return Places::for_all(diagrams).filter(is_readable).map(Shared::Places);
        }
        let mut union = Union::default();
        diagrams.for_each(|diagram| _ = union.add(&diagram, &diagram.graph()));
        // A fresh clone still leads to originals, which are not to end up below it for that.
        union.loosen(episode.new_blocks(&self.trace).map(|block| Item::Subject(block.into())));
        let layout = self.layout_of(union.graph.clone(), union.holds.clone(), options.style);
        Some(Shared::Routes(Box::new(union), layout))
    }
}

impl Places {
    /// The first diagram leads: it gives the boxes, and the edges between the nodes that it has.
    fn for_all(mut diagrams: impl Iterator<Item = Diagram>) -> Option<Self> {
        let lead = diagrams.next()?;
        let (mut all, boxes) = (lead.graph(), box_items(&lead));
        let mut items = Vec::from_iter(lead.nodes.iter().map(|node| node.item));
        let mut positions: FxHashMap<Item, usize> = items.iter().copied().zip(0..).collect();
        for diagram in diagrams {
            let (graph, own_boxes, known) = (diagram.graph(), box_items(&diagram), items.len());
            let same_box = |own: ClusterId| boxes.iter().position(|it| *it == own_boxes[own.0]);
            for (node, mut shape) in diagram.nodes.iter().zip(graph.nodes) {
                let size = shape.size;
                let position = *positions.entry(node.item).or_insert_with(|| {
                    shape.cluster = shape.cluster.and_then(same_box).map(ClusterId);
                    all.nodes.push(shape);
                    items.push(node.item);
                    items.len() - 1
                });
                all.nodes[position].size = all.nodes[position].size.max(size);
            }
            let moved = |end: NodeId| NodeId(positions[&diagram.nodes[end.0].item]);
            let edges =
                graph.edges.iter().map(|it| Edge { from: moved(it.from), to: moved(it.to), ..*it });
            all.edges.extend(edges.filter(|edge| edge.from.max(edge.to).0 >= known));
        }
        let Layout { nodes, clusters, bounds, .. } = lead.packing?.places(&all)?;
        let by_item = |items: Vec<Item>, rects: Vec<Rect>| items.into_iter().zip(rects).collect();
        Some(Self { nodes: by_item(items, nodes), boxes: by_item(boxes, clusters), bounds })
    }

    /// `None` unless there is room for all of the diagram.
    fn of(&self, diagram: &Diagram, graph: &Graph) -> Option<Layout> {
        let nodes = diagram.nodes.iter().zip(&graph.nodes).map(|(node, shape)| {
            let place = self.nodes.get(&node.item)?;
            // Coordinates are sums, and so not exact.
            let fits = place.inflate(0.1, 0.1).contains_rect(place.with_size(shape.size));
            fits.then(|| place.with_size((place.width(), shape.size.height)))
        });
        let boxes = box_items(diagram).into_iter().map(|item| self.boxes.get(&item).copied());
        let (nodes, clusters) = (nodes.collect::<Option<_>>()?, boxes.collect::<Option<_>>()?);
        Some(Layout { nodes, clusters, bounds: self.bounds, ..Layout::default() })
    }
}

/// What each cluster stands for. A mere box is known by its number.
fn box_items(diagram: &Diagram) -> Vec<Item> {
    let item = |index| diagram.boxed.get(index).copied().unwrap_or(Item::Node(index));
    (0..diagram.clusters.len()).map(item).collect()
}
