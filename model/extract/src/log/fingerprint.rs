//! Tells whether two dumps show the same IR.
//!
//! Comments do not count. Nor do the numbers of attribute groups and metadata, which differ between the dump of a
//! function and that of its module.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use crate::syntax;

/// One hash for each line that holds code.
pub(super) fn of_lines<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = u64> {
    lines.map(syntax::code).filter(|code| !code.is_empty()).map(|code| {
        let mut hasher = FxHasher::default();
        for (index, piece) in code.split(['#', '!']).enumerate() {
            hasher.write(
                piece.trim_start_matches(|c: char| index > 0 && c.is_ascii_digit()).as_bytes(),
            );
        }
        hasher.finish()
    })
}

/// One hash for a function's blocks, in any order, since a diff shows the old blocks in the new order.
pub(super) fn of_blocks<'a>(lines: impl Iterator<Item = &'a str>) -> u64 {
    of_lines(lines.filter(|line| !line.starts_with("define ") && *line != "}"))
        .fold(0, u64::wrapping_add)
}
