//! Sentences that quote IR, without what a reader would skip.

use cfgscope_ir::{Name, TokenKind, demangle_short, tokens};
use rustc_hash::FxHashMap;

use crate::prose;

/// A sentence with readable names, and with no attributes or metadata in its `code`. Whatever
/// alone tells two of its names or pieces of code apart stays.
pub fn brief(sentence: &str) -> String {
    let pieces: Vec<&str> = sentence.split('`').collect();
    let is_code = |index: usize| index % 2 == 1 && index + 1 < pieces.len();
    let bare: Vec<String> = (pieces.iter().enumerate())
        .map(|(index, it)| if is_code(index) { without_attributes(it) } else { (*it).to_owned() })
        .collect();
    let mut originals = FxHashMap::default();
    let mut code = (0..pieces.len()).filter(|index| is_code(*index));
    let is_clear = code.all(|it| *originals.entry(&bare[it]).or_insert(pieces[it]) == pieces[it]);
    with_readable_names(&if is_clear { bare.join("`") } else { sentence.to_owned() })
}

fn with_readable_names(sentence: &str) -> String {
    let (mut symbols, mut end) = (Vec::new(), 0);
    let mut meanings: FxHashMap<String, Option<&str>> = FxHashMap::default();
    for (at, _) in sentence.match_indices('@') {
        let token = (at >= end).then(|| tokens(&sentence[at..]).next()).flatten();
        let Some(token) = token.filter(|it| it.kind == TokenKind::Global) else { continue };
        // A full stop at the end belongs to the sentence.
        let spelling = sentence[at..at + token.end].trim_end_matches('.');
        let name = Name::from_spelling(spelling[1..].into());
        end = at + spelling.len();
        // MSVC's names for what the compiler made have backticks, and its strings all read alike.
        if demangle_short(name.as_str()).is_some_and(|it| it != "`string'") {
            let readable = prose::global(&name).replace('`', "'");
            let meaning = meanings.entry(readable.clone()).or_insert(Some(spelling));
            *meaning = meaning.filter(|it| *it == spelling);
            symbols.push((at..end, readable));
        }
    }
    let (mut text, mut written) = (String::new(), 0);
    for (range, readable) in symbols.into_iter().filter(|it| meanings[&it.1].is_some()) {
        text.extend([&sentence[written..range.start], &readable]);
        written = range.end;
    }
    text + &sentence[written..]
}

fn without_attributes(code: &str) -> String {
    let all: Vec<_> = tokens(code).collect();
    let (mut text, mut next, mut depth) = (String::new(), 0, 0_usize);
    while let Some(&token) = all.get(next) {
        let word = &code[token.range()];
        let is_spaced = next > 0 && all[next - 1].end < token.start;
        next += 1;
        if depth == 0
            && text.ends_with(',')
            && (token.kind == TokenKind::Metadata || word == "align")
        {
            text.pop();
            break;
        }
        let has_type = matches!(word, "sret" | "byval");
        if token.kind != TokenKind::AttributeGroup && !is_attribute(word) && !has_type {
            let is_first = text.ends_with('(');
            text.extend([if is_spaced && !is_first { " " } else { "" }, word]);
            depth = (depth + usize::from(token.kind.opens()))
                .saturating_sub(token.kind.closes().into());
        } else if all.get(next).is_some_and(|it| it.kind.opens() && it.start == token.end) {
            let mut open = 0;
            let is_inside = |it: &&cfgscope_ir::Token| {
                open += i32::from(it.kind.opens()) - i32::from(it.kind.closes());
                open > 0
            };
            next += 1 + all[next..].iter().take_while(is_inside).count();
        } else {
            next += usize::from(word == "align");
        }
    }
    text
}

/// Whether a word says nothing about control or data flow. It goes with its argument.
pub fn is_attribute(word: &str) -> bool {
    matches!(
        word,
        "align"
            | "captures"
            | "dead_on_return"
            | "dead_on_unwind"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "immarg"
            | "inbounds"
            | "initializes"
            | "inrange"
            | "noalias"
            | "nocapture"
            | "nofpclass"
            | "nofree"
            | "nonnull"
            | "noundef"
            | "nusw"
            | "range"
            | "readnone"
            | "readonly"
            | "returned"
            | "signext"
            | "writable"
            | "writeonly"
            | "zeroext"
    )
}
