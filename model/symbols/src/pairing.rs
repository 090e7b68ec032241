//! Pairs the functions of a host module with those of its device module.
//!
//! Device code has Itanium names even where the host has MSVC's, so this goes by demangled names,
//! less all that the two demanglers print differently.

use cfgscope_ir::Module;
use rustc_hash::FxHashMap;

use super::{Symbol, SymbolKind};

const DEVICE_ARCHITECTURES: &[&str] = &["nvptx", "amdgcn", "r600", "spir"];
const STUB_PREFIX: &str = "__device_stub__";
const RESPELLINGS: &[(&str, &str)] = &[
    ("`anonymous namespace'", "(anonymous namespace)"),
    ("__int64", "long long"),
    ("(void)", "()"),
    (STUB_PREFIX, ""),
];
const MSVC_ONLY_WORDS: &[&str] =
    &["struct", "class", "union", "enum", "__cdecl", "__ptr64", "__restrict"];

/// Where a function is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Host,
    Device,
    Both,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Device => "device",
            Self::Both => "both",
        }
    }
}

/// Whether the module's triple is a GPU's.
pub fn is_device(module: &Module) -> bool {
    DEVICE_ARCHITECTURES.iter().any(|prefix| module.triple().starts_with(prefix))
}

/// Module 0 is the host's, and module 1 the device's.
pub(super) fn pair(symbols: &mut [Symbol]) {
    let functions = symbols.iter().filter(|symbol| symbol.kind.is_function() && symbol.is_defined);
    let keys: Vec<_> = functions.map(|symbol| (symbol.id, key(symbol))).collect();
    let (mut by_key, mut by_name) = (FxHashMap::default(), FxHashMap::default());
    for (id, key) in &keys {
        let Symbol { module, name, .. } = &symbols[id.0];
        by_key.entry((*module, key)).or_insert(*id);
        by_name.insert((*module, name.clone()), *id);
    }
    for (id, key) in &keys {
        let Symbol { module, name, .. } = &symbols[id.0];
        let partner =
            by_name.get(&(1 - module, name.clone())).or(by_key.get(&(1 - module, key))).copied();
        // A kernel runs on the device alone. Its partner only launches it.
        let is_shared = partner
            .is_some_and(|it| [it, *id].iter().all(|id| symbols[id.0].kind != SymbolKind::Kernel));
        let side = if is_shared { Side::Both } else { [Side::Host, Side::Device][*module] };
        (symbols[id.0].side, symbols[id.0].partner) = (Some(side), partner);
    }
}

fn key(function: &Symbol) -> String {
    let name = match function.short_name.rsplit_once("::") {
        Some((class, _)) if function.is_deleting_destructor() => {
            format!("{class}::deleting destructor")
        }
        _ => function.short_name.clone() + function.parameters().unwrap_or_default(),
    };
    let name = RESPELLINGS.iter().fold(name, |name, (from, to)| name.replace(from, to));
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    let pieces = name.split_inclusive(is_separator).map(|piece| {
        let word = piece.trim_end_matches(is_separator);
        if MSVC_ONLY_WORDS.contains(&word) { &piece[word.len()..] } else { piece }
    });
    pieces.map(str::trim).collect()
}
