//! The colour and the name of each handler in one step.

use std::sync::Arc;

use cfgscope_analysis::{Coloring, Handler, HandlerKind, Handlers, SourceLine, funclet_tree};
use cfgscope_diagram::{Chip, Family, Few, Ink, text};
use cfgscope_ir::{Block, BlockId, Function, Inst, Value, ValueId};
use rustc_hash::FxHashMap;

use super::Scene;
use super::palette::{Palette, hue_of, neighbours, next_with_hue, rarest_hue};

/// A header names no more funclets than this.
const CHIP_LIMIT: usize = 4;
const LABEL_LIMIT: usize = 32;
/// Several clauses can share a handler, and each is to be named.
const CLAUSES_LIMIT: usize = 48;
const BLOCK_LIMIT: usize = 16;
const BODY: &str = "body";

/// The function body or a handler, as a row of their tree.
#[derive(Clone, Debug, PartialEq)]
pub struct HandlerRow {
    pub head: BlockId,
    /// The head's name, with its `%`.
    pub block: String,
    /// `None` for the body.
    pub kind: Option<HandlerKind>,
    pub label: String,
    pub depth: usize,
    pub ink: Ink,
    pub source: Option<SourceLine>,
}

/// The funclets of one step or, in a function with landingpads, its handlers.
pub(super) struct Funclets {
    pub families: Vec<Family>,
    pub handlers: Arc<Handlers>,
    numbers: FxHashMap<BlockId, usize>,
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
        let (entry, handlers) = (function.entry(), palette.handlers(function));
        let pads = candidates.filter(|block| Some(block.id) != entry).filter_map(|block| {
            let pad = block.pad().filter(|pad| pad.opcode.is_funclet_pad())?;
            Some((pad.id, (block.id, pad.operand(0).cloned())))
        });
        let pads: FxHashMap<_, _> = pads.collect();
        let numbers = numbers(function, &handlers, palette);
        let name = |block: BlockId| function.block(block).name.raw().into_owned();
        let body = entry.map(|entry| Family { name: name(entry), label: "function body".into() });
        let mut families = Vec::from_iter(body);
        for handler in handlers.all() {
            let number = numbers[&handler.block];
            // To LLVM, a landingpad's code is part of the body.
            let funclet = entry.filter(|_| pads.is_empty()).unwrap_or(handler.block);
            families.resize(families.len().max(number + 1), Family::default());
            families[number] = Family { name: name(funclet), label: title(function, handler) };
        }
        Self { families, handlers, numbers, entry, pads }
    }

    /// The colouring to draw, in which a landingpad's handlers are like funclets.
    pub(super) fn tinted(&self, function: &Function, coloring: Coloring) -> Coloring {
        if !self.pads.is_empty() || self.handlers.all().is_empty() {
            return coloring;
        }
        Coloring::from_pairs(function.block_ids().filter_map(|block| {
            let color = *coloring.colors(block).first()?;
            Some((block, self.handlers.owner(block).map_or(color, |handler| handler.block)))
        }))
    }

    pub(super) fn number(&self, head: BlockId) -> Option<usize> {
        if self.entry == Some(head) { Some(0) } else { self.numbers.get(&head).copied() }
    }

    pub(super) fn numbers(&self, heads: &[BlockId]) -> Few<usize> {
        let mut numbers: Few<_> = heads.iter().filter_map(|&head| self.number(head)).collect();
        numbers.sort_unstable();
        numbers
    }

    /// A chip to name each, unless it is the body alone and there are no funclets.
    pub(super) fn chips(&self, numbers: &[usize]) -> Few<Chip> {
        if self.pads.is_empty() && numbers == [0] {
            return Few::new();
        }
        let named = if numbers.len() > CHIP_LIMIT { CHIP_LIMIT - 1 } else { numbers.len() };
        let chip = |&number: &usize| {
            let label = if number == 0 { BODY } else { &self.families[number].label };
            Chip::new(label, Ink::Family(number))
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

    fn ink(&self, head: BlockId) -> Ink {
        self.number(head).map_or(Ink::Muted, Ink::Family)
    }
}

/// The palette's numbers, and new ones for handlers that only the middle of a trace has.
fn numbers(
    function: &Function,
    handlers: &Handlers,
    palette: &Palette,
) -> FxHashMap<BlockId, usize> {
    let heads = || handlers.all().iter().map(|handler| handler.block);
    let known = heads().filter_map(|head| Some((head, *palette.numbers.get(&head)?)));
    let mut numbers: FxHashMap<_, _> = known.collect();
    if numbers.len() == handlers.all().len() {
        return numbers;
    }
    let mut beside: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
    for [a, b] in neighbours(function, handlers) {
        beside.entry(a).or_default().push(b);
        beside.entry(b).or_default().push(a);
    }
    let mut last = palette.numbers.values().copied().max().unwrap_or(0);
    for head in heads().filter(|head| !palette.numbers.contains_key(head)) {
        let others = beside.get(&head).into_iter().flatten().filter_map(|it| numbers.get(it));
        last = next_with_hue(last, rarest_hue(others.map(|it| hue_of(*it)), last));
        numbers.insert(head, last);
    }
    numbers
}

/// [`Handler::title`], cut so that what tells namesakes apart stays.
fn title(function: &Function, handler: &Handler) -> String {
    let limit = if handler.kind == HandlerKind::Catch { CLAUSES_LIMIT } else { LABEL_LIMIT };
    let label = text::shorten(&handler.label, limit);
    if !handler.has_namesake {
        return label.into_owned();
    }
    // Blocks with long names differ at the end.
    let block: Vec<char> = function.show_block(handler.block).chars().collect();
    let cut = block.len().saturating_sub(BLOCK_LIMIT);
    format!("{label} {}{}", if cut > 0 { "%…" } else { "" }, String::from_iter(&block[cut..]))
}

impl Scene {
    /// A step's handlers. The steps that share a version of the function share them too.
    pub fn handlers(&self, step: usize) -> Arc<Handlers> {
        self.palette.handlers(&self.trace.step(step).function)
    }

    /// The body and then each handler of a step, followed by those within it.
    pub fn handler_rows(&self, step: usize) -> Vec<HandlerRow> {
        let function = &self.trace.step(step).function;
        let funclets = Funclets::of(function, function.blocks(), &self.palette);
        let mut depths: FxHashMap<_, _> =
            funclet_tree(function).into_iter().map(|it| (it.head, it.depth)).collect();
        let body = function.entry().map(|head| {
            let (label, ink) = (BODY.to_owned(), funclets.ink(head));
            HandlerRow {
                head,
                block: function.show_block(head),
                kind: None,
                label,
                depth: 0,
                ink,
                source: None,
            }
        });
        let rows = funclets.handlers.all().iter().map(|handler| {
            let outer = handler.parent.and_then(|parent| depths.get(&parent).copied());
            HandlerRow {
                head: handler.block,
                block: function.show_block(handler.block),
                kind: Some(handler.kind),
                label: handler.label.clone(),
                depth: *depths.entry(handler.block).or_insert(outer.unwrap_or(0) + 1),
                ink: funclets.ink(handler.block),
                source: handler.source.clone(),
            }
        });
        body.into_iter().chain(rows).collect()
    }
}
