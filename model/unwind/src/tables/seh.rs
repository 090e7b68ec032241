//! The tables of structured exception handling, and the functions that are outlined for it.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use cfgscope_analysis::states::{self, Role, States, UnwindEntry};
use cfgscope_analysis::{Pads, Personality};
use cfgscope_annotations::{Row, Table};
use cfgscope_ir::{BlockId, Function, Inst, Name, Opcode, Value};
use rustc_hash::FxHashMap;

use super::{MAX_ROWS, number};

/// A 32-bit scope table is indexed by the state. Elsewhere it repeats all the scopes around each
/// range of code, and has no numbers.
pub(super) fn tables(function: &Function, states: &States) -> Vec<Table> {
    let is_handler4 =
        Personality::name(function).is_some_and(|it| it.as_str() == "_except_handler4");
    let rows = states.unwind_map.iter().enumerate().map(|(state, entry)| {
        let outermost = entry.parent.is_none() && is_handler4;
        let parent = if outermost { "-2".to_owned() } else { number(entry.parent) };
        scope(function, entry, &[state.to_string(), parent])
    });
    let columns = ["State", "ToState", "Filter", "Handler"];
    if Personality::of(function) == Some(Personality::X86Seh) {
        return vec![Table::new("Scope table", &columns, rows)];
    }
    vec![Table::new("States", &columns, rows), ranges(function, states)]
}

/// The code of a `__finally` is in no range.
fn ranges(function: &Function, states: &States) -> Table {
    let in_funclets = function.insts().filter(|(_, inst)| inst.funclet_bundle().is_some());
    let in_funclets: BTreeSet<_> = in_funclets.map(|(_, inst)| inst.id).collect();
    let invokes = states.invokes.iter().filter(|it| !in_funclets.contains(&it.0)).map(|it| it.1);
    let blocks = states.blocks.iter().filter(|it| function.block(it.0).pad().is_none());
    let used: BTreeSet<_> = invokes.chain(blocks.map(|it| it.1)).collect();
    let rows = used.into_iter().flat_map(|state| {
        let range = [format!("state {}", number(state))];
        states.chain(state).map(move |entry| scope(function, entry, &range))
    });
    Table::new("Scope table", &["Code in", "Filter", "Handler"], rows.take(MAX_ROWS))
}

fn scope(function: &Function, entry: &UnwindEntry, first_cells: &[String]) -> Row {
    let handler = states::handlers(function, entry.pad).first().copied().unwrap_or(entry.pad);
    let filter = match (entry.role, function.block(handler).pad().and_then(filter)) {
        (Role::Cleanup, _) => "__finally".to_owned(),
        (_, Some(name)) => format!("@{name}"),
        (_, None) => "catch-all".to_owned(),
    };
    let cells = first_cells.iter().cloned().chain([filter, function.show_block(handler)]);
    Row::new(cells).about(handler)
}

fn filter(pad: &Inst) -> Option<&Name> {
    pad.operand(1).filter(|_| pad.opcode == Opcode::CatchPad)?.as_global()
}

/// A function that belongs to a pad of another.
struct Outlined {
    name: Name,
    role: &'static str,
    pad: BlockId,
}

fn outlined_in(function: &Function) -> Vec<Outlined> {
    if !Personality::of(function).is_some_and(Personality::is_seh) {
        return Vec::new();
    }
    let pads = Pads::of(function);
    let outlined = |(block, inst): (BlockId, &std::sync::Arc<Inst>)| {
        if let Some(name) = filter(inst) {
            return Some(Outlined { name: name.clone(), role: "filter", pad: block });
        }
        // Nothing but the name that clang gives it marks the body of a `__finally`.
        let is_finally =
            |name: &&Name| ["?fin$", "__fin_"].iter().any(|it| name.as_str().contains(it));
        let name = inst.callee_name().filter(is_finally)?.clone();
        let token: &Value = inst.funclet_bundle()?;
        Some(Outlined { name, role: "__finally", pad: pads.block(token)? })
    };
    function.insts().filter_map(outlined).collect()
}

pub(super) fn outlined(function: &Function) -> Table {
    let rows = outlined_in(function).into_iter().map(|Outlined { name, role, pad }| {
        Row::new([format!("@{name}"), role.into(), function.show_block(pad)]).about(pad)
    });
    Table::new("Outlined functions", &["Function", "Role", "Pad"], rows)
}

/// For each outlined function of a module, the cells that say whose it is.
#[derive(Default)]
struct Parents(OnceLock<FxHashMap<Name, Vec<[String; 3]>>>);

pub(super) fn parents(function: &Function) -> Table {
    let module = function.module();
    let memo = module.memo.get::<Parents>();
    let parents = memo.0.get_or_init(|| {
        let mut parents = FxHashMap::<_, Vec<_>>::default();
        let may_be_seh = |header: &cfgscope_ir::Header| {
            let name = header.personality.as_ref().and_then(|it| it.value.as_global());
            name.is_some_and(|it| it.as_str().contains("_handler"))
        };
        let globals =
            module.definitions().filter(|it| it.header().is_some_and(|it| may_be_seh(it)));
        for parent in globals.filter_map(|global| module.body(global.id)) {
            for Outlined { name, role, pad } in outlined_in(&parent) {
                let cells = [role.into(), format!("@{}", parent.name()), parent.show_block(pad)];
                parents.entry(name).or_default().push(cells);
            }
        }
        parents
    });
    let rows = parents.get(function.name()).into_iter().flatten().cloned().map(Row::new);
    Table::new("Parent", &["Role", "Function", "Pad"], rows)
}
