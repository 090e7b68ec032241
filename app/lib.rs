//! cfgscope shows what LLVM's control-flow passes do, step by step, in a window or on the command line.

mod cli;
mod document;
mod host;

use std::process::ExitCode;

/// Runs the subcommand that the arguments name, or else opens the window.
pub fn main() -> ExitCode {
    cli::main(|_files| Err("this build has no window".to_owned()))
}
