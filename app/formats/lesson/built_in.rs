//! The course: the lessons that are built into the program.

use super::Lesson;
use crate::formats::Error;

pub(crate) struct CourseEntry {
    /// Its file's name. Settings know a completed lesson by it, so it must not change.
    pub name: &'static str,
    /// The heading that it stands under.
    pub part: &'static str,
    text: &'static str,
}

macro_rules! course {
    ($($part:literal: [$($name:literal),* $(,)?],)*) => {
        &[$($(CourseEntry {
            name: $name,
            part: $part,
            text: include_str!(concat!("../../../assets/lessons/", $name, ".ron")),
        },)*)*]
    };
}

/// In teaching order.
pub(crate) static COURSE: &[CourseEntry] = course![
    "Reading IR": ["ssa"],
    "Exceptions on Windows": [
        "colouring",
        "cloning",
        "catchrets",
        "demotion",
        "vanishing-handler",
        "throwing",
    ],
    "Control flow on a GPU": ["gpu-structure", "structurizing", "back-edges"],
    "What the front end leaves behind": ["pointer-types", "captures", "vtables"],
];

/// One for each entry of the [`COURSE`].
pub(crate) fn built_in() -> impl Iterator<Item = Result<Lesson, Error>> {
    // The checkout that this was built from may have had Windows line ends.
    COURSE.iter().map(|entry| {
        Lesson::parse(&format!("{}.ron", entry.name), &entry.text.replace("\r\n", "\n"))
    })
}
