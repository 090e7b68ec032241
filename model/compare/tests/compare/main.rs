//! Comparing versions of a function.

mod against_llvm;
mod deeds;
mod exec_mask;
mod matching;
mod modules;
mod timeline;

use cfgscope_compare::{Change, Strictness, pair_functions};
use cfgscope_ir::Module;

/// The changes between the functions of two modules, all of which must be in both.
fn module_changes(before: &str, after: &str) -> Vec<Change> {
    let (before, after) = (Module::parse(before), Module::parse(after));
    let changes = pair_functions(&before, &after).into_iter().flat_map(|pair| {
        let old = pair.before.and_then(|id| before.body(id)).expect("a function before");
        let new = pair.after.and_then(|id| after.body(id)).expect("a function after");
        pair.compare(&old, &new, Strictness::Exact).changes().to_vec()
    });
    changes.collect()
}
