//! Pointer types.

mod dxil;
mod flow;
mod limits;
mod overlay;
mod recovery;
mod sizes;
mod snapshots;

use cfgscope_ir::Module;
use cfgscope_passes::pointers::{Mode, TypeTable};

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
