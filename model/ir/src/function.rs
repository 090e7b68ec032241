//! A function body. Cloning one is cheap, and clones share whatever they have not changed.

use std::sync::Arc;

use cfgscope_ids::{BlockId, Blocks, Edge, Subject, ValueId};
use rpds::VectorSync;

use crate::{Block, Global, GlobalId, Header, Inst, Module, Name, Problem, Span, Text, Type};

/// Where a block or value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin<Id> {
    Source(Span),
    /// Mentioned here, but never defined.
    Undefined(Span),
    CloneOf(Id),
    /// Made by the step of a trace that has this index.
    Step(usize),
}

impl<Id> Origin<Id> {
    /// What it is a clone of.
    pub fn original(self) -> Option<Id> {
        if let Self::CloneOf(original) = self { Some(original) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ValueInfo {
    /// `None` for an instruction without a result.
    pub name: Option<Name>,
    pub origin: Origin<ValueId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub id: ValueId,
    pub ty: Type,
}

/// A position in the layout order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Before(BlockId),
    After(BlockId),
    Last,
}

/// Ids index a function's tables directly: use one only with the function that gave it out, or
/// with a later version of that function. See [`Function::knows_block`].
#[derive(Clone)]
pub struct Function {
    pub(crate) module: Arc<Module>,
    pub(crate) global: GlobalId,
    pub(crate) header: Arc<Header>,
    pub(crate) params: Arc<[Param]>,
    pub(crate) values: VectorSync<ValueInfo>,
    /// The lowest number above all numbered names.
    pub(crate) next_number: u32,
    /// `uselistorder` lines, which only hold until the first change.
    pub(crate) directives: Option<Arc<[Text]>>,
    pub(crate) problems: Arc<[Problem]>,
    pub(crate) layout: Layout,
}

/// Every block that ever existed, and a linked list of the present ones, so that inserting a block
/// copies three slots and not the whole order.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    slots: VectorSync<Slot>,
    first: Option<BlockId>,
    last: Option<BlockId>,
    length: usize,
}

#[derive(Clone)]
struct Slot {
    block: Arc<Block>,
    /// Where its label is in this module, if the block is shared with a version from another.
    moved_to: Option<Span>,
    previous: Option<BlockId>,
    next: Option<BlockId>,
}

impl Slot {
    fn unlinked(block: Arc<Block>) -> Self {
        Self { block, moved_to: None, previous: None, next: None }
    }
}

/// A change copies one node at each level, and snapshots keep those, so nodes are only 16 wide.
pub(crate) fn table<T>(items: Vec<T>) -> VectorSync<T> {
    let mut table = VectorSync::new_with_bits(4);
    table.extend(items);
    table
}

impl Layout {
    /// Lays out the blocks in `order`, out of all `blocks`, which are indexed by id.
    pub(crate) fn new(blocks: impl IntoIterator<Item = Arc<Block>>, order: &[BlockId]) -> Self {
        let mut slots: Vec<Slot> = blocks.into_iter().map(Slot::unlinked).collect();
        for pair in order.windows(2) {
            slots[pair[0].index()].next = Some(pair[1]);
            slots[pair[1].index()].previous = Some(pair[0]);
        }
        let (first, last) = (order.first().copied(), order.last().copied());
        Self { slots: table(slots), first, last, length: order.len() }
    }

    fn all_blocks(&self) -> impl Iterator<Item = &Arc<Block>> {
        self.slots.iter().map(|slot| &slot.block)
    }

    /// Makes `next` follow `previous`, where `None` is either end of the list.
    fn join(&mut self, previous: Option<BlockId>, next: Option<BlockId>) {
        match previous {
            Some(id) => self.slots[id.index()].next = next,
            None => self.first = next,
        }
        match next {
            Some(id) => self.slots[id.index()].previous = previous,
            None => self.last = previous,
        }
    }
}

impl Function {
    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    pub fn global(&self) -> &Global {
        &self.module[self.global]
    }

    pub fn name(&self) -> &Name {
        &self.global().name
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn params(&self) -> &[Param] {
        &self.params
    }

    /// What the parser found wrong in the body, in source order.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// `None` if the body is empty.
    pub fn entry(&self) -> Option<BlockId> {
        self.layout.first
    }

    /// The blocks in layout order.
    pub fn blocks(&self) -> impl Iterator<Item = &Arc<Block>> + Clone {
        let slot = |id: Option<BlockId>| id.map(|id| &self.layout.slots[id.index()]);
        std::iter::successors(slot(self.layout.first), move |it| slot(it.next)).map(|it| &it.block)
    }

    /// The blocks' ids in layout order.
    pub fn block_ids(&self) -> impl Iterator<Item = BlockId> + Clone {
        std::iter::successors(self.entry(), |&id| self.next_block(id))
    }

    /// Every instruction in layout order, with its block.
    pub fn insts(&self) -> impl Iterator<Item = (BlockId, &Arc<Inst>)> + Clone {
        self.blocks().flat_map(|block| block.insts.iter().map(|inst| (block.id, inst)))
    }

    pub fn block_count(&self) -> usize {
        self.layout.length
    }

    /// A block, even one that is undefined or has been removed.
    pub fn block(&self, id: BlockId) -> &Arc<Block> {
        &self.layout.slots[id.index()].block
    }

    /// Whether the block is in the layout now. Any id may be asked about.
    pub fn contains(&self, id: BlockId) -> bool {
        let slot = self.layout.slots.get(id.index());
        self.layout.first == Some(id) || slot.is_some_and(|slot| slot.previous.is_some())
    }

    pub fn next_block(&self, id: BlockId) -> Option<BlockId> {
        self.layout.slots[id.index()].next
    }

    pub fn block_named(&self, raw_name: &str) -> Option<BlockId> {
        self.blocks().find(|block| block.name.raw() == raw_name).map(|block| block.id)
    }

    /// Where an edge leads. Any edge may be asked about.
    pub fn target(&self, edge: Edge) -> Option<BlockId> {
        self.layout.slots.get(edge.from.index())?.block.successors().get(edge.slot).copied()
    }

    /// A value's name and origin, even after it has been removed.
    pub fn value(&self, id: ValueId) -> &ValueInfo {
        &self.values[id.index()]
    }

    /// One more than the highest [`BlockId::index`].
    pub fn block_id_limit(&self) -> usize {
        self.layout.slots.len()
    }

    /// One more than the highest [`ValueId::index`].
    pub fn value_id_limit(&self) -> usize {
        self.values.len()
    }

    /// False for a block that only a later version of the function has.
    pub fn knows_block(&self, id: BlockId) -> bool {
        id.index() < self.block_id_limit()
    }

    /// The blocks that were made since an `earlier` version of the function.
    pub fn blocks_since(&self, earlier: &Self) -> impl Iterator<Item = &Arc<Block>> {
        (earlier.block_id_limit()..self.block_id_limit()).map(|at| &self.layout.slots[at].block)
    }

    /// The blocks that two versions [differ in](Self::differs_in), in order of id. It is quick
    /// where they share most.
    pub fn blocks_unlike(&self, other: &Self) -> impl Iterator<Item = BlockId> {
        let pairs = std::iter::zip(&self.layout.slots, &other.layout.slots).enumerate();
        let touched = pairs.filter(|(_, (a, b))| !std::ptr::eq(*a, *b)).map(|(index, _)| index);
        let limits = [self, other].map(Self::block_id_limit);
        let suspects = touched.chain(limits[0].min(limits[1])..limits[0].max(limits[1]));
        suspects.map(BlockId::at).filter(move |&id| self.differs_in(other, id))
    }

    /// Whether only one of two versions contains a block, or they do not share it.
    pub fn differs_in(&self, other: &Self, id: BlockId) -> bool {
        match [self, other].map(|it| it.contains(id).then(|| it.block(id))) {
            [Some(here), Some(there)] => !Arc::ptr_eq(here, there),
            [here, there] => here.is_some() != there.is_some(),
        }
    }

    pub fn knows_value(&self, id: ValueId) -> bool {
        id.index() < self.value_id_limit()
    }

    /// The source of a block's label, or of the block that it was cloned from.
    pub fn block_span(&self, id: BlockId) -> Option<Span> {
        source_span(id, |id| {
            let slot = &self.layout.slots[id.index()];
            slot.moved_to.map_or(slot.block.origin, Origin::Source)
        })
    }

    /// The source of a value, or of the value that it was cloned from.
    pub fn value_span(&self, id: ValueId) -> Option<Span> {
        source_span(id, |id| self.value(id).origin)
    }
}

fn source_span<Id: Copy + Ord>(mut id: Id, origin: impl Fn(Id) -> Origin<Id>) -> Option<Span> {
    loop {
        match origin(id) {
            Origin::Source(span) | Origin::Undefined(span) => return Some(span),
            Origin::CloneOf(original) if original < id => id = original,
            Origin::CloneOf(_) | Origin::Step(_) => return None,
        }
    }
}

/// Bare edits, which keep nothing else in step. Passes make theirs through a recorder.
impl Function {
    /// A number for something unnamed, above all those in use.
    pub fn fresh_number(&mut self) -> Name {
        let number = self.next_number;
        self.next_number = number.saturating_add(1);
        Name::Numbered(number)
    }

    pub fn add_value(&mut self, info: ValueInfo) -> ValueId {
        self.values.push_back_mut(info);
        ValueId::at(self.values.len() - 1)
    }

    pub fn value_mut(&mut self, id: ValueId) -> &mut ValueInfo {
        &mut self.values[id.index()]
    }

    /// Makes an empty block, which is not in the layout until it is [placed](Self::place_block).
    pub fn add_block(&mut self, name: Name, origin: Origin<BlockId>) -> BlockId {
        let id = BlockId::at(self.block_id_limit());
        let block = Arc::new(Block { id, name, origin, insts: Vec::new() });
        self.layout.slots.push_back_mut(Slot::unlinked(block));
        id
    }

    /// Moves a block, or adds it to the layout. Beside a block that is not there, it goes last.
    pub fn place_block(&mut self, id: BlockId, place: Place) {
        self.remove_block(id);
        let slot = |id: BlockId| &self.layout.slots[id.index()];
        let (previous, next) = match place {
            Place::Before(next) if self.contains(next) => (slot(next).previous, Some(next)),
            Place::After(previous) if self.contains(previous) => {
                (Some(previous), slot(previous).next)
            }
            _ => (self.layout.last, None),
        };
        self.layout.join(previous, Some(id));
        self.layout.join(Some(id), next);
        self.layout.length += 1;
    }

    /// Takes a block out of the layout. Its contents stay readable.
    pub fn remove_block(&mut self, id: BlockId) {
        self.directives = None;
        if self.contains(id) {
            let slot = &mut self.layout.slots[id.index()];
            let (previous, next) = (slot.previous.take(), slot.next.take());
            self.layout.join(previous, next);
            self.layout.length -= 1;
        }
    }

    pub fn block_mut(&mut self, id: BlockId) -> &mut Block {
        self.directives = None;
        Arc::make_mut(&mut self.layout.slots[id.index()].block)
    }

    /// This function, as a later version of `earlier`: whatever `blocks` and `values` pair with
    /// something there takes over its id, and the rest gets new ids. Both must be one to one.
    /// Blocks that read the same, with the same names for their values, are shared with `earlier`.
    /// Also gives the new id of each block and value, indexed by the old one.
    pub fn with_ids_of(
        &self,
        earlier: &Self,
        blocks: impl Fn(BlockId) -> Option<BlockId>,
        values: impl Fn(ValueId) -> Option<ValueId>,
    ) -> (Self, Vec<BlockId>, Vec<ValueId>) {
        let mut later = Self { values: earlier.values.clone(), directives: None, ..self.clone() };
        let mut value_ids = Vec::new();
        for (index, info) in self.values.iter().enumerate() {
            let id = values(ValueId::at(index)).unwrap_or_else(|| later.add_value(info.clone()));
            *later.value_mut(id) = info.clone();
            value_ids.push(id);
        }
        let mut table: Vec<_> = earlier.layout.all_blocks().cloned().collect();
        let mut block_ids = Vec::new();
        for block in self.layout.all_blocks() {
            block_ids.push(blocks(block.id).unwrap_or_else(|| {
                table.push(block.clone());
                BlockId::at(table.len() - 1)
            }));
        }
        let mut shared = Vec::new();
        for (block, id) in self.layout.all_blocks().zip(&block_ids) {
            let mut block = Block { id: *id, ..Block::clone(block) };
            for inst in block.insts.iter_mut().map(Arc::make_mut) {
                inst.id = value_ids[inst.id.index()];
                inst.remap(
                    |id| Some(value_ids[id.index()].into()),
                    |id| Some(block_ids[id.index()]),
                );
            }
            let is_named_alike = |id| earlier.value(id).name == later.value(id).name;
            match block.origin {
                Origin::Source(span)
                    if earlier.contains(*id)
                        && table[id.index()].reads_as(&block)
                        && block.mentioned_values().all(is_named_alike) =>
                {
                    shared.push((*id, span))
                }
                _ => table[id.index()] = Arc::new(block),
            }
        }
        let order: Vec<_> = self.blocks().map(|block| block_ids[block.id.index()]).collect();
        later.layout = Layout::new(table, &order);
        for (id, span) in shared {
            later.layout.slots[id.index()].moved_to = Some(span);
        }
        let moved = |param: &Param| Param { id: value_ids[param.id.index()], ty: param.ty.clone() };
        later.params = self.params.iter().map(moved).collect();
        (later, block_ids, value_ids)
    }
}

impl Blocks for Function {
    /// An argument counts as the entry's.
    fn block_of(&self, subject: Subject) -> Option<BlockId> {
        match subject {
            Subject::Block(block) | Subject::Edge(Edge { from: block, .. }) => {
                self.contains(block).then_some(block)
            }
            Subject::Value(id) if self.params().iter().any(|param| param.id == id) => self.entry(),
            Subject::Value(id) | Subject::PhiEntry { phi: id, .. } => {
                self.blocks().find(|block| block.position(id).is_some()).map(|block| block.id)
            }
        }
    }
}
