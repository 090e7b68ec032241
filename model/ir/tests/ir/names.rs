//! Demangling, against `llvm-undname` and at its limits.

use cfgscope_ir::{Module, demangle, demangle_short};
use cfgscope_testing::llvm;

#[test]
fn modern_msvc_names_are_read() {
    for (symbol, full, short) in [
        ("??$id@H@@YA?A_PH@Z", "auto __cdecl id<int>(int)", "id<int>"),
        ("??$n@$MH02@@YAHXZ", "int __cdecl n<3>(void)", "n<3>"),
        ("??__K_k@@YAH_K@Z", "int __cdecl operator \"\"_k(unsigned __int64)", "operator \"\"_k"),
        (
            "??__MA@@QEBAHAEBU0@@Z",
            "public: int __cdecl A::operator<=>(struct A const &) const",
            "A::operator<=>",
        ),
        (
            "??R<lambda_2>@?0??use@@YAHXZ@QEBA?A?<auto>@@XZ",
            "public: <auto> __cdecl `int __cdecl use(void)'::`1'::<lambda_2>::operator()(void) const",
            "`use'::`1'::<lambda_2>::operator()",
        ),
    ] {
        assert_eq!(demangle(symbol).as_deref(), Some(full));
        assert_eq!(demangle_short(symbol).as_deref(), Some(short));
    }
}

#[test]
fn any_suffix_is_kept_in_every_scheme() {
    for whole in ["?f@@YAXXZ", "_Z1fv", "_ZN1f17h0123456789abcdefE", "_RC1f"] {
        for suffix in
            [".1", ".llvm.8842", ".cold.2", ".__uniq.77.part.0", ".__await_suspend_wrapper__init"]
        {
            assert_eq!(demangle_short(&format!("{whole}{suffix}")), Some(format!("f ({suffix})")));
        }
    }
}

#[test]
fn deep_symbols_stay_mangled_on_a_small_stack() {
    let nest = |open: &str, core: &str, close: &str| {
        let depth = 4000 / (open.len() + close.len());
        [&open.repeat(depth), core, &close.repeat(depth)].concat()
    };
    let symbols = [
        format!("?f@@YAX{}@Z", nest("PA", "H", "")),
        format!("?f@@YAX{}@Z", nest("U?$p@", "H", "@@")),
        format!("?f@@YAX{}@Z", nest("P6AX", "H", "@Z")),
        nest("?f@?0?", "?g@@YAXXZ", "@YAXXZ"),
        format!("_Z1f{}", nest("P", "i", "")),
        format!("_Z1f{}", nest("1pI", "i", "E")),
        format!("_Z1fIX{}EEvv", nest("ng", "Li1E", "")),
        format!("_Z{}", nest("Z", "1fv", "E1g")),
        format!("_RIC1f{}E", nest("R", "l", "")),
        format!("_R{}", nest("Nv", "C1f", "1g")),
    ];
    let read =
        move || symbols.iter().for_each(|symbol| assert_eq!(demangle(symbol), None, "{symbol}"));
    let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(read);
    thread.expect("a thread starts").join().expect("every symbol is refused");
}

#[test]
#[ignore = "needs LLVM 22"]
fn msvc_names_agree_with_llvm_undname() {
    // These differ on purpose: the first two are spelled as Microsoft's tools spell them.
    let respell = |name: &str| {
        name.replace("dtor'", "destructor'")
            .replace("ctor closure", "constructor closure")
            .replace(" `RTTI Type", "::`RTTI Type")
    };
    for target in ["--target=x86_64-pc-windows-msvc", "--target=i686-pc-windows-msvc"] {
        let flags = [
            target,
            "-xc++",
            "-std=c++23",
            "-fms-extensions",
            "-w",
            "-S",
            "-emit-llvm",
            "-o-",
            "-",
        ];
        let module =
            Module::parse(&llvm::run("clang-22", &flags, include_str!("names.cpp")).unwrap());
        let names = module.globals().iter().map(|it| it.name.as_str().trim_start_matches('\u{1}'));
        let symbols: Vec<_> =
            names.filter(|it| it.starts_with('?') && !it.starts_with("??_C")).collect();
        let answers = llvm::run("llvm-undname-22", &[], &(symbols.join("\n") + "\n")).unwrap();
        let answers: Vec<_> = answers
            .lines()
            .filter(|it| !it.is_empty() && !it.starts_with('?'))
            .map(|it| Some(respell(it)))
            .collect();
        assert!(symbols.len() > 80 && answers.len() == symbols.len(), "{answers:?}");
        for (symbol, answer) in symbols.into_iter().zip(answers) {
            assert_eq!(demangle(symbol), answer, "{symbol}");
        }
    }
}
