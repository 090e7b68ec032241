//! Doing a pass by hand. An [`Exercise`] asks for moves, and judges each by the pass's own trace.
//! A [`Puzzle`] makes up a function to do it on.

mod funclets;
mod generate;
mod structurize;
mod terms;

use cfgscope_annotations::Subject;
use cfgscope_ir::{Function, Opcode};
use cfgscope_passes::{Options, Pass};
use cfgscope_trace::{Outcome, Progress, Trace};
pub use generate::{Level, Puzzle};
pub use terms::{Board, Brush, Move, Refusal, Remark, RemarkKind, Stage, Status, Task};

/// The most blocks in an exercise, copies included.
pub const MAX_BLOCKS: usize = 300;
/// The most instructions in its function.
pub const MAX_INSTS: usize = 20_000;
/// The most PHI entries that the learner may have to choose among.
pub const MAX_PHI_ENTRIES: usize = 300;

/// A pass that can be done by hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Funclets,
    Structurize,
}

/// One go at a pass on one function.
pub struct Exercise {
    rules: Box<dyn Rules>,
    score: Score,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// The right moves that the learner made.
    pub right: usize,
    pub wrong: usize,
    /// The moves that were made for the learner.
    pub shown: usize,
}

/// What differs from one pass to another.
trait Rules: Send + Sync {
    fn status(&self) -> Status;

    fn board(&self) -> Board;

    /// Every move that is right now, the pass's own first.
    fn right_moves(&self) -> Vec<Move>;

    /// Makes the move if it is right. It is one that the task offers.
    fn play(&mut self, stage: Stage, played: Move) -> Remark;

    /// Where to look for a right move.
    fn hint(&self, stage: Stage, right: Move) -> Remark;

    /// Ends a [`Status::Paused`].
    fn go_on(&mut self) {}
}

impl Topic {
    pub const ALL: [Self; 2] = [Self::Funclets, Self::Structurize];

    pub fn of(pass: Pass) -> Option<Self> {
        Self::ALL.into_iter().find(|topic| topic.pass() == pass)
    }

    pub fn pass(self) -> Pass {
        match self {
            Self::Funclets => Pass::Funclets,
            Self::Structurize => Pass::Structurize,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Funclets => "Funclet preparation",
            Self::Structurize => "Structurization",
        }
    }

    /// In order. One that has nothing to do is passed over.
    pub fn stages(self) -> &'static [Stage] {
        match self {
            Self::Funclets => &[Stage::Color, Stage::Clone, Stage::Retarget, Stage::Prune],
            Self::Structurize => &[Stage::Order, Stage::BackEdges],
        }
    }

    fn trace(
        self,
        function: &Function,
        stop_after: Option<&'static str>,
        progress: &Progress,
    ) -> Result<Trace, Refusal> {
        let options = Options { stop_after, ..Options::default() };
        let trace = self.pass().trace(function, &options, progress);
        match trace.outcome() {
            Outcome::Finished => Ok(trace),
            outcome => Err(Refusal::Halted(outcome.clone())),
        }
    }
}

impl Exercise {
    pub fn new(topic: Topic, function: &Function, progress: &Progress) -> Result<Self, Refusal> {
        Refusal::check(function.block_count(), MAX_BLOCKS, "blocks")?;
        Refusal::check(function.insts().count(), MAX_INSTS, "instructions")?;
        let rules: Box<dyn Rules> = match topic {
            Topic::Funclets => Box::new(funclets::Funclets::new(function, progress)?),
            Topic::Structurize => Box::new(structurize::Structurize::new(function, progress)?),
        };
        Ok(Self { rules, score: Score::default() })
    }

    pub fn status(&self) -> Status {
        self.rules.status()
    }

    /// What the learner may see now.
    pub fn board(&self) -> Board {
        self.rules.board()
    }

    pub fn score(&self) -> Score {
        self.score
    }

    /// Every move that would be right now, the pass's own first.
    pub fn right_moves(&self) -> Vec<Move> {
        self.rules.right_moves()
    }

    /// Judges a move. Only a right one changes the board.
    pub fn play(&mut self, played: Move) -> Remark {
        let remark = self.judge(played);
        self.score.right += usize::from(remark.kind == RemarkKind::Right);
        self.score.wrong += usize::from(remark.kind == RemarkKind::Wrong);
        remark
    }

    /// Makes the pass's own next move.
    pub fn show(&mut self) -> Option<(Move, Remark)> {
        let right = *self.right_moves().first()?;
        self.score.shown += 1;
        Some((right, Remark { kind: RemarkKind::Shown, ..self.judge(right) }))
    }

    /// Says where to look, without naming the move.
    pub fn hint(&self) -> Option<Remark> {
        Some(self.rules.hint(self.status().task()?.stage, *self.right_moves().first()?))
    }

    /// Ends a [`Status::Paused`].
    pub fn go_on(&mut self) {
        self.rules.go_on();
    }

    /// The brush to hold after a right move: a colour that was just started, if it can spread.
    pub fn brush_after(&self, played: Move) -> Option<Brush> {
        let (Subject::Block(head), Some(Brush::New)) = (played.subject, played.brush) else {
            return played.brush;
        };
        let pad = self.board().function.block(head).pad().map(|pad| pad.opcode);
        Some(if pad == Some(Opcode::CatchSwitch) { Brush::New } else { Brush::Funclet(head) })
    }

    fn judge(&mut self, played: Move) -> Remark {
        match self.status() {
            Status::Asked(task) if task.offers(played) => self.rules.play(task.stage, played),
            Status::Asked(task) => Remark::idle(task.stage.reminder()),
            Status::Paused(_) | Status::Over(_) => Remark::idle("Nothing is asked now."),
        }
    }
}
