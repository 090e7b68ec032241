//! How much of a function a picture shows.

use std::collections::{BTreeMap, BTreeSet};

use cfgscope_analysis::{PartId, PartKind, Parts};
use cfgscope_diagram::Item;
use cfgscope_ir::BlockId;
use kurbo::Size;

/// The default shows every block in full. [`super::Scene::fit`] finds one that suits a room.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Detail {
    pub level: Level,
    /// In an outline, the parts that are drawn as what they hold. The whole function is one too.
    pub open: BTreeSet<PartId>,
    /// Blocks with a level of their own. They are drawn even where the part around them is closed.
    pub shown: BTreeMap<BlockId, Level>,
    /// What the layout wraps to. Without one, it is in the options' style.
    pub room: Option<Room>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// A node for each closed part, and a summary for each block that is in none.
    Outline,
    /// A line for each block.
    Summary,
    /// PHIs, pads, terminators and marked lines.
    Compact,
    #[default]
    Code,
}

/// The pixels that a graph may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Room {
    pub width: u32,
    /// `None` for as many as it needs.
    pub height: Option<u32>,
}

impl Detail {
    pub fn at(level: Level) -> Self {
        Self { level, ..Self::default() }
    }

    /// How a block is drawn, if it is.
    pub fn level_of(&self, block: BlockId) -> Level {
        self.shown.get(&block).copied().unwrap_or(self.level).max(Level::Summary)
    }

    /// Whether each of these blocks is sure to have a node of its own.
    pub(super) fn draws_all(&self, blocks: &[BlockId]) -> bool {
        self.level > Level::Outline || blocks.iter().all(|block| self.shown.contains_key(block))
    }

    /// The part that a fold or a box of an outline stands for.
    pub fn part_of(item: Item) -> Option<PartId> {
        let Item::Part { head, rank } = item else { return None };
        Some(PartId { head: BlockId::at(head), rank })
    }

    pub fn item_of(part: PartId) -> Item {
        Item::Part { head: part.head.index(), rank: part.rank }
    }

    /// The closed parts that are in no other.
    pub(super) fn closed_parts(&self, parts: &Parts) -> Vec<usize> {
        let (mut closed, mut pending) = (Vec::new(), Vec::from_iter(0..parts.all().len().min(1)));
        while let Some(part) = pending.pop() {
            match parts[part].kind {
                PartKind::Block => {}
                _ if self.open.contains(&parts[part].id) => pending.extend(&parts[part].children),
                _ => closed.push(part),
            }
        }
        closed
    }

    pub(super) fn needs_parts(&self) -> bool {
        self.shown.values().chain([&self.level]).any(|&level| level <= Level::Summary)
    }
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Outline, Self::Summary, Self::Compact, Self::Code];
}

impl Room {
    pub fn size(self) -> Size {
        Size::new(self.width.into(), self.height.map_or(f64::INFINITY, f64::from))
    }
}

impl From<Size> for Room {
    fn from(size: Size) -> Self {
        Self {
            width: size.width as u32,
            height: size.height.is_finite().then_some(size.height as u32),
        }
    }
}
