//! The built-in lessons and teachers' own, played in a window of 1280×720.

use std::fmt::Write;
use std::fs;

use cfgscope_annotations::{Subject, Tone};
use cfgscope_diagram::Item;
use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::{Window, fixture};
use crate::formats::lesson::{self, COURSE, Lesson};
use crate::state::{Grade, LessonMessage, Whereabouts};

fn play_the_course(is_presenting: bool) {
    let (mut window, mut faults) = (Window::small(is_presenting), Vec::new());
    let lessons: Vec<Lesson> = lesson::built_in().collect::<Result<_, _>>().unwrap();
    for (place, lesson) in lessons.into_iter().enumerate() {
        assert!(lesson.pages.iter().any(|page| page.question.is_some()), "{}", lesson.title);
        window.start(lesson);
        let program = window.playing().played().resolved.program.clone();
        let program = program.unwrap_or_else(|| panic!("{} has no program", COURSE[place].name));
        let is_shown = |line: &str| window.0.query_all_by_label(line.trim()).next().is_some();
        assert!(program.as_str().lines().filter(|line| line.len() > 8).any(is_shown));
        assert!(!window.app().has_completed(place));
        faults.extend(window.play_lesson());
        assert!(window.app().has_completed(place));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_page_of_the_course_shows_what_it_names_and_takes_wrong_and_right_answers() {
    play_the_course(false);
}

#[test]
fn so_it_does_in_presentation_mode() {
    play_the_course(true);
}

/// Some of their words do not fit their pictures, which is not for the player to mend.
#[test]
fn the_lessons_of_version_1_are_as_legible_when_presented() {
    let (mut window, mut faults) = (Window::small(true), Vec::new());
    for file in fs::read_dir(fixture("lessons-1")).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        window.start(Lesson::parse("old.ron", &text).unwrap());
        faults.extend(window.play_lesson());
    }
    faults.retain(|fault| !fault.contains("does not exist") && !fault.contains("it speaks of"));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Sixty diamonds, then a block of a hundred instructions.
fn large_function() -> String {
    let mut text = "define i32 @f(i1 %c, i32 %x) {\nentry:\n br label %top0\n".to_owned();
    for n in 0..60 {
        let next = n + 1;
        write!(
            text,
            "top{n}:\n br i1 %c, label %a{n}, label %b{n}\na{n}:\n br label %end{n}\nb{n}:\n br label %end{n}\n\
             end{n}:\n %p{n} = phi i32 [ 1, %a{n} ], [ 2, %b{n} ]\n br label %top{next}\n"
        )
        .unwrap();
    }
    text += "top60:\n";
    (0..100).for_each(|n| writeln!(text, " %v{n} = add i32 %x, {n}").unwrap());
    text + " ret i32 %x\n}\n"
}

#[test]
fn a_teachers_long_pages_on_a_large_function_are_as_legible() {
    let long = "This is one of very many sentences. ".repeat(90);
    let answers = [
        r#"Block("a31")"#,
        r#"Edge(from: "top12", to: "b12")"#,
        r#"PhiEntry(phi: "%p40", from: "b40")"#,
        r#"Value("%v55")"#,
    ];
    let page = |answer| {
        format!(r#"Page(text: "{long}", question: Question(ask: "Which?", click: [{answer}])),"#)
    };
    let text = format!(
        r#"Lesson(version: 2, title: "T", ir: Text("{}"), pages: [Page(text: "See %p20. {long}"), {}])"#,
        large_function(),
        answers.map(page).concat(),
    );
    for is_presenting in [false, true] {
        let mut window = Window::small(is_presenting);
        window.start(Lesson::parse("mine.ron", &text).unwrap());
        assert_eq!(window.play_lesson(), [""; 0]);
        window.start(
            Lesson::parse("old.ron", &fs::read_to_string(fixture("lesson-1.ron")).unwrap())
                .unwrap(),
        );
        assert_eq!(window.play_lesson(), [""; 0]);
        assert!(window.app().settings.completed_lessons.is_empty());
    }
}

#[test]
fn the_arrows_scroll_a_long_page() {
    let text = format!(
        r#"Lesson(version: 2, title: "T", ir: Sample("collatz"), pages: [Page(text: "First.{}")])"#,
        r"\n\nMore.".repeat(40)
    );
    let mut window = Window::small(false);
    window.start(Lesson::parse("mine.ron", &text).unwrap());
    let top = window.0.get_by_label("First.").rect().top();
    window.press(Key::ArrowDown);
    window.settle();
    assert!(window.0.get_by_label("First.").rect().top() < top - 30.0);
}

#[test]
fn a_wrong_answer_is_told_what_the_trace_does_with_it() {
    let mut window = Window::small(false);
    for (lesson, page, answer, reason) in [
        ("colouring", 4, "%entry", "%entry has had its turn, at step 1"),
        ("cloning", 2, "%catch", "It belongs only to the `catch (int)` funclet"),
        ("cloning", 2, "%entry", "Only a block that funclets share is cloned"),
        ("cloning", 4, "%loop.for.entry → %halt", "has its turn later"),
        ("catchrets", 2, "%inner → %join", "returns to the `catch (...)` funclet %outer"),
        ("catchrets", 3, "%code: [ 1, %recovered ]", "%recovered now goes to %join.for.entry"),
        ("demotion", 2, "%retval.0", "in %cleanup, which has no pad"),
        ("vanishing-handler", 2, "call @can_retry", "names %pad. Its block belongs only to"),
        ("throwing", 2, "%entry", "The search never asks %entry"),
        ("throwing", 3, "%ehcleanup8", "only the cleanups that lie before the chosen handler"),
        ("structurizing", 4, "%while.cond", "not the part that is asked for"),
        ("structurizing", 2, "%if.then", "%if.then has its turn later"),
        ("captures", 2, "store to %block.captured1", "fills the literal's field for `bias`"),
    ] {
        window.start_at(lesson, page);
        window.click(answer);
        window.assert_shows(&reason.replace('`', ""));
        assert!(window.playing().open_question().is_some());
    }
}

#[test]
fn an_answer_is_not_in_focus_before_it_is_given() {
    let mut window = Window::small(false);
    let has_focus = |window: &Window| {
        let mut nodes = window.drawn().picture().diagram().nodes.iter();
        nodes.any(|node| node.tone == Some(Tone::Focus))
    };
    window.start_at("structurizing", 4);
    assert!(!has_focus(&window) && window.drawn().subjects.is_empty());
    window.click("Leave lesson");
    window.settle();
    assert!(has_focus(&window));
}

#[test]
fn a_click_on_an_operand_means_its_phi_and_one_on_another_sort_of_thing_is_no_try() {
    let mut window = Window::small(false);
    window.start_at("demotion", 2);
    window.click_item(window.block("catch"));
    assert_eq!(window.grade(), None);
    window.assert_shows("The answer is an instruction");
    let Item::Subject(Subject::Value(phi)) = window.possible("%stage.0") else { unreachable!() };
    let from = window.drawn().function().unwrap().entry().unwrap();
    window.click_item(Subject::PhiEntry { phi, from }.into());
    assert_eq!(window.grade(), Some(Grade::Right));
}

#[test]
fn only_the_answer_is_marked_and_its_colours_are_those_of_its_step() {
    let text = r#"Lesson(version: 1, title: "T", ir: Sample("two-catchrets"), pages: [Page(text: "", show: Funclets,
        question: Question(ask: "?", about: First(phase: "colour", block: "join"), answer: Block))])"#;
    let mut window = Window::small(false);
    window.start(Lesson::parse("mine.ron", text).unwrap());
    window.press_with(Modifiers::SHIFT, Key::Enter);
    assert_eq!(window.grade(), Some(Grade::Passed));
    let nodes = window.drawn().picture().diagram().nodes.iter();
    let marked = nodes.filter(|node| node.tone.is_some_and(|tone| tone >= Tone::Evidence));
    assert_eq!(Vec::from_iter(marked.map(|node| node.title.as_str())), ["join"]);
    let colours = &window.drawn().details.as_ref().unwrap().tables[0];
    assert!(matches!(&colours.rows[..], [row] if row.cells[0].contains("%outer")), "{colours:?}");
}

#[test]
fn a_page_that_names_what_its_step_lacks_says_which_step_has_it() {
    let text = r#"Lesson(version: 1, title: "T", ir: Sample("two-catchrets"),
        pages: [Page(text: "%code.for.entry is empty, and %imagined is not.", show: CatchretBug, at: End)])"#;
    let mut window = Window::small(false);
    window.start(Lesson::parse("mine.ron", text).unwrap());
    window.assert_shows("This step has no %code.for.entry. Step 16 has it.");
    assert!(window.0.query_by_label_contains("has no %imagined").is_none());
}

#[test]
fn both_sides_of_a_replay_show_their_numbers() {
    let mut window = Window::small(false);
    window.start_at("back-edges", 2);
    let number = |pane: usize, name: &str| {
        let nodes = &window.drawn().panes[pane].picture.diagram().nodes;
        let node = nodes.iter().find(|node| node.title == name).unwrap();
        node.chips
            .iter()
            .find_map(|chip| chip.text.strip_prefix('#')?.parse::<usize>().ok())
            .unwrap()
    };
    assert!(number(0, "wait") > number(0, "send") && number(1, "wait") < number(1, "send"));
}

#[test]
fn a_lesson_waits_while_its_ir_is_edited() {
    let mut window = Window::small(false);
    window.start_at("vanishing-handler", 5);
    assert!(!window.drawn().findings.is_empty());
    window.click("IR text");
    window.click("Edit");
    let text = &window.session().editing.editor.as_ref().unwrap().text;
    let mended = text.replace("@log(i32 1)", "@log(i32 1) [ \"funclet\"(token %pad) ]");
    window.fill("IR editor", &mended);
    window.assert_on_screen("the lesson waits");
    assert!(window.drawn().findings.is_empty());

    window.click("Previous");
    window.click("Keep editing");
    assert!(window.app().has_unsaved_edits() && window.playing().page == 4);
    window.click("Previous");
    window.click("Discard edits");
    assert_eq!(window.playing().whereabouts(window.session()), Whereabouts::OnPage);
    assert_eq!(window.playing().page, 3);
}

#[test]
fn a_question_waits_while_another_step_is_shown() {
    let mut window = Window::small(false);
    window.start_at("catchrets", 2);
    window.press(Key::Home);
    window.click_item(window.block("join"));
    assert_eq!((window.grade(), window.session().selection), (None, Some(window.block("join"))));
    window.click("Back to the page");
    window.click("%recovered → %join");
    assert_eq!(window.grade(), Some(Grade::Right));
}

#[test]
fn the_start_page_shows_what_was_completed_in_any_window_or_earlier_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.ron");
    fs::copy(fixture("settings-1.ron"), &path).unwrap();
    let [mut first, mut second] = [(); 2].map(|()| Window::new(Some(path.clone()), &[]));
    first.click("Start the course");
    first.play_lesson();
    second.start_at("demotion", 5);
    assert!(second.app().settings.completed_lessons.is_empty(), "its question was skipped");
    second.click("Open question");
    second.click("Show me");
    second.send(LessonMessage::TurnTo(4));

    let mut later = Window::new(Some(path.clone()), &[]);
    assert!(later.app().settings.completed_lessons.iter().eq(["demotion", "ssa"]));
    later.assert_shows("1. Blocks, SSA and PHIs, completed");
    later.assert_shows("Go on with lesson 2");
    later.click("Clear progress");
    later.click("Mark every lesson as not completed");
    Window::new(Some(path), &[]).assert_shows("Start the course");
}
