use cfgscope_layout::{Graph, Style, layout};

use crate::checks::checked;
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
    let mut functions = crate::common::sqlite_functions().unwrap();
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
