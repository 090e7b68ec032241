//! `compare` on whole modules, and checks against each release of LLVM.

use crate::{CATCHRETS, Scratch, cfgscope, piped, shared_folder};

const LOSSES: &str = "model/passes/tests/funclets/losses.ll";

const TABLE: &str = "\
@vt = internal constant [1 x ptr] [ptr @a]
@spare = global i32 1
declare void @a()
declare void @b()
define void @f(ptr %p) {
  store ptr @vt, ptr %p
  ret void
}
";

fn compare(after: &str, flags: &[&str]) -> crate::Outcome {
    let scratch = Scratch::new();
    piped(&[&["compare", &scratch.file("before.ll", TABLE), "-"], flags].concat(), after)
}

#[test]
fn a_changed_global_is_reported_with_the_function_that_uses_it() {
    let after = TABLE.replace("[ptr @a]", "[ptr @b]");
    compare(&after, &[])
        .exits(1)
        .prints("1 of 1 function changed. 1 change outside the functions.");
    let report = compare(&after, &["--json"]).exits(1).json();
    assert_eq!(
        [&report["module"][0]["kind"], &report["module"][0]["name"]],
        ["global-changed", "vt"]
    );
    assert_eq!(report["functions"][0]["changes"][0]["kind"], "global-changed");

    let after = TABLE.replace("i32 1", "i32 2");
    compare(&after, &[]).exits(1).prints("The initializer of @spare changed");
    compare(&after, &["--function", "f"]).exits(0);
    compare(&TABLE[TABLE.find("define").unwrap_or(0)..], &[])
        .exits(0)
        .says("only part of a module");
}

#[test]
fn a_global_that_a_patch_adds_is_a_change() {
    let patch = "--- a\n+++ b\n@@ -1,3 +1,4 @@\n+@n = global i32 1\n define void @f() #0 {\n   ret void\n }\n";
    piped(&["compare", "-"], patch).exits(1).prints("The variable @n was added");
}

#[test]
fn a_change_with_no_verdict_gives_status_3() {
    let added = |linkage| format!("{TABLE}define {linkage} void @g() {{\n  ret void\n}}\n");
    for (after, status) in [
        (TABLE.to_owned(), 0),
        (TABLE.replace("  ret", "  %unused = add i8 1, 1\n  ret"), 0),
        (added("internal"), 0),
        (added(""), 3),
        (TABLE.replace("[ptr @a]", "[ptr @b]"), 3),
        (TABLE.replace("i32 1", "i32 2"), 3),
        (TABLE.replace("ptr %p)", "ptr %p, i8 %more)"), 3),
        (added("").replace("store ptr @vt", "store ptr null"), 1),
    ] {
        compare(&after, &["--behaviour"]).exits(status);
    }
    assert_eq!(compare(&added(""), &["--behaviour", "--json"]).json()["unjudged"], 1);
}

#[test]
fn only_the_replay_stores_poison() {
    assert!(!cfgscope(&["run", LOSSES, "--pass", "funclets"]).exits(0).stdout.contains("poison"));
    cfgscope(&["run", LOSSES, "--replay", "lost-phi"]).exits(0).prints("store i32 poison");
}

#[test]
#[ignore = "needs clang and the shared files"]
fn each_shared_pair_differs() {
    for name in ["alias.ll", "declattr.ll", "init.ll", "layout.ll", "string.c", "vtable.ll"] {
        let [before, after] = ["-before.", "-after."].map(|side| {
            shared_folder()
                .join("cases/compare")
                .join(name.replace('.', side))
                .display()
                .to_string()
        });
        cfgscope(&["compare", &before, &after]).exits(1).prints("1 change outside the functions");
        assert_ne!(cfgscope(&["compare", &before, &after, "--behaviour"]).status, 0, "{name}");
    }
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn a_check_against_llvm_explains_a_lost_value_in_either_release() {
    for opt in ["opt-14", "opt-22"] {
        let against = |flags: &[&str]| {
            cfgscope(&[&["run", LOSSES, "--against-llvm", "--opt", opt], flags].concat())
        };
        let report = against(&["--pass", "funclets", "--json"]).exits(1).json();
        for function in report["functions"].as_array().expect("a list") {
            let explanation = function["explanation"].as_str().unwrap_or_default();
            assert!(explanation.contains("the only difference"), "{opt}: {function}");
        }
        against(&["--replay", "lost-phi"]).exits(0);
        cfgscope(&["trace", LOSSES, "--pass", "funclets", "--against-llvm", "--opt", opt])
            .prints("lost-phi-value");
    }
}

#[test]
#[ignore = "needs LLVM 14"]
fn llvm_14_runs_both_passes_or_says_what_it_cannot_read() {
    let against = |file, pass, text| {
        piped(&["run", file, "--pass", pass, "--against-llvm", "--opt", "opt-14"], text)
    };
    against(CATCHRETS, "funclets", "").exits(0).prints("LLVM 14").prints("-winehprepare");
    against("-", "structurize", crate::MODULE).exits(0).prints("lowerswitch");
    let newer = "define void @f(ptr captures(none) %p) {\n  ret void\n}";
    against("-", "structurize", newer).exits(2).says("cannot read this IR").says("captures");
}
