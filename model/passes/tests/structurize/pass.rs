//! What the pass makes of functions, judged without LLVM.

use std::collections::BTreeSet;

use cfgscope_check::{self as check, Severity};
use cfgscope_interpreter::{Verdict, behaviour};
use cfgscope_ir::{Function, Opcode};
use cfgscope_passes::structurize::{activity, is_structured};
use cfgscope_passes::{Options, Pass};
use cfgscope_testing::{cfg, llvm};
use cfgscope_trace::{Outcome, Progress, Trace};

use crate::{edges, kinds, parse, sample, trace, trace_with};

/// Runs the pass, and checks that the result is valid and structured and does what the input does.
/// The interpreter counts a new branch on poison as a difference.
#[track_caller]
fn structurized(function: &Function) -> Trace {
    let trace = trace(function);
    let output = trace.output();
    assert_eq!(trace.outcome(), &Outcome::Finished, "{function}");
    assert!(is_structured(output), "{function}\n{output}");
    let error = check::function(output).into_iter().find(|it| it.severity == Severity::Error);
    assert_eq!(error.map(|it| it.message), None, "{function}\n{output}");
    if let Verdict::Differs(difference) = behaviour(function, output, 24, &Progress::default()) {
        panic!("{}\n{function}\n{output}", difference.message);
    }
    trace
}

#[track_caller]
fn refusal(text: &str) -> String {
    let trace = trace(&parse(text));
    assert_eq!(trace.steps().len(), 1);
    let Outcome::NotApplicable(reason) = trace.outcome() else { panic!("{}", trace.outcome()) };
    reason.clone()
}

#[test]
fn random_functions_come_out_right() {
    for seed in 0..llvm::case_count(60) {
        structurized(&parse(&cfg::module(seed)));
        structurized(&parse(&crate::with_endless_loops(&cfg::module(seed))));
    }
}

#[test]
fn an_if_else_in_a_loop_gets_llvms_shape() {
    let trace = structurized(&sample("if-else-loop"));
    assert_eq!(
        edges(trace.output()),
        "entry>loop loop>test,Flow1 test>else,Flow Flow>then,join then>join else>Flow Flow1>done,loop join>Flow1 done>"
    );
    assert_eq!(kinds(&trace, "prepare"), [""; 0]);
}

#[test]
fn preparation_does_only_what_is_needed() {
    let preparation = |name| kinds(&structurized(&sample(name)), "prepare");
    assert_eq!(preparation("irreducible-loop"), ["fix-irreducible"]);
    assert_eq!(preparation("several-exits"), ["unify-exits", "unify-loop-exits"]);
    assert_eq!(preparation("switch-loop"), ["lower-switch", "unify-loop-exits"]);
    assert_eq!(preparation("false-back-edge"), ["unify-loop-exits"]);
}

#[test]
fn each_stop_ends_the_same_trace_early() {
    let needs_every_part = |function: &Function| {
        BTreeSet::from_iter(kinds(&trace(function), "prepare")).len()
            == Pass::Structurize.stops().len()
    };
    let function = (0..).map(|seed| parse(&cfg::module(seed))).find(needs_every_part).expect("one");
    let whole = trace(&function);
    let mut previous = 0;
    for &stop in Pass::Structurize.stops() {
        let options = Options { stop_after: Some(stop), ..Options::default() };
        let stopped = trace_with(&function, &options);
        assert_eq!(whole.first_difference(&stopped), Some(stopped.steps().len()));
        assert!(stopped.steps().len() > previous, "{stop}");
        assert!(check::function(stopped.output()).iter().all(|it| it.severity != Severity::Error));
        previous = stopped.steps().len();
    }
}

#[test]
fn if_then_and_do_while_are_left_as_they_are() {
    let function = parse(
        "define void @f(i1 %c) {\na: br i1 %c, label %b, label %d, !prof !0\nb: br label %d\n\
         d: br i1 %c, label %e, label %d, !llvm.loop !1\ne: ret void\n}\n!0 = !{}\n!1 = !{}",
    );
    assert!(!structurized(&function).changes_ir());
}

#[test]
fn odd_branches_come_out_right() {
    for body in [
        "a: br i1 true, label %b, label %d\nb: br label %e\nd: br label %e\ne: %r = phi i32 [1, %b], [2, %d]\nret i32 %r",
        "a: br i1 false, label %b, label %d\nb: br label %e\nd: br label %e\ne: %r = phi i32 [1, %b], [2, %d]\nret i32 %r",
        "a: br i1 %c, label %b, label %b\nb: %r = phi i32 [1, %a], [1, %a]\nret i32 %r",
        "a: br i1 %c, label %b, label %d\nb: unreachable\nd: ret i32 1",
        "a: br i1 %c, label %b, label %d\nb: unreachable\nd: unreachable",
        "a: br label %b\nb: br label %b",
        "a: br label %b\nb: %p = phi i32 [0, %a], [1, %b], [1, %b]\nbr i1 %c, label %b, label %b",
        "a: br i1 %c, label %b, label %d\nb: br label %b\nd: br label %d",
        "a: br label %b\ndead: %v = add i32 %x, 1\nbr label %b\nb: %r = phi i32 [1, %a], [%v, %dead]\nret i32 %r",
        "a: switch i32 %x, label %b []\nb: ret i32 1",
        "a: switch i1 %c, label %b [i1 true, label %d i1 false, label %e]\nb: ret i32 1\nd: ret i32 2\ne: ret i32 3",
        "a: %n = trunc i32 %x to i2\nswitch i2 %n, label %b [i2 0, label %d i2 1, label %d i2 -2, label %e i2 -1, label %e]\n\
         b: br label %e\nd: br label %e\ne: %r = phi i32 [1, %a], [1, %a], [2, %b], [3, %d]\nret i32 %r",
        "a: %n = trunc i32 %x to i8\nswitch i8 %n, label %b [i8 -128, label %d i8 -127, label %d i8 1, label %e i8 2, label %e \
         i8 126, label %d i8 127, label %d]\nb: ret i32 1\nd: ret i32 2\ne: ret i32 3",
    ] {
        structurized(&parse(&format!("define i32 @f(i1 %c, i32 %x) {{\n{body}\n}}")));
    }
}

#[test]
fn branches_that_cannot_be_redirected_are_named() {
    let named = |body: &str| {
        refusal(&format!(
            "declare void @g()\ndefine void @f(ptr %p) personality ptr @g {{\n{body}\nb: ret void\n}}"
        ))
    };
    let invoke =
        "a: invoke void @g() to label %b unwind label %d\nd: landingpad i8 cleanup\nbr label %b";
    assert!(named(invoke).contains("%a ends in an invoke"));
    assert!(named("a: indirectbr ptr %p, [label %b]").contains("%a ends in an indirectbr"));
    assert!(
        named("a: callbr void asm \"\", \"\"() to label %b []").contains("%a ends in a callbr")
    );
}

#[test]
fn a_musttail_call_keeps_its_return() {
    let function = |other_arm: &str| {
        format!(
            "define i32 @f(i1 %c) {{\na: br i1 %c, label %b, label %d\nb: br label %e\nd: {other_arm}\n\
             e: %r = musttail call i32 @f(i1 %c)\nret i32 %r\n}}"
        )
    };
    assert!(structurized(&parse(&function("br label %e"))).changes_ir());
    assert!(refusal(&function("ret i32 0")).contains("%e ends in a musttail call"));
}

#[test]
fn a_token_never_goes_through_a_phi() {
    let function = |in_header: &str, in_body: &str| {
        format!(
            "declare token @llvm.make()\ndeclare void @llvm.use(token)\n\
             define void @f(i1 %c, i1 %d) {{\na: br label %h\nh: {in_header}\nbr i1 %c, label %b, label %z\n\
             b: {in_body}\nbr i1 %d, label %h, label %u\nu: call void @llvm.use(token %t)\nbr label %z\nz: ret void\n}}"
        )
    };
    let token = "%t = call token @llvm.make()";
    assert!(structurized(&parse(&function(token, ""))).changes_ir());
    assert!(refusal(&function("", token)).contains("%t would have to pass through a PHI"));
}

#[test]
fn convergence_scopes_stay_nested() {
    let function = |if_true: &str, if_false: &str| {
        let anchor = "token @llvm.experimental.convergence.anchor()";
        let call =
            |token| format!("call void @g() [\"convergencectrl\"(token {token})]\nbr label %e");
        format!(
            "declare {anchor}\ndeclare void @g() convergent\ndefine void @f(i1 %c) convergent {{\n\
             a: %outer = call {anchor}\n%inner = call {anchor}\nbr i1 %c, label %b, label %d\n\
             b: {}\nd: {}\ne: ret void\n}}",
            call(if_true),
            call(if_false),
        )
    };
    assert!(structurized(&parse(&function("%outer", "%inner"))).changes_ir());
    assert!(refusal(&function("%inner", "%outer")).contains("convergence token %inner"));
}

#[test]
fn a_lifetime_marker_never_names_a_phi() {
    let function = parse(
        "declare void @llvm.lifetime.start.p0(ptr)\ndeclare void @llvm.lifetime.end.p0(ptr)\n\
         define void @f(i1 %c, i1 %d) {\na: br label %h\nh: br i1 %c, label %b, label %z\n\
         b: %s = alloca i8\ncall void @llvm.lifetime.start.p0(ptr %s)\nbr i1 %d, label %h, label %u\n\
         u: call void @llvm.lifetime.end.p0(ptr %s)\nbr label %z\nz: ret void\n}",
    );
    assert!(trace(&function).output().insts().all(|(_, inst)| inst.opcode != Opcode::Call));
}

/// Blocks `b0` to `bN`, each written by `link`, and then `end`.
fn chain(length: usize, link: impl Fn(usize, usize) -> String, end: &str) -> Function {
    let links: String = (0..length).map(|it| format!("b{it}:\n{}\n", link(it, it + 1))).collect();
    parse(&format!("define i32 @f(i32 %x) {{\nentry:\nbr label %b0\n{links}b{length}:\n{end}\n}}"))
}

/// A link that leaves the chain for a block `tN` of its own, which returns a value made on the way.
fn early_return(this: usize, next: usize) -> String {
    format!(
        "%v{this} = add i32 %x, {this}\n%c{this} = icmp eq i32 %x, {this}\n\
         br i1 %c{this}, label %t{this}, label %b{next}\nt{this}:\nret i32 %v{this}"
    )
}

#[test]
fn wide_phis_and_many_exits_come_out_right() {
    for seed in 0..llvm::case_count(150) / 10 {
        structurized(&parse(&(cfg::RUNTIME.to_owned() + &cfg::function_with("f", seed, 66))));
    }
    structurized(&chain(80, early_return, "ret i32 %x"));
    structurized(&chain(
        80,
        early_return,
        "%y = icmp slt i32 %x, 0\nbr i1 %y, label %t79, label %b0",
    ));

    let entries: String = (0..80).map(|it| format!(", [{}, %b{it}]", it + 1)).collect();
    let repeat = |this, next| {
        let phi =
            if this == 0 { format!("%p = phi i32 [%x, %entry]{entries}\n") } else { String::new() };
        format!("{phi}%c{this} = icmp eq i32 %p, {this}\nbr i1 %c{this}, label %b0, label %b{next}")
    };
    structurized(&chain(80, repeat, "ret i32 %p"));
}

/// Each block goes on to the next, or to a random one.
fn state_machine(states: usize) -> Function {
    let link = |this, next| {
        let other = fastrand::Rng::with_seed(this as u64).usize(..states);
        format!(
            "%c{this} = icmp eq i32 %x, {this}\nbr i1 %c{this}, label %b{other}, label %b{next}"
        )
    };
    chain(states, link, "ret i32 0")
}

#[test]
fn a_tangle_is_refused_before_its_exit_guards_are_made() {
    assert!(is_structured(trace(&state_machine(60)).output()));

    let function = state_machine(1_000);
    let trace = Pass::Structurize.trace(&function, &Options::default(), &Progress::default());
    let sentence = trace.outcome().to_string();
    assert!(sentence.contains("PHI entries, which giving each loop one exit"), "{sentence}");
    assert!(trace.output().block_named("loop.exit.guard").is_none());
    let result = Pass::Structurize.run(&function, &Options::default(), &Progress::default());
    assert_eq!(result.err().as_ref(), Some(trace.outcome()));
}

#[test]
fn long_functions_need_no_deep_recursion() {
    let run = || {
        assert!(
            !trace(&chain(20_000, |_, next| format!("br label %b{next}"), "ret i32 0"))
                .changes_ir()
        );
        assert!(is_structured(trace(&chain(1_000, early_return, "ret i32 0")).output()));
    };
    let thread = std::thread::Builder::new().stack_size(192 << 10).spawn(run);
    assert!(thread.expect("a thread").join().is_ok());
}

#[test]
fn tangled_functions_have_the_most_activity() {
    let straight = parse("define void @f() {\nret void\n}");
    let finished = trace(&sample("several-exits")).output().clone();
    let ranked = [straight, finished, sample("if-else-loop"), sample("several-exits")];
    assert_eq!(activity(&ranked[0]), 0);
    assert!(ranked.iter().map(activity).is_sorted_by(|a, b| a < b));
    assert_eq!(activity(&sample("two-catchrets")), 0);
}
