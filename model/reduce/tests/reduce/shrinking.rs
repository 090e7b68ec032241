//! How small a result gets, and what a reduction keeps on the way.

use cfgscope_check::{self as check, Code};
use cfgscope_ir::{Module, Name, Opcode};
use cfgscope_reduce::{Symptom, Version, extract, find};
use cfgscope_testing::llvm;
use cfgscope_trace::{Outcome, Progress};

use crate::{SERVER, reduce, without_a_bundle};

fn has(code: Code) -> impl Fn(&Version) -> bool {
    move |version| find(version, code).is_some()
}

fn codes(version: &Version) -> Vec<Code> {
    version.bodies().iter().flat_map(check::function).map(|finding| finding.code).collect()
}

#[test]
fn a_dropped_bundle_in_a_nested_funclet_needs_five_instructions() {
    let result = reduce(&without_a_bundle(), has(Code::MissingBundle)).result();
    let text = result.text();
    assert_eq!(result.size().instructions, 5, "{text}");
    assert_eq!(codes(&result), [Code::MissingBundle], "{text}");
    // The call is the one that lost its bundle, and not one that the reduction broke.
    assert!(
        text.contains("call void @audit()\n") && text.contains("cleanuppad within none"),
        "{text}"
    );
    assert!(!text.contains(['#', '!', '$']) && !text.contains("%struct"), "{text}");
}

#[test]
fn an_error_is_kept_and_not_mended() {
    let broken = [
        (Code::NotDominated, SERVER.replace("ret i32 %result", "ret i32 %i.next"), 4),
        (Code::PhiMissingEntry, SERVER.replace(", [ -1, %4 ]", ""), 4),
        (
            Code::UndefinedLabel,
            SERVER.replace("%outer to label %latch", "%outer to label %lost"),
            5,
        ),
        (Code::UndefinedValue, SERVER.replace("nsw i32 %i,", "nsw i32 %j,"), 2),
    ];
    for (code, text, most) in broken {
        let result = reduce(&text, has(code)).result();
        assert_eq!(codes(&result), [code], "{}", result.text());
        assert!(result.size().instructions <= most, "{}", result.text());
    }
}

#[test]
fn code_is_taken_out_of_its_loop_and_its_handlers() {
    let calls_audit = |version: &Version| version.text().contains("call void @audit(");
    let result = reduce(SERVER, calls_audit).result();
    assert_eq!((result.size().instructions, result.size().blocks), (2, 1), "{}", result.text());
    assert!(!result.text().contains("personality"), "{}", result.text());
}

#[test]
fn something_that_nothing_uses_stays_if_the_question_needs_it() {
    let result = reduce(SERVER, |version| version.text().contains("%struct.Unused")).result();
    assert_eq!(result.text(), "%struct.Unused = type { i8 }\n");
}

#[test]
fn a_block_that_was_unreachable_stays_if_the_question_needs_it() {
    let text =
        SERVER.replace("\ndone:", "\nlost:\n  %self = add i32 %self, 1\n  br label %lost\n\ndone:");
    let result = reduce(&text, |version| version.text().contains("%self = add i32 %self")).result();
    assert_eq!(result.size().instructions, 3, "{}", result.text());
}

#[test]
fn a_miscompile_keeps_just_the_instruction_that_is_miscompiled() {
    let compiled = |version: &Version| Version::parse(&version.text().replace("= add", "= sub"));
    let (input, progress) = (Version::parse(SERVER), Progress::default());
    let (_, detector) =
        Symptom::Behaviour.first_seen(&input, &compiled(&input), &progress).expect("a difference");
    let miscompiles = |it: &Version| detector.between(it, &compiled(it), &progress).is_some();
    let result = reduce(SERVER, miscompiles).result();
    assert!(miscompiles(&result));
    assert!(result.size().instructions <= 2, "{}", result.text());
}

#[test]
fn cancelling_keeps_the_last_version_that_held() {
    let (progress, mut held) = (Progress::default(), Vec::new());
    let question = |version: &Version| {
        let holds = has(Code::MissingBundle)(version);
        held.extend(holds.then(|| version.text().to_owned()));
        if held.len() == 3 {
            progress.cancel();
        }
        Ok::<_, ()>(holds)
    };
    let input = Version::parse(&without_a_bundle());
    let reduction = cfgscope_reduce::reduce(input, None, question, &progress).expect("no error");
    assert!(reduction.is_cancelled());
    assert_eq!((held.len(), reduction.result().text()), (3, held[2].as_str()));
}

#[test]
fn the_trace_goes_from_the_input_to_the_result() {
    let reduction = reduce(&without_a_bundle(), has(Code::MissingBundle));
    let trace = reduction.trace(&Name::named("serve"), &Progress::default()).expect("a trace");
    assert_eq!((trace.input().block_count(), trace.output().block_count()), (12, 3));
    assert_eq!(trace.outcome(), &Outcome::Finished);
    let titles: Vec<_> = trace.steps().iter().map(|step| step.narration().title).collect();
    assert!(
        titles[0] == "Input" && titles.iter().any(|it| it == "Dissolve funclets"),
        "{titles:?}"
    );
    // What is left keeps its id, so it stands still in the picture.
    assert!(trace.output().block_ids().all(|id| trace.input().contains(id)));
}

#[test]
#[ignore = "needs opt-22 and the shared large modules"]
fn a_bundle_dropped_from_real_code_needs_at_most_six_instructions() {
    let module = Module::parse(&llvm::read(&llvm::shared("large/report-O2.ll.xz")));
    let has_funclets =
        module.definitions().filter(|it| it.outline().is_some_and(|it| it.funclets > 1));
    let mut count = 0;
    for global in has_funclets.take(llvm::case_count(8) as usize) {
        let alone = extract(&module, &global.name).version;
        let function = &alone.bodies()[0];
        let calls = function
            .insts()
            .filter(|(_, it)| it.opcode == Opcode::Call && it.funclet_bundle().is_some());
        let dropped = calls.filter_map(|(_, call)| {
            let start = function.value_span(call.id)?.range().start;
            let (before, rest) = alone.text().split_at(start);
            let (call, rest) = rest.split_once(" [ \"funclet\"")?;
            Some(format!("{before}{call}{}", rest.split_once(']')?.1))
        });
        let Some(text) = dropped.filter(|it| has(Code::MissingBundle)(&Version::parse(it))).last()
        else {
            continue;
        };
        let result = reduce(&text, has(Code::MissingBundle)).result();
        assert!(result.size().instructions <= 6, "{}", result.text());
        assert_eq!(llvm::verify(result.text()), Ok(()));
        count += 1;
    }
    assert!(count >= 4);
}
