//! Every path to a use must pass its definition.

use cfgscope_analysis::Dominators;
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Opcode, ValueId};
use rustc_hash::FxHashMap;

use super::Code;
use super::checker::{Checker, Site};

/// An operand. A PHI uses its operands at the end of their incoming blocks.
#[derive(Clone, Copy)]
struct Use<'a> {
    user: Site<'a>,
    incoming: Option<BlockId>,
}

impl Use<'_> {
    fn block(self) -> BlockId {
        self.incoming.unwrap_or(self.user.block)
    }

    fn subject(self) -> Subject {
        let user = self.user.inst.id;
        self.incoming.map_or(user.into(), |from| Subject::PhiEntry { phi: user, from })
    }
}

struct Availability {
    dominators: Dominators,
    /// For each block, how many edges can be the first to reach it.
    ways_in: Vec<usize>,
}

impl Availability {
    fn of(checker: &Checker<'_>) -> Self {
        let dominators = Dominators::of(&checker.cfg);
        let mut ways_in = vec![0; checker.cfg.id_limit()];
        for &from in dominators.preorder() {
            for &to in checker.cfg.successors(from) {
                ways_in[to.index()] += usize::from(!dominators.dominates(to, from));
            }
        }
        Self { dominators, ways_in }
    }

    fn reaches(&self, definition: Site<'_>, at: Use<'_>) -> bool {
        if !self.dominators.is_reachable(at.block()) {
            return true;
        }
        match (definition.inst.opcode, definition.inst.successors()) {
            // An invoke's result only exists on its normal edge.
            (Opcode::Invoke, &[normal, _]) => {
                (at.incoming == Some(definition.block) && at.user.block == normal)
                    || (self.ways_in[normal.index()] == 1
                        && self.dominators.parent(normal) == Some(definition.block)
                        && self.dominators.dominates(normal, at.block()))
            }
            _ if definition.block == at.block() => {
                at.incoming.is_some() || definition.position < at.user.position
            }
            _ => self.dominators.dominates(definition.block, at.block()),
        }
    }
}

/// Reports each value's first bad use, and marks the others with it.
pub(super) fn check(checker: &mut Checker<'_>) {
    let availability = Availability::of(checker);
    let mut reported: FxHashMap<ValueId, usize> = FxHashMap::default();
    for user in checker.sites() {
        for (index, operand) in user.inst.operands.iter().enumerate() {
            let Some(definition) = checker.definition(&operand.value) else { continue };
            let at = Use { user, incoming: user.inst.is_phi().then(|| user.inst.targets[index]) };
            if operand.is_debug() || availability.reaches(definition, at) {
                continue;
            }
            let index = *reported.entry(definition.inst.id).or_insert_with(|| {
                let (message, hint) = explain(checker, &availability.dominators, definition, at);
                checker.report(Code::NotDominated, user, message, hint).mark([definition.inst.id]);
                checker.findings.len() - 1
            });
            checker.findings[index].mark([at.subject()]);
        }
    }
}

fn explain(
    checker: &Checker<'_>,
    dominators: &Dominators,
    definition: Site<'_>,
    at: Use<'_>,
) -> (String, &'static str) {
    let value = checker.function.show_local(definition.inst.id);
    let (home, there) = (checker.label(definition.block), checker.label(at.block()));
    let usage = match at.incoming {
        Some(_) => format!("This PHI takes {value} from {there}"),
        None => format!("This {} uses {value}", at.user.word()),
    };
    let merge = match definition.inst.opcode.is_funclet_pad() {
        true => {
            "A token cannot go through a PHI: name the pad that this code really belongs to, or give each funclet its own copy of the block."
        }
        false => {
            "Merge the paths with a PHI, or define the value in a block that all of them pass."
        }
    };
    if at.incoming.is_none() && definition.inst.id == at.user.inst.id {
        (
            format!("{usage}, its own result."),
            "Only a PHI may do that. Carry the value round the loop in one.",
        )
    } else if at.incoming.is_none() && definition.block == at.block() {
        (
            format!("{usage}, which is only defined later in the block."),
            "Move the definition before its uses.",
        )
    } else if !dominators.is_reachable(definition.block) {
        (
            format!(
                "{usage}, which is defined in {home}, and no path from the entry reaches that."
            ),
            "Restore the edge that led there, or use another value.",
        )
    } else if dominators.dominates(definition.block, at.block()) {
        let message = format!(
            "{usage}, but that only exists once the invoke in {home} has returned normally, and control can get here another way."
        );
        (
            message,
            "Give the invoke a normal destination of its own, and merge the paths with a PHI.",
        )
    } else {
        (
            format!(
                "{usage}, but a path reaches {there} without passing its definition in {home}."
            ),
            merge,
        )
    }
}
