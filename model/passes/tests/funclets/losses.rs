//! Demotion keeps every value, and its replay loses just those that `check` warns of.

use cfgscope_check::Code;
use cfgscope_interpreter::{Verdict, behaviour};
use cfgscope_ir::{Function, Module, print_module};
use cfgscope_passes::{Options, Pass, findings};
use cfgscope_testing::{eh, llvm};
use cfgscope_trace::Progress;

use crate::{StopPoint, bodies, errors};

fn result(function: &Function, options: &Options) -> Function {
    let output = Pass::Funclets.run(function, options, &Progress::default());
    output.expect("a valid function").unwrap_or_else(|| function.clone())
}

fn difference(before: &Function, after: &Function) -> Option<String> {
    match behaviour(before, after, 60, &Progress::default()) {
        Verdict::Differs(difference) => Some(difference.message),
        _ => None,
    }
}

fn is_warned(function: &Function) -> bool {
    findings(function).iter().any(|finding| finding.code == Code::LostPhiValue)
}

#[test]
fn each_value_that_the_replay_loses_is_kept_and_warned_of() {
    for function in bodies(include_str!("losses.ll")) {
        assert!(is_warned(&function), "{function}");
        for stop in [StopPoint::Demote, StopPoint::DemoteForWasm, StopPoint::Whole] {
            let (kept, lost) =
                (result(&function, &stop.options()), result(&function, &stop.as_llvm()));
            assert_eq!((errors(&kept), difference(&function, &kept)), (vec![], None), "{kept}");
            assert!(difference(&function, &lost).is_some(), "{lost}");
        }
    }
}

#[test]
fn demotion_never_changes_what_a_random_function_does() {
    let (mut mended, mut guarded) = (0, 0);
    for function in bodies(&eh::module(0..llvm::case_count(200))) {
        let cloned = result(&function, &StopPoint::Clone.options());
        for stop in [StopPoint::Demote, StopPoint::DemoteForWasm] {
            let kept = result(&function, &stop.options());
            if kept.to_string() != result(&function, &stop.as_llvm()).to_string() {
                assert_eq!(
                    (errors(&kept), difference(&cloned, &kept)),
                    (vec![], None),
                    "{function}"
                );
                mended += 1;
                guarded += usize::from(kept.to_string().contains(".wineh.held"));
            }
        }
    }
    assert!(mended > 20 && guarded > 2, "{mended} mended, {guarded} with a second slot");
}

#[test]
fn a_random_function_with_no_warning_does_the_same_after_the_replay() {
    let (mut warned, mut through_cloning) = (0, 0);
    for function in bodies(&eh::module(0..llvm::case_count(200))) {
        let [kept, lost] = [StopPoint::Whole.options(), StopPoint::Whole.as_llvm()]
            .map(|it| result(&function, &it));
        let is_mended = kept.to_string() != lost.to_string();
        if is_warned(&function) {
            assert!(is_mended, "{function}");
            warned += 1;
            let mut warnings = findings(&function).into_iter();
            through_cloning += usize::from(warnings.any(|it| it.message.contains("cloning adds")));
        } else if is_mended {
            assert_eq!(difference(&kept, &lost), None, "{function}");
        }
    }
    assert!(warned > 10 && through_cloning > 0, "{warned}, {through_cloning} through cloning");
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_what_keeps_the_values() {
    let random = eh::module(0..llvm::case_count(200));
    for module in [include_str!("losses.ll"), &random].map(Module::parse) {
        let outputs =
            module.bodies().map(|function| result(&function, &StopPoint::Demote.options()));
        assert_eq!(llvm::verify(&print_module(&module, &Vec::from_iter(outputs))), Ok(()));
    }
}
