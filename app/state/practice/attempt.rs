//! An exercise, with what the learner holds and was last told.

use cfgscope_annotations::{Mark, Subject, Tone};
use cfgscope_diagram::Item;
use cfgscope_ir::Edge;
use cfgscope_practice::{Brush, Exercise, Move, Remark, RemarkKind, Stage, Status, Topic};

use super::Turn;
use crate::state::Choices;
use crate::view::BoardView;

pub(crate) struct Attempt {
    pub exercise: Exercise,
    pub status: Status,
    pub brush: Option<Brush>,
    pub choices: Choices,
    pub remark: Option<Remark>,
    /// What the remark is on.
    pub picked: Option<Subject>,
    pub view: BoardView,
}

impl Attempt {
    pub(super) fn new(topic: Topic, exercise: Exercise) -> Self {
        let board = exercise.board();
        let input = (topic == Topic::Funclets).then(|| board.function.clone());
        let mut attempt = Self {
            status: exercise.status(),
            brush: input.as_ref().and_then(|it| it.entry()).map(Brush::Funclet),
            choices: Choices::default(),
            remark: None,
            picked: None,
            view: BoardView {
                funclets: input.as_ref().map(BoardView::key_to).unwrap_or_default(),
                history: input.map(|input| [input.clone(), input]),
                board,
                marks: Vec::new(),
                is_about_phis: false,
                position: 0,
            },
            exercise,
        };
        attempt.refresh();
        attempt
    }

    pub(crate) fn stage(&self) -> Option<Stage> {
        self.status.task().map(|task| task.stage)
    }

    /// What to have in sight, the main thing first.
    pub(super) fn sights(&self) -> Vec<Item> {
        let evidence = self.remark.iter().flat_map(|remark| remark.evidence.iter().copied());
        let told = self.picked.into_iter().chain(evidence).map(Item::from);
        // These are few, and may be anywhere in a large function.
        let is_new = self.status.task().is_some_and(|it| it.stage == Stage::Prune && it.done == 0);
        let is_right = self.remark.as_ref().is_some_and(is_made);
        let offered = self.choices.items().iter().copied().filter(|_| is_new && is_right);
        offered.chain(told).collect()
    }

    pub(super) fn take_turn(&mut self, turn: Turn) {
        match turn {
            Turn::Take(brush) => return self.brush = Some(brush),
            Turn::StepBrush { stride } => return self.step_brush(stride),
            Turn::Point { stride } => return self.choices.move_pointer(stride),
            Turn::GoOn if matches!(self.status, Status::Paused(_)) => {
                self.exercise.go_on();
                (self.remark, self.picked) = (None, None);
            }
            _ if self.stage().is_none() => return,
            Turn::GoOn => return,
            Turn::Pick(clicked) => {
                let Some(subject) = self.meant_by(&clicked) else { return };
                let played = Move { subject, brush: self.brush };
                let remark = self.exercise.play(played);
                self.note(played, remark);
            }
            Turn::Hint => (self.remark, self.picked) = (self.exercise.hint(), None),
            Turn::Show => self.show(),
            Turn::ShowStage => {
                while self.exercise.status().task().map(|task| task.stage) == self.stage() {
                    self.show();
                }
            }
        }
        self.refresh();
    }

    fn show(&mut self) {
        self.exercise.show().into_iter().for_each(|(played, remark)| self.note(played, remark));
    }

    fn note(&mut self, played: Move, remark: Remark) {
        if is_made(&remark) {
            self.brush = self.exercise.brush_after(played);
            if let Some([_, before]) = &mut self.view.history {
                *before = self.view.board.function.clone();
            }
        }
        self.picked = (remark.kind != RemarkKind::Idle).then_some(played.subject);
        self.remark = Some(remark);
    }

    /// Anything that is not on offer is played too, to be told what is.
    fn meant_by(&self, clicked: &[Item]) -> Option<Subject> {
        let outermost = match (clicked.last()?.subject()?, self.stage()) {
            (Subject::Block(from), Some(Stage::Retarget)) => Edge { from, slot: 0 }.into(),
            (subject, _) => subject,
        };
        self.choices.meant_by(clicked).and_then(Item::subject).or(Some(outermost))
    }

    fn brushes(&self) -> &[Brush] {
        self.status.task().map_or(&[], |task| &task.brushes)
    }

    fn step_brush(&mut self, stride: isize) {
        let brushes = self.brushes();
        if let Some(at) = brushes.iter().position(|it| Some(*it) == self.brush) {
            let next = (at.cast_signed() + stride).rem_euclid(brushes.len().cast_signed());
            self.brush = Some(brushes[next.cast_unsigned()]);
        }
    }

    fn refresh(&mut self) {
        self.status = self.exercise.status();
        let held = self.brush.filter(|brush| self.brushes().contains(brush));
        self.brush = held.or(self.brushes().first().copied());
        let offered = self.status.task().map_or(&[][..], |task| &task.choices);
        self.choices.offer(&Vec::from_iter(offered.iter().copied().map(Item::from)));

        let is_wrong = self.remark.as_ref().is_some_and(|it| it.kind == RemarkKind::Wrong);
        let tone = if is_wrong { Tone::Warning } else { Tone::Focus };
        // A line that is marked is never left out.
        let entries = offered.iter().filter(|it| matches!(it, Subject::PhiEntry { .. }));
        let evidence = self.remark.iter().flat_map(|remark| &remark.evidence).chain(entries);
        let marks = evidence.map(|it| Mark::new(*it, Tone::Evidence));
        self.view.marks = marks.chain(self.picked.map(|it| Mark::new(it, tone))).collect();
        self.view.is_about_phis |= self.stage() == Some(Stage::Prune);
        self.view.board = self.exercise.board();
        self.view.position += 1;
    }
}

fn is_made(remark: &Remark) -> bool {
    matches!(remark.kind, RemarkKind::Right | RemarkKind::Shown)
}
