//! A step's marks by subject, and the room kept for those that its phase has yet to make.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::Arc;

use cfgscope_analysis::Coloring;
use cfgscope_annotations::{Mark, Mask, Subject, Tone};
use cfgscope_diagram::{Chip, Few, Ink, measure};
use cfgscope_ir::ValueId;
use cfgscope_trace::Trace;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How many blocks and marks may be looked at to find the room that a phase needs.
const SURVEY_BUDGET: usize = 12_000;
const SURVEY_STEPS: usize = 100;
const CHIP_LIMIT: usize = 6;
/// Past this many bytes, a hover text would no longer fit on a screen.
const DETAIL_LIMIT: usize = 8_000;

/// All that is said about one subject.
#[derive(Default)]
pub(super) struct Marked {
    pub tone: Option<Tone>,
    pub chips: Few<Chip>,
    pub detail: Option<Arc<str>>,
    pub mask: Option<Mask>,
    /// Whether the step is about it.
    pub is_subject: bool,
    /// How many of the chips come from overlays, and so are in no [`Reserve`].
    overlay_chips: usize,
}

impl Marked {
    /// The tone to show, given how the subject itself has changed.
    pub(super) fn tone_with(&self, change: Option<Tone>) -> Option<Tone> {
        match (self.tone, change) {
            (Some(Tone::Focus), Some(_)) | (_, Some(Tone::Removed)) => change,
            (None | Some(Tone::Info | Tone::Note | Tone::Divergent | Tone::Evidence), None)
                if self.is_subject =>
            {
                Some(Tone::Focus)
            }
            (tone, change) => tone.max(change),
        }
    }

    fn add(&mut self, mark: &Mark) {
        self.tone = self.tone.max(Some(mark.tone));
        self.mask = mark.mask.or(self.mask);
        let chip = chip(mark);
        // A label that does not fit can be read on hover.
        let is_cut = chip
            .as_ref()
            .is_some_and(|chip| chip.text.ends_with('…') || self.chips.len() == CHIP_LIMIT);
        if is_cut {
            remark(&mut self.detail, mark.label.as_deref().map(Arc::from).as_ref());
        }
        remark(&mut self.detail, mark.detail.as_ref());
        add_chip(&mut self.chips, chip);
    }
}

fn chip(mark: &Mark) -> Option<Chip> {
    mark.label.as_ref().map(|label| Chip::new(label, Ink::Tone(mark.tone)))
}

fn add_chip(chips: &mut Few<Chip>, chip: Option<Chip>) {
    chips.extend(chip.filter(|chip| chips.len() < CHIP_LIMIT && !chips.contains(chip)));
}

/// Adds a line to what is shown on hover.
pub(super) fn remark(detail: &mut Option<Arc<str>>, more: Option<&Arc<str>>) {
    match (&*detail, more) {
        (_, None) => {}
        (None, _) => *detail = more.cloned(),
        (Some(known), Some(_)) if known.len() > DETAIL_LIMIT => {}
        (Some(known), Some(more)) => *detail = Some(format!("{known}\n{more}").into()),
    }
}

pub(super) struct Marks<'a> {
    marked: FxHashMap<Subject, Marked>,
    reserve: &'a Reserve,
    unmarked: Marked,
    /// By value index, a digest of all that is said of each instruction; zero for nothing.
    digests: Vec<u64>,
}

impl<'a> Marks<'a> {
    pub(super) fn new(
        overlays: &[Mark],
        facts: &[Mark],
        subjects: &[Subject],
        reserve: &'a Reserve,
    ) -> Self {
        let mut marked: FxHashMap<Subject, Marked> = FxHashMap::default();
        marked.reserve(overlays.len() + facts.len());
        for mark in overlays {
            let entry = marked.entry(mark.subject).or_default();
            entry.add(mark);
            entry.overlay_chips = entry.chips.len();
        }
        facts.iter().for_each(|mark| marked.entry(mark.subject).or_default().add(mark));
        // When a step is mainly about an edge or a line, rings around related blocks would drown it.
        let is_about_blocks = matches!(subjects.first(), Some(Subject::Block(_)));
        for &subject in
            subjects.iter().filter(|it| is_about_blocks || !matches!(it, Subject::Block(_)))
        {
            marked.entry(subject).or_default().is_subject = true;
        }
        let mut digests = reserve.digests.clone();
        overlays.iter().for_each(|mark| digest(&mut digests, mark.subject, (mark, "overlay")));
        facts.iter().for_each(|mark| digest(&mut digests, mark.subject, mark));
        subjects.iter().for_each(|&subject| digest(&mut digests, subject, subject));
        Self { marked, reserve, unmarked: Marked::default(), digests }
    }

    /// Equal for two steps if they say the same of these instructions, and zero if that is nothing.
    pub(super) fn digest(&self, values: &[ValueId]) -> u64 {
        let values = if self.digests.is_empty() { &[] } else { values };
        let said = values.iter().filter_map(|value| self.digests.get(value.index()));
        said.filter(|&&one| one != 0).fold(0, |all, one| FxBuildHasher.hash_one((all, one)))
    }

    pub(super) fn of(&self, subject: Subject) -> &Marked {
        self.marked.get(&subject).unwrap_or(&self.unmarked)
    }

    /// Whether the subject has a mark at this step or another of its phase.
    pub(super) fn concern(&self, subject: Subject) -> bool {
        self.marked.contains_key(&subject) || self.reserve.widths.contains_key(&subject)
    }

    /// The widths of the most chips that the subject has in this phase.
    pub(super) fn room(&self, subject: Subject) -> impl Iterator<Item = f64> {
        let marked = self.of(subject);
        let reserved = self.reserve.widths.get(&subject).into_iter().flatten().copied();
        marked.chips[..marked.overlay_chips].iter().map(measure::chip_width).chain(reserved)
    }
}

/// What the steps of one stretch of a phase have between them, so that none makes the layout jump.
#[derive(Default)]
pub(super) struct Reserve {
    pub steps: Range<usize>,
    /// The pass's own colouring at the end.
    pub coloring: Option<Coloring>,
    widths: FxHashMap<Subject, Few<f64>>,
    digests: Vec<u64>,
}

impl Reserve {
    pub(super) fn around(trace: &Trace, step: usize) -> Self {
        let (all, phase) = (trace.steps(), trace.step(step).phase());
        let start =
            all[..step].iter().rposition(|it| it.phase() != phase).map_or(0, |before| before + 1);
        let end = step + all[step..].iter().take_while(|it| it.phase() == phase).count();
        let mut reserve =
            Self { steps: start..end, coloring: all[end - 1].kept_analysis(), ..Self::default() };
        // Facts mostly accumulate, so the last step matters most. A long phase is only sampled.
        let mut cost = 0;
        for step in all[start..end]
            .iter()
            .skip(1)
            .rev()
            .step_by((end - start).div_ceil(SURVEY_STEPS))
            .chain(&all[start..=start])
        {
            if cost > SURVEY_BUDGET || end - start == 1 {
                break;
            }
            let facts = step.facts();
            cost += facts.marks.len() + step.function.block_count() * 2;
            reserve.make_room(&facts.marks);
        }
        reserve
    }

    fn make_room(&mut self, marks: &[Mark]) {
        let labelled = || marks.iter().filter(|mark| mark.label.is_some());
        let mut chips: FxHashMap<Subject, Few<Chip>> = FxHashMap::default();
        chips.reserve(labelled().count());
        self.widths.reserve(chips.capacity().saturating_sub(self.widths.len()));
        labelled().for_each(|mark| add_chip(chips.entry(mark.subject).or_default(), chip(mark)));
        for (subject, chips) in labelled().filter_map(|mark| chips.remove_entry(&mark.subject)) {
            let widths: Few<f64> = chips.iter().map(measure::chip_width).collect();
            let known = self.widths.entry(subject).or_default();
            if widths.iter().sum::<f64>() > known.iter().sum() {
                for width in &widths {
                    digest(&mut self.digests, subject, (subject, width.to_bits()));
                }
                *known = widths;
            }
        }
    }
}

fn digest(digests: &mut Vec<u64>, subject: Subject, said: impl Hash) {
    if let Subject::Value(value) | Subject::PhiEntry { phi: value, .. } = subject {
        digests.resize(digests.len().max(value.index() + 1), 0);
        digests[value.index()] = FxBuildHasher.hash_one((digests[value.index()], said));
    }
}
