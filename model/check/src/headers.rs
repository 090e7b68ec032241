//! What a `define` or `declare` line may state.

use cfgscope_ir::{Attribute, Global, Module, Span};

use super::{Code, Finding, calls};

pub(super) fn check(module: &Module, function: &Global) -> Option<Finding> {
    let header = function.header().filter(|header| header.is_as_written)?;
    let (name, signature) = (&function.name, &header.signature);
    let privilege = calls::privilege(&signature.result, signature.params.iter());
    let finding = match (privilege, &module.parameters_with(header, Attribute::SwiftError)[..]) {
        (Some(deed), _) if !name.as_str().starts_with("llvm.") => Finding::new(
            Code::TokenMisuse,
            format!("Only an intrinsic may {deed}, and @{name} is none."),
            "Use an ordinary type, or pass the token in an operand bundle.",
        ),
        (_, [_, _, ..]) => Finding::new(
            Code::BadSwiftError,
            format!("@{name} has more than one swifterror parameter."),
            "Keep the attribute on only one of them.",
        ),
        (_, &[index]) if !signature.params[index].is_pointer() => Finding::new(
            Code::BadSwiftError,
            format!("The swifterror parameter of @{name} is not a pointer."),
            "Pass the address of the error value.",
        ),
        _ => return None,
    };
    let start = function.span.range().start;
    Some(Finding { span: Some(Span::new(start..start + header.text.len())), ..finding })
}
