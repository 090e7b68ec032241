//! The legacy pass manager prints a region pass once for each region, innermost first. Such a run is one pass.

use rustc_hash::FxHashSet;

use super::{Dump, Entry, Form, Moment, Regions, fingerprint, pass_names};
use crate::syntax;

/// Sums up each run in a function's entries by its last dump, which shows every block.
pub(super) fn sum_up(entries: Vec<Entry>, dumps: &[Dump], log: &str) -> Vec<Entry> {
    let is_region =
        |it: &Entry| it.form == Form::Blocks && pass_names::runs_on_regions(&dumps[it.dump].pass);
    let is_after = |it: &Entry| dumps[it.dump].moment == Moment::After;
    let (mut kept, mut run) = (Vec::new(), Vec::new());
    let mut has_head = false;
    for entry in entries {
        if !is_region(&entry) {
            has_head |= entry.form == Form::Whole;
            kept.append(&mut run);
            kept.push(entry);
            continue;
        }
        if !is_after(&entry) || !is_outermost(&entry, log) {
            run.push(entry);
            continue;
        }
        let count = run.iter().filter(|it| is_after(it)).count() + 1;
        if has_head || run.len() + 1 == count {
            run.clear();
            let form = if has_head { Form::Outermost } else { Form::Blocks };
            kept.push(Entry { form, regions: Some(Regions::All(count)), ..entry });
        } else {
            // With no whole dump, only the regions show what the pass was given.
            let mut number = 1;
            for part in run.drain(..).chain([entry]) {
                let regions = Some(Regions::One { number, count });
                number += usize::from(is_after(&part));
                kept.push(Entry { regions, ..part });
            }
        }
    }
    // A run that was cut short stays as it is, since its last region is where the pass failed.
    kept.append(&mut run);
    kept
}

/// Any other region has an edge to its exit, which is not printed with it.
fn is_outermost(entry: &Entry, log: &str) -> bool {
    let labels: FxHashSet<&str> = entry.lines(log).filter_map(fingerprint::label).collect();
    let is_exit =
        |line: &str| matches!(line.split_whitespace().next(), Some("ret" | "unreachable"));
    let mut targets = entry.lines(log).flat_map(|line| syntax::code(line).split("label %").skip(1));
    entry.lines(log).any(is_exit) && targets.all(|it| labels.contains(syntax::split_name(it).0))
}

/// The positions of the lines in an order that LLVM can read. A region's blocks are printed depth
/// first, but numbered values must be defined in rising order.
pub(super) fn readable_order(lines: &[&str]) -> Vec<usize> {
    let number = |line: &&str| {
        let name = fingerprint::label(line).or_else(|| {
            let (name, rest) = syntax::split_name(line.trim_start().strip_prefix('%')?);
            rest.starts_with(" = ").then_some(name)
        });
        name?.parse::<u64>().ok()
    };
    let positions = Vec::from_iter(0..lines.len());
    let entry = lines.iter().position(|line| !syntax::code(line).is_empty()).unwrap_or(0);
    let blocks = positions.chunk_by(|_, &next| next <= entry || !syntax::is_label(lines[next]));
    // A block with no number stays after the one before it.
    let mut latest = None;
    let mut blocks = Vec::from_iter(blocks.map(|block| {
        latest = block.iter().find_map(|&at| number(&lines[at])).or(latest);
        (latest, block)
    }));
    if let Some((_, rest)) = blocks.split_first_mut() {
        rest.sort_by_key(|(number, _)| *number);
    }
    blocks.into_iter().flat_map(|(_, block)| block).copied().collect()
}
