//! A wave for people to step through.

use std::cmp::Reverse;
use std::rc::Rc;

use cfgscope_analysis::gpu::Scope;
use cfgscope_analysis::prose;
use cfgscope_compare::{Vocabulary, hash};
use cfgscope_ir::{BlockId, Edge, Function, ValueId};
use rustc_hash::FxHashSet;

use super::lockstep::{self, Launch, MAX_TURNS};
use super::record::{Attendance, Defined, Turn, WaveRun};
use super::watch::RaceKind;
use super::wording::Reporter;
use super::{Group, Kernel, Role, Threads, Watch};
use crate::premises::{Entered, Premises};
use crate::program::Program;
use crate::record::End;
use crate::world::World;
use crate::{FUEL, Inputs};

/// How many instructions the threads of a wave may execute in all.
const MAX_FUEL: usize = 400_000;
/// How many seeds [`lively`] tries, and how long it follows each thread.
const CANDIDATES: u64 = 32;
const CANDIDATE_FUEL: usize = 2500;

#[derive(Clone, Debug)]
pub struct Wave {
    pub threads: Threads,
    pub arguments: Vec<Values>,
    pub steps: Vec<WaveStep>,
    /// One for each thread, in order.
    pub fates: Vec<Fate>,
    /// A sentence on why it did not run to its end.
    pub stopped: Option<String>,
    /// A sentence on its first data race.
    pub race: Option<String>,
}

/// One block, run by some threads together. Callees are run inside the step.
#[derive(Clone, Debug)]
pub struct WaveStep {
    pub block: BlockId,
    pub threads: Threads,
    pub arrived: Vec<(Edge, Threads)>,
    pub left: Vec<(Edge, Threads)>,
    /// The other threads, each before the block that it runs next.
    pub waiting: Vec<(BlockId, Threads)>,
    /// Those that ended before this step.
    pub finished: Threads,
    /// The PHIs and results that it defines, in order.
    pub values: Vec<Values>,
    pub meetings: Vec<Meeting>,
    parts: bool,
}

#[derive(Clone, Debug)]
pub struct Values {
    pub id: ValueId,
    /// Each thread that has one, and its value.
    pub each: Vec<(usize, String)>,
}

/// A convergent call.
#[derive(Clone, Debug)]
pub struct Meeting {
    /// The call, or the one in the function itself that leads to it.
    pub inst: ValueId,
    /// As in `@llvm.amdgcn.s.barrier`.
    pub callee: String,
    pub threads: Threads,
    /// Whether all of a group's threads have to come.
    pub is_barrier: bool,
}

/// What one thread did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fate {
    pub thread: usize,
    /// As in `returns 3`.
    pub ending: String,
    /// Its calls and stores, as in `stores 1 to %y+4`.
    pub deeds: Vec<String>,
}

impl WaveStep {
    /// Whether its threads go on to more than one block.
    pub fn parts(&self) -> bool {
        self.parts
    }
}

/// Runs each function with its threads, all on the same arguments and memory. They have to be
/// versions of one function.
pub fn waves(launches: &[(&Function, Threads)], inputs: &Inputs) -> Vec<Wave> {
    let Some(&(first, _)) = launches.first() else { return Vec::new() };
    let (vocabularies, kernel) =
        (Vocabulary::pair(first.module(), first.module()), Rc::new(Kernel::new([first; 2])));
    let premises = premises(first, &kernel);
    let size = launches.iter().map(|it| it.1.limit()).fold(1, usize::max);
    let group = Group::whole(&kernel, size);
    let model = Program::new(first, [&vocabularies[0], &vocabularies[1]], None, &premises);
    let mut world = World::for_wave(inputs.clone(), &[], [&model.main.favorites; 2]);
    let play = |&(function, threads): &(&Function, Threads)| {
        let own = Vocabulary::pair(function.module(), function.module());
        let program = Program::new(function, [&own[0], &own[1]], None, &premises);
        model.introduce(&program);
        let launch =
            Launch { group, threads, instructions: (FUEL * size).min(MAX_FUEL), keeps_turns: true };
        let wave = lockstep::run(&program, &mut world, launch, Watch::default());
        Reporter { program: &program, wave: &wave, world: &world }.playback()
    };
    launches.iter().map(play).collect()
}

/// The same choices, with the seed among a few that follow from theirs whose wave shows the most:
/// it ends, parts at many branches, gets to many blocks and is short.
pub fn lively(function: &Function, inputs: &Inputs, threads: Threads) -> Inputs {
    let vocabularies = Vocabulary::pair(function.module(), function.module());
    let kernel = Rc::new(Kernel::new([function; 2]));
    let (premises, size) = (premises(function, &kernel), threads.limit().max(1));
    let program = Program::new(function, [&vocabularies[0], &vocabularies[1]], None, &premises);
    let instructions = (CANDIDATE_FUEL * size).min(MAX_FUEL / 8);
    let launch =
        Launch { group: Group::whole(&kernel, size), threads, instructions, keeps_turns: true };
    let dullness = |inputs: &Inputs| {
        let mut world = World::for_wave(inputs.clone(), &[], [&program.main.favorites; 2]);
        let WaveRun { turns, stop, .. } =
            lockstep::run(&program, &mut world, launch, Watch::default());
        let sights =
            turns.iter().flat_map(|it| [(it.block, false), (it.block, parts(function, it))]);
        (
            stop.is_some(),
            Reverse(FxHashSet::from_iter(sights).len().saturating_sub(turns.len() / 32)),
            turns.len(),
        )
    };
    let candidates =
        (0..CANDIDATES).map(|it| Inputs { seed: hash((inputs.seed, it)), ..inputs.clone() });
    candidates.min_by_key(dullness).unwrap_or_else(|| inputs.clone())
}

/// A barrier may lie in a callee. Code that is not for a GPU keeps its calls opaque.
fn premises(function: &Function, kernel: &Rc<Kernel>) -> Premises {
    let is_for_gpu = kernel.has_threads || cfgscope_analysis::gpu::Target::of(function).is_some();
    let entered = if is_for_gpu { Entered::All } else { Entered::default() };
    Premises {
        entered,
        kernel: Some(kernel.clone()),
        varies_arguments: true,
        ..Premises::default()
    }
}

fn parts(function: &Function, turn: &Turn) -> bool {
    turn.left.windows(2).any(|pair| function.target(pair[0].0) != function.target(pair[1].0))
}

impl Reporter<'_> {
    fn playback(&self) -> Wave {
        let WaveRun { threads, runs, turns, stop, watch, .. } = self.wave;
        let params = self.program.main.function.params().iter().enumerate();
        let argument = |(index, param): (usize, &cfgscope_ir::Param)| {
            let value = |thread| {
                Some((
                    thread,
                    self.teller(thread).argument(param, runs[thread].arguments.get(index)?),
                ))
            };
            Values { id: param.id, each: threads.iter().filter_map(value).collect() }
        };
        let fate = |thread: usize| {
            let teller = self.teller(thread);
            Fate {
                thread,
                ending: teller.end(),
                deeds: teller.run.events.iter().map(|it| teller.deed(it)).collect(),
            }
        };
        let stopped = stop.as_ref().map(|(thread, end)| match end {
            End::OutOfFuel if turns.len() == MAX_TURNS => {
                format!("The wave is still running after {MAX_TURNS} blocks.")
            }
            End::OutOfFuel => format!(
                "The wave is still running after {}.",
                prose::count(self.wave.executed, "instruction")
            ),
            End::Undefined(deed) => {
                format!("Thread {thread} {deed}, which is undefined behaviour.")
            }
            _ => format!("Thread {thread} {}.", self.teller(*thread).end()),
        });
        let race = watch.accesses.race().filter(|race| race.kind == RaceKind::Plain);
        Wave {
            threads: *threads,
            arguments: params.map(argument).collect(),
            steps: turns.iter().map(|turn| self.step(turn)).collect(),
            fates: threads.iter().map(fate).collect(),
            stopped,
            race: race.map(|race| format!("There is a data race: {}.", self.race(race))),
        }
    }

    fn step(&self, turn: &Turn) -> WaveStep {
        let values = |Defined { id, ty, each }: &Defined| Values {
            id: *id,
            each: each
                .iter()
                .map(|(thread, datum)| (*thread, self.teller(*thread).value(ty, datum)))
                .collect(),
        };
        let meeting = |it: &Attendance| {
            let (callee, is_barrier) = (self.callee(it), it.role == Role::Barrier(Scope::Group));
            Some(Meeting {
                inst: self.wave.event(it).at.inst?,
                callee,
                threads: it.threads,
                is_barrier,
            })
        };
        WaveStep {
            block: turn.block,
            threads: turn.threads,
            arrived: turn.arrived.clone(),
            left: turn.left.clone(),
            waiting: turn.waiting.clone(),
            finished: turn
                .waiting
                .iter()
                .fold(self.wave.threads - turn.threads, |rest, it| rest - it.1),
            values: turn.values.iter().map(values).collect(),
            meetings: turn.meetings.iter().filter_map(meeting).collect(),
            parts: parts(&self.program.main.function, turn),
        }
    }
}
