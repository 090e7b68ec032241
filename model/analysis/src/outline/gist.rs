//! What some blocks hold, in a few words.

use std::sync::Arc;

use cfgscope_basics::count;
use cfgscope_ir::{BlockId, Function, Inst, Opcode};

use super::is_unwinding;
use crate::{HandlerKind, Handlers, SourceLine, intrinsics, names};

const THROWS: &[&str] = &["_CxxThrowException", "__cxa_throw", "__cxa_rethrow"];
/// Intrinsics that say nothing of what the code does.
const MARKERS: &[&str] = &["lifetime.", "dbg.", "assume", "eh.", "experimental.noalias", "seh."];
const NAME_LIMIT: usize = 28;
/// More would never be shown.
const WORD_LIMIT: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gist {
    pub blocks: usize,
    /// `calls` or `runs`. Empty if the words are opcodes.
    verb: &'static str,
    /// The most telling first.
    words: Vec<Arc<str>>,
    throws: bool,
    returns: bool,
    /// The first line of the function's own source, and the number of the last.
    pub lines: Option<(SourceLine, u32)>,
}

/// How much a word tells of its code, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Interest {
    Callee,
    /// A constructor, an operator, an intrinsic or the standard library.
    Helper,
    Destructor,
    Work,
    Plumbing,
}

#[derive(Clone)]
pub(super) struct BlockGist {
    is_unwinding: bool,
    /// The label of the cleanup that starts here.
    cleanup: Option<Arc<str>>,
    words: Vec<(Interest, Arc<str>)>,
    throws: bool,
    returns: bool,
    lines: Option<(SourceLine, u32)>,
}

impl BlockGist {
    pub(super) fn of(function: &Function, handlers: &Handlers, id: BlockId) -> Self {
        let insts = || function.block(id).insts.iter().filter(|inst| !is_marker(inst));
        let is_jump = |inst: &Inst| inst.opcode == Opcode::Br && inst.targets.len() == 1;
        let lines = |of_pads: bool| {
            let is_located =
                |it: &&Arc<Inst>| !is_jump(it) && !it.is_phi() && it.opcode.is_pad() == of_pads;
            let lines = insts()
                .filter(is_located)
                .filter_map(|it| SourceLine::outermost(function.module(), it));
            span(lines.map(|first| (first.clone(), first.line)))
        };
        let is_catchpad = function.block(id).pad().is_some_and(|it| it.opcode == Opcode::CatchPad);
        let cleanup = handlers.headed_by(id).filter(|it| it.kind != HandlerKind::Dispatch);
        Self {
            is_unwinding: is_unwinding(handlers, id),
            cleanup: cleanup.map(|handler| handler.label.trim_start_matches("cleanup: ").into()),
            words: most_telling(
                insts().filter(|it| !throws(it) && it.opcode != Opcode::Ret).map(|it| word(it)),
            ),
            throws: insts().any(|inst| throws(inst)),
            returns: insts().any(|inst| inst.opcode == Opcode::Ret),
            // All catchpads of one try have the same line, and a landingpad has the function's last.
            lines: lines(false).or_else(|| is_catchpad.then(|| lines(true)).flatten()),
        }
    }
}

impl Gist {
    /// Cleanups speak only where there is nothing else.
    pub(super) fn of(blocks: &[&BlockGist]) -> Self {
        let only_unwinds = blocks.iter().all(|block| block.is_unwinding);
        let telling = || blocks.iter().filter(|block| only_unwinds || !block.is_unwinding);
        let cleanups = blocks.iter().filter_map(|block| block.cleanup.clone());
        let cleanups = cleanups.filter(|_| only_unwinds).map(|label| (Interest::Callee, label));
        let (mut verb, mut words) = ("runs", most_telling(cleanups));
        if words.is_empty() {
            words = most_telling(telling().flat_map(|block| block.words.iter().cloned()));
            let best = words.first().map_or(Interest::Plumbing, |word| word.0);
            words.retain(|word| word.0 <= best.max(Interest::Helper));
            verb = if best <= Interest::Destructor { "calls" } else { "" };
        }
        Self {
            blocks: blocks.len(),
            verb,
            words: words.into_iter().map(|(_, word)| word).collect(),
            throws: telling().any(|block| block.throws),
            returns: telling().any(|block| block.returns),
            // Cleanups belong to closing braces all over the function.
            lines: span(telling().filter_map(|block| block.lines.clone()))
                .filter(|_| !only_unwinds || blocks.len() == 1),
        }
    }

    /// Such as `14 blocks`.
    pub fn size(&self) -> String {
        count(self.blocks, "block")
    }

    /// Such as `calls read, parse · throws`, in about so many characters.
    pub fn deeds(&self, limit: usize) -> String {
        let endings = [(self.throws, "throws"), (self.returns, "returns")];
        let endings = Vec::from_iter(endings.into_iter().filter(|it| it.0).map(|it| it.1));
        let limit = limit.saturating_sub(endings.iter().map(|it| it.len() + 3).sum());
        let mut list = String::new();
        for word in &self.words {
            if list.is_empty() {
                list = format!("{} {word}", self.verb).trim_start().to_owned();
            } else if list.chars().count() + word.chars().count() + 2 < limit {
                list += &format!(", {word}");
            } else {
                list.push('…');
                break;
            }
        }
        let phrases = [list.as_str()].into_iter().chain(endings).filter(|it| !it.is_empty());
        Vec::from_iter(phrases).join(" · ")
    }

    /// Such as `server.cpp:35–38`.
    pub fn place(&self) -> Option<String> {
        let (first, last) = self.lines.as_ref()?;
        Some(if *last == first.line { first.to_string() } else { format!("{first}–{last}") })
    }
}

fn is_marker(inst: &Inst) -> bool {
    let is_listed = |name: &str| MARKERS.iter().any(|marker| name.starts_with(marker));
    inst.is_debug() || intrinsics::name(inst).is_some_and(is_listed)
}

fn throws(inst: &Inst) -> bool {
    inst.callee_name().is_some_and(|name| THROWS.contains(&name.as_str()))
}

fn word(inst: &Inst) -> (Interest, Arc<str>) {
    use Opcode::{Alloca, Br, GetElementPtr, Phi, Switch};
    let opcode = inst.opcode;
    let Some(callee) = inst.callee_name() else {
        let is_plumbing = matches!(opcode, Alloca | Br | GetElementPtr | Phi)
            || (opcode.is_terminator() && opcode != Switch)
            || opcode.is_cast()
            || opcode.is_pad();
        return match inst.call() {
            Some(_) => (Interest::Helper, "(indirect)".into()),
            None if is_plumbing => (Interest::Plumbing, opcode.word().into()),
            None => (Interest::Work, opcode.word().into()),
        };
    };
    if let Some(name) = intrinsics::name(inst) {
        return (Interest::Helper, names::shorten(without_types(name), NAME_LIMIT).into());
    }
    let (symbol, path) = (callee.raw(), names::readable(callee));
    let name = names::member(&path);
    let is_constructor = path.contains(&format!("{name}::{name}"));
    let interest = if name.starts_with('~') || symbol.starts_with("__cxa_") {
        Interest::Destructor
    } else if is_constructor || name.starts_with("operator") || path.starts_with("std::") {
        Interest::Helper
    } else {
        Interest::Callee
    };
    (interest, names::shorten(&name, NAME_LIMIT).into())
}

/// `memcpy` for `memcpy.p0.p0.i64`.
fn without_types(intrinsic: &str) -> &str {
    let is_type = |word: &str| {
        word.starts_with(['p', 'i', 'f', 'v'])
            && word[1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let mut name = intrinsic;
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = rest;
    }
    name
}

/// Each word once, in order of interest and then of appearance.
fn most_telling(words: impl Iterator<Item = (Interest, Arc<str>)>) -> Vec<(Interest, Arc<str>)> {
    let mut kept: Vec<(Interest, Arc<str>)> = Vec::new();
    for word in words {
        let place = kept.partition_point(|known| known.0 <= word.0);
        if place < WORD_LIMIT && kept.iter().all(|known| known.1 != word.1) {
            kept.insert(place, word);
            kept.truncate(WORD_LIMIT);
        }
    }
    kept
}

/// From the first line to the last, in the file that comes first.
fn span(spans: impl Iterator<Item = (SourceLine, u32)>) -> Option<(SourceLine, u32)> {
    spans.reduce(|(first, last), (other, end)| match other.file == first.file {
        true => (SourceLine { line: first.line.min(other.line), ..first }, last.max(end)),
        false => (first, last),
    })
}
