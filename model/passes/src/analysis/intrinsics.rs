//! What LLVM knows of an intrinsic without being told. A declaration need not state any of it.

use cfgscope_ir::{Inst, Module};

/// The families that may throw. Every other intrinsic is `nounwind`.
const THROWING: &[&str] = &[
    "coro.await.suspend",
    "coro.destroy",
    "coro.resume",
    "experimental.deoptimize",
    "experimental.gc.statepoint",
    "experimental.guard",
    "experimental.patchpoint",
    "experimental.stackmap",
    "wasm.rethrow",
    "wasm.throw",
];

/// The callee's name after `llvm.`, if it is an intrinsic.
pub(crate) fn name(call: &Inst) -> Option<&str> {
    call.callee_name()?.as_str().strip_prefix("llvm.")
}

fn is_among(name: &str, families: &[&str]) -> bool {
    families.iter().any(|family| name.starts_with(family))
}

/// Whether this calls an Objective-C intrinsic that becomes a call into the runtime.
pub(crate) fn is_lowered_to_call(call: &Inst) -> bool {
    let name = name(call).and_then(|name| name.strip_prefix("objc."));
    name.is_some_and(|name| !is_among(name, &["arc.annotation.", "clang.arc.", "claim"]))
}

/// Whether this calls an intrinsic that neither throws nor becomes a real call.
pub(crate) fn never_calls(module: &Module, call: &Inst) -> bool {
    let is_nounwind =
        |name| !is_among(name, THROWING) || module.call_has_attribute(call, "nounwind");
    name(call).is_some_and(is_nounwind) && !is_lowered_to_call(call)
}

/// Whether `invoke` is allowed for this intrinsic. One that LLVM 22 lacks is not judged.
pub(crate) fn may_be_invoked(name: &str) -> bool {
    const COMMON: &[&str] =
        &["assume", "debugtrap", "expect", "lifetime.", "mem", "objc.", "stack", "trap", "va_"];
    !is_among(name, COMMON)
}
