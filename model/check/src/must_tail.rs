//! A `musttail` call reuses its caller's frame, so the two must look alike from outside.

use std::iter::zip;

use cfgscope_analysis::intrinsics;
use cfgscope_ir::{
    Attribute, Attributes, CallingConvention, Flags, Function, Inst, Module, Opcode, Position,
    Signature, Type, Value,
};

use super::Code;
use super::checker::{Checker, Fault, Site};
use super::types::agree;

pub(super) fn fault(checker: &Checker<'_>, site: Site<'_>) -> Option<Fault> {
    let (function, call) = (checker.function, site.inst);
    let (message, hint) = if call.opcode == Opcode::Call && call.has_flag(Flags::MUSTTAIL) {
        let (problem, hint) = match position_fault(function, site) {
            Some(problem) => {
                (problem.into(), "Return its result at once, or make it a `tail` call.")
            }
            None => {
                (caller_fault(function, call)?, "Make the two agree, or make it a `tail` call.")
            }
        };
        (format!("This musttail call {problem}."), hint)
    } else if call.forwards_varargs() {
        ("Only a musttail call can pass on `...`.".into(), "Remove it, or pass a va_list.")
    } else {
        return None;
    };
    Some((Code::BadMustTail, message, hint.into()))
}

fn position_fault(function: &Function, call: Site<'_>) -> Option<&'static str> {
    let rest = function.block(call.block).insts[call.position + 1..].iter();
    let mut rest = rest.filter(|inst| !inst.is_debug()).peekable();
    let result = Value::Local(call.inst.id);
    let cast = rest.next_if(|it| it.opcode == Opcode::BitCast && it.operand(0) == Some(&result));
    let result = cast.map_or(result, |cast| cast.id.into());
    // A missing terminator has a finding of its own.
    let next = rest.next()?;
    match next.operand(0) {
        _ if next.opcode != Opcode::Ret => Some("is not directly followed by `ret`"),
        None | Some(Value::Undef | Value::Poison) => None,
        Some(returned) => {
            (*returned != result).then_some("is followed by a `ret` of another value")
        }
    }
}

fn caller_fault(function: &Function, call: &Inst) -> Option<String> {
    let (module, header) = (function.module(), function.header());
    if call.callee()?.as_constant().is_some_and(|it| it.as_inline_asm().is_some()) {
        return Some("is of inline assembly, which is no function".into());
    }
    if !header.is_as_written {
        return None;
    }
    let (ours, theirs) = (&header.signature, module.call_signature(call));
    let (own, convention) = (header.calling_convention(), call.calling_convention());
    let is_flexible = matches!(own, CallingConvention::Tail | CallingConvention::SwiftTail);
    let fits = match is_flexible || intrinsics::name(call).is_some() {
        true => ours.variadic == theirs.variadic && agree(module, &ours.result, &theirs.result),
        false => signatures_agree(module, ours, &theirs),
    };
    if !fits {
        let [ours, theirs] = [ours.clone(), theirs].map(Type::Function);
        return Some(format!("has the type `{theirs}`, but its caller has `{ours}`"));
    }
    if own.surely_differs(&convention) {
        return Some(format!("has the convention {convention}, but its caller has {own}"));
    }
    match (ours.variadic, call.forwards_varargs()) {
        (true, _) if is_flexible => {
            return Some(format!("is variadic, which {own} does not allow"));
        }
        (true, false) => return Some("does not end in `...`, but its caller is variadic".into()),
        (false, true) => return Some("ends in `...`, but its caller is not variadic".into()),
        _ => {}
    }
    let param = |index| module.header_attributes(header, Position::Parameter(index));
    let argument = |index| module.site_attributes(call, Position::Parameter(index));
    if is_flexible {
        use Attribute::{ByRef, InAlloca, InReg, Preallocated, SwiftError};
        let arguments = (0..call.arguments().len()).map(argument);
        let mut kinds =
            (0..header.params.len()).map(param).chain(arguments).flat_map(Attributes::iter);
        let kind =
            kinds.find(|it| matches!(it, ByRef | InAlloca | InReg | Preallocated | SwiftError))?;
        return Some(format!(
            "or its caller has `{}` on a parameter, which {own} does not allow",
            kind.word()
        ));
    }
    (0..header.params.len()).find_map(|index| {
        let kind = difference(module, param(index), argument(index))?;
        Some(format!("and its caller differ in `{}` on parameter {}", kind.word(), index + 1))
    })
}

pub(super) fn signatures_agree(module: &Module, a: &Signature, b: &Signature) -> bool {
    (a.variadic, a.params.len()) == (b.variadic, b.params.len())
        && agree(module, &a.result, &b.result)
        && zip(&a.params, &b.params).all(|(a, b)| agree(module, a, b))
}

/// An attribute that makes two parameters be passed differently.
fn difference(module: &Module, a: Attributes<'_>, b: Attributes<'_>) -> Option<Attribute> {
    use Attribute::*;
    let alignment = (a.has(ByVal) || a.has(ByRef)).then_some(Align);
    let others = [AlignStack, ByRef, ByVal, InAlloca, InReg, Preallocated, StructRet];
    alignment.into_iter().chain(others).chain([SwiftAsync, SwiftError, SwiftSelf]).find(|&kind| {
        (a.has(kind), a.bytes(kind)) != (b.has(kind), b.bytes(kind))
            || a.ty(kind).zip(b.ty(kind)).is_some_and(|(a, b)| !agree(module, &a, &b))
    })
}
