//! All that a module says about its pointers, in a form that both modes work from.

use std::ops::Range;
use std::sync::Arc;

use cfgscope_ir::{Function, GlobalId, Module, Name, Operand, Text, ValueId};
use rustc_hash::FxHashMap;

use super::read::Reader;
use super::shape::{Node, Shape, Shapes};

#[derive(Clone)]
pub(super) struct Facts {
    pub shapes: Shapes,
    /// By node. The nodes past its end are cells.
    pub pointers: Vec<Pointer>,
    /// By global.
    pub globals: Vec<Arc<GlobalNodes>>,
    pub constants: FxHashMap<Operand, Node>,
    /// The functions that are called but not declared.
    pub undeclared: FxHashMap<Node, Arc<GlobalNodes>>,
    /// In the order of the text.
    pub accesses: Vec<Access>,
    /// In the order of the text.
    pub links: Vec<Link>,
    /// `llvm.global_ctors`, and its type with the first entry's members in the slots.
    pub constructors: Option<(Node, Shape)>,
    /// The accesses of node `n` are `by_pointer[starts[n]..starts[n + 1]]`.
    by_pointer: Vec<AccessId>,
    starts: Vec<u32>,
}

#[derive(Clone, Default)]
pub(super) struct Pointer {
    pub role: Role,
    pub space: u32,
}

#[derive(Clone, Default)]
pub(super) enum Role {
    /// Memory that holds a pointer, or a pointer inside an aggregate.
    #[default]
    Cell,
    Global(Name),
    /// What this function returns.
    Result(Node),
    /// A parameter of a declaration, counted from 0.
    Parameter(Node, usize),
    Local(GlobalId, Name),
    Expression(Text),
    Null,
    /// `undef`, `poison` or inline assembly.
    Typeless,
}

#[derive(Clone, Default)]
pub(super) struct GlobalNodes {
    /// A function's type, whose slots include `result` and `params`.
    pub signature: Option<Shape>,
    pub result: Option<Node>,
    pub params: Vec<Option<Node>>,
    /// The arguments and instructions that are pointers, in order.
    pub locals: Vec<(ValueId, Node)>,
    /// The globals and constant expressions in the body, each with the first instruction to use it.
    pub mentions: Vec<(ValueId, Node)>,
}

/// Where something is written: in an instruction, or else in a global's own definition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Site {
    pub global: GlobalId,
    pub inst: Option<ValueId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct AccessId(u32);

/// A statement that `pointer` points to `shape`.
#[derive(Clone)]
pub(super) struct Access {
    pub pointer: Node,
    pub shape: Shape,
    pub how: How,
    pub site: Site,
    /// Whether it is written before the pointer's definition.
    pub is_forward: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum How {
    Alloca,
    Variable,
    Function,
    Alias,
    /// The pointer is the result of a getelementptr that selects a member.
    Element,
    /// The pointer is the result of a getelementptr that only moves along.
    Offset,
    /// The pointer is that of an element of a shader's resource.
    Resource,
    Load,
    Store,
    /// The pointer is the base of this getelementptr.
    Index(Node),
    Atomic,
    Call,
    /// `byval`, `sret` and their kin.
    Attribute,
    /// Passed to or returned by a function that works on memory of any type, such as `memcpy`.
    Raw,
}

impl How {
    /// Whether this is where the pointer is made, and not a use of it.
    pub(super) fn is_definition(self) -> bool {
        matches!(
            self,
            Self::Alloca
                | Self::Variable
                | Self::Function
                | Self::Alias
                | Self::Element
                | Self::Offset
                | Self::Resource
        )
    }
}

/// The pointer `from` becomes the pointer `to`.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub from: Node,
    pub to: Node,
    pub kind: LinkKind,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LinkKind {
    /// An arm of a PHI or a select.
    Arm,
    /// A cast that keeps the pointee, such as `addrspacecast`.
    Cast,
    /// A cast that may well change the pointee.
    BitCast,
    Compare,
    Argument,
    Return,
    /// From what a function returns to the result of a call.
    Result,
    /// An argument of a function that takes any pointer, so that no type flows.
    Untyped,
    Initializer,
    Alias,
    Load,
    Store,
    /// The pointers inside two types that are the same.
    Inner,
}

impl Link {
    pub(super) fn other_end(&self, node: Node) -> Node {
        if self.from == node { self.to } else { self.from }
    }
}

impl Facts {
    pub(super) fn of(module: &Arc<Module>) -> Self {
        let mut facts = Self {
            shapes: Shapes::new(),
            pointers: Vec::new(),
            globals: Vec::new(),
            constants: FxHashMap::default(),
            undeclared: FxHashMap::default(),
            accesses: Vec::new(),
            links: Vec::new(),
            constructors: None,
            by_pointer: Vec::new(),
            starts: Vec::new(),
        };
        facts.declare_globals(module);
        for global in module.globals() {
            Reader::new(&mut facts, module, global).read(module.body(global.id).as_ref());
        }
        facts.indexed()
    }

    /// The facts of the module, if `function` took the place of its body there.
    pub(super) fn with_body(&self, function: &Function) -> Self {
        let global = function.global();
        let (accesses, links) = (self.access_range(global.id), self.link_range(global.id));
        let mut facts = self.clone();
        let later_accesses = facts.accesses.split_off(accesses.end);
        let later_links = facts.links.split_off(links.end);
        facts.accesses.truncate(accesses.start);
        facts.links.truncate(links.start);
        Reader::new(&mut facts, function.module(), global).read(Some(function));
        facts.accesses.extend(later_accesses);
        facts.links.extend(later_links);
        facts.indexed()
    }

    fn indexed(mut self) -> Self {
        self.starts = vec![0; self.shapes.node_count() + 1];
        for access in &self.accesses {
            self.starts[access.pointer.index()] += 1;
        }
        for index in 1..self.starts.len() {
            self.starts[index] += self.starts[index - 1];
        }
        // Filling each node's stretch from its end leaves `starts` at the beginnings.
        self.by_pointer = vec![AccessId(0); self.accesses.len()];
        for (index, access) in self.accesses.iter().enumerate().rev() {
            let start = &mut self.starts[access.pointer.index()];
            *start -= 1;
            self.by_pointer[*start as usize] = AccessId(index as u32);
        }
        self
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        (0..self.shapes.node_count()).map(Node::at)
    }

    /// Globals have the first nodes, in their own order.
    pub(super) fn global_node(global: GlobalId) -> Node {
        Node::at(Node::UNKNOWN.index() + 1 + global.index())
    }

    pub(super) fn role(&self, node: Node) -> &Role {
        self.pointers.get(node.index()).map_or(&Role::Cell, |pointer| &pointer.role)
    }

    /// Whether this is a constant that has no use list, and stands for a pointer of any type.
    pub(super) fn is_typeless(&self, node: Node) -> bool {
        matches!(self.role(node), Role::Null | Role::Typeless) || node == Node::UNKNOWN
    }

    pub(super) fn space(&self, node: Node) -> u32 {
        self.pointers.get(node.index()).map_or(0, |pointer| pointer.space)
    }

    pub(super) fn access(&self, id: AccessId) -> &Access {
        &self.accesses[id.0 as usize]
    }

    /// In the order of the text.
    pub(super) fn accesses_of(
        &self,
        node: Node,
    ) -> impl Iterator<Item = (AccessId, &Access)> + Clone {
        let range = match self.starts.get(node.index()..node.index() + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        };
        self.by_pointer[range].iter().map(|id| (*id, self.access(*id)))
    }

    pub(super) fn access_range(&self, global: GlobalId) -> Range<usize> {
        range_of(&self.accesses, global, |access| access.site)
    }

    pub(super) fn link_range(&self, global: GlobalId) -> Range<usize> {
        range_of(&self.links, global, |link| link.site)
    }
}

fn range_of<T>(items: &[T], global: GlobalId, site: impl Fn(&T) -> Site) -> Range<usize> {
    items.partition_point(|item| site(item).global < global)
        ..items.partition_point(|item| site(item).global <= global)
}
