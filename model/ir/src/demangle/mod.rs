//! Readable names for MSVC, Itanium and Rust symbols.

mod msvc;

use std::fmt;

use msvc_demangler::DemangleFlags;

/// The demanglers recurse on their input, so longer symbols are shown as they are.
const MAX_SYMBOL_LENGTH: usize = 4096;
/// Back references let a name double with every few bytes of its symbol, as nested `pair<T, T>` does.
const MAX_NAME_LENGTH: usize = 1 << 16;

/// The full demangled name, with parameters, or `None` for a symbol that is not mangled.
pub fn demangle(symbol: &str) -> Option<String> {
    let name = demangle_with(symbol, DemangleFlags::llvm(), &cpp_demangle::DemangleOptions::new());
    Some(with_suffix(name?, symbol))
}

/// The qualified name, such as `Pool::take`, or `Pool::take (.resume)` for a part of that function.
pub fn demangle_short(symbol: &str) -> Option<String> {
    Some(with_suffix(qualified_name(symbol)?, symbol))
}

/// Passes name the parts and copies of a function by a suffix, which some demanglers drop.
fn with_suffix(name: String, symbol: &str) -> String {
    let suffixes = [".resume", ".destroy", ".cleanup", ".cold", ".specialized"];
    // Rust spells `::` as `..`.
    let is_own = |start: &usize| !symbol[..*start].ends_with('.');
    let start = suffixes.iter().filter_map(|suffix| symbol.rfind(suffix)).filter(is_own).min();
    match start.map(|start| &symbol[start..]) {
        Some(suffix) if !name.contains(suffix) => format!("{name} ({suffix})"),
        _ => name,
    }
}

fn qualified_name(symbol: &str) -> Option<String> {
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
    let Some(name) = qualified_name(symbol) else { return false };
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
        msvc::demangle(symbol, msvc)
    } else if !["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix)) {
        None
    } else if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        Some(format!("{rust:#}"))
    } else {
        let mut name = BoundedName(String::new());
        cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut name, itanium).ok()?;
        Some(name.0)
    }
}

/// Stops the demangler once the name passes [`MAX_NAME_LENGTH`].
struct BoundedName(String);

impl fmt::Write for BoundedName {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_NAME_LENGTH { Err(fmt::Error) } else { Ok(()) }
    }
}
