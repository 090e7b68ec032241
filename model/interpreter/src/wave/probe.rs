//! Looks for a wave whose threads do not all come to a barrier.

use std::rc::Rc;

use cfgscope_compare::Vocabulary;
use cfgscope_ir::{Function, Type};

use super::lockstep::{self, Launch};
use super::{Group, Kernel, Watch};
use crate::premises::{Entered, Premises};
use crate::program::Program;
use crate::record::CallMade;
use crate::world::World;
use crate::{FUEL, Inputs};

const WAVES: u64 = 64;

/// Whether such a wave is found, with the same arguments for all threads.
pub fn parts_at_a_barrier(function: &Function) -> bool {
    let kernel = Rc::new(Kernel { is_entry: true, ..Kernel::new([function; 2]) });
    let premises =
        Premises { entered: Entered::All, kernel: Some(kernel.clone()), ..Premises::default() };
    let vocabularies = Vocabulary::pair(function.module(), function.module());
    let program = Program::new(function, vocabularies.each_ref(), None, &premises);
    let pools = [&program.main.favorites[..]; 2];
    (0..WAVES).any(|seed| {
        let mut world = World::for_wave(Inputs::seeded(seed), &[], pools);
        let group = Group::invented(&kernel, pools, world.rng("group"));
        let launch = Launch {
            group,
            threads: group.company.threads,
            instructions: FUEL,
            keeps_turns: false,
        };
        let wave = lockstep::run(&program, &mut world, launch, Watch::default());
        // An opaque call gives each thread a result of its own, which it may not really do.
        wave.broken_barrier().is_some()
            && !wave.runs.iter().any(|run| run.calls().any(gives_own_result))
    })
}

fn gives_own_result(call: &CallMade) -> bool {
    call.company.is_none() && call.result.as_ref().is_ok_and(|(ty, _)| *ty != Type::Void)
}
