//! Sizes and offsets, from a module's data layout.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use cfgscope_ir::{FloatType, MAX_NESTING, Module, Name, Type};
use rustc_hash::FxHashMap;

/// How to size a target's own type, or one that is not defined, as in the dump of one function.
#[derive(Clone, Copy)]
pub enum Guess {
    /// Room enough for whatever a program may put in it.
    Ample,
    /// Like a pointer, as OpenCL's images and queues are.
    Handle,
}

pub struct DataLayout<'a> {
    module: &'a Module,
    pub is_big_endian: bool,
    /// Alignment in bytes, by the layout's letter and a width in bits.
    alignments: BTreeMap<(char, u64), u64>,
    /// Size and alignment in bytes, by address space.
    pointers: FxHashMap<u64, (u64, u64)>,
    guess: Guess,
    named: RefCell<FxHashMap<Name, Extent>>,
    measured: Cell<usize>,
}

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    align: u64,
    scalars: u64,
}

impl<'a> DataLayout<'a> {
    pub fn new(module: &'a Module, text: &str, guess: Guess) -> Self {
        let mut alignments =
            BTreeMap::from([1, 8, 16, 32, 64].map(|bits| (('i', bits), (bits / 8).clamp(1, 4))));
        let mut pointers = FxHashMap::default();
        for item in text.split('-') {
            let mut letters = item.chars();
            let letter = letters.next();
            // Further letters are flags, as in `pe200`.
            let numbers = letters.as_str().trim_start_matches(char::is_alphabetic).split(':');
            let numbers: Vec<u64> =
                numbers.map(|it| it.parse::<u32>().map_or(0, u64::from)).collect();
            let bytes = |bits: u64| bits.div_ceil(8).max(1);
            match (letter, &numbers[..]) {
                (Some('p'), [space, size, align, ..]) => {
                    pointers.insert(*space, (bytes(*size), bytes(*align)));
                }
                (Some(letter @ ('a' | 'i' | 'f' | 'v')), [width, align, ..]) => {
                    alignments.insert((letter, *width), bytes(*align));
                }
                _ => {}
            }
        }
        let is_big_endian = text.split('-').any(|item| item == "E");
        let (named, measured) = Default::default();
        Self { module, is_big_endian, alignments, pointers, guess, named, measured }
    }

    /// How many types and members have been measured since this was last asked.
    pub fn take_work(&self) -> usize {
        self.measured.take()
    }

    pub fn resolve<'t>(&self, ty: &'t Type) -> &'t Type
    where
        'a: 't,
    {
        if matches!(ty, Type::Named(_)) { self.module.resolve(ty) } else { ty }
    }

    /// The bits in a scalar, or in each lane of a vector. An address always has 64.
    pub fn width(&self, ty: &Type) -> u32 {
        match self.resolve(ty).scalar() {
            Type::Int(bits) => *bits,
            Type::Float(FloatType::Half | FloatType::BFloat) => 16,
            Type::Float(FloatType::Float) => 32,
            Type::Float(FloatType::X86Fp80) => 80,
            Type::Float(FloatType::Fp128 | FloatType::PpcFp128) => 128,
            _ => 64,
        }
    }

    /// The bytes that a load or a store of a scalar touches, of which an address has 16 at most.
    pub fn scalar_size(&self, ty: &Type) -> u64 {
        match ty.address_space() {
            Some(space) => self.pointer(space).0.min(16),
            None => u64::from(self.width(ty).div_ceil(8)),
        }
    }

    fn pointer(&self, space: u32) -> (u64, u64) {
        self.pointers.get(&space.into()).or(self.pointers.get(&0)).copied().unwrap_or((8, 8))
    }

    /// The distance between two elements of an array.
    pub fn size(&self, ty: &Type) -> u64 {
        self.extent(ty, 0).size
    }

    pub fn align(&self, ty: &Type) -> u64 {
        self.extent(ty, 0).align
    }

    /// The most that there can be, if part of the type is not defined.
    pub fn scalar_count(&self, ty: &Type) -> u64 {
        self.extent(ty, 0).scalars
    }

    fn guessed(&self) -> Extent {
        let (size, align) = match self.guess {
            Guess::Ample => (4096, 8),
            Guess::Handle => self.pointer(0),
        };
        Extent { size, align, scalars: u64::MAX }
    }

    fn extent(&self, ty: &Type, depth: usize) -> Extent {
        self.measured.update(|count| count + 1);
        let padded = |size: u64, align: u64, scalars| Extent {
            size: size.checked_next_multiple_of(align).unwrap_or(u64::MAX),
            align,
            scalars,
        };
        let stated = |letter, bits: u64| {
            self.alignments
                .get(&(letter, bits))
                .copied()
                .unwrap_or(bits.div_ceil(8).next_power_of_two())
        };
        match ty {
            _ if depth > MAX_NESTING => self.guessed(),
            Type::Named(name) => {
                if let Some(known) = self.named.borrow().get(name) {
                    return *known;
                }
                // A type that contains itself meets this entry.
                self.named.borrow_mut().insert(name.clone(), self.guessed());
                let extent = self.extent(self.module.resolve(ty), depth + 1);
                self.named.borrow_mut().insert(name.clone(), extent);
                extent
            }
            Type::Array(length, element) => {
                let Extent { size, align, scalars } = self.extent(element, depth + 1);
                padded(size.saturating_mul(*length), align, scalars.max(1).saturating_mul(*length))
            }
            Type::Struct { fields, packed } => {
                let mut whole = Extent { size: 0, align: 1, scalars: 1 };
                for field in fields.iter().map(|field| self.extent(field, depth + 1)) {
                    let align = if *packed { 1 } else { field.align };
                    whole.size = padded(whole.size, align, 0).size.saturating_add(field.size);
                    whole.align = whole.align.max(align);
                    whole.scalars = whole.scalars.saturating_add(field.scalars);
                }
                let least = self.alignments.get(&('a', 0)).filter(|_| !packed).unwrap_or(&1);
                padded(whole.size, whole.align.max(*least), whole.scalars)
            }
            Type::Vector { length, element, .. } => {
                let lane = match element.address_space() {
                    Some(space) => 8 * self.pointer(space).0,
                    None => self.width(element).into(),
                };
                let bits = lane.saturating_mul(u64::from(*length));
                padded(bits.div_ceil(8), stated('v', bits), (*length).into())
            }
            Type::Int(bits) => {
                let wider = self.alignments.range(('i', (*bits).into())..('j', 0)).next();
                let nearest = wider.or(self.alignments.range(..('j', 0)).next_back());
                padded(self.scalar_size(ty), nearest.map_or(1, |(_, align)| *align), 1)
            }
            Type::Float(_) => padded(self.scalar_size(ty), stated('f', self.width(ty).into()), 1),
            Type::Ptr(space) | Type::TypedPtr(_, space) => {
                padded(self.pointer(*space).0, self.pointer(*space).1, 1)
            }
            _ => Extent { scalars: 1, ..self.guessed() },
        }
    }

    /// Each member of a struct, an array or a vector, with its offset. `None` for a scalar.
    pub fn members<'t>(&'t self, ty: &'t Type) -> Option<impl Iterator<Item = (&'t Type, u64)>> {
        let (fields, count, is_packed) = match self.resolve(ty) {
            Type::Struct { fields, packed } => (&fields[..], fields.len(), *packed),
            Type::Array(length, element) => {
                (std::slice::from_ref(&**element), *length as usize, false)
            }
            Type::Vector { length, element, .. } => {
                (std::slice::from_ref(&**element), *length as usize, true)
            }
            _ => return None,
        };
        Some(fields.iter().cycle().take(count).scan(0_u64, move |end, field| {
            let Extent { size, align, .. } = self.extent(field, 0);
            let align = if is_packed { 1 } else { align };
            let offset = end.checked_next_multiple_of(align).unwrap_or(u64::MAX);
            *end = offset.saturating_add(size);
            Some((field, offset))
        }))
    }
}
