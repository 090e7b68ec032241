use cfgscope_annotations::Subject;
use cfgscope_interpreter::{Verdict, behaviour};
use cfgscope_ir::{Edge, Function};
use cfgscope_passes::structurize::is_structured;
use cfgscope_passes::{Options, Pass};
use cfgscope_practice::{Exercise, Level, Move, Puzzle, RemarkKind, Stage, Status, Topic};
use cfgscope_testing::functions::function;
use cfgscope_testing::{cfg, llvm};
use cfgscope_trace::Progress;

use crate::{block, exercise, play_through, puzzles, show_all, try_all_wrong_moves};

const LOOP: &str = "declare i1 @ask()
define void @f() {
entry:
  br label %head
head:
  %c = call i1 @ask()
  br i1 %c, label %left, label %right
left:
  %d = call i1 @ask()
  br i1 %d, label %latch, label %done
right:
  br label %latch
latch:
  br label %head
done:
  ret void
}";

fn by_the_pass(function: &Function) -> String {
    Pass::Structurize
        .trace(function, &Options::default(), &Progress::default())
        .output()
        .to_string()
}

fn inputs(random: u64) -> impl Iterator<Item = (u64, Function)> {
    let random = (0..llvm::case_count(random)).map(|seed| (seed, function(&cfg::module(seed))));
    random.chain(puzzles(Topic::Structurize, 6).map(|it| (it.number.into(), it.function())))
}

#[test]
fn any_right_order_gives_a_structured_function_that_does_the_same() {
    let mut others = 0;
    for (seed, input) in inputs(80) {
        let Ok(mut exercise) = exercise(Topic::Structurize, &input) else { continue };
        play_through(&mut exercise, seed, |_, _| {});
        let wired = exercise.board().function;
        assert!(is_structured(&wired), "{input}\n{wired}");
        assert_eq!(crate::puzzles::errors(&wired), Vec::<String>::new(), "{input}\n{wired}");
        if let Verdict::Differs(it) = behaviour(&input, &wired, 24, &Progress::default()) {
            panic!("{}\n{input}\n{wired}", it.message);
        }
        others += usize::from(wired.to_string() != by_the_pass(&input));
    }
    assert!(others >= 10, "only {others} orders were not the pass's own");
}

#[test]
fn the_moves_that_are_shown_give_the_result_of_the_pass() {
    for (_, input) in inputs(30) {
        let Ok(mut exercise) = exercise(Topic::Structurize, &input) else { continue };
        show_all(&mut exercise);
        assert_eq!(exercise.board().function.to_string(), by_the_pass(&input));
    }
}

#[test]
fn each_wrong_move_is_refused() {
    for (seed, input) in inputs(15) {
        let Ok(mut exercise) = exercise(Topic::Structurize, &input) else { continue };
        play_through(&mut exercise, seed, try_all_wrong_moves);
    }
}

#[track_caller]
fn assert_says(exercise: &mut Exercise, subject: Subject, kind: RemarkKind, words: &str) {
    let remark = exercise.play(Move { subject, brush: None });
    assert!(remark.kind == kind && remark.text.contains(words), "{remark:?}");
}

#[test]
fn either_arm_may_come_first_but_not_their_join() {
    let exercise = &mut exercise(Topic::Structurize, &function(LOOP)).unwrap();
    let [left, right, latch] = ["left", "right", "latch"].map(|name| block(exercise, name));
    assert_says(exercise, left, RemarkKind::Right, "%left is #2");
    assert_says(exercise, latch, RemarkKind::Wrong, "%right leads to it, and has no number");
    assert_says(exercise, right, RemarkKind::Right, "#3");
    assert_says(exercise, latch, RemarkKind::Right, "#4");
    assert_eq!(exercise.status().task().unwrap().stage, Stage::BackEdges);

    let board = exercise.board().function;
    let edge = |from, slot| Edge { from: board.block_named(from).unwrap(), slot }.into();
    assert_says(exercise, edge("left", 0), RemarkKind::Wrong, "%left (#2) to %latch (#4)");
    assert_says(exercise, edge("left", 1), RemarkKind::Wrong, "leaves the region");
    assert_says(exercise, edge("latch", 0), RemarkKind::Right, "closes a loop");
    let Status::Paused(summary) = exercise.status() else { panic!("the region is finished") };
    assert!(summary.contains("LLVM takes %right before %left"), "{summary}");
}

#[test]
fn the_order_in_which_nodes_are_listed_is_not_an_answer() {
    for puzzle in puzzles(Topic::Structurize, 6) {
        let mut exercise = exercise(Topic::Structurize, &puzzle.function()).unwrap();
        while !matches!(exercise.status(), Status::Over(_)) && exercise.score().wrong == 0 {
            let choices = exercise.status().task().map(|it| it.choices.clone()).unwrap_or_default();
            for subject in choices.into_iter().filter(|it| matches!(it, Subject::Block(_))) {
                exercise.play(Move { subject, brush: None });
            }
            while exercise.show().is_some() {}
            exercise.go_on();
        }
        assert!(exercise.score().wrong > 0, "{puzzle:?}");
    }
}

#[test]
fn every_puzzle_needs_a_flow_block_in_any_right_order() {
    let ring = Puzzle { topic: Topic::Structurize, level: Level::Easy, number: 56504 };
    for puzzle in puzzles(Topic::Structurize, 12).chain([ring]) {
        let mut exercise = exercise(Topic::Structurize, &puzzle.function()).unwrap();
        play_through(&mut exercise, puzzle.number.into(), |_, _| {});
        assert!(exercise.board().function.block_count() > puzzle.function().block_count());
    }
}

#[test]
fn a_function_with_no_branch_has_nothing_to_practise() {
    let straight = function("define void @f() {\n br label %a\na:\n ret void\n}");
    let refusal = exercise(Topic::Structurize, &straight).err().unwrap().to_string();
    assert!(refusal.starts_with("There is nothing to practise here"), "{refusal}");
}

#[test]
fn a_lone_if_is_asked_only_when_there_is_nothing_else() {
    let lone = "br i1 undef, label %then, label %join\nthen:\n br label %join\njoin:\n";
    let first_ask = |text: &str| {
        exercise(Topic::Structurize, &function(text)).unwrap().status().task().unwrap().ask.clone()
    };
    let alone = first_ask(&format!("define void @f() {{\nentry:\n{lone} ret void\n}}"));
    assert!(alone.starts_with("Region 1 of 1, from %entry up to %join."), "{alone}");
    let after_a_loop = first_ask(&LOOP.replace("done:\n", &format!("done:\n{lone}")));
    assert!(after_a_loop.starts_with("Region 1 of 1, from %head up to %done."), "{after_a_loop}");
}
