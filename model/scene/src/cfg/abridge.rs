//! An instruction as a block shows it: without attributes and metadata, with readable names, and
//! broken into parts that can be marked and moved by themselves.

use std::sync::Arc;

use cfgscope_ir::{Inst, Name, Opcode, TokenKind, demangle, demangle_short};
use cfgscope_passes::Subject;
use rustc_hash::FxHashMap;

use super::words::{Word, join, spelled};
use crate::diagram::Flow;
use crate::measure::LINE_LIMIT;
use crate::{Ink, Line, text};

const SYMBOL_LIMIT: usize = 38;
const DETAIL_LIMIT: usize = 2000;
const TYPE_LIMIT: usize = 24;

/// Words that say nothing about control or data flow. Each goes with its argument.
const ATTRIBUTES: &[&str] = &[
    "align",
    "captures",
    "dead_on_return",
    "dead_on_unwind",
    "dereferenceable",
    "dereferenceable_or_null",
    "immarg",
    "inbounds",
    "initializes",
    "inrange",
    "noalias",
    "nocapture",
    "nofpclass",
    "nofree",
    "nonnull",
    "noundef",
    "nusw",
    "range",
    "readnone",
    "readonly",
    "returned",
    "signext",
    "writable",
    "writeonly",
    "zeroext",
];

const PHI_PREFIXES: &[&str] =
    &["phi", "fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];

/// Readable names by their spelling, since demangling is slow and symbols recur.
#[derive(Default)]
pub(super) struct Symbols(FxHashMap<String, String>);

impl Symbols {
    fn readable(&mut self, spelling: &str) -> String {
        if let Some(name) = self.0.get(spelling) {
            return name.clone();
        }
        let symbol = Name::from_spelling(spelling[1..].into());
        let demangled = demangle_short(&symbol.raw()).or_else(|| demangle(&symbol.raw()));
        let name =
            demangled.map_or_else(|| spelling.to_owned(), |name| format!("@{}", condensed(&name)));
        let name = text::shorten(&name, SYMBOL_LIMIT + 2).into_owned();
        self.0.insert(spelling.to_owned(), name.clone());
        name
    }
}

/// A long name without its template arguments, and then without its outer scopes.
fn condensed(name: &str) -> String {
    if text::columns(name) <= SYMBOL_LIMIT {
        return name.to_owned();
    }
    let (mut short, mut depth) = (String::new(), 0_usize);
    for c in name.chars() {
        match c {
            '<' if depth == 0
                && (short.is_empty()
                    || short.ends_with("operator")
                    || short.ends_with("operator<")) =>
            {
                short.push(c)
            }
            '<' => depth += 1,
            '>' if depth > 0 => {
                depth -= 1;
                short += if depth == 0 { "<…>" } else { "" };
            }
            _ if depth == 0 => short.push(c),
            _ => {}
        }
    }
    let tails = short.match_indices("::").map(|(at, _)| format!("…{}", &short[at..]));
    let mut candidates = std::iter::once(short.clone()).chain(tails);
    candidates
        .find(|candidate| text::columns(candidate) <= SYMBOL_LIMIT)
        .unwrap_or_else(|| short.clone())
}

pub(super) fn lines(inst: &Inst, words: Vec<Word<'_>>, symbols: &mut Symbols) -> Vec<Line> {
    let detail: Arc<str> = text::shorten(&spelled(&words), DETAIL_LIMIT).into();
    let mut words = without_noise(inst, words);
    for word in &mut words {
        match (word.kind, word.ink) {
            (TokenKind::Global, _) => word.text = symbols.readable(&word.text).into(),
            (TokenKind::Local, Ink::Type) => {
                word.text = text::shorten(&word.text, TYPE_LIMIT).into_owned().into()
            }
            _ => {}
        }
    }

    let mut entries = inst.incoming().map(|(from, _)| Subject::PhiEntry { phi: inst.id, from });
    let breaks =
        (1..words.len()).filter_map(|at| Some((at, break_before(inst, &words[..at], &words[at])?)));
    let starts: Vec<_> = [(0, Flow::Start)].into_iter().chain(breaks).collect();
    let ends = starts.iter().skip(1).map(|start| start.0).chain([words.len()]);
    let lines = starts.iter().zip(ends).map(|(&(start, flow), end)| {
        let part = &words[start..end];
        let entry = if flow == Flow::Inline { entries.next() } else { None };

        let line = Line::new(join(part).truncated(LINE_LIMIT));
        Line {
            flow,
            detail: Some(detail.clone()),
            ..line.with_item(entry.unwrap_or(Subject::Value(inst.id)).into())
        }
    });
    lines.collect()
}

/// Whether a new part starts at `word`.
fn break_before(inst: &Inst, earlier: &[Word<'_>], word: &Word<'_>) -> Option<Flow> {
    let before = earlier.last()?;
    let is_list = word.depth == 0 && word.kind == TokenKind::OpenBracket;
    let is = |keyword: &str| word.depth == 0 && word.text == keyword;
    let starts_part = match inst.opcode {
        // A bracket that follows the opcode or a flag opens an array type.
        Opcode::Phi => is_list && !PHI_PREFIXES.contains(&&*before.text),
        Opcode::Switch => word.depth == 1 && (before.depth == 0 || before.ink == Ink::Label),
        Opcode::Invoke | Opcode::CallBr if is("to") => return Some(Flow::Continuation),
        Opcode::Br => {
            is("label") && earlier.len() > 1 && earlier[earlier.len() - 2].ink != Ink::Label
        }
        Opcode::CatchRet => is("to"),
        Opcode::LandingPad => is("catch") || is("filter"),
        _ => {
            is("unwind")
                || (is_list && inst.call().is_some() && before.kind == TokenKind::CloseParen)
        }
    };
    starts_part.then_some(Flow::Inline)
}

fn without_noise<'a>(inst: &Inst, words: Vec<Word<'a>>) -> Vec<Word<'a>> {
    let mut kept: Vec<Word<'a>> = Vec::with_capacity(words.len());
    let mut words = words.into_iter().peekable();
    let mut inherited_space = None;
    while let Some(mut word) = words.next() {
        let is_wrap_flag = word.text == "nuw" && inst.opcode == Opcode::GetElementPtr;
        let is_attribute =
            word.kind == TokenKind::Word && (is_wrap_flag || ATTRIBUTES.contains(&&*word.text));
        let follows_comma =
            word.depth == 0 && kept.last().is_some_and(|last| last.kind == TokenKind::Comma);
        if follows_comma && (word.kind == TokenKind::Metadata || word.text == "align") {
            kept.pop();
            break;
        } else if is_attribute || word.kind == TokenKind::AttributeGroup {
            if words.next_if(|next| next.kind == TokenKind::OpenParen && !next.is_spaced).is_some()
            {
                words.find(|next| next.depth == word.depth);
            } else if word.text == "align" {
                words.next();
            }
            inherited_space.get_or_insert(word.is_spaced);
        } else {
            word.is_spaced &= inherited_space.take().unwrap_or(true);
            kept.push(word);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::condensed;

    #[test]
    fn long_names_lose_their_arguments_and_then_their_scopes() {
        assert_eq!(condensed("std::vector<int>::size"), "std::vector<int>::size");
        assert_eq!(
            condensed("std::vector<int, std::allocator<int> >::push_back"),
            "std::vector<…>::push_back"
        );
        assert_eq!(
            condensed("std::operator<<<char, std::char_traits<char> >"),
            "std::operator<<<…>"
        );
        assert_eq!(
            condensed("a_long_namespace::another_namespace::Widget::draw"),
            "…::another_namespace::Widget::draw"
        );
    }
}
