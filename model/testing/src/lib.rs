//! What the tests of several crates share: LLVM's tools, and generators of random functions.

pub mod cfg;
pub mod eh;
pub mod functions;
pub mod llvm;
pub mod modules;
