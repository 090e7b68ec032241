//! Runs the real program, as outside scripts do.
