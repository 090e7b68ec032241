//! Each invariant is checked on seeded random graphs, and on shapes that are known to be hard.

mod checks;
mod graphs;
mod properties;
mod shapes;
mod stability;
