//! Which funclets reach each block.
//!
//! A colour is a funclet's head block, and the entry block stands for the function body.

use std::cell::OnceCell;
use std::sync::Arc;

use cfgscope_annotations::{Annotations, Mark, Row, Table, Tone};
use cfgscope_ir::{Block, BlockId, Edge, Function, Inst, Opcode, Value, ValueId};
use cfgscope_trace::{MAX_STEPS, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::prose;

/// Each block's colours, in the order that they arrived. Cloning it is cheap.
#[derive(Clone, Debug, Default)]
pub struct Coloring(Arc<Vec<SmallVec<[BlockId; 4]>>>);

impl Coloring {
    /// Colours from scratch. Blocks times funclets can be huge, so it gives up after
    /// [`MAX_STEPS`] colours.
    pub fn of(function: &Function) -> Self {
        let visits = ColorWalk::new(function).filter(|visit| visit.is_new).take(MAX_STEPS);
        Self::from_pairs(visits.map(|visit| (visit.block, visit.color)))
    }

    /// The pass's own colour table if it keeps one, or else the function coloured from scratch.
    pub fn at(step: &Step) -> Self {
        step.kept_analysis().unwrap_or_else(|| Self::of(&step.function))
    }

    /// From each block with one of its colours.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (BlockId, BlockId)>) -> Self {
        let mut colors: Vec<SmallVec<_>> = Vec::new();
        for (block, color) in pairs {
            colors.resize_with(colors.len().max(block.index() + 1), SmallVec::new);
            colors[block.index()].push(color);
        }
        Self(Arc::new(colors))
    }

    /// Empty for a block that is unreachable, or not coloured yet.
    pub fn colors(&self, block: BlockId) -> &[BlockId] {
        self.0.get(block.index()).map_or(&[], |colors| colors)
    }
}

/// The funclet pads of a function, by the token that each defines.
pub struct Pads {
    entry: Option<BlockId>,
    /// Each pad's block, and its parent pad's token.
    pads: FxHashMap<ValueId, (BlockId, Value)>,
}

impl Pads {
    pub fn of(function: &Function) -> Self {
        Self::among(function, function.blocks())
    }

    fn among<'a>(function: &Function, blocks: impl Iterator<Item = &'a Arc<Block>>) -> Self {
        let pads = blocks.filter_map(|block| {
            let pad = funclet_pad(block)?;
            Some((pad.id, (block.id, pad.operand(0)?.clone())))
        });
        Self { entry: function.entry(), pads: pads.collect() }
    }

    /// The block of the pad that a token stands for, or the entry for `none`.
    pub fn block(&self, token: &Value) -> Option<BlockId> {
        match token {
            Value::None => self.entry,
            _ => self.pads.get(&token.as_local()?).map(|(block, _)| *block),
        }
    }

    /// The token that a pad is `within`.
    pub fn parent(&self, token: &Value) -> Option<&Value> {
        self.pads.get(&token.as_local()?).map(|(_, parent)| parent)
    }

    /// The funclet that a catchret returns to: the one around its catchswitch.
    pub fn returns_to(&self, catchret: &Inst) -> Option<BlockId> {
        let catchpad = catchret.operand(0).filter(|_| catchret.opcode == Opcode::CatchRet)?;
        self.block(self.parent(self.parent(catchpad)?)?)
    }
}

fn funclet_pad(block: &Block) -> Option<&Inst> {
    block.pad().filter(|pad| pad.opcode.is_funclet_pad())
}

/// One item taken off the colouring stack.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub block: BlockId,
    /// The colour that the block gets: its own if it is a pad.
    pub color: BlockId,
    /// The edge that it came along, and the colour under which that edge's block was visited.
    pub via: Option<(Edge, BlockId)>,
    /// False if the block had this colour already.
    pub is_new: bool,
}

/// The colouring algorithm, a visit at a time and in LLVM's order.
pub struct ColorWalk<'a> {
    function: &'a Function,
    /// Found at the first catchret, which most functions do not have.
    pads: OnceCell<Pads>,
    /// Each entry has the colour that the edge carries.
    pub stack: Vec<Visit>,
    /// By block, the colour that it got first.
    first_colors: Vec<Option<BlockId>>,
    later_colors: FxHashSet<(BlockId, BlockId)>,
}

impl<'a> ColorWalk<'a> {
    pub fn new(function: &'a Function) -> Self {
        let start =
            function.entry().map(|block| Visit { block, color: block, via: None, is_new: true });
        Self {
            function,
            pads: OnceCell::new(),
            stack: start.into_iter().collect(),
            first_colors: vec![None; function.block_id_limit()],
            later_colors: FxHashSet::default(),
        }
    }

    /// The colour that a block got first.
    pub fn first_color(&self, block: BlockId) -> Option<BlockId> {
        self.first_colors[block.index()]
    }

    fn returns_to(&self, terminator: &Inst) -> Option<BlockId> {
        let pads = || self.pads.get_or_init(|| Pads::of(self.function));
        (terminator.opcode == Opcode::CatchRet).then(pads)?.returns_to(terminator)
    }
}

impl Iterator for ColorWalk<'_> {
    type Item = Visit;

    fn next(&mut self) -> Option<Visit> {
        let mut visit = self.stack.pop()?;
        let block = self.function.block(visit.block);
        if funclet_pad(block).is_some() {
            visit.color = block.id;
        }
        visit.is_new = match self.first_color(block.id) {
            Some(first) => {
                first != visit.color && self.later_colors.insert((block.id, visit.color))
            }
            None => true,
        };
        self.first_colors[block.id.index()].get_or_insert(visit.color);
        if let Some(terminator) = block.terminator().filter(|_| visit.is_new) {
            let color = self.returns_to(terminator).unwrap_or(visit.color);
            for (slot, &to) in terminator.successors().iter().enumerate() {
                if self.function.contains(to) {
                    let via = Some((Edge { from: block.id, slot }, visit.color));
                    self.stack.push(Visit { block: to, color, via, is_new: true });
                }
            }
        }
        Some(visit)
    }
}

/// A node of the funclet nesting tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Funclet {
    pub head: BlockId,
    /// The pad's opcode. `None` for the function body.
    pub opcode: Option<Opcode>,
    pub depth: usize,
}

/// The body and all pads, each followed by those within it. Pads with a broken parent come last.
pub fn funclet_tree(function: &Function) -> Vec<Funclet> {
    let heads: Vec<_> = function.blocks().filter(|block| funclet_pad(block).is_some()).collect();
    let pads = Pads::among(function, heads.iter().copied());
    let mut children: FxHashMap<Option<BlockId>, Vec<Funclet>> = FxHashMap::default();
    let mut all = Vec::new();
    for block in heads.into_iter().filter(|block| Some(block.id) != function.entry()) {
        if let Some(pad) = block.pad() {
            let funclet = Funclet { head: block.id, opcode: Some(pad.opcode), depth: 1 };
            children.entry(pad.operand(0).and_then(|it| pads.block(it))).or_default().push(funclet);
            all.push(funclet);
        }
    }
    let body = function.entry().map(|head| Funclet { head, opcode: None, depth: 0 });
    let mut stack: Vec<Funclet> = all.into_iter().rev().chain(body).collect();
    let (mut tree, mut listed) = (Vec::new(), FxHashSet::default());
    while let Some(funclet) = stack.pop() {
        if listed.insert(funclet.head) {
            tree.push(funclet);
            let within = children.remove(&Some(funclet.head)).unwrap_or_default();
            stack.extend(
                within.into_iter().rev().map(|it| Funclet { depth: funclet.depth + 1, ..it }),
            );
        }
    }
    tree
}

/// Why a block has its colours: for each, the path along which it came from the funclet's head.
/// Those that `so_far` does not give it yet are left out.
pub fn explain_colors(function: &Function, block: BlockId, so_far: &Coloring) -> Annotations {
    const MAX_PATHS: usize = 16;
    let visits: Vec<Visit> =
        ColorWalk::new(function).filter(|it| it.is_new).take(MAX_STEPS).collect();
    let arrivals: FxHashMap<_, _> =
        visits.iter().map(|it| ((it.block, it.color), it.via)).collect();
    let (mut marks, mut rows) = (Vec::new(), Vec::new());
    let colors = visits.iter().filter(|it| it.block == block).map(|it| it.color);
    let is_reached = colors.clone().next().is_some();
    for color in colors.filter(|it| so_far.colors(block).contains(it)).take(MAX_PATHS) {
        let mut path = Vec::new();
        let mut at = (block, color);
        while let Some((edge, from_color)) =
            arrivals.get(&at).copied().flatten().filter(|_| at.0 != color)
        {
            path.push(edge);
            at = (edge.from, from_color);
        }
        path.reverse();
        let on_path = path.iter().flat_map(|edge| {
            [Mark::new(*edge, Tone::Evidence), Mark::new(edge.from, Tone::Evidence)]
        });
        marks.extend(on_path);
        rows.push(Row::new([describe_path(function, color, &path)]).about(color));
    }
    if rows.is_empty() {
        rows.push(Row::new([match (is_reached, so_far.colors(block)) {
            (true, _) => "No colour has reached it yet.",
            (false, []) => "No path from the entry reaches it, so it has no colour.",
            (false, _) => {
                "The pass has given it this colour, but no path from the entry reaches it."
            }
        }]));
    }
    let table =
        Table::new(format!("Why {} has this colour", function.show_block(block)), &[], rows);
    Annotations { marks, tables: vec![table], ..Annotations::default() }
}

fn describe_path(function: &Function, color: BlockId, path: &[Edge]) -> String {
    let funclet = prose::funclet(function, color);
    let is_catchret = |edge: &&Edge| {
        function.block(edge.from).terminator().is_some_and(|inst| inst.opcode == Opcode::CatchRet)
    };
    match (path, path.iter().rfind(is_catchret)) {
        ([], _) if function.entry() == Some(color) => {
            "It is the entry, where the function body starts.".into()
        }
        ([], _) => "It starts with a pad, so it heads a funclet of its own.".into(),
        (_, Some(edge)) => format!(
            "It belongs to {funclet}, to which the catchret in {} returns.",
            function.show_block(edge.from)
        ),
        (_, None) => format!(
            "It belongs to {funclet}, which reaches it through {} without entering another pad.",
            prose::blocks(function, path.iter().map(|edge| edge.from))
        ),
    }
}
