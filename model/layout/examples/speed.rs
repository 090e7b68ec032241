//! Times each style on SQLite's functions, and lanes on ever longer copies of one of them.

use std::time::Instant;

use cfgscope_layout::{CURVED_LIMIT, Edge, Graph, NodeId, Size, Style, layout};
use cfgscope_testing::graphs::sqlite_functions;

fn main() {
    let mut functions = sqlite_functions();
    functions.sort_by_key(|(_, graph)| graph.nodes.len());
    println!("| Graph | Blocks | Fresh, ms | Anchored, ms |\n|---|---|---|---|");
    let [.., next_largest, largest] = &functions[..] else { panic!("no functions") };
    let middling = functions.iter().filter(|(_, graph)| graph.nodes.len() >= 100).take(1);
    for (name, graph) in middling.clone().chain([next_largest, largest]) {
        report(name, graph);
    }
    for (name, graph) in middling {
        for copies in [10, 100, 1000] {
            report(&format!("{name}, {copies} times"), &repeated(graph, copies));
        }
    }
    let small = functions.iter().filter(|(_, graph)| graph.nodes.len() <= CURVED_LIMIT);
    let curved =
        small.clone().filter(|(_, graph)| layout(graph, Style::Curved).style == Style::Curved);
    let mut times: Vec<f64> =
        curved.map(|(_, graph)| milliseconds(graph, Style::Curved, 1)).collect();
    times.sort_by(f64::total_cmp);
    let (count, median, slowest) = (times.len(), times[times.len() / 2], times[times.len() - 1]);
    println!(
        "\nCurved {count} of {} functions: median {median:.1} ms, slowest {slowest:.0} ms",
        small.count()
    );
}

fn report(name: &str, graph: &Graph) {
    let mut anchored = graph.clone();
    for (node, anchor) in anchored.nodes.iter_mut().zip(layout(graph, Style::Lanes).anchors(graph))
    {
        node.anchor = Some(anchor);
    }
    let runs = (60_000 / graph.nodes.len()).clamp(1, 25);
    let [fresh, anchored] = [graph, &anchored].map(|graph| milliseconds(graph, Style::Lanes, runs));
    println!("| {name} | {} | {fresh:.1} | {anchored:.1} |", graph.nodes.len());
}

/// The best of several runs, which is the one least disturbed by other work.
fn milliseconds(graph: &Graph, style: Style, runs: usize) -> f64 {
    let run = |_| {
        let start = Instant::now();
        std::hint::black_box(layout(graph, style));
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..runs).map(run).fold(f64::INFINITY, f64::min)
}

/// Copies of a graph, with the last block of each leading to the entry of the next.
fn repeated(graph: &Graph, copies: usize) -> Graph {
    let mut all = Graph::default();
    for _ in 0..copies {
        let first = all.nodes.len();
        if first > 0 {
            all.edges.push(Edge { from: NodeId(first - 1), to: NodeId(first), label: Size::ZERO });
        }
        let moved = |node: NodeId| NodeId(first + node.0);
        all.nodes.extend(graph.nodes.iter().cloned());
        for edge in &graph.edges {
            all.edges.push(Edge { from: moved(edge.from), to: moved(edge.to), label: edge.label });
        }
    }
    all
}
