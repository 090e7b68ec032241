//! Finds steps by what happens in them, and what a learner should predict of one.

use cfgscope_annotations::{Subject, Tone};
use cfgscope_diagram::{Item, Theme};
use cfgscope_ir::{BlockId, Function, Origin};
use cfgscope_symbols::captures;
use cfgscope_trace::Step;
use serde::{Deserialize, Serialize};

use super::{Appearance, PreparedView};

/// A step, named so that it survives a change in the number of steps. Part of the lesson format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Anchor {
    Start,
    End,
    First {
        phase: String,
        /// As `cfgscope trace --json` gives it.
        kind: Option<String>,
        /// A block that the step is about or, in the symbols view, a symbol that it reaches.
        block: Option<String>,
    },
    Last {
        phase: String,
        kind: Option<String>,
        block: Option<String>,
    },
    /// Where a replayed bug parts from the correct run.
    Parting,
    /// By number, for a step that nothing else tells apart.
    Step(usize),
}

/// What a question asks the learner to click. Part of the lesson format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Expected {
    /// The block that the step is about. For a clone, its original.
    Block,
    /// The edge that the step is about.
    Edge,
    /// The block to which that edge leads after the step.
    Target,
    /// The instruction or argument that the step is about.
    Instruction,
    /// An instruction that the step gives as evidence.
    Evidence,
    DroppedPhiEntry,
    KeptPhiEntry,
    /// A write to a captured variable that its block never sees.
    UnseenWrite,
    /// A symbol that the step reaches.
    Symbol,
}

/// A word of an anchor that nothing matches, and what would have.
#[derive(Debug)]
pub(crate) struct Miss {
    pub word: String,
    pub expected: String,
}

impl PreparedView {
    pub(crate) fn find(&self, anchor: &Anchor) -> Result<usize, Miss> {
        let (phase, kind, block) = match anchor {
            Anchor::Start => return Ok(0),
            Anchor::End => return Ok(self.last_step()),
            Anchor::Step(step) if *step <= self.last_step() => return Ok(*step),
            Anchor::Step(step) => {
                let expected = format!("a step from 0 to {}", self.last_step());
                return Err(Miss { word: format!("Step({step})"), expected });
            }
            Anchor::Parting => {
                let miss = || Miss {
                    word: "Parting".into(),
                    expected: "a page with a replay that goes wrong".into(),
                };
                return self.rival.as_ref().and_then(|rival| rival.parting).ok_or_else(miss);
            }
            Anchor::First { phase, kind, block } | Anchor::Last { phase, kind, block } => {
                (phase, kind, block)
            }
        };
        let mut steps: Vec<usize> = (0..=self.last_step()).collect();
        narrow(&mut steps, "phase", Some(phase), |step| {
            vec![self.segments[self.segment_at(step)].phase.into()]
        })?;
        let kind_of =
            |step| Vec::from_iter(self.trace().map(|trace| trace.step(step).reason.kind().into()));
        narrow(&mut steps, "kind", kind.as_ref(), kind_of)?;
        narrow(&mut steps, "block", block.as_ref(), |step| self.names_at(step))?;
        let found =
            if matches!(anchor, Anchor::First { .. }) { steps.first() } else { steps.last() };
        Ok(found.copied().unwrap_or(0))
    }

    fn names_at(&self, step: usize) -> Vec<String> {
        let name = |item: Item| {
            let Some(trace) = self.trace() else { return self.symbol(item) };
            [step, step.saturating_sub(1)].into_iter().find_map(|step| {
                let function = &trace.step(step).function;
                Some(function.block(item.subject()?.block(function)?).name.raw().into_owned())
            })
        };
        self.subjects(step).into_iter().filter_map(name).collect()
    }

    /// The right answers, in the picture of the step `shown`, to a question about a later step.
    pub(crate) fn answers(&self, shown: usize, about: usize, expected: Expected) -> Vec<Item> {
        match self.trace() {
            Some(trace) => answers(&trace.step(shown).function, trace.step(about), expected)
                .into_iter()
                .map(Item::from)
                .collect(),
            None => {
                let picture = self.picture(shown, &Appearance::default(), Theme::default());
                self.subjects(about)
                    .into_iter()
                    .filter(|item| picture.rect_of(*item).is_some())
                    .collect()
            }
        }
    }
}

/// Keeps the steps that have the word, if one is given.
fn narrow(
    steps: &mut Vec<usize>,
    what: &str,
    word: Option<&String>,
    words: impl Fn(usize) -> Vec<String>,
) -> Result<(), Miss> {
    let Some(word) = word else { return Ok(()) };
    let known: std::collections::BTreeSet<String> =
        steps.iter().flat_map(|step| words(*step)).collect();
    if !known.contains(word) {
        let known =
            Vec::from_iter(known.iter().take(20).map(|word| format!("\"{word}\""))).join(", ");
        return Err(Miss {
            word: format!("\"{word}\""),
            expected: format!("a {what} that occurs here: one of {known}"),
        });
    }
    steps.retain(|step| words(*step).contains(word));
    Ok(())
}

pub(super) fn answers(shown: &Function, step: &Step, expected: Expected) -> Vec<Subject> {
    let after = &step.function;
    let as_shown = |block: BlockId| match after.block(block).origin {
        Origin::CloneOf(original) if !shown.contains(block) => original,
        _ => block,
    };
    let answer_to = |subject: Subject| match (expected, subject) {
        (Expected::Block, Subject::Block(block)) => vec![as_shown(block).into()],
        (Expected::Target, Subject::Edge(edge)) => {
            Vec::from_iter(after.target(edge).map(|to| as_shown(to).into()))
        }
        (Expected::Edge, Subject::Edge(_))
        | (Expected::Instruction, Subject::Value(_))
        | (Expected::DroppedPhiEntry, Subject::PhiEntry { .. }) => vec![subject],
        (Expected::KeptPhiEntry, Subject::PhiEntry { phi, .. }) => {
            let entries = after
                .insts()
                .filter(|(_, inst)| inst.id == phi)
                .flat_map(|(_, inst)| inst.incoming());
            entries.map(|(from, _)| Subject::PhiEntry { phi, from }).collect()
        }
        _ => Vec::new(),
    };
    let is_shown = |subject: &Subject| subject.block(shown).is_some();
    if expected == Expected::UnseenWrite {
        let all = captures::literals(shown).into_iter().flat_map(|literal| literal.captures);
        return all
            .flat_map(|capture| capture.later_writes)
            .map(|write| write.inst.into())
            .collect();
    } else if expected == Expected::Evidence {
        let evidence = step.facts().marks.into_iter().filter(|mark| mark.tone == Tone::Evidence);
        return evidence.map(|mark| mark.subject).filter(is_shown).collect();
    }
    let mut candidates = step.subjects().into_iter().map(answer_to);
    candidates.find(|answers| answers.iter().any(is_shown)).unwrap_or_default()
}
