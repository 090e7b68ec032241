//! A pass's or an overlay's table.

use cfgscope_annotations::{Row, Table, Tone};
use cfgscope_diagram::Ink;
use eframe::egui::style::ScrollAnimation;
use eframe::egui::{FontId, Rect, Ui};

use super::widgets::{self, ListRow};
use super::{Panels, prose, style};
use crate::state::{Navigate, Session};

const HEIGHT: f32 = 19.0;
const COLUMN: f32 = style::CODE_SIZE * cfgscope_diagram::ADVANCE as f32;
/// Column widths are judged by this many rows.
const SAMPLE: usize = 60;

impl Panels<'_> {
    pub(super) fn table(&mut self, ui: &mut Ui, session: &Session, table: &Table) {
        prose::show(ui, self.theme, &table.title, 13.0, Ink::Muted);
        let is_sentence =
            |row: &Row| matches!(&row.cells[..], [only] if only.matches(' ').count() > 3);
        if table.rows.len() <= SAMPLE && table.rows.iter().any(is_sentence) {
            table.rows.iter().for_each(|row| {
                prose::show(ui, self.theme, &row.cells.join(" "), 13.5, Ink::Plain)
            });
        } else {
            let widths = column_widths(table, ui.available_width() - 12.0);
            let header = Row::new(table.columns.clone()).tone(Tone::Ghost);
            let skipped = usize::from(table.columns.is_empty());
            if self.drafts.seeks_current_row
                && let Some(row) = table.rows.iter().position(|row| row.tone == Tone::Focus)
            {
                self.drafts.seeks_current_row = false;
                let top = ui.cursor().top() + (row + 1 - skipped) as f32 * HEIGHT;
                let rect = Rect::from_x_y_ranges(
                    ui.clip_rect().x_range(),
                    top - HEIGHT..=top + 2.0 * HEIGHT,
                );
                ui.scroll_to_rect_animation(rect, None, ScrollAnimation::none());
            }
            widgets::visible_rows(ui, table.rows.len() + 1 - skipped, HEIGHT, |ui, index| {
                let row =
                    (index + skipped).checked_sub(1).map_or(&header, |index| &table.rows[index]);
                self.row(ui, session, row, &widths);
            });
        }
        ui.add_space(5.0);
    }

    fn row(&mut self, ui: &mut Ui, session: &Session, row: &Row, widths: &[f32]) {
        let whole = row.cells.join("   ");
        let is_selected = row.subject.is_some() && row.subject == session.selected_subject();
        let mut line = ListRow::new(ui, self.theme, &whole, HEIGHT, is_selected);
        let (free, mut left) = (line.free, line.free.left());
        for (cell, width) in row.cells.iter().zip(widths) {
            line.free = free.with_min_x(left).with_max_x((left + width).min(free.right()));
            line.text(
                &prose::plain(cell),
                FontId::monospace(style::CODE_SIZE),
                if row.tone == Tone::Info { Ink::Plain } else { Ink::Tone(row.tone) },
            );
            left += width + COLUMN;
        }
        if let (true, Some(subject)) =
            (line.response.on_hover_text(prose::plain(&whole)).clicked(), row.subject)
        {
            self.send(Navigate::JumpTo(subject.into()));
        }
    }
}

/// Narrow columns get what they need, and wide ones share the rest. The first names its row, so it
/// may always take a quarter.
fn column_widths(table: &Table, available: f32) -> Vec<f32> {
    let rows = || table.rows.iter().take(SAMPLE).map(|row| &row.cells).chain([&table.columns]);
    let needs = |column: usize| {
        rows().filter_map(|cells| cells.get(column)).map(|cell| cell.chars().count()).max()
    };
    let mut widths: Vec<f32> =
        (0..).map_while(needs).map(|length| (length + 1) as f32 * COLUMN).collect();
    let mut order: Vec<usize> = (0..widths.len()).collect();
    order.sort_by(|a, b| widths[*a].total_cmp(&widths[*b]));
    let is_crowded = order.len() > 4;
    order.sort_by_key(|&column| !(is_crowded && column == 0));
    let mut left = available;
    for (done, &column) in order.iter().enumerate() {
        let sharers = if column == 0 && is_crowded { 4 } else { order.len() - done };
        widths[column] = widths[column].max(2.0 * COLUMN).min(left / sharers as f32);
        left -= widths[column] + COLUMN;
    }
    if let Some(last) = widths.last_mut() {
        *last = f32::INFINITY;
    }
    widths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowded_table_keeps_the_names_of_its_rows() {
        let row = Row::new(["%cmp1484"].into_iter().chain(["<1000, 1000>"; 8]));
        let widths = column_widths(&Table::new("Values", &[], [row]), 50.0 * COLUMN);
        assert_eq!(widths[0], 9.0 * COLUMN);
        assert!(widths[1..8].iter().all(|width| *width >= 3.0 * COLUMN), "{widths:?}");
    }
}
