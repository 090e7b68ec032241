//! A `swifterror` slot lives in a register, so its address can only be loaded from, stored to, and
//! passed on as such.

use cfgscope_ir::{Attribute, Detail, Flags, Inst, Module, Opcode, Value, ValueId};
use rustc_hash::FxHashSet;

use super::Code;
use super::checker::Checker;
use super::must_tail::signatures_agree;

type Problem = (String, &'static str);

pub(super) fn check(checker: &mut Checker<'_>) {
    let function = checker.function;
    let params = function.module().parameters_with(function.header(), Attribute::SwiftError);
    let params = params.into_iter().filter_map(|index| Some(function.params().get(index)?.id));
    let allocas = checker
        .sites()
        .filter(|site| site.inst.opcode == Opcode::Alloca && site.inst.has_flag(Flags::SWIFTERROR));
    let slots: FxHashSet<ValueId> = params.chain(allocas.map(|site| site.inst.id)).collect();
    for site in checker.sites() {
        let problem = match site.inst.opcode {
            Opcode::Call | Opcode::Invoke => call_fault(checker, site.inst, &slots),
            Opcode::Load | Opcode::Unknown | Opcode::UnknownTerminator => None,
            _ if slots.is_empty() => None,
            _ if slots.contains(&site.inst.id) => alloca_fault(site.inst),
            _ => use_fault(checker, site.inst, &slots),
        };
        if let Some((message, hint)) = problem {
            checker.report(Code::BadSwiftError, site, message, hint);
        }
    }
}

fn alloca_fault(alloca: &Inst) -> Option<Problem> {
    let is_pointer = matches!(&alloca.detail, Detail::Element(ty) if ty.is_pointer());
    let is_single = matches!(alloca.operand(0), None | Some(Value::Int(1)));
    let message = "A swifterror alloca must hold exactly one pointer.";
    (!is_pointer || !is_single).then(|| (message.into(), "Write `alloca swifterror ptr`."))
}

fn use_fault(checker: &Checker<'_>, inst: &Inst, slots: &FxHashSet<ValueId>) -> Option<Problem> {
    let address = inst.operand(1).filter(|_| inst.opcode == Opcode::Store);
    let used = inst.operands.iter().filter(|it| !it.is_debug() && Some(&it.value) != address);
    let slot = used.filter_map(|it| it.value.as_local()).find(|id| slots.contains(id))?;
    let message = format!(
        "This {} uses the address {}, but a swifterror slot can only be loaded from, stored to or passed on.",
        inst.opcode.word(),
        checker.function.show_local(slot)
    );
    Some((message, "Copy the error to an ordinary alloca, and use that."))
}

fn call_fault(checker: &Checker<'_>, call: &Inst, slots: &FxHashSet<ValueId>) -> Option<Problem> {
    let module = checker.function.module();
    let stated = module.arguments_with(call, Attribute::SwiftError);
    let declared = declared_positions(module, call);
    if stated.is_empty() && declared.is_empty() && slots.is_empty() {
        return None;
    }
    let fixed = module.call_signature(call).params.len();
    if stated.iter().filter(|index| **index < fixed).count() > 1 {
        let message = format!("This {} has more than one swifterror argument.", call.opcode.word());
        return Some((message, "Keep the attribute on only one of them."));
    }
    call.arguments().iter().enumerate().find_map(|(index, argument)| {
        let is_marked = [&stated, &declared].iter().any(|it| it.binary_search(&index).is_ok());
        let (local, name) = (argument.value.as_local(), || checker.name(&argument.value));
        match local.is_some_and(|id| slots.contains(&id)) {
            _ if argument.is_debug() || local.is_some_and(|id| checker.is_undefined(id)) => None,
            true if !is_marked => Some((
                format!("{} is a swifterror slot, but is passed as an ordinary argument.", name()),
                "Mark the argument `swifterror`, or pass a copy.",
            )),
            false if is_marked && index < fixed => Some((
                format!(
                    "The swifterror argument `{}` is no swifterror alloca or parameter.",
                    name()
                ),
                "Pass an `alloca swifterror ptr`, or this function's own swifterror parameter.",
            )),
            _ => None,
        }
    })
}

/// The callee's swifterror parameters, which count only if it is called with its own type.
fn declared_positions(module: &Module, call: &Inst) -> Vec<usize> {
    let Some(header) = call.callee_name().and_then(|name| module.global(name)?.header()) else {
        return Vec::new();
    };
    let mut positions = module.parameters_with(header, Attribute::SwiftError);
    if !positions.is_empty()
        && !signatures_agree(module, &header.signature, &module.call_signature(call))
    {
        positions.clear();
    }
    positions
}
