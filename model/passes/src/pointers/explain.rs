//! Labels and sentences that say why a pointer has its type.
//!
//! `here` is the function that the reader is looking at. Things elsewhere say where they are.

use std::fmt::Write;

use cfgscope_analysis::prose;
use cfgscope_ir::{GlobalId, Type};

use super::facts::{Access, Facts, How, Link, LinkKind, Role};
use super::shape::Node;
use super::solution::{Basis, Pointee, Witness};
use super::{Bytes, Inference, MAX_TYPE_SIZE, Mode, dxil};

impl Inference {
    pub(super) fn name(&self, node: Node, here: Option<GlobalId>) -> String {
        match self.facts.role(node) {
            Role::Global(name) => prose::global(name),
            Role::Local(function, name) => format!("%{name}{}", self.place(*function, here)),
            Role::Result(function) => format!("the result of {}", self.name(*function, here)),
            Role::Parameter(function, index) => {
                format!("parameter {} of {}", index + 1, self.name(*function, here))
            }
            Role::Expression(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
            Role::Null => "null".to_owned(),
            Role::Typeless => "an undefined pointer".to_owned(),
            Role::Cell => "the pointer inside".to_owned(),
        }
    }

    pub(super) fn global_name(&self, global: GlobalId) -> String {
        self.name(Facts::global_node(global), None)
    }

    fn place(&self, function: GlobalId, here: Option<GlobalId>) -> String {
        if here == Some(function) {
            String::new()
        } else {
            format!(" in {}", self.global_name(function))
        }
    }

    /// Each node that shows as `i8*` in the type of `node`, with the reason.
    pub(super) fn bytes_within(&self, node: Node) -> Vec<(Node, Bytes)> {
        let (mut found, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            let conclusion = self.solution.conclusion(node);
            match (&conclusion.pointee, conclusion.basis) {
                (Pointee::Fallback, Basis::NoEvidence) => found.push((node, Bytes::NoEvidence)),
                (Pointee::Fallback, _) => found.push((node, Bytes::Conflict)),
                (Pointee::Shape(shape), _) if *shape.ty == Type::Int(8) => {
                    found.push((node, Bytes::Access))
                }
                (_, Basis::Returned(first)) => {
                    pending.extend(Some(first).filter(|it| !self.solution.is_huge(*it)))
                }
                _ => pending.extend(
                    conclusion.parts().iter().rev().filter(|part| !self.solution.is_huge(**part)),
                ),
            }
        }
        found
    }

    /// Why the type has `i8*` in it, in a few words. Empty if it has none.
    pub(super) fn byte_notes(&self, node: Node) -> String {
        let note = |(node, bytes): (Node, Bytes)| match self.solution.conclusion(node).basis {
            Basis::Conflict(one, other) => {
                format!("conflict: {} or {}", self.said(one), self.said(other))
            }
            Basis::ReturnsDiffer(one, other) => {
                format!(
                    "conflict: {} or {}",
                    self.solution.pointee(one),
                    self.solution.pointee(other)
                )
            }
            _ => bytes.name().to_owned(),
        };
        distinct(self.bytes_within(node).into_iter().map(note)).join(", ")
    }

    /// The type, and the reason for any `i8*` in it.
    pub(super) fn label(&self, node: Node) -> String {
        match self.byte_notes(node) {
            notes if notes.is_empty() => self.type_of(node).to_string(),
            notes => format!("{} ({notes})", self.type_of(node)),
        }
    }

    fn said(&self, witness: Witness) -> String {
        self.solution.fill(&self.facts.access(witness.access).shape).to_string()
    }

    pub(super) fn explain(&self, node: Node, here: Option<GlobalId>) -> String {
        let (name, ty) = (self.name(node, here), self.type_of(node));
        let mut text = format!("{name} is {ty}{}.", self.because(node, here));
        let parts = self.bytes_within(node).into_iter().filter(|(part, _)| *part != node);
        let parts = parts.map(|(part, _)| {
            format!("{} is i8*{}.", self.name(part, here), self.because(part, here))
        });
        for sentence in distinct(parts).into_iter().take(3) {
            let _ = write!(text, " {}", capitalized(&sentence));
        }
        if self.solution.conclusion(node).parts().iter().any(|part| self.solution.is_huge(*part)) {
            let _ = write!(
                text,
                " The … is a type that contains itself, or has {MAX_TYPE_SIZE} parts or more."
            );
        }
        capitalized(&text)
    }

    /// What follows "%p is T".
    fn because(&self, node: Node, here: Option<GlobalId>) -> String {
        let is_bytes = **self.solution.pointee(node) == Type::Int(8);
        let lead = if is_bytes { " by real byte access: " } else { ": " };
        let typed = |node| format!("{}, which is {}", self.name(node, here), self.type_of(node));
        match self.solution.conclusion(node).basis {
            Basis::NoEvidence => format!(" for lack of evidence: {}", self.what_is_missing(node)),
            Basis::Agreed(witness @ Witness { via: Some(_), .. }) => {
                format!("{lead}{}", self.testimony(witness, node, here))
            }
            Basis::Agreed(witness) if self.facts.access(witness.access).how == How::Function => {
                String::new()
            }
            Basis::Agreed(witness) => {
                let accesses = self.facts.accesses_of(node).map(|(_, access)| access);
                let agreeing = accesses
                    .filter(|access| self.supports(access, self.facts.access(witness.access)));
                let clauses =
                    agreeing.take(CLAUSES_READ).map(|access| self.clause(access, node, here));
                format!(
                    "{lead}{}",
                    distinct(clauses).into_iter().take(2).collect::<Vec<_>>().join(", and ")
                )
            }
            Basis::Conflict(one, other) => {
                let [one, other] = [one, other].map(|witness| self.testimony(witness, node, here));
                let separator = if one.contains(", and ") { ";" } else { "," };
                format!(" because of a conflict: {one}{separator} but {other}")
            }
            Basis::Through(access) => {
                let user = typed(self.solution.conclusion(node).parts()[0]);
                match self.facts.access(access).how {
                    How::Load => format!(": a load from it gives {user}"),
                    _ => format!(": a getelementptr over ptr on it gives {user}"),
                }
            }
            Basis::Returned(first) => format!(": the function returns {}", typed(first)),
            Basis::ReturnsDiffer(one, other) => {
                format!(
                    " because of a conflict: the function returns {}, but also {}",
                    typed(one),
                    typed(other)
                )
            }
        }
    }

    /// Whether `access` counts for the type that `deciding` gave.
    fn supports(&self, access: &Access, deciding: &Access) -> bool {
        match self.mode {
            Mode::Dxil => dxil::counts(access),
            Mode::Flow => access.shape.ty == deciding.shape.ty,
        }
    }

    fn what_is_missing(&self, node: Node) -> &'static str {
        let mut accesses = self.facts.accesses_of(node);
        match (self.mode, self.facts.role(node)) {
            _ if node == Node::UNKNOWN => "nothing loads it",
            (_, Role::Null | Role::Typeless) => "such a constant has no use list",
            (Mode::Flow, _) => "neither it nor any pointer linked to it is accessed",
            (_, Role::Result(_)) => "there is no returned value to look at",
            (_, Role::Parameter(..)) => "a declaration's parameters have no users",
            _ if accesses.any(|(_, access)| access.how == How::Store) => {
                "only pointers are stored through it, and those do not count"
            }
            _ => "no load, store or getelementptr uses it as an address",
        }
    }

    fn testimony(&self, witness: Witness, node: Node, here: Option<GlobalId>) -> String {
        let access = self.facts.access(witness.access);
        let clause = self.clause(access, node, here);
        match witness.via {
            None => clause,
            Some(link) if link.other_end(node) == access.pointer => {
                format!("{}, and {clause}", self.route(link, node, here))
            }
            Some(link) => format!("{}, and further on {clause}", self.route(link, node, here)),
        }
    }

    /// What an access does, where `it` is the pointer being spoken of.
    pub(super) fn clause(&self, access: &Access, it: Node, here: Option<GlobalId>) -> String {
        let ty = match &*access.shape.ty {
            Type::Ptr(_) => "a pointer".to_owned(),
            ty => ty.to_string(),
        };
        let pointer =
            if access.pointer == it { "it".to_owned() } else { self.name(access.pointer, here) };
        let clause = match access.how {
            How::Alloca => format!("{pointer} is allocated to hold {ty}"),
            How::Variable => format!("{pointer} is a variable that holds {ty}"),
            How::Function => format!("{pointer} is a function"),
            How::Alias => format!("{pointer} is declared to point to {ty}"),
            How::Element | How::Offset => {
                format!("{pointer} is a getelementptr that arrives at {ty}")
            }
            How::Resource => format!("{pointer} points into a resource whose elements are {ty}"),
            How::Load => format!("{ty} is loaded from {pointer}"),
            How::Store => format!("{ty} is stored through {pointer}"),
            How::Index(_) => format!("a getelementptr indexes {pointer} as {}", access.shape.ty),
            How::Atomic => format!("an atomic operation on {pointer} works on {ty}"),
            How::Call => format!("{pointer} is called as {ty}"),
            How::Attribute => format!("an attribute of {pointer} names {ty}"),
            How::Raw => format!("{pointer} is handled as raw memory"),
        };
        let is_shared = !matches!(self.facts.role(access.pointer), Role::Local(..))
            && !access.how.is_definition();
        if is_shared && access.site.inst.is_some() {
            clause + &self.place(access.site.global, here)
        } else {
            clause
        }
    }

    /// How `it` is tied to the other end of a link.
    fn route(&self, link: Link, it: Node, here: Option<GlobalId>) -> String {
        let other_end = link.other_end(it);
        let other = self.name(other_end, here);
        let callee = || match self.facts.role(other_end) {
            Role::Local(function, _) => self.global_name(*function),
            Role::Parameter(function, _) | Role::Result(function) => self.name(*function, here),
            _ => other.clone(),
        };
        match (link.kind, link.from == it) {
            (LinkKind::Arm, true) => format!("it can become {other}"),
            (LinkKind::Arm, false) => format!("it can be {other}"),
            (LinkKind::Cast | LinkKind::BitCast, true) => format!("it is cast to {other}"),
            (LinkKind::Cast | LinkKind::BitCast, false) => format!("it is cast from {other}"),
            (LinkKind::Compare, _) => format!("it is compared with {other}"),
            (LinkKind::Argument | LinkKind::Untyped, true) => {
                format!("it is passed to {}", callee())
            }
            (LinkKind::Argument | LinkKind::Untyped, false) => format!("a caller passes {other}"),
            (LinkKind::Return, true) => "it is returned".to_owned(),
            (LinkKind::Return, false) => format!("the function returns {other}"),
            (LinkKind::Result, true) => format!("a caller receives it as {other}"),
            (LinkKind::Result, false) => format!("it is returned by {}", callee()),
            (LinkKind::Initializer, true) => {
                format!("it initialises {}", self.global_name(link.site.global))
            }
            (LinkKind::Initializer, false) => format!("it starts out as {other}"),
            (LinkKind::Alias, _) => format!("it is another name for {other}"),
            (LinkKind::Load, true) => format!("it is loaded as {other}"),
            (LinkKind::Load, false) => "it is loaded from memory".to_owned(),
            (LinkKind::Store, true) => "it is stored in memory".to_owned(),
            (LinkKind::Store, false) => format!("{other} is stored there"),
            (LinkKind::Inner, _) => "it lies inside a type that another pointer shares".to_owned(),
        }
    }
}

/// A global can have thousands of accesses, and a sentence names two.
const CLAUSES_READ: usize = 12;

/// The first few different items, in order.
fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for item in items {
        if kept.len() == CLAUSES_READ {
            break;
        } else if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// Only sentences that start with a word change, since IR is case-sensitive.
fn capitalized(sentence: &str) -> String {
    match ["the ", "parameter ", "an "].iter().any(|word| sentence.starts_with(word)) {
        true => sentence[..1].to_uppercase() + &sentence[1..],
        false => sentence.to_owned(),
    }
}
