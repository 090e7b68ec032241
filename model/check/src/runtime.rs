//! Valid pads that a personality's tables cannot express, so that a handler, a cleanup or a caught
//! object is lost.

use cfgscope_analysis::{Personality, Survival, calls, intrinsics, prose};
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Inst, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{Checker, Site};
use super::nesting::parent;
use super::{Code, implausible};

pub(super) fn check(checker: &mut Checker<'_>, survival: &Survival) {
    let Some(personality) = Personality::of(checker.function) else { return };
    match personality {
        Personality::MsvcCxx => {
            check_handlers_in_cleanups(checker, survival);
            check_catch_objects(checker, survival);
        }
        Personality::X86Seh | Personality::TableSeh => check_pads_in_cleanups(checker, survival),
        Personality::Wasm => check_calls_in_funclets(checker, survival),
        Personality::CoreClr | Personality::Other => {}
    }
    if checker.function.module().has_flag("eh-asynch") {
        check_scopes(checker, personality);
    }
}

fn live_pads<'a>(checker: &Checker<'a>, survival: &Survival) -> Vec<Site<'a>> {
    checker.pads.iter().copied().filter(|pad| survival.reached.contains(&pad.block)).collect()
}

/// The pad that a call's bundle names.
fn funclet<'a>(checker: &Checker<'a>, call: &Inst) -> Option<Site<'a>> {
    checker.definition(call.funclet_bundle()?)
}

/// The C++ runtime ends the program if anything is thrown in a cleanup. That is what C++ asks for
/// where the exception would leave the cleanup, but not where it would be caught inside.
fn check_handlers_in_cleanups(checker: &mut Checker<'_>, survival: &Survival) {
    let (function, module) = (checker.function, checker.function.module());
    let blocks = checker.cfg.blocks().iter().copied();
    let mut doomed: FxHashSet<_> = blocks.filter(|it| !survival.reached.contains(it)).collect();
    for invoke in checker.terminators().filter(|it| survival.finished.contains(&it.block)) {
        let (Some(cleanup), Some(to)) =
            (funclet(checker, invoke.inst), invoke.inst.unwind_target())
        else {
            continue;
        };
        let around = |block| Some(parent(checker, checker.pad_in(block)?)?.block);
        if cleanup.inst.opcode != Opcode::CleanupPad
            || around(to) != Some(cleanup.block)
            || (calls::never_throws(module, invoke.inst) && !module.has_flag("eh-asynch"))
            || !doomed.remove(&to)
        {
            continue;
        }
        let lost = [vec![to], implausible::claim_doomed(checker, to, &mut doomed)].concat();
        let inside: FxHashSet<_> = lost.iter().copied().chain([cleanup.block]).collect();
        let switches = lost.iter().filter(|it| around(**it).is_some_and(|it| inside.contains(&it)));
        let switches = switches.filter_map(|block| function.block(*block).terminator());
        let handlers: Vec<BlockId> = switches.flat_map(Inst::handlers).copied().collect();
        if handlers.is_empty() {
            continue;
        }
        let message = format!(
            "This invoke is in {}, and the Microsoft C++ runtime cannot catch anything inside a cleanup. Funclet preparation will make it a call, and delete the handler{} {}, so an exception here ends the program.",
            checker.pad_name(cleanup),
            if handlers.len() > 1 { "s" } else { "" },
            prose::blocks(function, handlers)
        );
        let hint = "Move the try and its handlers into a `noinline` function, and call that from the cleanup.";
        let finding = checker.report(Code::HandlerInCleanup, invoke, message, hint);
        finding.subjects.insert(0, invoke.edge(1).into());
        finding.ghosts = lost.into_iter().map(Subject::Block).collect();
    }
}

fn check_pads_in_cleanups(checker: &mut Checker<'_>, survival: &Survival) {
    for pad in live_pads(checker, survival) {
        if let Some(cleanup) =
            parent(checker, pad).filter(|it| it.inst.opcode == Opcode::CleanupPad)
        {
            let message = format!(
                "This {} is within {}, but the SEH tables have no place for a pad inside a cleanup. The code generator will abort.",
                pad.word(),
                checker.pad_name(cleanup)
            );
            let hint = "Move the cleanup's body into a `noinline` function, and call that from the cleanup.";
            checker.report(Code::HandlerInCleanup, pad, message, hint).mark([cleanup.inst.id]);
        }
    }
}

/// The tables tell the runtime where to copy the caught object, as an offset in the frame.
fn check_catch_objects(checker: &mut Checker<'_>, survival: &Survival) {
    for pad in live_pads(checker, survival) {
        let (Opcode::CatchPad, [_, _, _, slot]) = (pad.inst.opcode, &pad.inst.operands[..]) else {
            continue;
        };
        let object = without_casts(checker, &slot.value);
        let alloca = checker.definition(object).filter(|it| it.inst.opcode == Opcode::Alloca);
        let is_fixed = |alloca: Site<'_>| {
            checker.cfg.entry() == Some(alloca.block) && alloca.inst.locals().next().is_none()
        };
        let problem = match (object, alloca) {
            (Value::Null | Value::Zero, _) => continue,
            (Value::Local(id), _) if checker.is_undefined(*id) => continue,
            // An argument of the wrong type has a finding of its own.
            _ if !slot.ty.is_pointer() || alloca.is_some_and(is_fixed) => continue,
            (_, Some(_)) => {
                "is allocated at run time, so it has no fixed place in the frame. The code generator may crash"
            }
            (_, None) => {
                "is not an alloca, so it has no place in the frame. The code generator gives it offset 0, and the runtime never copies the exception there"
            }
        };
        let message = format!("The catch object `{}` {problem}.", checker.name(&slot.value));
        let hint = "Catch into an alloca of fixed size in the entry block, and copy from that in the handler.";
        checker.report(Code::LostCatchObject, pad, message, hint).mark(slot.value.as_local());
    }
}

/// Looks through the instructions that leave an address as it is.
fn without_casts<'a>(checker: &Checker<'a>, value: &'a Value) -> &'a Value {
    let source = |value: &&'a Value| {
        let inst = checker.definition(value)?.inst;
        let (base, indices) = inst.operands.split_first()?;
        let is_same = match inst.opcode {
            Opcode::BitCast | Opcode::AddrSpaceCast => true,
            Opcode::GetElementPtr => indices.iter().all(|it| it.value == Value::Int(0)),
            _ => false,
        };
        is_same.then_some(&base.value)
    };
    std::iter::successors(Some(value), source)
        .take(cfgscope_ir::MAX_NESTING)
        .last()
        .unwrap_or(value)
}

/// In WebAssembly a plain call throws to the caller, wherever its funclet unwinds to.
fn check_calls_in_funclets(checker: &mut Checker<'_>, survival: &Survival) {
    let module = checker.function.module();
    let mut exits = FxHashMap::default();
    for site in checker.terminators() {
        let Some(to) = site.inst.unwind_target() else { continue };
        exits.extend(site.inst.handlers().iter().map(|handler| (*handler, to)));
        if site.inst.opcode == Opcode::CleanupRet {
            let pad = site.inst.operand(0).and_then(|token| checker.definition(token));
            exits.extend(pad.map(|pad| (pad.block, to)));
        }
    }
    for call in checker.sites().filter(|site| site.inst.opcode == Opcode::Call) {
        if let Some(pad) = funclet(checker, call.inst)
            && let Some(&skipped) = exits.get(&pad.block)
            && survival.reached.contains(&call.block)
            && calls::may_throw(module, call.inst)
        {
            let label = checker.label(skipped);
            let message = format!(
                "Exceptions leave {} for {label}, but this call may throw and has no unwind edge. In WebAssembly its exception goes straight to the caller, and skips {label}.",
                checker.pad_name(pad)
            );
            let hint = format!(
                "Make it an invoke with `unwind label {label}`, or mark it `nounwind` if it cannot throw."
            );
            checker.report(Code::SkippedPad, call, message, hint).mark([skipped]);
        }
    }
}

/// With `/EHa`, a marker names its scope by the pad that it unwinds to.
fn check_scopes(checker: &mut Checker<'_>, personality: Personality) {
    let marker = |site: Site<'_>| {
        let name = intrinsics::name(site.inst)?.strip_prefix("seh.")?;
        Some((name.to_owned(), site.inst.unwind_target()?))
    };
    let markers: FxHashSet<_> = checker.terminators().filter_map(marker).collect();
    for site in checker.terminators() {
        let Some((name, pad)) = marker(site) else { continue };
        let (own, other) = match name.as_str() {
            "try.end" => ("try", "scope"),
            // In a cleanup, and in C++, this marker can unwind to the scope around its own.
            "scope.end" if personality.is_seh() && site.inst.funclet_bundle().is_none() => {
                ("scope", "try")
            }
            _ => continue,
        };
        let is_opened_by = |kind| markers.contains(&(format!("{kind}.begin"), pad));
        if is_opened_by(other) && !is_opened_by(own) {
            let message = format!(
                "The scope of {} is opened by @llvm.seh.{other}.begin, but closed here by @llvm.seh.{name}. LLVM follows these markers to number the states, so a fault after this can miss its handler or cleanup.",
                checker.label(pad)
            );
            let hint = "Open and close a scope with the same kind of marker.";
            checker.report(Code::UnbalancedScope, site, message, hint).mark([pad]);
        }
    }
}
