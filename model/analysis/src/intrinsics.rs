//! What LLVM knows of an intrinsic without being told. A declaration need not state any of it.

use cfgscope_ir::{Attribute, Inst, Module};

use super::calls;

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

/// The only families that may be invoked.
const INVOKABLE: &[&str] = &[
    "coro.await.suspend",
    "coro.destroy",
    "coro.resume",
    "donothing",
    "experimental.gc.statepoint",
    "experimental.patchpoint",
    "seh.scope.",
    "seh.try.",
    "wasm.rethrow",
    "wasm.throw",
];

/// The common families that are convergent. Any other counts if its declaration says so.
const CONVERGENT: &[&str] = &[
    "amdgcn.ballot",
    "amdgcn.ds.bpermute",
    "amdgcn.ds.permute",
    "amdgcn.ds.swizzle",
    "amdgcn.readfirstlane",
    "amdgcn.readlane",
    "amdgcn.s.barrier",
    "amdgcn.wave.barrier",
    "amdgcn.writelane",
    "experimental.convergence.",
    "nvvm.barrier",
    "nvvm.shfl.",
    "nvvm.vote.",
];

/// The intrinsics under `llvm.objc.` that stand for a function of the runtime.
const OBJC_RUNTIME: &[&str] = &[
    "autorelease",
    "autoreleasePoolPop",
    "autoreleasePoolPush",
    "autoreleaseReturnValue",
    "copyWeak",
    "destroyWeak",
    "initWeak",
    "loadWeak",
    "loadWeakRetained",
    "moveWeak",
    "release",
    "retain",
    "retain.autorelease",
    "retainAutorelease",
    "retainAutoreleaseReturnValue",
    "retainAutoreleasedReturnValue",
    "retainBlock",
    "retainedObject",
    "storeStrong",
    "storeWeak",
    "sync.enter",
    "sync.exit",
    "unretainedObject",
    "unretainedPointer",
    "unsafeClaimAutoreleasedReturnValue",
];

/// The callee's name after `llvm.`, if it is an intrinsic.
pub fn name(call: &Inst) -> Option<&str> {
    call.callee_name()?.as_str().strip_prefix("llvm.")
}

fn is_among(name: &str, families: &[&str]) -> bool {
    families.iter().any(|family| name.starts_with(family))
}

/// Whether this calls an Objective-C intrinsic that becomes a call into the runtime.
pub fn is_lowered_to_call(call: &Inst) -> bool {
    name(call)
        .and_then(|name| name.strip_prefix("objc."))
        .is_some_and(|it| OBJC_RUNTIME.contains(&it))
}

/// Whether this calls an intrinsic that neither throws nor becomes a real call.
pub fn never_calls(module: &Module, call: &Inst) -> bool {
    // An Objective-C name that LLVM does not know has only the attributes that are written.
    let is_known_nounwind = |name: &str| match name.strip_prefix("objc.") {
        Some(name) => is_among(name, &["arc.annotation.", "clang.arc.", "claimAutoreleased"]),
        None => !is_among(name, THROWING),
    };
    let is_nounwind =
        |name| is_known_nounwind(name) || calls::has(module, call, Attribute::NoUnwind);
    name(call).is_some_and(is_nounwind) && !is_lowered_to_call(call)
}

pub fn is_convergent(call: &Inst) -> bool {
    name(call).is_some_and(|name| is_among(name, CONVERGENT))
}

/// Whether `invoke` is allowed for this intrinsic.
pub fn may_be_invoked(name: &str) -> bool {
    is_among(name, INVOKABLE)
}
