//! The funclets pass.

use crate::pass::Definition;

pub(crate) const PASS: Definition = Definition {
    name: "funclets",
    phases: &[],
    stops: &[],
    inapplicable: |_| None,
    needs_valid_input: true,
    run: |_, _| Ok(()),
};
