//! Looks for a run on which two versions of a function differ.

use std::fmt;
use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_compare::{
    self as compare, Comparison, FunctionPair, Strictness, Vocabulary, is_fragment,
};
use cfgscope_ir::{BlockId, Function, ProblemKind, Type};
use cfgscope_trace::{Progress, Trace};

use super::inspect::{Callees, callees, operations};
use super::judge::{Judgement, Parting, judge};
use super::machine::{self, Budget};
use super::program::Program;
use super::record::{End, Event, Run};
use super::story::{self, Story};
use super::wording::{self, Teller};
use super::world::{Sharing, World};
use super::{FUEL, Inputs};

pub const DEFAULT_RUNS: usize = 1000;

/// The instructions that a search may execute for each run asked of it, on average.
const FUEL_PER_RUN: usize = 2000;
/// The most that the second version gets to show that it ends.
const MAX_FUEL: usize = 1_000_000;
/// A run whose instructions have more operands than this, on average, is charged for those.
const OPERANDS_PER_FUEL: usize = 64;

/// Testing cannot show that two functions are equivalent, so no verdict says so.
#[derive(Clone, Debug)]
pub enum Verdict {
    Differs(Difference),
    /// Counts only the runs that gave something to compare.
    NoDifference {
        runs: usize,
    },
    Unsupported(String),
}

/// The shortest run found on which two versions differ. In each pair, the first version comes first.
#[derive(Clone, Debug)]
pub struct Difference {
    /// What each version does where they part, in one sentence.
    pub message: String,
    /// Each argument's name and value.
    pub inputs: Vec<(String, String)>,
    /// The blocks that each version enters.
    pub paths: [Vec<BlockId>; 2],
    /// The calls and stores of each version, as in `calls @f(1), which throws`.
    pub events: [Vec<String>; 2],
    stories: [Arc<Story>; 2],
}

impl Verdict {
    /// As in reports.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Differs(_) => "differs",
            Self::NoDifference { .. } => "no-difference",
            Self::Unsupported(_) => "unsupported",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Differs(_) => f.write_str("differs"),
            Self::NoDifference { runs } => {
                write!(f, "no difference in {}", cfgscope_analysis::prose::count(*runs, "run"))
            }
            Self::Unsupported(reason) => write!(f, "unsupported: {reason}"),
        }
    }
}

impl Difference {
    /// The run on each of the functions that were compared. One step index drives both traces, and
    /// their last step is where they part.
    pub fn traces(&self, before: &Function, after: &Function) -> [Trace; 2] {
        story::together(
            [before, after],
            &self.stories,
            &Comparison::of(before, after, Strictness::Lenient),
        )
    }
}

/// Runs both versions on up to `runs` seeded inputs. The second may refine the first: where that
/// has undefined behavior, poison or undef, it may do anything.
pub fn behaviour(before: &Function, after: &Function, runs: usize, progress: &Progress) -> Verdict {
    search(&Vocabulary::pair(before.module(), after.module()), [before, after], runs, progress)
}

/// [`behaviour`] for the bodies of a pair, but quicker over a whole module.
pub fn behaviour_in(
    pair: &FunctionPair,
    before: &Function,
    after: &Function,
    runs: usize,
    progress: &Progress,
) -> Verdict {
    search(&pair.vocabularies, [before, after], runs, progress)
}

fn search(
    vocabularies: &[Vocabulary; 2],
    functions: [&Function; 2],
    runs: usize,
    progress: &Progress,
) -> Verdict {
    let [old, new] = vocabularies;
    let mut programs = [Program::new(functions[0], old, new), Program::new(functions[1], new, old)];
    if let Some(reason) = obstacle(&programs) {
        return Verdict::Unsupported(reason);
    }
    let mut search_with = |enters_calls| {
        programs.iter_mut().for_each(|program| program.enters_calls = enters_calls);
        try_seeds([&programs[0], &programs[1]], runs, progress)
    };
    let verdict = match callees(functions, [old, new]) {
        Callees::Same => search_with(false),
        Callees::Exploited => search_with(true),
        // Opaque calls cover more of the function itself, so they come first.
        Callees::Rewritten => match search_with(false) {
            Verdict::Differs(difference) => Verdict::Differs(difference),
            opaque => Some(search_with(true))
                .filter(|it| matches!(it, Verdict::Differs(_)))
                .unwrap_or(opaque),
        },
    };
    // Opaque callees and the caller may read what no run does.
    match (verdict, compare::altered_global(vocabularies, functions[1])) {
        (Verdict::NoDifference { .. }, Some(global)) => Verdict::Unsupported(format!(
            "no run differs, but the runs cannot show all that the change to {global} does"
        )),
        (verdict, _) => verdict,
    }
}

fn try_seeds(programs: [&Program<'_>; 2], runs: usize, progress: &Progress) -> Verdict {
    let [before, after] = programs.map(|program| &program.main.function);
    let mut search = Search {
        programs,
        trusts_guesses: !programs[0].enters_calls && operations(before) == operations(after),
        size: after.insts().count(),
        fuel: runs.saturating_mul(FUEL_PER_RUN).max(2 * FUEL),
        agreed: 0,
        shortest: None,
        doubt: None,
        void: None,
    };
    for seed in 0..runs as u64 {
        if search.fuel == 0 || progress.is_cancelled() {
            break;
        }
        search.attempt(seed);
        progress.advance();
    }
    match search {
        Search { shortest: Some((_, difference)), .. } => Verdict::Differs(difference),
        Search { doubt: Some(what), .. } => Verdict::Unsupported(format!(
            "the runs that differ depend on {what}, which is not modelled"
        )),
        Search { agreed: 0, void, .. } => {
            Verdict::Unsupported(void.unwrap_or_else(|| "no run was made".to_owned()))
        }
        Search { agreed, .. } => Verdict::NoDifference { runs: agreed },
    }
}

struct Search<'a> {
    programs: [&'a Program<'a>; 2],
    /// Whether both versions use the same operations, so that a guess about one is the same in both.
    trusts_guesses: bool,
    /// The instructions in the second version.
    size: usize,
    fuel: usize,
    agreed: usize,
    /// With its length.
    shortest: Option<((usize, usize), Difference)>,
    /// A guess that a difference may have come from.
    doubt: Option<String>,
    /// Why a run gave nothing to compare.
    void: Option<String>,
}

impl Search<'_> {
    fn attempt(&mut self, seed: u64) {
        let mut world = World::new(Inputs::seeded(seed), &self.programs);
        // Most runs that end do so soon, so only some get all the fuel.
        let first = machine::run(
            self.programs[0],
            &mut world,
            Budget::of(if seed.is_multiple_of(8) { FUEL } else { FUEL / 16 }),
        );
        // Structurized code may pass through every block on each turn of a loop.
        let enough = (first.executed + 1).saturating_mul(self.size + 16) + FUEL;
        let has_ended = matches!(first.end, End::Returned(_) | End::Unwound(_) | End::Exited);
        let instructions =
            if has_ended { enough.min(MAX_FUEL) } else { 8 * first.executed + self.size };
        let second = machine::run(
            self.programs[1],
            &mut world,
            Budget { instructions, calls: first.calls().count() },
        );
        let cost = |run: &Run| run.executed.max(run.scanned / OPERANDS_PER_FUEL);
        self.fuel = self.fuel.saturating_sub(cost(&first) + cost(&second));

        let programs = self.programs;
        let sharing = |object| {
            let symbols = programs.iter().filter_map(|program| program.symbol(object));
            let known = symbols.map(|symbol| symbol.object.sharing).next();
            known.or(world.objects.get(&object).map(|it| it.sharing)).unwrap_or(Sharing::Shared)
        };
        let is_hang = instructions == enough && !self.programs[1].enters_calls;
        let tellers = [(0, &first), (1, &second)].map(|(side, run)| Teller {
            program: self.programs[side],
            run,
            world: &world,
        });
        match judge([&first, &second], is_hang, &sharing) {
            Judgement::Agree => self.agreed += 1,
            Judgement::Void if self.void.is_some() => {}
            Judgement::Void => {
                let (which, teller) =
                    if has_ended { ("second", tellers[1]) } else { ("first", tellers[0]) };
                self.void = Some(format!(
                    "no run gives anything to compare; in one, the {which} version {}",
                    teller.end()
                ));
            }
            Judgement::Part(parting, calls) => {
                match self.doubtful_guess([&first, &second], calls) {
                    Some(what) => self.doubt = self.doubt.take().or(Some(what)),
                    None => self.keep_if_shortest(tellers, &parting),
                }
            }
        }
    }

    fn doubtful_guess(&self, [first, second]: [&Run; 2], calls: usize) -> Option<String> {
        // Whatever a freeze in the second version picks has to be right.
        let guesses = first
            .guesses
            .iter()
            .chain(second.guesses.iter().filter(|guess| guess.what != "freeze"));
        let mut guesses = guesses.filter(|guess| guess.calls_made <= calls && !self.trusts_guesses);
        guesses.next().map(|guess| guess.what.clone())
    }

    fn keep_if_shortest(&mut self, tellers: [Teller<'_>; 2], parting: &Parting<'_>) {
        let (Parting::Deeds(events) | Parting::Memory { seen_at: events, .. }) = *parting;
        let moments = [0, 1].map(|side| tellers[side].moment(events[side]));
        let digits = tellers[0].arguments().iter().map(|(_, value)| value.len()).sum();
        let length = (moments[0].visit + moments[1].visit, digits);
        if self.shortest.as_ref().is_some_and(|(shortest, _)| *shortest <= length) {
            return;
        }
        let message = wording::parting(tellers, parting);
        let stories = [0, 1].map(|side| {
            let is_last =
                |event: &Event| events[side].is_some_and(|last| std::ptr::eq(last, event));
            let count = tellers[side]
                .run
                .events
                .iter()
                .position(is_last)
                .map_or(usize::MAX, |last| last + 1);
            Arc::new(Story::new(tellers[side], moments[side], count, message.clone(), Tone::Error))
        });
        let (paths, events) =
            (stories.each_ref().map(|it| it.path()), stories.each_ref().map(|it| it.events()));
        self.shortest = Some((
            length,
            Difference { message, inputs: stories[0].arguments(), paths, events, stories },
        ));
    }
}

/// Why the two cannot be run against each other at all.
fn obstacle(programs: &[Program<'_>; 2]) -> Option<String> {
    for (program, which) in programs.iter().zip(["first", "second"]) {
        let function = &program.main.function;
        let is_error =
            |kind| !matches!(kind, ProblemKind::UnknownInstruction | ProblemKind::Misnumbered);
        if is_fragment(function) {
            return Some(format!("the {which} version is only a fragment of a function"));
        } else if let Some(problem) =
            function.problems().iter().find(|problem| is_error(problem.kind))
        {
            return Some(format!("the {which} version is broken: {}", problem.message));
        }
    }
    let [old, new] = programs.each_ref().map(|program| {
        let signature = &program.main.function.header().signature;
        let shape = |ty: &Type| {
            (*ty == Type::Void, ty.is_pointer(), program.layout.size(ty), program.layout.width(ty))
        };
        signature.params.iter().chain([&signature.result]).map(shape).collect::<Vec<_>>()
    });
    (old != new).then(|| "the two versions take or return different types".to_owned())
}
