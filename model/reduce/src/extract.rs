//! One function, with all that it needs.

use std::sync::Arc;

use cfgscope_ir::{CallingConvention, Global, Module, Name, Operand, Span, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Version;
use crate::cuts::{without_debug_info, without_insts};
use crate::items::{Items, Kind};
use crate::tokens::Tokens;

/// The lists of a compile unit, which describe the whole source file.
const UNIT_LISTS: [&str; 5] = ["enums:", "retainedTypes:", "globals:", "imports:", "macros:"];

pub struct Extracted {
    pub version: Version,
    /// The globals that the input does not declare, as in the dump of one function. They are
    /// declared from their uses, with no attributes.
    pub inferred: Vec<Name>,
    /// Whether attribute groups or metadata that the input does not define were left out.
    pub is_stripped: bool,
}

/// A module with the body of `function`. Other functions are only declared, unless it takes the
/// address of one of their blocks or recovers their locals. Variables keep their contents.
pub fn extract(module: &Arc<Module>, function: &Name) -> Extracted {
    let is_wanted = |global: &Global| global.name == *function;
    let selected = |module| with_functions(&Items::of(module), is_wanted);
    let part = Version::parse(&without_unit_lists(&selected(module)));
    let is_stripped = undeclared(&part).iter().any(|it| it.0 != TokenKind::Global);
    let part = if is_stripped { stripped(part) } else { part };
    // Less is needed now.
    let part = Version::parse(&selected(part.module()));
    let (inferred, declarations): (Vec<_>, String) = declarations(&part).into_iter().unzip();
    let gap = if inferred.is_empty() { "" } else { "\n" };
    let version = Version::parse(&format!("{}{gap}{declarations}", part.text()));
    Extracted { version, inferred, is_stripped }
}

/// The wanted functions, what they need, and what the module says of itself.
pub(crate) fn with_functions(items: &Items, is_wanted: impl Fn(&Global) -> bool) -> String {
    let roots = items.matching(|item| match (item.kind, &item.name) {
        (Kind::Statement, _) => true,
        (Kind::Metadata, Some(Name::Named(name))) => name != "llvm.dbg.cu",
        _ => items.global(item).is_some_and(|it| it.outline().is_some() && is_wanted(it)),
    });
    items.write(&items.select(roots, |it| it.outline().is_none() || is_wanted(it)))
}

pub(crate) fn without_unit_lists(text: &str) -> String {
    let tokens = Tokens::of(text);
    let units = tokens.all().filter(|at| tokens.word(*at) == "!DICompileUnit");
    let fields = units.flat_map(|at| tokens.items(at + 1));
    tokens.without(fields.filter(|field| UNIT_LISTS.contains(&tokens.word(field.start))))
}

fn undeclared(version: &Version) -> Vec<(TokenKind, &str)> {
    let uses = version.module().undeclared(Span::new(0..version.text().len()));
    uses.into_iter().map(|token| (token.kind, &version.text()[token.range()])).collect()
}

/// For a module that is put together from a log. The functions after its tables come from later
/// dumps, whose numbers mean other attribute groups and metadata, so they do without those.
pub fn without_stale_numbers(module: &Module) -> Version {
    let tokens = Tokens::of(module.source());
    let is_numbered = |at: usize| {
        matches!(tokens.kind(at), TokenKind::AttributeGroup | TokenKind::Metadata)
            && matches!(tokens.name(at), Name::Numbered(_))
    };
    let last =
        tokens.all().rfind(|at| is_numbered(*at) && tokens.kind(at + 1) == TokenKind::Equals);
    let later = (last.unwrap_or(0)..tokens.all().end).find(|at| tokens.word(*at) == "define");
    let undefined = |at: usize| {
        let is_stale = later.is_some_and(|later| at > later) && is_numbered(at);
        is_stale.then(|| format!("{}{}", &tokens.word(at)[..1], u32::MAX))
    };
    stripped(Version::parse(&tokens.respelled(undefined)))
}

/// Without the attribute groups and attachments that are not defined, and without the intrinsics
/// that take such metadata.
fn stripped(version: Version) -> Version {
    let lacks_nodes = undeclared(&version).iter().any(|it| it.0 == TokenKind::Metadata);
    let version = if lacks_nodes { Version::parse(&without_debug_info(&version)) } else { version };
    let missing: FxHashSet<&str> = undeclared(&version).into_iter().map(|it| it.1).collect();
    let is_missing =
        |it: &Operand| it.value.as_constant().is_some_and(|it| missing.contains(&*it.text));
    let text = without_insts(&version, |inst| inst.arguments().iter().any(is_missing));
    let tokens = Tokens::of(&text);
    let runs = tokens.all().filter_map(|at| match tokens.kind(at) {
        TokenKind::AttributeGroup => missing.contains(tokens.word(at)).then_some(at..at + 1),
        _ => tokens.attachment(at).filter(|_| missing.contains(tokens.word(at + 1))),
    });
    Version::parse(&tokens.without(runs))
}

/// A line for each global that is used but not declared.
fn declarations(version: &Version) -> Vec<(Name, String)> {
    let mut calls = FxHashMap::default();
    for call in version.insts() {
        calls.extend(call.callee_name().map(|name| (name, call)));
    }
    let personalities = version.bodies().iter().filter_map(|it| it.header().personality.as_ref());
    let personalities: Vec<_> = personalities.filter_map(|it| it.value.as_global()).collect();
    let declare = |name: Name| {
        let line = match calls.get(&name) {
            Some(call) => {
                let signature = version.module().call_signature(call);
                let types = signature.params.iter().map(ToString::to_string);
                let types: Vec<_> = types.chain(signature.variadic.then(|| "...".into())).collect();
                let convention = match call.calling_convention() {
                    CallingConvention::C => String::new(),
                    other => format!("{other} "),
                };
                format!("declare {convention}{} @{name}({})\n", signature.result, types.join(", "))
            }
            None if personalities.contains(&&name) => format!("declare i32 @{name}(...)\n"),
            None => {
                let operands = version.insts().flat_map(|inst| &inst.operands);
                let mut uses = operands.filter(|it| it.value.as_global() == Some(&name));
                let space = uses.find_map(|it| it.ty.address_space()).filter(|space| *space != 0);
                let space = space.map(|it| format!(" addrspace({it})")).unwrap_or_default();
                format!("@{name} = external{space} global i8\n")
            }
        };
        (name, line)
    };
    let mut seen = FxHashSet::default();
    let globals = undeclared(version).into_iter().filter(|it| it.0 == TokenKind::Global);
    let names = globals.map(|it| Name::from_spelling(it.1[1..].into()));
    names.filter(|name| seen.insert(name.clone())).map(declare).collect()
}
