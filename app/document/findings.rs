//! Findings in what the user has, and the pass in a log that brought each about.

use cfgscope_extract::Version;
use cfgscope_ir::Function;
use cfgscope_passes::Progress;
use cfgscope_passes::check::{self, Code, Finding, Severity};

use super::{Body, Document, FunctionId};

impl Body {
    /// The function's findings, less the errors that come of its being a fragment.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let mut findings = check::function(&self.function);
        if self.source.is_partial {
            findings.retain(|finding| {
                finding.severity != Severity::Error || finding.code == Code::Syntax
            });
        }
        findings
    }
}

/// What stays the same about a finding from pass to pass: its code and its block's name. Numbers do not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symptom {
    code: Code,
    block: String,
}

impl Symptom {
    pub(crate) fn of(finding: &Finding, function: &Function) -> Self {
        let block = finding.block.filter(|block| function.knows_block(*block));
        Self {
            code: finding.code,
            block: block.map_or("", |block| function.block(block).name.as_str()).into(),
        }
    }
}

impl Document {
    /// The first state in the function's [`Self::timeline`] that has the symptom, and its position there.
    pub(crate) fn first_appearance(
        &self,
        id: FunctionId,
        symptom: &Symptom,
        progress: &Progress,
    ) -> Option<(usize, Version)> {
        let versions =
            self.timeline(id).into_iter().enumerate().take_while(|_| !progress.is_cancelled());
        versions.inspect(|_| progress.advance()).find(|(_, version)| {
            self.version_body(version).is_some_and(|body| {
                body.findings()
                    .iter()
                    .any(|finding| Symptom::of(finding, &body.function) == *symptom)
            })
        })
    }
}
