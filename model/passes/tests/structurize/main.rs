//! The structurize pass, its analyses and its overlays.

mod against_llvm;
mod overlays;
mod pass;
mod printers;
mod snapshots;
mod story;
mod threads;

use std::sync::Arc;

use cfgscope_annotations::{Annotations, Mark, Subject};
use cfgscope_ir::{Block, BlockId, Function, Module, print_module};
use cfgscope_passes::structurize::is_structured;
use cfgscope_passes::{Options, Pass};
use cfgscope_testing::llvm;
use cfgscope_trace::{Outcome, Progress, Trace};

/// The last function of a module.
fn parse(text: &str) -> Function {
    Module::parse(text).bodies().last().expect("a function")
}

fn sample(name: &str) -> Function {
    parse(&llvm::read(&llvm::samples().join(name).with_extension("ll")))
}

/// The graph in layout order, as `a>b,c b>c c>`.
fn edges(function: &Function) -> String {
    let name = |block: &BlockId| function.block(*block).name.raw();
    let line = |it: &Arc<Block>| {
        format!("{}>{}", name(&it.id), Vec::from_iter(it.successors().iter().map(name)).join(","))
    };
    Vec::from_iter(function.blocks().map(line)).join(" ")
}

/// The kinds of the steps in one phase.
fn kinds(trace: &Trace, phase: &str) -> Vec<&'static str> {
    trace
        .steps()
        .iter()
        .filter(|step| step.phase().0 == phase)
        .map(|step| step.reason.kind())
        .collect()
}

/// Each mark that has a label, as `%block: label` or `%from>%to: label`.
fn labels(function: &Function, annotations: &Annotations) -> Vec<String> {
    let label = |mark: &Mark| {
        let mut subject = function.show_block(mark.subject.block(function)?);
        if let Subject::Edge(edge) = mark.subject {
            subject += &format!(">{}", function.show_block(function.target(edge)?));
        }
        Some(format!("{subject}: {}", mark.label.as_ref()?))
    };
    annotations.marks.iter().filter_map(label).collect()
}

fn trace_with(function: &Function, options: &Options) -> Trace {
    Pass::Structurize.trace(function, options, &Progress::default())
}

fn trace(function: &Function) -> Trace {
    trace_with(function, &Options::default())
}

/// A module after the pass. Each function must come out structured, unless it has an invoke, a
/// callbr or an indirectbr.
fn structurized_module(text: &str) -> String {
    let module = Module::parse(text);
    let structurized = |function: Function| {
        let trace = trace(&function);
        if against_llvm::has_odd_branch(&function) {
            assert!(matches!(trace.outcome(), Outcome::NotApplicable(_)) && !trace.changes_ir());
        } else {
            assert_eq!(trace.outcome(), &Outcome::Finished, "{function}");
            assert!(is_structured(trace.output()), "{function}\n{}", trace.output());
        }
        trace.output().clone()
    };
    print_module(&module, &Vec::from_iter(module.bodies().map(structurized)))
}

/// Random functions, with the return of every odd block turned into an endless loop.
fn with_endless_loops(text: &str) -> String {
    let mut block = 0;
    let lines = text.lines().map(|line| {
        if let Some(label) = line.strip_suffix(':') {
            block = label.trim_start_matches('b').parse().unwrap_or(0);
        }
        if block % 2 == 0 || !line.starts_with("  ret") || line == "  ret i32 0" {
            return format!("{line}\n");
        }
        format!(
            "  br label %spin{block}\nspin{block}:\n  br i1 undef, label %turn{block}, label %spin{block}\n\
             turn{block}:\n  br label %spin{block}\n"
        )
    });
    lines.collect()
}
