//! What the pass may assume about a call, from its attributes or because it is an intrinsic.

use cfgscope_ir::{Inst, Module, Opcode};

/// LLVM gives an intrinsic its attributes even if the declaration leaves them out.
const THROWING_INTRINSICS: &[&str] = &[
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
const NORETURN_INTRINSICS: &[&str] =
    &["eh.sjlj.longjmp", "trap", "ubsantrap", "wasm.rethrow", "wasm.throw"];

/// The name after `llvm.` of the intrinsic that this calls.
pub(super) fn intrinsic(inst: &Inst) -> Option<&str> {
    inst.callee_name()?.as_str().strip_prefix("llvm.")
}

fn is_among(intrinsic: &str, families: &[&str]) -> bool {
    let mut suffixes = families.iter().filter_map(|family| intrinsic.strip_prefix(family));
    suffixes.any(|suffix| suffix.is_empty() || suffix.starts_with('.'))
}

pub(super) fn never_returns(module: &Module, inst: &Inst) -> bool {
    intrinsic(inst).is_some_and(|name| is_among(name, NORETURN_INTRINSICS))
        || module.call_has_attribute(inst, "noreturn")
}

pub(super) fn never_throws(module: &Module, inst: &Inst) -> bool {
    intrinsic(inst).is_some_and(|name| !is_among(name, THROWING_INTRINSICS))
        || module.call_has_attribute(inst, "nounwind")
}

/// Whether an instruction matters even if nothing uses its result.
pub(super) fn has_effects(module: &Module, inst: &Inst) -> bool {
    use Opcode::*;
    match inst.opcode {
        Call | Invoke => intrinsic(inst) != Some("donothing") && !is_pure_call(module, inst),
        Load => {
            inst.has_word("volatile") || (inst.has_word("atomic") && !inst.has_word("unordered"))
        }
        Phi | Select | Freeze | FNeg | ICmp | FCmp | Alloca | GetElementPtr | ExtractElement
        | InsertElement | ShuffleVector | ExtractValue | InsertValue => false,
        opcode => !opcode.is_binary() && !opcode.is_cast(),
    }
}

fn is_pure_call(module: &Module, inst: &Inst) -> bool {
    let has = |keyword| module.call_has_attribute(inst, keyword);
    let is_debug_intrinsic = intrinsic(inst).is_some_and(|name| name.starts_with("dbg."));
    has("willreturn")
        && has("nounwind")
        && (has("readnone") || has("readonly"))
        && !is_debug_intrinsic
}
