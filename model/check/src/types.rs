//! Operands against their definitions, and against what their instruction takes.

use std::iter::zip;

use cfgscope_ir::{Detail, Inst, Module, Opcode, Operand, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Code;
use super::checker::{Checker, Site};

pub(super) fn check(checker: &mut Checker<'_>) {
    let function = checker.function;
    let params: FxHashMap<_, _> = function.params().iter().map(|it| (it.id, &it.ty)).collect();
    let mut reported = FxHashSet::default();
    for site in checker.sites() {
        if matches!(site.inst.opcode, Opcode::Unknown | Opcode::UnknownTerminator) {
            continue;
        }
        let before = checker.findings.len();
        for (index, operand) in site.inst.operands.iter().enumerate() {
            let Some(id) = operand.value.as_local().filter(|_| !operand.is_debug()) else {
                continue;
            };
            let definition = checker.site(id);
            let ty = definition.map(|it| &it.inst.ty).or_else(|| params.get(&id).copied());
            // A callee's address space is not part of its operand.
            let is_callee = index == 0 && site.inst.call().is_some();
            let fits = |ty: &Type| {
                (is_callee && ty.is_pointer()) || agree(function.module(), ty, &operand.ty)
            };
            if let Some(ty) = ty.filter(|ty| !fits(ty))
                && reported.insert(id)
            {
                let message = format!(
                    "{} has type {ty}, but is used here as {}.",
                    function.show_local(id),
                    operand.ty
                );
                let hint = "Correct one of the two types, or convert the value first.";
                checker.report(Code::TypeMismatch, site, message, hint).mark([id]);
            }
        }
        if checker.findings.len() == before {
            check_inst(checker, site);
        }
    }
}

/// False only if LLVM 22, which reads every pointer as opaque, surely sees two types.
pub(super) fn agree(module: &Module, a: &Type, b: &Type) -> bool {
    use Type::*;
    match (a, b) {
        (Unknown | Other(_), _) | (_, Unknown | Other(_)) => true,
        (Named(x), Named(y)) if x == y => true,
        // Old IR can give a second name to any type but a struct.
        (Named(_), _) | (_, Named(_)) => [a, b].iter().any(|ty| {
            matches!(ty, Named(_)) && !matches!(module.resolve(ty), Struct { .. } | Named(_))
        }),
        (Array(m, x), Array(n, y)) => m == n && agree(module, x, y),
        (Vector { element: x, .. }, Vector { element: y, .. }) => {
            lanes(a) == lanes(b) && agree(module, x, y)
        }
        (Struct { fields: x, packed: p }, Struct { fields: y, packed: q }) => {
            p == q && x.len() == y.len() && zip(&**x, &**y).all(|(x, y)| agree(module, x, y))
        }
        _ if a.is_pointer() => a.address_space() == b.address_space(),
        _ => a == b,
    }
}

pub(super) fn lanes(ty: &Type) -> Option<(u32, bool)> {
    match *ty {
        Type::Vector { length, scalable, .. } => Some((length, scalable)),
        _ => None,
    }
}

fn check_inst(checker: &mut Checker<'_>, site: Site<'_>) {
    let inst = site.inst;
    if let Some(problem) = super::operands::fault(checker.function, inst) {
        let hint = "Use an operand of the right type, or the instruction that suits this one.";
        checker.report(Code::BadOperand, site, problem, hint);
        return;
    }
    match inst.opcode {
        Opcode::Ret => check_return(checker, site),
        Opcode::Switch => check_cases(checker, site),
        Opcode::Phi | Opcode::Select if inst.ty == Type::Token => {
            let message = format!(
                "This {} chooses between tokens, but the pad that a token stands for must be known without running the code.",
                if inst.is_phi() { "PHI" } else { "select" }
            );
            let hint = "Give each funclet its own copy of the code that uses the token.";
            checker.report(Code::TokenMisuse, site, message, hint);
        }
        Opcode::Alloca | Opcode::Load | Opcode::Store
            if memory_type(inst) == Some(&Type::Token) =>
        {
            let message =
                format!("This {} keeps a token in memory, but a token has no size.", site.word());
            checker.report(Code::TokenMisuse, site, message, "Use the token directly.");
        }
        Opcode::Call | Opcode::Invoke | Opcode::CallBr => super::calls::check(checker, site),
        _ => {}
    }
}

/// The type that an alloca, a load or a store has in memory.
fn memory_type(inst: &Inst) -> Option<&Type> {
    match &inst.detail {
        Detail::Element(ty) => Some(ty),
        _ if inst.opcode == Opcode::Load => Some(&inst.ty),
        _ => Some(&inst.operands.first()?.ty),
    }
}

fn check_return(checker: &mut Checker<'_>, ret: Site<'_>) {
    let header = checker.function.header();
    let given = ret.inst.operands.first().map_or(&Type::Void, |operand| &operand.ty);
    let expected = &header.signature.result;
    if header.is_as_written && !agree(checker.function.module(), given, expected) {
        let message =
            format!("This returns {given}, but the function's result type is {expected}.");
        checker.report(Code::ReturnType, ret, message, "Correct the `ret`, or the `define` line.");
    }
}

fn check_cases(checker: &mut Checker<'_>, switch: Site<'_>) {
    let mut slots = FxHashMap::default();
    for (slot, Operand { ty, value }) in switch.inst.operands.iter().enumerate().skip(1) {
        if let Some(earlier) = slots.insert(value, slot) {
            let message = format!(
                "This switch has two cases for {}.",
                checker.function.show_value(value, ty)
            );
            let edges = [switch.edge(earlier), switch.edge(slot)];
            checker.report(Code::DuplicateCase, switch, message, "Remove one of them.").mark(edges);
            return;
        }
    }
}
