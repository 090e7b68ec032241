//! Tries the cuts in turn, and keeps what the question allows.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use cfgscope_ir::Name;
use cfgscope_trace::Progress;
use rustc_hash::FxHashSet;

use crate::cuts::{self, Cut, Scope};
use crate::extract::with_functions;
use crate::items::Items;
use crate::validity::{Fault, faults};
use crate::{Reduction, Version, names};

/// Shrinks `input`, for which `question` must hold. Each version for which it says yes is the best
/// so far. The `suspect` is a function to try on its own first. Cancelling gives the best so far.
pub fn reduce<E>(
    input: Version,
    suspect: Option<&Name>,
    mut question: impl FnMut(&Version) -> Result<bool, E>,
    progress: &Progress,
) -> Result<Reduction, E> {
    let mut search = Search {
        reduction: Reduction::starting_at(&input),
        best: input,
        faults: None,
        tried: FxHashSet::default(),
        question: &mut question,
        progress,
    };
    if let Some(suspect) = suspect.filter(|_| search.best.module().definitions().count() > 1) {
        let alone = with_functions(&Items::of(search.best.module()), |it| it.name == *suspect);
        search.offer(&alone, &cuts::FUNCTIONS)?;
    }
    search.apply(&cuts::FUNCTIONS)?;
    search.offer(&names::without_numbers(&search.best), &cuts::NAMES)?;
    let mut idle = 0;
    for cut in cuts::ALL.iter().cycle() {
        idle = if search.apply(cut)? { 0 } else { idle + 1 };
        if idle == cuts::ALL.len() || progress.is_cancelled() {
            break;
        }
    }
    Ok(search.reduction.ended(progress.is_cancelled()))
}

struct Search<'a, E> {
    reduction: Reduction,
    best: Version,
    /// Those of the best version, once a cut inside functions has needed them.
    faults: Option<BTreeSet<Fault>>,
    /// The hashes of the texts that were offered.
    tried: FxHashSet<u64>,
    question: &'a mut dyn FnMut(&Version) -> Result<bool, E>,
    progress: &'a Progress,
}

impl<E> Search<'_, E> {
    /// Makes a cut in all its places at once, then in halves, and so on. Tells whether any held.
    fn apply(&mut self, cut: &'static Cut) -> Result<bool, E> {
        let mut plan = (cut.plan)(&self.best);
        let (mut length, mut has_helped) = (plan.places, false);
        while length > 0 {
            let mut start = 0;
            while start < plan.places && !self.progress.is_cancelled() {
                if self.offer(&(plan.cut)(start..plan.places.min(start + length)), cut)? {
                    (plan, has_helped) = ((cut.plan)(&self.best), true);
                } else {
                    start += length;
                }
            }
            length = if length == 1 { 0 } else { length.min(plan.places).div_ceil(2) };
        }
        Ok(has_helped)
    }

    /// Takes a text as the best version, if it is smaller and no worse, and the question holds.
    fn offer(&mut self, text: &str, cut: &'static Cut) -> Result<bool, E> {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let is_new = text != self.best.text() && self.tried.insert(hasher.finish());
        if !is_new || self.progress.is_cancelled() {
            return Ok(false);
        }
        let candidate = Version::parse(text);
        if cut.scope != Scope::Spelling && candidate.weight() >= self.best.weight() {
            return Ok(false);
        }
        let mut its_faults = None;
        if cut.scope != Scope::WholeItems {
            let allowed = self.faults.get_or_insert_with(|| faults(&self.best));
            if !its_faults.insert(faults(&candidate)).is_subset(allowed) {
                return Ok(false);
            }
        }
        self.progress.advance();
        let holds = (self.question)(&candidate)?;
        self.reduction.note(cut, holds.then_some(&candidate));
        if holds {
            (self.best, self.faults) = (candidate, its_faults);
        }
        Ok(holds)
    }
}
