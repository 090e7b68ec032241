//! Findings and dominators, against fixtures and against LLVM 22.

mod convergence;
mod damage;
mod divergence;
mod dominators;
mod fixtures;
mod modules;
mod mutations;
mod real;
mod scale;
mod uniformity;

use cfgscope_check::{self as check, Finding, Severity};
use cfgscope_ir::Module;

fn errors(text: &str) -> Vec<Finding> {
    let module = Module::parse(text);
    let in_bodies = module.bodies().flat_map(|function| check::function(&function));
    let all = check::module(&module).into_iter().chain(in_bodies);
    all.filter(|finding| finding.severity == Severity::Error).collect()
}
