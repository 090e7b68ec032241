//! The built-in lessons and teachers' own, played in a window of 1280×720.

use std::fmt::Write;
use std::fs;
use std::sync::Arc;

use cfgscope_annotations::{Subject, Tone};
use cfgscope_diagram::Item;
use eframe::egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;

use super::{Window, fixture};
use crate::formats::lesson::{self, COURSE, Lesson};
use crate::state::{
    Grade, LessonMessage, LessonPlayer, Message, OpenRequest, State, Whereabouts, extent, is_drawn,
};
use crate::view::prose;

/// The least size of code on the screen, in pixels.
const LEGIBLE: f64 = 9.5;

impl Window {
    fn small(is_presenting: bool) -> Self {
        let mut window = Self::new(None, &[]);
        window.0.state_mut().state.settings.reduced_motion = true;
        window.0.set_size(vec2(1280.0, 720.0));
        window.start_at("ssa", 1);
        window.send(Message::SetPresenting { is_presenting });
        let zoom = window.0.ctx.zoom_factor();
        window.0.set_size(vec2(1280.0, 720.0) / zoom);
        window.settle();
        assert_eq!(zoom > 1.0, is_presenting);
        window
    }

    fn app(&self) -> &State {
        &self.0.state().state
    }

    fn playing(&self) -> &LessonPlayer {
        self.app().player.as_ref().unwrap_or_else(|| panic!("no lesson: {}", self.notice()))
    }

    fn start(&mut self, lesson: Lesson) {
        self.send(Message::Open(OpenRequest::Lesson(Arc::new(lesson))));
        assert_eq!(self.notice(), "");
    }

    fn start_at(&mut self, name: &str, page: usize) {
        let place = COURSE.iter().position(|entry| entry.name == name).unwrap();
        self.start((*self.app().lessons[place]).clone());
        self.send(LessonMessage::TurnTo(page - 1));
    }

    fn grade(&self) -> Option<Grade> {
        self.playing().grades[self.playing().page]
    }

    fn possible(&self, label: &str) -> Item {
        let all = &self.playing().played().possible_answers;
        all.iter().find(|it| it.1 == label).unwrap_or_else(|| panic!("{label} in {all:?}")).0
    }

    fn choose_by_keys(&mut self, item: Item) {
        for _ in 0..self.playing().choices.items().len() {
            if self.playing().choices.pointed() != Some(item) {
                self.0.key_press(Key::ArrowDown);
                self.0.step();
            }
        }
        self.press(Key::Enter);
    }

    /// What is wrong with the picture that goes with these words.
    fn faults_of(&self, words: &str, more: &[Item]) -> Vec<String> {
        let (drawn, mut faults) = (self.drawn(), Vec::new());
        let (prepared, step) = (&drawn.request.prepared, drawn.request.step);
        let named = prepared.mentions(step, words);
        faults.extend(named.absent.iter().map(|it| format!("{} does not exist", it.name)));
        let scale = f64::from(self.0.ctx.zoom_factor());
        for (index, pane) in drawn.panes.iter().enumerate() {
            let camera = &self.session().navigation.cameras[index];
            let (size, code) = (camera.size() * scale, 12.0 * camera.pose.zoom * scale);
            if code < LEGIBLE || size.width < 390.0 || size.height < 480.0 {
                faults.push(format!("pane {index} is {size:?}, and its code has {code:.1} pixels"));
            }
            for &item in named.items.iter().chain(more) {
                let place = extent(&pane.picture, item).filter(|_| is_drawn(&pane.picture, item));
                let is_seen = place.map(|it| camera.visible().inflate(1.0, 1.0).contains_rect(it));
                if !is_seen.unwrap_or(index != drawn.main) {
                    faults.push(format!(
                        "{} is not seen in pane {index}",
                        prepared.label(step, item)
                    ));
                }
            }
        }
        let words = words.to_lowercase();
        if words.contains("region") && drawn.picture().diagram().clusters.is_empty() {
            faults.push("it speaks of a region that has no box".into());
        }
        if words.contains("on the left") && drawn.panes.len() < 2 {
            faults.push("it speaks of two sides".into());
        }
        faults
    }

    fn assert_on_screen(&self, text: &str) {
        let screen = self.0.ctx.content_rect();
        let mut labels = self.0.query_all_by_label_contains(text);
        assert!(labels.any(|it| screen.contains_rect(it.rect())), "{text:?} is not on the screen");
    }

    /// Gives each wrong answer and then a right one. Gives what is wrong with the pictures.
    fn play_page(&mut self) -> Vec<String> {
        let (page, answers) = (self.playing().current().clone(), self.playing().answers().to_vec());
        let Some(question) = page.question else { return self.faults_of(&page.text, &[]) };
        let choices = self.playing().choices.items().to_vec();
        let in_picture = if answers.is_empty() { &[] } else { &choices[..] };
        let mut faults = self.faults_of(&format!("{}\n\n{}", page.text, question.ask), in_picture);
        self.assert_on_screen(&prose::plain_text(&question.ask));
        let is_right = |item: &Item| match item {
            Item::Node(index) if answers.is_empty() => question.choices[*index].right,
            _ => answers.contains(item),
        };
        let (right, wrong): (Vec<Item>, Vec<Item>) = choices.into_iter().partition(is_right);
        assert!(!wrong.is_empty(), "{} has no wrong answer", question.ask);
        let can_click = !answers.is_empty() && faults.is_empty();
        for (index, &item) in wrong.iter().enumerate() {
            if index == 0 && can_click {
                self.click_item(item)
            } else {
                self.choose_by_keys(item)
            }
            let played = self.playing().played();
            assert_eq!(
                (self.grade(), played.wrong_answers.last()),
                (Some(Grade::Wrong), Some(&item))
            );
            assert!(played.reply.len() > 20, "{}: {}", question.ask, played.reply);
            self.assert_on_screen("Not that one.");
            self.assert_shows(&prose::plain_text(&played.reply));
        }
        if can_click {
            self.click_item(right[0])
        } else {
            self.choose_by_keys(right[0])
        }
        assert_eq!(self.grade(), Some(Grade::Right), "{}", question.ask);
        self.assert_on_screen("Right.");
        let picture = self.drawn().picture();
        let answer =
            Vec::from_iter(answers.into_iter().take(1).filter(|it| picture.rect_of(*it).is_some()));
        let answered = self.faults_of(&question.explanation, &answer);
        faults.extend(answered.into_iter().map(|fault| format!("after the answer, {fault}")));
        faults
    }

    fn play_lesson(&mut self) -> Vec<String> {
        let (lesson, mut faults) = (self.playing().lesson.clone(), Vec::new());
        for page in 1..=lesson.pages.len() {
            assert_eq!((self.playing().page + 1, self.notice()), (page, ""));
            let place = format!("{}, page {page}", lesson.title);
            faults.extend(self.play_page().into_iter().map(|fault| format!("{place}: {fault}")));
            if page < lesson.pages.len() {
                self.press(Key::Enter);
            }
        }
        faults
    }
}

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
fn a_wrong_answer_is_told_what_the_trace_does_with_it() {
    let mut window = Window::small(false);
    for (lesson, page, answer, reason) in [
        ("colouring", 4, "%entry", "%entry has had its turn, at step 1"),
        ("cloning", 2, "%catch", "It belongs only to the `catch (int)` funclet"),
        ("cloning", 4, "%loop.for.entry → %halt", "has its turn later"),
        ("catchrets", 2, "%inner → %join", "returns to the `catch (...)` funclet %outer"),
        ("catchrets", 3, "%code: [ 1, %recovered ]", "%recovered now goes to %join.for.entry"),
        ("demotion", 2, "%retval.0", "in %cleanup, which has no pad"),
        ("vanishing-handler", 2, "call @can_retry", "has a bundle, which names %pad"),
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
