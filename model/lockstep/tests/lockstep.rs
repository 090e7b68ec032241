//! What a wave shows on a function, and beside its structurized form.

use cfgscope_annotations::{Lane, Subject, Tone};
use cfgscope_interpreter::Inputs;
use cfgscope_ir::Function;
use cfgscope_lockstep::{Lockstep, Side};
use cfgscope_passes::Pass;
use cfgscope_testing::functions::{bodies, function};
use cfgscope_testing::{kernels, llvm};
use cfgscope_trace::{Progress, Step, Trace};

fn play(function: &Function, choices: &[&str], threads: usize) -> Lockstep {
    let mut inputs = Inputs::default();
    choices.iter().for_each(|choice| inputs.choose(function, choice).expect(choice));
    let result = Pass::Structurize.run(function, &Default::default(), &Progress::default());
    Lockstep::new(
        function,
        result.expect("it is valid").as_ref().unwrap_or(function),
        &inputs,
        threads,
    )
}

fn kernel(name: &str) -> Function {
    let all = bodies(&llvm::read(&llvm::samples().join("lockstep.ll")));
    all.into_iter().find(|it| it.name().as_str() == name).expect(name)
}

/// Each block that has threads in this state, with those threads.
fn blocks(step: &Step, lane: Lane) -> Vec<(String, Vec<usize>)> {
    let marks = step.facts().marks.into_iter().filter_map(|mark| {
        let (Subject::Block(block), Some(mask)) = (mark.subject, mark.mask) else { return None };
        mask.has(lane).then(|| (step.function.show_block(block), mask.threads(lane).collect()))
    });
    marks.collect()
}

/// For each step, the block that runs and then those at which threads wait.
fn outline(trace: &Trace) -> Vec<String> {
    let spelled = |step, lane| {
        let digits = |threads: Vec<usize>| String::from_iter(threads.iter().map(usize::to_string));
        let all = blocks(step, lane)
            .into_iter()
            .map(|(name, threads)| format!("{name} {}", digits(threads)));
        Vec::from_iter(all).join(", ")
    };
    let line =
        |step| format!("{} | {}", spelled(step, Lane::Running), spelled(step, Lane::Waiting));
    trace.steps().iter().map(|step| line(step).trim().to_owned()).collect()
}

#[test]
fn threads_part_wait_at_a_flow_block_and_join() {
    let [input, structurized] = play(&kernel("collatz"), &["save=0"], 4).side_by_side();
    assert_eq!(
        outline(&structurized)[..6],
        [
            "| %entry 0123",
            "%entry 0123 |",
            "%if.then 13 | %Flow 02",
            "%Flow 0123 |",
            "%if.else 02 | %if.end 13",
            "%if.end 0123 |"
        ]
    );
    assert_eq!(
        outline(&input)[2..5],
        ["%if.then 13 | %if.else 02", "| %if.else 02, %if.end 13", "%if.else 02 | %if.end 13"]
    );
    let [parting, joining] = [2, 3].map(|step| structurized.step(step).narration());
    assert_eq!([parting.title, joining.title], ["Threads part at %entry", "Threads join at %Flow"]);
    assert!(
        parting
            .text
            .ends_with("Threads 1 and 3 run %if.then, while threads 0 and 2 wait at %Flow.")
    );
    assert!(input.step(3).narration().text.starts_with("The input has no %Flow."));
    assert!(
        input
            .step(usize::MAX)
            .narration()
            .text
            .contains("Each thread does the same on both graphs.")
    );
}

#[test]
fn a_table_has_each_running_threads_values() {
    let trace = play(&kernel("collatz"), &["save=1"], 4).alone(Side::Input);
    let row = |step: usize, name: &str| {
        let rows = trace.step(step).facts().tables.into_iter().flat_map(|table| table.rows);
        rows.map(|row| row.cells.join(" ")).find(|row| row.starts_with(name)).expect(name)
    };
    assert_eq!(row(0, "%save"), "%save 1");
    assert_eq!(row(1, "%tobool.not"), "%tobool.not T F T F");
    assert_eq!(row(2, "%add"), "%add · 4 · 10");
    assert_eq!(row(4, "%next.0"), "%next.0 0 4 1 10");
    assert_eq!(row(5, "%arrayidx"), "%arrayidx in %out.coerce +0 +4 +8 +12");
}

#[test]
fn only_a_barrier_that_some_threads_miss_is_a_warning() {
    for (name, kind, warnings) in
        [("neighbour", "meet-barrier", 0), ("misplaced", "miss-barrier", 1)]
    {
        let trace = play(&kernel(name), &[], 8).alone(Side::Input);
        let step = trace.steps().iter().find(|step| step.reason.kind() == kind).expect(kind);
        let marks = step.facts().marks;
        assert_eq!(marks.iter().filter(|mark| mark.tone == Tone::Warning).count(), warnings);
    }
}

#[test]
fn on_random_kernels_each_thread_is_in_one_place_and_keeps_its_way() {
    for seed in 0..9 {
        let threads = [8, 3, 20][seed as usize % 3];
        let lockstep = play(&function(&kernels::module(seed)), &[], threads);
        let traces = lockstep.side_by_side();
        assert_eq!(traces[0].last_index(), traces[1].last_index());
        let ways = traces.each_ref().map(|trace| {
            let mut ways = vec![Vec::new(); threads];
            for step in trace.steps() {
                let [running, waiting] = [Lane::Running, Lane::Waiting].map(|it| blocks(step, it));
                let mut present =
                    Vec::from_iter(running.iter().chain(&waiting).flat_map(|it| &it.1));
                present.sort_unstable();
                assert!(present.is_sorted_by(|a, b| a < b), "seed {seed}: {running:?} {waiting:?}");
                for (name, running) in running {
                    let is_original = traces[0].input().block_named(&name[1..]).is_some();
                    running
                        .iter()
                        .filter(|_| is_original)
                        .for_each(|&it| ways[it].push(name.clone()));
                }
            }
            ways
        });
        if lockstep.wave(Side::Structurized).stopped.is_none() {
            assert_eq!(ways[0], ways[1], "seed {seed}");
        }
    }
}
