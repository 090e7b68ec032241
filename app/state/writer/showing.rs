//! Showing a draft: one page's picture to work on, or all of it as a learner will see it.

use std::sync::Arc;

use cfgscope_trace::Progress;

use crate::formats::lesson::{Lesson, ResolvedPage};
use crate::state::navigate::CameraAim;
use crate::state::opened::Opened;
use crate::state::{Error, LessonMessage, OpenRequest, Session, State};

pub(super) enum Arrival {
    Page(Box<ResolvedPage>),
    Preview(Box<Opened>),
}

pub(super) struct Preview {
    /// What was open, which comes back afterwards.
    set_aside: Option<Session>,
}

impl State {
    pub(super) fn choose_page(&mut self, page: usize) {
        let (tools, open) = (self.tools(), self.session.as_ref().map(|it| it.document.clone()));
        let Some(writer) = self.writer.as_mut().filter(|it| page < it.lesson.pages.len()) else {
            return;
        };
        let is_picking = writer.is_picking && writer.page == page;
        writer.turn_to(page);
        writer.is_picking = is_picking;
        self.opening.abandon();
        let lesson = writer.lesson.clone();
        writer.showing.start((), &self.workers, move |progress| {
            Ok(Arrival::Page(Box::new(lesson.resolved_page(page, open, &tools, progress)?)))
        });
    }

    /// It is played from its text, so that what is seen is what would be saved.
    pub(super) fn preview(&mut self) -> Result<(), Error> {
        let tools = self.tools();
        let Some(writer) = self.writer.as_mut().filter(|it| !it.is_previewing()) else {
            return Ok(());
        };
        let draft = writer.finished()?;
        writer.showing.start((), &self.workers, move |progress| {
            let lesson = Arc::new(Lesson::parse("The draft", &draft.into_text()?)?);
            let opened = Opened::from_request(OpenRequest::Lesson(lesson), &tools, progress)?;
            Ok(Arrival::Preview(Box::new(opened)))
        });
        Ok(())
    }

    /// A preview in which the IR has been edited stays until those edits are dealt with.
    pub(in crate::state) fn end_preview(&mut self) {
        let has_edits = self.has_unsaved_edits();
        let Some(writer) = &mut self.writer else { return };
        writer.showing.abandon();
        if let Some(Preview { set_aside }) = writer.preview.take_if(|_| !has_edits) {
            self.update_lesson(LessonMessage::End);
            self.opening.abandon();
            (self.session, self.is_presenting) = (set_aside, false);
        }
    }

    pub(in crate::state) fn collect_for_writer(&mut self) {
        if self.player.is_none() && self.is_previewing() {
            self.end_preview();
        }
        let arrival = self.writer.as_mut().and_then(|writer| writer.showing.poll()).transpose();
        match self.collect_program().and(arrival) {
            Ok(Some(Arrival::Page(page))) if !self.has_unsaved_edits() => self.show_page(*page),
            Ok(Some(Arrival::Preview(opened))) => self.show_preview(*opened),
            Ok(_) => {}
            Err(error) => self.fail(&error),
        }
    }

    /// A document that is open already stays open, with its files.
    fn show_page(&mut self, page: ResolvedPage) {
        let ResolvedPage { document, prepared, view, split, focus, .. } = page;
        if let Some(writer) = &mut self.writer {
            // A page that is placed by its question must stay where it is when that changes.
            if let Some(page) = writer.lesson.pages.get_mut(writer.page) {
                page.at.get_or_insert_with(|| prepared.anchor_of(view.step));
            }
            writer.picture = Some((prepared, view.step));
        }
        let files = self.session.as_ref().map(|it| it.files.unwatched()).unwrap_or_default();
        self.session.take_if(|session| !Arc::ptr_eq(&session.document, &document));
        let fresh = || Session::new(document, view.clone(), Default::default(), None, files);
        let session = self.session.get_or_insert_with(fresh);
        (session.view, session.split, session.selection) = (view, split, focus);
        (session.navigation.aim, session.playback.is_playing) = (Some(CameraAim::Afresh), false);
    }

    fn show_preview(&mut self, Opened { document, view, extras, player, files, .. }: Opened) {
        let Some(writer) = &mut self.writer else { return };
        self.opening.abandon();
        let set_aside = self.session.replace(Session::new(document, view, extras, None, files));
        (writer.preview, self.player, self.notice) = (Some(Preview { set_aside }), player, None);
        let page = writer.page;
        self.update_lesson(LessonMessage::TurnTo(page));
    }

    pub(in crate::state) fn writer_progress(&self) -> Option<&Progress> {
        self.writer.as_ref().and_then(|it| it.showing.progress().or(it.reading.progress()))
    }

    pub(in crate::state) fn cancel_for_writer(&mut self) {
        if let Some(writer) = &mut self.writer {
            writer.showing.abandon();
            writer.reading.abandon();
        }
    }
}
