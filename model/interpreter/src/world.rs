//! Everything outside the function, invented from a seed when it is first asked for. Two versions
//! that run in one world get the same answers, however differently they ask.

use cfgscope_analysis::DataLayout;
use cfgscope_compare::hash;
use cfgscope_ir::Type;
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::aggregates::Aggregates;
use super::code::Favorite;
use super::datum::{Datum, ObjectId, mask};
use super::effects::Promise;
use super::inputs::chosen_object;
use super::memory::Byte;
use super::program::Program;
use super::record::End;
use super::{Inputs, floats};

pub(super) struct World {
    pub inputs: Inputs,
    /// Memory as it was before the run.
    pub memory: FxHashMap<u64, Byte>,
    /// Whether each call throws, as the first version to make it found.
    pub throws: Vec<bool>,
    pub objects: FxHashMap<ObjectId, Object>,
    answers: FxHashMap<u64, Datum>,
    favorites: Vec<Favorite>,
}

#[derive(Clone)]
pub(super) struct Object {
    pub name: String,
    pub sharing: Sharing,
}

/// When a store to an object has to be in place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    /// At each call, since the callee may look.
    Shared,
    /// Only on return.
    Private,
    /// Never: only one version has the object, or it is the function's own copy.
    Unseen,
}

/// What is known about a value that has to be invented.
#[derive(Clone, Copy, Default)]
pub(super) struct Wish<'a> {
    /// What this very value is compared against.
    pub favorites: &'a [Favorite],
    pub promise: Promise,
    /// What to call the object, if it is a pointer.
    pub name: Option<&'a str>,
}

impl World {
    pub(super) fn new(inputs: Inputs, programs: &[&Program<'_>]) -> Self {
        // A few at a time, so that two values in one run often meet.
        let mut rng = Rng::with_seed(hash(inputs.seed));
        let count = rng.usize(1..=12);
        let pool = &programs[rng.usize(..programs.len())].main.favorites;
        let favorites = (0..count).filter_map(|_| rng.choice(pool).copied()).collect();
        let chosen = Object { name: "the chosen object".to_owned(), sharing: Sharing::Shared };
        Self {
            inputs,
            memory: FxHashMap::default(),
            throws: Vec::new(),
            objects: FxHashMap::from_iter([(chosen_object(), chosen)]),
            answers: FxHashMap::default(),
            favorites,
        }
    }

    pub(super) fn rng(&self, key: impl std::hash::Hash) -> Rng {
        Rng::with_seed(hash((self.inputs.seed, key)))
    }

    /// One of several settings, which holds for the whole run.
    pub(super) fn mood<const N: usize>(&self, topic: &str, settings: [f32; N]) -> f32 {
        settings[self.rng(topic).usize(..N)]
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
        let mut rng = self.rng(key);
        let datum = layout
            .build(ty, 0, &mut |ty, _| Ok(self.invent(&mut rng, ty, layout.width(ty), wish)))?;
        self.answers.insert(key, datum.clone());
        Ok(datum)
    }

    pub(super) fn invent(&mut self, rng: &mut Rng, ty: &Type, width: u32, wish: Wish<'_>) -> Datum {
        let pool = if wish.favorites.is_empty() || rng.u8(..8) == 0 {
            &self.favorites
        } else {
            wish.favorites
        };
        let favorite =
            rng.choice(pool).copied().filter(|_| rng.f32() < self.mood("favor", [0.3, 0.6, 0.9]));
        match (ty, favorite) {
            (Type::Float(_), _) => {
                let number = match favorite {
                    Some(Favorite::Float(number)) => number + f64::from(rng.i8(-1..=1)),
                    _ => f64::from(rng.i16(-40..=40)) / 4.0,
                };
                floats::encode(number, ty).unwrap_or(Datum::ZERO)
            }
            (_, Some(Favorite::Address(address))) if ty.is_pointer() => address.into(),
            _ if ty.is_pointer() => self.pointer(rng, wish),
            _ => {
                let number = self.integer(rng, width, favorite) & mask(width);
                Datum::int(wish.promise.nearest(number, width), width)
            }
        }
    }

    fn integer(&self, rng: &mut Rng, width: u32, favorite: Option<Favorite>) -> u128 {
        match favorite {
            _ if width == 1 => (rng.f32() < self.mood("truth", [0.5, 0.5, 0.2, 0.8])).into(),
            Some(Favorite::Int(number)) => {
                number.wrapping_add([0, 0, 1, -1][rng.usize(..4)]).cast_unsigned()
            }
            _ if rng.f32() < self.mood("wild", [0.0, 0.1, 0.5, 1.0]) => match rng.u8(..16) {
                0 => mask(width) / 2,
                1 => mask(width) / 2 + 1,
                _ => rng.u128(..),
            },
            _ if rng.u8(..4) == 0 => 0,
            _ => rng.i128(-2..10).cast_unsigned(),
        }
    }

    fn pointer(&mut self, rng: &mut Rng, wish: Wish<'_>) -> Datum {
        let is_tested = wish.favorites.contains(&Favorite::Null);
        let chance = if is_tested { 0.35 } else { self.mood("null", [0.0, 0.0, 0.05, 0.25]) };
        if !wish.promise.is_nonnull && rng.f32() < chance {
            return Datum::ZERO;
        }
        let id = ObjectId::named(rng.u64(..));
        let name = wish.name.map_or_else(|| format!("object{}", self.objects.len()), str::to_owned);
        let sharing = match wish.promise {
            Promise { is_copy: true, .. } => Sharing::Unseen,
            Promise { is_unaliased: true, .. } => Sharing::Private,
            _ => Sharing::Shared,
        };
        self.objects.insert(id, Object { name, sharing });
        id.start().into()
    }
}
