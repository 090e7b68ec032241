//! A block's styled text, kept for as long as steps share the block, and how two versions differ.

use std::sync::{Arc, Mutex, OnceLock};

use cfgscope_ir::{Block, BlockId, Function, Inst, Name, Opcode, Piece, TokenKind, tokens};
use similar::{Algorithm, ChangeTag};

use super::abridge::{self, Symbols};
use super::lock;
use super::words::{Words, join};
use crate::{Body, Line, Text};

/// How many versions of a block are kept.
const VERSIONS: usize = 4;

#[derive(Default)]
pub(super) struct CodeCache {
    /// By block index, the latest first.
    blocks: Mutex<Vec<Vec<Arc<Code>>>>,
    symbols: Symbols,
}

pub(super) struct Code {
    pub block: Arc<Block>,
    pub insts: Vec<StyledInst>,
    /// The bodies with no marks: whole, then compact.
    pub plain_bodies: [OnceLock<Arc<Body>>; 2],
    /// A block can be renamed without a change to those that mention it.
    labels: Vec<(BlockId, Name)>,
}

pub(super) struct StyledInst {
    pub inst: Arc<Inst>,
    pub full: Text,
    /// Empty for debug information.
    pub lines: Vec<Line>,
}

impl CodeCache {
    pub(super) fn get(&self, function: &Function, block: &Arc<Block>) -> Arc<Code> {
        let is_current = |code: &&Arc<Code>| {
            Arc::ptr_eq(&code.block, block)
                && code.labels.iter().all(|(id, name)| function.block(*id).name == *name)
        };
        let index = block.id.index();
        if let Some(code) =
            lock(&self.blocks).get(index).and_then(|versions| versions.iter().find(is_current))
        {
            return code.clone();
        }
        let code = Arc::new(self.style(function, block));
        let mut blocks = lock(&self.blocks);
        if blocks.len() <= index {
            blocks.resize(function.block_id_limit().max(index + 1), Vec::new());
        }
        blocks[index].truncate(VERSIONS - 1);
        blocks[index].insert(0, code.clone());
        code
    }

    fn style(&self, function: &Function, block: &Arc<Block>) -> Code {
        let insts = block.insts.iter().map(|inst| {
            let words = Words::of(function, inst).list;
            let full = join(&words);
            let is_debug = inst.opcode == Opcode::DebugRecord
                || inst.callee_name().is_some_and(|name| name.as_str().starts_with("llvm.dbg."));
            let lines = if is_debug {
                Vec::new()
            } else {
                abridge::lines(inst, words, full.as_str(), &self.symbols)
            };
            StyledInst { inst: inst.clone(), full, lines }
        });
        let targets = block.insts.iter().flat_map(|inst| &inst.targets);
        let labels = targets.map(|&id| (id, function.block(id).name.clone())).collect();
        Code {
            block: block.clone(),
            insts: insts.collect(),
            plain_bodies: Default::default(),
            labels,
        }
    }
}

/// What became of an instruction, by its positions in the old and the new block.
#[derive(Clone, Copy)]
pub(super) enum Edit {
    Same(usize, usize),
    Changed(usize, usize),
    Added(usize),
    Removed(usize),
}

/// Both versions' instructions in one order, or `None` if they do not differ.
pub(super) fn edits(old: &Arc<Block>, new: &Arc<Block>) -> Option<Vec<Edit>> {
    if Arc::ptr_eq(old, new) {
        return None;
    }
    let [old_ids, new_ids] =
        [old, new].map(|block| block.insts.iter().map(|inst| inst.id).collect::<Vec<_>>());
    let ops = similar::capture_diff_slices(Algorithm::Patience, &old_ids, &new_ids);
    let changes = ops.iter().flat_map(|op| op.iter_changes(&old_ids, &new_ids));
    let edits = changes.filter_map(|change| {
        Some(match (change.tag(), change.old_index(), change.new_index()) {
            (ChangeTag::Equal, Some(a), Some(b)) if is_same(&old.insts[a], &new.insts[b]) => {
                Edit::Same(a, b)
            }
            (ChangeTag::Equal, a, b) => Edit::Changed(a?, b?),
            (ChangeTag::Delete, a, _) => Edit::Removed(a?),
            (ChangeTag::Insert, _, b) => Edit::Added(b?),
        })
    });
    Some(edits.collect::<Vec<_>>())
        .filter(|edits| edits.iter().any(|edit| !matches!(edit, Edit::Same(..))))
}

/// Names, the numbers of metadata and attribute groups, and the order of PHI entries do not count.
fn is_same(old: &Arc<Inst>, new: &Arc<Inst>) -> bool {
    fn wording(inst: &Inst) -> impl Iterator<Item = &str> {
        let texts = inst
            .pieces()
            .into_iter()
            .filter_map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
        let counts = |kind| {
            !matches!(
                kind,
                TokenKind::Metadata
                    | TokenKind::AttributeGroup
                    | TokenKind::Comment
                    | TokenKind::Comma
            )
        };
        texts.flat_map(move |text| {
            tokens(text)
                .filter(move |token| counts(token.kind))
                .map(move |token| &text[token.range()])
        })
    }
    fn entries(inst: &Inst) -> Vec<(BlockId, &cfgscope_ir::Value)> {
        let mut entries: Vec<_> = inst.incoming().collect();
        entries.sort_by_key(|(from, _)| *from);
        entries
    }
    fn operands(inst: &Inst) -> impl Iterator<Item = &cfgscope_ir::Operand> {
        inst.operands.iter().filter(|operand| !operand.is_debug())
    }
    Arc::ptr_eq(old, new)
        || if old.is_phi() {
            entries(old) == entries(new)
        } else {
            old.targets == new.targets && operands(old).eq(operands(new))
        } && wording(old).eq(wording(new))
}
