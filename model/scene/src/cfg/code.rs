//! All that drawing needs of a block, kept for as long as steps share the block.

use std::sync::{Arc, Mutex};

use cfgscope_ir::{Block, BlockId, Function, Inst, Name, ValueId};

use super::abridge::{self, Symbols};
use super::body::BodyKey;
use super::edges::Exit;
use super::lock;
use super::words::Words;
use crate::{Body, Line};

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
    symbols: Symbols,
}

pub(super) struct Code {
    pub id: BlockId,
    pub block: Arc<Block>,
    pub is_funclet_pad: bool,
    pub exits: Vec<Exit>,
    pub values: Vec<ValueId>,
    pub insts: Vec<StyledInst>,
    /// The last body that was made of it.
    pub body: Mutex<Option<(BodyKey, Arc<Body>)>>,
    labels: Vec<(BlockId, Name)>,
}

pub(super) struct StyledInst {
    pub inst: Arc<Inst>,
    /// Empty for debug information.
    pub lines: Vec<Line>,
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
        let limit = function.block_id_limit().max(self.names.len());
        self.versions.resize(limit, Default::default());
        self.names.resize(limit, None);
        let versions = &mut self.versions[block.id.index()];
        let is_stale =
            |code: &Code| code.labels.iter().any(|(id, name)| function.block(*id).name != *name);
        let fits =
            |code: &&Arc<Code>| Arc::ptr_eq(&code.block, block) && !(check_names && is_stale(code));
        if let Some(code) = versions.iter().flatten().find(fits) {
            return code.clone();
        }
        let code = Arc::new(Code::new(function, block, &mut self.symbols));
        for (id, name) in
            code.labels.iter().map(|(id, name)| (*id, name)).chain([(block.id, &block.name)])
        {
            self.has_renames |= self.names[id.index()].get_or_insert_with(|| name.clone()) != name;
        }
        versions.rotate_right(1);
        versions[0].insert(code).clone()
    }
}

impl Code {
    fn new(function: &Function, block: &Arc<Block>, symbols: &mut Symbols) -> Self {
        let insts = block.insts.iter().map(|inst| {
            let lines = if inst.is_debug() {
                Vec::new()
            } else {
                abridge::lines(inst, Words::of(function, inst).list, symbols)
            };
            StyledInst { inst: inst.clone(), lines }
        });
        let targets = block.insts.iter().flat_map(|inst| &inst.targets);
        Self {
            id: block.id,
            block: block.clone(),
            is_funclet_pad: block.pad().is_some_and(|pad| pad.opcode.is_funclet_pad()),
            exits: block
                .terminator()
                .map_or_else(Vec::new, |terminator| Exit::all(function, terminator)),
            values: block.insts.iter().map(|inst| inst.id).collect(),
            insts: insts.collect(),
            body: Mutex::default(),
            labels: targets.map(|&id| (id, function.block(id).name.clone())).collect(),
        }
    }
}
