//! Each invariant is checked on seeded random graphs, and on shapes that are known to be hard.

mod checks;
#[path = "../../examples/common/mod.rs"]
mod common;
mod graphs;
mod properties;
mod shapes;
mod stability;
