//! Versions of a function as a trace, so that whatever shows a pass can show them too.

use std::sync::Arc;

use cfgscope_ir::{BlockId, Edge, Function, Origin, ValueId};

use super::marks::{self, Version};
use super::{Change, ChangeKind, Comparison, Strictness, is_fragment, side};
use crate::{
    Annotations, MAX_STEPS, Narration, Outcome, Phase, Progress, Reason, Step, Subject, Trace,
    prose,
};

/// How many changes a step spells out. Its table has them all.
const TOLD: usize = 3;

/// One step for each version, under its title, in which whatever was matched keeps its id. Of just
/// two versions, the first is marked with what is about to change. `None` if there are none.
pub fn timeline(
    versions: impl IntoIterator<Item = (String, Function)>,
    strictness: Strictness,
    progress: &Progress,
) -> Option<Trace> {
    let mut versions = versions.into_iter();
    let (title, input) = versions.next()?;
    let mut whole = Some(input.clone()).filter(|function| !is_fragment(function));
    let (mut steps, mut latest, mut outcome) = (Vec::new(), input.clone(), Outcome::Finished);
    for (title, function) in versions {
        if progress.is_cancelled() {
            outcome = Outcome::Cancelled;
            break;
        } else if steps.len() == MAX_STEPS {
            outcome = Outcome::TooLarge(format!("{MAX_STEPS} steps"));
            break;
        }
        // Only another dump of the same loop says more about a fragment than the whole function does.
        let base =
            whole.as_ref().filter(|_| !is_same_fragment(&latest, &function)).unwrap_or(&latest);
        let (function, changes) = succeed(base, &latest, &function, strictness);
        let changes_ir = !function.blocks().eq(latest.blocks()) || !changes.is_empty();
        let repeats = is_fragment(&latest) && !std::ptr::eq(base, &latest);
        let base = (is_fragment(&latest) || is_fragment(&function)).then(|| base.clone());
        if !is_fragment(&function) {
            whole = Some(function.clone());
        }
        latest = function.clone();
        steps.push((
            Dump { title, changes, version: Version::After, base, repeats },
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
        Dump { title, changes, version: Version::Before, base: None, repeats: false },
        input,
        false,
    ));
    Some(Trace::new(first, steps.into_iter().map(step), outcome))
}

/// Whether one version of a timeline may lack blocks of another just because it is a fragment.
pub fn is_silent_on(version: &Function, other: &Function) -> bool {
    is_fragment(version) && !is_same_fragment(version, other)
}

fn is_same_fragment(earlier: &Function, later: &Function) -> bool {
    let start = |function: &Function| function.blocks().next().map(|block| block.name.clone());
    is_fragment(earlier) && is_fragment(later) && start(earlier) == start(later)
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
    changes: Arc<[Change]>,
    /// Which side of the changes this step is.
    version: Version,
    /// What it was compared with, if it or the step before is a fragment.
    base: Option<Function>,
    /// Whether that is older than the fragment before it, whose changes may so show again.
    repeats: bool,
}

impl Reason for Dump {
    fn phase(&self) -> Phase {
        if self.version == Version::Before { Phase::INPUT } else { Phase("version") }
    }

    fn kind(&self) -> &'static str {
        self.phase().0
    }

    fn narrate(&self, function: &Function) -> Narration {
        let size = prose::count(function.block_count(), "block");
        let mut sentences = Vec::new();
        if is_fragment(function) {
            sentences.push(format!("This is a fragment: only {size} of the function."));
        }
        match (self.version, &self.changes[..]) {
            (Version::Before, []) => sentences.push(format!("The first version, with {size}.")),
            (Version::Before, _) => {
                sentences.push(format!(
                    "The first version, with {size}. What the second changes is marked."
                ));
            }
            (Version::After, []) => {
                sentences.push("No difference, unless in names, order or debug information.".into())
            }
            (Version::After, changes) => {
                if self.repeats {
                    sentences.push("This counts all changes since the last whole dump, including those of the passes that dumped only a part.".into());
                }
                sentences.push(marks::summary(changes));
                sentences.extend(changes.iter().take(TOLD).map(|change| change.message.clone()));
            }
        }
        if let Some(problem) = function.problems().first().filter(|_| !is_fragment(function)) {
            sentences.push(format!("This version is broken: {}.", problem.message));
        }
        Narration::new(&self.title, sentences.join(" "))
    }

    fn subjects(&self) -> Vec<Subject> {
        let changes = self.changes.iter().filter(|_| self.version == Version::After);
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

    fn facts(&self, function: &Function) -> Annotations {
        marks::annotate(&self.changes, function, self.version)
    }
}
