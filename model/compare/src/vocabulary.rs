//! Hashes for what an instruction refers to in its module, which stay the same when the module's
//! types, unnamed globals, attribute groups and metadata are numbered differently.

use std::cell::LazyCell;
use std::sync::{Arc, Mutex, OnceLock};

use cfgscope_ir::{
    Attachment, Constant, ConstantKind, Global, Metadata, Module, Name, Node, NodeId, Operand,
    TokenKind, Type, Value, tokens,
};
use rustc_hash::FxHashMap;

use super::globals::{Globals, contents, is_pooled};
use super::modules::is_whole;
use super::{Strictness, hash, ordered};

/// How many named types or metadata nodes are followed in a row. Both can form cycles.
const DEPTH: u8 = 5;
/// How many anonymous globals in a row tell one of them apart.
const ROUNDS: usize = 3;
const ZERO: u64 = 0;

/// One module, as seen when it is compared with another.
pub struct Vocabulary {
    module: Arc<Module>,
    other: Arc<Module>,
    anonymous: OnceLock<FxHashMap<Name, u64>>,
    globals: OnceLock<Globals>,
    /// The hashes of named types and metadata nodes.
    known: Mutex<FxHashMap<u64, u64>>,
}

impl Vocabulary {
    pub fn pair(before: &Arc<Module>, after: &Arc<Module>) -> [Self; 2] {
        [(before, after), (after, before)].map(|(module, other)| Self {
            module: module.clone(),
            other: other.clone(),
            anonymous: OnceLock::new(),
            globals: OnceLock::new(),
            known: Mutex::default(),
        })
    }

    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    /// How the globals differ, from the first of a [`Self::pair`] to the second.
    pub(super) fn globals(pair: &[Self; 2]) -> &Globals {
        pair[1].globals.get_or_init(|| Globals::compare(pair))
    }

    /// The same for a global and its counterpart in the other module.
    pub fn global(&self, name: &Name) -> u64 {
        let anonymous = self.anonymous.get_or_init(|| self.describe_anonymous());
        anonymous.get(name).copied().unwrap_or_else(|| without_pointer_types(name.as_str()))
    }

    /// Tells globals apart by their definitions where their names cannot.
    fn describe_anonymous(&self) -> FxHashMap<Name, u64> {
        let anonymous = self.anonymous_globals();
        let mut keys: FxHashMap<Name, u64> =
            anonymous.iter().map(|global| (global.name.clone(), 1)).collect();
        // Each round sees one global further into an initializer.
        for _ in 0..ROUNDS {
            let key = |name: &Name| {
                keys.get(name).copied().unwrap_or_else(|| without_pointer_types(name.as_str()))
            };
            // Metadata is read through the very keys that are being made.
            let is_metadata = |value: &Value| {
                let kind = value.as_constant().map(|it| &it.kind);
                matches!(kind, Some(ConstantKind::Metadata | ConstantKind::InlineAsm))
            };
            let describe = |global: &&Global| {
                let contents = contents(global).filter(|it| !it.value.nested().any(is_metadata));
                let contents = contents.map(|it| self.constant(it, &key, Strictness::Exact));
                (global.name.clone(), hash((self.ty(&global.value_type), contents)))
            };
            keys = anonymous.iter().map(describe).collect();
        }
        let mut seen = FxHashMap::default();
        for global in anonymous.iter().filter(|global| !is_pooled(&self.module, global)) {
            if let Some(key) = keys.get_mut(&global.name) {
                let twins = seen.entry(*key).and_modify(|count| *count += 1).or_insert(0_usize);
                *key = hash((*key, *twins));
            }
        }
        keys
    }

    /// Those that have no name, those that lost theirs in the other module, and pooled constants,
    /// which a compiler names by counting, as in `.str.7`.
    fn anonymous_globals(&self) -> Vec<&Global> {
        let is_unnamed = |global: &Global| matches!(global.name, Name::Numbered(_));
        let unnamed = |module: &Module| module.globals().iter().filter(|it| is_unnamed(it)).count();
        let has_lost_names = unnamed(&self.other) > unnamed(&self.module);
        let is_dump = |module: &Module| module.globals().len() == 1;
        if is_dump(&self.module) != is_dump(&self.other) {
            return Vec::new();
        }
        let other_is_whole = LazyCell::new(|| is_whole(&self.other));
        let is_anonymous = |global: &&Global| {
            let is_local = global.linkage.is_local();
            match self.other.global(&global.name) {
                _ if is_unnamed(global) => true,
                Some(twin) => is_pooled(&self.module, global) && is_pooled(&self.other, twin),
                None if has_lost_names => is_local,
                None => is_pooled(&self.module, global) && *other_is_whole,
            }
        };
        self.module.globals().iter().filter(is_anonymous).collect()
    }

    pub(super) fn ty(&self, ty: &Type) -> u64 {
        self.type_to_depth(ty, DEPTH)
    }

    fn type_to_depth(&self, ty: &Type, depth: u8) -> u64 {
        let inner = |ty| self.type_to_depth(ty, depth);
        match ty {
            Type::Named(name) if !self.both_define_types() => hash(name.as_str()),
            Type::Named(name) => match self.module.resolve(ty) {
                _ if depth == 0 => 1,
                Type::Named(_) => hash(name),
                body => self.remembered(hash((ty, depth)), || self.type_to_depth(body, depth - 1)),
            },
            Type::TypedPtr(_, space)
                if self.module.has_typed_pointers() != self.other.has_typed_pointers() =>
            {
                hash(Type::Ptr(*space))
            }
            Type::TypedPtr(pointee, space) => hash(("pointer", inner(pointee), space)),
            Type::Array(length, element) => hash(("array", length, inner(element))),
            Type::Vector { length, scalable, element } => hash((length, scalable, inner(element))),
            Type::Struct { fields, packed } => hash((packed, ordered(fields.iter().map(inner)))),
            Type::Function(signature) => {
                let params = ordered(signature.params.iter().map(inner));
                hash((inner(&signature.result), params, signature.variadic))
            }
            _ => hash(ty),
        }
    }

    fn both_define_types(&self) -> bool {
        self.module.defines_types() && self.other.defines_types()
    }

    pub fn operand(&self, operand: &Operand) -> u64 {
        self.constant(operand, &|name| self.global(name), Strictness::Exact)
    }

    /// The same for each way of writing one constant. All locals are alike.
    pub(super) fn constant(
        &self,
        operand: &Operand,
        global: &impl Fn(&Name) -> u64,
        strictness: Strictness,
    ) -> u64 {
        match &operand.value {
            Value::Local(_) => 1,
            Value::Global(name) => global(name),
            Value::Int(0) | Value::Null | Value::Zero => ZERO,
            Value::Undef if strictness == Strictness::Lenient => hash(Value::Poison),
            Value::Constant(constant) => self.compound(constant, &operand.ty, global, strictness),
            simple => hash(simple),
        }
    }

    fn compound(
        &self,
        constant: &Constant,
        ty: &Type,
        global: &impl Fn(&Name) -> u64,
        strictness: Strictness,
    ) -> u64 {
        let members: Vec<u64> =
            constant.operands.iter().map(|it| self.constant(it, global, strictness)).collect();
        let byte =
            |byte: u8| if byte == 0 { ZERO } else { hash(Value::Int(byte.cast_signed().into())) };
        match &constant.kind {
            _ if constant.is_splat() => list(members),
            _ if let Some(bytes) = constant.string_bytes() => list(bytes.map(byte).collect()),
            ConstantKind::Aggregate => list(members),
            ConstantKind::Literal => literal(&constant.text, Some(ty)),
            ConstantKind::BlockAddress { function, .. } => hash(("address", global(function))),
            ConstantKind::ElementPointer(element) => match &members[..] {
                [base, indices @ ..] if indices.iter().all(|index| *index == ZERO) => *base,
                _ => hash((self.ty(element), members)),
            },
            ConstantKind::Expression(opcode) => hash((opcode, constant.operator(), members)),
            ConstantKind::Other => hash((constant.operator(), members)),
            ConstantKind::InlineAsm | ConstantKind::Metadata => self.text(&constant.text, DEPTH),
        }
    }

    /// The contents of a metadata node, if the module defines it.
    pub(super) fn node(&self, id: NodeId) -> Option<u64> {
        self.module.node_text(id).map(|_| self.node_to_depth(id, DEPTH))
    }

    /// The same for a node that is written in place as for a numbered one that says the same.
    pub(super) fn attached(&self, attachment: Attachment<'_>) -> Option<u64> {
        if let Some(id) = attachment.node_id() {
            return self.node(id);
        }
        let node = self.module.attached_node(attachment)?;
        let mut references = node.members.iter().filter_map(|(_, member)| member.as_reference());
        references.all(|id| self.module.node_text(id).is_some()).then(|| self.members(&node, DEPTH))
    }

    fn node_to_depth(&self, id: NodeId, depth: u8) -> u64 {
        let Some(text) = self.module.node_text(id).filter(|_| depth > 0) else { return 1 };
        self.remembered(hash(("node", id, depth)), || match self.module.node(id) {
            Some(node) => self.members(node, depth),
            None => self.text(text, depth - 1),
        })
    }

    fn members(&self, node: &Node, depth: u8) -> u64 {
        if depth == 0 || node.has_debug_info() {
            return 1;
        }
        let members = node.members.iter().filter_map(|(_, member)| {
            Some(match member {
                Metadata::Reference(id) if self.is_location(*id) => return None,
                Metadata::Reference(id) => self.node_to_depth(*id, depth - 1),
                Metadata::Inline(node) => self.members(node, depth - 1),
                Metadata::Constant(it) => hash((self.ty(&it.ty), self.operand(it))),
                Metadata::String(text) => hash(("string", text)),
                Metadata::Integer(number) => hash(number),
                Metadata::Other(text) => self.text(text, depth - 1),
                Metadata::Null => hash("null"),
            })
        });
        hash((&node.kind, node.is_distinct, ordered(members)))
    }

    /// Text that has no model, token by token.
    pub(super) fn loose_text(&self, text: &str) -> u64 {
        self.text(text, 0)
    }

    /// Whether a loop's node says no more than where the loop is in the source.
    pub(super) fn only_locates(&self, attachment: Attachment<'_>) -> bool {
        let id = attachment.node_id();
        let says_nothing = |(_, member): &(_, Metadata)| match member {
            Metadata::Reference(other) => Some(*other) == id || self.is_location(*other),
            Metadata::Inline(node) => node.is_location(),
            _ => true,
        };
        let node = self.module.attached_node(attachment);
        node.is_some_and(|node| node.members.iter().all(says_nothing))
    }

    fn is_location(&self, id: NodeId) -> bool {
        self.module.node(id).is_some_and(|node| node.is_location())
    }

    fn text(&self, text: &str, depth: u8) -> u64 {
        let words = tokens(text).filter(|token| match token.kind {
            TokenKind::Comment | TokenKind::Comma => false,
            _ => {
                !NodeId::from_spelling(&text[token.range()]).is_some_and(|id| self.is_location(id))
            }
        });
        let mut ty = None;
        ordered(words.map(|token| match (token.kind, &text[token.range()]) {
            (TokenKind::Local | TokenKind::AttributeGroup, _) => 1,
            (TokenKind::Global, name) => self.global(&Name::from_spelling(name[1..].into())),
            (_, node) if let Some(id) = NodeId::from_spelling(node) => {
                self.node_to_depth(id, depth)
            }
            (TokenKind::Number, number) => literal(number, ty.as_ref()),
            (_, word) => {
                ty = Type::from_word(word).or(ty.take());
                hash(word)
            }
        }))
    }

    fn remembered(&self, key: u64, compute: impl FnOnce() -> u64) -> u64 {
        let known = self.known.lock().ok().and_then(|known| known.get(&key).copied());
        known.unwrap_or_else(|| {
            let value = compute();
            if let Ok(mut known) = self.known.lock() {
                known.insert(key, value);
            }
            value
        })
    }
}

/// An aggregate of nothing but zeros, undef or poison is the same as one of those.
fn list(members: Vec<u64>) -> u64 {
    let first = members.first().copied().unwrap_or(ZERO);
    if members.iter().any(|member| *member != first) {
        ordered(members)
    } else if [ZERO, hash(Value::Undef), hash(Value::Poison)].contains(&first) {
        first
    } else {
        hash(first)
    }
}

/// An intrinsic's name spells its pointer types, in a way that changes between releases.
fn without_pointer_types(name: &str) -> u64 {
    if !name.starts_with("llvm.") {
        return hash(name);
    }
    let is_pointer = |part: &str| matches!(part.as_bytes(), [b'p', b'0'..=b'9', ..]);
    ordered(name.split('.').filter(|part| !is_pointer(part)).map(hash))
}

fn literal(text: &str, ty: Option<&Type>) -> u64 {
    if let Some(number) = Value::from_unsigned_hex(text) {
        return if number == Value::Int(0) { ZERO } else { hash(number) };
    }
    let Some(Type::Float(float)) = ty else { return hash(text) };
    match float.bits_of(text) {
        Some(0) => ZERO,
        Some(bits) => hash(bits),
        None => hash(text),
    }
}
