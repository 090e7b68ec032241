//! The strip above the canvas: the function's name, and the switches of the current tab.

use cfgscope_analysis::names;
use cfgscope_diagram::{ADVANCE, Ink};
use eframe::egui::{Align, DragValue, FontId, Layout, Panel, Ui};

use super::dialogs::{Dialog, FilePurpose};
use super::widgets::{self, ListRow};
use super::{Panels, page, style};
use crate::state::{Message, PracticeMessage, Session, SessionMessage};
use crate::view::{Action, Control, ControlKind, Mode};

const TITLE_SIZE: f32 = 13.0;

impl Panels<'_> {
    pub(super) fn controls(&mut self, ui: &mut Ui, session: &Session) {
        Panel::top("controls").frame(style::bar(self.theme)).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let mode = &session.view.mode;
                    let mut controls = mode.controls(&session.document);
                    let overflow = take_overflow(ui, &mut controls);
                    controls.into_iter().rev().for_each(|control| self.control(ui, control, mode));
                    if !overflow.is_empty() {
                        ui.menu_button("Options ▾", |ui| {
                            overflow.into_iter().for_each(|control| self.control(ui, control, mode))
                        });
                    }
                    let title =
                        session.drawn.as_ref().map_or("", |drawn| &drawn.picture().diagram().title);
                    if ui.available_width() > 40.0 && !title.is_empty() {
                        let columns =
                            (ui.available_width() / (TITLE_SIZE * ADVANCE as f32)) as usize;
                        // A signature had better lose its parameters, at the end.
                        let limit = if title.contains('(') {
                            usize::MAX
                        } else {
                            columns.saturating_sub(1)
                        };
                        let shown = names::shorten(title, limit);
                        ListRow::inert(ui, self.theme, title).text(
                            &shown,
                            FontId::monospace(TITLE_SIZE),
                            Ink::Plain,
                        );
                    }
                });
            });
        });
    }

    fn control(&mut self, ui: &mut Ui, Control { title, hint, kind }: Control, current: &Mode) {
        if self.is_in_page() && kind.starts_a_tool() {
            return page::absent(ui, &title);
        }
        let (response, action) = match kind {
            ControlKind::Button(action) => (ui.button(title), action),
            ControlKind::MainButton(action) => {
                (widgets::primary_button(ui, self.theme, &title), action)
            }
            ControlKind::Checkbox { mut is_on, flipped } => {
                (ui.checkbox(&mut is_on, title), Action::Show(flipped))
            }
            ControlKind::Choice(mode) => {
                (ui.selectable_label(mode == *current, title), Action::Show(mode))
            }
            ControlKind::Field { text, with_text } => {
                if let Some(entered) = self.control_field(ui, &title, text) {
                    self.act(Action::Show(with_text(entered)));
                }
                return;
            }
            ControlKind::Count { mut count, most, with_count } => {
                let field = DragValue::new(&mut count).range(1..=most).speed(0.1);
                let field = ui.add(field.update_while_editing(false)).on_hover_text(hint);
                if field.labelled_by(ui.label(title).id).changed() {
                    self.act(Action::Show(with_count(count)));
                }
                return;
            }
        };
        if response.clicked() {
            self.act(action);
        }
        if !hint.is_empty() {
            response.on_hover_text(hint);
        }
    }

    /// Gives the new text once the user leaves the field.
    fn control_field(&mut self, ui: &mut Ui, title: &str, text: String) -> Option<String> {
        let mut draft = self.drafts.control_texts.remove(title).unwrap_or(text);
        let width = (ui.available_width() - 16.0).clamp(60.0, 260.0);
        let field = widgets::field(ui, &mut draft, title, width);
        if field.has_focus() {
            self.drafts.control_texts.insert(title.into(), draft.clone());
        }
        field.lost_focus().then_some(draft)
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Show(mode) => self.send(SessionMessage::SetMode(mode)),
            Action::AskForLaterFile => self.ask_for_path(FilePurpose::Compare),
            Action::CompareSourceWithTarget => self.send(Message::CompareSourceWithTarget),
            Action::Practise(topic) => self.send(PracticeMessage::Begin(topic)),
            Action::RunLlc => self.send(Message::RunLlc),
            Action::AskForPipeline => {
                self.drafts.dialog = Some(Dialog::Pipeline("default<O2>".into()))
            }
        }
    }
}

/// The checkboxes, if the strip is too short for them.
fn take_overflow(ui: &Ui, controls: &mut Vec<Control>) -> Vec<Control> {
    let width = widgets::row_width(ui, controls.iter().map(|control| control.title.as_str()));
    let is_crowded = width > ui.available_width();
    let is_checkbox = |control: &Control| matches!(control.kind, ControlKind::Checkbox { .. });
    controls.extract_if(.., |control| is_crowded && is_checkbox(control)).collect()
}
