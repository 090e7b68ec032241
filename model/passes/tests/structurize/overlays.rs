//! The control-flow overlays.

use std::collections::BTreeSet;

use cfgscope_analysis::{Cfg, Cycles};
use cfgscope_annotations::Annotations;
use cfgscope_ir::Function;
use cfgscope_passes::Overlay;
use cfgscope_testing::cfg;

use crate::{labels, parse, sample, trace};

const OVERLAYS: [Overlay; 7] = {
    use Overlay::*;
    [Structure, Regions, Loops, BackEdges, Dominators, PostDominators, Order]
};

/// Each group as `label: blocks`, with a dot for each group around it.
fn boxes(function: &Function, annotations: &Annotations) -> Vec<String> {
    let line = |group: &cfgscope_annotations::Group| {
        let depth =
            std::iter::successors(group.parent, |it| annotations.groups[*it].parent).count();
        let mut blocks: Vec<_> = group.blocks.iter().map(|it| function.show_block(*it)).collect();
        blocks.sort();
        format!("{}{}: {}", ".".repeat(depth), group.label, blocks.join(" "))
    };
    annotations.groups.iter().map(line).collect()
}

#[test]
fn regions_nest() {
    let function = sample("if-else-loop");
    assert_eq!(
        boxes(&function, &Overlay::Regions.annotate(&function, None)),
        ["region %loop → %done: %join %loop", ".region %test → %join: %else %test %then"]
    );
}

#[test]
fn loops_show_depth_headers_and_latches() {
    let function = sample("false-back-edge");
    let loops = Overlay::Loops.annotate(&function, None);
    assert_eq!(
        boxes(&function, &loops),
        ["loop %poll, depth 1: %again %idle %poll %send", ".loop %wait, depth 2: %wait"]
    );
    assert_eq!(
        labels(&function, &loops),
        ["%poll: header", "%again: latch", "%wait: header", "%wait: latch"]
    );
    let back_edges = Overlay::BackEdges.annotate(&function, None);
    assert_eq!(
        labels(&function, &back_edges),
        ["%again>%poll: back edge", "%wait>%wait: back edge"]
    );
}

#[test]
fn every_entry_of_an_irreducible_cycle_is_marked() {
    let function = sample("irreducible-loop");
    assert_eq!(
        labels(&function, &Overlay::Loops.annotate(&function, None)),
        ["%black: header", "%black: entry", "%white: entry", "%white: latch"]
    );
}

#[test]
fn dominators_follow_the_selection() {
    let function = sample("if-else-loop");
    let of = |overlay: Overlay, block| {
        labels(&function, &overlay.annotate(&function, function.block_named(block).map(Into::into)))
    };
    assert_eq!(
        of(Overlay::Dominators, "join"),
        ["%test: immediate dominator", "%loop: dominator", "%entry: dominator"]
    );
    assert_eq!(
        of(Overlay::PostDominators, "then"),
        ["%join: immediate post-dominator", "%loop: post-dominator", "%done: post-dominator"]
    );
}

#[test]
fn the_order_keeps_each_cycle_in_one_piece() {
    let function = sample("false-back-edge");
    let order = labels(&function, &Overlay::Order.annotate(&function, None)).join(", ");
    assert_eq!(
        order,
        "%entry: #1, %poll: #2, %idle: #3, %wait: #4, %send: #5, %again: #6, %abort: #7, %done: #8"
    );
}

#[test]
fn the_finished_graph_is_nested_ifs_and_loops() {
    let trace = trace(&sample("if-else-loop"));
    let structure = Overlay::Structure.annotate(trace.output(), None);
    assert_eq!(
        boxes(trace.output(), &structure),
        [
            "loop while not %2: %Flow1 %loop",
            ".if %more: %Flow %join %test",
            "..if %odd.inv: %else",
            "..if %0: %then"
        ]
    );
}

#[test]
fn overlays_work_mid_pass_and_on_broken_functions() {
    let broken = [
        "define void @f() {\n}",
        "define void @f() {\na: br label %nowhere\n}",
        "define void @f(i1 %c) {\na: br i1 %c, label %a, label %b\nb: %x = add i8 1, 1\ndead: br label %dead\n}",
    ];
    let mut functions = broken.map(parse).to_vec();
    functions.push(sample("nested-funclets"));
    for seed in 0..8 {
        let trace = trace(&parse(&crate::with_endless_loops(&cfg::module(seed))));
        functions.extend(trace.steps().iter().map(|step| step.function.clone()));
    }
    for function in &functions {
        for overlay in OVERLAYS {
            let annotations =
                overlay.annotate(function, function.blocks().last().map(|it| it.id.into()));
            assert!(annotations.marks.iter().all(|mark| mark.subject.block(function).is_some()));
            let mut groups = annotations.groups.iter().enumerate();
            assert!(groups.all(|(index, group)| group.parent.is_none_or(|parent| parent < index)));
        }
    }
}

/// Each block branches to the next and to a random one.
fn state_machine(size: u64, seed: u64) -> Function {
    let mut random = seed;
    let block = |n: u64| {
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let mut targets = [n + 1, (random >> 33) % size];
        targets.rotate_left(usize::from(seed % 2 == 1 && random >> 63 == 1));
        format!("s{n}: br i1 %c, label %s{}, label %s{}\n", targets[0], targets[1])
    };
    let blocks: String = (0..size).map(block).collect();
    parse(&format!("define void @f(i1 %c) {{\nbr label %s0\n{blocks}s{size}: ret void\n}}"))
}

#[test]
fn abridged_cycles_are_the_whole_ones_but_for_long_lists() {
    let machines = (0..200).map(|seed| state_machine(2 + seed / 4, seed));
    let others = (0..50).map(|seed| parse(&cfg::module(seed)));
    for function in machines.chain(others).chain([state_machine(1500, 0)]) {
        let cfg = Cfg::of(&function);
        let (whole, abridged) = (Cycles::of(&cfg), Cycles::abridged(&cfg));
        assert_eq!(whole.all().len(), abridged.all().len());
        for (a, b) in std::iter::zip(whole.all(), abridged.all()) {
            assert_eq!(
                (a.header(), a.parent, &a.own_blocks),
                (b.header(), b.parent, &b.own_blocks)
            );
            for (all, listed) in [(&a.entries, &b.entries), (&a.exit_blocks, &b.exit_blocks)] {
                assert!(BTreeSet::from_iter(listed).is_subset(&BTreeSet::from_iter(all)));
                assert!(abridged.is_cut(listed) || listed.len() == all.len(), "{function}");
            }
        }
        let [all, listed] = [&whole, &abridged].map(|cycles| {
            BTreeSet::from_iter(cycles.all().iter().flat_map(|cycle| &cycle.entries))
        });
        assert_eq!(all, listed);
    }
}

#[test]
fn cycles_that_nest_by_the_thousand_take_few_marks_for_each_block() {
    let function = state_machine(10_000, 0);
    let loops = Overlay::Loops.annotate(&function, None);
    assert!(loops.groups.len() > 1000 && loops.marks.len() < 10 * function.block_count());
    assert_eq!(Overlay::Order.annotate(&function, None).marks.len(), function.block_count());
}
