//! Which colour each funclet has.

use std::sync::Arc;

use cfgscope_analysis::funclet_tree;
use cfgscope_diagram::{Chip, Family, Few, Ink, text};
use cfgscope_ir::{Block, BlockId, Function, Inst, Value, ValueId};
use cfgscope_trace::Trace;
use rustc_hash::FxHashMap;

/// A header names no more funclets than this.
const CHIP_LIMIT: usize = 4;
const NAME_LIMIT: usize = 20;

/// The pads of a whole trace, numbered once so that each keeps its colour. The body is number 0.
#[derive(Clone, Default)]
pub(super) struct Palette(FxHashMap<BlockId, usize>);

impl Palette {
    pub(super) fn of(trace: &Trace) -> Self {
        let mut palette = Self::default();
        for funclet in [trace.input(), trace.output()].into_iter().flat_map(funclet_tree) {
            if funclet.opcode.is_some() {
                palette.number(funclet.head);
            }
        }
        palette
    }

    fn number(&mut self, head: BlockId) -> usize {
        let next = self.0.len() + 1;
        *self.0.entry(head).or_insert(next)
    }
}

/// The funclets of one step.
pub(super) struct Funclets {
    pub families: Vec<Family>,
    palette: Palette,
    entry: Option<BlockId>,
    /// Each pad's block and the token that it is within, by its own token.
    pads: FxHashMap<ValueId, (BlockId, Option<Value>)>,
}

impl Funclets {
    /// The candidates include every funclet pad.
    pub(super) fn of<'a>(
        function: &Function,
        candidates: impl Iterator<Item = &'a Arc<Block>>,
        palette: &Palette,
    ) -> Self {
        let family = |head: BlockId, description: &str| Family {
            name: function.block(head).name.raw().into_owned(),
            description: description.to_owned(),
        };
        let entry = function.entry();
        let mut families: Vec<Family> =
            entry.map(|entry| family(entry, "function body")).into_iter().collect();
        let (mut palette, mut pads) = (palette.clone(), FxHashMap::default());
        for block in candidates.filter(|block| Some(block.id) != entry) {
            if let Some(pad) = block.pad().filter(|pad| pad.opcode.is_funclet_pad()) {
                let number = palette.number(block.id);
                families.resize(families.len().max(number + 1), Family::default());
                families[number] = family(block.id, pad.opcode.word());
                pads.insert(pad.id, (block.id, pad.operand(0).cloned()));
            }
        }
        Self { families, palette, entry, pads }
    }

    pub(super) fn number(&self, head: BlockId) -> Option<usize> {
        let pad = || self.palette.0.get(&head).copied();
        let number = if self.entry == Some(head) { 0 } else { pad()? };
        self.families
            .get(number)
            .is_some_and(|family| !family.description.is_empty())
            .then_some(number)
    }

    pub(super) fn numbers(&self, heads: &[BlockId]) -> Few<usize> {
        let mut numbers: Few<_> = heads.iter().filter_map(|&head| self.number(head)).collect();
        numbers.sort_unstable();
        numbers
    }

    /// A chip to name each, unless the body is the only funclet that there is.
    pub(super) fn chips(&self, numbers: &[usize]) -> Few<Chip> {
        if self.pads.is_empty() {
            return Few::new();
        }
        let named = if numbers.len() > CHIP_LIMIT { CHIP_LIMIT - 1 } else { numbers.len() };
        let chip = |&number: &usize| {
            Chip::new(&text::shorten(&self.families[number].name, NAME_LIMIT), Ink::Family(number))
        };
        let rest = (named < numbers.len())
            .then(|| Chip::new(&format!("+{}", numbers.len() - named), Ink::Plain));
        numbers[..named].iter().map(chip).chain(rest).collect()
    }

    /// The funclet that a catchret returns to: the one around its catchswitch.
    pub(super) fn returned_to(&self, catchret: &Inst) -> Option<usize> {
        let pad = |token: &Value| self.pads.get(&token.as_local()?);
        let catchswitch = pad(catchret.operand(0)?)?.1.as_ref()?;
        match pad(catchswitch)?.1.as_ref()? {
            Value::None => Some(0),
            parent => self.number(pad(parent)?.0),
        }
    }
}
