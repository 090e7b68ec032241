//! Pairs arguments and instructions, once the blocks are paired.

use cfgscope_ir::{BlockId, Inst, Name, Opcode, Origin, ValueId};

use super::hash;
use super::pairs::{Matching, Pairs, Ties};
use super::side::{Side, body, code};

/// One side's instructions, with the stretch of code that each lies in.
struct Listing<'a> {
    side: &'a Side<'a>,
    /// By block: the later block of the pair whose stretch it is in.
    stretches: Vec<Option<BlockId>>,
    /// By value: a hash of its operands, its users and their stretches.
    contexts: Vec<u64>,
    insts: Vec<(Option<BlockId>, &'a Inst)>,
}

/// A stretch is a paired block, with the unpaired ones that run straight on from it or into it.
/// So the instructions of a block that was split or merged are still looked for together.
pub(super) fn stretches(
    side: &Side<'_>,
    pair_of: impl Fn(BlockId) -> Option<BlockId>,
) -> Vec<Option<BlockId>> {
    let cfg = &side.cfg;
    let mut stretches = vec![None; cfg.id_limit()];
    cfg.blocks().iter().for_each(|block| stretches[block.index()] = pair_of(*block));
    let only = |blocks: &[BlockId]| if let [only] = blocks { Some(*only) } else { None };
    let next = |block| only(cfg.successors(block)).filter(|it| cfg.predecessors(*it).len() == 1);
    let previous =
        |block| only(cfg.predecessors(block)).filter(|it| cfg.successors(*it).len() == 1);
    for step in [&next as &dyn Fn(BlockId) -> Option<BlockId>, &previous] {
        for (mut block, pair) in cfg.blocks().iter().filter_map(|it| Some((*it, pair_of(*it)?))) {
            while let Some(free) = step(block).filter(|it| stretches[it.index()].is_none()) {
                stretches[free.index()] = Some(pair);
                block = free;
            }
        }
    }
    stretches
}

impl<'a> Listing<'a> {
    fn new(side: &'a Side<'a>, pair_of: impl Fn(BlockId) -> Option<BlockId>) -> Self {
        let stretches = stretches(side, pair_of);
        let mut insts = Vec::new();
        for block in side.function.blocks() {
            let stretch = stretches[block.id.index()];
            insts.extend(code(block).filter(|inst| !is_jump(inst)).map(|inst| (stretch, inst)));
        }
        // Both sides then list their stretches in the same order, whatever their layouts.
        insts.sort_by_key(|(stretch, _)| *stretch);
        let contexts = side.refine(|block| hash(stretches[block.index()]), true);
        Self { side, stretches, contexts, insts }
    }

    /// Keys that only match within one stretch.
    fn near(&self, key: impl Fn(&Self, &Inst) -> u64) -> Vec<(ValueId, u64)> {
        let placed = self.insts.iter().filter(|(stretch, _)| stretch.is_some());
        placed.map(|(stretch, inst)| (inst.id, hash((stretch, key(self, inst))))).collect()
    }

    fn anywhere(&self, key: impl Fn(&Side<'_>, &Inst) -> Option<u64>) -> Vec<(ValueId, u64)> {
        self.insts.iter().filter_map(|(_, inst)| Some((inst.id, key(self.side, inst)?))).collect()
    }

    /// Whether a block is the last of its stretch.
    fn ends_stretch(&self, block: BlockId) -> bool {
        let cfg = &self.side.cfg;
        let runs_on = |next: &BlockId| {
            self.stretches[next.index()] == self.stretches[block.index()]
                && cfg.predecessors(*next).len() == 1
        };
        !cfg.successors(block).iter().any(runs_on)
    }

    fn debug_records(&self) -> impl Iterator<Item = (ValueId, u64)> {
        let records = self.side.function.insts().filter(|(_, inst)| inst.is_debug());
        records.map(|(block, inst)| {
            let subject = inst.locals().next().map(|id| self.side.expression(id));
            (inst.id, hash((self.stretches[block.index()], subject)))
        })
    }
}

/// All jumps look alike, so they are paired last, by the code around them.
fn is_jump(inst: &Inst) -> bool {
    inst.opcode == Opcode::Br && inst.operands.is_empty()
}

fn name(side: &Side<'_>, id: ValueId) -> Option<u64> {
    side.function.value(id).name.as_ref().filter(|name| matches!(name, Name::Named(_))).map(hash)
}

pub(super) fn pair(
    before: &Side<'_>,
    after: &Side<'_>,
    blocks: Pairs<BlockId>,
    trusts_names: bool,
) -> Matching {
    type Key = fn(&Listing<'_>, &Inst) -> u64;
    let context: Key = |it, inst| it.contexts[inst.id.index()];
    let expression: Key = |it, inst| it.side.expression(inst.id);
    let shape: Key = |it, inst| it.side.print(inst.id).shape;
    let kind: Key = |it, inst| it.side.print(inst.id).kind;
    let opcode: Key = |_, inst| hash(inst.opcode);

    let mut values = arguments(before, after);
    let old = Listing::new(before, |block| blocks.after(block));
    let new = Listing::new(after, |block| blocks.before(block).map(|_| block));
    values.join_by_key(old.near(context), new.near(context), Ties::InOrder);
    if trusts_names {
        let [old, new] = [&old, &new].map(|listing| {
            let kinds = listing.near(kind).into_iter();
            kinds.filter_map(|(id, kind)| Some((id, hash((kind, name(listing.side, id)?)))))
        });
        values.join_by_key(old, new, Ties::Skip);
    }
    values.join_by_key(old.near(expression), new.near(expression), Ties::Skip);
    values.join_in_gaps(&old.near(expression), &new.near(expression));
    values.join_in_gaps(&old.near(shape), &new.near(shape));
    values.join_by_key(old.near(shape), new.near(shape), Ties::InOrder);

    // What is left may have moved to another block, or changed where it stands.
    if trusts_names {
        let named = |side: &Side<'_>, inst: &Inst| Some(hash((name(side, inst.id)?, inst.opcode)));
        values.join_by_key(old.anywhere(named), new.anywhere(named), Ties::Skip);
    }
    let movable = |side: &Side<'_>, inst: &Inst| {
        (!inst.is_phi() && !inst.operands.is_empty()).then(|| side.expression(inst.id))
    };
    values.join_by_key(old.anywhere(movable), new.anywhere(movable), Ties::Skip);
    values.join_in_gaps(&old.near(kind), &new.near(kind));
    values.join_in_gaps(&old.near(opcode), &new.near(opcode));
    values.join_by_key(old.near(kind), new.near(kind), Ties::Skip);
    pair_terminators(&old, &new, &blocks, &mut values);
    values.join_by_key(old.debug_records(), new.debug_records(), Ties::InOrder);

    let mut matching = Matching { blocks, values };
    pair_undefined(before, after, &mut matching);
    matching
}

/// After a split or a merge, a terminator stays with the code that came just before it.
fn pair_terminators(
    old: &Listing<'_>,
    new: &Listing<'_>,
    blocks: &Pairs<BlockId>,
    values: &mut Pairs<ValueId>,
) {
    let (before, after) = (old.side, new.side);
    let same_ending = |block: &BlockId| {
        let last = body(before.block(*block)).last()?;
        let heir = after.home(values.after(last.id)?)?;
        let is_together =
            old.stretches[block.index()].is_some_and(|it| new.stretches[heir.index()] == Some(it));
        (is_together && old.ends_stretch(*block) && new.ends_stretch(heir))
            .then_some((*block, heir))
    };
    let endings: Vec<_> = before.cfg.blocks().iter().filter_map(same_ending).collect();
    for (old, new) in endings.into_iter().chain(blocks.iter()) {
        if let Some((old, new)) = before.block(old).terminator().zip(after.block(new).terminator())
            && old.opcode == new.opcode
        {
            values.join(old.id, new.id);
        }
    }
}

/// By position, or by name and then by type if their number has changed.
fn arguments(before: &Side<'_>, after: &Side<'_>) -> Pairs<ValueId> {
    let mut pairs = Pairs::default();
    let (old, new) = (before.function.params(), after.function.params());
    if old.len() == new.len() {
        std::iter::zip(old, new).for_each(|(old, new)| pairs.join(old.id, new.id));
    }
    let [old, new] = [before, after].map(|side| {
        side.function.params().iter().filter_map(|it| Some((it.id, name(side, it.id)?)))
    });
    pairs.join_by_key(old, new, Ties::Skip);
    let [old, new] =
        [before, after].map(|side| side.function.params().iter().map(|it| (it.id, hash(&it.ty))));
    pairs.join_by_key(old, new, Ties::InOrder);
    pairs
}

/// A fragment mentions values and blocks that lie outside it. They are known by where they are used.
fn pair_undefined(before: &Side<'_>, after: &Side<'_>, matching: &mut Matching) {
    let is_outside = |old: bool, new: bool| {
        if old { new || before.is_fragment } else { new && after.is_fragment }
    };
    let is_undefined =
        |side: &Side<'_>, id| matches!(side.function.value(id).origin, Origin::Undefined(_));
    let insts =
        matching.values.iter().filter_map(|(old, new)| before.inst(old).zip(after.inst(new)));
    for (old, new) in insts.collect::<Vec<_>>() {
        for (old, new) in std::iter::zip(&old.operands, &new.operands) {
            if let Some((old, new)) = old.value.as_local().zip(new.value.as_local())
                && is_outside(is_undefined(before, old), is_undefined(after, new))
            {
                matching.values.join(old, new);
            }
        }
        for (old, new) in std::iter::zip(&old.targets, &new.targets) {
            if is_outside(!before.function.contains(*old), !after.function.contains(*new)) {
                matching.blocks.join(*old, *new);
            }
        }
    }
}
