//! The sidebar's rows that name something as the programmer does.

use cfgscope_analysis::{HandlerKind, names};
use cfgscope_annotations::Subject;
use cfgscope_diagram::{ADVANCE, Ink, Item, text};
use cfgscope_scene::HandlerRow;
use eframe::egui::{FontId, Ui};

use super::widgets::{ListRow, ROW_HEIGHT};
use super::{Panels, style};
use crate::state::Navigate;

const COLUMN: f32 = style::CODE_SIZE * ADVANCE as f32;

impl ListRow<'_> {
    /// A qualified name, cut so that its last part stays.
    pub(super) fn qualified_name(&mut self, name: &str) {
        let short = names::shorten(name, (self.free.width() / COLUMN) as usize);
        self.text(&short, FontId::monospace(style::CODE_SIZE), Ink::Plain);
    }
}

impl Panels<'_> {
    pub(super) fn handler_row(&mut self, ui: &mut Ui, handler: &HandlerRow, is_selected: bool) {
        let HandlerRow { label, block, source, .. } = handler;
        let title = format!("{label} {block}");
        let mut row = ListRow::new(ui, self.theme, &title, ROW_HEIGHT, is_selected);
        row.free.min.x += 7.0 * handler.depth.min(6) as f32;
        row.swatch(style::ink(self.theme, handler.ink));
        let ink = if handler.kind == Some(HandlerKind::Dispatch) { Ink::Muted } else { Ink::Plain };
        // The block tells namesakes apart, and gives way only to the name itself.
        let room = row.free.width() - text::columns(label) as f32 * COLUMN;
        let line = source.as_ref().map(|it| format!("{block} :{}", it.line));
        let fits = |place: &&String| text::columns(place) as f32 * 6.2 + 8.0 < room;
        if let Some(place) = line.iter().chain([block]).find(fits) {
            row.badge(place, Ink::Muted);
        }
        row.text(label, FontId::monospace(style::CODE_SIZE), ink);
        let response = row.response.on_hover_ui(|ui| {
            ui.monospace(text::printable(&title));
            source.iter().for_each(|it| _ = ui.monospace(text::printable(&it.to_string())));
            ui.weak(meaning(handler.kind));
        });
        if response.clicked() {
            self.send(Navigate::JumpTo(Item::from(Subject::Block(handler.head))));
        }
    }
}

fn meaning(kind: Option<HandlerKind>) -> &'static str {
    match kind {
        None => "The function body: all that runs outside any handler.",
        Some(HandlerKind::Catch) => "A catch clause, which stops an exception.",
        Some(HandlerKind::Cleanup) => "A cleanup, which runs as an exception passes through.",
        Some(HandlerKind::Terminate) => "It ends the program if an exception gets this far.",
        Some(HandlerKind::Except) => "An __except. Its statements run after its catchret.",
        Some(HandlerKind::Finally) => "A __finally, as it runs when an exception passes through.",
        Some(HandlerKind::Dispatch) => "It chooses among the catch clauses of a try.",
    }
}
