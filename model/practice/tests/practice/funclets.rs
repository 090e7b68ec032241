use std::collections::BTreeSet;

use cfgscope_analysis::Coloring;
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Edge, Function};
use cfgscope_passes::{Options, Pass};
use cfgscope_practice::{Brush, Exercise, Move, RemarkKind, Stage, Status, Topic};
use cfgscope_testing::functions::{first_function, sample};
use cfgscope_testing::{eh, llvm};
use cfgscope_trace::Progress;

use crate::{block, exercise, play_through, puzzles, show_all, try_all_wrong_moves};

fn cloned_by_the_pass(function: &Function) -> Function {
    let options = Options { stop_after: Some("clone"), ..Options::default() };
    Pass::Funclets.trace(function, &options, &Progress::default()).output().clone()
}

/// The edges and the input's PHIs, with each block known by its original and its one colour.
fn shape(function: &Function) -> BTreeSet<String> {
    let coloring = Coloring::of(function);
    let version = |id: &BlockId| {
        assert_eq!(coloring.colors(*id).len(), 1, "{}\n{function}", function.show_block(*id));
        (function.block(*id).origin.original().unwrap_or(*id), coloring.colors(*id)[0])
    };
    let lines = function.blocks().map(|block| {
        let phis = block.phis().filter(|it| function.value_span(it.id).is_some());
        let phis = phis.map(|phi| {
            let mut sources = Vec::from_iter(phi.targets.iter().map(version));
            sources.sort();
            sources
        });
        let successors = Vec::from_iter(block.successors().iter().map(version));
        format!("{:?} {successors:?} {:?}", version(&block.id), Vec::from_iter(phis))
    });
    lines.collect()
}

fn random_functions(count: u64) -> impl Iterator<Item = (u64, Function, Exercise)> {
    (0..llvm::case_count(count)).filter_map(|seed| {
        let function = first_function(&eh::module([seed]));
        let exercise = exercise(Topic::Funclets, &function).ok()?;
        Some((seed, function, exercise))
    })
}

#[test]
fn right_moves_in_any_order_end_with_the_result_of_the_pass() {
    let mut cloning = 0;
    for (seed, function, mut exercise) in random_functions(60) {
        play_through(&mut exercise, seed, |_, _| {});
        let (own, expected) = (exercise.board().function, cloned_by_the_pass(&function));
        assert_eq!(shape(&own), shape(&expected), "seed {seed}\n{own}\n{expected}");
        cloning +=
            usize::from(own.blocks_since(&function).any(|it| it.origin.original().is_some()));
    }
    assert!(cloning >= 15, "only {cloning} functions had a shared block");
}

#[test]
fn a_puzzle_ends_as_valid_ir_and_each_wrong_move_on_the_way_is_refused() {
    for puzzle in puzzles(Topic::Funclets, 6) {
        let function = puzzle.function();
        let mut exercise = exercise(Topic::Funclets, &function).unwrap();
        play_through(&mut exercise, puzzle.number.into(), try_all_wrong_moves);
        let own = exercise.board().function;
        assert_eq!(shape(&own), shape(&cloned_by_the_pass(&function)), "{puzzle:?}");
        assert_eq!(crate::puzzles::errors(&own), Vec::<String>::new(), "{own}");
    }
}

#[test]
fn wrong_moves_are_refused_in_tangled_functions_too() {
    let small = random_functions(40).filter(|(_, function, _)| function.block_count() <= 12);
    for (seed, _, mut exercise) in small.take(8) {
        play_through(&mut exercise, seed, try_all_wrong_moves);
    }
}

#[test]
fn the_moves_that_are_shown_give_the_lines_of_the_pass() {
    let function = sample("two-catchrets.ll");
    let mut exercise = exercise(Topic::Funclets, &function).unwrap();
    // Eight colours, a copy, a catchret and two entries.
    assert_eq!(show_all(&mut exercise), 12);
    assert_eq!(exercise.board().function.to_string(), cloned_by_the_pass(&function).to_string());
}

fn play(exercise: &mut Exercise, subject: Subject, funclet: &str) -> (RemarkKind, String) {
    let head = exercise.board().function.block_named(funclet);
    let remark =
        exercise.play(Move { subject, brush: Some(head.map_or(Brush::New, Brush::Funclet)) });
    (remark.kind, remark.text)
}

#[track_caller]
fn assert_says(remark: (RemarkKind, String), kind: RemarkKind, words: &str) {
    assert!(remark.0 == kind && remark.1.contains(words), "{remark:?}");
}

#[test]
fn the_board_has_only_the_colours_given_and_a_mistake_is_explained() {
    let exercise = &mut exercise(Topic::Funclets, &sample("two-catchrets.ll")).unwrap();
    let colored = |exercise: &Exercise| {
        let board = exercise.board();
        board.function.block_ids().filter(|it| !board.colors.colors(*it).is_empty()).count()
    };
    assert_eq!(colored(exercise), 1);
    let [switch, inner, join] = ["outer.switch", "inner", "join"].map(|it| block(exercise, it));
    assert_says(play(exercise, switch, "entry"), RemarkKind::Wrong, "starts with a catchswitch");
    assert_says(play(exercise, join, "new"), RemarkKind::Wrong, "come from %recovered and %inner");
    assert_says(play(exercise, inner, "new"), RemarkKind::Right, "starts with a catchpad");
    assert_says(play(exercise, join, "inner"), RemarkKind::Wrong, "%inner.switch, is `within %op`");
    assert_eq!((colored(exercise), exercise.score().right, exercise.score().wrong), (2, 1, 3));
}

#[test]
fn which_catchret_moves_depends_on_who_keeps_the_original() {
    for (copier, moves, stays) in [("entry", "recovered", "inner"), ("outer", "inner", "recovered")]
    {
        let exercise = &mut exercise(Topic::Funclets, &sample("two-catchrets.ll")).unwrap();
        while exercise.status().task().unwrap().stage == Stage::Color {
            exercise.show();
        }
        let join = block(exercise, "join");
        assert_says(
            play(exercise, join, copier),
            RemarkKind::Right,
            &format!("%join.for.{copier}"),
        );
        let function = exercise.board().function;
        let [moves, stays] = [moves, stays]
            .map(|name| Edge { from: function.block_named(name).unwrap(), slot: 0 }.into());
        assert_says(play(exercise, stays, copier), RemarkKind::Wrong, "kept the original %join");
        assert_says(play(exercise, moves, copier), RemarkKind::Right, "%join.for.");
        assert!(matches!(exercise.status(), Status::Asked(task) if task.total == 2));
    }
}

#[test]
fn a_function_with_nothing_to_do_or_too_much_is_refused() {
    let refusal =
        |text: &str| exercise(Topic::Funclets, &first_function(text)).err().unwrap().to_string();
    assert!(refusal("define void @f() {\n ret void\n}").contains("has no personality"));
    let header = "declare i32 @__CxxFrameHandler3(...)\n\
        define void @f() personality ptr @__CxxFrameHandler3 {\n";
    assert!(refusal(&format!("{header} ret void\n}}")).contains("no exception can reach a pad"));
    assert!(refusal(&format!("{header} br label %gone\n}}")).contains("this error"));
    let chain = String::from_iter((0..300).map(|it| format!("b{it}:\n br label %b{}\n", it + 1)));
    let long = refusal(&format!("{header}{chain}b300:\n ret void\n}}"));
    assert!(long.contains("301 blocks, and the limit is 300"), "{long}");
}
