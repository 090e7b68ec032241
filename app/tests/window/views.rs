use cfgscope_check::Code;
use cfgscope_passes::{Options, Overlay, Pass};
use cfgscope_trace::Outcome;
use eframe::egui::{Key, Popup};

use super::{Window, sample};
use crate::samples;
use crate::state::{Message, Navigate, OpenRequest, SessionMessage, Split};
use crate::view::Mode;
use crate::view::tabs::{PassTab, SymbolsTab};

#[test]
fn every_sample_opens_and_reaches_its_last_step() {
    let mut window = Window::new(None, &[]);
    for (index, sample) in samples::ALL.iter().enumerate() {
        window.send(Message::Open(OpenRequest::Sample(index)));
        window.press(Key::End);
        assert_eq!(window.notice(), "", "{}", sample.name);
        assert!(window.titles().len() > 1, "{}", sample.name);
        let outcome = window.drawn().request.prepared.trace().map(|trace| trace.outcome());
        assert!(outcome.is_none_or(|outcome| *outcome == Outcome::Finished), "{}", sample.name);
    }
}

#[test]
fn every_sample_file_is_on_the_start_page() {
    for entry in std::fs::read_dir(sample("")).unwrap().map(Result::unwrap) {
        if entry.path().extension().is_some_and(|extension| extension == "ll") {
            let stem = entry.path().file_stem().unwrap().to_owned();
            let has_it = |it: &samples::Sample| {
                stem == it.name || it.before.is_some_and(|(name, _)| stem == name)
            };
            assert!(samples::ALL.iter().any(has_it), "{entry:?}");
        }
    }
}

#[test]
fn every_tab_and_split_draws_with_every_overlay_on() {
    let mut window = Window::on_sample("phi-demotion.ll");
    let mut appearance = window.session().view.appearance.clone();
    appearance.overlays.extend(Overlay::ALL);
    window.send(SessionMessage::SetAppearance(appearance));
    for tab in ["Structurize", "Pointers", "Captures", "Symbols", "Compare", "Run", "Funclets"] {
        window.click(tab);
        window.press(Key::End);
        assert_eq!(
            (window.notice(), &window.drawn().request.prepared.mode),
            ("", &window.session().view.mode),
            "{tab}"
        );
    }
    for split in [Split::PreviousStep, Split::Input, Split::Result, Split::Plain] {
        window.send(SessionMessage::SetSplit(split));
        assert_eq!((window.notice(), window.drawn().panes.len()), ("", 2));
    }
}

#[test]
fn a_flow_block_says_what_it_stands_for() {
    let mut window = Window::on_sample("if-else-loop.ll");
    window.click("Structurize");
    window.press(Key::End);
    window.send(Navigate::Select(Some(window.block("Flow"))));
    window.assert_shows("o to %");
}

#[test]
fn two_files_are_compared_and_their_run_stops_where_they_part() {
    let mut window =
        Window::new(None, &[&sample("miscompile-before.ll"), &sample("miscompile-after.ll")]);
    assert_eq!(window.drawn().request.prepared.last_step(), 1);
    window.click("Behaviour");
    window.assert_shows("Verdict: differs");
    window.press(Key::Space);
    assert_eq!(window.drawn().panes.len(), 2);
    window.assert_shows("first step at which the two runs part");
}

#[test]
fn a_log_names_the_first_pass_with_a_finding() {
    let dump = |pass: &str, callee: &str, value: &str| {
        format!(
            "; *** IR Dump After {pass} on f ***\ndefine i32 @f() {{\ntop:\n  call void @{callee}()\n  ret i32 {value}\n}}\n"
        )
    };
    let log = [
        dump("FirstPass", "a", "0"),
        dump("GuiltyPass", "a", "%lost"),
        dump("LaterPass", "b", "%lost"),
    ]
    .concat();
    let mut window = Window::on_text(&log);
    window.press(Key::End);
    window.click("Go to the first pass with this");
    assert!(window.drawn().picture().diagram().caption.contains("GuiltyPass"));
}

#[test]
fn a_symbol_opens_its_graph() {
    let mut window = Window::on_sample("vtable-chain.ll");
    window.click("Symbols");
    window.press(Key::End);
    let (drawn, functions) = (window.drawn(), window.session().document.functions());
    let name_of = |item| {
        functions
            .iter()
            .find(|it| drawn.request.prepared.symbol(item).as_deref() == Some(it.name.as_str()))
    };
    let nodes = drawn.picture().diagram().nodes.iter();
    let (item, name) =
        nodes.rev().find_map(|node| Some((node.item, name_of(node.item)?.name.clone()))).unwrap();
    window.send(Navigate::Activate(item));
    assert!(!matches!(window.session().view.mode, Mode::Symbols(_)));
    assert_eq!(*window.drawn().function().unwrap().name(), name);
}

#[test]
fn escape_closes_a_menu_and_nothing_else() {
    let mut window = Window::on_sample("two-catchrets.ll");
    window.send(Navigate::Select(Some(window.block("join"))));
    for menu in ["Open ▾", "Overlays ▾"] {
        window.click(menu);
        assert!(Popup::is_any_open(&window.0.ctx));
        window.press(Key::Escape);
        assert!(!Popup::is_any_open(&window.0.ctx) && window.session().selection.is_some());
    }
}

#[test]
fn a_failure_goes_with_its_function() {
    let mut window =
        Window::on_text("define void @f() {\n  ret void\n}\ndefine void @g() {\n  ret void\n}\n");
    window.send(SessionMessage::SetMode(Mode::Symbols(SymbolsTab {
        calls_only: false,
        chosen: Some("zz".into()),
    })));
    assert!(window.notice().contains("no symbol"));
    window.click("g");
    assert_eq!(window.notice(), "");
}

#[test]
fn a_button_compares_src_with_tgt() {
    let mut window = Window::on_text(include_str!("../cli/pastes/src-tgt-one-file.ll"));
    window.click("Compare");
    window.click("Compare @src with @tgt");
    window.click("Behaviour");
    window.assert_shows("Verdict: differs");
}

#[test]
fn the_warning_about_a_switch_goes_once_it_is_lowered() {
    let mut window = Window::on_sample("switch-loop.ll");
    let tab = PassTab { pass: Pass::Structurize, options: Options::default() };
    window.send(SessionMessage::SetMode(Mode::Pass(tab)));
    let warns = |window: &Window, code| window.drawn().findings.iter().any(|it| it.code == code);
    assert!(warns(&window, Code::UnloweredSwitch));
    window.press(Key::ArrowRight);
    assert_eq!(window.step_kind(), "lower-switch");
    assert!(!warns(&window, Code::UnloweredSwitch) && warns(&window, Code::SeveralLoopExits));
    window.press(Key::End);
    assert!(window.drawn().findings.is_empty());
    window.press(Key::Home);
    assert!(warns(&window, Code::UnloweredSwitch));
}
