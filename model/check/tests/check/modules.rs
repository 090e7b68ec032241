//! Findings about a module as a whole.

use cfgscope_check::{self as check, Code};
use cfgscope_ir::Module;

use crate::errors;

const CALLER: &str = "define void @f() {\n  call void @goood()\n  ret void\n}\n";

#[test]
fn an_undeclared_global_is_an_error_only_in_a_whole_module() {
    let declaration = "declare void @good()\n";
    for start in ["target triple = \"wasm32\"\n", "source_filename = \"a.c\"\n", declaration] {
        let found = errors(&[start, CALLER].concat());
        assert!(matches!(&found[..], [it] if it.code == Code::UndeclaredGlobal), "{found:?}");
        assert_eq!(found[0].hint == "Did you mean @good?", start == declaration);
    }
    assert_eq!(errors(&[CALLER, declaration].concat()), []);
}

#[test]
fn a_module_that_ends_before_its_metadata_is_cut_short() {
    let found =
        errors("target triple = \"wasm32\"\ndefine void @f() #0 {\n  ret void, !dbg !4\n}\n");
    assert!(matches!(&found[..], [it] if it.code == Code::UndeclaredMetadata), "{found:?}");
}

#[test]
fn metadata_nodes_may_share_a_line() {
    let function = "target triple = \"wasm32\"\ndefine void @f() {\n  ret void, !x !1\n}\n";
    assert_eq!(errors(&[function, "!0 = !{}!1 = !{!0}\n"].concat()), []);
}

#[test]
fn a_complaint_of_llvms_parser_keeps_its_place() {
    let module = Module::parse(CALLER);
    let complaint = "opt: <stdin>:2:13: error: use of undefined value '@goood'\n  call void";
    let finding = check::verdict(&module, "LLVM 22", Some(complaint));
    assert_eq!(finding.message, "LLVM 22 rejects the module: use of undefined value '@goood'");
    assert_eq!(finding.span.map(|span| span.range().start), CALLER.find("@goood"));
}
