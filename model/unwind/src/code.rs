//! What is worked out once for a function, however many exceptions are followed through it.

use cfgscope_analysis::{Cfg, Dominators, HandlerKind, Handlers, RuntimeCall, intrinsics};
use cfgscope_ir::{Block, BlockId, Detail, Function, Inst, IntPredicate, Opcode, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many values are searched for the type that a PHI stands for.
const MAX_MERGED: usize = 256;

pub(crate) struct Code<'a> {
    pub function: &'a Function,
    pub handlers: Handlers,
    /// Whether a call into the runtime marks the start of each catch clause.
    pub marks_catches: bool,
    type_ids: FxHashMap<ValueId, &'a Value>,
    phis: FxHashMap<ValueId, &'a Inst>,
    variables: FxHashSet<ValueId>,
    /// For a value, each block that is entered only if it equals another value.
    equalities: FxHashMap<ValueId, Vec<(BlockId, ValueId)>>,
    dominators: Dominators,
}

impl<'a> Code<'a> {
    pub(crate) fn of(function: &'a Function) -> Self {
        let insts = || function.insts().map(|(_, inst)| &**inst);
        let type_id = |inst: &'a Inst| Some((inst.id, tested_type(inst)?));
        let cfg = Cfg::of(function);
        Self {
            function,
            equalities: equalities(function, &cfg),
            dominators: Dominators::of(&cfg),
            handlers: Handlers::of(function),
            marks_catches: insts().any(|it| RuntimeCall::of(it) == Some(RuntimeCall::BeginCatch)),
            type_ids: insts().filter_map(type_id).collect(),
            phis: insts().filter(|it| it.is_phi()).map(|it| (it.id, it)).collect(),
            variables: insts().filter(|it| it.opcode == Opcode::Alloca).map(|it| it.id).collect(),
        }
    }

    pub(crate) fn is_work(&self, inst: &Inst) -> bool {
        match inst.opcode {
            Opcode::Call | Opcode::Invoke => intrinsics::name(inst).is_none(),
            Opcode::Store => self.variable(inst.operand(1)).is_none(),
            opcode => matches!(opcode, Opcode::AtomicRmw | Opcode::CmpXchg),
        }
    }

    /// The type whose selector a value is. An optimiser may merge several such values with PHIs.
    pub(crate) fn type_id(&self, id: ValueId) -> Option<&'a Value> {
        let (mut values, mut next, mut found) = (vec![id], 0, None);
        while let Some(id) = values.get(next).filter(|_| values.len() <= MAX_MERGED).copied() {
            match self.type_ids.get(&id) {
                Some(ty) => (found.get_or_insert(*ty) == ty).then_some(())?,
                None => {
                    for (_, value) in self.phis.get(&id)?.incoming() {
                        let value = value.as_local()?;
                        values.extend((!values.contains(&value)).then_some(value));
                    }
                }
            }
            next += 1;
        }
        found.filter(|_| next == values.len())
    }

    pub(crate) fn variable(&self, address: Option<&Value>) -> Option<ValueId> {
        address?.as_local().filter(|it| self.variables.contains(it))
    }

    pub(crate) fn heads_catch(&self, block: BlockId) -> bool {
        self.handlers.headed_by(block).is_some_and(|it| it.kind == HandlerKind::Catch)
    }

    /// The same for a value from before a pad. Behind a test, an optimiser may use the selector of
    /// an earlier exception in place of the type's.
    pub(crate) fn type_id_at(&self, id: ValueId, pad: BlockId) -> Option<&'a Value> {
        let equal = |id: &ValueId| {
            let mut known = self.equalities.get(id)?.iter();
            known.find(|it| self.dominators.dominates(it.0, pad)).map(|it| it.1)
        };
        std::iter::successors(Some(id), equal).take(MAX_MERGED).find_map(|id| self.type_id(id))
    }
}

/// The type whose selector an instruction asks for.
pub(crate) fn tested_type(inst: &Inst) -> Option<&Value> {
    intrinsics::name(inst).filter(|name| name.starts_with("eh.typeid.for"))?;
    Some(&inst.arguments().first()?.value)
}

fn equalities(function: &Function, cfg: &Cfg) -> FxHashMap<ValueId, Vec<(BlockId, ValueId)>> {
    let mut equalities = FxHashMap::<_, Vec<_>>::default();
    let equality = |block: &Block| {
        let branch = block.terminator().filter(|it| it.opcode == Opcode::Br)?;
        let test = &block.insts[block.position(branch.operand(0)?.as_local()?)?];
        let slot = match test.detail {
            Detail::IntPredicate(IntPredicate::Eq) => 0,
            Detail::IntPredicate(IntPredicate::Ne) => 1,
            _ => return None,
        };
        let to = branch.successors().get(slot).filter(|to| cfg.predecessors(**to).len() == 1)?;
        Some((test.operand(0)?.as_local()?, (*to, test.operand(1)?.as_local()?)))
    };
    for (value, equal) in function.blocks().filter_map(|block| equality(block)) {
        equalities.entry(value).or_default().push(equal);
    }
    equalities
}
