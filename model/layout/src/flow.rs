//! The shape of the control flow: back edges, loops, and a layer for each node.

use cfgscope_basics::Lists;

use crate::{Graph, Hold};

pub(crate) struct Flow {
    /// Each node's outgoing edges, in successor order.
    pub(crate) outgoing: Lists<usize>,
    /// For each edge, whether it closes a cycle.
    pub(crate) is_back: Vec<bool>,
    /// Each node's layer. Forward edges descend, and a loop's exits are below all of it.
    pub(crate) layers: Vec<usize>,
    /// The nodes, each before the targets of its forward edges.
    pub(crate) order: Vec<usize>,
    holds: Vec<Hold>,
}

impl Flow {
    pub(crate) fn new(graph: &Graph) -> Self {
        let outgoing = outgoing(graph);
        let search = Search::new(graph, &outgoing);
        let layers = assign_layers(graph, &search);
        let order = search.postorder.into_iter().rev().collect();
        Self { outgoing, is_back: search.is_back, layers, order, holds: Vec::new() }
    }

    pub(crate) fn with_holds(graph: &Graph, holds: &[Hold]) -> Self {
        let holds = holds.to_vec();
        if !holds.contains(&Hold::Loose) {
            return Self { holds, ..Self::new(graph) };
        }
        let (mut layered, mut each) = (graph.clone(), holds.iter());
        layered.edges.retain(|_| each.next() != Some(&Hold::Loose));
        let Self { layers, mut order, .. } = Self::new(&layered);
        order.sort_by_key(|&node| layers[node]);
        let is_back = graph.edges.iter().map(|it| layers[it.to.0] <= layers[it.from.0]).collect();
        Self { outgoing: outgoing(graph), is_back, layers, order, holds }
    }

    pub(crate) fn is_firm(&self, edge: usize) -> bool {
        matches!(self.hold(edge), Hold::Firm | Hold::Alone)
    }

    pub(crate) fn hold(&self, edge: usize) -> Hold {
        self.holds.get(edge).copied().unwrap_or_default()
    }

    /// A node's outgoing edges that are firm.
    pub(crate) fn firm_outgoing(&self, node: usize) -> impl Iterator<Item = usize> {
        self.outgoing[node].iter().copied().filter(|&edge| self.is_firm(edge))
    }

    /// The upper and lower nodes of an edge.
    pub(crate) fn downward(&self, graph: &Graph, edge: usize) -> (usize, usize) {
        let (from, to) = (graph.edges[edge].from.0, graph.edges[edge].to.0);
        if self.is_back[edge] { (to, from) } else { (from, to) }
    }
}

fn outgoing(graph: &Graph) -> Lists<usize> {
    let sources = graph.edges.iter().enumerate().map(|(index, edge)| (edge.from.0, index));
    Lists::new(graph.nodes.len(), sources)
}

/// A depth-first search from the entry, and then from whatever is left.
struct Search {
    postorder: Vec<usize>,
    is_back: Vec<bool>,
    /// Each edge, with the deepest node of the search tree that is above both of its ends.
    edges_by_ancestor: Vec<(usize, usize)>,
    reachable_count: usize,
}

impl Search {
    fn new(graph: &Graph, outgoing: &Lists<usize>) -> Self {
        let count = graph.nodes.len();
        let mut search = Self {
            postorder: Vec::with_capacity(count),
            is_back: vec![false; graph.edges.len()],
            edges_by_ancestor: Vec::with_capacity(graph.edges.len()),
            reachable_count: 0,
        };
        let mut preorder = vec![None; count];
        let mut visited = 0..;
        let mut stack = Vec::new();
        for root in 0..count {
            if preorder[root].is_none() {
                preorder[root] = visited.next();
                stack.push((root, outgoing[root].iter()));
            }
            while let Some((node, edges)) = stack.last_mut() {
                let node = *node;
                let Some(&edge) = edges.next() else {
                    search.postorder.push(node);
                    stack.pop();
                    continue;
                };
                let target = graph.edges[edge].to.0;
                if preorder[target].is_none() {
                    preorder[target] = visited.next();
                    search.edges_by_ancestor.push((node, edge));
                    stack.push((target, outgoing[target].iter()));
                    continue;
                }
                let depth = stack.partition_point(|(open, _)| preorder[*open] <= preorder[target]);
                if let Some(&(ancestor, _)) = stack[..depth].last() {
                    search.is_back[edge] = ancestor == target;
                    search.edges_by_ancestor.push((ancestor, edge));
                }
            }
            if root == 0 {
                search.reachable_count = search.postorder.len();
            }
        }
        search
    }
}

/// One thing that must be at least `drop` layers below another. With `n` nodes, index `n + h`
/// stands for the bottom of the loop headed by `h`, or for `h` itself if it heads none.
#[derive(Clone, Copy, Default)]
struct Below {
    index: usize,
    drop: usize,
}

/// Finds loops from the inside out, merging each into its header. An edge is only looked at once
/// the walk reaches an ancestor of both its ends, which keeps irreducible graphs near-linear.
fn layer_constraints(graph: &Graph, search: &Search) -> Vec<(usize, Below)> {
    let count = graph.nodes.len();
    let by_ancestor = Lists::new(count, search.edges_by_ancestor.iter().copied());
    let mut merged_into: Vec<usize> = (0..count).collect();
    // The edges known to enter each loop, as linked lists.
    let (mut first_entering, mut next_entering) =
        (vec![None; count], vec![None; graph.edges.len()]);
    let mut constraints = Vec::with_capacity(2 * count + graph.edges.len());
    // What each edge descends from: the outermost loop that it leaves, or else its source.
    let mut origins = vec![None; graph.edges.len()];
    let (mut pending, mut members, mut is_member) = (Vec::new(), Vec::new(), vec![false; count]);
    for &header in &search.postorder {
        for &edge in &by_ancestor[header] {
            if search.is_back[edge] {
                pending.push(edge);
            } else {
                let entered = find(&mut merged_into, graph.edges[edge].to.0);
                next_entering[edge] = first_entering[entered].replace(edge);
            }
        }
        while let Some(edge) = pending.pop() {
            let member = find(&mut merged_into, graph.edges[edge].from.0);
            origins[edge] = Some(if member == header { header } else { count + member });
            if member != header && !std::mem::replace(&mut is_member[member], true) {
                members.push(member);
                pending.extend(std::iter::successors(first_entering[member], |&edge| {
                    next_entering[edge]
                }));
            }
        }
        let bottom = Below { index: count + header, drop: 0 };
        constraints.push((header, bottom));
        for member in members.drain(..) {
            merged_into[member] = header;
            constraints.push((count + member, bottom));
        }
    }
    for (index, edge) in graph.edges.iter().enumerate().filter(|&(index, _)| !search.is_back[index])
    {
        let origin = origins[index].unwrap_or_else(|| count + find(&mut merged_into, edge.from.0));
        constraints.push((origin, Below { index: edge.to.0, drop: 1 }));
    }
    constraints
}

fn find(merged_into: &mut [usize], mut node: usize) -> usize {
    while merged_into[node] != node {
        merged_into[node] = merged_into[merged_into[node]];
        node = merged_into[node];
    }
    node
}

/// Puts each node as high as it can go, then lowers unreachable ones to just above their targets.
fn assign_layers(graph: &Graph, search: &Search) -> Vec<usize> {
    let count = graph.nodes.len();
    let constraints = layer_constraints(graph, search);
    let below = Lists::new(2 * count, constraints.iter().copied());
    let mut waiting = vec![0_usize; 2 * count];
    constraints.iter().for_each(|(_, lower)| waiting[lower.index] += 1);
    let mut order: Vec<usize> = (0..count).filter(|&node| waiting[node] == 0).collect();
    let mut layers = vec![0; 2 * count];
    let mut next = 0;
    while let Some(&upper) = order.get(next) {
        next += 1;
        for lower in &below[upper] {
            layers[lower.index] = layers[lower.index].max(layers[upper] + lower.drop);
            waiting[lower.index] -= 1;
            if waiting[lower.index] == 0 {
                order.push(lower.index);
            }
        }
    }
    let mut is_reachable = vec![false; count];
    search.postorder[..search.reachable_count].iter().for_each(|&node| is_reachable[node] = true);
    for &upper in order.iter().rev().filter(|&&index| !is_reachable[index % count]) {
        let lowest = below[upper].iter().map(|lower| layers[lower.index] - lower.drop).min();
        layers[upper] = lowest.unwrap_or(layers[upper]);
    }
    layers.truncate(count);
    layers
}
