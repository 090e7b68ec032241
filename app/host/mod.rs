//! The outside world: files, and the user's LLVM tools.

pub(crate) mod file;
mod llvm;
mod process;
mod watch;

pub(crate) use llvm::{Language, Tools};
pub(crate) use process::ToolError;
pub(crate) use watch::Watch;
