//! Compiling a source file with the user's `clang`.

use std::ffi::OsString;
use std::path::Path;

use cfgscope_trace::Progress;
use serde::{Deserialize, Serialize};

use super::{ToolError, ToolSettings, Tools};

/// A language that clang compiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Language {
    C,
    Cpp,
    Cuda,
    Hip,
    OpenCl,
}

impl Language {
    pub(crate) const ALL: [Self; 5] = [Self::C, Self::Cpp, Self::Cuda, Self::Hip, Self::OpenCl];

    pub(crate) fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        match extension.to_ascii_lowercase().as_str() {
            "c" if extension == "C" => Some(Self::Cpp),
            "c" => Some(Self::C),
            "cpp" | "cc" | "cxx" | "c++" => Some(Self::Cpp),
            "cu" => Some(Self::Cuda),
            "hip" => Some(Self::Hip),
            "cl" => Some(Self::OpenCl),
            _ => None,
        }
    }

    /// Whether one source holds code for a host as well as for a device.
    pub(crate) fn has_host_side(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip)
    }

    /// The GPU languages are not optimised, which would inline away their blocks and the chains between symbols.
    fn default_flags(self) -> &'static str {
        match self {
            Self::C => "-x c -O1 -fblocks",
            Self::Cpp => "-x c++ -O1 --target=x86_64-pc-windows-msvc",
            Self::Cuda => {
                "-x cuda -O0 --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_70 --cuda-feature=+ptx63"
            }
            Self::Hip => "-x hip -O0 --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx900",
            Self::OpenCl => "-x cl -O0 -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -nogpulib",
        }
    }
}

impl ToolSettings {
    /// The flags that clang gets for a language.
    pub(crate) fn flags(&self, language: Language) -> &str {
        self.clang_flags.get(&language).map_or(language.default_flags(), String::as_str)
    }
}

impl Tools {
    pub(crate) fn compile(
        &self,
        source: &Path,
        language: Language,
        progress: &Progress,
    ) -> Result<String, ToolError> {
        self.run_clang(source, language, &[], progress)
    }

    /// For a language that [has one](Language::has_host_side). Of the flags that choose a side, the last counts.
    pub(crate) fn compile_host_side(
        &self,
        source: &Path,
        language: Language,
        progress: &Progress,
    ) -> Result<String, ToolError> {
        let host_only = "--cuda-host-only";
        self.run_clang(source, language, &[host_only], progress).or_else(|error| {
            // With no SDK, nothing declares the function that HIP's present way to launch a kernel calls.
            if language == Language::Hip && error.to_string().contains("hipLaunchKernel") {
                self.run_clang(source, language, &[host_only, "-fno-hip-new-launch-api"], progress)
            } else {
                Err(error)
            }
        })
    }

    fn run_clang(
        &self,
        source: &Path,
        language: Language,
        last_flags: &[&str],
        progress: &Progress,
    ) -> Result<String, ToolError> {
        let program = self.locate(&self.settings.clang, "clang", progress)?;
        let flags = super::tools::split_flags("clang", self.settings.flags(language))?;
        let mut arguments = Vec::from(
            ["-S", "-emit-llvm", "-fno-discard-value-names", "-o", "-"].map(OsString::from),
        );
        // The current folder stays out of the line tables, which saved views carry to others.
        arguments.extend(["-gline-tables-only", "-fdebug-compilation-dir=."].map(OsString::from));
        arguments.extend(flags.into_iter().map(OsString::from));
        arguments.extend(last_flags.iter().map(OsString::from));
        // Behind `./`, a name that starts with `-` or `@` is not taken for an option.
        arguments.push(Path::new(".").join(source).into());
        Ok(self.run(&program, arguments, &[], progress)?.stdout)
    }
}
