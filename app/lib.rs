//! cfgscope shows what LLVM's control-flow passes do, step by step, in a window or on the command line.

mod cli;
mod document;
mod formats;
mod host;
mod samples;
mod state;
mod ui;
mod view;
#[cfg(test)]
#[path = "tests/window/mod.rs"]
mod window_tests;

use std::process::ExitCode;

/// Runs the subcommand that the arguments name, or else opens the window.
pub fn main() -> ExitCode {
    cli::main(ui::run)
}
