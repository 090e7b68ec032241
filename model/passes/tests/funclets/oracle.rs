//! The pass, in its `lost-phi` replay, against `opt-22 -passes=win-eh-prepare`.

use cfgscope_analysis::Personality;
use cfgscope_ir::{Function, Module, print_module};
use cfgscope_testing::{eh, known, llvm};
use cfgscope_trace::Outcome;

use crate::{StopPoint, bodies, canonical, errors, has_one_color_per_block, has_phi_on_pad, trace};

/// The random functions in which LLVM's general simplifier, which is not modelled, folds a branch.
const UNFOLDED: &[&str] = &["f270", "f472"];

#[test]
#[ignore = "needs LLVM 22 and the shared corpus"]
fn the_corpus_is_prepared_as_opt_does_it() {
    let modules = llvm::corpus("wineh").into_iter().map(|path| llvm::read(&path));
    compare_modules("corpus", &modules.collect::<Vec<_>>());
}

#[test]
#[ignore = "needs LLVM 22 and the shared files"]
fn large_programs_are_prepared_as_opt_does_it() {
    let read = |name| llvm::read(&llvm::shared(&format!("large/report-{name}.ll.xz")));
    compare_modules("report.cpp", &["O0", "O2"].map(read));
}

#[test]
#[ignore = "needs LLVM 22"]
fn rare_rules_are_applied_as_opt_applies_them() {
    let rules = include_str!("rules.ll");
    let hardware_faults = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"eh-asynch\", i32 1}\n";
    compare_modules("rules.ll", &[rules.to_owned(), format!("{rules}{hardware_faults}")]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_replay_loses_values_as_opt_does() {
    for stop in [StopPoint::Demote, StopPoint::DemoteForWasm] {
        let text = include_str!("losses.ll");
        let theirs = bodies(&llvm::opt(&stop.opt_flags(), text).expect("opt handles this file"));
        for ((_, ours), theirs) in prepare(text, stop).iter().zip(&theirs) {
            assert_eq!(canonical::text(ours), canonical::text(theirs));
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn wide_phis_and_long_blocks_are_prepared_as_opt_does_it() {
    compare_modules("wide", &[crate::wide::module(200)]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn results_verify_where_opt_fails() {
    for stop in StopPoint::ALL {
        assert_eq!(prepare(include_str!("faults.ll"), stop).len(), 3);
    }
}

#[test]
#[ignore = "needs clang 22 and LLVM 22"]
fn compiled_programs_are_prepared_as_opt_does_it() {
    let builds = [
        "--target=x86_64-pc-windows-msvc -O0",
        "--target=x86_64-pc-windows-msvc -O1 -fno-discard-value-names",
        "--target=x86_64-pc-windows-msvc -O2 -g",
        "--target=x86_64-pc-windows-msvc -O3",
        "--target=x86_64-pc-windows-msvc -O2 -fasync-exceptions",
        "--target=i686-pc-windows-msvc -O2 -fno-discard-value-names",
        "--target=wasm32 -fwasm-exceptions -O0",
        "--target=wasm32 -fwasm-exceptions -O2",
    ];
    let compile = |build: &str| {
        let flags = build.split(' ').chain(["-xc++", "-S", "-emit-llvm", "-o-", "-"]);
        llvm::run("clang-22", &Vec::from_iter(flags), include_str!("programs.cpp"))
            .expect("it compiles")
    };
    compare_modules("programs.cpp", &builds.map(compile));
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_functions_are_prepared_as_opt_does_it() {
    let mut tallies = StopPoint::ALL.map(Tally::new);
    for batch in Vec::from_iter(0..llvm::case_count(640)).chunks(40) {
        let text = eh::module(batch.iter().copied());
        // Demotion can hide what cloning broke, so opt gets no second chance with a function.
        let mut cloned: Option<Vec<u64>> = None;
        let is_wanted = |stop| stop != StopPoint::DemoteForWasm || batch[0] % 160 == 0;
        for tally in tallies.iter_mut().filter(|tally| is_wanted(tally.stop)) {
            let mut alive = cloned.clone().unwrap_or_else(|| batch.to_vec());
            let theirs = opt_on_seeds(&mut alive, tally.stop);
            let mut sound = Vec::new();
            for (seed, (input, ours)) in batch.iter().zip(prepare(&text, tally.stop)) {
                let theirs = alive.iter().position(|it| it == seed).map(|index| &theirs[index]);
                match theirs.filter(|theirs| is_sound(theirs)) {
                    Some(theirs) => {
                        tally.add(&input, &ours, theirs);
                        sound.push(*seed);
                    }
                    None => tally.unsound += 1,
                }
            }
            cloned.get_or_insert(sound);
        }
    }
    for tally in tallies {
        let known = if tally.stop == StopPoint::Whole { UNFOLDED } else { &[] };
        let wanted = if tally.stop == StopPoint::DemoteForWasm { 100 } else { 500 };
        assert!(tally.finish("random", known) >= wanted);
    }
}

fn compare_modules(label: &str, modules: &[String]) {
    let modules = Vec::from_iter(modules.iter().map(|text| llvm::without_optnone(text)));
    for stop in StopPoint::ALL {
        let mut tally = Tally::new(stop);
        // The mode for WebAssembly only matters where there are PHIs.
        for text in
            modules.iter().filter(|it| stop != StopPoint::DemoteForWasm || it.contains("phi"))
        {
            let theirs =
                bodies(&llvm::opt(&stop.opt_flags(), text).expect("opt handles this file"));
            for ((input, ours), theirs) in prepare(text, stop).into_iter().zip(theirs) {
                tally.add(&input, &ours, &theirs);
            }
        }
        tally.finish(label, &[]);
    }
}

/// LLVM's own verifier has the last word on a result that `check` rejects.
fn is_sound(function: &Function) -> bool {
    let verifies = || llvm::verify(&format!("{}{function}", eh::PRELUDE)).is_ok();
    has_one_color_per_block(function) && (errors(function).is_empty() || verifies())
}

/// Each function, with our result as LLVM prints it after verifying it.
fn prepare(text: &str, stop: StopPoint) -> Vec<(Function, Function)> {
    let module = Module::parse(text);
    let inputs = Vec::from_iter(module.bodies());
    let outputs = inputs.iter().filter_map(|input| {
        let trace = trace(input, &stop.as_llvm());
        if matches!(trace.outcome(), Outcome::NotApplicable(_)) {
            return None;
        }
        let (name, output) = (input.name(), trace.output());
        assert_eq!(trace.outcome(), &Outcome::Finished, "@{name}");
        assert!(has_one_color_per_block(output), "@{name} still shares a block");
        let demotes_all = matches!(stop, StopPoint::Demote | StopPoint::Whole);
        assert!(!(demotes_all && has_phi_on_pad(output)), "@{name} still has a PHI on a pad");
        Some(output.clone())
    });
    let printed = llvm::opt(&[], &print_module(&module, &Vec::from_iter(outputs)));
    let outputs = bodies(&printed.unwrap_or_else(|error| panic!("{stop:?}: {error}")));
    inputs.into_iter().zip(outputs).collect()
}

/// What opt makes of the seeds' functions, valid or not, after dropping the seeds that crash it.
fn opt_on_seeds(seeds: &mut Vec<u64>, stop: StopPoint) -> Vec<Function> {
    // On some of its own broken IR it never ends, so it gets a second of processor time.
    let command = [vec!["--cpu=1:5", "opt-22", "-S", "-disable-verify"], stop.opt_flags()].concat();
    loop {
        match llvm::run("prlimit", &command, &eh::module(seeds.iter().copied())) {
            Ok(output) => return bodies(&output),
            Err(report) => {
                let is_named = |seed: &u64| report.contains(&format!("function \"f{seed}\""));
                seeds.remove(seeds.iter().position(is_named).expect(&report));
            }
        }
    }
}

struct Tally {
    stop: StopPoint,
    compared: usize,
    /// Functions whose graph opt changes.
    changed: usize,
    /// Functions on which opt crashes, hangs, gives invalid IR or leaves a block in two funclets.
    unsound: usize,
    different: Vec<String>,
}

impl Tally {
    fn new(stop: StopPoint) -> Self {
        Self { stop, compared: 0, changed: 0, unsound: 0, different: Vec::new() }
    }

    fn add(&mut self, input: &Function, ours: &Function, theirs: &Function) {
        let spell = if self.stop == StopPoint::Whole { canonical::graph } else { canonical::text };
        if input.header().personality.is_some() && spell(ours) != spell(theirs) {
            self.different.push(input.name().to_string());
        }
        self.compared +=
            usize::from(Personality::of(input).is_some_and(Personality::uses_funclets));
        self.changed += usize::from(canonical::graph(input) != canonical::graph(theirs));
    }

    fn finish(self, label: &str, known: &[&str]) -> usize {
        let Self { stop, compared, changed, unsound, different } = self;
        println!(
            "{label}, {stop:?}: {compared} compared, {changed} changed, {unsound} unsound in opt, different: {different:?}"
        );
        assert!(changed > 0, "{label} gives {stop:?} nothing to do");
        known::assert_differences(different, known);
        compared
    }
}
