//! What a step says, in terms of threads. An export shows its first two sentences.

use cfgscope_analysis::is_scaffold;
use cfgscope_analysis::prose::{self, capitalized, count};
use cfgscope_interpreter::{Threads, WaveStep};
use cfgscope_ir::BlockId;
use cfgscope_trace::Narration;

use crate::moment::{Beat, Event, Moment};
use crate::standing::Standing;
use crate::{Side, tables};

pub(crate) fn narration(moment: &Moment) -> Narration {
    let (own, lead) = (&moment.own, moment.lead());
    let (title, sentences) = match (moment.beat, lead.current()) {
        (Beat::Start, _) => ("The wave starts".to_owned(), own.start()),
        (Beat::Turn, Some(step)) if own.current().is_some() => (own.title(step), own.turn(step)),
        (Beat::Turn, Some(step)) => (lead.title(step), own.pause(moment.side, lead, step)),
        _ => ("End of the wave".to_owned(), own.end(moment.other.as_ref())),
    };
    let sentences = Vec::from_iter(sentences.iter().map(|it| capitalized(it)));
    Narration::new(capitalized(&title), prose::brief(&sentences.join(" ")))
}

impl Standing {
    fn name(&self, block: BlockId) -> String {
        self.function().show_block(block)
    }

    fn who(&self, threads: Threads) -> String {
        match threads.len() {
            all @ 2.. if threads == self.wave().threads => format!("all {all} threads"),
            _ => threads.to_string(),
        }
    }

    /// The threads, and a verb that agrees with them.
    fn they(&self, threads: Threads, verb: &str) -> String {
        let ending = match verb {
            _ if threads.len() > 1 => "",
            "go" | "reach" => "es",
            _ => "s",
        };
        format!("{} {verb}{ending}", self.who(threads))
    }

    /// Such as "thread 0 waits at %a; threads 1–7 wait at %b".
    fn places(&self, groups: &[(BlockId, Threads)], verb: &str, preposition: &str) -> String {
        const TOLD: usize = 3;
        let clause = |&(block, threads): &(BlockId, Threads)| {
            format!("{} {preposition} {}", self.they(threads, verb), self.name(block))
        };
        let mut clauses = Vec::from_iter(groups.iter().take(TOLD).map(clause));
        let others = groups.iter().skip(TOLD).fold(Threads::default(), |all, it| all | it.1);
        clauses.extend((!others.is_empty()).then(|| self.they(others, verb) + " elsewhere"));
        clauses.join("; ")
    }

    fn start(&self) -> Vec<String> {
        let (function, wave) = (self.function(), self.wave());
        let arguments = wave.arguments.iter().filter_map(|values| {
            let is_telling =
                function.params().iter().any(|it| it.id == values.id && !it.ty.is_pointer());
            let value = tables::shared(values).filter(|_| is_telling)?;
            Some(format!("{} = {value}", function.show_local(values.id)))
        });
        let with = match Vec::from_iter(arguments) {
            none if none.is_empty() => String::new(),
            arguments => format!(", with {}", prose::list(arguments)),
        };
        vec![
            format!("a wave of {} starts{with}.", count(wave.threads.len(), "thread")),
            "it runs one block at a time, and a mask says which threads take part.".to_owned(),
        ]
    }

    fn title(&self, step: &WaveStep) -> String {
        match (self.event(), self.previous()) {
            (Event::MissedBarrier, _) => "only some threads reach the barrier".to_owned(),
            (Event::Barrier, _) => "the threads meet at a barrier".to_owned(),
            (Event::Join, _) => format!("threads join at {}", self.name(step.block)),
            (Event::Part, Some(branch)) => format!("threads part at {}", self.name(branch.block)),
            _ => format!("{} {}", self.they(step.threads, "run"), self.name(step.block)),
        }
    }

    fn turn(&self, step: &WaveStep) -> Vec<String> {
        let (name, waiting, joiners) = (self.name(step.block), self.waiting(), self.joiners());
        let runs = format!("{} {name}", self.they(step.threads, "run"));
        let mut told = Vec::from_iter(self.departure(Some(step.block)));
        let waited = joiners.iter().filter(|it| it.has_waited).map(|it| it.threads);
        told.push(match (waited.reduce(|a, b| a | b), &waiting[..]) {
            (Some(waited), _) if joiners.len() > 1 => {
                let are = if waited.len() > 1 { "are" } else { "is" };
                format!(
                    "{} waited here and {are} switched on again, so {runs} together.",
                    self.who(waited)
                )
            }
            (_, []) => format!("{runs}."),
            _ => format!("{runs}, while {}.", self.places(&waiting, "wait", "at")),
        });
        if let Some(barrier) = self.barrier() {
            let absent = self.wave().threads - barrier.threads;
            match self.is_missed(barrier) {
                true => told.insert(
                    0,
                    format!(
                        "{} the barrier without {absent}, though it is meant for them all.",
                        self.they(barrier.threads, "reach")
                    ),
                ),
                false => told.push("none is missing at its barrier.".to_owned()),
            }
        }
        told.extend(self.scaffolding(step.block));
        told
    }

    /// Where the threads of the step before have gone, unless all of them just run the next block.
    fn departure(&self, next: Option<BlockId>) -> Option<String> {
        let step = self.previous()?;
        let (from, ways) = (self.name(step.block), self.ways(step));
        match ways[..] {
            [] => Some(format!("{} in {from}.", self.they(step.threads, "end"))),
            [(only, _)] if Some(only) == next => None,
            [(only, _)] => {
                Some(format!("{} on to {}.", self.they(step.threads, "go"), self.name(only)))
            }
            _ => Some(format!(
                "the branch in {from} parts the threads: {}.",
                self.places(&ways, "go", "to")
            )),
        }
    }

    fn scaffolding(&self, id: BlockId) -> Option<String> {
        let block = Some(self.function().block(id)).filter(|it| is_scaffold(it))?;
        let condition = block.terminator().and_then(|it| it.locals().next());
        let memory = condition.filter(|&it| block.phis().any(|phi| phi.id == it)).map(|phi| {
            let phi = self.function().show_local(phi);
            format!(
                " Its branch tests the PHI {phi}, which remembers the way that each thread came."
            )
        });
        Some(format!(
            "{} does none of the program's work: it is a place to wait, and to choose who runs next.{}",
            self.name(id),
            memory.unwrap_or_default()
        ))
    }

    /// While only the other graph runs a block.
    fn pause(&self, side: Side, lead: &Self, step: &WaveStep) -> Vec<String> {
        let name = lead.name(step.block);
        let mut told = vec![match side {
            Side::Input if !self.function().contains(step.block) => {
                format!("the input has no {name}.")
            }
            _ => format!("only the other graph runs {name} at this step."),
        }];
        let waiting = Some(self.waiting()).filter(|it| !it.is_empty());
        told.extend(waiting.map(|it| format!("here, {}.", self.places(&it, "wait", "at"))));
        told
    }

    fn end(&self, other: Option<&Self>) -> Vec<String> {
        let (wave, steps) = (self.wave(), self.past());
        let partings = match steps.iter().filter(|step| step.parts()).count() {
            0 => "never parted".to_owned(),
            1 => "parted once".to_owned(),
            2 => "parted twice".to_owned(),
            times => format!("parted {times} times"),
        };
        let mut told =
            vec![format!("the wave ran {}, and {partings}.", count(steps.len(), "block"))];
        told.extend(wave.stopped.clone());
        let is_missed = |step: &&WaveStep| step.meetings.iter().any(|it| self.is_missed(it));
        told.extend(steps.iter().find(is_missed).map(|step| {
            format!("only some threads met at the barrier in {}.", self.name(step.block))
        }));
        told.extend(other.and_then(|other| self.agreement(other)));
        told.extend(wave.race.clone());
        told
    }

    /// Runs that were cut short are not compared.
    fn agreement(&self, other: &Self) -> Option<String> {
        let (own, other) = (self.wave(), other.wave());
        let pairs = own.fates.iter().zip(&other.fates);
        let unlike = pairs.filter(|(a, b)| (&a.ending, &a.deeds) != (&b.ending, &b.deeds));
        match Threads::from_iter(unlike.map(|(fate, _)| fate.thread)) {
            _ if own.stopped.is_some() || other.stopped.is_some() => None,
            none if none.is_empty() => Some("each thread does the same on both graphs.".to_owned()),
            unlike => Some(format!("the two graphs give different results for {unlike}.")),
        }
    }
}
