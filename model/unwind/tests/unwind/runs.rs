//! The predicted order of destructors and handlers, against what programs really do.

use std::collections::{BTreeMap, BTreeSet};

use cfgscope_analysis::names;
use cfgscope_ir::{BlockId, Function, Inst, Module};
use cfgscope_testing::workshop::{MSVC_CLANG, Workshop};
use cfgscope_testing::{llvm, modules};
use cfgscope_unwind::{Action, ActionKind, Site, Thrown, Unwinder};

use crate::programs;

/// The `N` of a name such as `Guard<N>::~Guard`.
fn argument(name: &str, template: &str) -> Option<String> {
    Some(name.split_once(&format!("{template}<"))?.1.split_once('>')?.0.to_owned())
}

fn called(inst: &Inst, template: &str) -> Option<String> {
    argument(&names::readable(inst.callee_name()?), template)
}

/// The number of the clause that starts at a block, if no branch stands in the way.
fn clause_at(function: &Function, head: BlockId) -> Option<String> {
    let only = |block: &BlockId| match function.block(*block).successors() {
        [next] => Some(*next),
        _ => None,
    };
    let blocks = std::iter::successors(Some(head), only).take(9);
    blocks.flat_map(|it| &function.block(it).insts).find_map(|inst| called(inst, "caught"))
}

/// The lines that a program prints for an action.
fn lines(function: &Function, action: &Action) -> Vec<String> {
    let clause = action.block.and_then(|block| clause_at(function, block));
    match (action.kind, action.is_certain, clause) {
        (ActionKind::Cleanup, true, _) if action.calls.iter().all(|it| it.1) => {
            let guards = action.calls.iter().filter_map(|(name, _)| argument(name, "Guard"));
            guards.map(|number| format!("destroy {number}")).collect()
        }
        (ActionKind::Catch, true, Some(number)) => vec![format!("catch {number}")],
        _ => vec![action.word().to_owned()],
    }
}

/// By program, site and type: what was printed up to the handler.
fn observations(output: &str) -> BTreeSet<(&str, &str, &str, Vec<&str>)> {
    let (mut all, mut program, mut lines) = (BTreeSet::new(), "", output.lines());
    while let Some(line) = lines.next() {
        match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
            ["program", number] => program = number,
            ["throw", site, ty] => {
                let count = lines.clone().take_while(|it| it.starts_with("destroy")).count();
                all.insert((program, site, ty, lines.by_ref().take(count + 1).collect()));
            }
            _ => {}
        }
    }
    all
}

/// `run` turns `programs.ll` at an optimisation level into output.
fn assert_predicted(workshop: &Workshop, clang: &str, run: impl Fn(&str) -> String) {
    let count = llvm::case_count(16);
    workshop.write("programs.cpp", &programs::source(count));
    for level in ["-O0", "-O2"] {
        let text = workshop.run(&format!("{clang} {level} -S -emit-llvm -o- programs.cpp"));
        workshop.write("programs.ll", &text);
        let (module, output) = (Module::parse(&text), run(level));
        let observations = Vec::from_iter(observations(&output));
        let (mut types, mut wrong) = (BTreeMap::new(), Vec::new());
        for throws in observations.chunk_by(|a, b| a.0 == b.0) {
            let function = modules::function(&module, &format!("program{}", throws[0].0));
            let (unwinder, mut sites) = (Unwinder::of(&function), BTreeMap::<_, Vec<_>>::new());
            for block in function.blocks() {
                for (position, inst) in block.insts.iter().enumerate() {
                    let site = Site::at(&function, block.id, position);
                    sites.entry(called(inst, "site")).or_default().extend(site);
                }
            }
            for (program, number, ty, printed) in throws {
                let thrown =
                    types.entry(*ty).or_insert_with(|| Thrown::named(&module, ty).expect("a type"));
                for site in &sites[&Some((*number).to_owned())] {
                    let actions = unwinder.walk(*site, Some(thrown)).actions;
                    let predicted =
                        Vec::from_iter(actions.iter().flat_map(|it| lines(&function, it)));
                    if predicted != *printed {
                        wrong.push(format!(
                            "program {program}, site {number}, {ty}: {predicted:?}, not {printed:?}"
                        ));
                    }
                }
            }
        }
        println!(
            "{clang} {level}: {count} programs, {} throws, {} wrong",
            observations.len(),
            wrong.len()
        );
        assert!(wrong.is_empty(), "{level}:\n{}", wrong[..wrong.len().min(12)].join("\n"));
        assert!(observations.len() as u64 > 20 * count);
    }
}

#[test]
#[ignore = "needs clang 22, LLVM 22 and g++"]
fn itanium_programs_run_what_is_predicted() {
    let workshop = Workshop::default();
    assert_predicted(&workshop, "clang-22 -std=c++17 -w", |level| {
        workshop.run(&format!(
            "llc-22 {level} -relocation-model=pic -filetype=obj programs.ll -o programs.o"
        ));
        workshop.run_natively("programs.o")
    });
}

#[test]
#[ignore = "needs clang 22, LLVM 22, lld 22 and wine"]
fn msvc_programs_run_what_is_predicted() {
    let workshop = Workshop::for_windows();
    assert_predicted(&workshop, MSVC_CLANG, |level| {
        workshop.run(&format!("llc-22 {level} -filetype=obj programs.ll -o programs.obj"));
        workshop.run_under_wine("programs.obj")
    });
}
