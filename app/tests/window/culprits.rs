//! From a log to the pass that is to blame.

use egui_kittest::kittest::Queryable;

use super::Window;
use crate::state::Message;

const PLANTED: &str = include_str!("../planted-in-simplifycfg.txt");

fn narration(window: &Window) -> String {
    let request = &window.drawn().request;
    request.prepared.trace().unwrap().step(request.step).narration().text
}

#[test]
fn the_list_of_passes_leads_to_the_culprit_and_its_run() {
    let mut window = Window::on_text(PLANTED);
    window.click("3. InstCombinePass");
    assert_eq!(window.session().view.step, 3);
    assert_eq!(window.session().analyses.culprits.passes[1].size, [0, 2, 2]);

    window.click("Find the culprit");
    assert_eq!(window.session().view.step, 2);
    window.assert_shows("2. SimplifyCFGPass, behaviour starts here");
    window.fill("Filter passes", "behaviour");
    assert!(window.0.query_by_label("3. InstCombinePass").is_none());

    window.click("Show the run");
    window.assert_shows("SimplifyCFGPass is to blame");
    assert!(window.drawn().request.prepared.rival.is_some());
}

#[test]
fn any_two_steps_can_be_compared() {
    let mut window = Window::on_text(PLANTED);
    window.click("1. InstSimplifyPass");
    window.click("Compare…");
    assert_eq!(window.session().view.step, 3);
    assert!(narration(&window).contains("all the changes since step 1"));
    assert!(narration(&window).contains("2 blocks removed"), "{}", narration(&window));

    window.click("Stop comparing");
    assert_eq!(window.session().view.step, 3);
    assert!(!narration(&window).contains("block"), "{}", narration(&window));
}

const CLEANUP: &str = "\
define void @f(i32 %n) personality ptr @__CxxFrameHandler3 {
entry:
  %twice = mul i32 %n, 2
  invoke void @work(i32 %twice) to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @close() [ \"funclet\"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}
";

const DECLARATIONS: &str =
    "declare i32 @__CxxFrameHandler3(...)\ndeclare void @work(i32)\ndeclare void @close()\n";

/// Goes from the only finding's card to the files of its report.
fn report(window: &mut Window) -> [String; 2] {
    let folder = tempfile::tempdir().unwrap();
    window.click("Reduce, test and report…");
    window.fill("File path", &folder.path().join("a bug.md").display().to_string());
    window.click("Save report");
    ["a bug.md", "a bug.md.svg"].map(|it| std::fs::read_to_string(folder.path().join(it)).unwrap())
}

#[test]
fn a_finding_s_card_leads_to_a_bug_report() {
    let faulty = CLEANUP.replace(" [ \"funclet\"(token %pad) ]", "");
    let mut window = Window::on_text(&format!(
        "*** IR Dump At Start ***\n; ModuleID = 'm'\n{CLEANUP}{DECLARATIONS}\
         *** IR Dump After GVNPass on f ***\n{faulty}"
    ));
    window.click("1. GVNPass, missing-bundle starts here");
    window.assert_shows("GVNPass is to blame");
    let [text, picture] = report(&mut window);
    assert!(text.starts_with("# `GVNPass` causes `missing-bundle` in `f`"), "{text}");
    assert!(text.contains("```llvm\n; RUN: ") && text.contains("(a%20bug.md.svg)"), "{text}");
    assert!(text.contains("cleanuppad") && !text.contains("mul i32"), "{text}");
    assert!(picture.contains("missing-bundle"));
}

#[test]
#[ignore = "needs opt-22"]
fn the_report_on_a_pipeline_has_a_test_of_that_pipeline() {
    let mut window = Window::on_text(&format!(
        "target triple = \"x86_64-pc-windows-msvc\"\n{CLEANUP}{DECLARATIONS}"
    ));
    let tools = &mut window.0.state_mut().state.settings.tools;
    tools.opt = Some("opt-22".into());
    tools.opt_flags = "-sanitizer-coverage-level=3 -sanitizer-coverage-trace-pc-guard".into();
    window.send(Message::RunPipeline("sancov-module".into()));
    window.click("Find the culprit");
    let [text, picture] = report(&mut window);
    assert!(
        text.contains("RUN: opt -S -passes=sancov-module -sanitizer-coverage-level=3"),
        "{text}"
    );
    assert!(picture.contains("After SanitizerCoveragePass") && picture.contains("missing-bundle"));
}
