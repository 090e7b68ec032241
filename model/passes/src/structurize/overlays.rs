use crate::Annotations;
use cfgscope_ir::{BlockId, Function};
pub(crate) fn structure(_: &Function) -> Annotations {
    Annotations::default()
}
pub(crate) fn regions(_: &Function) -> Annotations {
    Annotations::default()
}
pub(crate) fn loops(_: &Function) -> Annotations {
    Annotations::default()
}
pub(crate) fn back_edges(_: &Function) -> Annotations {
    Annotations::default()
}
pub(crate) fn order(_: &Function) -> Annotations {
    Annotations::default()
}
pub(crate) fn dominators(_: &Function, _: Option<BlockId>) -> Annotations {
    Annotations::default()
}
pub(crate) fn post_dominators(_: &Function, _: Option<BlockId>) -> Annotations {
    Annotations::default()
}
