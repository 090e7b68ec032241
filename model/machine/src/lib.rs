//! Machine IR, as llc prints it between passes and writes it to `.mir` files.
//!
//! Only blocks, successors, flags and the text of instructions are read. Nothing here knows LLVM IR, and damaged text
//! gives whatever blocks it still has.
//!
//! ```text
//! text ─► MachineCode ─► Version, one for each state of a function ─► Changes
//! ```

mod changes;
mod function;
mod index;
mod inst;
mod timeline;

pub use changes::{Changes, Fate};
pub use function::{Block, Exit, Function};
pub use index::{MachineCode, may_hold_machine_ir};
pub use inst::Inst;
pub use timeline::Version;
