//! Findings on valid IR, and on the reported faults.

use cfgscope_ir::Module;
use cfgscope_passes::check::{self, Finding};

use crate::{eh, errors, llvm};

#[test]
fn samples_and_random_functions_have_no_errors() {
    for path in llvm::ll_files(&llvm::samples()) {
        let text = llvm::read(&path);
        // A sample that shows an error says which.
        let unexplained = errors(&text).into_iter().find(|it| !text.contains(it.code.name()));
        assert_eq!(unexplained, None, "{}", path.display());
    }
    assert_eq!(errors(&eh::module(0..300)), []);
}

#[test]
#[ignore = "needs the shared files"]
fn valid_files_have_no_errors() {
    let folders = ["wineh", "structurize", "pointers", "syntax", "syntax/typed-pointers"];
    let mut paths: Vec<_> = folders.into_iter().flat_map(llvm::corpus).collect();
    let forms = llvm::ll_files(&llvm::shared("forms"));
    paths.extend(forms.into_iter().filter(|path| path.to_string_lossy().contains("module-")));
    for folder in ["blocks", "cfg", "cuda", "eh", "ptr"] {
        paths.extend(llvm::ll_files(&llvm::shared("facts/examples").join(folder)));
    }
    paths.extend(
        ["report-O0", "report-O2", "sqlite3"].map(|it| llvm::shared(&format!("large/{it}.ll.xz"))),
    );
    for path in paths {
        assert_eq!(errors(&llvm::read(&path)), [], "{}", path.display());
    }
}

#[test]
#[ignore = "needs the shared files"]
fn each_report_gives_its_finding() {
    let first = |name: &str, check: fn(&_) -> Vec<Finding>| {
        let module = Module::parse(&llvm::read(&llvm::shared(&format!("reports/{name}.ll"))));
        module.bodies().flat_map(|function| check(&function)).next().map(|it| it.code.name())
    };
    for (name, code) in [
        ("blockaddress-of-cloned-block", "cloned-blockaddress"),
        ("catchpad-wrong-arity", "catchpad-arguments"),
        ("intrinsic-lowered-without-bundle", "intrinsic-without-bundle"),
        ("missing-funclet-bundle", "missing-bundle"),
        ("wasm-phi-overdemotion", "needless-demotion"),
    ] {
        assert_eq!(first(name, check::function), Some(code), "{name}");
    }
    for (name, code) in [
        ("irreducible-two-entry-loop", Some("irreducible-cycle")),
        ("structurize-multi-exit", Some("several-exits")),
        ("structurize-switch-dropped", Some("unlowered-switch")),
        // LLVM 22 gets this one right.
        ("structurize-constant-condition", None),
    ] {
        assert_eq!(first(name, check::structurize), code, "{name}");
    }
}
