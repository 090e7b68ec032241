//! What is worked out about a region before any edge moves.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use cfgscope_ir::{BlockId, Function, Value};

use super::{RegionFacts, Skeleton};
use crate::structurize::editor::Test;
use crate::structurize::order::{Node, positions};

/// Nodes are known by their position in the order. The position after the last is the exit's.
pub(in crate::structurize) struct Plan {
    pub nodes: Vec<Node>,
    pub exit: BlockId,
    /// The entries of the nodes that stand for finished regions.
    pub subregion_entries: BTreeSet<BlockId>,
    /// By position: the rest of what is known.
    pub notes: Vec<Notes>,
    /// In a replay, the order that would have been right.
    pub order_today: Option<Vec<BlockId>>,
    /// In a GPU function, the nodes whose own branch is divergent.
    pub parting: Option<Vec<BlockId>>,
    /// Set once the region has been wired.
    pub skeleton: OnceLock<Skeleton>,
}

#[derive(Clone, Default)]
pub(in crate::structurize) struct Notes {
    /// The blocks whose edges leave the node.
    pub exiting: Vec<BlockId>,
    /// What the node's block branched on.
    pub condition: Option<Value>,
    pub forward_links: Vec<Link>,
    pub back_links: Vec<Link>,
    enter: Vec<Record>,
    leave: Vec<Record>,
}

/// An original edge between nodes.
#[derive(Clone)]
pub(in crate::structurize) struct Link {
    pub from: usize,
    pub to: usize,
    /// When it is taken.
    pub test: Test,
    /// It runs backwards in the order, but closes no loop.
    pub is_mistaken: bool,
}

/// A question that a new branch will ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::structurize) enum Decision {
    /// Whether to run the node at this position. No, unless a record says otherwise.
    Enter(usize),
    /// Whether to leave the loop with this header. Yes, unless a record says otherwise.
    Leave(usize),
}

/// The answer to a decision, as noted at the end of a node. The last one passed counts.
#[derive(Clone)]
pub(in crate::structurize) struct Record {
    pub at: usize,
    pub test: Test,
    /// Part of an else shortcut, which needs no condition: yes at the branch, no in the other arm.
    pub is_shortcut: bool,
}

impl Plan {
    pub(super) fn new(
        function: &Function,
        facts: &RegionFacts,
        nodes: Vec<Node>,
        exit: BlockId,
    ) -> Self {
        let mut positions = positions(&nodes);
        positions.insert(exit, nodes.len());
        let mut notes = vec![Notes::default(); nodes.len() + 1];
        for (from, node) in nodes.iter().enumerate() {
            let subregion = node.subregion.map(|id| &facts.finished[id.index()]);
            let branch = function.block(node.entry).terminator().filter(|_| subregion.is_none());
            let condition = branch.and_then(|branch| branch.operand(0));
            notes[from].condition = condition.cloned();
            notes[from].exiting = subregion.map_or(vec![node.entry], |it| it.exiting.clone());
            let has_choice = node.successors.first() != node.successors.last();
            for (slot, target) in
                node.successors.iter().enumerate().take(1 + usize::from(has_choice))
            {
                let test = condition
                    .filter(|_| has_choice)
                    .map_or(Test::TRUE, |it| Test::for_slot(it, slot));
                let to = positions[target];
                let is_mistaken = to <= from && !facts.dominators.dominates(*target, node.entry);
                let Notes { forward_links, back_links, .. } = &mut notes[to];
                if to <= from { back_links } else { forward_links }.push(Link {
                    from,
                    to,
                    test,
                    is_mistaken,
                });
            }
        }
        let subregion_entries =
            nodes.iter().filter(|node| node.subregion.is_some()).map(|node| node.entry).collect();
        let parting = facts.divergence.as_ref().map(|divergence| {
            let blocks = nodes.iter().filter(|it| it.subregion.is_none()).map(|it| it.entry);
            blocks.filter(|block| divergence.is_divergent_branch(*block)).collect()
        });
        let (order_today, skeleton) = (None, OnceLock::new());
        let mut plan =
            Self { nodes, exit, subregion_entries, notes, order_today, parting, skeleton };
        for position in 0..plan.nodes.len() {
            let leave = |link: &Link| Record {
                at: link.from,
                test: link.test.opposite(),
                is_shortcut: false,
            };
            plan.notes[position].leave =
                plan.notes[position].back_links.iter().map(leave).collect();
            // LLVM visits predecessors from last to first.
            let mut links: Vec<_> = plan.notes[position].forward_links.iter().collect();
            links.sort_by_key(|link| Reverse(facts.layout[plan.nodes[link.from].entry.index()]));
            plan.notes[position].enter = plan.entry_records(&links, |block| positions[&block]);
        }
        plan
    }

    fn entry_records(&self, links: &[&Link], position: impl Fn(BlockId) -> usize) -> Vec<Record> {
        let mut records = BTreeMap::new();
        for link in links {
            let is_header_yet =
                |node: usize| self.notes[node].back_links.iter().any(|it| it.from < link.to);
            let other = self.nodes[link.from]
                .successors
                .iter()
                .map(|it| position(*it))
                .find(|it| *it < link.to);
            let is_free = |node| !records.contains_key(&node);
            match other
                .filter(|other| is_free(*other) && is_free(link.from) && !is_header_yet(*other))
            {
                Some(other) => {
                    records.extend([(link.from, (Test::TRUE, true)), (other, (Test::FALSE, true))])
                }
                None => _ = records.insert(link.from, (link.test.clone(), false)),
            }
        }
        records
            .into_iter()
            .map(|(at, (test, is_shortcut))| Record { at, test, is_shortcut })
            .collect()
    }

    pub(in crate::structurize) fn entry(&self) -> BlockId {
        self.block(0)
    }

    /// The entry of the node at a position, or the exit after the last.
    pub(in crate::structurize) fn block(&self, position: usize) -> BlockId {
        self.nodes.get(position).map_or(self.exit, |node| node.entry)
    }

    pub(in crate::structurize) fn ends(&self, link: &Link) -> (BlockId, BlockId) {
        (self.block(link.from), self.block(link.to))
    }

    /// The last node that has a back edge to `header`.
    pub(in crate::structurize) fn loop_end(&self, header: usize) -> Option<usize> {
        self.notes[header].back_links.last().map(|link| link.from)
    }

    pub(in crate::structurize) fn back_links(&self) -> impl Iterator<Item = &Link> + Clone {
        self.notes.iter().flat_map(|notes| &notes.back_links)
    }

    pub(in crate::structurize) fn mistakes(&self) -> impl Iterator<Item = &Link> + Clone {
        self.back_links().filter(|link| link.is_mistaken)
    }

    /// Every decision that has a record.
    pub(in crate::structurize) fn decisions(&self) -> impl Iterator<Item = Decision> + Clone {
        let all = (0..self.nodes.len()).flat_map(|it| [Decision::Enter(it), Decision::Leave(it)]);
        all.filter(|decision| !self.records(*decision).is_empty())
    }

    /// In order of position.
    pub(in crate::structurize) fn records(&self, decision: Decision) -> &[Record] {
        match decision {
            Decision::Enter(node) => &self.notes[node].enter,
            Decision::Leave(header) => &self.notes[header].leave,
        }
    }
}
