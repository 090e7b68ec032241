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
    let name = demangle_with(symbol, msvc, &itanium)?;
    // A local class's method, such as a lambda's, comes with its qualifiers.
    let qualifiers = [" &&", " &", " volatile", " const"].iter().filter(|_| symbol.contains("_ZZ"));
    Some(qualifiers.fold(&*name, |name, word| name.strip_suffix(word).unwrap_or(name)).to_owned())
}

/// Whether `path` ends the qualified name once its template arguments and traits are left out, as
/// `Pool::take` does for `a::Pool<int>::take` and for `<a::Pool as Source>::take`.
pub fn has_path(symbol: &str, path: &str) -> bool {
    let Some(name) = demangle_short(symbol) else { return false };
    let name = name.strip_prefix('<').map_or(name.clone(), |rest| rest.replacen(" as ", "<", 1));
    let (mut plain, mut depth) = (String::from("::"), 0_usize);
    for letter in name.replace("::<", "<").replace("->", "→").chars() {
        match letter {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ => plain.extend((depth == 0).then_some(letter)),
        }
    }
    plain.ends_with(&format!("::{path}"))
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
