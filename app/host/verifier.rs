//! The verdict of the verifier in the user's `opt`.

use cfgscope_trace::Progress;

use super::{Ending, ToolError, Tools};

impl Tools {
    /// What `opt` has against a module, if anything. It gets the text unchanged.
    pub(crate) fn verify(
        &self,
        module: &str,
        progress: &Progress,
    ) -> Result<Option<String>, ToolError> {
        let program = self.locate(&self.settings.opt, "opt", progress)?;
        match self.run(&program, ["-passes=verify", "-disable-output"], module.as_bytes(), progress)
        {
            Ok(_) => Ok(None),
            Err(ToolError::Failed { ending: Ending::Status(1), output, .. })
                if output.contains("error") =>
            {
                Ok(Some(output))
            }
            // A module with debug information is verified as it is read, and `opt` then aborts.
            Err(ToolError::Failed { output, .. }) if output.contains(ABORT) => {
                Ok(output.split(ABORT).next().map(str::to_owned))
            }
            Err(error) => Err(error),
        }
    }
}

const ABORT: &str = "LLVM ERROR: Broken module";
