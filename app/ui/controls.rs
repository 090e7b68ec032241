//! The strip above the canvas: the function's name, and the switches of the current view.

use cfgscope_diagram::Ink;
use cfgscope_passes::{Options, Pass, Replay, pointers};
use eframe::egui::{Align, FontId, Layout, Panel, Ui};

use super::dialogs::{Dialog, FilePurpose};
use super::widgets::{self, ListRow};
use super::{Panels, style};
use crate::document::{Kind, Request};
use crate::state::{Message, Session};
use crate::view::Mode;

impl Panels<'_> {
    pub(super) fn controls(&mut self, ui: &mut Ui, session: &Session) {
        Panel::top("controls").frame(style::bar(self.theme)).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let mut mode = session.view.mode.clone();
                    self.mode_switches(ui, session, &mut mode);
                    if mode != session.view.mode {
                        self.send(Message::SetMode(mode));
                    }
                    let title =
                        session.drawn.as_ref().map_or("", |drawn| &drawn.picture().diagram().title);
                    if ui.available_width() > 40.0 && !title.is_empty() {
                        ListRow::inert(ui, self.theme, title).text(
                            title,
                            FontId::monospace(13.0),
                            Ink::Plain,
                        );
                    }
                });
            });
        });
    }

    /// From right to left.
    fn mode_switches(&mut self, ui: &mut Ui, session: &Session, mode: &mut Mode) {
        match mode {
            Mode::Trace(Request::Pass(pass, options)) => {
                let is_asked = *pass != Pass::Pointers
                    && options.replay.is_none()
                    && ui
                        .button("Check against LLVM")
                        .on_hover_text("Runs the real pass in your opt, and compares the results")
                        .clicked();
                pass_switches(ui, *pass, options);
                if is_asked {
                    *mode = Mode::Trace(Request::AgainstLlvm(*pass, *options));
                }
            }
            Mode::Trace(Request::AgainstLlvm(pass, options)) => {
                if ui.button("Back to the steps").clicked() {
                    *mode = Mode::Trace(Request::Pass(*pass, *options));
                }
            }
            Mode::Trace(Request::Changes) | Mode::Behaviour
                if session.document.kind() != Kind::Module =>
            {
                ui.selectable_value(mode, Mode::Behaviour, "Behaviour")
                    .on_hover_text("Looks for a run on which the versions differ");
                ui.selectable_value(mode, Mode::Trace(Request::Changes), "Changes");
            }
            Mode::Trace(Request::Changes) | Mode::Behaviour => {
                if session.document.has_source_and_target()
                    && ui.button("Compare @src with @tgt").clicked()
                {
                    self.send(Message::CompareSourceWithTarget);
                }
                if ui.button("Run an opt pipeline…").clicked() {
                    self.drafts.dialog = Some(Dialog::Pipeline("default<O2>".into()));
                }
                if widgets::primary_button(ui, self.theme, "Compare with a later file…").clicked()
                {
                    self.ask_for_path(FilePurpose::Compare);
                }
            }
            Mode::Run { seed, choices } => {
                if ui
                    .button("Another run")
                    .on_hover_text(format!("This one has seed {seed}"))
                    .clicked()
                {
                    *seed = seed.wrapping_add(1);
                }
                let draft = self.drafts.run_choices.get_or_insert_with(|| choices.clone());
                let field = widgets::field(ui, draft, "Inputs, such as n=3 entry=throw", 260.0);
                if field.lost_focus() {
                    choices.clone_from(draft);
                }
                if !field.has_focus() {
                    self.drafts.run_choices = None;
                }
            }
            Mode::Symbols { calls_only, chosen } => {
                ui.selectable_value(calls_only, false, "All references");
                ui.selectable_value(calls_only, true, "Calls only");
                if chosen.is_some() && ui.button("Clear the chain").clicked() {
                    *chosen = None;
                }
            }
            Mode::Trace(_) | Mode::Captures => {}
        }
    }
}

fn pass_switches(ui: &mut Ui, pass: Pass, options: &mut Options) {
    for replay in Replay::ALL.iter().filter(|replay| replay.pass() == pass) {
        let mut is_on = options.replay == Some(*replay);
        let switch = ui.checkbox(&mut is_on, format!("Replay {} bug", replay.name()));
        let hint = "A reconstruction of a fault of LLVM's, beside the correct run";
        if switch.on_hover_text(hint).changed() {
            options.replay = is_on.then_some(*replay);
        }
    }
    if pass == Pass::Funclets {
        let switch = ui.checkbox(&mut options.catchswitch_only, "Wasm demotion");
        switch.on_hover_text(
            "Demote only the PHIs in or right after a catchswitch, as WebAssembly needs",
        );
    } else if pass == Pass::Pointers {
        ui.selectable_value(&mut options.pointer_mode, pointers::Mode::Flow, "Flow");
        ui.selectable_value(&mut options.pointer_mode, pointers::Mode::Dxil, "DXIL rules");
    }
}
