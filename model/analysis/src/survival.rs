//! Which code is left once funclets have been prepared, worked out without running the pass.

use cfgscope_ir::{Block, BlockId, ConstantKind, Function, Inst, Opcode, Origin, Value};
use cfgscope_trace::MAX_STEPS;
use rustc_hash::FxHashSet;

use super::{Pads, Personality, calls, intrinsics};

/// A block counts here if any funclet's copy of it does.
#[derive(Default)]
pub struct Survival {
    pub reached: FxHashSet<BlockId>,
    /// The blocks that no cut shortens.
    pub uncut: FxHashSet<BlockId>,
    /// The blocks that keep their terminator.
    pub finished: FxHashSet<BlockId>,
    pub cuts: Vec<Cut>,
}

/// An instruction that does not fit the funclet with this head, and so becomes `unreachable`.
#[derive(Clone, Copy)]
pub struct Cut {
    pub block: BlockId,
    pub position: usize,
    pub head: BlockId,
}

impl Survival {
    /// `None` if there are more pairs of block and funclet than a trace could hold.
    pub fn of(function: &Function) -> Option<Self> {
        Self::walk(function, |inst, pad| fits(function, inst, pad))
    }

    /// What would be left if every instruction fitted its funclet.
    pub fn without_cuts(function: &Function) -> Option<Self> {
        Self::walk(function, |_, _| true)
    }

    fn walk(function: &Function, fits: impl Fn(&Inst, Option<&Inst>) -> bool) -> Option<Self> {
        let pads = Pads::of(function);
        let mut own_pads = vec![None; function.block_id_limit()];
        for block in function.blocks() {
            own_pads[block.id.index()] = block.pad().filter(|pad| pad.opcode.is_funclet_pad());
        }
        let (mut survival, mut seen, mut work) = (Self::default(), FxHashSet::default(), 0);
        let mut stack = Vec::from_iter(function.entry().map(|entry| (entry, entry)));
        while let Some((id, head)) = stack.pop() {
            let head = if own_pads[id.index()].is_some() { id } else { head };
            if !function.contains(id) || !seen.insert((id, head)) {
                continue;
            }
            let (block, pad) = (function.block(id), own_pads[head.index()]);
            work += block.insts.len() + block.successors().len();
            if work > 10 * MAX_STEPS {
                return None;
            }
            if survival.enter(function, block, head, |inst| fits(inst, pad))
                && let Some(terminator) = block.terminator()
            {
                let head = pads.returns_to(terminator).unwrap_or(head);
                let mut successors = live_successors(function, terminator, pad).to_vec();
                successors.extend(live_handlers(function, block.id));
                stack.extend(successors.iter().rev().map(|to| (*to, head)));
            }
        }
        Some(survival)
    }

    /// Records how far a funclet gets through a block, and tells whether that is to the end.
    fn enter(
        &mut self,
        function: &Function,
        block: &Block,
        head: BlockId,
        fits: impl Fn(&Inst) -> bool,
    ) -> bool {
        self.reached.insert(block.id);
        for (position, inst) in block.insts.iter().enumerate() {
            if !fits(inst) {
                self.cuts.push(Cut { block: block.id, position, head });
                return false;
            }
            if calls::dead_end(function, inst).is_some() {
                self.uncut.insert(block.id);
                return false;
            }
        }
        self.uncut.insert(block.id);
        self.finished.insert(block.id);
        true
    }
}

/// The handlers of the catchswitch in a block, less any whose catchpad repeats an earlier one.
pub(super) fn live_handlers(function: &Function, switch: BlockId) -> Vec<BlockId> {
    let all = function.block(switch).terminator().map_or(&[][..], Inst::handlers);
    let mut seen = FxHashSet::default();
    let is_new = |it: &BlockId| seen.insert(function.block(*it).pad().map(|pad| &pad.operands));
    all.iter().copied().filter(is_new).collect()
}

/// The successors, other than handlers, that a terminator keeps in the funclet of `pad`.
fn live_successors<'a>(function: &Function, inst: &'a Inst, pad: Option<&Inst>) -> &'a [BlockId] {
    let all = inst.successors();
    match (inst.opcode, inst.operand(0)) {
        (Opcode::Br, Some(Value::Int(bit))) => &all[usize::from(*bit == 0)..][..1],
        (Opcode::Switch, Some(value @ Value::Int(_))) => {
            let case = inst.operands[1..].iter().position(|case| case.value == *value);
            &all[case.map_or(0, |case| case + 1)..][..1]
        }
        (Opcode::CatchSwitch, _) => &all[..all.len() - inst.handlers().len()],
        (Opcode::Invoke, _) => {
            let returns = !calls::never_returns(function.module(), inst);
            &all[usize::from(!returns)..=usize::from(stays_invoke(function, inst, pad))]
        }
        _ => all,
    }
}

/// Whether an invoke in the funclet of `pad` keeps its unwind edge.
pub(crate) fn stays_invoke(function: &Function, invoke: &Inst, pad: Option<&Inst>) -> bool {
    match Personality::of(function) {
        Some(personality) if personality.is_seh() => true,
        Some(Personality::MsvcCxx) if pad.is_some_and(|it| it.opcode == Opcode::CleanupPad) => {
            false
        }
        _ => {
            !calls::never_throws(function.module(), invoke)
                || function.module().has_flag("eh-asynch")
        }
    }
}

/// Whether an instruction may stand in the funclet of `pad`, or in the body if that is `None`.
fn fits(function: &Function, inst: &Inst, pad: Option<&Inst>) -> bool {
    // An undefined token could stand for any pad.
    let names_pad = |token: Option<&Value>| match token.and_then(Value::as_local) {
        Some(token) if matches!(function.value(token).origin, Origin::Undefined(_)) => true,
        token => token == pad.map(|pad| pad.id),
    };
    match inst.opcode {
        Opcode::Ret => pad.is_none(),
        Opcode::CatchRet | Opcode::CleanupRet => names_pad(inst.operand(0)),
        Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
            let callee = inst.callee().and_then(Value::as_constant);
            names_pad(inst.funclet_bundle())
                || callee.is_some_and(|callee| callee.kind == ConstantKind::InlineAsm)
                || intrinsics::never_calls(function.module(), inst)
        }
        _ => true,
    }
}
