//! Shrinks a module while a question holds, takes one function out of a module, and writes a case
//! as a lit test.
//!
//! [`reduce`] tries one kind of cut after another, first in many places at once and then in fewer,
//! until none helps. A cut mends what it breaks, and a candidate with a new kind of error or
//! warning is dropped before the question sees it. The question is a closure, so nothing here runs
//! a program or writes a file.

mod cuts;
mod edited;
mod editor;
mod extract;
mod items;
mod lit;
mod names;
mod reduction;
mod search;
mod symptom;
mod tokens;
mod uses;
mod validity;
mod version;

pub use extract::{Extracted, extract, without_stale_numbers};
pub use lit::{Expectation, LitTest, UnquotableArgument, with_bundles};
pub use names::readable_versions;
pub use reduction::Reduction;
pub use search::reduce;
pub use symptom::{Detector, Evidence, Symptom, find};
pub use version::{Size, Version};
