//! The search for a run that differs.

use cfgscope_interpreter::{DEFAULT_RUNS, Verdict, behaviour};
use cfgscope_passes::{Options, Pass};
use cfgscope_testing::functions::{function, sample, scrambled};
use cfgscope_testing::{cfg, eh, llvm};
use cfgscope_trace::Progress;

/// The verdict on two bodies whose instructions are separated by `;`, with the message of a difference.
fn verdict(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|body| {
        let declared = "@g = external global i32\ndeclare void @a(...)\ndeclare i32 @pure(i32) nounwind memory(none)
            define i32 @twice(i32 %x) {\n%y = add i32 %x, %x\nret i32 %y\n}";
        function(&format!(
            "{declared}\ndefine i32 @f(i32 %n) {{\nentry:\n{}\n}}",
            body.replace(';', "\n")
        ))
    });
    match behaviour(&before, &after, 100, &Progress::default()) {
        Verdict::Differs(difference) => difference.message,
        other => other.to_string(),
    }
}

#[test]
fn calls_stores_results_and_branches_on_poison_are_differences() {
    for (before, after, expected) in [
        (
            "ret i32 1",
            "ret i32 2",
            "The first version returns 1 in %entry, but the second returns 2 in %entry.",
        ),
        (
            "call void @a(); ret i32 0",
            "ret i32 0",
            "calls @a() in %entry, but the second returns 0",
        ),
        (
            "call void @a(i8 1); ret i32 0",
            "call void @a(i8 2); ret i32 0",
            "the second calls @a(2)",
        ),
        (
            "store i32 99, ptr @g; ret i32 0",
            "ret i32 0",
            "stores 99 to @g in %entry, but the second stores nothing there, which leaves ",
        ),
        (
            "store i32 99, ptr @g; call void @a(); ret i32 0",
            "call void @a(); store i32 99, ptr @g; ret i32 0",
            "Before it calls @a()",
        ),
        (
            "ret i32 0",
            "br i1 poison, label %a, label %a; a: ret i32 0",
            "the second branches on poison",
        ),
        ("ret i32 0", "br label %a; a: br label %a", "the second is still running"),
        ("%r = add i32 %n, 1; ret i32 %r", "%r = add nuw i32 %n, 1; ret i32 %r", "returns poison"),
        (
            "ret i32 0",
            "%c = icmp eq i32 %n, 48879; %r = zext i1 %c to i32; ret i32 %r",
            "returns 1",
        ),
        ("ret i32 poison", "unreachable", "reaches `unreachable`"),
    ] {
        assert!(verdict(before, after).contains(expected), "{after}: {}", verdict(before, after));
    }
}

#[test]
fn a_refinement_is_no_difference() {
    for (before, after) in [
        ("ret i32 undef", "ret i32 5"),
        (
            "%m = add nsw i32 %n, 1; %c = icmp sgt i32 %m, %n; %r = zext i1 %c to i32; ret i32 %r",
            "ret i32 1",
        ),
        ("%r = udiv i32 %n, %n; ret i32 %r", "ret i32 1"),
        ("store i32 1, ptr @g; store i32 2, ptr @g; ret i32 0", "store i32 2, ptr @g; ret i32 0"),
        (
            "%v = load i32, ptr @g; store i32 %v, ptr @g; ret i32 %v",
            "%v = load i32, ptr @g; ret i32 %v",
        ),
        ("%p = alloca i32; store i32 %n, ptr %p; %v = load i32, ptr %p; ret i32 %v", "ret i32 %n"),
        (
            "%a = call i32 @pure(i32 %n); %b = call i32 @pure(i32 %n); %r = sub i32 %a, %b; ret i32 %r",
            "ret i32 0",
        ),
        ("%r = call i32 @twice(i32 %n); ret i32 %r", "%r = shl i32 %n, 1; ret i32 %r"),
        (
            "br label %a; a: call void @a(); br label %a",
            "br label %a; a: call void @a(); call void @a(); br label %a",
        ),
    ] {
        assert!(
            verdict(before, after).starts_with("no difference in "),
            "{before}: {}",
            verdict(before, after)
        );
    }
}

#[test]
fn what_cannot_be_judged_is_unsupported() {
    for (before, after, reason) in [
        ("unreachable", "ret i32 0", "the first version reaches `unreachable`"),
        ("br label %a; a: br label %a", "ret i32 0", "the first version is still running"),
        (
            "ret i32 0",
            "ret i32 %gone",
            "the second version is broken: %gone is used but never defined",
        ),
        ("%r = freeze i32 poison; ret i32 %r", "ret i32 9", "depend on freeze"),
        ("%r = call i32 @abs(i32 -1); ret i32 %r", "ret i32 1", "depend on @abs"),
    ] {
        let found = verdict(before, after);
        assert!(found.starts_with("unsupported: ") && found.contains(reason), "{before}: {found}");
    }
}

#[test]
fn the_sample_parts_where_its_retry_is_lost() {
    let (before, after) = (sample("miscompile-before.ll"), sample("miscompile-after.ll"));
    let Verdict::Differs(difference) =
        behaviour(&before, &after, DEFAULT_RUNS, &Progress::default())
    else {
        panic!("the miscompile was missed")
    };
    assert_eq!(difference.inputs, [("%is_queued".to_owned(), "true".to_owned())]);
    assert!(
        difference.message.starts_with("The first version calls @send(2) in %attempt"),
        "{}",
        difference.message
    );
    let [first, second] = difference.traces(&before, &after);
    assert_eq!(first.steps().len(), second.steps().len());
    let titles = std::iter::zip(first.steps(), second.steps())
        .map(|(a, b)| (a.narration().title, b.narration().title));
    assert!(titles.into_iter().any(|(a, b)| a == "Enter %retry" && a == b));
    assert_eq!(second.step(usize::MAX).narration().text, difference.message);
}

#[test]
fn our_own_passes_raise_no_alarm() {
    let progress = Progress::default();
    for seed in 0..llvm::case_count(40) {
        let mut options = Options::default();
        let structurized = (cfg::module(seed), Pass::Structurize, options);
        // The later phases follow LLVM even where it changes what a function does.
        options.stop_after = Some("clone");
        for (text, pass, options) in [structurized, (eh::module([seed]), Pass::Funclets, options)] {
            let before = function(&text);
            let after = pass.trace(&before, &options, &progress).output().clone();
            let after =
                function(&scrambled(&cfgscope_ir::print_module(before.module(), &[after]), seed));
            let verdict = behaviour(&before, &after, 30, &progress);
            assert!(!matches!(verdict, Verdict::Differs(_)), "{pass:?}, seed {seed}: {verdict:?}");
            assert!(
                pass == Pass::Funclets || matches!(verdict, Verdict::NoDifference { .. }),
                "seed {seed}: {verdict}"
            );
        }
    }
}

#[test]
fn what_an_optimizer_may_rely_on_raises_no_alarm() {
    let search = |shared: &str, bodies: [&str; 2]| {
        let [before, after] = bodies.map(|body| {
            let text = format!(
                "{shared}\ndefine i1 @f(i8 %n, ptr %p) {{\n{}\n}}",
                body.replace(';', "\n")
            );
            let module = cfgscope_ir::Module::parse(&text);
            module.bodies().last().expect("a function")
        });
        behaviour(&before, &after, 200, &Progress::default()).to_string()
    };
    let small =
        "define i1 @small(i8 noundef range(i8 0, 100) %n) {\n%c = icmp ult i8 %n, 2\nret i1 %c\n}";
    let inlined = ["%c = call i1 @small(i8 %n); ret i1 %c", "%c = icmp slt i8 %n, 2; ret i1 %c"];
    assert!(search(small, inlined).starts_with("no difference"));

    let loaded = |range: &str| {
        let body = format!("%x = load i8, ptr %p{range}; %c = icmp ult i8 %x, 5; ret i1 %c");
        search("!0 = !{i8 0, i8 5}", [&body, "ret i1 true"])
    };
    assert!(loaded(", !range !0").starts_with("no difference"));
    assert!(loaded(", !range !{i8 0, i8 5}").starts_with("no difference"));
    assert_eq!([loaded(", !range !{i8 0, i8 9}"), loaded("")], ["differs"; 2]);

    let assumed = r#"call void @llvm.assume(i1 true) ["nonnull"(ptr %p)]; %c = icmp eq ptr %p, null; ret i1 %c"#;
    assert!(search("", [assumed, "ret i1 false"]).starts_with("no difference"));

    let pure = "@__const.f.a = private constant i8 1\ndeclare i1 @test(ptr) nounwind memory(read)";
    let copied = "%a = alloca i8; store i8 1, ptr %a; %c = call i1 @test(ptr %a); ret i1 %c";
    let direct = "%c = call i1 @test(ptr @__const.f.a); ret i1 %c";
    assert!(search(pure, [copied, direct]).starts_with("no difference"));

    let folded = ["%c = load i1, ptr @table; ret i1 %c", "ret i1 true"];
    assert!(search("", folded).contains("depend on the contents of @table"));
    assert_eq!(search("@table = constant i1 false", folded), "differs");
}

#[test]
fn an_alias_of_part_of_a_table_reads_that_part() {
    let version = |body: &str| {
        function(&format!(
            "@t = constant [2 x i32] [i32 1, i32 7]
             @a = alias i32, getelementptr (i32, ptr @t, i32 1)
             @self = alias i32, getelementptr (i32, ptr @self, i32 1)
             define i32 @f() {{\n%p = ptrtoint ptr @self to i64\n{body}\n}}"
        ))
    };
    let load = version("%v = load i32, ptr @a\nret i32 %v");
    let differs = |result: &str| {
        matches!(behaviour(&load, &version(result), 10, &Progress::default()), Verdict::Differs(_))
    };
    assert_eq!(["ret i32 7", "ret i32 1"].map(differs), [false, true]);
}

#[test]
fn a_loop_through_a_huge_instruction_stops_at_the_limit_on_operands() {
    let forever = |inst: &str| format!("br label %loop; loop:; {inst}; next:; br label %loop");
    let cases: String = (1..=4_000).map(|case| format!(" i32 {case}, label %next")).collect();
    let switch = format!("switch i32 0, label %next [{cases} ]");
    let call = format!("call void @{}(); br label %next", "a".repeat(100_000));
    for inst in [switch, call] {
        let text =
            format!("define void @f() {{\nentry:\n{}\n}}", forever(&inst).replace(';', "\n"));
        let trace = cfgscope_interpreter::follow(&function(&text), &Default::default());
        let ending = trace.step(usize::MAX).narration().text;
        assert!(ending.contains("limit of 20000000 operands"), "{ending:.200}");
    }
}
