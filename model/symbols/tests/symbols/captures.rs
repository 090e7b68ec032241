//! Block captures.

use cfgscope_annotations::Tone;
use cfgscope_ir::Module;
use cfgscope_passes::Overlay;
use cfgscope_symbols::captures::{self, Capture, CaptureKind, Literal};
use cfgscope_testing::llvm;
use cfgscope_testing::modules::{function, sample};
use serde_json::Value;

fn described(literal: &Literal) -> Vec<String> {
    let describe = |it: &Capture| {
        format!("{} {} {}, read {}", it.field.index, it.name(), it.label(), it.reads.len())
    };
    literal.captures.iter().map(describe).collect()
}

#[test]
fn an_opencl_block_copies_its_array() {
    let [literal] = &captures::literals(&function(&sample("block-captures.ll"), "lookup"))[..]
    else {
        panic!("not one")
    };
    assert_eq!((literal.invoke.as_str(), literal.size), ("__lookup_block_invoke", 44));
    let expected = [
        "3 shared pointer copied, read 1",
        "4 table copied, 16 bytes, read 1",
        "5 bias copied, 4 bytes, read 1",
    ];
    assert_eq!(described(literal), expected);
    assert!(literal.captures[1].is_copied_array());
    assert_eq!(literal.captures[1].later_writes[0].gist, "store i32 100");

    let proposal = literal.proposal.as_ref().expect("a proposal");
    let fields: Vec<_> =
        proposal.fields.iter().map(|(_, field)| format!("{} {}", field.offset, field.ty)).collect();
    assert_eq!(
        (fields.join(", ").as_str(), proposal.size),
        ("16 ptr addrspace(1), 24 ptr addrspace(4), 32 i32", 36)
    );
}

#[test]
fn a_c_block_shares_its_block_variable() {
    let literal = captures::literals(&function(&sample("block-byref.ll"), "advance")).remove(0);
    let expected = [
        "5 total by reference, read 1",
        "6 step copied, 4 bytes, read 1",
        "7 limits copied, 8 bytes, read 1",
    ];
    assert_eq!(described(&literal), expected);
    assert!(literal.proposal.is_none());
}

#[test]
fn the_overlay_marks_both_the_maker_and_the_body() {
    let module = sample("block-captures.ll");
    let warnings = |name| -> Vec<_> {
        let marks = Overlay::Captures.annotate(&function(&module, name), None).marks.into_iter();
        marks.filter(|mark| mark.tone == Tone::Warning).filter_map(|mark| mark.label).collect()
    };
    assert_eq!(warnings("lookup"), ["table: copied, 16 bytes", "not seen by the block"]);
    assert_eq!(warnings("__lookup_block_invoke"), ["table: copied, 16 bytes"]);
    let maker = captures::nearest_maker(&function(&module, "__lookup_block_invoke"));
    assert_eq!(maker.expect("a maker").name().as_str(), "lookup");
}

#[test]
#[ignore = "needs clang-22"]
fn each_kernel_has_its_own_blocks() {
    let flags = "-xcl -cl-std=CL2.0 -nogpulib --target=amdgcn-amd-amdhsa -O0 -S -emit-llvm -o - -";
    let source = [include_str!("two-kernels.cl"), "kernel void idle() {}"].concat();
    let text = llvm::run("clang-22", &Vec::from_iter(flags.split(' ')), &source);
    let module = Module::parse(&text.expect("it compiles"));
    let invoke = |name| {
        let maker = captures::nearest_maker(&function(&module, name))?;
        Some(captures::literals(&maker)[0].invoke.to_string())
    };
    assert_eq!(invoke("test").as_deref(), Some("__test_block_invoke"));
    assert_eq!(invoke("enq").as_deref(), Some("__enq_block_invoke"));
    assert_eq!(invoke("__enq_block_invoke_kernel"), invoke("enq"));
    assert_eq!(invoke("idle"), None);
}

#[test]
fn structure_decides_and_names_do_not() {
    let text = llvm::read(&llvm::samples().join("block-captures.ll"));
    let literals = |text: String| captures::literals(&function(&Module::parse(&text), "lookup"));
    assert_eq!(literals(text.replace("block", "thing"))[0].captures.len(), 3);
    assert!(literals(text.replace("(ptr @__lookup_block_invoke to", "(ptr null to")).is_empty());
    let computed = literals(text.replace("load i32, ptr %bias.addr, align 4", "add i32 %bias, 1"));
    assert_eq!(computed[0].captures[2].kind, CaptureKind::Unknown);
}

/// A block's captures in order: each variable, and whether it is captured by reference.
type Captured = Vec<(Option<String>, bool)>;

#[test]
#[ignore = "needs clang-22"]
fn captures_agree_with_clangs_syntax_tree() {
    let opencl = ["spir64", "spir", "amdgcn-amd-amdhsa"]
        .map(|target| (include_str!("blocks.cl"), "-xcl -cl-std=CL2.0 -nogpulib", target));
    let c = ["x86_64-linux-gnu", "i686-linux-gnu", "arm64-apple-macos"]
        .map(|target| (include_str!("blocks.c"), "-xc -fblocks", target));
    for (source, language, target) in opencl.into_iter().chain(c) {
        let clang = |flags: &str| {
            let command = format!("{language} --target={target} -w -O0 {flags} -");
            llvm::run("clang-22", &command.split(' ').collect::<Vec<_>>(), source)
                .expect("a program that compiles")
        };
        let tree =
            serde_json::from_str(&clang("-fsyntax-only -Xclang -ast-dump=json")).expect("JSON");
        for (flag, has_names) in
            [("-fno-discard-value-names", true), ("-fdiscard-value-names", false)]
        {
            let module = Module::parse(&clang(&format!("{flag} -S -emit-llvm -o -")));
            let literals: Vec<Literal> =
                module.bodies().flat_map(|body| captures::literals(&body)).collect();
            for capture in literals.iter().flat_map(|literal| &literal.captures) {
                assert!(
                    capture.kind != CaptureKind::Unknown && !capture.reads.is_empty(),
                    "{target}: {capture:?}"
                );
            }
            let captured =
                |it: &Capture| (it.variable.clone(), it.kind == CaptureKind::ByReference);
            let ours = literals
                .iter()
                .map(|literal| literal.captures.iter().map(captured).collect())
                .collect();
            let mut theirs = Vec::new();
            collect_blocks(&tree, has_names, &mut theirs);
            assert!(theirs.len() >= 5);
            assert_eq!(sorted(ours), sorted(theirs), "{target} {flag}");
        }
    }
}

fn collect_blocks(node: &Value, has_names: bool, blocks: &mut Vec<Captured>) {
    let children = node["inner"].as_array().into_iter().flatten();
    if node["kind"] == "BlockDecl" {
        let name = |it: &Value| it["var"]["name"].as_str().filter(|_| has_names).map(str::to_owned);
        let captures = children.clone().filter(|child| child["kind"] == "Capture");
        blocks.push(captures.map(|it| (name(it), it["byref"] == true)).collect());
    }
    children.for_each(|child| collect_blocks(child, has_names, blocks));
}

fn sorted(mut blocks: Vec<Captured>) -> Vec<Captured> {
    blocks.iter_mut().for_each(|captures| captures.sort());
    blocks.sort();
    blocks
}

#[test]
fn what_is_captured_through_a_pointer_is_not_named_as_if_it_were_that_pointer() {
    let text = "define void @f(ptr %this.addr) {
  %block = alloca <{ i32, i32, ptr, i32, i32 }>
  %invoke = getelementptr i8, ptr %block, i64 8
  store ptr @f, ptr %invoke
  %this1 = load ptr, ptr %this.addr
  %first = getelementptr i8, ptr %block, i64 16
  %n = load i32, ptr %this1
  store i32 %n, ptr %first
  %second = getelementptr i8, ptr %block, i64 20
  %at = getelementptr i8, ptr %this1, i64 4
  %m = load i32, ptr %at
  store i32 %m, ptr %second
  ret void
}";
    let literal = captures::literals(&function(&Module::parse(text), "f")).remove(0);
    assert_eq!(Vec::from_iter(literal.captures.iter().map(Capture::name)), ["%this1", "%this1+4"]);
}
