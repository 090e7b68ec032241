//! The rules of LLVM's DirectX analysis: each pointer is judged once, by its direct users alone.
//!
//! Use lists are in the order that parsing leaves. `uselistorder` directives are not applied.

use std::sync::Arc;

use cfgscope_ir::{Signature, Type};
use rustc_hash::FxHashSet;

use super::facts::{Access, AccessId, Facts, How, LinkKind, Role};
use super::shape::{Node, Shape};
use super::solution::{Basis, Conclusion, Pointee, Solution};

pub(super) fn solve(facts: &Facts) -> Solution {
    let mut conclusions: Vec<Conclusion> =
        facts.nodes().map(|node| classify(facts, node)).collect();
    for link in facts.links.iter().filter(|link| link.kind == LinkKind::Return) {
        let result = &mut conclusions[link.to.index()];
        match &mut result.pointee {
            Pointee::Common(returned) => returned.push(link.from),
            _ => {
                *result = Conclusion {
                    pointee: Pointee::Common(vec![link.from]),
                    basis: Basis::Returned(link.from),
                }
            }
        }
    }
    if let Some((list, shape)) = &facts.constructors {
        conclusions[list.index()].pointee = Pointee::Shape(shape.clone());
    }
    Solution::new(conclusions, &[])
}

/// Whether the analysis takes any notice of an access.
pub(super) fn counts(access: &Access) -> bool {
    match access.how {
        How::Alloca | How::Variable | How::Function | How::Load | How::Index(_) => true,
        How::Element | How::Offset | How::Store => !access.shape.ty.is_pointer(),
        How::Alias | How::Resource | How::Atomic | How::Call | How::Attribute | How::Raw => false,
    }
}

fn classify(facts: &Facts, node: Node) -> Conclusion {
    if facts.is_typeless(node) {
        return Conclusion::default();
    }
    if matches!(facts.role(node), Role::Cell) {
        return Conclusion { pointee: Pointee::Opaque, basis: Basis::NoEvidence };
    }
    let accesses = facts.accesses_of(node).filter(|(_, access)| counts(access));
    let definition = accesses.clone().find(|(_, access)| access.how.is_definition());
    let uses = accesses.filter(|(_, access)| !access.how.is_definition());
    let agreed = |id: AccessId, shape| Conclusion {
        pointee: Pointee::Shape(shape),
        basis: Basis::Agreed(id.into()),
    };

    if let Some((id, access @ Access { how: How::Function, .. })) = definition {
        return agreed(id, without_variadic_marker(&access.shape));
    }
    if let Some((id, user)) = first_pointer_user(uses.clone()) {
        return Conclusion {
            pointee: Pointee::Shape(Shape::pointer(facts.space(user), user)),
            basis: Basis::Through(id),
        };
    }
    let mut evidence = definition.into_iter().chain(uses);
    let Some((first, guess)) = evidence.next() else { return Conclusion::default() };
    match (evidence.find(|(_, access)| access.shape.ty != guess.shape.ty), &*guess.shape.ty) {
        (Some((other, _)), _) => Conclusion {
            pointee: Pointee::Fallback,
            basis: Basis::Conflict(first.into(), other.into()),
        },
        (None, Type::Ptr(space)) => agreed(first, Shape::pointer(*space, Node::UNKNOWN)),
        (None, _) => agreed(first, guess.shape.clone()),
    }
}

/// The first user in the use list whose evidence is a pointer type. The list starts with the uses
/// after the definition, last first, and ends with those before it, in the order of the text.
fn first_pointer_user<'a>(
    uses: impl Iterator<Item = (AccessId, &'a Access)>,
) -> Option<(AccessId, Node)> {
    // A constant is one user, made where it is first written.
    let mut users = FxHashSet::default();
    let mut first = None;
    for (id, access) in uses {
        let Some(loaded) = access.shape.as_pointer() else { continue };
        let user = if let How::Index(element) = access.how { element } else { loaded };
        if users.insert(user) && (first.is_none() || !access.is_forward) {
            first = Some((id, user));
        }
    }
    first
}

fn without_variadic_marker(shape: &Shape) -> Shape {
    match &*shape.ty {
        Type::Function(signature) if signature.variadic => {
            let signature = Signature { variadic: false, ..Signature::clone(signature) };
            Shape { ty: Arc::new(Type::Function(Arc::new(signature))), slots: shape.slots.clone() }
        }
        _ => shape.clone(),
    }
}
