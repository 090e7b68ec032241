//! An error-tolerant parser and printer for LLVM IR.
