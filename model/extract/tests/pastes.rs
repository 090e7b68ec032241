//! Demangled names, Alive2's printout, and two versions in one text.

use cfgscope_extract::{Claim, Contents, Excerpt, extract};

fn contents(text: &str) -> Contents {
    extract(text.into(), Claim::Ir).expect("the text holds IR").contents
}

fn module(text: &str) -> Excerpt {
    match contents(text) {
        Contents::Module(excerpt) => excerpt,
        other => panic!("not a module: {other:?}"),
    }
}

fn code(excerpt: &Excerpt) -> String {
    excerpt.text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn pair(text: &str) -> [String; 2] {
    match contents(text) {
        Contents::Pair { before, after } => [code(&before), code(&after)],
        other => panic!("not a pair: {other:?}"),
    }
}

fn function(name: &str, result: u32) -> String {
    format!("define i32 @{name}() {{ ret i32 {result} }}")
}

#[test]
fn demangled_names_get_quotes_wherever_they_stand() {
    for name in [
        "square(int)",
        "Log<char>::write(char const*) const",
        "(anonymous namespace)::f(int (*)(int), ...)",
        "std::ostream& std::operator<<<std::char_traits<char>>(std::ostream&, char const*)",
        "A::operator()(int) &&",
        "A::operator->() const",
        "operator%(A, A)",
        "bool operator<<int>(W<int>, W<int>)",
        "operator\"\" _k(unsigned long long)",
        "operator new[](unsigned long)",
        "decltype(auto) id<int>(int)",
        "void (*pick<int>(int))(int)",
        "name[abi:cxx11]() (.cold)",
        "main::'lambda'(int)::operator()(int) const",
        "non-virtual thunk to C::g()",
        "public: virtual void * __cdecl A::`scalar deleting dtor'(unsigned int)",
    ] {
        let text = |name: &str, table: &str| {
            format!(
                "${name} = comdat any
@{table} = constant [1 x ptr] [ptr @{name}], align 8
define void @{name}(ptr %p) #0 comdat(${name}) personality ptr @p {{
  invoke void @{name}(ptr align 8 dereferenceable(8) @{table}) to label %a unwind label %b
  call void %p(ptr @{name}, i64 ptrtoint (ptr @{name} to i64))
  store ptr @{name}, ptr @plain ; @{table}
}}
"
            )
        };
        let quoted = format!("\"{}\"", name.replace('"', "\\22"));
        let expected = text(&quoted, "\"vtable for A<1, 2>\"")
            .replace("; @\"vtable for A<1, 2>\"", "; @vtable for A<1, 2>");
        assert_eq!(module(&text(name, "vtable for A<1, 2>")).text, expected);
    }
}

#[test]
fn ir_that_is_not_demangled_is_untouched() {
    let text = "\
@s = constant [9 x i8] c\"@a::b()()\"
declare void @get_operator() memory(none)
define void
@f (ptr dereferenceable(8) %p) comdat($f) { call void @g(ptr byval(i8) @h) memory(none)
  call void bitcast (void ()* @g to void (i8)*)(i8 1)
  store atomic i8 0, ptr @long syncscope(\"one\") release, align 1
  load i32, ptr @int align 4
}
";
    assert_eq!(module(text).text, text);
}

#[test]
fn quotes_inside_a_name_are_escaped() {
    for (written, name) in [
        (r#"""a, b"""#, r#""\22a, b\22""#),
        (r#""cut"..."#, r#""\22cut\22...""#),
        (r#""int operator ""_k(int)""#, r#""int operator \22\22_k(int)""#),
        (r#"int `extern "C" f'::`2'::n"#, r#""int `extern \22C\22 f'::`2'::n""#),
    ] {
        let text = |name: &str, other: &str| {
            format!("@{name} = global ptr @{name}, align 8\n@{other} = global i8 0\n")
        };
        assert_eq!(module(&text(written, "a::b")).text, text(name, "\"a::b\""));
    }
}

#[test]
fn the_variants_of_a_destructor_are_not_two_versions() {
    let text = format!("{0}\n{0}\n", function("A<int>::~A()", 0));
    let expected = [function("\"A<int>::~A()\"", 0), function("\"A<int>::~A() #2\"", 0)];
    assert_eq!(code(&module(&text)), expected.join(" "));
    assert_eq!(code(&module(&format!("{0}\n{0}\n", expected[0]))), expected.join(" "));
}

#[test]
fn a_function_defined_again_shares_the_rest_of_its_module() {
    let [helper, old, new] = [function("h", 0), function("f", 1), function("f", 2)];
    let text = format!("declare void @g()\n{helper}\n{old}\n{new}\nattributes #0 = {{}}\n");
    let side = |f| format!("declare void @g() {helper} {f} attributes #0 = {{}}");
    assert_eq!(pair(&text), [side(old), side(new)]);
}

#[test]
fn two_modules_back_to_back_share_nothing() {
    let [old, new, added] = [function("f", 1), function("f", 2), function("h", 0)];
    let head = "target triple = \"x\"";
    assert_eq!(
        pair(&format!("{head}\n{old}\n{head}\n{added}\n{new}\n")),
        [format!("{head} {old}"), format!("{head} {added} {new}")]
    );
    let mistake = format!("{head}\n{old}\n{added}\n{new}\n");
    assert_eq!(module(&mistake).text, mistake);
}

#[test]
fn a_target_takes_the_name_of_its_source() {
    let text = [function("src1", 1), function("h", 0), function("tgt1", 2)].join("\n");
    let sides = module(&text).source_and_target().expect("a pair");
    assert_eq!(
        sides.each_ref().map(code),
        [
            [function("src1", 1), function("h", 0)].join(" "),
            [function("h", 0), function("src1", 2)].join(" ")
        ]
    );
    assert!(module(&text.replace("tgt1", "tgt2")).source_and_target().is_none());
}

#[test]
fn alive2_s_dialect_becomes_ir() {
    let printed = "define i8 @src(ptr %#0) {
#1:
  %q = gep inbounds ptr %#0, 8 x i64 2, 1 x i64 4
  %m = uadd_sat i8 1, 2
  assume i1 0
}";
    let read = "define i8 @src(ptr %\"#0\") { \"#1\": \
        %q = getelementptr inbounds [8 x [1 x i8]], ptr %\"#0\", i64 2, i64 4 \
        %m = call i8 @llvm.uadd.sat.i8(i8 1, i8 2) unreachable }";
    let rule = "-".repeat(40);
    let target = function("tgt", 1);
    let text = format!("{rule}\n{printed}\n=>\n{target}\nTransformation seems to be correct!\n");
    assert_eq!(pair(&text), [read, &target]);

    let [old, new] = [function("src2", 2), function("tgt2", 3)];
    let [_, after] = pair(&format!("{text}\n{rule}\n{old}\n=>\n{new}\n"));
    assert_eq!(after, [function("src", 1), function("src2", 3)].join(" "));
}
