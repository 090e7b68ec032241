//! Which nodes and edges of two pictures are the same, worked out once for all the frames between.

use std::sync::{Arc, Weak};

use kurbo::Rect;

use super::collisions::{self, Slide};
use super::{Course, Happenings, Schedule};
use crate::Picture;
use crate::picture::Index;

/// How many neighbours in a list are ruled out of a view at once.
const GROUP: usize = 32;

/// A thing's positions in the lists of the two pictures. A node that could only get to its new place
/// through another does not stay: it leaves the one place, and arrives at the other.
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
    /// Whether any node changes its place or size.
    pub slides: bool,
    pub schedule: Schedule,
}

/// Each item of either list, once.
#[derive(Debug)]
pub(crate) struct Pairs {
    pub all: Vec<Pair>,
    /// What each [`GROUP`] of them covers on its way.
    reaches: Vec<Rect>,
}

impl Pairing {
    pub(crate) fn between(old: &Picture, new: &Picture) -> Arc<Self> {
        let fits = |known: &Arc<Self>| known.old.as_ptr() == Arc::as_ptr(&old.nodes);
        new.pairings.get(fits, || Arc::new(Self::new(old, new)))
    }

    fn new(old: &Picture, new: &Picture) -> Self {
        let (mut nodes, edges) = (pairs(&old.nodes, &new.nodes), pairs(&old.edges, &new.edges));
        let slide = |pair: &Pair| -> Option<Slide> {
            let Pair::Staying(from, to) = *pair else { return None };
            Some([old.layout.nodes[from], new.layout.nodes[to]])
        };
        let slides = nodes.iter().filter_map(slide).any(|[from, to]| from != to);
        let sliding = slides.then(|| {
            let (course, is_blocked) =
                collisions::best_course(&Vec::from_iter(nodes.iter().filter_map(slide)));
            nodes = parted(&nodes, is_blocked);
            course
        });
        let any = |wanted: fn(&Pair) -> bool| nodes.iter().chain(&edges).any(wanted);
        let schedule = if old.diagram.position == new.diagram.position {
            Schedule { course: sliding.unwrap_or(Course::Straight), ..Schedule::BLEND }
        } else {
            Schedule::in_turn(Happenings {
                leaving: any(|pair| matches!(pair, Pair::Leaving(_))),
                sliding,
                arriving: any(|pair| matches!(pair, Pair::Arriving(_))),
            })
        };
        Self {
            old: Arc::downgrade(&old.nodes),
            nodes: Pairs::new(nodes, &old.layout.nodes, &new.layout.nodes),
            edges: Pairs::new(edges, &old.edge_bounds, &new.edge_bounds),
            slides,
            schedule,
        }
    }
}

fn pairs(old: &Index, new: &Index) -> Vec<Pair> {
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
    all
}

/// Takes apart those of the staying pairs that are blocked.
fn parted(pairs: &[Pair], is_blocked: Vec<bool>) -> Vec<Pair> {
    let (mut all, mut is_blocked) = (Vec::with_capacity(pairs.len()), is_blocked.into_iter());
    for &pair in pairs {
        match pair {
            Pair::Staying(from, to) if is_blocked.next() == Some(true) => {
                all.extend([Pair::Leaving(from), Pair::Arriving(to)]);
            }
            _ => all.push(pair),
        }
    }
    all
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
    fn new(all: Vec<Pair>, old: &[Rect], new: &[Rect]) -> Self {
        let covered = |group: &[Pair]| {
            group.iter().map(|pair| pair.reach(old, new)).reduce(|a, b| a.union(b))
        };
        Self { reaches: all.chunks(GROUP).filter_map(covered).collect(), all }
    }

    /// All that ever come into the view, and some of their neighbours.
    pub(super) fn near(&self, view: Rect) -> impl Iterator<Item = Pair> {
        let groups = self.all.chunks(GROUP).zip(&self.reaches);
        groups.filter(move |(_, reach)| reach.overlaps(view)).flat_map(|(group, _)| group).copied()
    }
}
