//! The keyboard, pasting, and dropped files.

use eframe::egui::{Context, Event, Key, KeyboardShortcut, Modifiers, Popup};

use super::Panels;
use super::dialogs::{Dialog, FilePurpose};
use crate::formats::settings::ThemeChoice;
use crate::host::pasted_file;
use crate::state::{
    LessonMessage, Message, Move, Navigate, OpenRequest, Pace, Play, SessionMessage, Split,
};
use crate::view::LAST_STEP;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Command {
    NextPhase,
    PreviousPhase,
    Next,
    Previous,
    NextChange,
    PreviousChange,
    Pace,
    First,
    Last,
    Play,
    NextPage,
    PreviousPage,
    NextChoice,
    PreviousChoice,
    Choose,
    Reveal,
    Hint,
    Again,
    Another,
    Fit,
    ZoomIn,
    ZoomOut,
    Search,
    Back,
    Compact,
    Changes,
    Split,
    Sidebar,
    Present,
    Theme,
    Escape,
    Open,
    OpenPath,
    Reload,
    Save,
    Export,
    Quit,
    Keys,
}

const NONE: Modifiers = Modifiers::NONE;
/// Ctrl, or Cmd on macOS.
const COMMAND: Modifiers = Modifiers::COMMAND;

/// A key, what it does, and that in words.
type Binding = (Modifiers, Key, Command, &'static str);

/// Shift is ignored unless it is asked for, so a key's shifted meaning comes first.
const KEYS: &[Binding] = &[
    (Modifiers::SHIFT, Key::ArrowRight, Command::NextPhase, "Next phase"),
    (Modifiers::SHIFT, Key::ArrowLeft, Command::PreviousPhase, "Previous phase"),
    (NONE, Key::ArrowRight, Command::Next, "Next step"),
    (NONE, Key::ArrowLeft, Command::Previous, "Previous step"),
    (Modifiers::SHIFT, Key::N, Command::PreviousChange, "Previous change to the IR"),
    (NONE, Key::N, Command::NextChange, "Next change to the IR"),
    (NONE, Key::K, Command::Pace, "Skip to changes, or take every step"),
    (NONE, Key::Home, Command::First, "First step"),
    (NONE, Key::End, Command::Last, "Last step"),
    (NONE, Key::Space, Command::Play, "Play or pause"),
    (NONE, Key::PageDown, Command::NextPage, "Next page of a lesson"),
    (NONE, Key::PageUp, Command::PreviousPage, "Previous page of a lesson"),
    (NONE, Key::ArrowDown, Command::NextChoice, "Next possible answer"),
    (NONE, Key::ArrowUp, Command::PreviousChoice, "Previous possible answer"),
    (Modifiers::SHIFT, Key::Enter, Command::Reveal, "Show the answer"),
    (NONE, Key::Enter, Command::Choose, "Give that answer, or go on"),
    (NONE, Key::H, Command::Hint, "In practice, a hint"),
    (NONE, Key::R, Command::Again, "In practice, start again"),
    (NONE, Key::A, Command::Another, "In practice, another function"),
    (NONE, Key::F, Command::Fit, "Fit the graph"),
    (NONE, Key::Plus, Command::ZoomIn, "Zoom in"),
    (NONE, Key::Equals, Command::ZoomIn, ""),
    (NONE, Key::Minus, Command::ZoomOut, "Zoom out"),
    (NONE, Key::Questionmark, Command::Keys, "List the keys"),
    (NONE, Key::Slash, Command::Search, "Search"),
    (COMMAND, Key::F, Command::Search, ""),
    (NONE, Key::Backspace, Command::Back, "Back from a jump"),
    (NONE, Key::C, Command::Compact, "Compact blocks"),
    (NONE, Key::D, Command::Changes, "Only the changes, or the whole function"),
    (NONE, Key::S, Command::Split, "Split view"),
    (NONE, Key::B, Command::Sidebar, "Show or hide the sidebar"),
    (NONE, Key::P, Command::Present, "Presentation mode"),
    (NONE, Key::T, Command::Theme, "Light or dark"),
    (NONE, Key::Escape, Command::Escape, "Close a menu or search, deselect, or stop presenting"),
    (COMMAND, Key::O, Command::Open, "Open a file"),
    (COMMAND, Key::L, Command::OpenPath, "Open by path"),
    (COMMAND, Key::R, Command::Reload, "Reload"),
    (COMMAND, Key::S, Command::Save, "Save the edits, the lesson or the view"),
    (COMMAND, Key::E, Command::Export, "Export"),
    (COMMAND, Key::Q, Command::Quit, "Quit"),
];

impl Command {
    /// As this system writes it.
    pub(super) fn shortcut(self, context: &Context) -> String {
        let key = KEYS.iter().find(|(_, _, command, _)| *command == self);
        key.map(|(modifiers, key, ..)| spell(context, *modifiers, *key)).unwrap_or_default()
    }
}

pub(super) fn spell(context: &Context, modifiers: Modifiers, key: Key) -> String {
    let words = context.format_shortcut(&KeyboardShortcut::new(modifiers, key));
    // The code font lacks egui's triangles.
    words
        .replace(key.name(), key.symbol_or_name())
        .replace('⏴', "←")
        .replace('⏵', "→")
        .replace('⏶', "↑")
        .replace('⏷', "↓")
}

impl Panels<'_> {
    /// A browser keeps some for itself.
    pub(super) fn keys(&self) -> impl Iterator<Item = &'static Binding> + use<> {
        let is_in_page = self.is_in_page();
        KEYS.iter().filter(move |(_, _, command, _)| {
            !(is_in_page && matches!(command, Command::OpenPath | Command::Reload | Command::Quit))
        })
    }

    pub(super) fn input(&mut self, context: &Context) {
        let dropped: Vec<_> = context.input(|input| {
            input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect()
        });
        if !dropped.is_empty() {
            self.send(Message::Open(OpenRequest::Files(dropped)));
        }
        if self.drafts.dialog.is_some() || self.state.held.is_some() {
            return;
        }
        let is_typing = context.text_edit_focused();
        // Space and Enter press a focused button, and the arrows leave it.
        let has_focus = context.memory(|memory| memory.focused().is_some());
        // Escape closes an open menu.
        let has_menu = Popup::is_any_open(context);
        for &(modifiers, key, command, _) in self.keys() {
            let is_taken = match key {
                Key::Space => has_focus,
                Key::Enter | Key::ArrowUp | Key::ArrowDown => has_focus || has_menu,
                _ => key == Key::Escape && has_menu,
            };
            let is_free = (modifiers.command || !is_typing) && !is_taken;
            let presses = if is_free {
                context.input_mut(|input| input.count_and_consume_key(modifiers, key))
            } else {
                0
            };
            (0..presses).for_each(|_| self.command(context, command));
        }
        let pasted =
            |event: &Event| if let Event::Paste(text) = event { Some(text.clone()) } else { None };
        if let Some(text) =
            context.input(|input| input.events.iter().find_map(pasted)).filter(|_| !is_typing)
        {
            let request = match pasted_file(self.state.host(), &text) {
                Some(path) => OpenRequest::Files(vec![path]),
                None => OpenRequest::Paste(text),
            };
            self.send(Message::Open(request));
        }
    }

    pub(super) fn command(&mut self, context: &Context, command: Command) {
        let state = self.state;
        match command {
            Command::Open => self.browse(FilePurpose::Open),
            Command::OpenPath => self.ask_for_path(FilePurpose::Open),
            Command::Keys => self.drafts.dialog = Some(Dialog::Keys),
            Command::Quit => self.send(Message::Quit),
            Command::Save => {
                self.drafts.is_save_due = state.session.is_some() || state.writer.is_some();
                context.request_repaint();
            }
            Command::Theme => {
                let choice = if context.theme() == eframe::egui::Theme::Dark {
                    ThemeChoice::Light
                } else {
                    ThemeChoice::Dark
                };
                self.change_settings(|settings| settings.theme = choice);
            }
            Command::Escape if self.drafts.search.is_open => self.close_search(),
            Command::Escape if state.is_presenting => {
                self.send(Message::SetPresenting { is_presenting: false })
            }
            Command::Escape if state.notice.is_some() => self.send(Message::Dismiss),
            _ => self.session_command(command),
        }
    }

    fn lesson_command(&mut self, command: Command) {
        let Some(player) = &self.state.player else { return };
        let (page, is_asking) = (player.page, !player.choices.items().is_empty());
        let message = match command {
            Command::NextPage => LessonMessage::TurnTo(page + 1).into(),
            Command::PreviousPage => LessonMessage::TurnTo(page.saturating_sub(1)).into(),
            Command::NextChoice if is_asking => Message::Point { stride: 1 },
            Command::PreviousChoice if is_asking => Message::Point { stride: -1 },
            Command::NextChoice => return self.drafts.lesson.scrolled_lines += 3.0,
            Command::PreviousChoice => return self.drafts.lesson.scrolled_lines -= 3.0,
            Command::Choose if is_asking => LessonMessage::AnswerPointed.into(),
            Command::Choose => self.way_forward(player).1,
            Command::Reveal => LessonMessage::Answer(Vec::new()).into(),
            _ => return,
        };
        self.send(message);
    }

    fn session_command(&mut self, command: Command) {
        let state = self.state;
        if let Some(practice) = &state.practice {
            return self.practice_command(practice, command);
        }
        let Some(session) = &state.session else { return };
        match command {
            Command::NextPhase => self.send(Play::NextPhase),
            Command::PreviousPhase => self.send(Play::PreviousPhase),
            Command::Next => self.send(Play::Next(None)),
            Command::Previous => self.send(Play::Previous(None)),
            Command::NextChange => self.send(Play::Next(Some(Pace::Changes))),
            Command::PreviousChange => self.send(Play::Previous(Some(Pace::Changes))),
            Command::Pace => self.send(Play::SetPace(match session.pace() {
                Pace::EveryStep => Pace::Changes,
                Pace::Changes => Pace::EveryStep,
            })),
            Command::First => self.send(Play::GoTo(0)),
            Command::Last => self.send(Play::GoTo(LAST_STEP)),
            Command::Play => self.send(Play::Toggle),
            Command::NextPage
            | Command::PreviousPage
            | Command::NextChoice
            | Command::PreviousChoice
            | Command::Choose
            | Command::Reveal => self.lesson_command(command),
            Command::Fit => self.send(Navigate::Fit),
            Command::ZoomIn | Command::ZoomOut => {
                let motion = Move::Zoom {
                    factor: if command == Command::ZoomIn { 1.25 } else { 0.8 },
                    around: kurbo::Vec2::ZERO,
                };
                (0..session.navigation.cameras.len())
                    .for_each(|pane| self.send(Navigate::Camera { pane, motion }));
            }
            Command::Search => self.drafts.search.open(),
            Command::Back => self.send(Navigate::Back),
            Command::Compact => {
                self.change_appearance(session, |appearance| appearance.compact ^= true)
            }
            Command::Changes => {
                let is_on = session.split.changes_since(session.view.step).is_some();
                self.send(SessionMessage::SetSplit(if is_on {
                    Split::Off
                } else {
                    Split::Changes
                }));
            }
            Command::Split => {
                let other = if session.prepared().is_some_and(|prepared| prepared.rival.is_some()) {
                    Split::Rival
                } else {
                    Split::PreviousStep
                };
                self.send(SessionMessage::SetSplit(if session.split.is_one_canvas() {
                    other
                } else {
                    Split::Off
                }));
            }
            Command::Present => {
                self.send(Message::SetPresenting { is_presenting: !state.is_presenting })
            }
            Command::Sidebar => self.drafts.sidebar = Some(!self.shows_sidebar(session)),
            Command::Escape => self.send(Navigate::Select(None)),
            Command::Reload => self.send(Message::Reload),
            Command::Export => self.ask_for_export(session),
            Command::Hint
            | Command::Again
            | Command::Another
            | Command::Open
            | Command::OpenPath
            | Command::Save
            | Command::Keys
            | Command::Quit
            | Command::Theme => {}
        }
    }
}
