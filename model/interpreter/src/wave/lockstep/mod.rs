//! Walks a function with several threads, one instruction at a time for all that are together.

mod calls;

use std::collections::BTreeMap;
use std::rc::Rc;

use cfgscope_compare::hash;
use cfgscope_ir::{Block, Edge, Inst, Opcode, Type, Value, ValueId};
use rustc_hash::FxHashMap;

use super::record::{Defined, Site, Turn, WaveRun};
use super::watch::Taint;
use super::{Group, Seat, Threads, Watch};
use crate::code::Code;
use crate::datum::Datum;
use crate::frame::Frame;
use crate::machine::{Budget, Diary, Machine};
use crate::program::Program;
use crate::record::End;
use crate::world::World;

/// How many blocks of a wave are played.
pub(super) const MAX_TURNS: usize = 2000;

#[derive(Clone, Copy)]
pub(super) struct Launch {
    pub group: Group,
    pub threads: Threads,
    /// For all threads together.
    pub instructions: usize,
    pub keeps_turns: bool,
}

struct Lockstep<'a, 'w> {
    machine: Machine<'a, 'w>,
    /// That of the thread that is running is in the machine instead.
    diaries: Vec<Diary>,
    ends: Vec<Option<End>>,
    current: usize,
    meetings: usize,
    keeps_turns: bool,
    wave: WaveRun,
}

/// A thread in one function.
struct Lane<'c> {
    thread: usize,
    frame: Frame<'c>,
    via: Option<Edge>,
    taints: FxHashMap<ValueId, Taint>,
}

/// What a thread takes into a function, or out of it.
struct Parcel<T> {
    thread: usize,
    contents: T,
    taint: Option<Taint>,
}

pub(super) fn run(
    program: &Program<'_>,
    world: &mut World<'_>,
    launch: Launch,
    watch: Watch,
) -> WaveRun {
    let Launch { group, threads, instructions, keeps_turns } = launch;
    let count = threads.limit();
    let mut this = Lockstep {
        machine: Machine::new(program, world, Budget::of(instructions)),
        diaries: std::iter::repeat_with(Diary::default).take(count.max(1)).collect(),
        ends: vec![None; count],
        current: 0,
        meetings: 0,
        keeps_turns,
        wave: WaveRun {
            group,
            threads,
            runs: Vec::new(),
            meetings: vec![Vec::new(); count],
            stop: None,
            steered: None,
            tainted: Vec::new(),
            watch: Watch::default(),
            turns: Vec::new(),
            executed: 0,
        },
    };
    (this.machine.seat, this.machine.watch) = (Some(Seat { group, thread: 0 }), Some(watch));
    let mut arguments = vec![Vec::new(); count];
    let stop = this.start(&mut arguments).err();
    let Lockstep { mut machine, mut diaries, ends, current, mut wave, .. } = this;
    machine.swap_diary(&mut diaries[current]);
    let locals = machine.local_names();
    for (thread, (arguments, end)) in std::iter::zip(arguments, ends).enumerate() {
        let own_stop = stop.clone().filter(|_| thread == current);
        let end =
            own_stop.or(end).unwrap_or_else(|| End::Unsupported("the wave has stopped".into()));
        machine.swap_diary(&mut diaries[thread]);
        wave.runs.push(machine.take_run(arguments, end, Rc::clone(&locals)));
    }
    wave.executed = wave.runs.first().map_or(0, |run| run.executed);
    WaveRun {
        stop: stop.map(|end| (current, end)),
        watch: machine.watch.unwrap_or_default(),
        ..wave
    }
}

impl Lane<'_> {
    fn taint<'o>(&self, values: impl IntoIterator<Item = &'o Value>) -> Option<Taint> {
        let mut locals = values.into_iter().filter_map(|value| value.as_local());
        (!self.taints.is_empty()).then(|| locals.find_map(|id| self.taints.get(&id).cloned()))?
    }

    fn set_taint(&mut self, id: ValueId, taint: Option<Taint>) {
        match taint {
            Some(taint) => self.taints.insert(id, taint),
            None => self.taints.remove(&id),
        };
    }
}

impl Lockstep<'_, '_> {
    fn start(&mut self, arguments: &mut [Vec<Datum>]) -> Result<(), End> {
        let mut entrants = Vec::new();
        for thread in self.wave.threads.iter() {
            self.switch_to(thread);
            arguments[thread] = self.machine.arguments_of_thread(thread)?;
            entrants.push(Parcel { thread, contents: arguments[thread].clone(), taint: None });
        }
        let program = self.machine.program;
        self.enter(&program.main, entrants, Site::default()).map(drop)
    }

    fn switch_to(&mut self, thread: usize) {
        if thread != self.current {
            self.machine.swap_diary(&mut self.diaries[self.current]);
            self.machine.swap_diary(&mut self.diaries[thread]);
            self.current = thread;
        }
        self.machine.seat = Some(Seat { group: self.wave.group, thread });
        self.watch().thread = thread;
    }

    fn watch(&mut self) -> &mut Watch {
        self.machine.watch.get_or_insert_default()
    }

    /// The turn that is being played, if the threads are in the function itself.
    fn turn(&mut self) -> Option<&mut Turn> {
        self.wave.turns.last_mut().filter(|_| self.machine.depth == 0)
    }

    /// Runs a function until no thread is left in it. Gives the results of those that return.
    fn enter(
        &mut self,
        code: &Code,
        entrants: Vec<Parcel<Vec<Datum>>>,
        caller: Site,
    ) -> Result<Vec<Parcel<Datum>>, End> {
        let (function, order) = (&code.function, code.order());
        let mut lanes = Vec::new();
        for Parcel { thread, contents, taint } in entrants {
            let taints = function.params().iter().filter_map(|it| Some((it.id, taint.clone()?)));
            lanes.push(Lane {
                thread,
                frame: Frame::new(code, contents)?,
                via: None,
                taints: taints.collect(),
            });
        }
        let (mut waiting, mut results) = (BTreeMap::from([(0, lanes)]), Vec::new());
        while let Some((_, mut lanes)) = waiting.pop_first() {
            lanes.sort_unstable_by_key(|lane| lane.thread);
            let Some(block) = lanes.first().map(|lane| function.block(lane.frame.block)) else {
                continue;
            };
            if self.keeps_turns && self.machine.depth == 0 {
                self.begin_turn(&lanes, waiting.values())?;
            }
            let standing = order.standing(block.id);
            let site = Site {
                is_in_cycle: caller.is_in_cycle || standing.is_in_cycle,
                is_in_irreducible_cycle: caller.is_in_irreducible_cycle
                    || standing.is_in_irreducible_cycle,
                ..caller
            };
            self.take_phis(&mut lanes, block)?;
            let terminator = self.run_block(&mut lanes, block, site)?;
            let mut leaving = Vec::new();
            for mut lane in lanes {
                let (slot, taint) =
                    self.act(&mut lane, terminator, |it, frame| it.terminate(frame, terminator));
                match slot {
                    Ok(slot) => {
                        self.steer(taint);
                        lane.via = Some(lane.frame.leave(slot)?);
                        leaving.push(lane);
                    }
                    Err(End::Returned(contents)) if self.machine.depth > 0 => {
                        results.push(Parcel { thread: lane.thread, contents, taint });
                    }
                    Err(end) => self.end_thread(end, taint)?,
                }
            }
            if let Some(turn) = self.turn() {
                turn.left = by_edge(&leaving);
            }
            for lane in leaving {
                waiting.entry(order.standing(lane.frame.block).position).or_default().push(lane);
            }
        }
        Ok(results)
    }

    fn begin_turn<'l>(
        &mut self,
        lanes: &[Lane<'_>],
        others: impl Iterator<Item = &'l Vec<Lane<'l>>>,
    ) -> Result<(), End> {
        if self.wave.turns.len() == MAX_TURNS {
            return Err(End::OutOfFuel);
        }
        self.wave.turns.push(Turn {
            block: lanes[0].frame.block,
            threads: threads_of(lanes),
            arrived: by_edge(lanes),
            left: Vec::new(),
            waiting: others.map(|lanes| (lanes[0].frame.block, threads_of(lanes))).collect(),
            values: Vec::new(),
            meetings: Vec::new(),
        });
        Ok(())
    }

    fn take_phis(&mut self, lanes: &mut [Lane<'_>], block: &Block) -> Result<(), End> {
        let company = self.wave.group.company_of(threads_of(lanes));
        for lane in lanes.iter_mut() {
            self.switch_to(lane.thread);
            self.watch().taint = None;
            self.machine.take_phis(&mut lane.frame, block, lane.via, Some(company))?;
            let guessed = self.watch().taint.take();
            let taint = |phi: &Inst| {
                let is_float = matches!(phi.ty.scalar(), Type::Float(_));
                let incoming = lane.via.and_then(|edge| phi.incoming_from(edge.from));
                lane.taint(incoming).or_else(|| guessed.clone().filter(|_| is_float))
            };
            let taints: Vec<_> = block.phis().map(|phi| (phi.id, taint(phi))).collect();
            taints.into_iter().for_each(|(id, taint)| lane.set_taint(id, taint));
        }
        block.phis().for_each(|phi| self.keep_values(lanes, phi));
        Ok(())
    }

    /// Runs up to the terminator, and gives that. Threads that end on the way are taken out.
    fn run_block<'b>(
        &mut self,
        lanes: &mut Vec<Lane<'_>>,
        block: &'b Block,
        site: Site,
    ) -> Result<&'b Inst, End> {
        self.machine.scan(block.insts.len())?;
        for inst in block.insts.iter().filter(|inst| !inst.is_phi() && !inst.is_debug()) {
            if inst.opcode.is_terminator() {
                return Ok(inst);
            } else if inst.opcode == Opcode::Call {
                self.call(lanes, inst, Site { key: hash((site.key, inst.id)), ..site })?;
            } else {
                for lane in lanes.iter_mut() {
                    let (result, taint) = self.act(lane, inst, |it, frame| it.execute(frame, inst));
                    self.define(lane, inst, result, taint)?;
                }
            }
            lanes.retain(|lane| self.ends[lane.thread].is_none());
            self.keep_values(lanes, inst);
        }
        Err(End::Unsupported("a block has no terminator".into()))
    }

    fn keep_values(&mut self, lanes: &[Lane<'_>], inst: &Inst) {
        if let Some(turn) = self.turn().filter(|_| inst.ty != Type::Void) {
            let each =
                lanes.iter().filter_map(|it| Some((it.thread, it.frame.get(inst.id)?.clone())));
            turn.values.push(Defined { id: inst.id, ty: inst.ty.clone(), each: each.collect() });
        }
    }

    /// Has one thread do its part of an instruction. Also gives the taint of all that it used.
    fn act<'c, T>(
        &mut self,
        lane: &mut Lane<'c>,
        inst: &Inst,
        deed: impl FnOnce(&mut Machine<'_, '_>, &mut Frame<'c>) -> Result<T, End>,
    ) -> (Result<T, End>, Option<Taint>) {
        self.switch_to(lane.thread);
        let is_atomic = lane.frame.code.facts(inst, self.machine.program).ordering.is_some();
        let pointers = inst.operands.iter().filter(|it| it.ty.is_pointer()).map(|it| &it.value);
        let (watch, taint) = (self.watch(), lane.taint(inst.operands.iter().map(|it| &it.value)));
        watch.has_tainted_pointer = taint.is_some() && lane.taint(pointers).is_some();
        (watch.taint, watch.is_atomic) = (taint, is_atomic);
        let events = self.machine.events.len();
        let result =
            self.machine.begin(inst).and_then(|()| deed(&mut self.machine, &mut lane.frame));
        let taint = self.watch().taint.take();
        let calls = (events..self.machine.events.len())
            .filter(|it| self.machine.events[*it].as_call().is_some());
        self.wave
            .tainted
            .extend(calls.filter_map(|event| Some((lane.thread, Some(event), taint.clone()?))));
        (result, taint)
    }

    fn define(
        &mut self,
        lane: &mut Lane<'_>,
        inst: &Inst,
        result: Result<Datum, End>,
        taint: Option<Taint>,
    ) -> Result<(), End> {
        match result {
            Ok(datum) => self.machine.define(&mut lane.frame, inst, datum),
            Err(end) => return self.end_thread(end, taint),
        }
        lane.set_taint(inst.id, taint);
        Ok(())
    }

    fn steer(&mut self, taint: Option<Taint>) {
        self.wave.steered = self.wave.steered.take().or(taint.map(|it| (self.meetings, it)));
    }

    /// Ends the thread that is running, or fails if that stops the whole wave.
    fn end_thread(&mut self, end: End, taint: Option<Taint>) -> Result<(), End> {
        self.wave.tainted.extend(taint.map(|it| (self.current, None, it)));
        match end {
            End::Undefined(_) | End::OutOfFuel | End::Unsupported(_) => return Err(end),
            _ => self.ends[self.current] = Some(end),
        }
        Ok(())
    }
}

fn threads_of(lanes: &[Lane<'_>]) -> Threads {
    lanes.iter().map(|lane| lane.thread).collect()
}

fn by_edge(lanes: &[Lane<'_>]) -> Vec<(Edge, Threads)> {
    let mut edges = BTreeMap::<_, Threads>::new();
    for (Edge { from, slot }, thread) in lanes.iter().filter_map(|it| Some((it.via?, it.thread))) {
        *edges.entry((from, slot)).or_default() |= Threads::only(thread);
    }
    edges.into_iter().map(|((from, slot), threads)| (Edge { from, slot }, threads)).collect()
}
