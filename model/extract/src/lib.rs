//! Finds the LLVM IR in pass logs, patches and pastes.
