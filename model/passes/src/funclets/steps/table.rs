//! The pass's own colour table.

use std::sync::Arc;

use cfgscope_analysis::{Coloring, prose};
use cfgscope_annotations::{Row, Subject, Table, Tone};
use cfgscope_ir::{BlockId, Function};
use rpds::ListSync;
use rustc_hash::FxHashSet;

use super::Copied;

/// The table as a history that all steps share, so that a step adds almost nothing to it.
#[derive(Clone)]
pub(in crate::funclets) struct ColorTable {
    /// Each block with a colour that it gets, in order, and how many of those it has got so far.
    assignments: Arc<[(BlockId, BlockId)]>,
    revealed: usize,
    /// The funclets that share blocks, in order of turn.
    pub order: Arc<[BlockId]>,
    /// The newest first.
    pub copies: ListSync<Copied>,
}

impl ColorTable {
    pub(in crate::funclets) fn new(assignments: Arc<[(BlockId, BlockId)]>) -> Self {
        Self { assignments, revealed: 0, order: Arc::default(), copies: ListSync::default() }
    }

    pub(in crate::funclets) fn reveal_next(&mut self) {
        self.revealed += 1;
    }

    pub(in crate::funclets) fn coloring(&self) -> Coloring {
        let lost: FxHashSet<_> = self.copies.iter().map(|it| (it.original, it.funclet)).collect();
        let kept =
            self.assignments[..self.revealed].iter().copied().filter(|it| !lost.contains(it));
        Coloring::from_pairs(kept.chain(self.copies.iter().map(|it| (it.copy, it.funclet))))
    }

    pub(super) fn show(&self, function: &Function, focus: Option<&Subject>) -> Vec<Table> {
        let coloring = self.coloring();
        let rows = function.blocks().filter_map(|block| {
            let colors = coloring.colors(block.id);
            let tone = match colors.len() {
                0 => return None,
                _ if focus == Some(&block.id.into()) => Tone::Focus,
                1 => Tone::Info,
                _ => Tone::Warning,
            };
            let names = prose::list(colors.iter().map(|color| color_name(function, *color)));
            Some(Row::new([function.show_block(block.id), names]).about(block.id).tone(tone))
        });
        let colors = Table::new("Colours", &["Block", "Funclets"], rows);
        self.show_order(function).into_iter().chain([colors]).collect()
    }

    fn show_order(&self, function: &Function) -> Option<Table> {
        let last = self.order.last()?;
        let current = self
            .copies
            .first()
            .and_then(|it| self.order.iter().position(|head| *head == it.funclet));
        let rows = self.order.iter().enumerate().map(|(index, head)| {
            let (state, tone) = match Some(index) {
                turn if turn < current => ("done", Tone::Ghost),
                turn if turn == current => ("now", Tone::Focus),
                _ if head == last => ("keeps the originals", Tone::Info),
                _ => ("waiting", Tone::Info),
            };
            Row::new([&color_name(function, *head), state]).about(*head).tone(tone)
        });
        Some(Table::new("Cloning order", &["Funclet", "Turn"], rows))
    }
}

pub(super) fn color_name(function: &Function, color: BlockId) -> String {
    if function.entry() == Some(color) { "body".to_owned() } else { function.show_block(color) }
}
