//! The user's `llvm-dis`, `clang`, `opt` and `llc`.
//!
//! Arguments come from the user's settings alone. A file's contents go to a tool as input, and never as arguments.

use cfgscope_trace::Progress;

use super::{Ending, Output, ToolError, Tools};

/// Up to this size, a module can be printed whole after every change.
const WHOLE_MODULE_BYTES: usize = 100_000;

/// About how large the log of a pipeline that fails may grow, for the sake of whole modules.
const FAILURE_LOG_BYTES: usize = 200_000_000;

/// What `opt` wrote as it ran a pipeline.
pub(crate) struct PipelineLog {
    pub(crate) log: String,
    /// The module, unless it crashed or a pass broke the IR.
    pub(crate) result: Result<String, Ending>,
}

/// What `llc` wrote as it ran.
pub(crate) struct LlcLog {
    pub(crate) log: String,
    /// How it ended, if it did not finish.
    pub(crate) failure: Option<String>,
    /// Such as "LLVM 22.1.8".
    pub(crate) version: String,
}

impl Tools {
    pub(crate) fn disassemble(
        &self,
        bitcode: &[u8],
        progress: &Progress,
    ) -> Result<String, ToolError> {
        let program = self.locate(&self.settings.llvm_dis, "llvm-dis", progress)?;
        Ok(self.run(&program, ["-", "-o", "-"], bitcode, progress)?.stdout)
    }

    /// The module after `opt -passes=PIPELINE OPTIONS`.
    pub(crate) fn optimize(
        &self,
        module: &str,
        pipeline: &str,
        options: &[&str],
        progress: &Progress,
    ) -> Result<String, ToolError> {
        Ok(self.run_opt(module, pipeline, &[&["-S"], options].concat(), progress)?.stdout)
    }

    /// The log of what each pass of a pipeline changes.
    pub(crate) fn log_pipeline(
        &self,
        module: &str,
        pipeline: &str,
        progress: &Progress,
    ) -> Result<PipelineLog, ToolError> {
        let flags = self.opt_flags()?;
        // The user's flags may ask for more of the module than is usual.
        let is_given = |option: &&str| flags.iter().any(|flag| flag == option);
        let run = |options: &[&str]| {
            let mut options = [&["-S", "-print-changed"], options].concat();
            options.retain(|option| !is_given(option));
            options.extend(flags.iter().map(String::as_str));
            match self.run_opt(module, pipeline, &options, progress) {
                Ok(Output { stdout, stderr }) => {
                    Ok(PipelineLog { log: stderr, result: Ok(stdout) })
                }
                Err(ToolError::Failed {
                    ending: ending @ (Ending::Status(_) | Ending::Crash(_)),
                    output,
                    ..
                }) if output.contains("*** IR Dump At Start") => {
                    Ok(PipelineLog { log: output, result: Err(ending) })
                }
                Err(error) => Err(error),
            }
        };
        let mut options = Vec::new();
        if module.len() <= WHOLE_MODULE_BYTES {
            // A loop pass then shows more than its loop, and the work of one that leaves no dump stands apart.
            options.extend(["-print-module-scope", "-print-before-changed", "-verify-each"]);
        }
        let first = run(&options)?;
        if first.result.is_ok() {
            return Ok(first);
        }
        if options.is_empty() {
            options.push("-verify-each");
            // The broken function may be one that the pass made, which only the wider scope shows.
            let dumps =
                first.log.matches(" ***\n").count() - first.log.matches(" no change ***\n").count();
            if dumps.saturating_mul(module.len()) <= FAILURE_LOG_BYTES {
                options.push("-print-module-scope");
            }
        }
        // Only this names the pass in every release.
        options.push("-debug-pass-manager=quiet");
        match run(&options) {
            second @ (Ok(PipelineLog { result: Err(_), .. }) | Err(ToolError::Cancelled)) => second,
            _ => Ok(first),
        }
    }

    /// The log of llc's passes. The assembly is thrown away.
    pub(crate) fn log_llc(&self, module: &str, progress: &Progress) -> Result<LlcLog, ToolError> {
        let program = self.locate(&self.settings.llc, "llc", progress)?;
        let mut arguments = super::tools::split_flags("llc", &self.settings.llc_flags)?;
        let chooses_dumps = |flag: &String| {
            let name = flag.trim_start_matches('-');
            ["print-after", "print-before", "print-changed"].iter().any(|it| name.starts_with(it))
        };
        if !arguments.iter().any(chooses_dumps) {
            // Under llc's pass manager, `-print-changed` leaves out the IR.
            arguments.push("-print-after-all".into());
        }
        let (log, failure) = match self.run(&program, arguments, module.as_bytes(), progress) {
            Ok(Output { stderr, .. }) => (stderr, None),
            Err(ToolError::Failed {
                ending: ending @ (Ending::Status(_) | Ending::Crash(_)),
                output,
                ..
            }) if output.contains("*** IR Dump ") => {
                let error = output.lines().rfind(|line| is_error_message(line));
                let quoted = error.map_or_else(String::new, |line| format!(", saying “{line}”"));
                (output, Some(format!("{ending}{quoted}")))
            }
            Err(error) => return Err(error),
        };
        let version = self.version(&program, progress)?;
        let version = format!("LLVM {}", version.as_deref().unwrap_or("of unknown version"));
        Ok(LlcLog { log, failure, version })
    }

    /// What the user wants beside a pipeline of their own.
    pub(crate) fn opt_flags(&self) -> Result<Vec<String>, ToolError> {
        super::tools::split_flags("opt", &self.settings.opt_flags)
    }

    /// Such as "LLVM 22.1.8".
    pub(crate) fn opt_version(&self, progress: &Progress) -> Result<String, ToolError> {
        let version = self.version(&self.locate(&self.settings.opt, "opt", progress)?, progress)?;
        Ok(format!("LLVM {}", version.as_deref().unwrap_or("of unknown version")))
    }

    fn run_opt(
        &self,
        module: &str,
        pipeline: &str,
        options: &[&str],
        progress: &Progress,
    ) -> Result<Output, ToolError> {
        let passes =
            format!("-passes={}", pipeline.trim_start_matches('-').trim_start_matches("passes="));
        let arguments = [passes.as_str()].into_iter().chain(options.iter().copied());
        self.run(
            &self.locate(&self.settings.opt, "opt", progress)?,
            arguments,
            without_optnone(module).as_bytes(),
            progress,
        )
    }
}

fn is_error_message(line: &str) -> bool {
    ["LLVM ERROR: ", "error: "].iter().any(|start| line.starts_with(start))
}

/// `opt` skips a function marked `optnone`. The `noinline` that must go with that mark can stand in for it.
pub(super) fn without_optnone(module: &str) -> String {
    let mut result = String::with_capacity(module.len());
    for line in module.split_inclusive('\n') {
        if !line.contains("optnone") {
            result += line;
            continue;
        }
        for (index, piece) in line.split_inclusive('"').enumerate() {
            for word in piece.split_inclusive(char::is_whitespace) {
                match word.strip_prefix("optnone") {
                    Some(space) if index % 2 == 0 && space.trim().is_empty() => {
                        result.extend(["noinline", space]);
                    }
                    _ => result += word,
                }
            }
        }
    }
    result
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_attribute_optnone_is_removed() {
        let module = "define void @optnone() optnone \"a optnone b\" {\n";
        assert_eq!(
            super::without_optnone(module),
            "define void @optnone() noinline \"a optnone b\" {\n"
        );
    }

    #[test]
    fn a_line_that_ends_in_optnone_keeps_its_end() {
        assert_eq!(super::without_optnone("; optnone\ndefine"), "; noinline\ndefine");
    }
}
