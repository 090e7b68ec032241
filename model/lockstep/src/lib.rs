//! A wave of threads as traces: on a function, on its structurized form, or on both in step.
//!
//! The interpreter runs each graph for itself. This crate lines the two runs up, and puts them into
//! masks, tables and words.

mod masks;
mod moment;
mod pacing;
mod standing;
mod tables;
mod words;

use std::sync::Arc;

use cfgscope_interpreter::{Inputs, Threads, Wave, lively, waves};
use cfgscope_ir::Function;
use cfgscope_trace::{Outcome, Step, Trace};

use self::moment::{Beat, Moment};
use self::pacing::Turn;
use self::standing::Standing;

/// One wave's runs through a function and through a later version of it.
pub struct Lockstep {
    runs: [Arc<Run>; 2],
    turns: Vec<Turn>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Structurized,
}

struct Run {
    function: Function,
    /// Its steps are in the order in which they are played.
    wave: Wave,
}

impl Lockstep {
    /// What `inputs` leaves open is chosen so that the threads part.
    pub fn new(input: &Function, structurized: &Function, inputs: &Inputs, threads: usize) -> Self {
        let threads = Threads::first(threads);
        let inputs = lively(input, inputs, threads);
        let mut both = waves(&[(input, threads), (structurized, threads)], &inputs).into_iter();
        let [mut follower, leader] = [input, structurized].map(|function| Run {
            function: function.clone(),
            wave: both.next().expect("each launch has a wave"),
        });
        let turns = pacing::line_up(&mut follower, &leader);
        Self { runs: [follower, leader].map(Arc::new), turns }
    }

    pub fn wave(&self, side: Side) -> &Wave {
        &self.runs[side as usize].wave
    }

    /// A step for the start, one for each block that is run, and one for the end.
    pub fn alone(&self, side: Side) -> Trace {
        let run = &self.runs[side as usize];
        let standings = Standing::through(run, run.wave.steps.iter().map(|_| true));
        trace(standings.into_iter().map(|own| (own, None)).collect(), side)
    }

    /// Two traces of one length, in which a block that both graphs have is run at the same step.
    pub fn side_by_side(&self) -> [Trace; 2] {
        let standings = |side: usize| {
            Standing::through(&self.runs[side], self.turns.iter().map(|turn| turn[side]))
        };
        [Side::Input, Side::Structurized].map(|side| {
            let others = standings(1 - side as usize).into_iter().map(Some);
            trace(standings(side as usize).into_iter().zip(others).collect(), side)
        })
    }
}

/// There are standings for the start and the end at least.
fn trace(standings: Vec<(Standing, Option<Standing>)>, side: Side) -> Trace {
    let last = standings.len() - 1;
    let mut steps = standings.into_iter().enumerate().map(|(index, (own, other))| {
        let beat = match index {
            0 => Beat::Start,
            _ if index == last => Beat::End,
            _ => Beat::Turn,
        };
        let function = own.function().clone();
        Step { reason: Arc::new(Moment { beat, side, own, other }), function, changes_ir: false }
    });
    Trace::new(steps.next().expect("there is a start"), steps, Outcome::Finished)
}
