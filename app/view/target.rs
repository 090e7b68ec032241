//! Names that last, for a step and for the things that can be clicked in its picture.

use cfgscope_annotations::Subject;
use cfgscope_diagram::{Diagram, Item, Theme, text};
use cfgscope_ir::{Edge, Function, ValueId, demangle};
use serde::{Deserialize, Serialize};

use super::{Anchor, Appearance, PreparedView};

const LINE_COLUMNS: usize = 70;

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

    pub(crate) fn target_of(&self, step: usize, item: Item) -> Option<Target> {
        self.targets(step).into_iter().find(|it| it.0 == item).map(|(_, target)| target)
    }

    fn item_of(&self, step: usize, target: &Target) -> Option<Item> {
        self.targets(step).into_iter().find(|it| it.1 == *target).map(|(item, _)| item)
    }

    /// The PHI that has this entry, or the block that has this line.
    pub(crate) fn around(&self, step: usize, target: &Target) -> Option<Target> {
        match target {
            Target::PhiEntry { phi, .. } => Some(Target::Value(phi.clone())),
            Target::Instruction { block, .. } if self.trace().is_some() => {
                Some(Target::Block(block.clone()))
            }
            Target::Value(_) => {
                let function = &self.trace()?.step(step).function;
                let block = self.item_of(step, target)?.subject()?.block(function)?;
                Some(Target::Block(function.block(block).name.raw().into_owned()))
            }
            _ => None,
        }
    }

    /// As narration spells things.
    pub(crate) fn words_for(&self, step: usize, target: &Target) -> String {
        let sigil = if self.trace().is_some() { "%" } else { "" };
        match target {
            Target::Block(name) if self.trace().is_none() => name.clone(),
            Target::Block(name) => format!("the block %{name}"),
            Target::Edge { from, to } => format!("the edge from {sigil}{from} to {sigil}{to}"),
            Target::Value(name) => format!("the value {name}"),
            Target::PhiEntry { phi, from } => format!("the entry for %{from} in {phi}"),
            Target::Symbol(name) => format!("@{}", demangle(name).as_ref().unwrap_or(name)),
            Target::Instruction { block, .. } => {
                let line = self.item_of(step, target).and_then(|item| self.line_of(step, item));
                format!(
                    "`{}` in {sigil}{block}",
                    text::shorten(line.unwrap_or_default().trim(), LINE_COLUMNS)
                )
            }
        }
    }

    fn line_of(&self, step: usize, item: Item) -> Option<String> {
        if let Some(function) = self.trace().map(|trace| &trace.step(step).function) {
            let (_, inst) =
                function.insts().find(|(_, it)| item == Subject::Value(it.id).into())?;
            return Some(function.show_inst(inst));
        }
        let picture = self.picture(step, &Appearance::default(), Theme::Light);
        let mut lines = picture.diagram().nodes.iter().flat_map(|node| node.body.lines());
        lines.find(|line| line.item == Some(item)).map(|line| line.text.as_str().to_owned())
    }

    /// By what happens in the step if that tells it apart, since a later release may have other steps.
    pub(crate) fn anchor_of(&self, step: usize) -> Anchor {
        let phase = self.segments[self.segment_at(step)].phase;
        let own = self.trace().map(|trace| trace.step(step));
        let kind = own.map(|it| it.reason.kind().to_owned());
        let block = own.and_then(|it| {
            let block = it.subjects().first()?.block(&it.function)?;
            Some(it.function.block(block).name.raw().into_owned())
        });
        let narrowings = [(None, None), (kind.clone(), None), (kind, block)];
        let by_phase = narrowings.into_iter().flat_map(|(kind, block)| {
            let first =
                Anchor::First { phase: phase.into(), kind: kind.clone(), block: block.clone() };
            [first, Anchor::Last { phase: phase.into(), kind, block }]
        });
        let mut anchors = [Anchor::Start, Anchor::End].into_iter().chain(by_phase);
        anchors
            .find(|anchor| self.find(anchor).is_ok_and(|it| it == step))
            .unwrap_or(Anchor::Step(step))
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
