//! The start page: ways to open something, the course and the samples.

use cfgscope_diagram::Ink;
use eframe::egui::{
    self, FontId, Image, Key, KeyboardShortcut, Modifiers, Rect, RichText, ScrollArea, Ui,
    UiBuilder, vec2,
};

use super::dialogs::FilePurpose;
use super::widgets::{self, ListRow, ROW_HEIGHT};
use super::{Panels, style};
use crate::samples;
use crate::state::{Message, OpenRequest};

const PAGE_WIDTH: f32 = 1080.0;

impl Panels<'_> {
    pub(super) fn start_page(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let all = ui.available_rect_before_wrap();
            let width = PAGE_WIDTH.min(all.width() - 48.0);
            let page = Rect::from_min_size(
                all.center_top() + vec2(-width / 2.0, 36.0),
                vec2(width, all.height() - 36.0),
            );
            ui.scope_builder(UiBuilder::new().max_rect(page), |ui| {
                masthead(ui);
                ui.add_space(16.0);
                self.opener(ui);
                ui.add_space(16.0);
                ui.spacing_mut().item_spacing.x = 16.0;
                ui.columns_const(|[left, right]| {
                    self.course_card(left);
                    self.practice_card(right);
                    self.recent_list(right);
                    self.sample_list(right);
                });
                ui.add_space(24.0);
            });
        });
    }

    fn opener(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if widgets::primary_button(ui, self.theme, "Open a file…").clicked() {
                self.browse(FilePurpose::Open);
            }
            if self.is_in_page() {
                return;
            }
            let field = widgets::field(
                ui,
                &mut self.drafts.path,
                "Path to a file",
                ui.available_width().min(520.0) - 90.0,
            );
            if (ui.button("Open").clicked() || widgets::was_entered(&field))
                && !self.drafts.path.trim().is_empty()
            {
                self.send(Message::Open(OpenRequest::Files(vec![widgets::typed_path(
                    &self.drafts.path,
                )])));
            }
        });
        let paste = ui.ctx().format_shortcut(&KeyboardShortcut::new(Modifiers::COMMAND, Key::V));
        let kinds = match self.is_in_page() {
            true => {
                "Modules, pass logs, patches and bug reports all open, and stay in this browser"
            }
            false => {
                "Modules, bitcode, pass logs, patches, bug reports and C or C++ sources all open"
            }
        };
        ui.weak(format!(
            "Or drop a file here, or paste IR with {paste}. {kinds}. Drop two files to compare them."
        ));
    }

    pub(super) fn list(&mut self, ui: &mut Ui, title: &str, rows: impl FnOnce(&mut Self, &mut Ui)) {
        style::card(self.theme).inner_margin(10).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.add_space(6.0);
                widgets::heading(ui, title);
            });
            ui.spacing_mut().item_spacing.y = 0.0;
            rows(self, ui);
        });
        ui.add_space(11.0);
    }

    /// Opens the source on a click.
    fn entry(
        &mut self,
        ui: &mut Ui,
        title: &str,
        summary: &str,
        source: impl FnOnce() -> OpenRequest,
    ) {
        let mut row = ListRow::new(ui, self.theme, title, ROW_HEIGHT + 7.0, false);
        row.text(title, FontId::proportional(14.5), Ink::Label);
        row.text(summary, FontId::proportional(12.5), Ink::Muted);
        if row.response.on_hover_text(summary).clicked() {
            self.send(Message::Open(source()));
        }
    }

    fn sample_list(&mut self, ui: &mut Ui) {
        self.list(ui, "Samples", |this, ui| {
            for (index, sample) in samples::ALL.iter().enumerate() {
                this.entry(ui, sample.title, sample.summary(), || OpenRequest::Sample(index));
            }
        });
    }

    fn recent_list(&mut self, ui: &mut Ui) {
        let recent = &self.state.settings.recent_files;
        if !recent.is_empty() {
            self.list(ui, "Recent files", |this, ui| {
                for path in recent {
                    let whole = path.display().to_string();
                    this.entry(ui, &widgets::file_name(&whole), &whole, || {
                        OpenRequest::Files(vec![path.clone()])
                    });
                }
            });
        }
    }
}

fn masthead(ui: &mut Ui) {
    let id = egui::Id::unique("icon");
    let icon =
        ui.ctx().data(|data| data.get_temp::<egui::TextureHandle>(id)).unwrap_or_else(|| {
            let texture = ui.ctx().load_texture(
                "icon",
                egui::ColorImage::from(&super::icon()),
                egui::TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear)),
            );
            ui.ctx().data_mut(|data| data.insert_temp(id, texture.clone()));
            texture
        });
    ui.horizontal(|ui| {
        ui.add(Image::new(&icon).fit_to_exact_size(vec2(64.0, 64.0)).alt_text("The cfgscope icon"));
        ui.add_space(8.0);
        ui.vertical(|ui| {
            ui.label(RichText::new("cfgscope").monospace().size(32.0));
            ui.label(
                RichText::new("See what happens inside LLVM's control-flow passes, and why.")
                    .size(16.0)
                    .weak(),
            );
        });
    });
}
