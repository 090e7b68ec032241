//! Running a function, and two versions of one.

mod against_llvm;
mod barriers;
mod behaviour;
mod following;
mod kernels;
mod mutations;
mod semantics;
mod waves;
