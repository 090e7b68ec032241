//! What an instruction is, apart from the locals and blocks that it names.

use cfgscope_ir::{Detail, Function, Inst, Name, Opcode, Operand, Piece};

use super::decoration::Decoration;
use super::{Strictness, Vocabulary, hash, ordered, unordered};

#[derive(Clone, Debug, Default)]
pub(super) struct Fingerprint {
    /// Enough to take two instructions for versions of one: the opcode, the type and the callee.
    pub kind: u64,
    /// Everything that decides what it computes.
    pub shape: u64,
    /// The type of each operand, with its value if that is a constant.
    pub operands: Vec<u64>,
    pub decoration: Decoration,
}

pub(super) struct Reader<'a> {
    pub vocabulary: &'a Vocabulary,
    /// The function's own name, where the other version has another.
    pub own_name: Option<&'a Name>,
    pub strictness: Strictness,
}

impl Reader<'_> {
    pub(super) fn instruction(&self, inst: &Inst) -> Fingerprint {
        if inst.is_debug() {
            return Fingerprint::default();
        }
        let operands: Vec<u64> =
            inst.operands.iter().map(|operand| self.operand(operand)).collect();
        let (decoration, unmodeled) = match inst.opcode {
            Opcode::Unknown | Opcode::UnknownTerminator => {
                (Decoration::default(), self.loose_text(inst))
            }
            _ => (Decoration::of_instruction(inst, self.vocabulary), 0),
        };
        let ty = self.vocabulary.ty(&inst.ty);
        let kind = match inst.opcode {
            // An invoke that can no longer throw becomes a call.
            Opcode::Call | Opcode::Invoke => hash((ty, operands.first())),
            Opcode::Br => hash((inst.opcode, inst.targets.len())),
            opcode => hash((opcode, ty, unmodeled)),
        };
        let all = operands.iter().copied();
        let inputs = if inst.is_phi() { unordered(all) } else { ordered(all) };
        let detail = self.detail(&inst.detail);
        let shape = hash((kind, inst.opcode, inputs, inst.targets.len(), detail, decoration.flags));
        Fingerprint { kind, shape, operands, decoration }
    }

    pub(super) fn header(&self, function: &Function) -> Fingerprint {
        let header = function.header();
        let operands: Vec<u64> =
            header.personality.iter().chain(&header.data).map(|it| self.operand(it)).collect();
        let kind = self.vocabulary.ty(&function.global().value_type);
        let decoration = Decoration::of_header(header, self.vocabulary);
        Fingerprint { kind, shape: hash((kind, &operands)), operands, decoration }
    }

    /// An instruction that has no model is known only by its text.
    fn loose_text(&self, inst: &Inst) -> u64 {
        let text = |piece| if let Piece::Text(text) = piece { Some(text) } else { None };
        ordered(inst.pieces().into_iter().filter_map(text).map(|it| self.vocabulary.loose_text(it)))
    }

    fn operand(&self, operand: &Operand) -> u64 {
        let global = |name: &Name| {
            if self.own_name == Some(name) { 2 } else { self.vocabulary.global(name) }
        };
        hash((
            self.vocabulary.ty(&operand.ty),
            self.vocabulary.constant(operand, &global, self.strictness),
        ))
    }

    fn detail(&self, detail: &Detail) -> u64 {
        match detail {
            Detail::Element(ty) => self.vocabulary.ty(ty),
            Detail::Indices(indices) => hash(indices),
            Detail::Call(call) => {
                ordered(call.bundles.iter().map(|bundle| hash((&bundle.tag, &bundle.operands))))
            }
            // Predicates and unwinding to the caller are among the flags.
            _ => 0,
        }
    }
}
