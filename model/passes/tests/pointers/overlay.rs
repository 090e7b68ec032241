//! The overlays and the trace.

use std::sync::Arc;

use cfgscope_annotations::{Annotations, Subject, Tone};
use cfgscope_ir::{Function, Module};
use cfgscope_passes::pointers::Mode;
use cfgscope_passes::{Options, Overlay, Pass};
use cfgscope_testing::llvm;
use cfgscope_testing::modules::{function, sample};
use cfgscope_trace::{Outcome, Progress, Trace};

use crate::with_body;

fn labels(annotations: &Annotations, tone: Tone) -> Vec<&str> {
    let marks = annotations.marks.iter().filter(|mark| mark.tone == tone);
    marks.filter_map(|mark| mark.label.as_deref()).collect()
}

fn casts(overlay: Overlay, function: &Function) -> Vec<String> {
    labels(&overlay.annotate(function, None), Tone::Note).into_iter().map(str::to_owned).collect()
}

/// The instructions that are highlighted when the argument at `position` is selected.
fn evidence(overlay: Overlay, function: &Function, position: usize) -> Vec<String> {
    let marks = overlay.annotate(function, Some(function.params()[position].id.into())).marks;
    let is_marked = |id| {
        marks.iter().any(|mark| mark.tone == Tone::Evidence && mark.subject == Subject::Value(id))
    };
    function
        .insts()
        .filter(|(_, inst)| is_marked(inst.id))
        .map(|(_, inst)| inst.opcode.word().to_owned())
        .collect()
}

pub(crate) fn trace(function: &Function, mode: Mode) -> Trace {
    let options = Options { pointer_mode: mode, ..Options::default() };
    Pass::Pointers.trace(function, &options, &Progress::default())
}

#[test]
fn labels_say_why_a_pointer_is_i8() {
    let annotations =
        Overlay::Pointers.annotate(&function(&sample("pointer-types.ll"), "total"), None);
    let expected = ["%struct.sample*", "i32**", "i8* (byte access)", "i8* (no evidence)"];
    assert_eq!(labels(&annotations, Tone::Info)[..4], expected);
    assert_eq!(labels(&annotations, Tone::Warning), ["i8* (conflict: i32 or float)"]);
    assert!(annotations.tables[0].rows.iter().any(|row| row.cells == ["@calls", "i32*", ""]));
}

#[test]
fn the_selection_shows_its_evidence() {
    let total = function(&sample("pointer-types.ll"), "total");
    assert_eq!(evidence(Overlay::Pointers, &total, 1), ["load", "load"]);
    assert_eq!(evidence(Overlay::Pointers, &total, 2), ["store", "load"]);
    assert_eq!(evidence(Overlay::Pointers, &total, 5), [""; 0]);
    assert_eq!(evidence(Overlay::PointerFlow, &total, 4), ["call"]);
    assert_eq!(evidence(Overlay::PointerFlow, &total, 5), ["phi", "load"]);
}

#[test]
fn the_modes_differ_where_flow_goes_further() {
    let annotations =
        Overlay::PointerDifferences.annotate(&function(&sample("pointer-types.ll"), "total"), None);
    assert_eq!(
        labels(&annotations, Tone::Changed),
        ["dxil i8*, flow double*", "dxil i8*, flow float*"]
    );
}

#[test]
fn uses_at_another_type_need_casts() {
    let total = function(&sample("pointer-types.ll"), "total");
    let bits = ["cast %bits to i32*", "cast %bits to float*"];
    assert_eq!(casts(Overlay::PointerFlow, &total), bits);
    assert_eq!(
        casts(Overlay::Pointers, &total),
        [bits[0], "cast %factor to double*", "cast %spare to float*", bits[1]]
    );

    let arms = with_body(
        "%a = alloca i32; %b = alloca half; %c = select i1 true, ptr %a, ptr %b; store i32 0, ptr %c",
    );
    for overlay in [Overlay::Pointers, Overlay::PointerFlow] {
        assert_eq!(casts(overlay, &function(&Module::parse(&arms), "f")), ["cast %b to i32*"]);
    }
}

#[test]
#[ignore = "needs CFGSCOPE_SHARED"]
fn the_reported_faults_are_marked() {
    let report = |name, body| {
        function(&Module::parse(&llvm::read(&llvm::shared("reports").join(name))), body)
    };
    for overlay in [Overlay::Pointers, Overlay::PointerFlow] {
        let nulls = casts(overlay, &report("dxil-null-two-pointee-types.ll", "caller"));
        assert_eq!(nulls, ["cast null to float*", "cast null to i64*"]);
        let array = casts(overlay, &report("dxil-bitcast-size-mismatch.ll", "put"));
        assert_eq!(array, ["cast @lanes to i32 addrspace(3)*"]);
    }
}

#[test]
fn a_snapshot_replaces_its_own_body() {
    let module = Module::parse(&format!(
        "@g = global i32 0\n{}",
        with_body("store i16 0, ptr @g; store i64 0, ptr %p")
    ));
    let original = function(&module, "f");
    let mut changed = original.clone();
    let insts = &mut changed.block_mut(original.entry().expect("an entry")).insts;
    insts.remove(0);
    Arc::make_mut(&mut insts[0]).operands[0].ty = cfgscope_ir::Type::Int(1);
    for (function, argument, global) in [
        (&changed, "i1*", ["@g", "i32*", ""]),
        (&original, "i64*", ["@g", "i8*", "conflict: i32 or i16"]),
        (&changed, "i1*", ["@g", "i32*", ""]),
    ] {
        let annotations = Overlay::Pointers.annotate(function, None);
        assert_eq!(labels(&annotations, Tone::Info), [argument]);
        assert!(annotations.tables[0].rows[1..].iter().all(|row| row.cells == global));
    }
}

#[test]
fn the_trace_decides_one_pointer_a_step_and_changes_nothing() {
    let total = function(&sample("pointer-types.ll"), "total");
    let titles = |trace: &Trace| {
        trace.steps().iter().map(|step| step.narration().title).collect::<Vec<_>>().join("; ")
    };
    let (dxil, flow) = (trace(&total, Mode::Dxil), trace(&total, Mode::Flow));
    assert_eq!(
        titles(&dxil),
        "Input; Type of @calls; Type of %item; Type of %0; Type of %counts; Conflict on %bits; Type of %tag; \
         No evidence for %factor; No evidence for %spare; Type of %weight; Type of %cond; \
         Signature of @scale; Signature of @total; 4 casts needed"
    );
    assert!(titles(&flow).contains("Type of %cond; Propagate to %spare; Propagate to %factor"));
    for (trace, overlay) in [(dxil, Overlay::Pointers), (flow, Overlay::PointerFlow)] {
        assert!(!trace.changes_ir() && *trace.outcome() == Outcome::Finished);
        let known = |index| labels(&trace.step(index).facts(), Tone::Info).len();
        assert!((1..=trace.last_index()).all(|index| known(index - 1) <= known(index)));
        assert_eq!(
            known(trace.last_index()),
            labels(&overlay.annotate(&total, None), Tone::Info).len()
        );
    }
}

#[test]
fn a_type_that_contains_itself_needs_casts_like_any_other() {
    let walk = with_body(
        "br label %l; l:; %n = phi ptr [%p, %0], [%next, %l]; %v = getelementptr i8, ptr %n, i64 8; \
         %next = load ptr, ptr %n; br i1 true, label %l, label %end; end:",
    );
    let walk = function(&Module::parse(&walk), "f");
    assert_eq!(casts(Overlay::PointerFlow, &walk), ["cast %n to i8*"]);
}
