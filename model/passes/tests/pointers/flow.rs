//! Propagation.

use cfgscope_passes::pointers::Mode;

use crate::{assert_types, with_body};

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_types(Mode::Flow, text, expected);
}

#[test]
fn types_cross_phis_selects_and_casts_both_ways() {
    let backward = "entry:; %a = bitcast ptr %p to ptr; %b = select i1 true, ptr %a, ptr null; br label %loop; \
        loop:; %c = phi ptr [ %b, %entry ], [ %c, %loop ]; %d = addrspacecast ptr %c to ptr addrspace(4); \
        store float 0.0, ptr addrspace(4) %d; br i1 true, label %loop, label %end; end:";
    check(&with_body(backward), &["%p: float*", "%a: float*", "%b: float*", "%c: float*"]);
    let forward = "%x = alloca i16; %y = addrspacecast ptr %x to ptr addrspace(4); %z = select i1 true, ptr %x, ptr %p";
    check(&with_body(forward), &["%y: i16 addrspace(4)*", "%z: i16*", "%p: i16*"]);
}

#[test]
fn types_cross_memory() {
    check(&with_body("%x = alloca i32; store ptr %x, ptr %p"), &["%p: i32**"]);
    let spilled = "%slot = alloca ptr; store ptr %p, ptr %slot; %q = load ptr, ptr %slot; store i64 0, ptr %q";
    check(&with_body(spilled), &["%slot: i64**", "%p: i64*"]);
    let indexed =
        "%e = getelementptr ptr, ptr %p, i64 1; %q = load ptr, ptr %e; store i32 0, ptr %q";
    check(&with_body(indexed), &["%e: i32**", "%p: i32**"]);
}

#[test]
fn a_field_has_one_type_in_all_functions() {
    let field = "%field = getelementptr %pair, ptr %p, i32 0, i32 1; %q = load ptr, ptr %field";
    let user = with_body(&format!("{field}; store double 0.0, ptr %q")).replace("@f(", "@g(");
    check(
        &format!("%pair = type {{ i32, ptr }}\n{user}{}", with_body(field)),
        &["%q: double*", "%field: double**"],
    );
}

#[test]
fn types_cross_calls_and_returns() {
    let text = "declare ptr @make(ptr, ...)
        define ptr @same(ptr %x) { ret ptr %x }
        define void @f(ptr %p, ptr %callback) {
          %q = call ptr @same(ptr %p)
          store i32 0, ptr %q
          %r = call ptr (ptr, ...) @make(ptr %p)
          store float 0.0, ptr %r
          call void %callback(ptr %r)
          ret void }";
    check(
        text,
        &[
            "%p: i32*",
            "@same: i32* (i32*)*",
            "@make: float* (i32*, ...)*",
            "%callback: void (float*)*",
        ],
    );
}

#[test]
fn types_come_from_initializers_and_aliases() {
    let text = "@n = global i64 0
        @s = constant [3 x i8] c\"hi\\00\"
        @to_n = global ptr @n
        @other = alias ptr, ptr @to_n
        @table = global { ptr, [1 x ptr] } { ptr @s, [1 x ptr] [ptr @f] }\n";
    check(
        &(text.to_owned() + &with_body("%q = load ptr, ptr @other")),
        &["@to_n: i64**", "@other: i64**", "%q: i64*", "@table: { i8*, [1 x void (i8*)*] }*"],
    );
}

#[test]
fn an_aggregate_agrees_with_its_first_member() {
    let types = "%s = type { [2 x i32], float }\n";
    let both = with_body("%v = load i32, ptr %p; %e = getelementptr %s, ptr %p, i32 0, i32 1");
    check(&format!("{types}{both}"), &["%p: %s*"]);
    check(
        &with_body("%e = getelementptr [4 x i32], ptr %p, i32 0, i32 1; store i32 0, ptr %p"),
        &["%p: [4 x i32]*"],
    );
    let caller = with_body("store i32 0, ptr %p; call void @g(ptr %p)");
    check(&format!("{types}{}{caller}", both.replace("@f(", "@g(")), &["%p: %s*"]);
}

#[test]
fn a_real_conflict_stays() {
    check(&with_body("store i32 0, ptr %p; %v = load float, ptr %p"), &["%p: i8*"]);
    let arms = "%a = alloca i32; %b = alloca float; %c = select i1 true, ptr %a, ptr %b";
    check(&with_body(arms), &["%a: i32*", "%b: float*", "%c: i8*"]);
}

#[test]
fn a_void_pointer_does_not_mix_up_its_callers() {
    let calls = "%a = alloca i32; %b = alloca float; call void @any(ptr %a); call void @any(ptr %b); \
                 call void @any(ptr %p); %m = call ptr @malloc(i64 8); store double 0.0, ptr %m";
    check(
        &format!("declare void @any(ptr)\ndeclare ptr @malloc(i64)\n{}", with_body(calls)),
        &[
            "%a: i32*",
            "%b: float*",
            "%p: i8*",
            "@any: void (i8*)*",
            "%m: double*",
            "@malloc: i8* (i64)*",
        ],
    );
}

#[test]
fn byte_offsets_and_memcpy_yield_to_other_evidence() {
    let body = "%e = getelementptr i8, ptr %p, i64 4; store i32 0, ptr %e; store i64 0, ptr %p; \
                call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %e, i64 4, i1 false)";
    check(&with_body(body), &["%e: i32*", "%p: i64*"]);
}

#[test]
fn an_attribute_is_evidence() {
    check("%s = type { i32 }\ndeclare void @g(ptr sret(%s) align 4)", &["@g: void (%s*)*"]);
}

#[test]
fn types_flow_through_a_local_that_is_allocated_as_bytes() {
    let text = with_body(
        "%slot = alloca [8 x i8]; store ptr %p, ptr %slot; %x = load ptr, ptr %slot; \
         %y = load ptr, ptr %slot; %v = load i32, ptr %x",
    );
    assert_types(Mode::Flow, &text, &["%p: i32*", "%y: i32*", "%slot: [8 x i8]*"]);
}

#[test]
fn a_pointer_into_a_resource_has_the_type_of_its_elements() {
    let text = |target: &str, resource: &str| {
        let call = format!(
            "call ptr @llvm.{target}.resource.getpointer(target({resource}) poison, i32 0)"
        );
        let body =
            format!("%e = {call}; %m = getelementptr i8, ptr %e, i32 4; store i16 0, ptr %m");
        format!("%P = type {{ float, i16 }}\n{}", with_body(&body))
    };
    for (target, resource, element) in [
        ("dx", r#""dx.RawBuffer", %P, 1, 0"#, "%e: %P*"),
        ("dx", r#""dx.TypedBuffer", <4 x float>, 1, 0, 0"#, "%e: <4 x float>*"),
        ("spv", r#""spirv.VulkanBuffer", [0 x %P], 12, 1"#, "%e: %P*"),
        ("dx", r#""dx.RawBuffer", i8, 1, 0"#, "%e: i8*"),
        ("dx", r#""dx.CBuffer", %P"#, "%e: i8*"),
    ] {
        check(&text(target, resource), &[element, "%m: i16*"]);
        assert_types(Mode::Dxil, &text(target, resource), &["%e: i8*"]);
    }
}
