//! The part of a large graph that is worth drawing.

use std::collections::BTreeSet;

use super::{Follow, Reference, SymbolGraph, SymbolId, SymbolKind};

/// How many users of a symbol, and how many of the things that it uses, are added at a time.
const FAN: usize = 8;

impl SymbolGraph {
    /// At most `limit` symbols, in order: the selection, its partner, the chain that keeps it alive,
    /// and then what is nearest. With no selection, it grows from the root that refers to most.
    pub fn neighborhood(&self, selection: Option<SymbolId>, limit: usize) -> Vec<SymbolId> {
        let busiest = || {
            self.symbols
                .iter()
                .rev()
                .max_by_key(|it| (it.is_root, self.references_from(it.id).len()))
        };
        let Some(center) = selection.or_else(|| Some(busiest()?.id)) else { return Vec::new() };
        let mut queue: Vec<SymbolId> =
            [center].into_iter().chain(self[center].partner).take(limit).collect();
        let path = self.reach(Follow::All).path_to(center);
        let chain = path.iter().rev().map(|it| it.from).take((limit - queue.len()) / 2);
        let mut chosen: BTreeSet<SymbolId> = queue.iter().copied().chain(chain).collect();

        let mut next = 0;
        while let Some(&symbol) = queue.get(next).filter(|_| chosen.len() < limit) {
            let used = self.best(self.references_from(symbol), |it| it.to, &chosen);
            // The other users of what the selection uses say little about the selection.
            let users = if next == 0 { self.references_to(symbol) } else { &[] };
            for neighbor in self.best(users, |it| it.from, &chosen).into_iter().chain(used) {
                if chosen.len() < limit && chosen.insert(neighbor) && self.uses(symbol, neighbor) {
                    queue.push(neighbor);
                }
            }
            next += 1;
        }
        chosen.into_iter().collect()
    }

    fn uses(&self, user: SymbolId, used: SymbolId) -> bool {
        self.references_from(user).iter().any(|it| it.to == used)
    }

    /// The ends of `references` that are still to be had, with code before data.
    fn best(
        &self,
        references: &[Reference],
        end: impl Fn(&Reference) -> SymbolId,
        chosen: &BTreeSet<SymbolId>,
    ) -> Vec<SymbolId> {
        let mut ends: Vec<SymbolId> = references.iter().map(end).collect();
        ends.retain(|id| !chosen.contains(id) && self[*id].kind != SymbolKind::Intrinsic);
        ends.sort_by_key(|id| (self[*id].kind == SymbolKind::Variable, !self[*id].is_defined));
        ends.truncate(FAN);
        ends
    }
}
