//! The parser, the printer and the builders.

mod attributes;
mod building;
mod debug_info;
mod flags;
mod floats;
mod metadata;
mod model;
mod names;
mod qualifiers;
mod recovery;
mod robustness;
mod round_trip;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cfgscope_ir::{Inst, Module, Problem, print_module};
use cfgscope_testing::functions::first_function;
use cfgscope_testing::llvm;

/// Valid modules, in the syntax of several LLVM versions.
fn forms() -> Vec<PathBuf> {
    llvm::ll_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir/forms"))
}

/// The instructions of a function with this body, in a module that goes on with `rest`.
fn instructions(body: &str, rest: &str) -> (Arc<Module>, Vec<Inst>) {
    let function = first_function(&format!("define void @f() {{\n{body}\n}}\n{rest}"));
    (function.module().clone(), function.insts().map(|(_, inst)| Inst::clone(inst)).collect())
}

/// Each problem, as `line:column message`.
fn problems(text: &str) -> Vec<String> {
    let module = Module::parse(text);
    let mut problems: Vec<Problem> = module.problems().to_vec();
    module.bodies().for_each(|function| problems.extend_from_slice(function.problems()));
    let describe = |problem: &Problem| {
        let place = module.locate(problem.span);
        format!("{}:{} {}", place.line, place.column, problem.message)
    };
    problems.iter().map(describe).collect()
}

fn reprint(text: &str) -> String {
    let module = Module::parse(text);
    print_module(&module, &module.bodies().collect::<Vec<_>>())
}
