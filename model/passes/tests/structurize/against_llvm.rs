//! The pass against opt-22's verifier, opt-22's own pass, and lli-22.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cfgscope_analysis::{Cfg, Cycles, Dominators};
use cfgscope_ir::{Function, Module, Opcode, print_module};
use cfgscope_passes::Options;
use cfgscope_passes::structurize::is_structured;
use cfgscope_testing::{cfg, known, llvm};
use cfgscope_trace::Outcome;

use crate::{structurized_module, trace, trace_with};

const PREPARATION: &str = "lower-switch,mergereturn,fix-irreducible,unify-loop-exits";

fn run(text: &str) -> Result<String, String> {
    llvm::run("timeout", &["120", "lli-22", "-O0", "--jit-kind=mcjit"], text)
}

fn shared_inputs() -> Vec<PathBuf> {
    let folders = ["corpus/structurize", "facts/examples/cfg"].map(llvm::shared);
    folders.iter().flat_map(|folder| llvm::ll_files(folder)).collect()
}

#[test]
#[ignore = "needs opt-22 and lli-22"]
fn random_functions_stay_valid_and_behave_as_before() {
    let seeds: Vec<_> = (0..llvm::case_count(250)).collect();
    for batch in seeds.chunks(250) {
        let input = cfg::program(batch.iter().copied());
        let output = structurized_module(&input);
        assert_eq!(llvm::verify(&output), Ok(()));
        let (before, after) = (run(&input).expect("a run"), run(&output).expect("a run"));
        assert_eq!((before.lines().count(), after.lines().count()), (batch.len(), batch.len()));
        for ((seed, before), after) in batch.iter().zip(before.lines()).zip(after.lines()) {
            assert_eq!(before, after, "seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs opt-22"]
fn endless_loops_come_out_valid_and_structured() {
    let input = crate::with_endless_loops(&cfg::program(0..llvm::case_count(100)));
    assert_eq!(llvm::verify(&structurized_module(&input)), Ok(()));
}

#[test]
#[ignore = "needs opt-22 and CFGSCOPE_SHARED"]
fn the_corpus_comes_out_valid_and_structured() {
    for path in shared_inputs() {
        let output = structurized_module(&llvm::read(&path));
        assert_eq!(llvm::verify(&output), Ok(()), "{}", path.display());
    }
}

#[test]
#[ignore = "needs opt-22 and CFGSCOPE_SHARED"]
fn unusual_syntax_comes_out_valid_or_is_left_alone() {
    for path in llvm::corpus("syntax") {
        let module = Module::parse(&llvm::read(&path));
        let traces: Vec<_> = module.bodies().map(|function| trace(&function)).collect();
        for trace in &traces {
            let outcome = trace.outcome();
            assert!(matches!(outcome, Outcome::Finished | Outcome::NotApplicable(_)), "{outcome}");
        }
        if traces.iter().any(|trace| trace.changes_ir()) {
            let bodies: Vec<_> = traces.iter().map(|trace| trace.output().clone()).collect();
            assert_eq!(llvm::verify(&print_module(&module, &bodies)), Ok(()), "{}", path.display());
        }
    }
}

#[test]
#[ignore = "needs opt-22 and CFGSCOPE_SHARED"]
fn sqlite_comes_out_valid_and_structured() {
    let output = structurized_module(&llvm::read(&llvm::shared("large/sqlite3.ll.xz")));
    assert_eq!(llvm::verify(&output), Ok(()));
}

#[test]
#[ignore = "needs lli-22 and CFGSCOPE_SHARED"]
fn runnable_inputs_keep_their_results() {
    let results = [
        ("reports/irreducible-two-entry-loop.ll", 23),
        ("reports/structurize-constant-condition.ll", 22),
        ("reports/structurize-switch-dropped.ll", 123),
        ("facts/examples/cfg/bad-hoist.ll", 30),
        ("facts/examples/cfg/lost-backedge.ll", 3),
    ];
    for (path, result) in results {
        let output =
            structurized_module(&llvm::read(&llvm::shared(path))).replace("@main", "@tested");
        let main = format!(
            "define i32 @main() {{\n%r = call i32 @tested()\n%d = sub i32 %r, {result}\nret i32 %d\n}}"
        );
        assert_eq!(run(&(output + &main)), Ok(String::new()), "{path}");
    }
}

/// Each block's successors, by name. Unnamed blocks are known by their order among themselves.
fn graph(function: &Function) -> Vec<(String, Vec<String>)> {
    let unnamed = function.blocks().filter(|block| block.name.as_str().is_empty());
    let numbers: BTreeMap<_, _> = unnamed.map(|block| block.id).zip(0..).collect();
    let name = |block: &_| numbers.get(block).map_or(function.show_block(*block), usize::to_string);
    function.blocks().map(|it| (name(&it.id), it.successors().iter().map(name).collect())).collect()
}

#[derive(Debug, Default)]
struct Agreement {
    changed: usize,
    /// Those that do not get the same blocks in the same layout, with the same names and successors.
    different: Vec<String>,
    /// Not counted otherwise, since LLVM's pass miscompiles them.
    still_irreducible: usize,
}

impl Agreement {
    /// Counts the functions of a module that have one exit once LLVM has prepared them.
    fn add(&mut self, label: &str, text: &str) {
        let prepare = format!("-passes={PREPARATION}");
        let Ok(prepared) = llvm::opt(&[&prepare], &llvm::without_optnone(text)) else { return };
        let Ok(expected) = llvm::opt(&["-passes=structurizecfg"], &prepared) else { return };
        for (input, expected) in
            Module::parse(&prepared).bodies().zip(Module::parse(&expected).bodies())
        {
            let ours = trace(&input);
            if *ours.outcome() != Outcome::Finished || !has_one_exit(&input) {
                continue;
            }
            let options = Options { stop_after: Some("prepare"), ..Options::default() };
            if trace_with(&input, &options).changes_ir() {
                // LLVM misses a cycle's second entry if a branch has both successors the same.
                let cycles = Cycles::of(&Cfg::of(&input));
                assert!(cycles.all().iter().any(|cycle| !cycle.is_reducible()), "{input}");
                self.still_irreducible += 1;
                continue;
            }
            if graph(&input) != graph(&expected) {
                self.changed += 1;
                if graph(ours.output()) != graph(&expected) {
                    self.different.push(format!("{label}@{}", input.name()));
                }
            }
        }
    }

    fn assert_differs_on(&self, known: impl IntoIterator<Item: ToString>) {
        println!("{self:?}");
        assert!(self.changed > 50, "{self:?}");
        known::assert_differences(&self.different, known);
    }
}

/// Whether one block ends the function, and every block can reach it.
fn has_one_exit(function: &Function) -> bool {
    let tree = Dominators::post(&Cfg::of(function));
    let mut roots = function.blocks().filter(|block| tree.parent(block.id).is_none());
    roots.next().is_some_and(|root| root.successors().is_empty()) && roots.next().is_none()
}

#[test]
#[ignore = "needs opt-22 and CFGSCOPE_SHARED"]
fn the_prepared_corpus_gets_llvms_graphs() {
    let mut agreement = Agreement::default();
    for path in shared_inputs() {
        let name = path.file_name().expect("a file").to_string_lossy();
        agreement.add(&name, &llvm::read(&path));
    }
    // It has unreachable blocks.
    agreement.assert_differs_on(["cf.for.break.ll@_Z7processv"]);
}

#[test]
#[ignore = "needs opt-22 and CFGSCOPE_SHARED"]
fn prepared_sqlite_gets_llvms_graphs() {
    let module = Module::parse(&llvm::read(&llvm::shared("large/sqlite3.ll.xz")));
    let mut text = module.source().to_owned();
    // Unless asked for more cases, leave all but the first functions out of LLVM's work and ours.
    let skipped: Vec<_> = module.definitions().skip(llvm::case_count(150) as usize).collect();
    for outline in skipped.iter().rev().filter_map(|global| global.outline()) {
        text.replace_range(outline.span.range(), "\nunreachable\n");
    }
    let mut agreement = Agreement::default();
    agreement.add("", &text);
    agreement.assert_differs_on([""; 0]);
}

#[test]
#[ignore = "needs opt-22"]
fn prepared_random_functions_get_llvms_graphs() {
    // LLVM's preparation breaks PHIs in irreducible cycles, and only the graph matters here.
    let without_phis = |line: &str| match line.split_once(" = phi ") {
        Some((name, _)) => format!("{name} = freeze i32 0\n"),
        None => format!("{line}\n"),
    };
    let count = llvm::case_count(200);
    let functions: String = (0..count).map(|it| cfg::function(&format!("f{it}"), it)).collect();
    let functions: String = functions.lines().map(without_phis).collect();
    let mut agreement = Agreement::default();
    agreement.add("", &(cfg::RUNTIME.to_owned() + &functions));
    // Of the first 2,000.
    let known = [776, 1555].into_iter().filter(|seed| *seed < count);
    agreement.assert_differs_on(known.map(|seed| format!("@f{seed}")));
}

/// Prints the figures for the manual. LLVM's pipeline can crash, so it gets one function at a time.
#[test]
#[ignore = "needs opt-22 and lli-22"]
fn llvms_own_pipeline_fails_on_some_random_functions() {
    let pipeline = format!("-passes={PREPARATION},structurizecfg");
    let mut score = BTreeMap::<_, usize>::new();
    let seeds: Vec<_> = (0..llvm::case_count(40)).collect();
    for batch in seeds.chunks(250) {
        let expected = run(&cfg::program(batch.iter().copied())).expect("a run");
        for (seed, expected) in batch.iter().zip(expected.lines()) {
            let verdict = match llvm::opt(&[&pipeline], &cfg::program([*seed])) {
                Err(_) => "crashed or invalid",
                Ok(output) if !Module::parse(&output).bodies().all(|it| is_structured(&it)) => {
                    "unstructured"
                }
                Ok(output) => {
                    match llvm::run("timeout", &["5", "lli-22", "-O0", "--jit-kind=mcjit"], &output)
                    {
                        Ok(printed) if printed.lines().next() == Some(expected) => "right",
                        _ => "wrong result",
                    }
                }
            };
            *score.entry(verdict).or_default() += 1;
        }
    }
    println!("opt-22 on {} functions: {score:?}", seeds.len());
    assert!((1..seeds.len()).contains(&score["right"]), "the manual's comparison is out of date");
}

/// The three instructions that the pass does not take.
pub(crate) fn has_odd_branch(function: &Function) -> bool {
    function
        .insts()
        .any(|(_, it)| matches!(it.opcode, Opcode::Invoke | Opcode::CallBr | Opcode::IndirectBr))
}
