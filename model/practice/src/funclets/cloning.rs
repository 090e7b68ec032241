//! Judging copies, catchrets and PHI entries. Any funclet may be left with an original, and what is
//! right for the catchrets and PHIs follows from that.

use std::collections::BTreeSet;

use cfgscope_analysis::{Cfg, prose};
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Edge, ValueId};

use super::Funclets;
use super::key::Version;
use crate::{Brush, Move, Remark};

impl Funclets {
    /// The funclets that share a block, or did.
    pub(super) fn sharing_brushes(&self) -> Vec<Brush> {
        let key = &self.work.key;
        let shared = key.visits.iter().filter(|visit| key.is_shared(visit.block));
        let heads = BTreeSet::from_iter(shared.map(|visit| visit.color));
        key.function.block_ids().filter(|it| heads.contains(it)).map(Brush::Funclet).collect()
    }

    pub(super) fn clone_moves(&self) -> Vec<Move> {
        let key = &self.work.key;
        let others = key.visits.iter().map(Version::of).filter(|it| !key.copies.contains(it));
        let is_shared = |version: &Version| {
            let versions = self.work.versions(version.block);
            versions.len() > 1 && versions.contains(version)
        };
        let shared = key.copies.iter().copied().chain(others).filter(is_shared);
        shared.map(|it| Move::with(it.block, Brush::Funclet(it.funclet))).collect()
    }

    pub(super) fn retarget_moves(&self) -> Vec<Move> {
        let moves = self.catchrets().filter_map(|edge| {
            let goal = self.work.return_of(edge.from)?;
            let is_astray = self.work.function.target(edge) != Some(self.work.block_for(goal));
            is_astray.then(|| Move::with(edge, Brush::Funclet(goal.funclet)))
        });
        moves.collect()
    }

    pub(super) fn prune_moves(&self) -> Vec<Move> {
        let stale = self.work.stale_entries().into_iter();
        stale.map(|(phi, from)| Move::plain(Subject::PhiEntry { phi, from })).collect()
    }

    /// Those of the copies and their originals.
    pub(super) fn phi_entries(&self) -> Vec<Subject> {
        let work = &self.work;
        let twins = work.function.blocks().filter(|it| work.key.is_shared(work.original(it.id)));
        let entries = twins.flat_map(|block| block.phis()).flat_map(|phi| {
            phi.targets.iter().map(move |&from| Subject::PhiEntry { phi: phi.id, from })
        });
        let mut seen = BTreeSet::new();
        entries.filter(|entry| seen.insert(*entry)).collect()
    }

    pub(super) fn clone_for(&mut self, block: BlockId, head: BlockId) -> Remark {
        let (name, funclet) = (self.name(block), self.funclet(head));
        let version = Version { block, funclet: head };
        let owners = self.work.versions(block);
        if owners.len() < 2 {
            let owner = self.owners(block);
            return Remark::wrong(format!(
                "{name} belongs to {owner} alone. Only a block with several colours needs a copy."
            ));
        }
        if !owners.contains(&version) {
            let lack = match self.work.block_for(version) {
                own if own == block => "never runs it".to_owned(),
                own => format!("already has its copy, {}", self.name(own)),
            };
            let owners = self.owners(block);
            return Remark::wrong(format!("{name} is shared by {owners}, and {funclet} {lack}."));
        }
        let copy = self.work.copy(version);
        let mut text = format!(
            "{funclet} has a copy of its own, {}. That leaves {name} to {}.",
            self.name(copy),
            self.owners(block)
        );
        if !self.work.key.copies.contains(&version) {
            text +=
                " The pass would let this funclet keep the original, but only the names differ.";
        }
        Remark::right(text)
    }

    pub(super) fn retarget(&mut self, edge: Edge, head: BlockId) -> Remark {
        let Some(goal) = self.work.return_of(edge.from) else {
            return Remark::idle("That is not a catchret.");
        };
        let (name, way_out) = (self.name(edge.from), self.way_out(edge.from));
        let (own, funclet) = (self.name(self.work.block_for(goal)), self.funclet(goal.funclet));
        if self.work.retargeted.contains(&edge.from) {
            Remark::idle(&format!("The catchret in {name} already leads to {own}."))
        } else if !self.work.key.is_shared(goal.block) {
            Remark::wrong(format!("The catchret in {name} leads to {own}, which has no copy."))
        } else if self.work.block_for(goal) == goal.block {
            Remark::wrong(format!(
                "The catchret in {name} stays as it is. It returns to {funclet}, since {way_out}, and \
                 that funclet has kept the original {own}."
            ))
        } else if goal.funclet != head {
            Remark::wrong(format!(
                "The catchret in {name} does not return to {}: {way_out}.",
                self.funclet(head)
            ))
        } else {
            self.work.retarget(edge.from);
            Remark::right(format!(
                "The catchret in {name} returns to {funclet}, since {way_out}. So it leads to {own}."
            ))
        }
    }

    pub(super) fn prune(&mut self, phi: ValueId, from: BlockId) -> Remark {
        let function = &self.work.function;
        let block = Subject::Value(phi).block(function).unwrap_or(from);
        let (source, name, value) = (self.name(from), self.name(block), function.show_local(phi));
        let is_twin = |to: &BlockId| self.work.original(*to) == self.work.original(block);
        let successors = function.block(from).successors();
        let slot = successors.iter().position(is_twin);
        let edge = slot.map(|slot| Edge { from, slot });
        if !self.work.stale_entries().contains(&(phi, from)) {
            let text = format!(
                "{source} still leads to {name}. When control comes that way, {value} needs this entry."
            );
            return Remark::wrong(text).about(edge);
        }
        let target = prose::blocks(function, slot.map(|slot| successors[slot]));
        self.work.prune(phi, from);
        let text =
            format!("{source} leads to {target}, not to {name}. So {value} drops its entry.");
        Remark::right(text).about(edge)
    }

    pub(super) fn cloning_hint(&self, right: Subject) -> Remark {
        let block = right.block(&self.work.function);
        match (right, block) {
            (Subject::Edge(edge), _) => {
                let target = self.work.function.target(edge).unwrap_or(edge.from);
                Remark::hint(format!(
                    "{} now belongs to {}. Does each catchret that leads there return to that funclet? \
                     See what its catchswitch is `within`.",
                    self.name(target),
                    self.owners(target)
                ))
                .about([target])
            }
            (Subject::PhiEntry { .. }, Some(block)) => Remark::hint(format!(
                "Compare the edges that arrive at {} with the blocks that its PHIs list.",
                self.name(block)
            ))
            .about([block]),
            _ => {
                let cfg = Cfg::of(&self.work.function);
                let from = block.and_then(|block| cfg.predecessors(block).first().copied());
                Remark::hint(format!(
                    "A block with several colours has a striped header. One of its funclets may keep \
                     it, and each of the others needs a copy. Look at where {} leads.",
                    prose::blocks(&self.work.function, from)
                ))
                .about(from)
            }
        }
    }

    fn owners(&self, block: BlockId) -> String {
        prose::list(self.work.versions(block).iter().map(|it| self.funclet(it.funclet)))
    }
}
