//! The names and the code in a sentence.

/// Splits text into names, `code`, words and single other characters.
pub(crate) fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let closed = |from: usize, quote: char| rest[from..].find(quote).map(|at| from + at + 1);
        let length = match rest.chars().next()? {
            // MSVC's names have backticks of their own, which an apostrophe closes: A::`vftable'.
            '`' => closed(1, '`').filter(|&end| !rest[..end].contains('\'')).unwrap_or(1),
            '%' | '@' if rest[1..].starts_with('"') => closed(2, '"').unwrap_or(1),
            '%' | '@' => name_length(rest),
            first if first.is_alphanumeric() => {
                rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len())
            }
            other => other.len_utf8(),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        Some(piece)
    })
}

/// With its sigil, and any scopes and template arguments that demangling gave it.
fn name_length(text: &str) -> usize {
    let mut depth = 0;
    let end = text.char_indices().skip(1).find(|&(at, letter)| {
        match letter {
            '<' if text[at..].contains('>') => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ => {
                return depth == 0 && !letter.is_ascii_alphanumeric() && !"-$._:~".contains(letter);
            }
        }
        false
    });
    // A full stop or colon at the end belongs to the sentence.
    text[..end.map_or(text.len(), |(at, _)| at)].trim_end_matches(['.', ':']).len()
}

/// What is between the backticks, if the piece is code.
pub(crate) fn code_in(piece: &str) -> Option<&str> {
    piece.strip_prefix('`')?.strip_suffix('`').filter(|code| !code.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_code_stay_whole() {
        let found: Vec<_> =
            pieces("Go to %a.b. `x y` @\"q r\" é`").filter(|piece| *piece != " ").collect();
        assert_eq!(found, ["Go", "to", "%a.b", ".", "`x y`", "@\"q r\"", "é", "`"]);
        assert_eq!(pieces("@<A as B>::f<int>: it").next(), Some("@<A as B>::f<int>"));
    }

    #[test]
    fn the_backticks_in_msvc_names_do_not_start_code() {
        let text = "A::`vftable' has a slot for A::`scalar deleting destructor', as `why` says.";
        let code = pieces(text).filter(|piece| piece.starts_with('`') && piece.len() > 1);
        assert_eq!(code.collect::<Vec<_>>(), ["`why`"]);
    }
}
