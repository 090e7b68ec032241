//! State numbering, told as steps that change nothing.

use std::sync::Arc;

use cfgscope_analysis::states::{self, Role, States, TryBlock, UnwindEntry};
use cfgscope_analysis::{Personality, prose};
use cfgscope_annotations::{Annotations, Mark, Subject, Tone};
use cfgscope_ir::{BlockId, Function};
use cfgscope_trace::{Narration, Phase, Reason};

use crate::tables::{self, marks, number};

pub const PHASE: Phase = Phase("states");

#[derive(Clone, Copy)]
enum Event {
    /// The indices are into the lists of [`States`].
    State(usize),
    Try(usize),
    Invoke(usize),
    Block(usize),
    Done,
}

pub struct NumberingStep {
    states: Arc<States>,
    event: Event,
}

/// A step for each state, try block, invoke and, with `-EHa`, block. The last has the tables.
pub fn steps(function: &Function) -> Vec<NumberingStep> {
    let states = Arc::new(States::of(function).unwrap_or_default());
    let blocks = if states.unwind_map.is_empty() { 0 } else { states.blocks.len() };
    let events = (0..states.unwind_map.len())
        .map(Event::State)
        .chain((0..states.try_map.len()).map(Event::Try))
        .chain((0..states.invokes.len()).map(Event::Invoke))
        .chain((0..blocks).map(Event::Block))
        .chain([Event::Done]);
    events.map(|event| NumberingStep { states: states.clone(), event }).collect()
}

impl Reason for NumberingStep {
    fn phase(&self) -> Phase {
        PHASE
    }

    fn kind(&self) -> &'static str {
        match self.event {
            Event::State(_) => "number-state",
            Event::Try(_) => "try-block",
            Event::Invoke(_) => "invoke-state",
            Event::Block(_) => "block-state",
            Event::Done => "states-done",
        }
    }

    fn narrate(&self, function: &Function) -> Narration {
        let states = &*self.states;
        match self.event {
            Event::State(state) => self.tell_state(function, state),
            Event::Try(index) => {
                let TryBlock { switch, try_low, try_high, catch_high } = states.try_map[index];
                let text = format!(
                    "The try of {} covers states {try_low} to {try_high}, and its handlers those up to {catch_high}. \
                     The runtime asks these handlers when the state is in the first range.",
                    function.show_block(switch)
                );
                Narration::new("Add a try block", text)
            }
            Event::Invoke(index) => self.tell_invoke(function, index),
            Event::Block(index) => {
                let (block, state) = states.blocks[index];
                let why = match function.block(block).pad() {
                    Some(_) => "that of its pad",
                    None => "the lowest in which the scope markers let control reach it",
                };
                let (block, state) = (function.show_block(block), number(state));
                let text = format!(
                    "With -EHa any instruction can fault, so {block} has a state: {state}, {why}."
                );
                Narration::new(format!("Block in state {state}"), text)
            }
            Event::Done if states.unwind_map.is_empty() => {
                Narration::new("No states", tables::why_no_states(function))
            }
            Event::Done => {
                let count = prose::count(states.unwind_map.len(), "state");
                let text = format!(
                    "The function has {count}. Code that is in none of them is in state -1."
                );
                Narration::new("States are numbered", text)
            }
        }
    }

    fn subjects(&self) -> Vec<Subject> {
        let states = &*self.states;
        match self.event {
            Event::State(state) => vec![states.unwind_map[state].pad.into()],
            Event::Try(index) => vec![states.try_map[index].switch.into()],
            Event::Invoke(index) => vec![states.invokes[index].0.into()],
            Event::Block(index) => vec![states.blocks[index].0.into()],
            Event::Done => Vec::new(),
        }
    }

    fn is_routine(&self) -> bool {
        matches!(self.event, Event::Invoke(_) | Event::Block(_))
    }

    /// The numbers that have been given so far.
    fn facts(&self, function: &Function) -> Annotations {
        let mut so_far = States::clone(&self.states);
        let all = usize::MAX;
        let (states, tries, invokes, blocks) = match self.event {
            Event::State(index) => (index + 1, 0, 0, 0),
            Event::Try(index) => (all, index + 1, 0, 0),
            Event::Invoke(index) => (all, all, index + 1, 0),
            Event::Block(index) => (all, all, all, index + 1),
            Event::Done => return tables::annotate(function),
        };
        so_far.unwind_map.truncate(states);
        so_far.try_map.truncate(tries);
        so_far.invokes.truncate(invokes);
        so_far.blocks.truncate(blocks);
        let mut marks = marks::of_states(function, &so_far);
        marks.extend(self.subjects().into_iter().map(|it| Mark::new(it, Tone::Focus)));
        Annotations {
            marks,
            tables: tables::of_states(function, &so_far),
            ..Annotations::default()
        }
    }
}

impl NumberingStep {
    fn tell_state(&self, function: &Function, state: usize) -> Narration {
        let UnwindEntry { parent, role, pad } = self.states.unwind_map[state];
        let (name, to) = (function.show_block(pad), number(parent));
        let is_seh = Personality::of(function).is_some_and(Personality::is_seh);
        let what = match (role, is_seh) {
            (Role::Catch, _) => {
                let handlers = prose::blocks(function, states::handlers(function, pad));
                let text = format!(
                    "All in the try of {name} is numbered, so the next state, {state}, is for its handlers: {handlers}. \
                     They lie outside the try, so their ToState is the same as its own, {to}."
                );
                return Narration::new(format!("State {state}: handlers"), text);
            }
            (Role::Try, false) => "try",
            (Role::Try, true) => "__try",
            (Role::Cleanup, false) => "cleanup",
            (Role::Cleanup, true) => "__finally",
        };
        let why = match parent.map(|parent| self.states.unwind_map[parent]) {
            None => {
                "Numbering starts at the outermost pads, and no other lies beyond this one".into()
            }
            Some(outer) if outer.role == Role::Catch => {
                format!("It lies in a handler of {}", function.show_block(outer.pad))
            }
            Some(outer) => {
                format!("From it an exception goes on to {}", function.show_block(outer.pad))
            }
        };
        let text =
            format!("The {what} of {name} takes state {state}. {why}, so its ToState is {to}.");
        Narration::new(format!("State {state}: {what}"), text)
    }

    fn tell_invoke(&self, function: &Function, index: usize) -> Narration {
        let (invoke, state) = self.states.invokes[index];
        let block: Option<BlockId> = Subject::from(invoke).block(function);
        let why = match state.map(|state| self.states.unwind_map[state]) {
            None => "unwinds to a pad that has no state".into(),
            Some(entry) if entry.role == Role::Catch => format!(
                "is in a handler of {}, and unwinds where that does",
                function.show_block(entry.pad)
            ),
            Some(entry) => format!("unwinds to {}", function.show_block(entry.pad)),
        };
        let (block, state) = (prose::blocks(function, block), number(state));
        let text = format!("The invoke in {block} {why}, so it runs in state {state}.");
        Narration::new(format!("Invoke in state {state}"), text)
    }
}
