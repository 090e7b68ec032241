//! What an operand can be.

use std::sync::Arc;

use crate::{Name, Opcode, Text, Type, ValueId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// An argument or an instruction's result.
    Local(ValueId),
    /// A global, which a pasted fragment may not declare.
    Global(Name),
    /// Sign-extended from its type, except that an `i1` is 0 or 1.
    Int(i128),
    Null,
    /// The token `none`.
    None,
    Undef,
    Poison,
    /// `zeroinitializer`.
    Zero,
    Constant(Arc<Constant>),
}

/// A value with the type that its user gives it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
}

/// Any other constant. It prints as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub text: Text,
    pub kind: ConstantKind,
    /// An aggregate's members, or an expression's operands.
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// A float, a string, or an integer that is hexadecimal or wider than 128 bits.
    Literal,
    /// A struct, an array or a vector.
    Aggregate,
    /// `getelementptr`, with its source element type.
    ElementPointer(Type),
    /// Any other constant expression, such as a cast.
    Expression(Opcode),
    BlockAddress {
        function: Name,
        block: Name,
    },
    InlineAsm,
    Metadata,
    /// `splat`, `no_cfi`, `ptrauth` and the like.
    Other,
}

impl Value {
    pub const FALSE: Self = Self::Int(0);
    pub const TRUE: Self = Self::Int(1);

    /// `value`, wrapped to the width of `ty`.
    pub fn int(ty: &Type, value: i128) -> Self {
        Self::Int(match *ty {
            Type::Int(1) => value & 1,
            Type::Int(bits @ 2..128) => value << (128 - bits) >> (128 - bits),
            _ => value,
        })
    }

    pub fn block_address(function: Name, block: Name) -> Self {
        let text = format!("blockaddress(@{function}, %{block})").into();
        let kind = ConstantKind::BlockAddress { function, block };
        Self::Constant(Arc::new(Constant { text, kind, operands: Vec::new() }))
    }

    pub fn as_local(&self) -> Option<ValueId> {
        match self {
            Self::Local(id) => Some(*id),
            _ => None,
        }
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        match self {
            Self::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The global that this is, looking through constant pointer casts.
    pub fn as_global(&self) -> Option<&Name> {
        match self {
            Self::Global(name) => Some(name),
            Self::Constant(constant) => match constant.kind {
                ConstantKind::Expression(Opcode::BitCast | Opcode::AddrSpaceCast) => {
                    constant.operands.first()?.value.as_global()
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// This value, and every value nested in it, outermost first.
    pub fn nested(&self) -> impl Iterator<Item = &Self> {
        let (mut first, mut pending) = (Some(self), Vec::new());
        std::iter::from_fn(move || {
            let value = first.take().or_else(|| pending.pop())?;
            if let Self::Constant(constant) = value {
                pending.extend(constant.operands.iter().rev().map(|operand| &operand.value));
            }
            Some(value)
        })
    }
}

impl From<ValueId> for Value {
    fn from(id: ValueId) -> Self {
        Self::Local(id)
    }
}

impl Operand {
    pub fn new(ty: Type, value: impl Into<Value>) -> Self {
        Self { ty, value: value.into() }
    }

    /// Whether this is only a mention in debug information. Such a use need not be dominated by
    /// its definition, and does not keep it alive.
    pub fn is_debug(&self) -> bool {
        matches!(self.ty, Type::Metadata)
    }
}
