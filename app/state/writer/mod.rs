//! Writing a lesson. The draft outlives the documents that its pages come from.

mod pages;
mod showing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_diagram::Item;
use kurbo::Size;

use self::showing::{Arrival, Preview};
use super::writing::Writing;
use super::{Error, Job, LessonMessage, Message, State, handout};
use crate::formats::lesson::{Lesson, Page};
use crate::host::{Host, Stamp};
use crate::view::{Colors, Notice, PreparedView};

#[derive(Clone, Debug)]
pub(crate) enum WriterMessage {
    New,
    /// Makes a draft of the lesson that is being played.
    Edit,
    Close,
    /// Drops the draft, and then carries out the held message.
    Discard,
    /// The writer shares its place with the inspector. To show it ends any lesson or preview.
    SetShown {
        is_shown: bool,
    },
    SetHeading {
        title: String,
        summary: String,
    },
    /// Adds what is shown, after the chosen page. With no draft, it starts one.
    AddPage,
    /// Chooses a page, and shows its picture.
    Choose(usize),
    /// This and the rest are about the chosen page.
    SetPage(Box<Page>),
    /// Gives it the picture that is shown.
    UseView,
    MoveTo(usize),
    Delete,
    Undelete,
    SetPicking {
        is_picking: bool,
    },
    /// What lay under a click on the answer, the most specific thing first.
    Pick(Vec<Item>),
    ReadProgram(PathBuf),
    /// That of another page.
    TakeProgramOf(usize),
    RemoveProgram,
    Preview,
    Save(PathBuf),
}

pub(crate) struct Writer {
    pub lesson: Lesson,
    /// It is 0 while there are no pages.
    pub page: usize,
    pub is_shown: bool,
    is_picking: bool,
    /// The chosen page's steps, and which of them it shows, once they are known.
    picture: Option<(Arc<PreparedView>, usize)>,
    /// Each with the place that it had, the latest last.
    pub deleted: Vec<(usize, Page)>,
    /// It grows with each change.
    pub revision: u64,
    saved_revision: u64,
    /// A save of the draft before this one may still be under way.
    has_begun_saving: bool,
    /// The file that the draft was read from or saved in.
    pub home: Option<PathBuf>,
    /// That file, as the writer left it.
    stamp: Option<Stamp>,
    preview: Option<Preview>,
    showing: Job<(), Arrival>,
    /// A program's text, by its path.
    reading: Job<PathBuf, String>,
}

impl Writer {
    fn new(lesson: Lesson, home: Option<PathBuf>) -> Self {
        Self {
            lesson,
            page: 0,
            is_shown: true,
            is_picking: false,
            picture: None,
            deleted: Vec::new(),
            revision: 0,
            saved_revision: 0,
            has_begun_saving: false,
            home,
            stamp: None,
            preview: None,
            showing: Job::default(),
            reading: Job::default(),
        }
    }

    pub(crate) fn current(&self) -> Option<&Page> {
        self.lesson.pages.get(self.page)
    }

    pub(crate) fn picture(&self) -> Option<(&PreparedView, usize)> {
        self.picture.as_ref().map(|(prepared, step)| (&**prepared, *step))
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.revision != self.saved_revision
    }

    pub(crate) fn is_previewing(&self) -> bool {
        self.preview.is_some()
    }

    /// Where to save without asking: the writer's own file, if nothing else has changed it.
    pub(crate) fn own_file(&self, host: &dyn Host) -> Option<PathBuf> {
        self.home.clone().filter(|home| self.stamp.is_some() && host.stamp(home) == self.stamp)
    }

    /// For a change that would have to be saved.
    fn edit(&mut self) -> &mut Lesson {
        self.revision += 1;
        &mut self.lesson
    }

    /// A lesson that would not open again is neither saved nor played.
    fn finished(&self) -> Result<Lesson, Error> {
        let lacks = |(index, page): (usize, &Page)| {
            Some(Error::Unfinished { page: index + 1, lack: page.question.as_ref()?.lack()? })
        };
        match self.lesson.pages.iter().enumerate().find_map(lacks) {
            _ if self.lesson.pages.is_empty() => Err(Error::NoPages),
            Some(error) => Err(error),
            None => Ok(self.lesson.clone()),
        }
    }
}

impl State {
    /// A preview counts too, since what it has set aside may be unsaved.
    pub(crate) fn would_lose_draft(&self, message: &Message) -> bool {
        use WriterMessage::{Close, Edit, New};
        self.writer.as_ref().is_some_and(|writer| match message {
            Message::Quit => writer.is_unsaved() || writer.is_previewing(),
            Message::Writer(New | Edit | Close) => writer.is_unsaved(),
            _ => false,
        })
    }

    pub(crate) fn is_previewing(&self) -> bool {
        self.writer.as_ref().is_some_and(Writer::is_previewing)
    }

    pub(super) fn update_writer(&mut self, message: WriterMessage) {
        if let Err(error) = self.try_update_writer(message) {
            // Whatever waited for a save would otherwise hide the reason.
            self.held = None;
            self.fail(&error);
        }
    }

    fn try_update_writer(&mut self, message: WriterMessage) -> Result<(), Error> {
        match message {
            WriterMessage::New => {
                self.show_writer();
                self.writer = Some(Writer::new(Lesson::untitled(), None));
            }
            WriterMessage::Edit => self.edit_lesson(),
            WriterMessage::Close => self.close_writer(),
            WriterMessage::Discard => {
                self.close_writer();
                self.release_held();
            }
            WriterMessage::SetShown { is_shown: true } => self.show_writer(),
            WriterMessage::AddPage => self.add_page()?,
            WriterMessage::UseView => self.use_view()?,
            WriterMessage::Choose(page) => self.choose_page(page),
            WriterMessage::Pick(clicked) => self.pick_answer(&clicked)?,
            WriterMessage::ReadProgram(path) => self.read_program(path),
            WriterMessage::Preview => self.preview()?,
            WriterMessage::Save(path) => self.save_lesson(path)?,
            other => self.writer.iter_mut().for_each(|writer| writer.update(other.clone())),
        }
        Ok(())
    }

    fn close_writer(&mut self) {
        self.end_preview();
        self.writer = None;
    }

    fn show_writer(&mut self) {
        self.end_preview();
        self.stop_playing();
        self.is_presenting = false;
        self.writer.iter_mut().for_each(|writer| writer.is_shown = true);
    }

    /// A lesson's file is no longer watched either, or saving it would start it again.
    fn stop_playing(&mut self) {
        if let (Some(_), Some(session)) = (&self.player, &mut self.session) {
            session.files = session.files.unwatched();
            self.update_lesson(LessonMessage::End);
        }
    }

    fn edit_lesson(&mut self) {
        let (Some(player), Some(session)) = (&self.player, &self.session) else { return };
        let home = session.files.paths().first().map(|path| self.host().absolute(path));
        let (lesson, page) = (player.lesson.editable(), player.page);
        self.show_writer();
        self.writer = Some(Writer::new(lesson, home));
        self.choose_page(page);
    }

    fn save_lesson(&mut self, path: PathBuf) -> Result<(), Error> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        let (lesson, revision) = (writer.finished()?, writer.revision);
        writer.has_begun_saving = true;
        self.write(Writing::Lesson { revision }, path, |_| Ok(lesson.into_text()?.into_bytes()));
        Ok(())
    }

    pub(super) fn lesson_was_saved(&mut self, revision: u64, path: &Path) {
        let host = &self.workers.host;
        if let Some(writer) = self.writer.as_mut().filter(|writer| writer.has_begun_saving) {
            (writer.home, writer.stamp) = (Some(host.absolute(path)), host.stamp(path));
            writer.saved_revision = revision;
        }
        self.release_held();
    }

    /// The lesson that is being played, or else the draft.
    pub(super) fn export_lesson(&mut self, path: PathBuf, colors: Colors, fit: Option<Size>) {
        let lesson = match (&self.player, &self.writer) {
            (Some(player), _) => Ok(player.lesson.clone()),
            (None, Some(writer)) => writer.finished().map(Arc::new),
            (None, None) => return,
        };
        let tools = self.tools();
        self.write(Writing::Picture, path, move |progress| {
            let lesson = lesson?;
            let pages = lesson.resolved_pages(&tools, progress)?;
            Ok(handout(&lesson, &pages, colors, fit, progress).into_bytes())
        });
    }

    fn advise(&mut self, text: &str) {
        self.notice = Some(Notice { tone: Tone::Info, text: text.into() });
    }
}
