//! Each personality's tables, against those that `llc-22 -O0` prints.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cfgscope_analysis::states::States;
use cfgscope_analysis::{Personality, type_name};
use cfgscope_ir::{BlockId, Function, Module, Name, Opcode, Value};
use cfgscope_testing::{known, llvm};
use cfgscope_unwind::tables::itanium::Lsda;
use cfgscope_unwind::tables::{self, clr, number};

use crate::assembly::Assembly;
use crate::programs;

/// What a function's tables say, one fact to a line: ours, and llc's.
#[derive(Default)]
struct Facts {
    ours: BTreeSet<String>,
    theirs: BTreeSet<String>,
}

/// A stretch of assembly, and what the table says of it.
type Covered = (Range<usize>, String);

fn rows(function: &Function, title: &str) -> Vec<Vec<String>> {
    let tables = tables::of(function).into_iter().filter(|table| table.title == title);
    let plain = |cell: String| cell.trim_start_matches(['%', '@']).replace('"', "");
    tables.flat_map(|it| it.rows).map(|row| row.cells.into_iter().map(plain).collect()).collect()
}

fn name(function: &Function, block: BlockId) -> String {
    function.block(block).name.raw().into_owned()
}

/// Joins the neighbouring entries of one range.
fn chains<K: PartialEq + Clone>(entries: &[(K, String)]) -> Vec<(K, String)> {
    let join = |same: &[(K, String)]| {
        (same[0].0.clone(), Vec::from_iter(same.iter().map(|it| it.1.as_str())).join(", "))
    };
    entries.chunk_by(|a, b| a.0 == b.0).map(join).collect()
}

impl Facts {
    fn lists(&mut self, title: &str, ours: Vec<String>, theirs: Vec<String>) {
        let fact = |(index, row): (usize, String)| format!("{title} {index}: {row}");
        self.ours.extend(ours.into_iter().enumerate().map(fact));
        self.theirs.extend(theirs.into_iter().enumerate().map(fact));
    }

    /// Both have the same kinds of range, and each direct invoke lies in one of its kind.
    fn ranges(
        &mut self,
        function: &Function,
        assembly: &Assembly,
        ours: &[(BlockId, String)],
        theirs: &[Covered],
    ) {
        self.theirs.extend(theirs.iter().map(|(_, chain)| format!("range: {chain}")));
        for (block, chain) in ours.iter().filter(|(_, chain)| !chain.is_empty()) {
            let callee = function.block(*block).terminator().and_then(|it| it.callee_name());
            let callee = callee.map_or("", Name::as_str).trim_start_matches('\u{1}');
            if callee.starts_with("llvm.") {
                continue;
            }
            let fact = format!("{callee} in {chain}");
            let mut lines = theirs
                .iter()
                .filter(|it| it.1 == *chain)
                .flat_map(|it| &assembly.lines[it.0.clone()]);
            self.theirs.extend(lines.any(|line| line.contains(callee)).then(|| fact.clone()));
            self.ours.extend([fact, format!("range: {chain}")]);
        }
    }

    /// Under `-EHa`, what covers each store of a constant from 1000 up.
    fn stores(
        &mut self,
        function: &Function,
        assembly: &Assembly,
        ours: impl Fn(Option<usize>) -> String,
        theirs: &[Covered],
    ) {
        for (block, state) in States::of(function).unwrap_or_default().blocks {
            let stores = function.block(block).insts.iter().filter(|it| it.opcode == Opcode::Store);
            for value in stores.filter_map(|it| it.operand(0)) {
                let Value::Int(value @ 1000..) = value else { continue };
                let line =
                    assembly.lines.iter().position(|it| it.contains(&format!("movl\t${value},")));
                let Some(line) = line else { continue };
                let covered = theirs.iter().find(|it| it.0.contains(&line));
                self.ours.insert(format!("store {value}: {}", ours(state)));
                self.theirs.insert(format!("store {value}: {}", covered.map_or("", |it| &it.1)));
            }
        }
    }

    fn cxx(&mut self, function: &Function, assembly: &Assembly) {
        let fields = assembly.fields();
        let runs = |first: &str, length: usize| {
            Vec::from_iter(fields.windows(length).filter(|it| it[0].name == first))
        };
        let block =
            |label: &str| if label == "0" { String::new() } else { assembly.block_after(label) };
        let unwind_map = runs("ToState", 2).into_iter().filter(|it| it[1].name == "Action");
        let ours =
            |row: Vec<String>| format!("{} {}", row[1], row[2].strip_prefix("run %").unwrap_or(""));
        self.lists(
            "state",
            rows(function, "Unwind map").into_iter().map(ours).collect(),
            unwind_map.map(|it| format!("{} {}", it[0].value, block(&it[1].value))).collect(),
        );
        self.lists(
            "try",
            rows(function, "Try map").iter().map(|row| row[..3].join(" ")).collect(),
            runs("TryLow", 3)
                .iter()
                .map(|it| format!("{} {} {}", it[0].value, it[1].value, it[2].value))
                .collect(),
        );
        let handler = |it: &&[crate::assembly::Field]| {
            let ty =
                type_name(&Value::Global(Name::named(&it[1].value))).filter(|_| it[1].value != "0");
            let ty = ty.unwrap_or("...".into()).replace('"', "");
            format!(
                "{} {} {} {}",
                it[0].value,
                ty.trim_start_matches('@'),
                it[2].value != "0",
                block(&it[3].value)
            )
        };
        let ours =
            |row: Vec<String>| format!("{} {} {} {}", row[1], row[2], row[3] != "none", row[4]);
        let theirs = runs("Adjectives", 4).iter().map(handler).collect();
        self.lists(
            "handler",
            rows(function, "Handler map").into_iter().map(ours).collect(),
            theirs,
        );

        let changes = runs("IP", 2);
        let starts = Vec::from_iter(changes.iter().map(|it| assembly.line_of(&it[0].value)));
        let range =
            |index: usize| starts[index]..starts.get(index + 1).copied().unwrap_or(usize::MAX);
        let covered = Vec::from_iter(
            changes.iter().enumerate().map(|(at, it)| (range(at), it[1].value.clone())),
        );
        if !covered.is_empty() {
            self.stores(function, assembly, number, &covered);
        }
    }

    fn seh(&mut self, function: &Function, assembly: &Assembly) {
        let fields = assembly.fields();
        let scope =
            |[filter, handler]: [&crate::assembly::Field; 2]| match (&*filter.name, &*handler.name)
            {
                ("FinallyFunclet", _) => {
                    format!("__finally {}", assembly.block_after(&filter.value))
                }
                (_, "FinallyFunclet") => {
                    format!("__finally {}", assembly.block_after(&handler.value))
                }
                _ if filter.value.len() == 1 => {
                    format!("catch-all {}", assembly.block_after(&handler.value))
                }
                _ => format!(
                    "{} {}",
                    filter.value.trim_start_matches('_'),
                    assembly.block_after(&handler.value)
                ),
            };
        let table = rows(function, "Scope table");
        if Personality::of(function) == Some(Personality::X86Seh) {
            let theirs = fields.windows(3).filter(|it| it[0].name == "ToState");
            let theirs = theirs.map(|it| format!("{} {}", it[0].value, scope([&it[1], &it[2]])));
            let ours = table.iter().map(|row| row[1..].join(" ").replace("\\01", ""));
            return self.lists("state", ours.collect(), theirs.collect());
        }
        let entries = fields.windows(4).filter(|it| it[0].name == "LabelStart").map(|it| {
            (
                assembly.line_of(&it[0].value)..assembly.line_of(&it[1].value),
                scope([&it[2], &it[3]]),
            )
        });
        let theirs = chains(&Vec::from_iter(entries));
        let ours = table.iter().map(|row| (row[0].clone(), row[1..].join(" ").replace("\\01", "")));
        let ours = BTreeMap::from_iter(chains(&Vec::from_iter(ours)));
        let chain =
            |state| ours.get(&format!("state {}", number(state))).cloned().unwrap_or_default();
        let states = BTreeMap::from_iter(States::of(function).unwrap_or_default().invokes);
        let invokes = function.insts().filter(|(_, inst)| inst.funclet_bundle().is_none());
        let invokes =
            invokes.filter_map(|(block, inst)| Some((block, chain(*states.get(&inst.id)?))));
        self.ranges(function, assembly, &Vec::from_iter(invokes), &theirs);
        self.stores(function, assembly, chain, &theirs);
        if function.module().has_flag("eh-asynch") {
            // Blocks that cannot fault have no range, so only llc's ranges must be among ours.
            let faults = ours.values().map(|chain| format!("range: {chain}"));
            self.ours.extend(faults.filter(|it| self.theirs.contains(it)));
        }
    }

    fn clr(&mut self, function: &Function, assembly: &Assembly) {
        let fields = assembly.fields();
        let fields = fields.iter().skip_while(|it| it.value != "4294967295");
        let mut values = fields.skip(1).map(|it| it.value.split('-').next().unwrap_or_default());
        let mut count = |skipped| values.nth(skipped).and_then(|it| it.parse().ok()).unwrap_or(0);
        let funclets = count(0);
        let clauses = count(funclets + 1);
        let values = Vec::from_iter(values.take(6 * clauses));
        let entries = values.chunks(6).map(|it| {
            let range = assembly.line_of(it[1])..assembly.line_of(it[2]);
            (range, format!("{} {} {}", it[0], assembly.block_after(it[3]), it[5]))
        });
        // An outer clause's range spans several invokes, so each invoke's label is looked up.
        let entries = Vec::from_iter(entries);
        let starts = assembly.lines.iter().enumerate().filter(|(_, it)| it.contains("EH_LABEL"));
        let starts = Vec::from_iter(starts.map(|(line, _)| line));
        let covered = starts.chunks_exact(2).flat_map(|pair| {
            let around = entries.iter().filter(|it| it.0.contains(&pair[0]));
            around.map(|it| (pair[0]..pair[1], it.1.clone()))
        });
        let clause = |it: &clr::Clause| {
            let token = if let clr::ClauseKind::Catch { token } = it.kind { token } else { None };
            format!("{} {} {}", it.flags(), name(function, it.handler), token.unwrap_or(0))
        };
        let ours = clr::ranges(function).into_iter().flat_map(|range| {
            let chain = Vec::from_iter(range.clauses.iter().map(clause)).join(", ");
            range.blocks.into_iter().map(move |block| (block, chain.clone()))
        });
        self.ranges(function, assembly, &Vec::from_iter(ours), &chains(&Vec::from_iter(covered)));
    }

    fn itanium(&mut self, function: &Function, assembly: &Assembly) {
        let (lsda, lines) = (Lsda::of(function), &assembly.lines);
        let after = |line: &str, words: &str| Some(line.split_once(words)?.1.trim().to_owned());
        let sites = lines.windows(3).filter_map(|it| {
            let range = after(&it[0], "Call between ")?;
            let ((start, end), pad) = (range.split_once(" and ")?, after(&it[1], "jumps to ")?);
            let chain =
                format!("{} {}", assembly.block_around(&pad), after(&it[2], "On action: ")?);
            Some((assembly.line_of(start)..assembly.line_of(end), chain))
        });
        let ours = lsda.call_sites.iter().map(|site| {
            let action = site.action.map_or("cleanup".into(), |it| it.to_string());
            (site.block, format!("{} {action}", name(function, site.pad)))
        });
        self.ranges(function, assembly, &Vec::from_iter(ours), &Vec::from_iter(sites));
        let records = lines.windows(3).filter(|it| it[0].contains(">> Action Record")).map(|it| {
            let selector = after(&it[1], "TypeInfo ").unwrap_or("0".into());
            format!("{selector} {}", after(&it[2], "Continue to action ").unwrap_or("none".into()))
        });
        let ours =
            rows(function, "Actions").into_iter().map(|row| format!("{} {}", row[1], row[3]));
        self.lists("action", ours.collect(), records.collect());
        // On some targets the entry is on the line after its comment.
        let types = lines.windows(2).rev().filter(|it| it[0].contains("# TypeInfo "));
        let entries = types.map(|it| {
            if it[0].starts_with('\t') && it[0].contains("\t.") { &it[0] } else { &it[1] }
        });
        let theirs = entries.enumerate().map(|(index, line)| match lsda.types.get(index) {
            Some(Some(name)) if line.contains(name.as_str()) => name.as_str().to_owned(),
            _ => line.split_whitespace().nth(1).unwrap_or_default().to_owned(),
        });
        let ours = lsda.types.iter().map(|it| it.as_ref().map_or("0", Name::as_str).to_owned());
        self.lists("type", ours.collect(), theirs.collect());
    }

    /// The assembly has no table, but the Machine IR has one for catchpads.
    fn wasm(&mut self, function: &Function, file: &str) {
        let mut documents = file.split("\nname:").map(str::trim_start);
        let Some(text) =
            documents.find(|it| it.starts_with(&format!("{}\n", function.name().as_str())))
        else {
            return;
        };
        let block = |number: &str| {
            let (_, rest) =
                text.split_once(&format!("\n  bb.{}.", number.trim())).unwrap_or_default();
            rest.split([' ', ':']).next().unwrap_or_default()
        };
        let pairs = text.lines().skip_while(|it| !it.contains("wasmEHFuncInfo:")).skip(1);
        let pairs = pairs.map_while(|it| it.strip_prefix("    ")?.split_once(':'));
        self.theirs.extend(pairs.map(|(from, to)| format!("{} to {}", block(from), block(to))));
        let is_catchpad = |name: &str| {
            let pad = function.block_named(name).and_then(|it| function.block(it).pad());
            pad.is_some_and(|pad| pad.opcode == Opcode::CatchPad)
        };
        let ours = rows(function, "Unwind destinations").into_iter();
        let ours = ours.filter(|row| is_catchpad(&row[0]) && row[2] != "caller");
        self.ours.extend(ours.map(|row| format!("{} to {}", row[0], row[2])));
    }
}

/// The functions that were compared, by personality, and those that differ.
#[derive(Default)]
struct Tally {
    counts: BTreeMap<String, usize>,
    differing: Vec<String>,
    refused: Vec<String>,
}

impl Tally {
    /// The module's blocks must have names.
    fn compare(&mut self, title: &str, text: &str) {
        let module = Module::parse(text);
        let wasm = [
            "-wasm-enable-eh",
            "-exception-model=wasm",
            "-mattr=+exception-handling",
            "-stop-after=finalize-isel",
        ];
        let flags = if module.triple().starts_with("wasm") { &wasm[..] } else { &[] };
        let Ok(file) =
            llvm::run("prlimit", &[&["--cpu=20", "llc-22", "-O0"], flags].concat(), text)
        else {
            return self.refused.push(title.into());
        };
        for function in module.bodies() {
            let Some(personality) = Personality::of(&function) else { continue };
            let has_funclets = function.insts().any(|(_, inst)| inst.opcode.is_funclet_pad());
            let mut facts = Facts::default();
            match (personality, Assembly::of_function(&file, function.name().as_str())) {
                (Personality::Wasm, _) => facts.wasm(&function, &file),
                (_, None) => continue,
                (Personality::MsvcCxx, Some(assembly)) => facts.cxx(&function, &assembly),
                (Personality::CoreClr, Some(assembly)) => facts.clr(&function, &assembly),
                // llc makes a table even so, but no runtime could enter these pads.
                (Personality::Other, _) if has_funclets => continue,
                (Personality::Other, Some(assembly)) => facts.itanium(&function, &assembly),
                (_, Some(assembly)) => facts.seh(&function, &assembly),
            }
            *self.counts.entry(format!("{personality:?}")).or_default() +=
                usize::from(!facts.theirs.is_empty());
            if facts.ours != facts.theirs {
                let only =
                    |a: &BTreeSet<String>, b| Vec::from_iter(a.difference(b).take(4).cloned());
                let (ours, theirs) =
                    (only(&facts.ours, &facts.theirs), only(&facts.theirs, &facts.ours));
                println!(
                    "{title} @{}\n  only ours: {ours:?}\n  only llc's: {theirs:?}",
                    function.name()
                );
                self.differing.push(format!("{title} @{}", function.name().as_str()));
            }
        }
    }

    fn compile(&mut self, title: &str, source: &str, flags: &str) {
        let flags = format!("{flags} -w -fno-discard-value-names -S -emit-llvm -o- -");
        let text = llvm::run("clang-22", &Vec::from_iter(flags.split(' ')), source).expect("IR");
        // Passes leave some blocks without a name.
        let text = llvm::opt(&["-passes=instnamer"], &llvm::without_optnone(&text)).expect("IR");
        self.compare(title, &text);
    }

    fn finish(self, at_least: usize, differing: &[&str]) {
        println!("compared {:?}; llc refuses {:?}", self.counts, self.refused);
        known::assert_differences(self.differing, differing);
        assert!(self.counts.values().sum::<usize>() >= at_least);
    }
}

#[test]
#[ignore = "needs LLVM 22 and the shared files"]
fn the_corpus_has_llcs_tables() {
    let mut tally = Tally::default();
    for path in llvm::corpus("wineh") {
        let text = llvm::without_optnone(&llvm::read(&path));
        let module = Module::parse(&text);
        let triple = match module
            .bodies()
            .find_map(|it| Personality::of(&it).filter(|it| it.uses_funclets()))
        {
            Some(Personality::X86Seh) => "i686-pc-windows-msvc",
            Some(Personality::CoreClr) => "x86_64-pc-windows-coreclr",
            Some(Personality::Wasm) => "wasm32",
            Some(_) if module.triple().contains("windows-msvc") => module.triple(),
            Some(_) => "x86_64-pc-windows-msvc",
            None => "x86_64-linux-gnu",
        };
        let named = llvm::opt(&["-passes=instnamer", &format!("-mtriple={triple}")], &text);
        tally.compare(
            &path.file_name().unwrap_or_default().to_string_lossy(),
            &named.expect("valid IR"),
        );
    }
    // Its catchpads have no class token, for which llc prints whatever is in memory.
    tally.finish(150, &["inline-funclets.ll @test6_inlinee"]);
}

#[test]
#[ignore = "needs clang 22, LLVM 22 and the shared files"]
fn real_programs_have_llcs_tables_on_each_target() {
    let mut tally = Tally::default();
    let [server, seh] = ["server.cpp", "seh.c"]
        .map(|it| llvm::read(&llvm::shared(&format!("cases/programs/{it}"))));
    let windows = ["x86_64", "i686", "aarch64"].map(|it| format!("{it}-pc-windows-msvc"));
    let others =
        ["x86_64-linux-gnu", "aarch64-linux-gnu", "x86_64-w64-mingw32", "wasm32 -fwasm-exceptions"];
    for level in ["-O0", "-O2"] {
        for target in windows.iter().map(String::as_str).chain(others) {
            let flags = format!("--target={target} {level}");
            tally.compile(
                &format!("server.cpp {flags}"),
                &server,
                &format!("{flags} -xc++ -std=c++23"),
            );
            if target.ends_with("msvc") {
                tally.compile(
                    &format!("seh.c {flags}"),
                    &seh,
                    &format!("{flags} -xc -fms-extensions"),
                );
            }
        }
    }
    assert!(tally.refused.is_empty(), "{:?}", tally.refused);
    tally.finish(40, &[]);
}

#[test]
#[ignore = "needs clang 22 and LLVM 22"]
fn blocks_have_llcs_states_with_asynchronous_exceptions() {
    let mut tally = Tally::default();
    let touch = "volatile int *sink;\n#define TOUCH(n) *sink = n;\n";
    for level in ["-O0", "-O1"] {
        let flags =
            format!("--target=x86_64-pc-windows-msvc -fasync-exceptions -fms-extensions {level}");
        tally.compile(level, &format!("{touch}{}", programs::source(6)), &format!("{flags} -xc++"));
        tally.compile(level, include_str!("faults.c"), &format!("{flags} -xc"));
    }
    tally.finish(14, &[]);
}
