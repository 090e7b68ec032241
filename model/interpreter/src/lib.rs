//! A bounded interpreter: follows one run of a function, or looks for a run on which two versions
//! of it differ.
//!
//! Whatever the function cannot compute for itself is invented from a seed: arguments, the results
//! of calls, which invokes throw, and memory that it has not written. An opaque callee writes to
//! nothing but the uninitialized locals that it is given. That is one of the things that any
//! callee may do, so a correct transformation has to preserve the run.

mod aggregates;
mod arithmetic;
mod behaviour;
mod calls;
mod code;
mod datum;
mod effects;
mod execute;
mod floats;
mod inputs;
mod inspect;
mod intrinsics;
mod judge;
mod machine;
mod memory;
mod program;
mod record;
mod story;
mod unwind;
mod wording;
mod world;

pub use behaviour::{DEFAULT_RUNS, Difference, Verdict, behaviour, behaviour_in};
use cfgscope_compare::Vocabulary;
use cfgscope_ir::Function;
use cfgscope_trace::Trace;
pub use inputs::Inputs;

/// How many instructions a run may execute.
const FUEL: usize = 20_000;

/// One run, with a step for the inputs and one for each block entered. Calls are opaque.
pub fn follow(function: &Function, inputs: &Inputs) -> Trace {
    let vocabularies = Vocabulary::pair(function.module(), function.module());
    let program = program::Program::new(function, &vocabularies[0], &vocabularies[1]);
    let mut world = world::World::new(inputs.clone(), &[&program]);
    let run = machine::run(&program, &mut world, machine::Budget::of(FUEL));
    story::alone(wording::Teller { program: &program, run: &run, world: &world })
}
