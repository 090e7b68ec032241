//! What the tests of several crates share: LLVM's tools, inputs real and random, and known differences.

pub mod cfg;
pub mod eh;
pub mod functions;
pub mod graphs;
pub mod kernels;
pub mod known;
pub mod llvm;
pub mod modules;
pub mod traces;
pub mod workshop;
