//! The window while a pass is done by hand, and the ways into that.

mod guide;

use cfgscope_diagram::{Frame, Ink};
use cfgscope_practice::{Level, Puzzle, Status, Topic};
use eframe::egui::{
    self, Align, Button, CentralPanel, DragValue, FontId, Layout, Panel, Role, Sense, Ui,
    UiBuilder, vec2,
};
use kurbo::Size;

use super::keys::Command;
use super::paint::{Projection, color};
use super::widgets::{self, ListRow};
use super::{Panels, style};
use crate::state::{
    LAST_PUZZLE, Message, Move, Navigate, Practice, PracticeMessage, PracticeSource, Turn,
};

const GUIDE_WIDTH: f32 = 330.0;
const FOOTER_HEIGHT: f32 = 30.0;
const TITLE: &str = "Do the pass yourself";

impl Panels<'_> {
    pub(super) fn practice(&mut self, ui: &mut Ui, practice: &Practice) {
        Panel::top("practice bar").frame(style::bar(self.theme)).show(ui, |ui| {
            ui.horizontal(|ui| self.practice_bar(ui, &practice.source));
        });
        Panel::left("practice guide")
            .frame(egui::Frame::new().fill(color(self.theme.surface())))
            .resizable(false)
            .exact_size(GUIDE_WIDTH.min(ui.available_width() * 0.4))
            .show(ui, |ui| self.practice_guide(ui, practice));
        let paper = egui::Frame::new().fill(color(self.theme.background()));
        CentralPanel::default().frame(paper).show(ui, |ui| {
            self.notices(ui);
            let area = ui.available_rect_before_wrap();
            self.practice_board(ui, practice, area.with_max_y(area.bottom() - FOOTER_HEIGHT));
            let footer = area.with_min_y(area.bottom() - FOOTER_HEIGHT).shrink2(vec2(10.0, 0.0));
            let row =
                UiBuilder::new().max_rect(footer).layout(Layout::right_to_left(Align::Center));
            ui.scope_builder(row, |ui| {
                self.keyed_button(ui, "Fit", Command::Fit);
                practice.canvas.picture.iter().for_each(|picture| self.legend(ui, &[picture]));
            });
            self.activity(ui, area);
        });
    }

    /// For the start page.
    pub(super) fn practice_card(&mut self, ui: &mut Ui) {
        self.list(ui, TITLE, |this, ui| {
            for topic in Topic::ALL {
                ui.add_space(4.0);
                ui.horizontal(|ui| {
                    ui.add_space(6.0);
                    ui.label(topic.title());
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        ui.spacing_mut().item_spacing.x = 5.0;
                        for level in Level::ALL.into_iter().rev() {
                            this.level_button(ui, topic, level, false);
                        }
                    });
                });
            }
        });
    }

    pub(super) fn practice_menu(&mut self, ui: &mut Ui) {
        let drawn = self.state.session.as_ref().and_then(|session| session.drawn.as_ref());
        let has_function = drawn.is_some_and(|drawn| drawn.function().is_some());
        ui.menu_button(TITLE, |ui| {
            for topic in Topic::ALL {
                widgets::heading(ui, topic.title());
                if ui.add_enabled(has_function, Button::new("On this function")).clicked() {
                    self.send(PracticeMessage::Begin(topic));
                }
                Level::ALL.into_iter().for_each(|level| self.level_button(ui, topic, level, false));
            }
        });
    }

    /// What a key does here. The rest would act on what is open underneath.
    pub(super) fn practice_command(&mut self, practice: &Practice, command: Command) {
        let attempt = &practice.attempt;
        let zoom = |factor| Navigate::Camera {
            pane: 0,
            motion: Move::Zoom { factor, around: kurbo::Vec2::ZERO },
        };
        match (command, &attempt.status) {
            (Command::Choose, Status::Asked(_)) => {
                self.send(Turn::Pick(Vec::from_iter(attempt.choices.pointed())))
            }
            (Command::Choose, _) => self.send(Turn::GoOn),
            (Command::NextChoice, _) => self.send(Turn::Point { stride: 1 }),
            (Command::PreviousChoice, _) => self.send(Turn::Point { stride: -1 }),
            (Command::Next, _) => self.send(Turn::StepBrush { stride: 1 }),
            (Command::Previous, _) => self.send(Turn::StepBrush { stride: -1 }),
            (Command::NextPhase, _) => self.send(Turn::ShowStage),
            (Command::Reveal, _) => self.send(Turn::Show),
            (Command::Hint, _) => self.send(Turn::Hint),
            (Command::Again, _) => self.send(PracticeMessage::Again),
            (Command::Another, _) => self.send(PracticeMessage::Another),
            (Command::Fit, _) => self.send(Navigate::Fit),
            (Command::ZoomIn, _) => self.send(zoom(1.25)),
            (Command::ZoomOut, _) => self.send(zoom(0.8)),
            (Command::Present, _) => {
                self.send(Message::SetPresenting { is_presenting: !self.state.is_presenting })
            }
            _ => {}
        }
    }

    fn keyed_button(&mut self, ui: &mut Ui, title: &str, command: Command) {
        if ui.button(title).on_hover_text(command.shortcut(ui.ctx())).clicked() {
            self.command(ui.ctx(), command);
        }
    }

    fn level_button(&mut self, ui: &mut Ui, topic: Topic, level: Level, is_current: bool) {
        let button = ui.add(Button::new(level.title()).selected(is_current));
        let name = format!("{}: {}", topic.title(), level.title());
        if widgets::named(button, Role::Button, &name).clicked() {
            self.send(PracticeMessage::Generate(topic, level));
        }
    }

    fn practice_bar(&mut self, ui: &mut Ui, source: &PracticeSource) {
        if ui.button("Leave practice").clicked() {
            self.send(PracticeMessage::Leave);
        }
        ui.separator();
        for level in Level::ALL {
            let is_current = source.puzzle().is_some_and(|puzzle| puzzle.level == level);
            self.level_button(ui, source.topic(), level, is_current);
        }
        ui.separator();
        self.keyed_button(ui, "Start again", Command::Again);
        match source {
            PracticeSource::Puzzle(puzzle) => {
                self.keyed_button(ui, "Another", Command::Another);
                let (label, mut number) = (ui.weak("Number"), puzzle.number);
                let field = DragValue::new(&mut number).range(1..=LAST_PUZZLE).speed(0.0);
                ui.add(field.update_while_editing(false))
                    .labelled_by(label.id)
                    .on_hover_text("Type a number to get that function again");
                if number != puzzle.number {
                    self.send(PracticeMessage::Solve(Puzzle { number, ..*puzzle }));
                }
            }
            PracticeSource::Open(_, document, id) => {
                let name = cfgscope_analysis::prose::global(&document.function(*id).name);
                ListRow::inert(ui, self.theme, &name).text(
                    &name,
                    FontId::monospace(13.0),
                    Ink::Plain,
                );
            }
        }
    }

    fn practice_board(&mut self, ui: &mut Ui, practice: &Practice, rect: egui::Rect) {
        let (canvas, camera) = (&practice.canvas, &practice.canvas.camera);
        let size = Size::new(rect.width().max(1.0).into(), rect.height().max(1.0).into());
        if size != camera.size() {
            self.send(Navigate::Camera { pane: 0, motion: Move::Resize(size) });
        }
        let Some(picture) = &canvas.picture else { return };
        let response = ui.interact(rect, ui.scope_id().with("board"), Sense::CLICK | Sense::DRAG);
        let response = widgets::named(response, Role::Image, "Graph");
        let projection = Projection { middle: rect.center(), pose: camera.pose };
        let frame = Frame {
            previous: canvas.previous.as_ref().map(|(picture, _)| &**picture),
            t: canvas.previous.as_ref().map_or(1.0, |(_, t)| *t),
            visible: camera.visible(),
            zoom: camera.pose.zoom * f64::from(ui.ctx().zoom_factor()),
            selection: &Vec::from_iter(practice.attempt.choices.pointed()),
        };
        projection.paint(&ui.painter_at(rect), &picture.paint(&frame));
        self.steer(&response, 0);

        let pointer = response.hover_pos().or(response.interact_pointer_pos());
        let pointer = pointer.filter(|_| !response.dragged());
        if let Some(hit) = pointer.and_then(|at| picture.hit(projection.picture(at), frame.zoom)) {
            if response.clicked() && !response.double_clicked() {
                let items = [Some(hit.item), hit.line, hit.node].into_iter().flatten();
                self.send(Turn::Pick(items.collect()));
            }
            if let Some(detail) = hit.detail {
                response.on_hover_ui_at_pointer(|ui| {
                    ui.set_max_width(ui.spacing().tooltip_width);
                    ui.monospace(detail);
                });
            }
        }
        self.minimap(ui, picture, camera, 0, rect);
    }
}
