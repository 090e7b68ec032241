//! The tables of `__CxxFrameHandler3`.

use cfgscope_analysis::states::{self, Role, States, TryBlock};
use cfgscope_analysis::{prose, type_name};
use cfgscope_annotations::{Row, Table};
use cfgscope_ir::{Function, Operand, Value};

use super::number;

pub(super) fn tables(function: &Function, states: &States) -> Vec<Table> {
    let tries = &states.try_map;
    vec![unwind_map(function, states), try_map(function, tries), handler_map(function, tries)]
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
        let handlers = prose::blocks(function, states::handlers(function, entry.switch));
        Row::new(numbers.into_iter().chain([handlers])).about(entry.switch)
    });
    Table::new("Try map", &["TryLow", "TryHigh", "CatchHigh", "Handlers"], rows)
}

fn handler_map(function: &Function, tries: &[TryBlock]) -> Table {
    let mut rows = Vec::new();
    for (index, entry) in tries.iter().enumerate() {
        for handler in states::handlers(function, entry.switch) {
            let pad = function.block(handler).pad();
            let [ty, adjectives, object] = [1, 2, 3].map(|at| pad?.operands.get(at));
            let shown = |operand: Option<&Operand>, null: &str| match operand {
                None | Some(Operand { value: Value::Null, .. }) => null.to_owned(),
                Some(Operand { value, ty }) => function.show_value(value, ty),
            };
            let ty = ty.and_then(|it| type_name(&it.value)).unwrap_or_else(|| shown(ty, "..."));
            let block = function.show_block(handler);
            let cells =
                [index.to_string(), shown(adjectives, "0"), ty, shown(object, "none"), block];
            rows.push(Row::new(cells).about(handler));
        }
    }
    Table::new("Handler map", &["Try", "Adjectives", "Type", "Catch object", "Handler"], rows)
}
