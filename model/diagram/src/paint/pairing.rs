//! Which nodes and edges of two pictures are the same, worked out once for all the frames between.

use std::sync::{Arc, Weak};

use kurbo::Rect;

use super::birthplace;
use crate::Picture;
use crate::picture::Index;

/// How many neighbours in a list are ruled out of a view at once.
const GROUP: usize = 32;

/// A thing's positions in the lists of the two pictures.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pair {
    Leaving(usize),
    Staying(usize, usize),
    Arriving(usize),
}

#[derive(Debug)]
pub(crate) struct Pairing {
    /// Stands for the old picture, without keeping it alive.
    old: Weak<Index>,
    pub nodes: Pairs,
    pub edges: Pairs,
}

/// Each item of either list, once.
#[derive(Debug)]
pub(crate) struct Pairs {
    all: Vec<Pair>,
    /// What each [`GROUP`] of them covers on its way.
    reaches: Vec<Rect>,
}

impl Pairing {
    pub(super) fn between(old: &Picture, new: &Picture) -> Arc<Self> {
        let fits = |known: &Arc<Self>| known.old.as_ptr() == Arc::as_ptr(&old.nodes);
        new.pairings.get(fits, || {
            let nodes = Pairs::new(&old.nodes, &new.nodes, |pair| {
                let reach = pair.reach(&old.layout.nodes, &new.layout.nodes);
                let Pair::Arriving(index) = pair else { return reach };
                birthplace(old, new, index).map_or(reach, |start| start.union(reach))
            });
            let edges = Pairs::new(&old.edges, &new.edges, |pair| {
                pair.reach(&old.edge_bounds, &new.edge_bounds)
            });
            Arc::new(Self { old: Arc::downgrade(&old.nodes), nodes, edges })
        })
    }
}

impl Pair {
    /// What covers both of its places.
    pub(super) fn reach(self, old: &[Rect], new: &[Rect]) -> Rect {
        match self {
            Self::Leaving(index) => old[index],
            Self::Staying(from, to) => old[from].union(new[to]),
            Self::Arriving(index) => new[index],
        }
    }

    /// Its position before and after, where it has one.
    pub(super) fn positions(self) -> [Option<usize>; 2] {
        match self {
            Self::Leaving(index) => [Some(index), None],
            Self::Staying(from, to) => [Some(from), Some(to)],
            Self::Arriving(index) => [None, Some(index)],
        }
    }
}

impl Pairs {
    fn new(old: &Index, new: &Index, reach: impl Fn(Pair) -> Rect) -> Self {
        let mut all = Vec::with_capacity(new.items.len());
        let mut is_kept = vec![false; old.items.len()];
        let mut expected = 0;
        for (index, &item) in new.items.iter().enumerate() {
            // The lists mostly agree in order, which saves the look-ups.
            let is_next = old.items.get(expected) == Some(&item);
            all.push(match is_next.then_some(expected).or_else(|| old.position(item)) {
                Some(before) => {
                    (is_kept[before], expected) = (true, before + 1);
                    Pair::Staying(before, index)
                }
                None => Pair::Arriving(index),
            });
        }
        all.extend((0..is_kept.len()).filter(|&index| !is_kept[index]).map(Pair::Leaving));
        let covered =
            |group: &[Pair]| group.iter().map(|&pair| reach(pair)).reduce(|a, b| a.union(b));
        Self { reaches: all.chunks(GROUP).filter_map(covered).collect(), all }
    }

    /// All that ever come into the view, and some of their neighbours.
    pub(super) fn near(&self, view: Rect) -> impl Iterator<Item = Pair> {
        let groups = self.all.chunks(GROUP).zip(&self.reaches);
        groups.filter(move |(_, reach)| reach.overlaps(view)).flat_map(|(group, _)| group).copied()
    }
}
