//! Sizes under a module's data layout, as the fields of a block literal show them.

use std::fmt::Write;

use cfgscope_ir::Module;
use cfgscope_symbols::captures;
use cfgscope_testing::llvm;
use cfgscope_testing::modules::function;

/// The size of each type, as a capture in a module that starts with `head`.
fn sizes(head: &str, types: &[String]) -> Vec<u64> {
    let literal = format!("<{{ ptr, i32, i32, ptr, ptr, {} }}>", types.join(", "));
    let text = format!(
        "{head}\ndefine void @body(ptr %literal) {{\n  ret void\n}}\n\
         define void @maker() {{\n  %literal = alloca {literal}\n\
           %invoke = getelementptr {literal}, ptr %literal, i32 0, i32 3\n\
           store ptr @body, ptr %invoke\n  ret void\n}}\n"
    );
    let literal = captures::literals(&function(&Module::parse(&text), "maker")).remove(0);
    literal.captures.iter().map(|capture| capture.field.size).collect()
}

#[test]
fn a_capture_is_aligned_as_its_target_says() {
    let types = ["{ i32, double }", "x86_fp80", "{ i8, [3 x i64] }"].map(String::from);
    assert_eq!(sizes(r#"target datalayout = "e-p:32:32-f64:32:64-f80:32""#, &types), [12, 12, 28]);
    assert_eq!(sizes("", &types), [16, 16, 32]);
}

#[test]
fn a_pointer_with_flags_keeps_to_its_address_space() {
    let head = r#"target datalayout = "e-p:32:32-pe200:64:64:64:32""#;
    assert_eq!(sizes(head, &["ptr".into(), "ptr addrspace(200)".into()]), [4, 8]);
}

#[test]
#[ignore = "needs opt-22"]
fn sizes_agree_with_llvm_on_each_target() {
    let targets = "x86_64-linux i686-linux i686-windows-msvc i386-apple-darwin armv7-apple-ios \
                   arm64-apple-macos s390x-linux powerpc-linux m68k-linux avr msp430 hexagon \
                   wasm32 nvptx64 amdgcn-amd-amdhsa spirv64";
    let mut random = fastrand::Rng::with_seed(1);
    for target in targets.split_whitespace() {
        let types: Vec<_> =
            (0..100).map(|_| format!("<{{ {} }}>", random_type(&mut random, 3))).collect();
        let mut text = format!("target triple = \"{target}\"\n");
        for (index, ty) in types.iter().enumerate() {
            let size = format!("ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i16)");
            writeln!(text, "@size{index} = global i16 {size}").expect("a string");
        }
        let folded = llvm::opt(&["-passes=globalopt"], &text).expect("a valid module");
        let size = |line: &str| line.split_once("global i16 ")?.1.parse::<u64>().ok();
        let expected: Vec<_> = folded.lines().filter_map(size).collect();
        assert_eq!(expected.len(), types.len(), "{folded}");
        for ((ours, theirs), ty) in sizes(&folded, &types).into_iter().zip(expected).zip(types) {
            assert_eq!(ours, theirs, "{ty} on {target}");
        }
    }
}

fn random_type(random: &mut fastrand::Rng, depth: usize) -> String {
    const SCALARS: &str = "i1, i8, i16, i24, i32, i64, i128, i200, half, float, double, x86_fp80, \
                           fp128, ptr, ptr addrspace(3), ptr addrspace(7), ptr addrspace(270)";
    let kind = random.usize(..if depth == 0 { 2 } else { 6 });
    let count = random.usize(1..5);
    let scalar = random.choice(Vec::from_iter(SCALARS.split(", "))).expect("a scalar");
    let mut inner = || random_type(random, depth - 1);
    match kind {
        0 => scalar.to_owned(),
        1 => format!("<{count} x {scalar}>"),
        2 => format!("[{count} x {}]", inner()),
        3 => format!("<{{ {}, {} }}>", inner(), inner()),
        _ => format!("{{ {} }}", Vec::from_iter((0..count).map(|_| inner())).join(", ")),
    }
}
