//! What the steps say and show.

use cfgscope_annotations::{Annotations, Subject};
use cfgscope_check::{self as check, Severity};
use cfgscope_interpreter::{Verdict, behaviour};
use cfgscope_ir::Function;
use cfgscope_passes::{Options, Pass, Replay};
use cfgscope_testing::cfg;
use cfgscope_trace::{Outcome, Progress, Step, Trace};

use crate::{labels, parse, sample, trace, trace_with};

fn replay(function: &Function) -> Trace {
    let options = Options { replay: Some(Replay::Backedge), ..Options::default() };
    trace_with(function, &options)
}

fn rows(annotations: &Annotations) -> Vec<String> {
    annotations.tables.iter().flat_map(|table| &table.rows).map(|row| row.cells.join(" ")).collect()
}

fn explain(step: &Step, block: &str) -> Annotations {
    step.reason.explain(&step.function, step.function.block_named(block).expect("a block").into())
}

/// `%then` runs if `%a` and not `%b`, and `%else` otherwise.
const SHORT_CIRCUIT: &str = "define void @f(i1 %a, i1 %b) {
entry: br i1 %a, label %second, label %else
second: br i1 %b, label %else, label %then
then: br label %end
else: br label %end
end: ret void
}";

#[test]
fn a_flow_block_is_explained_by_the_original_branches() {
    let trace = trace(&parse(SHORT_CIRCUIT));
    let last = trace.step(usize::MAX);
    let explanation = explain(last, "Flow");
    assert_eq!(
        rows(&explanation),
        [
            "go to %else if not %a, or if %b",
            "otherwise go to %end",
            "%entry to %second if %a, else to %else",
            "%second to %else if %b, else to %then",
        ]
    );
    assert_eq!(
        labels(&last.function, &explanation),
        ["%entry: original branch", "%second: original branch"]
    );
    assert_eq!(rows(&explain(last, "Flow1"))[0], "ends the arm of %then, which runs if not %b");
    assert_eq!(explain(last, "entry"), Annotations::default());
}

#[test]
fn a_guard_is_explained_by_the_edges_that_it_replaced() {
    let trace = trace(&sample("several-exits"));
    assert_eq!(
        rows(&explain(trace.step(2), "loop.exit.guard")),
        [
            "from %loop, go to %missing if not %in_range",
            "from %fetch, go to %found if %match",
            "from %advance, go to %corrupt if %negative",
        ]
    );
}

#[test]
fn every_flow_block_and_flag_is_explained_briefly_at_every_later_step() {
    for seed in 0..12 {
        let trace = trace(&parse(&cfg::module(seed)));
        for step in trace.steps().iter().rev().step_by(7) {
            let function = &step.function;
            for block in function.blocks().filter(|block| block.name.as_str().starts_with("Flow")) {
                let flags = block.phis().filter(|phi| phi.ty == cfgscope_ir::Type::BOOL);
                for selection in flags.map(|phi| Subject::Value(phi.id)).chain([block.id.into()]) {
                    let rows = rows(&step.reason.explain(function, selection));
                    assert!((1..18).contains(&rows.len()) && rows[0].len() < 600, "{rows:?}");
                }
            }
        }
    }
}

#[test]
fn every_step_has_words_and_points_at_what_exists() {
    for seed in 0..25 {
        let function = parse(&crate::with_endless_loops(&cfg::module(seed)));
        for trace in [trace(&function), replay(&function)] {
            for step in &trace.steps()[1..] {
                let (narration, facts) = (step.narration(), step.facts());
                assert!(
                    narration.text.ends_with('.') && !narration.text.contains("nothing."),
                    "{narration:?}"
                );
                assert!(Pass::Structurize.phases().contains(&step.phase()));
                assert!(
                    facts.marks.iter().all(|mark| mark.subject.block(&step.function).is_some())
                );
                let mut grouped: Vec<_> =
                    facts.groups.iter().flat_map(|group| &group.blocks).collect();
                grouped.sort();
                assert!(grouped.is_sorted_by(|a, b| a < b), "no block is in two boxes");
            }
        }
    }
}

#[test]
fn the_replay_takes_a_forward_edge_for_a_back_edge() {
    let function = sample("false-back-edge");
    let replay = replay(&function);
    let is_mistake = |step: &&Step| step.narration().title == "Reconstruction: a false back edge";
    let step = replay.steps().iter().find(is_mistake).expect("a mistake");
    let mut back_edges = labels(&step.function, &step.facts());
    back_edges.retain(|label| label.ends_with("back edge"));
    assert_eq!(back_edges, ["%again>%poll: back edge", "%wait>%send: taken for a back edge"]);
    assert!(matches!(
        behaviour(&function, replay.output(), 50, &Progress::default()),
        Verdict::Differs(_)
    ));
    assert_eq!(trace(&function).first_difference(&replay), Some(1));
}

#[test]
fn the_replay_goes_wrong_only_by_its_order() {
    for seed in 0..cfgscope_testing::llvm::case_count(60) {
        let function = parse(&cfg::module(seed));
        let replay = replay(&function);
        assert_eq!(replay.outcome(), &Outcome::Finished);
        assert!(
            check::function(replay.output()).iter().all(|it| it.severity != Severity::Error),
            "seed {seed}"
        );
    }
    let function = sample("if-else-loop");
    assert_eq!(trace(&function).first_difference(&replay(&function)), None);
}

#[test]
fn no_step_shows_a_cycle_in_a_function_that_has_none() {
    let has_cycle = |function: &Function| {
        let mut left: Vec<_> = function.block_ids().collect();
        while let Some(last) = left.iter().position(|&block| {
            function.block(block).successors().iter().all(|next| !left.contains(next))
        }) {
            left.swap_remove(last);
        }
        !left.is_empty()
    };
    let functions = (0..400).map(|seed| parse(&cfg::module(seed))).chain([parse(NESTED)]);
    let acyclic: Vec<_> = functions.filter(|function| !has_cycle(function)).collect();
    assert!(acyclic.len() > 10);
    for function in acyclic {
        let trace = trace(&function);
        let step = trace.steps().iter().position(|step| has_cycle(&step.function));
        assert_eq!(step, None, "{function}");
    }
}

const NESTED: &str = "define void @f(i1 %a, i1 %b) {
entry: br i1 %a, label %pre, label %end
pre: br label %inner
inner: br i1 %b, label %then, label %end
then: br label %end
end: ret void
}";

#[test]
fn a_step_tells_a_region_from_its_entry_and_an_edge_from_its_target() {
    let story = |text: &str| -> String {
        trace(&parse(text)).steps().iter().map(|step| step.narration().text).collect()
    };
    assert!(story(NESTED).contains("So the region at %inner now leads only to"));
    let swapped = "define void @f(i1 %a, i1 %b) {
entry: br i1 %a, label %else, label %first
first: br label %second
second: br i1 %b, label %else, label %end
else: br label %end
end: ret void
}";
    assert!(story(swapped).contains("The edge from %entry to %else needs no condition"));
}
