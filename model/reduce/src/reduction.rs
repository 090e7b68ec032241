//! The versions that a reduction went through.

use std::sync::Arc;

use cfgscope_compare::{Strictness, TimelineEntry, timeline};
use cfgscope_ir::{Module, Name};
use cfgscope_trace::{Outcome, Progress, Trace};

use crate::cuts::Cut;
use crate::{Size, Version};

#[derive(Clone)]
pub struct Reduction {
    input: Stage,
    steps: Vec<(&'static Cut, Stage)>,
    questions: usize,
    is_cancelled: bool,
}

/// A version without its parsed bodies, which would take many times the room.
#[derive(Clone)]
struct Stage {
    module: Arc<Module>,
    size: Size,
}

impl From<&Version> for Stage {
    fn from(version: &Version) -> Self {
        Self { module: version.module().clone(), size: version.size() }
    }
}

impl Reduction {
    pub(crate) fn starting_at(input: &Version) -> Self {
        Self { input: input.into(), steps: Vec::new(), questions: 0, is_cancelled: false }
    }

    /// Notes a question, and the version if it held.
    pub(crate) fn note(&mut self, cut: &'static Cut, kept: Option<&Version>) {
        self.questions += 1;
        self.steps.extend(kept.map(|version| (cut, version.into())));
    }

    pub(crate) fn ended(self, is_cancelled: bool) -> Self {
        Self { is_cancelled, ..self }
    }

    fn last(&self) -> &Stage {
        self.steps.last().map_or(&self.input, |(_, stage)| stage)
    }

    pub fn result(&self) -> Version {
        self.last().module.clone().into()
    }

    /// Of the input and of the result.
    pub fn sizes(&self) -> [Size; 2] {
        [self.input.size, self.last().size]
    }

    /// The stable name of each step's kind of cut, and the size after it.
    pub fn steps(&self) -> impl Iterator<Item = (&'static str, Size)> {
        self.steps.iter().map(|(cut, stage)| (cut.name, stage.size))
    }

    /// How often the question was asked.
    pub fn questions(&self) -> usize {
        self.questions
    }

    /// Whether it was stopped while there was still something to try.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled
    }

    /// The steps that changed a function, for as long as it had a body. `None` if it never had.
    pub fn trace(&self, function: &Name, progress: &Progress) -> Option<Trace> {
        let steps = self.steps.iter().map(|(cut, stage)| (Some(*cut), stage));
        let mut shown = None;
        let entries =
            std::iter::once((None, &self.input)).chain(steps).filter_map(|(cut, stage)| {
                let global = stage.module.global(function)?;
                let text = &stage.module.source()[global.span.range()];
                let body =
                    (shown.replace(text) != Some(text)).then(|| stage.module.body(global.id))??;
                let mut entry =
                    TimelineEntry::from((cut.map_or("Input", |it| it.title).to_owned(), body));
                entry
                    .remarks
                    .extend(cut.map(|it| format!("{} That leaves {}.", it.text, stage.size)));
                Some(entry)
            });
        let trace = timeline(entries, Strictness::Exact, progress)?;
        Some(if self.is_cancelled { trace.ending_in(Outcome::Cancelled) } else { trace })
    }
}
