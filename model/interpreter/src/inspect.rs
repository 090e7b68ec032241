//! What can be told about a transformation before either version is run.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use cfgscope_compare::Vocabulary;
use cfgscope_ir::{
    Function, Inst, Name, Opcode, Operand, Position, Qualifier, Signature, Type, Value,
};
use rustc_hash::FxHashSet;

use super::effects::header;
use super::floats;
use super::library::Library;
use super::offsets;
use super::premises::{Entered, Premises};
use super::wave::Kernel;

/// How many callees are followed in search of those that were inlined.
const MAX_INLINED: usize = 64;

/// What happened to the functions that a function calls and that its module defines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Callees {
    Same,
    /// One has other blocks, so it may behave differently itself.
    Rewritten,
    /// One may have been inlined or analyzed, so calls of it cannot be opaque.
    Exploited,
}

pub(super) fn callees([before, after]: [&Function; 2], vocabularies: [&Vocabulary; 2]) -> Callees {
    let (old, new) = (defined_callees(before), defined_callees(after));
    let fate = |(name, count): (&&Name, &usize)| {
        let [was, is] = vocabularies.map(|vocabulary| {
            let module = vocabulary.module();
            let header = module.global(name)?.header()?;
            let attributes = module.header_attributes(header, Position::Function);
            let written = attributes.qualifiers().map(Qualifier::as_written);
            let mut attributes: Vec<_> = written.chain(attributes.undefined_groups()).collect();
            attributes.sort_unstable();
            let interface = (header.params.len(), attributes, &header.personality, &header.data);
            Some((interface, header.outline.map(|it| (it.blocks, it.phis))))
        });
        match was.zip(is) {
            _ if new.get(name) < Some(count) => Callees::Exploited,
            Some((was, is)) if was == is || *name == before.name() => Callees::Same,
            Some((was, is)) if was.0 == is.0 => Callees::Rewritten,
            _ => Callees::Exploited,
        }
    };
    // An argument that a callee does not use may be replaced by poison.
    let drops_argument = |call: &Inst| {
        call.callee_name().is_some_and(|name| new.contains_key(name))
            && call.arguments().iter().any(|it| matches!(it.value, Value::Poison | Value::Undef))
    };
    match old.iter().map(fate).max().unwrap_or(Callees::Same) {
        _ if after.insts().any(|(_, inst)| drops_argument(inst)) => Callees::Exploited,
        // What was folded here may have been learned from the callee.
        Callees::Rewritten if operations(before) != operations(after) => Callees::Exploited,
        worst => worst,
    }
}

/// What the calls of the two versions suggest.
pub(super) fn premises([before, after]: [&Function; 2]) -> Premises {
    let (old, new) = (call_counts(before), call_counts(after));
    let thinned: BTreeSet<Name> = old
        .iter()
        .filter(|(name, count)| new.get(*name) < Some(count))
        .map(|it| (*it.0).clone())
        .collect();
    let is_library = |name: &Name| match name.as_str().strip_prefix("llvm.") {
        Some(intrinsic) => floats::WITH_LEEWAY.iter().any(|it| intrinsic.starts_with(it)),
        None => Library::named(name.as_str()).is_some(),
    };
    let is_allocator = |name: &Name| {
        let has_kind = |function: &Function| {
            let attributes = header(name, function.module())
                .map(|it| function.module().header_attributes(it, Position::Function));
            attributes.is_some_and(|it| !it.alloc_kind().is_empty())
        };
        matches!(Library::named(name.as_str()), Some(Library::Allocator(_)))
            || has_kind(before)
            || has_kind(after)
    };
    let mut changed =
        old.keys().chain(new.keys()).filter(|name| old.get(**name) != new.get(**name));
    let entered = inlined([before, after], &thinned);
    Premises {
        keeps_library: entered.is_empty()
            && !changed.any(|name| is_library(name) || is_allocator(name)),
        elides_allocations: thinned.iter().any(is_allocator),
        entered: Entered::Only(entered),
        doubtful_offsets: offsets::doubtful([before, after]),
        thinned,
        kernel: Kernel::of([before, after]).map(Rc::new),
        ..Premises::default()
    }
}

/// The callees that seem to have been inlined, reshaped or folded, and those inlined along with them.
fn inlined([before, after]: [&Function; 2], thinned: &BTreeSet<Name>) -> BTreeSet<Name> {
    let signature = |name: &Name, function: &Function| {
        header(name, function.module()).map(|it| it.signature.clone())
    };
    let is_reshaped = |name: &Name| signature(name, before) != signature(name, after);
    let (old, new) = (defined_callees(before), defined_callees(after));
    // Attributes tell all else that a pass can learn of a result.
    let [old_uses, new_uses] = [before, after].map(used_calls);
    let is_foreseen = |name: &Name| {
        let count =
            |calls: &[&Inst]| calls.iter().filter(|it| it.callee_name() == Some(name)).count();
        let has_fields =
            |it: Arc<Signature>| matches!(before.module().resolve(&it.result), Type::Struct { .. });
        let is_local = before.module().global(name).is_some_and(|it| it.linkage.is_local());
        count(&new_uses) < count(&old_uses)
            || (is_local && signature(name, before).is_some_and(has_fields))
    };
    let mut pending: Vec<Name> = old
        .keys()
        .filter(|name| thinned.contains(**name) || is_reshaped(name) || is_foreseen(name))
        .map(|it| (*it).clone())
        .collect();
    let mut found = BTreeSet::new();
    while let Some(name) = pending.pop().filter(|_| found.len() < MAX_INLINED) {
        let body = || before.module().body(before.module().global(&name)?.id);
        if let Some(body) = found.insert(name.clone()).then(body).flatten() {
            let callees = defined_callees(&body).into_keys();
            pending.extend(callees.filter(|it| !new.contains_key(it) || is_reshaped(it)).cloned());
        }
    }
    found
}

/// Narrower premises, for an internal function that may have been fitted to its callers. `Err` with
/// a reason where it is not clear what they pass.
pub(super) fn specialized(
    [before, after]: [&Function; 2],
    premises: &Premises,
) -> Result<Option<Premises>, String> {
    if !before.global().linkage.is_local() {
        return Ok(None);
    }
    let is_used = |function: &Function, index: usize| {
        let id = function.params()[index].id;
        function.insts().any(|(_, inst)| !inst.is_debug() && inst.locals().any(|it| it == id))
    };
    let dropped: Vec<_> = (0..before.params().len())
        .filter(|it| is_used(before, *it) && !is_used(after, *it))
        .collect();
    let mut returns = after.insts().filter(|(_, inst)| inst.opcode == Opcode::Ret);
    let ignores_result =
        returns.all(|(_, ret)| matches!(ret.operand(0), Some(Value::Poison | Value::Undef)));
    if dropped.is_empty() && !ignores_result {
        return Ok(None);
    }
    let (module, mention) = (before.module(), format!("@{}(", before.name()));
    let callers =
        module.definitions().filter(|it| module.source()[it.span.range()].contains(&mention));
    let mut calls: Vec<Vec<Operand>> = Vec::new();
    for caller in callers.filter_map(|global| module.body(global.id)) {
        let own = caller.insts().filter(|(_, inst)| inst.callee_name() == Some(before.name()));
        calls.extend(own.map(|(_, call)| call.arguments().to_vec()));
    }
    // A whole module that has no call of it gives a pass nothing to go by.
    if calls.is_empty() && module.globals().len() > 1 {
        return Ok(None);
    }
    let mut narrower = Premises { ignores_result, ..premises.clone() };
    for index in dropped {
        let passed = calls.iter().filter_map(|arguments| arguments.get(index));
        let mut constants =
            passed.filter(|it| !matches!(it.value, Value::Local(_) | Value::Undef | Value::Poison));
        let Some(first) = constants.next() else {
            let name = before.show_local(before.params()[index].id);
            return Err(format!(
                "the runs that differ may depend on values of {name} that no caller passes"
            ));
        };
        if constants.all(|other| other == first) {
            narrower.arguments.insert(index, first.clone());
        }
    }
    Ok(Some(narrower))
}

/// The calls whose results are used.
fn used_calls(function: &Function) -> Vec<&Inst> {
    let insts = || function.insts().map(|(_, inst)| &**inst).filter(|inst| !inst.is_debug());
    let used: FxHashSet<_> = insts().flat_map(Inst::locals).collect();
    insts().filter(|inst| inst.call().is_some() && used.contains(&inst.id)).collect()
}

/// How often a function calls each of the functions that it names.
fn call_counts(function: &Function) -> BTreeMap<&Name, usize> {
    let mut counts = BTreeMap::new();
    for name in function.insts().filter_map(|(_, inst)| inst.callee_name()) {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

/// The same, for those that its module defines.
fn defined_callees(function: &Function) -> BTreeMap<&Name, usize> {
    let mut counts = call_counts(function);
    counts
        .retain(|name, _| function.module().global(name).is_some_and(|it| it.outline().is_some()));
    counts
}

/// In the order of the text. A store has no callee.
pub(super) fn stores_and_calls(function: &Function) -> Vec<Option<&Name>> {
    let insts = function.insts().map(|(_, inst)| inst).filter(|inst| !inst.is_debug());
    insts
        .filter(|inst| inst.opcode == Opcode::Store || inst.call().is_some())
        .map(|inst| inst.callee_name())
        .collect()
}

/// All that an optimizer could have folded, leaving out what control-flow passes add or delete.
pub(super) fn operations(function: &Function) -> Vec<(Opcode, Option<&Name>)> {
    let is_plumbing = |opcode: Opcode| {
        use Opcode::*;
        opcode.is_terminator() || matches!(opcode, Phi | Xor | ICmp | DebugRecord)
    };
    let insts = function.insts().map(|(_, inst)| inst);
    let insts = insts.filter(|inst| !is_plumbing(inst.opcode) || inst.call().is_some());
    let mut operations: Vec<_> = insts.map(|inst| (inst.opcode, inst.callee_name())).collect();
    // A call may stay for its effects when its result has been folded.
    operations
        .extend(used_calls(function).into_iter().map(|call| (Opcode::Phi, call.callee_name())));
    operations.sort_unstable();
    operations
}
