//! The window. Panels read the [`State`] and send [`Message`]s; none of them changes it.

mod canvas;
mod changes;
mod choices;
mod controls;
mod course;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod dialogs;
mod editor;
mod findings;
mod inspector;
mod keys;
mod legend;
mod lesson;
mod levels;
mod minimap;
mod names;
mod page;
mod paint;
mod passes;
mod practice;
mod program;
mod prose;
mod question;
mod search;
mod side_pane;
mod sidebar;
mod source_pane;
mod start;
mod status;
mod style;
mod table;
mod text_pane;
mod timeline;
mod toolbar;
mod widgets;
mod writer;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use cfgscope_diagram::Theme;
use eframe::egui::{self, CentralPanel, Frame, Panel, Ui, ViewportCommand};

#[cfg(not(target_family = "wasm"))]
pub(crate) use self::desktop::run;
use self::dialogs::Dialog;
use crate::formats::settings::{Settings, ThemeChoice};
use crate::host::Host;
use crate::state::{
    Message, OpenRequest, PRESENTATION_ZOOM, Session, SessionMessage, State, Workers,
};
use crate::view::Appearance;

/// Below this width, the tabs and the sidebar do not fit.
const NARROW_WINDOW: f32 = 960.0;

fn icon() -> egui::IconData {
    let png = include_bytes!("../../assets/icon.png");
    let image = image::load_from_memory_with_format(png, image::ImageFormat::Png);
    let image = image.map(image::DynamicImage::into_rgba8).unwrap_or_default();
    egui::IconData { width: image.width(), height: image.height(), rgba: image.into_raw() }
}

pub(crate) struct App {
    pub state: State,
    drafts: Drafts,
    /// Outside a presentation. It is less than 1 on a screen that is too small for the window.
    zoom: f32,
}

/// What the panels hold between frames that is not yet the state's business.
#[derive(Default)]
struct Drafts {
    dialog: Option<Dialog>,
    /// A save waits a frame, for the editor to take what was typed just before it.
    is_save_due: bool,
    path: String,
    /// What to do with the file from a page's picker, once it is chosen.
    picked: Option<std::sync::mpsc::Receiver<Message>>,
    filter: String,
    /// The function that the list has last been scrolled to.
    listed_function: Option<cfgscope_ir::Name>,
    findings: findings::Draft,
    passes: passes::Draft,
    /// The step that the tables have been scrolled for, and whether that is still to be done.
    tabled_step: Option<usize>,
    seeks_current_row: bool,
    /// Whether the user wants the sidebar shown, if they have said.
    sidebar: Option<bool>,
    /// What is being typed into a tab's field, by the field's title.
    control_texts: BTreeMap<String, String>,
    search: search::Draft,
    source: source_pane::Scroll,
    text_pane: text_pane::Scroll,
    minimaps: [minimap::Cache; 2],
    title: String,
    was_presenting: bool,
    /// Whether the last scrolling came in points, as from a touchpad, and not in lines.
    is_touchpad: bool,
    legend: legend::Cache,
    lesson: lesson::Draft,
    writer: writer::Draft,
}

/// What every panel is given.
struct Panels<'a> {
    state: &'a State,
    theme: Theme,
    is_narrow: bool,
    drafts: &'a mut Drafts,
    messages: Vec<Message>,
}

impl Panels<'_> {
    fn send(&mut self, message: impl Into<Message>) {
        self.messages.push(message.into());
    }

    fn change_appearance(&mut self, session: &Session, change: impl FnOnce(&mut Appearance)) {
        let mut appearance = session.view.appearance.clone();
        change(&mut appearance);
        if appearance != session.view.appearance {
            self.send(SessionMessage::SetAppearance(appearance));
        }
    }

    fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.state.settings.clone();
        change(&mut settings);
        if settings != self.state.settings {
            self.send(Message::SetSettings(Box::new(settings)));
        }
    }

    fn window(&mut self, ui: &mut Ui) {
        self.input(ui.ctx());
        self.take_picked_file();
        if let Some(practice) = &self.state.practice {
            self.practice(ui, practice);
            return self.dialog(ui.ctx());
        }
        let (state, bar) = (self.state, style::bar(self.theme));
        if !state.is_presenting {
            Panel::top("toolbar").frame(bar).show(ui, |ui| self.toolbar(ui));
        }
        self.writer(ui);
        if let Some(session) = &state.session {
            // A lesson's page with no steps has a better use for the room.
            let is_still =
                session.drawn.as_ref().is_some_and(|it| it.request.prepared.last_step() == 0);
            if !(is_still && state.player.is_some()) {
                Panel::bottom("timeline").frame(bar).show(ui, |ui| self.timeline(ui, session));
            }
            match &state.player {
                Some(player) if state.is_presenting => self.lesson_panel(ui, session, player),
                None if state.is_presenting => {
                    _ = Panel::top("caption").frame(bar).show(ui, |ui| self.caption(ui, session))
                }
                _ => self.side_panels(ui, session),
            }
        }
        CentralPanel::default()
            .frame(Frame::new().fill(paint::color(self.theme.background())))
            .show(ui, |ui| {
                if let Some(session) = state
                    .session
                    .as_ref()
                    .filter(|_| !state.is_presenting && state.player.is_none())
                {
                    self.controls(ui, session);
                    self.change_bar(ui, session);
                }
                self.notices(ui);
                let area = ui.available_rect_before_wrap();
                match &state.session {
                    Some(session) => self.canvases(ui, session),
                    None => self.start_page(ui),
                }
                self.activity(ui, area);
            });
        self.dialog(ui.ctx());
    }

    /// Unless the user has chosen, it gives way to a lesson or a second canvas, and in a narrow window.
    fn shows_sidebar(&self, session: &Session) -> bool {
        let has_room =
            self.state.player.is_none() && session.split.is_one_canvas() && !self.is_narrow;
        self.drafts.sidebar.unwrap_or(has_room)
    }

    fn side_panels(&mut self, ui: &mut Ui, session: &Session) {
        let (width, frame) =
            (ui.available_width(), Frame::new().fill(paint::color(self.theme.surface())));
        let side = |panel: Panel, usual: f32, share: f32| {
            panel
                .frame(frame)
                .resizable(true)
                .default_size(usual.min(width * share))
                .size_range(160.0..=width * (share + 0.15))
        };
        if self.shows_sidebar(session) {
            side(Panel::left("sidebar"), 250.0, 0.2).show(ui, |ui| self.sidebar(ui, session));
        }
        let player = self.state.player.as_ref();
        if let Some(player) = player {
            self.lesson_panel(ui, session, player);
        } else if self.shown_writer().is_none() {
            side(Panel::right("inspector"), 420.0, 0.3).show(ui, |ui| self.inspector(ui, session));
        }
        if player.is_none_or(|player| player.played().resolved.program.is_none()) {
            self.source_pane(ui, session);
        }
    }
}

impl App {
    /// With no path, settings are not kept.
    pub(crate) fn new(
        context: &egui::Context,
        host: Arc<dyn Host>,
        settings_path: Option<PathBuf>,
        files: Vec<PathBuf>,
    ) -> Self {
        style::install(context);
        let window = context.clone();
        let waker = Arc::new(move || window.request_repaint());
        let mut state = State::new(settings_path, Workers { host, waker });
        if !files.is_empty() {
            state.update(Message::Open(OpenRequest::Files(files)));
        }
        Self { state, drafts: Drafts::default(), zoom: 1.0 }
    }

    /// Keeps the window itself in step with the state.
    fn dress(&mut self, context: &egui::Context) {
        let state = &mut self.state;
        context.set_theme(match state.settings.theme {
            ThemeChoice::System => egui::ThemePreference::System,
            ThemeChoice::Light => egui::ThemePreference::Light,
            ThemeChoice::Dark => egui::ThemePreference::Dark,
        });
        state.update(Message::SetTheme(if context.theme() == egui::Theme::Dark {
            Theme::Dark
        } else {
            Theme::Light
        }));

        state.is_noting = matches!(self.drafts.dialog, Some(Dialog::Note(_)));

        let name =
            state.session.as_ref().map(|session| widgets::file_name(session.document.name()));
        let mark = if state.has_unsaved_edits() { "*" } else { "" };
        let title = name.map_or("cfgscope".to_owned(), |name| format!("{mark}{name} - cfgscope"));
        if self.drafts.title != title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.drafts.title = title;
        }
        if std::mem::replace(&mut self.drafts.was_presenting, state.is_presenting)
            != state.is_presenting
        {
            let enlargement = if state.is_presenting { PRESENTATION_ZOOM } else { 1.0 };
            context.set_zoom_factor(self.zoom * enlargement);
        } else if !state.is_presenting {
            let size = context.content_rect().size() * context.zoom_factor();
            state.settings.window_size = (size.x, size.y);
        }
        if state.should_quit {
            context.send_viewport_cmd(ViewportCommand::Close);
        } else if context.input(|input| input.viewport().close_requested())
            && state.must_ask_before(&Message::Quit)
        {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            state.update(Message::Quit);
        }
    }

    pub(crate) fn frame(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        self.dress(&context);
        self.state.tick(context.input(|input| input.stable_dt).min(0.25).into());
        let needs_name = std::mem::take(&mut self.state.needs_name_for_edits);
        let (state, drafts) = (&self.state, &mut self.drafts);
        let is_narrow = context.content_rect().width() < NARROW_WINDOW;
        let mut panels =
            Panels { state, theme: state.theme, is_narrow, drafts, messages: Vec::new() };
        if needs_name {
            panels.ask_for_path(dialogs::FilePurpose::SaveEditsAs);
        }
        if std::mem::take(&mut panels.drafts.is_save_due) {
            panels.save();
        }
        panels.window(ui);
        let messages = panels.messages;
        if !messages.is_empty() || self.state.is_moving() {
            context.request_repaint();
        }
        messages.into_iter().for_each(|message| self.state.update(message));
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.frame(ui);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.state.save_settings();
    }
}
