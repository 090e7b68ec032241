//! Types whose `ptr`s are still to be filled in.

use std::sync::Arc;

use cfgscope_ir::{MAX_NESTING, Module, Name, Signature, Type};
use rustc_hash::FxHashMap;

/// Something whose pointee is to be inferred: a pointer value, or memory that holds pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Node(u32);

impl Node {
    /// A pointer of which nothing is ever known.
    pub(super) const UNKNOWN: Self = Self(0);

    pub(super) fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An opaque type, with a node for each `ptr` in it, in the order of the text.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub ty: Arc<Type>,
    pub slots: Arc<[Node]>,
}

impl Shape {
    pub(super) fn new(ty: Type, slots: &[Node]) -> Self {
        let slots = if slots.is_empty() { Arc::default() } else { slots.into() };
        Self { ty: Arc::new(ty), slots }
    }

    pub(super) fn pointer(space: u32, node: Node) -> Self {
        Self::new(Type::Ptr(space), &[node])
    }

    /// The node that this is, if it is a plain `ptr`.
    pub(super) fn as_pointer(&self) -> Option<Node> {
        self.slots.first().copied().filter(|_| self.ty.is_pointer())
    }

    /// The members that the type spells out. All of an array's elements count as one.
    pub(super) fn members(&self) -> impl Iterator<Item = Self> {
        let members: &[Type] = match &*self.ty {
            Type::Struct { fields, .. } => fields,
            Type::Array(_, element) | Type::Vector { element, .. } => std::slice::from_ref(element),
            _ => &[],
        };
        let mut slots = self.slots.iter().copied();
        members
            .iter()
            .map(move |member| with_slots(member, || slots.next().unwrap_or(Node::UNKNOWN)))
    }
}

/// Hands out nodes. Each field of a named struct has one shape, which all its uses share.
#[derive(Clone)]
pub(super) struct Shapes {
    node_count: usize,
    fields: FxHashMap<(Name, u64), Shape>,
}

impl Shapes {
    pub(super) fn new() -> Self {
        Self { node_count: Node::UNKNOWN.index() + 1, fields: FxHashMap::default() }
    }

    pub(super) fn node_count(&self) -> usize {
        self.node_count
    }

    pub(super) fn new_node(&mut self) -> Node {
        self.node_count += 1;
        Node::at(self.node_count - 1)
    }

    /// `ty`, with a new node for each pointer. Pointers that are written with a type lose it.
    pub(super) fn fresh(&mut self, ty: &Type) -> Shape {
        with_slots(ty, || self.new_node())
    }

    /// A struct's field, or any element of an array or vector.
    pub(super) fn member(&mut self, module: &Module, shape: &Shape, index: u64) -> Option<Shape> {
        match &*shape.ty {
            Type::Named(name) => {
                let ty = module.member(&shape.ty, index)?;
                let key = (name.clone(), index);
                if !self.fields.contains_key(&key) {
                    let field = self.fresh(ty);
                    self.fields.insert(key.clone(), field);
                }
                self.fields.get(&key).cloned()
            }
            Type::Struct { .. } => shape.members().nth(usize::try_from(index).ok()?),
            _ => shape.members().next(),
        }
    }

    /// The part of `shape` that has type `ty` and starts where it does: see [`starts_with`].
    pub(super) fn start(&mut self, module: &Module, shape: &Shape, ty: &Type) -> Option<Shape> {
        let mut part = shape.clone();
        for _ in 0..MAX_NESTING {
            if *part.ty == *ty {
                return Some(part);
            }
            part = self.member(module, &part, 0)?;
        }
        None
    }
}

/// Whether `inner` is `outer`, its first field or element, the first of that, and so on.
pub(super) fn starts_with(module: &Module, outer: &Type, inner: &Type) -> bool {
    let is_inner = |ty: &Type| ty == inner || (ty.is_pointer() && opaque(ty) == *inner);
    let starts = std::iter::successors(Some(outer), |ty| module.member(ty, 0));
    starts.take(MAX_NESTING).any(is_inner)
}

pub(super) fn opaque(ty: &Type) -> Type {
    map_pointers(ty, &mut Type::Ptr)
}

fn with_slots(ty: &Type, mut next_slot: impl FnMut() -> Node) -> Shape {
    let mut slots = Vec::new();
    let ty = map_pointers(ty, &mut |space| {
        slots.push(next_slot());
        Type::Ptr(space)
    });
    Shape::new(ty, &slots)
}

/// `ty`, with each pointer replaced by what `replace` makes of its address space.
pub(super) fn map_pointers(ty: &Type, replace: &mut dyn FnMut(u32) -> Type) -> Type {
    let mut map = |ty: &Type| map_pointers(ty, replace);
    match ty {
        Type::Ptr(space) | Type::TypedPtr(_, space) => replace(*space),
        Type::Array(length, element) => Type::Array(*length, Arc::new(map(element))),
        Type::Vector { element, .. } => ty.with_scalar(map(element)),
        Type::Struct { fields, packed } => {
            Type::Struct { fields: fields.iter().map(map).collect(), packed: *packed }
        }
        Type::Function(signature) => Type::Function(Arc::new(Signature {
            result: map(&signature.result),
            params: signature.params.iter().map(map).collect(),
            variadic: signature.variadic,
        })),
        _ => ty.clone(),
    }
}

/// How many types `ty` spells out, itself included.
pub(super) fn size(ty: &Type) -> usize {
    1 + match ty {
        Type::TypedPtr(inner, _) | Type::Array(_, inner) | Type::Vector { element: inner, .. } => {
            size(inner)
        }
        Type::Struct { fields, .. } => fields.iter().map(size).sum(),
        Type::Function(signature) => {
            size(&signature.result) + signature.params.iter().map(size).sum::<usize>()
        }
        _ => 0,
    }
}
