//! The result of a reduction as a lit test.

use std::path::Path;

use cfgscope_check::{self as check, Code, Severity};
use cfgscope_ir::Function;
use cfgscope_reduce::{
    Evidence, Expectation, LitTest, Symptom, Version, find, readable_versions, with_bundles,
};
use cfgscope_trace::Progress;

use super::asker::{Verifier, run_opt};
use super::{Error, Fault, Question, Reduced};
use crate::host::ToolError;

impl Reduced {
    /// `good_opt` is an `opt` without the fault, whose output is then the right result.
    pub(crate) fn lit_test(
        &self,
        good_opt: Option<&Path>,
        progress: &Progress,
    ) -> Result<String, Error> {
        let (module, evidence) = self.with_readable_names(progress)?;
        let (fault, expectation) = match &self.asker.question {
            Question::Finding(code) => (evidence.message, Expectation::Finding(*code)),
            Question::Test { program, arguments } => {
                let command =
                    std::iter::once(program.display().to_string()).chain(arguments.clone());
                (evidence.message, Expectation::Uninteresting(command.collect()))
            }
            Question::Pipeline(pipeline, fault) => {
                let lead = match fault {
                    Fault::Crash => "",
                    Fault::Output(Symptom::Finding(_)) => {
                        "The pipeline broke this IR. In its output: "
                    }
                    Fault::Output(Symptom::Behaviour) => "The pipeline changed what this IR does. ",
                };
                let case = Case { pipeline, fault: *fault, module: &module, evidence: &evidence };
                (
                    format!("{lead}{}", evidence.message),
                    self.expectation(&case, good_opt, progress)?,
                )
            }
        };
        Ok(LitTest { module, fault, expectation }.text()?)
    }

    /// The most readable spelling of the result for which the question still holds.
    fn with_readable_names(&self, progress: &Progress) -> Result<(Version, Evidence), ToolError> {
        let result = self.reduction.result();
        for version in readable_versions(&result) {
            if let Some(evidence) = self.asker.ask(&version, progress)? {
                return Ok((version, evidence));
            }
        }
        Ok((result, self.evidence.clone()))
    }

    fn expectation(
        &self,
        case: &Case<'_>,
        good_opt: Option<&Path>,
        progress: &Progress,
    ) -> Result<Expectation, Error> {
        let (Case { pipeline, fault, module, evidence }, tools) = (*case, &self.asker.tools);
        let passes = pipeline.trim_start_matches('-').trim_start_matches("passes=");
        let arguments = [vec![format!("-passes={passes}")], tools.opt_flags()?].concat();
        let wrong = match run_opt(tools, pipeline, Verifier::Off, module.text(), progress) {
            Err(ToolError::Failed { .. }) => None,
            output => Some(output?),
        };
        if let Some(program) = good_opt {
            let mut good = tools.clone();
            good.settings.opt = Some(program.into());
            let right = run_opt(&good, pipeline, Verifier::On, module.text(), progress)?;
            if let Fault::Output(symptom) = fault
                && symptom.first_seen(module, &right, progress).is_some()
            {
                let program = program.display();
                return Err(Error::Unfounded(format!("`{program}` has the fault too.")));
            }
            let source = "the output of an opt without the fault".into();
            return Ok(Expectation::Output { arguments, right, source, wrong });
        }
        let lacks_bundle = |it: &&Version| {
            let codes = [Code::MissingBundle, Code::IntrinsicWithoutBundle];
            codes.iter().any(|code| find(it, *code).is_some() && find(module, *code).is_none())
        };
        if let Some(right) = wrong.as_ref().filter(lacks_bundle).and_then(with_bundles) {
            let source =
                "the faulty output, with the \"funclet\" bundles that its calls lack".into();
            return Ok(Expectation::Output { arguments, right, source, wrong });
        }
        let wrong = wrong.and_then(|output| match &evidence.function {
            Some(name) => output.function(name),
            None => output.bodies().iter().find(|it| has_error(it)).cloned(),
        });
        Ok(Expectation::OtherOutput { arguments, wrong })
    }
}

/// A module on which a pipeline goes wrong.
#[derive(Clone, Copy)]
struct Case<'a> {
    pipeline: &'a str,
    fault: Fault,
    module: &'a Version,
    evidence: &'a Evidence,
}

fn has_error(function: &Function) -> bool {
    check::function(function).iter().any(|finding| finding.severity == Severity::Error)
}
