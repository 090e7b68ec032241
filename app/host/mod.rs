//! The outside world: files, and the user's LLVM tools.

mod clang;
pub(crate) mod encoding;
pub(crate) mod file;
mod llvm;
mod process;
mod release;
pub(crate) mod stack;
mod verifier;
mod watch;

pub(crate) use clang::Language;
pub(crate) use llvm::Tools;
pub(crate) use process::ToolError;
pub(crate) use release::Release;
pub(crate) use watch::{Stamp, Watch};

/// With glibc's allocator, a quarter of a short run goes to page faults.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
