//! Pointer types, block captures and symbols.

#[path = "../support/llvm.rs"]
mod llvm;

mod captures;
mod dxil;
mod flow;
mod limits;
mod overlay;
mod recovery;
mod sizes;
mod symbols;

use std::sync::Arc;

use cfgscope_ir::{Function, Module, Name};
use cfgscope_passes::pointers::{Mode, TypeTable};

fn sample(name: &str) -> Arc<Module> {
    Module::parse(&llvm::read(&llvm::samples().join(name)))
}

fn function(module: &Arc<Module>, name: &str) -> Function {
    let global = module.global(&Name::named(name)).expect("a global of that name");
    module.body(global.id).expect("a body")
}

/// Checks `value: type` pairs. A local of any function but `@f` is written like `@g %x`.
#[track_caller]
fn assert_types(mode: Mode, text: &str, expected: &[&str]) {
    let table = TypeTable::of(&Module::parse(text), mode);
    let rows = table.rows().map(|row| match row.function() {
        Some(function) if function.as_str() != "f" => {
            format!("@{function} {}: {}", row.value(), row.ty())
        }
        _ => format!("{}: {}", row.value(), row.ty()),
    });
    let rows: Vec<String> = rows.collect();
    for row in expected {
        assert!(rows.iter().any(|it| it == row), "no `{row}` in {rows:#?}");
    }
}

/// A module of one function, `void @f(ptr %p)`.
fn with_body(body: &str) -> String {
    format!("define void @f(ptr %p) {{\n{}\nret void\n}}\n", body.replace("; ", "\n"))
}
