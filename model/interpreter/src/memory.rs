//! Memory, byte by byte: locals, globals, and the objects that invented pointers lead to.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use cfgscope_ir::{Name, Type};

use super::aggregates::Aggregates;
use super::bytes::{Byte, decode, encode};
use super::datum::{Address, Datum, ObjectId};
use super::machine::Machine;
use super::record::{Deed, Doubt, End, StoreMade};
use super::world::{Initial, Sharing, Traits, Wish, World};

/// Below this, an address is null or a field of a null pointer.
const NULL_PAGE: u64 = 4096;

pub(super) struct Local {
    pub name: Option<Name>,
    pub size: u64,
    pub initial: Initial,
}

/// What has happened to an object in one run.
#[derive(Default)]
pub(super) struct Contents {
    pub written: BTreeMap<Address, Byte>,
    /// What callees have written, with the latest last. [`Self::written`] is later still.
    pub layers: Vec<Layer>,
    /// Whether a callee has had the chance to initialize it.
    pub is_handed_over: bool,
}

/// A stretch whose bytes are invented when they are first read.
pub(super) struct Layer {
    pub span: Range<Address>,
    /// Where in the world's memory its first byte is.
    pub key: u64,
}

/// What a read finds where nothing in this run has written.
enum Backing {
    Same(Byte),
    Image(Rc<[Byte]>),
    /// The world's memory, with this added to each address.
    World(u64),
}

#[derive(Clone, Copy)]
enum Found {
    Byte(Byte),
    /// A place in the world's memory that nobody has seen yet.
    Unseen(u64),
}

impl Machine<'_, '_> {
    pub(super) fn allocate(&mut self, name: Option<Name>, size: u64, initial: Initial) -> Address {
        self.locals.push(Local { name, size, initial });
        ObjectId::local(self.locals.len() - 1).start()
    }

    /// The size of an object, where it is known.
    pub(super) fn size_of(&self, object: ObjectId) -> Option<u64> {
        match object.local_index() {
            Some(index) => self.locals.get(index).map(|local| local.size),
            None => self.program.symbol(object)?.size,
        }
    }

    /// `None` for a local, and for what is no object at all.
    pub(super) fn traits_of(&self, object: ObjectId) -> Option<Traits> {
        let invented = self.world.objects.get(&object).map(|it| it.traits);
        invented.or_else(|| Some(self.program.symbol(object)?.object.traits))
    }

    pub(super) fn is_uninitialized(&self, object: ObjectId) -> bool {
        let local = object.local_index().and_then(|index| self.locals.get(index));
        local.is_some_and(|local| local.initial == Initial::Undefined)
    }

    /// Has a callee write to a stretch of one object.
    pub(super) fn overwrite(&mut self, span: Range<Address>, key: u64) {
        let contents = self.contents.entry(span.start.object()).or_default();
        contents.written.retain(|address, _| !span.contains(address));
        contents.layers.retain(|old| old.span.start < span.start || span.end < old.span.end);
        contents.layers.push(Layer { span, key });
    }

    /// Makes a local uninitialized again, and puts it out of every callee's reach.
    pub(super) fn clear(&mut self, object: ObjectId) {
        if object.is_local() {
            self.contents.remove(&object);
            self.kept.retain(|route| route.address.object() != object);
        }
    }

    /// Checks that `size` bytes can be reached through a pointer, and charges fuel for them.
    fn reach(&mut self, pointer: &Datum, size: u64) -> Result<Address, End> {
        self.spend(usize::try_from(size / 16).unwrap_or(usize::MAX))?;
        if let Some(watch) = &self.watch {
            self.spend(watch.price(size)?)?;
        }
        let address = pointer.address().ok_or(End::Undefined("uses an undefined pointer"))?;
        let object = address.object();
        let fits =
            |limit: u64| u64::try_from(address.offset()).is_ok_and(|start| start + size <= limit);
        match self.size_of(object) {
            Some(limit) if !fits(limit) => Err(End::Undefined("reaches outside an object")),
            None if address.0 < NULL_PAGE && !self.is_null_valid => {
                Err(End::Undefined("uses a null pointer"))
            }
            None if object != ObjectId::ABSOLUTE && self.traits_of(object).is_none() => {
                Err(End::Undefined("uses a wild pointer"))
            }
            _ if address.0.checked_add(size).is_none() => {
                Err(End::Undefined("uses a wild pointer"))
            }
            _ => Ok(address),
        }
    }

    fn backing(&self, object: ObjectId, contents: Option<&Contents>) -> Backing {
        let local = object.local_index().and_then(|index| self.locals.get(index));
        let traits = if local.is_some() { None } else { self.traits_of(object) };
        match local.map(|it| it.initial).or(traits.map(|it| it.initial)) {
            Some(Initial::Undefined) if !contents.is_some_and(|it| it.is_handed_over) => {
                return Backing::Same(Byte::UNDEF);
            }
            Some(Initial::Zero) => return Backing::Same(Byte::of(0)),
            _ => {}
        }
        if let Some(key) = self.epoch.filter(|_| traits.is_some_and(Traits::is_exposed)) {
            return Backing::World(key);
        }
        let symbol = self.program.symbol(object);
        let is_fresh = |is_settled| is_settled || self.world.inputs.seed.is_multiple_of(2);
        let image = symbol
            .filter(|it| is_fresh(it.is_settled) && !it.is_group_memory)
            .and_then(|it| self.program.image(it.global?));
        image.map_or(Backing::World(0), Backing::Image)
    }

    /// The bytes at an address, or those that would be there but for this run's own stores.
    fn peek(&self, start: Address, size: u64, sees_stores: bool) -> Vec<Found> {
        let contents = self.contents.get(&start.object());
        let end = start.plus(size).max(start);
        let written = contents.filter(|_| sees_stores).map(|it| it.written.range(start..end));
        let mut written = written.into_iter().flatten().peekable();
        let in_world =
            |key: u64| self.world.memory.get(key).map_or(Found::Unseen(key), Found::Byte);
        let mut backing = None;
        let byte = |address: Address| {
            if let Some((_, byte)) = written.next_if(|(at, _)| **at == address) {
                return Found::Byte(*byte);
            }
            let mut layers = contents.iter().flat_map(|it| it.layers.iter().rev());
            if let Some(layer) = layers.find(|layer| layer.span.contains(&address)) {
                return in_world(layer.key.wrapping_add(address.0 - layer.span.start.0));
            }
            match backing.get_or_insert_with(|| self.backing(start.object(), contents)) {
                Backing::Same(byte) => Found::Byte(*byte),
                Backing::Image(image) => Found::Byte(
                    image.get(address.offset() as usize).copied().unwrap_or(Byte::of(0)),
                ),
                Backing::World(key) => in_world(key.wrapping_add(address.0)),
            }
        };
        (0..size).map(|index| start.plus(index)).map(byte).collect()
    }

    /// The bytes at an address, where any that nobody has seen yet are settled without a type.
    pub(super) fn settle(&mut self, start: Address, size: u64, sees_stores: bool) -> Vec<Byte> {
        let found = self.peek(start, size, sees_stores);
        let settle = |found| match found {
            Found::Byte(byte) => byte,
            Found::Unseen(key) => {
                let byte = Byte::of(cfgscope_compare::hash((self.world.inputs.seed, key)) as u8);
                self.world.memory.settle(key, byte)
            }
        };
        found.into_iter().map(settle).collect()
    }

    /// The byte at an address, if anybody has seen it.
    pub(super) fn byte_at(&self, address: Address) -> Option<Byte> {
        if let [Found::Byte(byte)] = self.peek(address, 1, true)[..] { Some(byte) } else { None }
    }

    /// Reads a scalar's bytes. Those that nobody has seen yet are invented to suit its type.
    fn read(&mut self, address: Address, ty: &Type, wish: Wish<'_>) -> Vec<Byte> {
        let symbol =
            if address.object().is_local() { None } else { self.program.symbol(address.object()) };
        if let Some(symbol) = symbol.filter(|symbol| symbol.may_be_folded) {
            self.guess(&format!("the contents of @{}", symbol.name), Doubt::Always);
        }
        let layout = &self.program.layout;
        let found = self.peek(address, layout.scalar_size(ty), true);
        let mut invented = None;
        let byte = |(index, found)| match found {
            Found::Byte(byte) => byte,
            Found::Unseen(key) => {
                let bytes: &Vec<Byte> = invented.get_or_insert_with(|| {
                    let mut rng = self.world.draw(key);
                    encode(layout, ty, &self.world.invent(&mut rng, ty, layout.width(ty), wish))
                });
                self.world.memory.settle(key, bytes[index])
            }
        };
        let mut bytes: Vec<_> = found.into_iter().enumerate().map(byte).collect();
        if let Some(watch) = &mut self.watch {
            watch.read(address, &mut bytes, is_unaliased(self.world, address));
        }
        bytes
    }

    fn write(
        &mut self,
        address: Address,
        bytes: Vec<Byte>,
        value: Option<(Type, Datum)>,
    ) -> Result<(), End> {
        let mut old = Vec::new();
        if !address.object().is_local() {
            if self.program.symbol(address.object()).is_some_and(|symbol| symbol.is_constant) {
                return Err(End::Undefined("writes to a constant"));
            }
            old = self.settle(address, bytes.len() as u64, true);
        }
        if let Some(watch) = &mut self.watch {
            watch.write(
                address,
                [&old, &bytes],
                self.events.len(),
                is_unaliased(self.world, address),
            );
        }
        if !address.object().is_local() {
            self.record(Deed::Store(StoreMade { address, value, new: bytes.clone(), old }));
        }
        let addresses = (0..).map(|index| address.plus(index));
        self.contents.entry(address.object()).or_default().written.extend(addresses.zip(bytes));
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
        let is_padded = matches!(layout.resolve(ty), Type::Struct { .. } | Type::Array(..));
        let mut end = 0;
        for (ty, offset, datum) in scalars {
            if is_padded && end < offset {
                self.set(&displaced(pointer, end), &Datum::undef(8), offset - end)?;
            }
            end = offset.saturating_add(layout.scalar_size(&ty));
            let address = self.reach(&displaced(pointer, offset), layout.scalar_size(&ty))?;
            self.write(address, encode(layout, &ty, &datum), Some((ty, datum)))?;
        }
        match layout.size(ty).saturating_sub(end) {
            rest @ 1.. if is_padded => self.set(&displaced(pointer, end), &Datum::undef(8), rest),
            _ => Ok(()),
        }
    }

    /// Charges for an access, and notes a type whose bytes are not laid out as LLVM has them.
    fn check_storable(&mut self, ty: &Type) -> Result<(), End> {
        let width = self.program.layout.width(ty);
        let has_odd_lanes =
            matches!(ty, Type::Vector { .. }) && (width < 8 || !width.is_power_of_two());
        if width > 128 || has_odd_lanes {
            self.guess(&format!("{ty} in memory"), Doubt::UnlessUnchanged);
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

    pub(super) fn copy_apart(&mut self, to: &Datum, from: &Datum, size: u64) -> Result<(), End> {
        match to.address().zip(from.address()) {
            Some((to, from)) if (1..size).contains(&to.0.abs_diff(from.0)) => {
                Err(End::Undefined("copies between places that overlap"))
            }
            _ => self.copy(to, from, size),
        }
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

fn is_unaliased(world: &World<'_>, address: Address) -> bool {
    world.objects.get(&address.object()).is_some_and(|it| it.traits.sharing == Sharing::Private)
}

fn displaced(pointer: &Datum, offset: u64) -> Datum {
    pointer.address().map_or(Datum::Poison, |address| address.plus(offset).into())
}
