//! Nodes and attachments.

use cfgscope_ir::{AttachmentKind, IntRange, Metadata, Module, NodeId, Operand, Type, Value};

use crate::instructions;

fn id(spelling: &str) -> NodeId {
    NodeId::from_spelling(spelling).expect("a node's number")
}

#[test]
fn a_node_has_typed_members() {
    let module = Module::parse(
        "!0 = distinct !{!0, null, !\"a\\22, b\", i8 -1,\n  !DIExpression(DW_OP_deref, 8)}\n\
         ; !1 = !{}\n  !2 = !DIBasicType(name: \"int\", size: 32, flags: DIFlagA | DIFlagB)\n\
         !3 = !{i32 1",
    );
    let tuple = module.node(id("!0")).expect("a tuple");
    let members = Vec::from_iter(tuple.members.iter().map(|(_, member)| member.clone()));
    let constant = Metadata::Constant(Operand::new(Type::Int(8), Value::Int(-1)));
    let string = Metadata::String("a\", b".into());
    assert_eq!(members[..4], [Metadata::Reference(id("!0")), Metadata::Null, string, constant]);
    assert!(tuple.is_distinct && tuple.kind.is_empty());
    let expression = module.node_of(&members[4]).expect("a node in place");
    assert_eq!((expression.kind.as_str(), expression.members.len()), ("DIExpression", 2));

    let ty = module.node(id("!2")).expect("a type");
    assert_eq!(ty.field("size"), Some(&Metadata::Integer(32)));
    assert_eq!(ty.field("flags"), Some(&Metadata::Other("DIFlagA | DIFlagB".into())));
    assert_eq!([module.node(id("!1")), module.node(id("!3"))], [None, None]);
}

#[test]
fn attachments_are_not_operands_strings_or_comments() {
    let (_, insts) = instructions(
        "call void @g(metadata !1, metadata !DIExpression()) \"a, !b !2\",!dbg !3, ; !c !4\n\
         !own distinct !{!5, !6}, !prof !7",
        "",
    );
    let found = Vec::from_iter(insts[0].attachments().map(|it| (it.kind(), it.to_string())));
    assert_eq!(
        found,
        [
            (Some(AttachmentKind::Debug), "!dbg !3".to_owned()),
            (None, "!own distinct !{!5, !6}".to_owned()),
            (Some(AttachmentKind::Profile), "!prof !7".to_owned()),
        ]
    );
}

#[test]
fn a_load_may_have_several_ranges() {
    let (module, insts) = instructions(
        "load i8, ptr %p, !range !0\nload i8, ptr %p, !range !{i8 1, i8 2}\nload i8, ptr %p, !range !9",
        "!0 = !{i8 -2, i8 0, i8 3, i8 6}",
    );
    let range = |low, high| IntRange { width: 8, low, high };
    assert_eq!(
        Vec::from_iter(insts.iter().map(|load| module.attached_ranges(load))),
        [vec![range(-2, 0), range(3, 6)], vec![range(1, 2)], vec![]]
    );
}
