use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::measure::READABLE_SCALE;
use cfgscope_diagram::{Ink, Item, Picture};
use cfgscope_ir::Edge;
use cfgscope_passes::Pass;
use cfgscope_practice::{Brush, Level, Move, Puzzle, RemarkKind, Stage, Status, Topic};
use eframe::egui::{Key, Modifiers, vec2};

use super::Window;
use crate::state::{Attempt, Practice, PracticeMessage, Turn};
use crate::view::{BoardView, Mode};

impl Window {
    fn at_720p(mut self) -> Self {
        self.0.set_size(vec2(1280.0, 720.0));
        self.0.state_mut().state.settings.reduced_motion = true;
        self.settle();
        self
    }

    fn practice(&self) -> &Practice {
        self.0.state().state.practice.as_ref().unwrap_or_else(|| panic!("{}", self.notice()))
    }

    fn attempt(&self) -> &Attempt {
        &self.practice().attempt
    }

    fn board_picture(&self) -> Arc<Picture> {
        self.practice().canvas.picture.clone().expect("there is a picture")
    }

    fn board_block(&self, block: &str) -> Subject {
        self.attempt().view.board.function.block_named(block).expect(block).into()
    }

    fn pick_on_board(&mut self, subject: Subject) -> RemarkKind {
        self.click_in(&self.board_picture(), self.practice().canvas.camera.pose, subject.into());
        self.attempt().remark.as_ref().expect("the click is judged").kind
    }

    fn make_move(&mut self, Move { subject, brush }: Move) -> RemarkKind {
        if let Some(brush) = brush.filter(|it| Some(*it) != self.attempt().brush) {
            let mut rows = self.attempt().view.funclets.iter();
            let row = rows.find(|row| Brush::Funclet(row.head) == brush);
            let name = row.map_or("New colour".into(), |row| BoardView::chip(row).text);
            self.click(&format!("Take {name}"));
        }
        self.pick_on_board(subject)
    }

    /// Clicks to the end, always on the right move that the pass would make last.
    fn click_through(&mut self) {
        loop {
            match &self.attempt().status {
                Status::Asked(_) => {
                    self.assert_board_legible();
                    let right = *self.attempt().exercise.right_moves().last().unwrap();
                    assert_eq!(self.make_move(right), RemarkKind::Right, "{right:?}");
                }
                Status::Paused(_) => self.click("Continue"),
                Status::Over(_) => return,
            }
        }
    }

    /// Each choice has a node, an edge or a line of its own, in sight and large enough to read.
    #[track_caller]
    fn assert_board_legible(&self) {
        let (picture, camera) = (self.board_picture(), &self.practice().canvas.camera);
        let case = (self.practice().source.puzzle(), self.attempt().stage());
        let zoom = camera.pose.zoom * f64::from(self.0.ctx.zoom_factor());
        assert!(zoom >= READABLE_SCALE, "{case:?}: {zoom}");
        let (nodes, edges) = (&picture.diagram().nodes, &picture.diagram().edges);
        let lines = nodes.iter().flat_map(|node| node.body.lines()).filter_map(|line| line.item);
        let items = nodes.iter().map(|it| it.item).chain(edges.iter().map(|it| it.item));
        let drawn = Vec::from_iter(items.chain(lines));
        for item in self.attempt().choices.items() {
            let is_in_sight = || camera.visible().contains_rect(picture.rect_of(*item).unwrap());
            assert!(drawn.contains(item) && is_in_sight(), "{case:?}: {item:?}");
        }
    }

    fn colored_blocks(&self) -> Vec<String> {
        let picture = self.board_picture();
        let nodes = picture.diagram().nodes.iter();
        let colored = nodes.filter(|node| !node.families.is_empty() || !node.chips.is_empty());
        colored.map(|node| node.title.to_string()).collect()
    }
}

#[test]
fn funclets_are_prepared_by_hand_on_the_open_function() {
    let mut window = Window::on_sample("two-catchrets.ll").at_720p();
    window.click("Do it yourself");
    assert_eq!(window.colored_blocks(), ["entry"]);
    let is_tinted = |ink| matches!(ink, Ink::Family(_));
    let picture = window.board_picture();
    assert!(!picture.diagram().edges.iter().any(|it| is_tinted(it.ink.unwrap_or(it.kind.ink))));
    assert!(picture.diagram().nodes.iter().all(|node| node.hints.chips.len() == 1));

    assert_eq!(window.pick_on_board(window.board_block("outer")), RemarkKind::Wrong);
    window.assert_shows("%outer starts with a catchpad.");
    assert_eq!(window.pick_on_board(window.board_block("done")), RemarkKind::Right);
    assert_eq!(window.colored_blocks(), ["entry", "done"]);
    window.assert_shows("1 of 8");

    window.click_through();
    assert!(window.colored_blocks().contains(&"join.for.outer".to_owned()));
    window.assert_shows("12 right · 1 mistake · 0 shown");
    window.click("Watch the pass do it");
    assert!(window.0.state().state.practice.is_none());
    assert_eq!(window.session().view.mode, Mode::of_pass(Pass::Funclets));
}

#[test]
fn a_hard_puzzle_of_each_pass_is_solved_by_clicks() {
    let mut window = Window::new(None, &[]).at_720p();
    for topic in Topic::ALL {
        window.send(PracticeMessage::Solve(Puzzle { topic, level: Level::Hard, number: 3 }));
        window.click_through();
        window.assert_shows("Done, with no mistake");
    }
    assert!(window.colored_blocks().contains(&"Flow".to_owned()));
    window.click("Watch the pass do it");
    assert_eq!(window.session().view.mode, Mode::of_pass(Pass::Structurize));
}

#[test]
fn an_edge_looks_like_a_back_edge_only_once_it_is_marked() {
    let mut window = Window::new(None, &[]).at_720p();
    let puzzle = Puzzle { topic: Topic::Structurize, level: Level::Easy, number: 1 };
    window.send(PracticeMessage::Solve(puzzle));
    window.click("Skip stage");
    let picture = window.board_picture();
    assert!(picture.layout.edges.iter().all(|route| !route.is_back));
    let right = window.attempt().exercise.right_moves()[0].subject;
    let top = |node: usize| picture.layout.nodes[node].y0;
    let mut upward = picture.diagram().edges.iter().filter(|it| top(it.to) < top(it.from));
    let misleading = upward.find(|edge| edge.item != right.into()).expect("one that runs forwards");
    assert_eq!(window.pick_on_board(misleading.item.subject().unwrap()), RemarkKind::Wrong);
    window.assert_shows("leads to a later node");
    assert_eq!(window.pick_on_board(right), RemarkKind::Right);
    assert_eq!(window.board_picture().layout.edges.iter().filter(|route| route.is_back).count(), 1);
}

#[test]
fn the_keyboard_is_enough() {
    let mut window = Window::new(None, &[]).at_720p();
    window.click("Funclet preparation: Easy");
    let puzzle = window.practice().source.puzzle().unwrap();
    window.press(Key::H);
    window.assert_shows("Follow the edges that leave %entry.");
    window.press_with(Modifiers::SHIFT, Key::Enter);
    while let Some(&right) = window.attempt().exercise.right_moves().first() {
        while window.attempt().brush != right.brush {
            window.press(Key::ArrowRight);
        }
        while window.attempt().choices.pointed() != Some(right.subject.into()) {
            window.press(Key::ArrowDown);
        }
        window.press(Key::Enter);
        assert_eq!(window.attempt().remark.as_ref().unwrap().kind, RemarkKind::Right);
    }
    window.assert_shows("0 mistakes · 1 shown");

    window.press(Key::R);
    assert_eq!(
        (window.practice().source.puzzle(), window.colored_blocks().len()),
        (Some(puzzle), 1)
    );
    window.press(Key::A);
    assert_ne!(window.practice().source.puzzle(), Some(puzzle));
    window.click("Leave practice");
    window.assert_shows("Open a file");
}

#[test]
fn a_click_on_the_block_of_a_catchret_means_that_catchret() {
    let mut window = Window::on_sample("two-catchrets.ll").at_720p();
    window.click("Do it yourself");
    (0..2).for_each(|_| window.click("Skip stage"));
    assert_eq!(window.attempt().stage(), Some(Stage::Retarget));
    assert_eq!(window.pick_on_board(window.board_block("entry")), RemarkKind::Idle);
    let recovered = window.board_block("recovered");
    assert_eq!(window.pick_on_board(recovered), RemarkKind::Right);
    let from = recovered.block(&window.attempt().view.board.function).unwrap();
    let ends = window.board_picture().ends_of(Item::Subject(Edge { from, slot: 0 }.into()));
    assert_eq!(ends, Some([recovered, window.board_block("join.for.entry")].map(Item::from)));
}

#[test]
fn every_choice_of_a_puzzle_can_be_read_in_a_small_window() {
    let count = std::env::var("CFGSCOPE_CASES").map_or(3, |count| count.parse().unwrap());
    let mut window = Window::new(None, &[]).at_720p();
    for (topic, level) in Topic::ALL.into_iter().flat_map(|it| Level::ALL.map(|level| (it, level)))
    {
        for number in 1..=count {
            window.send(PracticeMessage::Solve(Puzzle { topic, level, number }));
            while !matches!(window.attempt().status, Status::Over(_)) {
                window.assert_board_legible();
                let is_asked = window.attempt().stage().is_some();
                window.send(if is_asked { Turn::ShowStage } else { Turn::GoOn });
            }
        }
    }
}

#[test]
fn a_large_function_stays_legible_and_the_camera_follows_the_keys() {
    let chain = String::from_iter((0..60).map(|it| format!("b{it}:\n br label %b{}\n", it + 1)));
    let text = format!(
        "declare void @g()\ndeclare i32 @__CxxFrameHandler3(...)\n\
         define void @f() personality ptr @__CxxFrameHandler3 {{\n\
         invoke void @g() to label %b0 unwind label %pad\n\
         pad:\n %p = cleanuppad within none []\n cleanupret from %p unwind to caller\n\
         {chain}b60:\n ret void\n}}"
    );
    let mut window = Window::on_text(&text).at_720p();
    window.click("Do it yourself");
    window.press(Key::ArrowUp);
    let (camera, last) = (&window.practice().canvas.camera, window.board_block("b60").into());
    assert!(camera.pose.zoom >= READABLE_SCALE);
    assert!(camera.visible().contains_rect(window.board_picture().rect_of(last).unwrap()));
}

#[test]
fn a_function_with_nothing_to_practise_says_so_and_stays_open() {
    let mut window = Window::on_text("define void @f() {\n ret void\n}");
    for topic in Topic::ALL {
        window.send(PracticeMessage::Begin(topic));
        window.assert_shows("There is nothing to practise here");
        assert!(window.0.state().state.practice.is_none());
        window.click("Dismiss");
    }
}

#[test]
fn a_puzzle_comes_back_by_its_number_and_stays_whole_when_presented() {
    let mut window = Window::new(None, &[]).at_720p();
    window.click("Funclet preparation: Hard");
    window.fill("Number", "7");
    window.press(Key::Enter);
    let puzzle = Puzzle { topic: Topic::Funclets, level: Level::Hard, number: 7 };
    assert_eq!(window.practice().source.puzzle(), Some(puzzle));
    assert_eq!(window.attempt().view.board.function.to_string(), puzzle.function().to_string());
    window.press(Key::P);
    window.assert_board_legible();
}
