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
