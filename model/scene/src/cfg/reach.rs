//! What can be reached from where, in a graph of small numbers.

pub(super) struct Reach {
    /// Each node's last edge, and each edge's target and the edge before it.
    last_edges: Vec<Option<usize>>,
    edges: Vec<(usize, Option<usize>)>,
    is_reached: Vec<bool>,
    /// What has been reached, in that order.
    pub order: Vec<usize>,
}

impl Reach {
    pub(super) fn new(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut last_edges = vec![None; count];
        let edges = edges
            .enumerate()
            .map(|(index, (from, to))| (to, last_edges[from].replace(index)))
            .collect();
        Self { last_edges, edges, is_reached: vec![false; count], order: Vec::with_capacity(count) }
    }

    pub(super) fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.last_edges[node], |&edge| self.edges[edge].1)
            .map(|edge| self.edges[edge].0)
    }

    pub(super) fn spread(&mut self, start: usize) {
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut self.is_reached[node], true) {
                self.order.push(node);
                pending.extend(self.successors(node));
            }
        }
    }

    pub(super) fn has(&self, node: usize) -> bool {
        self.is_reached[node]
    }

    pub(super) fn is_complete(&self) -> bool {
        self.order.len() == self.is_reached.len()
    }
}
