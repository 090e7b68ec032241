//! When things happen on the way from one picture to the next.

use kurbo::Vec2;

/// A part of the time from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Period(pub f64, pub f64);

impl Period {
    pub(crate) const WHOLE: Self = Self(0.0, 1.0);

    pub(crate) fn halves(self) -> [Self; 2] {
        let middle = self.0.midpoint(self.1);
        [Self(self.0, middle), Self(middle, self.1)]
    }
}

/// The way that all nodes take to their new places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Course {
    Straight,
    UprightFirst,
    LevelFirst,
}

impl Course {
    /// In order of preference.
    pub(super) const ALL: [Self; 3] = [Self::Straight, Self::UprightFirst, Self::LevelFirst];

    /// How much of the way is made on each axis in half the time.
    pub(crate) fn halfway(self) -> Vec2 {
        match self {
            Self::Straight => Vec2::new(0.5, 0.5),
            Self::UprightFirst => Vec2::new(0.0, 1.0),
            Self::LevelFirst => Vec2::new(1.0, 0.0),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    pub leave: Period,
    /// In which nodes slide and change size, and edges swing.
    pub slide: Period,
    pub course: Course,
    pub arrive: Period,
}

/// Which kinds of thing happen.
#[derive(Clone, Copy)]
pub(crate) struct Happenings {
    pub leaving: bool,
    pub sliding: Option<Course>,
    pub arriving: bool,
}

impl Schedule {
    /// For two looks of one step, where what arrives stands for what leaves and so blends with it.
    pub(crate) const BLEND: Self =
        Self { leave: Period(0.0, 0.5), arrive: Period(0.35, 1.0), ..Self::at_once(Period::WHOLE) };

    pub(crate) const fn at_once(period: Period) -> Self {
        Self { leave: period, slide: period, course: Course::Straight, arrive: period }
    }

    /// What leaves is gone before any node slides, and what arrives waits until its place is free.
    pub(crate) fn in_turn(Happenings { leaving, sliding, arriving }: Happenings) -> Self {
        let share = |happens: bool, share: f64| if happens { share } else { 0.0 };
        if let Some(course) = sliding {
            let (start, end) = (share(leaving, 0.2), 1.0 - share(arriving, 0.3));
            Self {
                leave: Period(0.0, 0.2),
                slide: Period(start, end),
                course,
                arrive: Period(0.7, 1.0),
            }
        } else {
            let arrive = Period(share(leaving, 0.4), 1.0);
            Self { leave: Period(0.0, 0.4), arrive, ..Self::at_once(Period::WHOLE) }
        }
    }
}
