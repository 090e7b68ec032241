use cfgscope_layout::{CURVED_LIMIT, Cluster, ClusterId, Graph, Layout, Size, Style, layout};

use crate::checks::{checked, points};
use crate::graphs::{anchored, graph};

fn centers(layout: &Layout) -> Vec<f64> {
    layout.nodes.iter().map(|rect| rect.center().x).collect()
}

fn chain(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..count).map(|node| (node - 1, node))
}

#[test]
fn an_empty_graph_has_an_empty_layout() {
    for style in [Style::Lanes, Style::Curved] {
        assert_eq!(layout(&Graph::default(), style), Layout { style, ..Layout::default() });
    }
}

#[test]
fn awkward_small_graphs_are_valid_in_both_styles() {
    let self_loops = graph(1, [(0, 0), (0, 0)]);
    let parallel = graph(2, [(0, 1), (0, 1), (1, 0), (1, 0)]);
    let irreducible = graph(3, [(0, 1), (0, 2), (1, 2), (2, 1)]);
    let crossed = graph(5, [(0, 1), (0, 2), (1, 3), (1, 4), (2, 3), (2, 4)]);
    let mut sizeless = graph(3, [(0, 1), (0, 2)]);
    sizeless.nodes.iter_mut().for_each(|node| node.size = Size::new(0.0, 1.0));
    for graph in [self_loops, parallel, irreducible, crossed, sizeless, graph(4, [])] {
        checked(&graph, Style::Lanes);
        checked(&graph, Style::Curved);
    }
}

#[test]
fn a_diamond_is_symmetric_with_its_first_successor_on_the_left() {
    let x = centers(&checked(&graph(4, [(0, 1), (0, 2), (1, 3), (2, 3)]), Style::Lanes));
    assert!(x[1] < x[2]);
    assert_eq!([x[0], x[3]], [(x[1] + x[2]) / 2.0; 2]);
}

#[test]
fn early_returns_hang_off_a_straight_spine() {
    let graph = graph(18, chain(12).chain((0..6).map(|node| (node, 12 + node))));
    let x = centers(&checked(&graph, Style::Lanes));
    assert!(x[..12].iter().all(|&center| center == x[0]));
}

#[test]
fn long_edges_to_one_block_share_a_lane() {
    let result = checked(&graph(6, (0..3).map(|node| (node, 5)).chain(chain(6))), Style::Lanes);
    let arrivals = [0, 1, 2, 7].map(|edge| points(&result.edges[edge]).pop());
    assert_eq!([arrivals[1], arrivals[2]], [arrivals[0]; 2]);
    assert_ne!(arrivals[3], arrivals[0]);
}

#[test]
fn an_unreachable_block_sits_just_above_its_target() {
    let result = checked(&graph(5, chain(4).chain([(4, 3)])), Style::Lanes);
    assert_eq!(result.nodes[4].y0, result.nodes[2].y0);
}

#[test]
fn a_family_stays_together_and_on_its_spine() {
    let mut switch = graph(5, (1..5).map(|case| (0, case)));
    (1..5).for_each(|case| switch.nodes[case].family = Some(case % 2));
    let x = centers(&checked(&switch, Style::Lanes));
    assert!(x[2].max(x[4]) < x[1].min(x[3]));
    let mut invoke = graph(3, [(0, 1), (0, 2)]);
    invoke.nodes[2].family = Some(1);
    let x = centers(&checked(&invoke, Style::Lanes));
    assert_eq!(x[0], x[1]);
}

#[test]
fn a_wide_switch_is_centered_over_its_cases() {
    let edges = (1..=200).flat_map(|case| [(0, case), (case, 201)]);
    let x = centers(&checked(&graph(202, edges), Style::Lanes));
    assert!(x[1..=200].is_sorted());
    assert_eq!([x[0], x[201]], [(x[1] + x[200]) / 2.0; 2]);
}

#[test]
fn a_very_long_chain_is_straight() {
    let x = centers(&layout(&graph(100_000, chain(100_000)), Style::Lanes));
    assert!(x.iter().all(|&center| center == x[0]));
}

#[test]
fn deep_nests_of_loops_and_clusters_need_no_quadratic_work() {
    let (count, depth) = (10_000, 5000);
    let mut nest =
        graph(count, chain(count).chain((0..depth).map(|node| (count - 1 - node, node))));
    for level in 0..depth {
        nest.clusters
            .push(Cluster { parent: level.checked_sub(1).map(ClusterId), title: Size::ZERO });
        nest.nodes[level].cluster = Some(ClusterId(level));
        nest.nodes[count - 1 - level].cluster = Some(ClusterId(level));
    }
    let result = layout(&anchored(&nest, &layout(&nest, Style::Lanes)), Style::Lanes);
    assert!(result.clusters.windows(2).all(|pair| pair[0].contains_rect(pair[1])));
}

#[test]
fn curves_give_way_to_lanes_when_large_dense_or_clustered() {
    let style = |graph: &Graph| layout(graph, Style::Curved).style;
    assert_eq!(style(&graph(CURVED_LIMIT, chain(CURVED_LIMIT))), Style::Curved);
    assert_eq!(style(&graph(CURVED_LIMIT + 1, [])), Style::Lanes);
    assert_eq!(style(&graph(30, (0..30).flat_map(|a| (0..a).map(move |b| (b, a))))), Style::Lanes);
    assert_eq!(style(&Graph { clusters: vec![Cluster::default()], ..graph(1, []) }), Style::Lanes);
}
