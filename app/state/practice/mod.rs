//! Doing a pass by hand. It takes the whole window, so no other panel can tell the answers, and
//! whatever is open waits underneath.

mod attempt;
mod canvas;

use std::sync::Arc;

pub(crate) use attempt::Attempt;
pub(crate) use canvas::BoardCanvas;
use cfgscope_annotations::Tone;
use cfgscope_diagram::Item;
use cfgscope_practice::{Brush, Exercise, Level, Puzzle, Refusal, Topic};

use super::{Job, LessonMessage, Message, OpenRequest, PRESENTATION_ZOOM, SessionMessage, State};
use crate::document::{Document, FunctionId};
use crate::view::{Mode, Notice};

/// Puzzles are numbered from 1 to this, which is short enough to pass on.
pub(crate) const LAST_PUZZLE: u32 = 99_999;

pub(crate) struct Practice {
    pub source: Source,
    pub attempt: Attempt,
    pub canvas: BoardCanvas,
}

/// Where the function comes from.
#[derive(Clone)]
pub(crate) enum Source {
    Puzzle(Puzzle),
    Open(Topic, Arc<Document>, FunctionId),
}

/// Makes the function and traces the pass.
pub(super) type Setup = Job<Source, Result<Attempt, Refusal>>;

#[derive(Clone, Debug)]
pub(crate) enum PracticeMessage {
    /// On the function that is shown.
    Begin(Topic),
    /// On a puzzle with any number.
    Generate(Topic, Level),
    Solve(Puzzle),
    /// The next puzzle of this level.
    Another,
    Again,
    /// Leaves for the pass's own steps on this function.
    Watch,
    Leave,
    Turn(Turn),
}

/// What the learner does within an exercise.
#[derive(Clone, Debug)]
pub(crate) enum Turn {
    Take(Brush),
    StepBrush {
        stride: isize,
    },
    Point {
        stride: isize,
    },
    /// What lay under a click, the most specific thing first.
    Pick(Vec<Item>),
    Hint,
    Show,
    /// Shows all the moves that this stage has left.
    ShowStage,
    GoOn,
}

impl Source {
    pub(crate) fn topic(&self) -> Topic {
        match self {
            Self::Puzzle(Puzzle { topic, .. }) | Self::Open(topic, ..) => *topic,
        }
    }

    pub(crate) fn puzzle(&self) -> Option<Puzzle> {
        if let Self::Puzzle(puzzle) = self { Some(*puzzle) } else { None }
    }
}

impl State {
    pub(super) fn update_practice(&mut self, message: PracticeMessage) {
        let current = self.practice.as_ref().map(|practice| practice.source.clone());
        let source = match message {
            PracticeMessage::Begin(topic) => self.shown_function(topic),
            PracticeMessage::Generate(topic, level) => {
                let micros = self.host().now().saturating_sub(self.started).as_micros();
                let number = 1 + (micros % u128::from(LAST_PUZZLE)) as u32;
                Some(Source::Puzzle(Puzzle { topic, level, number }))
            }
            PracticeMessage::Solve(puzzle) => Some(Source::Puzzle(puzzle)),
            PracticeMessage::Another => current
                .and_then(|source| source.puzzle())
                .map(|it| Source::Puzzle(Puzzle { number: it.number % LAST_PUZZLE + 1, ..it })),
            PracticeMessage::Again => current,
            PracticeMessage::Watch => return current.into_iter().for_each(|it| self.watch(it)),
            PracticeMessage::Leave => {
                self.is_presenting &= self.session.is_some();
                return self.leave_practice();
            }
            PracticeMessage::Turn(turn) => {
                return self.practice.iter_mut().for_each(|it| it.take_turn(turn.clone()));
            }
        };
        let Some(source) = source else { return };
        self.practice_setup.start(source.clone(), &self.workers, move |progress| {
            let function = match &source {
                Source::Puzzle(puzzle) => puzzle.function(),
                Source::Open(_, document, id) => document.body(*id)?.function,
            };
            let topic = source.topic();
            Ok(Exercise::new(topic, &function, progress).map(|it| Attempt::new(topic, it)))
        });
    }

    pub(super) fn leave_practice(&mut self) {
        self.practice = None;
        self.practice_setup.abandon();
    }

    pub(super) fn tick_practice(&mut self, seconds: f64) {
        match (self.practice_setup.poll(), self.practice_setup.key().cloned()) {
            (Some(Ok(Ok(attempt))), Some(source)) => {
                let canvas = BoardCanvas::after(self.practice.take().map(|old| old.canvas));
                (self.practice, self.notice) = (Some(Practice { source, attempt, canvas }), None);
            }
            (Some(Ok(Err(refusal))), _) => {
                let text =
                    format!("{refusal} The start page has generated functions to practise on.");
                self.notice = Some(Notice { tone: Tone::Info, text });
            }
            (Some(Err(error)), _) => self.fail(&error),
            _ => {}
        }
        let Some(Practice { attempt, canvas, .. }) = &mut self.practice else { return };
        canvas.magnification = if self.is_presenting { PRESENTATION_ZOOM.into() } else { 1.0 };
        let drawn = canvas.work(attempt, self.theme, &self.workers);
        canvas.animate(seconds, self.settings.reduced_motion);
        drawn.err().into_iter().for_each(|error| self.fail(&error));
    }

    fn shown_function(&self, topic: Topic) -> Option<Source> {
        let shown = &self.session.as_ref()?.drawn.as_ref()?.request.prepared;
        Some(Source::Open(topic, shown.document.clone(), shown.function?))
    }

    fn watch(&mut self, source: Source) {
        match source {
            Source::Puzzle(puzzle) => self.update(Message::Open(OpenRequest::Paste(puzzle.text()))),
            Source::Open(topic, document, id) => {
                self.leave_practice();
                self.update(LessonMessage::End);
                self.update(SessionMessage::ShowFunction(document.function(id).name.clone()));
                self.update(SessionMessage::SetMode(Mode::of_pass(topic.pass())));
            }
        }
    }
}

impl Practice {
    fn take_turn(&mut self, turn: Turn) {
        let is_pointing = matches!(turn, Turn::Point { .. });
        self.attempt.take_turn(turn);
        if let Some(item) = self.attempt.choices.pointed().filter(|_| is_pointing) {
            self.canvas.reveal([item]);
        }
    }
}

impl From<PracticeMessage> for Message {
    fn from(message: PracticeMessage) -> Self {
        Self::Practice(message)
    }
}

impl From<Turn> for Message {
    fn from(turn: Turn) -> Self {
        PracticeMessage::Turn(turn).into()
    }
}
