//! Everything that a panel, a key, a lesson or a test can ask for.

use std::path::PathBuf;

use cfgscope_check::Finding;
use cfgscope_diagram::{Item, Theme};
use cfgscope_ir::Name;

use super::{Move, OpenRequest, Split};
use crate::formats::settings::Settings;
use crate::view::{Appearance, Form, Mode, Notice};

#[derive(Clone, Debug)]
pub(crate) enum Message {
    Open(OpenRequest),
    /// Compares what is open, as the earlier version, with this file.
    CompareWith(PathBuf),
    /// Compares the module's `@src` with its `@tgt`.
    CompareSourceWithTarget,
    /// Opens the log of `opt -passes=…` on what is open.
    RunPipeline(String),
    Reload,
    /// Back to the start page.
    Close,
    Quit,
    /// Stops the slow work that is under way.
    Cancel,
    /// Starts a cancelled trace afresh.
    RunAgain,
    Tell(Notice),
    Dismiss,
    /// The format follows from the path.
    Export {
        path: PathBuf,
        form: Form,
    },
    SaveView(PathBuf),

    SetEditing {
        is_editing: bool,
    },
    /// The editor's whole new text.
    Edit(String),
    /// Fails if this is the session's own file, and that has changed on disk.
    SaveEdits(PathBuf),
    /// Overwrites such a change.
    SaveEditsAs(PathBuf),
    /// Drops the held message.
    KeepEdits,
    /// Goes back to the text as it was last saved, and then carries out any held message.
    DiscardEdits,
    /// Carries out the held message, though no saved view has the notes.
    DiscardNotes,

    SetSettings(Box<Settings>),
    DismissSettingsFault,
    SetTheme(Theme),
    SetPresenting {
        is_presenting: bool,
    },

    ShowFunction(Name),
    SetMode(Mode),
    SetAppearance(Appearance),
    SetSplit(Split),
    /// An empty text closes the search.
    Search(String),
    Play(Play),
    Navigate(Navigate),

    /// A lesson's page.
    TurnTo(usize),
    /// What lay under a click in answer to a lesson's question, the most specific thing first.
    Answer(Vec<Item>),
    EndLesson,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Play {
    /// Moves by this many steps.
    Step(isize),
    NextPhase,
    PreviousPhase,
    /// Any number past the end means the last step.
    GoTo(usize),
    Toggle,
    SetSpeed(f64),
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
    /// A double click: follows an edge, opens a fold or a function, or zooms to a block.
    Activate(Item),
    ShowFinding(Box<Finding>),
    /// Goes to the step at which a finding does its damage or, in a log, first appears.
    TraceFinding(Box<Finding>),
    Fit,
    Camera {
        pane: usize,
        motion: Move,
    },
}

impl Message {
    pub(super) fn drops_edits(&self) -> bool {
        matches!(
            self,
            Self::Open(_)
                | Self::CompareWith(_)
                | Self::CompareSourceWithTarget
                | Self::RunPipeline(_)
                | Self::Reload
                | Self::Close
                | Self::Quit
        )
    }
}

impl From<Play> for Message {
    fn from(play: Play) -> Self {
        Self::Play(play)
    }
}

impl From<Navigate> for Message {
    fn from(navigate: Navigate) -> Self {
        Self::Navigate(navigate)
    }
}
