//! The panel beside a lesson's graph: the page's words, its question, and its program.

use cfgscope_annotations::Tone;
use cfgscope_diagram::Ink;
use eframe::egui::{Align, Button, Frame, Layout, Margin, Panel, RichText, ScrollArea, Ui};

use super::paint::color;
use super::{Panels, program, prose, style, widgets};
use crate::state::{
    DrawnStep, LessonMessage, LessonPlayer, Message, OpenRequest, Session, Whereabouts,
};
use crate::view::Absence;

/// The share of the words' room that a question may take from a long page.
const CARD_SHARE: f32 = 0.68;

#[derive(Default)]
pub(super) struct Draft {
    /// What the user has chosen to see under the words, and on which page.
    reference: Option<(usize, Reference)>,
    /// As it was last laid out.
    card_height: f32,
    /// How many lines the keyboard has asked the text to scroll down.
    pub scrolled_lines: f32,
    pub program: program::Draft,
}

/// What lies under the words.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reference {
    Program,
    Ir,
    Tables,
}

impl Panels<'_> {
    pub(super) fn lesson_panel(&mut self, ui: &mut Ui, session: &Session, player: &LessonPlayer) {
        let (width, is_presenting) = (ui.available_width(), self.state.is_presenting);
        let usual = (width * if is_presenting { 0.34 } else { 0.31 }).clamp(280.0, 480.0);
        // Its width starts afresh with the window's, which presenting changes a frame late.
        Panel::left(("lesson", is_presenting, width as u32))
            .frame(Frame::new().fill(color(self.theme.surface())))
            .resizable(true)
            .default_size(usual)
            .size_range(240.0..=(width * 0.5).max(280.0))
            .show(ui, |ui| self.lesson(ui, session, player));
    }

    /// Of a lesson's text. Presenting enlarges everything, which in a low window is too much.
    pub(super) fn lesson_text_size(&self, ui: &Ui) -> f32 {
        let height = ui.ctx().content_rect().height();
        if self.state.is_presenting { (height / 40.0).clamp(12.0, 15.0).round() } else { 15.0 }
    }

    fn lesson(&mut self, ui: &mut Ui, session: &Session, player: &LessonPlayer) {
        ui.take_available_width();
        // It is not plain that text goes on unless its bar is seen.
        ui.spacing_mut().scroll.dormant_handle_opacity = 0.6;
        let offered = references(session, player);
        let chosen = self.drafts.lesson.reference.filter(|it| it.0 == player.page).map(|it| it.1);
        let wanted = chosen.or(player.current().tables.then_some(Reference::Tables));
        let reference = wanted.filter(|it| offered.contains(it)).or(offered.first().copied());
        let reference = reference.filter(|it| !(self.state.is_presenting && *it == Reference::Ir));
        let share = match reference {
            None => 0.0,
            Some(_) if wanted.is_some() => 0.42,
            Some(_) => 0.25,
        };
        let bottom = ui.cursor().top() + ui.available_height() * (1.0 - share);
        style::section().inner_margin(Margin::symmetric(10, 6)).show(ui, |ui| {
            self.lesson_header(ui, player);
            self.words(ui, session, player, bottom - ui.cursor().top() - 12.0);
        });
        let (Some(reference), Some(drawn)) = (reference, &session.drawn) else { return };
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.separator();
        if !self.state.is_presenting {
            self.reference_tabs(ui, player, &offered, reference);
        }
        match reference {
            Reference::Program => self.program(ui, session, player, drawn),
            Reference::Ir => self.text_pane(ui, session, drawn),
            Reference::Tables => {
                let frame = style::section().inner_margin(Margin::symmetric(10, 2));
                frame.show(ui, |ui| self.state_tables(ui, session, drawn));
            }
        }
    }

    fn reference_tabs(
        &mut self,
        ui: &mut Ui,
        player: &LessonPlayer,
        offered: &[Reference],
        shown: Reference,
    ) {
        ui.horizontal(|ui| {
            ui.add_space(8.0);
            ui.spacing_mut().button_padding.y = 2.0;
            for &reference in offered {
                let title = match reference {
                    Reference::Program => "Program",
                    Reference::Ir => "IR text",
                    Reference::Tables => "Details",
                };
                if ui.selectable_label(reference == shown, title).clicked() {
                    self.drafts.lesson.reference = Some((player.page, reference));
                }
            }
        });
    }

    fn lesson_header(&mut self, ui: &mut Ui, player: &LessonPlayer) {
        let number = self.state.place_in_course().map(|place| format!(" {}", place + 1));
        let (page, pages) = (player.page + 1, player.lesson.pages.len());
        widgets::heading(
            ui,
            &format!("Lesson{} · page {page} of {pages}", number.unwrap_or_default()),
        );
        if !self.state.is_presenting {
            let title = RichText::new(&player.lesson.title).size(17.0);
            ui.add(eframe::egui::Label::new(title).truncate());
        }
        ui.horizontal(|ui| {
            if self.state.is_presenting {
                let spacing = ui.spacing_mut();
                (spacing.button_padding, spacing.interact_size.y) = ([6.0, 1.0].into(), 18.0);
            }
            if ui.add_enabled(player.page > 0, Button::new("Previous")).clicked() {
                self.send(LessonMessage::TurnTo(player.page - 1));
            }
            let (title, forward) = self.way_forward(player);
            let button = match player.open_question() {
                Some(_) => ui.button(title).on_hover_text("Shift+Enter"),
                None => widgets::primary_button(ui, self.theme, title).on_hover_text("Enter"),
            };
            if button.clicked() {
                self.send(forward);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Leave lesson").on_hover_text("Explore this IR on your own").clicked()
                {
                    self.send(LessonMessage::End);
                }
            });
        });
    }

    /// The main button's title, and what it does.
    pub(super) fn way_forward(&self, player: &LessonPlayer) -> (&'static str, Message) {
        let place = self.state.place_in_course();
        let next = place.and_then(|place| self.state.lessons.get(place + 1));
        match (player.first_open_page(), next) {
            _ if !player.choices.items().is_empty() => {
                ("Show me", LessonMessage::Answer(Vec::new()).into())
            }
            _ if player.page + 1 < player.lesson.pages.len() => {
                ("Continue", LessonMessage::TurnTo(player.page + 1).into())
            }
            (Some(page), _) => ("Open question", LessonMessage::TurnTo(page).into()),
            (_, Some(next)) => ("Next lesson", Message::Open(OpenRequest::Lesson(next.clone()))),
            _ if place.is_some() => ("Finish", Message::Close),
            _ => ("Finish", LessonMessage::End.into()),
        }
    }

    /// The page's text, which scrolls if it is long, and under it a card that stays in sight.
    fn words(&mut self, ui: &mut Ui, session: &Session, player: &LessonPlayer, room: f32) {
        let (size, top) = (self.lesson_text_size(ui), ui.cursor().top());
        let whereabouts = player.whereabouts(session);
        let area = |part: &str, height: f32| {
            let id = (part, &player.lesson.title, player.page);
            let area = ScrollArea::vertical().id_salt(id).min_scrolled_height(0.0);
            area.max_height(height.max(0.0)).auto_shrink([false, true])
        };
        let card = self.drafts.lesson.card_height.min(room * CARD_SHARE);
        area("text", room - card).show(ui, |ui| {
            let lines = std::mem::take(&mut self.drafts.lesson.scrolled_lines);
            if lines != 0.0 {
                ui.scroll_with_delta([0.0, -1.4 * size * lines].into());
            }
            prose::markdown(ui, self.theme, &player.current().text, size, Ink::Plain);
            self.absences(ui, &player.played().absent, size);
            let is_told = player.current().question.is_none() && whereabouts == Whereabouts::OnPage;
            let drawn = session.drawn.as_ref().filter(|it| is_told && it.request.step > 0);
            if let Some(drawn) = drawn.filter(|_| !self.state.is_presenting) {
                ui.add_space(3.0);
                self.step_words(ui, drawn, size);
            }
        });
        // A card that says something new starts at its top.
        let tries = player.played().wrong_answers.len();
        let part = format!("{whereabouts:?} {:?} {tries}", player.grades[player.page]);
        let card = area(&part, room - (ui.cursor().top() - top)).show(ui, |ui| {
            match (whereabouts, &player.current().question) {
                (Whereabouts::OnPage, Some(question)) => {
                    self.question(ui, session, player, question)
                }
                (Whereabouts::OnPage, None) => {}
                _ => self.way_back(ui, session, player, whereabouts),
            }
        });
        let height = card.content_size.y + ui.spacing().item_spacing.y;
        if std::mem::replace(&mut self.drafts.lesson.card_height, height) != height {
            ui.ctx().request_repaint();
        }
    }

    /// Says where to find what the page names, if its own step does not have that.
    fn absences(&mut self, ui: &mut Ui, absent: &[Absence], size: f32) {
        for Absence { name, step } in absent {
            if let Some(step) = step {
                let text = format!("This step has no {name}. Step {step} has it.");
                prose::show(ui, self.theme, &text, size - 1.5, Ink::Tone(Tone::Warning));
            }
        }
    }

    pub(super) fn step_words(&mut self, ui: &mut Ui, drawn: &DrawnStep, size: f32) {
        let diagram = drawn.picture().diagram();
        prose::show(ui, self.theme, &diagram.caption, size - 2.0, Ink::Plain);
        prose::show(ui, self.theme, &diagram.narration, size - 2.0, Ink::Muted);
    }

    fn way_back(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        player: &LessonPlayer,
        whereabouts: Whereabouts,
    ) {
        let size = self.lesson_text_size(ui);
        let is_edited = whereabouts == Whereabouts::EditedIr;
        let (tone, title) = match is_edited {
            true => (Tone::Warning, "You have changed the IR, so the lesson waits."),
            false => (Tone::Info, "This is not the page's own picture."),
        };
        self.card(ui, tone, title, |this, ui| {
            if ui.button("Back to the page").clicked() {
                this.send(LessonMessage::TurnTo(player.page));
            }
            if let Some(drawn) = session.drawn.as_ref().filter(|_| !is_edited) {
                this.step_words(ui, drawn, size);
            }
        });
    }

    pub(super) fn card(
        &mut self,
        ui: &mut Ui,
        tone: Tone,
        title: &str,
        content: impl FnOnce(&mut Self, &mut Ui),
    ) {
        let (ink, size) = (Ink::Tone(tone), self.lesson_text_size(ui));
        let frame = Frame::new().fill(color(self.theme.tint(ink))).corner_radius(7);
        frame.inner_margin(Margin::symmetric(8, 5)).show(ui, |ui| {
            ui.take_available_width();
            ui.spacing_mut().item_spacing.y = 3.0;
            if !title.is_empty() {
                ui.label(RichText::new(title).size(size).color(style::ink(self.theme, ink)));
            }
            content(self, ui);
        });
    }
}

/// What the page has to show under its words, the usual one first.
fn references(session: &Session, player: &LessonPlayer) -> Vec<Reference> {
    let has_listing = session.drawn.as_ref().is_some_and(|drawn| drawn.listing.is_some());
    let has_tables = session.drawn.as_ref().is_some_and(|drawn| !drawn.tables().is_empty());
    let all = [
        (Reference::Program, player.played().resolved.program.is_some()),
        (Reference::Ir, has_listing),
        (Reference::Tables, has_listing || has_tables),
    ];
    all.into_iter().filter(|it| it.1).map(|it| it.0).collect()
}
