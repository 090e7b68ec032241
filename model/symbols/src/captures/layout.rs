//! Where the fields of a block literal are.

use std::sync::Arc;

use cfgscope_analysis::{DataLayout, Guess};
use cfgscope_ir::{Module, Type};
use rustc_hash::FxHashMap;

use super::{Capture, Field, Proposal};

/// OpenCL's generic address space is that of the invoke pointer.
const GENERIC_POINTER_FIELD: usize = 2;
/// For a paste that states no layout: each integer is aligned to its size, as on most targets.
const NATURAL: &str = "i64:64-i128:128";

pub(super) struct Layouts<'a> {
    data: DataLayout<'a>,
    structs: FxHashMap<Type, Arc<[Field]>>,
}

impl<'a> Layouts<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        let stated = Some(module.data_layout()).filter(|text| !text.is_empty());
        let data = DataLayout::new(module, stated.unwrap_or(NATURAL), Guess::Handle);
        Self { data, structs: FxHashMap::default() }
    }

    pub(super) fn size(&self, ty: &Type) -> u64 {
        self.data.size(ty)
    }

    /// Empty for anything but a struct.
    pub(super) fn fields(&mut self, ty: &Type) -> Arc<[Field]> {
        if !matches!(self.data.resolve(ty), Type::Struct { .. }) {
            return Arc::default();
        }
        if !self.structs.contains_key(ty) {
            self.structs.insert(ty.clone(), self.place(ty));
        }
        self.structs[ty].clone()
    }

    /// The captures after `header`, with a pointer for each array, by falling alignment as clang has it.
    pub(super) fn proposal(&self, header: &[Field], captures: &[Capture]) -> Option<Proposal> {
        captures.iter().find(|capture| capture.is_copied_array())?;
        let pointer = Type::Ptr(header.get(GENERIC_POINTER_FIELD)?.ty.address_space().unwrap_or(0));
        let held =
            |it: &Capture| if it.is_copied_array() { pointer.clone() } else { it.field.ty.clone() };
        let mut order: Vec<_> = captures.iter().map(held).enumerate().collect();
        order.sort_by_cached_key(|(_, ty)| std::cmp::Reverse(self.data.align(ty)));
        let fields =
            header.iter().map(|it| &it.ty).chain(order.iter().map(|it| &it.1)).cloned().collect();
        let fields = self.place(&Type::Struct { fields, packed: false });
        let fields = fields.get(header.len()..)?;
        let size = fields.last().map(|last| last.offset.saturating_add(last.size))?;
        Some(Proposal {
            fields: order.iter().map(|it| it.0).zip(fields.iter().cloned()).collect(),
            size,
        })
    }

    fn place(&self, ty: &Type) -> Arc<[Field]> {
        let field = |(index, (ty, offset)): (usize, (&Type, u64))| Field {
            index,
            ty: ty.clone(),
            offset,
            size: self.size(ty),
        };
        self.data.members(ty).into_iter().flatten().enumerate().map(field).collect()
    }
}
