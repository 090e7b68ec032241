//! PHIs against the edges that lead to their block.

use cfgscope_analysis::prose;
use cfgscope_annotations::Subject;
use cfgscope_ir::{Block, BlockId, Inst, Opcode, Value};
use rustc_hash::FxHashMap;

use super::Code;
use super::checker::{Checker, Site, with_article};

pub(super) fn check(checker: &mut Checker<'_>) {
    for block in checker.blocks.clone() {
        let mut rest = Site::all_in(block).skip_while(|site| site.inst.is_phi());
        if let Some(first) = rest.next()
            && let Some(late) = rest.find(|site| site.inst.is_phi())
        {
            let message = format!(
                "This PHI comes after {}, but PHIs must be first in their block.",
                with_article(first.inst.opcode)
            );
            checker.report(Code::PhiNotFirst, late, message, "Move it to the top of the block.");
        }
        if block.insts.first().is_some_and(|inst| inst.opcode == Opcode::Phi) {
            check_entries(checker, block);
        }
    }
}

/// One wrong edge spoils every PHI of a block, so the first stands for them all.
fn check_entries(checker: &mut Checker<'_>, block: &Block) {
    let mut predecessors = checker.cfg.predecessors(block.id).to_vec();
    predecessors.sort_unstable();
    let (mut mismatched, mut entries) = (Vec::new(), Vec::new());
    for phi in Site::all_in(block).take_while(|site| site.inst.is_phi()) {
        entries.clear();
        entries.extend(phi.inst.incoming());
        entries.sort_by_key(|(from, _)| *from);
        if !entries.iter().map(|(from, _)| from).eq(&predecessors) {
            mismatched.push(phi);
        } else if let Some([(from, a), (_, b)]) =
            entries.array_windows().find(|[a, b]| a.0 == b.0 && differ(a.1, b.1))
        {
            let show = |value| checker.function.show_value(value, &phi.inst.ty);
            let message = format!(
                "This PHI gives both {} and {} for {}. Edges from one block must bring the same value.",
                show(a),
                show(b),
                checker.label(*from)
            );
            let hint = "Use one value, or send one of the edges through a block of its own.";
            let entry = Subject::PhiEntry { phi: phi.inst.id, from: *from };
            checker.report(Code::PhiConflict, phi, message, hint).mark([entry]);
        }
    }
    if let Some((first, others)) = mismatched.split_first() {
        report_mismatch(checker, *first, others);
    }
}

/// Constants can be spelled in several ways, so only values that surely differ count.
fn differ(a: &Value, b: &Value) -> bool {
    let is_vague = |value: &Value| matches!(value, Value::Constant(_) | Value::Zero);
    a != b && (a.as_local().or(b.as_local()).is_some() || !(is_vague(a) || is_vague(b)))
}

/// How many edges come from a block, and how many entries a PHI has for it.
#[derive(Clone, Copy, Default)]
struct Tally {
    edges: usize,
    entries: usize,
}

fn tally(predecessors: &[BlockId], phi: &Inst) -> FxHashMap<BlockId, Tally> {
    let mut tallies: FxHashMap<BlockId, Tally> = FxHashMap::default();
    predecessors.iter().for_each(|from| tallies.entry(*from).or_default().edges += 1);
    phi.targets.iter().for_each(|from| tallies.entry(*from).or_default().entries += 1);
    tallies
}

fn report_mismatch(checker: &mut Checker<'_>, phi: Site<'_>, others: &[Site<'_>]) {
    let (function, predecessors) = (checker.function, checker.cfg.predecessors(phi.block));
    let tallies = tally(predecessors, phi.inst);
    let select = |blocks: &[BlockId], test: fn(Tally) -> bool| {
        let mut selected: Vec<_> = blocks.iter().copied().filter(|it| test(tallies[it])).collect();
        selected.dedup();
        selected
    };
    let missing = select(predecessors, |it| it.entries < it.edges);
    let extra = select(&phi.inst.targets, |it| it.entries > it.edges);
    let Some(&first) = extra.first().or(missing.first()) else { return };

    let (here, Tally { edges, entries }) = (checker.label(phi.block), tallies[&first]);
    let [lacks, strays] =
        [&missing, &extra].map(|blocks| prose::blocks(function, blocks.iter().copied()));
    let (problem, hint) = if edges > 0 && entries > 0 {
        let (entries, edges) = (prose::count(entries, "entry"), prose::count(edges, "edge"));
        (
            format!("has {entries} for {}, which has {edges} to {here}", checker.label(first)),
            "Give it exactly one entry for each edge, even if that repeats one.".to_owned(),
        )
    } else if extra.is_empty() {
        (
            format!("has no entry for {lacks}, from which control can reach {here}"),
            format!(
                "Add one, such as `[ poison, {} ]` if the value does not matter there.",
                checker.label(first)
            ),
        )
    } else if missing.is_empty() {
        (
            format!("has an entry for {strays}, from which no edge leads to {here}"),
            "Remove the entry, or restore the edge.".to_owned(),
        )
    } else {
        (
            format!(
                "has an entry for {strays}, from which no edge leads to {here}, and none for {lacks}"
            ),
            format!("If the edge was moved or split, change the entry to name {lacks}."),
        )
    };
    let more = match others.len() {
        0 => String::new(),
        1 => " One more PHI of this block does not match its edges.".to_owned(),
        count => format!(" {count} more PHIs of this block do not match its edges."),
    };
    let lacks_entry =
        |edge: &&cfgscope_ir::Edge| tallies[&edge.from].entries < tallies[&edge.from].edges;
    let edges: Vec<_> =
        checker.cfg.incoming(phi.block).iter().filter(lacks_entry).copied().collect();
    let code = if extra.is_empty() { Code::PhiMissingEntry } else { Code::PhiExtraEntry };
    checker
        .report(code, phi, format!("This PHI {problem}.{more}"), hint)
        .mark(extra.iter().map(|&from| Subject::PhiEntry { phi: phi.inst.id, from }))
        .mark(edges)
        .mark(others.iter().map(|other| other.inst.id));
}
