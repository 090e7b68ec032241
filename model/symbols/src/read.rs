//! Finds a module's symbols, and every mention of one by another.

use std::sync::Arc;

use cfgscope_ir::{
    ConstantKind, Global, GlobalKind, Module, Name, Value, demangle, demangle_short,
};
use rustc_hash::FxHashSet;

use super::{Reference, ReferenceKind, Symbol, SymbolId, SymbolKind};

/// Itanium's vtables and construction vtables, MSVC's, and Rust's.
const VTABLE_PREFIXES: &[&str] = &["_ZTV", "_ZTC", "??_7", "vtable."];

/// Appends the module's symbols, and the references from each.
pub(super) fn module(
    module: &Arc<Module>,
    position: usize,
    symbols: &mut Vec<Symbol>,
    outgoing: &mut Vec<Vec<Reference>>,
) {
    let first = symbols.len();
    let id = |global: &Global| SymbolId(first + global.id.index());
    symbols.extend(module.globals().iter().map(|global| symbol(global, id(global), position)));

    // MSVC's vtable is an alias into an unnamed constant, which starts with the type information.
    for alias in module.globals().iter().filter(|global| is_vtable_name(&global.name)) {
        if let GlobalKind::Alias(target) = &alias.kind {
            let targets = mentioned(&target.value).filter_map(|name| module.global(name));
            targets.for_each(|target| symbols[id(target).0].kind = SymbolKind::Vtable);
        }
    }
    for global in module.globals() {
        let (from, mut references, mut seen) = (id(global), Vec::new(), FxHashSet::default());
        visit_mentions(module, global, symbols[from.0].kind, &mut |value, kind| {
            let targets = mentioned(value).filter_map(|name| module.global(name));
            references.extend(
                targets
                    .map(|to| Reference { from, to: id(to), kind })
                    .filter(|it| seen.insert(*it)),
            );
        });
        outgoing.push(references);
    }
}

fn is_vtable_name(name: &Name) -> bool {
    VTABLE_PREFIXES
        .iter()
        .any(|prefix| name.as_str().trim_start_matches('\u{1}').starts_with(prefix))
}

fn symbol(global: &Global, id: SymbolId, module: usize) -> Symbol {
    let raw = global.name.as_str();
    let (kind, is_defined) = match &global.kind {
        GlobalKind::Function(header) => {
            let kind = match header.outline {
                None if raw.starts_with("llvm.") => SymbolKind::Intrinsic,
                _ if header.is_kernel() => SymbolKind::Kernel,
                _ => SymbolKind::Function,
            };
            (kind, header.outline.is_some())
        }
        GlobalKind::Variable { initializer, .. } => {
            let kind = if is_vtable_name(&global.name) {
                SymbolKind::Vtable
            } else {
                SymbolKind::Variable
            };
            (kind, initializer.is_some())
        }
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => (SymbolKind::Alias, true),
    };
    let plain = || match global.name.to_string() {
        spelling if raw.is_empty() || raw.contains(char::is_control) => format!("@{spelling}"),
        _ => raw.to_owned(),
    };
    Symbol {
        id,
        module,
        global: global.id,
        name: global.name.clone(),
        demangled: demangle(raw).unwrap_or_else(plain),
        short_name: demangle_short(raw).unwrap_or_else(plain),
        kind,
        is_defined,
        is_root: is_defined && !global.linkage.is_discardable(),
        side: None,
        partner: None,
    }
}

/// Visits each value that a global's definition holds, with the way in which it does.
fn visit_mentions(
    module: &Arc<Module>,
    global: &Global,
    kind: SymbolKind,
    visit: &mut dyn FnMut(&Value, ReferenceKind),
) {
    match &global.kind {
        GlobalKind::Variable { initializer, .. } => {
            let kind = if kind == SymbolKind::Vtable {
                ReferenceKind::Vtable
            } else {
                ReferenceKind::Initializer
            };
            initializer.iter().for_each(|it| visit(&it.value, kind));
        }
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
            visit(&target.value, ReferenceKind::Alias)
        }
        GlobalKind::Function(header) => {
            for (_, inst) in module.body(global.id).iter().flat_map(|body| body.insts()) {
                for (index, operand) in
                    inst.operands.iter().enumerate().filter(|(_, it)| !it.is_debug())
                {
                    let is_callee = index == 0 && inst.callee_name().is_some();
                    visit(
                        &operand.value,
                        if is_callee { ReferenceKind::Call } else { ReferenceKind::Address },
                    );
                }
            }
            header.personality.iter().for_each(|it| visit(&it.value, ReferenceKind::Personality));
            header.data.iter().for_each(|it| visit(&it.value, ReferenceKind::Initializer));
        }
    }
}

/// The globals that a value names, however deep in constants.
fn mentioned(value: &Value) -> impl Iterator<Item = &Name> {
    value.nested().filter_map(|value| match value {
        Value::Global(name) => Some(name),
        Value::Constant(constant) => match &constant.kind {
            ConstantKind::BlockAddress { function, .. } => Some(function),
            _ => None,
        },
        _ => None,
    })
}
