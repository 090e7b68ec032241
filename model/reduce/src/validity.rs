//! What is wrong with a version. A cut may add nothing to that.

use std::collections::BTreeSet;

use cfgscope_check::{self as check, Code, Severity};
use cfgscope_ir::{Function, Inst, Opcode, Value};

use crate::Version;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fault {
    Finding(Code),
    /// `llvm.localrecover` asks for a local that its function does not let escape.
    LostLocal,
    /// The result of `llvm.experimental.deoptimize` is not returned at once.
    LostDeoptimization,
}

/// The kinds of error and warning, and those of the verifier's other rules that a cut can break.
pub(crate) fn faults(version: &Version) -> BTreeSet<Fault> {
    let findings = version.bodies().iter().flat_map(check::function);
    let findings = findings.chain(check::module(version.module()));
    let grave = findings.filter(|finding| finding.severity >= Severity::Warning);
    let mut faults: BTreeSet<_> = grave.map(|finding| Fault::Finding(finding.code)).collect();
    let mut recoveries = version.insts().filter(|inst| calls(inst, "llvm.localrecover"));
    if recoveries.any(|inst| finds_its_local(version, inst) != Some(true)) {
        faults.insert(Fault::LostLocal);
    }
    if !version.bodies().iter().all(returns_deoptimizations) {
        faults.insert(Fault::LostDeoptimization);
    }
    faults
}

fn calls(inst: &Inst, intrinsic: &str) -> bool {
    inst.callee_name().is_some_and(|name| name.as_str().starts_with(intrinsic))
}

fn finds_its_local(version: &Version, recovery: &Inst) -> Option<bool> {
    let [parent, _, index] = recovery.arguments() else { return None };
    let (name, Value::Int(index)) = (parent.value.as_global()?, &index.value) else { return None };
    let parent = version.bodies().iter().find(|it| it.name() == name)?;
    let (_, escape) = parent.insts().find(|(_, inst)| calls(inst, "llvm.localescape"))?;
    Some(*index < escape.arguments().len() as i128)
}

fn returns_deoptimizations(function: &Function) -> bool {
    function.blocks().flat_map(|block| block.insts.windows(2)).all(|pair| {
        let returns_it = || pair[1].operand(0).is_none_or(|it| it.as_local() == Some(pair[0].id));
        !calls(&pair[0], "llvm.experimental.deoptimize")
            || (pair[1].opcode == Opcode::Ret && returns_it())
    })
}
