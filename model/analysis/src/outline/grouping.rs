//! Builds the tree from the inside out. A construct takes whole whatever has already taken one of
//! its blocks, so parts nest even where constructs overlap.

use cfgscope_ir::{BlockId, Function};
use rustc_hash::FxHashMap;

use super::constructs::{Construct, DEPTH_LIMIT, Survey};
use super::{PartKind, is_unwinding, is_wide_switch};
use crate::{Handlers, Merged};

/// A longer list is cut into this many runs, so that opening a part never shows a crowd.
const FAN_OUT: usize = 6;
/// With more constructs than this in a list, its runs hold several.
const CONSTRUCT_LIMIT: usize = 5;

pub(super) struct Draft {
    pub kind: PartKind,
    /// The draft of its first block.
    pub head: usize,
    pub children: Vec<usize>,
    pub guarded: Option<usize>,
    /// In blocks.
    pub size: usize,
    height: usize,
    /// What goes wherever it goes: a try region's handlers, or a block's clones that nothing reaches yet.
    followers: Vec<usize>,
}

pub(super) struct Drafts<'a> {
    /// The blocks first, in reading order, and the whole function last.
    pub all: Vec<Draft>,
    order: Vec<BlockId>,
    /// By block index, its draft.
    numbers: Vec<usize>,
    outermost: Merged<usize>,
    survey: Survey<'a>,
}

impl<'a> Drafts<'a> {
    /// The function must have an entry.
    pub(super) fn of(function: &'a Function, handlers: &'a Handlers) -> Self {
        let survey = Survey::of(function, handlers);
        let order = survey.reading_order();
        let mut numbers = vec![0; function.block_id_limit()];
        order.iter().enumerate().for_each(|(number, block)| numbers[block.index()] = number);
        let all = (0..order.len()).map(|head| Draft::new(PartKind::Block, head)).collect();
        let mut drafts = Self { all, order, numbers, outermost: Merged::default(), survey };
        for block in function.blocks() {
            let is_reachable = |id| function.contains(id) && drafts.survey.is_reachable(id);
            let original = block.origin.original().filter(|&it| is_reachable(it));
            if let Some(original) = original.filter(|_| !is_reachable(block.id)) {
                drafts.follow(drafts.numbers[block.id.index()], drafts.numbers[original.index()]);
            }
        }
        drafts.survey.constructs().iter().for_each(|construct| drafts.add_construct(construct));
        let units = drafts.units(&drafts.order.clone());
        drafts.add_container(PartKind::Function, 0, &units);
        drafts
    }

    pub(super) fn block(&self, draft: usize) -> BlockId {
        self.order[draft]
    }

    fn unit(&mut self, block: BlockId) -> usize {
        self.outermost.representative(self.numbers[block.index()])
    }

    /// The outermost drafts that hold some blocks, in reading order.
    fn units(&mut self, blocks: &[BlockId]) -> Vec<usize> {
        let mut units = Vec::from_iter(blocks.iter().map(|&block| self.unit(block)));
        units.sort_by_key(|&unit| self.all[unit].head);
        units.dedup();
        units
    }

    fn follow(&mut self, follower: usize, leader: usize) {
        self.all[leader].followers.push(follower);
        self.outermost.merge(follower, leader);
    }

    fn add_construct(&mut self, construct: &Construct) {
        let units = self.units(&construct.blocks);
        if units.iter().any(|&unit| self.all[unit].height >= DEPTH_LIMIT) {
            return;
        }
        let draft =
            self.add_container(construct.kind, self.numbers[construct.head.index()], &units);
        for &catch in &construct.catches {
            let unit = self.unit(catch);
            if self.all[unit].kind == PartKind::Catch {
                self.all[unit].guarded = Some(draft);
                self.follow(unit, draft);
            }
        }
    }

    fn add_container(&mut self, kind: PartKind, head: usize, units: &[usize]) -> usize {
        let unwinds = |head: usize| is_unwinding(self.survey.handlers, self.order[head]);
        let (cleanups, ordinary): (Vec<usize>, Vec<usize>) =
            units.iter().partition(|&&unit| unwinds(self.all[unit].head) && !unwinds(head));
        let mut children = self.divide(&ordinary);
        children.extend(self.bundle(PartKind::Cleanups, &cleanups));
        let draft = self.add(kind, head, &children);
        units.iter().for_each(|&unit| self.outermost.merge(unit, draft));
        draft
    }

    /// One draft for all the units, if there are any.
    fn bundle(&mut self, kind: PartKind, units: &[usize]) -> Option<usize> {
        let first = *units.first()?;
        if units.len() == 1 {
            return Some(first);
        }
        let children = self.divide(units);
        Some(self.add(kind, self.all[first].head, &children))
    }

    /// A few drafts that hold the units between them.
    fn divide(&mut self, units: &[usize]) -> Vec<usize> {
        let is_block = |unit: &usize| self.all[*unit].kind == PartKind::Block;
        let is_switch = |unit: &usize| {
            is_block(unit) && is_wide_switch(self.survey.function.block(self.order[*unit]))
        };
        // The cases are cut apart from what leads to them.
        let first_half = &units[..units.len() / 2];
        if let Some(last) = first_half.iter().position(is_switch).filter(|_| units.len() > FAN_OUT)
        {
            let (start, cases) = units.split_at(last + 1);
            let runs = [vec![start], self.cut(cases)].concat();
            return runs.into_iter().filter_map(|run| self.bundle(PartKind::Run, run)).collect();
        }
        let runs = match units.iter().filter(|unit| !is_block(unit)).count() {
            0 if units.len() <= FAN_OUT => return units.to_vec(),
            1..=CONSTRUCT_LIMIT => units.chunk_by(|a, b| is_block(a) && is_block(b)).collect(),
            _ => self.cut(units),
        };
        runs.into_iter().filter_map(|run| self.bundle(PartKind::Run, run)).collect()
    }

    /// Two or more stretches of about the same length, cut where the fewest edges cross.
    fn cut<'u>(&mut self, units: &'u [usize]) -> Vec<&'u [usize]> {
        let places: FxHashMap<usize, usize> = units.iter().copied().zip(0..).collect();
        // At each place, how many more units are entered from before it than at the last.
        let mut rises = vec![0_isize; units.len() + 1];
        for (place, &unit) in units.iter().enumerate() {
            let sources = self.survey.cfg.predecessors(self.order[self.all[unit].head]).to_vec();
            let sources = sources.into_iter().filter_map(|from| places.get(&self.unit(from)));
            if let Some(first) = sources.min().filter(|&&first| first < place) {
                rises[first + 1] += 1;
                rises[place + 1] -= 1;
            }
        }
        let crossings = Vec::from_iter(rises.iter().scan(0, |sum, rise| {
            *sum += rise;
            Some(*sum)
        }));
        let count = units.len().div_ceil(FAN_OUT - 1).clamp(2, FAN_OUT);
        let reach = (units.len() / count).saturating_sub(1) / 2;
        let cuts = (1..count).filter_map(|index| {
            let even = index * units.len() / count;
            (even - reach..=even + reach).min_by_key(|&at| (crossings[at], at.abs_diff(even)))
        });
        let ends = Vec::from_iter([0].into_iter().chain(cuts).chain([units.len()]));
        ends.windows(2).map(|pair| &units[pair[0]..pair[1]]).collect()
    }

    fn add(&mut self, kind: PartKind, head: usize, leaders: &[usize]) -> usize {
        let with_followers = |&it: &usize| [it].into_iter().chain(self.all[it].followers.clone());
        let children = Vec::from_iter(leaders.iter().flat_map(with_followers));
        let drafts = || children.iter().map(|&child| &self.all[child]);
        let size = drafts().map(|child| child.size).sum();
        let height = drafts().map(|child| child.height + 1).max().unwrap_or(0);
        self.all.push(Draft { children, size, height, ..Draft::new(kind, head) });
        self.all.len() - 1
    }
}

impl Draft {
    fn new(kind: PartKind, head: usize) -> Self {
        let (children, followers) = Default::default();
        Self { kind, head, children, guarded: None, size: 1, height: 0, followers }
    }
}
