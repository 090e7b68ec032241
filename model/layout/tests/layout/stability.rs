use cfgscope_layout::{Anchor, Edge, Graph, Layout, Node, NodeId, Size, Style, layout};

use crate::checks::checked;
use crate::graphs::{anchored, clustered, seeds, structured, tangled};

fn assert_in_anchor_order(graph: &Graph, result: &Layout) {
    let nodes = || graph.nodes.iter().zip(&result.nodes).enumerate();
    let anchored = || nodes().filter_map(|(id, (node, rect))| Some(((node.anchor?.x(), id), rect)));
    for (key, rect) in anchored() {
        let mut beside = anchored().filter(|(_, other)| other.y0 == rect.y0);
        assert!(beside.all(|(other_key, other)| (key < other_key) == (rect.x0 < other.x0)));
    }
}

#[test]
fn anchored_nodes_keep_any_order_with_ties_by_index() {
    for mut rng in seeds(60) {
        let mut graph = tangled(&mut rng);
        for node in &mut graph.nodes {
            node.anchor = (rng.u8(..4) > 0).then(|| Anchor::at(100.0 * f64::from(rng.i8(-4..4))));
        }
        assert_in_anchor_order(&graph, &checked(&graph, Style::Lanes));
    }
}

#[test]
fn clones_and_new_blocks_leave_the_others_in_order() {
    for mut rng in seeds(40) {
        let before = structured(&mut rng);
        let mut graph = anchored(&before, &layout(&before, Style::Lanes));
        for _ in 0..3 {
            let (edge, added) = (rng.usize(..graph.edges.len()), NodeId(graph.nodes.len()));
            let target = std::mem::replace(&mut graph.edges[edge].to, added);
            let original = graph.nodes[target.0].clone();
            graph.nodes.push(Node { anchor: original.anchor.filter(|_| rng.bool()), ..original });
            graph.edges.push(Edge { from: added, to: target, label: Size::ZERO });
        }
        assert_in_anchor_order(&graph, &checked(&graph, Style::Lanes));
    }
}

#[test]
fn a_lane_keeps_its_side() {
    // The edge from the first block to the last can pass the one between them on either side.
    let with_edges = |edges: [(usize, usize); 3]| Graph {
        nodes: vec![Node { size: Size::new(100.0, 40.0), ..Node::default() }; 3],
        edges: edges
            .map(|(from, to)| Edge { from: NodeId(from), to: NodeId(to), label: Size::ZERO })
            .into(),
        clusters: Vec::new(),
    };
    let is_left = |result: &Layout| {
        result.edges.iter().find_map(|route| route.lane).unwrap() < result.nodes[1].x0
    };
    let graphs = [[(0, 1), (0, 2), (1, 2)], [(0, 2), (0, 1), (1, 2)]].map(with_edges);
    let fresh = graphs.each_ref().map(|graph| layout(graph, Style::Lanes));
    assert_ne!(is_left(&fresh[0]), is_left(&fresh[1]));
    for (reference, other) in [(0, 1), (1, 0)] {
        let mut graph = graphs[other].clone();
        for (node, anchor) in
            graph.nodes.iter_mut().zip(fresh[reference].anchors(&graphs[reference]))
        {
            node.anchor = Some(anchor);
        }
        assert_eq!(is_left(&layout(&graph, Style::Lanes)), is_left(&fresh[reference]));
    }
}

#[test]
fn anchoring_an_unchanged_graph_moves_nothing() {
    let (mut total, mut moved) = (0, 0);
    for mut rng in seeds(30) {
        for graph in
            [structured(&mut rng), tangled(&mut rng), clustered(structured(&mut rng), &mut rng)]
        {
            let fresh = layout(&graph, Style::Lanes);
            let graph = anchored(&graph, &fresh);
            let again = layout(&graph, Style::Lanes);
            assert_in_anchor_order(&graph, &again);
            total += 1;
            moved += usize::from(again != fresh);
        }
    }
    println!("{moved} of {total} layouts moved");
    assert!(moved * 50 <= total, "{moved} of {total} layouts moved");
}

#[test]
fn resizing_a_block_moves_the_others_little() {
    let mut shifts = Vec::new();
    for mut rng in seeds(60) {
        let graph = structured(&mut rng);
        let mut graph = anchored(&graph, &layout(&graph, Style::Lanes));
        let before = layout(&graph, Style::Lanes);
        let block = rng.usize(..graph.nodes.len());
        let shift = |graph: &Graph| {
            let after = layout(graph, Style::Lanes);
            let moves =
                before.nodes.iter().zip(after.nodes).map(|(a, b)| a.center().x - b.center().x);
            moves.map(f64::abs).fold(0.0, f64::max)
        };
        graph.nodes[block].size.height += 45.0;
        assert_eq!(shift(&graph), 0.0);
        graph.nodes[block].size.width += 20.0;
        shifts.push(shift(&graph));
    }
    let jumps = shifts.iter().filter(|&&shift| shift > 41.0).count();
    println!("{jumps} of {} layouts jumped", shifts.len());
    assert!(jumps * 20 <= shifts.len(), "{shifts:?}");
}
