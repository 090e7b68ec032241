//! The analyses against LLVM's printers.

use std::collections::BTreeSet;
use std::process::Command;

use cfgscope_analysis::{Cfg, Cycles, Dominators, Regions};
use cfgscope_ir::{BlockId, Function, Module};
use cfgscope_testing::{cfg, llvm};

const PRINTERS: &str = "-passes=print<regions>,print<cycles>,print<domtree>,print<postdomtree>";

/// What the printers say of one function, less any order that means nothing.
#[derive(Debug, Default, PartialEq)]
struct Printed {
    regions: Vec<String>,
    /// Depth, header, entries and all blocks.
    cycles: BTreeSet<(usize, String, BTreeSet<String>, BTreeSet<String>)>,
    /// Each block with its parent, which is empty for a root.
    trees: [BTreeSet<(String, String)>; 2],
}

impl Printed {
    fn by_us(function: &Function) -> Self {
        let name = |block: BlockId| function.block(block).name.raw().into_owned();
        let cfg = Cfg::of(function);
        let (regions, cycles) = (Regions::of(&cfg), Cycles::of(&cfg));
        let regions = regions.all().iter().map(|region| {
            let exit = region.exit.map_or("<Function Return>".to_owned(), name);
            format!("[{}] {} => {exit}", region.depth, name(region.entry))
        });
        let cycles = cycles.all().iter().map(|cycle| {
            let entries = cycle.entries.iter().copied().map(name).collect();
            (
                cycle.depth,
                name(cycle.header()),
                entries,
                cycles.blocks(cycle.id).map(name).collect(),
            )
        });
        let trees = [Dominators::of(&cfg), Dominators::post(&cfg)].map(|tree| {
            let link = |it: &BlockId| (name(*it), tree.parent(*it).map(name).unwrap_or_default());
            tree.preorder().iter().map(link).collect()
        });
        Self { regions: regions.collect(), cycles: cycles.collect(), trees }
    }

    fn by_llvm(text: &str) -> Self {
        let (mut printed, mut tree, mut path) = (Self::default(), 0, Vec::new());
        for line in text.replace(['%', '"'], "").lines().map(str::trim) {
            let words: Vec<_> = line.split_whitespace().collect();
            if line.starts_with("PostDominatorTree") {
                tree = 1;
            } else if line.contains(" => ") {
                printed.regions.push(line.to_owned());
            } else if let Some((depth, rest)) = line.split_once(": entries(") {
                let names =
                    |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
                let entries = names(rest.split_once(')').expect("a closed list").0);
                let depth = depth["depth=".len()..].parse().expect("a depth");
                let blocks = names(&rest.replace(')', "")).into_iter().collect();
                printed.cycles.insert((
                    depth,
                    entries[0].clone(),
                    entries.into_iter().collect(),
                    blocks,
                ));
            } else if line.starts_with('[') {
                let depth: usize = words[0].trim_matches(['[', ']']).parse().expect("a depth");
                path.truncate(depth - 1);
                let parent = path.last().cloned().unwrap_or_default();
                path.push(if words[1] == "<<exit" { String::new() } else { words[1].to_owned() });
                if words[1] != "<<exit" {
                    printed.trees[tree].insert((words[1].to_owned(), parent));
                }
            }
        }
        printed
    }
}

/// The printers write to standard error.
fn print_analyses(text: &str) -> String {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, text).expect("a writable file");
    let output =
        Command::new("opt-22").args([PRINTERS, "-disable-output"]).arg(file.path()).output();
    String::from_utf8_lossy(&output.expect("this test needs opt-22").stderr).into_owned()
}

fn assert_agrees(text: &str) {
    let text = llvm::opt(&[], &llvm::without_optnone(text)).expect("valid input");
    let report = print_analyses(&text);
    let reports: Vec<_> = report.split("Region Tree for function:").skip(1).collect();
    let module = Module::parse(&text);
    assert_eq!(reports.len(), module.definitions().count());
    for (function, report) in module.bodies().zip(reports) {
        assert_eq!(Printed::by_us(&function), Printed::by_llvm(report), "{function}");
    }
}

#[test]
#[ignore = "needs opt-22 and CFGSCOPE_SHARED"]
fn analyses_agree_with_llvm_on_the_corpus() {
    let folders = ["corpus/structurize", "corpus/wineh", "facts/examples/cfg"].map(llvm::shared);
    for path in folders.iter().flat_map(|folder| llvm::ll_files(folder)) {
        assert_agrees(&llvm::read(&path));
    }
}

#[test]
#[ignore = "needs opt-22"]
fn analyses_agree_with_llvm_on_random_functions() {
    let text = cfg::program(0..llvm::case_count(300));
    assert_agrees(&text);
    assert_agrees(&crate::with_endless_loops(&text));
}
