//! The uses at which a pointer's inferred type is not the one needed, so that typed IR must cast.

use std::sync::Arc;

use cfgscope_annotations::{Mark, Tone};
use cfgscope_ir::{GlobalId, Type, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Access, How, Link, LinkKind, Role, Site};
use super::shape::{Node, opaque};
use super::{Inference, Mode};

/// An instruction needs `pointer` to point to `pointee`.
pub(super) struct Demand {
    pub inst: ValueId,
    pointer: Node,
    pointee: Arc<Type>,
    /// What needs it, such as "the load".
    user: &'static str,
}

impl Demand {
    fn at(site: Site, pointer: Node, pointee: Arc<Type>, user: &'static str) -> Option<Self> {
        Some(Self { inst: site.inst?, pointer, pointee, user })
    }
}

impl Inference {
    /// The demands in a function that the inferred types do not meet, in order of instruction.
    pub(super) fn casts(&self, function: GlobalId) -> Vec<Demand> {
        let accesses = self.facts.accesses[self.facts.access_range(function)].iter();
        let links = self.facts.links[self.facts.link_range(function)].iter();
        let mut demands: Vec<Demand> = accesses
            .filter_map(|it| self.of_access(it))
            .chain(links.filter_map(|it| self.of_link(it)))
            .collect();

        // By flow, a null takes the type that is asked of it, unless two are.
        let mut asked_of_null: FxHashMap<Node, FxHashSet<Arc<Type>>> = FxHashMap::default();
        for demand in demands.iter().filter(|demand| self.facts.is_typeless(demand.pointer)) {
            asked_of_null.entry(demand.pointer).or_default().insert(demand.pointee.clone());
        }
        let mut seen = FxHashSet::default();
        demands.retain(|demand| {
            let needs_cast = match self.facts.role(demand.pointer) {
                Role::Typeless => false,
                Role::Null if self.mode == Mode::Flow => asked_of_null[&demand.pointer].len() > 1,
                _ => self.solution.differs(demand.pointer, &demand.pointee),
            };
            needs_cast && seen.insert((demand.inst, demand.pointer, demand.pointee.clone()))
        });
        demands.sort_by_key(|demand| demand.inst);
        demands
    }

    fn of_access(&self, access: &Access) -> Option<Demand> {
        let user = match access.how {
            How::Load => "the load",
            How::Store => "the store",
            How::Index(_) => "the getelementptr",
            How::Atomic => "the atomic operation",
            How::Call => "the call",
            _ => return None,
        };
        let pointee = self.solution.pointee(access.pointer);
        let value = access.shape.as_pointer().filter(|_| !matches!(access.how, How::Index(_)));
        match (value, &**pointee) {
            (Some(value), Type::TypedPtr(held, _)) if self.facts.is_typeless(value) => {
                Demand::at(access.site, value, held.clone(), user)
            }
            // Nothing says what the pointers inside an aggregate must point to.
            (None, _) if opaque(pointee) == *access.shape.ty => None,
            _ => Demand::at(access.site, access.pointer, self.solution.fill(&access.shape), user),
        }
    }

    fn of_link(&self, link: &Link) -> Option<Demand> {
        let is_returned = matches!(self.facts.role(link.from), Role::Result(_));
        let (pointer, other, user) = match link.kind {
            LinkKind::Result | LinkKind::Untyped if is_returned => {
                (link.from, link.to, "the code that uses it")
            }
            LinkKind::Argument | LinkKind::Untyped => (link.from, link.to, "the callee"),
            LinkKind::Arm => (link.from, link.to, "the result"),
            LinkKind::Return => (link.from, link.to, "the return type"),
            LinkKind::Compare if self.facts.is_typeless(link.to) => {
                (link.to, link.from, "the comparison")
            }
            LinkKind::Compare => (link.from, link.to, "the comparison"),
            _ => return None,
        };
        Demand::at(link.site, pointer, self.solution.pointee(other).clone(), user)
    }

    pub(super) fn cast_mark(&self, cast: &Demand, here: GlobalId) -> Mark {
        let name = match self.facts.role(cast.pointer) {
            Role::Result(_) => "the result".to_owned(),
            Role::Expression(_) => "the constant".to_owned(),
            _ => self.name(cast.pointer, Some(here)),
        };
        let label = format!("cast {name} to {}", self.needed_type(cast));
        Mark::new(cast.inst, Tone::Note)
            .label(label)
            .detail(format!("A cast is needed: {}.", self.cast_clause(cast, here)))
    }

    pub(super) fn cast_clause(&self, cast: &Demand, here: GlobalId) -> String {
        let is = match (self.mode, self.facts.role(cast.pointer)) {
            (Mode::Flow, Role::Null) => {
                "is one constant that is also used at another type".to_owned()
            }
            (_, Role::Null) => format!("is {} wherever it is used", self.type_of(cast.pointer)),
            _ => format!("is {}", self.type_of(cast.pointer)),
        };
        format!(
            "{} {is}, but {} needs {}",
            self.name(cast.pointer, Some(here)),
            cast.user,
            self.needed_type(cast)
        )
    }

    fn needed_type(&self, cast: &Demand) -> Type {
        Type::TypedPtr(cast.pointee.clone(), self.facts.space(cast.pointer))
    }
}
