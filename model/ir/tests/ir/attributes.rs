//! Attributes of functions, calls, parameters and results.

use cfgscope_ir::{
    Access, AllocKind, Attribute, Attributes, FloatClasses, IntRange, MemoryEffects,
    MemoryLocation, Module, Name, Position, Type, Visibility,
};

use crate::instructions;

/// Asks about the attributes of the first global, which is a function.
fn declared<T>(text: &str, at: Position, ask: impl Fn(Attributes<'_>) -> T) -> T {
    let module = Module::parse(text);
    assert_eq!(module.problems(), []);
    ask(module.header_attributes(module.globals()[0].header().expect("a function"), at))
}

fn known(attributes: Attributes<'_>) -> String {
    attributes.iter().map(Attribute::word).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_call_has_its_own_attributes_its_groups_and_its_callee_s() {
    let (module, insts) = instructions(
        "tail call noundef ptr @g(ptr nonnull %p, i32 1) cold #0 #9",
        "declare noalias ptr @g(ptr readonly, i32 signext) noreturn \"nofree\"\n\
         attributes #0 = { nounwind \"key\"=\"a b\" alignstack=8 }",
    );
    let positions = [0, 1, 2].map(Position::Parameter);
    let positions = [&[Position::Function, Position::Result], &positions[..]].concat();
    let own = positions.iter().map(|at| known(module.site_attributes(&insts[0], *at)));
    assert_eq!(Vec::from_iter(own), ["cold nounwind alignstack", "noundef", "nonnull", "", ""]);
    let all = positions.iter().map(|at| known(module.call_attributes(&insts[0], *at)));
    assert_eq!(
        Vec::from_iter(all),
        ["cold nounwind alignstack noreturn", "noundef noalias", "nonnull readonly", "signext", ""]
    );

    let function = module.call_attributes(&insts[0], Position::Function);
    assert_eq!(Vec::from_iter(function.undefined_groups()), ["#9"]);
    assert!(function.has(Attribute::NoUnwind) && !function.has(Attribute::NoFree));
    assert_eq!(
        ["key", "nofree", "cold"].map(|it| function.string(it)),
        [Some("a b"), Some(""), None]
    );
    assert_eq!(
        Vec::from_iter(function.qualifiers().map(|it| it.as_written())).join(", "),
        r#"cold, nounwind, "key"="a b", alignstack=8, noreturn, "nofree""#
    );
}

#[test]
fn an_argument_has_only_its_own_attributes() {
    let (module, insts) = instructions(
        "call void @g(metadata !DIArgList(i32 %a, i32 %b), { i8, i8 } noundef %s, metadata !{},\n\
         ptr byval({ i8, i32 }) align 4 getelementptr (i8, ptr @g, i64 1), ptr ; nonnull\n\
         %p) [ \"tag\"(ptr noalias %p) ]",
        "",
    );
    let at = |index| module.site_attributes(&insts[0], Position::Parameter(index));
    assert_eq!([0, 1, 2, 3, 4, 5].map(at).map(known), ["", "noundef", "", "byval align", "", ""]);
    assert_eq!(at(3).bytes(Attribute::Align), Some(4));
    assert_eq!(at(3).ty(Attribute::ByVal).map(|ty| ty.to_string()).as_deref(), Some("{ i8, i32 }"));
}

#[test]
fn the_arguments_of_attributes_are_typed() {
    let text = "declare range(i8 -3, 5) i8 @f(ptr sret(%T) initializes((-4, 0), (8, 12)) \
        dereferenceable(16), float nofpclass(nan ninf zero), float nofpclass(3)) #0\n\
        attributes #0 = { allockind(\"alloc,zeroed\") null_pointer_is_valid }";
    let range = declared(text, Position::Result, |it| it.range());
    assert_eq!(range, Some(IntRange { width: 8, low: -3, high: 5 }));
    declared(text, Position::Parameter(0), |it| {
        assert_eq!(it.ty(Attribute::StructRet), Some(Type::Named(Name::named("T"))));
        assert_eq!(it.initializes(), [-4..0, 8..12]);
        assert_eq!((it.bytes(Attribute::Dereferenceable), it.range()), (Some(16), None));
    });
    let excluded = |at| declared(text, Position::Parameter(at), |it| it.excluded_float_classes());
    let nan = FloatClasses::QUIET_NAN | FloatClasses::SIGNALING_NAN;
    let zero = FloatClasses::NEGATIVE_ZERO | FloatClasses::POSITIVE_ZERO;
    assert_eq!(
        [0, 1, 2].map(excluded),
        [FloatClasses::empty(), nan | zero | FloatClasses::NEGATIVE_INFINITY, nan]
    );
    declared(text, Position::Function, |it| {
        assert_eq!(it.alloc_kind(), AllocKind::ALLOC | AllocKind::ZEROED);
        assert!(it.has(Attribute::NullPointerIsValid));
    });
}

#[test]
fn a_range_wraps_round() {
    let members = |low, high| {
        Vec::from_iter((0..8).filter(|it| IntRange { width: 3, low, high }.contains(*it)))
    };
    assert_eq!((members(1, 3), members(-2, 1)), (vec![1, 2], vec![0, 6, 7]));
    assert_eq!((members(3, -4), members(0, 0)), (vec![3], vec![]));
    assert!(IntRange { width: 128, low: 1, high: 0 }.contains(i128::MIN));
}

#[test]
fn memory_effects_are_by_location_in_either_spelling() {
    use MemoryLocation::*;
    let effects = |list: &str| {
        let inline =
            declared(&format!("declare void @f() {list}"), Position::Function, |it| it.memory());
        let grouped = format!("declare void @f() #0\nattributes #0 = {{ {list} }}");
        assert_eq!(inline, declared(&grouped, Position::Function, |it| it.memory()));
        inline
    };
    let mixed = effects("memory(read, argmem: readwrite, inaccessiblemem: none, errnomem: write)");
    assert_eq!(
        [Other, Arguments, Inaccessible, Errno].map(|it| mixed.at(it)),
        [Access::READ, Access::all(), Access::empty(), Access::WRITE]
    );
    assert_eq!(effects("nounwind"), MemoryEffects::ANY);
    assert_eq!(effects("readnone"), MemoryEffects::NONE);
    assert_eq!(effects("argmemonly readonly"), effects("memory(argmem: read)"));
    assert_eq!(
        effects("writeonly inaccessiblemem_or_argmemonly"),
        effects("memory(argmem: write, inaccessiblemem: write)")
    );
    assert!(!effects("memory(argmem: read)").may_write());
    assert!(effects("memory(read, futuremem: write)").may_write());
}

#[test]
fn a_global_has_its_visibility_and_comdat() {
    let module = Module::parse(
        "@a = linkonce_odr hidden thread_local(localexec) global i32 0, comdat($\"c d\"), align 4\n\
         @hidden = internal constant [6 x i8] c\"comdat\", section \"comdat\"\n\
         define protected amdgpu_kernel void @k() comdat { ret void }\n\
         entry:\n  ret void",
    );
    let describe = |global| {
        let comdat = module.comdat(global).map(|name| name.to_string());
        (module.visibility(global), module.is_thread_local(global), comdat)
    };
    assert_eq!(
        Vec::from_iter(module.globals().iter().map(describe)),
        [
            (Visibility::Hidden, true, Some("\"c d\"".to_owned())),
            (Visibility::Default, false, None),
            (Visibility::Protected, false, Some("k".to_owned())),
            (Visibility::Default, false, None),
        ]
    );
    let functions =
        module.definitions().filter_map(|it| Some((it.header()?.is_kernel(), it.is_fragment())));
    assert_eq!(Vec::from_iter(functions), [(true, false), (false, true)]);
}
