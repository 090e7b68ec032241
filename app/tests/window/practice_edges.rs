//! The arrows of an exercise can be followed, however its nodes are shuffled.

use cfgscope_diagram::{Picture, Theme};
use cfgscope_practice::{Exercise, Level, Puzzle, Status, Topic};
use cfgscope_trace::Progress;
use kurbo::{Rect, Shape, Size};

use crate::view::BoardView;

/// That of a small window, and one so low that the picture is packed.
const ROOMS: [Size; 2] = [Size::new(930.0, 630.0), Size::new(1400.0, 260.0)];

#[track_caller]
fn assert_untangled(picture: &Picture, puzzle: Puzzle) {
    let edges = picture.diagram().edges.iter().zip(&picture.layout.edges);
    let stretches = edges.flat_map(|(edge, route)| {
        let lines = route.path.segments().filter_map(|it| it.as_line());
        lines.map(|line| (edge.to, line.bounding_box().inflate(1.0, 1.0)))
    });
    let stretches: Vec<(usize, Rect)> = stretches.collect();
    for (to, first) in &stretches {
        for (_, second) in stretches.iter().filter(|it| it.0 < *to) {
            let shared = first.intersect(*second);
            // Lines that cross share a square of 2 by 2.
            let is_shared = shared.area() > 0.0 && shared.size().max_side() > 2.01;
            assert!(!is_shared, "{puzzle:?} in {:?}: {first:?} on {second:?}", picture.bounds());
        }
    }
}

#[test]
fn edges_to_different_blocks_share_no_stretch_of_line() {
    let count = std::env::var("CFGSCOPE_CASES").map_or(10, |count| count.parse().unwrap());
    let numbers = (1..=count).chain([34014, 66383]);
    for (number, level) in numbers.flat_map(|it| Level::ALL.map(|level| (it, level))) {
        let puzzle = Puzzle { topic: Topic::Structurize, level, number };
        let mut exercise =
            Exercise::new(puzzle.topic, &puzzle.function(), &Progress::default()).unwrap();
        let check = |exercise: &Exercise| {
            let view = BoardView {
                board: exercise.board(),
                history: None,
                funclets: [].into(),
                marks: Vec::new(),
                is_about_phis: false,
                position: 0,
            };
            for room in ROOMS {
                assert_untangled(&view.picture(Theme::Dark, room.into()), puzzle);
            }
        };
        // Each region at its start, and with its back edges marked.
        while !matches!(exercise.status(), Status::Over(_)) {
            check(&exercise);
            while exercise.show().is_some() {}
            check(&exercise);
            exercise.go_on();
        }
    }
}
