//! cfgscope shows what LLVM's control-flow passes do, step by step, in a window or on the command line.

// What only the command line and the native host use is not marked piece by piece.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

#[cfg(not(target_family = "wasm"))]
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
#[cfg(target_family = "wasm")]
pub mod web;
#[cfg(test)]
#[path = "tests/window/mod.rs"]
mod window_tests;

use std::process::ExitCode;
use std::sync::Arc;

/// Runs the subcommand that the arguments name, or else opens the window.
#[cfg(not(target_family = "wasm"))]
pub fn main() -> ExitCode {
    cli::main(|files| ui::run(Arc::new(host::Native), files)).into()
}
