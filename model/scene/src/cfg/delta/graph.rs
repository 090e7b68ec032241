//! The edges of both versions as one graph.

use std::hash::Hash;

use cfgscope_analysis::{Cfg, Cycles};
use cfgscope_annotations::Tone;
use cfgscope_basics::Lists;
use cfgscope_compare as compare;
use cfgscope_ir::{BlockId, Edge, Function};
use rustc_hash::FxHashMap;

use super::difference::Difference;

pub(super) struct MergedGraph {
    pub links: Vec<Link>,
    /// The later version's blocks, each before the targets of its forward edges.
    pub order: Vec<BlockId>,
    pub cycles: Cycles,
    /// By block index, its place in `order`.
    ranks: Vec<usize>,
    reachable: usize,
    outgoing: Lists<usize>,
    incoming: Lists<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// In the earlier version if it is gone, and otherwise in the later.
    pub edge: Edge,
    pub to: BlockId,
    /// Changed, if it has a new target or is taken on another condition.
    pub tone: Option<Tone>,
    /// The target that it had, if that was another.
    pub was: Option<BlockId>,
}

impl Link {
    pub(super) fn is_gone(&self) -> bool {
        self.tone == Some(Tone::Removed)
    }

    pub(super) fn ends(&self) -> [BlockId; 2] {
        [self.edge.from, self.to]
    }
}

impl MergedGraph {
    pub(super) fn of(difference: &Difference) -> Self {
        let after = &difference.after;
        let unchanged = after.block_ids().filter(|&id| difference.position(id).is_none());
        let mut links: Vec<Link> = unchanged.flat_map(|id| links_of(after, id, None)).collect();
        links.extend(difference.blocks.iter().flat_map(|it| compared(difference, it.id)));
        let (cfg, limit) = (Cfg::of(after), after.block_id_limit());
        let mut order = cfg.postorder();
        order.reverse();
        let (reachable, mut ranks) = (order.len(), vec![usize::MAX; limit]);
        order.iter().enumerate().for_each(|(rank, id)| ranks[id.index()] = rank);
        for id in after.block_ids() {
            if ranks[id.index()] == usize::MAX {
                ranks[id.index()] = order.len();
                order.push(id);
            }
        }
        let [outgoing, incoming] = [0, 1].map(|end| {
            Lists::new(limit, links.iter().enumerate().map(|(at, it)| (it.ends()[end].index(), at)))
        });
        Self { links, order, cycles: Cycles::abridged(&cfg), ranks, reachable, outgoing, incoming }
    }

    /// Positions in [`Self::links`].
    pub(super) fn outgoing(&self, block: BlockId) -> &[usize] {
        self.outgoing.get(block.index())
    }

    pub(super) fn incoming(&self, block: BlockId) -> &[usize] {
        self.incoming.get(block.index())
    }

    pub(super) fn links_from(&self, block: BlockId) -> impl Iterator<Item = &Link> {
        self.outgoing(block).iter().map(|&index| &self.links[index])
    }

    pub(super) fn links_to(&self, block: BlockId) -> impl Iterator<Item = &Link> {
        self.incoming(block).iter().map(|&index| &self.links[index])
    }

    pub(super) fn neighbors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let sources = self.links_to(block).map(|link| link.edge.from);
        sources.chain(self.links_from(block).map(|link| link.to))
    }

    /// `usize::MAX` for a block that the later version lacks.
    pub(super) fn rank(&self, block: BlockId) -> usize {
        self.ranks[block.index()]
    }

    /// Whether it closes a cycle of the later version.
    pub(super) fn is_back(&self, link: &Link) -> bool {
        let [from, to] = link.ends().map(|block| self.rank(block));
        !link.is_gone() && to <= from && from < self.reachable
    }
}

fn links_of(function: &Function, from: BlockId, tone: Option<Tone>) -> Vec<Link> {
    let targets = if function.contains(from) { function.block(from).successors() } else { &[] };
    let link = |(slot, &to)| Link { edge: Edge { from, slot }, to, tone, was: None };
    targets.iter().enumerate().map(link).collect()
}

/// The edges that a block has, and then those that it has lost.
fn compared(difference: &Difference, block: BlockId) -> Vec<Link> {
    let with_roles = |function: &Function, tone| {
        let role =
            |it: &Link| compare::describe_edge(function, function.block(block), it.edge.slot);
        let links = links_of(function, block, Some(tone));
        Vec::from_iter(links.into_iter().map(|link| (role(&link), link)))
    };
    let old = with_roles(&difference.before, Tone::Removed);
    let mut new = with_roles(&difference.after, Tone::Added);
    let mut unpaired = [(0..old.len()).collect(), (0..new.len()).collect()];
    for (_, at) in pair(&mut unpaired, [&old, &new], |(role, link)| (role.clone(), link.to)) {
        new[at].1.tone = None;
    }
    // What is left of a folded branch is the edge that it was.
    let tone = (old.len() == new.len()).then_some(Tone::Changed);
    for (_, at) in pair(&mut unpaired, [&old, &new], |(_, link)| link.to) {
        new[at].1.tone = tone;
    }
    let gone = Vec::from_iter(unpaired[0].iter().map(|&at| old[at].1));
    for (was, at) in pair(&mut unpaired, [&old, &new], |(role, _)| role.clone()) {
        (new[at].1.tone, new[at].1.was) = (Some(Tone::Changed), Some(old[was].1.to));
    }
    new.into_iter().map(|(_, link)| link).chain(gone).collect()
}

/// Takes those out of two lists of positions whose items have equal keys, in order.
pub(super) fn pair<T, K: Eq + Hash>(
    [olds, news]: &mut [Vec<usize>; 2],
    items: [&[T]; 2],
    key: impl Fn(&T) -> K,
) -> Vec<(usize, usize)> {
    let mut waiting: FxHashMap<K, Vec<usize>> = FxHashMap::default();
    olds.iter().rev().for_each(|&at| waiting.entry(key(&items[0][at])).or_default().push(at));
    let (mut pairs, mut is_paired) = (Vec::new(), vec![false; items[0].len()]);
    news.retain(|&at| {
        let partner = waiting.get_mut(&key(&items[1][at])).and_then(Vec::pop);
        pairs.extend(partner.map(|partner| (partner, at)));
        partner.is_none()
    });
    pairs.iter().for_each(|&(at, _)| is_paired[at] = true);
    olds.retain(|&at| !is_paired[at]);
    pairs
}
