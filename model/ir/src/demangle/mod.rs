//! Readable names for MSVC, Itanium and Rust symbols.

mod msvc;

use std::fmt::{self, Write};

/// Longer symbols are shown as they are. MSVC itself writes a hash in place of one.
const MAX_SYMBOL_LENGTH: usize = 4096;
/// Back references let a name double with every few bytes of its symbol, as nested `pair<T, T>` does.
const MAX_NAME_LENGTH: usize = 1 << 16;
/// How many of a symbol's dots are tried as the start of its suffix.
const MAX_DOTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// With the result and the parameters.
    Full,
    /// The qualified name alone.
    Short,
}

/// The full demangled name, with parameters, or `None` for a symbol that is not mangled.
pub fn demangle(symbol: &str) -> Option<String> {
    name_and_suffix(symbol, Form::Full).map(with_suffix)
}

/// The qualified name, such as `Pool::take`, or `Pool::take (.resume)` for a part of that function.
pub fn demangle_short(symbol: &str) -> Option<String> {
    name_and_suffix(symbol, Form::Short).map(with_suffix)
}

fn with_suffix((name, suffix): (String, &str)) -> String {
    if suffix.is_empty() { name } else { format!("{name} ({suffix})") }
}

/// Passes and linkers tell the parts and copies of a function apart by a suffix, such as `.cold.1` or `.llvm.42`.
fn name_and_suffix(symbol: &str, form: Form) -> Option<(String, &str)> {
    let symbol = symbol.trim_start_matches('\u{1}');
    let is_mangled = ["?", "_Z", "__Z", "_R", "__R"].iter().any(|it| symbol.starts_with(it));
    if !is_mangled || symbol.len() > MAX_SYMBOL_LENGTH {
        return None;
    }
    // Rust spells `::` as `..`.
    let is_lone = |at: &usize| !symbol[..*at].ends_with('.') && !symbol[*at..].starts_with("..");
    let dots = symbol.match_indices('.').map(|(at, _)| at).filter(is_lone).take(MAX_DOTS);
    dots.chain([symbol.len()]).find_map(|at| Some((name(&symbol[..at], form)?, &symbol[at..])))
}

/// Whether `path` ends the qualified name once its template arguments and traits are left out, as
/// `Pool::take` does for `a::Pool<int>::take` and for `<a::Pool as Source>::take`.
pub fn has_path(symbol: &str, path: &str) -> bool {
    let Some((name, _)) = name_and_suffix(symbol, Form::Short) else { return false };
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

fn name(symbol: &str, form: Form) -> Option<String> {
    if symbol.starts_with('?') {
        msvc::demangle(symbol, form)
    } else if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        let mut name = BoundedName(String::new());
        write!(name, "{rust:#}").ok().map(|()| name.0)
    } else {
        itanium(symbol, form)
    }
}

fn itanium(symbol: &str, form: Form) -> Option<String> {
    let options = match form {
        Form::Full => cpp_demangle::DemangleOptions::new(),
        Form::Short => cpp_demangle::DemangleOptions::new().no_params().no_return_type(),
    };
    let mut name = BoundedName(String::new());
    cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut name, &options).ok()?;
    // A local class's method, such as a lambda's, comes with its qualifiers.
    let has_extra = form == Form::Short && symbol.contains("_ZZ");
    let qualifiers = [" &&", " &", " volatile", " const"].iter().filter(|_| has_extra);
    Some(qualifiers.fold(&*name.0, |name, word| name.strip_suffix(word).unwrap_or(name)).to_owned())
}

/// Stops the demangler once the name passes [`MAX_NAME_LENGTH`].
struct BoundedName(String);

impl Write for BoundedName {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_NAME_LENGTH { Err(fmt::Error) } else { Ok(()) }
    }
}
