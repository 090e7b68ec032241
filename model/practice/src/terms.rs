//! What an exercise and its learner say to each other.

use std::fmt;

use cfgscope_analysis::Coloring;
use cfgscope_annotations::{Mark, Subject};
use cfgscope_ir::{BlockId, Function};
use cfgscope_trace::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Color,
    Clone,
    Retarget,
    Prune,
    Order,
    BackEdges,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Asked(Task),
    /// A part is finished, and stays in sight until the learner goes on.
    Paused(String),
    Over(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    pub stage: Stage,
    pub ask: String,
    /// All that can be picked, right or wrong, in an order that tells nothing.
    pub choices: Vec<Subject>,
    /// Empty if a move needs none.
    pub brushes: Vec<Brush>,
    /// How many of the stage's moves have been made, and how many it has.
    pub done: usize,
    pub total: usize,
}

/// The funclet that a move is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brush {
    /// One that starts at the picked block.
    New,
    /// By its head. The entry stands for the function body.
    Funclet(BlockId),
}

/// What it means depends on the stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub subject: Subject,
    pub brush: Option<Brush>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub kind: RemarkKind,
    pub text: String,
    /// What the text points at.
    pub evidence: Vec<Subject>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Right,
    Wrong,
    /// On a move that was made for the learner.
    Shown,
    Hint,
    /// On a move that does nothing, such as one that has been made already.
    Idle,
}

/// The function as the learner has left it. It holds nothing that they have yet to find.
#[derive(Clone)]
pub struct Board {
    pub function: Function,
    /// In a region, the nodes that have a number have its entry's colour.
    pub colors: Coloring,
    pub marks: Vec<Mark>,
    /// The blocks that stand for whole regions, with how many blocks each has.
    pub regions: Vec<(BlockId, usize)>,
    /// Whether to draw the blocks from top to bottom as they are listed. To draw them by their
    /// edges would be to order them.
    pub is_shuffled: bool,
}

/// Why a function makes no exercise. It displays as a sentence or two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    NothingToDo(&'static str),
    TooLarge { count: usize, limit: usize, what: &'static str },
    Halted(Outcome),
}

impl Stage {
    pub fn title(self) -> &'static str {
        match self {
            Self::Color => "Colour",
            Self::Clone => "Clone",
            Self::Retarget => "Retarget",
            Self::Prune => "Prune",
            Self::Order => "Order",
            Self::BackEdges => "Back edges",
        }
    }

    /// What to say to one who picks another kind of thing.
    pub(crate) fn reminder(self) -> &'static str {
        match self {
            Self::Color | Self::Clone => "Pick a block.",
            Self::Retarget => "Pick a catchret, or its edge.",
            Self::Prune => "Pick one entry of a PHI, in a block that was shared or in its copy.",
            Self::Order => "Pick one of the region's nodes. Its exit is not one of them.",
            Self::BackEdges => "Pick an edge.",
        }
    }
}

impl Status {
    pub fn task(&self) -> Option<&Task> {
        if let Self::Asked(task) = self { Some(task) } else { None }
    }
}

impl Task {
    pub(crate) fn offers(&self, played: Move) -> bool {
        self.choices.contains(&played.subject)
            && played.brush.map_or(self.brushes.is_empty(), |it| self.brushes.contains(&it))
    }
}

impl Move {
    pub(crate) fn plain(subject: impl Into<Subject>) -> Self {
        Self { subject: subject.into(), brush: None }
    }

    pub(crate) fn with(subject: impl Into<Subject>, brush: Brush) -> Self {
        Self { subject: subject.into(), brush: Some(brush) }
    }
}

impl Remark {
    pub(crate) fn right(text: String) -> Self {
        Self::new(RemarkKind::Right, &text)
    }

    pub(crate) fn wrong(text: String) -> Self {
        Self::new(RemarkKind::Wrong, &text)
    }

    pub(crate) fn hint(text: String) -> Self {
        Self::new(RemarkKind::Hint, &text)
    }

    pub(crate) fn idle(text: &str) -> Self {
        Self::new(RemarkKind::Idle, text)
    }

    /// The text may start with a phrase such as "the function body".
    fn new(kind: RemarkKind, text: &str) -> Self {
        let mut text = text.to_owned();
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        Self { kind, text, evidence: Vec::new() }
    }

    pub(crate) fn about(mut self, subjects: impl IntoIterator<Item = impl Into<Subject>>) -> Self {
        self.evidence.extend(subjects.into_iter().map(Into::into));
        self
    }
}

impl Board {
    pub(crate) fn of(function: &Function) -> Self {
        let (colors, marks, regions) = Default::default();
        Self { function: function.clone(), colors, marks, regions, is_shuffled: false }
    }
}

impl Refusal {
    pub(crate) fn check(count: usize, limit: usize, what: &'static str) -> Result<(), Self> {
        if count > limit { Err(Self::TooLarge { count, limit, what }) } else { Ok(()) }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NothingToDo(why) => write!(f, "There is nothing to practise here: {why}."),
            Self::TooLarge { count, limit, what } => write!(
                f,
                "This function is too large to do by hand: it has {count} {what}, and the limit is {limit}."
            ),
            Self::Halted(outcome @ Outcome::NotApplicable(_)) => {
                write!(f, "There is nothing to practise here. {outcome}")
            }
            Self::Halted(outcome) => outcome.fmt(f),
        }
    }
}

impl std::error::Error for Refusal {}
