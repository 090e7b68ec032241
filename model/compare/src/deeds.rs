//! What a pass did to a function, in a sentence.
//!
//! A pass's name only says what to look for. Each sentence is made if the two versions bear it out,
//! and if none does, the caller counts the changes instead.

mod gpu;
mod loops;

use std::collections::BTreeMap;

use cfgscope_analysis::{Cfg, Cycles, prose};
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Function, Inst, Name, Opcode, ValueId};
use rustc_hash::FxHashMap;

use super::side::body;
use super::{Change, ChangeKind, is_fragment};

/// More sentences than this are no summary.
const TOLD: usize = 2;

type Recognizer = fn(&Deeds<'_>) -> Option<String>;

/// A part of the names of the passes that do something, and how to tell that they did.
const RECOGNIZERS: [(&str, Recognizer); 16] = [
    ("structurize", gpu::structurized),
    ("annotate", gpu::masked),
    ("inlin", inlined),
    ("unswitch", loops::unswitched),
    ("vectoriz", loops::vectorized),
    ("unroll", loops::unrolled),
    ("", loops::gone),
    ("rotate", loops::rotated),
    ("indvar", loops::widened),
    ("licm", loops::moved_out),
    ("loopsimplifypass", loops::simplified),
    ("lcssa", loops::closed),
    ("sroa", promoted),
    ("promotepass", promoted),
    ("", selected),
    ("", emptied),
];

/// Two versions that share their ids, and the passes that ran between them.
struct Deeds<'a> {
    before: Shape<'a>,
    after: Shape<'a>,
    changes: &'a [Change],
    /// Whether a single pass made all the changes.
    is_one_pass: bool,
}

struct Shape<'a> {
    function: &'a Function,
    cfg: Cfg,
    cycles: Cycles,
    insts: FxHashMap<ValueId, (BlockId, &'a Inst)>,
}

pub(super) fn tell(
    [before, after]: [&Function; 2],
    changes: &[Change],
    passes: &[String],
) -> Vec<String> {
    if is_fragment(before) || is_fragment(after) {
        return Vec::new();
    }
    let (before, after) = (Shape::of(before), Shape::of(after));
    let deeds = Deeds { before, after, changes, is_one_pass: passes.len() == 1 };
    let names = passes.join(" ").to_lowercase();
    let fitting = RECOGNIZERS.iter().filter(|(part, _)| names.contains(part));
    let mut sentences: Vec<_> = fitting.filter_map(|(_, recognize)| recognize(&deeds)).collect();
    sentences.dedup();
    sentences.truncate(if deeds.is_one_pass { 1 } else { TOLD });
    sentences
}

impl<'a> Shape<'a> {
    fn of(function: &'a Function) -> Self {
        let cfg = Cfg::of(function);
        let insts = function.insts().map(|(block, inst)| (inst.id, (block, &**inst))).collect();
        Self { function, cycles: Cycles::abridged(&cfg), cfg, insts }
    }

    fn all(&self, opcode: Opcode) -> impl Iterator<Item = &'a Inst> + use<'a> {
        self.function.insts().map(|(_, inst)| &**inst).filter(move |inst| inst.opcode == opcode)
    }

    /// Each conditional branch and switch, as its block and its condition.
    fn branches(&self) -> impl Iterator<Item = (BlockId, ValueId)> {
        self.function.blocks().filter_map(|block| {
            let branch = block.terminator()?;
            let condition = branch.operand(0)?.as_local()?;
            matches!(branch.opcode, Opcode::Br | Opcode::Switch).then_some((block.id, condition))
        })
    }

    fn calls(&self) -> BTreeMap<&'a Name, usize> {
        let mut counts = BTreeMap::new();
        for name in self.function.insts().filter_map(|(_, inst)| inst.callee_name()) {
            *counts.entry(name).or_default() += 1;
        }
        counts
    }
}

impl Deeds<'_> {
    fn has(&self, kind: ChangeKind) -> bool {
        self.changes.iter().any(|change| change.kind == kind)
    }
}

/// The first of two wordings for one thing, and the second for several.
fn by_number<'a>(number: usize, one: &'a str, several: &'a str) -> &'a str {
    if number == 1 { one } else { several }
}

fn inlined(deeds: &Deeds<'_>) -> Option<String> {
    let left = deeds.after.calls();
    let mut calls = deeds.before.calls();
    calls.retain(|name, count| !name.as_str().starts_with("llvm.") && left.get(name) < Some(count));
    let [old, new] = [&deeds.before, &deeds.after].map(|shape| shape.insts.len());
    let lost: usize = calls.iter().map(|(name, count)| count - left.get(name).unwrap_or(&0)).sum();
    // The inliner also deletes calls that do nothing.
    let has_grown = new + lost > old;
    let callees = prose::list(calls.keys().map(|name| prose::global(name)));
    (lost > 0 && has_grown && deeds.is_one_pass).then(|| match calls.len() {
        1 => format!("{callees} was inlined."),
        _ => format!("Calls of {callees} were inlined or dropped."),
    })
}

fn promoted(deeds: &Deeds<'_>) -> Option<String> {
    let Deeds { before, after, .. } = deeds;
    let gone: Vec<_> =
        before.all(Opcode::Alloca).filter(|slot| !after.insts.contains_key(&slot.id)).collect();
    // A slot that was split leaves new ones.
    let is_all = after.all(Opcode::Alloca).all(|slot| before.insts.contains_key(&slot.id));
    let slots = prose::count(gone.len(), "stack slot");
    let loads = |shape: &Shape<'_>| shape.all(Opcode::Load).count();
    (is_all && !gone.is_empty() && loads(after) < loads(before))
        .then(|| format!("{slots} gave way to plain values."))
}

fn selected(deeds: &Deeds<'_>) -> Option<String> {
    let Deeds { before, after, .. } = deeds;
    let tally = |conditions: &mut dyn Iterator<Item = ValueId>| {
        let mut counts = BTreeMap::<_, usize>::new();
        conditions.for_each(|condition| *counts.entry(condition).or_default() += 1);
        counts
    };
    let [(old_branches, old_selects), (new_branches, new_selects)] = [before, after].map(|shape| {
        let mut selects = shape.all(Opcode::Select).filter_map(|it| it.operand(0)?.as_local());
        (tally(&mut shape.branches().map(|(_, condition)| condition)), tally(&mut selects))
    });
    let is_converted = |condition: &&ValueId| {
        new_branches.get(condition) < old_branches.get(condition)
            && new_selects.get(condition) > old_selects.get(condition)
    };
    let conditions: Vec<_> = old_branches.keys().filter(is_converted).collect();
    let names = prose::list(conditions.iter().map(|id| after.function.show_local(**id)));
    match conditions.len() {
        0 => None,
        1 => Some(format!("The branch on {names} became a select.")),
        _ => Some(format!("The branches on {names} became selects.")),
    }
}

fn emptied(deeds: &Deeds<'_>) -> Option<String> {
    let Deeds { before, after, changes, .. } = deeds;
    let is_loss = |change: &&Change| {
        matches!(change.kind, ChangeKind::BlockRemoved | ChangeKind::BlockMerged)
    };
    let only_jumps = |change: &Change| {
        let Some(Subject::Block(id)) = change.before else { return false };
        let block = before.function.block(id);
        body(block).next().is_none()
            && block.terminator().is_some_and(|it| it.opcode == Opcode::Br && it.targets.len() == 1)
    };
    let lost = changes.iter().filter(is_loss).count();
    let work = |shape: &Shape<'_>| shape.function.blocks().flat_map(|block| body(block)).count();
    let is_all = changes.iter().filter(is_loss).all(only_jumps)
        && after.function.block_count() + lost == before.function.block_count()
        && work(before) == work(after);
    let what = by_number(lost, "An empty block is", "Empty blocks are");
    (lost > 0 && is_all).then(|| format!("{what} gone."))
}
