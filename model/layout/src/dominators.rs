//! The dominator tree of the firm forward edges.

use crate::Graph;
use crate::flow::Flow;

#[derive(Clone, Copy)]
struct Ancestry {
    parent: usize,
    /// A far ancestor, chosen so that any other is a logarithmic number of hops away.
    leap: usize,
    depth: usize,
}

/// Each node's immediate dominator, if it has one.
pub(crate) fn immediate(graph: &Graph, flow: &Flow) -> Vec<Option<usize>> {
    let root = graph.nodes.len();
    let mut tree = vec![Ancestry { parent: root, leap: root, depth: 0 }; root + 1];
    let mut dominators = vec![None; root];
    for &node in &flow.order {
        let parent = dominators[node].unwrap_or(root);
        let (above, far) = (tree[parent], tree[tree[parent].leap]);
        let is_even = above.depth - far.depth == far.depth - tree[far.leap].depth;
        let leap = if is_even { far.leap } else { parent };
        tree[node] = Ancestry { parent, leap, depth: above.depth + 1 };
        for edge in flow.firm_outgoing(node).filter(|&edge| !flow.is_back[edge]) {
            let dominator = &mut dominators[graph.edges[edge].to.0];
            *dominator = Some(dominator.map_or(node, |other| common_ancestor(&tree, node, other)));
        }
    }
    dominators.into_iter().map(|dominator| dominator.filter(|&node| node != root)).collect()
}

fn common_ancestor(tree: &[Ancestry], mut a: usize, mut b: usize) -> usize {
    while a != b {
        if tree[a].depth < tree[b].depth {
            (a, b) = (b, a);
        }
        let (deep, other) = (tree[a], tree[b]);
        (a, b) = match deep.depth == other.depth {
            true if deep.leap != other.leap => (deep.leap, other.leap),
            true => (deep.parent, other.parent),
            false if tree[deep.leap].depth >= other.depth => (deep.leap, b),
            false => (deep.parent, b),
        };
    }
    a
}
