//! State numbers, against the tables that `llc-22` prints.

use std::collections::{BTreeMap, BTreeSet};

use cfgscope_analysis::Personality;
use cfgscope_analysis::states::States;
use cfgscope_ir::{Function, Module};
use cfgscope_testing::functions::first_function;
use cfgscope_testing::{eh, llvm};
use cfgscope_trace::Reason;
use cfgscope_unwind::numbering;
use cfgscope_unwind::tables::{annotate, number};

const NESTED: &str = "
define void @f() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @g() to label %done unwind label %tidy
tidy:
  %t = cleanuppad within none []
  cleanupret from %t unwind label %outer
outer:
  %o = catchswitch within none [label %handler] unwind to caller
handler:
  %h = catchpad within %o [ptr null, i32 64, ptr null]
  invoke void @g() [ \"funclet\"(token %h) ] to label %leave unwind label %inner
inner:
  %i = catchswitch within %h [label %again] unwind to caller
again:
  %a = catchpad within %i [ptr null, i32 64, ptr null]
  catchret from %a to label %leave
leave:
  catchret from %h to label %done
done:
  ret void
}";

fn cells(text: &str) -> Vec<String> {
    let tables = annotate(&first_function(text)).tables;
    tables.iter().flat_map(|table| &table.rows).map(|row| row.cells.join(" | ")).collect()
}

#[test]
fn the_overlay_shows_both_maps_and_labels_each_pad_and_invoke() {
    let unwind_map = [
        "0 | -1 | try of %outer",
        "1 | 0 | run %tidy",
        "2 | -1 | handlers of %outer",
        "3 | 2 | try of %inner",
        "4 | 2 | handlers of %inner",
    ];
    let (outer, inner) = ("0 | 1 | 4 | %handler", "3 | 3 | 4 | %again");
    assert_eq!(cells(NESTED)[..7], [&unwind_map[..], &[outer, inner]].concat());
    assert_eq!(
        cells(&format!("target triple = \"i686-pc-windows-msvc\"{NESTED}"))[5..7],
        [inner, outer]
    );
    let marks = annotate(&first_function(NESTED)).marks;
    let labels: Vec<_> = marks.into_iter().filter_map(|mark| mark.label).collect();
    assert_eq!(labels, [0, 1, 2, 3, 4, 1, 3].map(|state| format!("state {state}")));
}

#[test]
fn the_overlay_says_why_there_are_no_states() {
    assert!(cells("define void @f() { ret void }")[0].contains("no personality"));
    let itanium = "define void @f() personality ptr @__gxx_personality_v0 { ret void }";
    assert!(cells(itanium)[0].contains("no pads"));
    assert!(
        cells(&format!("declare void @g() nounwind {NESTED}"))[0]
            .starts_with("Preparation leaves no pad")
    );
}

#[test]
fn numbering_explains_each_state_and_ends_with_the_tables() {
    let function = first_function(NESTED);
    let steps = numbering::steps(&function);
    let told = Vec::from_iter(steps.iter().map(|step| step.narrate(&function)));
    let titles = Vec::from_iter(told.iter().map(|it| it.title.as_str()));
    assert_eq!(titles[..3], ["State 0: try", "State 1: cleanup", "State 2: handlers"]);
    assert!(told[1].text.ends_with("goes on to %outer, so its ToState is 0."));
    assert!(told[3].text.ends_with("lies in a handler of %outer, so its ToState is 2."));
    let facts = Vec::from_iter(steps.iter().map(|step| step.facts(&function)));
    assert_eq!(facts[1].tables[0].rows.len(), 2);
    assert_eq!(facts.last(), Some(&annotate(&function)));
}

/// The values in each table of an assembly file, by the table's label.
fn tables(assembly: &str) -> BTreeMap<&str, Vec<(&str, &str)>> {
    let (mut tables, mut label) = (BTreeMap::<_, Vec<_>>::new(), "");
    for line in assembly.lines() {
        if let Some(name) = line.strip_suffix(':') {
            label = name.trim_matches('"');
        } else if let Some((value, field)) =
            line.strip_prefix("\t.long\t").and_then(|it| it.rsplit_once(" # "))
        {
            tables.entry(label).or_default().push((field, value.trim()));
        }
    }
    tables
}

/// Each direct call in an assembly file, with the state that its `$ip2state$` table gives it.
fn calls<'a>(
    assembly: &'a str,
    tables: &BTreeMap<&str, Vec<(&str, &'a str)>>,
) -> BTreeSet<(&'a str, &'a str, &'a str)> {
    let mut changes = BTreeMap::new();
    for (label, rows) in tables {
        let Some(function) = label.strip_prefix("$ip2state$") else { continue };
        let function = &assembly[assembly.find(function).expect("the name")..][..function.len()];
        for [(_, address), (_, state)] in rows.as_chunks().0.iter().filter(|[it, _]| it.0 == "IP") {
            let (address, _) = address.rsplit_once("@IMGREL").expect("an address");
            changes.insert(address, (function, *state));
        }
    }
    let (mut calls, mut current) = (BTreeSet::new(), ("", ""));
    for line in assembly.lines() {
        if let Some(callee) = line.strip_prefix("\tcallq\t") {
            calls.insert((current.0, callee.trim_matches('"'), current.1));
        } else if let Some(change) = line.split_once(':').and_then(|(label, _)| changes.get(label))
        {
            current = *change;
        }
    }
    calls
}

/// On a few random functions, llc lays a handler's blocks out in a cleanup, whose calls get no state.
fn has_invoke_in_cleanup(assembly: &str) -> bool {
    let mut funclets = assembly.split(".seh_proc ");
    funclets.any(|funclet| funclet.starts_with("\"?dtor") && funclet.contains("EH_LABEL"))
}

/// Compares each C++ function of a module, and gives their number and the differences.
/// LLVM itself crashes or never ends on a few random functions, which then do not count.
fn compare(text: &str) -> (usize, Vec<String>) {
    let module = Module::parse(text);
    let is_cxx = |function: &Function| Personality::of(function) == Some(Personality::MsvcCxx);
    let functions: Vec<_> = module.bodies().filter(is_cxx).collect();
    if functions.is_empty() {
        return (0, Vec::new());
    }
    let limit = format!("--cpu={}", 1 + text.len() / 50_000);
    let Ok(assembly) = llvm::run("prlimit", &[&limit, "llc-22", "-O0"], text) else {
        return (0, Vec::new());
    };
    let tables = tables(&assembly);
    let calls = calls(&assembly, &tables);
    let mut differences = Vec::new();
    for function in &functions {
        let (name, states) = (function.name().as_str(), States::of(function).expect("states"));
        let column = |table: &str, field: &str| -> Vec<&str> {
            let rows = tables.get(&*format!("${table}${name}")).into_iter().flatten();
            rows.filter(|row| row.0 == field).map(|row| row.1).collect()
        };
        let theirs = [
            column("stateUnwindMap", "ToState"),
            column("tryMap", "TryLow"),
            column("tryMap", "TryHigh"),
            column("tryMap", "CatchHigh"),
        ];
        let ours: [Vec<String>; 4] = [
            states.unwind_map.iter().map(|entry| number(entry.parent)).collect(),
            states.try_map.iter().map(|entry| entry.try_low.to_string()).collect(),
            states.try_map.iter().map(|entry| entry.try_high.to_string()).collect(),
            states.try_map.iter().map(|entry| entry.catch_high.to_string()).collect(),
        ];
        if ours != theirs {
            differences.push(format!("@{name}: {ours:?}, but llc-22 has {theirs:?}"));
        } else if !calls.is_empty() && !has_invoke_in_cleanup(&assembly) {
            let callees: BTreeMap<_, _> =
                function.insts().map(|(_, it)| (it.id, it.callee_name())).collect();
            let direct = states
                .invokes
                .iter()
                .filter_map(|(id, state)| Some((callees[id]?.as_str(), number(*state))));
            let wrong = direct.filter(|(callee, state)| !calls.contains(&(name, callee, state)));
            differences.extend(wrong.map(|call| format!("@{name}: llc-22 has no call {call:?}")));
        }
    }
    (functions.len(), differences)
}

fn assert_same_states(texts: impl IntoIterator<Item = String>, at_least: usize) {
    let (counts, differences): (Vec<_>, Vec<_>) =
        texts.into_iter().map(|text| compare(&text)).unzip();
    let (count, differences) = (counts.iter().sum::<usize>(), differences.concat());
    println!("{count} functions, {} differences", differences.len());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(count >= at_least);
}

#[test]
#[ignore = "needs llc-22"]
fn samples_have_llvms_states() {
    let texts = llvm::ll_files(&llvm::samples()).into_iter().map(|path| llvm::read(&path));
    assert_same_states(texts, 5);
}

#[test]
#[ignore = "needs llc-22 and the shared files"]
fn a_large_program_has_llvms_states() {
    assert_same_states([llvm::read(&llvm::shared("large/report-O2.ll.xz"))], 50);
}

fn with_opaque_condition(line: &str) -> String {
    match (line.split_once(", label"), line.trim_start()) {
        (Some((_, rest)), inst) if inst.starts_with("br i1") => {
            format!("  br i1 %c, label{rest}\n")
        }
        (Some((_, rest)), inst) if inst.starts_with("switch") => {
            format!("  switch i32 %x, label{rest}\n")
        }
        _ => format!("{line}\n"),
    }
}

#[test]
#[ignore = "needs llc-22"]
fn random_functions_have_llvms_states() {
    let module = |seed: u64| {
        let machine = if seed.is_multiple_of(3) { "i686" } else { "x86_64" };
        let text = format!("target triple = \"{machine}-pc-windows-msvc\"\n{}", eh::module([seed]));
        // LLVM's simplifier, which is not modelled, must find no branch to decide.
        text.lines().map(with_opaque_condition).collect()
    };
    assert_same_states((0..llvm::case_count(300)).map(module), 90);
}
