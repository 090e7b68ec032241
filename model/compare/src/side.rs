//! One of the two versions, with the hashes by which its parts are recognized.

use cfgscope_analysis::Cfg;
use cfgscope_ir::{Block, BlockId, Function, Inst, Opcode, Type, ValueId};

use super::fingerprint::{Fingerprint, Reader};
use super::{Strictness, Vocabulary, hash, is_fragment, ordered, unordered};

/// How many steps away, along uses or along edges, a hash looks.
const REACH: usize = 3;

pub(super) struct Side<'a> {
    pub function: &'a Function,
    pub cfg: Cfg,
    pub header: Fingerprint,
    pub is_fragment: bool,
    /// By value. `None` for an argument, or something undefined.
    definitions: Vec<Option<Definition<'a>>>,
    /// By value: its shape, and those of the values that it is computed from.
    expressions: Vec<u64>,
    keys: Vec<BlockKeys>,
}

#[derive(Clone)]
struct Definition<'a> {
    block: BlockId,
    inst: &'a Inst,
    print: Fingerprint,
}

/// Ways to recognize a block, from the most particular to the least.
#[derive(Clone, Default)]
pub(super) struct BlockKeys {
    /// The contents of the block and of those around it.
    pub context: u64,
    pub contents: u64,
    pub shape: u64,
    /// The kinds of instruction between the PHIs and the terminator, if there are any.
    pub body: Option<u64>,
    /// The kinds of all instructions, sorted.
    pub kinds: Vec<u64>,
    /// Whether it only chooses between values and paths, with a condition among those values.
    pub is_flow: bool,
}

/// A block's instructions, less debug information.
pub(super) fn code(block: &Block) -> impl DoubleEndedIterator<Item = &Inst> + Clone {
    block.insts.iter().map(AsRef::as_ref).filter(|inst| !inst.is_debug())
}

/// The code between the PHIs and the terminator.
pub(super) fn body(block: &Block) -> impl Iterator<Item = &Inst> + Clone {
    code(block).filter(|inst| !inst.is_phi() && !inst.opcode.is_terminator())
}

/// Whether a block holds no more than PHIs, inversions and a branch.
pub(super) fn only_steers(block: &Block) -> bool {
    block.terminator().is_some_and(|inst| inst.opcode == Opcode::Br)
        && body(block).all(|inst| inst.opcode == Opcode::Xor && inst.ty == Type::BOOL)
}

impl<'a> Side<'a> {
    pub(super) fn new(
        function: &'a Function,
        vocabulary: &Vocabulary,
        is_renamed: bool,
        strictness: Strictness,
    ) -> Self {
        let reader =
            Reader { vocabulary, own_name: is_renamed.then(|| function.name()), strictness };
        let mut definitions = vec![None; function.value_id_limit()];
        for (block, inst) in function.insts() {
            let print = reader.instruction(inst);
            definitions[inst.id.index()] = Some(Definition { block, inst, print });
        }
        let mut side = Self {
            function,
            cfg: Cfg::of(function),
            header: reader.header(function),
            is_fragment: is_fragment(function),
            definitions,
            expressions: Vec::new(),
            keys: Vec::new(),
        };
        side.expressions = side.refine(|_| 0, false);
        side.keys = side.block_keys();
        side
    }

    pub(super) fn block(&self, id: BlockId) -> &'a Block {
        self.function.block(id)
    }

    pub(super) fn keys(&self, block: BlockId) -> &BlockKeys {
        &self.keys[block.index()]
    }

    pub(super) fn inst(&self, id: ValueId) -> Option<&'a Inst> {
        self.definitions[id.index()].as_ref().map(|definition| definition.inst)
    }

    /// The block that holds an instruction.
    pub(super) fn home(&self, id: ValueId) -> Option<BlockId> {
        self.definitions[id.index()].as_ref().map(|definition| definition.block)
    }

    /// Anything but an instruction has the header's.
    pub(super) fn print(&self, id: ValueId) -> &Fingerprint {
        self.definitions[id.index()].as_ref().map_or(&self.header, |definition| &definition.print)
    }

    pub(super) fn expression(&self, id: ValueId) -> u64 {
        self.expressions[id.index()]
    }

    fn all_code(&self) -> impl Iterator<Item = &Definition<'a>> {
        self.definitions.iter().flatten().filter(|definition| definition.print.shape != 0)
    }

    /// Hashes each value together with its operands, round by round, and with its users if asked.
    /// `place` says which blocks are to be told apart.
    pub(super) fn refine(&self, place: impl Fn(BlockId) -> u64, with_users: bool) -> Vec<u64> {
        let mut hashes = vec![0; self.definitions.len()];
        for (position, param) in self.function.params().iter().enumerate() {
            hashes[param.id.index()] = hash(position);
        }
        for Definition { block, inst, print } in self.all_code() {
            hashes[inst.id.index()] = hash((print.shape, place(*block)));
        }
        for _ in 0..REACH {
            let mut next = hashes.clone();
            let mut mix =
                |id: ValueId, more| next[id.index()] = next[id.index()].wrapping_add(more);
            for Definition { inst, print, .. } in self.all_code() {
                for (index, operand) in inst.operands.iter().enumerate() {
                    let role =
                        if inst.is_phi() { place(inst.targets[index]) } else { index as u64 };
                    let local = operand.value.as_local();
                    let input = local.map_or(print.operands[index], |id| hashes[id.index()]);
                    mix(inst.id, hash((role, input)));
                    if let Some(id) = local.filter(|id| with_users && self.home(*id).is_some()) {
                        mix(id, hash(("user", role, hashes[inst.id.index()])));
                    }
                }
            }
            hashes = next;
        }
        hashes
    }

    fn is_flow(&self, block: &Block) -> bool {
        let is_condition = |inst: &Inst| inst.is_phi() && inst.ty == Type::BOOL;
        let decides =
            |branch: &Inst| branch.locals().filter_map(|id| self.inst(id)).any(is_condition);
        only_steers(block)
            && (block.phis().any(is_condition) || block.terminator().is_some_and(decides))
    }

    fn block_keys(&self) -> Vec<BlockKeys> {
        let mut keys = vec![BlockKeys::default(); self.cfg.id_limit()];
        for block in self.function.blocks() {
            let mut kinds: Vec<u64> = code(block).map(|inst| self.print(inst.id).kind).collect();
            kinds.sort_unstable();
            let contents = unordered(code(block).map(|inst| hash(self.expression(inst.id))));
            let body = body(block).map(|inst| self.print(inst.id).kind);
            keys[block.id.index()] = BlockKeys {
                context: contents,
                contents,
                shape: unordered(code(block).map(|inst| self.print(inst.id).shape)),
                body: body.clone().next().map(|_| ordered(body)),
                kinds,
                is_flow: self.is_flow(block),
            };
        }
        // Empty blocks often differ only in what they feed to a PHI.
        for Definition { inst, print, .. } in self.all_code() {
            for ((from, value), constant) in inst.incoming().zip(&print.operands) {
                let fed = value.as_local().map_or(*constant, |id| self.expression(id));
                let context = &mut keys[from.index()].context;
                *context = context.wrapping_add(hash((fed, self.expression(inst.id))));
            }
        }
        for _ in 0..REACH {
            let previous: Vec<u64> = keys.iter().map(|keys| keys.context).collect();
            let of = |block: &BlockId| previous[block.index()];
            for block in self.cfg.blocks() {
                let incoming = self.cfg.incoming(*block).iter();
                let above = unordered(incoming.map(|edge| hash((of(&edge.from), edge.slot))));
                let below = ordered(self.cfg.successors(*block).iter().map(of));
                keys[block.index()].context = hash((of(block), above, below));
            }
        }
        keys
    }
}
