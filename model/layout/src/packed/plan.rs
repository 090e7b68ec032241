//! What is in each cluster, and in which row. None of it depends on the room.

use super::Member;
use crate::flow::Flow;
use crate::{Edge, Graph, Node, NodeId, Size};

/// Members are numbered with the nodes first, then the clusters, and last the whole graph.
pub(super) struct Plan {
    /// For each cluster, and then for the whole graph.
    pub contents: Vec<Contents>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub items: Vec<Item>,
    /// Positions in `items`, from the top left.
    pub rows: Vec<Vec<usize>>,
}

/// A member, with those that go beside it.
#[derive(Default)]
pub(super) struct Item {
    pub member: usize,
    pub beside: Vec<usize>,
    /// The items above that lead here.
    pub sources: Vec<usize>,
    /// The items that it leads to.
    pub targets: Vec<usize>,
    /// The height of the tallest label on an edge from it.
    pub label_height: f64,
}

impl Plan {
    pub(super) fn new(graph: &Graph, beside: &[[Member; 2]]) -> Self {
        let count = graph.nodes.len();
        let whole = count + graph.clusters.len();
        let parent = |member: usize| {
            let cluster = match member.checked_sub(count) {
                None => graph.nodes[member].cluster.map(|cluster| cluster.0),
                Some(cluster) => graph.parent_of(cluster),
            };
            cluster.map_or(whole, |cluster| count + cluster)
        };
        // For each node, the members that hold it, from the outside in.
        let paths: Vec<Vec<usize>> = (0..count)
            .map(|node| {
                let outward = |&member: &usize| Some(parent(member)).filter(|&it| it != whole);
                let mut path = Vec::from_iter(std::iter::successors(Some(node), outward));
                path.reverse();
                path
            })
            .collect();
        let number = |member| match member {
            Member::Node(node) => node.0,
            Member::Cluster(cluster) => count + cluster.0,
        };
        let mut host = Vec::from_iter(0..whole);
        for [guest, wanted] in beside.iter().map(|pair| pair.map(number)) {
            let is_host = host.iter().filter(|&&it| it == guest).count() > 1;
            if parent(guest) == parent(wanted) && host[wanted] == wanted && !is_host {
                host[guest] = wanted;
            }
        }

        let mut contents = Vec::from_iter((count..=whole).map(|_| Contents::default()));
        let mut item_of = vec![None; whole];
        // The item at which a cluster is entered comes first, so that it goes at the top.
        let entered = graph.edges.iter().flat_map(|edge| {
            let (from, to) = (&paths[edge.from.0], &paths[edge.to.0]);
            to.iter().skip(shared_length(from, to) + 1)
        });
        for &member in paths[0].iter().chain(entered).chain(paths.iter().flatten()) {
            let items = &mut contents[parent(member) - count].items;
            let item = *item_of[host[member]].get_or_insert_with(|| {
                items.push(Item { member: host[member], ..Item::default() });
                items.len() - 1
            });
            item_of[member] = Some(item);
        }
        let mut is_listed = vec![false; whole];
        for guest in beside.iter().map(|pair| number(pair[0])).filter(|&it| host[it] != it) {
            if let Some(item) = item_of[guest]
                && !std::mem::replace(&mut is_listed[guest], true)
            {
                contents[parent(guest) - count].items[item].beside.push(guest);
            }
        }

        let mut links = vec![Vec::new(); contents.len()];
        for edge in &graph.edges {
            let (from, to) = (&paths[edge.from.0], &paths[edge.to.0]);
            let item = |member: Option<&usize>| item_of[*member?];
            if let Some(source) = item(from.last()) {
                let height = &mut contents[parent(edge.from.0) - count].items[source].label_height;
                *height = height.max(edge.label.height);
            }
            let depth = shared_length(from, to);
            if let Some((source, target)) = item(from.get(depth)).zip(item(to.get(depth)))
                && source != target
            {
                let link = Edge { from: NodeId(source), to: NodeId(target), label: Size::ZERO };
                links[parent(from[depth]) - count].push(link);
            }
        }
        contents.iter_mut().zip(links).for_each(|(contents, links)| contents.find_rows(links));
        Self { contents }
    }
}

impl Contents {
    fn find_rows(&mut self, edges: Vec<Edge>) {
        let nodes = vec![Node::default(); self.items.len()];
        let graph = Graph { nodes, edges, clusters: Vec::new() };
        let flow = Flow::new(&graph);
        let mut first_edges = vec![usize::MAX; self.items.len()];
        for (index, edge) in graph.edges.iter().enumerate() {
            let (from, to) = (edge.from.0, edge.to.0);
            if !self.items[from].targets.contains(&to) {
                self.items[from].targets.push(to);
                self.items[to].sources.extend((!flow.is_back[index]).then_some(from));
                first_edges[to] = first_edges[to].min(index);
            }
        }
        self.rows = vec![Vec::new(); flow.layers.iter().max().map_or(0, |last| last + 1)];
        flow.layers.iter().enumerate().for_each(|(item, &layer)| self.rows[layer].push(item));
        self.rows.retain(|row| !row.is_empty());
        // Each item goes below the middle of its sources, as a share of the row's length.
        let mut shares = vec![0.5; self.items.len()];
        for row in &mut self.rows {
            let wanted = |item: usize| {
                let sources = &self.items[item].sources;
                sources.iter().map(|&it| shares[it]).sum::<f64>() / sources.len().max(1) as f64
            };
            row.sort_by(|&a, &b| {
                wanted(a).total_cmp(&wanted(b)).then(first_edges[a].cmp(&first_edges[b]))
            });
            for (index, &item) in row.iter().enumerate() {
                shares[item] = (index as f64 + 0.5) / row.len() as f64;
            }
        }
    }
}

fn shared_length(a: &[usize], b: &[usize]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
