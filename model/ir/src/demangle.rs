//! Readable names for MSVC, Itanium and Rust symbols.

use msvc_demangler::DemangleFlags;

/// The demanglers recurse on their input, so longer symbols are shown as they are.
const MAX_SYMBOL_LENGTH: usize = 4096;

/// The full demangled name, with parameters, or `None` for a symbol that is not mangled.
pub fn demangle(symbol: &str) -> Option<String> {
    demangle_with(symbol, DemangleFlags::llvm(), &cpp_demangle::DemangleOptions::new())
}

/// The qualified name alone, such as `Pool::take`.
pub fn demangle_short(symbol: &str) -> Option<String> {
    let itanium = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let msvc = DemangleFlags::llvm() | DemangleFlags::NAME_ONLY | DemangleFlags::NO_CLASS_TYPE;
    demangle_with(symbol, msvc, &itanium)
}

fn demangle_with(
    symbol: &str,
    msvc: DemangleFlags,
    itanium: &cpp_demangle::DemangleOptions,
) -> Option<String> {
    let symbol = symbol.trim_start_matches('\u{1}');
    if symbol.len() > MAX_SYMBOL_LENGTH {
        None
    } else if symbol.starts_with('?') {
        msvc_demangler::demangle(symbol, msvc).ok()
    } else if !["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix)) {
        None
    } else if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        Some(format!("{rust:#}"))
    } else {
        cpp_demangle::Symbol::new(symbol).ok()?.demangle_with_options(itanium).ok()
    }
}
