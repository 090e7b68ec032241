//! Which colour each handler has throughout a trace.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfgscope_analysis::{Handler, HandlerKind, Handlers};
use cfgscope_basics::Recent;
use cfgscope_diagram::HUES;
use cfgscope_ir::{BlockId, Function};
use cfgscope_trace::Trace;
use rustc_hash::FxHashMap;

/// Of the handlers that are listed together or share a block, so many in a row are neighbours.
const RUN: usize = 3;

pub(super) struct Palette {
    /// Each handler's family, by its head. The body is family 0.
    pub numbers: FxHashMap<BlockId, usize>,
    /// Most steps leave the function as it was.
    known: Recent<(Function, Arc<Handlers>)>,
}

impl Palette {
    pub(super) fn of(trace: &Trace) -> Self {
        let mut palette = Self { numbers: FxHashMap::default(), known: Recent::default() };
        let mut graph = Neighbours::default();
        for function in [trace.input(), trace.output()] {
            graph.add(function, &palette.handlers(function));
        }
        let mut number = 0;
        for (head, hue) in graph.heads.iter().zip(graph.hues()) {
            number = next_with_hue(number, hue);
            palette.numbers.insert(*head, number);
        }
        palette
    }

    pub(super) fn handlers(&self, function: &Function) -> Arc<Handlers> {
        if function.global().outline().is_none_or(|it| it.funclets + it.landing_pads == 0) {
            return Arc::default();
        }
        let make = || (function.clone(), Arc::new(Handlers::of(function)));
        self.known.get(|known| is_same_version(&known.0, function), make).1
    }
}

pub(super) fn is_same_version(a: &Function, b: &Function) -> bool {
    Arc::ptr_eq(a.module(), b.module()) && a.blocks_unlike(b).next().is_none()
}

/// Families take the hues in turn, so a hue is chosen by skipping some. That keeps their order.
pub(super) fn next_with_hue(previous: usize, hue: usize) -> usize {
    previous + 1 + (hue + HUES - previous % HUES) % HUES
}

pub(super) fn hue_of(family: usize) -> usize {
    (family - 1) % HUES
}

/// The pairs of handlers, by their heads, that must not look alike.
pub(super) fn neighbours(function: &Function, handlers: &Handlers) -> Vec<[BlockId; 2]> {
    let mut pairs = Vec::new();
    let mut holders: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
    for (index, handler) in handlers.all().iter().enumerate() {
        let listed_before = handlers.all()[..index].iter().map(|it| it.block).rev().take(RUN - 1);
        pairs.extend(listed_before.chain(handler.parent).map(|other| [handler.block, other]));
        for &block in &handler.blocks {
            let sharers = holders.entry(block).or_default();
            pairs.extend(sharers.iter().rev().take(RUN).map(|other| [handler.block, *other]));
            sharers.push(handler.block);
        }
    }
    for handler in handlers.all() {
        let exits = handler.blocks.iter().flat_map(|block| function.block(*block).successors());
        let entered = exits.filter_map(|to| holders.get(to)).flat_map(|it| it.iter().take(RUN));
        pairs.extend(entered.map(|other| [handler.block, *other]));
    }
    // In the source, only the catch clauses are large enough to be told by their colours.
    let is_clause = |it: &&Handler| matches!(it.kind, HandlerKind::Catch | HandlerKind::Except);
    let clauses = Vec::from_iter(handlers.all().iter().filter(is_clause).map(|it| it.block));
    for (index, clause) in clauses.iter().enumerate() {
        pairs.extend(clauses[..index].iter().rev().take(RUN).map(|other| [*clause, *other]));
    }
    pairs.retain(|[a, b]| a != b);
    pairs
}

#[derive(Default)]
struct Neighbours {
    heads: Vec<BlockId>,
    /// The rest is by position in `heads`.
    positions: FxHashMap<BlockId, usize>,
    adjacent: Vec<BTreeSet<usize>>,
}

impl Neighbours {
    fn add(&mut self, function: &Function, handlers: &Handlers) {
        handlers.all().iter().for_each(|handler| _ = self.position(handler.block));
        for pair in neighbours(function, handlers) {
            let [a, b] = pair.map(|head| self.position(head));
            self.adjacent[a].insert(b);
            self.adjacent[b].insert(a);
        }
    }

    fn position(&mut self, head: BlockId) -> usize {
        *self.positions.entry(head).or_insert_with(|| {
            self.heads.push(head);
            self.adjacent.push(BTreeSet::new());
            self.heads.len() - 1
        })
    }

    /// Whichever has the fewest neighbours is put off until last, when a hue is still free for it.
    fn hues(&self) -> Vec<usize> {
        let mut degrees: Vec<usize> = self.adjacent.iter().map(BTreeSet::len).collect();
        let mut waiting: BTreeSet<(usize, usize)> = degrees.iter().copied().zip(0..).collect();
        let mut put_off = Vec::new();
        while let Some((_, index)) = waiting.pop_first() {
            put_off.push(index);
            for &other in &self.adjacent[index] {
                if waiting.remove(&(degrees[other], other)) {
                    degrees[other] -= 1;
                    waiting.insert((degrees[other], other));
                }
            }
        }
        let mut hues = vec![None; self.heads.len()];
        for index in put_off.into_iter().rev() {
            let taken = self.adjacent[index].iter().filter_map(|other| hues[*other]);
            hues[index] = Some(rarest_hue(taken, index));
        }
        hues.into_iter().flatten().collect()
    }
}

/// The hue that is taken least often, and of those the next from the `wanted` one.
pub(super) fn rarest_hue(taken: impl Iterator<Item = usize>, wanted: usize) -> usize {
    let mut uses = [0_usize; HUES];
    taken.for_each(|hue| uses[hue] += 1);
    (wanted..wanted + HUES).map(|hue| hue % HUES).min_by_key(|hue| uses[*hue]).unwrap_or(0)
}
