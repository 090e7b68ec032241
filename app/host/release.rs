//! Which release the user's `opt` is, and what that needs to be told.

use cfgscope_ir::tokens;
use cfgscope_passes::{OptCommand, OptPasses};
use cfgscope_trace::Progress;

use super::llvm::without_optnone;
use super::{ToolError, Tools};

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

    /// The module after the command.
    pub(crate) fn optimize(
        &self,
        module: &str,
        OptCommand { passes, flags }: &OptCommand,
        progress: &Progress,
    ) -> Result<String, ToolError> {
        let has_ptr = || tokens(module).any(|token| &module[token.range()] == "ptr");
        let opaque = (self.major == Self::OLDEST && has_ptr()).then_some("-opaque-pointers");
        let flags = Vec::from_iter(flags.iter().copied().chain(opaque));
        let OptPasses::Legacy(pass) = *passes else {
            return self.tools.optimize(module, &passes.to_string(), &flags, progress);
        };
        let program = self.tools.locate(&self.tools.settings.opt, "opt", progress)?;
        let arguments = [pass, "-S"].into_iter().chain(flags);
        Ok(self
            .tools
            .run(&program, arguments, without_optnone(module).as_bytes(), progress)?
            .stdout)
    }
}
