//! Instructions: source text with holes for operands and labels.

use std::ops::Range;

use crate::{AtomicOperation, FloatPredicate, IntPredicate};
use crate::{BlockId, Name, Opcode, Operand, Text, Type, Value, ValueId};

/// An instruction. Operands and targets can be changed in place, and it then prints with the new
/// ones. Only a PHI may gain or lose some; build any other instruction anew for that.
///
/// Operands are in the order of the text, so a store has the value and then the address, a call has
/// the callee, the arguments and the bundles' operands, a switch has the condition and the case
/// values, and a pad, catchret or cleanupret has its parent or pad first. Mentions inside metadata
/// come last. A known opcode always has the operands that its syntax demands.
#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    /// Identifies the instruction and its result alike.
    pub id: ValueId,
    pub opcode: Opcode,
    /// The result's type.
    pub ty: Type,
    pub operands: Vec<Operand>,
    /// A terminator's successors in LLVM's order, or a PHI's incoming blocks. That is the order
    /// of the text, except that a catchswitch has its unwind destination first.
    pub targets: Vec<BlockId>,
    pub detail: Detail,
    /// The text after `%name =`.
    pub(crate) text: Text,
    pub(crate) holes: Vec<Hole>,
}

/// What some opcodes have besides operands.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Detail {
    #[default]
    None,
    /// An alloca's allocated type, or a getelementptr's source element type.
    Element(Type),
    /// The indices of an extractvalue or insertvalue.
    Indices(Vec<u64>),
    IntPredicate(IntPredicate),
    FloatPredicate(FloatPredicate),
    AtomicOperation(AtomicOperation),
    /// A word in place of one of those three that LLVM 22 does not have there.
    UnknownOperation(Text),
    Call(Box<Call>),
    CatchSwitch {
        unwinds_to_caller: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub argument_count: usize,
    pub bundles: Vec<Bundle>,
    /// The function attributes, as written.
    pub(crate) attributes: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    /// Without quotes.
    pub tag: Text,
    /// Where its operands are in [`Inst::operands`].
    pub operands: Range<usize>,
}

/// A part of an instruction's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Text as written, which may hold line breaks and comments.
    Text(&'a str),
    /// The value of the operand with this index.
    Operand(usize),
    /// The name, with its `%`, of the target with this index.
    Target(usize),
}

/// There are several in most instructions, so its numbers are as narrow as a [`Span`](crate::Span)'s.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hole {
    pub range: Range<u32>,
    pub filler: Filler,
}

impl Hole {
    pub(crate) fn new(range: Range<usize>, filler: Filler) -> Self {
        Self { range: range.start as u32..range.end as u32, filler }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Filler {
    Operand(u32),
    Target(u32),
    PhiEntries,
}

impl Inst {
    /// The text after `%name =`, in pieces.
    pub fn pieces(&self) -> Vec<Piece<'_>> {
        let mut pieces = Vec::with_capacity(2 * self.holes.len() + 1);
        let mut written = 0;
        for hole in &self.holes {
            pieces.push(Piece::Text(&self.text[written..hole.range.start as usize]));
            written = hole.range.end as usize;
            match hole.filler {
                Filler::Operand(index) => pieces.push(Piece::Operand(index as usize)),
                Filler::Target(index) => pieces.push(Piece::Target(index as usize)),
                Filler::PhiEntries => pieces.extend((0..self.targets.len()).flat_map(|index| {
                    let open = Piece::Text(if index == 0 { " [ " } else { ", [ " });
                    let (value, from) = (Piece::Operand(index), Piece::Target(index));
                    [open, value, Piece::Text(", "), from, Piece::Text(" ]")]
                })),
            }
        }
        pieces.push(Piece::Text(&self.text[written..]));
        pieces
    }

    /// The text up to the first operand or label.
    pub(crate) fn before_operands(&self) -> &str {
        &self.text[..self.holes.first().map_or(self.text.len(), |hole| hole.range.start as usize)]
    }

    /// The text after the last operand or label, or all of it if there is none.
    pub(crate) fn after_operands(&self) -> &str {
        &self.text[self.holes.last().map_or(0, |hole| hole.range.end as usize)..]
    }

    /// The text between an operand and the operand or label before it.
    pub(crate) fn before_operand(&self, index: usize) -> Option<&str> {
        // Only metadata among the operands moves a hole from the place of its own index.
        let mut places = (index..self.holes.len()).chain(0..index.min(self.holes.len()));
        let place = places.find(|at| self.holes[*at].filler == Filler::Operand(index as u32))?;
        let start = self.holes[..place].last().map_or(0, |hole| hole.range.end);
        Some(&self.text[start as usize..self.holes[place].range.start as usize])
    }

    pub fn is_phi(&self) -> bool {
        self.opcode == Opcode::Phi
    }

    /// Whether it only carries debug information.
    pub fn is_debug(&self) -> bool {
        self.opcode == Opcode::DebugRecord
            || self.callee_name().is_some_and(|name| name.as_str().starts_with("llvm.dbg."))
    }

    /// The value of the operand with this index.
    pub fn operand(&self, index: usize) -> Option<&Value> {
        self.operands.get(index).map(|operand| &operand.value)
    }

    /// The locals among the operands, mentions in debug information included.
    pub fn locals(&self) -> impl Iterator<Item = ValueId> {
        self.operands.iter().filter_map(|operand| operand.value.as_local())
    }

    /// Replaces each local and each target for which there is a replacement.
    pub fn remap(
        &mut self,
        values: impl Fn(ValueId) -> Option<Value>,
        blocks: impl Fn(BlockId) -> Option<BlockId>,
    ) {
        for operand in &mut self.operands {
            if let Some(value) = operand.value.as_local().and_then(&values) {
                operand.value = value;
            }
        }
        for target in &mut self.targets {
            *target = blocks(*target).unwrap_or(*target);
        }
    }

    pub fn successors(&self) -> &[BlockId] {
        if self.opcode.is_terminator() { &self.targets } else { &[] }
    }

    /// The successor slot that an exception takes, unless it leaves the function.
    pub fn unwind_slot(&self) -> Option<usize> {
        match (self.opcode, &self.detail) {
            (Opcode::Invoke, _) => Some(1),
            (Opcode::CleanupRet, _) if !self.targets.is_empty() => Some(0),
            (_, Detail::CatchSwitch { unwinds_to_caller: false }) => Some(0),
            _ => None,
        }
    }

    pub fn unwind_target(&self) -> Option<BlockId> {
        self.targets.get(self.unwind_slot()?).copied()
    }

    /// A catchswitch's handlers.
    pub fn handlers(&self) -> &[BlockId] {
        match self.detail {
            Detail::CatchSwitch { unwinds_to_caller } => {
                &self.targets[usize::from(!unwinds_to_caller)..]
            }
            _ => &[],
        }
    }

    /// A PHI's entries.
    pub fn incoming(&self) -> impl DoubleEndedIterator<Item = (BlockId, &Value)> + Clone {
        let blocks = if self.is_phi() { &self.targets[..] } else { &[] };
        blocks.iter().zip(&self.operands).map(|(block, operand)| (*block, &operand.value))
    }

    pub fn incoming_from(&self, block: BlockId) -> Option<&Value> {
        self.incoming().find(|(from, _)| *from == block).map(|(_, value)| value)
    }

    pub fn add_incoming(&mut self, from: BlockId, value: Value) {
        self.operands.push(Operand::new(self.ty.clone(), value));
        self.targets.push(from);
    }

    /// Removes a PHI's entry. As in LLVM, the last entry fills the gap.
    pub fn remove_incoming(&mut self, index: usize) -> Value {
        self.targets.swap_remove(index);
        self.operands.swap_remove(index).value
    }

    /// The details of a call, invoke or callbr.
    pub fn call(&self) -> Option<&Call> {
        match &self.detail {
            Detail::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn callee(&self) -> Option<&Value> {
        self.call().and(self.operand(0))
    }

    /// The name of the function that this calls directly.
    pub fn callee_name(&self) -> Option<&Name> {
        self.callee()?.as_global()
    }

    pub fn arguments(&self) -> &[Operand] {
        self.call().map_or(&[], |call| &self.operands[1..=call.argument_count])
    }

    /// The operands of the first bundle with this tag.
    pub fn bundle(&self, tag: &str) -> Option<&[Operand]> {
        let bundle = self.call()?.bundles.iter().find(|bundle| bundle.tag == tag)?;
        self.operands.get(bundle.operands.clone())
    }

    /// The pad that a `"funclet"` bundle names.
    pub fn funclet_bundle(&self) -> Option<&Value> {
        Some(&self.bundle("funclet")?.first()?.value)
    }
}
