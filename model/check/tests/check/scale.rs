//! Shapes on which recursion would overflow the stack, or a quadratic method would never end.

use cfgscope_analysis::states::States;
use cfgscope_check::{self as check, Code};
use cfgscope_testing::functions::first_function;

const SIZE: usize = 100_000;

fn function(body: impl Iterator<Item = String>, end: &str) -> cfgscope_ir::Function {
    let header = "declare i32 @__CxxFrameHandler3(...)\ndeclare void @g()\n\
        define void @f(i1 %c, i32 %k) personality ptr @__CxxFrameHandler3 {\n";
    first_function(&format!("{header}{}{end}\n}}", body.collect::<String>()))
}

fn codes(function: &cfgscope_ir::Function) -> Vec<Code> {
    check::function(function).iter().map(|finding| finding.code).collect()
}

#[test]
fn a_ladder_with_back_edges() {
    let rung =
        |n: usize| format!("b{n}: br i1 %c, label %b{}, label %b{}\n", n + 1, (n / 2).max(1));
    let ladder = function((0..SIZE).map(rung), &format!("b{SIZE}: ret void"));
    assert_eq!(codes(&ladder), []);
}

#[test]
fn a_wide_switch_into_a_phi_that_lacks_one_entry() {
    let cases: String = (0..SIZE).map(|n| format!("i32 {n}, label %b{n}\n")).collect();
    let entries: Vec<_> = (0..SIZE).map(|n| format!("[ {n}, %b{n} ]")).collect();
    let head = format!("top: switch i32 %k, label %end [{cases}]\n");
    let arms = (0..SIZE).map(|n| format!("b{n}: br label %end\n"));
    let end = format!("end: %r = phi i32 {}\n ret void", entries.join(", "));
    assert_eq!(codes(&function([head].into_iter().chain(arms), &end)), [Code::PhiMissingEntry]);
}

#[test]
fn deeply_nested_handlers() {
    const DEPTH: usize = SIZE / 5;
    let level = |n: usize| {
        let parent = n.checked_sub(1).map_or("none".to_owned(), |outer| format!("%p{outer}"));
        let end = match n + 1 {
            DEPTH => "unreachable".to_owned(),
            next => format!(
                "invoke void @g() [ \"funclet\"(token %p{n}) ] to label %r{n} unwind label %d{next}\nr{n}: unreachable"
            ),
        };
        format!(
            "d{n}: %s{n} = catchswitch within {parent} [label %h{n}] unwind to caller\nh{n}: %p{n} = catchpad within %s{n} [ptr null, i32 64, ptr null]\n{end}\n"
        )
    };
    let entry = "top: invoke void @g() to label %end unwind label %d0\n".to_owned();
    let nest = function([entry].into_iter().chain((0..DEPTH).map(level)), "end: ret void");
    assert_eq!(codes(&nest), []);
    assert_eq!(States::of(&nest).map(|states| states.unwind_map.len()), Some(2 * DEPTH));
}
