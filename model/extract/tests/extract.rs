//! Each form gives back the IR that went into it, on the lines where it stood.

use cfgscope_extract::{Claim, Contents, Excerpt, Log, extract};

const MODULE: &str = "\
@g = global [2 x i32] [
  i32 1, i32 2]

define i32 @f(i1 %c) {
  br i1 %c, label %1, label %out

1:                 ; preds = %0
  br label %out

out:
  ret i32 0
}

declare void @h()
";

fn contents(text: &str, claim: Claim) -> Contents {
    extract(text.into(), claim).expect("the text holds IR").contents
}

fn module(text: &str, claim: Claim) -> Excerpt {
    match contents(text, claim) {
        Contents::Module(excerpt) => excerpt,
        other => panic!("not a module: {other:?}"),
    }
}

fn pair(text: &str) -> (Excerpt, Excerpt) {
    match contents(text, Claim::Unknown) {
        Contents::Pair { before, after } => (before, after),
        other => panic!("not a pair: {other:?}"),
    }
}

fn log(text: &str) -> Log {
    match contents(text, Claim::Unknown) {
        Contents::Log(log) => log,
        other => panic!("not a log: {other:?}"),
    }
}

fn code(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn with_margin(text: &str, margin: impl Fn(usize) -> String) -> String {
    text.lines()
        .zip(1..)
        .map(|(line, number)| format!("{}{line}", margin(number)).trim_end().to_owned() + "\n")
        .collect()
}

fn titles(log: &Log, function: usize) -> Vec<String> {
    let title = |version: &cfgscope_extract::Version| {
        format!("{} +{}", version.dump, version.unchanged_by.len())
    };
    log.timeline(function).iter().map(title).collect()
}

const MARGINS: [fn(usize) -> String; 8] = [
    |_| "> ".into(),
    |_| ">> > ".into(),
    |_| "// ".into(),
    |line| format!("{line:6}\t"),
    |line| format!("{line:>3} | "),
    |line| format!("a.ll:{line}:"),
    |line| format!("2031-02-03T04:05:{line:02}.{}Z ", line * 977),
    |line| format!("\x1b[36m[build {line}/90]\x1b[0m "),
];

#[test]
fn a_plain_module_is_untouched() {
    for claim in [Claim::Ir, Claim::Unknown] {
        assert_eq!(module(MODULE, claim).text, MODULE);
    }
}

#[test]
fn line_ends_and_invisible_spaces_make_no_difference() {
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\r\r\n"),
        (" ", "\u{a0}"),
        ("i32", "\x1b[1;32mi32\x1b[m"),
    ] {
        assert_eq!(module(&MODULE.replace(from, to), Claim::Ir).text, MODULE, "{to:?}");
    }
    let string = "@s = constant [2 x i8] c\"\u{a0}\"\n";
    assert_eq!(module(string, Claim::Ir).text, string);
}

#[test]
fn any_margin_is_removed() {
    for margin in MARGINS {
        let text = with_margin(MODULE, margin);
        assert_eq!(module(&text, Claim::Ir).text, MODULE, "{text}");
    }
    assert_eq!(module(&with_margin(MODULE, MARGINS[0]), Claim::Ir).placement.margin(4), 2);
}

#[test]
fn prose_is_blanked_and_lines_keep_their_numbers() {
    let source = "```c++\nint f() {\ndefault:\n  return 0;\n}\n```";
    for text in [
        format!("@someone, define the problem:\n{source}\n```llvm\n{MODULE}```\nRun `opt` on @f."),
        format!(
            "Hello,\n\n{}\nany ideas about %out?\n-- \nA. User",
            with_margin(MODULE, MARGINS[0])
        ),
        format!(
            "$ cat a.ll\n{MODULE}\nInstruction does not dominate all uses!\n  %x = add i32 1, 2\n"
        ),
        format!(
            "--- |\n{}...\n---\nname: f\nbody: |\n  bb.0:\n    %1 = COPY $ecx\n",
            with_margin(MODULE, |_| "  ".into())
        ),
    ] {
        let found = module(&text, Claim::Unknown).text;
        assert_eq!(code(&found), code(MODULE), "{text}");
        let line_of_ret = |text: &str| text.lines().position(|line| line.contains("ret i32"));
        assert_eq!(line_of_ret(&found), line_of_ret(&text));
    }
}

#[test]
fn broken_ir_is_not_taken_for_prose() {
    for (from, to) in
        [("define", "defin"), ("br label %out", "Oh dear."), ("}\n", "\n"), ("declare", "declar")]
    {
        let broken = MODULE.replace(from, to);
        assert_eq!(module(&broken, Claim::Unknown).text, broken);
    }
    let stray = format!("Stray words\n{MODULE}More words\n");
    assert_eq!(module(&stray, Claim::Ir).text, stray);
}

#[test]
fn loose_blocks_are_ir_when_there_is_no_function() {
    let blocks =
        "top:\n  invoke void @f()\n     to label %a unwind label %b\n\nFlow:\n  ret void\n";
    let text = format!("Look:\n\n{}\nThanks.", with_margin(blocks, MARGINS[0]));
    assert_eq!(code(&module(&text, Claim::Unknown).text), code(blocks));
}

#[test]
fn text_without_ir_is_refused() {
    for text in ["", " \n", "Please define it.\ncall me\n", "int main() {\n  return 0;\n}\n"] {
        assert!(extract(text.into(), Claim::Ir).is_none(), "{text}");
    }
}

#[test]
fn a_function_shown_twice_is_a_pair() {
    let changed = MODULE.replace("ret i32 0", "ret i32 7");
    let (before, after) = pair(&format!("Before:\n```\n{MODULE}```\nAfter:\n```\n{changed}```\n"));
    assert_eq!((code(&before.text), code(&after.text)), (code(MODULE), code(&changed)));
}

#[test]
fn a_patch_is_a_pair() {
    let hunk =
        with_margin(MODULE, |_| " ".into()).replace("   ret i32 0", "-  ret i32 0\n+  ret i32 7");
    let patch = format!(
        "diff --git a/a.ll b/a.ll\n--- a/a.ll\n+++ b/a.ll\n@@ -1,14 +1,14 @@\n{hunk}-- \n2.40\n"
    );
    for text in [with_margin(&patch, MARGINS[0]), patch, format!("```diff\n{hunk}```\n")] {
        let (before, after) = pair(&text);
        assert_eq!(code(&before.text), code(MODULE));
        assert_eq!(code(&after.text), code(&MODULE.replace("ret i32 0", "ret i32 7")));
        assert!(!after.is_partial);
    }
}

#[test]
fn a_patch_that_adds_a_file_is_a_module() {
    let patch = format!(
        "--- /dev/null\n+++ b/a.ll\n@@ -0,0 +1,14 @@\n{}",
        with_margin(MODULE, |_| "+".into())
    );
    assert_eq!(code(&module(&patch, Claim::Unknown).text), code(MODULE));
}

#[test]
fn a_hunk_inside_a_function_gets_a_head_and_an_end() {
    let (_, after) =
        pair("--- a\n+++ b\n@@ -7,2 +7,2 @@ define i32 @f(i1\n out:\n-  ret i32 0\n+  ret i32 7\n");
    assert_eq!(code(&after.text), ["define void @f() {", "out:", "ret i32 7 }"]);
    assert!(after.is_partial);
}

const LOG: &str = "\
warning: something else
; *** IR Dump After FirstPass on [module] ***
; ModuleID = 'a'
@g = global i32 0

define void @\"\\01f\"() #0 {
  br label %l

l:
  br label %l, !llvm.loop !4
}

define void @dead() {
  ret void
}
; *** IR Dump After IdlePass on \x01f ***
define void @\"\\01f\"() #3 {
  br label %l

l:                  ; preds = %l, %0
  br label %l, !llvm.loop !0
}
; *** IR Dump After IdleLoopPass on loop %l in function \x01f ***
; Loop:
l:
  br label %l, !llvm.loop !0
; *** IR Dump After LoopPass on loop %l in function \x01f ***
; Loop:
l:
  unreachable
*** IR Dump After Act on it (legacy) ***
define void @\"\\01f\"() {
  unreachable
}
# *** IR Dump After Selection (isel) ***:
# Machine code for function f: IsSSA
  %1 = COPY $ecx
Stack dump:
";

#[test]
fn a_log_is_a_timeline_for_each_function() {
    for text in MARGINS.iter().map(|margin| with_margin(LOG, margin)).chain([LOG.into()]) {
        let log = log(&text);
        assert_eq!(log.functions().collect::<Vec<_>>(), ["\x01f", "dead"], "{text}");
        assert_eq!(
            titles(&log, 0),
            ["After FirstPass +2", "After LoopPass +0", "After Act on it (legacy) +0"]
        );
        let fragment = log.excerpt(&log.timeline(0)[1]);
        assert!(fragment.is_partial);
        assert_eq!(
            (fragment.text.lines().nth(3), fragment.placement.line(4)),
            (Some("  unreachable"), 30)
        );
    }
    assert!(extract(LOG.into(), Claim::Ir).unwrap().notes.is_empty());
}

#[test]
fn the_last_module_has_each_function_s_last_state_on_its_own_lines() {
    let text = log(LOG).module_at(usize::MAX).text;
    assert_eq!(code(&text)[1..4], ["@g = global i32 0", "define void @dead() {", "ret void"]);
    assert_eq!(text.lines().nth(32), Some("  unreachable"));
}

#[test]
fn diffs_are_applied_and_tied_to_their_functions() {
    let log = log("\
*** IR Dump At Start ***
define i32 @a() {
  ret i32 1
}
define i32 @b(i32 %x) {
  ret i32 2
}
*** IR Dump After Quiet on b omitted because no change ***
*** IR Dump After Global on [module] ***

*** IR for function [module] ***
 
-  ret i32 1

*** IR for function [module] ***
 
-  ret i32 2
+  ret i32 3

*** IR Dump After Local on b ***
 
\x1b[31m-  ret i32 3\x1b[0m
\x1b[32m+  ret i32 %x\x1b[0m
*** IR Pass Manager on b ignored ***
");
    assert_eq!(titles(&log, 1), ["At the start +1", "After Global +0", "After Local +0"]);
    assert_eq!(
        code(&log.excerpt(&log.timeline(1)[2]).text),
        ["define i32 @b(i32 %x) {", "ret i32 %x", "}"]
    );
}

#[test]
fn a_dump_that_was_cut_short_is_skipped() {
    let text =
        format!("{LOG}*** IR Dump After Crash on dead ***\ndefine void @dead() {{\n  %x = add i32");
    assert_eq!(titles(&log(&text), 1), ["After FirstPass +0"]);
}

#[test]
fn a_module_may_mention_a_banner() {
    for mention in ["; CHECK: *** IR Dump After X on f ***", "; *** IR Dump After X on f ***"] {
        let text = format!("{mention}\n{MODULE}");
        assert_eq!(module(&text, Claim::Ir).text, text);
    }
}

#[test]
fn damaged_text_never_panics() {
    let pieces = [
        "\n",
        "é",
        "\"",
        "@@ -1 +1 @@",
        "+",
        "-",
        "}",
        "```",
        "*** IR for function (a, b) ***",
        " on ",
        "\x1b[",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut text = String::from(if random.bool() { LOG } else { MODULE });
        for _ in 0..random.usize(1..8) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..12));
            text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        if let Some(Contents::Log(log)) = extract(text, Claim::Unknown).map(|found| found.contents)
        {
            let versions = (0..log.functions().len()).flat_map(|function| log.timeline(function));
            assert!(
                versions
                    .map(|version| log.excerpt(&version))
                    .all(|excerpt| !excerpt.text.is_empty())
            );
            assert!(log.module_at(usize::MAX).text.ends_with('\n'));
        }
    }
}

#[test]
fn a_fence_may_share_its_line_with_the_code() {
    let function = "define void @f() {\n  ret void\n}";
    for claim in [Claim::Ir, Claim::Unknown] {
        assert_eq!(module(&format!("```{function}```\n"), claim).text.trim(), function);
    }
}
