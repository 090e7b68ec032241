//! The edits that every part of the pass shares.

use std::sync::{Arc, OnceLock};

use cfgscope_ir::{BlockId, Inst, Opcode, Operand, Type, Value, ValueId};
use cfgscope_trace::{Halt, Recorder};
use rustc_hash::FxHashMap;

use super::incoming::Incoming;
use super::story::{Deed, Ledger, Moment, Rewrite};
use super::tokens::can_be_phi;

/// A block counts towards the snapshots' limit in each step that changes it, so one longer than this
/// takes no inversions on behalf of other blocks' branches.
const LONG_BLOCK: usize = 256;

pub(super) struct Editor<'a, 'progress> {
    pub recorder: &'a mut Recorder<'progress>,
    pub incoming: Incoming,
    pub ledger: Ledger,
    /// Whether this run reconstructs the pass of 2017.
    pub is_replay: bool,
    /// Where the steps find the ledger once the run has ended.
    final_ledger: Arc<OnceLock<Ledger>>,
    /// By condition: the `xor` beside it.
    inversions: FxHashMap<ValueId, ValueId>,
}

/// A branch condition, or its opposite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Test {
    pub value: Value,
    pub is_negated: bool,
}

impl Test {
    pub(super) const TRUE: Self = Self { value: Value::TRUE, is_negated: false };
    pub(super) const FALSE: Self = Self { value: Value::FALSE, is_negated: false };

    /// When a branch on `condition` takes the successor in `slot`.
    pub(super) fn for_slot(condition: &Value, slot: usize) -> Self {
        let value = if *condition == Value::Zero { Value::FALSE } else { condition.clone() };
        let test = Self { value, is_negated: false };
        if slot == 0 { test } else { test.opposite() }
    }

    pub(super) fn opposite(&self) -> Self {
        match self.value {
            Value::Int(bit) => Self { value: Value::Int(bit ^ 1), is_negated: false },
            _ => Self { value: self.value.clone(), is_negated: !self.is_negated },
        }
    }
}

impl<'a, 'progress> Editor<'a, 'progress> {
    pub(super) fn new(recorder: &'a mut Recorder<'progress>, is_replay: bool) -> Self {
        let (incoming, ledger, final_ledger, inversions) = Default::default();
        Self { recorder, incoming, ledger, is_replay, final_ledger, inversions }
    }

    pub(super) fn step(&mut self, deed: Deed) -> Result<(), Halt> {
        let (ledger, rewrites) = (self.final_ledger.clone(), self.ledger.rewrites.len());
        self.recorder.step(Moment { deed, ledger, rewrites })
    }

    /// Records a step unless nothing has changed.
    pub(super) fn step_if_edited(&mut self, deed: Deed) -> Result<(), Halt> {
        if self.recorder.has_edits() { self.step(deed) } else { Ok(()) }
    }

    pub(super) fn successors(&self, block: BlockId) -> &[BlockId] {
        self.recorder.block(block).successors()
    }

    pub(super) fn terminator(&self, block: BlockId) -> Option<&Inst> {
        self.recorder.block(block).terminator()
    }

    /// A block's PHIs, with their types.
    pub(super) fn phis(&self, block: BlockId) -> Vec<(ValueId, Type)> {
        self.recorder.block(block).phis().map(|phi| (phi.id, phi.ty.clone())).collect()
    }

    /// Ends a block in `terminator`, which takes over the id of the present one.
    pub(super) fn end_with(&mut self, block: BlockId, terminator: Inst) {
        match self.terminator(block) {
            Some(old) => self.recorder.update(old.id, |inst| *inst = terminator),
            None => _ = self.recorder.append(block, "", terminator),
        }
    }

    /// Makes `to` the only successor. A jump that is there already keeps its metadata.
    pub(super) fn jump(&mut self, from: BlockId, to: BlockId) {
        match (self.terminator(from).map(|inst| inst.opcode), self.successors(from)) {
            (Some(Opcode::Br), &[old]) => self.recorder.retarget(from, old, to),
            _ => self.end_with(from, Inst::jump(to)),
        }
    }

    /// A value that is true when `test` holds, for use at the end of `user`.
    pub(super) fn materialize(&mut self, test: &Test, user: BlockId) -> Value {
        let xor =
            || Inst::binary(Opcode::Xor, Operand::new(Type::BOOL, test.value.clone()), Value::TRUE);
        let condition = match test.value {
            _ if !test.is_negated => return test.value.clone(),
            Value::Undef | Value::Poison => return test.value.clone(),
            Value::Local(condition) => condition,
            _ => return self.recorder.append(user, ".inv", xor()).into(),
        };
        if let Some(opposite) = self.existing_opposite(condition) {
            return opposite;
        }
        let name = self.derived_name(condition, ".inv");
        let home = self.recorder.block_of(condition).or(self.recorder.function().entry());
        let home = self.recorder.block(home.unwrap_or(user));
        if home.insts.len() > LONG_BLOCK && home.id != user {
            return self.recorder.append(user, &name, xor()).into();
        }
        let position = home.position(condition).map_or(0, |it| it + 1).max(home.phis().count());
        let inversion = self.recorder.insert(home.id, position, &name, xor());
        self.inversions.insert(condition, inversion);
        inversion.into()
    }

    fn existing_opposite(&self, condition: ValueId) -> Option<Value> {
        let inverted = |id| self.recorder.inst(id).and_then(|inst| inverted_operand(inst));
        if let Some(operand) = inverted(condition) {
            return Some(operand.clone());
        }
        let home = self.recorder.block_of(condition);
        let neighbors = self.recorder.users(condition).take(LONG_BLOCK);
        let neighbors = neighbors.filter(|user| self.recorder.block_of(*user) == home);
        let mut candidates = self.inversions.get(&condition).copied().into_iter().chain(neighbors);
        candidates.find(|it| inverted(*it) == Some(&condition.into())).map(Value::from)
    }

    /// A value's name with a suffix.
    pub(super) fn derived_name(&self, value: ValueId, suffix: &str) -> String {
        let name = self.recorder.function().value(value).name.as_ref();
        format!("{}{suffix}", name.map_or("", |name| name.as_str()))
    }

    /// Replaces each PHI of a block whose entries are all the same by that value.
    pub(super) fn fold_phis(&mut self, block: BlockId) -> Vec<ValueId> {
        let mut folded = Vec::new();
        for (phi, _) in self.phis(block) {
            if let Some([first, rest @ ..]) = self.recorder.inst(phi).map(|phi| &phi.operands[..])
                && rest.iter().all(|other| other == first)
                && self.incoming.is_settled(self.recorder, phi)
            {
                let value = first.value.clone();
                self.recorder.replace_uses(phi, &value);
                self.recorder.remove(phi);
                self.ledger.rewrites.push((phi, Rewrite::FoldedInto(value)));
                folded.push(phi);
            }
        }
        folded
    }

    /// Lets `replace` choose the value of each local that `user` reads. It is told the operand's
    /// type, and the block in which the value is needed: for a PHI, the predecessor.
    pub(super) fn rewrite_reads(
        &mut self,
        user: ValueId,
        mut replace: impl FnMut(&mut Self, ValueId, &Type, BlockId) -> Result<Value, Halt>,
    ) -> Result<(), Halt> {
        let (Some(inst), Some(home)) = (self.recorder.inst(user), self.recorder.block_of(user))
        else {
            return Ok(());
        };
        let (inst, mut changes) = (inst.clone(), Vec::new());
        for (index, operand) in inst.operands.iter().enumerate().filter(|(_, it)| !it.is_debug()) {
            let Value::Local(old) = operand.value else { continue };
            self.recorder.check_limits()?;
            let block = if inst.is_phi() { inst.targets[index] } else { home };
            let new = replace(self, old, &operand.ty, block)?;
            changes.extend((new != operand.value).then_some((index, old, new)));
        }
        match changes.first() {
            None => {}
            Some(&(_, alloca, _)) if is_lifetime_marker(&inst) => self.drop_lifetime(alloca),
            Some(_) => self.recorder.update(user, |inst| {
                changes.into_iter().for_each(|(index, _, new)| inst.operands[index].value = new);
            }),
        }
        Ok(())
    }

    /// A lifetime marker may not name a PHI. Without any, an alloca lives until the function ends.
    fn drop_lifetime(&mut self, alloca: ValueId) {
        for user in Vec::from_iter(self.recorder.users(alloca)) {
            if self.recorder.inst(user).is_some_and(|inst| is_lifetime_marker(inst)) {
                self.recorder.remove(user);
            }
        }
    }

    /// Refuses the function if `value`, which has lost sight of a use, cannot go through a PHI.
    pub(super) fn require_phi(&self, value: ValueId, ty: &Type) -> Result<(), Halt> {
        if can_be_phi(ty) {
            return Ok(());
        }
        Err(Halt::NotApplicable(format!(
            "Structurization does not run, because {} would have to pass through a PHI to reach its \
             uses, and LLVM allows no PHI of type {ty}.",
            self.recorder.function().show_local(value)
        )))
    }
}

impl Drop for Editor<'_, '_> {
    /// However the run ends, its steps can explain the Flow blocks so far.
    fn drop(&mut self) {
        self.final_ledger.get_or_init(|| std::mem::take(&mut self.ledger));
    }
}

/// The `x` of `xor x, true`.
pub(super) fn inverted_operand(inst: &Inst) -> Option<&Value> {
    let is_inversion = inst.opcode == Opcode::Xor && inst.operand(1) == Some(&Value::TRUE);
    inst.operand(0).filter(|_| is_inversion && inst.ty == Type::BOOL)
}

fn is_lifetime_marker(inst: &Inst) -> bool {
    inst.callee_name().is_some_and(|name| name.as_str().starts_with("llvm.lifetime."))
}
