//! Qualified names of C++ and Rust, cut down to what a programmer would say.

use cfgscope_ir::{Name, demangle_short};

/// A symbol's qualified name, or the symbol itself if it is not mangled.
pub fn readable(symbol: &Name) -> String {
    demangle_short(symbol.as_str()).unwrap_or_else(|| symbol.raw().into_owned())
}

/// A qualified name in at most `limit` characters. It loses its template arguments, from the inside
/// out, and then its scopes, from the left, so that the member's own name goes last.
pub fn shorten(name: &str, limit: usize) -> String {
    let fits = |text: &String| text.chars().count() <= limit;
    let mut collapsed = [usize::MAX, 2, 1].into_iter().map(|depth| with_arguments_to(name, depth));
    if let Some(short) = collapsed.find(fits) {
        return short;
    }
    let bare = with_arguments_to(name, 0);
    let parts = scopes(&bare);
    let tail = |from: usize| parts[from..].join("::");
    // No more scopes than this can fit, and the class is not given up whole.
    let starts = parts.len().saturating_sub(limit).max(1)..parts.len().saturating_sub(1);
    let tails = starts.map(|from| format!("…::{}", tail(from)));
    if let Some(short) = std::iter::once(bare.clone()).chain(tails).find(fits) {
        return short;
    }
    let member = tail(parts.len() - 1);
    let kept = limit.saturating_sub(1);
    match member.chars().count() {
        length if length == limit => member,
        length if length > limit => member.chars().take(kept).chain(['…']).collect(),
        _ => ['…'].into_iter().chain(bare.chars().skip(bare.chars().count() - kept)).collect(),
    }
}

/// The last part of a qualified name, without its template arguments: `push_back` or `~vector`.
pub fn member(name: &str) -> String {
    let bare = with_arguments_to(name, 0).replace("::<…>", "").replace("<…>", "");
    scopes(&bare).last().map_or_else(String::new, |member| member.trim_end().to_owned())
}

/// A Rust type without the paths in it: `Vec<String>`.
pub(crate) fn without_paths(ty: &str) -> String {
    let mut short = String::new();
    for piece in ty.split("::") {
        short.truncate(short.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len());
        short += piece;
    }
    short
}

/// The parts of a name between its outermost `::`. There is at least one.
fn scopes(name: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for Letter { at, brackets, .. } in letters(name) {
        let is_separator = name[at..].starts_with("::") && !name[at..].starts_with("::<…");
        if brackets == 0 && at >= start && is_separator {
            parts.push(&name[start..at]);
            start = at + 2;
        }
    }
    parts.push(&name[start..]);
    parts
}

/// The name with `<…>` for each list of template arguments that lies inside `depth` others.
fn with_arguments_to(name: &str, depth: usize) -> String {
    let mut short = String::new();
    for Letter { letter, arguments, .. } in letters(name) {
        if arguments <= depth {
            short.push(letter);
        } else if !short.ends_with('…') {
            short.push('…');
        }
    }
    short
}

struct Letter {
    at: usize,
    letter: char,
    /// How many brackets of any kind are around it.
    brackets: usize,
    /// How many of those hold template arguments.
    arguments: usize,
}

fn letters(name: &str) -> impl Iterator<Item = Letter> {
    let (mut open, mut arguments, mut operator_end) = (Vec::new(), 0, 0);
    name.char_indices().map(move |(at, letter)| {
        let (before, rest) = name.split_at(at);
        if before.ends_with("operator") {
            operator_end = at + operator_length(rest);
        }
        let is_bracket = at >= operator_end && !(letter == '>' && before.ends_with('-'));
        if is_bracket && matches!(letter, '>' | ')' | '}' | ']') {
            arguments -= usize::from(open.pop() == Some(true));
        }
        let found = Letter { at, letter, brackets: open.len(), arguments };
        if is_bracket && matches!(letter, '<' | '(' | '{' | '[') {
            // Rust's `<T as Trait>` and MSVC's `<lambda_1>` are names in themselves.
            let is_name = at == 0 || ["<lambda", "<impl "].iter().any(|it| rest.starts_with(it));
            let holds_arguments = letter == '<' && !is_name;
            open.push(holds_arguments);
            arguments += usize::from(holds_arguments);
        }
        found
    })
}

/// How much of what follows `operator` is an operator that looks like a bracket.
fn operator_length(rest: &str) -> usize {
    // MSVC writes `operator<<int>` for `operator<` with an argument.
    if rest.strip_prefix("<<").is_some_and(|it| it.starts_with(char::is_alphanumeric)) {
        return 1;
    }
    let operators = ["<=>", "<<", ">>", "<", ">"];
    operators.iter().find(|it| rest.starts_with(**it)).map_or(0, |it| it.len())
}
