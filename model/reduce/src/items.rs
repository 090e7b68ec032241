//! The top level of a module as items that need each other, so that part of it can be written.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use cfgscope_ir::{Global, GlobalKind, MAX_NESTING, Module, Name, Operand, TokenKind, Type, Value};
use rustc_hash::FxHashMap;

use crate::tokens::Tokens;

/// The words that only a definition may have before its type.
const OF_DEFINITIONS: [&str; 10] = [
    "private",
    "internal",
    "available_externally",
    "linkonce",
    "linkonce_odr",
    "weak",
    "weak_odr",
    "common",
    "external",
    "dllexport",
];

pub(crate) struct Items {
    module: Arc<Module>,
    list: Vec<Item>,
    /// An attribute group or a list of metadata may come in several parts.
    by_name: FxHashMap<(Kind, Name), Vec<usize>>,
}

pub(crate) struct Item {
    pub(crate) kind: Kind,
    pub(crate) name: Option<Name>,
    range: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// Such as the triple, or assembly.
    Statement,
    Type,
    Comdat,
    Global,
    AttributeGroup,
    Metadata,
    /// A summary or an order of uses, which only holds for the module as it was.
    Perishable,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Absent,
    Declared,
    Whole,
}

/// What is to be written of each item.
pub(crate) struct Selection(Vec<Extent>);

impl Selection {
    pub(crate) fn contains(&self, item: usize) -> bool {
        self.0[item] != Extent::Absent
    }
}

pub(crate) fn is_defined(global: &Global) -> bool {
    match &global.kind {
        GlobalKind::Variable { initializer, .. } => initializer.is_some(),
        GlobalKind::Function(header) => header.outline.is_some(),
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => true,
    }
}

impl Items {
    pub(crate) fn of(module: &Arc<Module>) -> Self {
        let (mut list, mut start) = (Vec::new(), 0);
        for global in module.globals() {
            let range = global.span.range();
            list.extend(items_in(module, start..range.start.max(start)));
            start = range.end;
            list.push(Item { kind: Kind::Global, name: Some(global.name.clone()), range });
        }
        list.extend(items_in(module, start..module.source().len()));
        list.retain(|item| item.kind != Kind::Perishable);
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, item) in list.iter().enumerate() {
            if let Some(name) = &item.name {
                by_name.entry((item.kind, name.clone())).or_default().push(index);
            }
        }
        Self { module: module.clone(), list, by_name }
    }

    /// The indices of the items that pass a test.
    pub(crate) fn matching(&self, test: impl Fn(&Item) -> bool) -> Vec<usize> {
        (0..self.list.len()).filter(|index| test(&self.list[*index])).collect()
    }

    pub(crate) fn global(&self, item: &Item) -> Option<&Global> {
        self.module.global(item.name.as_ref().filter(|_| item.kind == Kind::Global)?)
    }

    pub(crate) fn source(&self, item: &Item) -> &str {
        &self.module.source()[item.range.clone()]
    }

    /// The `roots`, and all that they need. A global that fails `keeps_definition` is only
    /// declared, unless LLVM demands more.
    pub(crate) fn select(
        &self,
        roots: impl IntoIterator<Item = usize>,
        keeps_definition: impl Fn(&Global) -> bool,
    ) -> Selection {
        let mut extents = vec![Extent::Absent; self.list.len()];
        let mut wanted: Vec<_> = roots.into_iter().map(|root| (root, Extent::Declared)).collect();
        while let Some((index, least)) = wanted.pop() {
            let item = &self.list[index];
            let is_cut = |it: &Global| is_defined(it) && !self.stays(it, &keeps_definition, 0);
            let extent = if self.global(item).is_some_and(is_cut) { least } else { Extent::Whole };
            if extents[index] < extent {
                extents[index] = extent;
                for (key, least) in needs(item, &self.text(item, extent)) {
                    wanted.extend(
                        self.by_name.get(&key).into_iter().flatten().map(|it| (*it, least)),
                    );
                }
            }
        }
        Selection(extents)
    }

    /// Whether a global is still defined. An alias can only be if its target is.
    fn stays(&self, global: &Global, keeps: &impl Fn(&Global) -> bool, depth: usize) -> bool {
        let target_stays = |value: &Value| match value {
            Value::Global(name) => {
                self.module.global(name).is_some_and(|it| self.stays(it, keeps, depth + 1))
            }
            _ => true,
        };
        let leads_to_definition = match &global.kind {
            GlobalKind::Alias(Operand { value, .. }) | GlobalKind::IFunc(Operand { value, .. }) => {
                depth < MAX_NESTING && value.nested().all(target_stays)
            }
            _ => is_defined(global),
        };
        leads_to_definition && keeps(global)
    }

    pub(crate) fn write(&self, selection: &Selection) -> String {
        let (mut text, mut previous) = (String::new(), None);
        for (item, &extent) in self.list.iter().zip(&selection.0) {
            if extent == Extent::Absent {
                continue;
            }
            let global = self.global(item);
            let has_body =
                extent == Extent::Whole && global.is_some_and(|it| it.outline().is_some());
            let group = (item.kind, global.is_some_and(|it| it.header().is_some()), has_body);
            if previous.replace(group).is_some_and(|previous| previous != group || has_body) {
                text.push('\n');
            }
            text.extend([&self.text(item, extent), "\n"]);
        }
        text
    }

    fn text(&self, item: &Item, extent: Extent) -> Cow<'_, str> {
        let source = self.source(item);
        match self.global(item) {
            Some(global) if extent == Extent::Declared => declaration(&self.module, global).into(),
            Some(_) if source.contains("uselistorder") => without_use_orders(source).into(),
            _ => source.into(),
        }
    }
}

/// The items in a stretch of the module that has no globals.
fn items_in(module: &Module, range: Range<usize>) -> Vec<Item> {
    let tokens = Tokens::of(&module.source()[range.clone()]);
    let head = |at: usize| {
        let is_named = tokens.kind(at + 1) == TokenKind::Equals;
        let (kind, name) = match (tokens.kind(at), tokens.word(at)) {
            (TokenKind::Local, _) if is_named => (Kind::Type, Some(at)),
            (TokenKind::Comdat, _) if is_named => (Kind::Comdat, Some(at)),
            (TokenKind::Metadata, _) if is_named => (Kind::Metadata, Some(at)),
            (TokenKind::Summary, _) if is_named => (Kind::Perishable, None),
            (_, "uselistorder" | "uselistorder_bb") => (Kind::Perishable, None),
            (_, "attributes") => (Kind::AttributeGroup, Some(at + 1)),
            (_, "target" | "module") if tokens.kind(at + 1) == TokenKind::Word => {
                (Kind::Statement, None)
            }
            (_, "source_filename") => (Kind::Statement, None),
            _ => return None,
        };
        Some((at, kind, name.map(|at| tokens.name(at))))
    };
    let heads: Vec<_> = tokens.all().filter_map(head).collect();
    let ends: Vec<_> = heads.iter().skip(1).map(|head| head.0).chain([tokens.all().end]).collect();
    let item = |((start, kind, name), end): ((usize, Kind, Option<Name>), usize)| {
        let end = tokens.offset(end - 1) + tokens.word(end - 1).len();
        Item { kind, name, range: range.start + tokens.offset(start)..range.start + end }
    };
    heads.into_iter().zip(ends).map(item).collect()
}

/// What an item's text names, with how much of it must be there. A value that has the name of a
/// type brings that type, which does no harm.
fn needs(item: &Item, text: &str) -> Vec<((Kind, Name), Extent)> {
    let tokens = Tokens::of(text);
    // The tokens in which a global has to be defined, as LLVM looks inside it.
    let (mut needs, mut probed) = (Vec::new(), 0..0);
    for at in tokens.all() {
        let mut need = |kind, name| needs.push(((kind, name), Extent::Declared));
        match (tokens.kind(at), tokens.word(at)) {
            (_, "blockaddress") => probed = at..tokens.after(at + 1),
            (TokenKind::Global, word) => {
                let extent = if probed.contains(&at) { Extent::Whole } else { Extent::Declared };
                needs.push(((Kind::Global, tokens.name(at)), extent));
                let arguments = || tokens.items(at + 1).into_iter();
                match word {
                    "@llvm.localrecover" => probed = arguments().next().unwrap_or_default(),
                    "@llvm.coro.id" => probed = arguments().next_back().unwrap_or_default(),
                    _ => {}
                }
            }
            (_, "comdat") if tokens.kind(at + 1) != TokenKind::OpenParen => {
                item.name.iter().for_each(|name| need(Kind::Comdat, name.clone()));
            }
            (_, "!DICompileUnit") => {
                need(Kind::Metadata, Name::named("llvm.dbg.cu"));
                need(Kind::Metadata, Name::named("llvm.module.flags"));
            }
            (TokenKind::Local, _) => need(Kind::Type, tokens.name(at)),
            (TokenKind::Comdat, _) => need(Kind::Comdat, tokens.name(at)),
            (TokenKind::AttributeGroup, _) => need(Kind::AttributeGroup, tokens.name(at)),
            (TokenKind::Metadata, _) if let number @ Name::Numbered(_) = tokens.name(at) => {
                need(Kind::Metadata, number);
            }
            _ => {}
        }
    }
    needs
}

fn without_use_orders(function: &str) -> String {
    let tokens = Tokens::of(function);
    // They come last in a body.
    let first = tokens.all().find(|at| tokens.word(*at) == "uselistorder");
    tokens.without(first.map(|first| first..tokens.all().end - 1))
}

fn declaration(module: &Module, global: &Global) -> String {
    let (name, ty) = (&global.name, &global.value_type);
    let space = match global.address_space {
        // Such a layout puts functions elsewhere unless they say so.
        0 if !module.data_layout().contains('P') => String::new(),
        space => format!(" addrspace({space})"),
    };
    match (&global.kind, ty) {
        (GlobalKind::Function(header), _) => function_declaration(&header.text),
        (_, Type::Function(signature)) => {
            let parameters = ty.to_string().split_off(signature.result.to_string().len() + 1);
            format!("declare {} @{name}{parameters}{space}", signature.result)
        }
        (kind, _) => {
            let is_constant = matches!(kind, GlobalKind::Variable { is_constant: true, .. });
            let keyword = if is_constant { "constant" } else { "global" };
            let local = if module.is_thread_local(global) { " thread_local" } else { "" };
            let align = module.alignment(global).map(|bytes| format!(", align {bytes}"));
            format!("@{name} = external{local}{space} {keyword} {ty}{}", align.unwrap_or_default())
        }
    }
}

fn function_declaration(header: &str) -> String {
    let tokens = Tokens::of(header);
    let name = tokens.all().find(|at| tokens.kind(*at) == TokenKind::Global).unwrap_or_default();
    let linkage = (0..name).filter(|at| OF_DEFINITIONS.contains(&tokens.word(*at)));
    let parameters = tokens.items(name + 1).into_iter().filter(|run| run.len() > 1);
    let names = parameters.map(|run| run.end - 1).filter(|at| tokens.kind(*at) == TokenKind::Local);
    let rest = tokens.outer(name + 1).filter_map(|at| match (tokens.kind(at), tokens.word(at)) {
        (_, "comdat") => Some(tokens.phrase(at)),
        (TokenKind::Metadata, _) | (_, "prefix" | "prologue" | "personality") => {
            Some(at..tokens.all().end)
        }
        _ => None,
    });
    let text = tokens.without(linkage.chain(names).map(|at| at..at + 1).chain(rest));
    text.replacen("define", "declare", 1)
}
