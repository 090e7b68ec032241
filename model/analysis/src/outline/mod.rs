//! A function as a tree of parts: try regions, handlers, cleanups, loops, and the runs of ordinary
//! code between them. Every block is a leaf of it, whatever state the function is in.

mod constructs;
mod gist;
mod grouping;

use std::ops::{Index, Range};
use std::sync::OnceLock;

use cfgscope_ir::{Block, BlockId, Function, Opcode};

use self::gist::BlockGist;
pub use self::gist::Gist;
use self::grouping::Drafts;
use crate::{Handler, HandlerKind, Handlers};

/// A switch with more targets than this is wide.
const WIDE_SWITCH: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Function,
    /// The code that some catch handlers guard. They follow it, as its siblings.
    Try,
    Catch,
    /// What an exception passes through on its way out of the parent.
    Cleanups,
    Loop,
    Run,
    Block,
}

/// Names a part in a way that mostly holds for other versions of the function too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartId {
    /// Its first block.
    pub head: BlockId,
    /// How many parts around it start at the same block.
    pub rank: usize,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub id: PartId,
    pub kind: PartKind,
    /// A position in [`Parts::all`], as are the next two.
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// For a catch, its try region.
    pub guarded: Option<usize>,
    pub depth: usize,
    blocks: Range<usize>,
}

pub struct Parts {
    function: Function,
    handlers: Handlers,
    all: Vec<Part>,
    /// In the order of the leaves.
    blocks: Vec<BlockId>,
    /// By block index.
    leaves: Vec<Option<usize>>,
    gists: Vec<OnceLock<BlockGist>>,
    /// The blocks that end in a wide switch.
    switches: Vec<BlockId>,
}

impl Index<usize> for Parts {
    type Output = Part;

    fn index(&self, index: usize) -> &Part {
        &self.all[index]
    }
}

impl Parts {
    pub fn of(function: &Function) -> Self {
        let limit = function.block_id_limit();
        let mut parts = Self {
            function: function.clone(),
            handlers: Handlers::default(),
            all: Vec::new(),
            blocks: Vec::new(),
            leaves: vec![None; limit],
            gists: vec![OnceLock::new(); limit],
            switches: function.blocks().filter(|it| is_wide_switch(it)).map(|it| it.id).collect(),
        };
        let handlers = Handlers::of(function);
        if function.entry().is_some() {
            parts.adopt(&Drafts::of(function, &handlers));
        }
        Self { handlers, ..parts }
    }

    /// The whole function first, and each part directly before those in it. Empty if it has no blocks.
    pub fn all(&self) -> &[Part] {
        &self.all
    }

    pub fn handlers(&self) -> &Handlers {
        &self.handlers
    }

    pub fn blocks(&self, part: usize) -> &[BlockId] {
        &self.blocks[self.all[part].blocks.clone()]
    }

    /// The parts that hold a block, from its own leaf outward. Any id may be asked about.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = usize> {
        let leaf = self.leaves.get(block.index()).copied().flatten();
        std::iter::successors(leaf, |&part| self.all[part].parent)
    }

    pub fn find(&self, id: PartId) -> Option<usize> {
        self.around(id.head).find(|&part| self.all[part].id == id)
    }

    /// Such as `try`, `catch (Timeout &)` or `loop`. A run and a block have none.
    pub fn title(&self, part: usize) -> Option<&str> {
        let Part { id, kind, .. } = self.all[part];
        let mut owners = self.blocks(part).iter().filter_map(|&block| self.handlers.owner(block));
        match kind {
            PartKind::Function => Some("function"),
            PartKind::Try => Some("try"),
            PartKind::Catch => self.handlers.headed_by(id.head).map(|it| it.label.as_str()),
            PartKind::Cleanups if owners.all(|it| it.kind == HandlerKind::Dispatch) => {
                Some("dispatch")
            }
            PartKind::Cleanups => Some("cleanups"),
            PartKind::Loop => Some("loop"),
            PartKind::Run | PartKind::Block => None,
        }
    }

    /// Whether a block runs only while an exception is on its way.
    pub fn is_unwinding(&self, block: BlockId) -> bool {
        is_unwinding(&self.handlers, block)
    }

    /// The catch handlers that start among some blocks.
    pub fn catches(&self, blocks: &[BlockId]) -> impl Iterator<Item = &Handler> {
        blocks.iter().filter_map(|&block| self.handlers.headed_by(block)).filter(|it| is_catch(it))
    }

    /// The values for which a switch elsewhere leads into a part.
    pub fn cases(&self, part: usize) -> Vec<String> {
        let is_inside = |block| self.around(block).any(|it| it == part);
        let switches = self.switches.iter().filter(|&&block| !is_inside(block));
        let switches = switches.filter_map(|&block| self.function.block(block).terminator());
        let cases = switches.flat_map(|it| it.operands.iter().zip(&it.targets).skip(1));
        let entering = cases.filter(|(_, target)| is_inside(**target));
        entering.map(|(case, _)| self.function.show_value(&case.value, &case.ty)).collect()
    }

    /// What some of the function's blocks hold.
    pub fn gist(&self, blocks: &[BlockId]) -> Gist {
        let one = |&block: &BlockId| {
            let make = || BlockGist::of(&self.function, &self.handlers, block);
            self.gists[block.index()].get_or_init(make)
        };
        Gist::of(&Vec::from_iter(blocks.iter().map(one)))
    }

    fn adopt(&mut self, drafts: &Drafts<'_>) {
        let mut pending: Vec<(usize, Option<usize>)> = vec![(drafts.all.len() - 1, None)];
        let mut positions = vec![None; drafts.all.len()];
        let mut ranks = vec![0; self.leaves.len()];
        while let Some((number, parent)) = pending.pop() {
            let (draft, index) = (&drafts.all[number], self.all.len());
            let (head, start) = (drafts.block(draft.head), self.blocks.len());
            positions[number] = Some(index);
            self.all.push(Part {
                id: PartId { head, rank: ranks[head.index()] },
                kind: draft.kind,
                parent,
                children: Vec::new(),
                guarded: draft.guarded.and_then(|guarded| positions[guarded]),
                depth: parent.map_or(0, |parent| self.all[parent].depth + 1),
                blocks: start..start + draft.size,
            });
            ranks[head.index()] += 1;
            parent.into_iter().for_each(|parent| self.all[parent].children.push(index));
            if draft.kind == PartKind::Block {
                self.blocks.push(head);
                self.leaves[head.index()] = Some(index);
            }
            pending.extend(draft.children.iter().rev().map(|&child| (child, Some(index))));
        }
    }
}

/// Such as an interpreter's, whose cases tell more than anything in them.
fn is_wide_switch(block: &Block) -> bool {
    block
        .terminator()
        .is_some_and(|it| it.opcode == Opcode::Switch && it.targets.len() > WIDE_SWITCH)
}

fn is_catch(handler: &Handler) -> bool {
    matches!(handler.kind, HandlerKind::Catch | HandlerKind::Except)
}

fn is_unwinding(handlers: &Handlers, block: BlockId) -> bool {
    handlers.owner(block).is_some_and(|owner| !is_catch(owner))
}
