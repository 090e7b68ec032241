//! From a log to the pass that is to blame.

use egui_kittest::kittest::Queryable;

use super::Window;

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
