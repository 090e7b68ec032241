//! The parts of an instruction or a `define` line that exist only as text: flags, attributes,
//! alignment and attached metadata. Each is hashed as a set, since their order means nothing.

use cfgscope_ir::{TokenKind, Type, tokens};

use super::vocabulary::is_numbered;
use super::{Vocabulary, hash, ordered};

pub(super) type Word<'a> = (TokenKind, &'a str);

/// Stands in the words where an operand was.
pub(super) const OPERAND: Word<'static> = (TokenKind::Global, "");

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Decoration {
    /// Words such as `nsw` and `volatile`.
    pub flags: u64,
    /// The attributes of a call's result and arguments, and the kinds of metadata attached.
    attributes: u64,
    /// Function attributes, and what the metadata says.
    referenced: u64,
    /// Whether some of that is defined elsewhere, as in the dump of one function.
    is_incomplete: bool,
    /// Where it is left out, LLVM fills it in.
    alignment: Option<u64>,
}

/// Where in a call or a `define` line a word stands.
#[derive(Clone, Copy, PartialEq, Hash)]
enum Place {
    Result,
    Argument(usize),
    Function,
}

pub(super) fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let words = tokens(text).map(|token| (token.kind, &text[token.range()]));
    words.filter(|(kind, _)| *kind != TokenKind::Comment)
}

impl Decoration {
    pub(super) fn read(words: &[Word<'_>], has_arguments: bool, vocabulary: &Vocabulary) -> Self {
        let mut this = Self::default();
        let (mut place, mut depth, mut orderings) = (Place::Result, 0, 0);
        for phrase in phrases(words) {
            match (phrase[0], place) {
                ((TokenKind::Global, _), Place::Result) => place = Place::Argument(0),
                ((kind, _), Place::Argument(_)) if kind.opens() => depth += 1,
                ((kind, _), Place::Argument(_)) if kind.closes() => {
                    depth -= 1;
                    place = if depth == 0 { Place::Function } else { place };
                }
                ((TokenKind::Comma, _), Place::Argument(index)) if depth == 1 => {
                    place = Place::Argument(index + 1);
                }
                ((TokenKind::Metadata, _), _) => this.attach(phrase, vocabulary),
                ((TokenKind::AttributeGroup, group), _) => this.expand(group, vocabulary),
                (first, _) if !is_meaningful(first) => {}
                (_, Place::Function) if has_arguments => {
                    add(&mut this.referenced, spell_for_function(phrase))
                }
                _ if has_arguments => add(&mut this.attributes, hash((place, spell(phrase)))),
                ((_, "align"), _) => this.alignment = Some(spell(phrase)),
                ((_, word @ ("monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst")), _) => {
                    orderings += 1;
                    add(&mut this.flags, hash((word, orderings)));
                }
                _ => add(&mut this.flags, spell(phrase)),
            }
        }
        this
    }

    fn attach(&mut self, phrase: &[Word<'_>], vocabulary: &Vocabulary) {
        let [(_, kind), (TokenKind::Metadata, node), ..] = phrase else { return };
        let is_debug = matches!(*kind, "!dbg" | "!DIAssignID" | "!heapallocsite")
            || (*kind == "!llvm.loop" && vocabulary.only_locates(node));
        if !is_debug {
            add(&mut self.attributes, hash(kind));
            match vocabulary.node(node).filter(|_| is_numbered(node)) {
                Some(contents) => add(&mut self.referenced, hash((kind, contents))),
                None => self.is_incomplete = true,
            }
        }
    }

    fn expand(&mut self, group: &str, vocabulary: &Vocabulary) {
        let Some(text) = vocabulary.definition(group) else { return self.is_incomplete = true };
        let words: Vec<_> = words(text).collect();
        for phrase in phrases(&words).filter(|phrase| is_meaningful(phrase[0])) {
            add(&mut self.referenced, spell_for_function(phrase));
        }
    }

    /// Whether nothing is known to differ, flags aside.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        self.attributes == other.attributes
            && (self.is_incomplete || other.is_incomplete || self.referenced == other.referenced)
            && self.alignment.zip(other.alignment).is_none_or(|(own, other)| own == other)
    }
}

fn add(set: &mut u64, member: u64) {
    *set = set.wrapping_add(member);
}

/// False for punctuation, for types, which the model has, and for defaults that LLVM does not print.
fn is_meaningful((kind, word): Word<'_>) -> bool {
    match kind {
        TokenKind::Word => {
            Type::from_word(word).is_none()
                && !matches!(word, "x" | "vscale" | "addrspace" | "ccc" | "external" | "default")
        }
        kind => kind == TokenKind::String,
    }
}

/// Splits words into attributes with their arguments, attachments with their nodes, and the rest.
fn phrases<'a, 'w>(mut words: &'a [Word<'w>]) -> impl Iterator<Item = &'a [Word<'w>]> {
    use TokenKind::{Equals, Integer, Metadata, OpenParen};
    std::iter::from_fn(move || {
        let length = match *words {
            [] => return None,
            [(_, "align" | "cc"), (Integer, _), ..] | [(Metadata, _), (Metadata, _), ..] => 2,
            [_, (Equals, _), _, ..] => 3,
            [first, (OpenParen, _), ..] if first.1 == "addrspace" || is_meaningful(first) => {
                let mut depth = 0;
                let is_last = |(kind, _): &Word<'_>| {
                    depth += i64::from(kind.opens()) - i64::from(kind.closes());
                    depth == 0
                };
                words[1..].iter().position(is_last).map_or(words.len(), |last| last + 2)
            }
            _ => 1,
        };
        words.split_off(..length)
    })
}

/// LLVM 16 gave the attributes for memory a new spelling.
fn spell_for_function(phrase: &[Word<'_>]) -> u64 {
    match phrase {
        [(_, "readnone")] => ordered([hash("memory"), hash("none")]),
        [(_, "readonly")] => ordered([hash("memory"), hash("read")]),
        _ => spell(phrase),
    }
}

fn spell(phrase: &[Word<'_>]) -> u64 {
    let is_content = |(kind, _): &&Word<'_>| {
        !matches!(kind, TokenKind::Local | TokenKind::Equals) && !kind.opens() && !kind.closes()
    };
    match phrase {
        [(_, "nocapture")] => ordered([hash("captures"), hash("none")]),
        _ => ordered(phrase.iter().filter(is_content).map(|(_, word)| hash(word))),
    }
}
