//! Why a right pass may have changed what a function does by itself.
//!
//! A pass's name is no excuse alone, since every pipeline has such passes. The function must also
//! have something for that pass to work on.

use std::collections::BTreeMap;
use std::fmt;

use cfgscope_extract::Cause;
use cfgscope_ir::{Function, Name, Value};

/// Parts of the names of passes, in lower case, under either pass manager.
type Kind = &'static [&'static str];

const INLINES: Kind = &["inlin"];
const READS_CALLEES: Kind = &["functionattrs", "function-attrs"];
const READS_MODULE: Kind = &[
    "ipsccp",
    "interprocedural",
    "argument",
    "globalopt",
    "global variable",
    "attributor",
    "constantmerge",
    "constmerge",
    "mergefunc",
    "devirt",
    "outlin",
    "hotcoldsplit",
];
const INSTRUMENTS: Kind = &[
    "sanitiz",
    "instrument",
    "instrprof",
    "profiler",
    "boundschecking",
    "stack protector",
    "stackprotector",
    "safestack",
    "safe stack",
    "cfguard",
    "kcfi",
    "exception handling",
    "ehprepare",
    "eh state",
];
/// How the names start that those bring in.
const RUNTIME: [&str; 9] = [
    "__",
    "_Unwind",
    "_mcount",
    "mcount",
    "\u{1}",
    "llvm.instrprof",
    "llvm.ubsantrap",
    "llvm.trap",
    "llvm.x86.seh",
];
/// With the start of the names of the calls that they rewrite.
const LOWERS: [(Kind, &str); 3] =
    [(&["coro"], "llvm.coro."), (&["objc"], "llvm.objc."), (&["openmp"], "__kmpc")];

/// How much the two versions come with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Module,
    /// Types, variables and declarations at most.
    Function,
}

pub(super) enum Excuse {
    Instrumented,
    Lowered,
    Callers,
    RestOfModule,
}

pub(super) fn find([before, after]: [&Function; 2], cause: &Cause, scope: Scope) -> Option<Excuse> {
    let [old, new] = [before, after].map(mentions);
    let lowers = |(kind, prefix): &(Kind, &str)| {
        may_be(cause, kind) && old.keys().any(|name| name.as_str().starts_with(prefix))
    };
    let is_intrinsic = |name: &Name| name.as_str().starts_with("llvm.");
    let global = |name: &Name| before.module().global(name);
    // A function that the log defines comes with no declaration.
    let is_unseen = |name: &Name| !is_intrinsic(name) && global(name).is_none();
    let is_local = |name: &Name| global(name).is_some_and(|it| it.linkage.is_local());
    let draws_on_module = || {
        let is_inlined = |(name, count)| is_unseen(name) && new.get(name) < Some(count);
        (may_inline(cause) && old.iter().map(|(name, count)| (*name, count)).any(is_inlined))
            || (may_be(cause, READS_CALLEES) && old.keys().any(|name| is_unseen(name)))
            || (may_be(cause, READS_MODULE)
                && (before.global().linkage.is_local()
                    || old.keys().any(|name| is_unseen(name) || is_local(name))))
    };
    let is_runtime = |name: &Name| RUNTIME.iter().any(|start| name.as_str().starts_with(start));
    let gains_runtime =
        new.iter().any(|(name, count)| is_runtime(name) && old.get(name) < Some(count));
    if may_be(cause, INSTRUMENTS) && gains_runtime {
        Some(Excuse::Instrumented)
    } else if LOWERS.iter().any(lowers) {
        Some(Excuse::Lowered)
    } else if scope == Scope::Function {
        draws_on_module().then_some(Excuse::RestOfModule)
    } else {
        let has_known_callers = before.global().linkage.is_local();
        (has_known_callers && may_be(cause, READS_MODULE)).then_some(Excuse::Callers)
    }
}

pub(super) fn may_inline(cause: &Cause) -> bool {
    may_be(cause, INLINES)
}

/// A pass that the log does not list may be of any kind.
fn may_be(cause: &Cause, kind: Kind) -> bool {
    let names = cause.passes.join(" ").to_lowercase();
    cause.gap.is_some() || kind.iter().any(|part| names.contains(part))
}

/// How often the function's code names each global.
fn mentions(function: &Function) -> BTreeMap<&Name, usize> {
    let mut counts = BTreeMap::new();
    let operands = function.insts().flat_map(|(_, inst)| &inst.operands);
    for value in operands.flat_map(|operand| operand.value.nested()) {
        if let Value::Global(name) = value {
            *counts.entry(name).or_default() += 1;
        }
    }
    counts
}

impl fmt::Display for Excuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Instrumented => "the runs differ, but the pass may have added code on purpose",
            Self::Lowered => "the runs differ, but the pass rewrites calls that are not modelled",
            Self::Callers => {
                "the runs differ, but the pass may have known that no caller gets there"
            }
            Self::RestOfModule => {
                "the runs differ, but the pass may have drawn on other functions. Make the log with `-print-module-scope`"
            }
        })
    }
}
