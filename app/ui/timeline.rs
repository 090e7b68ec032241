//! The bottom bar: transport buttons, speed, and the steps by phase.

use cfgscope_annotations::Tone;
use cfgscope_diagram::{Ink, Theme};
use eframe::egui::{
    self, Align2, FontId, Painter, Pos2, Rect, Response, Role, Sense, Shape, Stroke, Ui,
    WidgetInfo, pos2, vec2,
};

use super::keys::Command;
use super::paint::color;
use super::{Panels, style, widgets};
use crate::state::{Pace, Play, Session};
use crate::view::{Chapter, PreparedView};

const HEIGHT: f32 = 32.0;
const SPEEDS: [f64; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 10.0];
const LABEL_SIZE: f32 = 12.0;

/// A stroke of a transport icon: which way a triangle points, or a bar, and its offset.
#[derive(Clone, Copy)]
enum Glyph {
    Triangle(f32, f32),
    Bar(f32),
}

impl Panels<'_> {
    pub(super) fn timeline(&mut self, ui: &mut Ui, session: &Session) {
        use Glyph::{Bar, Triangle};
        ui.horizontal(|ui| {
            ui.set_height(HEIGHT);
            ui.spacing_mut().item_spacing.x = 3.0;
            let play: (&str, &[Glyph]) = if session.playback.is_playing {
                ("Pause", &[Bar(-3.0), Bar(3.0)])
            } else {
                ("Play", &[Triangle(1.3, 1.0)])
            };
            let buttons: [(&str, &[Glyph], Command); 5] = [
                ("First step", &[Bar(-5.0), Triangle(-1.0, 1.0)], Command::First),
                ("Previous step", &[Triangle(-1.0, 0.0)], Command::Previous),
                (play.0, play.1, Command::Play),
                ("Next step", &[Triangle(1.0, 0.0)], Command::Next),
                ("Last step", &[Triangle(1.0, -1.0), Bar(5.0)], Command::Last),
            ];
            for (name, glyphs, command) in buttons {
                let button =
                    transport_button(ui, self.theme, name, glyphs, command == Command::Play);
                if button
                    .on_hover_text(format!("{name} ({})", command.shortcut(ui.ctx())))
                    .clicked()
                {
                    self.command(ui.ctx(), command);
                }
            }
            ui.add_space(4.0);
            let speed = ui.menu_button(format!("{}×", session.playback.speed), |ui| {
                for speed in SPEEDS {
                    if ui
                        .selectable_label(speed == session.playback.speed, format!("{speed}×"))
                        .clicked()
                    {
                        self.send(Play::SetSpeed(speed));
                    }
                }
            });
            widgets::named(speed.response, Role::Button, "Speed");
            if session.drawn.as_ref().is_some_and(|it| it.function().is_some()) {
                ui.add_space(6.0);
                self.pace_switch(ui, session);
            }
            ui.add_space(8.0);
            if let Some(drawn) =
                session.drawn.as_ref().filter(|drawn| drawn.request.prepared.last_step() > 0)
            {
                self.scrubber(
                    ui,
                    &drawn.request.prepared,
                    session.view.step.min(drawn.request.prepared.last_step()),
                );
            }
        });
    }

    fn pace_switch(&mut self, ui: &mut Ui, session: &Session) {
        let hint = format!(
            "Step and play from one change of the IR to the next ({})",
            Command::Pace.shortcut(ui.ctx())
        );
        let mut skips = session.pace() == Pace::Changes;
        if ui.checkbox(&mut skips, "Skip to changes").on_hover_text(hint).changed() {
            self.command(ui.ctx(), Command::Pace);
        }
    }

    fn scrubber(&mut self, ui: &mut Ui, prepared: &PreparedView, step: usize) {
        let (rect, response) = ui.allocate_exact_size(
            vec2(ui.available_width().max(1.0), HEIGHT),
            Sense::CLICK | Sense::DRAG,
        );
        response.widget_info(|| WidgetInfo::slider(true, step as f64, "Timeline"));
        let (scale, theme, painter) = (Scale::new(prepared, rect), self.theme, ui.painter());
        scale.paint_phases(painter, theme, step);
        if let Some(parting) = prepared.rival.as_ref().and_then(|rival| rival.parting) {
            let tip = pos2(scale.x(parting as f32 + 0.5), rect.top() + 5.0);
            let flag = vec![tip, tip + vec2(-6.0, -9.0), tip + vec2(6.0, -9.0)];
            painter.add(Shape::convex_polygon(
                flag,
                style::ink(theme, Ink::Tone(Tone::Warning)),
                Stroke::NONE,
            ));
        }
        let knob = pos2(scale.x(step as f32 + 0.5), rect.bottom() - 6.0);
        painter.circle(
            knob,
            6.0,
            color(theme.selection()),
            Stroke::new(2.0, color(theme.surface())),
        );

        if let Some(target) = response
            .interact_pointer_pos()
            .map(|pointer| scale.step(pointer.x))
            .filter(|target| *target != step)
        {
            self.send(Play::GoTo(target));
        }
        if let Some((trace, pointer)) = prepared.trace().zip(response.hover_pos()) {
            let hovered = scale.step(pointer.x);
            response.on_hover_text_at_pointer(format!(
                "{hovered}: {}",
                trace.step(hovered).narration().title
            ));
        }
    }
}

fn transport_button(
    ui: &mut Ui,
    theme: Theme,
    name: &str,
    glyphs: &[Glyph],
    is_main: bool,
) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(if is_main { HEIGHT } else { 28.0 }, HEIGHT), Sense::click());
    let (painter, center) = (ui.painter(), rect.center());
    let ink = if is_main {
        color(theme.selection().contrasting())
    } else {
        style::ink(theme, Ink::Plain)
    };
    if is_main {
        painter.circle_filled(center, HEIGHT / 2.0 - 1.0, color(theme.selection()));
    }
    if response.hovered() || response.has_focus() {
        painter.circle_filled(center, rect.width() / 2.0, ink.gamma_multiply(0.13));
    }
    for glyph in glyphs {
        painter.add(match *glyph {
            Glyph::Bar(x) => Shape::rect_filled(
                Rect::from_center_size(center + vec2(x, 0.0), vec2(2.5, 11.0)),
                0,
                ink,
            ),
            Glyph::Triangle(way, x) => {
                let corners = [vec2(4.5, 0.0), vec2(-4.0, 5.5), vec2(-4.0, -5.5)];
                Shape::convex_polygon(
                    corners.map(|corner| center + vec2(x, 0.0) + corner * way).into(),
                    ink,
                    Stroke::NONE,
                )
            }
        });
    }
    widgets::named(response, Role::Button, name)
}

/// Places steps along the bar. A short phase gets more than its share, so that it can be read and hit.
struct Scale<'a> {
    prepared: &'a PreparedView,
    rect: Rect,
    /// What each phase gets, as if in steps, besides its own.
    bonus: f32,
}

impl<'a> Scale<'a> {
    fn new(prepared: &'a PreparedView, rect: Rect) -> Self {
        let (steps, phases) = (prepared.last_step() as f32 + 1.0, prepared.chapters.len() as f32);
        let share = (64.0 * phases / rect.width()).min(0.75);
        Self { prepared, rect, bonus: steps / phases * share / (1.0 - share) }
    }

    /// The left end of a step, or a point within it.
    fn x(&self, step: f32) -> f32 {
        let chapters = &self.prepared.chapters;
        let index = chapters.partition_point(|chapter| chapter.steps.start <= step as usize) - 1;
        let steps = &chapters[index].steps;
        let phases = index as f32 + (step - steps.start as f32) / steps.len() as f32;
        let total = self.prepared.last_step() as f32
            + 1.0
            + self.bonus * self.prepared.chapters.len() as f32;
        egui::lerp(self.rect.x_range(), (step + self.bonus * phases) / total)
    }

    fn step(&self, x: f32) -> usize {
        let (mut low, mut high) = (0, self.prepared.last_step());
        while low < high {
            let middle = (low + high).div_ceil(2);
            if self.x(middle as f32) <= x { low = middle } else { high = middle - 1 }
        }
        low
    }

    fn paint_phases(&self, painter: &Painter, theme: Theme, step: usize) {
        let (prepared, reached) = (self.prepared, self.x(step as f32 + 0.5));
        for Chapter { phases, steps } in &prepared.chapters {
            let (left, right) = (self.x(steps.start as f32), self.x(steps.end as f32) - 2.0);
            let track = Rect::from_x_y_ranges(
                left..=right,
                self.rect.bottom() - 9.0..=self.rect.bottom() - 3.0,
            );
            painter.rect_filled(track, 3, style::shade(theme, 0.22));
            if left < reached {
                painter.rect_filled(
                    track.with_max_x(right.min(reached)),
                    3,
                    color(theme.surface().mix(theme.selection(), 0.55)),
                );
            }
            if track.width() / steps.len() as f32 >= 7.0 {
                for index in steps.clone() {
                    let changes =
                        prepared.trace().is_some_and(|trace| trace.step(index).changes_ir);
                    let dot = pos2(self.x(index as f32 + 0.5), track.center().y);
                    painter.circle_filled(
                        dot,
                        if changes { 1.9 } else { 1.2 },
                        style::shade(theme, if changes { 1.0 } else { 0.6 }),
                    );
                }
            }
            let ink = if steps.contains(&step) {
                color(theme.selection())
            } else {
                style::ink(theme, Ink::Muted)
            };
            let center = pos2(track.center().x, self.rect.top() + 10.0);
            label(painter, &phases.join(", "), center, track.width(), ink);
        }
    }
}

fn label(painter: &Painter, text: &str, center: Pos2, width: f32, ink: egui::Color32) {
    let fitting = (width / (LABEL_SIZE * 0.52)) as usize;
    let shown = if text.len() <= fitting {
        text.to_owned()
    } else {
        text.chars().take(fitting.saturating_sub(1)).chain(['.']).collect()
    };
    if fitting >= 4 {
        painter.text(center, Align2::CENTER_CENTER, shown, FontId::proportional(LABEL_SIZE), ink);
    }
}
