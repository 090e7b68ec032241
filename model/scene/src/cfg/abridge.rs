//! An instruction as a block shows it: without attributes and metadata, with readable names, and
//! broken into parts that can be marked and moved by themselves.

use std::borrow::Cow;
use std::sync::Arc;

use cfgscope_analysis::names;
use cfgscope_analysis::prose::is_attribute;
use cfgscope_annotations::Subject;
use cfgscope_diagram::measure::LINE_LIMIT;
use cfgscope_diagram::{Flow, Ink, Line, text};
use cfgscope_ir::{Function, Inst, Name, Opcode, TokenKind, demangle, demangle_short};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::words::Words;

const SYMBOL_LIMIT: usize = 38;
const DETAIL_LIMIT: usize = 2000;
const TYPE_LIMIT: usize = 24;

const PHI_PREFIXES: &[&str] =
    &["phi", "fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];

/// Turns one instruction after another into lines.
#[derive(Default)]
pub(super) struct Abridger {
    words: Words,
    /// Readable names by their spelling, since demangling is slow and symbols recur.
    symbols: FxHashMap<String, String>,
}

impl Abridger {
    pub(super) fn lines(&mut self, function: &Function, inst: &Inst) -> Arc<[Line]> {
        let source = self.words.read(function, inst);
        let source: Arc<str> = text::clip(source, DETAIL_LIMIT).into();
        drop_noise(inst, &mut self.words);
        self.shorten_names();

        let (words, count) = (&self.words, self.words.list.len());
        let mut entries = inst.incoming().map(|(from, _)| Subject::PhiEntry { phi: inst.id, from });
        let mut starts = SmallVec::<[_; 4]>::from_slice(&[(0, Flow::Start)]);
        if can_break(inst) {
            starts.extend((1..count).filter_map(|at| Some((at, break_before(inst, words, at)?))));
        }
        let lines = starts.iter().enumerate().map(|(part, &(start, flow))| {
            let end = starts.get(part + 1).map_or(count, |next| next.0);
            let entry = if flow == Flow::Inline { entries.next() } else { None };
            let line = Line::new(words.join(start..end).truncated(LINE_LIMIT));
            Line {
                flow,
                source: Some(source.clone()),
                ..line.with_item(entry.unwrap_or(Subject::Value(inst.id)).into())
            }
        });
        lines.collect()
    }

    fn shorten_names(&mut self) {
        for position in 0..self.words.list.len() {
            let word = &self.words.list[position];
            match (word.kind, word.ink) {
                (TokenKind::Global, _) => {
                    let spelling = self.words.spelling(word).to_owned();
                    let name = self.symbols.entry(spelling).or_insert_with_key(|it| readable(it));
                    self.words.respell(position, name);
                }
                (TokenKind::Local, Ink::Type) => {
                    if let Cow::Owned(name) = text::clip(self.words.spelling(word), TYPE_LIMIT) {
                        self.words.respell(position, &name);
                    }
                }
                _ => {}
            }
        }
    }
}

pub(super) fn readable(spelling: &str) -> String {
    let symbol = Name::from_spelling(spelling[1..].into());
    let demangled = demangle_short(&symbol.raw()).or_else(|| demangle(&symbol.raw()));
    let name = demangled.map_or_else(
        || spelling.to_owned(),
        |name| format!("@{}", names::shorten(&name, SYMBOL_LIMIT)),
    );
    text::shorten(&name, SYMBOL_LIMIT + 2).into_owned()
}

/// Whether [`break_before`] can find anything, which spares most instructions the search.
fn can_break(inst: &Inst) -> bool {
    let opcode = inst.opcode;
    opcode.is_terminator()
        || opcode.is_pad()
        || matches!(opcode, Opcode::Phi | Opcode::Call | Opcode::Unknown)
}

/// Whether a new part starts at this position, which is not the first.
fn break_before(inst: &Inst, words: &Words, at: usize) -> Option<Flow> {
    let (before, word) = (&words.list[at - 1], &words.list[at]);
    let is_list = word.depth == 0 && word.kind == TokenKind::OpenBracket;
    let is = |keyword: &str| word.depth == 0 && words.spelling(word) == keyword;
    let starts_part = match inst.opcode {
        // A bracket that follows the opcode or a flag opens an array type.
        Opcode::Phi => is_list && !PHI_PREFIXES.contains(&words.spelling(before)),
        Opcode::Switch => word.depth == 1 && (before.depth == 0 || before.ink == Ink::Label),
        Opcode::Invoke | Opcode::CallBr if is("to") => return Some(Flow::Continuation),
        Opcode::Br => is("label") && at > 1 && words.list[at - 2].ink != Ink::Label,
        Opcode::CatchRet => is("to"),
        Opcode::LandingPad => is("catch") || is("filter"),
        _ => {
            is("unwind")
                || (is_list && inst.call().is_some() && before.kind == TokenKind::CloseParen)
        }
    };
    starts_part.then_some(Flow::Inline)
}

pub(super) fn drop_noise(inst: &Inst, words: &mut Words) {
    // The words before `kept` stay, and those from `next` on have yet to be looked at.
    let (mut kept, mut next, mut inherited_space) = (0, 0, None);
    while let Some(word) = words.list.get(next) {
        next += 1;
        let keyword = if word.kind == TokenKind::Word { words.spelling(word) } else { "" };
        let is_wrap_flag = keyword == "nuw" && inst.opcode == Opcode::GetElementPtr;
        let follows_comma =
            word.depth == 0 && kept > 0 && words.list[kept - 1].kind == TokenKind::Comma;
        if follows_comma && (word.kind == TokenKind::Metadata || keyword == "align") {
            kept -= 1;
            break;
        } else if is_wrap_flag || is_attribute(keyword) || word.kind == TokenKind::AttributeGroup {
            next += match &words.list[next..] {
                [open, rest @ ..] if open.kind == TokenKind::OpenParen && !open.is_spaced => {
                    2 + rest.iter().take_while(|it| it.depth != word.depth).count()
                }
                _ => usize::from(keyword == "align"),
            };
            inherited_space.get_or_insert(word.is_spaced);
        } else {
            if kept + 1 < next {
                words.list.swap(kept, next - 1);
                words.list[kept].is_spaced &= inherited_space.take().unwrap_or(true);
            }
            kept += 1;
        }
    }
    words.list.truncate(kept);
}
