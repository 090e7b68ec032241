//! The tables that LLVM's back end makes for each personality.
//!
//! Blocks stand for addresses. Where llc has one range for neighbouring calls, or an offset in the
//! frame, these have the calls and the variable.

pub mod clr;
mod cxx;
pub mod itanium;
pub(crate) mod marks;
mod seh;
mod wasm;

use cfgscope_analysis::Personality;
use cfgscope_analysis::states::{State, States};
use cfgscope_annotations::{Annotations, Row, Table};
use cfgscope_ir::{Function, Opcode};
use rustc_hash::FxHashMap;

use crate::site;

/// Tables that repeat the outer handlers for each range grow with the square of the depth.
const MAX_ROWS: usize = 100_000;

/// The tables of a function's personality. An SEH filter or `__finally` has one on its parent.
pub fn of(function: &Function) -> Vec<Table> {
    with_states(function, States::of(function).as_ref())
}

/// The tables, with each state number on the graph.
pub fn annotate(function: &Function) -> Annotations {
    let states = States::of(function);
    let mut tables = with_states(function, states.as_ref());
    if tables.is_empty() {
        tables.push(Table::new("EH state numbers", &[], [Row::new([why_none(function)])]));
    }
    let marks = states.map(|states| marks::of_states(function, &states)).unwrap_or_default();
    Annotations { marks, tables, ..Annotations::default() }
}

fn with_states(function: &Function, states: Option<&States>) -> Vec<Table> {
    let mut tables = match (Personality::of(function), states) {
        (_, Some(states)) => of_states(function, states),
        (Some(Personality::CoreClr), _) => vec![clr::table(function)],
        (Some(Personality::Wasm), _) => vec![wasm::table(function)],
        (Some(Personality::Other), _) => itanium::Lsda::of(function).tables(function),
        _ => Vec::new(),
    };
    tables.extend([seh::outlined(function), seh::parents(function)]);
    tables.retain(|table| !table.rows.is_empty());
    tables
}

pub(crate) fn of_states(function: &Function, states: &States) -> Vec<Table> {
    if states.unwind_map.is_empty() {
        return Vec::new();
    }
    let mut tables = match Personality::of(function) {
        Some(Personality::MsvcCxx) => cxx::tables(function, states),
        _ => seh::tables(function, states),
    };
    tables.extend([call_states(function, states), block_states(function, states)]);
    tables.retain(|table| !table.rows.is_empty());
    tables
}

/// A sentence on why a function has no tables.
pub fn why_none(function: &Function) -> String {
    let has_pads = function.blocks().any(|block| block.pad().is_some());
    match Personality::of(function) {
        Some(Personality::CoreClr | Personality::Wasm | Personality::Other) if !has_pads => {
            "This function has no pads, so every exception goes to the caller.".into()
        }
        _ => why_no_states(function),
    }
}

pub(crate) fn why_no_states(function: &Function) -> String {
    let name = Personality::name(function).map_or("Its personality".into(), |it| format!("@{it}"));
    match Personality::of(function) {
        None => "This function has no personality, so it has no EH states.".into(),
        Some(Personality::CoreClr) => "CoreCLR's runtime goes by clauses, not by states.".into(),
        Some(Personality::Wasm) => {
            "WebAssembly has no states: its try blocks nest in the code.".into()
        }
        Some(Personality::Other) => format!("LLVM numbers no states for {name}."),
        _ if States::of(function).is_none() => {
            "Too many funclets share blocks to number the states.".into()
        }
        _ => "Preparation leaves no pad, so all is in state -1.".into(),
    }
}

pub fn number(state: State) -> String {
    state.map_or("-1".to_owned(), |state| state.to_string())
}

fn call_states(function: &Function, states: &States) -> Table {
    let invokes = function.insts().filter(|(_, inst)| inst.opcode == Opcode::Invoke);
    let numbers: FxHashMap<_, _> = states.invokes.iter().copied().collect();
    let rows = invokes.filter_map(|(block, inst)| {
        let cells =
            [function.show_block(block), site::callee(inst), number(*numbers.get(&inst.id)?)];
        Some(Row::new(cells).about(inst.id))
    });
    Table::new("Invoke states", &["Block", "Calls", "State"], rows)
}

fn block_states(function: &Function, states: &States) -> Table {
    let rows = states
        .blocks
        .iter()
        .map(|&(block, state)| Row::new([function.show_block(block), number(state)]).about(block));
    Table::new("Block states", &["Block", "State"], rows)
}
