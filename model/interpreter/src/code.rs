//! A function, with what the interpreter works out about it once for all runs.

use std::cell::OnceCell;

use cfgscope_compare::Vocabulary;
use cfgscope_ir::{Flags, Function, Inst, Opcode, Operand, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::datum::Address;
use super::effects::{Effects, Promise};
use super::floats;

pub(super) struct Code {
    pub function: Function,
    /// Every constant that the function compares against.
    pub favorites: Vec<Favorite>,
    by_value: FxHashMap<ValueId, Vec<Favorite>>,
    cleanups: FxHashSet<ValueId>,
    traits: Vec<OnceCell<Box<Traits>>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Favorite {
    Int(i128),
    Float(f64),
    Address(Address),
    Null,
}

/// What an instruction's text says beyond its operands.
#[derive(Default)]
pub(super) struct Traits {
    pub flags: Flags,
    /// For a load, only the result's promise is set.
    pub effects: Effects,
}

impl Code {
    pub(super) fn new(function: Function, address: impl Fn(&Value) -> Option<Address>) -> Self {
        let favorite = |operand: &Operand| match &operand.value {
            Value::Int(number) => Some(Favorite::Int(*number)),
            Value::Null => Some(Favorite::Null),
            Value::Constant(it) => {
                floats::decode(it.float_bits(&operand.ty)?, &operand.ty).map(Favorite::Float)
            }
            other => address(other).map(Favorite::Address),
        };
        let insts = || function.insts().map(|(_, inst)| inst);
        let conversions =
            insts().filter(|inst| inst.opcode.is_cast() || inst.opcode == Opcode::Freeze);
        let sources: FxHashMap<_, _> =
            conversions.filter_map(|it| Some((it.id, it.locals().next()?))).collect();
        let (mut favorites, mut by_value) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for inst in
            insts().filter(|it| matches!(it.opcode, Opcode::ICmp | Opcode::FCmp | Opcode::Switch))
        {
            let constants: Vec<_> = inst.operands.iter().filter_map(favorite).collect();
            for id in
                std::iter::successors(inst.locals().next(), |id| sources.get(id).copied()).take(4)
            {
                by_value.entry(id).or_default().extend(&constants);
            }
            favorites.extend(constants);
        }
        let traits =
            std::iter::repeat_with(OnceCell::new).take(function.value_id_limit()).collect();
        let cleanups =
            insts().filter(|it| it.opcode == Opcode::CleanupPad).map(|it| it.id).collect();
        Self { function, favorites, by_value, cleanups, traits }
    }

    pub(super) fn is_cleanup(&self, pad: ValueId) -> bool {
        self.cleanups.contains(&pad)
    }

    pub(super) fn favorites_of(&self, id: ValueId) -> &[Favorite] {
        self.by_value.get(&id).map_or(&[], Vec::as_slice)
    }

    pub(super) fn traits(&self, inst: &Inst, vocabularies: [&Vocabulary; 2]) -> &Traits {
        self.traits[inst.id.index()].get_or_init(|| {
            let modules = vocabularies.map(|vocabulary| &**vocabulary.module());
            let effects = match inst.opcode {
                _ if inst.call().is_some() => Effects::of(inst, modules),
                Opcode::Load => {
                    Effects { result: Promise::of_load(inst, modules[0]), ..Effects::default() }
                }
                _ => Effects::default(),
            };
            Box::new(Traits { flags: inst.flags(), effects })
        })
    }
}
