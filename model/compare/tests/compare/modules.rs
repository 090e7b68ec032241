//! What counts as a change outside the functions, and what that means for them.

use cfgscope_compare::{Comparison, Extent, ModuleComparison, Strictness};
use cfgscope_interpreter::{Verdict, behaviour};
use cfgscope_ir::Module;
use cfgscope_testing::functions::function;
use cfgscope_trace::Progress;

use crate::module_changes;

const BASE: &str = r#"target datalayout = "e-m:e"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"
%Unused = type { i16 }
$group = comdat any
@k = constant i32 1, align 4
@spare = global [2 x i8] c"a\00", section "one", comdat($group)
@.str = private unnamed_addr constant [4 x i8] c"yes\00"
@.str.1 = private unnamed_addr constant [3 x i8] c"no\00"
@0 = private global ptr @.str
@1 = private global ptr @.str.1
@vt = constant [2 x ptr] [ptr @a, ptr no_cfi @b]
@x = alias void (), ptr @body
declare void @a()
declare void @b() #0
define void @body() {
  ret void
}
define i32 @f(ptr %p) {
  store ptr @vt, ptr %p
  call void @x(ptr @1)
  %v = load i32, ptr @k
  ret i32 %v
}
attributes #0 = { cold }
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"eh-asynch", i32 1}
"#;

fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(BASE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

fn compare(before: &str, after: &str) -> ModuleComparison {
    ModuleComparison::of(&Module::parse(before), &Module::parse(after), Extent::Unknown)
}

/// The kinds of change outside the functions, and in them.
fn kinds(before: &str, after: &str) -> [Vec<&'static str>; 2] {
    [
        compare(before, after).changes.iter().map(|it| it.kind.name()).collect(),
        module_changes(before, after).iter().map(|it| it.kind.name()).collect(),
    ]
}

#[test]
fn a_change_to_what_a_function_uses_changes_the_function() {
    for (edit, message) in [
        (("i32 1, align", "i32 2, align"), "The initializer of @k changed: `@k = constant i32 1,"),
        (("@k = constant", "@k = global"), "The attributes of @k"),
        (("@k = constant", "@k = weak constant"), "The linkage of @k"),
        (("align 4", "align 8"), "The attributes of @k"),
        (("[ptr @a,", "[ptr @b,"), "The initializer of @vt"),
        (("no_cfi @b", "no_cfi @a"), "The initializer of @vt"),
        (("ptr @body", "ptr @f"), "The target of @x"),
        (("void @a()", "i32 @a()"), "It uses @vt, which leads to @a. The type of @a"),
        (
            ("{ cold }", "{ noreturn }"),
            "`declare void @b() cold` became `declare void @b() noreturn`",
        ),
    ] {
        let after = edited(&[edit]);
        assert_eq!(kinds(BASE, &after), [["global-changed"]; 2], "{edit:?}");
        let change = &module_changes(BASE, &after)[0];
        assert!(change.message.contains(message), "{}", change.message);
    }
    assert_eq!(kinds(BASE, &edited(&[("\"e-", "\"E-")])), [["layout-changed"]; 2]);
    assert!(kinds(BASE, &edited(&[("c\"no", "c\"No")]))[1].contains(&"global-changed"));
}

#[test]
fn a_change_to_anything_else_is_the_modules_alone() {
    for (edit, kind) in [
        (("linux-gnu", "linux-musl"), "triple-changed"),
        (("m:e", "m:w"), "layout-changed"),
        (("\"nop\"", "\"ud2\""), "assembly-changed"),
        (("{ i16 }", "{ i8 }"), "type-changed"),
        (("comdat any", "comdat largest"), "comdat-changed"),
        (("asynch\", i32 1", "asynch\", i32 0"), "metadata-changed"),
        (("c\"a", "c\"b"), "global-changed"),
        (("\"one\"", "\"two\""), "global-changed"),
        (("declare void @a()", "declare void @a()\ndeclare void @c()"), "global-added"),
        (("@0 = private global ptr @.str\n", ""), "global-removed"),
    ] {
        assert_eq!(kinds(BASE, &edited(&[edit])), [vec![kind], vec![]], "{edit:?}");
    }
}

#[test]
fn other_numbers_and_spellings_are_no_change() {
    for edits in [
        &[("#0", "#5"), ("!0", "!7")][..],
        &[
            ("@0 = private global ptr @.str\n", ""),
            ("@1", "@0"),
            ("@vt =", "@1 = private global ptr @.str\n@vt ="),
        ],
        &[("@.str.1", "@.str.9")],
        &[("@.str.1", "@other"), ("@.str", "@.str.1"), ("@other", "@.str")],
        &[("c\"a\\00\"", "[i8 97, i8 0]"), (", align 4", ""), ("@b() #0", "@b() cold")],
        &[
            ("target datalayout = \"e-m:e\"", ""),
            ("%Unused = type { i16 }", "declare void @llvm.trap()"),
        ],
        &[(
            "!{!0}",
            "!{!1, !0}\n!1 = !{i32 2, !\"Debug Info Version\", i32 3}\n!llvm.ident = !{!0}",
        )],
    ] {
        assert_eq!(kinds(BASE, &edited(edits)), [[""; 0]; 2], "{edits:?}");
    }
}

#[test]
fn what_a_dump_leaves_out_is_no_change() {
    let whole = edited(&[
        ("define void @body() {\n  ret void\n}", "declare void @body()"),
        ("ptr @1)", "ptr @.str)"),
    ]);
    let dump = function(&whole).to_string();
    for (before, after) in [(&whole, &dump), (&dump, &whole)] {
        assert_eq!(kinds(before, after), [[""; 0]; 2]);
        assert_eq!(compare(before, after).uncompared, 11);
    }
}

#[test]
fn a_jump_table_is_compared_by_its_blocks_and_not_their_names() {
    let module = |[first, second]: [&str; 2], table: [&str; 2]| {
        format!(
            "@t = constant [2 x ptr] [ptr blockaddress(@f, %{}), ptr blockaddress(@f, %{})]
            define i32 @f() {{\n%p = load ptr, ptr @t\nindirectbr ptr %p, [label %{first}, label %{second}]
            {first}:\nret i32 1\n{second}:\nret i32 2\n}}",
            table[0], table[1]
        )
    };
    let before = module(["a", "b"], ["a", "b"]);
    assert_eq!(kinds(&before, &module(["b", "a"], ["b", "a"])), [[""; 0]; 2]);
    assert_eq!(kinds(&before, &module(["a", "b"], ["b", "a"])), [["global-changed"]; 2]);
}

#[test]
fn runs_that_agree_do_not_vouch_for_a_changed_table() {
    let verdict =
        |edit| behaviour(&function(BASE), &function(&edited(&[edit])), 20, &Progress::default());
    assert!(
        matches!(verdict(("[ptr @a,", "[ptr @b,")), Verdict::Unsupported(why) if why.contains("@vt"))
    );
    assert!(matches!(verdict(("i32 1, align", "i32 2, align")), Verdict::Differs(_)));
    assert!(matches!(verdict(("{ cold }", "{ hot }")), Verdict::NoDifference { .. }));
}

#[test]
fn undef_for_poison_is_overlooked_only_against_llvm() {
    let [undef, poison] = ["undef", "poison"].map(|it| {
        function(&format!(
            "define <2 x i8> @f() {{\nstore i8 {it}, ptr null\nret <2 x i8> <i8 1, i8 {it}>\n}}"
        ))
    });
    assert!(Comparison::of(&undef, &poison, Strictness::Lenient).is_same());
    assert_eq!(Comparison::of(&undef, &poison, Strictness::Exact).changes().len(), 2);
}
