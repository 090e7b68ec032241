//! Findings in what the user has, and how to know one again in another dump of a log.

use cfgscope_check::{Code, Finding, Severity};
use cfgscope_ir::Function;

use super::Body;

impl Body {
    /// The function's findings, less the errors that come of its being a fragment.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let mut findings = cfgscope_passes::findings(&self.function);
        findings.retain(|finding| !(self.source.is_partial && is_usual_in_a_fragment(finding)));
        findings
    }
}

/// Whether the missing part of a function could explain an error. It cannot explain unreadable text.
pub(crate) fn is_usual_in_a_fragment(finding: &Finding) -> bool {
    finding.severity == Severity::Error && !matches!(finding.code, Code::Syntax | Code::TooDeep)
}

/// Whether a finding only says that a declaration is missing, as it is from every dump of a function.
pub(crate) fn is_usual_in_a_log(finding: &Finding) -> bool {
    use Code::{UndeclaredAttributes, UndeclaredGlobal, UndeclaredMetadata, UndeclaredType};
    let codes = [UndeclaredAttributes, UndeclaredGlobal, UndeclaredMetadata, UndeclaredType];
    finding.severity == Severity::Note && codes.contains(&finding.code)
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
