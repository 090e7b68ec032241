//! Walks and tables, against fixtures, against llc's assembly, and against programs that really run.

mod against_llc;
mod assembly;
mod programs;
mod runs;
mod states;
mod walks;
