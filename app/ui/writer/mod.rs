//! The panel in which a lesson is written.

mod question;

use cfgscope_annotations::Tone;
use cfgscope_diagram::Ink;
use cfgscope_diagram::text::shorten;
use eframe::egui::{
    Align, Button, DragValue, FontId, Label, Layout, Margin, Panel, Response, ScrollArea, TextEdit,
    Ui,
};

use super::dialogs::FilePurpose;
use super::prose::plain;
use super::widgets::{self, ListRow, ROW_HEIGHT};
use super::{Panels, style};
use crate::formats::lesson::{Page, Question};
use crate::state::{Writer, WriterMessage};
use crate::view::prose;

/// More pages than this scroll in their list.
const LISTED_PAGES: f32 = 5.5;
const NAME_COLUMNS: usize = 24;

#[derive(Default)]
pub(super) struct Draft {
    /// The chosen page and the number of pages, when the panel was last drawn.
    seen: (usize, usize),
    /// What was typed into the chosen page's question, in case that is asked for again.
    question: Question,
}

impl<'a> Panels<'a> {
    /// The writer, if it has the inspector's place.
    pub(super) fn shown_writer(&self) -> Option<&'a Writer> {
        let state = self.state;
        let has_room = state.player.is_none() && !state.is_presenting;
        state.writer.as_ref().filter(|it| it.is_shown && has_room && !it.is_previewing())
    }

    pub(super) fn writer_menu(&mut self, ui: &mut Ui) {
        let state = self.state;
        let items = [
            ("Write a new lesson", WriterMessage::New, true),
            ("Add this as a page", WriterMessage::AddPage, self.can_add_page()),
            (
                "Edit this lesson",
                WriterMessage::Edit,
                state.player.is_some() && !state.is_previewing(),
            ),
        ];
        for (title, message, is_enabled) in items {
            if ui.add_enabled(is_enabled, Button::new(title)).clicked() {
                self.send(message);
            }
        }
        ui.separator();
    }

    /// For the lesson that is being played, or else the one that is being written.
    pub(super) fn export_lesson_button(&mut self, ui: &mut Ui) {
        let has_lesson = self.state.player.is_some() || self.state.writer.is_some();
        let hint = "One HTML file with every page's text, program, question and picture";
        if has_lesson && ui.button("The whole lesson…").on_hover_text(hint).clicked() {
            self.ask_for_path(FilePurpose::ExportLesson);
        }
    }

    fn can_add_page(&self) -> bool {
        self.state.session.as_ref().is_some_and(|session| session.prepared().is_some())
            && !self.state.is_previewing()
    }

    /// The panel or, while that is put away, a bar that leads back to it.
    pub(super) fn writer(&mut self, ui: &mut Ui) {
        let Some(writer) = self.state.writer.as_ref().filter(|_| !self.state.is_presenting) else {
            return;
        };
        if self.shown_writer().is_none() {
            let frame = style::bar(self.theme).fill(style::accent_wash(self.theme));
            let bar = Panel::top("writer bar").frame(frame.inner_margin(Margin::symmetric(10, 3)));
            bar.show(ui, |ui| ui.horizontal(|ui| self.writer_bar(ui, writer)));
            return;
        }
        let width = ui.available_width();
        let panel = Panel::right("writer").frame(style::bar(self.theme)).resizable(true);
        panel
            .default_size(400.0_f32.min(width * 0.4))
            .size_range(280.0..=(width * 0.6).max(280.0))
            .show(ui, |ui| {
                ui.take_available_width();
                self.writer_buttons(ui, writer);
                ui.separator();
                ScrollArea::vertical()
                    .id_salt("writer")
                    .auto_shrink(false)
                    .show(ui, |ui| self.draft(ui, writer));
            });
    }

    fn writer_bar(&mut self, ui: &mut Ui, writer: &Writer) {
        if ui.button("Back to writing").clicked() {
            self.send(WriterMessage::SetShown { is_shown: true });
        }
        if self.can_add_page() && ui.button("Add this as a page").clicked() {
            self.send(WriterMessage::AddPage);
        }
        ui.weak(match writer.is_previewing() {
            true => "This is a preview of your lesson.".to_owned(),
            false => format!(
                "Your lesson has {}.",
                cfgscope_basics::count(writer.lesson.pages.len(), "page")
            ),
        });
    }

    fn writer_buttons(&mut self, ui: &mut Ui, writer: &Writer) {
        ui.horizontal(|ui| {
            widgets::heading(
                ui,
                if writer.is_unsaved() { "Your lesson · not saved" } else { "Your lesson" },
            );
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Close lesson").clicked() {
                    self.send(WriterMessage::Close);
                }
                if ui.button("Hide").on_hover_text("Show the inspector in its place").clicked() {
                    self.send(WriterMessage::SetShown { is_shown: false });
                }
            });
        });
        if let Some(drawn) = self.state.session.as_ref().and_then(|it| it.drawn.as_ref()) {
            let diagram = drawn.picture().diagram();
            let caption = Label::new(plain(&diagram.caption)).show_tooltip_when_elided(false);
            ui.add(caption.truncate()).on_hover_text(plain(&diagram.narration));
        }
        ui.horizontal_wrapped(|ui| {
            let theme = self.theme;
            let add = |ui: &mut Ui| widgets::primary_button(ui, theme, "Add this as a page");
            if ui.add_enabled(self.can_add_page(), add).clicked() {
                self.send(WriterMessage::AddPage);
            }
            let has_pages = !writer.lesson.pages.is_empty();
            if ui.add_enabled(has_pages, Button::new("Preview")).clicked() {
                self.send(WriterMessage::Preview);
            }
            if ui.add_enabled(has_pages, Button::new("Save lesson…")).clicked() {
                self.ask_for_path(FilePurpose::SaveLesson);
            }
        });
    }

    fn draft(&mut self, ui: &mut Ui, writer: &Writer) {
        let (mut title, mut summary) = (writer.lesson.title.clone(), writer.lesson.summary.clone());
        if widgets::field(ui, &mut title, "Title", f32::INFINITY).changed()
            | widgets::field(ui, &mut summary, "Summary", f32::INFINITY).changed()
        {
            self.send(WriterMessage::SetHeading { title, summary });
        }
        let seen = (writer.page, writer.lesson.pages.len());
        let is_other_page = std::mem::replace(&mut self.drafts.writer.seen, seen) != seen;
        if is_other_page {
            self.drafts.writer.question = Question::default();
        }
        let list = ScrollArea::vertical().id_salt("pages").max_height(ROW_HEIGHT * LISTED_PAGES);
        list.show(ui, |ui| self.page_list(ui, writer, is_other_page));
        ui.horizontal_wrapped(|ui| self.page_list_buttons(ui, writer));
        let Some(old) = writer.current() else {
            ui.weak("Open some IR, go to a step in any tab, and add it. Pages may come from different files.");
            return;
        };
        ui.separator();
        self.page_picture(ui, writer);
        let mut page = old.clone();
        // Each page has its own undo history.
        ui.push_id(seen, |ui| {
            let field = text_area(ui, &mut page.text, "Text of the page, in Markdown", 5);
            if is_other_page && page.text.is_empty() {
                field.request_focus();
            }
            self.page_program(ui, writer, &mut page);
            ui.checkbox(&mut page.tables, "Open on the step's tables").on_hover_text(
                "Such as a worklist or a wave's threads, in place of the program or the IR",
            );
            ui.separator();
            self.page_question(ui, writer, &mut page);
        });
        if page != *old {
            // What was typed belongs to this page, whichever a click in the same frame has chosen.
            self.messages.insert(0, WriterMessage::SetPage(Box::new(page)).into());
        }
    }

    fn page_list(&mut self, ui: &mut Ui, writer: &Writer, seeks_chosen: bool) {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, page) in writer.lesson.pages.iter().enumerate() {
            let start = prose::plain_text(&page.text[..page.text.floor_char_boundary(200)]);
            let title = format!("{}. {}", index + 1, start.lines().next().unwrap_or("(no text)"));
            let mut row = ListRow::new(ui, self.theme, &title, ROW_HEIGHT, index == writer.page);
            match page.question.as_ref().map(Question::lack) {
                Some(None) => row.badge("question", Ink::Muted),
                Some(Some(_)) => row.badge("unfinished", Ink::Tone(Tone::Warning)),
                None => {}
            }
            row.text(&title, FontId::proportional(13.5), Ink::Plain);
            if seeks_chosen && index == writer.page {
                row.response.scroll_to_me(None);
            }
            if row.response.clicked() {
                self.send(WriterMessage::Choose(index));
            }
        }
    }

    fn page_list_buttons(&mut self, ui: &mut Ui, writer: &Writer) {
        let (page, count) = (writer.page, writer.lesson.pages.len());
        let buttons = [
            ("Move up", WriterMessage::MoveTo(page.saturating_sub(1)), page > 0),
            ("Move down", WriterMessage::MoveTo(page + 1), page + 1 < count),
            ("Delete page", WriterMessage::Delete, count > 0),
            ("Undo delete", WriterMessage::Undelete, !writer.deleted.is_empty()),
        ];
        for (title, message, is_enabled) in buttons {
            if ui.add_enabled(is_enabled, Button::new(title).small()).clicked() {
                self.send(message);
            }
        }
    }

    fn page_picture(&mut self, ui: &mut Ui, writer: &Writer) {
        ui.horizontal_wrapped(|ui| {
            widgets::heading(ui, &format!("Page {}", writer.page + 1));
            let hint = "Give the page the view, step, overlays and selection that are shown now";
            let button =
                ui.add_enabled(self.can_add_page(), Button::new("Use this picture").small());
            if button.on_hover_text(hint).clicked() {
                self.send(WriterMessage::UseView);
            }
            if !self.state.shows_chosen_page() && ui.small_button("Go to its picture").clicked() {
                self.send(WriterMessage::Choose(writer.page));
            }
        });
    }

    fn program_offers(&mut self, ui: &mut Ui, writer: &Writer) {
        let hint = "Its text is shown beside the graph, and is stored in the lesson";
        if ui.small_button("Add the program's source…").on_hover_text(hint).clicked() {
            self.ask_for_path(FilePurpose::Program);
        }
        let pages = 0..writer.lesson.pages.len();
        let programs = pages.filter_map(|page| Some((page, writer.lesson.program_of(page)?.0)));
        if let Some((page, name)) = programs.min_by_key(|(page, _)| page.abs_diff(writer.page))
            && ui.small_button(format!("Show {}", shorten(name, NAME_COLUMNS))).clicked()
        {
            self.send(WriterMessage::TakeProgramOf(page));
        }
    }

    fn page_program(&mut self, ui: &mut Ui, writer: &Writer, page: &mut Page) {
        let Some((name, text)) = writer.lesson.program_of(writer.page) else {
            ui.horizontal_wrapped(|ui| self.program_offers(ui, writer));
            return;
        };
        ui.horizontal_wrapped(|ui| {
            ui.label(format!("Shows and stores {}", shorten(name, NAME_COLUMNS)));
            if ui.small_button("Leave it out").clicked() {
                self.send(WriterMessage::RemoveProgram);
            }
        });
        ui.horizontal(|ui| {
            let old = page.lines.iter().copied().min().zip(page.lines.iter().copied().max());
            let (mut is_marked, (mut first, mut last)) = (old.is_some(), old.unwrap_or((1, 1)));
            let count = text.lines().count().max(1) as u32;
            let mut has_changed = ui.checkbox(&mut is_marked, "Mark lines").changed();
            if is_marked {
                has_changed |= ui.add(DragValue::new(&mut first).range(1..=count)).changed();
                has_changed |=
                    ui.add(DragValue::new(&mut last).range(1..=count).prefix("to ")).changed();
            }
            if has_changed {
                page.lines =
                    if is_marked { (first..=last.max(first)).collect() } else { Vec::new() };
            }
        });
    }
}

/// A field of several lines, named for screen readers by its hint.
fn text_area(ui: &mut Ui, text: &mut String, hint: &str, rows: usize) -> Response {
    widgets::outlined(ui, TextEdit::multiline(text).desired_rows(rows), hint, f32::INFINITY)
}
