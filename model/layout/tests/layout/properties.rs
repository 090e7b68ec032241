use cfgscope_layout::{Graph, Hold, Style, layout, layout_with_holds};

use crate::checks::{check, checked};
use crate::graphs::{clustered, seeds, structured, tangled};

#[test]
fn lanes_are_valid_and_repeatable() {
    for mut rng in seeds(40) {
        for graph in [tangled(&mut rng), structured(&mut rng)] {
            assert_eq!(checked(&graph, Style::Lanes), layout(&graph, Style::Lanes));
        }
    }
}

#[test]
fn loose_edges_leave_the_rows_alone() {
    for mut rng in seeds(40) {
        let graph = tangled(&mut rng);
        let firm_count = rng.usize(..=graph.edges.len());
        let mut holds =
            Vec::from_iter((0..firm_count).map(|_| [Hold::Firm, Hold::Slack][rng.usize(..2)]));
        holds.resize(graph.edges.len(), Hold::Loose);
        let result = layout_with_holds(&graph, &holds, Style::Lanes);
        check(&graph, &result);
        let firm = Graph { edges: graph.edges[..firm_count].to_vec(), ..graph };
        let tops = std::iter::zip(layout(&firm, Style::Lanes).nodes, result.nodes);
        let tops: Vec<_> = tops.map(|(firm, loose)| (firm.y0, loose.y0)).collect();
        assert!(tops.iter().all(|a| tops.iter().all(|b| (a.0 < b.0) == (a.1 < b.1))));
    }
}

#[test]
fn an_edge_that_is_alone_shares_no_lane() {
    for mut rng in seeds(40) {
        let graph = tangled(&mut rng);
        let hold = |_| if rng.bool() { Hold::Alone } else { Hold::Firm };
        let holds = Vec::from_iter(graph.edges.iter().map(hold));
        let result = layout_with_holds(&graph, &holds, Style::Lanes);
        check(&graph, &result);
        let ends = Vec::from_iter(result.edges.iter().map(|it| it.path.current_position()));
        for (end, _) in ends.iter().zip(holds).filter(|it| it.1 == Hold::Alone) {
            assert_eq!(ends.iter().filter(|it| *it == end).count(), 1);
        }
    }
}

#[test]
fn a_part_of_a_layout_is_valid() {
    for mut rng in seeds(20) {
        for style in [Style::Lanes, Style::Curved] {
            let whole = tangled(&mut rng);
            let nodes = Vec::from_iter(0..whole.nodes.len());
            let edges = Vec::from_iter((0..whole.edges.len()).filter(|_| rng.bool()));
            let kept = edges.iter().map(|&edge| whole.edges[edge].clone());
            let mut part = Graph { edges: kept.collect(), ..whole.clone() };
            part.nodes.iter_mut().for_each(|node| node.size.height -= f64::from(rng.u8(..10)));
            check(&part, &layout(&whole, style).part(&part, &nodes, &edges));
        }
    }
}

#[test]
fn curves_are_valid_and_repeatable() {
    for mut rng in seeds(40) {
        for graph in [tangled(&mut rng), structured(&mut rng)] {
            let result = checked(&graph, Style::Curved);
            assert_eq!(result.style, Style::Curved);
            assert_eq!(result, layout(&graph, Style::Curved));
        }
    }
}

#[test]
#[ignore = "needs CFGSCOPE_SHARED and xz"]
fn real_functions_are_valid() {
    let mut functions = cfgscope_testing::graphs::sqlite_functions();
    functions.retain(|(_, graph)| (10..=60).contains(&graph.nodes.len()));
    assert!(functions.len() > 100);
    for ((name, graph), _) in functions.iter().zip(seeds(100)) {
        println!("{name}");
        checked(graph, Style::Lanes);
        checked(graph, Style::Curved);
    }
}

#[test]
fn clusters_hold_their_members_and_nothing_else() {
    for mut rng in seeds(40) {
        for graph in [tangled(&mut rng), structured(&mut rng)] {
            checked(&clustered(graph, &mut rng), Style::Lanes);
        }
    }
}

#[test]
fn a_loops_exits_are_below_all_of_it() {
    for mut rng in seeds(60) {
        let graph = tangled(&mut rng);
        let (result, reaches) = (layout(&graph, Style::Lanes), reachability(&graph));
        for edge in graph.edges.iter().filter(|edge| !reaches[edge.to.0][edge.from.0]) {
            let (from, exit) = (edge.from.0, result.nodes[edge.to.0]);
            let mut cycle =
                (0..reaches.len()).filter(|&node| reaches[from][node] && reaches[node][from]);
            assert!(cycle.all(|node| result.nodes[node].y1 < exit.y0));
        }
    }
}

fn reachability(graph: &Graph) -> Vec<Vec<bool>> {
    let count = graph.nodes.len();
    let from = |start: usize| {
        let mut reached: Vec<bool> = (0..count).map(|node| node == start).collect();
        for edge in (0..count).flat_map(|_| &graph.edges) {
            reached[edge.to.0] |= reached[edge.from.0];
        }
        reached
    };
    (0..count).map(from).collect()
}
