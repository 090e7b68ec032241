//! What each step of the pass holds, and how it is put into words.

mod cleanup;
mod clone;
mod color;
mod demote;
mod implausible;
mod prune;
mod table;
mod unreachable;

use std::any::Any;
use std::sync::Arc;

use cfgscope_analysis::{Cfg, prose};
use cfgscope_annotations::{Annotations, Mark, Subject, Tone};
use cfgscope_ir::{BlockId, Function, Inst, Opcode, Value};
use cfgscope_trace::{Narration, Phase, Reason};
pub(super) use cleanup::Cleanup;
pub(super) use clone::{Catchret, Cloning, Copied};
pub(super) use color::{Assign, ColorCheck, Colored};
pub(super) use demote::{Demoted, Demotion, Harm, Reload};
pub(super) use implausible::{Implausible, Offense};
pub(super) use prune::Pruned;
pub(super) use table::ColorTable;
pub(super) use unreachable::{BranchFold, Rewrite};

use super::{CLEANUP, COLOR, IMPLAUSIBLE, UNREACHABLE};

/// The part of a [`Reason`] that differs from one kind of step to another.
pub(super) trait Event: Send + Sync + 'static {
    fn kind(&self) -> &'static str;

    fn subjects(&self) -> Vec<Subject>;

    fn narrate(&self, function: &Function) -> Narration;

    fn continues(&self) -> bool {
        false
    }

    fn is_routine(&self) -> bool {
        false
    }

    fn facts(&self, _function: &Function) -> Annotations {
        Annotations::default()
    }
}

pub(super) struct Step<E> {
    pub phase: Phase,
    pub event: E,
    pub table: Option<ColorTable>,
    /// The PHIs that went because they lost an edge in this step.
    pub folded: Vec<Replaced>,
    pub is_replay: bool,
}

/// An instruction that is gone, and the value that its users have instead.
pub(super) struct Replaced {
    pub inst: Arc<Inst>,
    pub value: Value,
}

impl<E: Event> Reason for Step<E> {
    fn phase(&self) -> Phase {
        self.phase
    }

    fn kind(&self) -> &'static str {
        self.event.kind()
    }

    fn subjects(&self) -> Vec<Subject> {
        self.event.subjects()
    }

    fn narrate(&self, function: &Function) -> Narration {
        let Narration { mut title, mut text } = self.event.narrate(function);
        // A PHI that has no entry left is in a block that is about to go.
        let folded: Vec<_> = self.folded.iter().filter(|it| !it.inst.targets.is_empty()).collect();
        if !folded.is_empty() {
            let list = prose::list(folded.iter().map(|it| it.describe(function)));
            text += &format!(" A PHI that is left with one value is replaced by it: {list}.");
        }
        if self.is_replay && ![UNREACHABLE, COLOR].contains(&self.phase) {
            title += " (reconstruction)";
        }
        Narration { title, text: prose::brief(&text) }
    }

    fn continues(&self) -> bool {
        self.event.continues()
    }

    fn is_routine(&self) -> bool {
        self.event.is_routine()
    }

    fn facts(&self, function: &Function) -> Annotations {
        let mut facts = self.event.facts(function);
        if let Some(table) = &self.table {
            facts.tables.extend(table.show(function, self.subjects().first()));
        }
        if [UNREACHABLE, IMPLAUSIBLE, CLEANUP].contains(&self.phase) {
            facts.marks.extend(ghosts(function));
        }
        facts
    }

    fn kept_analysis(&self) -> Option<Box<dyn Any>> {
        Some(Box::new(self.table.as_ref()?.coloring()))
    }
}

impl Replaced {
    fn describe(&self, function: &Function) -> String {
        let value = function.show_value(&self.value, &self.inst.ty);
        format!("{} becomes {value}", function.show_local(self.inst.id))
    }
}

/// Dims the blocks that nothing reaches any more.
fn ghosts(function: &Function) -> Vec<Mark> {
    let mut is_reached = vec![false; function.block_id_limit()];
    Cfg::of(function).postorder().into_iter().for_each(|block| is_reached[block.index()] = true);
    let dead = function.blocks().filter(|block| !is_reached[block.id.index()]);
    let detail = "No path from the entry reaches this block, so it will be deleted.";
    dead.map(|block| Mark::new(block.id, Tone::Ghost).detail(detail)).collect()
}

/// `the call to @log`, `the store`, `the catchret`.
fn mention(function: &Function, inst: &Inst) -> String {
    match inst.opcode {
        Opcode::Call => format!("the call to {}", callee(function, inst)),
        Opcode::Invoke => format!("the invoke of {}", callee(function, inst)),
        opcode => format!("the {}", opcode.word()),
    }
}

fn callee(function: &Function, call: &Inst) -> String {
    match (call.callee_name(), &call.operands[0]) {
        (Some(name), _) => prose::global(name),
        (None, callee) if callee.value.as_constant().is_some() => "a constant".to_owned(),
        (None, callee) => function.show_value(&callee.value, &callee.ty),
    }
}

/// Names a few funclets, and counts many.
fn funclets(function: &Function, heads: &[BlockId]) -> String {
    match heads.len() {
        ..5 => prose::list(heads.iter().map(|head| prose::funclet(function, *head))),
        count => format!("{count} funclets"),
    }
}

/// The form of a word that goes with a number.
fn form<'a>(count: usize, one: &'a str, many: &'a str) -> &'a str {
    if count == 1 { one } else { many }
}

fn subjects<T: Copy + Into<Subject>>(items: &[T]) -> impl Iterator<Item = Subject> {
    items.iter().map(|item| (*item).into())
}
