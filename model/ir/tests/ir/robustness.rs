//! No text makes the parser or the printer panic, overflow the stack or take quadratic time.

use cfgscope_ir::{Module, demangle, demangle_short, tokens};
use cfgscope_testing::llvm;
use fastrand::Rng;

use crate::{first_function, forms, problems, reprint};

#[test]
fn deep_nesting_is_refused() {
    const DEPTH: usize = 200_000;
    let nest = |open: &str, close: &str| format!("{}i8{}", open.repeat(DEPTH), close.repeat(DEPTH));
    let types = [nest("[1 x ", "]"), nest("{", "}"), nest("", "*"), nest("i8(", ")")];
    let defined = types.iter().map(|ty| format!("%t = type {ty}"));
    let used = types.iter().map(|ty| format!("define void @f() {{\n alloca {ty}\n ret void\n}}"));
    let mut texts: Vec<_> = defined.chain(used).collect();
    texts.push(format!("@g = global ptr {}", nest("bitcast (ptr ", " to ptr)")));
    for text in texts {
        let problems = problems(&text);
        assert!(problems.len() == 1 && problems[0].contains("at most 128 levels"), "{problems:?}");
    }
}

#[test]
fn a_long_chain_of_blocks_is_read_printed_and_dropped() {
    const LENGTH: usize = 100_000;
    let chain: String =
        (1..LENGTH).map(|next| format!("  br label %{next}\n\n{next}:\n")).collect();
    let text = format!("define void @f() {{\n{chain}  ret void\n}}\n");
    assert_eq!(first_function(&text).block_count(), LENGTH);
    assert!(reprint(&text) == text);
}

#[test]
fn long_runs_of_one_thing_do_not_hang() {
    for unit in [
        "(",
        "\"",
        "a: ",
        "%a = ",
        "define ",
        "@\"",
        "/*",
        "!0 = ",
        "call ",
        "blockaddress(",
        "x [\n",
        "!0\n",
    ] {
        let run = unit.repeat(30_000);
        for text in [format!("define void @f() {{\n{run}\n}}"), run] {
            exercise(&text);
        }
    }
}

fn exercise(text: &str) {
    let module = Module::parse(text);
    module.globals().iter().for_each(|global| _ = module.undeclared(global.span));
    for function in module.bodies() {
        for span in function.problems().iter().map(|problem| problem.span) {
            assert!(module.source().get(span.range()).is_some(), "{span:?} in {text}");
        }
        function.insts().for_each(|(_, inst)| _ = function.show_inst(inst));
    }
    assert!(reprint(text).ends_with('\n'));
}

#[test]
fn damaged_text_is_read_as_far_as_it_can_be() {
    let originals: Vec<_> = forms().iter().map(|path| llvm::read(path)).collect();
    let (count, mut noticed) = (llvm::case_count(1500), 0);
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let mut text = originals[rng.usize(..originals.len())].clone();
        for _ in 0..rng.usize(1..8) {
            let all: Vec<_> = tokens(&text).collect();
            let [Some(target), Some(source)] = [rng.choice(&all), rng.choice(&all)] else { break };
            let (range, new) = match rng.u8(..8) {
                0 => (target.start..text.len(), ""),
                1 | 2 => (target.range(), ""),
                3 => (
                    target.end..target.end,
                    ["\n", "\"", "é", "\0", "{", "}", "=", ":"][rng.usize(..8)],
                ),
                _ => (target.range(), &text[source.range()]),
            };
            text = [&text[..range.start], new, &text[range.end..]].concat();
        }
        exercise(&text);
        noticed += u64::from(!problems(&text).is_empty());
    }
    assert!(noticed > count / 2, "{noticed}");
}

#[test]
fn a_name_that_keeps_doubling_stays_mangled() {
    let nest = |depth, wrap: fn(String) -> String| {
        format!("?f@@YAX{}@Z", (0..depth).fold("Ua@@".to_owned(), |inner, _| wrap(inner)))
    };
    let pairs = |depth| nest(depth, |inner| format!("U?$p@{inner}U1@@@"));
    let members = |depth| nest(depth, |inner| format!("U?$p@U?$q@{inner}@@Ux@1@@@"));
    let callbacks = |depth| {
        let types = (0..depth).map(|index: u8| format!("P6AX{}@Z", index.to_string().repeat(12)));
        format!("?f@@YAXPAH{}@Z", types.collect::<String>())
    };
    let itanium = |depth| {
        let types = ('0'..='9').chain('A'..='Z').take(depth).map(|id| format!("S_IS{id}_S{id}_E"));
        format!("_Z1f1pIiiE{}", types.collect::<String>())
    };
    let cases = [
        (pairs(3), pairs(60)),
        (members(3), members(60)),
        (callbacks(2), callbacks(9)),
        (itanium(3), itanium(36)),
    ];
    for (shallow, deep) in cases {
        assert_eq!(demangle_short(&shallow).as_deref(), Some("f"), "{shallow}");
        assert_eq!(demangle(&deep), None, "{deep}");
    }
}

#[test]
fn many_back_references_side_by_side_are_demangled() {
    let symbol = format!("?f@@YAXU?$p@U?$q@H@@{}@@@Z", "U?$r@Ua@@U1@@@".repeat(40));
    assert_eq!(demangle(&symbol).unwrap().matches("struct a").count(), 80);
}

#[test]
fn digits_in_names_are_not_taken_for_back_references() {
    let lambda = "<lambda_0123456789abcdef0123456789abcdef>";
    let cases = [("?A0x1A634567", 6), ("?A0x12345678", 6), (lambda, 6), ("RGBA8888", 0)];
    for (scope, callbacks) in cases {
        let wrap = |inner, _| format!("U?$p@{inner}@{scope}@@");
        let nested = (0..12).fold(format!("Ua@{scope}@@"), wrap);
        let symbol = format!("?f@@YAX{nested}{}@Z", "P6AXH@Z".repeat(callbacks));
        assert_eq!(demangle_short(&symbol).as_deref(), Some("f"), "{symbol}");
    }
}

#[test]
fn a_damaged_string_literal_stays_mangled() {
    assert!(demangle("??_C@_01ABCD@a?$AA@").is_some());
    for damaged in ["??_C@_01ABCD@a?$+A@", "??_C@_01ABCD@a?$A+@", "??_C@_01ABCD@a?$+"] {
        assert_eq!(demangle(damaged), None);
    }
}
