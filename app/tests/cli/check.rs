//! `check`: what it leaves to LLVM, and how it asks.

use crate::{MODULE, piped};

#[test]
fn no_findings_says_what_was_not_checked() {
    piped(&["check", "-"], MODULE).exits(0).prints("Not checked: ").prints("--against-llvm");
}

#[test]
fn a_misspelt_callee_in_a_whole_module_is_an_error_in_its_function() {
    let module = "declare void @good()\ndefine void @f() {\n  call void @goood()\n  ret void\n}\n";
    let findings = piped(&["check", "-", "--json"], module).exits(1).json();
    let shown = ["code", "function", "line"].map(|key| findings[0][key].to_string());
    assert_eq!(shown, [r#""undeclared-global""#, r#""f""#, "3"]);
    assert!(findings[1].is_null());
}

#[test]
fn a_patch_need_not_declare_what_it_uses() {
    let patch = "--- a/x.ll\n+++ b/x.ll\n@@ -20,5 +20,5 @@\n declare void @a()\n define void @f() {\n-  call void @a()\n+  call void @b()\n   ret void\n }\n";
    piped(&["check", "-"], patch).exits(0).prints("note[undeclared-global]");
}

#[test]
#[ignore = "needs LLVM 22"]
fn against_llvm_adds_the_verdict_of_opt() {
    let ask = ["check", "-", "--against-llvm", "--opt", "opt-22"];
    piped(&ask, MODULE).exits(0).prints("No findings").prints("accepts the module");
    let unoptimized = "define void @f() optnone {\n  ret void\n}\n";
    let with_debug_info =
        "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n";
    for module in [unoptimized.to_owned(), [unoptimized, with_debug_info].concat()] {
        piped(&["check", "-"], &module).exits(0);
        piped(&ask, &module).exits(1).prints("error[llvm-rejects]").prints("noinline");
    }
    let misaligned = "define void @f() {\n  %p = alloca i8, align 3\n  ret void\n}\n";
    let findings = piped(&[&ask[..], &["--json"]].concat(), misaligned).exits(1).json();
    assert_eq!([&findings[0]["code"], &findings[0]["function"]], ["llvm-rejects", "f"]);
    assert_eq!(findings[0]["line"], 2);
}
