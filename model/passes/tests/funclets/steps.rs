//! What the steps are, and what they say and show.

use std::collections::BTreeSet;

use cfgscope_analysis::Coloring;
use cfgscope_annotations::{Subject, Tone};
use cfgscope_ir::Function;
use cfgscope_passes::funclets::Forecast;
use cfgscope_passes::{Options, Pass, Replay};
use cfgscope_testing::eh;
use cfgscope_testing::traces::story;
use cfgscope_trace::{Outcome, Step, Trace};

use crate::{
    StopPoint, bodies, errors, has_one_color_per_block, has_phi_on_pad, sample, samples, trace,
};

fn replay(stop: StopPoint) -> Options {
    let mut options = stop.options();
    options.replay = Some(Replay::Catchret);
    options
}

fn of_kind<'a>(trace: &'a Trace, kind: &str) -> Vec<&'a Step> {
    trace.steps().iter().filter(|step| step.reason.kind() == kind).collect()
}

fn color_names(step: &Step, block: &str) -> Vec<String> {
    let block = step.function.block_named(block).expect("the block exists");
    Coloring::at(step).colors(block).iter().map(|head| step.function.show_block(*head)).collect()
}

#[test]
fn stories() {
    for name in ["two-catchrets", "shared-loop", "phi-demotion", "vanishing-handler"] {
        insta::assert_snapshot!(name, story(&trace(&sample(name), &Options::default())));
    }
    insta::assert_snapshot!(
        "replay",
        story(&trace(&sample("two-catchrets"), &replay(StopPoint::Whole)))
    );
}

#[test]
fn each_colour_is_a_step_along_an_edge() {
    let trace = trace(&sample("two-catchrets"), &Options::default());
    let steps = of_kind(&trace, "assign-colour");
    assert_eq!(steps.len(), trace.input().block_count() + 1);
    for (count, step) in (1..).zip(&steps) {
        let coloring = Coloring::at(step);
        assert_eq!(
            step.function.blocks().map(|it| coloring.colors(it.id).len()).sum::<usize>(),
            count
        );
        assert!(!step.changes_ir);
    }
    for step in &steps[1..] {
        let [Subject::Block(block), Subject::Edge(edge)] = step.subjects()[..] else {
            panic!("no edge")
        };
        assert_eq!(step.function.target(edge), Some(block));
    }
    let worklist = &steps[0].facts().tables[0];
    assert_eq!(
        Vec::from_iter(worklist.rows.iter().map(|row| &row.cells[0])),
        ["%outer.switch", "%done"]
    );
}

#[test]
fn a_copy_takes_one_colour_from_its_original() {
    let trace = trace(&sample("nested-funclets"), &Options::default());
    let [first, second] = of_kind(&trace, "clone-block")[..] else { panic!("two copies") };
    assert_eq!(color_names(first, "fail.for.entry"), ["%entry"]);
    assert_eq!(color_names(first, "fail").len(), 2);
    assert_eq!(color_names(second, "fail.for.outer"), ["%outer"]);
    assert_eq!(color_names(second, "fail"), ["%tidy"]);
}

#[test]
fn the_replay_parts_at_the_catchret_and_leaves_the_block_shared() {
    let function = sample("two-catchrets");
    let (right, wrong) = (
        trace(&function, &StopPoint::Clone.options()),
        trace(&function, &replay(StopPoint::Clone)),
    );
    let parting = right.first_difference(&wrong).expect("the runs differ");
    assert_eq!(right.step(parting).reason.kind(), "retarget-catchret");
    assert_eq!(wrong.step(parting).reason.kind(), "miss-catchret");
    assert!(wrong.step(parting).narration().title.contains("reconstruction"));

    let output = wrong.output();
    let copy = output.block_named("join.for.entry").expect("a copy");
    assert!(output.blocks().all(|block| !block.successors().contains(&copy)));
    assert_eq!(Vec::from_iter(output.block(copy).phis().map(|phi| phi.targets.len())), [0]);
    assert_eq!(color_names(wrong.step(wrong.last_index() - 1), "join"), ["%outer"]);
    assert_eq!(color_names(wrong.step(wrong.last_index()), "join"), ["%outer", "%entry"]);
}

#[test]
fn what_dies_with_a_call_is_ghosted_before_it_goes() {
    let trace = trace(&sample("vanishing-handler"), &Options::default());
    let [step] = of_kind(&trace, "find-implausible")[..] else { panic!("one guilty call") };
    assert!(!step.changes_ir);
    let marked = |tone| {
        let marks = step.facts().marks.into_iter().filter(|mark| mark.tone == tone);
        let show = |subject| match subject {
            Subject::Value(id) => {
                let inst = step.function.insts().find(|(_, inst)| inst.id == id);
                step.function.show_inst(inst.expect("it is still there").1)
            }
            other => {
                step.function.show_block(other.block(&step.function).expect("it is still there"))
            }
        };
        Vec::from_iter(marks.map(|mark| show(mark.subject)))
    };
    assert_eq!(marked(Tone::Error), ["call void @log(i32 1)"]);
    assert_eq!(marked(Tone::Ghost), ["br i1 %retry, label %undo, label %leave", "%undo", "%leave"]);
}

#[test]
fn a_stop_gives_the_first_steps_of_the_whole_run() {
    for function in samples::NAMES.map(sample) {
        let whole = trace(&function, &Options::default());
        for stop in Pass::Funclets.stops() {
            let options = Options { stop_after: Some(stop), ..Options::default() };
            let part = trace(&function, &options);
            assert_eq!(whole.first_difference(&part), Some(part.steps().len()), "{stop}");
        }
    }
}

#[test]
fn random_functions_end_sound_and_every_step_can_be_shown() {
    let mut kinds = BTreeSet::new();
    for function in bodies(&eh::module(0..60)) {
        let right = trace(&function, &Options::default());
        let output = right.output();
        assert_eq!(errors(output), Vec::<String>::new(), "{function}");
        assert!(has_one_color_per_block(output) && !has_phi_on_pad(output), "{function}");
        for trace in [right, trace(&function, &replay(StopPoint::Whole))] {
            assert_eq!(trace.outcome(), &Outcome::Finished, "{function}");
            for step in trace.steps() {
                let text = step.narration().text;
                assert!(
                    text.ends_with('.') && !text.contains("  ") && !text.contains("<no result>"),
                    "{text}"
                );
                assert!(
                    step.reason.kind() == "input"
                        || Pass::Funclets.phases().contains(&step.phase())
                );
                if kinds.insert((step.reason.kind(), function.name().to_string())) {
                    assert!(
                        step.facts()
                            .marks
                            .iter()
                            .all(|it| it.subject.block(&step.function).is_some()),
                        "{text}"
                    );
                }
            }
        }
    }
    let kinds = BTreeSet::from_iter(kinds.into_iter().map(|(kind, _)| kind));
    assert!(kinds.len() >= 25, "only {kinds:?}");
}

#[test]
fn results_are_sound_where_opt_fails() {
    let functions = bodies(include_str!("faults.ll"));
    for (function, stop) in functions.iter().flat_map(|it| StopPoint::ALL.map(|stop| (it, stop))) {
        let trace = trace(function, &stop.options());
        assert_eq!(trace.outcome(), &Outcome::Finished);
        assert_eq!(errors(trace.output()), Vec::<String>::new(), "{}", trace.output());
        assert!(has_one_color_per_block(trace.output()), "{}", trace.output());
    }
    assert_eq!(of_kind(&trace(&functions[0], &Options::default()), "keep-catchret").len(), 1);
}

#[test]
fn says_why_it_does_not_apply() {
    let reason = |personality: &str, body: &str| {
        let function = &bodies(&format!("define void @f() {personality} {{\n{body}\n}}"))[0];
        let trace = trace(function, &Options::default());
        assert!(matches!(trace.outcome(), Outcome::NotApplicable(_)) && !trace.changes_ir());
        trace.outcome().to_string()
    };
    let landing = "invoke void @g() to label %a unwind label %b\na:\nret void\nb:\nlandingpad i8 cleanup\nret void";
    assert!(reason("", "ret void").contains("no personality"));
    assert!(reason("", landing).contains("has pads but no personality"));
    assert!(reason("personality ptr @__gxx_personality_v0", landing).contains("landing pads"));
    assert!(
        reason("personality ptr @__CxxFrameHandler4", "ret void").contains("@__CxxFrameHandler4")
    );
}

#[test]
fn the_forecast_counts_what_will_happen() {
    let counts = |function: &Function| {
        let forecast = Forecast::of(function);
        [forecast.clones, forecast.demotions, forecast.deleted_calls]
    };
    for function in samples::NAMES.map(sample) {
        let trace = trace(&function, &Options::default());
        let steps =
            ["clone-block", "erase-phi", "remove-implausible"].map(|it| of_kind(&trace, it).len());
        assert_eq!(counts(&function), steps, "@{}", function.name());
    }
    assert!(
        Forecast::of(&sample("two-catchrets")).score()
            > Forecast::of(&sample("try-states")).score()
    );
}
