//! The lessons that are built into the program.

use super::Lesson;
use crate::formats::Error;

macro_rules! lessons {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../assets/lessons/", $name, ".ron"))),)*]
    };
}

static LESSONS: &[(&str, &str)] = lessons![
    "01-colouring",
    "02-cloning",
    "03-catchrets",
    "04-demotion",
    "05-vanishing-handler",
    "06-structurizing",
    "07-back-edges",
    "08-pointer-types",
    "09-captures",
    "10-vtables",
    "11-throwing",
];

/// In teaching order.
pub(crate) fn built_in() -> impl Iterator<Item = Result<Lesson, Error>> {
    LESSONS.iter().map(|(name, text)| Lesson::parse(&format!("{name}.ron"), text))
}
