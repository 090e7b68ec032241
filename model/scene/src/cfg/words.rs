//! An instruction as coloured tokens: the one stream behind both the listing and the blocks.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;
use std::slice::SliceIndex;

use cfgscope_annotations::Subject;
use cfgscope_diagram::{Ink, Item, Text, text};
use cfgscope_ir::{Function, Inst, Name, Opcode, Operand, Piece, TokenKind, tokens};

#[derive(Clone)]
pub(super) struct Word {
    /// Where it is spelled: see [`Words::spelling`].
    bytes: Range<usize>,
    pub kind: TokenKind,
    pub ink: Ink,
    pub item: Option<Item>,
    pub is_spaced: bool,
    /// How many brackets are around it. A bracket is outside itself.
    pub depth: usize,
}

/// One instruction at a time. Reading the next reuses the memory.
#[derive(Default)]
pub(super) struct Words {
    pub list: Vec<Word>,
    /// The instruction on one line, and then any new spellings.
    text: String,
    depth: usize,
    is_spaced: bool,
}

impl Words {
    pub(super) fn of(function: &Function, inst: &Inst) -> Self {
        let mut words = Self::default();
        words.read(function, inst);
        words
    }

    /// Gives the whole instruction, on one line.
    pub(super) fn read(&mut self, function: &Function, inst: &Inst) -> &str {
        self.list.clear();
        self.text.clear();
        (self.depth, self.is_spaced) = (0, false);
        let name_of = |id| function.knows_value(id).then(|| function.value(id).name.as_ref())?;
        if let Some(name) = name_of(inst.id) {
            self.name(name, Ink::Value, inst.id.into());
            self.lex(" = ");
        }
        for piece in inst.pieces() {
            match piece {
                Piece::Text(text) => self.lex(text),
                Piece::Target(index) => {
                    let target = inst.targets[index];
                    self.name(&function.block(target).name, Ink::Label, target.into());
                }
                Piece::Operand(index) => {
                    let Operand { value, ty } = &inst.operands[index];
                    match value.as_local().and_then(|id| Some((id, name_of(id)?))) {
                        Some((id, name)) => self.name(name, Ink::Value, id.into()),
                        None => self.lex(&function.show_value(value, ty)),
                    }
                }
            }
        }
        // The opcode stands out, and so do the words that say where control goes.
        let is = |word: &Word, keyword: &str| self.text[word.bytes.clone()] == *keyword;
        let mut outermost =
            self.list.iter_mut().filter(|word| word.depth == 0 && word.kind == TokenKind::Word);
        if let Some(word) = outermost.find(|word| is(word, inst.opcode.word())) {
            word.ink = Ink::Keyword;
        }
        outermost.filter(|word| is(word, "unwind")).for_each(|word| word.ink = Ink::Keyword);
        &self.text
    }

    /// A function's `define` line, whose arguments can be selected.
    pub(super) fn of_header(function: &Function) -> Self {
        let mut words = Self::default();
        words.lex(&function.header().text);
        let mut params = function
            .params()
            .iter()
            .map(|param| (param.id, function.show_local(param.id)))
            .peekable();
        for word in &mut words.list {
            let spelling = &words.text[word.bytes.clone()];
            if spelling == "define" {
                word.ink = Ink::Keyword;
            } else if let Some((id, _)) = params.next_if(|(_, name)| name == spelling) {
                (word.ink, word.item) = (Ink::Value, Some(Subject::Value(id).into()));
            }
        }
        words
    }

    pub(super) fn spelling(&self, word: &Word) -> &str {
        &self.text[word.bytes.clone()]
    }

    /// Where each word is spelled, which tells it from the others when some are dropped.
    pub(super) fn starts(&self) -> Vec<usize> {
        self.list.iter().map(|word| word.bytes.start).collect()
    }

    /// Gives the word at this position another spelling, which must be printable.
    pub(super) fn respell(&mut self, position: usize, spelling: &str) {
        self.list[position].bytes = self.text.len()..self.text.len() + spelling.len();
        self.text += spelling;
    }

    /// The words at these positions.
    pub(super) fn join(&self, positions: impl SliceIndex<[Word], Output = [Word]>) -> Text {
        let words = self.list[positions].iter();
        Text::of_words(words.map(|word| (word.is_spaced, self.spelling(word), word.ink, word.item)))
    }

    fn name(&mut self, name: &Name, ink: Ink, subject: Subject) {
        self.push(TokenKind::Local, ink, Some(subject.into()), |text| {
            text.push('%');
            _ = write!(text, "{name}");
        });
    }

    fn lex(&mut self, source: &str) {
        let mut end = 0;
        for token in tokens(source).filter(|token| token.kind != TokenKind::Comment) {
            let word = &source[token.range()];
            self.is_spaced |= token.start > end;
            self.push(token.kind, ink(token.kind, word), None, |text| *text += word);
            end = token.end;
        }
        self.is_spaced |= end < source.len();
    }

    fn push(
        &mut self,
        kind: TokenKind,
        ink: Ink,
        item: Option<Item>,
        spell: impl FnOnce(&mut String),
    ) {
        let is_spaced = std::mem::take(&mut self.is_spaced);
        if is_spaced {
            self.text.push(' ');
        }
        let start = self.text.len();
        spell(&mut self.text);
        // No other token can hold a character that is not printable.
        if (self.text.ends_with('"') || matches!(kind, TokenKind::Label | TokenKind::Invalid))
            && let Cow::Owned(printable) = text::printable(&self.text[start..])
        {
            self.text.replace_range(start.., &printable);
        }
        let (bytes, depth) =
            (start..self.text.len(), self.depth.saturating_sub(kind.closes().into()));
        self.depth = depth + usize::from(kind.opens());
        self.list.push(Word { bytes, kind, ink, item, is_spaced, depth });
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
        TokenKind::Word => match word {
            "ptr" | "void" | "token" | "metadata" | "x86_amx" => Ink::Type,
            "half" | "bfloat" | "float" | "double" | "fp128" | "x86_fp80" | "ppc_fp128" => {
                Ink::Type
            }
            "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" => {
                Ink::Literal
            }
            _ if is_integer_type() => Ink::Type,
            _ => Ink::Muted,
        },
        _ => Ink::Muted,
    }
}
