//! One step of one side's trace.

use cfgscope_annotations::{Annotations, Subject};
use cfgscope_ir::Function;
use cfgscope_trace::{Narration, Phase, Reason};

use crate::standing::Standing;
use crate::{Side, masks, tables, words};

pub(crate) struct Moment {
    pub beat: Beat,
    pub side: Side,
    pub own: Standing,
    /// That of the graph beside it, if there is one.
    pub other: Option<Standing>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Beat {
    Start,
    Turn,
    End,
}

/// What matters most about a turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Event {
    MissedBarrier,
    Barrier,
    Join,
    Part,
    Run,
}

impl Standing {
    pub(crate) fn event(&self) -> Event {
        match self.barrier() {
            Some(barrier) if self.is_missed(barrier) => Event::MissedBarrier,
            Some(_) => Event::Barrier,
            None if self.joiners().len() > 1 => Event::Join,
            None if self.previous().is_some_and(|step| step.parts()) => Event::Part,
            None => Event::Run,
        }
    }
}

impl Moment {
    /// The side that a turn is about: this one, unless only the other runs a block.
    pub(crate) fn lead(&self) -> &Standing {
        let is_idle = self.beat == Beat::Turn && self.own.current().is_none();
        self.other.as_ref().filter(|_| is_idle).unwrap_or(&self.own)
    }
}

impl Reason for Moment {
    fn phase(&self) -> Phase {
        match self.beat {
            Beat::Start => Phase::INPUT,
            Beat::Turn if self.lead().waiting().is_empty() => Phase("together"),
            Beat::Turn => Phase("apart"),
            Beat::End => Phase("done"),
        }
    }

    fn kind(&self) -> &'static str {
        match (self.beat, self.lead().event()) {
            (Beat::Start, _) => "input",
            (Beat::End, _) => "end-run",
            (_, Event::MissedBarrier) => "miss-barrier",
            (_, Event::Barrier) => "meet-barrier",
            (_, Event::Join) => "join",
            (_, Event::Part) => "part",
            (_, Event::Run) => "enter-block",
        }
    }

    fn narrate(&self, _function: &Function) -> Narration {
        words::narration(self)
    }

    fn subjects(&self) -> Vec<Subject> {
        let block = self.own.current().map(|step| Subject::Block(step.block));
        let edges = self.own.previous().into_iter().flat_map(|step| &step.left);
        block.into_iter().chain(edges.map(|&(edge, _)| edge.into())).collect()
    }

    fn facts(&self, _function: &Function) -> Annotations {
        Annotations {
            marks: masks::marks(self),
            tables: tables::of(self),
            ..Annotations::default()
        }
    }
}
