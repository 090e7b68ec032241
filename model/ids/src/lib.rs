//! Ids for the parts of a control-flow graph. They stand apart from the IR, so that what paints can
//! point at a block without knowing what one holds.

/// Declares an id that is an index into a dense table.
#[macro_export]
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// For whoever owns the table.
            pub const fn at(index: usize) -> Self {
                Self(index as u32)
            }

            /// A small number, for indexing dense tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id! {
    /// A block. Ids are never reused, and say nothing about layout order.
    BlockId
}
id! {
    /// An argument or an instruction, with or without a result. Ids are never reused.
    ValueId
}

impl ValueId {
    /// Of an instruction that is not yet in a function.
    pub const UNPLACED: Self = Self(u32::MAX);
}

/// A control-flow edge: a block, and an index into its successors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub from: BlockId,
    pub slot: usize,
}

/// Something on the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Block(BlockId),
    Edge(Edge),
    /// An argument or an instruction.
    Value(ValueId),
    PhiEntry {
        phi: ValueId,
        from: BlockId,
    },
}

/// What is made of blocks, such as a function.
pub trait Blocks {
    fn block_of(&self, subject: Subject) -> Option<BlockId>;
}

impl Subject {
    /// The block that this is, leaves or lies in.
    pub fn block(self, blocks: &impl Blocks) -> Option<BlockId> {
        blocks.block_of(self)
    }
}

impl From<BlockId> for Subject {
    fn from(block: BlockId) -> Self {
        Self::Block(block)
    }
}

impl From<Edge> for Subject {
    fn from(edge: Edge) -> Self {
        Self::Edge(edge)
    }
}

impl From<ValueId> for Subject {
    fn from(value: ValueId) -> Self {
        Self::Value(value)
    }
}
