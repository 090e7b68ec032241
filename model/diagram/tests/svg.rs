//! The text of the exported SVG, for the smallest functions that show each part of it.

use std::sync::Arc;

use cfgscope_diagram::export;
use cfgscope_passes::Pass;
use cfgscope_scene::{Options, Scene};
use cfgscope_testing::functions::function;
use cfgscope_trace::Progress;

fn input(text: &str) -> String {
    let scene = Scene::new(Arc::new(cfgscope_analysis::input_trace(&function(text))));
    export::svg(&scene.picture(0, &Options::default()))
}

#[test]
fn branch_and_back_edge() {
    insta::assert_snapshot!(input(
        "define void @f(i1 %c) {
        entry: br label %loop
        loop: br i1 %c, label %loop, label %exit
        exit: ret void
        }"
    ));
}

#[test]
fn funclet() {
    insta::assert_snapshot!(input(
        "define void @f() personality ptr @__CxxFrameHandler3 {
        entry: invoke void @g() to label %done unwind label %cleanup
        cleanup: %pad = cleanuppad within none []
          cleanupret from %pad unwind to caller
        done: ret void
        }"
    ));
}

#[test]
fn step_of_a_pass() {
    let function = function(
        "define void @f(i1 %c) {
        entry: br i1 %c, label %yes, label %no
        yes: ret void
        no: ret void
        }",
    );
    let trace = Pass::Structurize.trace(&function, &Default::default(), &Progress::default());
    let step = trace.steps().iter().position(|step| step.changes_ir).expect("a change");
    let picture = Scene::new(Arc::new(trace)).picture(step, &Options::default());
    insta::assert_snapshot!(export::svg(&picture));
}
