//! Names for the things that can be clicked in a step's picture.

use cfgscope_annotations::Subject;
use cfgscope_diagram::{Diagram, Item, Theme};
use cfgscope_ir::{Edge, Function, ValueId};
use serde::{Deserialize, Serialize};

use super::{Appearance, PreparedView};

/// Blocks and symbols go by their raw names, and values as IR spells them, with the `%`. In a picture
/// that is not of a function, a block is a box, by its title. Part of the lesson format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Target {
    Block(String),
    Edge {
        from: String,
        to: String,
    },
    Value(String),
    /// One with no name. The first of a block is 0.
    Instruction {
        block: String,
        index: usize,
    },
    PhiEntry {
        phi: String,
        from: String,
    },
    Symbol(String),
}

impl Target {
    /// The name by which to find it in a file.
    pub(crate) fn name(&self) -> &str {
        let (Self::Block(name)
        | Self::Edge { from: name, .. }
        | Self::Value(name)
        | Self::Instruction { block: name, .. }
        | Self::PhiEntry { phi: name, .. }
        | Self::Symbol(name)) = self;
        name
    }
}

impl PreparedView {
    /// All that the step has. An instruction with a name is there twice, first by that name.
    pub(crate) fn targets(&self, step: usize) -> Vec<(Item, Target)> {
        match self.trace() {
            Some(trace) => of_function(&trace.step(step).function),
            None => {
                self.of_diagram(self.picture(step, &Appearance::default(), Theme::Light).diagram())
            }
        }
    }

    fn of_diagram(&self, diagram: &Diagram) -> Vec<(Item, Target)> {
        let name = |index: usize| {
            let node = &diagram.nodes[index];
            self.symbol(node.item).unwrap_or_else(|| node.title.to_string())
        };
        let mut targets = Vec::new();
        for (at, node) in diagram.nodes.iter().enumerate() {
            let target =
                self.symbol(node.item).map_or_else(|| Target::Block(name(at)), Target::Symbol);
            targets.push((node.item, target));
            for (index, line) in node.body.lines().iter().enumerate() {
                targets.extend(
                    line.item.map(|it| (it, Target::Instruction { block: name(at), index })),
                );
            }
        }
        let edges = diagram.edges.iter();
        targets.extend(
            edges.map(|it| (it.item, Target::Edge { from: name(it.from), to: name(it.to) })),
        );
        targets
    }
}

fn of_function(function: &Function) -> Vec<(Item, Target)> {
    let name = |id| function.block(id).name.raw().into_owned();
    let value = |id: ValueId| {
        let is_named = function.value(id).name.is_some();
        is_named.then(|| (Subject::Value(id), Target::Value(function.show_local(id))))
    };
    let mut targets = Vec::from_iter(function.params().iter().filter_map(|param| value(param.id)));
    for block in function.blocks() {
        targets.push((block.id.into(), Target::Block(name(block.id))));
        for (slot, &to) in block.successors().iter().enumerate() {
            let target = Target::Edge { from: name(block.id), to: name(to) };
            targets.push((Edge { from: block.id, slot }.into(), target));
        }
        for (index, inst) in block.insts.iter().enumerate() {
            targets.extend(value(inst.id));
            targets.push((
                Subject::Value(inst.id),
                Target::Instruction { block: name(block.id), index },
            ));
            targets.extend(inst.incoming().map(|(from, _)| {
                let target =
                    Target::PhiEntry { phi: function.show_local(inst.id), from: name(from) };
                (Subject::PhiEntry { phi: inst.id, from }, target)
            }));
        }
    }
    targets.into_iter().map(|(subject, target)| (subject.into(), target)).collect()
}
