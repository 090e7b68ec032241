//! Findings about a module as a whole: ours, and the verdict of the user's `opt`.

use cfgscope_check::{self as check, Finding};
use cfgscope_trace::Progress;

use super::{Document, Error, Kind};
use crate::host::Tools;

impl Document {
    /// Findings outside the function bodies. One side of a patch, or a module that was put together
    /// from a log, may start like a whole module and still lack declarations.
    pub(crate) fn module_findings(&self) -> Vec<Finding> {
        let source = self.source();
        match self.kind() == Kind::Module && !source.is_partial && source.fit.is_none() {
            true => check::module(&source.module),
            false => check::abridged_module(&source.module),
        }
    }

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
