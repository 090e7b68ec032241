//! The IR as text that can be edited.

use cfgscope_diagram::{Ink, Theme};
use cfgscope_ir::Span;
use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{self, Color32, FontId, ScrollArea, TextEdit, Ui};

use super::{Panels, style};
use crate::state::{EditMessage, Editor};

impl Panels<'_> {
    /// With a `start`, it scrolls there.
    pub(super) fn editor(&mut self, ui: &mut Ui, editor: &Editor, start: Option<Span>) {
        let mut area = ScrollArea::both().id_salt("editor").auto_shrink(false);
        if let Some(span) = start {
            let font = FontId::monospace(style::CODE_SIZE);
            let height = ui.painter().layout_no_wrap(String::new(), font, Color32::BLACK).size().y;
            area = area.vertical_scroll_offset(editor.line_of(span) as f32 * height);
        }
        let (theme, mut text) = (self.theme, editor.text.clone());
        let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
            ui.painter().layout_job(highlighted(theme, text.as_str()))
        };
        area.show(ui, |ui| {
            // Each editor has an undo history of its own.
            let edit = TextEdit::multiline(&mut text)
                .id_salt(editor.identity)
                .code_editor()
                .layouter(&mut layouter);
            let response = ui.add(
                edit.frame(style::section())
                    .desired_width(f32::INFINITY)
                    .min_size(ui.available_size()),
            );
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_label("IR editor"));
        });
        if text != editor.text {
            self.send(EditMessage::SetText(text));
        }
    }
}

fn highlighted(theme: Theme, text: &str) -> LayoutJob {
    let format =
        |ink| TextFormat::simple(FontId::monospace(style::CODE_SIZE), style::ink(theme, ink));
    let mut job = LayoutJob::default();
    for (range, ink) in cfgscope_scene::highlight(text) {
        job.append(&text[range], 0.0, format(ink));
    }
    if job.sections.is_empty() {
        job.append("", 0.0, format(Ink::Plain));
    }
    job
}
