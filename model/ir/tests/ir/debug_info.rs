//! Source locations.

use std::fmt::Write;

use cfgscope_ir::{Inst, Module, Opcode, SourceLocation};
use cfgscope_testing::llvm;

use crate::instructions;

const SCOPES: &str = r#"
!1 = !DIFile(filename: "a.c", directory: "C:\\src")
!2 = !DIFile(filename: "caf\C3\A9.h", directory: "")
!3 = distinct !DISubprogram(name: "outer", scope: !1, file: !1, line: 10, flags: DIFlagA | DIFlagB)
!4 = distinct !DISubprogram(name: "inner", linkageName: "_Z5innerv", scope: !1, file: !1, line: 1)
!5 = distinct !DILexicalBlock(scope: !4, file: !1, line: 2, column: 3)
!6 = !DILexicalBlockFile(scope: !5, file: !2, discriminator: 0)
!7 = !DILocation(line: 4, column: 9, scope: !6, inlinedAt: !8)
!8 = distinct !DILocation(line: 12, scope: !3)
"#;

/// Such as `inner a.c:4:9`, for each level of inlining.
fn chain(module: &Module, inst: &Inst) -> Vec<String> {
    let describe = |SourceLocation { file, line, column, subprogram }| {
        let function = subprogram.map_or("?".into(), |it| it.name);
        format!("{function} {}:{line}:{column}", file.map_or("?".into(), |it| it.name))
    };
    module.source_locations(inst).map(describe).collect()
}

#[test]
fn a_location_leads_through_the_calls_that_were_inlined() {
    let (module, insts) = instructions(
        "fence acquire, !dbg !7\n#dbg_value(!DIArgList(i32 %a), !9, !DIExpression(), !8)\n\
         fence acquire, !dbg !DILocation(line: 0, scope: !5)\nret void",
        SCOPES,
    );
    let chains = Vec::from_iter(insts.iter().map(|inst| chain(&module, inst).join(" < ")));
    assert_eq!(
        chains,
        ["inner café.h:4:9 < outer a.c:12:0", "outer a.c:12:0", "inner a.c:0:0", ""]
    );
    let inner = module.source_location(&insts[0]).and_then(|it| it.subprogram).expect("a function");
    assert_eq!((inner.linkage_name.as_str(), inner.line), ("_Z5innerv", 1));
    assert_eq!(inner.file.expect("a file").directory, "C:\\src");
}

#[test]
fn a_function_has_its_subprogram() {
    let text = format!(
        "define void @f() !dbg !3 {{ ret void }}\ndeclare !dbg !4 void @g()\ndeclare void @h(){SCOPES}"
    );
    let module = Module::parse(&text);
    let names = module.globals().iter().map(|it| Some(module.subprogram(it.header()?)?.name));
    assert_eq!(Vec::from_iter(names), [Some("outer".into()), Some("inner".into()), None]);
}

#[test]
fn missing_and_circular_nodes_leave_what_is_known() {
    let (module, insts) = instructions(
        "fence acquire, !dbg !0\nfence acquire, !dbg !1\nfence acquire, !dbg !2\nret void, !dbg !3",
        "!1 = !DILocation(line: 5, scope: !9)\n\
         !2 = distinct !DILocation(line: 6, scope: !3, inlinedAt: !2)\n\
         !3 = distinct !DILexicalBlock(scope: !3)",
    );
    let chains = Vec::from_iter(insts.iter().map(|inst| chain(&module, inst).join(" < ")));
    assert_eq!(chains, ["", "? ?:5:0", "? ?:6:0 < ? ?:6:0", ""]);
}

#[test]
fn scopes_may_nest_deeply() {
    let mut nodes = SCOPES.to_owned() + "!9 = !DILexicalBlock(scope: !3)\n";
    for number in 10..=20_000 {
        _ = writeln!(nodes, "!{number} = !DILexicalBlock(scope: !{}, file: !1)", number - 1);
    }
    let body = "fence acquire, !dbg !DILocation(line: 1, scope: !20000)\n".repeat(2_000);
    let (module, insts) = instructions(&body, &nodes);
    assert!(insts.iter().all(|inst| chain(&module, inst) == ["outer a.c:1:0"]));
}

/// A chain as opt's comments spell it: `a.h:4:9 @[ a.c:12 ]`.
fn as_llvm_prints(mut locations: impl Iterator<Item = SourceLocation>) -> Option<String> {
    let SourceLocation { file, line, column, .. } = locations.next()?;
    let column = if column == 0 { String::new() } else { format!(":{column}") };
    let callers = as_llvm_prints(locations).map(|it| format!(" @[ {it} ]")).unwrap_or_default();
    Some(format!("{}:{line}{column}{callers}", file?.name))
}

#[test]
#[ignore = "needs LLVM 22 and the shared folder"]
fn locations_are_those_that_opt_prints() {
    let source = llvm::read(&llvm::shared("cases/programs/server.cpp"));
    let flags = ["-xc++", "-std=c++20", "-O1", "-g", "-S", "-emit-llvm", "-o-", "-"];
    let compiled = llvm::run("clang-22", &flags, &source).expect("a program");
    let printed = llvm::opt(&["-print-inst-debug-locs"], &compiled).expect("valid IR");
    let comments =
        printed.lines().filter(|line| line.starts_with("  ") && line.contains(", !dbg "));
    let expected = Vec::from_iter(comments.filter_map(|line| Some(line.rsplit_once(" ; ")?.1)));

    let (module, mut found) = (Module::parse(&printed), Vec::new());
    for function in module.bodies() {
        for (_, inst) in function.insts() {
            let Some(outermost) = module.source_locations(inst).last() else { continue };
            // The verifier demands this.
            assert_eq!(outermost.subprogram, module.subprogram(function.header()));
            assert!(module.source_locations(inst).all(|it| it.subprogram.is_some()));
            if inst.opcode != Opcode::DebugRecord {
                found.extend(as_llvm_prints(module.source_locations(inst)));
            }
        }
    }
    assert!(expected.iter().filter(|it| it.contains("@[")).count() > 20);
    assert_eq!(found, expected);
}
