//! A step's IR as rows of styled text, with the step's changes marked.

use std::ops::Range;
use std::sync::Arc;

use cfgscope_annotations::{Subject, Tone};
use cfgscope_diagram::{Ink, Text};
use cfgscope_ir::{Block, BlockId, Function};
use rustc_hash::FxHashMap;

use super::diff::{Edit, edits};
use super::words::Words;

/// Rows are styled when asked for, so a pane pays only for those that it shows.
pub struct Listing {
    /// The function before the step, and after it.
    versions: [Function; 2],
    sections: Vec<Section>,
    len: usize,
}

/// A block's label, its instructions, and a blank row.
struct Section {
    start: usize,
    block: Arc<Block>,
    change: Change,
}

enum Change {
    None,
    Added,
    Removed,
    Edited(Vec<(usize, Option<Tone>)>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// Indented as in a file. Its spans name values and blocks.
    pub text: Text,
    /// Added, changed or removed. A changed row follows what it was, which counts as removed.
    pub tone: Option<Tone>,
    /// The instruction, or the block of a label.
    pub subject: Option<Subject>,
    pub block: Option<BlockId>,
}

impl Listing {
    pub(super) fn new(before: &Function, after: &Function) -> Self {
        let changed: Vec<BlockId> = after.blocks_unlike(before).collect();
        let mut gone: FxHashMap<Option<BlockId>, Vec<&Arc<Block>>> = FxHashMap::default();
        if !changed.iter().all(|&id| after.contains(id)) {
            let mut survivor = None;
            for id in before.block_ids() {
                if after.contains(id) {
                    survivor = Some(id)
                } else {
                    gone.entry(survivor).or_default().push(before.block(id))
                }
            }
        }
        let mut gone_after =
            |id| gone.remove(&id).into_iter().flatten().map(|block| (block, Change::Removed));
        let mut changes: Vec<_> = gone_after(None).collect();
        for block in after.blocks() {
            let change = match changed.binary_search(&block.id) {
                Err(_) => Change::None,
                Ok(_) if before.contains(block.id) => {
                    Change::between(before.block(block.id), block)
                }
                Ok(_) => Change::Added,
            };
            changes.push((block, change));
            changes.extend(gone_after(Some(block.id)));
        }
        let mut len = 1;
        let sections = changes.into_iter().map(|(block, change)| {
            let start = len;
            len +=
                2 + if let Change::Edited(rows) = &change { rows.len() } else { block.insts.len() };
            Section { start, block: block.clone(), change }
        });
        let sections = sections.collect();
        Self { versions: [before.clone(), after.clone()], sections, len: len.max(2) }
    }

    /// At least two: the `define` line and the closing brace.
    pub fn row_count(&self) -> usize {
        self.len
    }

    pub fn row(&self, index: usize) -> Row {
        if index == 0 {
            return Row {
                text: Words::of_header(&self.versions[1]).join(..).with(" {", Ink::Muted),
                ..Row::default()
            };
        } else if index + 1 >= self.len {
            return Row { text: Text::new("}", Ink::Muted), ..Row::default() };
        }
        let section =
            &self.sections[self.sections.partition_point(|section| section.start <= index) - 1];
        let (id, mut text) = (section.block.id, Text::default());
        let Some(offset) = (index - section.start).checked_sub(1) else {
            let subject = Subject::Block(id);
            text.push(&section.block.name.to_string(), Ink::Label, Some(subject.into()));
            return Row {
                text: text.with(":", Ink::Muted),
                tone: section.change.tone(),
                subject: Some(subject),
                block: Some(id),
            };
        };
        let Some((position, tone)) = section.row(offset) else { return Row::default() };
        let function = self.version(tone);
        let inst = &function.block(id).insts[position];
        text.push("  ", Ink::Muted, None);
        text.append(&Words::of(function, inst).join(..));
        Row { text, tone, subject: Some(Subject::Value(inst.id)), block: Some(id) }
    }

    fn version(&self, tone: Option<Tone>) -> &Function {
        &self.versions[usize::from(tone != Some(Tone::Removed))]
    }

    /// The row of a block's label, a value's definition, or the terminator that an edge leaves.
    pub fn row_of(&self, subject: Subject) -> Option<usize> {
        let section = |id: BlockId| self.sections.iter().find(|section| section.block.id == id);
        match subject {
            Subject::Block(id) => Some(section(id)?.start),
            Subject::Edge(edge) => {
                section(edge.from).map(|section| section.start + section.rows().count())
            }
            Subject::Value(id) if self.versions[1].params().iter().any(|param| param.id == id) => {
                Some(0)
            }
            Subject::Value(id) | Subject::PhiEntry { phi: id, .. } => {
                let rows = self.sections.iter().flat_map(|section| {
                    let blocks = self.versions.each_ref().map(|it| {
                        it.knows_block(section.block.id).then(|| it.block(section.block.id))
                    });
                    section.rows().zip(section.start + 1..).filter_map(
                        move |((position, tone), row)| {
                            let is_present = tone != Some(Tone::Removed);
                            (blocks[usize::from(is_present)]?.insts[position].id == id)
                                .then_some((is_present, row))
                        },
                    )
                });
                rows.max().map(|(_, row)| row)
            }
        }
    }

    /// The bytes in which a changed row differs from what it was, or the other way round. They are
    /// whole words, and none if the row only lacks some.
    pub fn changed_bytes(&self, index: usize) -> Option<Range<usize>> {
        let row = self.row(index);
        let twin = match row.tone? {
            Tone::Changed => self.row(index - 1),
            Tone::Removed => {
                Some(self.row(index + 1)).filter(|it| it.tone == Some(Tone::Changed))?
            }
            _ => return None,
        };
        let [own, other] = [&row.text, &twin.text].map(|text| -> Vec<&str> {
            text.as_str().split_inclusive([' ', ',', '(', ')']).collect()
        });
        let same = |(a, b): &(&&str, &&str)| a == b;
        let start = own.iter().zip(&other).take_while(same).count();
        let ends = own[start..].iter().rev().zip(other[start..].iter().rev());
        let end = own.len() - ends.take_while(same).count();
        let length = |words: &[&str]| words.iter().map(|word| word.len()).sum();
        Some(length(&own[..start])..length(&own[..end]))
    }

    /// The first row that the step touched.
    pub fn first_change(&self) -> Option<usize> {
        self.sections.iter().find_map(|section| match &section.change {
            Change::None => None,
            Change::Added | Change::Removed => Some(section.start),
            Change::Edited(rows) => {
                Some(section.start + 1 + rows.iter().position(|(_, tone)| tone.is_some())?)
            }
        })
    }
}

impl Change {
    fn between(old: &Arc<Block>, new: &Arc<Block>) -> Self {
        let Some(edits) = edits(old, new) else { return Self::None };
        let rows = edits.into_iter().flat_map(|edit| match edit {
            Edit::Same(_, new) => [None, Some((new, None))],
            Edit::Changed(old, new) => {
                [Some((old, Some(Tone::Removed))), Some((new, Some(Tone::Changed)))]
            }
            Edit::Added(new) => [None, Some((new, Some(Tone::Added)))],
            Edit::Removed(old) => [Some((old, Some(Tone::Removed))), None],
        });
        Self::Edited(rows.flatten().collect())
    }

    fn tone(&self) -> Option<Tone> {
        match self {
            Self::Added => Some(Tone::Added),
            Self::Removed => Some(Tone::Removed),
            Self::None | Self::Edited(_) => None,
        }
    }
}

impl Section {
    /// An instruction's position in its version of the block, and its tone.
    fn row(&self, offset: usize) -> Option<(usize, Option<Tone>)> {
        match &self.change {
            Change::Edited(rows) => rows.get(offset).copied(),
            whole => (offset < self.block.insts.len()).then(|| (offset, whole.tone())),
        }
    }

    fn rows(&self) -> impl Iterator<Item = (usize, Option<Tone>)> {
        (0..).map_while(|offset| self.row(offset))
    }
}
