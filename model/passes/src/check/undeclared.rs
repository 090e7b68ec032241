//! What a pasted fragment uses without declaring. LLVM needs these, but cfgscope does not.

use cfgscope_ir::{GlobalKind, Module, Reference, ReferenceKind};
use rustc_hash::FxHashSet;

use super::checker::Checker;
use super::{Code, Finding};
use crate::prose;

pub(super) fn check(checker: &mut Checker<'_>) {
    let function = checker.function;
    let module = function.module();
    checker.findings.extend(notes(module, &module.undeclared(function.global().span)));
}

pub(super) fn in_variables(module: &Module) -> Vec<Finding> {
    let variables =
        module.globals().iter().filter(|it| !matches!(it.kind, GlobalKind::Function(_)));
    notes(module, &variables.flat_map(|global| module.undeclared(global.span)).collect::<Vec<_>>())
}

/// One note for each kind of thing, at its first use.
fn notes(module: &Module, references: &[Reference]) -> Vec<Finding> {
    let kinds = [
        (ReferenceKind::Global, Code::UndeclaredGlobal, "global", "attributes and initial values"),
        (ReferenceKind::Type, Code::UndeclaredType, "type", "fields"),
        (
            ReferenceKind::AttributeGroup,
            Code::UndeclaredAttributes,
            "attribute group",
            "attributes",
        ),
        (ReferenceKind::Metadata, Code::UndeclaredMetadata, "metadata node", "contents"),
    ];
    let note = |(kind, code, noun, lost): (ReferenceKind, Code, &str, &str)| {
        let mut spans = references.iter().filter(|it| it.kind == kind).map(|it| it.span).peekable();
        let first = *spans.peek()?;
        let mut seen = FxHashSet::default();
        let names = spans.map(|span| &module.source()[span.range()]).filter(|it| seen.insert(*it));
        let names = prose::list(names.map(str::to_owned));
        let message = match seen.len() {
            1 => format!("The {noun} {names} is used but not declared."),
            _ => format!("The {noun}s {names} are used but not declared."),
        };
        let hint =
            format!("That is usual in a fragment. Open the whole module if the {lost} matter.");
        Some(Finding { span: Some(first), ..Finding::new(code, message, hint) })
    };
    kinds.into_iter().filter_map(note).collect()
}
