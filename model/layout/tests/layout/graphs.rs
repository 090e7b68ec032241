//! Graphs to test with.

use cfgscope_layout::{Cluster, ClusterId, Edge, Graph, Layout, Node, NodeId, Size};
use fastrand::Rng;

/// Seeded generators. `CFGSCOPE_CASES` raises their number.
pub(crate) fn seeds(default: u64) -> impl Iterator<Item = Rng> {
    let count =
        std::env::var("CFGSCOPE_CASES").map_or(default, |count| count.parse().unwrap_or(default));
    (0..count).inspect(|seed| println!("seed {seed}")).map(Rng::with_seed)
}

/// Blocks of one size, with labels on the edges of those that branch.
pub(crate) fn graph(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
    let edges: Vec<_> = edges.into_iter().collect();
    let mut degrees = vec![0; count];
    edges.iter().for_each(|&(from, _)| degrees[from] += 1);
    let edge = |(from, to): (usize, usize)| {
        let label = if degrees[from] > 1 { Size::new(35.0, 14.0) } else { Size::ZERO };
        Edge { from: NodeId(from), to: NodeId(to), label }
    };
    let node = Node { size: Size::new(200.0, 60.0), ..Node::default() };
    Graph {
        nodes: vec![node; count],
        edges: edges.into_iter().map(edge).collect(),
        clusters: Vec::new(),
    }
}

/// Anything at all: irreducible, disconnected, with self-loops and parallel edges.
pub(crate) fn tangled(rng: &mut Rng) -> Graph {
    let count = rng.usize(1..24);
    let edges: Vec<_> =
        (0..rng.usize(..=2 * count)).map(|_| (rng.usize(..count), rng.usize(..count))).collect();
    let mut graph = resized(graph(count, edges), rng);
    graph.nodes.iter_mut().for_each(|node| node.family = rng.bool().then(|| rng.usize(..3)));
    graph
}

/// Nested sequences, conditionals and loops.
pub(crate) fn structured(rng: &mut Rng) -> Graph {
    let (mut count, mut edges, mut others) = (2, vec![(0, 1)], Vec::new());
    for _ in 0..rng.usize(1..12) {
        let (from, to) = edges.swap_remove(rng.usize(..edges.len()));
        let [a, b, c, d] = [count, count + 1, count + 2, count + 3];
        let (inside, other, added) = match rng.u8(..4) {
            0 => (vec![(a, b)], None, 2),
            1 => (vec![(a, b), (b, c)], Some((a, c)), 3),
            2 => (vec![(a, b), (a, c), (b, d), (c, d)], None, 4),
            _ => (vec![(a, b)], Some((b, a)), 2),
        };
        count += added;
        edges.extend(inside.into_iter().chain([(from, a), (count - 1, to)]));
        others.extend(other);
    }
    resized(graph(count, edges.into_iter().chain(others)), rng)
}

fn resized(mut graph: Graph, rng: &mut Rng) -> Graph {
    // Blocks of one size line up, which brings out faults of its own.
    let count = if rng.bool() { graph.nodes.len() } else { 0 };
    for node in &mut graph.nodes[..count] {
        node.size = Size::new(150.0 + 400.0 * rng.f64(), 45.0 + 200.0 * rng.f64());
    }
    graph
}

/// Scatters the nodes over nested clusters, some of which stay empty.
pub(crate) fn clustered(mut graph: Graph, rng: &mut Rng) -> Graph {
    let count = rng.usize(1..7);
    let mut pick = |limit: usize| rng.usize(..=limit).checked_sub(1).map(ClusterId);
    for index in 0..count {
        let title = Size::new(60.0 + 90.0 * index as f64, 16.0);
        graph.clusters.push(Cluster { parent: pick(index), title });
    }
    graph.nodes.iter_mut().for_each(|node| node.cluster = pick(count));
    graph
}

pub(crate) fn anchored(graph: &Graph, reference: &Layout) -> Graph {
    let mut graph = graph.clone();
    for (index, anchor) in reference.anchors(&graph).into_iter().enumerate() {
        graph.nodes[index].anchor = Some(anchor);
    }
    graph
}
