//! Metadata nodes, each parsed when it is first asked for, and their attachment to instructions.

use std::fmt;
use std::sync::{Arc, OnceLock};

use cfgscope_ids::id;
use rustc_hash::FxHashMap;

use crate::keywords::keywords;
use crate::phrase::{significant_tokens, skip_brackets};
use crate::{Header, Inst, IntRange, Module, Operand, Span, Text, TokenKind, parse};

id! {
    /// The number of a node such as `!7`.
    NodeId
}

/// A member of a node, or what is attached to an instruction.
#[derive(Clone, Debug, PartialEq)]
pub enum Metadata {
    Null,
    /// See [`Module::node`].
    Reference(NodeId),
    /// A node that is written in place, such as `!DIExpression()`.
    Inline(Arc<Node>),
    /// Without quotes or escapes.
    String(Text),
    /// A constant with its type.
    Constant(Operand),
    /// A bare number, such as a line.
    Integer(i128),
    /// Anything else as written, such as `DW_TAG_member` or `DIFlagPublic | DIFlagVirtual`.
    Other(Text),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Such as `DILocation`. Empty for a tuple.
    pub kind: Text,
    pub is_distinct: bool,
    /// Each with its field's name, which is empty in a tuple.
    pub members: Vec<(Text, Metadata)>,
}

keywords! {
    /// The kinds of attachment that bear on what a program means or on where it came from.
    AttachmentKind {
        Align "align", AssignId "DIAssignID", Debug "dbg", Dereferenceable "dereferenceable",
        DereferenceableOrNull "dereferenceable_or_null", HeapAllocSite "heapallocsite",
        InvariantLoad "invariant.load", Loop "llvm.loop", NoFpClass "nofpclass", NonNull "nonnull",
        NoUndef "noundef", Profile "prof", Range "range", Tbaa "tbaa",
    }
}

/// Such as `!dbg !7`, which is how it displays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment<'a> {
    /// Without the `!`.
    pub name: &'a str,
    node: &'a str,
}

/// Where a numbered node is defined, and what has been learned about it.
pub(crate) struct Definition {
    /// From after the `=` up to the next definition.
    span: Span,
    node: OnceLock<Option<Arc<Node>>>,
    /// For a scope, the subprogram that it is in.
    pub subprogram: OnceLock<Option<NodeId>>,
}

impl Node {
    pub fn is_location(&self) -> bool {
        self.kind == "DILocation"
    }

    /// Whether it is debug information, or holds some in place.
    pub fn has_debug_info(&self) -> bool {
        let holds =
            |(_, member): &(_, _)| matches!(member, Metadata::Inline(it) if it.has_debug_info());
        self.kind.starts_with("DI") || self.members.iter().any(holds)
    }

    pub fn field(&self, name: &str) -> Option<&Metadata> {
        self.members.iter().find(|(field, _)| *field == name).map(|(_, member)| member)
    }
}

impl Metadata {
    pub fn as_reference(&self) -> Option<NodeId> {
        match self {
            Self::Reference(id) => Some(*id),
            _ => None,
        }
    }

    pub fn as_constant(&self) -> Option<&Operand> {
        match self {
            Self::Constant(constant) => Some(constant),
            _ => None,
        }
    }
}

impl Attachment<'_> {
    pub fn kind(&self) -> Option<AttachmentKind> {
        AttachmentKind::from_word(self.name)
    }

    /// `None` if the node is written in place.
    pub fn node_id(&self) -> Option<NodeId> {
        NodeId::from_spelling(self.node)
    }
}

impl fmt::Display for Attachment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "!{} {}", self.name, self.node)
    }
}

impl NodeId {
    /// Reads `!7`.
    pub fn from_spelling(spelling: &str) -> Option<Self> {
        spelling.strip_prefix('!')?.parse().ok().map(Self)
    }
}

impl Inst {
    pub fn attachments(&self) -> impl Iterator<Item = Attachment<'_>> {
        attachments(self.after_operands())
    }

    pub fn attachment(&self, kind: AttachmentKind) -> Option<Attachment<'_>> {
        self.attachments().find(|attachment| attachment.name == kind.word())
    }
}

impl Header {
    pub fn attachments(&self) -> impl Iterator<Item = Attachment<'_>> {
        attachments(self.before_name()).chain(attachments(&self.attributes))
    }
}

/// Only in an attachment does a node follow a name that starts with `!`.
pub(crate) fn attachments(text: &str) -> impl Iterator<Item = Attachment<'_>> {
    use TokenKind::{Metadata, OpenBrace, OpenParen};
    let text = &text[..if text.contains('!') { text.len() } else { 0 }];
    let mut tokens = significant_tokens(text);
    std::iter::from_fn(move || {
        loop {
            let name = &text[tokens.find(|token| token.kind == Metadata)?.range()][1..];
            let start = tokens.peek()?.start;
            tokens.next_if(|token| &text[token.range()] == "distinct");
            let Some(mut last) = tokens.next_if(|token| token.kind == Metadata) else { continue };
            if NodeId::from_spelling(&text[last.range()]).is_none()
                && tokens.next_if(|token| matches!(token.kind, OpenParen | OpenBrace)).is_some()
            {
                last = skip_brackets(&mut tokens)?;
            }
            return Some(Attachment { name, node: &text[start..last.end] });
        }
    })
}

impl Module {
    /// `None` if the node is not defined, as in the dump of one function, or cannot be read.
    pub fn node(&self, id: NodeId) -> Option<&Arc<Node>> {
        let definition = self.node_definition(id)?;
        let read = || parse::node_in(self, &self.source.substr(definition.span.range()));
        definition.node.get_or_init(read).as_ref()
    }

    /// How a node's definition is written, up to the end of its first line.
    pub fn node_text(&self, id: NodeId) -> Option<&str> {
        self.source[self.node_definition(id)?.span.range()].lines().next().map(str::trim)
    }

    /// The node that a member is, or refers to.
    pub fn node_of<'a>(&'a self, member: &'a Metadata) -> Option<&'a Arc<Node>> {
        match member {
            Metadata::Reference(id) => self.node(*id),
            Metadata::Inline(node) => Some(node),
            _ => None,
        }
    }

    /// The nodes that a line such as `!nvvm.annotations = !{!0, !1}` lists. It searches the source.
    pub fn named_nodes(&self, name: &str) -> Vec<Arc<Node>> {
        let list = self.source.lines().find_map(|line| {
            line.trim_start().strip_prefix('!')?.strip_prefix(name)?.trim_start().strip_prefix('=')
        });
        let Some(list) = list.and_then(|list| self.node_spelled(list.trim())) else {
            return Vec::new();
        };
        list.members.iter().filter_map(|(_, member)| self.node_of(member).cloned()).collect()
    }

    /// The node in an argument such as `metadata !7`.
    pub fn passed_node(&self, argument: &Operand) -> Option<Arc<Node>> {
        self.node_spelled(&argument.value.as_constant()?.text)
    }

    pub fn attached_node(&self, attachment: Attachment<'_>) -> Option<Arc<Node>> {
        self.node_spelled(attachment.node)
    }

    /// What a load's or a call's `!range` allows. Empty if it has none, or if that is not defined.
    pub fn attached_ranges(&self, inst: &Inst) -> Vec<IntRange> {
        let node = inst.attachment(AttachmentKind::Range).and_then(|it| self.attached_node(it));
        let range = |[(_, low), (_, high)]: &[(Text, Metadata); 2]| {
            IntRange::between(low.as_constant()?, high.as_constant()?)
        };
        let ranges = node.and_then(|node| node.members.as_chunks().0.iter().map(range).collect());
        ranges.unwrap_or_default()
    }

    /// The node that a text starts with, by its number or in place.
    pub(crate) fn node_spelled(&self, text: &str) -> Option<Arc<Node>> {
        match NodeId::from_spelling(text) {
            Some(id) => self.node(id).cloned(),
            None => parse::node_in(self, &text.into()),
        }
    }

    pub(crate) fn node_definition(&self, id: NodeId) -> Option<&Definition> {
        self.nodes.get_or_init(|| find_definitions(&self.source)).get(&id)
    }
}

/// Finds each line that starts like `!7 =`.
fn find_definitions(source: &str) -> FxHashMap<NodeId, Definition> {
    let line_starts = memchr::memchr_iter(b'\n', source.as_bytes()).map(|at| at + 1);
    let heads = std::iter::once(0).chain(line_starts).filter_map(|line_start| {
        let line = source[line_start..].trim_start_matches([' ', '\t']).strip_prefix('!')?;
        let (number, rest) = line.split_at(line.bytes().position(|it| !it.is_ascii_digit())?);
        let node = rest.trim_start_matches([' ', '\t']).strip_prefix('=')?;
        Some((NodeId(number.parse().ok()?), line_start, source.len() - node.len()))
    });
    let (mut heads, mut definitions) = (heads.peekable(), FxHashMap::default());
    while let Some((id, _, start)) = heads.next() {
        let span = Span::new(start..heads.peek().map_or(source.len(), |next| next.1));
        definitions
            .insert(id, Definition { span, node: OnceLock::new(), subprogram: OnceLock::new() });
    }
    definitions
}
