//! Running a function, and two versions of one.

mod behaviour;
mod following;
