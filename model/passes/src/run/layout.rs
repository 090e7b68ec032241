//! Sizes and offsets, from a module's data layout.

use std::cell::RefCell;
use std::collections::BTreeMap;

use cfgscope_ir::{FloatType, MAX_NESTING, Module, Name, Type};
use rustc_hash::FxHashMap;

use super::datum::Datum;
use super::record::End;

/// The most scalars that one value may hold.
const MAX_SCALARS: u64 = 4096;
/// For a type that is not defined, as in the dump of one function.
const GUESSED: Extent = Extent { size: 4096, align: 8, scalars: u64::MAX };

pub(super) struct Layout<'a> {
    module: &'a Module,
    pub is_big_endian: bool,
    /// Alignment in bytes, by the layout's letter and a width in bits.
    alignments: BTreeMap<(char, u64), u64>,
    /// Size and alignment in bytes, by address space.
    pointers: FxHashMap<u64, (u64, u64)>,
    named: RefCell<FxHashMap<Name, Extent>>,
}

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    align: u64,
    scalars: u64,
}

impl<'a> Layout<'a> {
    pub(super) fn new(module: &'a Module, text: &str) -> Self {
        let mut alignments =
            BTreeMap::from([1, 8, 16, 32, 64].map(|bits| (('i', bits), (bits / 8).clamp(1, 4))));
        let mut pointers = FxHashMap::default();
        for item in text.split('-') {
            let mut letters = item.chars();
            let letter = letters.next();
            let numbers: Vec<u64> =
                letters.as_str().split(':').map(|it| it.parse().unwrap_or(0)).collect();
            let bytes = |bits: u64| (bits / 8).clamp(1, 16);
            match (letter, &numbers[..]) {
                (Some('p'), [space, size, align, ..]) => {
                    pointers.insert(*space, (bytes(*size), bytes(*align)));
                }
                (Some(letter @ ('i' | 'f' | 'v')), [width, align, ..]) => {
                    alignments.insert((letter, *width), (align / 8).max(1));
                }
                _ => {}
            }
        }
        let is_big_endian = text.split('-').any(|item| item == "E");
        Self { module, is_big_endian, alignments, pointers, named: RefCell::default() }
    }

    pub(super) fn resolve<'t>(&self, ty: &'t Type) -> &'t Type
    where
        'a: 't,
    {
        if matches!(ty, Type::Named(_)) { self.module.resolve(ty) } else { ty }
    }

    /// The bits in a scalar, or in each lane of a vector. An address always has 64.
    pub(super) fn width(&self, ty: &Type) -> u32 {
        match self.resolve(ty).scalar() {
            Type::Int(bits) => *bits,
            Type::Float(FloatType::Half | FloatType::BFloat) => 16,
            Type::Float(FloatType::Float) => 32,
            Type::Float(FloatType::X86Fp80) => 80,
            Type::Float(FloatType::Fp128 | FloatType::PpcFp128) => 128,
            _ => 64,
        }
    }

    /// The bytes that a load or a store of a scalar touches.
    pub(super) fn scalar_size(&self, ty: &Type) -> u64 {
        match ty.address_space() {
            Some(space) => self.pointer(space).0,
            None => u64::from(self.width(ty).div_ceil(8)),
        }
    }

    fn pointer(&self, space: u32) -> (u64, u64) {
        self.pointers.get(&space.into()).or(self.pointers.get(&0)).copied().unwrap_or((8, 8))
    }

    /// The distance between two elements of an array.
    pub(super) fn size(&self, ty: &Type) -> u64 {
        self.extent(ty, 0).size
    }

    fn extent(&self, ty: &Type, depth: usize) -> Extent {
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
            _ if depth > MAX_NESTING => GUESSED,
            Type::Named(name) => {
                if let Some(known) = self.named.borrow().get(name) {
                    return *known;
                }
                // A type that contains itself meets this entry.
                self.named.borrow_mut().insert(name.clone(), GUESSED);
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
                padded(whole.size, whole.align, whole.scalars)
            }
            Type::Vector { length, element, .. } => {
                let lane = if element.is_pointer() {
                    8 * self.scalar_size(element)
                } else {
                    self.width(element).into()
                };
                let bits = lane * u64::from(*length);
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
            _ => Extent { scalars: 1, ..GUESSED },
        }
    }

    /// Each member of a struct, an array or a vector, with its offset. `None` for a scalar.
    pub(super) fn members<'t>(
        &'t self,
        ty: &'t Type,
    ) -> Option<impl Iterator<Item = (&'t Type, u64)>> {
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
            let offset = end.checked_next_multiple_of(if is_packed { 1 } else { align })?;
            *end = offset.saturating_add(size);
            Some((field, offset))
        }))
    }

    /// Builds a value from its scalars, each of which is asked for by type and offset.
    pub(super) fn build(
        &self,
        ty: &Type,
        offset: u64,
        scalar: &mut dyn FnMut(&Type, u64) -> Result<Datum, End>,
    ) -> Result<Datum, End> {
        match self.members(ty) {
            None => scalar(self.resolve(ty), offset),
            Some(_) if self.extent(ty, 0).scalars > MAX_SCALARS => Err(End::Unsupported(format!(
                "a value of type {ty} is too large, or not fully defined"
            ))),
            Some(members) => {
                members.map(|(ty, at)| self.build(ty, offset.wrapping_add(at), scalar)).collect()
            }
        }
    }

    /// The scalars of a value, with their types and offsets.
    pub(super) fn scalars(
        &self,
        ty: &Type,
        datum: &Datum,
        offset: u64,
        found: &mut Vec<(Type, u64, Datum)>,
    ) {
        match (self.members(ty), datum) {
            (Some(members), Datum::List(data)) => {
                for ((ty, at), datum) in members.zip(data.iter()) {
                    self.scalars(ty, datum, offset.wrapping_add(at), found);
                }
            }
            (Some(_), _) => {}
            (None, _) => found.push((self.resolve(ty).clone(), offset, datum.clone())),
        }
    }
}
