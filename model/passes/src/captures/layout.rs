//! Sizes and offsets. Pointers follow the data layout, and all else has its natural alignment.

use std::sync::Arc;

use cfgscope_ir::{FloatType, MAX_NESTING, Module, Name, Type};
use rustc_hash::FxHashMap;

use super::{Capture, Field, Proposal};

/// OpenCL's generic address space is that of the invoke pointer.
const GENERIC_POINTER_FIELD: usize = 2;

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    align: u64,
}

pub(super) struct Layouts<'a> {
    module: &'a Module,
    named: FxHashMap<Name, Extent>,
    structs: FxHashMap<Type, Arc<[Field]>>,
}

impl<'a> Layouts<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        Self { module, named: FxHashMap::default(), structs: FxHashMap::default() }
    }

    pub(super) fn size(&mut self, ty: &Type) -> u64 {
        self.extent(ty, 0).size
    }

    /// Empty for anything but a struct.
    pub(super) fn fields(&mut self, ty: &Type) -> Arc<[Field]> {
        let Type::Struct { fields, packed } = self.module.resolve(ty) else {
            return Arc::default();
        };
        if !self.structs.contains_key(ty) {
            let (fields, _) = self.place(fields, *packed, 0);
            self.structs.insert(ty.clone(), fields.into());
        }
        self.structs[ty].clone()
    }

    /// The captures after `header`, with a pointer for each array, by falling alignment as clang has it.
    pub(super) fn proposal(&mut self, header: &[Field], captures: &[Capture]) -> Option<Proposal> {
        captures.iter().find(|capture| capture.is_copied_array())?;
        let pointer = Type::Ptr(header.get(GENERIC_POINTER_FIELD)?.ty.address_space().unwrap_or(0));
        let held =
            |it: &Capture| if it.is_copied_array() { pointer.clone() } else { it.field.ty.clone() };
        let mut order: Vec<_> = captures.iter().map(held).enumerate().collect();
        order.sort_by_cached_key(|(_, ty)| std::cmp::Reverse(self.extent(ty, 0).align));
        let types: Vec<Type> =
            header.iter().map(|it| &it.ty).chain(order.iter().map(|it| &it.1)).cloned().collect();
        let fields = self.place(&types, false, 0).0.split_off(header.len());
        let size = fields.last().map(|last| last.offset.saturating_add(last.size))?;
        Some(Proposal { fields: order.iter().map(|it| it.0).zip(fields).collect(), size })
    }

    fn place(&mut self, types: &[Type], packed: bool, depth: usize) -> (Vec<Field>, Extent) {
        let round = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let (mut fields, mut whole) = (Vec::new(), Extent { size: 0, align: 1 });
        for (index, ty) in types.iter().enumerate() {
            let Extent { size, align } = self.extent(ty, depth + 1);
            let align = if packed { 1 } else { align };
            let offset = round(whole.size, align);
            fields.push(Field { index, ty: ty.clone(), offset, size });
            whole = Extent { size: offset.saturating_add(size), align: whole.align.max(align) };
        }
        (fields, Extent { size: round(whole.size, whole.align), ..whole })
    }

    fn extent(&mut self, ty: &Type, depth: usize) -> Extent {
        let scalar = |size: u64| {
            let size = size.checked_next_power_of_two().unwrap_or(1);
            Extent { size, align: size }
        };
        match ty {
            _ if depth > MAX_NESTING => scalar(1),
            Type::Int(bits) => scalar(u64::from(bits.div_ceil(8))),
            Type::Float(FloatType::Half | FloatType::BFloat) => scalar(2),
            Type::Float(FloatType::Float) => scalar(4),
            Type::Float(FloatType::Double) => scalar(8),
            Type::Float(_) => scalar(16),
            Type::Vector { length, element, .. } => {
                scalar(self.extent(element, depth + 1).size.saturating_mul(u64::from(*length)))
            }
            Type::Array(length, element) => {
                let element = self.extent(element, depth + 1);
                Extent { size: element.size.saturating_mul(*length), ..element }
            }
            Type::Struct { fields, packed } => self.place(fields, *packed, depth).1,
            Type::Named(name) => self.named.get(name).copied().unwrap_or_else(|| {
                // The placeholder ends the walk in a struct that contains itself.
                self.named.insert(name.clone(), scalar(1));
                let extent = self.extent(self.module.resolve(ty), depth + 1);
                self.named.insert(name.clone(), extent);
                extent
            }),
            // OpenCL's images, queues and the like are handles of a pointer's size.
            _ => scalar(self.pointer_size(ty.address_space().unwrap_or(0))),
        }
    }

    fn pointer_size(&self, space: u32) -> u64 {
        let stated = |wanted: u32| {
            self.module.data_layout().split('-').find_map(|item| {
                let mut parts = item.strip_prefix('p')?.split(':');
                let space = parts
                    .next()
                    .map(|space| if space.is_empty() { Ok(0) } else { space.parse() })?;
                parts.next()?.parse::<u64>().ok().filter(|_| space == Ok(wanted))
            })
        };
        stated(space).or_else(|| stated(0)).unwrap_or(64) / 8
    }
}
