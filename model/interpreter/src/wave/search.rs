//! Runs two versions as waves on one input after another, for as long as that shows something new.

use std::cell::OnceCell;

use cfgscope_compare::{Comparison, Strictness};
use cfgscope_ir::Edge;
use cfgscope_trace::Progress;
use rustc_hash::FxHashSet;

use super::judge::{Excuse, Judge, Judgement, Parting};
use super::lockstep::{self, Launch};
use super::record::{Attendance, WaveRun};
use super::watch::{Accesses, Race, RaceKind, Taint, Treatment};
use super::wording::{self, Reporter};
use super::{DEFAULT_THREADS, Group, Kernel, Watch};
use crate::leads::Leads;
use crate::program::Program;
use crate::record::Doubt;
use crate::search::sharing;
use crate::world::{Lineage, World};
use crate::{Difference, FUEL, Inputs, Verdict};

/// The instructions that a search may execute for each wave asked of it.
const FUEL_PER_WAVE: usize = 10_000;
/// What the first version gets in most waves, and in a few.
const USUAL_FUEL: usize = FUEL;
const MOST_FUEL: usize = FUEL * DEFAULT_THREADS;
/// It goes on for this many waves after the last that showed something new.
const PATIENCE: usize = 100;

struct Search<'a> {
    programs: [&'a Program<'a>; 2],
    kernel: &'a Kernel,
    comparison: OnceCell<Comparison>,
    leads: Leads,
    /// Each edge that was compared, and whether the whole wave came to the block at its end.
    seen: FxHashSet<(Edge, bool)>,
    spent: usize,
    agreed: usize,
    /// With how hard it is to read.
    plainest: Option<([usize; 3], Difference)>,
    /// What a difference may have come from.
    doubt: Option<(usize, String)>,
    /// Why a wave's agreement says little.
    flaw: Option<(usize, String)>,
    /// Why a wave gave nothing to compare.
    void: Option<String>,
}

/// `None` if no wave could be compared, and there is no convergent call that only a wave can judge.
pub(crate) fn search(
    programs: [&Program<'_>; 2],
    kernel: &Kernel,
    waves: usize,
    progress: &Progress,
) -> Option<Verdict> {
    programs[0].introduce(programs[1]);
    programs[1].introduce(programs[0]);
    let mut search = Search {
        programs,
        kernel,
        comparison: OnceCell::new(),
        leads: Leads::default(),
        seen: FxHashSet::default(),
        spent: 0,
        agreed: 0,
        plainest: None,
        doubt: None,
        flaw: None,
        void: None,
    };
    let (fuel, mut news) = (waves.saturating_mul(FUEL_PER_WAVE).max(4 * MOST_FUEL), 0);
    for wave in 0..waves {
        let patience =
            if search.plainest.is_some() { PATIENCE / 4 } else { PATIENCE.max(waves / 4) };
        if search.spent > fuel || wave - news > patience || progress.is_cancelled() {
            break;
        }
        let seed = wave as u64;
        let lead = (wave >= 16 && wave % 2 == 1).then(|| search.leads.next(seed)).flatten();
        let is_starved = search.agreed == 0 && wave % 4 == 3;
        let fuel = if is_starved || wave % 32 == 31 { MOST_FUEL } else { USUAL_FUEL };
        if search.attempt(&lead.unwrap_or(Lineage { seed, turns: Vec::new() }), fuel) {
            news = wave;
        }
        progress.advance();
    }
    Some(match search {
        Search { plainest: Some((_, difference)), .. } => Verdict::Differs(difference),
        Search { doubt: Some((_, what)), .. } => {
            Verdict::Unsupported(format!("the runs that differ depend on {what}"))
        }
        Search { agreed: 0, flaw: Some((_, flaw)), .. } => {
            Verdict::Unsupported(format!("no run differs, but every wave has {flaw}"))
        }
        Search { agreed: 0, .. } if kernel.surveys.iter().all(|it| it.convergent_calls == 0) => {
            return None;
        }
        Search { agreed: 0, void, .. } => {
            Verdict::Unsupported(void.unwrap_or_else(|| "no run was made".to_owned()))
        }
        Search { agreed, .. } => Verdict::NoDifference { runs: agreed },
    })
}

impl Search<'_> {
    /// True if the wave shows something new.
    fn attempt(&mut self, lineage: &Lineage, instructions: usize) -> bool {
        let pools = self.programs.map(|program| &program.main.favorites[..]);
        let mut world = World::for_wave(Inputs::seeded(lineage.seed), &lineage.turns, pools);
        let group = Group::invented(self.kernel, pools, world.rng("group"));
        let instructions = instructions * group.company.threads.len().div_ceil(2 * DEFAULT_THREADS);
        let launch =
            Launch { group, threads: group.company.threads, instructions, keeps_turns: false };
        let mut first = self.run(0, &mut world, launch, None);
        let longer = Launch {
            instructions: if first.stop.is_none() {
                (16 * first.executed + FUEL).min(4 * MOST_FUEL)
            } else {
                first.executed
            },
            ..launch
        };
        let mut second = self.run(1, &mut world, longer, None);

        let race = first.watch.accesses.race();
        let mut is_compared = self.judge([&first, &second], &world, race.is_none());
        let is_plain = |race: Option<Race>| race.is_some_and(|it| it.kind == RaceKind::Plain);
        let earlier = |wave: &mut WaveRun, treatment| {
            Some((std::mem::take(&mut wave.watch.accesses), treatment))
        };
        if race.is_some() && is_compared.is_none() {
            // What the races touch is excused in both.
            let again = self.run(0, &mut world, launch, earlier(&mut first, Treatment::Taint));
            second = self.run(1, &mut world, longer, earlier(&mut second, Treatment::Taint));
            is_compared = self.judge([&again, &second], &world, true);
        } else if !is_plain(race)
            && is_compared == Some(true)
            && is_plain(second.watch.accesses.race())
        {
            // Lockstep hides a race that the second version brings in.
            second = self.run(1, &mut world, longer, earlier(&mut second, Treatment::Reverse));
            self.judge([&first, &second], &world, true);
        }

        let reporter = Reporter { program: self.programs[0], wave: &first, world: &world };
        let race = race.filter(|it| it.kind == RaceKind::Plain);
        let flaw = (first.broken_barrier().map(|it| reporter.broken_barrier(it))).or_else(|| {
            Some(format!("a data race in the first version: {}", reporter.race(race?)))
        });
        let is_compared = is_compared == Some(true);
        match flaw.filter(|_| is_compared) {
            Some(flaw) => keep_plainer(&mut self.flaw, &first, || flaw),
            None => self.agreed += usize::from(is_compared),
        }
        self.learn(&first, is_compared, lineage)
    }

    fn run(
        &mut self,
        side: usize,
        world: &mut World<'_>,
        launch: Launch,
        earlier: Option<(Accesses, Treatment)>,
    ) -> WaveRun {
        let mut harmless = Vec::from_iter((side == 1).then_some(Doubt::Choice));
        if self.kernel.folds_nothing {
            harmless.extend([Doubt::UnlessUnchanged, Doubt::UnlessShared]);
        }
        world.is_replay = side == 1;
        let wave = lockstep::run(self.programs[side], world, launch, Watch::new(harmless, earlier));
        self.spent += wave.runs.first().map_or(0, |run| run.cost());
        wave
    }

    /// Whether they agree. `None` if they do not, and that may be for races which are not yet traced.
    fn judge(&mut self, waves: [&WaveRun; 2], world: &World<'_>, is_final: bool) -> Option<bool> {
        let (programs, kernel) = (self.programs, self.kernel);
        let is_common = |side: usize, it: &Attendance| {
            let symbol = programs[side].symbol(it.callee.object());
            symbol.is_some_and(|it| kernel.surveys[1 - side].callees.contains(&it.name))
        };
        let sharing = |object| sharing(programs, world, object);
        let reporters =
            [0, 1].map(|side| Reporter { program: programs[side], wave: waves[side], world });
        match (Judge { waves, kernel, is_common: &is_common, sharing: &sharing }).judgement() {
            Judgement::Agree => return Some(true),
            Judgement::Void => {
                self.void.get_or_insert_with(|| why_void(reporters));
            }
            _ if !is_final => return None,
            Judgement::Unsure(Excuse::Taint(_, Taint::Guess(what, Doubt::Quiet))) => {
                self.void.get_or_insert_with(|| {
                    format!("the runs depend on {what}, which is not modelled")
                });
            }
            Judgement::Unsure(excuse) => {
                keep_plainer(&mut self.doubt, waves[0], || wording::excuse(reporters, &excuse));
            }
            Judgement::Part(parting) => self.keep_if_plainest(reporters, &parting),
        }
        Some(false)
    }

    fn keep_if_plainest(&mut self, reporters: [Reporter<'_>; 2], parting: &Parting<'_>) {
        let (wave, thread) = (reporters[0].wave, parting.thread);
        let length = [
            match parting.meeting {
                Some([Some(a), Some(b)]) if a.callee == b.callee => 0,
                Some(_) => 1,
                None => 2,
            },
            wave.group.oddities(),
            reporters.iter().map(|it| it.wave.runs[thread].visits.len()).sum(),
        ];
        if self.plainest.as_ref().is_none_or(|(plainest, _)| length < *plainest) {
            let [before, after] = self.programs.map(|program| &program.main.function);
            let comparison =
                self.comparison.get_or_init(|| Comparison::of(before, after, Strictness::Lenient));
            self.plainest =
                Some((length, wording::difference(reporters, parting, self.kernel, comparison)));
        }
    }

    fn learn(&mut self, wave: &WaveRun, is_compared: bool, lineage: &Lineage) -> bool {
        let (known, compared) = (self.seen.len(), if is_compared { usize::MAX } else { 0 });
        for run in &wave.runs {
            self.leads.learn(&self.programs[0].main.function, run, compared, lineage);
            let sights = run
                .visits
                .iter()
                .filter_map(|it| Some((it.via?, it.company?.threads == wave.threads)));
            self.seen.extend(sights.take(compared));
        }
        self.seen.len() > known
    }
}

/// Keeps the reason that speaks of the least odd group.
fn keep_plainer(
    kept: &mut Option<(usize, String)>,
    wave: &WaveRun,
    reason: impl FnOnce() -> String,
) {
    let oddities = wave.group.oddities();
    if kept.as_ref().is_none_or(|it| oddities < it.0) {
        *kept = Some((oddities, reason()));
    }
}

fn why_void(reporters: [Reporter<'_>; 2]) -> String {
    let stop = |side: usize, which: &str| {
        let (reporter, thread) = (reporters[side], reporters[side].wave.stop.as_ref()?.0);
        Some(format!(
            "{} of the {which} version {}",
            reporter.thread(thread),
            reporter.teller(thread).end()
        ))
    };
    let reason = stop(0, "first").or_else(|| stop(1, "second"));
    let reason = reason.unwrap_or_else(|| "the two versions make different calls".to_owned());
    format!("no wave gives anything to compare; in one, {reason}")
}
