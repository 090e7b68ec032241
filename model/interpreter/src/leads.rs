//! Steers a search towards the edges that no run has compared yet.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cfgscope_ir::{Edge, Function};
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draw::Draw;
use super::record::Run;
use super::world::Lineage;

/// After this many tries an edge is likely out of reach, and fresh runs get half of its turns.
const LIKELY_TRIES: usize = 24;

#[derive(Default)]
pub(super) struct Leads {
    compared: FxHashSet<Edge>,
    /// The latest lead to each edge.
    places: FxHashMap<Edge, usize>,
    leads: Vec<Lead>,
    /// The place of each lead, with the least tried first.
    queue: BinaryHeap<Reverse<(usize, usize)>>,
}

/// A run that came to an edge, and either passed it by or gave nothing to compare after it.
struct Lead {
    edge: Edge,
    lineage: Lineage,
    /// How many values had been invented by then.
    drawn: usize,
    was_taken: bool,
}

impl Leads {
    /// Takes note of a run whose first `compared` visits were compared. True if it took a new edge.
    pub(super) fn learn(
        &mut self,
        function: &Function,
        run: &Run,
        compared: usize,
        lineage: &Lineage,
    ) -> bool {
        let (mut is_new, mut seen) = (false, FxHashSet::default());
        for (index, visit) in run.visits.iter().enumerate() {
            let Some(taken) = visit.via.filter(|edge| seen.insert(*edge)) else { continue };
            if index < compared {
                if !self.compared.insert(taken) {
                    continue;
                }
                is_new = true;
            } else if self.compared.contains(&taken)
                || self.places.get(&taken).is_some_and(|it| self.leads[*it].was_taken)
            {
                continue;
            }
            for slot in 0..function.block(taken.from).successors().len() {
                let edge = Edge { from: taken.from, slot };
                let is_closer = edge == taken || !self.places.contains_key(&edge);
                if is_closer && !self.compared.contains(&edge) {
                    self.places.insert(edge, self.leads.len());
                    self.queue.push(Reverse((0, self.leads.len())));
                    self.leads.push(Lead {
                        edge,
                        lineage: lineage.clone(),
                        drawn: visit.drawn,
                        was_taken: edge == taken,
                    });
                }
            }
        }
        is_new
    }

    /// A run that goes as an earlier one did until just before an edge, and then its own way.
    pub(super) fn next(&mut self, seed: u64) -> Option<Lineage> {
        let mut rng = Rng::with_seed(cfgscope_compare::hash(seed));
        let is_open = |place: usize| {
            let edge = self.leads[place].edge;
            !self.compared.contains(&edge) && self.places.get(&edge) == Some(&place)
        };
        let mut queued = std::iter::from_fn(|| self.queue.pop());
        let Reverse((tries, place)) = queued.find(|it| is_open(it.0.1))?;
        self.queue.push(Reverse((tries + 1, place)));
        if tries >= LIKELY_TRIES && rng.bool() {
            return None;
        }
        // A branch most often turns on the latest value, but may on any.
        let (lead, depth) = (&self.leads[place], if rng.bool() { 0 } else { rng.u32(1..8) });
        let back = rng.below(1 << depth);
        let kept = lead.drawn.saturating_sub(back + usize::from(!lead.was_taken));
        Some(lead.lineage.turning(kept, seed))
    }
}
