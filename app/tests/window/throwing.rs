use cfgscope_annotations::Subject;
use eframe::egui::Key;

use super::Window;
use crate::state::Navigate;

/// The kinds of the steps that unwind.
fn unwinding(window: &Window) -> Vec<&'static str> {
    let steps = window.drawn().request.prepared.trace().unwrap().steps();
    steps.iter().filter(|it| it.phase().0 == "unwind").map(|it| it.reason.kind()).collect()
}

#[test]
fn the_walk_follows_the_chosen_type_and_the_picked_call() {
    let mut window = Window::on_sample("try-states.ll");
    window.click("Throw");
    assert_eq!(unwinding(&window), ["cleanup", "may-catch", "catch"]);
    window.assert_shows("What runs");
    window.fill("Type, such as Timeout", "int");
    window.press(Key::Enter);
    assert_eq!(unwinding(&window), ["cleanup", "catch"]);

    let function = window.drawn().request.prepared.trace().unwrap().input();
    let handler = function.block(function.block_named("catch4").unwrap());
    let call = Subject::Value(handler.terminator().unwrap().id);
    window.send(Navigate::Select(Some(call.into())));
    assert_eq!(unwinding(&window), ["cleanup", "caller"]);
}
