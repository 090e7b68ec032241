//! The right panel: what the step did and why, the IR text, the selection and the pass's state.

use cfgscope_diagram::Ink;
use eframe::egui::{CentralPanel, FontId, Frame, Panel, RichText, ScrollArea, Ui};

use super::dialogs::Dialog;
use super::widgets::{self, ListRow};
use super::{Panels, prose, style};
use crate::state::{Details, DrawnStep, Play, Session};
use crate::view::Rival;

impl Panels<'_> {
    pub(super) fn inspector(&mut self, ui: &mut Ui, session: &Session) {
        ui.take_available_width();
        let Some(drawn) = &session.drawn else { return };
        let height = ui.available_height();
        let has_rival = drawn.request.prepared.rival.is_some();
        // A fixed height keeps the text below from jumping at each step.
        Panel::top(("step", has_rival))
            .frame(style::section())
            .resizable(true)
            .default_size(if has_rival { height * 0.36 } else { (height * 0.27).min(220.0) })
            .show(ui, |ui| {
                ScrollArea::vertical()
                    .id_salt("step")
                    .auto_shrink(false)
                    .show(ui, |ui| self.narration(ui, drawn));
            });
        if drawn.listing.is_none() {
            style::section().show(ui, |ui| self.state_tables(ui, session, drawn));
            return;
        }
        if (drawn.details.is_some() || !drawn.tables().is_empty())
            && !session.editing.is_on
            && ui.available_height() > 260.0
        {
            let panel = Panel::bottom("state").frame(style::section()).resizable(true);
            panel
                .default_size(height * 0.32)
                .max_size(ui.available_height() - 100.0)
                .show(ui, |ui| self.state_tables(ui, session, drawn));
        }
        CentralPanel::default()
            .frame(Frame::new())
            .show(ui, |ui| self.text_pane(ui, session, drawn));
    }

    /// In presentation mode, the words above the picture.
    pub(super) fn caption(&mut self, ui: &mut Ui, session: &Session) {
        ui.take_available_width();
        ui.set_min_height(92.0);
        if let Some(drawn) = &session.drawn {
            self.narration(ui, drawn);
        }
    }

    fn narration(&mut self, ui: &mut Ui, drawn: &DrawnStep) {
        let (prepared, step) = (&drawn.request.prepared, drawn.request.step);
        let diagram = drawn.picture().diagram();
        let title = prepared
            .trace()
            .map_or_else(|| diagram.caption.clone(), |trace| trace.step(step).narration().title);
        if prepared.last_step() > 0 {
            let phase = prepared.segments[prepared.segment_at(step)].phase;
            widgets::heading(ui, &format!("Step {step} of {} · {phase}", prepared.last_step()));
        }
        ui.heading(title);
        prose::show(ui, self.theme, &diagram.narration, 14.5, Ink::Plain);
        let has_parted = |rival: &&Rival| rival.parting.is_none_or(|parting| step >= parting);
        let Some(rival) = prepared.rival.as_ref().filter(has_parted) else { return };
        let told = rival.scene.trace().step(step).narration().text;
        if told != diagram.narration {
            ui.add_space(3.0);
            widgets::heading(ui, rival.titles[1]);
            prose::show(ui, self.theme, &told, 13.5, Ink::Muted);
        }
    }

    pub(super) fn state_tables(&mut self, ui: &mut Ui, session: &Session, drawn: &DrawnStep) {
        let is_new_step =
            self.drafts.tabled_step.replace(drawn.request.step) != Some(drawn.request.step);
        self.drafts.seeks_current_row = is_new_step && drawn.details.is_none();
        let prepared = &drawn.request.prepared;
        let phase = prepared.segments[prepared.segment_at(drawn.request.step)].phase;
        ScrollArea::vertical()
            .id_salt(("tables", drawn.request.selection, phase))
            .auto_shrink(false)
            .show(ui, |ui| {
                if let Some(details) = &drawn.details {
                    self.details(ui, session, details);
                    ui.separator();
                }
                for (index, table) in drawn.tables().iter().enumerate() {
                    ui.push_id(index, |ui| self.table(ui, session, table));
                }
            });
    }

    fn details(&mut self, ui: &mut Ui, session: &Session, details: &Details) {
        prose::show(ui, self.theme, &details.title, 16.0, Ink::Plain);
        ui.horizontal_wrapped(|ui| self.selection_actions(ui, session, details));
        for (index, table) in details.tables.iter().enumerate() {
            ui.push_id(("details", index), |ui| self.table(ui, session, table));
        }
        if !details.history.is_empty() {
            ui.label(RichText::new("History").size(13.0).weak());
            widgets::visible_rows(ui, details.history.len(), 19.0, |ui, index| {
                let (step, title) = &details.history[index];
                let text = format!("{step}  {title}");
                let mut row = ListRow::new(ui, self.theme, &text, 19.0, *step == session.view.step);
                row.text(&text, FontId::proportional(13.0), Ink::Plain);
                if row.response.clicked() {
                    self.send(Play::GoTo(*step));
                }
            });
        }
    }

    /// Also the canvas's context menu.
    pub(super) fn selection_actions(&mut self, ui: &mut Ui, session: &Session, details: &Details) {
        if session.is_drawn_outdated() {
            ui.disable();
        }
        if let Some(note) = &details.note
            && ui.button(if note.text.is_empty() { "Add note" } else { "Edit note" }).clicked()
        {
            self.drafts.dialog = Some(Dialog::Note(note.clone()));
        }
        self.change_appearance(session, |appearance| {
            if let Some(focus) = &details.focus
                && ui
                    .button("Focus")
                    .on_hover_text("Show only this block's neighbourhood")
                    .clicked()
            {
                appearance.focus = Some(focus.clone());
            }
            for fold in &details.folds {
                if !appearance.folds.contains(fold)
                    && ui.button(format!("Fold {}", fold.label)).clicked()
                {
                    appearance.folds.push(fold.clone());
                }
            }
        });
    }
}
