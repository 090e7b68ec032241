//! Which of the user's programs to run, and where.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use cfgscope_trace::Progress;
use serde::{Deserialize, Serialize};

use super::{Host, Installed, Invocation, Language, Output, ToolError, typed_path};

/// Which tools to run, and how.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename = "Tools")]
pub(crate) struct ToolSettings {
    /// With none, the tool is the one in `CFGSCOPE_OPT`, or else the one that is installed. Likewise the others.
    pub(crate) opt: Option<PathBuf>,
    pub(crate) clang: Option<PathBuf>,
    pub(crate) llvm_dis: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) llc: Option<PathBuf>,
    /// Flags that replace a language's defaults.
    pub(crate) clang_flags: BTreeMap<Language, String>,
    /// Flags that go with each pipeline.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) opt_flags: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) llc_flags: String,
    pub(crate) time_limit_seconds: u64,
}

impl Default for ToolSettings {
    fn default() -> Self {
        Self {
            opt: None,
            clang: None,
            llvm_dis: None,
            llc: None,
            clang_flags: BTreeMap::new(),
            opt_flags: String::new(),
            llc_flags: String::new(),
            time_limit_seconds: 60,
        }
    }
}

/// What work on a document has at hand: the host, and the user's choice of programs on it.
#[derive(Clone)]
pub(crate) struct Tools {
    pub(crate) host: Arc<dyn Host>,
    pub(crate) settings: ToolSettings,
}

/// The words of a setting, as a shell would part them. Nothing is expanded.
pub(super) fn split_flags(tool: &'static str, flags: &str) -> Result<Vec<String>, ToolError> {
    let words = if cfg!(windows) { split_keeping_backslashes(flags) } else { shlex::split(flags) };
    words.ok_or_else(|| ToolError::Flags { tool, flags: flags.into() })
}

/// On Windows a backslash is part of a path, not an escape. NUL, which no argument can hold, stands in for it.
fn split_keeping_backslashes(flags: &str) -> Option<Vec<String>> {
    let words = shlex::split(&flags.replace('\\', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

impl Tools {
    pub(super) fn version(
        &self,
        program: &Path,
        progress: &Progress,
    ) -> Result<Option<String>, ToolError> {
        let banner = self.run(program, ["--version"], &[], progress)?.stdout;
        Ok(banner
            .split_once(" version ")
            .and_then(|(_, rest)| rest.split_whitespace().next())
            .map(Into::into))
    }

    pub(super) fn locate(
        &self,
        setting: &Option<PathBuf>,
        name: &'static str,
        progress: &Progress,
    ) -> Result<PathBuf, ToolError> {
        if self.host.page().is_some() {
            return Err(ToolError::InPage(name));
        }
        let variable = format!("CFGSCOPE_{}", name.to_uppercase().replace('-', "_"));
        let chosen = setting.clone().or_else(|| self.host.variable(&variable).map(PathBuf::from));
        // cmd's `set` keeps the quotes around a value.
        let chosen = chosen.map(|path| path.to_str().map(typed_path).unwrap_or(path));
        if let Some(program) = chosen.filter(|path| !path.as_os_str().is_empty()) {
            return Ok(program);
        }
        let Installed { plain, versioned } =
            self.host.find_program(name).ok_or(ToolError::Missing(name))?;
        // The plain name is often a distribution's old default, which cannot read newer IR.
        let major =
            |program| self.version(program, progress).ok()??.split('.').next()?.parse::<u32>().ok();
        let newer = versioned
            .filter(|(newest, _)| plain.as_deref().is_none_or(|it| major(it) < Some(*newest)));
        newer.map(|(_, program)| program).or(plain).ok_or(ToolError::Missing(name))
    }

    pub(super) fn run(
        &self,
        program: &Path,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
        input: &[u8],
        progress: &Progress,
    ) -> Result<Output, ToolError> {
        let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
        let limit = Duration::from_secs(self.settings.time_limit_seconds);
        let delivery = super::program::Delivery::StandardInput;
        self.host
            .run(Invocation { program, arguments: &arguments, input, delivery, limit }, progress)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn windows_flags_keep_their_backslashes() {
        let words = super::split_keeping_backslashes(r#"-I"C:\My Code\" '-DEND="\n"' \\pc\a"#);
        assert_eq!(words.unwrap(), [r"-IC:\My Code\", r#"-DEND="\n""#, r"\\pc\a"]);
    }
}
