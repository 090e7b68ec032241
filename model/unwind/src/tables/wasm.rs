//! WebAssembly has no tables of ranges. Its back end only needs to know where each pad unwinds.

use cfgscope_analysis::{Handlers, states};
use cfgscope_annotations::{Row, Table};
use cfgscope_ir::{Function, Opcode};

use crate::route::Route;

/// A catchswitch leaves no code, so its catchpad stands for it.
pub(super) fn table(function: &Function) -> Table {
    let (route, handlers) = (Route::of(function), Handlers::of(function));
    let rows = function.blocks().filter_map(|block| {
        let unwinds = match block.pad()?.opcode {
            Opcode::CatchPad => *route.parents.get(&block.id)?,
            Opcode::CleanupPad => block.id,
            _ => return None,
        };
        let to = route.exits.get(&unwinds).map_or("caller".to_owned(), |&to| {
            function.show_block(states::handlers(function, to).first().copied().unwrap_or(to))
        });
        let label = handlers.headed_by(block.id).map(|it| it.label.clone()).unwrap_or_default();
        Some(Row::new([function.show_block(block.id), label, to]).about(block.id))
    });
    Table::new("Unwind destinations", &["Pad", "Name", "Unwinds to"], rows)
}
