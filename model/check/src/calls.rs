//! A call against its function type, and what only intrinsics or inline assembly may do.

use std::iter::zip;

use cfgscope_analysis::{intrinsics, prose};
use cfgscope_ir::{Inst, Module, Opcode, Signature, Type, Value};

use super::Code;
use super::checker::{Checker, Fault, Site};
use super::types::agree;

/// The operand bundles that a call may have only one of. `pads` looks after `"funclet"`.
const SINGLE_BUNDLES: &[&str] = &[
    "cfguardtarget",
    "clang.arc.attachedcall",
    "convergencectrl",
    "deopt",
    "gc-live",
    "gc-transition",
    "kcfi",
    "preallocated",
    "ptrauth",
];

pub(super) fn check(checker: &mut Checker<'_>, site: Site<'_>) {
    let (module, call) = (checker.function.module(), site.inst);
    let written = module.written_signature(call);
    let fixed = written.as_ref().map_or(call.arguments().len(), |it| it.params.len());
    let fault = written
        .and_then(|signature| argument_fault(module, call, &signature))
        .or_else(|| token_fault(module, call, fixed))
        .or_else(|| repeated_bundle(call))
        .or_else(|| assembly_fault(module, call, fixed))
        .or_else(|| callbr_fault(checker, call))
        .or_else(|| invoke_fault(call))
        .or_else(|| super::must_tail::fault(checker, site));
    checker.report_fault(site, fault);
}

fn argument_fault(module: &Module, call: &Inst, written: &Signature) -> Option<Fault> {
    let (arguments, params) = (call.arguments(), &written.params);
    let problem = if arguments.len() < params.len()
        || (arguments.len() > params.len() && !written.variadic)
    {
        let least = if written.variadic { "at least " } else { "" };
        let given = prose::count(arguments.len(), "argument");
        format!(
            "This {} has {given}, but the type written on it takes {least}{}.",
            call.opcode.word(),
            params.len()
        )
    } else {
        let index = zip(arguments, params).position(|(given, ty)| !agree(module, &given.ty, ty))?;
        let (given, wanted) = (&arguments[index].ty, &params[index]);
        format!(
            "Argument {} has type {given}, but the type written on the {} takes {wanted} there.",
            index + 1,
            call.opcode.word()
        )
    };
    Some((
        Code::CallArguments,
        problem,
        "Correct the arguments, or the function type before the callee.".into(),
    ))
}

/// What a function with this result and these parameters does that only an intrinsic may.
pub(super) fn privilege<'a>(
    result: &Type,
    mut params: impl Iterator<Item = &'a Type>,
) -> Option<String> {
    match params.find(|ty| matches!(ty, Type::Token | Type::Metadata)) {
        Some(ty) => Some(format!("take a {ty} parameter")),
        None => (*result == Type::Token).then(|| "return a token".to_owned()),
    }
}

fn token_fault(module: &Module, call: &Inst, fixed: usize) -> Option<Fault> {
    let params = call.arguments().iter().take(fixed).map(|it| &it.ty);
    let deed = privilege(&call.ty, params).filter(|_| intrinsics::name(call).is_none())?;
    // A callee that is declared so is reported at its declaration.
    let declared = call.callee_name().and_then(|name| module.global(name)?.header());
    if declared
        .is_some_and(|it| privilege(&it.signature.result, it.signature.params.iter()).is_some())
    {
        return None;
    }
    let message =
        format!("Only an intrinsic may {deed}, and this {} names none.", call.opcode.word());
    Some((
        Code::TokenMisuse,
        message,
        "Use an ordinary type, or pass the token in an operand bundle.".into(),
    ))
}

fn repeated_bundle(call: &Inst) -> Option<Fault> {
    let bundles = &call.call().filter(|it| it.bundles.len() > 1)?.bundles;
    let count = |tag: &str| bundles.iter().filter(|bundle| bundle.tag == tag).count();
    let tag = SINGLE_BUNDLES.iter().find(|tag| count(tag) > 1)?;
    let message = format!("This {} has {} \"{tag}\" bundles.", call.opcode.word(), count(tag));
    Some((Code::BadBundle, message, "Keep only one of them.".into()))
}

fn assembly_fault(module: &Module, call: &Inst, fixed: usize) -> Option<Fault> {
    let asm = call.callee()?.as_constant()?.as_inline_asm()?;
    let (word, is_callbr) = (call.opcode.word(), call.opcode == Opcode::CallBr);
    let indirect = if is_callbr { call.targets.len() - 1 } else { 0 };
    let result_fits = match (module.resolve(&call.ty), asm.results) {
        (Type::Named(_), _) | (Type::Void, 0) => true,
        (Type::Struct { fields, .. }, count) => count > 1 && count == fields.len(),
        (_, count) => count == 1,
    };
    if !result_fits {
        let outputs = prose::count(asm.results, "output");
        let message = format!("This {word} returns {}, but its assembly has {outputs}.", call.ty);
        let hint = "Return void for no output, the value for one, and a struct for several.";
        Some((Code::CallArguments, message, hint.into()))
    } else if asm.arguments != fixed {
        let message = format!(
            "This {word} has {}, but the constraints of its assembly take {}.",
            prose::count(fixed, "argument"),
            asm.arguments
        );
        let hint = "Give one argument for each input, and for each output through a pointer.";
        Some((Code::CallArguments, message, hint.into()))
    } else if asm.labels != indirect {
        let message = format!(
            "This {word} has {}, but its assembly has {}.",
            prose::count(indirect, "indirect destination"),
            prose::count(asm.labels, "label constraint")
        );
        let hint = "Use callbr, with one `!i` for each indirect destination. LLVM 14 and earlier passed a blockaddress instead.";
        Some((Code::BadCallBr, message, hint.into()))
    } else {
        let message =
            "The assembly of this callbr is marked `unwind`, but a callbr has no unwind edge.";
        (is_callbr && asm.may_unwind)
            .then(|| (Code::BadCallBr, message.into(), "Remove `unwind`.".into()))
    }
}

/// Besides inline assembly, a callbr may call one intrinsic.
fn callbr_fault(checker: &Checker<'_>, call: &Inst) -> Option<Fault> {
    let details = call.call().filter(|_| call.opcode == Opcode::CallBr)?;
    if call.callee().and_then(Value::as_constant).is_some_and(|it| it.as_inline_asm().is_some()) {
        return None;
    }
    let is_dead_end = |block| {
        let first = checker.function.block(block).insts.iter().find(|it| !it.is_debug());
        first.is_none_or(|it| {
            it.opcode == Opcode::Unreachable || intrinsics::name(it) == Some("amdgcn.unreachable")
        })
    };
    let (message, hint) = if intrinsics::name(call) != Some("amdgcn.kill") {
        (
            "A callbr can only call inline assembly or @llvm.amdgcn.kill.",
            "Use `call`, followed by `br` or `switch`.",
        )
    } else if !details.bundles.is_empty() {
        ("A callbr of an intrinsic cannot have operand bundles.", "Remove them.")
    } else if !matches!(call.targets[..], [_, killed] if is_dead_end(killed)) {
        (
            "A callbr of @llvm.amdgcn.kill needs exactly one indirect destination, which does nothing.",
            "List one block that starts with `unreachable`.",
        )
    } else {
        return None;
    };
    Some((Code::BadCallBr, message.into(), hint.into()))
}

fn invoke_fault(call: &Inst) -> Option<Fault> {
    let name = intrinsics::name(call).filter(|_| call.opcode == Opcode::Invoke)?;
    let message = || format!("The intrinsic @llvm.{name} cannot be invoked.");
    (!intrinsics::may_be_invoked(name))
        .then(|| (Code::InvokedIntrinsic, message(), "Use `call`, followed by `br`.".into()))
}
