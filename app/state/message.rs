//! Everything that a panel, a key, a lesson or a test can ask for, nested by who handles it.

use std::path::PathBuf;

use cfgscope_check::Finding;
use cfgscope_diagram::{Item, Theme};
use cfgscope_ir::Name;

use super::{
    Move, OpenRequest, Pace, PracticeMessage, ReportMessage, SourceMessage, Split, WriterMessage,
};
use crate::formats::settings::Settings;
use crate::view::{Appearance, ExportOptions, Mode, Notice};

#[derive(Clone, Debug)]
pub(crate) enum Message {
    Open(OpenRequest),
    /// Compares what is open, as the earlier version, with this file.
    CompareWith(PathBuf),
    /// Compares the module's `@src` with its `@tgt`.
    CompareSourceWithTarget,
    /// Opens the log of `opt -passes=…` on what is open.
    RunPipeline(String),
    RunLlc,
    Reload,
    /// Back to the start page.
    Close,
    Quit,
    /// Stops the slow work that is under way.
    Cancel,
    Tell(Notice),
    Dismiss,
    /// The format follows from the path.
    Export {
        path: PathBuf,
        options: ExportOptions,
    },
    /// As one HTML file.
    ExportLesson(PathBuf),
    SaveView(PathBuf),

    SetSettings(Box<Settings>),
    DismissSettingsFault,
    SetTheme(Theme),
    SetPresenting {
        is_presenting: bool,
    },

    /// Moves among the possible answers to a question.
    Point {
        stride: isize,
    },
    /// Gives one of them.
    Choose(Item),

    Session(SessionMessage),
    Edit(EditMessage),
    Lesson(LessonMessage),
    Practice(PracticeMessage),
    Report(ReportMessage),
    Writer(WriterMessage),
}

/// What changes only how the open document is shown.
#[derive(Clone, Debug)]
pub(crate) enum SessionMessage {
    ShowFunction(Name),
    SetMode(Mode),
    SetAppearance(Appearance),
    SetSplit(Split),
    SetEditing {
        is_editing: bool,
    },
    /// Starts a cancelled trace afresh.
    RunAgain,
    /// An empty text closes the search.
    Search(String),
    Play(Play),
    Navigate(Navigate),
    Source(SourceMessage),
}

/// Editing the IR, and deciding about what is not saved.
#[derive(Clone, Debug)]
pub(crate) enum EditMessage {
    /// The editor's whole new text.
    SetText(String),
    /// Fails if this is the session's own file, and that has changed on disk.
    Save(PathBuf),
    /// Overwrites such a change.
    SaveAs(PathBuf),
    /// Drops the held message.
    Keep,
    /// Goes back to the text as it was last saved, and then carries out any held message.
    Discard,
    /// Carries out the held message, though no saved view has the notes.
    DiscardNotes,
}

#[derive(Clone, Debug)]
pub(crate) enum LessonMessage {
    TurnTo(usize),
    /// What lay under a click in answer to a question, the most specific thing first.
    Answer(Vec<Item>),
    /// Gives the answer that the keyboard is on, or else goes to the first.
    AnswerPointed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Play {
    /// Moves at this pace, or else at the one that is set.
    Next(Option<Pace>),
    Previous(Option<Pace>),
    NextPhase,
    PreviousPhase,
    /// Any number past the end means the last step.
    GoTo(usize),
    Toggle,
    SetSpeed(f64),
    SetPace(Pace),
}

#[derive(Clone, Debug)]
pub(crate) enum Navigate {
    Select(Option<Item>),
    /// Selects something and brings it into view, leaving a way back.
    JumpTo(Item),
    Back,
    /// Moves by this many matches of the search, once they are found.
    StepMatch(isize),
    /// A position among the matches that are listed.
    GoToMatch(usize),
    /// A double click: follows an edge, opens a fold, a part or a function, or zooms to a block.
    Activate(Item),
    ShowFinding(Box<Finding>),
    /// Goes to the step at which a finding does its damage or, in a log, first appears.
    TraceFinding(Box<Finding>),
    /// Judges each pass of a log, and goes to the first that is to blame.
    FindCulprit,
    ShowStep {
        mode: Mode,
        step: usize,
    },
    /// Shows all of the function, in as much detail as can be read.
    Fit,
    SetLevel(cfgscope_scene::Level),
    Camera {
        pane: usize,
        motion: Move,
    },
}

impl Message {
    pub(super) fn drops_edits(&self) -> bool {
        match self {
            Self::Open(_)
            | Self::CompareWith(_)
            | Self::CompareSourceWithTarget
            | Self::RunPipeline(_)
            | Self::RunLlc
            | Self::Reload
            | Self::Close
            | Self::Lesson(LessonMessage::TurnTo(_))
            | Self::Quit => true,
            Self::Writer(message) => {
                matches!(message, WriterMessage::Choose(_) | WriterMessage::Edit)
            }
            Self::Cancel
            | Self::Tell(_)
            | Self::Dismiss
            | Self::Export { .. }
            | Self::ExportLesson(_)
            | Self::SaveView(_)
            | Self::SetSettings(_)
            | Self::DismissSettingsFault
            | Self::SetTheme(_)
            | Self::SetPresenting { .. }
            | Self::Point { .. }
            | Self::Choose(_)
            | Self::Session(_)
            | Self::Edit(_)
            | Self::Practice(_)
            | Self::Report(_)
            | Self::Lesson(_) => false,
        }
    }
}

impl From<SessionMessage> for Message {
    fn from(message: SessionMessage) -> Self {
        Self::Session(message)
    }
}

impl From<EditMessage> for Message {
    fn from(message: EditMessage) -> Self {
        Self::Edit(message)
    }
}

impl From<LessonMessage> for Message {
    fn from(message: LessonMessage) -> Self {
        Self::Lesson(message)
    }
}

impl From<WriterMessage> for Message {
    fn from(message: WriterMessage) -> Self {
        Self::Writer(message)
    }
}

impl From<Play> for Message {
    fn from(play: Play) -> Self {
        SessionMessage::Play(play).into()
    }
}

impl From<Navigate> for Message {
    fn from(navigate: Navigate) -> Self {
        SessionMessage::Navigate(navigate).into()
    }
}

impl From<SourceMessage> for Message {
    fn from(message: SourceMessage) -> Self {
        SessionMessage::Source(message).into()
    }
}
