//! The colour, the name and the symbol of each funclet of Machine IR.

use std::collections::BTreeMap;
use std::sync::Arc;

use cfgscope_analysis::Handlers;
use cfgscope_annotations::{Row, Table, Tone};
use cfgscope_diagram::{Chip, Diagram, Family, Ink};
use cfgscope_ir::{BlockId, Function, Opcode};
use cfgscope_machine::{self as machine, Block, Version};
use rustc_hash::FxHashMap;

use crate::Scene;

/// The IR that machine blocks came from.
pub(super) struct IrFunction {
    pub(super) function: Function,
    handlers: Arc<Handlers>,
    blocks: FxHashMap<String, BlockId>,
    /// Each handler's colour in the pictures of the IR, by its head.
    families: FxHashMap<BlockId, usize>,
}

impl IrFunction {
    /// `None` if the blocks belie it, as when a log's last IR is from before a pass that renumbered them.
    pub(super) fn fitting(scene: &Scene, machine: &machine::Function) -> Option<Self> {
        let (step, function) = (scene.trace().last_index(), scene.trace().output().clone());
        let families = scene.handler_rows(step).into_iter().filter_map(|row| match row.ink {
            Ink::Family(number) => Some((row.head, number)),
            _ => None,
        });
        let ir = Self {
            blocks: function.blocks().map(|it| (it.name.raw().into_owned(), it.id)).collect(),
            handlers: scene.handlers(step),
            families: families.collect(),
            function,
        };
        let fits = |block: &Block| match ir.origin(block) {
            Some(id) => !block.starts_funclet() || ir.function.block(id).pad().is_some(),
            // A later pass may have added a block with a name, but a number must be there.
            None => block.ir_block.as_ref().is_none_or(|name| name.parse::<u32>().is_err()),
        };
        machine.blocks.iter().all(fits).then_some(ir)
    }

    fn origin(&self, block: &Block) -> Option<BlockId> {
        self.blocks.get(block.ir_block.as_ref()?).copied()
    }

    /// The colour and the name of the handler that a machine block came from.
    fn family(&self, block: &Block) -> Option<(usize, String)> {
        let origin = self.origin(block)?;
        let handler = self.handlers.headed_by(origin).or_else(|| self.handlers.owner(origin))?;
        Some((*self.families.get(&handler.block)?, handler.title(&self.function)))
    }
}

pub(super) struct Colouring<'a> {
    pub(super) families: Vec<Family>,
    /// Each block's position in `families`.
    pub(super) numbers: Vec<usize>,
    /// Each block's funclet, as the position of its first block.
    heads: Vec<usize>,
    blocks: &'a [Block],
    ir: Option<&'a IrFunction>,
}

impl<'a> Colouring<'a> {
    pub(super) fn of(version: &'a Version, ir: Option<&'a IrFunction>) -> Self {
        let (blocks, heads) = (&version.function.blocks[..], version.function.funclets());
        let taken = ir.and_then(|ir| ir.families.values().copied().max()).unwrap_or(0);
        // In the order of their identities, which a new layout does not change.
        let mut funclets = Vec::from_iter((1..blocks.len()).filter(|it| heads[*it] == *it));
        funclets.sort_by_key(|head| version.identities[*head]);
        let spare: FxHashMap<usize, usize> = funclets.into_iter().zip(taken + 1..).collect();

        let body = blocks.first().map(Block::name).unwrap_or_default();
        let mut families = vec![Family { name: body, label: "function body".into() }];
        let mut numbers = Vec::new();
        for (block, &head) in blocks.iter().zip(&heads) {
            // Some handlers, such as landingpads' and `__except` bodies, are no funclets.
            let known = ir.and_then(|ir| ir.family(if head == 0 { block } else { &blocks[head] }));
            let unknown = || Some((*spare.get(&head)?, format!("funclet {}", blocks[head].name())));
            let (number, label) = known.or_else(unknown).unwrap_or_default();
            if number > 0 {
                families.resize(families.len().max(number + 1), Family::default());
                families[number] = Family { name: blocks[head].name(), label };
            }
            numbers.push(number);
        }
        Self { families, numbers, heads, blocks, ir }
    }

    /// It names a block's handler.
    pub(super) fn chip(&self, position: usize) -> Option<Chip> {
        let number = self.numbers[position];
        (number > 0).then(|| Chip::new(&self.families[number].label, Ink::Family(number)))
    }

    /// Lists the funclets in order, with their symbols.
    pub(super) fn show_layout(&self, diagram: &mut Diagram) {
        let mut members: BTreeMap<usize, Vec<&Block>> = BTreeMap::new();
        for (block, head) in self.blocks.iter().zip(&self.heads) {
            members.entry(*head).or_default().push(block);
        }
        if members.len() < 2 {
            return;
        }
        let mut rows = Vec::new();
        for (head, blocks) in members {
            let symbol = self.symbol(&self.blocks[head], &blocks).filter(|_| head > 0);
            diagram.nodes[head]
                .chips
                .extend(symbol.as_ref().map(|it| Chip::new(it, Ink::Tone(Tone::Info))));
            let label = self.families[self.numbers[head]].label.clone();
            rows.push(Row::new([
                self.blocks[head].name(),
                symbol.unwrap_or_default(),
                label,
                blocks.len().to_string(),
            ]));
        }
        let columns = ["start", "symbol", "funclet", "blocks"];
        diagram.tables.push(Table::new("Funclets in layout order", &columns, rows));
    }

    /// The start of it, before the parent's name. `None` if nothing tells a catch from a cleanup.
    fn symbol(&self, head: &Block, members: &[&Block]) -> Option<String> {
        let by_pad = self.ir.and_then(|ir| ir.function.block(ir.origin(head)?).pad());
        let by_return = || {
            members.iter().flat_map(|it| &it.insts).find_map(|inst| match inst.opcode.as_str() {
                "CATCHRET" => Some(true),
                "CLEANUPRET" => Some(false),
                _ => None,
            })
        };
        let is_catch = by_pad.map(|pad| pad.opcode == Opcode::CatchPad).or_else(by_return)?;
        Some(format!("?{}${}", if is_catch { "catch" } else { "dtor" }, head.number))
    }
}
