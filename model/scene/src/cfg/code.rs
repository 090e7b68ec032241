//! All that drawing needs of a block, kept for as long as steps share the block.

use std::sync::{Arc, Mutex};

use cfgscope_basics::lock;
use cfgscope_diagram::{Body, Line};
use cfgscope_ir::{Block, BlockId, Function, Inst, Name, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::abridge::Abridger;
use super::body::BodyKey;
use super::edges::Exit;

/// How many versions of a block are kept.
const VERSIONS: usize = 3;

#[derive(Default)]
pub(super) struct CodeCache(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    /// By block index, the latest first.
    versions: Vec<[Option<Arc<Code>>; VERSIONS]>,
    /// By block index, the name that each was first styled with.
    names: Vec<Option<Name>>,
    /// A block can be renamed without a change to those that mention it. Once that has been seen,
    /// their text has to be checked before it is used again.
    has_renames: bool,
    abridger: Abridger,
}

pub(super) struct Code {
    pub block: Arc<Block>,
    // These repeat the block, so that a walk over all blocks reads less memory.
    pub id: BlockId,
    pub title: SmolStr,
    pub original: Option<BlockId>,
    pub is_funclet_pad: bool,
    pub exits: SmallVec<[Exit; 2]>,
    pub values: Vec<ValueId>,
    pub insts: Vec<StyledInst>,
    /// The last bodies that were made of it: mostly one with its marks, and one from before them.
    pub bodies: Mutex<[Option<KnownBody>; 2]>,
    labels: Vec<(BlockId, Name)>,
}

type KnownBody = (BodyKey, Arc<Body>);

pub(super) struct StyledInst {
    pub inst: Arc<Inst>,
    /// Empty for debug information.
    pub lines: Arc<[Line]>,
}

impl CodeCache {
    /// Every block, in order.
    pub(super) fn all(&self, function: &Function) -> Vec<Arc<Code>> {
        let mut cache = lock(&self.0);
        loop {
            let check_names = cache.has_renames;
            let codes =
                function.blocks().map(|block| cache.get(function, block, check_names)).collect();
            if cache.has_renames == check_names {
                return codes;
            }
        }
    }

    pub(super) fn one(&self, function: &Function, block: &Arc<Block>) -> Arc<Code> {
        lock(&self.0).get(function, block, true)
    }
}

impl Cache {
    fn get(&mut self, function: &Function, block: &Arc<Block>, check_names: bool) -> Arc<Code> {
        if function.block_id_limit() > self.names.len() {
            self.versions.resize(function.block_id_limit(), Default::default());
            self.names.resize(function.block_id_limit(), None);
        }
        let versions = &mut self.versions[block.id.index()];
        let is_stale =
            |code: &Code| code.labels.iter().any(|(id, name)| function.block(*id).name != *name);
        let fits =
            |code: &&Arc<Code>| Arc::ptr_eq(&code.block, block) && !(check_names && is_stale(code));
        if let Some(code) = versions.iter().flatten().find(fits) {
            return code.clone();
        }
        for &id in block.insts.iter().flat_map(|inst| &inst.targets).chain([&block.id]) {
            let name = &function.block(id).name;
            self.has_renames |= self.names[id.index()].get_or_insert_with(|| name.clone()) != name;
        }
        let styled = versions.iter().flatten().flat_map(|code| &code.insts);
        let known = styled.filter(|it| !self.has_renames || it.inst.targets.is_empty());
        let code = Arc::new(Code::new(function, block, known, &mut self.abridger));
        versions.rotate_right(1);
        versions[0].insert(code).clone()
    }
}

impl Code {
    /// Styles only the instructions that are not among the `known`.
    fn new<'a>(
        function: &Function,
        block: &Arc<Block>,
        known: impl Iterator<Item = &'a StyledInst>,
        abridger: &mut Abridger,
    ) -> Self {
        let known: FxHashMap<_, _> = known.map(|it| (Arc::as_ptr(&it.inst), &it.lines)).collect();
        let insts = block.insts.iter().map(|inst| {
            let lines = match known.get(&Arc::as_ptr(inst)) {
                Some(&lines) => lines.clone(),
                None if inst.is_debug() => Arc::default(),
                None => abridger.lines(function, inst),
            };
            StyledInst { inst: inst.clone(), lines }
        });
        let targets = block.insts.iter().flat_map(|inst| &inst.targets);
        Self {
            block: block.clone(),
            id: block.id,
            title: block.name.raw().into(),
            original: block.origin.original(),
            is_funclet_pad: block.pad().is_some_and(|pad| pad.opcode.is_funclet_pad()),
            exits: block
                .terminator()
                .map_or_else(SmallVec::new, |terminator| Exit::all(function, terminator).collect()),
            values: block.insts.iter().map(|inst| inst.id).collect(),
            insts: insts.collect(),
            bodies: Mutex::default(),
            labels: targets.map(|&id| (id, function.block(id).name.clone())).collect(),
        }
    }
}
