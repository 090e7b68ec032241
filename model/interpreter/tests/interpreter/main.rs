//! Running a function, and two versions of one.

mod behavior;
mod following;
