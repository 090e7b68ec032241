//! The group that a wave's threads belong to, and what they learn when they ask about it.

use std::collections::hash_map::Entry;

use cfgscope_analysis::gpu::{Axis, Builtin};
use cfgscope_compare::hash;
use cfgscope_ir::{Inst, Type};
use fastrand::Rng;

use super::role::Packet;
use super::{Company, DEFAULT_THREADS, Kernel, MAX_THREADS, Threads};
use crate::aggregates::Aggregates;
use crate::bytes::Byte;
use crate::code::Favorite;
use crate::datum::{Datum, ObjectId};
use crate::draw::Draw;
use crate::machine::Machine;
use crate::record::End;
use crate::world::{Object, Traits};

#[derive(Clone, Copy)]
pub(crate) struct Group {
    size: [u32; 3],
    id: [u32; 3],
    count: [u32; 3],
    /// The threads that are run, which may be a stretch from the middle of the group.
    pub(super) company: Company,
    pub(super) wave_size: u32,
}

/// The place of the thread that is running.
#[derive(Clone, Copy)]
pub(crate) struct Seat {
    pub group: Group,
    pub thread: usize,
}

impl Group {
    /// The first group, with no more threads than these unless the kernel requires it.
    pub(super) fn whole(kernel: &Kernel, threads: usize) -> Self {
        let count = threads as u32;
        let size = match kernel.dimensions() {
            _ if let Some(size) = kernel.required_size.filter(|it| volume(*it) >= count) => size,
            3 if count.is_multiple_of(8) => [count / 4, 2, 2],
            2 | 3 if count.is_multiple_of(2) && count > 2 => [count / 2, 2, 1],
            _ => [count, 1, 1],
        };
        Self {
            size,
            id: [0; 3],
            count: [1; 3],
            company: Company { threads: Threads::first(threads), first_id: 0 },
            wave_size: kernel.wave_size.max(count.next_power_of_two()),
        }
    }

    /// Half of the time a small group. Otherwise a few threads of a large one, most often those
    /// around a number that the kernel compares against.
    pub(crate) fn invented(kernel: &Kernel, favorites: [&[Favorite]; 2], mut rng: Rng) -> Self {
        // A kernel's arrays may be too small for eight, and its threads may talk across more.
        let wanted = [2, 4, 32, MAX_THREADS].get(rng.below(16)).copied().unwrap_or(DEFAULT_THREADS);
        let mut this = Self { wave_size: kernel.wave_size, ..Self::whole(kernel, wanted) };
        let pool = favorites[rng.below(2)];
        let favorite = match rng.pick(pool) {
            Some(Favorite::Int(number @ 0..1024)) => *number as u32,
            _ => 32 << rng.u32(..3),
        };
        if rng.bool() {
            this.size = match rng.below(kernel.dimensions()) {
                0 => [(favorite + 1).next_power_of_two().max(256), 1, 1],
                1 => [16, 16, 1],
                _ => [8, 8, 4],
            };
        }
        this.size = [0, 1, 2].map(|axis| this.size[axis].min(kernel.largest_size[axis]));
        if volume(this.size) > kernel.most_threads {
            this.size = [kernel.most_threads, 1, 1];
        }
        this.size = kernel.required_size.unwrap_or(this.size);
        let threads = volume(this.size).min(wanted as u32);
        let last_start = volume(this.size) - threads;
        let first_id = match rng.u8(..8) {
            0 | 1 => 0,
            2 => last_start,
            3 => (32 * rng.u32(1..8)).saturating_sub(threads / 2),
            _ => favorite.saturating_sub(threads / 2),
        };
        let first_id = first_id.min(last_start) as usize;
        this.company = Company { threads: Threads::first(threads as usize), first_id };
        if rng.u8(..4) == 0 {
            let wanted =
                [0; 3].map(|_| if rng.u8(..4) == 0 { favorite + 1 } else { rng.u32(1..4) });
            this.count = [0, 1, 2].map(|axis| wanted[axis].min(kernel.most_groups[axis]));
            this.id = this.count.map(|count| if rng.bool() { count - 1 } else { rng.u32(..count) });
        }
        this
    }

    pub(crate) fn any_seat(self, mut rng: Rng) -> Seat {
        Seat { group: self, thread: rng.below(self.company.threads.len()) }
    }

    pub(super) fn company_of(&self, threads: Threads) -> Company {
        Company { threads, ..self.company }
    }

    /// A number such as a kernel takes: a count of turns, or a size that some or all of the
    /// threads lie within.
    pub(crate) fn likely_argument(&self, rng: &mut Rng) -> Option<u128> {
        let threads = self.company.threads.len() as u32;
        let start = self.id[0] * self.size[0] + self.company.first_id as u32;
        let number = match rng.u8(..8) {
            0 | 1 => rng.u32(1..4),
            2 => start + rng.u32(1..=threads),
            3..6 => start + threads + rng.u32(..4),
            _ => return None,
        };
        Some(number.into())
    }

    /// In how many ways it is harder to picture than a first group of eight threads.
    pub(super) fn oddities(&self) -> usize {
        let threads = self.company.threads.len();
        let is_part = volume(self.size) as usize != threads;
        [is_part, self.company.first_id != 0, self.count != [1; 3], threads != DEFAULT_THREADS]
            .map(usize::from)
            .iter()
            .sum()
    }

    /// What a report has to say of it, as names and values.
    pub(crate) fn inputs(&self) -> Vec<(String, String)> {
        let show = |numbers: [u32; 3], plain: u32, separator: &str| {
            let shown = numbers.iter().rposition(|it| *it != plain).map_or(1, |last| last + 1);
            Vec::from_iter(numbers[..shown].iter().map(u32::to_string)).join(separator)
        };
        let mut inputs = vec![("group size".to_owned(), show(self.size, 1, "×"))];
        if self.count != [1; 3] {
            let (id, count) = (show(self.id, 0, "/"), show(self.count, 1, "×"));
            inputs.push(("group".to_owned(), format!("{id} of {count}")));
        }
        inputs
    }

    /// The sizes that AMD's runtime puts in memory: where each lies, its bytes, and its value.
    fn fields(&self, packet: Packet) -> Vec<(u64, u64, u32)> {
        let along = |axis: usize| {
            let (at, size, count) = (axis as u64, self.size[axis], self.count[axis]);
            match packet {
                Packet::Dispatch => vec![(4 + 2 * at, 2, size), (12 + 4 * at, 4, size * count)],
                Packet::ImplicitArguments => {
                    vec![(4 * at, 4, count), (12 + 2 * at, 2, size), (18 + 2 * at, 2, 0)]
                }
            }
        };
        (0..3).flat_map(along).collect()
    }
}

impl Kernel {
    fn dimensions(&self) -> usize {
        self.surveys[0].dimensions.max(1)
    }
}

impl Seat {
    /// Among all the threads of the group.
    pub(crate) fn id(&self) -> u32 {
        (self.group.company.first_id + self.thread) as u32
    }

    fn answer(&self, query: Builtin, axis: usize) -> u32 {
        let Group { size, id, count, wave_size, .. } = self.group;
        let local = || self.id() / size[..axis].iter().product::<u32>() % size[axis];
        match query {
            Builtin::FlatThreadId => self.id(),
            Builtin::LaneId => self.id() % wave_size,
            Builtin::WaveId => self.id() / wave_size,
            Builtin::WaveSize => wave_size,
            Builtin::GroupSize(_) | Builtin::GroupCount(_) | Builtin::GlobalSize(_) if axis > 2 => {
                1
            }
            _ if axis > 2 => 0,
            Builtin::ThreadId(_) => local(),
            Builtin::GlobalId(_) => id[axis] * size[axis] + local(),
            Builtin::GroupId(_) => id[axis],
            Builtin::GroupSize(_) => size[axis],
            Builtin::GroupCount(_) => count[axis],
            _ => count[axis] * size[axis],
        }
    }
}

impl Machine<'_, '_> {
    /// An id or a size. Where the axis is not known beforehand, the last argument gives it.
    pub(crate) fn query(
        &self,
        seat: Seat,
        (query, axis): (Builtin, Axis),
        inst: &Inst,
        arguments: &[Datum],
    ) -> Result<Datum, End> {
        let mut axes = match axis {
            Axis::X | Axis::All => 0..,
            Axis::Y => 1..,
            Axis::Z => 2..,
            Axis::Unknown => {
                arguments.last().and_then(Datum::known).map_or(0, |it| it.min(3) as usize)..
            }
        };
        let layout = &self.program.layout;
        layout.build(&inst.ty, 0, &mut |ty: &Type, _| {
            let answer = seat.answer(query, axes.next().unwrap_or(0));
            Ok(Datum::int(answer.into(), layout.width(ty)))
        })
    }

    /// A pointer to memory that holds the group's sizes.
    pub(super) fn packet(&mut self, group: &Group, packet: Packet) -> Datum {
        let id = ObjectId::named(hash(("packet", packet as u8)));
        if let Entry::Vacant(entry) = self.world.objects.entry(id) {
            let name = match packet {
                Packet::Dispatch => "the dispatch packet",
                Packet::ImplicitArguments => "the implicit arguments",
            };
            let traits = Traits { is_fixed: true, ..Traits::default() };
            entry.insert(Object { name: name.to_owned(), traits });
            for (offset, size, value) in group.fields(packet) {
                for (index, byte) in (0..size).zip(value.to_le_bytes()) {
                    self.world.memory.settle(id.start().plus(offset + index).0, Byte::of(byte));
                }
            }
        }
        id.start().into()
    }
}

fn volume(size: [u32; 3]) -> u32 {
    size.iter().product()
}
