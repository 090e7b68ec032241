//! State numbers as labels on the graph.

use cfgscope_analysis::states::{self, Role, State, States};
use cfgscope_annotations::{Mark, Subject, Tone};
use cfgscope_ir::Function;

use super::number;

pub(crate) fn of_states(function: &Function, states: &States) -> Vec<Mark> {
    let mark = |subject: Subject, state: State, detail: &str| {
        Mark::new(subject, Tone::Info).label(format!("state {}", number(state))).detail(detail)
    };
    let place = |state: State| {
        let Some(entry) = state.map(|state| states.unwind_map[state]) else {
            return "outside every cleanup and try".to_owned();
        };
        let pad = function.show_block(entry.pad);
        match entry.role {
            Role::Cleanup => format!("where cleanup {pad} is due"),
            Role::Try => format!("in the try of {pad}"),
            Role::Catch => format!("in a handler of {pad}"),
        }
    };
    let mut marks = Vec::new();
    if states.unwind_map.is_empty() {
        return marks;
    }
    for (state, entry) in states.unwind_map.iter().enumerate() {
        let blocks = match entry.role {
            Role::Catch => states::handlers(function, entry.pad),
            _ => vec![entry.pad],
        };
        let (place, parent) = (place(Some(state)), number(entry.parent));
        let detail = format!("State {state} is {place}. Unwinding goes on to state {parent}.");
        marks.extend(blocks.into_iter().map(|block| mark(block.into(), Some(state), &detail)));
    }
    for &(invoke, state) in &states.invokes {
        let detail = format!("An exception from this call is raised {}.", place(state));
        marks.push(mark(invoke.into(), state, &detail));
    }
    for &(block, state) in states.blocks.iter().filter(|it| function.block(it.0).pad().is_none()) {
        let detail = format!("A fault in this block is raised {}.", place(state));
        marks.push(mark(block.into(), state, &detail));
    }
    marks
}
