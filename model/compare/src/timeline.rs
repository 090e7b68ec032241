//! Versions of a function as a trace, so that whatever shows a pass can show them too.

use std::any::Any;
use std::sync::Arc;

use cfgscope_analysis::{explain_mask_calls, label_mask_calls, prose};
use cfgscope_annotations::{Annotations, Subject};
use cfgscope_ir::{BlockId, Edge, Function, Origin, ValueId};
use cfgscope_trace::{MAX_STEPS, Narration, Outcome, Phase, Progress, Reason, Step, Trace};

use super::marks::{self, Marked};
use super::{Change, ChangeKind, Comparison, Strictness, deeds, is_fragment, side};

/// How many changes a step spells out, unless it is a pass's. Its table has them all.
const TOLD: usize = 3;

/// A version of a function, as a step of a timeline.
pub struct TimelineEntry {
    pub title: String,
    /// Sentences that come before the changes.
    pub remarks: Vec<String>,
    /// Those that may have made the changes.
    pub passes: Vec<String>,
    pub function: Function,
    pub base: TimelineBase,
}

/// What a version is compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimelineBase {
    Previous,
    /// The last version that is no fragment, or else the previous one.
    LastWhole,
    /// That of an earlier step.
    Step(usize),
    /// No earlier version shows its blocks.
    Nothing,
}

impl From<(String, Function)> for TimelineEntry {
    fn from((title, function): (String, Function)) -> Self {
        let (remarks, passes) = Default::default();
        Self { title, remarks, passes, function, base: TimelineBase::LastWhole }
    }
}

/// One step for each version, under its title, in which whatever was matched keeps its id. Of just
/// two versions, the first is marked with what is about to change. `None` if there are none.
pub fn timeline(
    versions: impl IntoIterator<Item = impl Into<TimelineEntry>>,
    strictness: Strictness,
    progress: &Progress,
) -> Option<Trace> {
    let mut versions = versions.into_iter().map(Into::<TimelineEntry>::into);
    let TimelineEntry { title, remarks, function: input, .. } = versions.next()?;
    let mut whole = Some(input.clone()).filter(|function| !is_fragment(function));
    let mut steps = Vec::<(Dump, Function, bool)>::new();
    let (mut latest, mut outcome) = (input.clone(), Outcome::Finished);
    for TimelineEntry { title, remarks, passes, function, base } in versions {
        if progress.is_cancelled() {
            outcome = Outcome::Cancelled;
            break;
        } else if steps.len() == MAX_STEPS {
            outcome = Outcome::TooLarge(format!("{MAX_STEPS} steps"));
            break;
        }
        let earlier = match base {
            TimelineBase::Previous => Some(&latest),
            TimelineBase::LastWhole => whole.as_ref().or(Some(&latest)),
            TimelineBase::Step(0) => Some(&input),
            TimelineBase::Step(step) => steps.get(step - 1).map(|(_, function, _)| function),
            TimelineBase::Nothing => None,
        };
        let (function, changes) = match earlier {
            Some(earlier) => succeed(earlier, &latest, &function, strictness),
            None => (function.with_ids_of(&latest, |_| None, |_| None).0, Arc::default()),
        };
        let changes_ir = !function.blocks().eq(latest.blocks()) || !changes.is_empty();
        let skips = matches!(base, TimelineBase::Step(_));
        let relation = match earlier {
            None => Relation::Unrelated,
            Some(_) if skips => Relation::Follows,
            Some(it) if is_fragment(&latest) && !std::ptr::eq(it, &latest) => Relation::Repeats,
            Some(_) => Relation::Follows,
        };
        let work = earlier.filter(|_| !passes.is_empty()).map(|it| (it.clone(), passes));
        let base = (skips || is_fragment(&latest) || is_fragment(&function))
            .then(|| earlier.unwrap_or(&function).clone());
        if !is_fragment(&function) {
            whole = Some(function.clone());
        }
        latest = function.clone();
        steps.push((
            Dump { title, remarks, changes, version: Marked::After, base, relation, work },
            function,
            changes_ir,
        ));
        progress.advance();
    }
    let changes = if let [(only, ..)] = &steps[..] { only.changes.clone() } else { Arc::default() };
    let step = |(dump, function, changes_ir)| Step {
        reason: Arc::<Dump>::new(dump),
        function,
        changes_ir,
    };
    let first = step((
        Dump {
            title,
            remarks,
            changes,
            version: Marked::Before,
            base: None,
            relation: Relation::Follows,
            work: None,
        },
        input,
        false,
    ));
    Some(Trace::new(first, steps.into_iter().map(step), outcome))
}

/// What a step of a timeline found different from the version before. `None` in any other trace.
pub fn changes_at(step: &Step) -> Option<Arc<[Change]>> {
    step.kept_analysis()
}

/// Whether one version of a timeline may lack blocks of another just because it is a fragment.
pub fn is_silent_on(version: &Function, other: &Function) -> bool {
    is_fragment(version) && !is_same_fragment(version, other)
}

/// Two regions can start at one block. The later then shows blocks that already had an id.
fn is_same_fragment(one: &Function, other: &Function) -> bool {
    let start = |function: &Function| function.blocks().next().map(|block| block.name.clone());
    let widens = |earlier: &Function, later: &Function| {
        earlier.block_id_limit() < later.block_id_limit()
            && later.block_ids().any(|id| earlier.knows_block(id) && !earlier.contains(id))
    };
    is_fragment(other) && start(one) == start(other) && !widens(one, other) && !widens(other, one)
}

/// `function` as the version after `latest`, with the ids of `base` and the changes since then.
fn succeed(
    base: &Function,
    latest: &Function,
    function: &Function,
    strictness: Strictness,
) -> (Function, Arc<[Change]>) {
    let comparison = Comparison::of(base, function, strictness);
    let (mut later, blocks, values) = function.with_ids_of(
        latest,
        |id| comparison.block_before(id),
        |id| comparison.value_before(id),
    );
    let mut changes = comparison.changes;
    for change in &mut changes {
        change.after = change.after.map(|subject| renumbered(subject, &blocks, &values));
        if let (
            ChangeKind::BlockCloned,
            Some(Subject::Block(original)),
            Some(Subject::Block(copy)),
        ) = (change.kind, change.before, change.after)
        {
            note_clone(&mut later, base, original, copy);
        }
    }
    (later, changes.into())
}

fn renumbered(subject: Subject, blocks: &[BlockId], values: &[ValueId]) -> Subject {
    match subject {
        Subject::Block(id) => blocks[id.index()].into(),
        Subject::Edge(edge) => Edge { from: blocks[edge.from.index()], ..edge }.into(),
        Subject::Value(id) | Subject::PhiEntry { phi: id, .. } => values[id.index()].into(),
    }
}

fn note_clone(later: &mut Function, base: &Function, original: BlockId, copy: BlockId) {
    // A clone is found in the source through its original, so that must still be there.
    if !later.contains(original) {
        return;
    }
    later.block_mut(copy).origin = Origin::CloneOf(original);
    let (copies, kept) = (later.block(copy).clone(), later.block(original).clone());
    let is_kept = side::body(&kept)
        .map(|inst| inst.id)
        .eq(side::body(base.block(original)).map(|inst| inst.id));
    for (old, new) in side::body(&kept).zip(side::body(&copies)).filter(|_| is_kept) {
        if !base.knows_value(new.id) {
            later.value_mut(new.id).origin = Origin::CloneOf(old.id);
        }
    }
}

struct Dump {
    title: String,
    remarks: Vec<String>,
    changes: Arc<[Change]>,
    /// Which side of the changes this step is.
    version: Marked,
    /// What it was compared with, unless that is the step before and both are whole.
    base: Option<Function>,
    relation: Relation,
    /// The version that passes worked on, and their names.
    work: Option<(Function, Vec<String>)>,
}

/// How a step's changes stand to the step before.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Follows,
    /// They start from a whole version that is older than the fragment before, whose changes may so show again.
    Repeats,
    Unrelated,
}

impl Reason for Dump {
    fn phase(&self) -> Phase {
        if self.version == Marked::Before { Phase::INPUT } else { Phase("version") }
    }

    fn kind(&self) -> &'static str {
        self.phase().0
    }

    fn narrate(&self, function: &Function) -> Narration {
        let size = prose::count(function.block_count(), "block");
        let mut sentences = self.remarks.clone();
        if is_fragment(function) {
            sentences.push(format!("This is a fragment: only {size} of the function."));
        }
        match (self.version, &self.changes[..]) {
            (Marked::Before, []) => sentences.push(format!("The first version, with {size}.")),
            (Marked::Before, _) => {
                sentences.push(format!(
                    "The first version, with {size}. What the second changes is marked."
                ));
            }
            (Marked::After, _) if self.relation == Relation::Unrelated => {
                sentences.push("It is not compared with any earlier version.".into());
            }
            (Marked::After, []) => {
                sentences.push("No difference, unless in names, order or debug information.".into())
            }
            (Marked::After, changes) => {
                if self.relation == Relation::Repeats {
                    sentences.push("This counts all changes since the last whole dump.".into());
                }
                let deeds = self.work.iter().flat_map(|(earlier, passes)| {
                    deeds::tell([earlier, function], changes, passes)
                });
                // What happened comes before what the log has to say of it.
                sentences.splice(..0, deeds);
                sentences.push(marks::summary(changes));
                let is_removal = |change: &Change| change.kind == ChangeKind::InstructionRemoved;
                if is_fragment(function) && changes.iter().any(is_removal) {
                    sentences.push("What was removed may have moved outside the fragment.".into());
                }
                let told = if self.work.is_some() && changes.len() > 1 { 0 } else { TOLD };
                sentences.extend(changes.iter().take(told).map(|it| prose::brief(&it.message)));
            }
        }
        if let Some(problem) = function.problems().first().filter(|_| !is_fragment(function)) {
            sentences.push(format!("This version is broken: {}.", problem.message));
        }
        Narration::new(&self.title, sentences.join(" "))
    }

    fn subjects(&self) -> Vec<Subject> {
        let changes = self.changes.iter().filter(|_| self.version == Marked::After);
        changes.filter_map(|change| change.after.or(change.before)).collect()
    }

    fn baseline(&self, function: &Function) -> Option<Function> {
        let mut base = self.base.clone()?;
        if is_fragment(function) && !is_fragment(&base) {
            let unseen: Vec<_> = base.block_ids().filter(|&id| !function.contains(id)).collect();
            unseen.into_iter().for_each(|id| base.remove_block(id));
        }
        Some(base)
    }

    fn kept_analysis(&self) -> Option<Box<dyn Any>> {
        (self.version == Marked::After).then(|| Box::new(self.changes.clone()) as Box<dyn Any>)
    }

    fn facts(&self, function: &Function) -> Annotations {
        let mut facts = marks::annotate(&self.changes, function, self.version);
        facts.merge(label_mask_calls(function));
        facts
    }

    fn explain(&self, function: &Function, selection: Subject) -> Annotations {
        explain_mask_calls(function, selection)
    }
}
