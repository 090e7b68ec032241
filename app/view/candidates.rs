//! The possible answers to a question, and what to call them.

use cfgscope_analysis::prose;
use cfgscope_annotations::Subject;
use cfgscope_diagram::{Item, Theme};
use cfgscope_ir::{Function, Inst, Opcode, ValueId};
use rustc_hash::FxHashMap;

use super::{Appearance, PreparedView};

/// Up to this many possible answers are all offered. Of more, only a few around a right one are,
/// so that they can be drawn together.
const ALL_LIMIT: usize = 18;
const FEW: usize = 6;

/// The sort of thing that a question asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Block,
    Edge,
    Argument,
    Instruction,
    PhiEntry,
    /// Of a picture that is not a function's.
    Node,
}

impl Sort {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Block => "a block",
            Self::Edge => "an edge",
            Self::Argument => "an argument",
            Self::Instruction => "an instruction",
            Self::PhiEntry => "one entry of a PHI",
            Self::Node => "a box",
        }
    }
}

impl PreparedView {
    pub(super) fn function_at(&self, step: usize) -> Option<&Function> {
        Some(&self.trace()?.step(step).function)
    }

    pub(crate) fn sort_of(&self, item: Item) -> Sort {
        let params = self.function_at(0).map_or(&[][..], Function::params);
        match item.subject() {
            Some(Subject::Block(_)) => Sort::Block,
            Some(Subject::Edge(_)) => Sort::Edge,
            Some(Subject::Value(id)) if params.iter().any(|it| it.id == id) => Sort::Argument,
            Some(Subject::Value(_)) => Sort::Instruction,
            Some(Subject::PhiEntry { .. }) => Sort::PhiEntry,
            None if matches!(item, Item::Link(_)) => Sort::Edge,
            None => Sort::Node,
        }
    }

    /// The right answers and the things like them, in reading order.
    pub(crate) fn possible_answers(&self, step: usize, right: &[Item]) -> Vec<Item> {
        let function = self.function_at(step);
        let insts = function.iter().flat_map(|it| it.insts());
        let opcodes = FxHashMap::from_iter(insts.map(|(_, inst)| (inst.id, inst.opcode)));
        let opcode = |item: Item| match item.subject()? {
            Subject::Value(id) => opcodes.get(&id).copied(),
            Subject::Edge(edge) => Some(function?.block(edge.from).terminator()?.opcode),
            Subject::Block(_) | Subject::PhiEntry { .. } => None,
        };
        let mut all = Vec::from_iter(self.targets(step).into_iter().map(|it| (it.0, opcode(it.0))));
        all.dedup();
        let sorts = Vec::from_iter(right.iter().map(|&item| self.sort_of(item)));
        all.retain(|&(item, _)| sorts.contains(&self.sort_of(item)));
        // Who is asked for a PHI chooses among the PHIs, unless that leaves no choice.
        let opcodes = Vec::from_iter(all.iter().filter(|it| right.contains(&it.0)).map(|it| it.1));
        if all.iter().any(|(item, opcode)| opcodes.contains(opcode) && !right.contains(item)) {
            all.retain(|(_, opcode)| opcodes.contains(opcode));
        }
        let mut all = Vec::from_iter(all.into_iter().map(|(item, _)| item));
        let Some(place) = all.iter().position(|item| right.contains(item)) else {
            all.truncate(FEW);
            return [&all[..], right].concat();
        };
        if function.is_none() && all.len() > 2 * FEW {
            // Such a picture cannot show less to make room, so they have to lie close together.
            let picture = self.picture(step, &Appearance::default(), Theme::default());
            let center = |item| picture.rect_of(item).unwrap_or_default().center();
            let (mut nearest, middle) = (all.clone(), center(all[place]));
            nearest.sort_by_cached_key(|&item| center(item).distance(middle) as u64);
            all.retain(|item| nearest[..FEW].contains(item));
        } else if all.len() > ALL_LIMIT {
            all = all.drain((place - place % FEW).min(all.len() - FEW)..).take(FEW).collect();
        }
        all
    }

    pub(crate) fn label(&self, step: usize, item: Item) -> String {
        if let Some((function, subject)) = self.function_at(step).zip(item.subject()) {
            return label(function, subject);
        }
        let picture = self.picture(step, &Appearance::default(), Theme::default());
        let nodes = &picture.diagram().nodes;
        let title = |item| Some(nodes[picture.nodes.position(item)?].title.to_string());
        let edge = || picture.ends_of(item).and_then(|[a, b]| Some(title(a)? + " → " + &title(b)?));
        let mut lines = nodes.iter().flat_map(|node| node.body.lines());
        let line = || Some(lines.find(|line| line.item == Some(item))?.text.as_str().to_owned());
        title(item).or_else(edge).or_else(line).unwrap_or_else(|| "this".into())
    }
}

pub(super) fn inst(function: &Function, id: ValueId) -> Option<&Inst> {
    function.insts().find(|(_, inst)| inst.id == id).map(|(_, inst)| &**inst)
}

/// Such as `%a`, `%a → %b` or `%p: [ 1, %a ]`.
pub(crate) fn label(function: &Function, subject: Subject) -> String {
    let labelled = || {
        let block = function.show_block(subject.block(function)?);
        Some(match subject {
            Subject::Block(_) => block,
            Subject::Edge(edge) => {
                format!("{block} → {}", function.show_block(function.target(edge)?))
            }
            Subject::PhiEntry { phi, from } => {
                let inst = inst(function, phi)?;
                let value = function.show_value(inst.incoming_from(from)?, &inst.ty);
                format!("{}: [ {value}, {} ]", function.show_local(phi), function.show_block(from))
            }
            Subject::Value(id) => {
                let Some(inst) = inst(function, id) else { return Some(function.show_local(id)) };
                let (word, last) = (inst.opcode.word(), inst.operands.last());
                match (inst.callee_name(), last) {
                    (Some(name), _) => format!("{word} {}", prose::global(name)),
                    _ if function.value(id).name.is_some() => function.show_local(id),
                    (None, Some(place)) if inst.opcode == Opcode::Store => {
                        format!("store to {}", function.show_value(&place.value, &place.ty))
                    }
                    (None, _) => format!("{word} in {block}"),
                }
            }
        })
    };
    labelled().unwrap_or_else(|| "this".into())
}
