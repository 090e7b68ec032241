//! Runs two versions on one input after another, for as long as that shows something new.

use cfgscope_annotations::Tone;
use cfgscope_trace::Progress;

use super::behaviour::{Difference, Verdict};
use super::datum::ObjectId;
use super::inspect::operations;
use super::judge::{Judgement, Parting, judge};
use super::leads::Leads;
use super::machine::{self, Budget};
use super::program::Program;
use super::record::{Doubt, End, Event, Guess, Run};
use super::story::Story;
use super::wave::{Group, Seat};
use super::wording::{self, Teller};
use super::world::{Lineage, Sharing, Stress, World};
use super::{FUEL, Inputs};

/// The instructions that a search may execute for each run asked of it, and more in a large function.
const FUEL_PER_RUN: usize = 1000;
/// The same, for how long it goes on after the last new edge.
const PATIENCE_PER_RUN: usize = 60;
/// It goes on for at least this many runs after a new edge, however long they are.
const LEAST_PATIENCE: usize = 40;
/// The most that the second version gets to show that it ends.
const MAX_FUEL: usize = 1_000_000;

struct Search<'a> {
    programs: [&'a Program<'a>; 2],
    /// Whether both versions use the same operations, so that a guess about one is the same in both.
    is_unchanged: bool,
    /// The instructions in the second version.
    size: usize,
    leads: Leads,
    spent: usize,
    agreed: usize,
    /// The most instructions after which the first version has ended.
    longest: usize,
    /// With how hard it is to read.
    plainest: Option<([usize; 3], Difference)>,
    /// A guess that a difference may have come from.
    doubt: Option<String>,
    /// Why a run gave nothing to compare.
    void: Option<String>,
}

pub(super) fn search(programs: [&Program<'_>; 2], runs: usize, progress: &Progress) -> Verdict {
    let [before, after] = programs.map(|program| &program.main.function);
    programs[0].introduce(programs[1]);
    programs[1].introduce(programs[0]);
    let mut search = Search {
        programs,
        is_unchanged: programs[0].premises.entered.is_empty()
            && operations(before) == operations(after),
        size: after.insts().count(),
        leads: Leads::default(),
        spent: 0,
        agreed: 0,
        longest: 0,
        plainest: None,
        doubt: None,
        void: None,
    };
    let fuel = runs.saturating_mul(FUEL_PER_RUN + search.size.min(FUEL) / 4).max(2 * FUEL);
    let patience = runs.saturating_mul(PATIENCE_PER_RUN);
    // The run that last took a new edge, and what had been spent by then.
    let mut news = (0, 0);
    for run in 0..runs {
        let is_stale = run - news.0 > LEAST_PATIENCE && search.spent - news.1 > patience;
        if search.spent > fuel || is_stale || progress.is_cancelled() {
            break;
        }
        let seed = run as u64;
        let lead = (run >= 16 && run % 3 != 0).then(|| search.leads.next(seed)).flatten();
        let fuel = search.fuel_for(run);
        if search.attempt(&lead.unwrap_or(Lineage { seed, turns: Vec::new() }), fuel, true) {
            news = (run, search.spent);
        }
        progress.advance();
    }
    match search {
        Search { plainest: Some((_, difference)), .. } => Verdict::Differs(difference),
        Search { doubt: Some(what), .. } => Verdict::Unsupported(format!(
            "the runs that differ depend on {what}, which is not modelled"
        )),
        Search { agreed: 0, void, .. } => {
            Verdict::Unsupported(void.unwrap_or_else(|| "no run was made".to_owned()))
        }
        Search { agreed, .. } => Verdict::NoDifference { runs: agreed },
    }
}

pub(super) fn sharing(programs: [&Program<'_>; 2], world: &World<'_>, object: ObjectId) -> Sharing {
    let invented = world.objects.get(&object).map(|it| it.traits.sharing);
    let symbol = || programs.iter().find_map(|program| program.symbol(object));
    invented.or_else(|| Some(symbol()?.object.traits.sharing)).unwrap_or(Sharing::Shared)
}

impl Search<'_> {
    /// Most runs that end do so soon, so only some get all the fuel, unless few have been compared.
    fn fuel_for(&self, run: usize) -> usize {
        match (2 * self.agreed < run, self.longest) {
            _ if run.is_multiple_of(32) => FUEL,
            (true, 0) if run.is_multiple_of(4) => FUEL,
            (true, longest) => (2 * longest).clamp(FUEL / 16, FUEL),
            (false, _) => FUEL / 16,
        }
    }

    /// True if the run takes a new edge.
    fn attempt(&mut self, lineage: &Lineage, fuel: usize, may_poison: bool) -> bool {
        let programs = self.programs;
        let pools = programs.map(|program| &program.main.favorites[..]);
        let mut world = World::new(Inputs::seeded(lineage.seed), &lineage.turns, pools);
        world.stress = self.stress(&world);
        world.stress.poisons &= may_poison;
        let seat = programs[0].premises.kernel.as_ref().filter(|it| it.has_threads).map(|kernel| {
            Group::invented(kernel, pools, world.rng("group")).any_seat(world.rng("seat"))
        });
        let first = machine::run(programs[0], &mut world, Budget::of(fuel), seat);
        // Structurized code may pass through every block on each turn of a loop.
        let enough = (first.executed + 1).saturating_mul(self.size + 16) + FUEL;
        let has_ended =
            !matches!(first.end, End::Undefined(_) | End::OutOfFuel | End::Unsupported(_));
        self.longest = self.longest.max(if has_ended { first.executed } else { 0 });
        let calls = first.calls().count();
        let instructions = match (has_ended, calls) {
            (true, _) => enough.min(MAX_FUEL),
            (false, 0) => 0,
            (false, _) => 4 * first.executed + self.size,
        };
        world.is_replay = true;
        let second = machine::run(programs[1], &mut world, Budget { instructions, calls }, seat);
        self.spent += first.cost() + second.cost();

        let sharing = |object| sharing(programs, &world, object);
        let is_hang = instructions == enough && programs[1].premises.entered.is_empty();
        let tellers = [(0, &first), (1, &second)].map(|(side, run)| Teller {
            program: programs[side],
            run,
            world: &world,
        });
        let compared = match judge([&first, &second], is_hang, &sharing) {
            Judgement::Agree(last) => {
                self.agreed += 1;
                last.map_or(usize::MAX, |call| call.at.visit + 1)
            }
            Judgement::Void if world.stress.poisons => return self.attempt(lineage, fuel, false),
            Judgement::Void => {
                self.void.get_or_insert_with(|| {
                    let (which, teller) =
                        if has_ended { ("second", tellers[1]) } else { ("first", tellers[0]) };
                    match has_ended && second.end == first.end {
                        true => "a callee is given other memory in place of a local".to_owned(),
                        false => format!(
                            "no run gives anything to compare; in one, the {which} version {}",
                            teller.end()
                        ),
                    }
                });
                0
            }
            Judgement::Part(parting) => {
                self.weigh(tellers, &parting, seat);
                tellers[0].moment(parting.events[0]).visit + 1
            }
        };
        self.leads.learn(&programs[0].main.function, &first, compared, lineage)
    }

    fn stress(&self, world: &World<'_>) -> Stress {
        let is_plain = self.programs.iter().all(|program| !program.main.has_scopes);
        let mut rng = world.rng("stress");
        Stress {
            aliases: rng.u8(..5) == 0 && is_plain,
            overwrites: rng.u8(..5) == 0
                && is_plain
                && self.programs.iter().all(|it| it.main.may_write),
            poisons: rng.u8(..10) == 0,
        }
    }

    /// Keeps a difference, unless it may have come from a guess.
    fn weigh(&mut self, tellers: [Teller<'_>; 2], parting: &Parting<'_>, seat: Option<Seat>) {
        let runs = tellers.map(|teller| teller.run);
        let times = |run: &Run, what: &str| {
            let guess = run.guesses.iter().find(|guess| guess.what == what);
            guess.map_or(0, |guess| guess.times(parting.calls))
        };
        let is_doubtful = |side: usize, guess: &Guess| {
            guess.times(parting.calls) > 0
                && match guess.doubt {
                    Doubt::Always | Doubt::Quiet => true,
                    // Whatever the second version picks has to be right.
                    Doubt::Choice => side == 0,
                    Doubt::UnlessUnchanged => !self.is_unchanged,
                    Doubt::UnlessShared => {
                        !self.is_unchanged
                            && times(runs[0], &guess.what) != times(runs[1], &guess.what)
                    }
                }
        };
        let guesses =
            [0, 1].into_iter().flat_map(|side| runs[side].guesses.iter().map(move |it| (side, it)));
        let doubts: Vec<_> =
            guesses.filter(|(side, guess)| is_doubtful(*side, guess)).map(|it| it.1).collect();
        let calls = parting.events.map(|event| event.and_then(Event::as_call));
        let may_vanish = calls[0].is_some_and(|first| {
            let goes_on = !matches!(runs[1].end, End::Undefined(_));
            first.may_vanish && calls[1].map_or(goes_on, |second| second.action != first.action)
        });
        let is_poisoned = runs[0].arguments.iter().any(|it| !it.is_defined());
        match doubts.first() {
            Some(guess) if is_poisoned || doubts.iter().any(|it| it.doubt == Doubt::Quiet) => {
                self.void.get_or_insert_with(|| {
                    format!("the runs depend on {}, which is not modelled", guess.what)
                });
            }
            Some(guess) => self.doubt = self.doubt.take().or_else(|| Some(guess.what.clone())),
            None if may_vanish => {
                self.doubt = Some("whether what a callee writes is read".to_owned())
            }
            None => self.keep_if_plainest(tellers, parting, is_poisoned, seat),
        }
    }

    fn keep_if_plainest(
        &mut self,
        tellers: [Teller<'_>; 2],
        parting: &Parting<'_>,
        is_poisoned: bool,
        seat: Option<Seat>,
    ) {
        let (events, world) = (parting.events, tellers[0].world);
        let moments = [0, 1].map(|side| tellers[side].moment(events[side]));
        let oddities =
            [is_poisoned, world.is_aliased, world.stress.overwrites].map(usize::from).iter().sum();
        let digits = tellers[0]
            .arguments()
            .iter()
            .map(|(_, value)| if value == "nonnull" { 0 } else { value.len() })
            .sum();
        let length = [oddities, moments[0].visit + moments[1].visit, digits];
        if self.plainest.as_ref().is_some_and(|(plainest, _)| *plainest <= length) {
            return;
        }
        let message = wording::parting(tellers, parting);
        let stories = [0, 1].map(|side| {
            let is_last =
                |event: &Event| events[side].is_some_and(|last| std::ptr::eq(last, event));
            let last = tellers[side].run.events.iter().position(is_last);
            let count = last.map_or(usize::MAX, |last| last + 1);
            Story::new(tellers[side], moments[side], count, message.clone(), Tone::Error)
        });
        self.plainest = Some((length, Difference::new(message, stories, seat)));
    }
}
