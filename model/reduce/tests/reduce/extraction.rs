//! One function with all that it needs, and no more.

use std::sync::Arc;

use cfgscope_compare::{Comparison, Strictness};
use cfgscope_ir::{Module, Name};
use cfgscope_reduce::{extract, without_stale_numbers};
use cfgscope_testing::llvm;

use crate::{SERVER, corpus_sample};

const NEEDS: &str = include_str!("needs.ll");

/// A function as a log without `-print-module-scope` shows it.
const DUMP: &str = "define void @f(i32 %x) #3 personality ptr @__CxxFrameHandler3 !dbg !7 {
    #dbg_value(i32 %x, !9, !DIExpression(), !10)
  %y = call i32 (ptr, ...) @log(ptr @text, i32 %x) #4, !dbg !10
  store i32 %y, ptr addrspace(3) @shared, !tbaa !12
  ret void
}
";

fn extracted(module: &str, name: &str) -> String {
    extract(&Module::parse(module), &Name::named(name)).version.text().to_owned()
}

#[test]
fn types_comdats_attributes_and_metadata_come_along() {
    let expected = "\
%pair = type { %inner, i32 }
%inner = type { i8 }

$group = comdat any
$typed = comdat largest

@counter = thread_local global i32 7, comdat($group), align 4, !type !0

define i32 @typed(ptr byval(%pair) %p) #1 comdat {
  %n = load i32, ptr @counter
  %m = add i32 %n, %n
  %k = add i32 %m, %n
  ret i32 %k
}

attributes #1 = { cold }

!0 = !{i64 0, !\"kind\"}
";
    assert_eq!(extracted(NEEDS, "typed"), expected);
}

#[test]
fn other_functions_are_declared_unless_their_insides_are_named() {
    let tabled = extracted(NEEDS, "tabled");
    assert!(tabled.contains("\ndeclare fastcc void @helper(i32 signext) #0\n"), "{tabled}");
    assert!(tabled.contains("define void @jumper"), "{tabled}");
    assert!(!tabled.contains("$group") && !tabled.contains("handler"), "{tabled}");
    assert!(extracted(NEEDS, "filter").contains("define void @parent"));
}

#[test]
fn an_alias_stays_only_with_its_target() {
    let text = extracted(NEEDS, "aliased");
    for line in
        ["@same = alias i32, ptr @other", "declare void @stand_in(i32)", "declare void @chosen()"]
    {
        assert!(text.contains(line), "{text}");
    }
    assert!(!text.contains("llvm.used") && !text.contains("@resolver"), "{text}");
}

#[test]
fn what_a_dump_leaves_out_is_declared_or_dropped() {
    let result = extract(&Module::parse(DUMP), &Name::named("f"));
    assert_eq!(result.inferred, ["__CxxFrameHandler3", "log", "text", "shared"].map(Name::named));
    assert!(result.is_stripped);
    let text = result.version.text();
    assert!(text.contains("declare i32 @log(ptr, ...)") && !text.contains(['#', '!']), "{text}");
}

#[test]
fn a_later_dump_does_not_borrow_the_numbers_of_an_earlier_one() {
    let later = "define void @later(ptr %p) #0 {\n  store i8 0, ptr %p, !tbaa !0\n  \
                 call void @llvm.experimental.noalias.scope.decl(metadata !1)\n  ret void\n}\n";
    let version = without_stale_numbers(&Module::parse(&format!("{SERVER}{later}")));
    let expected = "define void @later(ptr %p) {\n  store i8 0, ptr %p\n  ret void\n}\n";
    assert_eq!(version.text(), format!("{SERVER}{expected}"));
}

/// Extracts every `step`th function, and has LLVM verify it.
fn assert_extracts(title: &str, module: &Arc<Module>, step: usize) -> Vec<String> {
    let mut faults = Vec::new();
    for global in module.definitions().step_by(step) {
        let result = extract(module, &global.name);
        let (before, after) = (module.body(global.id), result.version.function(&global.name));
        let (before, after) = before.zip(after).expect("the function");
        let size = |function: &cfgscope_ir::Function| function.insts().count();
        assert_eq!(size(&before), size(&after), "{title}: @{}", global.name);
        assert!(Comparison::of(&before, &after, Strictness::Lenient).has_same_graph());
        assert_eq!(result.inferred, [], "{title}: @{}", global.name);
        let verdict = llvm::verify(result.version.text()).err();
        faults.extend(verdict.map(|message| format!("{title}: @{}: {message:.300}", global.name)));
    }
    faults
}

#[test]
#[ignore = "needs opt-22"]
fn llvm_accepts_each_kind_of_need() {
    for text in [NEEDS, SERVER] {
        assert_eq!(llvm::verify(text), Ok(()));
        assert_eq!(assert_extracts("fixture", &Module::parse(text), 1), [""; 0]);
    }
    assert_eq!(llvm::verify(&extracted(DUMP, "f")), Ok(()));
}

#[test]
#[ignore = "needs opt-22 and the shared corpus"]
fn llvm_accepts_the_functions_of_the_corpus() {
    let check = |path: std::path::PathBuf| {
        assert_extracts(&path.to_string_lossy(), &Module::parse(&llvm::read(&path)), 1)
    };
    let faults: Vec<_> = corpus_sample(40).into_iter().flat_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs opt-22 and the shared large modules"]
fn llvm_accepts_the_functions_of_large_modules() {
    for (file, share) in [("large/report-O2.ll.xz", 1), ("large/sqlite3.ll.xz", 20)] {
        let module = Module::parse(&llvm::read(&llvm::shared(file)));
        let wanted = llvm::case_count(20) as usize / share;
        let faults = assert_extracts(file, &module, module.definitions().count().div_ceil(wanted));
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
