//! What broken IR is told, and how much of it is still read.

use cfgscope_ir::{Module, Opcode, Type};

use crate::{first_function, problems, reprint};

#[test]
fn one_mistake_in_a_body_gives_one_problem() {
    for (line, expected) in [
        ("%y = add i32 %x 1", "2:17 expected `,`, found `1`"),
        ("%y = add i32 %x,", "2:17 expected a value before the end of the line"),
        ("%y = load i32* %x", "2:16 expected `,`, found `%x`"),
        ("%y = call i32 @g(i32 %x", "2:24 expected `,` or `)` before the end of the line"),
        ("%y = icmp i32 %x, 1", "2:11 expected a predicate, found `i32`"),
        ("%y =", "2:5 expected an instruction before the end of the line"),
        ("%\"é\" = add i32 %x, %z", "2:20 %z is used but never defined"),
        ("%y = store i32 %x, ptr null", "2:1 %y names an instruction that has no result"),
        ("%x = add i32 1, 1", "2:1 %x is defined twice"),
        ("br label %x", "2:10 %x is a value, not a block"),
        ("to label %next unwind label %next", "2:1 expected an instruction, found `to`"),
        ("...", "2:1 expected an instruction, found `...`"),
    ] {
        let text = format!(
            "define i32 @f(i32 %x) {{\n{line}\n%last = add i32 %x, 2\nret i32 %last\nnext: unreachable\n}}"
        );
        assert_eq!(problems(&text), [expected], "{line}");
        let function = first_function(&text);
        assert!(
            function.insts().any(|(_, inst)| function.show_inst(inst) == "%last = add i32 %x, 2"),
            "{line}"
        );
    }
}

#[test]
fn one_mistake_at_the_top_level_gives_one_problem() {
    for (item, expected) in [
        ("@g = i32 0", "1:6 expected `global`, `constant` or `alias`, found `i32`"),
        ("@g = global [2 x i8] c\"ab", "1:22 this string has no closing quote"),
        ("%t = type { i32, }", "1:18 expected a type, found `}`"),
        ("%t = type {} %t = type {}", "1:14 the type %t is defined twice"),
        ("attributes #0 = { nounwind", "1:27 expected `}` before the end of the line"),
        ("\n!0 = !{!{}", "2:11 expected a closing bracket before the end of the line"),
        (
            "Segmentation fault",
            "1:1 expected a top-level item, such as `define`, found `Segmentation`",
        ),
        ("define void @g() {\n  ret void", "2:11 the body of @g has no closing `}`"),
        ("define void @g(i32 {\n  ret void\n}", "1:20 expected `,` or `)`, found `{`"),
        ("define void @g() {}", "1:19 a function body needs at least one block"),
    ] {
        let text = format!("{item}\ndefine void @f() {{\n  ret void\n}}\n");
        assert_eq!(problems(&text), [expected], "{item}");
        let last = Module::parse(&text).bodies().last().expect("a function");
        assert_eq!((last.name().as_str(), last.block_count()), ("f", 1), "{item}");
    }
}

#[test]
fn unknown_instructions_keep_their_operands_and_edges() {
    let text = "define i32 @f(i32 %x) {\n  %7 = twirl hard i32 %x, 3, !tag !0\n  hop i32 %7, label %9\n9:\n  ret i32 %7\n}\n";
    let function = first_function(text);
    assert_eq!(function.problems().len(), 2);
    assert!(function.problems().iter().all(|problem| !problem.is_error()));
    let insts: Vec<_> = function.insts().map(|(_, inst)| inst).collect();
    assert_eq!((insts[0].opcode, &insts[0].ty), (Opcode::Unknown, &Type::Int(32)));
    assert_eq!((insts[1].opcode, insts[1].successors().len()), (Opcode::UnknownTerminator, 1));
    let renumbered = "define i32 @f(i32 %x) {\n  %1 = twirl hard i32 %x, 3, !tag !0\n  hop i32 %1, label %2\n\n2:\n  ret i32 %1\n}\n";
    assert_eq!(reprint(text), renumbered);
}

#[test]
fn a_broken_terminator_keeps_its_edges() {
    let function = first_function(
        "define void @f() {\na:\n  br i1 true label %b, label %a\nb:\n  ret void\n}",
    );
    assert_eq!(function.blocks().map(|block| block.successors().len()).collect::<Vec<_>>(), [2, 0]);
}

#[test]
fn blocks_with_no_define_become_a_function() {
    let function = first_function("loop:\n  br label %loop\n");
    assert_eq!((function.name().as_str(), function.header().is_as_written), ("fragment", false));
    assert_eq!(function.problems(), []);
}
