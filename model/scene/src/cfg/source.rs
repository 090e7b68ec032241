//! Which code each line of the programmer's source became.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use cfgscope_analysis::{HandlerKind, SourceLine};
use cfgscope_annotations::{Mark, Subject, Tone};
use cfgscope_diagram::Ink;
use cfgscope_ir::{
    BlockId, Function, Inst, Metadata, Module, SourceFile, Subprogram, Text, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Scene;
use super::funclets::Funclets;
use super::palette::is_same_version;

/// The lines of one version of a function. Inlined code counts for its own line and for each call.
#[derive(Debug, Default)]
pub struct SourceMap {
    /// The function's own file comes first. Empty without debug locations.
    pub files: Vec<FileLines>,
    /// Where the function's definition starts.
    pub start: Option<SourceLine>,
}

#[derive(Debug)]
pub struct FileLines {
    pub file: SourceFile,
    /// The MD5 sum that it had when it was compiled, in hexadecimal, if the IR says.
    pub checksum: Option<Text>,
    pub lines: BTreeMap<u32, LineCode>,
}

#[derive(Debug, Default)]
pub struct LineCode {
    /// In layout order.
    pub insts: Vec<(BlockId, ValueId)>,
    /// The funclets that have some of it, the one that it is written in first.
    pub holders: Vec<Holder>,
    /// Whether the function's own code is here, and not only code that was inlined into it.
    is_own: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Holder {
    pub ink: Ink,
    pub label: Arc<str>,
    /// The first of its blocks with code of the line.
    pub block: BlockId,
    /// The lowest names the line.
    rank: u8,
}

impl Scene {
    pub fn source_map(&self, step: usize) -> Arc<SourceMap> {
        let function = &self.trace.step(step).function;
        if function.module().subprogram(function.header()).is_none() {
            return Arc::default();
        }
        let make = || {
            let funclets = Funclets::of(function, function.blocks(), &self.palette);
            (function.clone(), Arc::new(SourceMap::of(function, &funclets)))
        };
        self.source_maps.get(|known| is_same_version(&known.0, function), make).1
    }
}

impl SourceMap {
    fn of(function: &Function, funclets: &Funclets) -> Self {
        let module = function.module();
        let start = module.subprogram(function.header());
        let start = start.and_then(|it| Some(SourceLine { file: it.file?, line: it.line.max(1) }));
        let (mut files, mut positions) = (Vec::new(), FxHashMap::default());
        let mut holders = FxHashSet::default();
        let labels: Vec<Arc<str>> = funclets.families.iter().map(|it| (*it.label).into()).collect();
        for block in function.blocks() {
            let handler = funclets.handlers.owner(block.id);
            let family = handler.and_then(|it| funclets.number(it.block)).unwrap_or(0);
            for inst in block.insts.iter().filter(|inst| !inst.is_debug()) {
                let frames: Vec<_> = module.source_locations(inst).collect();
                for (depth, frame) in frames.into_iter().rev().enumerate() {
                    let subprogram = frame.subprogram.clone().filter(|it| it.file == frame.file);
                    let Some(place) = SourceLine::at(frame) else { continue };
                    let position = *positions.entry(place.file.clone()).or_insert_with(|| {
                        let checksum = subprogram.and_then(|it| checksum(module, &it));
                        let (file, lines) = (place.file.clone(), BTreeMap::new());
                        files.push(FileLines { file, checksum, lines });
                        files.len() - 1
                    });
                    let code = files[position].lines.entry(place.line).or_default();
                    code.insts.push((block.id, inst.id));
                    code.is_own |= depth == 0;
                    if holders.insert((position, place.line, family)) {
                        // A statement's cleanups have its line too, but it is not written in them.
                        let rank = match handler.map(|it| (it.kind, it.source.as_ref())) {
                            Some((HandlerKind::Catch | HandlerKind::Except, start)) => {
                                u8::from(start != Some(&place))
                            }
                            None => 1,
                            Some(_) => 2,
                        };
                        let (ink, label) = (Ink::Family(family), labels[family].clone());
                        code.holders.push(Holder { ink, label, block: block.id, rank });
                    }
                }
            }
        }
        for code in files.iter_mut().flat_map(|file| file.lines.values_mut()) {
            code.insts.dedup();
            code.holders.sort_by_key(|holder| holder.rank);
        }
        files.sort_by_key(|it| start.as_ref().is_none_or(|start| start.file != it.file));
        Self { files, start }
    }

    pub fn code_at(&self, place: &SourceLine) -> Option<&LineCode> {
        self.files.iter().find(|it| it.file == place.file)?.lines.get(&place.line)
    }

    /// The function's definition, from its first line to the last that has code.
    pub fn extent(&self) -> Option<(&FileLines, RangeInclusive<u32>)> {
        let file = self.files.first()?;
        let mut own = file.lines.iter().filter(|(_, code)| code.is_own).map(|(line, _)| *line);
        let first = own.next()?;
        let start = self.start.as_ref().filter(|it| it.file == file.file).map(|it| it.line);
        Some((file, start.unwrap_or(first).min(first)..=own.next_back().unwrap_or(first)))
    }

    /// A block's instructions, an edge's terminator, or the instruction itself.
    pub fn insts_of(function: &Function, subject: Subject) -> impl Iterator<Item = &Arc<Inst>> {
        let insts = subject.block(function).into_iter().flat_map(|id| &function.block(id).insts);
        insts.filter(move |inst| match subject {
            Subject::Block(_) => !inst.is_debug(),
            Subject::Edge(_) => inst.opcode.is_terminator(),
            Subject::Value(id) | Subject::PhiEntry { phi: id, .. } => inst.id == id,
        })
    }

    /// Their lines, each call before what was inlined at it.
    pub fn lines_of(function: &Function, subject: Subject) -> Vec<SourceLine> {
        let insts = Self::insts_of(function, subject);
        let outside_in = insts.flat_map(|inst| {
            let frames: Vec<_> = function.module().source_locations(inst).collect();
            frames.into_iter().rev().filter_map(SourceLine::at)
        });
        let mut seen = FxHashSet::default();
        outside_in.filter(|line| seen.insert(line.clone())).collect()
    }
}

fn checksum(module: &Module, subprogram: &Subprogram) -> Option<Text> {
    let file = module.node_of(module.node(subprogram.id)?.field("file")?)?;
    match (file.field("checksumkind")?, file.field("checksum")?) {
        (Metadata::Other(kind), Metadata::String(sum)) if *kind == "CSK_MD5" => Some(sum.clone()),
        _ => None,
    }
}

impl LineCode {
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        self.insts.chunk_by(|a, b| a.0 == b.0).map(|run| run[0].0)
    }

    /// Marks the line's blocks, and its instructions in them.
    pub fn marks(&self) -> Vec<Mark> {
        let insts = self.insts.iter().map(|(_, inst)| Subject::Value(*inst));
        let subjects = self.blocks().map(Subject::Block).chain(insts);
        subjects.map(|subject| Mark::new(subject, Tone::Evidence)).collect()
    }
}
