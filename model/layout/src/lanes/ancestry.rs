//! Finds a cluster around another in logarithmic time, since irreducible cycles nest by the thousand.

use std::ops::Range;

use crate::Graph;

pub(super) struct Ancestry<'a> {
    graph: &'a Graph,
    /// By cluster: an ancestor, at distances that let few leaps reach any other. A root has itself.
    leaps: Vec<usize>,
    /// By cluster: it and its descendants, as a range of a preorder.
    families: Vec<Range<usize>>,
}

impl<'a> Ancestry<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        let count = graph.clusters.len();
        let mut sizes = vec![1; count];
        for id in (0..count).rev() {
            graph.parent_of(id).into_iter().for_each(|parent| sizes[parent] += sizes[id]);
        }
        let (mut leaps, mut depths) = (Vec::from_iter(0..count), vec![0; count]);
        // The last entry is for the outermost clusters.
        let (mut families, mut next_numbers) = (Vec::new(), vec![0; count + 1]);
        for (id, size) in sizes.into_iter().enumerate() {
            let parent = graph.parent_of(id);
            let next = &mut next_numbers[parent.unwrap_or(count)];
            families.push(*next..*next + size);
            *next += size;
            next_numbers[id] = families[id].start + 1;
            if let Some(parent) = parent {
                let (near, far) = (leaps[parent], leaps[leaps[parent]]);
                let is_even = depths[parent] - depths[near] == depths[near] - depths[far];
                (leaps[id], depths[id]) = (if is_even { far } else { parent }, depths[parent] + 1);
            }
        }
        Self { graph, leaps, families }
    }

    /// From this cluster outward, the first that fits. All around one that fits must fit too.
    pub(super) fn innermost(&self, mut id: usize, fits: impl Fn(usize) -> bool) -> Option<usize> {
        while !fits(id) {
            let parent = self.graph.parent_of(id)?;
            id = if fits(self.leaps[id]) { parent } else { self.leaps[id] };
        }
        Some(id)
    }

    pub(super) fn common(&self, a: Option<usize>, b: Option<usize>) -> Option<usize> {
        let number = self.families[b?].start;
        self.innermost(a?, |id| self.families[id].contains(&number))
    }
}
