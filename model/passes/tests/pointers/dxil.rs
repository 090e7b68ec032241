//! The rules of the DirectX analysis.

use cfgscope_ir::Module;
use cfgscope_passes::pointers::{Bytes, Mode, TypeTable};
use cfgscope_testing::llvm;
use cfgscope_testing::modules::sample;

use crate::{assert_types, with_body};

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_types(Mode::Dxil, text, expected);
}

#[test]
#[ignore = "needs CFGSCOPE_SHARED"]
fn every_recorded_row_is_given() {
    let recorded = llvm::read(&llvm::shared("corpus/pointer-types.tsv"));
    let rows: Vec<_> = recorded.lines().skip(1).filter_map(|line| line.split_once('\t')).collect();
    assert!(rows.len() > 1000);
    for rows in rows.chunk_by(|a, b| a.0 == b.0) {
        let module = Module::parse(&llvm::read(&llvm::shared("corpus").join(rows[0].0)));
        let ours: Vec<_> =
            TypeTable::of(&module, Mode::Dxil).rows().map(|row| row.to_string()).collect();
        for (file, row) in rows {
            assert!(ours.iter().any(|it| it == row), "{file}: no `{row}` in {ours:#?}");
        }
    }
}

#[test]
fn the_cases_of_llvms_unit_tests_give_these_tables() {
    let element = "getelementptr ([10 x i32], ptr @g, i32 0, i32 1)";
    let cases: [(&str, &str, &[&str]); 7] = [
        (
            "i64 @f(ptr %p)",
            "store i32 0, ptr %p\n%v = load i64, ptr %p\nret i64 %v",
            &["i64 (i8*)*", "i8*"],
        ),
        ("i32 @f(ptr %p)", "store i32 0, ptr %p\nret i32 0", &["i32 (i32*)*", "i32*"]),
        ("i32 @f(ptr %p)", "%v = load i32, ptr %p\nret i32 %v", &["i32 (i32*)*", "i32*"]),
        (
            "ptr @f(ptr %p)",
            "%e = getelementptr i64, ptr %p, i64 1\nret ptr %e",
            &["i64* (i64*)*", "i64*", "i64*"],
        ),
        (
            "i32 @f()",
            &format!("%v = load i32, ptr {element}\nret i32 %v"),
            &["[10 x i32]*", "i32 ()*", "i32*"],
        ),
        (
            "i64 @f(ptr %p)",
            "%q = load ptr, ptr %p\n%v = load i64, ptr %q\nret i64 %v",
            &["i64 (i64**)*", "i64**", "i64*"],
        ),
        (
            "i64 @f(ptr %p)",
            "%a = bitcast ptr %p to ptr\n%b = bitcast ptr %p to ptr\nstore i32 0, ptr %a\n\
             %v = load i64, ptr %b\nret i64 %v",
            &["i64 (i8*)*", "i8*", "i32*", "i64*"],
        ),
    ];
    for (header, body, expected) in cases {
        let global =
            if body.contains("@g") { "@g = global [10 x i32] zeroinitializer" } else { "" };
        let table = TypeTable::of(
            &Module::parse(&format!("{global}\ndefine {header} {{\n{body}\n}}")),
            Mode::Dxil,
        );
        assert_eq!(
            table.rows().map(|row| row.ty().to_string()).collect::<Vec<_>>(),
            expected,
            "{body}"
        );
    }
}

const TWO_LOADS: &str =
    "%a = load ptr, ptr @g\n%b = load ptr, ptr @g\nstore i16 0, ptr %a\nstore i64 0, ptr %b";

#[test]
fn the_last_pointer_load_after_the_definition_wins() {
    check(&with_body(&TWO_LOADS.replace("@g", "%p")), &["%p: i64**"]);
    check(&format!("@g = global ptr null\n{}", with_body(TWO_LOADS)), &["@g: i64**"]);
}

#[test]
fn before_the_definition_the_first_one_wins() {
    check(&format!("{}@g = global ptr null", with_body(TWO_LOADS)), &["@g: i16**"]);
    let early = format!(
        "br label %def; use:; {}; ret void; def:; %q = alloca ptr",
        TWO_LOADS.replace("@g", "%q")
    );
    check(&with_body(&format!("{early}; br label %use; end:")), &["%q: i16**"]);
    check(
        &with_body(&format!("{early}; %c = load ptr, ptr %q; store half 0.0, ptr %c")),
        &["%q: half**"],
    );
}

#[test]
fn a_loaded_pointer_overrides_a_conflict() {
    let body = "store i32 0, ptr %p; %q = load ptr addrspace(3), ptr %p; store float 0.0, ptr %p";
    check(&with_body(body), &["%p: i8 addrspace(3)**"]);
}

#[test]
fn a_getelementptr_over_ptr_adds_a_level() {
    let body = "%e = getelementptr ptr, ptr %p, i64 1; %q = load ptr, ptr %e; store i32 0, ptr %q";
    check(&with_body(body), &["%e: i32**", "%p: i32***"]);
}

#[test]
fn first_guesses() {
    let body = "%slot = alloca ptr addrspace(1); store ptr addrspace(1) null, ptr %slot; \
                %many = alloca [2 x ptr]; %array = alloca [4 x i32]; store i32 0, ptr %array";
    check(&with_body(body), &["%slot: i8 addrspace(1)**", "%many: [2 x ptr]*", "%array: i8*"]);
}

#[test]
fn a_constant_with_zero_indices_is_the_global_itself() {
    let body = with_body("store i32 0, ptr getelementptr ([4 x i32], ptr @g, i32 0, i32 0)");
    check(&format!("@g = global [4 x i32] zeroinitializer\n{body}"), &["@g: i8*"]);
}

#[test]
fn signatures() {
    let text = "@n = global i32 0
        declare i32 @printf(ptr, ...)
        define ptr @same(i1 %c) { br i1 %c, label %a, label %b
          a: ret ptr @n
          b: %x = alloca i32
          ret ptr %x }
        define ptr @differ(i1 %c) { br i1 %c, label %a, label %b
          a: ret ptr @n
          b: ret ptr null }
        define ptr @getter() { %s = call float @llvm.sin.f32(float 0.0)
          ret ptr @same }";
    let expected = ["@same: i32* (i1)*", "@differ: i8* (i1)*", "@getter: i32* (i1)* ()*"];
    check(text, &expected);
    check(text, &["@printf: i32 (i8*)*", "@llvm.sin.f32: float (float)*"]);
}

#[test]
fn an_alias_has_no_link_to_its_target() {
    let text =
        format!("@g = global i32 0\n@a = alias i32, ptr @g\n{}", with_body("store i16 0, ptr @a"));
    check(&text, &["@a: i16*", "@g: i32*"]);
}

#[test]
fn every_i8_pointer_has_its_reason() {
    let table = TypeTable::of(&sample("pointer-types.ll"), Mode::Dxil);
    let row = |value| table.rows().find(|row| row.value() == value).expect("a row");
    let reasons = ["%item", "%spare", "%bits", "%tag"].map(|value| row(value).bytes());
    assert_eq!(
        reasons,
        [None, Some(Bytes::NoEvidence), Some(Bytes::Conflict), Some(Bytes::Access)]
    );
    assert_eq!(
        row("%bits").explanation(),
        "%bits is i8* because of a conflict: i32 is stored through it, but float is loaded from it."
    );
}
