//! Everything outside the function, invented from a seed when it is first asked for. Two versions
//! that run in one world get the same answers, however differently they ask.

use std::hash::Hash;

use cfgscope_analysis::DataLayout;
use cfgscope_compare::hash;
use cfgscope_ir::Type;
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::aggregates::Aggregates;
use super::bytes::Byte;
use super::code::Favorite;
use super::datum::{Datum, ObjectId, mask};
use super::draw::Draw;
use super::inputs::chosen_object;
use super::promise::Promise;
use super::reach::Conduct;
use super::record::End;
use super::{Inputs, floats};

pub(super) struct World<'a> {
    pub inputs: Inputs,
    pub stress: Stress,
    pub mood: Mood,
    /// Whether the first version has had its run.
    pub is_replay: bool,
    /// Whether a pointer has been made to point into an object that has another name too.
    pub is_aliased: bool,
    pub arguments: Option<Vec<Datum>>,
    /// Memory as it was before the run, and as callees leave it.
    pub memory: Memory,
    /// What each callee does, as the first version to call it found.
    pub conducts: Vec<Conduct>,
    /// Whether a call that writes nothing throws, by what it is asked.
    pub throwing: FxHashMap<u64, bool>,
    pub objects: FxHashMap<ObjectId, Object>,
    /// How many things have been invented.
    pub drawn: usize,
    is_tame: bool,
    answers: FxHashMap<u64, Datum>,
    /// The turns that are yet to come.
    turns: &'a [(usize, u64)],
    /// What each version compares against.
    pools: [&'a [Favorite]; 2],
}

/// Where a run's inventions come from: one seed, and others that take over after so many of them.
#[derive(Clone, Default)]
pub(super) struct Lineage {
    pub seed: u64,
    pub turns: Vec<(usize, u64)>,
}

/// The unusual things that a run tries. Each makes it harder to read, so most runs try none.
#[derive(Clone, Copy, Default)]
pub(super) struct Stress {
    /// Pointer arguments may point into one object.
    pub aliases: bool,
    /// Callees and other threads write to what they can reach.
    pub overwrites: bool,
    /// An argument may be poison.
    pub poisons: bool,
}

/// The chances that hold for a stretch of a run.
pub(super) struct Mood {
    seed: u64,
    pub throw: f32,
    favor: f32,
    truth: f32,
    wild: f32,
    null: f32,
    /// A few at a time, so that two values in one run often meet.
    favorites: Vec<Favorite>,
}

/// Bytes by their keys, eight to an entry.
#[derive(Default)]
pub(super) struct Memory(FxHashMap<u64, [Option<Byte>; 8]>);

#[derive(Clone)]
pub(super) struct Object {
    pub name: String,
    pub traits: Traits,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub sharing: Sharing,
    pub initial: Initial,
    /// Whether LLVM may know that no callee writes to it.
    pub is_fixed: bool,
}

/// When a store to an object has to be in place.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Sharing {
    /// At each call, since the callee may look.
    #[default]
    Shared,
    /// At a call that is given it, and on return.
    Private,
    /// The same, but on return only if its address has got out. It is what a callee allocated.
    Fresh,
    /// Never: only one version has the object, or it is the function's own copy.
    Unseen,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Initial {
    #[default]
    Invented,
    Undefined,
    Zero,
}

/// What is known about a value that has to be invented.
#[derive(Clone, Copy, Default)]
pub(super) struct Wish<'a> {
    /// What this very value is compared against.
    pub favorites: &'a [Favorite],
    pub promise: Option<&'a Promise>,
    /// What to call the object, if it is a pointer.
    pub name: Option<&'a str>,
}

impl Lineage {
    /// The same for the first `kept` inventions, and from there on as `seed` has it.
    pub(super) fn turning(&self, kept: usize, seed: u64) -> Self {
        let earlier = self.turns.iter().copied().filter(|turn| turn.0 < kept);
        Self { seed: self.seed, turns: earlier.chain([(kept, seed)]).collect() }
    }
}

impl Traits {
    /// Whether any callee may write to it.
    pub(super) fn is_exposed(self) -> bool {
        self.sharing == Sharing::Shared && !self.is_fixed
    }
}

impl Memory {
    pub(super) fn get(&self, key: u64) -> Option<Byte> {
        self.0.get(&(key / 8))?[key as usize % 8]
    }

    /// The byte that is there, which is this one if there was none.
    pub(super) fn settle(&mut self, key: u64, byte: Byte) -> Byte {
        *self.0.entry(key / 8).or_default()[key as usize % 8].get_or_insert(byte)
    }
}

impl Mood {
    fn new(seed: u64, pools: [&[Favorite]; 2]) -> Self {
        let mut rng = Rng::with_seed(hash(seed));
        let (count, pool) = (1 + rng.below(12), pools[rng.below(2)]);
        let favorites = (0..count).filter_map(|_| rng.pick(pool).copied()).collect();
        let mut pick = |chances: &[f32]| chances[rng.below(chances.len())];
        Self {
            seed,
            throw: pick(&[0.05, 0.25, 0.5, 0.8]),
            favor: pick(&[0.3, 0.6, 0.9]),
            truth: pick(&[0.5, 0.5, 0.2, 0.8]),
            wild: pick(&[0.0, 0.1, 0.5, 1.0]),
            null: pick(&[0.0, 0.0, 0.05, 0.25]),
            favorites,
        }
    }

    fn tame(&mut self) {
        (self.wild, self.null) = (if self.wild < 1.0 { 0.0 } else { 0.02 }, 0.0);
        self.favor = self.favor.min(0.6);
    }
}

impl<'a> World<'a> {
    pub(super) fn new(
        inputs: Inputs,
        turns: &'a [(usize, u64)],
        pools: [&'a [Favorite]; 2],
    ) -> Self {
        let chosen = Object { name: "the chosen object".to_owned(), traits: Traits::default() };
        let chosen = (!inputs.values.is_empty()).then(|| (chosen_object(), chosen));
        Self {
            mood: Mood::new(inputs.seed, pools),
            inputs,
            stress: Stress::default(),
            is_replay: false,
            is_aliased: false,
            arguments: None,
            memory: Memory::default(),
            conducts: Vec::new(),
            throwing: FxHashMap::default(),
            objects: chosen.into_iter().collect(),
            drawn: 0,
            is_tame: false,
            answers: FxHashMap::default(),
            turns,
            pools,
        }
    }

    /// One wild value among all of a wave's would spoil it, so it gets few.
    pub(super) fn for_wave(
        inputs: Inputs,
        turns: &'a [(usize, u64)],
        pools: [&'a [Favorite]; 2],
    ) -> Self {
        let mut this = Self { is_tame: true, ..Self::new(inputs, turns, pools) };
        this.mood.tame();
        this
    }

    /// For a choice that comes out the same whenever it is made.
    pub(super) fn rng(&self, key: impl Hash) -> Rng {
        Rng::with_seed(hash((self.inputs.seed, key)))
    }

    /// For the next invention, which has to be remembered.
    pub(super) fn draw(&mut self, key: impl Hash) -> Rng {
        if let [(_, seed), later @ ..] = self.turns
            && self.turns[0].0 <= self.drawn
        {
            (self.mood, self.turns) = (Mood::new(*seed, self.pools), later);
            if self.is_tame {
                self.mood.tame();
            }
        }
        self.drawn += 1;
        Rng::with_seed(hash((self.mood.seed, key)))
    }

    /// The value that goes with a key.
    pub(super) fn answer(
        &mut self,
        layout: &DataLayout<'_>,
        key: u64,
        ty: &Type,
        wish: Wish<'_>,
    ) -> Result<Datum, End> {
        let key = hash((key, layout.size(ty), layout.width(ty), layout.members(ty).is_some()));
        if let Some(known) = self.answers.get(&key) {
            return Ok(known.clone());
        }
        let mut rng = self.draw(key);
        let datum = layout
            .build(ty, 0, &mut |ty, _| Ok(self.invent(&mut rng, ty, layout.width(ty), wish)))?;
        self.answers.insert(key, datum.clone());
        Ok(datum)
    }

    pub(super) fn invent(&mut self, rng: &mut Rng, ty: &Type, width: u32, wish: Wish<'_>) -> Datum {
        let pool = if wish.favorites.is_empty() || rng.u8(..8) == 0 {
            &self.mood.favorites
        } else {
            wish.favorites
        };
        let favorite = rng.pick(pool).copied().filter(|_| rng.f32() < self.mood.favor);
        let has_own_object =
            |it: &Promise| it.is_unaliased || it.is_given_up || it.is_dereferenceable;
        match (ty, favorite) {
            (Type::Float(_), _) => {
                let first = self.float(rng, favorite);
                let candidates = std::iter::once(first).chain(floats::EDGES).chain([1.0, -1.0]);
                let mut data = candidates.filter_map(|number| floats::encode(number, ty));
                let is_admitted = |datum: &Datum| {
                    wish.promise.zip(datum.known()).is_none_or(|(it, bits)| it.admits(bits, ty))
                };
                data.find(is_admitted).unwrap_or(Datum::ZERO)
            }
            (_, Some(Favorite::Address(address)))
                if ty.is_pointer() && !wish.promise.is_some_and(has_own_object) =>
            {
                self.is_aliased = true;
                address.into()
            }
            _ if ty.is_pointer() => self.pointer(rng, ty, wish),
            _ => {
                let number = self.integer(rng, width, favorite) & mask(width);
                Datum::int(wish.promise.map_or(number, |it| it.nearest(number, width)), width)
            }
        }
    }

    fn float(&self, rng: &mut Rng, favorite: Option<Favorite>) -> f64 {
        match favorite {
            _ if rng.f32() < self.mood.wild * 0.75 => match rng.u8(..4) {
                0 | 1 => floats::EDGES[rng.below(floats::EDGES.len())],
                // These have too many digits for their sums and products to be exact.
                2 => rng.f64() * 20.0 - 10.0,
                _ => (rng.f64() - 0.5) * 2_f64.powi(rng.i32(-30..70)),
            },
            Some(Favorite::Float(number)) => number + f64::from(rng.i8(-1..=1)),
            _ => f64::from(rng.i16(-40..=40)) / 4.0,
        }
    }

    fn integer(&self, rng: &mut Rng, width: u32, favorite: Option<Favorite>) -> u128 {
        match favorite {
            _ if width == 1 => (rng.f32() < self.mood.truth).into(),
            Some(Favorite::Int(number)) => {
                number.wrapping_add([0, 0, 1, -1][rng.below(4)]).cast_unsigned()
            }
            _ if rng.f32() < self.mood.wild => match rng.u8(..16) {
                0 => mask(width) / 2,
                1 => mask(width) / 2 + 1,
                2..6 => rng.u8(..).into(),
                _ => rng.u128(..),
            },
            _ if rng.u8(..4) == 0 => 0,
            _ => rng.i128(-2..10).cast_unsigned(),
        }
    }

    fn pointer(&mut self, rng: &mut Rng, ty: &Type, wish: Wish<'_>) -> Datum {
        let is = |test: fn(&Promise) -> bool| wish.promise.is_some_and(test);
        let chance = if wish.favorites.contains(&Favorite::Null) { 0.35 } else { self.mood.null };
        if !is(|it| it.is_nonnull || it.is_dereferenceable) && rng.f32() < chance {
            return Datum::ZERO;
        }
        let id = ObjectId::named(rng.u64(..));
        let name =
            wish.name.map_or_else(|| format!("object{}", self.objects.len() + 1), str::to_owned);
        let sharing = match (is(|it| it.is_given_up), is(|it| it.is_unaliased)) {
            (true, _) => Sharing::Unseen,
            (_, true) => Sharing::Private,
            _ => Sharing::Shared,
        };
        // A target may have address spaces that are constant.
        let is_fixed = is(|it| it.is_never_written) || ty.address_space() != Some(0);
        self.objects
            .insert(id, Object { name, traits: Traits { sharing, is_fixed, ..Traits::default() } });
        id.start().into()
    }
}
