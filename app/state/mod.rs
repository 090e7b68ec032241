//! Everything that the window shows, and the one way to change it: [`State::update`].
//!
//! Nothing here knows egui. Slow work runs as [`Job`]s, which [`State::tick`] starts and collects.

mod analyses;
mod bookmarks;
mod camera;
mod changes;
mod choices;
mod culprits;
mod damage;
mod drawing;
mod drawn;
mod editor;
mod error;
mod essentials;
mod handout;
mod job;
mod jumps;
mod landmarks;
mod levels;
mod lookahead;
mod marks;
mod message;
mod navigate;
mod opened;
mod opening;
mod pace;
mod panes;
mod playback;
mod player;
mod practice;
mod preparation;
mod reporting;
mod saving;
mod search;
mod selection;
mod session;
mod source;
mod summary;
mod watched;
mod writer;
mod writing;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use camera::{Camera, MINIMAP_ROOM, Move, Pose};
use cfgscope_annotations::Tone;
use cfgscope_diagram::Theme;
use cfgscope_ir::Name;
use cfgscope_trace::Progress;
pub(crate) use changes::ShownChange;
pub(crate) use choices::Choices;
pub(crate) use culprits::{CulpritSearch, Culprits, PassRow};
pub(crate) use drawn::DrawnStep;
pub(crate) use editor::Editor;
pub(crate) use error::Error;
pub(crate) use essentials::Essentials;
#[cfg(test)]
pub(crate) use essentials::{extent, is_drawn};
pub(crate) use handout::handout;
pub(crate) use job::{Job, Workers};
pub(crate) use landmarks::Landmark;
pub(crate) use message::{EditMessage, LessonMessage, Message, Navigate, Play, SessionMessage};
pub(crate) use opened::OpenRequest;
pub(crate) use pace::Pace;
pub(crate) use player::{Grade, LessonPlayer, Whereabouts};
pub(crate) use practice::{
    Attempt, LAST_PUZZLE, Practice, PracticeMessage, Source as PracticeSource, Turn,
};
pub(crate) use reporting::{ReportMessage, Reporting};
pub(crate) use selection::Details;
pub(crate) use session::Session;
pub(crate) use source::SourceMessage;
pub(crate) use writer::{Writer, WriterMessage};

use self::opened::Opened;
use self::opening::Purpose;
use self::writing::Writing;
use crate::formats::lesson::{self, Lesson};
use crate::formats::settings::Settings;
use crate::host::{Host, Tools};
pub(crate) use crate::view::Split;
use crate::view::{Colors, Mode, Notice, View};

/// How much presenting enlarges the window.
pub(crate) const PRESENTATION_ZOOM: f32 = 1.5;

pub(crate) struct State {
    pub settings: Settings,
    /// `None` if settings are not kept, or if the file must not be overwritten.
    settings_path: Option<PathBuf>,
    /// The settings when this window last read or saved them.
    saved_settings: Settings,
    /// Why settings are not kept. It outlasts any notice, until it is dismissed.
    pub settings_fault: Option<String>,
    /// The theme in effect.
    pub theme: Theme,
    /// The course, in its order.
    pub lessons: Vec<Arc<Lesson>>,
    /// `None` on the start page.
    pub session: Option<Session>,
    pub player: Option<LessonPlayer>,
    /// The lesson that is being written.
    pub writer: Option<Writer>,
    /// It hides the session and the start page.
    pub practice: Option<Practice>,
    practice_setup: practice::Setup,
    /// By the host's clock. The time since then picks a puzzle.
    started: Duration,
    /// What came of the last action, until it is dismissed.
    pub notice: Option<Notice>,
    /// The last failure of a view's work, and the function and mode that it is about.
    view_failure: Option<(String, Option<Name>, Mode)>,
    pub is_presenting: bool,
    /// A message that would drop unsaved edits, notes or pages, until the user has decided.
    pub held: Option<Message>,
    pub should_quit: bool,
    /// Set when the edits could not go into their own file, until the user is asked for another.
    pub needs_name_for_edits: bool,
    /// While a note is being written, its block must keep its name, so a new version waits.
    pub is_noting: bool,
    pub reporting: Reporting,
    opening: Job<Purpose, Opened>,
    /// Gives the path that was written.
    writing: Job<Writing, PathBuf>,
    /// Cancelled only by the user. A write that another one follows must still finish.
    write_permit: Arc<Progress>,
    pub workers: Workers,
}

/// Slow work, by the word that the window shows for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    Opening,
    Writing,
    Tracing,
    Searching,
    /// A picture cannot be stopped halfway.
    Drawing,
}

impl State {
    pub(crate) fn new(settings_path: Option<PathBuf>, workers: Workers) -> Self {
        let loaded = settings_path
            .as_deref()
            .map_or(Ok(Settings::default()), |path| Settings::load(&*workers.host, path));
        let complaint =
            |error| format!("Settings are neither read nor saved, because of this: {error}");
        Self {
            notice: None,
            settings_fault: loaded.as_ref().err().map(complaint),
            settings_path: settings_path.filter(|_| loaded.is_ok()),
            saved_settings: loaded.as_ref().cloned().unwrap_or_default(),
            settings: loaded.unwrap_or_default(),
            theme: Theme::default(),
            lessons: lesson::built_in().map_while(Result::ok).map(Arc::new).collect(),
            session: None,
            player: None,
            writer: None,
            practice: None,
            started: workers.host.now(),
            practice_setup: Job::default(),
            view_failure: None,
            is_presenting: false,
            held: None,
            should_quit: false,
            needs_name_for_edits: false,
            is_noting: false,
            reporting: Reporting::default(),
            opening: Job::default(),
            writing: Job::default(),
            write_permit: Arc::default(),
            workers,
        }
    }

    pub(crate) fn host(&self) -> &dyn Host {
        &*self.workers.host
    }

    fn tools(&self) -> Tools {
        Tools { host: self.workers.host.clone(), settings: self.settings.tools.clone() }
    }

    pub(crate) fn update(&mut self, message: impl Into<Message>) {
        let message = message.into();
        // What a preview has set aside is at stake too.
        if message.drops_edits() && !matches!(message, Message::Lesson(_)) {
            self.end_preview();
        }
        if self.must_ask_before(&message) {
            self.held = Some(message);
            return;
        }
        match message {
            Message::Open(request) => self.open(request),
            Message::CompareWith(path) => self.compare_with(path),
            Message::CompareSourceWithTarget => self.compare_source_with_target(),
            Message::RunPipeline(pipeline) => self.run_pipeline(pipeline),
            Message::RunLlc => self.run_llc(),
            Message::Reload => self.reload(),
            Message::Close => {
                (self.session, self.player, self.notice, self.is_presenting) =
                    (None, None, None, false)
            }
            Message::Quit => self.should_quit = true,
            Message::Cancel => self.cancel(),
            Message::Dismiss => self.notice = None,
            Message::Tell(notice) => self.notice = Some(notice),
            Message::Export { path, options } => self.export(path, options),
            Message::ExportLesson(path) => self.export_lesson(path, Colors::Auto, None),
            Message::SaveView(path) => self.save_view(path),
            Message::SetSettings(settings) => {
                self.settings = *settings;
                self.save_settings();
            }
            Message::DismissSettingsFault => self.settings_fault = None,
            Message::SetTheme(theme) => self.theme = theme,
            Message::SetPresenting { is_presenting } => self.is_presenting = is_presenting,
            Message::Session(SessionMessage::Navigate(navigate)) if self.practice.is_some() => {
                self.practice.iter_mut().for_each(|it| it.canvas.navigate(&navigate))
            }
            Message::Session(message) => {
                if let Some(session) = &mut self.session {
                    session.update(message);
                }
            }
            Message::Edit(message) => self.update_edits(message),
            Message::Practice(message) => self.update_practice(message),
            Message::Report(message) => self.update_report(message),
            Message::Lesson(message) => self.update_lesson(message),
            Message::Point { stride } => self.point(stride),
            Message::Choose(item) if self.practice.is_some() => self.update(Turn::Pick(vec![item])),
            Message::Choose(item) => self.answer(&[item]),
            Message::Writer(message) => self.update_writer(message),
        }
    }

    /// Collects finished work, starts what the state now calls for, and moves animations on.
    pub(crate) fn tick(&mut self, seconds: f64) {
        self.collect_opened();
        self.collect_written();
        self.reporting.collect();
        self.collect_for_writer();
        self.tick_practice(seconds);
        self.play_lesson();
        let tools = self.tools();
        if let Some(session) = &mut self.session {
            let failure = session.work(&tools, self.theme, &self.workers);
            session.read_source(self.player.is_some(), &self.workers);
            session.animate(seconds, self.settings.reduced_motion);
            if let Some(error) = failure {
                let View { function, mode, .. } = &session.view;
                self.view_failure = Some((error.to_string(), function.clone(), mode.clone()));
                self.fail(&error);
            }
        }
        self.drop_outdated_failure();
    }

    /// A notice about the file or the settings stays, whatever is looked at.
    fn drop_outdated_failure(&mut self) {
        let view = self.session.as_ref().map(|it| (&it.view.function, &it.view.mode));
        let outdated =
            self.view_failure.take_if(|(_, function, mode)| view != Some((&*function, &*mode)));
        if let Some((text, ..)) = outdated {
            self.notice.take_if(|notice| notice.text == text);
        }
    }

    /// Whether the next frame will differ from this one even with no input.
    pub(crate) fn is_moving(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_moving)
            || self.practice.as_ref().is_some_and(|it| it.canvas.is_moving())
    }

    /// Whether any result is still awaited.
    #[cfg(test)]
    pub(crate) fn is_working(&self) -> bool {
        self.opening.is_running()
            || self.writing.is_running()
            || self.writer_progress().is_some()
            || self.practice_setup.is_running()
            || self.practice.as_ref().is_some_and(|it| it.canvas.is_working())
            || self.reporting.progress().is_some()
            || self.session.as_ref().is_some_and(Session::is_working)
    }

    /// The slow work that the user is waiting for, and how far it is.
    pub(crate) fn activity(&self) -> Option<(Activity, &Progress)> {
        let opening = self.opening.progress().or(self.writer_progress());
        let opening = opening.map(|progress| (Activity::Opening, progress));
        let practice = self.practice_setup.progress().map(|progress| (Activity::Tracing, progress));
        let session = || practice.or_else(|| self.session.as_ref()?.activity());
        opening.or_else(|| Some((Activity::Writing, self.writing.progress()?))).or_else(session)
    }

    pub(crate) fn save_settings(&mut self) {
        let Some(path) = &self.settings_path else { return };
        match self.settings.save_changes(&self.saved_settings, self.host(), path) {
            Ok(()) => self.saved_settings = self.settings.clone(),
            Err(error) => {
                self.settings_path = None;
                self.settings_fault = Some(format!("Settings could not be saved: {error}"));
            }
        }
    }

    fn cancel(&mut self) {
        self.opening.abandon();
        self.practice_setup.abandon();
        self.writing.abandon();
        self.reporting.cancel();
        self.cancel_for_writer();
        std::mem::take(&mut self.write_permit).cancel();
        self.session.iter_mut().for_each(Session::cancel);
    }

    fn fail(&mut self, error: &Error) {
        self.notice = Some(Notice { tone: Tone::Error, text: error.to_string() });
    }
}
