//! A function, with what the interpreter works out about it once for all runs.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use cfgscope_compare::hash;
use cfgscope_ir::{
    Access, AtomicOrdering, AttachmentKind, Attribute, Flags, Function, Inst, MemoryLocation, Name,
    Opcode, Operand, Position, Type, Value, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::datum::Address;
use super::effects::Effects;
use super::floats;
use super::program::Program;
use super::promise::Promise;
use super::wave::{Order, Role};

/// The attachments that rule out some aliasing, or some writes by callees.
const SCOPES: [&str; 5] =
    ["!noalias", "!invariant.", "@llvm.invariant.", "!llvm.access.group", "!llvm.mem.parallel"];

pub(super) struct Code {
    pub function: Function,
    /// Every constant that the function compares against.
    pub favorites: Vec<Favorite>,
    pub result: Promise,
    pub never_returns: bool,
    pub is_null_valid: bool,
    /// Whether its callees may write to any memory, going by its own attributes.
    pub may_write: bool,
    /// Whether it makes promises about memory that are not modelled.
    pub has_scopes: bool,
    /// The fast-math flags that its attributes put on every operation.
    fast_math: Flags,
    by_value: FxHashMap<ValueId, Vec<Favorite>>,
    cleanups: FxHashSet<ValueId>,
    facts: Vec<OnceCell<Box<Facts>>>,
    order: OnceCell<Order>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Favorite {
    Int(i128),
    Float(f64),
    Address(Address),
    Null,
}

/// What an instruction's text says beyond its operands.
pub(super) struct Facts {
    pub flags: Flags,
    /// About what a load gives.
    pub promise: Promise,
    /// `None` for `unordered` too, which is optimized like a plain access.
    pub ordering: Option<AtomicOrdering>,
    pub align: u64,
    /// Stands for its `!tbaa`.
    pub type_tag: Option<u64>,
    /// Whether it says that what it reads does not change.
    pub is_invariant: bool,
    pub role: Role,
    /// Those of a call, with the function that it last called.
    effects: RefCell<Option<(Option<Name>, Rc<Effects>)>>,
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
        let facts = std::iter::repeat_with(OnceCell::new).take(function.value_id_limit()).collect();
        let cleanups =
            insts().filter(|it| it.opcode == Opcode::CleanupPad).map(|it| it.id).collect();
        let (module, header) = (function.module(), function.header());
        let attributes = module.header_attributes(header, Position::Function);
        let text = module.source().get(function.global().span.range()).unwrap_or_default();
        let is_on = |(key, _): &(&str, Flags)| attributes.string(key) == Some("true");
        let fast_math = [
            ("no-nans-fp-math", Flags::NNAN),
            ("no-infs-fp-math", Flags::NINF),
            ("no-signed-zeros-fp-math", Flags::NSZ),
            ("unsafe-fp-math", Flags::REASSOC),
        ];
        let writes = |location| attributes.memory().at(location).contains(Access::WRITE);
        Self {
            result: Promise::of(module.header_attributes(header, Position::Result)),
            never_returns: attributes.has(Attribute::NoReturn),
            is_null_valid: attributes.has(Attribute::NullPointerIsValid),
            may_write: writes(MemoryLocation::Other) && writes(MemoryLocation::Arguments),
            has_scopes: SCOPES.iter().any(|scope| text.contains(scope)),
            fast_math: fast_math.into_iter().filter(is_on).map(|(_, flag)| flag).collect(),
            function,
            favorites,
            by_value,
            cleanups,
            facts,
            order: OnceCell::new(),
        }
    }

    pub(super) fn order(&self) -> &Order {
        self.order.get_or_init(|| Order::of(&self.function))
    }

    /// Whether there may be an object at address 0, for pointers of this type.
    pub(super) fn allows_null(&self, pointer: &Type) -> bool {
        self.is_null_valid || pointer.scalar().address_space() != Some(0)
    }

    pub(super) fn is_cleanup(&self, pad: ValueId) -> bool {
        self.cleanups.contains(&pad)
    }

    pub(super) fn favorites_of(&self, id: ValueId) -> &[Favorite] {
        self.by_value.get(&id).map_or(&[], Vec::as_slice)
    }

    pub(super) fn facts(&self, inst: &Inst, program: &Program<'_>) -> &Facts {
        self.facts[inst.id.index()].get_or_init(|| {
            let mut promise = Promise::attached(inst, program.module());
            if program.premises.presumed.is_some()
                && inst.attachment(AttachmentKind::Range).is_some()
            {
                promise.presume_tame(&inst.ty);
            }
            let is_float = |ty: &Type| matches!(ty.scalar(), Type::Float(_));
            let computes = is_float(&inst.ty) || inst.opcode == Opcode::FCmp;
            Box::new(Facts {
                flags: inst.flags() | if computes { self.fast_math } else { Flags::empty() },
                promise,
                ordering: inst.ordering().filter(|it| *it != AtomicOrdering::Unordered),
                align: inst.alignment().unwrap_or(1),
                type_tag: inst.attachment(AttachmentKind::Tbaa).map(|it| hash(it.to_string())),
                is_invariant: inst.attachments().any(|it| it.name.starts_with("invariant.")),
                role: program
                    .premises
                    .kernel
                    .as_ref()
                    .map_or(Role::None, |_| Role::of(inst, program.module())),
                effects: RefCell::default(),
            })
        })
    }

    /// A call through a pointer has the effects of the function that it turns out to call.
    pub(super) fn effects(
        &self,
        call: &Inst,
        callee: Option<&Name>,
        program: &Program<'_>,
    ) -> Rc<Effects> {
        let mut last = self.facts(call, program).effects.borrow_mut();
        last.take_if(|(name, _)| name.as_ref() != callee);
        let modules = program.vocabularies.map(|vocabulary| &**vocabulary.module());
        let work_out =
            || (callee.cloned(), Rc::new(Effects::of(call, callee, modules, program.premises)));
        last.get_or_insert_with(work_out).1.clone()
    }
}
