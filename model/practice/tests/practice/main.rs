//! Exercises and generated functions, for both passes.

mod funclets;
mod puzzles;
mod structurize;

use cfgscope_annotations::Subject;
use cfgscope_ir::Function;
use cfgscope_practice::{Exercise, Level, Move, Puzzle, Refusal, RemarkKind, Status, Task, Topic};
use cfgscope_trace::Progress;
use fastrand::Rng;

fn exercise(topic: Topic, function: &Function) -> Result<Exercise, Refusal> {
    Exercise::new(topic, function, &Progress::default())
}

fn puzzles(topic: Topic, count: u32) -> impl Iterator<Item = Puzzle> {
    let numbered = move |level| (1..=count).map(move |number| Puzzle { topic, level, number });
    Level::ALL.into_iter().flat_map(numbered)
}

fn block(exercise: &Exercise, name: &str) -> Subject {
    exercise.board().function.block_named(name).expect(name).into()
}

/// Plays right moves to the end, taking them at random. `before` sees each task first.
fn play_through(exercise: &mut Exercise, seed: u64, mut before: impl FnMut(&mut Exercise, &Task)) {
    let mut rng = Rng::with_seed(seed);
    loop {
        match exercise.status() {
            Status::Asked(task) => {
                assert!(task.done < task.total, "{task:?}");
                before(exercise, &task);
                let remark = exercise.play(rng.choice(exercise.right_moves()).expect("a move"));
                assert_eq!(remark.kind, RemarkKind::Right, "{}", remark.text);
            }
            Status::Paused(_) => exercise.go_on(),
            Status::Over(_) => return,
        }
    }
}

/// Every move on offer that is not right is refused, in words that name a block, and changes nothing.
fn try_all_wrong_moves(exercise: &mut Exercise, task: &Task) {
    let (right, board) = (exercise.right_moves(), exercise.board().function.to_string());
    let brushes = task.brushes.iter().copied().map(Some);
    for brush in brushes.chain(task.brushes.is_empty().then_some(None)) {
        let moves = task.choices.iter().map(|&subject| Move { subject, brush });
        for wrong in moves.filter(|it| !right.contains(it)) {
            let remark = exercise.play(wrong);
            let is_repeat = remark.kind == RemarkKind::Idle && remark.text.contains("already");
            assert!(remark.kind == RemarkKind::Wrong || is_repeat, "{remark:?}\n{board}");
            assert!(remark.text.contains('%') && remark.text.ends_with('.'), "{remark:?}");
        }
    }
    assert_eq!(exercise.status(), Status::Asked(task.clone()));
    assert_eq!(exercise.board().function.to_string(), board);
    assert_eq!(exercise.hint().map(|hint| hint.kind), Some(RemarkKind::Hint));
}

/// Has every move shown. Gives how many there were.
fn show_all(exercise: &mut Exercise) -> usize {
    while !matches!(exercise.status(), Status::Over(_)) {
        if exercise.show().is_none() {
            exercise.go_on();
        }
    }
    exercise.score().shown
}
