//! What is compared between two versions, beyond types and operands.

use std::hash::BuildHasher;

use cfgscope_ir::{Module, Name, NodeId, Position, Qualifier, Statement};
use rustc_hash::FxBuildHasher;

use crate::instructions;

fn written<'a>(qualifiers: impl Iterator<Item = Qualifier<'a>>) -> String {
    Vec::from_iter(qualifiers.map(Qualifier::as_written)).join(" ")
}

#[test]
fn an_instruction_s_qualifiers_include_unknown_ones() {
    let (_, insts) = instructions(
        "load atomic novel <2 x i8>, ptr addrspace(1) null acquire, align 2, !a !0",
        "",
    );
    assert_eq!(written(insts[0].qualifiers()), "load atomic novel acquire");
}

#[test]
fn other_spellings_hash_alike() {
    let hashes = |declaration: &str| {
        let module = Module::parse(declaration);
        let header = module.globals()[0].header().expect("a function");
        [Position::Result, Position::Parameter(0), Position::Function].map(|at| {
            let qualifiers = module.header_attributes(header, at).qualifiers();
            FxBuildHasher.hash_one(Vec::from_iter(qualifiers))
        })
    };
    let old = hashes("declare ccc void @f(ptr nocapture byval(%A)) readonly");
    assert_eq!(old, hashes("declare void @f(ptr captures( none ) byval(%B)) memory(read)"));
    let other = hashes("declare fastcc void @f(ptr nocapture byval(i8)) memory(none)");
    assert!(old.iter().zip(&other).all(|(old, other)| old != other));
}

#[test]
fn a_variable_s_qualifiers_leave_out_its_contents() {
    let module = Module::parse(
        "@a = private dso_local unnamed_addr constant { i1, ptr } { i1 true, ptr null }, section \"s\", align 8, !dbg !0 #0\n\
         @b = dso_local alias i8, ptr getelementptr inbounds (i8, ptr @a, i64 1)\n\
         attributes #0 = { \"key\" }",
    );
    let describe = |it| {
        let counts = (module.alignment(it), module.attachments(it).count());
        (written(module.qualifiers(it)), module.has_unnamed_address(it), counts)
    };
    assert_eq!(
        Vec::from_iter(module.globals().iter().map(describe)),
        [
            ("private unnamed_addr constant section \"s\" \"key\"".to_owned(), true, (Some(8), 1)),
            ("dso_local alias".to_owned(), false, (None, 0)),
        ]
    );
}

#[test]
fn statements_are_found_outside_bodies() {
    let module = Module::parse(
        "module asm \"nop\"\n%T = type { i8 }\n$c = comdat any\n\
         define void @f() {\n%x = add i8 1, 1\nret void\n}\n!list = !{!0}\n!0 = !{}",
    );
    let nodes = Vec::from_iter(NodeId::from_spelling("!0"));
    assert_eq!(
        Vec::from_iter(module.statements()),
        [
            Statement::Assembly("\"nop\""),
            Statement::Type { name: Name::named("T"), line: "%T = type { i8 }" },
            Statement::Comdat { name: Name::named("c"), selection: "any" },
            Statement::NamedMetadata { name: Name::named("list"), nodes },
        ]
    );
}
