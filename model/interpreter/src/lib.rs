//! A bounded interpreter: follows one run of a function or a wave of its threads, or looks for a run
//! on which two versions of it differ.
//!
//! Whatever the function cannot compute for itself is invented from a seed: arguments, the results
//! of calls, which invokes throw, what callees write, and memory that it has not written. All of
//! that stays within what attributes promise, so a correct transformation has to preserve the run.

mod accesses;
mod aggregates;
mod arguments;
mod arithmetic;
mod behaviour;
mod builtins;
mod bytes;
mod calls;
mod code;
mod datum;
mod draw;
mod effects;
mod execute;
mod floats;
mod frame;
mod inputs;
mod inspect;
mod intrinsics;
mod judge;
mod leads;
mod library;
mod machine;
mod memory;
mod offsets;
mod opaque;
mod premises;
mod program;
mod promise;
mod pure;
mod reach;
mod record;
mod search;
mod story;
mod unwind;
mod wave;
mod wording;
mod world;

pub use behaviour::{DEFAULT_RUNS, Difference, Verdict, behaviour, behaviour_in};
use cfgscope_compare::Vocabulary;
use cfgscope_ir::Function;
use cfgscope_trace::Trace;
pub use inputs::Inputs;
pub use wave::{
    DEFAULT_THREADS, Fate, MAX_THREADS, Meeting, Threads, Values, Wave, WaveStep, lively,
    parts_at_a_barrier, waves,
};

/// How many instructions a run may execute.
const FUEL: usize = 20_000;

/// One run, with a step for the inputs and one for each block entered. Calls are opaque.
pub fn follow(function: &Function, inputs: &Inputs) -> Trace {
    let vocabularies = Vocabulary::pair(function.module(), function.module());
    let premises = premises::Premises::default();
    let program =
        program::Program::new(function, [&vocabularies[0], &vocabularies[1]], None, &premises);
    let mut world = world::World::new(inputs.clone(), &[], [&program.main.favorites; 2]);
    let run = machine::run(&program, &mut world, machine::Budget::of(FUEL), None);
    story::alone(wording::Teller { program: &program, run: &run, world: &world })
}
