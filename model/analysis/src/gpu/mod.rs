//! What is particular to GPUs: their targets, their kernels, and the builtins that speak of threads.

mod builtins;
mod table;
mod target;

pub use builtins::{Axis, Builtin, Scope, WaveOperation, builtin};
pub(crate) use table::names_barrier;
pub use target::{Target, group_size, is_kernel};
