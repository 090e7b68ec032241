//! Where pads may stand, and what may name them.

use cfgscope_ir::{Clause, Flags, Inst, Opcode, Type, Value};

use super::Code;
use super::checker::{Checker, Site, with_article};

pub(super) fn check(checker: &mut Checker<'_>) {
    check_personality(checker);
    check_landing_types(checker);
    for pad in checker.pads.clone() {
        check_position(checker, pad);
    }
    for site in checker.sites() {
        match site.inst.opcode {
            Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad => {
                check_parent(checker, site)
            }
            Opcode::CatchRet => check_exit(checker, site, Opcode::CatchPad),
            Opcode::CleanupRet => check_exit(checker, site, Opcode::CleanupPad),
            Opcode::LandingPad => check_clauses(checker, site),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => check_bundle(checker, site),
            _ => {}
        }
    }
}

fn check_personality(checker: &mut Checker<'_>) {
    let header = checker.function.header();
    if header.personality.is_some() || !header.is_as_written {
        return;
    }
    let resume = || checker.terminators().find(|site| site.inst.opcode == Opcode::Resume);
    if let Some(site) = checker.pads.first().copied().or_else(resume) {
        let usual = if site.inst.opcode.is_funclet_pad() {
            "__CxxFrameHandler3"
        } else {
            "__gxx_personality_v0"
        };
        let message = format!("This {} is in a function that has no personality.", site.word());
        let hint = format!("Add one to the `define` line, such as `personality ptr @{usual}`.");
        checker.report(Code::MissingPersonality, site, message, hint);
    }
}

fn check_position(checker: &mut Checker<'_>, pad: Site<'_>) {
    if checker.pad_in(pad.block).is_none_or(|first| first.position != pad.position) {
        let message = format!(
            "This {} is not at the start of {}: only PHIs may come before a pad.",
            pad.word(),
            checker.label(pad.block)
        );
        let hint = match pad.inst.opcode {
            Opcode::CatchSwitch => {
                "Move the other instructions into its predecessors or its handlers."
            }
            _ => "Move the other instructions after it.",
        };
        checker.report(Code::PadNotFirst, pad, message, hint);
    } else if checker.cfg.entry() == Some(pad.block) && checker.function.header().is_as_written {
        let message = format!(
            "The entry block starts with {}, but nothing can unwind to it.",
            with_article(pad.inst.opcode)
        );
        checker.report(Code::PadInEntry, pad, message, "Put a new entry block in front of it.");
    }
}

/// What a token is, such as `%p, a catchpad`, unless it is one of `allowed`. An undefined token
/// has been reported already.
fn misfit(checker: &Checker<'_>, token: &Value, allowed: &[Opcode]) -> Option<String> {
    let name = std::fmt::from_fn(|f| f.write_str(&checker.name(token)));
    match (checker.definition(token), token) {
        (Some(site), _) if allowed.contains(&site.inst.opcode) => None,
        (Some(site), _) => Some(format!("{name}, {}", with_article(site.inst.opcode))),
        (None, Value::Local(id)) if checker.is_undefined(*id) => None,
        (None, Value::Local(_)) => Some(format!("{name}, an argument")),
        (None, _) => Some(format!("`{name}`")),
    }
}

const FUNCLETS: &[Opcode] = &[Opcode::CatchPad, Opcode::CleanupPad];

fn check_parent(checker: &mut Checker<'_>, pad: Site<'_>) {
    let Some(parent) = pad.inst.operand(0) else { return };
    let (allowed, hint) = match pad.inst.opcode {
        Opcode::CatchPad => (
            &[Opcode::CatchSwitch][..],
            "Put it within the catchswitch that lists its block as a handler.",
        ),
        _ if *parent == Value::None => return,
        _ => (
            FUNCLETS,
            "Put it within the catchpad or cleanuppad around it, or `within none` in the function body.",
        ),
    };
    if let Some(parent) = misfit(checker, parent, allowed) {
        let message =
            format!("This {} is within {parent}, which cannot be its parent.", pad.word());
        checker.report(Code::BadParentPad, pad, message, hint);
    }
}

fn check_exit(checker: &mut Checker<'_>, exit: Site<'_>, pad: Opcode) {
    if let Some(token) = exit.inst.operand(0).and_then(|token| misfit(checker, token, &[pad])) {
        let message = format!(
            "This {} leaves {token}, but it can only leave {}.",
            exit.word(),
            with_article(pad)
        );
        let hint = "Leave a catchpad with `catchret`, and a cleanuppad with `cleanupret`.";
        checker.report(Code::BadPadOperand, exit, message, hint);
    }
}

fn check_bundle(checker: &mut Checker<'_>, call: Site<'_>) {
    let Some(details) = call.inst.call() else { return };
    let count = details.bundles.iter().filter(|bundle| bundle.tag == "funclet").count();
    let problem = match call.inst.bundle("funclet") {
        None => return,
        Some(_) if count > 1 => format!("has {count} \"funclet\" bundles"),
        Some([operand]) => match misfit(checker, &operand.value, FUNCLETS) {
            Some(token) => format!("has a \"funclet\" bundle that names {token}"),
            None => return,
        },
        Some(operands) => format!("has a \"funclet\" bundle with {} operands", operands.len()),
    };
    let hint = "Give it one bundle that names the catchpad or cleanuppad around it, or none in the function body.";
    checker.report(Code::BadBundle, call, format!("This {} {problem}.", call.word()), hint);
}

fn check_clauses(checker: &mut Checker<'_>, pad: Site<'_>) {
    let inst = pad.inst;
    let types = || inst.operands.iter().map(|clause| checker.function.module().resolve(&clause.ty));
    let is_filter = |ty: &Type| matches!(ty, Type::Array(..));
    let (problem, hint) = if inst.operands.is_empty() && !inst.has_flag(Flags::CLEANUP) {
        (
            "has no clause, so it would never be entered",
            "Add `cleanup`, or a `catch` or `filter` clause.",
        )
    } else if inst.locals().next().is_some() {
        (
            "has a clause that is not a constant",
            "Name the type's descriptor, or `null` to catch everything.",
        )
    } else if types().any(|ty| !ty.is_pointer() && !is_filter(ty))
        || types().any(is_filter) != inst.clauses().any(|it| it == Clause::Filter)
    {
        (
            "has a clause of the wrong type",
            "Give `catch` a pointer, and `filter` an array of pointers.",
        )
    } else {
        return;
    };
    checker.report(Code::BadLandingPad, pad, format!("This landingpad {problem}."), hint);
}

/// All landingpads and resumes of a function pass on one type of exception value.
fn check_landing_types(checker: &mut Checker<'_>) {
    fn exception_type(inst: &Inst) -> Option<&Type> {
        match inst.opcode {
            Opcode::LandingPad => Some(&inst.ty),
            Opcode::Resume => Some(&inst.operands.first()?.ty),
            _ => None,
        }
    }
    let sites = checker.pads.clone().into_iter().chain(checker.terminators());
    let mut typed = sites.filter_map(|site| Some((site, exception_type(site.inst)?)));
    let Some((first, expected)) = typed.next() else { return };
    let module = checker.function.module();
    if let Some((site, ty)) = typed.find(|(_, ty)| !super::types::agree(module, ty, expected)) {
        let message = format!(
            "This {} has type {ty}, but the {} in {} has {expected}.",
            site.word(),
            first.word(),
            checker.label(first.block)
        );
        let hint = "Use one type for every landingpad and resume of a function.";
        checker.report(Code::BadLandingPad, site, message, hint).mark([first.inst.id]);
    }
}
