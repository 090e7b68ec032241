//! Each version of a log names every pass that may have made it, and no pass that the log clears.

use cfgscope_extract::{Base, Claim, Contents, Failure, Fault, Gap, Log, Version, extract};

fn log(sections: &[&str]) -> Log {
    match extract(sections.concat(), Claim::Unknown).expect("the text holds IR").contents {
        Contents::Log(log) => log,
        other => panic!("not a log: {other:?}"),
    }
}

fn titles(log: &Log, function: usize) -> Vec<String> {
    log.timeline(function).iter().map(Version::title).collect()
}

/// A loop that calls `@work` with each of these numbers.
fn looping(calls: &[u8]) -> String {
    let calls: String = calls.iter().map(|it| format!("  call void @work(i8 {it})\n")).collect();
    format!("body:\n{calls}  br i1 %c, label %body, label %exit\n")
}

fn whole(name: &str, calls: &[u8]) -> String {
    let body = looping(calls);
    format!(
        "define void @{name}(i1 %c) {{\nentry:\n  br label %body\n{body}exit:\n  ret void\n}}\n"
    )
}

fn fragment(calls: &[u8]) -> String {
    let body = looping(calls);
    format!(
        "\n; Preheader:\nentry:\n  br label %body\n\n; Loop:\n{body}\n; Exit blocks\nexit:\n  ret void\n"
    )
}

fn module(functions: &[&str]) -> String {
    format!("; ModuleID = 'm'\n{}", functions.concat())
}

/// The start of a `-print-changed` log of `f` and `g`.
fn start() -> String {
    format!("*** IR Dump At Start ***\n{}", module(&[&whole("f", &[1, 2]), &whole("g", &[7])]))
}

#[test]
fn a_pass_that_leaves_no_dump_is_a_candidate_for_its_function_alone() {
    let log = log(&[
        &start(),
        "*** IR Dump After LCSSAPass on f omitted because no change ***\n",
        "*** IR Pass LoopFullUnrollPass invalidated ***\n",
        "*** IR Pass PassManager<Loop, LoopAnalysisManager> invalidated ***\n",
        "*** IR Dump After SROAPass on f omitted because no change ***\n",
        "*** IR Dump After GVNPass on f ***\n",
        &whole("f", &[3]),
        "*** IR Dump After SCCPPass on f ***\n",
        &whole("f", &[4]),
        "*** IR Dump After GVNPass on g ***\n",
        &whole("g", &[8]),
    ]);
    assert_eq!(titles(&log, 0)[1..], ["After LoopFullUnrollPass or GVNPass", "After SCCPPass"]);
    assert_eq!(titles(&log, 1)[1..], ["After GVNPass"]);
    let timeline = log.timeline(0);
    let culprits: Vec<_> = timeline.iter().map(|version| version.cause.culprit()).collect();
    assert_eq!(culprits, [None, None, Some("SCCPPass")]);
}

#[test]
fn a_filtered_or_announced_pass_is_a_candidate() {
    for line in [
        "*** IR Dump After DSEPass on f filtered out ***\n",
        " Running pass 7 DSEPass on f\n",
        "Running pass: DSEPass on f (9 instructions)\n",
    ] {
        let log = log(&[&start(), line, "*** IR Dump After GVNPass on f ***\n", &whole("f", &[3])]);
        assert_eq!(titles(&log, 0)[1], "After DSEPass or GVNPass", "{line}");
    }
}

#[test]
fn every_release_s_loop_banner_is_filed_under_the_function() {
    for target in [
        "Loop at depth 1 containing: %body<header><latch><exiting>",
        "body",
        "g",
        "<unnamed loop>",
        "loop %body in function f",
    ] {
        let log = log(&[
            &start(),
            "*** IR Dump After LCSSAPass on f omitted because no change ***\n",
            &format!(
                "*** IR Dump After LoopRotatePass on {target} omitted because no change ***\n"
            ),
            &format!("; *** IR Dump After LICMPass on {target} ***\n{}", fragment(&[1])),
            " Running pass 9 LoopDeletionPass on loop %body in function f\n",
            &format!("; *** IR Dump After LoopDeletionPass on {target} (invalidated) ***\n"),
            &module(&[&whole("f", &[]), &whole("g", &[7])]),
            "; *** IR Dump After GVNPass on f ***\n",
            &whole("f", &[]),
        ]);
        assert_eq!(log.functions().collect::<Vec<_>>(), ["f", "g"], "{target}");
        assert_eq!(titles(&log, 0)[1..], ["After LICMPass", "After LICMPass or LoopDeletionPass"]);
        assert!(!log.excerpt(&log.timeline(0)[1]).text.contains("Running"));
        assert_eq!(titles(&log, 1).len(), 1);
    }
}

#[test]
fn a_loop_with_no_banner_for_its_function_goes_where_its_lines_are() {
    let log = log(&[
        "*** IR Dump After SROAPass on f ***\n",
        &whole("f", &[1, 2]),
        "*** IR Dump After SROAPass on g ***\n",
        &whole("g", &[7]),
        "*** IR Dump After LICMPass on body ***\n",
        &fragment(&[2]),
    ]);
    assert_eq!((titles(&log, 0).len(), titles(&log, 1).len()), (2, 1));
}

#[test]
fn only_fragments_of_the_same_blocks_are_compared() {
    let region = "*** IR Dump After Rotate Loops (loop-rotate) ***\n";
    let bases = |log: Log| Vec::from_iter(log.timeline(0).iter().map(|version| version.base));
    let (inner, outer) = (looping(&[3]), looping(&[3]) + "exit:\n  unreachable\n");
    let dumps = [region, &inner, region, &looping(&[4]), region, &outer];
    assert_eq!(bases(log(&dumps)), [Base::Nothing, Base::Previous, Base::Nothing]);
    let first = format!("*** IR Dump After Sink (sink) ***\n{}", whole("f", &[1]));
    assert_eq!(
        bases(log(&[&first, &dumps.concat(), &first])),
        [Base::Nothing, Base::LastWhole, Base::Previous, Base::LastWhole, Base::LastWhole]
    );
}

#[test]
fn an_exit_block_that_is_printed_twice_is_one_block() {
    let banner = "*** IR Dump After LICMPass on loop %body in function f ***\n";
    let log = log(&[&start(), banner, &fragment(&[3]), "\nexit:\n  ret void\n"]);
    assert_eq!(log.excerpt(&log.timeline(0)[1]).text.matches("ret void").count(), 1);
}

#[test]
fn a_dump_before_a_pass_shows_the_work_of_the_pass_before() {
    let before = |pass: &str, ir: String| format!("; *** IR Dump Before {pass} on f ***\n{ir}");
    let log = log(&[
        &before("SROAPass", whole("f", &[1])),
        &before("DSEPass", whole("f", &[1])),
        &before("LoopRotatePass", fragment(&[2])),
        &before("LICMPass", fragment(&[2])),
        &before("IndVarSimplifyPass", fragment(&[3])),
    ]);
    assert_eq!(titles(&log, 0), ["Before SROAPass", "After DSEPass", "After LICMPass"]);
}

#[test]
fn a_first_appearance_is_blamed_only_on_passes_that_could_have_made_the_function() {
    let late = format!("*** IR Dump After SROAPass on h ***\n{}", whole("h", &[5]));
    let alone = log(&[&late]).timeline(0).remove(0);
    assert_eq!((alone.cause.gap, alone.cause.culprit()), (Some(Gap::Earlier), None));
    assert_eq!(alone.title(), "After SROAPass or earlier");
    let split = format!("*** IR Dump After CoroSplitPass on (f) ***\n{}", whole("f", &[]));
    assert_eq!(titles(&log(&[&start(), &split, &late]), 2), ["After CoroSplitPass or SROAPass"]);
}

#[test]
fn a_pass_that_changes_a_callee_s_arguments_is_a_candidate_in_its_callers() {
    let callee = |ty| format!("define internal void @work({ty} %x) {{\n  ret void\n}}\n");
    let other = |result| format!("define i8 @other() {{\n  ret i8 {result}\n}}\n");
    let log = log(&[
        "*** IR Dump At Start ***\n",
        &module(&[&whole("f", &[1]), &other(1), &callee("ptr")]),
        "*** IR Dump After ArgumentPromotionPass on (work) ***\n",
        &callee("i8"),
        "*** IR Dump After SROAPass on f ***\n",
        &whole("f", &[2]),
        "*** IR Dump After SROAPass on other ***\n",
        &other(2),
    ]);
    assert_eq!(titles(&log, 0)[1], "After ArgumentPromotionPass or SROAPass");
    assert_eq!(titles(&log, 1)[1], "After SROAPass");
}

#[test]
fn a_new_define_line_is_not_the_next_pass_s_work() {
    let marked = |calls| whole("f", calls).replace("i1 %c)", "i1 noundef %c)");
    let log = log(&[
        &start(),
        "*** IR Dump After PostOrderFunctionAttrsPass on (f) ***\n",
        &marked(&[1, 2]),
        "*** IR Dump After DSEPass on f ***\n",
        &marked(&[1]),
    ]);
    let version = log.timeline(0).remove(1);
    assert_eq!(version.cause.culprit(), Some("DSEPass"));
    assert_eq!(version.head_cause.culprit(), Some("PostOrderFunctionAttrsPass"));
}

#[test]
fn a_log_that_leaves_passes_out_says_so() {
    let after = |pass: &str, ir: String| format!("*** IR Dump After {pass} on f ***\n{ir}");
    let chosen = log(&[&after("GVNPass", whole("f", &[1])), &after("GVNPass", whole("f", &[2]))]);
    assert_eq!(titles(&chosen, 0)[1], "After GVNPass or an unlisted pass");
    let unrolled = whole("f", &[2]).replace("i1 %c, label %body, ", "");
    let quiet = log(&[
        &after("SROAPass", whole("f", &[1])),
        &after("DSEPass", whole("f", &[2])),
        &after("GVNPass", unrolled),
    ]);
    assert_eq!(titles(&quiet, 0)[1..], ["After DSEPass", "After GVNPass or an unlisted pass"]);
}

#[test]
fn the_printed_module_is_the_last_state() {
    let log = log(&[
        "; *** IR Dump After SROAPass on f ***\n",
        &whole("f", &[1]),
        &module(&[&whole("f", &[2])]),
    ]);
    assert_eq!(titles(&log, 0), ["After SROAPass or earlier", "At the end"]);
    assert_eq!(log.timeline(0)[1].cause.gap, Some(Gap::Unlisted));
    assert!(log.module_at(usize::MAX).text.contains("i8 2"));
}

#[test]
fn powershell_s_error_record_is_no_dump() {
    let record = "***\nAt line:1 char:1\n+ opt -O2\n+ ~~~\n    \
        + CategoryInfo          : NotSpecified: (*** IR Dump At Start ***:String) [], RemoteException\n    \
        + FullyQualifiedErrorId : NativeCommandError\n \n";
    let log = log(&["opt : ", &start().replacen("***\n", record, 1)]);
    assert_eq!((log.dumps().len(), titles(&log, 1)), (1, vec!["At the start".to_owned()]));
}

#[test]
fn the_dump_of_a_crash_is_the_input_of_the_pass_that_crashed() {
    let log = log(&[
        "; *** IR Dump After SROAPass on f ***\n",
        &whole("f", &[1]),
        "PLEASE submit a bug report\nStack dump:\n2.\tRunning pass \"gvn\" on function \"f\"\n",
        "; *** Dump of IR Before Last Pass GVNPass Started ***\n",
        &whole("f", &[2]),
    ]);
    assert_eq!(titles(&log, 0)[1], "Before GVNPass, which crashed");
    assert_eq!(log.timeline(0)[1].cause.gap, Some(Gap::Unlisted));
    assert_eq!(log.failure().map(Failure::to_string).unwrap(), "The compiler crashed in GVNPass.");
}

#[test]
fn broken_ir_is_blamed_only_where_each_pass_was_verified() {
    let message = "PHI nodes not grouped at top of basic block!\n  %x = phi i8\n";
    for (progress, error, pass) in [
        ("", "module found after pass \"GVNPass\"", Some("GVNPass")),
        ("", "function found after pass GVNPass", Some("GVNPass")),
        ("Verifying function f\n", "function found", Some("GVNPass")),
        ("", "module found", None),
    ] {
        let log = log(&[
            &start(),
            "*** IR Dump After GVNPass on f ***\n",
            &whole("f", &[3]),
            &format!("{progress}{message}LLVM ERROR: Broken {error}, compilation aborted!\n"),
        ]);
        let message = message.lines().map(Into::into).collect();
        let failure = Failure { fault: Fault::BrokenIr, pass: pass.map(Into::into), message };
        assert_eq!((log.failure_in(0), log.failure_in(1)), (Some(&failure), None));
    }
}
