//! One version's module: its globals, its constants and the functions that a run enters.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use cfgscope_analysis::{DataLayout, Guess};
use cfgscope_compare::{Vocabulary, hash};
use cfgscope_ir::{
    Constant, ConstantKind, Flags, Function, Global, GlobalId, GlobalKind, Linkage, Module, Name,
    Opcode, Operand, Position, Type, Value,
};
use rustc_hash::FxHashMap;

use super::aggregates::Aggregates;
use super::arithmetic;
use super::bytes::{Byte, encode};
use super::code::Code;
use super::datum::{Address, Datum, ObjectId};
use super::premises::Premises;
use super::promise::Promise;
use super::record::End;
use super::world::{Object, Sharing, Traits};

/// The most bytes of an initializer that are laid out.
const MAX_IMAGE: u64 = 1 << 20;
/// Where AMDGPU, NVPTX, SPIR-V and DXIL all keep a group's memory.
const GROUP_ADDRESS_SPACE: u32 = 3;

pub(super) struct Program<'a> {
    pub main: Rc<Code>,
    pub layout: DataLayout<'a>,
    /// Its own, and the other version's.
    pub vocabularies: [&'a Vocabulary; 2],
    pub premises: &'a Premises,
    /// What either version promises of each parameter.
    pub parameters: Vec<Promise>,
    variables: OnceCell<Vec<Address>>,
    addresses: RefCell<FxHashMap<Name, Address>>,
    symbols: RefCell<FxHashMap<ObjectId, Rc<Symbol>>>,
    images: RefCell<FxHashMap<GlobalId, Rc<[Byte]>>>,
    bodies: RefCell<FxHashMap<GlobalId, Option<Rc<Code>>>>,
}

/// A global whose address has been taken.
pub(super) struct Symbol {
    pub name: Name,
    pub object: Object,
    pub global: Option<GlobalId>,
    pub size: Option<u64>,
    pub is_constant: bool,
    /// Whether it is sure to hold its initializer when the function starts, for all LLVM knows.
    pub is_settled: bool,
    /// Whether it is not declared and only one version names it, as when a table is folded or made.
    pub may_be_folded: bool,
    /// Whether a GPU's group shares it, so that threads which are not run may have written to it.
    pub is_group_memory: bool,
}

impl<'a> Program<'a> {
    pub(super) fn new(
        function: &Function,
        [own, other]: [&'a Vocabulary; 2],
        twin: Option<&Function>,
        premises: &'a Premises,
    ) -> Self {
        let parameter = |index| {
            let of = |it: &Function| {
                Promise::of(it.module().header_attributes(it.header(), Position::Parameter(index)))
            };
            of(function).and(&twin.map(of).unwrap_or_default())
        };
        // `opt` adds the target's layout to a module that states none.
        let stated =
            [own, other].map(|it| it.module().data_layout()).into_iter().find(|it| !it.is_empty());
        let mut this = Self {
            main: Rc::new(Code::new(function.clone(), |_| None)),
            layout: DataLayout::new(own.module(), stated.unwrap_or_default(), Guess::Ample),
            vocabularies: [own, other],
            premises,
            parameters: (0..function.params().len()).map(parameter).collect(),
            variables: OnceCell::new(),
            addresses: RefCell::default(),
            symbols: RefCell::default(),
            images: RefCell::default(),
            bodies: RefCell::default(),
        };
        this.main = this.prepare(function.clone());
        this
    }

    pub(super) fn module(&self) -> &'a Module {
        self.vocabularies[0].module()
    }

    fn prepare(&self, function: Function) -> Rc<Code> {
        Rc::new(Code::new(function, |value| value.as_global().map(|name| self.address(name))))
    }

    /// The function to run for a call, unless the call is opaque.
    pub(super) fn body(&self, symbol: &Symbol) -> Option<Rc<Code>> {
        let id = symbol.global.filter(|_| self.premises.entered.contains(&symbol.name))?;
        // What the other version only declares has to be opaque in both.
        let other = self.vocabularies[1].module().global(&symbol.name);
        if other.is_some_and(|global| global.outline().is_none()) {
            return None;
        }
        let parse = || Some(self.prepare(self.vocabularies[0].module().body(id)?));
        self.bodies.borrow_mut().entry(id).or_insert_with(parse).clone()
    }

    fn named_globals(&self) -> impl Iterator<Item = &Name> {
        let operands = self.main.function.insts().flat_map(|(_, inst)| &inst.operands);
        operands.flat_map(|operand| operand.value.nested()).filter_map(Value::as_global)
    }

    /// Makes the globals that this version names known to the other, as a pointer may lead it there.
    pub(super) fn introduce(&self, other: &Self) {
        for name in self.named_globals().filter(|name| !name.as_str().is_empty()) {
            if self.module().global(name).is_some() == other.module().global(name).is_some() {
                other.address(name);
            }
        }
    }

    /// The variables that the function names and that its caller could point to.
    pub(super) fn variables(&self) -> &[Address] {
        self.variables.get_or_init(|| {
            let is_open = |address: &Address| {
                self.symbol(address.object()).is_some_and(|it| it.object.traits.is_exposed())
            };
            let mut addresses: Vec<_> =
                self.named_globals().map(|it| self.address(it)).filter(is_open).collect();
            addresses.sort_unstable();
            addresses.dedup();
            addresses
        })
    }

    pub(super) fn symbol(&self, id: ObjectId) -> Option<Rc<Symbol>> {
        self.symbols.borrow().get(&id).cloned()
    }

    pub(super) fn address(&self, name: &Name) -> Address {
        if let Some(known) = self.addresses.borrow().get(name) {
            return *known;
        }
        let aliasee = |global: &&Global| match &global.kind {
            GlobalKind::Alias(target) => self.module().global(target.value.as_global()?),
            _ => None,
        };
        let global = std::iter::successors(self.module().global(name), aliasee).take(8).last();
        if let Some(address) = global.and_then(|global| self.inner_address(global)) {
            self.addresses.borrow_mut().insert(name.clone(), address);
            return address;
        }
        let symbol = self.describe(global.map_or(name, |it| &it.name), global);
        let id = ObjectId::named(match global.map(|it| (it.linkage, &it.kind)) {
            // Equal strings get merged.
            Some((
                Linkage::Private,
                GlobalKind::Variable { is_constant: true, initializer: Some(it) },
            )) => hash((self.layout.size(&it.ty), self.vocabularies[0].operand(it))),
            _ => self.vocabularies[0].global(&symbol.name),
        });
        self.symbols.borrow_mut().entry(id).or_insert(Rc::new(symbol));
        self.addresses.borrow_mut().insert(name.clone(), id.start());
        id.start()
    }

    /// Where an alias of part of a variable points, as MSVC's vftables do.
    fn inner_address(&self, alias: &Global) -> Option<Address> {
        let GlobalKind::Alias(target) = &alias.kind else { return None };
        let (base, indices) = target.value.as_constant()?.operands.split_first()?;
        // Anything more could lead back to the alias.
        let is_plain = indices.iter().all(|index| matches!(index.value, Value::Int(_)))
            && !matches!(self.module().global(base.value.as_global()?)?.kind, GlobalKind::Alias(_));
        is_plain.then(|| self.constant(&target.value, &target.ty).ok()?.address())?
    }

    fn describe(&self, name: &Name, global: Option<&Global>) -> Symbol {
        let is_local = global.is_some_and(|it| it.linkage.is_local());
        let (is_constant, size) = match global.map(|it| (&it.kind, &it.value_type)) {
            Some((GlobalKind::Variable { is_constant, initializer }, ty)) => {
                (*is_constant, initializer.as_ref().map(|_| self.layout.size(ty)))
            }
            _ => (false, None),
        };
        let twin = self.vocabularies[1].module().global(name);
        let is_kept = twin.zip(global).is_some_and(|(twin, own)| twin.value_type == own.value_type);
        let sharing = match is_local {
            true if is_kept || name.as_str().is_empty() => Sharing::Private,
            true => Sharing::Unseen,
            false => Sharing::Shared,
        };
        let is_variable = |it: &Global| {
            matches!(it.kind, GlobalKind::Variable { is_constant: false, .. })
                && it.address_space == 0
        };
        let is_fixed = !global.is_some_and(is_variable) || !twin.is_some_and(is_variable);
        let object = Object {
            name: format!("@{name}"),
            traits: Traits { sharing, is_fixed, ..Traits::default() },
        };
        let may_be_folded = global.is_none() && !self.vocabularies[1].module().may_name(name);
        // LLVM tracks what is stored to an internal scalar, and splits an aggregate before it does.
        let is_aggregate = global.is_some_and(|it| self.layout.members(&it.value_type).is_some());
        let is_untracked = is_kept && is_aggregate && !is_fixed;
        let is_settled = is_constant || (is_local && !is_untracked);
        let is_of_group = |it: &Global| {
            matches!(it.kind, GlobalKind::Variable { is_constant: false, .. })
                && it.address_space == GROUP_ADDRESS_SPACE
        };
        let is_group_memory = self.premises.kernel.is_some()
            && is_kept
            && global.into_iter().chain(twin).all(is_of_group);
        let (name, global) = (name.clone(), global.map(|it| it.id));
        Symbol {
            name,
            object,
            global,
            size,
            is_constant,
            is_settled,
            may_be_folded,
            is_group_memory,
        }
    }

    /// A global's initializer as bytes. Past its end they are 0.
    pub(super) fn image(&self, id: GlobalId) -> Option<Rc<[Byte]>> {
        let GlobalKind::Variable { initializer: Some(initializer), .. } = &self.module()[id].kind
        else {
            return None;
        };
        let lay_out = || {
            let mut bytes = Vec::new();
            self.lay_out(initializer, 0, &mut bytes);
            bytes.into()
        };
        Some(self.images.borrow_mut().entry(id).or_insert_with(lay_out).clone())
    }

    fn lay_out(&self, operand: &Operand, offset: u64, image: &mut Vec<Byte>) {
        let mut put = |at: u64, bytes: Vec<Byte>| {
            if at < MAX_IMAGE {
                image.resize(at as usize, Byte::of(0));
                image.extend(bytes);
            }
        };
        match (operand.value.as_constant(), self.layout.members(&operand.ty)) {
            _ if operand.value == Value::Zero => {}
            (Some(constant), Some(members)) if constant.kind == ConstantKind::Aggregate => {
                for ((_, at), member) in members.zip(&constant.operands) {
                    self.lay_out(member, offset.saturating_add(at), image);
                }
            }
            (Some(constant), _) if let Some(bytes) = constant.string_bytes() => {
                put(offset, bytes.map(Byte::of).collect());
            }
            _ => {
                let mut scalars = Vec::new();
                if let Ok(datum) = self.constant(&operand.value, &operand.ty) {
                    self.layout.scalars(&operand.ty, &datum, offset, &mut scalars);
                }
                scalars
                    .iter()
                    .for_each(|(ty, at, datum)| put(*at, encode(&self.layout, ty, datum)));
            }
        }
    }

    pub(super) fn constant(&self, value: &Value, ty: &Type) -> Result<Datum, End> {
        let layout = &self.layout;
        match value {
            Value::Int(number) => Ok(Datum::int(number.cast_unsigned(), layout.width(ty))),
            Value::Global(name) => Ok(self.address(name).into()),
            Value::Null | Value::None => Ok(Datum::ZERO),
            Value::Zero => layout.build(ty, 0, &mut |_, _| Ok(Datum::ZERO)),
            Value::Undef => layout.build(ty, 0, &mut |ty, _| Ok(Datum::undef(layout.width(ty)))),
            Value::Poison | Value::Local(_) => layout.build(ty, 0, &mut |_, _| Ok(Datum::Poison)),
            Value::Constant(constant) => self.compound(constant, ty),
        }
    }

    fn compound(&self, constant: &Constant, ty: &Type) -> Result<Datum, End> {
        let operands = constant.operands.iter().map(|it| self.constant(&it.value, &it.ty));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        let width = self.layout.width(ty);
        let modeled = match (&constant.kind, &operands[..]) {
            (ConstantKind::Aggregate, _) => Some(operands.iter().cloned().collect()),
            _ if let Some(bytes) = constant.string_bytes() => {
                Some(bytes.map(|byte| Datum::int(byte.into(), 8)).collect())
            }
            (ConstantKind::Literal, _) => {
                let bits = match self.layout.resolve(ty) {
                    ty @ Type::Float(_) => constant.float_bits(ty),
                    _ => constant.integer_bits(),
                };
                bits.map(|bits| Datum::int(bits, width))
            }
            (ConstantKind::BlockAddress { block, .. }, _) => Some(block_address(block).into()),
            (ConstantKind::ElementPointer(element), [base, indices @ ..]) => {
                let offset =
                    arithmetic::offset(&self.layout, element, &constant.operands[1..], indices);
                base.address().zip(offset).map(|(base, offset)| base.plus(offset as u64).into())
            }
            (ConstantKind::Expression(opcode), [operand])
                if opcode.is_cast() && operand.known().is_some() =>
            {
                let from = self.layout.width(&constant.operands[0].ty);
                Some(arithmetic::resize(*opcode, Flags::default(), operand, from, width))
            }
            (
                ConstantKind::Expression(
                    opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Xor),
                ),
                [a, b],
            ) => arithmetic::binary(*opcode, Flags::default(), a, b, width).ok(),
            (ConstantKind::Other, [only, ..]) => {
                return self.layout.build(ty, 0, &mut |_, _| Ok(only.clone()));
            }
            _ => None,
        };
        let opaque = || {
            let operand = Operand::new(ty.clone(), Value::Constant(constant.clone().into()));
            let bits = self.vocabularies[0].operand(&operand);
            self.layout.build(ty, 0, &mut |_, _| Ok(Datum::int(bits.into(), width)))
        };
        modeled.map_or_else(opaque, Ok)
    }
}

/// Counts as a local's address, since the two versions may name the block differently.
pub(super) fn block_address(block: &Name) -> Address {
    ObjectId::local(usize::MAX).start().plus(hash(block) >> 40)
}
