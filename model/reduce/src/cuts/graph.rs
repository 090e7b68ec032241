//! Cuts of the control-flow graph. None moves a block into another funclet, except by dissolving
//! its own funclet whole.

use std::sync::Arc;

use cfgscope_analysis::{Cfg, Coloring, Cycles};
use cfgscope_ir::{Block, BlockId, Edge, Function, Inst, Opcode, Operand, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use super::decoration::is_bundle;
use crate::Version;
use crate::editor::Editor;
use crate::tokens::Tokens;
use crate::uses::zero;

fn is_jump(inst: &Inst) -> bool {
    inst.opcode == Opcode::Br && inst.targets.len() == 1
}

/// The ids of the blocks after the entry that pass a test.
fn later_blocks(function: &Function, test: impl Fn(&Block) -> bool) -> Vec<BlockId> {
    function.blocks().skip(1).filter(|block| test(block)).map(|block| block.id).collect()
}

pub(super) fn funclets(version: &Version) -> Plan {
    let pads = |function: &Function| later_blocks(function, |block| block.pad().is_some());
    Plan::in_bodies(version, pads, |editor, pads| editor.remove_blocks(pads))
}

pub(super) fn blocks(version: &Version) -> Plan {
    let all = |function: &Function| later_blocks(function, |_| true);
    Plan::in_bodies(version, all, |editor, blocks| editor.remove_blocks(blocks))
}

/// Edges in the same slot come together, so that a run of them leaves each branch a way.
pub(super) fn edges(version: &Version) -> Plan {
    let places = |function: &Function| {
        let mut edges = Vec::new();
        for block in function.blocks().filter(|it| !it.terminator().is_some_and(is_jump)) {
            edges.extend((0..block.successors().len()).map(|slot| Edge { from: block.id, slot }));
        }
        edges.sort_by_key(|edge| edge.slot == 0);
        edges
    };
    Plan::in_bodies(version, places, |editor, edges| {
        let dropped: FxHashSet<_> = edges.iter().collect();
        editor.drop_edges(|edge, _| dropped.contains(&edge));
    })
}

pub(super) fn loops(version: &Version) -> Plan {
    let places = |function: &Function| {
        let (coloring, mut places) = (Coloring::of(function), Vec::new());
        for cycle in Cycles::of(&Cfg::of(function)).all() {
            let is_alike = |exit: &&BlockId| {
                coloring.colors(**exit) == coloring.colors(cycle.header())
                    && [**exit, cycle.header()].iter().all(|it| function.block(*it).pad().is_none())
            };
            places
                .extend(cycle.exit_blocks.iter().filter(is_alike).map(|it| (cycle.header(), *it)));
        }
        places
    };
    Plan::in_bodies(version, places, divert)
}

pub(super) fn bypass(version: &Version) -> Plan {
    let places = |function: &Function| {
        let is_plain =
            |id: &&BlockId| function.contains(**id) && function.block(**id).pad().is_none();
        let heads: FxHashMap<_, _> =
            function.blocks().filter_map(|block| Some((block.pad()?.id, block.id))).collect();
        let mut places = Vec::new();
        for block in function.blocks().skip(1) {
            let Some(ending) = block.terminator() else { continue };
            match ending.opcode {
                Opcode::CatchSwitch => {
                    places.extend(ending.unwind_target().map(|to| (block.id, to)))
                }
                Opcode::CleanupRet => {
                    let head = ending.locals().next().and_then(|pad| heads.get(&pad).copied());
                    places.extend(head.zip(ending.unwind_target()));
                }
                Opcode::CatchRet => {}
                _ if block.pad().is_some() => {}
                _ => {
                    places.extend(ending.targets.iter().filter(is_plain).map(|to| (block.id, *to)))
                }
            }
        }
        places.dedup();
        places
    };
    Plan::in_bodies(version, places, divert)
}

/// Has the edges to the first block of each pair lead to the second.
fn divert(editor: &mut Editor<'_>, pairs: &[(BlockId, BlockId)]) {
    for &(skipped, target) in pairs {
        for block in editor.blocks().iter().filter(|it| it.successors().contains(&skipped)) {
            let mut ending: Vec<Inst> = block.terminator().into_iter().cloned().collect();
            ending[0].remap(|_| None, |id| (id == skipped).then_some(target));
            editor.end(block.id, ending, Some(skipped));
        }
    }
}

pub(super) fn merge(version: &Version) -> Plan {
    let places = |function: &Function| {
        let cfg = Cfg::of(function);
        let follows = |block: &Arc<Block>| {
            let &[first] = cfg.predecessors(block.id) else { return None };
            let is_named = function.module().is_address_taken(function.name(), &block.name);
            let is_led_to = function.block(first).terminator().is_some_and(is_jump);
            (is_led_to && !is_named).then_some((first, block.id))
        };
        function.blocks().skip(1).filter_map(follows).collect()
    };
    Plan::in_bodies(version, places, |editor, pairs| {
        let mut hosts = FxHashMap::default();
        for &(mut first, second) in pairs {
            while let Some(host) = hosts.get(&first) {
                first = *host;
            }
            if first != second {
                append(editor, first, second);
                hosts.insert(second, first);
            }
        }
    })
}

fn append(editor: &mut Editor<'_>, first: BlockId, second: BlockId) {
    let second = editor.function.block(second).clone();
    for phi in second.phis() {
        phi.operand(0).into_iter().for_each(|value| editor.replace(phi.id, value.clone()));
    }
    let insts = &mut editor.function.block_mut(first).insts;
    insts.pop();
    insts.extend(second.insts[second.phis().count()..].iter().cloned());
    for &next in second.successors() {
        editor.edit_phis(next, |phi| phi.remap(|_| None, |id| (id == second.id).then_some(first)));
    }
    editor.function.remove_block(second.id);
}

pub(super) fn endings(version: &Version) -> Plan {
    let places = |function: &Function| {
        let coloring = Coloring::of(function);
        let result = &function.header().signature.result;
        let ret = match result {
            Type::Void => Some(Inst::ret(None)),
            _ => zero(result).map(|it| Inst::ret(Some(Operand::new(result.clone(), it)))),
        };
        let place = |block: &Arc<Block>| {
            let old = block.terminator()?;
            let is_in_body =
                coloring.colors(block.id).iter().all(|it| Some(*it) == function.entry());
            let last = ret.clone().filter(|_| is_in_body).unwrap_or_else(Inst::unreachable);
            match old.opcode {
                Opcode::Ret | Opcode::Unreachable | Opcode::CatchSwitch => None,
                // That is how a cleanup should end, and it is no larger.
                Opcode::CleanupRet if old.targets.is_empty() => None,
                Opcode::Invoke => Some((block.id, vec![old.to_call(), last])),
                _ => Some((block.id, vec![last])),
            }
        };
        function.blocks().filter_map(place).collect()
    };
    Plan::in_bodies(version, places, |editor, places| {
        places.iter().for_each(|(block, ending)| editor.end(*block, ending.clone(), None));
    })
}

pub(super) fn dissolve(version: &Version) -> Plan {
    let is_head = |block: &Block| block.pad().is_some_and(|it| it.opcode != Opcode::CatchSwitch);
    let Plan { places, cut } = Plan::in_bodies(
        version,
        |function| later_blocks(function, is_head),
        |editor, heads| heads.iter().for_each(|head| _ = dissolve_one(editor, *head)),
    );
    Plan { places, cut: Box::new(move |range| without_idle_bundles(&cut(range))) }
}

/// Makes a funclet plain code of its parent. `None` if its catchswitch is gone already.
fn dissolve_one(editor: &mut Editor<'_>, head: BlockId) -> Option<()> {
    let pad = editor.function.block(head).pad()?.clone();
    let is_own_switch = |it: &Inst| pad.operand(0) == Some(&it.id.into());
    let (entry, parent) = match pad.opcode {
        Opcode::CatchPad => {
            let switch =
                editor.blocks().into_iter().find(|it| it.pad().is_some_and(is_own_switch))?;
            let parent = switch.pad()?.operand(0)?.clone();
            editor.end(switch.id, vec![Inst::jump(head)], None);
            (switch.id, parent)
        }
        Opcode::CleanupPad => (head, pad.operand(0)?.clone()),
        _ => (head, Value::None),
    };
    let mut others = FxHashSet::default();
    for block in editor.blocks() {
        let Some(ending) = block.terminator() else { continue };
        let leaves_it = ending.operand(0) == Some(&pad.id.into());
        let is_beside = *ending.funclet_bundle().unwrap_or(&Value::None) == parent;
        let new = match ending.opcode {
            Opcode::CatchRet if leaves_it => Inst::jump(*ending.targets.first()?),
            Opcode::CleanupRet if leaves_it => Inst::unreachable(),
            Opcode::Invoke if ending.unwind_target() == Some(entry) && is_beside => {
                Inst::jump(entry)
            }
            _ => {
                others.extend((ending.unwind_target() == Some(entry)).then_some(block.id));
                continue;
            }
        };
        editor.end(block.id, vec![new], None);
    }
    editor.drop_edges(|edge, to| to == entry && others.contains(&edge.from));
    editor.delete(|inst| inst.id == pad.id);
    for id in editor.function.block_ids().collect::<Vec<_>>() {
        let insts = editor.function.block_mut(id).insts.iter_mut();
        for user in
            insts.filter(|it| pad.opcode.is_funclet_pad() && it.locals().any(|id| id == pad.id))
        {
            Arc::make_mut(user).remap(|id| (id == pad.id).then(|| parent.clone()), |_| None);
        }
    }
    Some(())
}

/// Without `"funclet"(token none)`, which a call has once its funclet is dissolved into the body.
fn without_idle_bundles(text: &str) -> String {
    let tokens = Tokens::of(text);
    let is_idle = |at: &usize| {
        is_bundle(&tokens, *at)
            && (tokens.word(*at), tokens.word(at + 3)) == ("\"funclet\"", "none")
    };
    tokens.without(tokens.all().filter(is_idle).map(|at| tokens.phrase(at)))
}
