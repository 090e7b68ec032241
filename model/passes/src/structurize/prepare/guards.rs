//! Leads edges with different targets through one block, which then sends control on.

use std::sync::Arc;

use cfgscope_ir::{BlockId, Inst, IntPredicate, Operand, Place, Type, Value};
use cfgscope_trace::Halt;
use rustc_hash::FxHashMap;

use crate::structurize::editor::{Editor, Test};
use crate::structurize::incoming::Entry;
use crate::structurize::story::Route;

/// With more targets than this, one number says which is meant, in place of a flag for each.
const MOST_FLAGS: usize = 32;
const INDEX: Type = Type::Int(32);

/// A block whose edges are redirected.
struct Redirected {
    block: BlockId,
    /// Indices into the targets: where it goes if its condition is true, and if it is false.
    /// They are equal if only one edge is redirected.
    choices: [usize; 2],
    condition: Value,
}

/// Redirects `edges`, whose two or more `targets` are listed in the order to test them in, through
/// a chain of guard blocks. Gives that chain. Values that no PHI carried are the caller's to mend.
pub(super) fn insert(
    editor: &mut Editor<'_, '_>,
    name: &str,
    place: Place,
    edges: &[(BlockId, BlockId)],
    targets: &[BlockId],
) -> Result<Vec<BlockId>, Halt> {
    let sources = sources(editor, edges, targets);
    let mut guards = vec![editor.recorder.add_block(name, place)];
    for previous in 0..targets.len() - 2 {
        guards.push(editor.recorder.add_block(name, Place::After(guards[previous])));
    }
    let routes: Arc<[Route]> = edges.iter().map(|&(from, to)| route(editor, from, to)).collect();
    editor.ledger.guards.extend(guards.iter().map(|guard| (*guard, routes.clone())));
    for (index, &target) in targets.iter().enumerate() {
        let sender = guards[index.min(guards.len() - 1)];
        for (phi, ty) in editor.phis(target) {
            editor.recorder.check_limits()?;
            let entries = sources.iter().map(|source| match source.choices.contains(&index) {
                true => (source.block, editor.incoming.value(editor.recorder, phi, source.block)),
                false => (source.block, Value::Poison),
            });
            let moved = Inst::phi(ty, entries);
            let moved =
                editor.recorder.append(guards[0], &editor.derived_name(phi, ".moved"), moved);
            editor.incoming.set(editor.recorder, phi, sender, Entry::New(moved.into()));
        }
    }
    let conditions = match targets.len() {
        ..=MOST_FLAGS => flags(editor, &sources, &guards, targets),
        _ => comparisons(editor, &sources, &guards),
    };
    for (index, condition) in conditions.into_iter().enumerate() {
        let otherwise = guards.get(index + 1).unwrap_or(&targets[index + 1]);
        editor.end_with(guards[index], Inst::branch(condition, targets[index], *otherwise));
    }
    for Redirected { block, choices, .. } in sources {
        if editor.successors(block).iter().all(|to| choices.iter().any(|it| targets[*it] == *to)) {
            editor.jump(block, guards[0]);
        } else {
            editor.recorder.retarget(block, targets[choices[0]], guards[0]);
        }
    }
    for &target in targets {
        editor.incoming.write_unless_wide(editor.recorder, target);
        editor.fold_phis(target);
    }
    Ok(guards)
}

/// How many PHIs a chain of guards needs to choose among its targets.
pub(super) fn choice_phis(targets: usize) -> usize {
    if targets <= MOST_FLAGS { targets - 1 } else { 1 }
}

fn route(editor: &Editor<'_, '_>, from: BlockId, to: BlockId) -> Route {
    let condition = editor.terminator(from).and_then(|branch| branch.operand(0));
    let test = match (condition, editor.successors(from)) {
        (Some(condition), &[a, b]) if a != b => Test::for_slot(condition, usize::from(b == to)),
        _ => Test::TRUE,
    };
    Route { from, to, test }
}

fn sources(
    editor: &Editor<'_, '_>,
    edges: &[(BlockId, BlockId)],
    targets: &[BlockId],
) -> Vec<Redirected> {
    let indices: FxHashMap<_, _> = targets.iter().copied().zip(0..).collect();
    let mut edges = edges.to_vec();
    edges.sort();
    let source = |edges: &[(BlockId, BlockId)]| {
        let (block, only) = edges[0];
        let choices = match *editor.successors(block) {
            [if_true, if_false] if edges.len() == 2 => [if_true, if_false],
            _ => [only, only],
        };
        let condition = editor.terminator(block).and_then(|branch| branch.operand(0)).cloned();
        Redirected {
            block,
            choices: choices.map(|it| indices[&it]),
            condition: condition.unwrap_or(Value::TRUE),
        }
    };
    edges.chunk_by(|a, b| a.0 == b.0).map(source).collect()
}

/// For each guard, a PHI that says whether its target is meant, given that no earlier one is.
fn flags(
    editor: &mut Editor<'_, '_>,
    sources: &[Redirected],
    guards: &[BlockId],
    targets: &[BlockId],
) -> Vec<Value> {
    let flag = |index: usize| {
        let entries = sources.iter().map(|source| {
            let test = match source.choices.iter().position(|choice| *choice == index) {
                Some(slot) if source.choices[1 - slot] > index => {
                    Test::for_slot(&source.condition, slot)
                }
                Some(_) => Test::TRUE,
                None => Test::FALSE,
            };
            (source.block, editor.materialize(&test, source.block))
        });
        let phi = Inst::phi(Type::BOOL, entries);
        let name = format!("Guard.{}", editor.recorder.block(targets[index]).name.raw());
        editor.recorder.append(guards[0], &name, phi).into()
    };
    (0..guards.len()).map(flag).collect()
}

/// For each guard, a comparison with a PHI that holds the number of the target that is meant.
fn comparisons(
    editor: &mut Editor<'_, '_>,
    sources: &[Redirected],
    guards: &[BlockId],
) -> Vec<Value> {
    let number = |index: usize| Operand::new(INDEX, Value::Int(index as i128));
    let entries = sources.iter().map(|source| {
        let [if_true, if_false] = source.choices.map(number);
        if if_true == if_false {
            return (source.block, if_true.value);
        }
        let select = Inst::select(source.condition.clone(), if_true, if_false);
        (source.block, editor.recorder.append(source.block, "target.bb.idx", select).into())
    });
    let phi = Inst::phi(INDEX, entries);
    let meant = Operand::new(INDEX, editor.recorder.append(guards[0], "merged.bb.idx", phi));
    let compare = |(index, guard): (usize, &BlockId)| {
        let compare = Inst::icmp(IntPredicate::Eq, meant.clone(), number(index).value);
        editor.recorder.append(*guard, "Guard", compare).into()
    };
    guards.iter().enumerate().map(compare).collect()
}
