//! Which values are worked out from which, with a stack slot's merges counting as values.

use cfgscope_basics::Lists;
use cfgscope_ir::{BlockId, Function, Value, ValueId};

use super::rules::{Rule, Rules};
use super::shape::Shape;
use super::slots::Slots;
use super::{Branch, Source};

pub(super) struct Dependences {
    /// By value. The function's own come first, and then the merges.
    pub nodes: Vec<Node>,
    pub first_merge: usize,
    pub sources: Vec<(ValueId, Source)>,
    /// By value.
    pub users: Lists<Use>,
    /// By block.
    pub members: Lists<ValueId>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// `None` for an argument.
    pub block: Option<BlockId>,
    pub role: Role,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Plain,
    /// It is uniform whatever happens around it.
    Uniform,
    /// A PHI or a merge that has more than one value to choose from.
    Choice,
    /// A terminator that has successors.
    Branch,
}

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub user: ValueId,
    pub is_through_slot: bool,
}

impl Dependences {
    pub(super) fn of(function: &Function, shape: &Shape, rules: &Rules<'_>) -> Self {
        let (slots, first_merge) = (Slots::of(function, shape), function.value_id_limit());
        let mut nodes = vec![Node::default(); first_merge];
        let (mut sources, mut uses) = (rules.arguments(), Vec::new());
        let mut add_use = |value: &Value, user, is_through_slot| {
            uses.extend(value.as_local().map(|it| (it.index(), Use { user, is_through_slot })));
        };
        for (block, inst) in function.insts().filter(|(_, inst)| !inst.is_debug()) {
            let read = slots.reads.get(&inst.id);
            let rule = rules.of(inst, read.is_some());
            let role = match rule {
                Rule::Uniform => Role::Uniform,
                _ if !inst.successors().is_empty() => Role::Branch,
                _ if rules.is_choice(inst.id, inst.incoming().map(|(_, value)| value)) => {
                    Role::Choice
                }
                _ => Role::Plain,
            };
            nodes[inst.id.index()] = Node { block: Some(block), role };
            match rule {
                Rule::Uniform => continue,
                Rule::Arguments(places) => {
                    let passed = places.iter().filter_map(|it| inst.arguments().get(*it));
                    passed.for_each(|it| add_use(&it.value, inst.id, false));
                    continue;
                }
                Rule::Source(source) => sources.push((inst.id, source)),
                Rule::Operands => {}
            }
            // A bundle's token says who runs the call, and is no input to it.
            let inputs = inst.call().map_or(inst.operands.len(), |it| it.argument_count + 1);
            inst.operands.iter().take(inputs).for_each(|it| add_use(&it.value, inst.id, false));
            read.into_iter().for_each(|value| add_use(value, inst.id, true));
        }
        for (block, incoming) in &slots.merges {
            let id = ValueId::at(nodes.len());
            let role =
                if rules.is_choice(id, incoming.iter()) { Role::Choice } else { Role::Plain };
            nodes.push(Node { block: Some(*block), role });
            incoming.iter().for_each(|value| add_use(value, id, true));
        }
        let placed = nodes.iter().enumerate();
        let placed = placed.filter_map(|(at, node)| Some((node.block?.index(), ValueId::at(at))));
        let members = Lists::new(function.block_id_limit(), placed);
        let users = Lists::new(nodes.len(), uses.iter().copied());
        Self { nodes, first_merge, sources, users, members }
    }

    pub(super) fn role(&self, value: ValueId) -> Role {
        self.nodes[value.index()].role
    }

    pub(super) fn as_branch(&self, inst: ValueId) -> Option<Branch> {
        let block = self.nodes[inst.index()].block.filter(|_| self.role(inst) == Role::Branch)?;
        Some(Branch { block, inst })
    }
}
