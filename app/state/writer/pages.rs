//! Adding and changing the pages of a draft.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

use cfgscope_analysis::file_name;
use cfgscope_diagram::Item;

use super::{Writer, WriterMessage};
use crate::formats::lesson::{Lesson, Page};
use crate::host::Language;
use crate::state::{Error, Session, State};
use crate::view::{Pick, PreparedView, View, WindowExtras};

impl Writer {
    /// For the messages that touch nothing but the draft.
    pub(super) fn update(&mut self, message: WriterMessage) {
        let (index, count) = (self.page, self.lesson.pages.len());
        match message {
            WriterMessage::SetShown { is_shown } => self.is_shown = is_shown,
            WriterMessage::SetPicking { is_picking } => self.is_picking = is_picking,
            WriterMessage::SetHeading { title, summary } => {
                let lesson = self.edit();
                (lesson.title, lesson.summary) = (title, summary);
            }
            WriterMessage::SetPage(page) if index < count => self.edit().pages[index] = *page,
            WriterMessage::RemoveProgram => self.edit().set_program(index, None),
            WriterMessage::TakeProgramOf(other) => {
                if let Some((name, text)) = self.lesson.program_of(other) {
                    let (name, text) = (name.to_owned(), text.to_owned());
                    self.edit().set_program(index, Some((&name, &text)));
                }
            }
            WriterMessage::MoveTo(place) if place < count => {
                let pages = &mut self.edit().pages;
                let page = pages.remove(index);
                pages.insert(place, page);
                self.page = place;
            }
            WriterMessage::Delete if index < count => {
                let page = self.edit().pages.remove(index);
                self.deleted.push((index, page));
                self.turn_to(index);
            }
            WriterMessage::Undelete => {
                if let Some((place, page)) = self.deleted.pop() {
                    self.edit().pages.insert(place.min(count), page);
                    self.turn_to(place);
                }
            }
            _ => {}
        }
    }

    /// What was under way for another page is given up.
    pub(super) fn turn_to(&mut self, page: usize) {
        self.page = page.min(self.lesson.pages.len().saturating_sub(1));
        (self.picture, self.is_picking) = (None, false);
        self.showing.abandon();
        self.reading.abandon();
    }
}

impl Session {
    /// What a page would keep of the window. It has no camera, so a place that was moved to is kept
    /// as a selection.
    fn as_page(&self) -> Option<(Arc<PreparedView>, View, WindowExtras)> {
        let (prepared, mut extras) = (self.prepared()?.clone(), self.extras());
        let looked_at = || {
            let drawn =
                self.drawn.as_ref().filter(|it| !it.is_small && !self.is_drawn_outdated())?;
            let camera = Some(&self.navigation.cameras[drawn.main]).filter(|it| !it.is_fitted())?;
            let (item, _) = drawn.picture().node_near(camera.destination().center)?;
            Pick::of(drawn.function()?, item.subject()?)
        };
        extras.selection = extras.selection.take().or_else(looked_at);
        let step = self.view.step.min(prepared.last_step());
        Some((prepared, View { step, ..self.view.clone() }, extras))
    }

    /// The source file that was opened, also if a pipeline has since been run on its IR.
    fn compiled_file(&self) -> Option<PathBuf> {
        let is_named = |name: &OsStr| self.document.name().contains(&*name.to_string_lossy());
        let last = self.files.inputs.last()?;
        (Language::of(last).is_some() && last.file_name().is_some_and(is_named))
            .then(|| last.clone())
    }

    /// The name and text of what the source pane has.
    fn shown_program(&self) -> Option<(&str, &str)> {
        let file = &self.source_file()?.file;
        let found = self.source.text_of(file)?.as_ref().ok()?;
        Some((file_name(file), found.text.as_str()))
    }
}

impl State {
    pub(super) fn add_page(&mut self) -> Result<(), Error> {
        let Some(shown) = self.session.as_ref().and_then(Session::as_page) else { return Ok(()) };
        let writer = self.writer.get_or_insert_with(|| Writer::new(Lesson::untitled(), None));
        let (prepared, view, extras) = shown;
        let step = view.step;
        let page = writer.lesson.page_with_view(&Page::default(), &prepared, view, extras)?;
        let place = (writer.page + 1).min(writer.lesson.pages.len());
        writer.edit().pages.insert(place, page);
        writer.turn_to(place);
        writer.picture = Some((prepared, step));
        self.complete_page();
        self.show_writer();
        Ok(())
    }

    pub(super) fn use_view(&mut self) -> Result<(), Error> {
        let shown = self.session.as_ref().and_then(Session::as_page);
        let (Some((prepared, view, extras)), Some(writer)) = (shown, &mut self.writer) else {
            return Ok(());
        };
        let Some(old) = writer.current().cloned() else { return Ok(()) };
        let (index, step) = (writer.page, view.step);
        let page = writer.lesson.page_with_view(&old, &prepared, view, extras)?;
        writer.edit().pages[index] = page;
        writer.turn_to(index);
        writer.picture = Some((prepared, step));
        self.complete_page();
        self.advise("The page now has this picture.");
        Ok(())
    }

    /// The page takes over the notes, and gets the program that is shown or that was opened.
    fn complete_page(&mut self) {
        let (Some(session), Some(writer)) = (&mut self.session, &mut self.writer) else { return };
        let marks = &mut session.kept_marks;
        marks.has_unsaved_notes &= marks.other_appearances.values().any(|it| !it.notes.is_empty());
        let lesson = &writer.lesson;
        // Among pages on one text, a program that was left out stays out.
        if lesson.program_of(writer.page).is_some() || !lesson.is_alone_on_its_ir(writer.page) {
            return;
        }
        match (session.shown_program(), session.compiled_file()) {
            (Some(program), _) => writer.lesson.set_program(writer.page, Some(program)),
            (None, Some(path)) => self.read_program(path),
            (None, None) => {}
        }
    }

    pub(super) fn read_program(&mut self, path: PathBuf) {
        let (Some(writer), host) = (&mut self.writer, self.workers.host.clone()) else { return };
        writer
            .reading
            .start(path.clone(), &self.workers, move |_| Ok(Lesson::read_program(&*host, &path)?));
    }

    pub(super) fn collect_program(&mut self) -> Result<(), Error> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        if let (Some(text), Some(path)) = (writer.reading.poll().transpose()?, writer.reading.key())
        {
            let (name, page) = (path.display().to_string(), writer.page);
            writer.edit().set_program(page, Some((&name, &text)));
        }
        Ok(())
    }

    /// Whether the window has the picture of the draft's chosen page.
    pub(crate) fn shows_chosen_page(&self) -> bool {
        let is_same = || {
            let (session, (page, step)) =
                (self.session.as_ref()?, self.writer.as_ref()?.picture()?);
            let shown = session.prepared()?;
            let is_same_trace = Arc::ptr_eq(&shown.document, &page.document)
                && (shown.function, &shown.mode) == (page.function, &page.mode);
            Some(is_same_trace && session.view.step == step)
        };
        is_same().unwrap_or(false)
    }

    /// Whether the next click on the picture is the answer to the chosen page's question.
    pub(crate) fn is_picking_answer(&self) -> bool {
        self.writer.as_ref().is_some_and(|writer| writer.is_picking && writer.is_shown)
            && self.player.is_none()
            && self.shows_chosen_page()
    }

    /// A click in a line means that line, and not what the word under it refers to.
    pub(super) fn pick_answer(&mut self, clicked: &[Item]) -> Result<(), Error> {
        let (Some(writer), Some(session)) = (&mut self.writer, &mut self.session) else {
            return Ok(());
        };
        let Some(((prepared, step), &item)) =
            writer.picture().zip(clicked.get(1).or(clicked.first()))
        else {
            return Ok(());
        };
        let (target, page) = (prepared.target_of(step, item).ok_or(Error::NoAnswer)?, writer.page);
        if let Some(question) =
            writer.edit().pages.get_mut(page).and_then(|it| it.question.as_mut())
        {
            question.click.retain(|known| *known != target);
            question.click.push(target);
            question.answer = None;
        }
        (writer.is_picking, session.selection) = (false, Some(item));
        Ok(())
    }
}
