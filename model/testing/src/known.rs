//! Known differences from an oracle, pinned by name.

use std::collections::BTreeSet;

/// Fails on a new difference, and on a mended one until it is struck off `known`.
#[track_caller]
pub fn assert_differences(
    found: impl IntoIterator<Item: ToString>,
    known: impl IntoIterator<Item: ToString>,
) {
    let (found, known) = (names(found), names(known));
    let new = Vec::from_iter(found.difference(&known));
    let mended = Vec::from_iter(known.difference(&found));
    assert!(found == known, "new differences: {new:?}\nmended, so no longer known: {mended:?}");
}

fn names(items: impl IntoIterator<Item: ToString>) -> BTreeSet<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
