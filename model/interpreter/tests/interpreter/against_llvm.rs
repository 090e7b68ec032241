//! The judge on what LLVM 22 makes of the shared files.

use std::path::Path;

use cfgscope_compare::{Strictness, pair_functions};
use cfgscope_interpreter::{DEFAULT_RUNS, Verdict, behaviour, behaviour_in};
use cfgscope_ir::{Function, Module};
use cfgscope_testing::llvm;
use cfgscope_trace::Progress;

const PASSES: [(&str, &str); 14] = [
    ("DeadStoreElimination", "dse"),
    ("EarlyCSE", "early-cse<memssa>"),
    ("GVN", "gvn"),
    ("IndVarSimplify", "indvars"),
    ("InstCombine", "instcombine<no-verify-fixpoint>"),
    ("JumpThreading", "jump-threading"),
    ("LICM", "loop-mssa(licm)"),
    ("LoopRotate", "loop-rotate"),
    ("LoopUnroll", "loop-unroll"),
    ("MemCpyOpt", "memcpyopt"),
    ("SCCP", "ipsccp"),
    ("SROA", "sroa"),
    ("SimpleLoopUnswitch", "simple-loop-unswitch<nontrivial>"),
    ("SimplifyCFG", "simplifycfg"),
];

/// The verdicts on functions that changed.
#[derive(Default)]
pub(crate) struct Tally {
    changed: usize,
    unsupported: usize,
    alarms: Vec<String>,
}

impl Tally {
    pub(crate) fn add(&mut self, place: &str, verdict: Verdict) {
        self.changed += 1;
        match verdict {
            Verdict::Differs(it) => {
                self.alarms.push(format!("{place} with {:?}: {}", it.inputs, it.message))
            }
            Verdict::Unsupported(reason) => {
                println!("{place}: {reason}");
                self.unsupported += 1;
            }
            Verdict::NoDifference { .. } => {}
        }
    }

    pub(crate) fn add_modules(&mut self, place: &str, texts: [&str; 2]) {
        let [before, after] = texts.map(Module::parse);
        for pair in &pair_functions(&before, &after) {
            let bodies = || Some((before.body(pair.before?)?, after.body(pair.after?)?));
            let is_changed = |(old, new): &(Function, Function)| {
                !pair.compare(old, new, Strictness::Exact).is_same()
            };
            if let Some((old, new)) = bodies().filter(is_changed) {
                let verdict = behaviour_in(pair, &old, &new, DEFAULT_RUNS, &Progress::default());
                self.add(&format!("{place}, @{}", old.name()), verdict);
            }
        }
    }

    #[track_caller]
    pub(crate) fn assert_quiet(&self, percent_unsupported: usize) {
        let Self { changed, unsupported, alarms } = self;
        println!("{changed} changed, {unsupported} unsupported, {} alarms", alarms.len());
        assert!(alarms.is_empty(), "{}", alarms.join("\n"));
        assert!(*changed > 0 && 100 * unsupported <= percent_unsupported * changed);
    }
}

#[test]
#[ignore = "needs LLVM 22 and shared/"]
fn llvms_own_tests_raise_no_alarm() {
    let mut tally = Tally::default();
    for (folder, pass) in PASSES {
        for path in llvm::corpus(&format!("transforms/{folder}")) {
            let text = llvm::read(&path);
            let after = llvm::opt(&["-passes", pass], &text).expect("opt runs");
            tally.add_modules(&path.display().to_string(), [&text, &after]);
        }
    }
    tally.assert_quiet(15);
}

#[test]
#[ignore = "needs LLVM 22 and shared/"]
fn sqlite_raises_no_alarm() {
    let whole = llvm::read(&llvm::shared("large/sqlite3.ll.xz"));
    // Optimizing all of it takes most of a minute.
    let part = ["-S", "--rfunc=^json", "--func=sqlite3VdbeIdxRowid", "--rglob=.*"];
    let text = match llvm::case_count(1) {
        1 => llvm::run("llvm-extract-22", &part, &whole).expect("llvm-extract runs"),
        _ => whole,
    };
    let mut tally = Tally::default();
    tally.add_modules("SQLite", [&text, &llvm::opt(&["-O2"], &text).expect("opt runs")]);
    tally.assert_quiet(15);
}

/// Each function is judged with none of its declarations, attribute groups or metadata.
#[test]
#[ignore = "needs LLVM 22 and shared/"]
fn the_dumps_of_a_log_raise_no_alarm() {
    let mut tally = Tally::default();
    for (program, standard) in [("filter.c", "-std=c17"), ("server.cpp", "-std=c++23")] {
        let path = llvm::shared("cases/programs").join(program).display().to_string();
        let flags = ["--target=x86_64-pc-windows-msvc", standard, "-O2", "-S", "-emit-llvm", "-o-"];
        let unoptimized = [&flags[..], &["-Xclang", "-disable-llvm-passes", &path]].concat();
        let module = llvm::run("clang-22", &unoptimized, "").expect("clang runs");
        let script = "opt-22 -O2 -print-changed=quiet -print-before-changed -disable-output 2>&1";
        let log = llvm::run("sh", &["-c", script], &module).expect("opt runs");
        let dumps: Vec<_> =
            log.split("*** IR Dump ").filter_map(|it| it.split_once('\n')).collect();
        let pairs = dumps.windows(2).filter(|it| it[0].0.starts_with("Before"));
        for pair in pairs {
            let [before, after] = [pair[0].1, pair[1].1].map(Module::parse);
            // The inliner draws on bodies that the dump leaves out.
            let is_alone = |it: &Module| matches!(it.globals(), [only] if !only.is_fragment());
            if is_alone(&before) && is_alone(&after) && !pair[1].0.contains("Inliner") {
                for (old, new) in before.bodies().zip(after.bodies()) {
                    tally.add(pair[1].0, behaviour(&old, &new, 200, &Progress::default()));
                }
            }
        }
    }
    tally.assert_quiet(15);
}

/// The two versions in a text that defines one function twice.
fn twice(path: &Path) -> [String; 2] {
    let text = llvm::read(path);
    let mut bodies = text.split("define").skip(1).filter_map(|it| it.split_once("\n}"));
    [(); 2].map(|()| {
        format!("define{}\n}}", bodies.find(|it| it.0.contains('@')).expect("a function").0)
    })
}

#[test]
#[ignore = "needs shared/"]
fn everyday_miscompiles_are_found() {
    let (folder, mut tally) = (llvm::shared("cases/behaviour/wrong"), Tally::default());
    for path in llvm::ll_files(&folder) {
        if let Some(stem) = path.to_string_lossy().strip_suffix("before.ll") {
            let after = llvm::read(Path::new(&format!("{stem}after.ll")));
            tally.add_modules(stem, [&llvm::read(&path), &after]);
        }
    }
    for name in ["overlap-load-pre.txt", "select-to-branch.txt"] {
        let [before, after] = twice(&folder.join(name));
        tally.add_modules(name, [&before, &after]);
    }
    println!("{}", tally.alarms.join("\n"));
    assert_eq!((tally.alarms.len(), tally.changed), (14, 14));
}

#[test]
#[ignore = "needs LLVM 22 and shared/"]
fn what_attributes_allow_is_no_difference() {
    let (folder, mut tally) = (llvm::shared("cases/behaviour/right"), Tally::default());
    for path in llvm::ll_files(&folder) {
        let text = llvm::read(&path);
        let after = llvm::opt(&["-O2"], &text).expect("opt runs");
        tally.add_modules(&path.display().to_string(), [&text, &after]);
    }
    let [old, new] = twice(&folder.join("infinity-spellings.txt"))
        .map(|it| cfgscope_testing::functions::function(&it));
    tally.add("infinity", behaviour(&old, &new, DEFAULT_RUNS, &Progress::default()));
    tally.assert_quiet(0);
}
