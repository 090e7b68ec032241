//! Which cycle each node of a graph lies in, in near-linear time however deep and irreducible the
//! cycles are. They are those of [`super::Cycles`], for a search that takes successors in order.

use super::Merged;

pub struct Nesting {
    /// The reachable nodes, in the order in which the search finished them.
    pub postorder: Vec<usize>,
    /// By node: the header of the smallest cycle around it, other than one that it heads itself.
    pub outer_header: Vec<Option<usize>>,
    pub is_header: Vec<bool>,
}

impl Nesting {
    /// Takes each node as a header, innermost first, and floods backwards from its back edges. An
    /// edge joins in only once the header is above both its ends, so none is looked at twice.
    pub fn of(start: usize, successors: &[Vec<usize>]) -> Self {
        let count = successors.len();
        let Search { preorder, postorder, edges_below } = Search::of(start, successors);
        let (mut outer_header, mut is_header) = (vec![None; count], vec![false; count]);
        let (mut merged, mut sources) = (Merged::default(), vec![Vec::new(); count]);
        for &header in preorder.iter().rev() {
            for &(from, to) in &edges_below[header] {
                sources[merged.representative(to)].push(from);
            }
            let mut pending = std::mem::take(&mut sources[header]);
            is_header[header] = !pending.is_empty();
            while let Some(node) = pending.pop() {
                let member = merged.representative(node);
                if member != header {
                    merged.merge(member, header);
                    outer_header[member] = Some(header);
                    pending.append(&mut sources[member]);
                }
            }
        }
        Self { postorder, outer_header, is_header }
    }
}

struct Search {
    preorder: Vec<usize>,
    postorder: Vec<usize>,
    /// By node: the edges for which it is the nearest common ancestor of both ends.
    edges_below: Vec<Vec<(usize, usize)>>,
}

impl Search {
    fn of(start: usize, successors: &[Vec<usize>]) -> Self {
        let (mut preorder, mut postorder) = (vec![start], Vec::new());
        let mut edges_below = vec![Vec::new(); successors.len()];
        let mut numbers = vec![None; successors.len()];
        numbers[start] = Some(0);
        let mut path = vec![(start, successors[start].iter())];
        while let Some((from, targets)) = path.last_mut() {
            let (from, next) = (*from, targets.next());
            let Some(&to) = next else {
                postorder.push(from);
                path.pop();
                continue;
            };
            let number = numbers[to].unwrap_or(preorder.len());
            let above = path.partition_point(|(node, _)| numbers[*node] <= Some(number));
            edges_below[path[above - 1].0].push((from, to));
            if numbers[to].replace(number).is_none() {
                preorder.push(to);
                path.push((to, successors[to].iter()));
            }
        }
        Self { preorder, postorder, edges_below }
    }
}
