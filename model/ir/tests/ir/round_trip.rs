//! Valid IR parses with no problem, and means the same after printing.

use cfgscope_ir::{Module, Opcode};
use cfgscope_testing::llvm;

use crate::{forms, problems, reprint};

fn assert_parses(name: &str, text: &str) {
    assert_eq!(problems(text), [""; 0], "{name}");
    for function in Module::parse(text).bodies() {
        let count = |opcodes: &[Opcode]| {
            function.insts().filter(|(_, it)| opcodes.contains(&it.opcode)).count()
        };
        let outline = function.global().outline().expect("a body");
        assert_eq!(
            (outline.blocks, outline.phis, outline.funclets, outline.landing_pads),
            (
                function.block_count(),
                count(&[Opcode::Phi]),
                count(&[Opcode::CatchPad, Opcode::CleanupPad]),
                count(&[Opcode::LandingPad])
            ),
            "the outline of @{} in {name}",
            function.name()
        );
    }
}

fn assert_same_to_llvm(name: &str, text: &str) {
    assert_parses(name, text);
    let original = llvm::opt(&[], text).unwrap_or_else(|error| panic!("{name}: {error}"));
    assert!(llvm::opt(&[], &reprint(text)) == Ok(original), "{name} changed");
}

#[test]
fn forms_parse_and_print_stably() {
    for path in forms() {
        let text = llvm::read(&path);
        let printed = reprint(&text);
        assert_parses(&path.to_string_lossy(), &text);
        assert_parses(&printed, &printed);
        assert_eq!(reprint(&printed), printed);
        assert_eq!(reprint(&text.replace('\n', "\r\n")), printed);
        assert_eq!(problems(&format!("\u{feff}{text}")), [""; 0]);
    }
}

#[test]
#[ignore = "needs opt-22"]
fn forms_mean_the_same_after_printing() {
    for path in forms().iter().filter(|path| !path.ends_with("removed.ll")) {
        assert_same_to_llvm(&path.to_string_lossy(), &llvm::read(path));
    }
}

#[test]
#[ignore = "needs llvm-stress-22 and opt-22"]
fn random_modules_mean_the_same_after_printing() {
    for seed in (0..llvm::case_count(10)).map(|seed| format!("-seed={seed}")) {
        let text = llvm::run("llvm-stress-22", &[&seed, "-size=300"], "").expect("a module");
        assert_same_to_llvm(&seed, &text);
    }
}

#[test]
#[ignore = "needs opt-22 and the shared files"]
fn the_syntax_corpus_means_the_same_after_printing() {
    for path in ["syntax", "syntax/typed-pointers"].into_iter().flat_map(llvm::corpus) {
        assert_same_to_llvm(&path.to_string_lossy(), &llvm::read(&path));
    }
}
