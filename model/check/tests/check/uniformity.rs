//! Divergence, against `opt -passes='print<uniformity>'`.

use std::collections::BTreeSet;

use cfgscope_analysis::Divergence;
use cfgscope_analysis::gpu::Target;
use cfgscope_ir::{Function, Module};
use cfgscope_testing::known::assert_differences;
use cfgscope_testing::{kernels, llvm};

/// The divergent branches, by their blocks' places, and the divergent values.
#[derive(Debug, Default, PartialEq)]
struct Answer {
    branches: BTreeSet<usize>,
    values: BTreeSet<String>,
}

impl Answer {
    fn ours(function: &Function) -> Self {
        let divergence = Divergence::of(function).expect("a GPU target");
        let places = function.block_ids().enumerate();
        Self {
            branches: places
                .filter(|it| divergence.is_divergent_branch(it.1))
                .map(|it| it.0)
                .collect(),
            values: divergence.values().iter().map(|it| function.show_local(*it)).collect(),
        }
    }

    fn printed(text: &str) -> Self {
        let mut answer = Self::default();
        for (place, part) in text.split("\nBLOCK ").enumerate() {
            for line in part.lines().filter_map(|it| it.strip_prefix("  DIVERGENT:")) {
                let words: Vec<_> = line.split_whitespace().collect();
                match words[..] {
                    [.., name] if place == 0 => _ = answer.values.insert(name.to_owned()),
                    [name, "=", ..] => _ = answer.values.insert(name.to_owned()),
                    ["br" | "switch" | "callbr", ..] => _ = answer.branches.insert(place - 1),
                    _ => {}
                }
            }
        }
        answer
    }
}

/// Each function's name, our answer and LLVM's.
fn answers(text: &str) -> Vec<(String, Answer, Answer)> {
    let module = Module::parse(text);
    let triple = if module.triple().is_empty() { "amdgcn--" } else { module.triple() };
    // The printer writes to standard error.
    let command = r#"opt-22 -mtriple="$0" -passes='print<uniformity>' -disable-output 2>&1"#;
    let printed = llvm::run("sh", &["-c", command, triple], &llvm::without_optnone(text));
    let printed = printed.expect("this test needs opt-22");
    let theirs: Vec<_> = printed.split("UniformityInfo for function").skip(1).collect();
    assert_eq!(theirs.len(), module.definitions().count());
    let both = |(it, theirs): (Function, _)| {
        (it.name().to_string(), Answer::ours(&it), Answer::printed(theirs))
    };
    module.bodies().zip(theirs).map(both).collect()
}

#[test]
#[ignore = "needs opt-22 and the corpus"]
fn llvms_tests_have_the_same_divergent_branches_and_values() {
    let folders =
        ["uniformity/AMDGPU", "uniformity/AMDGPU/irreducible", "uniformity/NVPTX", "structurize"];
    let (mut total, mut branches, mut values) = (0, Vec::new(), Vec::new());
    for path in folders.into_iter().flat_map(llvm::corpus) {
        let text = llvm::read(&path);
        if !matches!(Target::of_module(&Module::parse(&text)), Some(Target::Amdgpu | Target::Nvptx))
        {
            continue;
        }
        for (name, ours, theirs) in answers(&text) {
            let name = format!("{}:{name}", path.file_stem().expect("a name").display());
            total += 1;
            if ours != theirs {
                println!("{name}\n  ours {ours:?}\n  LLVM {theirs:?}");
                if ours.branches == theirs.branches { &mut values } else { &mut branches }
                    .push(name);
            }
        }
    }
    println!("{total} functions");
    assert!(total > 200);
    assert_differences(branches, [""; 0]);
    assert_differences(values, [""; 0]);
}

#[test]
#[ignore = "needs opt-22"]
fn irreducible_kernels_have_the_same_divergent_branches_and_values() {
    let seeds = (0..).filter(|seed| kernels::is_irreducible(*seed)).take(1000);
    let text: String = seeds.map(|seed| kernels::function(&format!("f{seed}"), seed)).collect();
    let answers = answers(&format!("{}{text}", kernels::PRELUDE));
    assert!(answers.iter().filter(|(_, ours, _)| !ours.branches.is_empty()).count() > 800);
    let different = answers.iter().filter(|(_, ours, theirs)| ours != theirs);
    assert_differences(different.map(|it| &it.0), [""; 0]);
}

#[test]
#[ignore = "needs opt-22"]
fn a_required_group_size_makes_the_same_ids_uniform() {
    let sizes = [
        [1, 1, 1],
        [1, 2, 1],
        [2, 1, 1],
        [16, 16, 2],
        [64, 2, 2],
        [96, 1, 1],
        [96, 2, 1],
        [192, 2, 2],
        [256, 1, 4],
    ];
    let kernel = |[x, y, z]: [u32; 3]| {
        format!(
            "define amdgpu_kernel void @k{x}.{y}.{z}() !reqd_work_group_size !{{i32 {x}, i32 {y}, i32 {z}}} {{
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %wave = lshr i32 %x, 6
  %half = lshr i32 %x, 5
  %first = and i32 %x, -64
  %mask = call i32 @llvm.read_register.i32(metadata !{{!\"m0\"}})
  %vector = call i32 @llvm.read_register.i32(metadata !{{!\"v0\"}})
  ret void
}}\n"
        )
    };
    for (name, ours, theirs) in answers(&sizes.map(kernel).concat()) {
        assert_eq!(ours, theirs, "{name}");
    }
}

#[test]
#[ignore = "needs opt-22"]
fn llvm_still_misses_what_the_manual_says_it_does() {
    for function in crate::divergence::missed_by_llvm() {
        let (_, ours, theirs) = &answers(function.module().source())[0];
        assert_eq!(Vec::from_iter(ours.values.difference(&theirs.values)), ["%seen"], "{function}");
    }
}
