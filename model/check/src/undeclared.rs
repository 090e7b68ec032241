//! What is used without being declared. That is usual in a pasted fragment, which cfgscope can do
//! without. In a whole module it is a misspelt name, or a file that was cut short.

use cfgscope_analysis::prose;
use cfgscope_ir::{Detail, Global, Module, Span, TokenKind, Type};
use rustc_hash::FxHashSet;

use super::checker::Checker;
use super::{Code, Finding, Severity};

struct Use {
    code: Code,
    name: String,
    span: Span,
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let function = checker.function;
    let module = function.module();
    let mut uses = uses_in(module, function.global());
    for inst in checker.sites().map(|site| site.inst) {
        let element = if let Detail::Element(ty) = &inst.detail { ty } else { &inst.ty };
        let types = inst.operands.iter().map(|operand| &operand.ty).chain([element]);
        let span = || function.value_span(inst.id).unwrap_or_default();
        types.for_each(|ty| add_types(module, ty, &span, &mut uses));
    }
    // The module's own findings have these.
    if !uses.is_empty() && module.is_whole() {
        uses.retain(|it| !is_needed(it.code));
    }
    checker.findings.extend(notes(&uses));
}

/// What variables lack and, in a whole module, what any function lacks that LLVM needs.
pub(super) fn module_notes(module: &Module) -> Vec<Finding> {
    let (is_whole, mut uses) = (module.is_whole(), Vec::new());
    for global in module.globals() {
        if global.header().is_none() {
            uses.extend(uses_in(module, global));
        } else if is_whole {
            uses.extend(uses_in(module, global).into_iter().filter(|it| is_needed(it.code)));
        }
    }
    notes(&uses)
}

/// Those notes, with errors for what a whole module cannot do without.
pub(super) fn in_module(module: &Module) -> Vec<Finding> {
    let mut findings = module_notes(module);
    for finding in findings.iter_mut().filter(|it| is_needed(it.code) && module.is_whole()) {
        finding.severity = Severity::Error;
        finding.hint = similar_global(module, finding).map_or_else(
            || "This is a whole module, so check the spelling, and that the file was not cut short.".into(),
            |name| format!("Did you mean {name}?"),
        );
    }
    findings
}

/// Whether LLVM rejects a module that lacks this, wherever it is used.
fn is_needed(code: Code) -> bool {
    matches!(code, Code::UndeclaredGlobal | Code::UndeclaredMetadata)
}

/// Mangled names are all alike, so only a plain one gets a suggestion.
fn similar_global(module: &Module, finding: &Finding) -> Option<String> {
    let written = &module.source()[finding.span?.range()];
    let is_plain =
        written.starts_with('@') && !written.starts_with("@_Z") && !written.contains('"');
    let names = module.globals().iter().map(|global| format!("@{}", global.name));
    is_plain.then(|| super::problems::closest(written, names.collect()))?
}

fn uses_in(module: &Module, global: &Global) -> Vec<Use> {
    let mut uses = Vec::new();
    add_types(module, &global.value_type, &|| global.span, &mut uses);
    uses.extend(module.undeclared(global.span).into_iter().map(|token| Use {
        code: match token.kind {
            TokenKind::Global => Code::UndeclaredGlobal,
            TokenKind::AttributeGroup => Code::UndeclaredAttributes,
            _ => Code::UndeclaredMetadata,
        },
        name: module.source()[token.range()].to_owned(),
        span: Span::new(token.range()),
    }));
    uses
}

fn add_types(module: &Module, ty: &Type, span: &dyn Fn() -> Span, uses: &mut Vec<Use>) {
    let mut add = |inner| add_types(module, inner, span, uses);
    match ty {
        Type::TypedPtr(inner, _) | Type::Array(_, inner) => add(inner),
        Type::Struct { fields, .. } => fields.iter().for_each(add),
        Type::Function(signature) => {
            signature.params.iter().chain([&signature.result]).for_each(add)
        }
        Type::Named(_) if std::ptr::eq(module.resolve(ty), ty) => {
            uses.push(Use { code: Code::UndeclaredType, name: ty.to_string(), span: span() });
        }
        _ => {}
    }
}

/// One note for each kind of thing, at its first use.
fn notes(uses: &[Use]) -> Vec<Finding> {
    let kinds = [
        (Code::UndeclaredGlobal, "global", "attributes and initial values"),
        (Code::UndeclaredType, "type", "fields"),
        (Code::UndeclaredAttributes, "attribute group", "attributes"),
        (Code::UndeclaredMetadata, "metadata node", "contents"),
    ];
    let note = |(code, noun, lost): (Code, &str, &str)| {
        let mut uses = uses.iter().filter(|it| it.code == code).peekable();
        let span = Some(uses.peek()?.span);
        let mut seen = FxHashSet::default();
        let names = prose::list(uses.filter(|it| seen.insert(&it.name)).map(|it| it.name.clone()));
        let message = match seen.len() {
            1 => format!("The {noun} {names} is used but not declared."),
            _ => format!("The {noun}s {names} are used but not declared."),
        };
        let hint =
            format!("That is usual in a fragment. Open the whole module if the {lost} matter.");
        Some(Finding { span, ..Finding::new(code, message, hint) })
    };
    kinds.into_iter().filter_map(note).collect()
}
