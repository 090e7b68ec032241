pub(crate) fn annotate(_: &cfgscope_ir::Function) -> crate::Annotations {
    crate::Annotations::default()
}
