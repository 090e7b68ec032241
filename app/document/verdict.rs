//! Findings about a module as a whole: ours, and the verdict of the user's `opt`.

use cfgscope_passes::Progress;
use cfgscope_passes::check::{self, Code, Finding};

use super::{Document, Error, Kind, Source};
use crate::host::Tools;

impl Source {
    /// Findings outside the function bodies. A patch, or a module that was put together from a
    /// log, may start like a whole module and still lack declarations.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let mut findings = check::module(&self.module);
        if self.is_partial || self.fit.is_some() {
            findings
                .retain(|it| !matches!(it.code, Code::UndeclaredGlobal | Code::UndeclaredMetadata));
        }
        findings
    }
}

impl Document {
    pub(crate) fn llvm_verdict(
        &self,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Finding, Error> {
        if self.kind() == Kind::Log {
            let advice = "is a pass log, and opt verifies one module. Choose one with --dump";
            return Err(Error::Absent(format!("{} {advice}", self.name)));
        }
        let (module, failed) = (&self.source().module, |cause| self.tool_failed(cause));
        let version = tools.opt_version(progress).map_err(failed)?;
        let complaint = tools.verify(module.source(), progress).map_err(failed)?;
        Ok(check::verdict(module, &version, complaint.as_deref()))
    }
}
