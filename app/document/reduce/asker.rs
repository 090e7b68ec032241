//! Asks a question of one version after another.

use cfgscope_check::Code;
use cfgscope_reduce::{Detector, Evidence, Symptom, Version, find};
use cfgscope_trace::Progress;

use super::crash::Crash;
use super::{Error, Fault, Question};
use crate::host::{ToolError, Tools};

/// A question, with what its answer for the input has taught.
pub(super) struct Asker {
    pub(super) question: Question,
    pub(super) tools: Tools,
    sign: Sign,
    /// Whether `opt` accepts the input, and has to accept whatever takes its place.
    verifies: bool,
}

/// How the fault is known again.
enum Sign {
    /// The question says it all.
    Plain,
    Crash(Crash),
    Output(Detector),
}

impl Asker {
    /// Fails unless the question holds for the input.
    pub(super) fn start(
        question: &Question,
        input: &Version,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<(Self, Evidence), Error> {
        let mut asker = Self {
            question: question.clone(),
            tools: tools.clone(),
            sign: Sign::Plain,
            verifies: false,
        };
        let evidence = match question {
            Question::Finding(code) => {
                find(input, *code).ok_or_else(|| no_finding("The input", *code))?
            }
            Question::Pipeline(pipeline, fault) => {
                asker.tools = tools.with_opt_found(progress)?;
                asker.start_pipeline(pipeline, *fault, input, progress)?
            }
            Question::Test { program, arguments } => {
                tools.run_test(program, arguments, input.text(), progress).map_err(|error| {
                    match error {
                        ToolError::Failed { .. } => Error::Unfounded(format!(
                            "The test must exit with status 0 for the input, but {error}"
                        )),
                        other => other.into(),
                    }
                })?;
                // The test needs no LLVM, but one that is there can keep the result valid.
                if let Ok(found) = tools.with_opt_found(progress) {
                    asker.verifies = matches!(found.verify(input.text(), progress), Ok(None));
                    asker.tools = found;
                }
                interesting()
            }
        };
        Ok((asker, evidence))
    }

    fn start_pipeline(
        &mut self,
        pipeline: &str,
        fault: Fault,
        input: &Version,
        progress: &Progress,
    ) -> Result<Evidence, Error> {
        // A misspelt pass would fail on anything, and so be reduced to nothing.
        run_opt(&self.tools, pipeline, fault.verifier(), "", progress)?;
        match self.tools.verify(input.text(), progress) {
            Ok(Some(objection)) => {
                let objection = objection.lines().next().unwrap_or_default();
                return Err(Error::Unfounded(format!(
                    "opt rejects the input, so the pipeline is not to blame: {objection:.300}"
                )));
            }
            // A run for behaviour verifies its input itself.
            verdict => {
                self.verifies = verdict.is_ok() && fault != Fault::Output(Symptom::Behaviour)
            }
        }
        let result = run_opt(&self.tools, pipeline, fault.verifier(), input.text(), progress);
        let (evidence, sign) = match (fault, result) {
            (Fault::Crash, Err(ToolError::Failed { ending, output, .. })) => {
                let crash = Crash::of(&ending, &output);
                (Evidence { function: None, message: crash.describe(&output) }, Sign::Crash(crash))
            }
            (_, Err(error)) => return Err(error.into()),
            (Fault::Crash, Ok(_)) => {
                return Err(Error::Unfounded(
                    "opt does not crash on the input. To reduce for a fault in its output, ask for a finding or for behaviour."
                        .into(),
                ));
            }
            (Fault::Output(symptom), Ok(output)) => {
                let seen = symptom.first_seen(input, &output, progress);
                let (evidence, detector) = seen.ok_or_else(|| unseen(symptom, input))?;
                (evidence, Sign::Output(detector))
            }
        };
        self.sign = sign;
        Ok(evidence)
    }

    /// How the question holds, if it does. After cancelling, it never does.
    pub(super) fn ask(
        &self,
        version: &Version,
        progress: &Progress,
    ) -> Result<Option<Evidence>, ToolError> {
        let answer = self.answer(version, progress).and_then(|answer| {
            let must_verify = answer.is_some() && self.verifies;
            let objection =
                must_verify.then(|| self.tools.verify(version.text(), progress)).transpose()?;
            Ok(answer.filter(|_| objection.flatten().is_none()))
        });
        match answer {
            Err(ToolError::Failed { .. } | ToolError::Cancelled) => Ok(None),
            other => other,
        }
    }

    fn answer(
        &self,
        version: &Version,
        progress: &Progress,
    ) -> Result<Option<Evidence>, ToolError> {
        match &self.question {
            Question::Finding(code) => Ok(find(version, *code)),
            Question::Test { program, arguments } => {
                self.tools.run_test(program, arguments, version.text(), progress)?;
                Ok(Some(interesting()))
            }
            Question::Pipeline(pipeline, fault) => {
                match (
                    &self.sign,
                    run_opt(&self.tools, pipeline, fault.verifier(), version.text(), progress),
                ) {
                    (Sign::Crash(crash), Err(ToolError::Failed { ending, output, .. })) => {
                        let evidence =
                            Evidence { function: None, message: crash.describe(&output) };
                        Ok((Crash::of(&ending, &output) == *crash).then_some(evidence))
                    }
                    (Sign::Output(detector), Ok(output)) => {
                        Ok(detector.between(version, &output, progress))
                    }
                    (_, result) => result.map(|_| None),
                }
            }
        }
    }
}

/// Whether `opt` fails on IR that is broken, or prints it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verifier {
    On,
    Off,
}

impl Fault {
    fn verifier(self) -> Verifier {
        if let Self::Output(Symptom::Finding(_)) = self { Verifier::Off } else { Verifier::On }
    }
}

/// The module after the pipeline.
pub(super) fn run_opt(
    tools: &Tools,
    pipeline: &str,
    verifier: Verifier,
    module: &str,
    progress: &Progress,
) -> Result<Version, ToolError> {
    let flags = tools.opt_flags()?;
    // Naming the frames of a crash takes seconds.
    let mut own = vec!["-disable-symbolication"];
    own.extend((verifier == Verifier::Off).then_some("-disable-verify"));
    own.retain(|option| !flags.iter().any(|flag| flag == option));
    let options: Vec<_> = flags.iter().map(String::as_str).chain(own).collect();
    Ok(Version::parse(&tools.optimize(module, pipeline, &options, progress)?))
}

fn interesting() -> Evidence {
    Evidence { function: None, message: "The test finds this module interesting.".into() }
}

fn no_finding(whose: &str, code: Code) -> Error {
    Error::Unfounded(format!("{whose} has no `{}` finding.", code.name()))
}

fn unseen(symptom: Symptom, input: &Version) -> Error {
    match symptom {
        Symptom::Finding(code) if find(input, code).is_some() => Error::Unfounded(format!(
            "The input has a `{}` finding already, so the pipeline is not to blame.",
            code.name()
        )),
        Symptom::Finding(code) => no_finding("The pipeline's output", code),
        Symptom::Behaviour => Error::Unfounded(
            "No run was found on which the pipeline's output differs from the input.".into(),
        ),
    }
}
