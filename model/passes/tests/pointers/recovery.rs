//! How many true types each mode recovers from real C. Clang 14 writes the true ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use cfgscope_ir::{Function, Module, Type, ValueId};
use cfgscope_passes::pointers::{Mode, TypeTable};
use cfgscope_testing::llvm;

/// Single-file libraries from Debian's libstb-dev.
const LIBRARIES: [&str; 3] = ["image", "truetype", "vorbis"];

#[derive(Clone, Copy, Default)]
struct Score {
    pointers: usize,
    /// By mode.
    misses: [usize; 2],
}

/// `CFGSCOPE_C_FILE` names another program to measure, such as SQLite's amalgamation.
#[test]
#[ignore = "needs clang-14, opt-22 and libstb-dev"]
fn flow_misses_at_most_half_as_many_as_dxil() {
    let library = |name: &str| {
        format!("#define STB_{}_IMPLEMENTATION\n#include <stb/stb_{name}.h>", name.to_uppercase())
    };
    let sources = match std::env::var("CFGSCOPE_C_FILE") {
        Ok(path) => vec![format!("#include \"{path}\"")],
        Err(_) => LIBRARIES.map(library).to_vec(),
    };
    for level in ["-O0", "-O2"] {
        let (mut erased, mut simplified) = (Score::default(), Score::default());
        for source in &sources {
            let flags = [
                level,
                "-w",
                "-S",
                "-emit-llvm",
                "-Xclang",
                "-disable-O0-optnone",
                "-xc",
                "-",
                "-o",
                "-",
            ];
            let typed = llvm::run("clang-14", &flags, source);
            let typed = typed.expect("C that compiles");
            // With names, values can be found again after the casts have gone.
            let named = llvm::opt(&["-passes=instnamer"], &typed).expect("valid IR");
            let truth = true_types(&Module::parse(&typed), &Module::parse(&named));
            erased.add(&truth, &named);
            simplified
                .add(&truth, &llvm::opt(&["-passes=instsimplify"], &named).expect("valid IR"));
        }
        println!("{level}, erased: {erased}\n{level}, no-op casts removed: {simplified}");
        assert!(erased.pointers > 1000 && 2 * erased.misses[1] <= erased.misses[0]);
        assert!(simplified.misses[1] < simplified.misses[0]);
    }
}

impl Score {
    fn add(&mut self, truth: &BTreeMap<String, String>, text: &str) {
        let module = Module::parse(text);
        for (position, mode) in Mode::ALL.iter().enumerate() {
            for row in TypeTable::of(&module, *mode).rows().map(|row| row.to_string()) {
                let (value, ty) = row.rsplit_once('\t').expect("three columns");
                if let Some(true_type) = truth.get(value) {
                    self.pointers += usize::from(position == 0);
                    self.misses[position] += usize::from(true_type != ty);
                }
            }
        }
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} pointers", self.pointers)?;
        Mode::ALL.iter().zip(self.misses).try_for_each(|(mode, misses)| {
            let recovered = 100.0 * (self.pointers - misses) as f64 / self.pointers as f64;
            write!(f, ", {} misses {misses} ({recovered:.1}% recovered)", mode.name())
        })
    }
}

/// The types in `typed`, by the first two columns of the rows of `named`, which is the same module.
fn true_types(typed: &Arc<Module>, named: &Arc<Module>) -> BTreeMap<String, String> {
    let globals = typed.globals().iter();
    let mut truth: BTreeMap<_, _> =
        globals.map(|it| (format!("-\t@{}", it.name), format!("{}*", it.value_type))).collect();
    for (typed, named) in typed.bodies().zip(named.bodies()) {
        let (old, new) = (values(&typed), values(&named));
        assert_eq!(old.len(), new.len(), "erasing changed {}", typed.name());
        // Not every instruction spells out its result's type, but each use does.
        let operands = typed.insts().flat_map(|(_, inst)| &inst.operands);
        let uses =
            operands.filter_map(|operand| Some((operand.value.as_local()?, operand.ty.clone())));
        let types: BTreeMap<_, _> =
            uses.chain(old.clone()).filter(|(_, ty)| matches!(ty, Type::TypedPtr(..))).collect();
        for ((old, _), (new, _)) in old.iter().zip(new) {
            let key = format!("@{}\t{}", named.name(), named.show_local(new));
            truth.extend(types.get(old).map(|ty| (key, ty.to_string())));
        }
    }
    truth
}

fn values(function: &Function) -> Vec<(ValueId, Type)> {
    let params = function.params().iter().map(|param| (param.id, param.ty.clone()));
    params.chain(function.insts().map(|(_, inst)| (inst.id, inst.ty.clone()))).collect()
}
