//! The pass's result, run for real under wine, against the same program built by g++.

use std::path::Path;
use std::process::Command;

use cfgscope_ir::{Module, print_module};
use cfgscope_passes::{Options, Pass};
use cfgscope_trace::Progress;
use tempfile::TempDir;

use crate::StopPoint;

const CLANG: &str =
    "clang-22 --target=x86_64-pc-windows-msvc -std=c++17 -fno-threadsafe-statics -w";
const IMPORTS: [(&str, &str); 2] = [
    ("vcruntime140", "__CxxFrameHandler3 _CxxThrowException __C_specific_handler __std_terminate"),
    ("msvcrt", "printf exit malloc free memcpy memset"),
];

/// A folder to build in, with a wine prefix of its own.
struct Workshop(TempDir);

impl Workshop {
    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(&self.0).env("WINEPREFIX", self.0.path().join("prefix"));
        command
            .env("WINEDEBUG", "-all")
            .env("WINEDLLOVERRIDES", "mscoree,mshtml=")
            .env_remove("DISPLAY");
        command
    }

    fn run(&self, line: &str) -> String {
        let output = self.command(line).output();
        let output = output.unwrap_or_else(|error| panic!("this test needs `{line}`: {error}"));
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn write(&self, name: impl AsRef<Path>, text: &str) {
        std::fs::write(self.0.path().join(name), text).expect("a writable folder");
    }

    /// What the program prints once our pass, and not LLVM's, has prepared it.
    fn output_after_pass(&self, level: &str, options: &Options) -> String {
        let module =
            Module::parse(&self.run(&format!("{CLANG} {level} -S -emit-llvm -o- programs.cpp")));
        let prepare =
            |function| Pass::Funclets.run(&function, options, &Progress::default()).ok()?;
        let outputs = Vec::from_iter(module.bodies().filter_map(prepare));
        self.write("ours.ll", &print_module(&module, &outputs));
        self.run("llc-22 -start-after=win-eh-prepare -filetype=obj ours.ll -o ours.obj");
        self.run("lld-link-22 /nodefaultlib ours.obj driver.obj vcruntime140.lib msvcrt.lib");
        self.run("wine ours.exe")
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        self.command("wineserver -k").output().ok();
    }
}

#[test]
#[ignore = "needs clang 22, LLVM 22, lld 22, g++ and wine"]
fn the_prepared_program_prints_what_gcc_makes_it_print() {
    let workshop = Workshop(tempfile::tempdir().expect("a temporary folder"));
    workshop.write("programs.cpp", include_str!("programs.cpp"));
    workshop.write("driver.cpp", include_str!("driver.cpp"));
    workshop.run("g++ -std=c++17 -w programs.cpp driver.cpp -o native");
    let expected = workshop.run(&workshop.0.path().join("native").to_string_lossy());
    assert_eq!(expected.lines().count(), 10_000);

    for (dll, names) in IMPORTS {
        workshop.write(
            "dll.def",
            &format!("LIBRARY {dll}.dll\nEXPORTS\n{}\n", names.replace(' ', "\n")),
        );
        workshop.run(&format!("llvm-dlltool-22 -m i386:x86-64 -d dll.def -l {dll}.lib"));
    }
    workshop.run(&format!("{CLANG} -c driver.cpp -o driver.obj"));
    let wrong_lines = |level, options| {
        let output = workshop.output_after_pass(level, &options);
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
