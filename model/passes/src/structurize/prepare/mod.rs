//! Leaves two-way branches, one exit, and loops that have one header and one exit block.
//! Each part acts only where it is needed.

mod cycles;
mod exits;
mod forecast;
mod guards;
mod switches;

use cfgscope_analysis::{Cfg, Cycles};
use cfgscope_ir::{BlockId, Function, Opcode, Value};
use cfgscope_trace::Halt;
pub(super) use exits::fixed_exit;

use super::editor::Editor;
use super::story::{Deed, Preparation};

pub(super) const STOPS: &[&str] = &["switches", "exits", "cycles", "prepare"];

pub(super) fn run(editor: &mut Editor<'_, '_>, stop_after: Option<&str>) -> Result<(), Halt> {
    if is_prepared(editor.recorder.function()) {
        return Ok(());
    }
    remove_unreachable(editor)?;
    let parts = [switches::lower, exits::unify, cycles::make_reducible, cycles::unify_exits];
    for (part, stop) in parts.into_iter().zip(STOPS) {
        part(editor)?;
        if stop_after == Some(stop) {
            break;
        }
    }
    Ok(())
}

fn is_prepared(function: &Function) -> bool {
    let cfg = Cfg::of(function);
    let ends = || cfg.postorder().into_iter().filter_map(|it| function.block(it).terminator());
    ends().all(|end| end.opcode != Opcode::Switch)
        && ends().filter(|end| end.successors().is_empty()).count() == 1
        && Cycles::of(&cfg).all().iter().all(|it| it.is_reducible() && it.exit_blocks.len() == 1)
}

pub(super) fn remove_unreachable(editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
    let cfg = Cfg::of(editor.recorder.function());
    let mut is_reachable = vec![false; cfg.id_limit()];
    cfg.postorder().iter().for_each(|block| is_reachable[block.index()] = true);
    let blocks: Vec<BlockId> =
        cfg.blocks().iter().copied().filter(|it| !is_reachable[it.index()]).collect();
    for &block in &blocks {
        editor.recorder.remove_block(block);
        for &to in cfg.successors(block).iter().filter(|to| is_reachable[to.index()]) {
            editor.incoming.invalidate(to);
        }
    }
    editor.incoming.write_all(editor.recorder);
    // Debug information may still mention their values.
    for &block in &blocks {
        for inst in &editor.recorder.block(block).clone().insts {
            editor.recorder.replace_uses(inst.id, &Value::Poison);
        }
    }
    editor.step_if_edited(Deed::Prune(blocks))
}

/// Mends each of `faults` in a step of its own. The last step leaves no PHI stale.
fn mend_each<T>(
    editor: &mut Editor<'_, '_>,
    faults: Vec<T>,
    mut mend: impl FnMut(&mut Editor<'_, '_>, T) -> Result<Preparation, Halt>,
) -> Result<(), Halt> {
    let mut faults = faults.into_iter().peekable();
    while let Some(fault) = faults.next() {
        let preparation = mend(editor, fault)?;
        if faults.peek().is_none() {
            editor.incoming.write_all(editor.recorder);
        }
        editor.step(Deed::Prepare(preparation))?;
    }
    Ok(())
}
