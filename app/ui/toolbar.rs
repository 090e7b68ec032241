//! The top bar: menus, and a tab for each view.

use cfgscope_diagram::{CURVED_LIMIT, Style};
use cfgscope_passes::Overlay;
use eframe::egui::containers::menu::{MenuBar, MenuButton, MenuConfig};
use eframe::egui::{Align, Button, Layout, PopupCloseBehavior, Ui};

use super::dialogs::{Dialog, FilePurpose};
use super::keys::Command;
use super::{Panels, widgets};
use crate::formats::settings::ThemeChoice;
use crate::samples;
use crate::state::{LessonMessage, Message, OpenRequest, Session, SessionMessage, Split};
use crate::view::Mode;

/// What the tabs must leave room for.
const RIGHT_MENUS: [&str; 4] = ["View ▾", "Overlays ▾", "Split ▾", "Export ▾"];

/// A menu of switches, which stays open while they are set.
fn switches(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::new(title).config(config).ui(ui, contents);
}

impl Panels<'_> {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x =
                ((ui.available_width() - 1010.0) / 38.0).clamp(2.0, 8.0);
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.menu_button("Open ▾", |ui| self.open_menu(ui));
            ui.menu_button("Samples ▾", |ui| {
                for (index, sample) in samples::ALL.iter().enumerate() {
                    if ui.button(sample.title).on_hover_text(sample.summary()).clicked() {
                        self.send(Message::Open(OpenRequest::Sample(index)));
                    }
                }
            });
            ui.menu_button("Lessons ▾", |ui| {
                self.practice_menu(ui);
                self.writer_menu(ui);
                for (number, lesson) in (1..).zip(&self.state.lessons) {
                    if ui.button(format!("{number}. {}", lesson.title)).clicked() {
                        self.send(Message::Open(OpenRequest::Lesson(lesson.clone())));
                    }
                }
            });
            if let Some(session) = &self.state.session {
                ui.separator();
                self.tabs(ui, session);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let [view, overlays, split, export] = RIGHT_MENUS;
                if let Some(session) = &self.state.session {
                    ui.menu_button(export, |ui| self.export_menu(ui));
                    ui.menu_button(split, |ui| self.split_menu(ui, session));
                    switches(ui, overlays, |ui| self.overlay_menu(ui, session));
                }
                switches(ui, view, |ui| self.view_menu(ui));
            });
        });
    }

    fn item(&mut self, ui: &mut Ui, title: &str, command: Command) {
        if ui.add(Button::new(title).shortcut_text(command.shortcut(ui.ctx()))).clicked() {
            self.command(ui.ctx(), command);
            ui.close();
        }
    }

    fn open_menu(&mut self, ui: &mut Ui) {
        self.item(ui, "File…", Command::Open);
        if self.is_in_page() {
            return self.open_menu_of_page(ui);
        }
        self.item(ui, "Path…", Command::OpenPath);
        let recent = &self.state.settings.recent_files;
        ui.add_enabled_ui(!recent.is_empty(), |ui| {
            ui.menu_button("Recent", |ui| {
                for path in recent {
                    if ui.button(path.display().to_string()).clicked() {
                        self.send(Message::Open(OpenRequest::Files(vec![path.clone()])));
                    }
                }
            })
        });
        if let Some(session) = &self.state.session {
            ui.separator();
            if ui.button("Compare with a later file…").clicked() {
                self.ask_for_path(FilePurpose::Compare);
            }
            if ui.button("Run an opt pipeline…").clicked() {
                self.drafts.dialog = Some(Dialog::Pipeline("default<O2>".into()));
            }
            ui.add_enabled_ui(!session.files.paths().is_empty(), |ui| {
                self.item(ui, "Reload", Command::Reload)
            });
            if ui.button("Start page").clicked() {
                self.send(Message::Close);
            }
        }
        ui.separator();
        if ui.button("LLVM tools and flags…").clicked() {
            self.drafts.dialog = Some(Dialog::Tools(self.state.settings.tools.clone()));
        }
    }

    fn tabs(&mut self, ui: &mut Ui, session: &Session) {
        let kind = session.document.kind();
        let mut tabs: Vec<_> =
            Mode::all().into_iter().filter_map(|mode| Some((mode.title(kind)?, mode))).collect();
        tabs.dedup_by_key(|(title, _)| *title);
        let current = session.view.mode.title(kind);
        let is_narrow = self.is_narrow
            || widgets::row_width(ui, tabs.iter().map(|(title, _)| *title).chain(RIGHT_MENUS))
                > ui.available_width();
        let list = |ui: &mut Ui| {
            for (title, mode) in tabs {
                let is_current = current == Some(title);
                if ui.selectable_label(is_current, title).clicked() && !is_current {
                    self.send(LessonMessage::End);
                    self.send(SessionMessage::SetMode(mode));
                }
            }
        };
        if is_narrow {
            ui.menu_button(format!("{} ▾", current.unwrap_or("Views")), list);
        } else {
            list(ui);
        }
    }

    fn overlay_menu(&mut self, ui: &mut Ui, session: &Session) {
        self.change_appearance(session, |appearance| {
            for (index, overlay) in Overlay::ALL.iter().enumerate() {
                if index > 0 && Overlay::ALL[index - 1].topic() != overlay.topic() {
                    ui.separator();
                }
                let mut is_on = appearance.overlays.contains(overlay);
                if ui.checkbox(&mut is_on, overlay.title()).changed() {
                    appearance.overlays.retain(|other| {
                        other != overlay && !(other.draws_boxes() && overlay.draws_boxes())
                    });
                    appearance.overlays.extend(is_on.then_some(*overlay));
                }
            }
        });
    }

    fn split_menu(&mut self, ui: &mut Ui, session: &Session) {
        let has_rival = session.prepared().is_some_and(|prepared| prepared.rival.is_some());
        let choices = [
            (Split::Off, "One canvas"),
            (Split::Changes, "Only what this step changed"),
            (Split::AllChanges, "Only what has changed since the input"),
            (Split::PreviousStep, "Before and after this step"),
            (Split::Input, "Input and this step"),
            (Split::Result, "This step and the result"),
            (Split::Plain, "With and without overlays"),
        ];
        for (split, title) in
            choices.into_iter().chain(has_rival.then_some((Split::Rival, "Both runs")))
        {
            if ui.radio(session.split == split, title).clicked() {
                self.send(SessionMessage::SetSplit(split));
            }
        }
    }

    fn view_menu(&mut self, ui: &mut Ui) {
        if let Some(session) = &self.state.session {
            self.change_appearance(session, |appearance| {
                widgets::heading(ui, "Layout");
                ui.radio_value(&mut appearance.style, Style::Lanes, "Lanes");
                ui.radio_value(
                    &mut appearance.style,
                    Style::Curved,
                    format!("Curved (up to {CURVED_LIMIT} blocks)"),
                );
                ui.checkbox(&mut appearance.compact, "Compact blocks");
            });
            ui.separator();
        }
        self.change_settings(|settings| {
            widgets::heading(ui, "Theme");
            for (choice, title) in [
                (ThemeChoice::System, "System"),
                (ThemeChoice::Light, "Light"),
                (ThemeChoice::Dark, "Dark"),
            ] {
                ui.radio_value(&mut settings.theme, choice, title);
            }
            ui.checkbox(&mut settings.reduced_motion, "Reduce motion");
        });
        ui.separator();
        if self.state.session.is_some() {
            self.item(ui, "Search", Command::Search);
            self.item(ui, "Sidebar", Command::Sidebar);
            self.item(ui, "Present", Command::Present);
        }
        self.item(ui, "Keys", Command::Keys);
    }

    fn export_menu(&mut self, ui: &mut Ui) {
        self.item(ui, "Picture…", Command::Export);
        self.export_lesson_button(ui);
        if ui
            .button("Save this view…")
            .on_hover_text("One file with the IR and your notes, for a bug report")
            .clicked()
        {
            self.ask_for_path(FilePurpose::SaveView);
        }
        self.link_button(ui);
    }
}
