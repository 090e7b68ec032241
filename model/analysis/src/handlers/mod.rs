//! A function's exception handlers, named as the programmer would name them.
//!
//! With funclets, each pad heads a handler. With landingpads, a handler is the code of a catch
//! clause, which lies behind a test of the selector, or a stretch of the way along which an
//! exception unwinds.

mod code;
mod labels;
mod landing;

use cfgscope_ir::{BlockId, Function, Opcode};
use rustc_hash::FxHashMap;

pub use self::code::{RuntimeCall, catch_label, cleanup_label};
pub use self::labels::type_name;
pub(crate) use self::labels::{Evidence, of_funclet as label_of};
use crate::{Coloring, Pads, SourceLine, funclet_tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandlerKind {
    Catch,
    Cleanup,
    Terminate,
    Except,
    Finally,
    /// It only chooses among catch clauses: a catchswitch, or tests of a landingpad's selector.
    Dispatch,
}

impl HandlerKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Catch => "catch",
            Self::Cleanup => "cleanup",
            Self::Terminate => "terminate",
            Self::Except => "except",
            Self::Finally => "finally",
            Self::Dispatch => "dispatch",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Handler {
    /// Where it starts. For a funclet, that is its pad's block.
    pub block: BlockId,
    pub kind: HandlerKind,
    /// Such as `catch (Timeout &)`, `~Lock` or `__finally`.
    pub label: String,
    /// Whether another handler of the function has the same label.
    pub has_namesake: bool,
    /// The `block` of the handler that it lies in, which is never a dispatch. `None` in the body.
    pub parent: Option<BlockId>,
    pub source: Option<SourceLine>,
    /// In layout order. Funclets may share some until they are cloned.
    pub blocks: Vec<BlockId>,
}

impl Handler {
    /// The label, and the block too if that is needed to tell it apart: `~String %94`.
    pub fn title(&self, function: &Function) -> String {
        if self.has_namesake {
            format!("{} {}", self.label, function.show_block(self.block))
        } else {
            self.label.clone()
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Handlers {
    all: Vec<Handler>,
    /// Positions in `all`.
    heads: FxHashMap<BlockId, usize>,
    owners: FxHashMap<BlockId, usize>,
}

impl Handlers {
    pub fn of(function: &Function) -> Self {
        let pads = function.blocks().filter_map(|block| block.pad());
        let (mut all, coloring) = match pads.map(|pad| pad.opcode.is_funclet_pad()).max() {
            None => return Self::default(),
            Some(false) => (landing::handlers(function), Coloring::default()),
            Some(true) => {
                let coloring = Coloring::of(function);
                (funclets(function, &coloring), coloring)
            }
        };
        let mut uses: FxHashMap<String, usize> = FxHashMap::default();
        all.iter().for_each(|it| *uses.entry(it.label.clone()).or_default() += 1);
        let (mut heads, mut owners) = (FxHashMap::default(), FxHashMap::default());
        let is_in_body = |id| function.entry().is_some_and(|it| coloring.colors(id).contains(&it));
        for (index, handler) in all.iter_mut().enumerate() {
            handler.has_namesake = uses[&handler.label] > 1;
            heads.insert(handler.block, index);
            for &block in handler.blocks.iter().filter(|block| !is_in_body(**block)) {
                owners.entry(block).or_insert(index);
            }
        }
        Self { all, heads, owners }
    }

    /// Each is followed by those that lie in it, and a catchswitch by its catchpads.
    pub fn all(&self) -> &[Handler] {
        &self.all
    }

    /// The handler that starts at a block.
    pub fn headed_by(&self, block: BlockId) -> Option<&Handler> {
        self.heads.get(&block).map(|index| &self.all[*index])
    }

    /// The handler that a block belongs to, or the first of several. `None` for a block that the
    /// function's body reaches.
    pub fn owner(&self, block: BlockId) -> Option<&Handler> {
        self.owners.get(&block).map(|index| &self.all[*index])
    }
}

fn funclets(function: &Function, coloring: &Coloring) -> Vec<Handler> {
    let mut members: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
    for block in function.block_ids() {
        coloring.colors(block).iter().for_each(|it| members.entry(*it).or_default().push(block));
    }
    let pads = Pads::of(function);
    let heads = funclet_tree(function).into_iter().filter(|funclet| funclet.opcode.is_some());
    let handlers = heads.filter_map(|funclet| {
        let (block, pad) = (funclet.head, function.block(funclet.head).pad()?);
        let within = pad.operand(0);
        let within = within.and_then(|token| match pad.opcode {
            Opcode::CatchPad => pads.parent(token),
            _ => Some(token),
        });
        let (kind, label) = label_of(function, block, Evidence::All)?;
        Some(Handler {
            block,
            kind,
            label,
            has_namesake: false,
            parent: within.and_then(|it| pads.block(it)).filter(|it| Some(*it) != function.entry()),
            source: SourceLine::of(function.module(), pad),
            blocks: members.remove(&block).unwrap_or_else(|| vec![block]),
        })
    });
    let with_source = |handler: Handler| {
        let source = handler.source.clone().or_else(|| first_line(function, &handler.blocks));
        Handler { source, ..handler }
    };
    handlers.map(with_source).collect()
}

fn first_line(function: &Function, blocks: &[BlockId]) -> Option<SourceLine> {
    let mut insts = blocks.iter().flat_map(|block| &function.block(*block).insts);
    insts.find_map(|inst| SourceLine::of(function.module(), inst))
}
