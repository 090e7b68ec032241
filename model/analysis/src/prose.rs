//! Small helpers for the sentences that explain steps and findings.

pub use cfgscope_basics::count;
use cfgscope_ir::{BlockId, Function, Name, demangle_short};

pub use crate::brief::{brief, is_attribute};
use crate::handlers::{Evidence, label_of};
use crate::{HandlerKind, Personality, names};

/// `a`, `a and b`, `a, b and c`. A long list ends in `and 7 more`.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 6;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(SHOWN).collect();
    // Wording an item can be slow, so the rest are only counted where that is possible.
    let (least, most) = items.size_hint();
    if let more @ 1.. = most.filter(|most| *most == least).unwrap_or_else(|| items.count()) {
        shown.push(format!("{more} more"));
    }
    match shown.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => "nothing".to_owned(),
    }
}

pub fn blocks(function: &Function, blocks: impl IntoIterator<Item = BlockId>) -> String {
    list(blocks.into_iter().map(|block| function.show_block(block)))
}

/// A sentence on why no block may have two colours, which depends on the personality.
pub fn why_apart(function: &Function) -> &'static str {
    match Personality::of(function) {
        Some(Personality::Wasm) => {
            "WebAssembly emits no funclets, but each pad's code is nested in a scope of its own, so no two may share a block."
        }
        Some(Personality::X86Seh | Personality::TableSeh) => {
            "A __finally is emitted as a function of its own, and an __except is not, but no two pads may share a block."
        }
        _ => "Each funclet is emitted as a function of its own, so no two may share a block.",
    }
}

/// "the function body", or such as "the `~Lock` funclet %94". What is not emitted as a funclet is
/// called a pad.
pub fn funclet(function: &Function, head: BlockId) -> String {
    labelled(function, head, Evidence::All)
}

/// The same for a finding, which must read alike with and without debug information.
pub fn plain_funclet(function: &Function, head: BlockId) -> String {
    labelled(function, head, Evidence::Calls)
}

fn labelled(function: &Function, head: BlockId, evidence: Evidence) -> String {
    if function.entry() == Some(head) {
        return "the function body".to_owned();
    }
    let block = function.show_block(head);
    let personality = Personality::of(function).filter(|it| it.uses_funclets());
    let is_inline = personality.zip(function.block(head).pad());
    let is_inline =
        is_inline.is_some_and(|(personality, pad)| !personality.emits_funclet(pad.opcode));
    let noun = if is_inline { "pad" } else { "funclet" };
    match label_of(function, head, evidence) {
        None => format!("{noun} {block}"),
        Some((HandlerKind::Dispatch, _)) => format!("the dispatch {noun} {block}"),
        Some((_, label)) if label.starts_with("cleanup") => format!("the cleanup {noun} {block}"),
        Some((_, label)) => format!("the `{}` {noun} {block}", label.replace('`', "'")),
    }
}

/// `@Pool::take`, as a picture shows it, for a mangled name.
pub fn global(name: &Name) -> String {
    const LIMIT: usize = 64;
    let short = demangle_short(name.as_str()).map(|name| names::shorten(&name, LIMIT));
    format!("@{}", short.unwrap_or_else(|| name.to_string()))
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
