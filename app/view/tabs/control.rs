//! A tab's switches, as plain data for the window to draw.

use super::Mode;

pub(crate) struct Control {
    pub title: String,
    /// Shown on hover, unless it is empty.
    pub hint: String,
    pub kind: ControlKind,
}

pub(crate) enum ControlKind {
    Button(Action),
    /// The one thing to do next.
    MainButton(Action),
    Checkbox {
        is_on: bool,
        flipped: Mode,
    },
    /// One of several alternatives. It is the chosen one if its mode is the current one.
    Choice(Mode),
    Field {
        text: String,
        with_text: Box<dyn Fn(String) -> Mode>,
    },
    /// From 1 up.
    Count {
        count: usize,
        most: usize,
        with_count: Box<dyn Fn(usize) -> Mode>,
    },
}

pub(crate) enum Action {
    Show(Mode),
    AskForLaterFile,
    AskForPipeline,
    RunLlc,
    Practise(cfgscope_practice::Topic),
    CompareSourceWithTarget,
}

impl ControlKind {
    pub(crate) fn starts_a_tool(&self) -> bool {
        let (Self::Button(action) | Self::MainButton(action)) = self else { return false };
        matches!(action, Action::AskForPipeline | Action::RunLlc)
            || matches!(action, Action::Show(mode) if mode.starts_a_tool())
    }
}

impl Control {
    pub(super) fn new(title: impl Into<String>, kind: ControlKind) -> Self {
        Self { title: title.into(), hint: String::new(), kind }
    }

    pub(super) fn button(title: &str, mode: impl Into<Mode>) -> Self {
        Self::new(title, ControlKind::Button(Action::Show(mode.into())))
    }

    pub(super) fn choice(title: &str, mode: impl Into<Mode>) -> Self {
        Self::new(title, ControlKind::Choice(mode.into()))
    }

    pub(super) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }
}
