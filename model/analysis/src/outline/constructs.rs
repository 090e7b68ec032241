//! The blocks of each try region, catch handler and loop. These may overlap in optimised code.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cfgscope_ir::{BlockId, Function, Opcode};
use rustc_hash::FxHashSet;

use super::{PartKind, is_catch, is_unwinding};
use crate::{Cfg, Dominators, Handler, HandlerKind, Handlers, Nesting};

/// No more than this many loops or handlers around a block are looked at.
pub(super) const DEPTH_LIMIT: usize = 48;

pub(super) struct Construct {
    pub kind: PartKind,
    pub head: BlockId,
    /// Of a construct within it, one block is enough.
    pub blocks: Vec<BlockId>,
    /// The heads of a try region's handlers.
    pub catches: Vec<BlockId>,
    tier: Tier,
}

/// Of two constructs with one head, the later variant is the outer one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Try,
    Loop,
    TryAroundLoop,
    Catch,
}

pub(super) struct Survey<'a> {
    pub function: &'a Function,
    pub handlers: &'a Handlers,
    pub cfg: Cfg,
    dominators: Dominators,
    nesting: Nesting,
    /// By block index, its place in a reverse postorder in which first successors come first.
    places: Vec<usize>,
}

impl<'a> Survey<'a> {
    pub(super) fn of(function: &'a Function, handlers: &'a Handlers) -> Self {
        let cfg = Cfg::of(function);
        let successors = (0..cfg.id_limit()).map(|index| {
            cfg.successors(BlockId::at(index)).iter().rev().map(|to| to.index()).collect()
        });
        let entry = cfg.entry().map_or(0, BlockId::index);
        let nesting = Nesting::of(entry, &Vec::from_iter(successors));
        let mut places = vec![usize::MAX; cfg.id_limit()];
        nesting.postorder.iter().rev().enumerate().for_each(|(place, &it)| places[it] = place);
        Self { function, handlers, dominators: Dominators::of(&cfg), cfg, nesting, places }
    }

    pub(super) fn is_reachable(&self, block: BlockId) -> bool {
        self.dominators.is_reachable(block)
    }

    /// Every block, with what each dominates directly after it, and the unreachable ones last.
    pub(super) fn reading_order(&self) -> Vec<BlockId> {
        let (mut order, mut pending) = (Vec::new(), Vec::from_iter(self.cfg.entry()));
        while let Some(block) = pending.pop() {
            order.push(block);
            let start = pending.len();
            pending.extend(self.dominators.children(block));
            pending[start..].sort_by_key(|child| Reverse(self.places[child.index()]));
        }
        order.extend(self.cfg.blocks().iter().filter(|&&block| !self.is_reachable(block)));
        order
    }

    /// The inner ones first.
    pub(super) fn constructs(&self) -> Vec<Construct> {
        let mut all = self.loops();
        all.extend(self.catches());
        all.extend(self.tries());
        all.sort_by_key(|it| (Reverse(self.places[it.head.index()]), it.tier, it.blocks.len()));
        all
    }

    fn loops(&self) -> Vec<Construct> {
        let mut members: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
        for &block in self.cfg.blocks() {
            self.loops_around(block)
                .take(2)
                .for_each(|it| members.entry(it).or_default().push(block));
        }
        let construct = |(head, blocks)| Construct::new(PartKind::Loop, Tier::Loop, head, blocks);
        members.into_iter().map(construct).collect()
    }

    /// Their headers, from the inside out.
    fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let (index, Nesting { is_header, outer_header, .. }) = (block.index(), &self.nesting);
        let innermost = if is_header[index] { Some(index) } else { outer_header[index] };
        std::iter::successors(innermost, |&it| outer_header[it]).take(DEPTH_LIMIT).map(BlockId::at)
    }

    fn catch_handlers(&self) -> impl Iterator<Item = &Handler> {
        self.handlers.all().iter().filter(|it| is_catch(it) && self.is_reachable(it.block))
    }

    fn catches(&self) -> Vec<Construct> {
        let mut members: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
        for &block in self.cfg.blocks() {
            let owner = self.handlers.headed_by(block).or(self.handlers.owner(block));
            let outward = std::iter::successors(owner, |it| self.handlers.headed_by(it.parent?));
            (outward.take(DEPTH_LIMIT))
                .filter(|it| is_catch(it) && self.dominators.dominates(it.block, block))
                .take(2)
                .for_each(|it| members.entry(it.block).or_default().push(block));
        }
        let construct = |handler: &Handler| {
            let mut blocks = members.remove(&handler.block)?;
            // The code of an `__except` follows its catchret. Elsewhere, a bare jump often does.
            let belongs = |&block: &BlockId| {
                let is_bare = self.function.block(block).insts.len() == 1;
                self.handlers.owner(block).is_none()
                    && (is_bare || handler.kind == HandlerKind::Except)
            };
            let mut next = 0;
            while let Some(&block) = blocks.get(next) {
                blocks.extend(self.dominators.children(block).iter().copied().filter(belongs));
                next += 1;
            }
            Some(Construct::new(PartKind::Catch, Tier::Catch, handler.block, blocks))
        };
        self.catch_handlers().filter_map(construct).collect()
    }

    fn tries(&self) -> Vec<Construct> {
        let mut choices: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
        for handler in self.catch_handlers() {
            choices.entry(self.dispatch_of(handler.block)).or_default().push(handler.block);
        }
        let mut budget = DEPTH_LIMIT * self.cfg.blocks().len();
        let construct = |(dispatch, mut catches): (BlockId, Vec<BlockId>)| {
            let head = self.dominators.parent(dispatch).filter(|_| budget > 0)?;
            let blocks = self.guarded(head, dispatch, &catches);
            budget = budget.saturating_sub(blocks.len());
            catches.sort_by_key(|catch| self.places[catch.index()]);
            let mut region =
                Construct { catches, ..Construct::new(PartKind::Try, Tier::Try, head, blocks) };
            self.widen(&mut region, dispatch);
            Some(region)
        };
        choices.into_iter().filter_map(construct).collect()
    }

    /// Where the choice among a handler and its fellows starts: a catchswitch, the first of a row
    /// of tests, or else the handler itself.
    fn dispatch_of(&self, catch: BlockId) -> BlockId {
        let is_test = |&block: &BlockId| {
            let ending = self.function.block(block).terminator().map(|it| it.opcode);
            let mut targets = self.cfg.successors(block).iter();
            matches!(ending, Some(Opcode::CatchSwitch | Opcode::Br | Opcode::Switch))
                && is_unwinding(self.handlers, block)
                && targets.any(|&to| self.handlers.headed_by(to).is_some_and(is_catch))
        };
        let earlier = |&block: &BlockId| {
            let is_start = block != catch && self.function.block(block).pad().is_some();
            let &[only] = self.cfg.predecessors(block) else { return None };
            Some(only).filter(|it| !is_start && is_test(it))
        };
        std::iter::successors(Some(catch), earlier).take(DEPTH_LIMIT).last().unwrap_or(catch)
    }

    /// The blocks on the ways from `head` to `dispatch`, and the tests that follow that.
    fn guarded(&self, head: BlockId, dispatch: BlockId, catches: &[BlockId]) -> Vec<BlockId> {
        let mut seen = FxHashSet::from_iter(catches.iter().copied().chain([head]));
        let (mut blocks, mut pending) = (vec![head], catches.to_vec());
        while let Some(block) = pending.pop() {
            for &from in self.cfg.predecessors(block) {
                let is_after = self.dominators.dominates(dispatch, from)
                    && !self.dominators.dominates(from, block);
                if self.is_reachable(from) && !is_after && seen.insert(from) {
                    blocks.push(from);
                    pending.push(from);
                }
            }
        }
        blocks
    }

    /// A try region that starts in a loop and goes on after it has the whole loop in it.
    fn widen(&self, region: &mut Construct, dispatch: BlockId) {
        let is_in = |block, header| self.loops_around(block).any(|it| it == header);
        for header in self.loops_around(region.head).take_while(|&it| !is_in(dispatch, it)) {
            let goes_on =
                |&block: &BlockId| !is_unwinding(self.handlers, block) && !is_in(block, header);
            if region.blocks.iter().any(goes_on) {
                (region.head, region.tier) = (header, Tier::TryAroundLoop);
                region.blocks.push(header);
            }
        }
    }
}

impl Construct {
    fn new(kind: PartKind, tier: Tier, head: BlockId, blocks: Vec<BlockId>) -> Self {
        Self { kind, head, blocks, catches: Vec::new(), tier }
    }
}
