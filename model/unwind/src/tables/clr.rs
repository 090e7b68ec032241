//! CoreCLR's clauses. Each range of code has one for every handler around it, the innermost first.

use cfgscope_analysis::{Pads, Survival, prose, states};
use cfgscope_annotations::{Row, Table};
use cfgscope_ir::{BlockId, Function, Opcode, Value};
use rustc_hash::FxHashMap;

use super::MAX_ROWS;
use crate::route::Route;

/// The invokes of one funclet that unwind to one pad.
#[derive(Clone, Debug)]
pub struct Range {
    pub blocks: Vec<BlockId>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub handler: BlockId,
    /// Whether the range is in a funclet that was moved out of the handler's try.
    pub is_duplicate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Catch { token: Option<i128> },
    Finally,
    Fault,
}

impl Clause {
    /// As in the assembly.
    pub fn flags(&self) -> u32 {
        let kind = match self.kind {
            ClauseKind::Catch { .. } => 0,
            ClauseKind::Finally => 2,
            ClauseKind::Fault => 4,
        };
        kind + 8 * u32::from(self.is_duplicate)
    }
}

pub fn ranges(function: &Function) -> Vec<Range> {
    let (route, pads) = (Route::of(function), Pads::of(function));
    let survival = Survival::of(function).unwrap_or_default();
    let (mut ranges, mut places, mut room) = (Vec::new(), FxHashMap::default(), MAX_ROWS);
    for block in function.blocks().filter(|block| survival.finished.contains(&block.id)) {
        let Some(invoke) = block.terminator().filter(|it| it.opcode == Opcode::Invoke) else {
            continue;
        };
        let first = invoke.unwind_target().filter(|pad| survival.reached.contains(pad));
        let funclet = pads.block(invoke.funclet_bundle().unwrap_or(&Value::None));
        let place = *places.entry((first, funclet)).or_insert_with(|| {
            let clauses = route.chain(first).flat_map(|pad| {
                clauses_of(function, pad, route.parents.get(&pad).copied() != funclet)
            });
            let clauses = Vec::from_iter(clauses.take(room));
            room -= clauses.len();
            ranges.push(Range { blocks: Vec::new(), clauses });
            ranges.len() - 1
        });
        ranges[place].blocks.push(block.id);
    }
    ranges
}

fn clauses_of(function: &Function, pad: BlockId, is_duplicate: bool) -> Vec<Clause> {
    let argument = |block: BlockId| function.block(block).pad()?.operand(1);
    if function.block(pad).pad().is_some_and(|it| it.opcode == Opcode::CleanupPad) {
        let kind = if argument(pad).is_some() { ClauseKind::Fault } else { ClauseKind::Finally };
        return vec![Clause { kind, handler: pad, is_duplicate }];
    }
    let catch = |handler| {
        let token =
            if let Some(Value::Int(token)) = argument(handler) { Some(*token) } else { None };
        Clause { kind: ClauseKind::Catch { token }, handler, is_duplicate }
    };
    states::handlers(function, pad).into_iter().map(catch).collect()
}

pub(super) fn table(function: &Function) -> Table {
    let mut rows = Vec::new();
    for Range { blocks, clauses } in ranges(function) {
        let blocks = prose::blocks(function, blocks);
        rows.extend(clauses.into_iter().map(|clause| {
            let kind = match clause.kind {
                ClauseKind::Catch { token: Some(token) } => format!("catch {token}"),
                ClauseKind::Catch { token: None } => "catch".into(),
                ClauseKind::Finally => "finally".into(),
                ClauseKind::Fault => "fault".into(),
            };
            let kind = kind + if clause.is_duplicate { ", duplicate" } else { "" };
            let (flags, handler) =
                (clause.flags().to_string(), function.show_block(clause.handler));
            Row::new([blocks.clone(), flags, kind, handler]).about(clause.handler)
        }));
    }
    Table::new("Clauses", &["Invokes in", "Flags", "Kind", "Handler"], rows)
}
