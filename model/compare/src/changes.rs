//! Turns a matching into the list of changes.

use std::cell::OnceCell;

use cfgscope_analysis::prose;
use cfgscope_annotations::Subject;
use cfgscope_ir::{
    Block, BlockId, ConstantKind, Edge, Inst, Name, TokenKind, Value, ValueId, tokens,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lineage::{Birth, Lineage};
use super::pairs::Matching;
use super::side::{Side, code};
use super::{Change, ChangeKind, Strictness, edges, hash, unordered};

pub(super) fn list(
    before: &Side<'_>,
    after: &Side<'_>,
    matching: &Matching,
    strictness: Strictness,
) -> Vec<Change> {
    let labels = OnceCell::new();
    let mut lister = Lister { before, after, matching, strictness, labels, changes: Vec::new() };
    let lineage = OnceCell::new();
    let lineage = || lineage.get_or_init(|| Lineage::new(before, after, matching));
    // What a fragment leaves out has neither come nor gone.
    let sees_all_old = !before.is_fragment || after.is_fragment;
    let sees_all_new = !after.is_fragment || before.is_fragment;
    if sees_all_old && sees_all_new {
        lister.header();
    }
    for new in after.function.blocks() {
        match matching.blocks.before(new.id).filter(|old| before.function.contains(*old)) {
            Some(old) => lister.kept_block(before.block(old), new),
            None if sees_all_old => lister.new_block(new, lineage().birth(new)),
            None => {}
        }
    }
    for old in before.function.blocks().filter(|_| sees_all_new) {
        if !matching.blocks.after(old.id).is_some_and(|new| after.function.contains(new)) {
            lister.lost_block(old, lineage().merged_into(old));
        }
    }
    lister.changes
}

struct Lister<'a> {
    before: &'a Side<'a>,
    after: &'a Side<'a>,
    matching: &'a Matching,
    strictness: Strictness,
    /// The later name of each earlier block.
    labels: OnceCell<FxHashMap<&'a Name, &'a Name>>,
    changes: Vec<Change>,
}

impl Lister<'_> {
    fn add<S: Into<Subject>>(
        &mut self,
        kind: ChangeKind,
        block: &Block,
        (before, after): (Option<S>, Option<S>),
        message: String,
    ) {
        let (before, after) = (before.map(Into::into), after.map(Into::into));
        self.changes.push(Change { kind, message, block: Some(block.name.clone()), before, after });
    }

    fn header(&mut self) {
        let (before, after) = (self.before, self.after);
        let is_decorated_alike = self.strictness == Strictness::Lenient
            || before.header.decoration.agrees_with(&after.header.decoration);
        if before.header.shape != after.header.shape || !is_decorated_alike {
            let [old, new] = [before, after].map(|side| {
                side.function.header().text.split_whitespace().collect::<Vec<_>>().join(" ")
            });
            let message = match words(&old).eq(words(&new)) {
                true => {
                    "The function's attributes, or the types that it names, changed.".to_owned()
                }
                false => format!("`{old}` became `{new}`."),
            };
            let kind = ChangeKind::SignatureChanged;
            self.changes.push(Change { kind, message, block: None, before: None, after: None });
        }
        if let Some((old, new)) = before.cfg.entry().zip(after.cfg.entry())
            && self.matching.blocks.after(old) != Some(new)
        {
            let (was, is) = (self.show_old_block(old), after.function.show_block(new));
            let message = format!("The function now starts at {is} instead of {was}.");
            self.add(ChangeKind::EntryChanged, after.block(new), (Some(old), Some(new)), message);
        }
    }

    fn kept_block(&mut self, old: &Block, new: &Block) {
        self.departures(old, new);
        let reordered = self.reordered(old, new);
        for inst in code(new) {
            self.arrival(new, inst, reordered.contains(&inst.id), true);
        }
        // A terminator that moved takes its edges along.
        let values = &self.matching.values;
        let has_left = old.terminator().is_some_and(|inst| values.after(inst.id).is_some());
        let source = self.source_of_terminator(new).or((!has_left).then_some(old.id));
        if let Some(source) = source {
            self.edges(self.before.block(source), new);
        }
    }

    fn source_of_terminator(&self, new: &Block) -> Option<BlockId> {
        self.before.home(self.matching.values.before(new.terminator()?.id)?)
    }

    fn new_block(&mut self, block: &Block, birth: Birth) {
        let (before, after) = (self.before.function, self.after.function);
        let name = after.show_block(block.id);
        let neighbors = |blocks: &[BlockId]| {
            let mut seen = FxHashSet::default();
            prose::blocks(after, blocks.iter().copied().filter(|block| seen.insert(*block)))
        };
        let from = neighbors(self.after.cfg.predecessors(block.id));
        let place = match block.successors() {
            [] => format!("reached from {from}"),
            targets => format!("leading from {from} to {}", neighbors(targets)),
        };
        let (kind, source, message) = match birth {
            Birth::CloneOf(original) => {
                let message =
                    format!("{name} is a clone of {}, {place}.", before.show_block(original));
                (ChangeKind::BlockCloned, Some(original), message)
            }
            Birth::SplitFrom(parent) => {
                let message = format!("{name} was split off {}.", before.show_block(parent));
                (ChangeKind::BlockSplit, Some(parent), message)
            }
            Birth::Flow => {
                (ChangeKind::FlowBlockAdded, None, format!("{name} is a new Flow block, {place}."))
            }
            Birth::New => {
                let size = prose::count(code(block).count(), "instruction");
                (ChangeKind::BlockAdded, None, format!("{name} is a new block of {size}, {place}."))
            }
        };
        self.add(kind, block, (source, Some(block.id)), message);
        code(block)
            .for_each(|inst| self.arrival(block, inst, false, kind == ChangeKind::BlockSplit));
        if let Some(source) = self.source_of_terminator(block) {
            self.edges(self.before.block(source), block);
        }
    }

    fn lost_block(&mut self, block: &Block, merged_into: Option<BlockId>) {
        let name = self.before.function.show_block(block.id);
        let Some(heir) = merged_into else {
            let size = prose::count(code(block).count(), "instruction");
            let message = format!("{name} was removed, with its {size}.");
            return self.add(ChangeKind::BlockRemoved, block, (Some(block.id), None), message);
        };
        let message = format!("{name} was merged into {}.", self.after.function.show_block(heir));
        self.add(ChangeKind::BlockMerged, block, (Some(block.id), Some(heir)), message);
        self.departures(block, self.after.block(heir));
    }

    /// Reports the instructions of `old` that are gone. `named` is what `old` became.
    fn departures(&mut self, old: &Block, named: &Block) {
        for inst in code(old).filter(|inst| self.matching.values.after(inst.id).is_none()) {
            let text = self.before.function.show_inst(inst);
            let message = format!("`{text}` was removed from %{}.", named.name);
            self.add(ChangeKind::InstructionRemoved, named, (Some(inst.id), None), message);
        }
    }

    /// Reports how an instruction of the later version differs from its earlier self.
    fn arrival(&mut self, block: &Block, new: &Inst, is_reordered: bool, reports_new: bool) {
        let (before, after, name) = (self.before.function, self.after.function, &block.name);
        let earlier = self.matching.values.before(new.id);
        let Some((old, home)) =
            earlier.and_then(|id| self.before.inst(id).zip(self.before.home(id)))
        else {
            if reports_new {
                let message = format!("`{}` was added to %{name}.", after.show_inst(new));
                self.add(ChangeKind::InstructionAdded, block, (None, Some(new.id)), message);
            }
            return;
        };
        let subjects = (Some(old.id), Some(new.id));
        if !self.is_same(old, new) {
            let (was, is) = (before.show_inst(old), after.show_inst(new));
            let message = match was == is {
                true => format!(
                    "In %{name}, `{is}` reads the same, but something that it names differs."
                ),
                false => format!("In %{name}, `{was}` became `{is}`."),
            };
            self.add(ChangeKind::InstructionChanged, block, subjects, message);
        }
        let has_moved = self.matching.blocks.after(home) != Some(block.id)
            && !self.is_straight_on(home, block.id);
        if is_reordered || has_moved {
            let text = after.show_inst(new);
            let message = match has_moved {
                true => format!("`{text}` moved from {} to %{name}.", before.show_block(home)),
                false => format!("`{text}` moved within %{name}."),
            };
            self.add(ChangeKind::InstructionMoved, block, subjects, message);
        }
    }

    /// Whether code that went from `old` to `new` only took part in a split or a merge.
    fn is_straight_on(&self, old: BlockId, new: BlockId) -> bool {
        let is_unpaired =
            self.matching.blocks.after(old).is_none() || self.matching.blocks.before(new).is_none();
        let terminator = self.before.block(old).terminator();
        let ends_there =
            terminator.and_then(|inst| self.after.home(self.matching.values.after(inst.id)?));
        is_unpaired
            && (ends_there == Some(new)
                || (ends_there.is_none() && self.matching.blocks.after(old).is_none()))
    }

    /// The fewest instructions whose moving explains the new order.
    fn reordered(&self, old: &Block, new: &Block) -> FxHashSet<ValueId> {
        let has_order = |inst: &&Inst| match self.strictness {
            Strictness::Exact => !inst.is_phi(),
            Strictness::Lenient => inst.call().is_some(),
        };
        let stayed = |id: &ValueId| self.after.home(*id) == Some(new.id);
        let olds = code(old).filter_map(|inst| self.matching.values.after(inst.id)).filter(stayed);
        let positions: FxHashMap<ValueId, usize> = olds.zip(0..).collect();
        let news = code(new)
            .filter(has_order)
            .filter_map(|inst| Some((inst.id, *positions.get(&inst.id)?)));
        out_of_order(&news.collect::<Vec<_>>())
    }

    /// Successors are left to [`Self::edges`].
    fn is_same(&self, old: &Inst, new: &Inst) -> bool {
        let (was, is) = (self.before.print(old.id), self.after.print(new.id));
        let Matching { blocks, values } = self.matching;
        let old_input =
            |index: usize| old.operands[index].value.as_local().map(|id| values.after(id));
        let new_input = |index: usize| new.operands[index].value.as_local().map(Some);
        let indices = 0..old.operands.len();
        let has_same_inputs = || match old.is_phi() {
            true => {
                let olds = indices
                    .clone()
                    .map(|i| hash((blocks.after(old.targets[i]), old_input(i), was.operands[i])));
                let news = indices
                    .clone()
                    .map(|i| hash((Some(new.targets[i]), new_input(i), is.operands[i])));
                unordered(olds) == unordered(news)
            }
            false => indices.clone().all(|index| old_input(index) == new_input(index)),
        };
        was.shape == is.shape
            && old.operands.len() == new.operands.len()
            && has_same_inputs()
            && self.has_same_addresses(old, new)
            && (self.strictness == Strictness::Lenient
                || was.decoration.agrees_with(&is.decoration))
    }

    fn has_same_addresses(&self, old: &Inst, new: &Inst) -> bool {
        let label = |(old, new)| (&self.before.block(old).name, &self.after.block(new).name);
        let labels =
            || self.labels.get_or_init(|| self.matching.blocks.iter().map(label).collect());
        let mut olds: Vec<_> =
            addresses(self.before, old).map(|name| labels().get(name).copied()).collect();
        let mut news: Vec<_> = addresses(self.after, new).map(Some).collect();
        if old.is_phi() {
            olds.sort_unstable();
            news.sort_unstable();
        }
        olds == news
    }

    /// By its new name. If it is gone, its number may be another block's by now.
    fn show_old_block(&self, old: BlockId) -> String {
        let name = self.before.function.show_block(old);
        match (self.matching.blocks.after(old), &self.before.block(old).name) {
            (Some(new), _) => self.after.function.show_block(new),
            (None, Name::Numbered(_)) => format!("the former {name}"),
            (None, Name::Named(_)) => name,
        }
    }

    fn edges(&mut self, old: &Block, new: &Block) {
        let (before, after, name) = (self.before.function, self.after.function, &new.name);
        for (was, is) in edges::compare((before, old), (after, new), &self.matching.blocks) {
            let lost = was.map(|slot| {
                (edges::describe(before, old, slot), self.show_old_block(old.successors()[slot]))
            });
            let found = is.map(|slot| {
                (edges::describe(after, new, slot), after.show_block(new.successors()[slot]))
            });
            let (kind, news) = match (lost, found) {
                (Some((_, was)), Some((edge, is))) => (
                    ChangeKind::EdgeRetargeted,
                    format!("{edge} now leads to {is} instead of {was}"),
                ),
                (Some((edge, to)), None) => {
                    (ChangeKind::EdgeRemoved, format!("{edge} to {to} is gone"))
                }
                (None, Some((edge, to))) => {
                    (ChangeKind::EdgeAdded, format!("{edge} to {to} is new"))
                }
                (None, None) => continue,
            };
            let subjects = (
                was.map(|slot| Edge { from: old.id, slot }),
                is.map(|slot| Edge { from: new.id, slot }),
            );
            self.add(kind, new, subjects, format!("From %{name}, {news}."));
        }
    }
}

/// The blocks of its own function whose addresses an instruction takes.
fn addresses<'a>(side: &'a Side<'_>, inst: &'a Inst) -> impl Iterator<Item = &'a Name> {
    let constants =
        inst.operands.iter().flat_map(|it| it.value.nested()).filter_map(Value::as_constant);
    constants.filter_map(|constant| match &constant.kind {
        ConstantKind::BlockAddress { function, block } if function == side.function.name() => {
            Some(block)
        }
        _ => None,
    })
}

/// The items outside a longest run of rising positions.
fn out_of_order(items: &[(ValueId, usize)]) -> FxHashSet<ValueId> {
    let (mut tails, mut links): (Vec<usize>, Vec<Option<usize>>) = (Vec::new(), Vec::new());
    for (index, (_, position)) in items.iter().enumerate() {
        let length = tails.partition_point(|tail| items[*tail].1 < *position);
        links.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let mut moved: FxHashSet<ValueId> = items.iter().map(|(id, _)| *id).collect();
    for index in std::iter::successors(tails.last().copied(), |index| links[*index]) {
        moved.remove(&items[index].0);
    }
    moved
}

/// A text's tokens, without its spacing and comments.
fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|token| token.kind != TokenKind::Comment).map(|token| &text[token.range()])
}
