//! cfgscope shows what LLVM's control-flow passes do, step by step, in a window or on the command line.

mod cli;
mod document;
mod formats;
mod host;
#[cfg(test)]
#[path = "tests/layers.rs"]
mod layer_tests;
mod samples;
mod state;
mod ui;
mod view;
#[cfg(test)]
#[path = "tests/window/mod.rs"]
mod window_tests;

use std::process::ExitCode;
use std::sync::Arc;

/// Runs the subcommand that the arguments name, or else opens the window.
pub fn main() -> ExitCode {
    cli::main(|files| ui::run(Arc::new(host::Native), files)).into()
}
