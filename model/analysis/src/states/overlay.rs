//! State numbers as labels and tables.

use cfgscope_annotations::{Annotations, Mark, Row, Table, Tone};
use cfgscope_ir::{BlockId, Function};

use super::{Role, State, States, TryBlock, UnwindEntry};
use crate::survival::live_handlers;
use crate::{Personality, prose};

pub fn annotate(function: &Function) -> Annotations {
    let Some(states) = States::of(function).filter(|states| !states.unwind_map.is_empty()) else {
        let table = Table::new("EH state numbers", &[], [Row::new([why_none(function)])]);
        return Annotations { tables: vec![table], ..Annotations::default() };
    };
    let mut marks = Vec::new();
    for (state, entry) in states.unwind_map.iter().enumerate() {
        let blocks = if entry.role == Role::Catch {
            live_handlers(function, entry.pad)
        } else {
            vec![entry.pad]
        };
        let detail = format!(
            "State {state} is {}. Unwinding goes on to state {}.",
            meaning(function, entry),
            number(entry.parent)
        );
        let mark = |block: &BlockId| {
            Mark::new(*block, Tone::Info).label(format!("state {state}")).detail(detail.as_str())
        };
        marks.extend(blocks.iter().map(mark));
    }
    for &(invoke, state) in &states.invokes {
        let place = state.map_or("outside every cleanup and try".to_owned(), |state| {
            meaning(function, &states.unwind_map[state])
        });
        let mark = Mark::new(invoke, Tone::Info).label(format!("state {}", number(state)));
        marks.push(mark.detail(format!("An exception from this call is raised {place}.")));
    }
    let tables = vec![unwind_map(function, &states), try_map(function, &states.try_map)];
    Annotations {
        marks,
        tables: tables.into_iter().filter(|it| !it.rows.is_empty()).collect(),
        ..Annotations::default()
    }
}

fn why_none(function: &Function) -> String {
    let name =
        Personality::name(function).map_or("Its personality".to_owned(), |it| format!("@{it}"));
    match Personality::of(function) {
        None => "This function has no personality, so it has no EH states.".to_owned(),
        Some(Personality::MsvcCxx) if States::of(function).is_none() => {
            "Too many funclets share blocks to number the states.".to_owned()
        }
        Some(Personality::MsvcCxx) => {
            "Preparation leaves no pad, so all is in state -1.".to_owned()
        }
        Some(_) => format!("{name} has no C++ states."),
    }
}

fn number(state: State) -> String {
    state.map_or("-1".to_owned(), |state| state.to_string())
}

fn meaning(function: &Function, entry: &UnwindEntry) -> String {
    let pad = function.show_block(entry.pad);
    match entry.role {
        Role::Cleanup => format!("where cleanup {pad} is due"),
        Role::Try => format!("in the try of {pad}"),
        Role::Catch => format!("in a handler of {pad}"),
    }
}

fn unwind_map(function: &Function, states: &States) -> Table {
    let rows = states.unwind_map.iter().enumerate().map(|(state, entry)| {
        let pad = function.show_block(entry.pad);
        let purpose = match entry.role {
            Role::Cleanup => format!("run {pad}"),
            Role::Try => format!("try of {pad}"),
            Role::Catch => format!("handlers of {pad}"),
        };
        Row::new([state.to_string(), number(entry.parent), purpose]).about(entry.pad)
    });
    Table::new("Unwind map", &["State", "ToState", "Purpose"], rows)
}

fn try_map(function: &Function, tries: &[TryBlock]) -> Table {
    let rows = tries.iter().map(|entry| {
        let numbers = [entry.try_low, entry.try_high, entry.catch_high].map(|it| it.to_string());
        let handlers = prose::blocks(function, live_handlers(function, entry.switch));
        Row::new(numbers.into_iter().chain([handlers])).about(entry.switch)
    });
    Table::new("Try map", &["TryLow", "TryHigh", "CatchHigh", "Handlers"], rows)
}
