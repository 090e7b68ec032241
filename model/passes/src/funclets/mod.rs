//! Funclet preparation, which LLVM calls `win-eh-prepare`.
//!
//! It gives each block to exactly one funclet, takes PHIs off the pads, and deletes what cannot
//! run where it stands. Each phase has a file here, and one under `steps/` for its wording.

mod branches;

mod cleanup;
mod clone;
mod color;
mod demote;
mod editor;
mod forecast;
mod implausible;
mod llvm;
mod losses;
mod phis;
mod repair;
mod simplify;
mod slot;
mod steps;
mod unreachable;

use cfgscope_analysis::Personality;
use cfgscope_ir::Function;
use cfgscope_trace::{Halt, Phase, Recorder};
use cfgscope_unwind::numbering;
pub use forecast::Forecast;
pub(crate) use losses::Cause;
pub use losses::Loss;

use self::editor::Editor;
use self::losses::Incident;
use crate::definition::Definition;
use crate::{Interest, Options, Replay, Setting, Switch};

const UNREACHABLE: Phase = Phase("unreachable");
const COLOR: Phase = Phase("colour");
const CLONE: Phase = Phase("clone");
const RETARGET: Phase = Phase("retarget");
const PRUNE: Phase = Phase("prune");
const REPAIR: Phase = Phase("repair");
const DEMOTE: Phase = Phase("demote");
const IMPLAUSIBLE: Phase = Phase("implausible");
const CLEANUP: Phase = Phase("cleanup");
const VERIFY: Phase = Phase("verify");

pub(crate) const PASS: Definition = Definition {
    name: "funclets",
    title: "Funclets",
    phases: &[
        UNREACHABLE,
        COLOR,
        CLONE,
        RETARGET,
        PRUNE,
        REPAIR,
        DEMOTE,
        IMPLAUSIBLE,
        CLEANUP,
        VERIFY,
        numbering::PHASE,
    ],
    stops: &[UNREACHABLE.0, COLOR.0, CLONE.0, DEMOTE.0, IMPLAUSIBLE.0, CLEANUP.0],
    switches: &[
        Switch {
            flag: "catchswitch-only",
            alias: Some("demote-catchswitch-only"),
            help: "demote only the PHIs that WebAssembly needs demoted",
            setting: Setting::Toggle {
                title: "Wasm demotion",
                hint: "Demote only the PHIs in or right after a catchswitch, as WebAssembly needs",
                field: |options| &mut options.catchswitch_only,
            },
        },
        Switch {
            flag: "number-states",
            alias: None,
            help: "go on to number the EH states, as code generation does",
            setting: Setting::Toggle {
                title: "States",
                hint: "After the pass, number the EH states step by step, as code generation does",
                field: |options| &mut options.number_states,
            },
        },
    ],
    inapplicable,
    suits: |_, function| function.outline().is_some_and(|outline| outline.funclets > 0),
    needs_valid_input: true,
    run: |recorder, options| prepare(recorder, options).map(drop),
    adds_blocks: true,
    extra_findings: |_| Vec::new(),
    preparation: &[],
    forecast,
    interest: Interest::Tried { promise: |outline| outline.funclets, bytes: 2 << 20 },
    in_llvm: Some(llvm::IN_LLVM),
};

fn forecast(function: &Function) -> Vec<&'static str> {
    let Forecast { clones, demotions, .. } = Forecast::of(function);
    let work = [(clones, "clones"), (demotions, "demotes")].into_iter();
    work.filter(|(count, _)| *count > 0).map(|(_, word)| word).collect()
}

fn prepare(recorder: &mut Recorder<'_>, options: &Options) -> Result<Vec<Incident>, Halt> {
    let editor = &mut Editor::new(recorder, options.replay == Some(Replay::Catchret));
    let stops_after = |phase: Phase| options.stop_after == Some(phase.0);

    unreachable::remove(editor, UNREACHABLE)?;
    if stops_after(UNREACHABLE) {
        return Ok(Vec::new());
    }
    let mut funclets = color::color(editor)?;
    if stops_after(COLOR) {
        return Ok(Vec::new());
    }
    clone::separate(editor, &mut funclets)?;
    if editor.is_replay {
        // The fault shows now, but not in the pass's own colour table.
        color::verify(editor, color::Goal::Cloned)?;
    }
    if stops_after(CLONE) {
        return Ok(Vec::new());
    }
    let incidents = demote::demote(editor, options)?;
    if stops_after(DEMOTE) {
        return Ok(incidents);
    }
    implausible::remove(editor, &funclets)?;
    if stops_after(IMPLAUSIBLE) {
        return Ok(incidents);
    }
    cleanup::clean_up(editor)?;
    if stops_after(CLEANUP) {
        return Ok(incidents);
    }
    color::verify(editor, color::Goal::Prepared)?;
    if options.number_states {
        numbering::steps(editor.function()).into_iter().try_for_each(|step| editor.step(step))?;
    }
    Ok(incidents)
}

fn inapplicable(function: &Function) -> Option<String> {
    let has = |wanted: fn(cfgscope_ir::Opcode) -> bool| {
        function.blocks().filter_map(|block| block.pad()).any(|pad| wanted(pad.opcode))
    };
    let name =
        || Personality::name(function).map_or("this one".to_owned(), |name| format!("@{name}"));
    let mentions_personality = || function.module().mentions_personality(function.global());
    Some(match Personality::of(function) {
        Some(personality) if personality.uses_funclets() => return None,
        None if has(|_| true) && mentions_personality() => "Funclet preparation does not run, because \
            this function's `define` line could not be read as far as its personality."
            .to_owned(),
        None if has(|_| true) => "Funclet preparation does not run, because this function has pads but \
            no personality. Add one, such as `personality ptr @__CxxFrameHandler3`, to its `define` line."
            .to_owned(),
        None => "Funclet preparation does not run, because this function has no personality: it \
            handles no exceptions."
            .to_owned(),
        Some(_) if has(|opcode| !opcode.is_funclet_pad()) => format!(
            "Funclet preparation does not run, because this function handles exceptions with landing \
             pads ({}), not with funclets. Compile for a target such as x86_64-pc-windows-msvc to get those.",
            name()
        ),
        Some(_) => format!(
            "Funclet preparation does not run, because LLVM does not count {} among the personalities \
             that use funclets: __CxxFrameHandler3, __C_specific_handler, _except_handler3, \
             _except_handler4, ProcessCLRException and __gxx_wasm_personality_v0.",
            name()
        ),
    })
}
