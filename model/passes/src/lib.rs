//! LLVM control-flow passes and analyses, recorded step by step.
