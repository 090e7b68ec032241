//! Single runs.

use cfgscope_annotations::Subject;
use cfgscope_interpreter::{Inputs, follow};
use cfgscope_testing::functions::{function, sample};
use cfgscope_trace::Trace;

fn run(function: &cfgscope_ir::Function, choices: &[&str]) -> Trace {
    let mut inputs = Inputs::seeded(0);
    choices.iter().for_each(|choice| inputs.choose(function, choice).expect("a valid choice"));
    follow(function, &inputs)
}

fn path(trace: &Trace) -> String {
    let titles = trace.steps().iter().map(|step| step.narration().title);
    titles
        .filter_map(|title| Some(title.strip_prefix("Enter %")?.to_owned()))
        .collect::<Vec<_>>()
        .join(" ")
}

/// How a function ends whose instructions are separated by `;`.
fn ending(ty: &str, body: &str) -> String {
    let globals = "@table = constant [2 x { i8, i32 }] [{ i8, i32 } { i8 1, i32 2 }, { i8, i32 } { i8 3, i32 4 }]
        @text = constant [3 x i8] c\"a\\0A\\00\"";
    let text =
        format!("{globals}\ndefine {ty} @f() {{\n{}\nret {ty} %r\n}}", body.replace(';', "\n"));
    run(&function(&text), &[]).step(usize::MAX).narration().text
}

#[test]
fn instructions_compute_what_llvm_says() {
    for (ty, body, result) in [
        ("i8", "%r = add i8 127, 1", "-128"),
        ("i8", "%r = add nsw i8 127, 1", "poison"),
        ("i7", "%r = ashr i7 -64, 6", "-1"),
        ("i8", "%r = shl i8 1, 8", "poison"),
        ("i128", "%r = mul i128 4294967296, 18446744073709551616", "79228162514264337593543950336"),
        ("i8", "%a = and i8 undef, 15; %r = lshr i8 %a, 4", "0"),
        ("i8", "%r = select i1 true, i8 1, i8 poison", "1"),
        ("float", "%a = sitofp i32 3 to float; %r = fdiv float %a, 2.0", "1.5"),
        ("i1", "%r = fcmp ult double 0x7FF8000000000000, 1.0", "true"),
        ("i8", "%r = fptoui double 256.0 to i8", "poison"),
        (
            "i32",
            "%p = getelementptr [2 x { i8, i32 }], ptr @table, i64 0, i64 1, i32 1; %r = load i32, ptr %p",
            "4",
        ),
        ("i16", "%r = load i16, ptr @text", "2657"),
        (
            "i8",
            "%p = alloca i32; store i32 258, ptr %p; %q = getelementptr i8, ptr %p, i64 1; %r = load i8, ptr %q",
            "1",
        ),
        ("i8", "%p = alloca i8; %r = load i8, ptr %p", "undef"),
        ("ptr", "%p = alloca ptr; store ptr @text, ptr %p; %r = load ptr, ptr %p", "@text"),
        (
            "{ i8, i1 }",
            "%r = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 200, i8 100)",
            "{44, true}",
        ),
        (
            "<2 x i8>",
            "%a = bitcast i16 513 to <2 x i8>; %r = mul <2 x i8> %a, splat (i8 3)",
            "<3, 6>",
        ),
        ("i1", "%a = frobnicate i32 1; %b = frobnicate i32 1; %r = icmp eq i32 %a, %b", "true"),
    ] {
        assert_eq!(ending(ty, body), format!("The function returns {result}."), "{body}");
    }
}

#[test]
fn undefined_behaviour_and_endless_loops_end_a_run() {
    for (body, end) in [
        ("%r = udiv i8 1, 0", "divides by zero"),
        ("%r = load i8, ptr null", "uses a null pointer"),
        ("%p = alloca i8; store i16 0, ptr %p", "reaches outside an object"),
        ("store i8 0, ptr @text", "writes to a constant"),
        ("br i1 poison, label %a, label %a; a:", "branches on poison"),
        ("br label %a; a: br label %a; b:", "is still running"),
        ("%r = load [99999999999 x i8], ptr @text", "is still running"),
        (
            "br label %a; a: %v = phi {{i8}, {i8}} [ undef, %0 ], [ %x, %a ]; %w = insertvalue {{i8}, {i8}} %v, {i8} %v, 0; \
            %x = insertvalue {{i8}, {i8}} %w, {i8} %w, 1; br label %a; b:",
            "is still running",
        ),
    ] {
        assert!(ending("i8", body).contains(end), "{body}: {}", ending("i8", body));
    }
}

#[test]
fn a_step_shows_the_edge_taken_and_what_each_phi_takes() {
    let function = sample("miscompile-before.ll");
    let trace = run(&function, &["is_queued=true", "%sent = 0"]);
    assert_eq!(path(&trace), "entry attempt retry attempt retry attempt retry report done");
    let step = trace.step(4);
    assert_eq!(
        step.narration().text,
        "The run takes the true edge from %retry. That makes %tries = 2. It calls @send(2), which returns false."
    );
    let [Subject::Block(block), Subject::Edge(edge)] = step.subjects()[..] else {
        panic!("no edge")
    };
    assert_eq!(function.target(edge), Some(block));
    let labels: Vec<_> = step.facts().marks.into_iter().filter_map(|mark| mark.label).collect();
    assert_eq!(labels, ["= 2", "returns false"]);
}

#[test]
fn an_invoke_can_be_made_to_throw() {
    let function = function(
        "define void @f() personality ptr @__CxxFrameHandler3 {
        entry: invoke void @g() to label %done unwind label %clean
        clean: %c = cleanuppad within none []
          cleanupret from %c unwind label %pick
        pick: %s = catchswitch within none [label %all] unwind to caller
        all: %h = catchpad within %s [ptr null, i32 64, ptr null]
          catchret from %h to label %again
        again: invoke void @g() to label %done unwind label %land
        land: %l = landingpad { ptr, i32 } cleanup
          resume { ptr, i32 } %l
        done: ret void
        }",
    );
    assert_eq!(path(&run(&function, &["entry=return"])), "entry done");
    assert_eq!(path(&run(&function, &["entry=throw"])), "entry clean pick all again done");
    let both = run(&function, &["entry=throw", "again=throw"]);
    assert_eq!(path(&both), "entry clean pick all again land");
    assert_eq!(both.step(usize::MAX).narration().text, "The function unwinds to its caller.");
}

#[test]
fn a_bad_choice_is_explained() {
    let function = function("define void @f(i8 %n, [2 x i8] %pair) {\nentry: ret void\n}");
    let choose = |choice| Inputs::default().choose(&function, choice);
    assert_eq!(choose("pair=[i8 1, i8 -2]"), Ok(()));
    assert_eq!(choose("n"), Err("`n` is not of the form NAME=VALUE".into()));
    assert_eq!(choose("n=256"), Err("`256` is not a value of type i8".into()));
    assert_eq!(
        choose("m=1"),
        Err("%m is not an argument, or the result of a call or a load".into())
    );
    assert_eq!(choose("entry=throw"), Err("%entry is not a block that ends in an invoke".into()));
}
