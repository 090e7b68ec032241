//! Real modules and logs, checked against LLVM 22.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{CATCHRETS, Scratch, cfgscope, execute, piped, shared_folder};

const SOURCE: &str = "\
int g(int);
static int triple(int x) { return 3 * x; }
int sum(int n) { int s = 0; for (int i = 0; i < n; i++) s += g(i) + triple(i); return s; }
int six(void) { int s = 0; for (int i = 0; i < 4; i++) s += i; return s; }
";

fn files_under(folder: &Path) -> Vec<String> {
    let mut paths: Vec<PathBuf> =
        folder.read_dir().expect("the folder exists").flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
        .iter()
        .flat_map(
            |path| if path.is_dir() { files_under(path) } else { vec![path.display().to_string()] },
        )
        .collect()
}

fn tool(program: &str, arguments: &[&str], input: &str) -> crate::Outcome {
    execute(Command::new(program).args(arguments), input).exits(0)
}

#[test]
#[ignore = "needs shared material and LLVM 22"]
fn every_form_opens() {
    let forms = files_under(&shared_folder().join("forms"));
    assert!(forms.len() > 30);
    for path in forms.iter().filter(|path| !path.ends_with(".rs")) {
        let listed = cfgscope(&["list", path, "--json"]).exits(0);
        if path.ends_with("log-llc-changed.txt") {
            listed.says("shows no LLVM IR");
            continue;
        }
        assert!(listed.json()[0]["blocks"].as_u64() > Some(0), "{path}");
        cfgscope(&["run", path]).exits(0).prints("\n  ");
        cfgscope(&["check", path]).exits(0);
    }
}

/// Gives the module as `opt` prints it, less the comments that depend on the order of uses.
fn normalized(module: &str) -> Vec<String> {
    let printed = tool("opt-22", &["-S"], module).stdout;
    printed.lines().map(|line| line.split("; preds =").next().unwrap_or(line).to_owned()).collect()
}

fn assert_round_trip(path: &str, module: &str) {
    let printed = piped(&["run", "-"], module).exits(0).stdout;
    assert!(normalized(&printed) == normalized(module), "{path} changed");
}

/// Through standard input, which also shows that none of it is taken for prose.
#[test]
#[ignore = "needs shared material and LLVM 22"]
fn run_prints_the_module_that_it_read() {
    let mut paths = files_under(&shared_folder().join("corpus"));
    paths.extend(
        files_under(&shared_folder().join("forms"))
            .into_iter()
            .filter(|path| path.contains("module-")),
    );
    paths.retain(|path| path.ends_with(".ll"));
    assert!(paths.len() > 300);
    for path in paths {
        assert_round_trip(&path, &String::from_utf8_lossy(&std::fs::read(&path).unwrap()));
    }
}

#[test]
#[ignore = "needs shared material and LLVM 22"]
fn run_prints_the_large_modules_that_it_read() {
    for name in ["report-O0", "report-O2", "sqlite3"] {
        let path = shared_folder().join(format!("large/{name}.ll.xz")).display().to_string();
        assert_round_trip(&path, &tool("xz", &["-dc", &path], "").stdout);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_kind_of_log_tells_the_same_story() {
    let flags =
        ["-x", "c", "-", "-O2", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"];
    let module = tool("clang-22", &flags, SOURCE).stdout;
    let story = |flags: &[&str]| {
        let log = tool("opt-22", &[&["-O2", "-disable-output"], flags].concat(), &module).stderr;
        let listed = piped(&["list", "-", "--json", "--function", "sum"], &log).exits(0).json();
        piped(&["check", "-"], &log).exits(0);
        let dumps = &listed[0]["dumps"].as_array().unwrap()[1..];
        Vec::from_iter(dumps.iter().map(|dump| dump["passes"].as_array().unwrap().clone()))
    };
    let expected = story(&["-print-after-all", "-print-module-scope"]);
    assert!(expected.len() > 20);
    for flag in ["-print-changed", "-print-changed=diff", "-print-changed=cdiff"] {
        let told = story(&[flag]);
        assert_eq!(told.len(), expected.len(), "{flag}");
        // A loop's dump does not show what its pass did outside the loop, so that pass stays a candidate.
        for (candidates, passes) in told.iter().zip(&expected) {
            assert!(candidates.ends_with(passes), "{flag}: {candidates:?} for {passes:?}");
            let others = &candidates[..candidates.len() - passes.len()];
            let is_loop_pass = |it: &&serde_json::Value| {
                ["Loop", "LICM", "IndVar"].iter().any(|word| it.to_string().contains(word))
            };
            assert_eq!(others.iter().find(|it| !is_loop_pass(it)), None, "{flag}");
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_source_language_compiles() {
    let scratch = Scratch::new();
    let device = "__attribute__((device)) int twice(int x) { return 2 * x; }";
    let plain = "int twice(int x) { return 2 * x; }";
    for (name, source, symbol) in [
        ("a.c", plain, "twice"),
        ("a.cl", plain, "twice"),
        ("a.cpp", plain, "?twice@@YAHH@Z"),
        ("a.cu", device, "_Z5twicei"),
        ("a.hip", device, "_Z5twicei"),
    ] {
        assert_eq!(
            cfgscope(&["list", "--json", &scratch.file(name, source)]).exits(0).json()[0]["name"],
            symbol
        );
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_pipeline_runs_even_on_optnone_functions() {
    let scratch = Scratch::new();
    let source = scratch.file("a.c", SOURCE);
    let outcome = cfgscope(&[
        "list",
        &source,
        "--clang-flags",
        "-O0",
        "--pipeline",
        "sroa,loop(loop-rotate)",
    ]);
    outcome.exits(0).prints("After SROAPass").prints("After LoopRotatePass").says("LLVM 22");
}

#[test]
#[ignore = "needs LLVM 22"]
fn against_llvm_names_the_version_and_the_verdict() {
    let against = |flags: &[&str]| {
        cfgscope(&[&["run", CATCHRETS, "--pass", "funclets", "--against-llvm"], flags].concat())
    };
    for stop in ["clone", "demote"] {
        against(&["--stop-after", stop]).exits(0).prints("LLVM 22").prints("No difference");
    }
    against(&["--stop-after", "clone", "--replay", "catchret"]).exits(1).prints("changed");
}

#[test]
#[ignore = "needs LLVM 22"]
fn functions_that_structurize_declines_do_not_stop_the_comparison() {
    let source = "int f(int); struct D { ~D(); };
        int one(int n) { int s = 0; for (int i = 0; i < n; i++) { D d; s += f(i); if (f(s)) break; } return s; }
        int two(int n) { if (n) return 0; D d; return f(n); }
        int hop(int n) { static void *to[] = { &&a, &&b }; goto *to[n]; a: f(1); b: return f(2); }
        int plain(int x) { return x ? f(1) + 1 : f(2) * f(3); }";
    for flags in ["--target=x86_64-pc-windows-msvc -O1", "--target=i686-pc-windows-msvc -O0"] {
        let arguments: Vec<_> =
            flags.split(' ').chain("-xc++ -S -emit-llvm -o- -".split(' ')).collect();
        let module = tool("clang-22", &arguments, source).stdout;
        let arguments = "run - --opt opt-22 --pass structurize --against-llvm --json";
        let outcome = piped(&Vec::from_iter(arguments.split(' ')), module);
        let outcome = outcome.says("one, two are left unchanged").says("hop is left unchanged");
        assert!(outcome.stdout.contains("plain") && !outcome.stdout.contains("two"), "{flags}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_pipeline_is_judged_and_printed_with_its_globals() {
    let module = "source_filename = \"m\"\n@table = internal constant [2 x i32] [i32 10, i32 20]\n\
                  define i32 @f() {\n  %p = getelementptr i32, ptr @table, i32 1\n  %v = load i32, ptr %p\n  ret i32 %v\n}\n";
    let passes = "function(instcombine),globaldce";
    let printed = piped(&["run", "-", "--opt", "opt-22", "--pipeline", passes], module).exits(0);
    assert_eq!(printed.stdout, tool("opt-22", &["-S", "-passes", passes], module).stdout);
    piped(&["compare", "-", "--opt", "opt-22", "--pipeline", passes, "--behaviour"], module)
        .exits(0)
        .prints("no difference");
}

#[test]
#[ignore = "needs LLVM 22"]
fn what_opt_upgrades_on_reading_is_no_difference_and_a_bare_function_is_explained() {
    let function =
        "define void @f() personality i8* bitcast (i32 (...)* @__CxxFrameHandler3 to i8*) {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %slot)
  invoke void @g(i8* %slot) to label %end unwind label %pad
pad:
  %token = cleanuppad within none []
  cleanupret from %token unwind to caller
end:
  ret void
}
";
    let declarations = "declare i32 @__CxxFrameHandler3(...)\ndeclare void @g(i8*)
declare void @llvm.lifetime.start.p0i8(i64, i8*)";
    let arguments = ["run", "-", "--opt", "opt-22", "--pass", "funclets", "--against-llvm"];
    piped(&arguments, [function, declarations].concat()).exits(0).prints("No difference");
    piped(&arguments, function).exits(2).says("needs the whole module");
}
