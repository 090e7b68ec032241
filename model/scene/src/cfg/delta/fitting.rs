//! Which changes share a panel, and how much of them there is room to show.

use std::collections::BTreeSet;

use cfgscope_diagram::measure::READABLE_SCALE;
use cfgscope_diagram::{Panels, Picture, export};
use cfgscope_ir::BlockId;
use kurbo::Size;

use super::Delta;

use super::lines::Extent;
use super::panel::{Share, Surroundings};

/// The most changed blocks in a panel.
const PANEL_BLOCKS: usize = 10;
/// A block with more edges than this is near everything, and so joins nothing.
const HUB: usize = 6;
/// Past so many changed blocks times blocks, folds would take too long to find and to list.
const FOLD_WORK: usize = 2_000_000;
/// With more changed blocks than this for each 1,000 px, a picture cannot be made low enough.
const HOPELESS: f64 = 16.0;
const COLUMNS: [usize; 5] = [84, 64, 50, 40, 32];

#[derive(Clone, Copy)]
struct Detail {
    context: usize,
    changes: usize,
    neighbors: usize,
    /// Whether changes that are far apart share a panel, and so its folds.
    is_joined: bool,
}

const fn detail(context: usize, changes: usize, neighbors: usize, is_joined: bool) -> Detail {
    Detail { context, changes, neighbors, is_joined }
}

/// The most generous first.
const DETAILS: [Detail; 7] = [
    detail(2, 24, 3, false),
    USUAL,
    detail(1, 12, 1, false),
    detail(1, 12, 1, true),
    detail(0, 10, 0, false),
    detail(0, 8, 0, true),
    detail(0, 3, 0, true),
];
const USUAL: Detail = detail(1, 16, 2, false);

impl Delta<'_> {
    /// The most detailed panels that fit the room. If none do, their height is left as it comes.
    pub(super) fn fitted(&self, room: Size) -> Panels {
        let groups = self.groups();
        let size: usize = groups.iter().map(|group| group.blocks.len()).sum();
        let has_hope = size as f64 <= HOPELESS * room.height / 1000.0;
        let mut details = DETAILS.iter().filter(|_| has_hope);
        let fitting = details.find_map(|&detail| {
            let panels = self.page(self.pictures(&groups, detail, room.width, room.height)?, room);
            (export::panels_size(&panels).height <= room.height).then_some(panels)
        });
        let usual = || self.pictures(&groups, USUAL, room.width, f64::INFINITY).unwrap_or_default();
        fitting.unwrap_or_else(|| self.page(usual(), room))
    }

    /// For a page of this width. It gives up once the pictures alone pass the height.
    fn pictures(
        &self,
        groups: &[Share],
        detail: Detail,
        width: f64,
        height: f64,
    ) -> Option<Vec<Picture>> {
        let mut pending = groups.to_vec();
        if detail.is_joined && groups.len() > 1 {
            let mut blocks = Vec::from_iter(groups.iter().flat_map(|it| &it.blocks).copied());
            blocks.sort_unstable();
            pending = vec![self.share(blocks)];
        }
        pending.reverse();
        let (mut pictures, width) = (Vec::new(), export::panel_width(width));
        let extent = |columns| Extent { columns, context: detail.context, changes: detail.changes };
        let fits = |picture: &Picture| picture.bounds().width() <= width;
        if self.difference.has_new_header || !self.difference.remarks.is_empty() {
            let mut cards = COLUMNS.iter().map(|&columns| self.header_panel(extent(columns)));
            pictures
                .extend(cards.find(fits).or_else(|| Some(self.header_panel(extent(COLUMNS[4])))));
        }
        // Notes on blocks that have not changed go into the first panel.
        let mut unplaced = BTreeSet::from_iter(
            self.options.callouts.iter().filter_map(|it| self.noted(it.subject)),
        );
        unplaced.retain(|&it| {
            self.difference.position(it).is_none() && self.difference.after.contains(it)
        });
        let has_folds = self.difference.blocks.len() * self.graph.order.len() <= FOLD_WORK;
        while let Some(share) = pending.pop() {
            let attempt = |columns, neighbors| {
                self.panel(
                    &share,
                    extent(columns),
                    Surroundings { neighbors, has_folds, noted: &unplaced },
                )
            };
            let fewer = detail.neighbors.min(1);
            let ladder = COLUMNS[..4].iter().map(|&columns| (columns, detail.neighbors));
            let mut ladder = Vec::from_iter(ladder.chain([(COLUMNS[3], fewer), (COLUMNS[4], 0)]));
            ladder.dedup();
            let is_small =
                share.blocks.len() <= PANEL_BLOCKS && share.links.len() <= 4 * PANEL_BLOCKS;
            let mut attempts =
                ladder.into_iter().filter(|_| is_small).map(|it| attempt(it.0, it.1));
            let mut picture = match attempts.find(fits).ok_or_else(|| self.halves(&share)) {
                Ok(picture) => picture,
                Err(Some([first, second])) => {
                    pending.extend([second, first]);
                    continue;
                }
                Err(None) => attempt(COLUMNS[4], 0),
            };
            picture.diagram.narration = self.sentences(&share);
            pictures.push(picture);
            unplaced.clear();
            if height.is_finite()
                && pictures.iter().map(|it| it.bounds().height()).sum::<f64>() * READABLE_SCALE
                    > height
            {
                return None;
            }
        }
        Some(pictures)
    }

    /// These blocks, and the changed edges that leave them.
    fn share(&self, blocks: Vec<usize>) -> Share {
        let outgoing = |&position: &usize| self.graph.outgoing(self.difference.blocks[position].id);
        let is_changed = |&index: &usize| self.graph.links[index].tone.is_some();
        Share {
            links: blocks.iter().flat_map(outgoing).copied().filter(is_changed).collect(),
            blocks,
        }
    }

    /// Cuts a share where it parts the fewest neighbours. A single block is parted from its edges.
    fn halves(&self, Share { blocks, links }: &Share) -> Option<[Share; 2]> {
        if blocks.len() <= 1 {
            let (first, second) = links.split_at(links.len() / 2);
            let first = Share { blocks: blocks.clone(), links: first.to_vec() };
            return (links.len() > 1)
                .then(|| [first, Share { blocks: Vec::new(), links: second.to_vec() }]);
        }
        let mut crossings = vec![0_isize; blocks.len() + 1];
        for (at, &position) in blocks.iter().enumerate() {
            let ends = self.ties(position).filter_map(|other| blocks.binary_search(&other).ok());
            for other in ends {
                crossings[at.min(other) + 1] += 1;
                crossings[at.max(other) + 1] -= 1;
            }
        }
        (1..crossings.len()).for_each(|at| crossings[at] += crossings[at - 1]);
        let margin = blocks.len().div_ceil(4);
        let cost = |&at: &usize| (crossings[at], (2 * at).abs_diff(blocks.len()));
        let cut = (margin..=blocks.len() - margin).min_by_key(cost)?;
        Some([&blocks[..cut], &blocks[cut..]].map(|half| self.share(half.to_vec())))
    }

    /// The changed blocks that one has an edge to or from, or has dealings with.
    fn ties(&self, position: usize) -> impl Iterator<Item = usize> {
        let block = &self.difference.blocks[position];
        let traded = self.difference.partners(block);
        self.graph.neighbors(block.id).chain(traded).filter_map(|it| self.difference.position(it))
    }

    /// The changes in view, in groups that are tied or have a neighbour in common.
    fn groups(&self) -> Vec<Share> {
        let (difference, graph) = (&self.difference, &self.graph);
        let mut unvisited: BTreeSet<usize> = (0..difference.blocks.len())
            .filter(|&it| self.is_in_focus(difference.blocks[it].id))
            .collect();
        let is_quiet = |&it: &BlockId| graph.outgoing(it).len() + graph.incoming(it).len() <= HUB;
        let mut groups = Vec::new();
        while let Some(first) = unvisited.pop_first() {
            let (mut members, mut next) = (vec![first], 0);
            while let Some(&position) = members.get(next) {
                let between = graph.neighbors(difference.blocks[position].id).filter(is_quiet);
                let beyond = between
                    .flat_map(|it| graph.neighbors(it))
                    .filter_map(|it| difference.position(it));
                members.extend(self.ties(position).chain(beyond).filter(|it| unvisited.remove(it)));
                next += 1;
            }
            members.sort_unstable();
            groups.push(self.share(members));
        }
        groups
    }
}
