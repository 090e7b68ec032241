//! Where the user's LLVM tools are, and their flags.

use std::path::PathBuf;

use eframe::egui::{DragValue, Grid, Ui};

use crate::host::{Language, ToolSettings};
use crate::state::Message;
use crate::ui::{Panels, widgets};

const FIELD_WIDTH: f32 = 560.0;

impl Panels<'_> {
    pub(super) fn tools_dialog(&mut self, ui: &mut Ui, tools: &mut ToolSettings) {
        ui.set_width(FIELD_WIDTH + 130.0);
        ui.heading("LLVM tools and flags");
        ui.label("Only bitcode, source files, pipelines, llc and checking against LLVM need them.");
        Grid::new("tools").num_columns(2).spacing([12.0, 6.0]).show(ui, |ui| {
            for (name, path) in [
                ("opt", &mut tools.opt),
                ("clang", &mut tools.clang),
                ("llvm-dis", &mut tools.llvm_dis),
                ("llc", &mut tools.llc),
            ] {
                let mut text =
                    path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
                ui.label(name);
                widgets::field(
                    ui,
                    &mut text,
                    &format!("The {name} on PATH, or in LLVM's usual folders"),
                    FIELD_WIDTH,
                );
                *path = (!text.is_empty()).then(|| PathBuf::from(text));
                ui.end_row();
            }
            for language in Language::ALL {
                let (name, mut flags) = (
                    format!("{language:?} flags").replace("Cpp", "C++"),
                    tools.flags(language).to_owned(),
                );
                ui.label(&name);
                if widgets::field(ui, &mut flags, &name, FIELD_WIDTH).changed() {
                    tools.clang_flags.insert(language, flags);
                }
                ui.end_row();
            }
            ui.label("opt flags");
            widgets::field(ui, &mut tools.opt_flags, "Flags that go with a pipeline", FIELD_WIDTH);
            ui.end_row();
            ui.label("llc flags");
            widgets::field(ui, &mut tools.llc_flags, "Flags for llc", FIELD_WIDTH);
            ui.end_row();
            let label = ui.label("Time limit");
            ui.add(DragValue::new(&mut tools.time_limit_seconds).range(1..=3600).suffix(" s"))
                .labelled_by(label.id);
        });
        let reset = |_: &mut Self, ui: &mut Ui| {
            if ui.button("Reset").clicked() {
                *tools = ToolSettings::default();
            }
        };
        if self.confirm(ui, "Apply", false, reset) {
            self.change_settings(|settings| settings.tools = tools.clone());
            if !self.state.has_unsaved_edits() {
                self.send(Message::Reload);
            }
        }
    }
}
