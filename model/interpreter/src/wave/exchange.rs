//! The results of calls that depend on which thread makes them, and with which others.

use cfgscope_analysis::gpu::{self, Builtin, WaveOperation};
use cfgscope_compare::hash;
use cfgscope_ir::Access;

use super::Seat;
use super::role::{Exchange, Role, Shuffle, Steering};
use crate::calls::Call;
use crate::datum::{Datum, mask};
use crate::frame::Frame;
use crate::library::Library;
use crate::machine::Machine;
use crate::record::{Contact, Doubt, End};
use crate::world::Wish;

/// One of the threads that make a call together.
pub(crate) struct Member {
    pub id: u32,
    pub arguments: Vec<Datum>,
}

/// Those of them that are in the hardware wave of the one that is running.
struct Peers<'a> {
    lane: u32,
    own: &'a [Datum],
    all: Vec<(u32, &'a [Datum])>,
}

impl<'a> Peers<'a> {
    fn new(seat: Seat, size: u32, own: &'a [Datum], members: &'a [Member]) -> Self {
        let lane = seat.id() % size;
        let near = members.iter().filter(|it| it.id / size == seat.id() / size);
        let mut all: Vec<_> = near.map(|it| (it.id % size, &it.arguments[..])).collect();
        if all.is_empty() {
            all.push((lane, own));
        }
        Self { lane, own, all }
    }

    fn those(&self, test: impl Fn(&[Datum]) -> bool) -> u128 {
        self.all.iter().filter(|it| test(it.1)).fold(0, |mask, it| mask | 1 << it.0)
    }

    /// The lanes whose last argument is true. `None` if one is undefined.
    fn votes(&self) -> Option<u128> {
        let vote = |arguments: &[Datum]| arguments.last().and_then(Datum::known);
        let is_defined = self.all.iter().all(|it| vote(it.1).is_some());
        is_defined.then(|| self.those(|it| vote(it) != Some(0)))
    }

    /// Which argument of which lane an exchange reads.
    fn source(&self, exchange: Exchange, size: u32) -> Option<(usize, u32)> {
        let number = |index: usize| Some(self.own.get(index)?.known()? as u32);
        match exchange {
            Exchange::ReadLane => Some((0, number(1)? % size)),
            Exchange::Permute => Some((1, number(0)? / 4 % size)),
            Exchange::Shuffle(mode) => {
                let value = self.own.len().checked_sub(3)?;
                let (operand, bounds) = (number(value + 1)? % 32, number(value + 2)?);
                let (lane, segment) = (self.lane, (bounds >> 8) % 32);
                let limit = (lane & segment) | ((bounds % 32) & !segment);
                let source = match mode {
                    Shuffle::Up => lane.checked_sub(operand).filter(|it| *it >= limit),
                    Shuffle::Down => Some(lane + operand),
                    Shuffle::Butterfly => Some(lane ^ operand),
                    Shuffle::Index => Some((lane & segment) | (operand & !segment)),
                };
                Some((
                    value,
                    source.filter(|it| mode == Shuffle::Up || *it <= limit).unwrap_or(lane),
                ))
            }
            _ => Some((0, self.all[0].0)),
        }
    }

    /// A mask holds the lanes that wait: for the other arm, or for the end of the loop.
    fn steer(&self, steering: Steering) -> Datum {
        let bits =
            |arguments: &[Datum], index| arguments.get(index).and_then(Datum::known).unwrap_or(0);
        let is_waiting = bits(self.own, 0) >> self.lane & 1 == 1;
        let (takes, waiting) = match steering {
            Steering::If => (
                self.own.first().cloned().unwrap_or(Datum::Poison),
                self.those(|it| bits(it, 0) == 0),
            ),
            Steering::Else => (is_waiting.into(), self.those(|_| true) & !bits(self.own, 0)),
            Steering::Break => {
                return Datum::int(bits(self.own, 1) | self.those(|it| bits(it, 0) != 0), 64);
            }
            Steering::Loop => return is_waiting.into(),
        };
        Datum::from_iter([takes, Datum::int(waiting, 64)])
    }
}

impl Call<'_> {
    fn text(&self) -> &str {
        self.name.as_ref().map_or("", |name| name.as_str())
    }

    /// Whether a pass may delete it when nothing uses its result.
    pub(super) fn is_optional(&self, role: Role) -> bool {
        // A dump may leave out the declaration that says so.
        let is_known_pure =
            matches!(role, Role::Exchange(_)) && !self.text().starts_with("llvm.nvvm.");
        let is_library = self.effects.library.is_some_and(|it| it != Library::Computation);
        !matches!(role, Role::Barrier(_))
            && (is_known_pure || is_library || self.effects.is_pure() || self.effects.only_fills())
    }
}

impl Machine<'_, '_> {
    /// `None` if the call is not one of those modelled. With no members, the thread is alone.
    pub(crate) fn gpu_call(
        &mut self,
        frame: &Frame<'_>,
        call: &Call<'_>,
        members: &[Member],
    ) -> Result<Option<Datum>, End> {
        let Some(seat) = self.seat.filter(|_| call.body.is_none()) else { return Ok(None) };
        let (role, size) = (frame.code.facts(call.inst, self.program).role, seat.group.wave_size);
        Ok(Some(match role {
            Role::Query(query, axis) => {
                let answer = self.query(seat, (query, axis), call.inst, &call.arguments)?;
                if call.effects.result.own.enforce(answer.clone(), &call.inst.ty).as_ref()
                    != Some(&answer)
                {
                    return Err(End::Unsupported(format!(
                        "the range of @{} rules out this group",
                        call.text()
                    )));
                }
                answer
            }
            Role::Packet(packet) => self.packet(&seat.group, packet),
            Role::CountLanes(from) => {
                let lower = mask(seat.id() % size) >> from;
                let known = |index: usize| call.arguments.get(index).and_then(Datum::known);
                let count = |(bits, start): (u128, u128)| {
                    start.wrapping_add((bits & lower).count_ones().into())
                };
                known(0).zip(known(1)).map_or(Datum::Poison, |it| Datum::int(count(it), 32))
            }
            Role::Marker => Datum::ZERO,
            Role::Steering(steering) => {
                let size = if call.text().ends_with("i32") { 32 } else { 64 };
                Peers::new(seat, size, &call.arguments, members).steer(steering)
            }
            // A thread that is run by itself keeps the others as events.
            Role::Exchange(exchange) if self.watch.is_some() || call.is_optional(role) => {
                let size = if call.text().starts_with("llvm.nvvm.") { 32 } else { size };
                self.exchange(
                    exchange,
                    call,
                    &Peers::new(seat, size, &call.arguments, members),
                    size,
                )?
            }
            _ => return Ok(None),
        }))
    }

    fn exchange(
        &mut self,
        exchange: Exchange,
        call: &Call<'_>,
        peers: &Peers<'_>,
        size: u32,
    ) -> Result<Datum, End> {
        let (layout, everyone) = (&self.program.layout, peers.those(|_| true));
        let width = layout.width(&call.inst.ty);
        let result = match exchange {
            Exchange::Ballot => peers.votes().map(|votes| Datum::int(votes, width)),
            Exchange::ActiveMask => Some(Datum::int(everyone, width)),
            Exchange::Any => peers.votes().map(|votes| (votes != 0).into()),
            Exchange::All => peers.votes().map(|votes| (votes == everyone).into()),
            _ => {
                let Some((index, lane)) = peers.source(exchange, size) else {
                    return Ok(Datum::Poison);
                };
                let values: Vec<_> = peers.all.iter().map(|it| it.1.get(index)).collect();
                match peers.all.iter().position(|it| it.0 == lane) {
                    Some(found) => values[found].cloned(),
                    // A value that is the same in all lanes is so in those that are not run too.
                    None if values.iter().all(|it| *it == values[0]) => values[0].cloned(),
                    None => {
                        if values.iter().flatten().any(|it| !it.is_defined()) {
                            self.guess("an undefined argument", Doubt::Quiet);
                        }
                        let key = hash((lane, values));
                        Some(self.world.answer(layout, key, &call.inst.ty, Wish::default())?)
                    }
                }
            }
        };
        Ok(result.unwrap_or(Datum::Poison))
    }

    /// An opaque call in a wave. The callee leaves shared memory alone, so that nothing depends on
    /// the order in which threads get to it.
    pub(crate) fn call_from_wave(
        &mut self,
        frame: &Frame<'_>,
        call: &Call<'_>,
        members: &[Member],
    ) -> Result<Datum, End> {
        let (effects, role) = (&call.effects, frame.code.facts(call.inst, self.program).role);
        let is_event = !call.is_optional(role);
        let own = self.digest(call, &call.arguments);
        let others: Vec<_> =
            members.iter().map(|it| (it.id, self.digest(call, &it.arguments))).collect();
        let id = self.seat.map(|seat| seat.id());
        let asker = match gpu::builtin(call.inst) {
            Some(
                Builtin::PerThread | Builtin::Wave(WaveOperation::Scan | WaveOperation::Shuffle),
            ) => hash((own, id)),
            Some(Builtin::Wave(WaveOperation::Other)) => own,
            Some(Builtin::Barrier(_) | Builtin::Wave(_)) => 0,
            _ if call.text().starts_with("llvm.")
                || (effects.library.is_some() && effects.is_pure()) =>
            {
                own
            }
            _ => hash((own, id, is_event.then_some(self.calls_made))),
        };
        let key = hash((call.callee, asker, others));
        self.calls_made += usize::from(is_event);
        for (index, argument) in call.arguments.iter().enumerate().filter(|it| it.1.is_local()) {
            if effects.through(index).contains(Access::WRITE) {
                self.fill(argument, hash((key, index)));
                self.watch
                    .iter_mut()
                    .zip(argument.address())
                    .for_each(|(it, at)| it.blur(at.object()));
            }
        }
        let result = if effects.never_returns {
            Err(End::Exited)
        } else {
            self.invent_result(frame, call, key)
        };
        if members.is_empty() && !effects.is_pure() {
            self.record_call(call, &result, Contact::default(), !is_event);
        }
        result
    }

    /// Stands for arguments that two versions have to agree on.
    fn digest(&mut self, call: &Call<'_>, arguments: &[Datum]) -> u64 {
        let typed = call.typed(arguments);
        if arguments.iter().any(|it| !it.is_defined()) {
            self.guess("an undefined argument", Doubt::Quiet);
        } else if arguments.iter().any(Datum::is_local) {
            self.guess("what a callee does with a local", Doubt::UnlessUnchanged);
        }
        hash(Vec::from_iter(typed.iter().map(|it| &it.1).filter(|it| !it.is_local())))
    }
}
