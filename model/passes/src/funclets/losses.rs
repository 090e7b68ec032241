//! The values that LLVM 22's demotion loses, found by replaying it.

use cfgscope_analysis::{Coloring, input_trace};
use cfgscope_ir::{Block, BlockId, Function, Opcode, Type, ValueId};
use cfgscope_trace::{Keep, Progress, Recorder};
use rustc_hash::FxHashSet;

use super::prepare;
use crate::{Options, Replay};

/// A PHI on a catchswitch whose value is lost, in the input's ids.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    /// `None` if it is cloning that adds the PHI.
    pub(crate) phi: Option<ValueId>,
    pub(crate) pad: BlockId,
    /// Where the wrong store is.
    pub(crate) block: BlockId,
    pub(crate) cause: Cause,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cause {
    /// Another PHI on a pad should get it, and gets poison. Cloning may add that one too.
    Poison { user: Option<ValueId> },
    /// Its slot gets the next value while this one is still needed.
    Overwritten,
}

/// A [`Loss`] as demotion sees it, after cloning.
pub(super) struct Incident {
    pub phi: ValueId,
    pub pad: BlockId,
    pub block: BlockId,
    pub cause: Cause,
    /// The store, or the PHI that stays, which has the wrong value.
    pub carrier: ValueId,
    pub terminator: ValueId,
}

impl Loss {
    /// One for each PHI that is lost in the result of LLVM's pass, on a function that ours accepts.
    pub fn all(function: &Function, options: &Options) -> Vec<Self> {
        if is_at_risk(function) {
            replay(function, &Options { replay: Some(Replay::LostPhi), ..*options })
        } else {
            Vec::new()
        }
    }

    /// What goes wrong, in sentences.
    pub fn describe(&self, function: &Function) -> String {
        let (pad, block) = (function.show_block(self.pad), function.show_block(self.block));
        let phi = match self.phi {
            Some(phi) => format!("{}, a PHI on a catchswitch", function.show_local(phi)),
            None => format!("a PHI that cloning adds to the catchswitch {pad}"),
        };
        match self.cause {
            Cause::Poison { user } => {
                let user = user.map(|user| function.show_local(user));
                let user = user.as_deref().unwrap_or("a PHI that cloning adds");
                format!(
                    "When {block} unwinds, {user} should get {phi}. LLVM's funclet preparation makes no reload for that use, and passes poison."
                )
            }
            Cause::Overwritten => format!(
                "In case {block} unwinds, LLVM's funclet preparation has it store the next value of {phi}. If it does not reach {pad}, a later use gets that value in place of the current one."
            ),
        }
    }
}

/// Whether a catchswitch has a PHI, or cloning could give it one.
fn is_at_risk(function: &Function) -> bool {
    let is_switch =
        |block: &Block| block.pad().is_some_and(|pad| pad.opcode == Opcode::CatchSwitch);
    let clones_a_value = || {
        let coloring = Coloring::of(function);
        let has_value = |block: &Block| block.insts.iter().any(|inst| inst.ty != Type::Void);
        function.blocks().any(|block| coloring.colors(block.id).len() > 1 && has_value(block))
    };
    function.blocks().any(|block| is_switch(block) && block.phis().next().is_some())
        || clones_a_value()
}

fn replay(input: &Function, options: &Options) -> Vec<Loss> {
    let (progress, mut incidents) = (Progress::default(), Vec::new());
    let mut recorder = Recorder::new(input_trace(input), Keep::Result, &progress);
    // A pass that stops at a limit has no result in which to lose anything.
    recorder.guard(|recorder| prepare(recorder, options).map(|found| incidents = found)).ok();
    let output = recorder.function();
    let value = |id| {
        let mut line = std::iter::successors(Some(id), |id| output.value(*id).origin.original());
        line.find(|id| input.knows_value(*id))
    };
    let block = |id| {
        let mut line = std::iter::successors(Some(id), |id| output.block(*id).origin.original());
        line.find(|id| input.knows_block(*id))
    };
    let survives = |it: &Incident| {
        let unwinds = recorder.inst(it.terminator).is_some_and(|it| it.unwind_target().is_some());
        // Poison does no harm on an edge that is gone, but an overwritten slot does.
        recorder.inst(it.carrier).is_some() && (unwinds || matches!(it.cause, Cause::Overwritten))
    };
    let in_input = |it: Incident| {
        let cause = match it.cause {
            Cause::Poison { user } => Cause::Poison { user: user.and_then(value) },
            Cause::Overwritten => Cause::Overwritten,
        };
        Some(Loss { phi: value(it.phi), pad: block(it.pad)?, block: block(it.block)?, cause })
    };
    let mut seen = FxHashSet::default();
    let losses = incidents.into_iter().filter(survives).filter_map(in_input);
    losses.filter(|loss| seen.insert((loss.phi, loss.pad))).collect()
}
