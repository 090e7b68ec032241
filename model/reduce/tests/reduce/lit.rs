//! Generated tests fail under FileCheck on the wrong output, and pass on the right one.

use cfgscope_check::Code;
use cfgscope_reduce::{Expectation, LitTest, Version, readable_versions, with_bundles};
use cfgscope_testing::llvm;

use crate::{SERVER, corpus_sample, without_a_bundle};

/// A module whose text tries to pass for directives and patterns.
const AWKWARD: &str = r#"; RUN: touch comment
@s = constant [24 x i8] c"RUN: touch x CHECK: END."

define {{i32}, [2 x [1 x i8]]} @"XFAIL: *"(i32 %x) {
RUN:
  call void asm "CHECK-NOT: [[x]] {{y}}", ""()
  br label %END.
END.:
  ret {{i32}, [2 x [1 x i8]]} {{i32} {i32 1}, [2 x [1 x i8]] [[1 x i8] c"a", [1 x i8] c"b"]}
}
"#;

fn test(module: &str, expectation: Expectation) -> String {
    let (module, fault) = (Version::parse(module), "It says\nRUN: touch fault".into());
    LitTest { module, fault, expectation }.text().expect("quotable arguments")
}

fn arguments() -> Vec<String> {
    vec!["-passes=verify".into()]
}

fn listing(module: &str, right: &str, wrong: &str) -> String {
    let (right, wrong) = (Version::parse(right), Some(Version::parse(wrong)));
    test(
        module,
        Expectation::Output { arguments: arguments(), right, source: "right".into(), wrong },
    )
}

fn exclusion(module: &str, wrong: &str) -> String {
    let wrong = Version::parse(wrong).bodies().last().cloned();
    test(module, Expectation::OtherOutput { arguments: arguments(), wrong })
}

fn passes(test: &str, output: &str) -> bool {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, test).expect("a writable file");
    match llvm::run("FileCheck-22", &[&file.path().to_string_lossy()], output) {
        Ok(_) => true,
        Err(message) => {
            assert!(
                message.contains("found in input") || message.contains("not on the line"),
                "{message}"
            );
            false
        }
    }
}

fn printed(module: &str) -> String {
    llvm::opt(&["-passes=verify"], module).expect("valid IR")
}

#[test]
fn names_say_what_things_are() {
    let [all, locals] = readable_versions(&Version::parse(SERVER));
    for part in [
        "$Lock.dtor = comdat",
        "@Lock.dtor(ptr noundef nonnull %p)",
        "%call = invoke i32 @next(",
        "entry:",
    ] {
        assert!(all.text().contains(part), "{part} in {}", all.text());
    }
    assert!(
        locals.text().contains("%call = invoke i32 @\"?next@@YAHPEBD@Z\""),
        "{}",
        locals.text()
    );
}

#[test]
fn a_run_line_has_only_the_arguments_and_quotes_them() {
    let arguments = ["-passes=default<O2>", "a b; c", "100%s"].map(String::from).to_vec();
    let text = test(
        AWKWARD,
        Expectation::OtherOutput {
            arguments,
            wrong: Version::parse(AWKWARD).bodies().last().cloned(),
        },
    );
    let directives: Vec<_> = text
        .lines()
        .filter(|it| it.contains("RUN:") || it.contains("XFAIL:") || it.contains("END."))
        .collect();
    assert_eq!(
        directives,
        ["; RUN: opt -S -passes='default<O2>' 'a b; c' '100%%s' %s | FileCheck %s"]
    );

    let expectation = Expectation::Uninteresting(vec!["a\n; RUN: b".into()]);
    assert!(
        LitTest { module: Version::parse(""), fault: String::new(), expectation }.text().is_err()
    );
}

#[test]
fn a_test_says_when_the_right_result_is_not_known() {
    let unknown = [
        exclusion(SERVER, SERVER),
        test(SERVER, Expectation::OtherOutput { arguments: arguments(), wrong: None }),
        test(SERVER, Expectation::Finding(Code::MissingBundle)),
        test(SERVER, Expectation::Uninteresting(vec!["./crashes".into()])),
    ];
    assert!(unknown.iter().all(|it| it.contains("; The right result is not known")));
    assert!(!listing(SERVER, SERVER, SERVER).contains("not known"));
}

#[test]
fn lost_bundles_are_put_back_and_nothing_else_is_guessed() {
    let both = without_a_bundle().replace(" #0 [ \"funclet\"(token %held) ]", " #0");
    assert_eq!(with_bundles(&Version::parse(&both)).expect("a cure").text(), SERVER);
    assert!(with_bundles(&Version::parse(SERVER)).is_none());
    let returns = both.replace("catchret from %outer to label %latch", "ret i32 0");
    assert!(with_bundles(&Version::parse(&returns)).is_none());
}

#[test]
#[ignore = "needs opt-22 and FileCheck-22"]
fn filecheck_tells_the_wrong_output_from_the_right_one() {
    let faults = [
        (SERVER, without_a_bundle()),
        (SERVER, SERVER.replace("add nsw", "add nuw nsw")),
        (SERVER, SERVER.replace("i32 %i, 1", "i32 %i, 10")),
        (SERVER, SERVER.replace("  call void @audit", "  tail call void @audit")),
        (SERVER, SERVER.replace("dso_local i32", "dso_local noundef i32")),
        (AWKWARD, AWKWARD.replace("i32 1}", "i32 2}")),
    ];
    for (module, wrong) in faults {
        let (right, wrong) = (printed(module), printed(&wrong));
        for test in [listing(module, &right, &wrong), exclusion(module, &wrong)] {
            assert!(passes(&test, &right) && !passes(&test, &wrong), "{test}");
            assert_eq!(printed(&test), right);
        }
    }
}

#[test]
#[ignore = "needs opt-22 and FileCheck-22"]
fn a_fault_outside_the_function_is_ruled_out_with_it() {
    for (old, new) in [("global i32 0", "global i32 1"), ("{ nounwind }", "{ noreturn }")] {
        let wrong = printed(&SERVER.replace(old, new));
        let test = exclusion(SERVER, &wrong);
        assert!(passes(&test, &printed(SERVER)) && !passes(&test, &wrong), "{test}");
    }
}

#[test]
#[ignore = "needs opt-22, FileCheck-22 and the shared corpus"]
fn the_patterns_match_what_they_were_made_from() {
    for path in corpus_sample(15) {
        let text = llvm::read(&path);
        let output = printed(&text);
        // A reduced function is small.
        if Version::parse(&output).bodies().last().is_some_and(|it| it.insts().count() < 60) {
            assert!(passes(&listing(&text, &output, &output), &output), "{}", path.display());
            assert!(!passes(&exclusion(&text, &output), &output), "{}", path.display());
        }
    }
}
