//! Findings on valid IR, and on the reported faults.

use cfgscope_check::{self as check, Finding, Severity};
use cfgscope_ir::Module;
use cfgscope_passes::{Options, Pass};
use cfgscope_testing::functions::first_function;
use cfgscope_testing::{eh, llvm};
use cfgscope_trace::Progress;

use crate::errors;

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
    for group in ["corpus/transforms", "corpus/uniformity"] {
        let folders = llvm::shared(group).read_dir().expect("a readable folder");
        paths.extend(folders.flatten().flat_map(|folder| llvm::ll_files(&folder.path())));
    }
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

/// The codes of a module's errors and warnings.
fn faults(text: &str) -> Vec<&'static str> {
    let module = Module::parse(text);
    let all = check::module(&module)
        .into_iter()
        .chain(module.bodies().flat_map(|it| check::function(&it)));
    all.filter(|it| it.severity > Severity::Note).map(|it| it.code.name()).collect()
}

#[test]
#[ignore = "needs clang-22 and the shared files"]
fn sound_clang_output_has_no_warnings() {
    let windows = "--target=x86_64-pc-windows-msvc -fms-extensions";
    let asynchronous = &format!("{windows} -fasync-exceptions");
    for (name, flags) in [
        ("seh.c", windows),
        ("seh.c", asynchronous),
        ("server.cpp", windows),
        ("server.cpp", "--target=wasm32 -fwasm-exceptions"),
        ("server.cpp", "--target=x86_64-linux-gnu"),
    ] {
        let source = llvm::read(&llvm::shared("cases/programs").join(name));
        let language = if name == "seh.c" { "-x c" } else { "-x c++ -std=c++23" };
        for level in ["-O0", "-O2"] {
            let command = format!("{language} {flags} {level} -S -emit-llvm -o - -");
            let text = llvm::run("clang-22", &Vec::from_iter(command.split(' ')), &source);
            assert_eq!(faults(&text.expect("a module")), [""; 0], "{name} {command}");
        }
    }
}

#[test]
#[ignore = "needs the shared files"]
fn each_case_gives_its_finding() {
    for (name, codes) in [
        ("eh/arm64ec-personality", &[][..]),
        ("eh/catch-in-cleanup", &["handler-in-cleanup"]),
        ("eh/catch-object-in-frame", &["lost-catch-object"]),
        ("eh/eha-store-state", &[]),
        ("eh/eha-unbalanced-scope", &["unbalanced-scope"]),
        ("eh/seh-in-cleanup", &["handler-in-cleanup"]),
        ("eh/wasm-rethrow-call", &["skipped-pad"]),
        ("gpu/convergence-mixed", &["mixed-convergence"]),
        ("pastes/misspelt-callee", &["undeclared-global"]),
    ] {
        assert_eq!(
            faults(&llvm::read(&llvm::shared(&format!("cases/{name}.ll")))),
            codes,
            "{name}"
        );
    }
}

#[test]
fn the_personality_as_arm64ec_names_it_has_its_phis_demoted() {
    let function = first_function(
        r##"target triple = "arm64ec-pc-windows-msvc"
        define void @f() personality ptr @"#__CxxFrameHandler3" {
        a: invoke void @g(i32 0) to label %b unwind label %tidy
        b: invoke void @g(i32 1) to label %b unwind label %tidy
        tidy: %stage = phi i32 [ 0, %a ], [ 1, %b ]
          %pad = cleanuppad within none []
          call void @g(i32 %stage) [ "funclet"(token %pad) ]
          cleanupret from %pad unwind to caller
        }"##,
    );
    let prepared = Pass::Funclets.run(&function, &Options::default(), &Progress::default());
    assert!(prepared.ok().flatten().expect("a change").insts().all(|(_, inst)| !inst.is_phi()));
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
