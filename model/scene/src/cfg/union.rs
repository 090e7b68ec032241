//! One graph with room for the nodes and edges of several diagrams.

use cfgscope_diagram::{Diagram, Item, Node};
use cfgscope_layout::{Edge, Graph, Hold, NodeId};
use kurbo::Size;
use rustc_hash::{FxHashMap, FxHashSet};

/// The positions in a union of a graph's nodes, and of its edges.
pub(super) type Positions = [Vec<usize>; 2];

/// The first graph leads: it gives the order and the hints, and only its edges are firm. The latest gives the clusters.
#[derive(Clone, Default)]
pub(super) struct Union {
    pub graph: Graph,
    pub holds: Vec<Hold>,
    nodes: FxHashMap<Item, usize>,
    /// An edge has a route of its own to each target that it ever has.
    edges: FxHashMap<(Item, NodeId, NodeId), usize>,
}

impl Union {
    pub(super) fn add(&mut self, diagram: &Diagram, graph: &Graph) -> Positions {
        let (all, is_first) = (&mut self.graph, self.nodes.is_empty());
        if all.clusters != graph.clusters {
            all.clusters.clone_from(&graph.clusters);
            all.nodes.iter_mut().for_each(|node| node.cluster = None);
        }
        let nodes =
            std::iter::zip(&diagram.nodes, &graph.nodes).map(|(&Node { item, .. }, node)| {
                let place = *self.nodes.entry(item).or_insert_with(|| {
                    all.nodes.push(node.clone());
                    all.nodes.len() - 1
                });
                let known = &mut all.nodes[place];
                (known.size, known.cluster) = (known.size.max(node.size), node.cluster);
                place
            });
        let nodes: Vec<usize> = nodes.collect();
        let edges = std::iter::zip(&diagram.edges, &graph.edges).map(|(drawn, edge)| {
            let moved = moved(edge, &nodes);
            let place =
                *self.edges.entry((drawn.item, moved.from, moved.to)).or_insert_with(|| {
                    all.edges.push(moved);
                    all.edges.len() - 1
                });
            all.edges[place].label = all.edges[place].label.max(edge.label);
            place
        });
        let edges: Vec<usize> = edges.collect();
        if is_first {
            // Those that are not drawn come last.
            all.edges.extend(graph.edges[edges.len()..].iter().map(|edge| moved(edge, &nodes)));
        }
        self.holds.resize(all.edges.len(), if is_first { Hold::Firm } else { Hold::Slack });
        [nodes, edges]
    }

    /// Makes loose the slack edges out of these nodes.
    pub(super) fn loosen(&mut self, sources: impl Iterator<Item = Item>) {
        let sources: FxHashSet<_> = sources.filter_map(|item| self.nodes.get(&item)).collect();
        for (edge, hold) in self.graph.edges.iter().zip(&mut self.holds) {
            if *hold == Hold::Slack && sources.contains(&edge.from.0) {
                *hold = Hold::Loose;
            }
        }
    }

    /// `None` unless there is room for all of the graph.
    pub(super) fn positions(&self, diagram: &Diagram, graph: &Graph) -> Option<Positions> {
        let all = (self.graph.clusters == graph.clusters).then_some(&self.graph)?;
        let fits = |room: Size, size: Size| room.max(size) == room;
        let nodes =
            std::iter::zip(&diagram.nodes, &graph.nodes).map(|(Node { item, .. }, node)| {
                let place = *self.nodes.get(item)?;
                let known = &all.nodes[place];
                (fits(known.size, node.size) && known.cluster == node.cluster).then_some(place)
            });
        let nodes: Vec<usize> = nodes.collect::<Option<_>>()?;
        let edges = std::iter::zip(&diagram.edges, &graph.edges).map(|(drawn, edge)| {
            let Edge { from, to, label } = moved(edge, &nodes);
            let place = *self.edges.get(&(drawn.item, from, to))?;
            fits(all.edges[place].label, label).then_some(place)
        });
        let edges = edges.collect::<Option<_>>()?;
        Some([nodes, edges])
    }
}

fn moved(edge: &Edge, places: &[usize]) -> Edge {
    Edge { from: NodeId(places[edge.from.0]), to: NodeId(places[edge.to.0]), label: edge.label }
}
