//! What a pass may assume about a call, from its attributes or because it is an intrinsic.

use cfgscope_ir::{
    AtomicOrdering, Attribute, Flags, Function, Header, Inst, Module, Opcode, Operand, Position,
    Value,
};

use super::{Personality, intrinsics};

/// LLVM gives an intrinsic its attributes even if the declaration leaves them out.
const NORETURN_INTRINSICS: &[&str] =
    &["eh.sjlj.longjmp", "trap", "ubsantrap", "wasm.rethrow", "wasm.throw"];

/// Whether a call, or the function that it names, states a function attribute.
pub(super) fn has(module: &Module, call: &Inst, attribute: Attribute) -> bool {
    module.call_attributes(call, Position::Function).has(attribute)
}

pub fn never_returns(module: &Module, inst: &Inst) -> bool {
    intrinsics::name(inst).is_some_and(|name| NORETURN_INTRINSICS.contains(&name))
        || has(module, inst, Attribute::NoReturn)
}

pub fn never_throws(module: &Module, inst: &Inst) -> bool {
    intrinsics::never_calls(module, inst)
        || intrinsics::is_lowered_to_call(inst)
        || has(module, inst, Attribute::NoUnwind)
}

/// Unlike the opposite of [`never_throws`], this is false where a fragment does not tell.
pub fn may_throw(module: &Module, call: &Inst) -> bool {
    let is_described = match call.callee() {
        Some(Value::Global(name)) => {
            module.global(name).is_some() || intrinsics::name(call).is_some()
        }
        Some(Value::Constant(callee)) => callee.as_inline_asm().is_none_or(|asm| asm.may_unwind),
        _ => true,
    };
    is_described
        && call.call().is_some()
        && module.call_attributes(call, Position::Function).is_complete()
        && !never_throws(module, call)
}

/// Whether hardware faults are exceptions too, as under SEH and in C++ compiled with `/EHa`.
pub fn faults_unwind(function: &Function) -> bool {
    Personality::of(function).is_some_and(Personality::is_seh)
        || function.module().has_flag("eh-asynch")
}

pub fn is_convergent(module: &Module, call: &Inst) -> bool {
    intrinsics::is_convergent(call) || has(module, call, Attribute::Convergent)
}

/// False if the attribute could be in a group that a fragment leaves out.
pub fn surely_lacks(module: &Module, header: &Header, attribute: Attribute) -> bool {
    let attributes = module.header_attributes(header, Position::Function);
    attributes.is_complete() && !attributes.has(attribute)
}

/// Whether an instruction matters even if nothing uses its result.
pub fn has_effects(module: &Module, inst: &Inst) -> bool {
    use Opcode::*;
    match inst.opcode {
        Call | Invoke => intrinsics::name(inst) != Some("donothing") && !is_pure_call(module, inst),
        Load => {
            inst.has_flag(Flags::VOLATILE)
                || inst.ordering().is_some_and(|it| it != AtomicOrdering::Unordered)
        }
        Phi | Select | Freeze | FNeg | ICmp | FCmp | Alloca | GetElementPtr | ExtractElement
        | InsertElement | ShuffleVector | ExtractValue | InsertValue => false,
        opcode => !opcode.is_binary() && !opcode.is_cast(),
    }
}

fn is_pure_call(module: &Module, inst: &Inst) -> bool {
    let attributes = module.call_attributes(inst, Position::Function);
    attributes.has(Attribute::WillReturn)
        && attributes.has(Attribute::NoUnwind)
        && !attributes.memory().may_write()
        && !inst.is_debug()
}

/// Why control cannot pass an instruction.
#[derive(Clone, Copy)]
pub enum DeadEnd {
    NoReturn,
    FailedGuard,
    BadCall,
    BadStore,
    FalseAssumption,
}

pub fn dead_end(function: &Function, inst: &Inst) -> Option<DeadEnd> {
    let is_invalid = |pointer: &Operand| match pointer.value {
        Value::Undef | Value::Poison => true,
        Value::Null | Value::Zero => {
            let attributes =
                function.module().header_attributes(function.header(), Position::Function);
            pointer.ty.address_space() == Some(0) && !attributes.has(Attribute::NullPointerIsValid)
        }
        _ => false,
    };
    match inst.opcode {
        Opcode::Store if is_invalid(&inst.operands[1]) && !inst.has_flag(Flags::VOLATILE) => {
            Some(DeadEnd::BadStore)
        }
        Opcode::Call | Opcode::Invoke if is_invalid(&inst.operands[0]) => Some(DeadEnd::BadCall),
        Opcode::Call => match (intrinsics::name(inst), inst.operand(1)) {
            (Some("assume"), Some(&Value::FALSE | Value::Undef | Value::Poison)) => {
                Some(DeadEnd::FalseAssumption)
            }
            (Some("experimental.guard"), Some(&Value::FALSE)) => Some(DeadEnd::FailedGuard),
            _ => (never_returns(function.module(), inst) && !inst.has_flag(Flags::MUSTTAIL))
                .then_some(DeadEnd::NoReturn),
        },
        _ => None,
    }
}
