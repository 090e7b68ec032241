//! The words beside an exercise: what to do, what can be picked, and how the last move went.

use cfgscope_annotations::{Subject, Tone};
use cfgscope_basics::count;
use cfgscope_diagram::{Chip, Ink, Item};
use cfgscope_practice::{Brush, Remark, RemarkKind, Score, Stage, Status, Task};
use eframe::egui::{Button, Frame, Panel, ProgressBar, RichText, ScrollArea, Stroke, Ui, vec2};

use crate::state::{Attempt, Practice, PracticeMessage, Turn};
use crate::ui::keys::Command;
use crate::ui::paint::color;
use crate::ui::{Panels, prose, style, widgets};
use crate::view::{BoardView, label};

impl Panels<'_> {
    pub(super) fn practice_guide(&mut self, ui: &mut Ui, practice: &Practice) {
        let (attempt, topic) = (&practice.attempt, practice.source.topic());
        // It stands at the bottom, so that its length moves no button.
        Panel::bottom("practice remark").frame(style::section()).show(ui, |ui| {
            attempt.remark.iter().for_each(|remark| self.practice_remark(ui, remark));
            ui.weak(tally(attempt.exercise.score()));
        });
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            style::section().show(ui, |ui| {
                ui.heading(topic.title());
                match &attempt.status {
                    Status::Asked(task) => {
                        self.practice_stages(ui, topic.stages(), task);
                        self.practice_task(ui, attempt, task);
                    }
                    Status::Paused(summary) => {
                        self.practice_note(ui, Tone::Added, "This region is done", summary);
                        if widgets::primary_button(ui, self.theme, "Continue").clicked() {
                            self.send(Turn::GoOn);
                        }
                    }
                    Status::Over(ending) => self.practice_ending(ui, practice, ending),
                }
            });
        });
    }

    fn practice_stages(&mut self, ui: &mut Ui, stages: &[Stage], task: &Task) {
        ui.horizontal_wrapped(|ui| {
            for (stage, number) in stages.iter().zip(1..) {
                let title = RichText::new(format!("{number}. {}", stage.title())).size(13.0);
                let accent = color(self.theme.selection());
                ui.label(if *stage == task.stage {
                    title.color(accent).underline()
                } else {
                    title.weak()
                });
            }
        });
        ui.horizontal(|ui| {
            ui.weak(format!("{} of {}", task.done, task.total));
            let bar = ProgressBar::new(task.done as f32 / task.total as f32);
            ui.add(bar.desired_height(6.0).fill(color(self.theme.selection())));
        });
    }

    fn practice_task(&mut self, ui: &mut Ui, attempt: &Attempt, task: &Task) {
        prose::show(ui, self.theme, &task.ask, 14.5, Ink::Plain);
        ui.horizontal_wrapped(|ui| {
            self.keyed_button(ui, "Hint", Command::Hint);
            self.keyed_button(ui, "Show me", Command::Reveal);
            self.keyed_button(ui, "Skip stage", Command::NextPhase);
        });
        if !task.brushes.is_empty() {
            ui.add_space(4.0);
            widgets::heading(ui, "Take · ← →");
            ui.horizontal_wrapped(|ui| {
                let spacing = ui.spacing_mut();
                (spacing.item_spacing, spacing.button_padding) = (vec2(4.0, 4.0), vec2(6.0, 2.0));
                task.brushes.iter().for_each(|brush| self.brush_button(ui, attempt, *brush));
            });
        }
        ui.add_space(4.0);
        widgets::heading(ui, "Pick · click, or ↑ ↓ and Enter");
        let (board, stage) = (&attempt.view.board, task.stage);
        let is_wrong = attempt.remark.as_ref().is_some_and(|it| it.kind == RemarkKind::Wrong);
        let tone = |subject| match subject {
            _ if is_wrong && attempt.picked == Some(subject) => Some(Tone::Warning),
            Subject::Block(block) if stage != Stage::Clone => {
                board.colors.colors(block).first().map(|_| Tone::Added)
            }
            _ => board.marks.iter().find(|mark| mark.subject == subject).map(|_| Tone::Added),
        };
        let function = &board.function;
        // An entry's value does not matter here, and would leave no room for its block.
        let name = |subject| match subject {
            Subject::PhiEntry { phi, from } => {
                format!("{} from {}", function.show_local(phi), function.show_block(from))
            }
            _ => label(function, subject),
        };
        self.choice_list(ui, &attempt.choices, |item: Item| {
            item.subject().map(|it| (name(it), tone(it))).unwrap_or_default()
        });
    }

    /// The one in hand is filled with its colour. A bright outline would look held too.
    fn brush_button(&mut self, ui: &mut Ui, attempt: &Attempt, brush: Brush) {
        let row = attempt.view.funclets.iter().find(|row| brush == Brush::Funclet(row.head));
        let Chip { text, ink } = row.map_or(Chip::new("New colour", Ink::Plain), BoardView::chip);
        let (is_held, solid) = (attempt.brush == Some(brush), self.theme.ink(ink));
        let [fill, letters] = match is_held {
            true => [solid, solid.contrasting()],
            false => [self.theme.surface(), self.theme.ink(Ink::Plain)],
        };
        let outline = if is_held || row.is_some() { solid } else { self.theme.border() };
        let title = RichText::new(text.as_str()).monospace().color(color(letters));
        let button = Button::new(title).selected(is_held).fill(color(fill));
        let response = ui.add(button.stroke(Stroke::new(1.0, color(outline))).corner_radius(11));
        let response =
            widgets::named(response, eframe::egui::Role::Button, &format!("Take {text}"));
        if response.clicked() {
            self.send(Turn::Take(brush));
        }
        if let Some(row) = row.filter(|row| row.kind.is_some()) {
            response.on_hover_text(format!("{} {}", row.label, row.block));
        }
    }

    fn practice_ending(&mut self, ui: &mut Ui, practice: &Practice, ending: &str) {
        let Score { wrong, shown, .. } = practice.attempt.exercise.score();
        let title = if wrong + shown == 0 { "Done, with no mistake" } else { "Done" };
        self.practice_note(ui, Tone::Added, title, ending);
        ui.horizontal_wrapped(|ui| {
            if practice.source.puzzle().is_some()
                && widgets::primary_button(ui, self.theme, "Next function").clicked()
            {
                self.send(PracticeMessage::Another);
            }
            if ui.button("Watch the pass do it").clicked() {
                self.send(PracticeMessage::Watch);
            }
        });
    }

    fn practice_remark(&mut self, ui: &mut Ui, remark: &Remark) {
        let (tone, title) = match remark.kind {
            RemarkKind::Right => (Tone::Added, "Right."),
            RemarkKind::Wrong => (Tone::Warning, "Not that one."),
            RemarkKind::Shown => (Tone::Focus, "The pass's move"),
            RemarkKind::Hint => (Tone::Focus, "A hint"),
            RemarkKind::Idle => (Tone::Info, "No move"),
        };
        self.practice_note(ui, tone, title, &remark.text);
    }

    fn practice_note(&mut self, ui: &mut Ui, tone: Tone, title: &str, text: &str) {
        let ink = Ink::Tone(tone);
        let frame =
            Frame::new().fill(color(self.theme.tint(ink))).corner_radius(7).inner_margin(10);
        frame.show(ui, |ui| {
            ui.take_available_width();
            ui.label(RichText::new(title).size(15.0).color(style::ink(self.theme, ink)));
            prose::show(ui, self.theme, text, 14.0, Ink::Plain);
        });
    }
}

fn tally(Score { right, wrong, shown }: Score) -> String {
    format!("{right} right · {} · {shown} shown", count(wrong, "mistake"))
}
