//! What the model says about text that parses.

use cfgscope_ir::{Module, Name, Type, Value, demangle, demangle_short, has_path};
use cfgscope_testing::llvm;

use crate::forms;

fn form(name: &str) -> std::sync::Arc<Module> {
    Module::parse(&llvm::read(forms().iter().find(|path| path.ends_with(name)).expect("a form")))
}

#[test]
fn results_have_their_types() {
    let mut types = Vec::new();
    for function in form("llvm-22.ll").bodies().chain(form("llvm-3.8.ll").bodies()) {
        types.extend(
            function.insts().map(|(_, it)| format!("{}: {}", function.show_local(it.id), it.ty)),
        );
    }
    for expected in [
        "%less: i1",
        "%lane: i32",
        "%mixed: <3 x i32>",
        "%field: i32",
        "%slot: ptr addrspace(5)",
        "%many: <2 x ptr>",
        "%swap: { i32, i1 }",
        "%sum: float",
        "%3: void (i8*, ...)**",
        "%6: i32",
    ] {
        assert!(types.iter().any(|it| it == expected), "{expected} is not among {types:?}");
    }
}

#[test]
fn a_catchswitch_has_its_unwind_destination_first() {
    let function = form("llvm-3.8.ll").bodies().last().expect("a function");
    let switch = function.blocks().find_map(|block| block.pad()).expect("a pad");
    let names: Vec<_> = switch.successors().iter().map(|to| function.show_block(*to)).collect();
    assert_eq!(names, ["%tidy", "%catch"]);
    assert_eq!(switch.handlers(), &switch.successors()[1..]);
}

#[test]
fn integers_wrap_to_their_type() {
    assert_eq!(Value::int(&Type::Int(8), 255), Value::Int(-1));
    assert_eq!(Value::int(&Type::BOOL, -1), Value::TRUE);
}

#[test]
fn names_print_as_they_were_spelled() {
    for spelling in ["x.1", "12", "\"12\"", "\"a b\"", "\"\\01?f@@\"", "\"\\FF\\22é\""] {
        assert_eq!(Name::from_spelling(spelling.into()).to_string(), spelling);
    }
    assert_eq!(Name::from_spelling("\"\\61\"".into()), Name::named("a"));
}

#[test]
fn flags_addresses_and_undeclared_names_are_found() {
    let module = form("llvm-22.ll");
    assert!(module.has_flag("Debug Info Version") && !module.has_flag("eh-asynch"));
    let is_taken = |block| module.is_address_taken(&Name::named("control"), &Name::Numbered(block));
    assert!(is_taken(9) && !is_taken(5));
    assert!(module.globals().iter().all(|global| module.undeclared(global.span).is_empty()));

    let text = "define void @f() #3 { ; @comment\n call void @g(ptr @f), !x !2\n ret void }";
    let module = Module::parse(text);
    let undeclared = module.undeclared(module.globals()[0].span);
    assert_eq!(
        undeclared.iter().map(|it| &text[it.range()]).collect::<Vec<_>>(),
        ["#3", "@g", "!2"]
    );
}

#[test]
fn symbols_are_demangled() {
    assert_eq!(demangle("_ZN4Pool4takeEi").as_deref(), Some("Pool::take(int)"));
    assert_eq!(demangle_short("\u{1}?take@Pool@@QEAAXH@Z").as_deref(), Some("Pool::take"));
    assert_eq!(demangle("_ZN4pool4take17h0123456789abcdefE").as_deref(), Some("pool::take"));
    assert_eq!(demangle("main"), None);
    assert_eq!(demangle_short("_ZZ4mainENK3$_0clEi").as_deref(), Some("main::$_0::operator()"));
}

#[test]
fn the_parts_of_a_coroutine_have_names_of_their_own() {
    for whole in ["?f@@YAXXZ", "_Z1fv"] {
        let parts = ["", ".resume", ".destroy"].map(|suffix| format!("{whole}{suffix}"));
        let short = parts.each_ref().map(|part| demangle_short(part).unwrap());
        assert_eq!(short, ["f", "f (.resume)", "f (.destroy)"]);
        assert_eq!(demangle(&parts[1]).unwrap().matches(".resume").count(), 1);
        assert!(has_path(&parts[1], "f"));
    }
    let rust = "_ZN35_$LT$r..cleanup$u20$as$u20$r..S$GT$1f17h0123456789abcdefE";
    assert_eq!(demangle_short(rust).as_deref(), Some("<r::cleanup as r::S>::f"));
}

#[test]
fn a_path_leaves_out_template_arguments_and_traits() {
    let method = "_ZN30_$LT$r..Q$u20$as$u20$r..Sh$GT$4area17h0123456789abcdefE";
    for (symbol, path) in [
        ("_Z2twIiET_S0_", "tw"),
        ("_ZN1a4PoolIiE4takeEv", "Pool::take"),
        ("??$tw@H@@YAHH@Z", "tw"),
        (method, "Q::area"),
    ] {
        assert!(has_path(symbol, path) && !has_path(symbol, &path[1..]), "{symbol}");
    }
}
