//! Rewrites any control flow as nested if-then and do-while shapes, after LLVM's `structurizecfg`.
//!
//! `prepare` removes what that pass cannot handle, `region` rewires one region after another, and
//! `story` turns the recorded steps into words and marks. Blocks, edges and names follow LLVM. Its
//! hoisting of cheap instructions is left out, since that can change a program's result.

mod editor;
mod incoming;
mod llvm;
mod order;
pub(crate) mod overlays;
mod prepare;
mod region;
mod shape;
mod story;
mod tokens;

use cfgscope_analysis::{Cfg, Cycles, endless_loops, input_trace};
use cfgscope_ir::{BlockId, Function, Opcode};
use cfgscope_trace::{Halt, Keep, Progress, Recorder};
use editor::Editor;
pub use shape::is_structured;
use story::{Deed, phase};

use crate::definition::Definition;
use crate::{Interest, Options, Replay};

pub(crate) const PASS: Definition = Definition {
    name: "structurize",
    title: "Structurize",
    phases: phase::ALL,
    stops: prepare::STOPS,
    switches: &[],
    inapplicable,
    suits: |module, function| {
        cfgscope_symbols::is_device(module) || function.header().is_some_and(|it| it.is_kernel())
    },
    needs_valid_input: true,
    run,
    adds_blocks: true,
    extra_findings: cfgscope_check::structurize,
    preparation: &[phase::PRUNE, phase::PREPARE],
    forecast: |_| Vec::new(),
    interest: Interest::Tried { promise: |_| 0, bytes: 256 << 10 },
    in_llvm: Some(llvm::IN_LLVM),
};

/// A cheap estimate of how much the pass has to show for a function, for choosing among several.
/// It is 0 if the pass would leave the function alone or find no branch in it.
pub fn activity(function: &Function) -> usize {
    if inapplicable(function).is_some() {
        return 0;
    }
    let branches: usize = function.blocks().map(|it| it.successors().len().saturating_sub(1)).sum();
    if is_structured(function) {
        return branches.min(1);
    }
    let cycles = Cycles::of(&Cfg::of(function));
    let doors = cycles.all().iter().map(|cycle| cycle.entries.len() + cycle.exit_blocks.len());
    1 + branches + doors.sum::<usize>()
}

/// What the pass makes of a function that it applies to, if it takes each region's nodes in the
/// order given. Regions come as in its trace, and the same edges must run backwards as there.
pub fn in_orders(function: &Function, orders: &[Vec<BlockId>]) -> Result<Function, Halt> {
    let progress = Progress::default();
    let mut recorder = Recorder::new(input_trace(function), Keep::Result, &progress);
    recorder.guard(|it| perform(it, &Options::default(), orders))?;
    Ok(recorder.function().clone())
}

fn run(recorder: &mut Recorder<'_>, options: &Options) -> Result<(), Halt> {
    if recorder.function().insts().any(|(_, inst)| !tokens::can_be_phi(&inst.ty)) {
        rehearse(recorder.rehearsal(), options)?;
    }
    perform(recorder, options, &[])
}

/// Only a run shows whether the rules for tokens can be kept, and a refusal must change nothing.
fn rehearse(mut recorder: Recorder<'_>, options: &Options) -> Result<(), Halt> {
    let input = recorder.function().clone();
    if let Err(refusal @ Halt::NotApplicable(_)) = recorder.guard(|it| perform(it, options, &[])) {
        return Err(refusal);
    }
    match tokens::misnested(recorder.function()) {
        Some(token) if tokens::misnested(&input).is_none() => Err(Halt::NotApplicable(format!(
            "Structurization does not run, because a use of the convergence token {} would come after a \
             use of an older one, which LLVM forbids.",
            recorder.function().show_local(token)
        ))),
        _ => Ok(()),
    }
}

fn perform(
    recorder: &mut Recorder<'_>,
    options: &Options,
    orders: &[Vec<BlockId>],
) -> Result<(), Halt> {
    let mut editor = Editor::new(recorder, options.replay == Some(Replay::Backedge));
    prepare::run(&mut editor, options.stop_after)?;
    if options.stop_after.is_some() {
        return Ok(());
    }
    prepare::remove_unreachable(&mut editor)?;
    let summary = region::structurize_all(&mut editor, orders)?;
    editor.step(Deed::Finish(summary))
}

fn inapplicable(function: &Function) -> Option<String> {
    let refusal = |block, what: &str, why: &str| {
        let block = function.show_block(block);
        format!("Structurization does not run, because {block} ends in {what}, {why}.")
    };
    let odd_branch = function.blocks().find_map(|block| {
        let opcode = block.terminator()?.opcode;
        let why = match opcode {
            Opcode::Invoke => "whose unwind edge cannot be led through a Flow block",
            Opcode::CallBr | Opcode::IndirectBr => "whose edges cannot be led through a Flow block",
            Opcode::UnknownTerminator => "which may do more than branch",
            _ => return None,
        };
        let article = if opcode == Opcode::CallBr { "a" } else { "an" };
        Some(refusal(block.id, &format!("{article} {}", opcode.word()), why))
    });
    odd_branch.or_else(|| {
        function.blocks().find_map(|block| prepare::fixed_exit(block))?;
        let cfg = Cfg::of(function);
        let mut exits = endless_loops(&cfg);
        exits.extend(cfg.blocks().iter().filter(|block| cfg.successors(**block).is_empty()));
        let reachable: rustc_hash::FxHashSet<_> = cfg.postorder().into_iter().collect();
        exits.retain(|block| reachable.contains(block));
        let fixed = |block: &_| Some((*block, prepare::fixed_exit(function.block(*block))?));
        let (block, what) = exits.iter().find_map(fixed).filter(|_| exits.len() > 1)?;
        Some(refusal(block, what, "which cannot be merged with the function's other exits"))
    })
}
