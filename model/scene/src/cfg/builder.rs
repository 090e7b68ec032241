//! From a step of a trace to its diagram.

use std::sync::Arc;

use cfgscope_analysis::{Coloring, Parts};
use cfgscope_annotations::Tone;
use cfgscope_compare as compare;
use cfgscope_diagram::{Diagram, Item};
use cfgscope_ir::{Block, BlockId, Function};
use cfgscope_trace::Step;
use rustc_hash::FxHashSet;

use super::code::{Code, CodeCache};
use super::diff::edits;
use super::funclets::Funclets;
use super::marks::{Marks, Reserve};
use super::reference::Anchors;
use super::{Changes, Options, Scene};

pub(super) struct Builder<'a> {
    pub function: &'a Function,
    /// The version that changes are marked against.
    pub other: Option<&'a Function>,
    /// The blocks that may differ in that version, in order of id.
    pub changed: Vec<BlockId>,
    pub previous: Option<&'a Step>,
    pub options: &'a Options,
    /// The function's blocks, in order.
    pub codes: &'a [Arc<Code>],
    pub cache: &'a CodeCache,
    pub anchors: &'a Anchors,
    /// `None` if every block shows its code.
    pub parts: Option<&'a Parts>,
    pub marks: Marks<'a>,
    pub funclets: Funclets,
    pub coloring: Coloring,
    /// The colouring that the phase will end with.
    pub last_coloring: Option<&'a Coloring>,
    /// By block index.
    pub node_of: Vec<Option<usize>>,
    /// `None` if everything is.
    in_focus: Option<FxHashSet<BlockId>>,
    pub diagram: Diagram,
}

impl Scene {
    /// The version that a step's changes are marked against.
    fn other_version(&self, index: usize, changes: Changes) -> Option<Function> {
        match changes {
            Changes::Step => {
                (index > 0 && self.trace.step(index).changes_ir).then(|| self.baseline(index))
            }
            Changes::Since(other) | Changes::Until(other) => {
                Some(self.trace.step(other).function.clone())
            }
            Changes::Unmarked => None,
        }
    }

    /// The blocks that a step's picture marks as added, changed or removed.
    pub(super) fn changed_at(&self, index: usize, changes: Changes) -> Vec<BlockId> {
        let Some(other) = self.other_version(index, changes) else { return Vec::new() };
        let function = &self.trace.step(index).function;
        let differs = |&id: &BlockId| match (function.contains(id), other.contains(id)) {
            (true, true) => edits(other.block(id), function.block(id)).is_some(),
            (is_here, is_there) => is_here != is_there,
        };
        changed_blocks(function, &other).into_iter().filter(differs).collect()
    }

    pub(super) fn diagram(
        &self,
        index: usize,
        options: &Options,
        anchors: &Anchors,
        reserve: &Reserve,
    ) -> Diagram {
        let step = self.trace.step(index);
        let function = &step.function;
        let previous = index.checked_sub(1).map(|before| self.trace.step(before));
        let other = self.other_version(index, options.changes);
        let parts = options.detail.needs_parts().then(|| self.parts(index));
        let other = other.as_ref();
        // Of a pair, only the "after" tells of its step.
        let is_told = !matches!(options.changes, Changes::Until(_));
        let (mut facts, mut subjects) =
            if is_told { (step.facts(), step.subjects()) } else { Default::default() };
        if options.hides_subjects {
            subjects.clear();
            let in_focus = facts.marks.iter_mut().filter(|mark| mark.tone == Tone::Focus);
            in_focus.for_each(|mark| mark.tone = Tone::Info);
        }
        let id_limit = other.map_or(0, Function::block_id_limit).max(function.block_id_limit());
        let codes = self.code.all(function);
        let pads = codes.iter().filter(|code| code.is_funclet_pad).map(|code| &code.block);
        let funclets = Funclets::of(function, pads, &self.palette);
        let mut builder = Builder {
            function,
            other,
            changed: other.map_or_else(Vec::new, |other| changed_blocks(function, other)),
            previous,
            options,
            codes: &codes,
            cache: &self.code,
            anchors,
            parts: parts.as_deref(),
            marks: Marks::new(&options.annotations.marks, &facts.marks, &subjects, reserve),
            coloring: funclets.tinted(function, coloring(step, &codes)),
            funclets,
            last_coloring: reserve.coloring.as_ref(),
            node_of: vec![None; id_limit],
            in_focus: options.focus.and_then(|focus| match options.changes {
                Changes::Since(other) | Changes::Until(other) => {
                    focus.blocks_of_both(&self.trace, [index, other])
                }
                Changes::Step | Changes::Unmarked => focus.blocks(&self.trace, index),
            }),
            diagram: Diagram {
                position: index,
                subjects: subjects.into_iter().map(Item::from).collect(),
                ..Diagram::default()
            },
        };
        builder.add_signature();
        builder.add_blocks();
        builder.add_gone_blocks();
        builder.add_edges();
        builder.add_gone_edges();
        builder.hang_orphans(&self.trace);
        builder.add_clusters(if options.annotations.groups.is_empty() {
            &facts.groups
        } else {
            &options.annotations.groups
        });
        if builder.diagram.clusters.is_empty() {
            builder.add_part_boxes();
        }
        builder.add_callouts();
        builder.diagram.packing = builder.packing();
        builder.describe(&self.trace);

        let mut diagram = Diagram { families: builder.funclets.families, ..builder.diagram };
        let card = |source| super::excerpt::source_card(&self.source_map(index), source);
        diagram.nodes.extend(options.source.as_deref().and_then(card));
        if options.tables {
            diagram.tables = facts
                .tables
                .into_iter()
                .chain(options.annotations.tables.iter().cloned())
                .collect();
        }
        if let Some(label) = self.label {
            diagram.caption = format!("{label} · {}", diagram.caption);
        }
        diagram
    }
}

impl<'a> Builder<'a> {
    pub(super) fn is_in_focus(&self, block: BlockId) -> bool {
        self.in_focus.as_ref().is_none_or(|blocks| blocks.contains(&block))
    }

    /// The other version, unless the block is the same there.
    pub(super) fn other_for(&self, block: BlockId) -> Option<&Function> {
        self.other.filter(|_| self.changed.binary_search(&block).is_ok())
    }

    /// The version before this step and its blocks that the step changed or removed, in layout
    /// order, if those are shown.
    pub(super) fn earlier_blocks(&self) -> Option<(&'a Function, Vec<&'a Arc<Block>>)> {
        let before = self.other.filter(|_| self.options.changes == Changes::Step)?;
        let is_changed = |id: &BlockId| self.changed.binary_search(id).is_ok();
        Some((before, before.block_ids().filter(is_changed).map(|id| before.block(id)).collect()))
    }

    /// How one of this version's blocks differs in the other.
    pub(super) fn change_of(&self, block: &Arc<Block>) -> Option<Tone> {
        let other = self.other_for(block.id)?;
        if !other.contains(block.id) {
            return Some(self.unpaired_tone());
        }
        edits(other.block(block.id), block).map(|_| Tone::Changed)
    }

    /// The tone of something that the other version lacks.
    pub(super) fn unpaired_tone(&self) -> Tone {
        if matches!(self.options.changes, Changes::Until(_)) { Tone::Removed } else { Tone::Added }
    }

    /// Something of this version and its twin in the other, the earlier first.
    pub(super) fn in_order<T>(&self, own: T, twin: T) -> [T; 2] {
        if matches!(self.options.changes, Changes::Until(_)) { [own, twin] } else { [twin, own] }
    }
}

fn changed_blocks(function: &Function, other: &Function) -> Vec<BlockId> {
    let is_silent = compare::is_silent_on(other, function);
    function.blocks_unlike(other).filter(|&id| !is_silent || other.contains(id)).collect()
}

/// With no pads, the body's colour goes to whatever is reachable, which the codes are quicker to tell.
fn coloring(step: &Step, codes: &[Arc<Code>]) -> Coloring {
    let has_pads = codes.iter().any(|code| code.is_funclet_pad);
    let Some(entry) = step.function.entry().filter(|_| !has_pads) else {
        return Coloring::at(step);
    };
    step.kept_analysis().unwrap_or_else(|| {
        let mut unvisited = vec![None; step.function.block_id_limit()];
        codes.iter().for_each(|code| unvisited[code.id.index()] = Some(code));
        let mut stack = Vec::from_iter(unvisited[entry.index()].take());
        Coloring::from_pairs(std::iter::from_fn(|| {
            let code = stack.pop()?;
            stack.extend(code.exits.iter().filter_map(|it| unvisited[it.target.index()].take()));
            Some((code.id, entry))
        }))
    })
}
