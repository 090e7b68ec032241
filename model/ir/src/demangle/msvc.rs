//! The MSVC demangler copies whatever a back reference names, and cannot be stopped midway. Symbols that
//! would take it too long are kept from it.

use msvc_demangler::DemangleFlags;

use super::MAX_NAME_LENGTH;

/// The start of a variable of some class. Its ten names serve any back reference in that class's scope.
const VARIABLE: &str = "?a@b@c@d@e@f@g@h@i@j@@3V";

pub(super) fn demangle(symbol: &str, flags: DemangleFlags) -> Option<String> {
    if has_damaged_escape(symbol) || has_huge_function_type(symbol) || has_huge_template(symbol) {
        return None;
    }
    msvc_demangler::demangle(symbol, flags).ok()
}

/// In a string literal's symbol, two letters follow `?$`. The demangler overflows on anything less.
fn has_damaged_escape(symbol: &str) -> bool {
    let start = ["@_0", "@_1"].iter().filter_map(|marker| symbol.find(marker)).min();
    let text = start.map_or("", |start| &symbol[start..]);
    text.match_indices("?$").any(|(at, _)| text[at + 2..].bytes().take(2).any(|byte| byte < b'A'))
}

/// An estimate: each function type (`P6A`) can repeat the one before it, with a digit for each copy.
fn has_huge_function_type(symbol: &str) -> bool {
    let symbol: String = symbol.split_inclusive('@').map(without_hash).collect();
    // Names such as `RGBA8` look like a start, but bring no end.
    let starts = count(&symbol, |bytes| matches!(bytes, [b'A' | b'P' | b'Q', b'6' | b'8', _]));
    let ends = count(&symbol, |bytes| matches!(bytes, [_, b'@' | b'X' | b'Z', b'Z']));
    let copies =
        count(&symbol, |bytes| bytes[1].is_ascii_digit() && !b"@$?TUVW".contains(&bytes[0]));
    may_multiply(copies, starts.min(ends))
}

/// The digits that name an anonymous namespace or a lambda are no back references.
fn without_hash(part: &str) -> &str {
    let start = ["?A0x", "<lambda_"].iter().find_map(|marker| part.find(marker));
    &part[..start.unwrap_or(part.len())]
}

/// A template has back references of its own, so each is measured alone, before those that hold it.
fn has_huge_template(symbol: &str) -> bool {
    // Measuring is slow, so it waits for many repeats of a class (`V1`) or of its members (`Vtype@1`).
    let copies = count(symbol, |bytes| {
        matches!(bytes, [_, b'T'..=b'V', b'1'..=b'9'] | [b'a'..=b'z', b'@', b'1'..=b'9'])
    });
    may_multiply(copies, symbol.matches("?$").count())
        && symbol.rmatch_indices("?$").any(|(start, _)| {
            msvc_demangler::demangle(
                &format!("{VARIABLE}{}", &symbol[start..]),
                DemangleFlags::llvm(),
            )
            .is_ok_and(|name| name.len() > MAX_NAME_LENGTH)
        })
}

/// Whether `copies`, spread evenly over nested `levels`, would pass the limit.
fn may_multiply(copies: usize, levels: usize) -> bool {
    levels > 0 && (1.0 + copies as f64 / levels as f64).powi(levels as i32) > MAX_NAME_LENGTH as f64
}

fn count(symbol: &str, test: fn(&[u8]) -> bool) -> usize {
    symbol.as_bytes().windows(3).filter(|bytes| test(bytes)).count()
}
