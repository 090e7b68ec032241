//! What a transformation may and may not do, one pair for each rule.

use cfgscope_interpreter::{Verdict, behaviour};
use cfgscope_testing::functions::function;
use cfgscope_trace::Progress;

const DECLARED: &str = r#"
@g = external global i32
declare void @any(...)
declare i32 @number()
declare i32 @peek(ptr) nounwind willreturn memory(argmem: read)
declare i32 @look() nounwind willreturn memory(read)
declare void @blind() memory(inaccessiblemem: readwrite)
declare void @borrow(ptr captures(none))
declare void @set(ptr initializes((0, 4))) nounwind memory(argmem: readwrite)
declare void @scribble(ptr captures(none)) nounwind willreturn memory(argmem: write)
declare void @need(ptr nonnull noundef)
declare noalias ptr @take(i64) allockind("alloc,uninitialized")
declare void @give(ptr) allockind("free")
!0 = !{!"int"}
!1 = !{!"float"}
"#;

/// The verdict or the message for two bodies whose instructions are separated by `;`.
fn judged(declared: &str, header: &str, bodies: [&str; 2]) -> String {
    let [before, after] = bodies.map(|body| {
        function(&format!("{declared}\ndefine {header} {{\n{}\n}}", body.replace(';', "\n")))
    });
    match behaviour(&before, &after, 300, &Progress::default()) {
        Verdict::Differs(difference) => format!("differs: {}", difference.message),
        other => other.to_string(),
    }
}

/// Each line has a header, two bodies and a part of the outcome, with `|` between them.
#[track_caller]
fn check(declared: &str, table: &str) {
    let fault = |line: &str| {
        let [header, before, after, expected] =
            line.split(" | ").map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let found = judged(declared, header, [before, after]);
        (!found.contains(expected)).then(|| format!("{}\n    {found}", line.trim()))
    };
    let faults: Vec<_> = table.lines().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn promises_are_honoured() {
    check(DECLARED, "nonnull ptr @f(i1 %c, ptr %p) | %s = select i1 %c, ptr null, ptr %p; ret ptr %s | ret ptr %p | no difference
        ptr @f(i1 %c, ptr %p) | %s = select i1 %c, ptr null, ptr %p; ret ptr %s | ret ptr %p | returns null
        noundef i8 @f(i1 %c) | br i1 %c, label %a, label %b; a: ret i8 undef; b: ret i8 1 | br i1 %c, label %a, label %b; a: unreachable; b: ret i8 1 | no difference
        void @f(i1 %c, ptr %p) | %s = select i1 %c, ptr null, ptr %p; call void @need(ptr %s); ret void | call void @need(ptr %p); ret void | no difference
        i1 @f(ptr %p) | %v = load i8, ptr %p, !range !{i8 0, i8 2, i8 5, i8 7}; %c = icmp eq i8 %v, 3; ret i1 %c | ret i1 false | no difference
        i1 @f(ptr %p) | %v = load i8, ptr %p, !range !{i8 0, i8 2, i8 5, i8 7}; %c = icmp eq i8 %v, 6; ret i1 %c | ret i1 false | returns true
        i1 @f(float nofpclass(nan) %x) | %c = fcmp ord float %x, 0.0; ret i1 %c | ret i1 true | no difference
        void @f(ptr %p) | store i32 1, ptr %p; call void @set(ptr %p); ret void | call void @set(ptr %p); ret void | no difference
        void @f(ptr %p) | store i64 -1, ptr %p; call void @set(ptr %p); ret void | call void @set(ptr %p); ret void | stores -1 to %p
        void @f() | %p = call ptr @take(i64 4); store i8 1, ptr %p; call void @give(ptr %p); ret void | ret void | no difference
        void @f(ptr %p) | call void @give(ptr %p); ret void | ret void | calls @give(%p)
        void @f() | %a = alloca i8; call void @scribble(ptr %a); ret void | ret void | no difference
        void @f(ptr %p) | store i8 1, ptr %p; %r = call ptr @strncpy(ptr %p, ptr @g, i64 4); ret void | %r = call ptr @strncpy(ptr %p, ptr @g, i64 4); ret void | depend on @strncpy
        i8 @f() null_pointer_is_valid | %v = load i8, ptr null; ret i8 1 | ret i8 2 | returns 2
        i8 @f() | store i8 0, ptr addrspace(3) null; ret i8 1 | store i8 0, ptr addrspace(3) null; ret i8 2 | returns 2
        i1 @f(i1 %c) | call void @llvm.experimental.guard(i1 %c); ret i1 %c | call void @llvm.experimental.guard(i1 %c); ret i1 true | no difference
        void @f(i1 %c) | call void @llvm.experimental.guard(i1 %c); ret void | ret void | deoptimizes");
}

#[test]
fn odd_values_are_tried() {
    check(DECLARED, "i1 @f(double %a) | %c = fcmp oeq double %a, %a; ret i1 %c | ret i1 true | returns false
        double @f(double %a) | %r = fadd double %a, 0.0; ret double %r | ret double %a | the second returns -0.0
        double @f(double %a) | %r = fsub double %a, %a; ret double %r | ret double 0.0 | returns NaN
        double @f(double %a) | %r = fsub nnan double %a, %a; ret double %r | ret double 0.0 | no difference
        double @f(double %a) | %r = fsub double -0.0, %a; ret double %r | %r = fneg double %a; ret double %r | no difference
        double @f(double %a) | %r = fdiv double %a, 5.0; ret double %r | %r = fmul double %a, 0.2; ret double %r | differs
        double @f(double %a) | %r = fdiv arcp double %a, 5.0; ret double %r | %r = fmul arcp double %a, 0.2; ret double %r | depend on fast-math
        i1 @f(i1 %a, i1 %b) | %r = select i1 %a, i1 %b, i1 false; ret i1 %r | %r = and i1 %a, %b; ret i1 %r | the second returns poison
        i1 @f(i1 %a, i1 noundef %b) | %r = select i1 %a, i1 %b, i1 false; ret i1 %r | %r = and i1 %a, %b; ret i1 %r | no difference
        i8 @f(ptr %p, ptr %q) | store i8 1, ptr %p; store i8 2, ptr %q; %v = load i8, ptr %p; ret i8 %v | store i8 1, ptr %p; store i8 2, ptr %q; ret i8 1 | returns 2
        i8 @f(ptr %p, ptr noalias %q) | store i8 1, ptr %p; store i8 2, ptr %q; %v = load i8, ptr %p; ret i8 %v | store i8 1, ptr %p; store i8 2, ptr %q; ret i8 1 | no difference
        i8 @f(ptr %p, ptr %q) | store i8 1, ptr %p, !tbaa !0; store i8 2, ptr %q, !tbaa !1; %v = load i8, ptr %p, !tbaa !0; ret i8 %v | store i8 1, ptr %p; store i8 2, ptr %q; ret i8 1 | no difference
        i32 @f(ptr %p) | store i32 1, ptr @g; store i32 2, ptr %p; %v = load i32, ptr @g; ret i32 %v | store i32 1, ptr @g; store i32 2, ptr %p; ret i32 1 | returns 2");
}

#[test]
fn volatile_and_atomic_accesses_and_fences_keep_their_order() {
    check(DECLARED, "void @f() | %v = load volatile i32, ptr @g; ret void | ret void | does `volatile load` of 4 bytes at @g
        void @f() | store volatile i8 1, ptr @g; store volatile i8 2, ptr @g; ret void | store volatile i8 2, ptr @g; ret void | of 1 to 1 byte at @g
        void @f() | store atomic i8 1, ptr @g release, align 1; ret void | store atomic i8 1, ptr @g monotonic, align 1; ret void | `monotonic store`
        void @f() | store i8 1, ptr @g; fence release; ret void | fence release; store i8 1, ptr @g; ret void | Before it does `release fence`
        i8 @f() | fence acquire; %v = load i8, ptr @g; ret i8 %v | %v = load i8, ptr @g; fence acquire; ret i8 %v | differs
        void @f() | fence acquire; fence seq_cst; ret void | fence seq_cst; ret void | no difference
        i8 @f() | %a = alloca i8; store atomic i8 1, ptr %a seq_cst, align 1; %v = load i8, ptr %a; ret i8 %v | ret i8 1 | no difference");
}

#[test]
fn a_callee_reads_and_writes_what_it_can_reach() {
    check(DECLARED, "void @f() | %a = alloca i8; store i8 1, ptr %a; call void @any(ptr %a); ret void | %a = alloca i8; store i8 2, ptr %a; call void @any(ptr %a); ret void | the byte at %a is 1 in the first version, but 2 in the second
        void @f() | %a = alloca i8; %b = alloca ptr; store ptr %a, ptr %b; store i8 1, ptr %a; call void @any(ptr %b); ret void | %a = alloca i8; %b = alloca ptr; store ptr %a, ptr %b; call void @any(ptr %b); ret void | but undef in the second
        i8 @f() | %a = alloca i8; call void @any(ptr %a); store i8 1, ptr %a; call void @any(); %v = load i8, ptr %a; ret i8 %v | %a = alloca i8; call void @any(ptr %a); store i8 1, ptr %a; call void @any(); ret i8 1 | the second returns 1
        i8 @f() | %a = alloca i8; call void @borrow(ptr %a); store i8 1, ptr %a; call void @any(); %v = load i8, ptr %a; ret i8 %v | %a = alloca i8; call void @borrow(ptr %a); call void @any(); ret i8 1 | no difference
        i8 @f() | call void @any(); %v = load i8, ptr @g; ret i8 %v | %v = load i8, ptr @g; call void @any(); ret i8 %v | differs
        i8 @f() | call void @blind(); %v = load i8, ptr @g; ret i8 %v | %v = load i8, ptr @g; call void @blind(); ret i8 %v | no difference
        i8 @f(ptr noalias dereferenceable(1) %p) | call void @any(); %v = load i8, ptr %p; ret i8 %v | %v = load i8, ptr %p; call void @any(); ret i8 %v | no difference
        i32 @f(ptr %p) | store i8 1, ptr %p; %v = call i32 @peek(ptr %p); ret i32 %v | %v = call i32 @peek(ptr %p); store i8 1, ptr %p; ret i32 %v | differs
        i32 @f() | store i8 1, ptr @g; %v = call i32 @look(); ret i32 %v | %v = call i32 @look(); store i8 1, ptr @g; ret i32 %v | differs
        i32 @f(ptr noalias %p) | store i8 1, ptr @g; %v = call i32 @peek(ptr %p); ret i32 %v | %v = call i32 @peek(ptr %p); store i8 1, ptr @g; ret i32 %v | no difference");
}

#[test]
fn a_dump_is_judged_as_far_as_its_callees_attributes_do_not_matter() {
    check("", "i8 @f() | call void @a(i8 1) #3; ret i8 0 | call void @a(i8 2) #3; ret i8 0 | calls @a(2)
        i8 @f() | %r = call i8 @a(); %s = add i8 %r, 1; ret i8 %s | %r = call i8 @a(); %s = add i8 %r, 2; ret i8 %s | differs
        i8 @f(i1 %c) | br i1 %c, label %a, label %b; a: call void @a(); br label %b; b: ret i8 0 | br i1 %c, label %b, label %a; a: call void @a(); br label %b; b: ret i8 0 | calls @a()
        i8 @f(ptr dereferenceable(1) %p) | call void @a(); %v = load i8, ptr %p; ret i8 %v | %v = load i8, ptr %p; call void @a(); ret i8 %v | no difference
        i8 @f() | %r = call i8 @a(); %s = call i8 @a(); %t = sub i8 %r, %s; ret i8 %t | ret i8 0 | the attributes of @a, which the text leaves out
        i8 @f() | %r = call i8 @a(); %s = call i8 @a(); %t = sub i8 %r, %s; ret i8 %t | ret i8 1 | returns 1
        i1 @f() | %r = call ptr @a(); %c = icmp eq ptr %r, null; ret i1 %c | %r = call ptr @a(); ret i1 false | the attributes of @a
        ptr @f(ptr %p) | %q = getelementptr %S, ptr %p, i64 0, i32 1; ret ptr %q | %q = getelementptr i8, ptr %p, i64 4; ret ptr %q | the layout of %S
        ptr @f(ptr %p, i64 %i) | %j = add i64 %i, 1; %q = getelementptr %S, ptr %p, i64 %j; ret ptr %q | %q = getelementptr %S, ptr %p, i64 %i; %r = getelementptr i8, ptr %q, i64 24; ret ptr %r | the layout of %S
        void @f(ptr %p) | %q = getelementptr %S, ptr %p, i64 0, i32 1; store i8 1, ptr %q; ret void | %q = getelementptr %S, ptr %p, i64 0, i32 1; store i8 2, ptr %q; ret void | stores 2
        void @f() | call void @a(); ret void | ret void | the attributes of @a
        void @f() | call void @a(); ret void | call void @a(); unreachable | the attributes of @a
        i1 @f(ptr %p) | %v = load i8, ptr %p, !range !7; %c = icmp ult i8 %v, 2; ret i1 %c | ret i1 true | a `!range`");
}

#[test]
fn an_internal_function_is_held_only_to_what_its_callers_pass() {
    let caller = "define i8 @main() {\n%r = call i8 @f(i8 3)\nret i8 %r\n}";
    check(
        caller,
        "internal i8 @f(i8 %n) | ret i8 %n | ret i8 3 | no difference
        internal i8 @f(i8 %n) | ret i8 %n | ret i8 4 | returns 3
        i8 @f(i8 %n) | ret i8 %n | ret i8 3 | differs",
    );
    check(
        "@one = internal global i8 0\n@pair = internal global [2 x i8] zeroinitializer",
        "i8 @f() | %v = load i8, ptr @one; ret i8 %v | ret i8 0 | no difference
        i8 @f() | %v = load i8, ptr @pair; ret i8 %v | ret i8 0 | differs",
    );
}

#[test]
fn runs_are_steered_through_a_chain_of_rare_branches() {
    let chain = |result: u8| {
        let link = |at| {
            format!(
                "b{at}: %r{at} = call i32 @number(); %c{at} = icmp eq i32 %r{at}, {at}77; br i1 %c{at}, label %b{}, label %out;",
                at + 1
            )
        };
        format!("{} b16: ret i8 {result}; out: ret i8 0", (1..16).map(link).collect::<String>())
    };
    assert!(judged(DECLARED, "i8 @f()", [&chain(1), &chain(2)]).contains("returns 2 in %b16"));
}
