//! Modules to test with.

use std::sync::Arc;

use cfgscope_ir::{Function, Module, Name};

use crate::llvm;

pub fn sample(name: &str) -> Arc<Module> {
    Module::parse(&llvm::read(&llvm::samples().join(name)))
}

pub fn function(module: &Arc<Module>, name: &str) -> Function {
    let global = module.global(&Name::named(name)).expect("a global of that name");
    module.body(global.id).expect("a body")
}
