//! Running a function, and two versions of one.

mod against_llvm;
mod behaviour;
mod following;
mod mutations;
mod semantics;
