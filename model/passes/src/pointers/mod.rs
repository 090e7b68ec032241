//! The pointers pass.

use crate::pass::Definition;

pub(crate) const PASS: Definition = Definition {
    name: "pointers",
    phases: &[],
    stops: &[],
    inapplicable: |_| None,
    needs_valid_input: true,
    run: |_, _| Ok(()),
};
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    #[default]
    Dxil,
    Flow,
}
pub(crate) fn annotate(
    _: &cfgscope_ir::Function,
    _: Mode,
    _: Option<crate::Subject>,
) -> crate::Annotations {
    crate::Annotations::default()
}
pub(crate) fn differences(
    _: &cfgscope_ir::Function,
    _: Option<crate::Subject>,
) -> crate::Annotations {
    crate::Annotations::default()
}
