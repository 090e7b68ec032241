//! Propagation to a fixed point.
//!
//! A pointer's own accesses decide its type. One that has none takes the type of the pointers that
//! it is linked to, in waves, the most trustworthy links first. Types are never merged wholesale:
//! one `void *` parameter would make all its callers' pointers conflict.

use std::mem::take;
use std::sync::Arc;

use cfgscope_ir::{Module, Type};
use rustc_hash::FxHashSet;

use super::facts::{Access, AccessId, Facts, How, Link, LinkKind, Role};
use super::shape::{Node, Shape, Shapes, starts_with};
use super::solution::{Basis, Conclusion, Pointee, Solution, Witness};

/// Two deep types that are linked at many offsets could imply a link between every pair of their
/// levels. Real code stays far below this many links for each fact.
const LINKS_PER_FACT: usize = 8;

/// The order in which types cross links.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    /// Within a function, either way.
    Local,
    /// From a use back to what is used, such as from a parameter to an argument.
    Backward,
    Forward,
    BitCast,
}

pub(super) fn solve(module: &Module, facts: &Facts) -> Solution {
    let mut solver = Solver {
        module,
        facts,
        shapes: facts.shapes.clone(),
        states: Vec::new(),
        links: Vec::new(),
        linked: FxHashSet::default(),
        waiting: Default::default(),
        propagated: Vec::new(),
    };
    solver.grow();
    for link in facts.links.iter().filter(|link| link.kind != LinkKind::Untyped) {
        solver.add_link(*link, matches!(link.kind, LinkKind::Arm | LinkKind::Cast));
    }
    // Byte arithmetic and `memcpy` work on pointers of every type, so they only count afterwards.
    for is_weak in [false, true] {
        facts.nodes().for_each(|node| solver.seed(node, is_weak));
        solver.run(&[Rank::Local, Rank::Backward, Rank::Forward]);
    }
    solver.run(&[Rank::Local, Rank::Backward, Rank::Forward, Rank::BitCast]);
    solver.spread_conflicts();
    solver.grow();
    Solution::new(
        solver.states.into_iter().map(|state| state.conclusion).collect(),
        &solver.propagated,
    )
}

/// Whether an access only treats memory as bytes, whatever it holds.
fn is_weak(access: &Access) -> bool {
    matches!(access.how, How::Raw | How::Index(_) | How::Offset) && *access.shape.ty == Type::Int(8)
}

fn is_bytes(shape: &Shape) -> bool {
    matches!(&*shape.ty, Type::Array(_, element) if **element == Type::Int(8))
}

struct Solver<'a> {
    module: &'a Module,
    facts: &'a Facts,
    shapes: Shapes,
    /// By node.
    states: Vec<State>,
    /// Each with whether it lies within one function.
    links: Vec<(Link, bool)>,
    /// The pairs of inner pointers that have been linked.
    linked: FxHashSet<(Node, Node)>,
    /// By rank: the undecided nodes that a link of that rank can bring a type to.
    waiting: [Vec<Node>; 4],
    propagated: Vec<Node>,
}

#[derive(Clone, Default)]
struct State {
    conclusion: Conclusion,
    /// Indices into [`Solver::links`].
    links: Vec<u32>,
    /// Whether its definition states the type, so that no use can change it.
    is_fixed: bool,
    /// Whether the bitcasts into its stretch of undecided nodes have been compared.
    is_surveyed: bool,
}

/// A type that a node could take.
#[derive(Clone)]
struct Offer {
    shape: Shape,
    witness: Witness,
}

impl From<Offer> for Conclusion {
    fn from(offer: Offer) -> Self {
        Self { pointee: Pointee::Shape(offer.shape), basis: Basis::Agreed(offer.witness) }
    }
}

fn conflict(one: &Offer, other: &Offer) -> Conclusion {
    Conclusion { pointee: Pointee::Fallback, basis: Basis::Conflict(one.witness, other.witness) }
}

impl Solver<'_> {
    fn grow(&mut self) {
        self.states.resize_with(self.shapes.node_count(), State::default);
    }

    fn conclusion(&self, node: Node) -> &Conclusion {
        &self.states[node.index()].conclusion
    }

    fn is_undecided(&self, node: Node) -> bool {
        matches!(self.conclusion(node).basis, Basis::NoEvidence)
    }

    fn links_of(&self, node: Node) -> impl Iterator<Item = Link> + Clone {
        self.states[node.index()].links.iter().map(|index| self.links[*index as usize].0)
    }

    fn add_link(&mut self, link: Link, is_local: bool) {
        if link.from != link.to
            && !self.facts.is_typeless(link.from)
            && !self.facts.is_typeless(link.to)
        {
            self.states[link.from.index()].links.push(self.links.len() as u32);
            self.states[link.to.index()].links.push(self.links.len() as u32);
            self.links.push((link, is_local));
        }
    }

    /// Decides a node by its own accesses.
    fn seed(&mut self, node: Node, weak: bool) {
        let facts = self.facts;
        let accesses = facts.accesses_of(node).filter(|(_, access)| is_weak(access) == weak);
        let offer = |(id, access): (AccessId, &Access)| Offer {
            shape: access.shape.clone(),
            witness: id.into(),
        };
        if !self.is_undecided(node) || facts.is_typeless(node) {
            return;
        }
        let definition = accesses.clone().find(|(_, access)| access.how.is_definition());
        let offer = match definition
            .map(|it| Ok(offer(it)))
            .or_else(|| self.largest(accesses.clone().map(offer)))
        {
            None => return,
            Some(Err(conflict)) => return self.states[node.index()].conclusion = conflict,
            Some(Ok(offer)) if definition.is_some() || offer.shape.slots.is_empty() => offer,
            // The memory gets nodes of its own, since what is loaded from it may disagree.
            Some(Ok(offer)) => Offer { shape: self.shapes.fresh(&offer.shape.ty), ..offer },
        };
        let is_local = definition.is_some_and(|(_, access)| access.how == How::Alloca);
        // rustc allocates every local as bytes, which then hold whatever pointer is stored there.
        let mut shapes = accesses.clone().map(|(_, access)| &access.shape);
        let held = shapes.find(|it| is_local && is_bytes(&offer.shape) && it.ty.is_pointer());
        let shape = held.map_or_else(|| offer.shape.clone(), |held| self.shapes.fresh(&held.ty));
        self.grow();
        let first_new = self.links.len();
        self.states[node.index()].conclusion = offer.into();
        self.states[node.index()].is_fixed = definition.is_some() && !weak;
        for (_, access) in accesses {
            let link = |kind| Link { from: node, to: node, kind, site: access.site };
            match access.how {
                How::Load => self.link_slots(&shape, &access.shape, link(LinkKind::Load), is_local),
                How::Store | How::Atomic => {
                    self.link_slots(&access.shape, &shape, link(LinkKind::Store), is_local)
                }
                _ => self.link_slots(&shape, &access.shape, link(LinkKind::Inner), is_local),
            }
        }
        self.spread(node, first_new);
    }

    /// Links the pointers in two shapes pair by pair, if one shape starts with the other.
    fn link_slots(&mut self, from: &Shape, to: &Shape, like: Link, is_local: bool) {
        let budget = LINKS_PER_FACT
            * (self.facts.links.len() + self.facts.accesses.len() + self.facts.shapes.node_count());
        let is_shared = Arc::ptr_eq(&from.slots, &to.slots);
        if is_shared || (from.slots.is_empty() && to.slots.is_empty()) || self.links.len() > budget
        {
            return;
        }
        let (from, to) = match self.shapes.start(self.module, from, &to.ty) {
            Some(start) => (start, to.clone()),
            None => match self.shapes.start(self.module, to, &from.ty) {
                Some(start) => (from.clone(), start),
                None => return,
            },
        };
        self.grow();
        for (&from, &to) in from.slots.iter().zip(to.slots.iter()) {
            if like.kind != LinkKind::Inner || self.linked.insert((from.min(to), from.max(to))) {
                self.add_link(Link { from, to, ..like }, is_local);
            }
        }
    }

    /// Follows up on the links of a node that has just got a type, and on all links from `first_new` on.
    fn spread(&mut self, node: Node, mut first_new: usize) {
        let mut pending = self.states[node.index()].links.clone();
        loop {
            pending.extend(first_new as u32..self.links.len() as u32);
            first_new = self.links.len();
            let Some(index) = pending.pop() else { return };
            let (link, is_local) = self.links[index as usize];
            let shape = |node| self.conclusion(node).shape().cloned();
            match (shape(link.from), shape(link.to)) {
                (Some(_), None) => self.wait(link.to, link, is_local),
                (None, Some(_)) => self.wait(link.from, link, is_local),
                (Some(from), Some(to)) if link.kind != LinkKind::BitCast => {
                    self.link_slots(&from, &to, Link { kind: LinkKind::Inner, ..link }, false);
                    if self.widen(link, &from) {
                        pending.extend(&self.states[link.from.index()].links);
                    }
                }
                _ => {}
            }
        }
    }

    fn wait(&mut self, node: Node, link: Link, is_local: bool) {
        let rank = match link.kind {
            LinkKind::BitCast => Rank::BitCast,
            _ if is_local => Rank::Local,
            LinkKind::Compare => Rank::Forward,
            _ if node == link.from => Rank::Backward,
            _ => Rank::Forward,
        };
        if self.is_undecided(node) {
            self.waiting[rank as usize].push(node);
        }
    }

    /// A pointer known only by its first field or element turns out to be used as the whole.
    fn widen(&mut self, link: Link, from: &Shape) -> bool {
        let is_needed = |via: Option<Link>| via.is_none_or(|via| via.from == link.to);
        let may_widen = link.kind != LinkKind::Compare
            && !self.states[link.from.index()].is_fixed
            && matches!(self.conclusion(link.to).basis, Basis::Agreed(witness) if is_needed(witness.via));
        // Each widening is strict, which is why they end.
        let is_wider = |Offer { shape, .. }: &Offer| {
            !starts_with(self.module, &from.ty, &shape.ty)
                && starts_with(self.module, &shape.ty, &from.ty)
        };
        let offer = self.offer(link, link.from).filter(|offer| may_widen && is_wider(offer));
        offer.map(|offer| self.decide(link.from, offer.into())).is_some()
    }

    fn decide(&mut self, node: Node, conclusion: Conclusion) {
        self.states[node.index()].conclusion = conclusion;
        self.propagated.push(node);
    }

    /// Runs waves, always of the first rank that has work, until none has.
    fn run(&mut self, ranks: &[Rank]) {
        while let Some(&rank) = ranks.iter().find(|rank| !self.waiting[**rank as usize].is_empty())
        {
            let mut wave = take(&mut self.waiting[rank as usize]);
            wave.sort_unstable();
            wave.dedup();
            if rank == Rank::BitCast {
                wave.iter().for_each(|node| self.survey(*node));
            }
            wave.retain(|node| self.is_undecided(*node));
            let conclusions: Vec<_> = wave.iter().map(|node| self.judge(*node, rank)).collect();
            wave.iter()
                .zip(conclusions)
                .for_each(|(node, conclusion)| self.decide(*node, conclusion));
            wave.into_iter().for_each(|node| self.spread(node, self.links.len()));
        }
    }

    /// The type that a link brings to `node`, if its other end has one.
    fn offer(&self, link: Link, node: Node) -> Option<Offer> {
        let other = link.other_end(node);
        let Conclusion { pointee: Pointee::Shape(shape), basis: Basis::Agreed(witness) } =
            self.conclusion(other)
        else {
            return None;
        };
        // The address of a string constant stands for that of its first character.
        let decays = is_bytes(shape) && matches!(self.facts.role(other), Role::Global(_));
        let shape = if decays { shape.members().next()? } else { shape.clone() };
        Some(Offer { shape, witness: Witness { via: Some(link), ..*witness } })
    }

    /// A node must point to enough for all that it flows into, and to no more than every source gives.
    fn judge(&self, node: Node, rank: Rank) -> Conclusion {
        let links = self
            .links_of(node)
            .filter(|link| link.kind != LinkKind::BitCast || rank == Rank::BitCast);
        let offers = |is_source| {
            links
                .clone()
                .filter(move |link| (link.to == node) == is_source)
                .filter_map(|link| self.offer(link, node))
        };
        let conclusion = match (self.smallest(offers(true)), self.largest(offers(false))) {
            (Some(Err(conflict)), _) | (_, Some(Err(conflict))) => Err(conflict),
            (Some(Ok(given)), Some(Ok(needed))) if self.is_decay(&given, &needed) => Ok(needed),
            (given, needed) => match self.largest(needed.into_iter().chain(given).flatten()) {
                Some(conclusion) => conclusion,
                None => return Conclusion::default(),
            },
        };
        conclusion.map_or_else(|conflict| conflict, Conclusion::from)
    }

    fn is_decay(&self, array: &Offer, element: &Offer) -> bool {
        matches!(*array.shape.ty, Type::Array(..)) && self.starts_with(array, element)
    }

    fn starts_with(&self, outer: &Offer, inner: &Offer) -> bool {
        starts_with(self.module, &outer.shape.ty, &inner.shape.ty)
    }

    /// The offer that starts with all the others, or else a conflict.
    fn largest(
        &self,
        mut offers: impl Iterator<Item = Offer>,
    ) -> Option<Result<Offer, Conclusion>> {
        let first = offers.next()?;
        Some(offers.try_fold(first, |best, next| match () {
            () if self.starts_with(&best, &next) => Ok(best),
            () if self.starts_with(&next, &best) => Ok(next),
            () => Err(conflict(&best, &next)),
        }))
    }

    /// What all the offers start with, or else a conflict. Arrays of two lengths share their element.
    fn smallest(
        &self,
        mut offers: impl Iterator<Item = Offer>,
    ) -> Option<Result<Offer, Conclusion>> {
        let first = offers.next()?;
        Some(offers.try_fold(first, |best, next| match best.shape.members().next() {
            _ if self.starts_with(&next, &best) => Ok(best.clone()),
            _ if self.starts_with(&best, &next) => Ok(next),
            Some(shape)
                if matches!(*best.shape.ty, Type::Array(..))
                    && starts_with(self.module, &next.shape.ty, &shape.ty) =>
            {
                Ok(Offer { shape, ..best })
            }
            _ => Err(conflict(&best, &next)),
        }))
    }

    /// Undecided nodes that are linked to each other are a `void *` if they are cast to two types.
    fn survey(&mut self, start: Node) {
        let (mut stretch, mut pending, mut offers) = (Vec::new(), vec![start], Vec::new());
        while let Some(node) = pending.pop() {
            if self.is_undecided(node)
                && !std::mem::replace(&mut self.states[node.index()].is_surveyed, true)
            {
                stretch.push(node);
                for link in self.links_of(node) {
                    match link.kind {
                        LinkKind::BitCast => offers.extend(self.offer(link, node)),
                        _ => pending.push(link.other_end(node)),
                    }
                }
            }
        }
        if let Some(Err(conflict)) = self.largest(offers.into_iter()) {
            stretch.into_iter().for_each(|node| self.decide(node, conflict.clone()));
        }
    }

    /// What is linked to a conflict, and to nothing better, shares it.
    fn spread_conflicts(&mut self) {
        let mut pending: Vec<Node> = (0..self.states.len()).rev().map(Node::at).collect();
        while let Some(node) = pending.pop() {
            let Basis::Conflict(one, other) = self.conclusion(node).basis else { continue };
            for link in self.links_of(node).collect::<Vec<_>>() {
                let neighbor = link.other_end(node);
                if self.is_undecided(neighbor) {
                    let [one, other] =
                        [one, other].map(|witness| Witness { via: Some(link), ..witness });
                    self.decide(
                        neighbor,
                        Conclusion {
                            pointee: Pointee::Fallback,
                            basis: Basis::Conflict(one, other),
                        },
                    );
                    pending.push(neighbor);
                }
            }
        }
    }
}
