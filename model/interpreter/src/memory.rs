//! Memory, byte by byte: locals, globals, and the objects that invented pointers lead to.

use std::rc::Rc;

use cfgscope_analysis::DataLayout;
use cfgscope_ir::{Name, Type};

use super::aggregates::Aggregates;
use super::datum::{Address, Datum, ObjectId};
use super::machine::Machine;
use super::record::{Deed, End, StoreMade};
use super::world::Wish;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Byte {
    Bits {
        value: u8,
        undef: u8,
    },
    /// Carries the whole address, which may be wider than the target's pointers.
    OfAddress {
        address: Address,
        value: u8,
    },
    Poison,
}

pub(super) struct Local {
    pub name: Option<Name>,
    pub size: u64,
    /// Where in the world's memory its first byte is, once a callee has initialized it.
    pub filled_from: Option<u64>,
}

/// What a read finds where this run has not written.
enum Backing {
    Undefined,
    /// An initializer, and the offset into it.
    Image(Rc<[Byte]>, usize),
    /// The world's memory, from this key on.
    World(u64),
}

impl Byte {
    const UNDEF: Self = Self::Bits { value: 0, undef: 0xff };

    pub(super) fn of(value: u8) -> Self {
        Self::Bits { value, undef: 0 }
    }

    fn datum(self) -> Datum {
        match self {
            Self::Bits { value, undef } => Datum::partial(value.into(), undef.into(), 8),
            Self::OfAddress { value, .. } => Datum::int(value.into(), 8),
            Self::Poison => Datum::Poison,
        }
    }

    pub(super) fn allows(self, later: Self) -> bool {
        let is_local =
            |byte| matches!(byte, Self::OfAddress { address, .. } if address.object().is_local());
        is_local(self) || self.datum().allows(&later.datum())
    }
}

pub(super) fn encode(layout: &DataLayout<'_>, ty: &Type, scalar: &Datum) -> Vec<Byte> {
    let address = scalar.address().filter(|_| ty.is_pointer() || scalar.is_local());
    let byte = |index: u64| {
        let part = |bits: u128| bits.checked_shr(8 * index as u32).unwrap_or(0) as u8;
        match (scalar, address) {
            (Datum::Bits { value, .. }, Some(address)) => {
                Byte::OfAddress { address, value: part(*value) }
            }
            (Datum::Bits { value, undef }, None) => {
                Byte::Bits { value: part(*value), undef: part(*undef) }
            }
            _ => Byte::Poison,
        }
    };
    let indices = 0..layout.scalar_size(ty);
    if layout.is_big_endian {
        indices.rev().map(byte).collect()
    } else {
        indices.map(byte).collect()
    }
}

fn decode(layout: &DataLayout<'_>, ty: &Type, mut bytes: Vec<Byte>) -> Datum {
    let source = |byte: &Byte| {
        if let Byte::OfAddress { address, .. } = byte { Some(*address) } else { None }
    };
    if let Some(address) = bytes.first().and_then(source)
        && ty.is_pointer()
        && bytes.iter().all(|byte| source(byte) == Some(address))
    {
        return address.into();
    }
    if !layout.is_big_endian {
        bytes.reverse();
    }
    let append = |(high, high_undef): (u128, u128), byte: Byte| match byte.datum() {
        Datum::Bits { value, undef } => Some((high << 8 | value, high_undef << 8 | undef)),
        _ => None,
    };
    let bits = bytes.into_iter().try_fold((0, 0), append);
    bits.map_or(Datum::Poison, |(value, undef)| Datum::partial(value, undef, layout.width(ty)))
}

impl Machine<'_> {
    pub(super) fn allocate(&mut self, name: Option<Name>, size: u64) -> Address {
        self.locals.push(Local { name, size, filled_from: None });
        ObjectId::local(self.locals.len() - 1).start()
    }

    /// The size of an object, where it is known.
    pub(super) fn size_of(&self, object: ObjectId) -> Option<u64> {
        match object.local_index() {
            Some(index) => self.locals.get(index).map(|local| local.size),
            None => self.program.symbol(object)?.size,
        }
    }

    /// Lets a callee initialize the local that it was given, if that is what this is.
    pub(super) fn fill(&mut self, pointer: &Datum, key: u64) {
        if let Some(address) = pointer.address()
            && let Some(local) =
                address.object().local_index().and_then(|index| self.locals.get_mut(index))
        {
            local.filled_from.get_or_insert(key.wrapping_sub(address.offset().cast_unsigned()));
        }
    }

    /// Makes a local uninitialized again.
    pub(super) fn clear(&mut self, pointer: &Datum) {
        if let Some(object) = pointer.address().map(Address::object)
            && let Some(local) = object.local_index().and_then(|index| self.locals.get_mut(index))
        {
            local.filled_from = None;
            self.written.remove(&object);
        }
    }

    /// Checks that `size` bytes can be reached through a pointer, and charges fuel for them.
    fn reach(&mut self, pointer: &Datum, size: u64) -> Result<Address, End> {
        self.spend(usize::try_from(size / 16).unwrap_or(usize::MAX))?;
        let address = pointer.address().ok_or(End::Undefined("uses an undefined pointer"))?;
        let object = address.object();
        let fits =
            |limit: u64| u64::try_from(address.offset()).is_ok_and(|start| start + size <= limit);
        let exists =
            || self.world.objects.contains_key(&object) || self.program.symbol(object).is_some();
        match self.size_of(object) {
            Some(limit) if !fits(limit) => Err(End::Undefined("reaches outside an object")),
            None if address.0 < 4096 => Err(End::Undefined("uses a null pointer")),
            None if object != ObjectId::ABSOLUTE && !exists() => {
                Err(End::Undefined("uses a wild pointer"))
            }
            _ => Ok(address),
        }
    }

    fn backing(&self, address: Address) -> Backing {
        let offset = address.offset().cast_unsigned();
        if let Some(local) = address.object().local_index().and_then(|index| self.locals.get(index))
        {
            return local
                .filled_from
                .map_or(Backing::Undefined, |key| Backing::World(key.wrapping_add(offset)));
        }
        let symbol = self.program.symbol(address.object());
        let is_fresh = |is_settled| is_settled || self.world.inputs.seed.is_multiple_of(2);
        let image = symbol
            .filter(|it| is_fresh(it.is_settled))
            .and_then(|it| self.program.image(it.global?));
        image.map_or(Backing::World(address.0), |image| Backing::Image(image, offset as usize))
    }

    /// The bytes at an address. `None` for one that has yet to be invented.
    fn peek(&self, address: Address, backing: &Backing, size: u64) -> Vec<Option<Byte>> {
        let written = self.written.get(&address.object());
        let byte = |index: u64| match (written.and_then(|it| it.get(&address.plus(index))), backing)
        {
            (Some(byte), _) => Some(*byte),
            (None, Backing::Undefined) => Some(Byte::UNDEF),
            (None, Backing::Image(image, start)) => {
                Some(image.get(start + index as usize).copied().unwrap_or(Byte::of(0)))
            }
            (None, Backing::World(key)) => self.world.memory.get(&key.wrapping_add(index)).copied(),
        };
        (0..size).map(byte).collect()
    }

    /// Reads a scalar's bytes. Those that nobody has seen yet are invented to suit its type.
    fn read(&mut self, address: Address, ty: &Type, wish: Wish<'_>) -> Vec<Byte> {
        let symbol = self.program.symbol(address.object());
        if let Some(symbol) = symbol.filter(|symbol| symbol.may_be_folded) {
            self.guess(&format!("the contents of @{}", symbol.name));
        }
        let (layout, backing) = (&self.program.layout, self.backing(address));
        let mut bytes = self.peek(address, &backing, layout.scalar_size(ty));
        if let (Backing::World(key), true) = (backing, bytes.contains(&None)) {
            let invented = self.world.invent(&mut self.world.rng(key), ty, layout.width(ty), wish);
            for ((byte, new), index) in bytes.iter_mut().zip(encode(layout, ty, &invented)).zip(0..)
            {
                byte.get_or_insert_with(|| {
                    *self.world.memory.entry(key.wrapping_add(index)).or_insert(new)
                });
            }
        }
        bytes.into_iter().flatten().collect()
    }

    fn write(
        &mut self,
        address: Address,
        bytes: Vec<Byte>,
        value: Option<(Type, Datum)>,
    ) -> Result<(), End> {
        if !address.object().is_local() {
            if self.program.symbol(address.object()).is_some_and(|symbol| symbol.is_constant) {
                return Err(End::Undefined("writes to a constant"));
            }
            let old = self.peek(address, &self.backing(address), bytes.len() as u64);
            let bytes = bytes.iter().copied().zip(old).collect();
            self.record(Deed::Store(StoreMade { address, value, bytes }));
        }
        let addresses = (0..).map(|index| address.plus(index));
        self.written.entry(address.object()).or_default().extend(addresses.zip(bytes));
        Ok(())
    }

    pub(super) fn load(
        &mut self,
        pointer: &Datum,
        ty: &Type,
        wish: Wish<'_>,
    ) -> Result<Datum, End> {
        let layout = &self.program.layout;
        self.check_storable(ty)?;
        layout.build(ty, 0, &mut |ty, offset| {
            let address = self.reach(&displaced(pointer, offset), layout.scalar_size(ty))?;
            Ok(decode(layout, ty, self.read(address, ty, wish)))
        })
    }

    pub(super) fn store(&mut self, pointer: &Datum, ty: &Type, datum: &Datum) -> Result<(), End> {
        let (layout, mut scalars) = (&self.program.layout, Vec::new());
        self.check_storable(ty)?;
        layout.scalars(ty, datum, 0, &mut scalars);
        scalars.into_iter().try_for_each(|(ty, offset, datum)| {
            let address = self.reach(&displaced(pointer, offset), layout.scalar_size(&ty))?;
            self.write(address, encode(layout, &ty, &datum), Some((ty, datum)))
        })
    }

    /// Charges for an access, and notes a type whose bytes are not laid out as LLVM has them.
    fn check_storable(&mut self, ty: &Type) -> Result<(), End> {
        let width = self.program.layout.width(ty);
        let has_odd_lanes =
            matches!(ty, Type::Vector { .. }) && (width < 8 || !width.is_power_of_two());
        if width > 128 || has_odd_lanes {
            self.guess(&format!("{ty} in memory"));
        }
        self.spend(self.program.layout.size(ty).min(1 << 20) as usize / 16)
    }

    /// The bytes of a stretch of memory whose types are not known.
    pub(super) fn read_bytes(&mut self, pointer: &Datum, size: u64) -> Result<Vec<Byte>, End> {
        let start = self.reach(pointer, size)?;
        let mut bytes = Vec::new();
        while let left @ 1.. = size - bytes.len() as u64 {
            let address = start.plus(bytes.len() as u64);
            let fits = |ty: &Type| {
                let size = self.program.layout.scalar_size(ty);
                size <= left && address.0.is_multiple_of(size)
            };
            let skipped = usize::from(self.world.rng(address).u8(..3) == 0);
            let ty = [Type::Ptr(0), Type::Int(32)]
                .into_iter()
                .skip(skipped)
                .find(fits)
                .unwrap_or(Type::Int(8));
            bytes.extend(self.read(address, &ty, Wish::default()));
        }
        Ok(bytes)
    }

    pub(super) fn copy(&mut self, to: &Datum, from: &Datum, size: u64) -> Result<(), End> {
        let (address, bytes) = (self.reach(to, size)?, self.read_bytes(from, size)?);
        self.write(address, bytes, None)
    }

    pub(super) fn set(&mut self, to: &Datum, byte: &Datum, size: u64) -> Result<(), End> {
        let address = self.reach(to, size)?;
        self.write(
            address,
            encode(&self.program.layout, &Type::Int(8), byte).repeat(size as usize),
            None,
        )
    }
}

fn displaced(pointer: &Datum, offset: u64) -> Datum {
    pointer.address().map_or(Datum::Poison, |address| address.plus(offset).into())
}
