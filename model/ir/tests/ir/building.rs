//! New instructions and edited functions print as valid IR.

use cfgscope_ir::{Inst, Module, Name, Opcode, Operand, Origin, Place, Type, Value, print_module};

use crate::first_function;

#[test]
fn built_instructions_are_spelled_as_llvm_does() {
    let function = first_function("define void @f(i32 %x) {\na: br label %b\nb: ret void\n}");
    let [a, b] = ["a", "b"].map(|name| function.block_named(name).expect("a block"));
    let x = || Operand::new(Type::Int(32), function.params()[0].id);
    let null = || Operand::new(Type::Ptr(0), Value::Null);
    for (inst, expected) in [
        (Inst::jump(b), "br label %b"),
        (Inst::branch(Value::TRUE, a, b), "br i1 true, label %a, label %b"),
        (
            Inst::switch(x(), a, [(Value::Int(-1), b)]),
            "switch i32 %x, label %a [ i32 -1, label %b ]",
        ),
        (Inst::ret(Some(x())), "ret i32 %x"),
        (
            Inst::phi(Type::BOOL, [(a, Value::FALSE), (b, Value::Poison)]),
            "phi i1 [ false, %a ], [ poison, %b ]",
        ),
        (
            Inst::catch_switch(Value::None, &[a, a], Some(b)),
            "catchswitch within none [label %a, label %a] unwind label %b",
        ),
        (Inst::cleanup_ret(Value::None, None), "cleanupret from none unwind to caller"),
        (Inst::alloca(Type::BOOL, Type::Ptr(5)), "alloca i1, addrspace(5)"),
        (Inst::load(Type::BOOL, null()), "load i1, ptr null"),
        (Inst::store(x(), null()), "store i32 %x, ptr null"),
        (Inst::binary(Opcode::Xor, x(), Value::Int(1)), "xor i32 %x, 1"),
        (
            Inst::icmp(cfgscope_ir::IntPredicate::Slt, x(), Value::Int(0))
                .inverted()
                .expect("an icmp"),
            "icmp sge i32 %x, 0",
        ),
        (Inst::select(Value::TRUE, x(), x()), "select i1 true, i32 %x, i32 %x"),
    ] {
        assert_eq!(function.show_inst(&inst), expected);
    }
}

#[test]
fn an_invoke_becomes_a_call_without_its_branch_weights() {
    let invoke = "%r = invoke fastcc i32 @invoke(i32 1) #0 [ \"funclet\"(token none) ]\n to label %a unwind label %a, !dbg !1, !prof !2";
    let function = first_function(&format!("a:\n{invoke}"));
    let call = function.insts().next().expect("an invoke").1.to_call();
    assert_eq!(
        function.show_inst(&call),
        "%r = call fastcc i32 @invoke(i32 1) #0 [ \"funclet\"(token none) ], !dbg !1"
    );
    assert_eq!(call.funclet_bundle(), Some(&Value::None));
}

#[test]
fn block_addresses_follow_renumbering_and_deletion() {
    let module = Module::parse(
        "@table = global [2 x ptr] [ptr blockaddress(@f, %1), ptr blockaddress(@f, %2)]\n\
         define void @f() {\n  br label %2\n1:\n  ret void\n2:\n  ret void\n}\n",
    );
    let original = module.bodies().next().expect("a function");
    let mut function = original.clone();
    function.remove_block(function.block_named("1").expect("a block"));
    let printed = print_module(&module, &[function]);
    assert!(
        printed.contains("[ptr inttoptr (i32 1 to ptr), ptr blockaddress(@f, %1)]"),
        "{printed}"
    );
    assert!(printed.contains("br label %1\n\n1:\n  ret void\n}"), "{printed}");
    assert_eq!(original.block_count(), 3, "an edit must not reach a snapshot");
}

#[test]
fn blocks_go_where_they_are_placed() {
    let mut function = first_function("a: br label %b\nb: ret void");
    let original = function.clone();
    let [a, b] = ["a", "b"].map(|name| function.block_named(name).expect("a block"));
    let c = function.add_block(Name::named("c"), Origin::CloneOf(b));
    assert!(!function.contains(c));
    function.place_block(c, Place::Before(a));
    function.place_block(a, Place::After(b));
    let names: Vec<_> = function.blocks().map(|block| block.name.to_string()).collect();
    assert_eq!(names, ["c", "b", "a"]);
    assert_eq!(function.block_span(c), function.block_span(b));
    assert_eq!(function.blocks_since(&original).map(|block| block.id).collect::<Vec<_>>(), [c]);
}
