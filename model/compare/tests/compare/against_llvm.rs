//! Comparisons of what LLVM 22 makes of the shared files and of random functions.

use cfgscope_compare::pair_functions;
use cfgscope_interpreter::{DEFAULT_RUNS, Verdict, behaviour};
use cfgscope_ir::Module;
use cfgscope_testing::functions::scrambled;
use cfgscope_testing::{cfg, known, llvm};
use cfgscope_trace::Progress;

use crate::module_changes;

/// The verdict on each function that is in both modules, by its name.
fn verdicts(before: &str, after: &str, runs: usize) -> Vec<(String, Verdict)> {
    let (before, after) = (Module::parse(before), Module::parse(after));
    let verdicts = pair_functions(&before, &after).into_iter().filter_map(|pair| {
        let (old, new) = (before.body(pair.before?)?, after.body(pair.after?)?);
        Some((
            old.name().to_string(),
            cfgscope_interpreter::behaviour_in(&pair, &old, &new, runs, &Progress::default()),
        ))
    });
    verdicts.collect()
}

fn corpus() -> impl Iterator<Item = (String, String)> {
    let files = ["pointers", "structurize", "syntax", "syntax/typed-pointers", "wineh"]
        .into_iter()
        .flat_map(llvm::corpus);
    files.map(|path| (path.display().to_string(), llvm::read(&path)))
}

#[test]
#[ignore = "needs shared/"]
fn no_corpus_function_differs_from_a_scrambled_copy() {
    let (mut functions, mut faults) = (0, Vec::new());
    for (path, text) in corpus() {
        functions += Module::parse(&text).definitions().count();
        for seed in 0..2 {
            let changes = module_changes(&text, &scrambled(&text, seed));
            faults.extend(changes.first().map(|change| format!("{path}: {}", change.message)));
        }
    }
    println!("{functions} functions");
    assert_eq!(faults, [""; 0]);
}

#[test]
#[ignore = "needs LLVM 22 and shared/"]
fn no_function_differs_from_what_opt_renames() {
    let mut faults = Vec::new();
    let every = if llvm::case_count(1) > 1 { 1 } else { 8 };
    for (path, text) in corpus().step_by(every) {
        let Ok(printed) = llvm::opt(&[], &llvm::without_optnone(&text)) else { continue };
        for pass in ["-passes=instnamer", "-passes=strip-nondebug"] {
            let changes =
                module_changes(&printed, &llvm::opt(&[pass], &printed).expect("opt runs"));
            faults
                .extend(changes.first().map(|change| format!("{path} {pass}: {}", change.message)));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
#[ignore = "needs LLVM 22 and shared/"]
fn known_miscompiles_are_found() {
    for (path, pass, expected) in [
        ("facts/examples/cfg/bad-hoist.ll", "structurizecfg", "the second returns"),
        ("facts/examples/cfg/lost-backedge.ll", "structurizecfg", "returns 3 in %out"),
        ("reports/structurize-switch-dropped.ll", "structurizecfg", "the second branches on"),
        ("reports/irreducible-two-entry-loop.ll", "structurizecfg", "The first version returns"),
        ("reports/missing-funclet-bundle.ll", "win-eh-prepare", "calls @note(2) in %handler"),
    ] {
        let text = llvm::read(&llvm::shared(path));
        let after = llvm::opt(&["-passes", pass], &text).expect("opt runs");
        for (name, verdict) in verdicts(&text, &after, DEFAULT_RUNS) {
            let Verdict::Differs(difference) = verdict else {
                panic!("{path}, @{name}: {verdict}")
            };
            println!("{path}, @{name} with {:?}: {}", difference.inputs, difference.message);
            assert!(
                name == "main" || difference.message.contains(expected),
                "{path}: {}",
                difference.message
            );
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn demoting_a_pad_phi_that_feeds_another_loses_its_value() {
    let before = "declare i32 @__CxxFrameHandler3(...)
        declare void @g(i32)
        define void @f() personality ptr @__CxxFrameHandler3 {
        entry: invoke void @g(i32 0) to label %done unwind label %pick
        pick: %a = phi i32 [ 1, %entry ], [ 2, %again ]
          %b = phi i32 [ 3, %entry ], [ %a, %again ]
          %s = catchswitch within none [label %all] unwind to caller
        all: %h = catchpad within %s [ptr null, i32 64, ptr null]
          catchret from %h to label %again
        again: invoke void @g(i32 %b) to label %done unwind label %pick
        done: ret void
        }";
    let after = llvm::opt(&["-passes=win-eh-prepare"], before).expect("opt runs");
    let [(_, Verdict::Differs(difference))] = &verdicts(before, &after, 100)[..] else {
        panic!("{after}")
    };
    assert!(difference.message.ends_with("the second calls @g(poison) in %again."));
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_sample_is_what_opt_makes() {
    let [before, after] = ["before", "after"]
        .map(|it| llvm::read(&llvm::samples().join(format!("miscompile-{it}.ll"))));
    assert_eq!(
        module_changes(&llvm::opt(&["-passes=structurizecfg"], &before).expect("opt runs"), &after),
        []
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn what_lli_shows_to_be_wrong_is_caught() {
    let (mut wrong, mut missed) = (0, Vec::new());
    for seed in 0..llvm::case_count(30) {
        let before = cfg::program([seed]);
        let structurize = ["5", "opt-22", "-S", "-passes=structurizecfg"];
        let Ok(after) = llvm::run("timeout", &structurize, &before) else { continue };
        // A miscompiled function may never end.
        let output = |text, seconds| llvm::run("timeout", &[seconds, "lli-22", "-O0"], text);
        if output(&after, "3") != Ok(output(&before, "60").expect("the input runs")) {
            let [before, after] = [before, after].map(|text| {
                let module = Module::parse(&text);
                module
                    .bodies()
                    .find(|body| body.name().as_str() == format!("f{seed}"))
                    .expect("the function")
            });
            let verdict = behaviour(&before, &after, DEFAULT_RUNS, &Progress::default());
            wrong += 1;
            missed.extend((!matches!(verdict, Verdict::Differs(_))).then_some(seed));
        }
    }
    println!("caught {} of {wrong}", wrong - missed.len());
    assert!(wrong >= 10, "only {wrong} are miscompiled");
    assert!(missed.is_empty(), "missed the seeds {missed:?}");
}

#[test]
#[ignore = "needs LLVM 22 and shared/"]
fn correct_optimizations_raise_no_alarm() {
    let mut cases = vec![
        ("forms/module-O0-optnone-numbered.ll", "default<O1>"),
        ("forms/module-rustc-O0.ll", "default<O1>"),
        ("forms/module-mingw-landingpad.ll", "default<O2>"),
        ("forms/module-eh-O2-numbered.ll", "win-eh-prepare"),
        ("forms/module-shared-trap.ll", "win-eh-prepare"),
    ];
    if llvm::case_count(1) > 1 {
        cases.push(("large/report-O0.ll.xz", "default<O1>"));
        cases.push(("large/report-O2.ll.xz", "win-eh-prepare"));
    }
    let (mut alarms, mut undecided) = (Vec::new(), Vec::new());
    for &(path, passes) in &cases {
        let text = llvm::without_optnone(&llvm::read(&llvm::shared(path)));
        // Unoptimized code is all `noinline`.
        let text = if path.contains("O0") { text.replace(" noinline", " ") } else { text };
        let verdicts =
            verdicts(&text, &llvm::opt(&["-passes", passes], &text).expect("opt runs"), 50);
        let agreed =
            verdicts.iter().filter(|it| matches!(it.1, Verdict::NoDifference { .. })).count();
        println!("{path}, {passes}: no difference in {agreed} of {} functions", verdicts.len());
        assert!(agreed > 0, "{path}: {verdicts:?}");
        for (name, verdict) in verdicts {
            if let Verdict::Differs(difference) = verdict {
                alarms.push(format!(
                    "{path}, @{name} with {:?}: {}",
                    difference.inputs, difference.message
                ));
            } else if !matches!(verdict, Verdict::NoDifference { .. }) {
                undecided.push(format!("{path} @{name}"));
            }
        }
    }
    assert!(alarms.is_empty(), "{}", alarms.join("\n"));
    // The functions that the interpreter cannot judge.
    let was_tried = |line: &&str| cases.iter().any(|(path, _)| line.starts_with(path));
    known::assert_differences(undecided, include_str!("undecided.txt").lines().filter(was_tried));
}
