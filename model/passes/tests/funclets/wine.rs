//! The pass's result, run for real under wine, against the same program built by g++.

use cfgscope_ir::{Module, print_module};
use cfgscope_passes::{Options, Pass};
use cfgscope_testing::workshop::{MSVC_CLANG, Workshop};
use cfgscope_trace::Progress;

use crate::StopPoint;

/// What the program prints once our pass, and not LLVM's, has prepared it.
fn output_after_pass(workshop: &Workshop, level: &str, options: &Options) -> String {
    let module = Module::parse(
        &workshop.run(&format!("{MSVC_CLANG} {level} -S -emit-llvm -o- programs.cpp")),
    );
    let prepare = |function| Pass::Funclets.run(&function, options, &Progress::default()).ok()?;
    let outputs = Vec::from_iter(module.bodies().filter_map(prepare));
    workshop.write("ours.ll", &print_module(&module, &outputs));
    workshop.run("llc-22 -start-after=win-eh-prepare -filetype=obj ours.ll -o ours.obj");
    workshop.run_under_wine("ours.obj driver.obj")
}

#[test]
#[ignore = "needs clang 22, LLVM 22, lld 22, g++ and wine"]
fn the_prepared_program_prints_what_gcc_makes_it_print() {
    let workshop = Workshop::for_windows();
    workshop.write("programs.cpp", include_str!("programs.cpp"));
    workshop.write("driver.cpp", include_str!("driver.cpp"));
    let expected = workshop.run_natively("programs.cpp driver.cpp");
    assert_eq!(expected.lines().count(), 10_000);

    workshop.run(&format!("{MSVC_CLANG} -c driver.cpp -o driver.obj"));
    let wrong_lines = |level, options| {
        let output = output_after_pass(&workshop, level, &options);
        assert_eq!(output.lines().count(), expected.lines().count());
        output.lines().zip(expected.lines()).filter(|(ours, right)| ours != right).count()
    };
    for level in ["-O0", "-O2"] {
        assert_eq!(wrong_lines(level, Options::default()), 0, "{level}");
    }
    let lost = wrong_lines("-O2", StopPoint::Whole.as_llvm());
    println!("the replay is wrong on {lost} runs");
    assert!(lost > 0, "the runs do not reach the value that LLVM loses");
}
