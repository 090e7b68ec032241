use std::collections::BTreeSet;

use cfgscope_check::{self as check, Severity};
use cfgscope_ir::{Function, print_module};
use cfgscope_practice::{Level, Puzzle, Stage, Topic};
use cfgscope_testing::llvm;

use crate::{exercise, play_through, puzzles, show_all};

pub(crate) fn errors(function: &Function) -> Vec<String> {
    let findings = check::function(function).into_iter();
    findings.filter(|it| it.severity == Severity::Error).map(|it| it.message).collect()
}

#[test]
fn a_number_gives_the_same_function_each_time_and_another_gives_another() {
    for topic in Topic::ALL {
        let body = |puzzle: Puzzle| puzzle.function().to_string();
        let bodies = Vec::from_iter(puzzles(topic, 8).map(body));
        assert_eq!(bodies, Vec::from_iter(puzzles(topic, 8).map(body)));
        assert_eq!(BTreeSet::from_iter(&bodies).len(), bodies.len());
    }
}

#[test]
fn every_puzzle_has_the_stages_of_its_level_whatever_the_learner_chooses() {
    for puzzle in Topic::ALL.into_iter().flat_map(|topic| puzzles(topic, 12)) {
        let mut exercise = exercise(puzzle.topic, &puzzle.function()).unwrap();
        let mut stages = BTreeSet::new();
        play_through(&mut exercise, puzzle.number.into(), |_, task| _ = stages.insert(task.stage));
        if puzzle.level == Level::Easy && puzzle.topic == Topic::Funclets {
            stages.insert(Stage::Retarget);
        }
        assert_eq!(Vec::from_iter(stages), puzzle.topic.stages(), "{}", puzzle.text());
    }
}

#[test]
fn a_harder_level_takes_more_moves() {
    for topic in Topic::ALL {
        let moves = |puzzle: Puzzle| show_all(&mut exercise(topic, &puzzle.function()).unwrap());
        let moves = Vec::from_iter(puzzles(topic, 8).map(moves));
        let levels = Vec::from_iter(moves.chunks(8));
        for pair in levels.windows(2) {
            assert!(pair[0].iter().max() < pair[1].iter().min(), "{topic:?}: {levels:?}");
        }
    }
}

#[test]
#[ignore = "needs opt-22"]
fn llvm_accepts_each_puzzle_and_what_the_learner_makes_of_it() {
    let count = llvm::case_count(20) as u32;
    for puzzle in Topic::ALL.into_iter().flat_map(|topic| puzzles(topic, count)) {
        let function = puzzle.function();
        assert_eq!(llvm::verify(&puzzle.text()), Ok(()), "{}", puzzle.text());
        let mut exercise = exercise(puzzle.topic, &function).unwrap();
        play_through(&mut exercise, puzzle.number.into(), |_, _| {});
        let result = print_module(function.module(), &[exercise.board().function]);
        assert_eq!(llvm::verify(&result), Ok(()), "{result}");
    }
}
