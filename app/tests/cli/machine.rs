//! Machine IR in logs and `.mir` files, and `--llc`.

use std::collections::BTreeSet;
use std::process::Command;

use cfgscope_ir::Name;
use cfgscope_machine::MachineCode;
use cfgscope_scene::MachineScene;

use crate::{CATCHRETS, Scratch, cfgscope, execute, piped, shared_folder};

const IR: &str = "define void @f() {\nentry:\n  br label %done\n\ndone:\n  ret void\n}\n";
const BLOCKS: &str = "bb.0.entry:\n  successors: %bb.1\n  JMP_1 %bb.1\n\nbb.1.done:\n  RET 0\n";

fn dump(pass: &str, blocks: &str) -> String {
    let banner = format!("# *** IR Dump After {pass} ***:\n# Machine code for function f: IsSSA");
    format!("{banner}\n\n{blocks}\n# End machine code for function f.\n\n")
}

fn machine_log() -> String {
    let folded = "bb.0.entry:\n  RET 0\n";
    [dump("isel", BLOCKS), dump("idle", BLOCKS), dump("folder", folded)].concat()
}

fn names(svg: &str) -> Vec<&str> {
    svg.split("data-name=\"").skip(1).filter_map(|rest| rest.split('"').next()).collect()
}

fn drawn(text: &str, flags: &[&str]) -> String {
    piped(&[&["export", "-", "-o", "-"], flags].concat(), text).exits(0).stdout
}

#[test]
fn a_timeline_goes_on_from_the_ir_with_the_next_numbers() {
    let log = format!("*** IR Dump After Verifier (verify) ***\n{IR}{}", machine_log());
    piped(&["list", "-"], &log)
        .exits(0)
        .prints("dump 1, line 1")
        .prints("machine step 1, line 9: After isel, then unchanged by idle");
    piped(&["trace", "-"], &log)
        .exits(0)
        .prints("2. After folder: Since the last step: 1 block removed");
    assert_eq!(names(&drawn(&log, &[])), ["entry", "done"]);
    assert_eq!(names(&drawn(&log, &["--step", "1"])), ["bb.0", "bb.1"]);
    assert_eq!(names(&drawn(&log, &["--step", "last"])), ["bb.0"]);
}

#[test]
fn machine_ir_needs_no_ir_and_no_end() {
    assert_eq!(names(&drawn(&machine_log(), &["--step", "0"])), ["bb.0", "bb.1"]);
    let cut = "# Machine code for function f: IsSSA\r\nbb.0:\r\n  successors: %bb.7\r\n  JMP_";
    assert!(drawn(cut, &[]).contains("data-from=\"bb.0\" data-to=\"bb.7\""));
    piped(&["trace", "-"], cut).exits(0).prints("cut short");
}

#[test]
fn a_mir_file_is_drawn_and_its_ir_still_runs() {
    let indented = |text: &str| String::from_iter(text.lines().map(|line| format!("  {line}\n")));
    let mir =
        format!("--- |\n{}...\n---\nname: f\nbody: |\n{}...\n", indented(IR), indented(BLOCKS));
    assert_eq!(names(&drawn(&mir, &[])), ["bb.0", "bb.1"]);
    assert_eq!(names(&drawn(&mir, &["--step", "0"])), ["entry", "done"]);
    piped(&["run", "-"], &mir).exits(0).prints("br label %done");
    piped(&["check", "-"], &mir).exits(0);
}

#[test]
#[ignore = "needs llc-22"]
fn the_last_step_has_the_symbols_of_llc_s_funclets() {
    let assembly = execute(Command::new("llc-22").args([CATCHRETS, "-o", "-"]), "").exits(0).stdout;
    let symbols =
        assembly.lines().filter(|it| it.starts_with("\"?catch$") || it.starts_with("\"?dtor$"));
    let symbols = Vec::from_iter(symbols.filter_map(|line| line[1..].split('@').next()));
    assert!(!symbols.is_empty());
    let svg = cfgscope(&["export", CATCHRETS, "-o", "-", "--llc", "llc-22"]).exits(0).stdout;
    for symbol in symbols {
        assert!(svg.contains(symbol), "no {symbol}");
    }
    cfgscope(&["list", CATCHRETS, "--llc=llc-22", "--llc-flags=-no-such-flag"])
        .exits(2)
        .says("no-such-flag");
}

type Graph = (BTreeSet<String>, BTreeSet<(String, String)>);

/// The edges come from the lists of predecessors, which the reader passes over.
fn graph_by_predecessors(dump: &str) -> Graph {
    let name = |text: &str| {
        format!("bb.{}", text.split(|c: char| !c.is_ascii_digit()).next().unwrap_or(""))
    };
    let (mut graph, mut block) = (Graph::default(), String::new());
    for line in dump.lines().filter_map(|line| line.split('\t').next_back()) {
        if let Some(rest) = line.strip_prefix("bb.") {
            block = name(rest);
            graph.0.insert(block.clone());
        } else if let Some(list) = line.strip_prefix("; predecessors: ") {
            graph.1.extend(list.split("%bb.").skip(1).map(|from| (name(from), block.clone())));
        }
    }
    graph
}

#[test]
#[ignore = "needs LLVM 22 and the shared folder"]
fn every_dump_of_real_programs_is_drawn_with_llc_s_blocks_and_edges() {
    let programs = [
        ("server.cpp", "--target=x86_64-pc-windows-msvc -std=c++23"),
        ("kernels.hip", "-x hip --cuda-device-only --offload-arch=gfx90a -nogpulib -nogpuinc"),
    ];
    for (file, flags) in programs {
        let ir = Scratch::new();
        let mut clang = Command::new("clang-22");
        clang.args(flags.split(' ')).args(["-O2", "-S", "-emit-llvm", "-o", &ir.path("a.ll")]);
        execute(clang.arg(shared_folder().join("cases/programs").join(file)), "").exits(0);
        let mut llc = Command::new("llc-22");
        let log = execute(llc.args([&ir.path("a.ll"), "-print-after-all"]), "").exits(0).stderr;

        let (code, mut checked) = (MachineCode::read(&log), 0);
        let dumps = Vec::from_iter(log.split("# Machine code for function ").skip(1));
        for name in code.functions() {
            let scene = MachineScene::new(Name::named(name), code.timeline(name), None);
            let mut own = dumps.iter().filter(|dump| dump.starts_with(&format!("{name}:")));
            for (index, version) in scene.versions().iter().enumerate() {
                let diagram = scene.diagram(index);
                let title = |node: usize| diagram.nodes[node].title.to_string();
                let drawn: Graph = (
                    (0..diagram.nodes.len()).map(title).collect(),
                    diagram.edges.iter().map(|edge| (title(edge.from), title(edge.to))).collect(),
                );
                for dump in own.by_ref().take(1 + version.unchanged_by.len()) {
                    let dump = dump.split("# End machine code").next().unwrap();
                    assert_eq!(drawn, graph_by_predecessors(dump), "{name}, {}", version.title());
                    checked += 1;
                }
            }
        }
        assert!(checked > 100);
        assert_eq!(checked, dumps.len(), "{file}");
    }
}
