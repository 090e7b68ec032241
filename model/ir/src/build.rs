//! Makes new instructions. They get their ids when they are placed in a function.

use std::fmt::{Display, Write};

use crate::inst::{Filler, Hole};
use crate::{
    AttachmentKind, BlockId, Detail, Inst, IntPredicate, Opcode, Operand, Piece, Text, Type, Value,
    ValueId, tokens,
};

/// Spells out an instruction from left to right.
#[must_use]
pub struct InstBuilder {
    inst: Inst,
    text: String,
}

impl InstBuilder {
    /// Starts with the opcode's word.
    pub fn new(opcode: Opcode, ty: Type) -> Self {
        Self { inst: Inst::blank(opcode, ty), text: opcode.word().to_owned() }
    }

    pub fn text(mut self, text: impl Display) -> Self {
        _ = write!(self.text, "{text}");
        self
    }

    /// An operand without its type.
    pub fn value(mut self, operand: Operand) -> Self {
        let filler = self.inst.next_operand();
        self.inst.operands.push(operand);
        self.text(" ").hole(filler)
    }

    pub fn typed(self, operand: Operand) -> Self {
        self.text(format_args!(" {}", operand.ty)).value(operand)
    }

    pub fn label(mut self, target: BlockId) -> Self {
        let filler = self.inst.next_target();
        self.inst.targets.push(target);
        let word = if self.text.ends_with('[') { "label " } else { " label " };
        self.text(word).hole(filler)
    }

    /// Ends with what another instruction has attached, of these kinds.
    pub fn attachments_of(self, inst: &Inst, kinds: &[AttachmentKind]) -> Self {
        let kept = inst.attachments().filter(|it| it.kind().is_some_and(|it| kinds.contains(&it)));
        kept.fold(self, |this, attachment| this.text(format_args!(", {attachment}")))
    }

    pub fn detail(mut self, detail: Detail) -> Self {
        self.inst.detail = detail;
        self
    }

    pub fn finish(self) -> Inst {
        // A clone has no spare room, which a trace would keep.
        Inst { text: self.text.into(), ..self.inst.clone() }
    }

    fn hole(mut self, filler: Filler) -> Self {
        self.inst.holes.push(Hole::new(self.text.len()..self.text.len(), filler));
        self
    }
}

impl Inst {
    pub(crate) fn blank(opcode: Opcode, ty: Type) -> Self {
        let (operands, targets, holes) = Default::default();
        let (id, detail, text) = (ValueId::UNPLACED, Detail::None, Text::new());
        Self { id, opcode, ty, operands, targets, detail, text, holes }
    }

    pub(crate) fn next_operand(&self) -> Filler {
        Filler::Operand(self.operands.len() as u32)
    }

    pub(crate) fn next_target(&self) -> Filler {
        Filler::Target(self.targets.len() as u32)
    }

    pub fn phi(ty: Type, entries: impl IntoIterator<Item = (BlockId, Value)>) -> Self {
        let start = InstBuilder::new(Opcode::Phi, ty.clone()).text(format_args!(" {ty}"));
        let mut phi = start.hole(Filler::PhiEntries).finish();
        entries.into_iter().for_each(|(from, value)| phi.add_incoming(from, value));
        phi
    }

    pub fn jump(target: BlockId) -> Self {
        InstBuilder::new(Opcode::Br, Type::Void).label(target).finish()
    }

    pub fn branch(condition: Value, if_true: BlockId, if_false: BlockId) -> Self {
        let br =
            InstBuilder::new(Opcode::Br, Type::Void).typed(Operand::new(Type::BOOL, condition));
        br.text(",").label(if_true).text(",").label(if_false).finish()
    }

    pub fn switch(
        condition: Operand,
        default: BlockId,
        cases: impl IntoIterator<Item = (Value, BlockId)>,
    ) -> Self {
        let ty = condition.ty.clone();
        let head = InstBuilder::new(Opcode::Switch, Type::Void).typed(condition).text(",");
        let add_case = |switch: InstBuilder, (value, target)| {
            switch.text("\n   ").typed(Operand { ty: ty.clone(), value }).text(",").label(target)
        };
        cases.into_iter().fold(head.label(default).text(" ["), add_case).text("\n  ]").finish()
    }

    pub fn ret(result: Option<Operand>) -> Self {
        let ret = InstBuilder::new(Opcode::Ret, Type::Void);
        match result {
            Some(result) => ret.typed(result).finish(),
            None => ret.text(" void").finish(),
        }
    }

    pub fn unreachable() -> Self {
        InstBuilder::new(Opcode::Unreachable, Type::Void).finish()
    }

    pub fn catch_switch(parent: Value, handlers: &[BlockId], unwind: Option<BlockId>) -> Self {
        let mut switch = InstBuilder::new(Opcode::CatchSwitch, Type::Token)
            .detail(Detail::CatchSwitch { unwinds_to_caller: unwind.is_none() })
            .text(" within")
            .value(Operand::new(Type::Token, parent))
            .text(" [");
        switch.inst.targets.extend(unwind);
        for (index, handler) in handlers.iter().enumerate() {
            switch = switch.text(if index == 0 { "" } else { "," }).label(*handler);
        }
        match unwind {
            Some(_) => switch.text("] unwind label ").hole(Filler::Target(0)).finish(),
            None => switch.text("] unwind to caller").finish(),
        }
    }

    pub fn cleanup_ret(pad: Value, unwind: Option<BlockId>) -> Self {
        let ret = InstBuilder::new(Opcode::CleanupRet, Type::Void).text(" from");
        let ret = ret.value(Operand::new(Type::Token, pad)).text(" unwind");
        match unwind {
            Some(target) => ret.label(target).finish(),
            None => ret.text(" to caller").finish(),
        }
    }

    /// An alloca whose result has the type `pointer`.
    pub fn alloca(allocated: Type, pointer: Type) -> Self {
        let space = pointer.address_space().filter(|space| *space != 0);
        InstBuilder::new(Opcode::Alloca, pointer)
            .text(format_args!(" {allocated}"))
            .text(space.map(|space| format!(", addrspace({space})")).unwrap_or_default())
            .detail(Detail::Element(allocated))
            .finish()
    }

    pub fn load(ty: Type, address: Operand) -> Self {
        let load = InstBuilder::new(Opcode::Load, ty.clone());
        load.text(format_args!(" {ty},")).typed(address).finish()
    }

    pub fn store(value: Operand, address: Operand) -> Self {
        InstBuilder::new(Opcode::Store, Type::Void).typed(value).text(",").typed(address).finish()
    }

    pub fn binary(opcode: Opcode, left: Operand, right: Value) -> Self {
        let right = Operand::new(left.ty.clone(), right);
        InstBuilder::new(opcode, left.ty.clone()).typed(left).text(",").value(right).finish()
    }

    pub fn icmp(predicate: IntPredicate, left: Operand, right: Value) -> Self {
        let right = Operand::new(left.ty.clone(), right);
        let compare = InstBuilder::new(Opcode::ICmp, left.ty.with_scalar(Type::BOOL))
            .detail(Detail::IntPredicate(predicate))
            .text(format_args!(" {predicate}"));
        compare.typed(left).text(",").value(right).finish()
    }

    pub fn select(condition: Value, if_true: Operand, if_false: Operand) -> Self {
        let select = InstBuilder::new(Opcode::Select, if_true.ty.clone());
        let select = select.typed(Operand::new(Type::BOOL, condition));
        select.text(",").typed(if_true).text(",").typed(if_false).finish()
    }

    /// This comparison with the inverse of its predicate. `None` for any other instruction.
    pub fn inverted(&self) -> Option<Self> {
        let (old, new) = match self.detail {
            Detail::IntPredicate(old) => (old.word(), old.inverse().word()),
            Detail::FloatPredicate(old) => (old.word(), old.inverse().word()),
            _ => return None,
        };
        let detail = Detail::of_operation(self.opcode, new);
        Some(Self { detail, ..self.respelled(&self.pieces(), old, new) })
    }

    /// This invoke as a plain call, with the same id.
    #[must_use]
    pub fn to_call(&self) -> Self {
        let mut pieces = self.pieces();
        // A call cannot carry branch weights.
        let kept = self.attachments().filter(|it| it.kind() != Some(AttachmentKind::Profile));
        let attachments: String = kept.map(|attachment| format!(", {attachment}")).collect();
        if let [
            call @ ..,
            Piece::Text(last),
            Piece::Target(_),
            _,
            Piece::Target(_),
            Piece::Text(_),
        ] = pieces.as_slice()
        {
            // Drop `to label`.
            let words = tokens(last).filter(|token| token.kind != crate::TokenKind::Comment);
            let ends: Vec<usize> = words.map(|token| token.end).collect();
            let end = ends.iter().rev().nth(2).copied().unwrap_or(0);
            pieces = [call, &[Piece::Text(&last[..end]), Piece::Text(&attachments)]].concat();
        }
        let call = self.respelled(&pieces, "invoke", "call");
        Self { opcode: Opcode::Call, targets: Vec::new(), ..call }
    }

    /// This instruction spelled as `pieces`, with the first `old` word of the first piece replaced.
    fn respelled(&self, pieces: &[Piece<'_>], old: &str, new: &str) -> Self {
        let inst = Self { holes: Vec::new(), ..self.clone() };
        let mut builder = InstBuilder { inst, text: String::new() };
        for (index, piece) in pieces.iter().enumerate() {
            builder = match *piece {
                Piece::Text(text) => {
                    match tokens(text).find(|token| index == 0 && &text[token.range()] == old) {
                        Some(word) => {
                            builder.text(&text[..word.start]).text(new).text(&text[word.end..])
                        }
                        None => builder.text(text),
                    }
                }
                Piece::Operand(index) => builder.hole(Filler::Operand(index as u32)),
                Piece::Target(index) => builder.hole(Filler::Target(index as u32)),
            };
        }
        builder.finish()
    }
}
