//! Tells whether two dumps show the same IR.
//!
//! Comments do not count. Nor do the numbers of attribute groups and metadata, which differ between the dump of a
//! function and that of its module.

use std::hash::{BuildHasher, Hasher};

use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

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

/// A block of a dump. An entry block may have no label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Block<'a> {
    pub(super) label: &'a str,
    pub(super) print: u64,
}

pub(super) fn blocks<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Block<'a>> {
    let mut blocks = Vec::<Block>::new();
    for line in lines.filter(|line| !line.starts_with("define ") && *line != "}") {
        let Some(print) = of_lines([line].into_iter()).next() else { continue };
        match (label(line), blocks.last_mut()) {
            (None, Some(block)) => block.print = FxBuildHasher.hash_one((block.print, print)),
            (label, _) => blocks.push(Block { label: label.unwrap_or(""), print }),
        }
    }
    blocks
}

/// How many branches go to a block that is printed earlier, as one in each loop does.
pub(super) fn back_edges<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    let (mut labels, mut count) = (FxHashSet::default(), 0);
    for line in lines {
        labels.extend(label(line));
        let targets = line.split("label %").skip(1).filter_map(|it| it.split([',', ' ']).next());
        count += targets.filter(|target| labels.contains(target)).count();
    }
    count
}

pub(super) fn label(line: &str) -> Option<&str> {
    syntax::is_label(line).then(|| syntax::code(line).trim_end_matches(':'))
}
