//! Pads against the personality that will interpret them. The verifier checks none of this.

use cfgscope_analysis::{Personality, prose};
use cfgscope_ir::{Opcode, Operand, Value};

use super::Code;
use super::checker::{Checker, Site};

pub(super) fn check(checker: &mut Checker<'_>) {
    let Some(personality) = Personality::of(checker.function) else { return };
    let name = Personality::name(checker.function);
    let name = name.map_or("this personality".to_owned(), |name| format!("@{name}"));
    let pads = checker.pads.clone();
    if let Some(&pad) =
        pads.iter().find(|pad| pad.inst.opcode.is_funclet_pad() != personality.uses_funclets())
    {
        let (style, hint) = match personality.uses_funclets() {
            true => (
                "uses funclets for",
                "Use catchswitch and cleanuppad, or a personality such as @__gxx_personality_v0.",
            ),
            false => (
                "prepares no funclets for",
                "Use landingpad, or a personality such as @__CxxFrameHandler3.",
            ),
        };
        let message =
            format!("LLVM {style} {name}, so it cannot generate code for this {}.", pad.word());
        checker.report(Code::PersonalityMismatch, pad, message, hint);
    }
    for pad in pads {
        if pad.inst.opcode == Opcode::CatchPad {
            check_arguments(checker, pad, personality, &name);
        }
        if personality == Personality::Wasm && pad.inst.opcode == Opcode::CleanupPad {
            check_demotion(checker, pad);
        }
    }
}

fn check_arguments(checker: &mut Checker<'_>, pad: Site<'_>, personality: Personality, name: &str) {
    let arguments = pad.inst.operands.get(1..).unwrap_or_default();
    let is_symbol = |it: &Operand| it.ty.is_pointer() && it.value.as_local().is_none();
    let is_number = |it: &Operand| matches!(it.value, Value::Int(_));
    let (fits, wanted, example) = match personality {
        Personality::MsvcCxx => (
            matches!(arguments, [ty, flags, slot] if is_symbol(ty) && is_number(flags) && slot.ty.is_pointer()),
            "three: a constant type descriptor, constant flags, and a slot for the caught object",
            "To catch everything, write `[ptr null, i32 64, ptr null]`.",
        ),
        Personality::X86Seh | Personality::TableSeh => (
            matches!(arguments, [filter] if is_symbol(filter)),
            "one: a filter function",
            "Write `[ptr @filter]`, or `[ptr null]` to catch everything.",
        ),
        Personality::CoreClr => (
            matches!(arguments, [token] if is_number(token)),
            "one: the constant token of the caught type",
            "Write it like `[i32 1]`.",
        ),
        Personality::Wasm => (
            arguments.iter().all(is_symbol),
            "only constant type descriptors",
            "To catch everything, write `[ptr null]`.",
        ),
        Personality::Other => return,
    };
    if !fits {
        let given = match arguments {
            [] => "no arguments".to_owned(),
            _ => {
                let show = |it: &Operand| {
                    format!("`{} {}`", it.ty, checker.function.show_value(&it.value, &it.ty))
                };
                format!(
                    "the argument{} {}",
                    if arguments.len() > 1 { "s" } else { "" },
                    prose::list(arguments.iter().map(show))
                )
            }
        };
        let message = format!(
            "This catchpad has {given}, but {name} takes {wanted}. The code generator may crash, or write a wrong table."
        );
        checker.report(Code::CatchPadArguments, pad, message, example);
    }
}

/// WebAssembly does not outline funclets, so only a catchswitch's PHIs have to go to memory.
fn check_demotion(checker: &mut Checker<'_>, pad: Site<'_>) {
    let function = checker.function;
    let is_switch = |block: &_| {
        function.block(*block).terminator().is_some_and(|it| it.opcode == Opcode::CatchSwitch)
    };
    let phis: Vec<_> =
        Site::all_in(function.block(pad.block)).take_while(|it| it.inst.is_phi()).collect();
    if let Some(&first) = phis.first()
        && !checker.cfg.predecessors(pad.block).iter().any(is_switch)
    {
        let names = prose::list(phis.iter().map(|phi| function.show_local(phi.inst.id)));
        let message = format!(
            "By default, funclet preparation moves {names} to memory, as it does every PHI on a pad. WebAssembly needs that only in and right after a catchswitch."
        );
        let hint = "Use the catchswitch-only mode, which is `-demote-catchswitch-only` in opt.";
        checker
            .report(Code::NeedlessDemotion, first, message, hint)
            .mark(phis[1..].iter().map(|phi| phi.inst.id));
    }
}
