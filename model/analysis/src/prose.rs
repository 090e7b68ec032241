//! Small helpers for the sentences that explain steps and findings.

pub use cfgscope_basics::count;
use cfgscope_ir::{BlockId, Function, Name, demangle_short};

pub use crate::brief::{brief, is_attribute};
use crate::handlers::{Evidence, label_of};
use crate::{HandlerKind, names};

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

/// "the function body", or such as "the `~Lock` funclet %94".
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
    match label_of(function, head, evidence) {
        None => format!("funclet {block}"),
        Some((HandlerKind::Dispatch, _)) => format!("the dispatch funclet {block}"),
        Some((_, label)) if label.starts_with("cleanup") => format!("the cleanup funclet {block}"),
        Some((_, label)) => format!("the `{}` funclet {block}", label.replace('`', "'")),
    }
}

/// `@Pool::take`, as a picture shows it, for a mangled name.
pub fn global(name: &Name) -> String {
    const LIMIT: usize = 64;
    let short = demangle_short(name.as_str()).map(|name| names::shorten(&name, LIMIT));
    format!("@{}", short.unwrap_or_else(|| name.to_string()))
}
