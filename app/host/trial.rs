//! Running a program on one module after another, as a reduction does.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use cfgscope_trace::Progress;

use super::program::Delivery;
use super::{Invocation, ToolError, Tools};

impl Tools {
    /// These tools with `opt` settled, as finding it can take a run of its own.
    pub(crate) fn with_opt_found(&self, progress: &Progress) -> Result<Self, ToolError> {
        let mut tools = self.clone();
        tools.settings.opt = Some(self.locate(&self.settings.opt, "opt", progress)?);
        Ok(tools)
    }

    /// Runs a test as llvm-reduce does: its last argument is a file with the module.
    pub(crate) fn run_test(
        &self,
        program: &Path,
        arguments: &[String],
        module: &str,
        progress: &Progress,
    ) -> Result<(), ToolError> {
        // A plain name would only be looked for on `PATH`.
        let here = self.host.is_file(program).then(|| self.host.absolute(program));
        let invocation = Invocation {
            program: here.as_deref().unwrap_or(program),
            arguments: &arguments.iter().map(OsString::from).collect::<Vec<_>>(),
            input: module.as_bytes(),
            delivery: Delivery::File,
            limit: Duration::from_secs(self.settings.time_limit_seconds),
        };
        self.host.run(invocation, progress).map(drop)
    }
}
