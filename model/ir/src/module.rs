//! The top level of a module. Function bodies are only outlined until they are asked for.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use arcstr::ArcStr;
use cfgscope_basics::Memo;
use cfgscope_ids::id;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::metadata::Definition;
use crate::{
    Function, Location, MAX_NESTING, Name, NodeId, Operand, Problem, Signature, Span, Text,
    TokenKind, Type, parse, tokens,
};

id! {
    /// A global. Ids follow the order of the text.
    GlobalId
}

#[derive(Default)]
pub struct Module {
    pub(crate) source: ArcStr,
    pub(crate) globals: Vec<Global>,
    pub(crate) global_ids: FxHashMap<Name, GlobalId>,
    pub(crate) types: FxHashMap<Name, Type>,
    /// Each group's attributes as written, by its spelling, such as `#0`.
    pub(crate) attribute_groups: FxHashMap<Text, Vec<Text>>,
    /// The numbers of the metadata nodes that are defined.
    pub(crate) metadata: FxHashSet<u32>,
    pub(crate) nodes: OnceLock<FxHashMap<NodeId, Definition>>,
    pub(crate) triple: Text,
    pub(crate) data_layout: Text,
    pub(crate) use_list_orders: Vec<Span>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) has_typed_pointers: bool,
    /// The address spaces that the data layout calls "A", "G" and "P".
    pub(crate) named_spaces: [u32; 3],
    pub(crate) block_addresses: OnceLock<FxHashSet<(Name, Name)>>,
    pub(crate) flags: OnceLock<Vec<Text>>,
    line_starts: OnceLock<Vec<u32>>,
    /// What analyses keep of the whole module. It must not hold the module, which would never be freed.
    pub memo: Memo,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub id: GlobalId,
    pub name: Name,
    pub linkage: Linkage,
    pub address_space: u32,
    /// The type of what the global's address points to.
    pub value_type: Type,
    pub kind: GlobalKind,
    /// The whole definition, with a function's body.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable { is_constant: bool, initializer: Option<Operand> },
    Function(Arc<Header>),
    Alias(Operand),
    IFunc(Operand),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    AvailableExternally,
    /// `linkonce` and `linkonce_odr`.
    LinkOnce,
    /// `weak`, `weak_odr` and `extern_weak`.
    Weak,
    Common,
    Appending,
}

/// A function's `define` or `declare` line.
#[derive(Clone, Debug)]
pub struct Header {
    /// As written, without the opening brace. Blocks that came with no `define` get a made-up one.
    pub text: Text,
    /// False if the line was missing or unreadable, so that the other fields are guesses.
    pub is_as_written: bool,
    pub signature: Arc<Signature>,
    pub params: Vec<HeaderParam>,
    /// The text after the parameters.
    pub(crate) attributes: Text,
    pub personality: Option<Operand>,
    /// The `prefix` and `prologue` data.
    pub data: Vec<Operand>,
    /// `None` for a declaration.
    pub outline: Option<Outline>,
}

#[derive(Clone, Debug)]
pub struct HeaderParam {
    pub name: Option<Name>,
    /// The type, attributes and name.
    pub span: Span,
}

/// What a quick scan of a body shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The text between the braces.
    pub span: Span,
    pub blocks: usize,
    /// Catchpads and cleanuppads.
    pub funclets: usize,
    pub landing_pads: usize,
    pub phis: usize,
}

impl Header {
    /// The linkage, the calling convention, and the result's attributes and type.
    pub(crate) fn before_name(&self) -> &str {
        let name = tokens(&self.text).find(|token| token.kind == TokenKind::Global);
        &self.text[..name.map_or(self.text.len(), |name| name.start)]
    }
}

impl Global {
    pub fn header(&self) -> Option<&Arc<Header>> {
        match &self.kind {
            GlobalKind::Function(header) => Some(header),
            _ => None,
        }
    }

    /// `Some` for a function that has a body.
    pub fn outline(&self) -> Option<&Outline> {
        self.header()?.outline.as_ref()
    }

    /// Whether these are blocks that came with no `define`, as in the dump of a loop.
    pub fn is_fragment(&self) -> bool {
        self.outline().is_some_and(|body| body.span.range().start == self.span.range().start)
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }
}

impl Module {
    /// Reads the top level of `text`, which must be under 4 GiB.
    pub fn parse(text: &str) -> Arc<Self> {
        let source = match memchr::memchr(b'\r', text.as_bytes()) {
            Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").into(),
            None => text.into(),
        };
        let mut module = Self { source, ..Self::default() };
        parse::top_level(&mut module);
        Arc::new(module)
    }

    /// Parses a function's body, anew on each call. `None` if the global has no body.
    pub fn body(self: &Arc<Self>, id: GlobalId) -> Option<Function> {
        let header = self[id].header()?;
        Some(parse::body(self, id, header, header.outline?.span))
    }

    /// Parses each body in turn.
    pub fn bodies(self: &Arc<Self>) -> impl Iterator<Item = Function> {
        self.globals.iter().filter_map(|global| self.body(global.id))
    }

    /// The text that spans refer to: the input, with plain line feeds.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Problems outside function bodies. See also [`Function::problems`].
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Variables, functions and aliases, in the order of the text.
    pub fn globals(&self) -> &[Global] {
        &self.globals
    }

    pub fn global(&self, name: &Name) -> Option<&Global> {
        self.global_ids.get(name).map(|id| &self[*id])
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> impl Iterator<Item = &Global> + Clone {
        self.globals.iter().filter(|global| global.outline().is_some())
    }

    /// Empty if the module states none.
    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// Empty if the module states none.
    pub fn data_layout(&self) -> &str {
        &self.data_layout
    }

    /// The address space in which the data layout puts allocas.
    pub fn alloca_address_space(&self) -> u32 {
        self.named_spaces[0]
    }

    /// Whether it defines any named type. The dump of one function does not.
    pub fn defines_types(&self) -> bool {
        !self.types.is_empty()
    }

    /// Whether any type outside the function bodies is written like `i8*`.
    pub fn has_typed_pointers(&self) -> bool {
        self.has_typed_pointers
    }

    /// What a named type stands for. Any other type, or an undeclared one, stays as it is.
    pub fn resolve<'a>(&'a self, ty: &'a Type) -> &'a Type {
        let definition = |ty: &&'a Type| match ty {
            Type::Named(name) => self.types.get(name),
            _ => None,
        };
        std::iter::successors(Some(ty), definition).take(MAX_NESTING).last().unwrap_or(ty)
    }

    /// The first type after the name in `target("name", …)`.
    pub fn target_parameter(&self, ty: &Type) -> Option<Type> {
        let Type::Other(text) = self.resolve(ty) else { return None };
        let rest = text.strip_prefix("target")?.splitn(3, '"').nth(2)?;
        crate::parse::type_in(self, rest.trim_start().strip_prefix(',')?)
    }

    /// The type of a struct's field, or of any element of an array or vector.
    pub fn member<'a>(&'a self, aggregate: &'a Type, index: u64) -> Option<&'a Type> {
        match self.resolve(aggregate) {
            Type::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?),
            Type::Array(_, element) | Type::Vector { element, .. } => Some(element),
            _ => None,
        }
    }

    /// Whether `group`, spelled like `#0`, is defined.
    pub(crate) fn has_attribute_group(&self, group: &str) -> bool {
        self.attribute_groups.contains_key(group)
    }

    /// What a group holds, each as written.
    pub fn attribute_group(&self, group: &str) -> Option<&[Text]> {
        self.attribute_groups.get(group).map(Vec::as_slice)
    }

    /// Where a span starts.
    pub fn locate(&self, span: Span) -> Location {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.source.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        });
        let offset = span.range().start;
        let line = starts.partition_point(|start| *start as usize <= offset);
        let before = self.source.get(starts[line - 1] as usize..offset).unwrap_or_default();
        Location { line, column: before.chars().count() + 1 }
    }
}
