//! Follows the code from a pad to where unwinding goes on or ends, for one value of the selector.
//!
//! A branch is decided if it tests the selector, or a constant that depends on the way in. Code
//! behind any other branch may run.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use cfgscope_analysis::{RuntimeCall, intrinsics};
use cfgscope_ir::{BlockId, Detail, Inst, IntPredicate, Opcode, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Code;

/// If values still change after this many rounds, no branch is decided.
const MAX_ROUNDS: usize = 16;
/// How many tests may lie between the call that begins several clauses and one of them.
const MAX_TESTS: usize = 64;

/// What the personality tells the pad.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Selector<'a> {
    /// No clause has matched.
    Cleanup,
    Type(&'a Value),
    /// An exception specification is broken.
    Filter,
}

/// Of several that can be reached, the latest here is followed, except that a cleanup goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    /// It ends in `unreachable`, or loops.
    Never,
    Terminate(BlockId),
    /// To another pad, or to the caller.
    Unwind(Option<BlockId>),
    Catch(BlockId),
}

pub(crate) struct Flow<'a> {
    /// In the order in which it runs.
    pub work: Vec<Work<'a>>,
    /// One way from the pad to the exit.
    pub path: Vec<BlockId>,
    /// The blocks that every way passes.
    pub certain: FxHashSet<BlockId>,
    pub exit: Exit,
}

/// A call, or a write to memory other than a variable.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    pub block: BlockId,
    pub inst: &'a Inst,
    pub is_certain: bool,
}

impl<'a> Code<'a> {
    /// `from` is the block that unwinds to the pad, if that is known.
    pub(crate) fn follow(
        &self,
        pad: BlockId,
        from: Option<BlockId>,
        selector: Selector<'a>,
    ) -> Flow<'a> {
        let is_landing =
            self.function.block(pad).pad().is_some_and(|it| it.opcode == Opcode::LandingPad);
        let mut follower = Follower {
            code: self,
            pad,
            selector,
            can_rejoin: is_landing && self.handlers.owner(pad).is_some(),
            values: FxHashMap::default(),
            contents: FxHashMap::default(),
            successors: FxHashMap::default(),
            has_changed: false,
            round: 0,
        };
        let reached = follower.explore(pad, from);
        follower.flow(&reached)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    /// A landingpad's result.
    Exception,
    Selector,
    TypeId {
        is_selected: bool,
    },
    Int(i128),
    Nothing,
}

struct Follower<'c, 'a> {
    code: &'c Code<'a>,
    pad: BlockId,
    selector: Selector<'a>,
    /// Whether the code can simply branch back to the function's body.
    can_rejoin: bool,
    values: FxHashMap<ValueId, Known>,
    /// What has been stored in each variable.
    contents: FxHashMap<ValueId, Known>,
    successors: FxHashMap<BlockId, Vec<BlockId>>,
    has_changed: bool,
    round: usize,
}

impl<'a> Follower<'_, 'a> {
    /// Gives each block that is reached, with the one before it.
    fn explore(&mut self, pad: BlockId, from: Option<BlockId>) -> Vec<(BlockId, Option<usize>)> {
        let (mut reached, mut seen) = (vec![(pad, None)], FxHashSet::from_iter([pad]));
        self.enter(from, pad);
        loop {
            let mut index = 0;
            while let Some(&(block, _)) = reached.get(index) {
                let next = self.evaluate(block);
                let next = if self.exit(block).is_some() { Vec::new() } else { next };
                for &to in &next {
                    self.enter(Some(block), to);
                    reached.extend(seen.insert(to).then_some((to, Some(index))));
                }
                self.successors.insert(block, next);
                index += 1;
            }
            if !std::mem::take(&mut self.has_changed) || self.round > MAX_ROUNDS {
                return reached;
            }
            self.round += 1;
        }
    }

    fn flow(&mut self, reached: &[(BlockId, Option<usize>)]) -> Flow<'a> {
        let exits = reached
            .iter()
            .enumerate()
            .map(|(index, (block, _))| (self.exit(*block).map_or(Exit::Never, |it| it.1), index));
        let is_wanted =
            |exit| self.selector == Selector::Cleanup && matches!(exit, Exit::Unwind(_));
        let (exit, last) =
            exits.max_by_key(|it| (is_wanted(it.0), *it)).unwrap_or((Exit::Never, 0));
        let back = std::iter::successors(Some(last), |index| reached[*index].1);
        let mut path = Vec::from_iter(back.map(|index| reached[index].0));
        path.reverse();

        // A block on the path is certain unless a detour from an earlier one passes it by.
        let places: FxHashMap<_, _> = path.iter().copied().zip(0..).collect();
        let (mut work, mut seen, mut furthest) = (Vec::new(), FxHashSet::default(), 0);
        let mut certain = FxHashSet::default();
        for (place, &on_path) in path.iter().enumerate() {
            let mut pending = VecDeque::from([(on_path, furthest <= place)]);
            while let Some((block, is_certain)) = pending.pop_front() {
                let (insts, own_exit) = (&self.code.function.block(block).insts, self.exit(block));
                certain.extend(is_certain.then_some(block));
                let run = insts[..own_exit.map_or(insts.len(), |it| it.0)].iter();
                let run = run.filter(|inst| self.code.is_work(inst));
                work.extend(run.map(|inst| Work { block, inst, is_certain }));
                if let Some((_, Exit::Unwind(_) | Exit::Catch(_))) = own_exit {
                    furthest = usize::MAX;
                }
                for &to in &self.successors[&block] {
                    match places.get(&to) {
                        Some(&later) => furthest = furthest.max(later),
                        None => pending.extend(seen.insert(to).then_some((to, false))),
                    }
                }
            }
        }
        let exit = match exit {
            Exit::Catch(block) => Exit::Catch(self.clause_head(block)),
            other => other,
        };
        Flow { work, path, certain, exit }
    }

    /// An optimiser may move the call that begins several clauses above the tests between them.
    fn clause_head(&mut self, mut id: BlockId) -> BlockId {
        for _ in 0..MAX_TESTS {
            let (next, block) = (self.evaluate(id), self.code.function.block(id));
            let is_test = block
                .terminator()
                .is_some_and(|it| it.opcode == Opcode::Br && it.targets.len() == 2);
            let is_own = |inst: &Inst| self.code.is_work(inst) && RuntimeCall::of(inst).is_none();
            let has_begun = self.code.heads_catch(id) && block.insts.iter().any(|it| is_own(it));
            let (&[to], true, false) = (&next[..], is_test, has_begun) else { break };
            self.enter(Some(id), to);
            id = to;
        }
        id
    }

    /// How the flow ends in a block, if it does, and how many instructions come before that.
    fn exit(&self, id: BlockId) -> Option<(usize, Exit)> {
        let (code, block) = (self.code, self.code.function.block(id));
        let is_body = code.handlers.owner(id).is_none() && !block.successors().is_empty();
        if self.can_rejoin && (is_body || !code.marks_catches && code.heads_catch(id)) {
            return Some((0, Exit::Catch(id)));
        }
        let exit = |inst: &Inst| match (inst.opcode, RuntimeCall::of(inst)) {
            (_, Some(RuntimeCall::Terminate)) => Some(Exit::Terminate(id)),
            (_, Some(RuntimeCall::BeginCatch)) | (Opcode::Ret | Opcode::CatchRet, _) => {
                Some(Exit::Catch(id))
            }
            (Opcode::Resume | Opcode::CleanupRet, _) => Some(Exit::Unwind(inst.unwind_target())),
            _ => inst
                .callee_name()
                .filter(|name| matches!(name.as_str(), "llvm.wasm.rethrow" | "_Unwind_Resume"))
                .map(|_| Exit::Unwind(inst.unwind_target())),
        };
        block.insts.iter().enumerate().find_map(|(position, inst)| Some((position, exit(inst)?)))
    }

    fn enter(&mut self, from: Option<BlockId>, to: BlockId) {
        for phi in self.code.function.block(to).phis() {
            let known = self.known(from.and_then(|from| phi.incoming_from(from)));
            self.has_changed |= meet(&mut self.values, phi.id, known);
        }
    }

    /// Gives the successors that control can take without another exception.
    fn evaluate(&mut self, id: BlockId) -> Vec<BlockId> {
        let function = self.code.function;
        for inst in function.block(id).insts.iter().filter(|inst| !inst.is_phi()) {
            let variable = self.code.variable(inst.operand(1));
            if let Some(variable) = variable.filter(|_| inst.opcode == Opcode::Store) {
                let known = self.known(inst.operand(0));
                self.has_changed |= meet(&mut self.contents, variable, known);
            } else {
                let known = self.result(inst);
                self.has_changed |= meet(&mut self.values, inst.id, known);
            }
        }
        let Some(last) = function.block(id).terminator() else { return Vec::new() };
        let only = match (last.opcode, self.known(last.operand(0))) {
            (Opcode::Invoke, _) => Some(0),
            (Opcode::Br, Known::Int(bit)) => Some(usize::from(bit == 0)),
            (Opcode::Switch, Known::Int(number)) => {
                let case = last.operands[1..].iter().position(|it| it.value == Value::Int(number));
                Some(case.map_or(0, |case| case + 1))
            }
            _ => None,
        };
        let slots = last.successors().iter().enumerate();
        let taken = slots.filter(|(slot, _)| only.is_none_or(|only| only == *slot));
        taken.map(|(_, to)| *to).filter(|to| function.contains(*to)).collect()
    }

    fn known(&self, value: Option<&Value>) -> Known {
        match value {
            Some(Value::Int(number)) => Known::Int(*number),
            Some(Value::Local(_)) if self.round > MAX_ROUNDS => Known::Nothing,
            Some(Value::Local(id)) => {
                let own = self.values.get(id).copied();
                let tested = match own {
                    Some(Known::Nothing) => self.code.type_id(*id),
                    Some(_) => None,
                    None => self.code.type_id_at(*id, self.pad),
                };
                let is_selected = |tested: &Value| matches!(self.selector, Selector::Type(ty) if ty.as_global() == tested.as_global());
                let type_id = tested.map(|it| Known::TypeId { is_selected: is_selected(it) });
                type_id.or(own).unwrap_or(Known::Nothing)
            }
            _ => Known::Nothing,
        }
    }

    fn result(&self, inst: &Inst) -> Known {
        use Known::{Exception, Int, Nothing};
        let [first, second, third] = [0, 1, 2].map(|index| self.known(inst.operand(index)));
        let is_selector_field = matches!(&inst.detail, Detail::Indices(it) if it[..] == [1]);
        match (inst.opcode, first, second) {
            (Opcode::LandingPad, ..) => Exception,
            (Opcode::Call, ..) if intrinsics::name(inst) == Some("wasm.get.ehselector") => {
                Known::Selector
            }
            (Opcode::ExtractValue, Exception, _) if is_selector_field => Known::Selector,
            (Opcode::InsertValue, _, Known::Selector) if is_selector_field => Exception,
            (Opcode::InsertValue, Exception, _) if !is_selector_field => Exception,
            // What else a variable holds may be from before the exception.
            (Opcode::Load, ..) => {
                let variable = self.code.variable(inst.operand(0));
                let stored = variable.and_then(|it| self.contents.get(&it)).copied();
                stored.filter(|it| matches!(it, Exception | Known::Selector)).unwrap_or(Nothing)
            }
            (Opcode::ICmp, ..) => {
                self.compare(inst, first, second).map_or(Nothing, |it| Int(it.into()))
            }
            (Opcode::Freeze, ..) | (Opcode::ZExt, Int(0..), _) => first,
            (Opcode::Select, Int(0), _) => third,
            (Opcode::Select, Int(_), _) => second,
            (Opcode::Select, ..) if second == third => second,
            (Opcode::And, Int(0), _) | (Opcode::And, _, Int(0)) => Int(0),
            (Opcode::And, Int(a), Int(b)) => Int(a & b),
            (Opcode::Or, Int(a), Int(b)) => Int(a | b),
            (Opcode::Xor, Int(a), Int(b)) => Int(a ^ b),
            _ => Nothing,
        }
    }

    fn compare(&self, inst: &Inst, left: Known, right: Known) -> Option<bool> {
        let Detail::IntPredicate(predicate) = inst.detail else { return None };
        let is_filter = self.selector == Selector::Filter;
        let is_equal = match (left, right, predicate) {
            (Known::Selector, Known::Int(0), IntPredicate::Slt) => return Some(is_filter),
            (Known::Selector, Known::Int(-1), IntPredicate::Sgt) => return Some(!is_filter),
            (Known::Selector, Known::TypeId { is_selected }, _)
            | (Known::TypeId { is_selected }, Known::Selector, _) => is_selected,
            (Known::Int(a), Known::Int(b), _) => a == b,
            _ => return None,
        };
        match predicate {
            IntPredicate::Eq => Some(is_equal),
            IntPredicate::Ne => Some(!is_equal),
            _ => None,
        }
    }
}

/// Records one more thing that a value can be, and tells whether that is news.
fn meet(known: &mut FxHashMap<ValueId, Known>, id: ValueId, new: Known) -> bool {
    match known.entry(id) {
        Entry::Vacant(entry) => {
            entry.insert(new);
            true
        }
        Entry::Occupied(entry) if *entry.get() == new => false,
        Entry::Occupied(mut entry) => entry.insert(Known::Nothing) != Known::Nothing,
    }
}
