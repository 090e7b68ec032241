//! Looks for a run on which two versions of a function differ.

use std::fmt;
use std::sync::Arc;

use cfgscope_analysis::{DataLayout, Guess};
use cfgscope_compare::{
    self as compare, Comparison, FunctionPair, Strictness, Vocabulary, is_fragment,
};
use cfgscope_ir::{BlockId, Function, ProblemKind, Type};
use cfgscope_trace::{Progress, Trace};

use super::inspect::{self, Callees};
use super::premises::{Entered, Premises, Presumed};
use super::program::Program;
use super::search::search;
use super::story::{self, Story};
use super::wave::{self, Seat};

pub const DEFAULT_RUNS: usize = 1000;

/// Callees are judged on their own, so a search through them gets only one run in this many.
const CALLEES_SHARE: usize = 20;
/// Of the runs of GPU code, one in this many is a wave. The others follow one thread by itself.
const WAVES_SHARE: usize = 4;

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
    /// What each version does where they part, in a sentence or a few.
    pub message: String,
    /// Each argument's name and value, and then those of a GPU's group.
    pub inputs: Vec<(String, String)>,
    /// On a GPU, the thread whose paths and events these are.
    pub thread: Option<u32>,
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
    pub(super) fn new(message: String, mut stories: [Story; 2], seat: Option<Seat>) -> Self {
        let thread = seat.map(|seat| seat.id());
        stories.iter_mut().for_each(|story| story.thread = thread);
        let (paths, events) =
            (stories.each_ref().map(|it| it.path()), stories.each_ref().map(|it| it.events()));
        let mut inputs = stories[0].arguments();
        inputs.extend(seat.iter().flat_map(|seat| seat.group.inputs()));
        Self { message, inputs, thread, paths, events, stories: stories.map(Arc::new) }
    }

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
    verdict(&Vocabulary::pair(before.module(), after.module()), [before, after], runs, progress)
}

/// [`behaviour`] for the bodies of a pair, but quicker over a whole module.
pub fn behaviour_in(
    pair: &FunctionPair,
    before: &Function,
    after: &Function,
    runs: usize,
    progress: &Progress,
) -> Verdict {
    verdict(&pair.vocabularies, [before, after], runs, progress)
}

fn verdict(
    vocabularies: &[Vocabulary; 2],
    functions: [&Function; 2],
    runs: usize,
    progress: &Progress,
) -> Verdict {
    let [old, new] = vocabularies;
    if let Some(reason) = obstacle(functions) {
        return Verdict::Unsupported(reason);
    }
    let attempt =
        |premises: &Premises, runs| attempt(vocabularies, functions, premises, runs, progress);
    let differs = |verdict: &Verdict| matches!(verdict, Verdict::Differs(_));
    // Opaque calls cover more of the function itself, so they come first.
    let mut premises = inspect::premises(functions);
    let mut verdict = attempt(&premises, runs);
    let deep = Premises { entered: Entered::All, keeps_library: false, ..premises.clone() };
    match (inspect::callees(functions, [old, new]), &verdict) {
        (Callees::Same, _) | (Callees::Rewritten, Verdict::Differs(_)) => {}
        (Callees::Exploited, Verdict::Differs(_) | Verdict::Unsupported(_)) => {
            (verdict, premises) = (attempt(&deep, runs), deep);
        }
        _ => {
            if let Some(found) = Some(attempt(&deep, runs.div_ceil(CALLEES_SHARE))).filter(differs)
            {
                (verdict, premises) = (found, deep);
            }
        }
    }
    if differs(&verdict) {
        match inspect::specialized(functions, &premises) {
            Ok(None) => {}
            Ok(Some(narrower)) => (verdict, premises) = (attempt(&narrower, runs), narrower),
            Err(reason) => verdict = Verdict::Unsupported(reason),
        }
    }
    if let Some((presumed, missing)) = differs(&verdict).then(|| Presumed::of(functions)).flatten()
    {
        let charitable = Premises { presumed: Some(presumed), ..premises };
        verdict = Some(attempt(&charitable, runs)).filter(differs).unwrap_or_else(|| {
            Verdict::Unsupported(format!(
                "the runs that differ depend on {missing}, which the text leaves out"
            ))
        });
    }
    // Opaque callees and the caller may read what no run does.
    match (verdict, compare::altered_global(vocabularies, functions[1])) {
        (Verdict::NoDifference { .. }, Some(global)) => Verdict::Unsupported(format!(
            "no run differs, but the runs cannot show all that the change to {global} does"
        )),
        (verdict, _) => verdict,
    }
}

/// One search, or for GPU code two.
fn attempt(
    [old, new]: &[Vocabulary; 2],
    [before, after]: [&Function; 2],
    premises: &Premises,
    runs: usize,
    progress: &Progress,
) -> Verdict {
    // A barrier may lie in any callee.
    let deep = Premises { entered: Entered::All, keeps_library: false, ..premises.clone() };
    let programs = |premises| {
        [
            Program::new(before, [old, new], Some(after), premises),
            Program::new(after, [new, old], Some(before), premises),
        ]
    };
    let alone = |runs| search(programs(premises).each_ref(), runs, progress);
    let Some(kernel) = premises.kernel.as_ref().filter(|it| it.has_threads) else {
        return alone(runs);
    };
    let waves = runs.div_ceil(WAVES_SHARE);
    let Some(together) = wave::search(programs(&deep).each_ref(), kernel, waves, progress) else {
        return alone(runs);
    };
    if waves == runs || matches!(together, Verdict::Differs(_)) {
        return together;
    }
    match (together, alone(runs - waves)) {
        (Verdict::NoDifference { runs: a }, Verdict::NoDifference { runs: b }) => {
            Verdict::NoDifference { runs: a + b }
        }
        (_, verdict @ Verdict::Differs(_))
        | (Verdict::NoDifference { .. }, verdict)
        | (verdict, _) => verdict,
    }
}

/// Why the two cannot be run against each other at all.
fn obstacle(functions: [&Function; 2]) -> Option<String> {
    for (function, which) in functions.into_iter().zip(["first", "second"]) {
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
    let [old, new] = functions.map(|function| {
        let stated = functions.map(|it| it.module().data_layout()).into_iter().max();
        let layout = DataLayout::new(function.module(), stated.unwrap_or_default(), Guess::Ample);
        let signature = &function.header().signature;
        let shape =
            |ty: &Type| (*ty == Type::Void, ty.is_pointer(), layout.size(ty), layout.width(ty));
        signature.params.iter().chain([&signature.result]).map(shape).collect::<Vec<_>>()
    });
    (old != new).then(|| "the two versions take or return different types".to_owned())
}
