//! Small functions to practise on. Each pass draws them at random until one suits the level.

mod funclets;
mod structurize;

use cfgscope_ir::{Function, Module};
use fastrand::Rng;

use crate::Topic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Easy,
    Medium,
    Hard,
}

/// Stands for one function, the same on every platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Puzzle {
    pub topic: Topic,
    pub level: Level,
    pub number: u32,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Easy, Self::Medium, Self::Hard];

    pub fn title(self) -> &'static str {
        match self {
            Self::Easy => "Easy",
            Self::Medium => "Medium",
            Self::Hard => "Hard",
        }
    }
}

impl Puzzle {
    /// A module that defines the function and no other.
    pub fn text(self) -> String {
        self.function().module().source().to_owned()
    }

    pub fn function(self) -> Function {
        let Self { topic, level, number } = self;
        let mut rng = Rng::with_seed(u64::from(number) << 2 | level as u64);
        let comment = format!("; {}: {}, number {number}.", topic.title(), level.title());
        loop {
            let (text, suits): (_, fn(&Function, Level) -> bool) = match topic {
                Topic::Funclets => (funclets::draw(&mut rng, level), funclets::suits),
                Topic::Structurize => (structurize::draw(&mut rng, level), structurize::suits),
            };
            let parse = |text| Module::parse(&format!("{comment}\n{text}")).bodies().next();
            if let Some(function) = text.and_then(parse).filter(|it| suits(it, level)) {
                return function;
            }
        }
    }
}

/// `Rng`'s own shuffle, like all its methods for `usize`, depends on the platform.
pub(crate) fn shuffle<T>(rng: &mut Rng, items: &mut [T]) {
    items.sort_by_cached_key(|_| rng.u32(..));
}

fn below(rng: &mut Rng, limit: usize) -> usize {
    rng.u32(..limit as u32) as usize
}

fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}
