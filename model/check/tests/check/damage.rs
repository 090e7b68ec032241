//! What findings predict, against what the pass then does.

use cfgscope_annotations::{Subject, Tone};
use cfgscope_check::{self as check, Code};
use cfgscope_ir::{Module, Opcode};
use cfgscope_passes::{Options, Pass};
use cfgscope_testing::functions::first_function;
use cfgscope_testing::{eh, llvm};
use cfgscope_trace::Progress;

#[test]
fn a_vanishing_handler_is_ghosted() {
    let function = first_function(&llvm::read(&llvm::samples().join("vanishing-handler.ll")));
    let findings = check::function(&function);
    assert_eq!(findings[0].code, Code::MissingBundle);
    let marks = check::annotate(&findings).marks;
    let ghosts = marks.iter().filter_map(|mark| match (mark.tone, mark.subject) {
        (Tone::Ghost, Subject::Block(block)) => Some(function.show_block(block)),
        _ => None,
    });
    assert_eq!(ghosts.collect::<Vec<_>>(), ["%undo", "%leave"]);
}

#[test]
fn a_shared_block_leads_to_the_step_that_clones_it() {
    let function = first_function(&llvm::read(&llvm::samples().join("shared-unreachable.ll")));
    let finding = check::function(&function).into_iter().find(|it| it.code == Code::SharedBlock);
    let trace = Pass::Funclets.trace(&function, &Options::default(), &Progress::default());
    let step = check::damage_step(&finding.expect("a shared block"), &trace).expect("a step");
    let [before, after] = [step - 1, step].map(|step| trace.step(step).function.block_count());
    assert_eq!(after, before + 1);
}

#[test]
fn predicted_deletions_happen_in_the_pass() {
    let mut checked = 0;
    for function in Module::parse(&eh::module(0..200)).bodies() {
        let trace = Pass::Funclets.trace(&function, &Options::default(), &Progress::default());
        let deletions = [Code::MissingBundle, Code::WrongBundle, Code::RetInFunclet];
        for finding in check::function(&function).iter().filter(|it| deletions.contains(&it.code)) {
            let context = format!("@{}: {finding:?}", function.name());
            assert!(check::damage_step(finding, &trace).is_some(), "{context}");
            for ghost in finding.ghosts.iter().filter(|it| !matches!(it, Subject::Edge(_))) {
                assert_eq!(ghost.block(trace.output()), None, "{context}");
            }
            checked += 1;
        }
    }
    assert!(checked > 50, "{checked}");
}

#[test]
fn just_the_handlers_that_the_trace_deletes_have_a_finding() {
    let (mut warned, mut noted) = (0, 0);
    for function in Module::parse(&eh::module(0..llvm::case_count(400))).bodies() {
        let trace = Pass::Funclets.trace(&function, &Options::default(), &Progress::default());
        let findings = cfgscope_passes::findings(&function);
        let handlers = function
            .blocks()
            .filter(|it| it.pad().is_some_and(|pad| pad.opcode == Opcode::CatchPad));
        for handler in handlers.map(|block| block.id) {
            let finding = findings.iter().find(|it| {
                it.ghosts.contains(&handler.into())
                    || (it.code, it.block) == (Code::DeadHandler, Some(handler))
            });
            let context = format!("{} in {function}", function.show_block(handler));
            assert_eq!(finding.is_some(), !trace.output().contains(handler), "{context}");
            let Some(finding) = finding else { continue };
            assert!(check::damage_step(finding, &trace).is_some(), "{context}");
            warned += usize::from(finding.code == Code::HandlerInCleanup);
            noted += usize::from(finding.code == Code::DeadHandler);
        }
    }
    assert!(warned > 5 && noted > 20, "{warned}, {noted}");
}
