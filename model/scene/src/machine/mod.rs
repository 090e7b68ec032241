//! The pictures of a function's Machine IR, one for each version.

mod funclets;
mod lines;

use cfgscope_annotations::Tone;
use cfgscope_basics::count;
use cfgscope_diagram::{Chip, Diagram, Edge, Ink, Item, Node, NodeKind, text};
use cfgscope_ir::{Function, Name};
use cfgscope_machine::{Changes, Exit, Fate, Version};

use self::funclets::{Colouring, IrFunction};
use crate::Scene;
use crate::edge_kinds::{BRANCH, CATCHRET, NORMAL, UNWIND};

const IR_NAME_LIMIT: usize = 24;

/// A function's way through the machine passes.
pub struct MachineScene {
    name: Name,
    versions: Vec<Version>,
    ir: Option<IrFunction>,
    /// Above any block's identity.
    identities: usize,
}

impl MachineScene {
    /// The last step of `ir` is the function from which instructions were selected, if it fits the blocks.
    pub fn new(name: Name, versions: Vec<Version>, ir: Option<&Scene>) -> Self {
        let ir = ir
            .zip(versions.first())
            .and_then(|(ir, first)| IrFunction::fitting(ir, &first.function));
        let identities = versions.iter().flat_map(|it| &it.identities).max().map_or(0, |it| it + 1);
        Self { name, versions, ir, identities }
    }

    pub fn versions(&self) -> &[Version] {
        &self.versions
    }

    /// What is to be said of a version.
    pub fn narration(&self, index: usize) -> String {
        self.words(index, self.changes(index).as_ref())
    }

    /// The blocks that are new or have changed in a version.
    pub fn subjects(&self, index: usize) -> Vec<Item> {
        subjects(&self.versions[index], self.changes(index).as_ref())
    }

    pub fn diagram(&self, index: usize) -> Diagram {
        let (version, changes) = (&self.versions[index], self.changes(index));
        let colouring = Colouring::of(version, self.ir.as_ref());
        let mut diagram = Diagram {
            title: crate::title::title(&self.name),
            caption: version.title(),
            narration: self.words(index, changes.as_ref()),
            position: index,
            subjects: subjects(version, changes.as_ref()),
            nodes: (0..version.function.blocks.len())
                .map(|position| self.node(index, position, &colouring, changes.as_ref()))
                .collect(),
            ..Diagram::default()
        };
        self.add_edges(&mut diagram, version, &colouring, changes.as_ref());
        if index + 1 == self.versions.len() && self.is_laid_out() {
            colouring.show_layout(&mut diagram);
        }
        Diagram { families: colouring.families, ..diagram }
    }

    fn changes(&self, index: usize) -> Option<Changes> {
        Changes::between(&self.versions[index.checked_sub(1)?], &self.versions[index])
    }

    /// Until then, blocks are yet to get the numbers that go into the funclets' symbols.
    fn is_laid_out(&self) -> bool {
        let is_layout =
            |pass: &str| pass.contains("funclet-layout") || pass.contains("Lay Out Funclets");
        self.versions.iter().flat_map(Version::finished_passes).any(is_layout)
    }

    fn words(&self, index: usize, changes: Option<&Changes>) -> String {
        let Version { function, unchanged_by, .. } = &self.versions[index];
        let size = || {
            let insts = function.blocks.iter().map(|block| block.insts.len()).sum();
            format!(
                "{} and {} of Machine IR.",
                count(function.blocks.len(), "block"),
                count(insts, "instruction")
            )
        };
        let mut text = changes.map_or_else(size, Changes::summary);
        if function.is_cut {
            text += " The dump is cut short, and is drawn as far as it goes.";
        }
        if function.has_inferred_edges {
            text += " Where no successors are listed, they are inferred from the instructions.";
        }
        match &unchanged_by[..] {
            [] => text,
            [pass] => format!("{text} Then unchanged by {pass}."),
            passes => format!("{text} Then unchanged by {}.", count(passes.len(), "pass")),
        }
    }

    fn node(
        &self,
        index: usize,
        position: usize,
        colouring: &Colouring<'_>,
        changes: Option<&Changes>,
    ) -> Node {
        let version = &self.versions[index];
        let block = &version.function.blocks[position];
        let history = changes.and_then(|it| it.blocks[position].as_ref());
        let earlier = history
            .map(|(old, fates)| (&self.versions[index - 1].function.blocks[*old], &fates[..]));
        let ir: Option<&Function> = self.ir.as_ref().map(|ir| &ir.function);
        let mut node = Node::new(Item::Node(version.identities[position]), block.name())
            .with_lines(lines::of_block(block, earlier, ir.map(|it| &**it.module())));
        node.families.push(colouring.numbers[position]);
        node.chips.extend(colouring.chip(position));

        let mut detail = vec![block.name()];
        if let Some(name) = &block.ir_block {
            node.chips
                .push(Chip::new(&text::shorten(&format!("%{name}"), IR_NAME_LIMIT), Ink::Label));
            detail.push(format!("From the IR block %{name}"));
        }
        if let Some((old, _)) = earlier.filter(|(old, _)| old.number != block.number) {
            node.chips.push(Chip::new(&format!("was {}", old.name()), Ink::Tone(Tone::Info)));
        }
        detail.extend((!block.flags.is_empty()).then(|| block.flags.join(", ")));
        detail.extend((!block.live_ins.is_empty()).then(|| format!("Live in: {}", block.live_ins)));
        node.detail = Some(detail.join("\n").into());
        node.tone = match history {
            Some((_, fates)) => has_news(fates).then_some(Tone::Changed),
            None => changes.map(|_| Tone::Added),
        };
        node
    }

    /// A successor that a damaged dump lacks gets a node to stand for it.
    fn add_edges(
        &self,
        diagram: &mut Diagram,
        version: &Version,
        colouring: &Colouring<'_>,
        changes: Option<&Changes>,
    ) {
        let function = &version.function;
        let mut absent = rustc_hash::FxHashMap::default();
        for (from, block) in function.blocks.iter().enumerate() {
            for (slot, (number, exit)) in function.exits(block).into_iter().enumerate() {
                let to = function.position(number).unwrap_or_else(|| {
                    *absent.entry(number).or_insert_with(|| {
                        let item = Item::Node(self.identities + diagram.nodes.len());
                        let node = Node::new(item, format!("bb.{number}"));
                        diagram.nodes.push(Node { kind: NodeKind::Absent, ..node });
                        diagram.nodes.len() - 1
                    })
                });
                let kind = match exit {
                    Exit::Branch => &BRANCH,
                    Exit::Normal => &NORMAL,
                    Exit::Unwind => &UNWIND,
                    Exit::CatchRet(_) => &CATCHRET,
                };
                let item = Item::Link(slot * self.identities + version.identities[from]);
                let mut edge = Edge::new(item, from, to, kind);
                if matches!(exit, Exit::CatchRet(_)) {
                    edge.ink = colouring.numbers.get(to).copied().map(Ink::Family);
                }
                let is_added =
                    changes.is_some_and(|it| it.added_edges.contains(&[block.number, number]));
                edge.tone = is_added.then_some(Tone::Added);
                diagram.edges.push(edge);
            }
        }
    }
}

fn has_news(fates: &[Fate]) -> bool {
    fates.iter().any(|fate| !matches!(fate, Fate::Kept(_)))
}

fn subjects(version: &Version, changes: Option<&Changes>) -> Vec<Item> {
    let blocks = changes.into_iter().flat_map(|it| &it.blocks).zip(&version.identities);
    let changed = blocks.filter(|(it, _)| it.as_ref().is_none_or(|(_, fates)| has_news(fates)));
    changed.map(|(_, identity)| Item::Node(*identity)).collect()
}
