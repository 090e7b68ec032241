//! Which uses of values are in order, and what can stand in for a value.

use std::sync::Arc;

use cfgscope_analysis::{Cfg, Dominators, intrinsics};
use cfgscope_ir::{
    BlockId, Constant, ConstantKind, FloatType, Function, Inst, Opcode, Type, Value, ValueId,
};

/// Where each value of a function is defined.
pub(crate) struct Definitions<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    places: Vec<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Nowhere,
    Parameter,
    At(BlockId, usize),
}

impl<'a> Definitions<'a> {
    /// `parameters` are those that the function is about to gain.
    pub(crate) fn of(function: &'a Function, parameters: impl Iterator<Item = ValueId>) -> Self {
        let mut places = vec![Place::Nowhere; function.value_id_limit()];
        for id in function.params().iter().map(|it| it.id).chain(parameters) {
            places[id.index()] = Place::Parameter;
        }
        for block in function.blocks() {
            for (position, inst) in block.insts.iter().enumerate() {
                places[inst.id.index()] = Place::At(block.id, position);
            }
        }
        let cfg = Cfg::of(function);
        Self { function, dominators: Dominators::of(&cfg), cfg, places }
    }

    pub(crate) fn has(&self, value: ValueId) -> bool {
        self.places.get(value.index()).is_some_and(|place| *place != Place::Nowhere)
    }

    pub(crate) fn inst(&self, value: ValueId) -> Option<&'a Inst> {
        let Place::At(block, position) = *self.places.get(value.index())? else { return None };
        Some(&self.function.block(block).insts[position])
    }

    pub(crate) fn is_reachable(&self, block: BlockId) -> bool {
        self.dominators.is_reachable(block)
    }

    /// Whether `value` may be the operand with this index of `user`, an instruction of the function.
    pub(crate) fn reaches(&self, value: ValueId, user: &Inst, index: usize) -> bool {
        let (Some(&Place::At(home, defined)), Some(&Place::At(block, position))) =
            (self.places.get(value.index()), self.places.get(user.id.index()))
        else {
            return self.has(value);
        };
        let from = user.targets.get(index).filter(|_| user.is_phi());
        let (at, position) = from.map_or((block, position), |from| (*from, usize::MAX));
        if user.operands[index].is_debug() || !self.function.contains(at) || !self.is_reachable(at)
        {
            return true;
        }
        let definition = &self.function.block(home).insts[defined];
        match (definition.opcode, definition.targets.first()) {
            // The result exists only along the normal edge.
            (Opcode::Invoke, Some(&normal)) if self.function.contains(normal) => {
                let mut others = self.cfg.predecessors(normal).iter().filter(|it| **it != home);
                (from == Some(&home) && block == normal)
                    || (self.dominates(normal, at) && others.all(|it| self.dominates(normal, *it)))
            }
            _ if home == at => defined < position,
            _ => self.dominates(home, at),
        }
    }

    fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        !self.is_reachable(b) || (self.is_reachable(a) && self.dominators.dominates(a, b))
    }

    /// Whether nothing else can stand in for an operand, by the rules of an intrinsic or a bundle.
    pub(crate) fn is_pinned(&self, user: &Inst, value: &Value) -> bool {
        let is_free = |id| self.inst(id).is_none_or(|inst| inst.opcode != Opcode::Alloca);
        intrinsics::name(user).is_some()
            && !user.callee_name().is_some_and(|name| name.as_str().starts_with("llvm.mem"))
            && !value.as_local().is_some_and(is_free)
    }
}

/// The plainest constant of a type, if it has any.
pub(crate) fn zero(ty: &Type) -> Option<Value> {
    Some(match ty {
        Type::Int(_) => Value::Int(0),
        Type::Ptr(_) | Type::TypedPtr(..) => Value::Null,
        Type::Float(FloatType::Float | FloatType::Double) => {
            let (text, kind) = ("0.0".into(), ConstantKind::Literal);
            Value::Constant(Arc::new(Constant { text, kind, operands: Vec::new() }))
        }
        Type::Float(_) | Type::Vector { .. } => Value::Zero,
        Type::Array(..) | Type::Struct { .. } | Type::Named(_) => Value::Zero,
        _ => return None,
    })
}
