//! Small helpers for the sentences that explain steps and findings.

pub use cfgscope_basics::count;
use cfgscope_ir::{BlockId, Function, Name, demangle_short};

/// `a`, `a and b`, `a, b and c`. A long list ends in `and 7 more`.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 6;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(SHOWN).collect();
    if let more @ 1.. = items.count() {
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

/// `the function body`, or `funclet %name`.
pub fn funclet(function: &Function, head: BlockId) -> String {
    if function.entry() == Some(head) {
        "the function body".to_owned()
    } else {
        format!("funclet {}", function.show_block(head))
    }
}

/// `@Pool::take`, as a picture shows it, for a mangled name.
pub fn global(name: &Name) -> String {
    format!("@{}", demangle_short(name.as_str()).unwrap_or_else(|| name.to_string()))
}
