//! Numbers the pads from the outermost inwards, against the direction of unwinding.

use cfgscope_ir::{BlockId, Function, Inst, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Role, State, States, TryBlock, UnwindEntry};
use crate::survival::{live_handlers, stays_invoke};
use crate::{Pads, Personality, Survival};

/// How the surviving cleanuppads and catchswitches relate. Pads are named by their blocks.
#[derive(Default)]
struct Relations {
    /// Where each unwinds, unless that is to the caller.
    exits: FxHashMap<BlockId, BlockId>,
    /// The siblings that unwind to each, the last in the text first.
    inner: FxHashMap<BlockId, Vec<BlockId>>,
    /// Those within each catchpad or the entry, in the order in which LLVM finds them.
    nested: FxHashMap<BlockId, Vec<BlockId>>,
}

impl Relations {
    fn of(function: &Function, pads: &Pads, survival: &Survival) -> Self {
        let parent = |block: BlockId| pads.block(function.block(block).pad()?.operand(0)?);
        let mut relations = Self::default();
        // LLVM lists a token's uses from the newest, and then those that came before its
        // definition from the oldest.
        let (mut defined, mut early, mut late) = (FxHashSet::default(), Vec::new(), Vec::new());
        for block in function.blocks().filter(|block| survival.reached.contains(&block.id)) {
            if let Some(pad) = block.pad() {
                defined.insert(block.id);
                if let Some(outer) = parent(block.id).filter(|_| pad.opcode != Opcode::CatchPad) {
                    if defined.contains(&outer) { &mut late } else { &mut early }
                        .push((outer, block.id));
                }
            }
            let last = block.terminator().filter(|_| survival.finished.contains(&block.id));
            let from = last.and_then(|last| match last.opcode {
                Opcode::CatchSwitch => Some(block.id),
                Opcode::CleanupRet => pads.block(last.operand(0)?),
                _ => None,
            });
            if let Some((from, to)) = from.zip(last.and_then(Inst::unwind_target)) {
                relations.exits.insert(from, to);
                if parent(from) == parent(to) {
                    relations.inner.entry(to).or_default().push(from);
                }
            }
        }
        for (outer, pad) in late.into_iter().rev().chain(early) {
            relations.nested.entry(outer).or_default().push(pad);
        }
        relations
    }

    /// The pads within `outer` whose exceptions go nowhere, or straight to `exit`.
    fn outermost(&self, outer: BlockId, exit: Option<&BlockId>) -> impl Iterator<Item = BlockId> {
        let nested = self.nested.get(&outer).into_iter().flatten().copied();
        nested.filter(move |pad| self.exits.get(pad).is_none_or(|to| Some(to) == exit))
    }
}

enum Task {
    /// Number a pad, and then the siblings that unwind to it.
    Pad { pad: BlockId, parent: State },
    /// Number the handlers of the catchswitch with this state, and then the pads within them.
    Handlers { try_low: usize },
    /// Complete this entry of the try map.
    Close { entry: usize },
}

struct Numbering<'a> {
    function: &'a Function,
    is_seh: bool,
    relations: Relations,
    states: States,
    /// The entries of the try map, as they were completed.
    closed: Vec<TryBlock>,
}

pub(super) fn number(function: &Function, survival: &Survival) -> States {
    let pads = Pads::of(function);
    let relations = Relations::of(function, &pads, survival);
    let top = function.entry().into_iter().flat_map(|entry| relations.outermost(entry, None));
    let mut tasks: Vec<_> = top.map(|pad| Task::Pad { pad, parent: None }).collect();
    tasks.reverse();
    let (states, closed) = Default::default();
    let is_seh = Personality::of(function).is_some_and(Personality::is_seh);
    let mut numbering = Numbering { function, is_seh, relations, states, closed };
    while let Some(task) = tasks.pop() {
        tasks.extend(numbering.perform(task).into_iter().rev());
    }
    let finished = function.blocks().filter(|block| survival.finished.contains(&block.id));
    let invokes =
        finished.filter_map(|it| it.terminator()).filter(|it| it.opcode == Opcode::Invoke);
    let invokes =
        invokes.filter_map(|invoke| Some((invoke.id, numbering.state_of(&pads, invoke)?)));
    let invokes = invokes.collect();
    // A 32-bit runtime wants a `try` inside a handler before the `try` of that handler.
    let architecture = function.module().triple().split('-').next().unwrap_or_default();
    let is_32_bit = !architecture.is_empty() && !architecture.contains("64");
    if is_32_bit {
        numbering.states.try_map = numbering.closed;
    }
    States { invokes, ..numbering.states }
}

impl Numbering<'_> {
    /// Gives the tasks that come next, in order.
    fn perform(&mut self, task: Task) -> Vec<Task> {
        match task {
            Task::Pad { pad, .. } if self.states.pads.contains_key(&pad) => Vec::new(),
            Task::Pad { pad, parent } => self.number_pad(pad, parent),
            Task::Handlers { try_low } if self.is_seh => self.handlers_in(try_low, try_low),
            Task::Handlers { try_low } => self.number_handlers(try_low),
            Task::Close { entry } => {
                self.states.try_map[entry].catch_high = self.states.unwind_map.len() - 1;
                self.closed.push(self.states.try_map[entry]);
                Vec::new()
            }
        }
    }

    fn add_state(&mut self, entry: UnwindEntry) -> usize {
        self.states.unwind_map.push(entry);
        self.states.unwind_map.len() - 1
    }

    fn number_pad(&mut self, pad: BlockId, parent: State) -> Vec<Task> {
        let is_switch =
            self.function.block(pad).pad().is_some_and(|it| it.opcode == Opcode::CatchSwitch);
        let role = if is_switch { Role::Try } else { Role::Cleanup };
        let state = self.add_state(UnwindEntry { parent, role, pad });
        self.states.pads.insert(pad, state);
        let inner = self.relations.inner.get(&pad).into_iter().flatten().rev();
        let inner = inner.map(|&pad| Task::Pad { pad, parent: Some(state) });
        inner.chain(is_switch.then_some(Task::Handlers { try_low: state })).collect()
    }

    fn number_handlers(&mut self, try_low: usize) -> Vec<Task> {
        let entry = self.states.unwind_map[try_low];
        let (switch, state) =
            (entry.pad, self.add_state(UnwindEntry { role: Role::Catch, ..entry }));
        let close = Task::Close { entry: self.states.try_map.len() };
        self.states.try_map.push(TryBlock {
            switch,
            try_low,
            try_high: state - 1,
            catch_high: state,
        });
        let mut tasks = self.handlers_in(try_low, state);
        tasks.push(close);
        tasks
    }

    /// Gives `state` to the handlers of a catchswitch. The tasks are the pads within them.
    fn handlers_in(&mut self, try_low: usize, state: usize) -> Vec<Task> {
        let UnwindEntry { pad: switch, parent: outside, .. } = self.states.unwind_map[try_low];
        let parent = if self.is_seh { outside } else { Some(state) };
        let mut tasks = Vec::new();
        for handler in live_handlers(self.function, switch) {
            if self.states.pads.insert(handler, state).is_none() {
                let nested = self.relations.outermost(handler, self.relations.exits.get(&switch));
                tasks.extend(nested.map(|pad| Task::Pad { pad, parent }));
            }
        }
        tasks
    }

    /// `None` for an invoke that becomes a call.
    fn state_of(&self, pads: &Pads, invoke: &Inst) -> Option<State> {
        let token = invoke.funclet_bundle().unwrap_or(&Value::None);
        let head = pads.block(token)?;
        let pad = self.function.block(head).pad();
        stays_invoke(self.function, invoke, pad).then_some(())?;
        let target = invoke.unwind_target()?;
        let switch = pads.parent(token).and_then(|switch| pads.block(switch));
        let leaves_handler = !self.is_seh
            && pad.is_some_and(|pad| pad.opcode == Opcode::CatchPad)
            && switch.and_then(|switch| self.relations.exits.get(&switch)) == Some(&target);
        Some(self.states.pads.get(if leaves_handler { &head } else { &target }).copied())
    }
}
