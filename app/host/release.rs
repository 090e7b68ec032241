//! Runs one of LLVM 22's passes under the name that the user's release has for it.

use cfgscope_ir::tokens;
use cfgscope_trace::Progress;

use super::llvm::without_optnone;
use super::{ToolError, Tools};

/// Until LLVM 18, only the legacy pass manager had funclet preparation.
const LEGACY_PASS: &str = "-winehprepare";

/// The user's `opt`.
pub(crate) struct Release<'a> {
    tools: &'a Tools,
    /// Such as "LLVM 22.1.8".
    pub(crate) name: String,
    /// One that does not say is taken for [`Self::FOLLOWED`].
    pub(crate) major: u32,
}

impl<'a> Release<'a> {
    /// The release whose passes ours follow.
    pub(crate) const FOLLOWED: u32 = 22;
    /// The first that has all of those passes, and takes `-passes=` for the structurizer's.
    pub(crate) const OLDEST: u32 = 14;

    pub(crate) fn of(tools: &'a Tools, progress: &Progress) -> Result<Self, ToolError> {
        let name = tools.opt_version(progress)?;
        let major = name.split([' ', '.']).find_map(|part| part.parse().ok());
        Ok(Self { tools, name, major: major.unwrap_or(Self::FOLLOWED) })
    }

    /// The argument that selects what LLVM 22 calls `pipeline`.
    pub(crate) fn passes(&self, pipeline: &str) -> String {
        match (self.major, pipeline) {
            (..=17, "win-eh-prepare") => LEGACY_PASS.to_owned(),
            (..=18, _) => format!("-passes={}", pipeline.replace("lower-switch", "lowerswitch")),
            _ => format!("-passes={pipeline}"),
        }
    }

    /// The module after `pipeline`.
    pub(crate) fn optimize(
        &self,
        module: &str,
        pipeline: &str,
        flags: &[&str],
        progress: &Progress,
    ) -> Result<String, ToolError> {
        let has_ptr = || tokens(module).any(|token| &module[token.range()] == "ptr");
        let opaque = (self.major == Self::OLDEST && has_ptr()).then_some("-opaque-pointers");
        let (passes, flags) =
            (self.passes(pipeline), Vec::from_iter(flags.iter().copied().chain(opaque)));
        if passes != LEGACY_PASS {
            return self.tools.optimize(module, &passes, &flags, progress);
        }
        let program = self.tools.locate(&self.tools.opt, "opt", progress)?;
        let arguments = [LEGACY_PASS, "-S"].into_iter().chain(flags);
        Ok(self
            .tools
            .run(&program, arguments, without_optnone(module).as_bytes(), progress)?
            .stdout)
    }
}
