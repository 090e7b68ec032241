//! Notices above the canvas, and progress over it.

use cfgscope_annotations::Tone;
use cfgscope_diagram::{Ink, Style};
use cfgscope_trace::Outcome;
use eframe::egui::{
    Align, Align2, Area, Frame, Id, Layout, Margin, Rect, Role, ScrollArea, Ui, vec2,
};

use super::paint::color;
use super::{Panels, prose, style, widgets};
use crate::state::{Activity, Message, Play, Session, SessionMessage};
use crate::view::{Notice, PreparedView, curved_refusal};

/// Work that is quicker than this, in seconds, shows no spinner.
const PATIENCE: f64 = 0.25;

impl Panels<'_> {
    pub(super) fn notices(&mut self, ui: &mut Ui) {
        let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, 0.0);
        if let Some(Notice { tone, text }) = &self.state.notice
            && self.banner(ui, *tone, text, Some("Dismiss"))
        {
            self.send(Message::Dismiss);
        }
        if let Some(text) = &self.state.settings_fault
            && self.banner(ui, Tone::Warning, text, Some("Dismiss"))
        {
            self.send(Message::DismissSettingsFault);
        }
        if let (Some(session), None) = (&self.state.session, &self.state.practice) {
            self.session_notices(ui, session);
        }
        ui.spacing_mut().item_spacing.y = spacing;
    }

    fn session_notices(&mut self, ui: &mut Ui, session: &Session) {
        if session.has_unsaved_edits() && session.files.has_changed() {
            let text = "The file has changed on disk, so saving asks for a new name. Revert takes the file instead of your edits.";
            self.banner(ui, Tone::Warning, text, None);
        }
        let Some(drawn) = &session.drawn else { return };
        // The picture of the function before stays until there is another, but its notices do not.
        let PreparedView { document, function, .. } = &*drawn.request.prepared;
        if function
            .is_some_and(|id| Some(&document.function(id).name) != session.view.function.as_ref())
        {
            return;
        }
        if let Some(Notice { tone, text }) = &drawn.request.prepared.notice {
            let is_cancelled = drawn
                .request
                .prepared
                .trace()
                .is_some_and(|it| *it.outcome() == Outcome::Cancelled);
            if self.banner(ui, *tone, text, is_cancelled.then_some("Run again")) {
                self.send(SessionMessage::RunAgain);
            }
        }
        if let Some(parting) = drawn.request.prepared.rival.as_ref().and_then(|rival| rival.parting)
        {
            let text = match drawn.request.step.cmp(&parting) {
                std::cmp::Ordering::Less => {
                    format!("The two runs agree so far. They part at step {parting}.")
                }
                std::cmp::Ordering::Equal => {
                    "This is the first step at which the two runs part.".to_owned()
                }
                std::cmp::Ordering::Greater => format!("The two runs parted at step {parting}."),
            };
            if self.banner(
                ui,
                if drawn.request.step < parting { Tone::Info } else { Tone::Warning },
                &text,
                (drawn.request.step != parting).then_some("Go there"),
            ) {
                self.send(Play::GoTo(parting));
            }
        }
        if drawn.request.appearance.style == Style::Curved
            && drawn.picture().style() != Style::Curved
        {
            self.banner(ui, Tone::Info, &curved_refusal(), None);
        }
    }

    /// Gives whether its button was clicked.
    fn banner(&mut self, ui: &mut Ui, tone: Tone, text: &str, button: Option<&str>) -> bool {
        let frame = Frame::new()
            .fill(color(self.theme.tint(Ink::Tone(tone))))
            .inner_margin(Margin::symmetric(12, 6));
        let contents = |ui: &mut Ui| {
            let is_clicked = button.is_some_and(|button| ui.small_button(button).clicked());
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.take_available_width();
                let area = ScrollArea::vertical()
                    .id_salt(text)
                    .max_height(200.0)
                    .min_scrolled_height(200.0)
                    .auto_shrink([false, true]);
                area.show(ui, |ui| prose::show(ui, self.theme, text, 14.0, Ink::Plain));
            });
            is_clicked
        };
        frame
            .show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    ui.with_layout(Layout::right_to_left(Align::Min), contents).inner
                })
                .inner
            })
            .inner
    }

    pub(super) fn activity(&mut self, ui: &mut Ui, area: Rect) {
        let (id, now) = (Id::unique("activity"), ui.ctx().time());
        let Some((activity, progress)) = self.state.activity() else {
            return ui.ctx().data_mut(|data| data.remove::<f64>(id));
        };
        if now - ui.ctx().data_mut(|data| *data.get_temp_mut_or(id, now)) < PATIENCE {
            return ui.ctx().request_repaint_after_secs(PATIENCE as f32);
        }
        let what = format!("{activity:?}");
        Area::new(id)
            .pivot(Align2::CENTER_TOP)
            .fixed_pos(area.center_top() + vec2(0.0, 14.0))
            .show(ui.ctx(), |ui| {
                style::card(self.theme).show(ui, |ui| {
                    ui.horizontal(|ui| {
                        widgets::named(ui.spinner(), Role::ProgressIndicator, &what);
                        ui.label(match progress.done() {
                            0 => format!("{what}…"),
                            steps => format!("{what}… {steps} steps"),
                        });
                        if activity != Activity::Drawing && ui.button("Cancel").clicked() {
                            self.send(Message::Cancel);
                        }
                    });
                });
            });
    }
}
