//! An instruction word by word, two versions of it merged, and the rows that those fill.

use cfgscope_annotations::Tone;
use cfgscope_diagram::{Ink, Item, Text, text};
use cfgscope_ir::{Function, Inst, TokenKind};
use similar::{Algorithm, DiffTag};

use crate::cfg::abridge::{drop_noise, readable};
use crate::cfg::words::Words;

/// How many unchanged words stay on each side of a changed one, where room is short.
const NEAR: usize = 4;
const TYPE_LIMIT: usize = 24;

#[derive(Clone)]
pub(super) struct Token {
    /// As the IR has it.
    pub spelling: String,
    shown: String,
    pub kind: TokenKind,
    pub ink: Ink,
    pub item: Option<Item>,
    pub depth: usize,
    is_spaced: bool,
    /// Shown only if it has changed.
    is_noise: bool,
    /// Added or removed.
    pub tone: Option<Tone>,
}

impl Token {
    /// What it is compared by. Each module numbers its metadata and attribute groups anew.
    pub(super) fn key(&self) -> &str {
        match self.kind {
            TokenKind::AttributeGroup => "#",
            TokenKind::Metadata if self.spelling[1..].starts_with(|c: char| c.is_ascii_digit()) => {
                "!"
            }
            _ => &self.spelling,
        }
    }

    fn ellipsis() -> Self {
        Self {
            spelling: String::new(),
            shown: "…".into(),
            kind: TokenKind::Word,
            ink: Ink::Muted,
            item: None,
            depth: 0,
            is_spaced: true,
            is_noise: false,
            tone: None,
        }
    }
}

pub(super) fn of_inst(function: &Function, inst: &Inst) -> Vec<Token> {
    let mut words = Words::of(function, inst);
    let (mut tokens, starts) = (of_words(&words), words.starts());
    drop_noise(inst, &mut words);
    let kept = words.starts();
    for (token, start) in tokens.iter_mut().zip(starts) {
        token.is_noise = kept.binary_search(&start).is_err();
    }
    if let Some(at @ 1..) = tokens.iter().position(|token| token.spelling == "!dbg") {
        tokens.drain(at - 1..(at + 2).min(tokens.len()));
    }
    tokens
}

pub(super) fn of_words(words: &Words) -> Vec<Token> {
    let tokens = words.list.iter().map(|word| {
        let spelling = words.spelling(word);
        Token {
            spelling: spelling.to_owned(),
            shown: match (word.kind, word.ink) {
                (TokenKind::Global, _) => readable(spelling),
                (TokenKind::Local, Ink::Type) => text::clip(spelling, TYPE_LIMIT).into_owned(),
                _ => spelling.to_owned(),
            },
            kind: word.kind,
            ink: word.ink,
            item: word.item,
            depth: word.depth,
            is_spaced: word.is_spaced,
            is_noise: false,
            tone: None,
        }
    });
    tokens.collect()
}

/// The later words, with the earlier ones that they lack before those that replace them.
pub(super) fn merged(old: &[Token], new: &[Token]) -> Vec<Token> {
    let [old_keys, new_keys] = [old, new].map(|it| Vec::from_iter(it.iter().map(Token::key)));
    let differs = |at: &usize| old_keys[*at] != new_keys[*at];
    // Operands that changed places read better one by one than as a shift of the words between.
    let stretches = if old.len() == new.len() && (0..old.len()).filter(differs).count() <= 2 {
        let tag = |at| if differs(&at) { DiffTag::Replace } else { DiffTag::Equal };
        Vec::from_iter((0..old.len()).map(|at| (tag(at), at..at + 1, at..at + 1)))
    } else {
        let ops = similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
        Vec::from_iter(ops.iter().map(|op| op.as_tag_tuple()))
    };
    let mut tokens = Vec::new();
    for (tag, olds, news) in stretches {
        let (olds, news) = (&old[olds], &new[news]);
        if tag == DiffTag::Equal {
            tokens.extend_from_slice(news);
            continue;
        }
        // Two overloads have one short name.
        let looks_alike = olds.iter().map(|it| &it.shown).eq(news.iter().map(|it| &it.shown));
        for (side, tone) in [(olds, Tone::Removed), (news, Tone::Added)] {
            tokens.extend(side.iter().enumerate().map(|(index, token)| Token {
                shown: if looks_alike { &token.spelling } else { &token.shown }.clone(),
                is_spaced: token.is_spaced
                    || (index == 0 && tone == Tone::Added && !olds.is_empty()),
                tone: Some(tone),
                ..token.clone()
            }));
        }
    }
    tokens
}

pub(super) fn has_marks(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.tone.is_some())
}

/// Whether merged words are easier to read than their two versions, one above the other.
pub(super) fn is_tidy(tokens: &[Token]) -> bool {
    let runs = tokens.chunk_by(|a, b| a.tone.is_some() == b.tone.is_some());
    let opcode = tokens.iter().find(|token| token.ink == Ink::Keyword);
    let replaced = runs.filter(|run| run[0].tone == Some(Tone::Removed)).count();
    opcode.is_none_or(|opcode| opcode.tone.is_none()) && (replaced <= 3 || tokens.len() > 24)
}

/// At most `limit` rows of `columns` each. Unchanged words give way before changed ones do.
pub(super) fn rows(tokens: &[Token], columns: usize, limit: usize) -> Vec<Text> {
    let shown = without_noise(tokens);
    let mut rows = wrapped(&shown, columns, limit);
    if has_marks(tokens) && rows.len() > 2 {
        rows = wrapped(&near_marks(&shown), columns, limit);
    }
    if rows.len() > limit {
        let rest = rows.split_off(limit);
        if let Some(mut last) = rows.pop() {
            last.push(" ", Ink::Muted, None);
            last.append(&rest[0]);
            rows.push(last.with(" …", Ink::Muted).truncated(columns));
        }
    }
    rows
}

fn without_noise(tokens: &[Token]) -> Vec<Token> {
    let (mut shown, mut is_joined) = (Vec::new(), false);
    // A changed alignment is shown with its keyword.
    for run in tokens.chunk_by(|a, b| a.is_noise && b.is_noise && b.kind != TokenKind::Comma) {
        if run[0].is_noise && !has_marks(run) {
            is_joined |= !run[0].is_spaced && run[0].kind != TokenKind::Comma;
            continue;
        }
        let start = shown.len();
        shown.extend_from_slice(run);
        shown[start].is_spaced &= !std::mem::take(&mut is_joined);
    }
    shown
}

/// Keeps the first few words, which say what the instruction is, and those near a change.
fn near_marks(tokens: &[Token]) -> Vec<Token> {
    let is_kept = |at: usize| {
        at < NEAR
            || tokens[at].kind == TokenKind::Global && tokens[at].depth == 0
            || has_marks(&tokens[at - NEAR..tokens.len().min(at + NEAR + 1)])
    };
    let positions = Vec::from_iter(0..tokens.len());
    let runs = positions.chunk_by(|&a, &b| is_kept(a) == is_kept(b));
    runs.flat_map(|run| match is_kept(run[0]) || run.len() < NEAR {
        true => tokens[run[0]..][..run.len()].to_vec(),
        false => vec![Token::ellipsis()],
    })
    .collect()
}

/// Breaks at spaces, and inside a word only if that fills a row. It stops soon after `limit` rows.
fn wrapped(tokens: &[Token], columns: usize, limit: usize) -> Vec<Text> {
    let (mut rows, mut row, mut previous) = (Vec::new(), Text::default(), None);
    // An operand stays with its type or keyword.
    let is_joined =
        |a: &Token, b: &Token| !b.is_spaced || a.ink == Ink::Type || a.spelling == "label";
    for phrase in tokens.chunk_by(is_joined) {
        let width = |it: &Token| text::columns(&it.shown) + usize::from(it.is_spaced);
        let mut needed: usize = phrase.iter().map(width).sum();
        for token in phrase {
            let pieces = match width(token) > columns - 2 {
                true => text::wrap(&token.shown, columns - 3),
                false => vec![token.shown.clone()],
            };
            for piece in pieces {
                let room = if rows.is_empty() { columns } else { columns - 2 };
                let needed = std::mem::take(&mut needed)
                    .max(text::columns(&piece) + usize::from(token.is_spaced));
                if row.columns() > 0 && row.columns() + needed > room {
                    rows.push(std::mem::take(&mut row));
                }
                if rows.len() > limit {
                    return rows;
                }
                let mark = token.tone.map(Ink::Marked);
                if token.is_spaced && row.columns() > 0 {
                    row.push(" ", mark.filter(|_| previous == mark).unwrap_or(Ink::Muted), None);
                }
                row.push(&piece, mark.unwrap_or(token.ink), token.item);
                previous = mark;
            }
        }
    }
    rows.push(row);
    rows
}
