//! What a mode decides for each node, and the types that follow from that.

use std::sync::Arc;

use cfgscope_ir::Type;

use super::MAX_TYPE_SIZE;
use super::facts::{AccessId, Link};
use super::shape::{Node, Shape, map_pointers, opaque, size};

#[derive(Clone, Default)]
pub(super) struct Conclusion {
    pub pointee: Pointee,
    pub basis: Basis,
}

#[derive(Clone, Default)]
pub(super) enum Pointee {
    /// `i8`, for want of anything better.
    #[default]
    Fallback,
    /// The pointer stays `ptr`.
    Opaque,
    Shape(Shape),
    /// The pointee of all these nodes, if they agree.
    Common(Vec<Node>),
}

#[derive(Clone, Copy, Default)]
pub(super) enum Basis {
    #[default]
    NoEvidence,
    Agreed(Witness),
    Conflict(Witness, Witness),
    /// By DXIL's rule, this access yields a pointer and overrides all others.
    Through(AccessId),
    /// All the values that a function returns are like this one.
    Returned(Node),
    ReturnsDiffer(Node, Node),
}

/// An access that speaks for a type, and the link by which that reached the node, if it is another's.
#[derive(Clone, Copy)]
pub(super) struct Witness {
    pub access: AccessId,
    pub via: Option<Link>,
}

impl From<AccessId> for Witness {
    fn from(access: AccessId) -> Self {
        Self { access, via: None }
    }
}

impl Conclusion {
    pub(super) fn shape(&self) -> Option<&Shape> {
        match &self.pointee {
            Pointee::Shape(shape) => Some(shape),
            _ => None,
        }
    }

    /// The nodes whose types are part of this one's.
    pub(super) fn parts(&self) -> &[Node] {
        match &self.pointee {
            Pointee::Shape(shape) => &shape.slots,
            Pointee::Common(nodes) => nodes,
            Pointee::Fallback | Pointee::Opaque => &[],
        }
    }
}

pub(super) struct Solution {
    conclusions: Vec<Conclusion>,
    spelled: Vec<Spelled>,
    /// By node: how many took their type from another before it did.
    turns: Vec<u32>,
    ellipsis: Arc<Type>,
}

#[derive(Clone)]
struct Spelled {
    pointee: Arc<Type>,
    /// As if nothing were left out, so the largest `usize` for a type that contains itself.
    size: usize,
}

impl Solution {
    pub(super) fn new(conclusions: Vec<Conclusion>, propagated: &[Node]) -> Self {
        let mut turns = vec![u32::MAX; conclusions.len()];
        for (turn, node) in propagated.iter().enumerate() {
            turns[node.index()] = turn as u32;
        }
        let ellipsis = Arc::new(Type::Other("…".into()));
        let spelled =
            vec![Spelled { pointee: ellipsis.clone(), size: usize::MAX }; conclusions.len()];
        let mut solution = Self { conclusions, spelled, turns, ellipsis };
        solution.spell_all();
        solution
    }

    /// Spells each type after its parts. A part that is still unspelled then is on a cycle.
    fn spell_all(&mut self) {
        let byte = Spelled { pointee: Arc::new(Type::Int(8)), size: 1 };
        let mut is_seen = vec![false; self.conclusions.len()];
        let mut stack = Vec::new();
        for root in 0..is_seen.len() {
            if !std::mem::replace(&mut is_seen[root], true) {
                stack.push((Node::at(root), 0));
            }
            while let Some((node, done)) = stack.pop() {
                if let Some(part) = self.conclusion(node).parts().get(done) {
                    stack.push((node, done + 1));
                    if !std::mem::replace(&mut is_seen[part.index()], true) {
                        stack.push((*part, 0));
                    }
                } else {
                    self.spelled[node.index()] = self.spell(node).unwrap_or_else(|| byte.clone());
                }
            }
        }
    }

    fn spell(&mut self, node: Node) -> Option<Spelled> {
        match &self.conclusion(node).pointee {
            Pointee::Fallback | Pointee::Opaque => None,
            Pointee::Shape(shape) => {
                let parts = shape.slots.iter().map(|slot| self.spelled[slot.index()].size);
                Some(Spelled {
                    pointee: self.fill(shape),
                    size: parts.fold(size(&shape.ty), usize::saturating_add),
                })
            }
            Pointee::Common(nodes) => {
                let first = *nodes.first()?;
                if let Some(&other) =
                    nodes.iter().find(|other| self.as_part(**other) != self.as_part(first))
                {
                    let basis = Basis::ReturnsDiffer(first, other);
                    self.conclusions[node.index()] =
                        Conclusion { pointee: Pointee::Fallback, basis };
                    return None;
                }
                Some(Spelled {
                    pointee: self.as_part(first).clone(),
                    size: self.spelled[first.index()].size,
                })
            }
        }
    }

    pub(super) fn conclusion(&self, node: Node) -> &Conclusion {
        &self.conclusions[node.index()]
    }

    /// When propagation reached the node. The largest number if it did not.
    pub(super) fn turn(&self, node: Node) -> u32 {
        self.turns[node.index()]
    }

    pub(super) fn pointee(&self, node: Node) -> &Arc<Type> {
        &self.spelled[node.index()].pointee
    }

    /// Whether the type is too large to be shown as a part of another.
    pub(super) fn is_huge(&self, node: Node) -> bool {
        self.spelled[node.index()].size >= MAX_TYPE_SIZE
    }

    /// Whether the node surely points to something else. Of a huge type, only the top is compared.
    pub(super) fn differs(&self, node: Node, pointee: &Arc<Type>) -> bool {
        let own = self.pointee(node);
        if self.is_huge(node) {
            ![own, pointee].contains(&&self.ellipsis) && opaque(own) != opaque(pointee)
        } else {
            own != pointee
        }
    }

    fn as_part(&self, node: Node) -> &Arc<Type> {
        if self.is_huge(node) { &self.ellipsis } else { self.pointee(node) }
    }

    /// The shape, with each slot's type in its place.
    pub(super) fn fill(&self, shape: &Shape) -> Arc<Type> {
        if shape.slots.is_empty() {
            return shape.ty.clone();
        }
        let mut slots = shape.slots.iter();
        Arc::new(map_pointers(&shape.ty, &mut |space| match slots.next() {
            Some(&slot) if !matches!(self.conclusion(slot).pointee, Pointee::Opaque) => {
                Type::TypedPtr(self.as_part(slot).clone(), space)
            }
            _ => Type::Ptr(space),
        }))
    }
}
