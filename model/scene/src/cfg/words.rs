//! An instruction as coloured tokens: the one stream behind both the listing and the blocks.

use std::borrow::Cow;
use std::ops::Range;

use cfgscope_ir::{Function, Inst, Opcode, Piece, TokenKind, Value, tokens};
use cfgscope_passes::Subject;

use crate::{Ink, Item, Text};

const LITERALS: &[&str] = &["true", "false", "null", "none", "undef", "poison", "zeroinitializer"];
const TYPES: &[&str] = &[
    "ptr",
    "void",
    "token",
    "metadata",
    "half",
    "bfloat",
    "float",
    "double",
    "fp128",
    "x86_fp80",
    "ppc_fp128",
    "x86_amx",
];

#[derive(Clone)]
pub(super) struct Word<'a> {
    pub text: Cow<'a, str>,
    pub kind: TokenKind,
    pub ink: Ink,
    pub item: Option<Item>,
    pub is_spaced: bool,
    /// How many brackets are around it. A bracket is outside itself.
    pub depth: usize,
}

#[derive(Default)]
pub(super) struct Words<'a> {
    pub list: Vec<Word<'a>>,
    depth: usize,
    is_spaced: bool,
}

impl<'a> Words<'a> {
    pub(super) fn of(function: &Function, inst: &'a Inst) -> Self {
        let mut words = Self { list: Vec::with_capacity(16), ..Self::default() };
        if function.knows_value(inst.id) && function.value(inst.id).name.is_some() {
            words.name(function.show_local(inst.id), Ink::Value, Subject::Value(inst.id));
            words.lex(" = ", Cow::Borrowed);
        }
        for piece in inst.pieces() {
            match piece {
                Piece::Text(text) => words.lex(text, Cow::Borrowed),
                Piece::Target(index) => {
                    let target = inst.targets[index];
                    words.name(function.show_block(target), Ink::Label, Subject::Block(target));
                }
                Piece::Operand(index) => {
                    let operand = &inst.operands[index];
                    let shown = function.show_value(&operand.value, &operand.ty);
                    match operand.value {
                        Value::Local(id) => words.name(shown, Ink::Value, Subject::Value(id)),
                        _ => words.lex(&shown, |word| word.to_owned().into()),
                    }
                }
            }
        }
        // The opcode stands out, and so do the words that say where control goes.
        let opcode = inst.opcode.word();
        let mut outermost =
            words.list.iter_mut().filter(|word| word.depth == 0 && word.kind == TokenKind::Word);
        if let Some(word) = outermost.find(|word| word.text == opcode) {
            word.ink = Ink::Keyword;
        }
        outermost.filter(|word| word.text == "unwind").for_each(|word| word.ink = Ink::Keyword);
        words
    }

    /// A function's `define` line, whose arguments can be selected.
    pub(super) fn of_header(function: &'a Function) -> Self {
        let mut words = Self::default();
        words.lex(&function.header().text, Cow::Borrowed);
        let mut params = function
            .params()
            .iter()
            .map(|param| (param.id, function.show_local(param.id)))
            .peekable();
        for word in &mut words.list {
            if word.text == "define" {
                word.ink = Ink::Keyword;
            } else if let Some((id, _)) = params.next_if(|(_, name)| *name == word.text) {
                (word.ink, word.item) = (Ink::Value, Some(Subject::Value(id).into()));
            }
        }
        words
    }

    fn name(&mut self, text: String, ink: Ink, subject: Subject) {
        self.push(text.into(), TokenKind::Local, ink, Some(subject.into()));
    }

    fn lex<'t>(&mut self, text: &'t str, keep: impl Fn(&'t str) -> Cow<'a, str>) {
        let mut end = 0;
        for token in tokens(text).filter(|token| token.kind != TokenKind::Comment) {
            let word = &text[token.range()];
            self.is_spaced |= token.start > end;
            self.push(keep(word), token.kind, ink(token.kind, word), None);
            end = token.end;
        }
        self.is_spaced |= end < text.len();
    }

    fn push(&mut self, text: Cow<'a, str>, kind: TokenKind, ink: Ink, item: Option<Item>) {
        self.depth = self.depth.saturating_sub(kind.closes().into());
        self.list.push(Word {
            text,
            kind,
            ink,
            item,
            is_spaced: std::mem::take(&mut self.is_spaced),
            depth: self.depth,
        });
        self.depth += usize::from(kind.opens());
    }
}

/// Colours for raw IR that may not parse, such as an editor's. The ranges cover the text in order.
pub fn highlight(text: &str) -> Vec<(Range<usize>, Ink)> {
    let mut spans: Vec<(Range<usize>, Ink)> = Vec::new();
    let (mut end, mut previous) = (0, "");
    for token in tokens(text) {
        let word = &text[token.range()];
        let is_keyword =
            || Opcode::from_word(word).is_some() || ["define", "declare", "unwind"].contains(&word);
        let ink = match token.kind {
            TokenKind::Label => Ink::Label,
            TokenKind::Local if previous == "label" => Ink::Label,
            TokenKind::Local => Ink::Value,
            TokenKind::Word if is_keyword() => Ink::Keyword,
            kind => ink(kind, word),
        };
        spans.push((end..token.end, ink));
        (end, previous) = (token.end, word);
    }
    spans.extend((end < text.len()).then_some((end..text.len(), Ink::Muted)));
    spans
}

fn ink(kind: TokenKind, word: &str) -> Ink {
    let is_integer_type = || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    match kind {
        // Values and labels come as operands, so any other local name is a type's.
        TokenKind::Local => Ink::Type,
        TokenKind::Global => Ink::Global,
        TokenKind::Integer | TokenKind::Number | TokenKind::String => Ink::Literal,
        TokenKind::Word if is_integer_type() || TYPES.contains(&word) => Ink::Type,
        TokenKind::Word if LITERALS.contains(&word) => Ink::Literal,
        _ => Ink::Muted,
    }
}

pub(super) fn join(words: &[Word<'_>]) -> Text {
    let mut text = Text::with_capacity(length(words), words.len());
    for (index, word) in words.iter().enumerate() {
        if word.is_spaced && index > 0 {
            text.push(" ", Ink::Muted, None);
        }
        text.push(&word.text, word.ink, word.item);
    }
    text
}

pub(super) fn spelled(words: &[Word<'_>]) -> String {
    let mut text = String::with_capacity(length(words));
    for word in words {
        text.extend(word.is_spaced.then_some(' '));
        text += &word.text;
    }
    text
}

/// The most bytes that the words take when joined.
fn length(words: &[Word<'_>]) -> usize {
    words.iter().map(|word| word.text.len() + 1).sum()
}
