//! Deep, cyclic and damaged input.

use std::fmt::Write;

use cfgscope_ir::Module;
use cfgscope_passes::Overlay;
use cfgscope_passes::pointers::{Mode, TypeTable};
use cfgscope_symbols::SymbolGraph;
use cfgscope_testing::llvm;
use cfgscope_trace::Outcome;

use crate::overlay::trace;
use crate::{assert_types, with_body};

#[test]
fn a_chain_of_100_000_loads_is_cut_short() {
    let mut body = "%v0 = load ptr, ptr %p".to_owned();
    (1..100_000).for_each(|n| _ = write!(body, "\n%v{n} = load ptr, ptr %v{}", n - 1));
    let module = Module::parse(&with_body(&(body + "\nstore i32 0, ptr %v99999")));
    for mode in Mode::ALL {
        let table = TypeTable::of(&module, *mode);
        let ty = |index| table.rows().nth(index).expect("a row").ty().to_string();
        assert_eq!(
            [ty(0), ty(1), ty(99_902)],
            ["void (…*)*", "…**", &format!("i32{}", "*".repeat(100))]
        );
    }
}

#[test]
fn a_type_that_contains_itself_ends() {
    for mode in Mode::ALL {
        assert_types(*mode, &with_body("ret void; dead:; %q = load ptr, ptr %q"), &["%q: …**"]);
        assert_types(*mode, "define ptr @f() { ret ptr @f }", &["@f: …* ()*"]);
    }
}

#[test]
fn a_string_passed_through_a_function_pointer_ends() {
    let text = "@s = constant [3 x i8] c\"ab\\00\"
        define void @f(ptr %p) { call void %p(ptr @s)\nret void }";
    assert_types(Mode::Flow, text, &["%p: void (i8*)*"]);
}

#[test]
#[ignore = "needs the shared files"]
fn both_modes_finish_on_sqlite() {
    let module = Module::parse(&llvm::read(&llvm::shared("large/sqlite3.ll.xz")));
    let [dxil, flow] =
        [Mode::Dxil, Mode::Flow].map(|mode| TypeTable::of(&module, mode).rows().count());
    assert!(dxil > 70_000 && flow == dxil);
}

#[test]
fn a_type_that_doubles_at_each_level_stays_small() {
    let mut text = "define void @f0(ptr %a, ptr %b) { ret void }\n".to_owned();
    for n in 1..200 {
        let m = n - 1;
        _ = writeln!(
            text,
            "declare void @f{n}(ptr, ptr)\ndefine void @g{n}() {{ call void @f{n}(ptr @f{m}, ptr @f{m})\nret void }}"
        );
    }
    let table = TypeTable::of(&Module::parse(&text), Mode::Flow);
    let longest = table.rows().map(|row| row.to_string().len().max(row.explanation().len())).max();
    assert!((500..10_000).contains(&longest.unwrap_or(0)), "{longest:?}");
}

#[test]
fn damaged_samples_are_ordinary_input() {
    let names = ["pointer-types", "block-captures", "block-byref", "vtable-chain"];
    let samples = names.map(|name| llvm::read(&llvm::samples().join(name).with_extension("ll")));
    for seed in 0..llvm::case_count(200) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut words: Vec<&str> =
            samples[random.usize(..samples.len())].split_inclusive([' ', ',', '\n']).collect();
        for _ in 0..random.usize(1..30) {
            let (to, from) = (random.usize(..words.len()), random.usize(..words.len()));
            // A word of the same sort keeps most instructions readable.
            let alike = words[from..].iter().find(|word| word.get(..1) == words[to].get(..1));
            words[to] = alike.copied().unwrap_or("");
        }
        let module = Module::parse(&words.concat());
        let graph = SymbolGraph::of(&module);
        assert!(graph.symbols().iter().all(|symbol| !graph.why(symbol.id).to_string().is_empty()));
        for function in module.bodies() {
            let selection = function.insts().nth(random.usize(..8)).map(|(_, inst)| inst.id.into());
            for overlay in [
                Overlay::Pointers,
                Overlay::PointerFlow,
                Overlay::PointerDifferences,
                Overlay::Captures,
            ] {
                assert!(!overlay.annotate(&function, selection).tables.is_empty(), "seed {seed}");
            }
            for trace in Mode::ALL.iter().map(|mode| trace(&function, *mode)) {
                assert_eq!(*trace.outcome(), Outcome::Finished, "seed {seed}");
                assert!(
                    trace.steps().iter().all(|step| step.narration().text.ends_with('.')),
                    "seed {seed}"
                );
            }
        }
    }
}
