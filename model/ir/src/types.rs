//! LLVM types, compared by structure.

use std::fmt;
use std::sync::Arc;

use crate::{Name, Text};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Void,
    Int(u32),
    Float(FloatType),
    /// An opaque pointer, with its address space.
    Ptr(u32),
    /// A pointer as LLVM 14 and earlier wrote it: the pointee and the address space.
    TypedPtr(Arc<Type>, u32),
    Array(u64, Arc<Type>),
    Vector {
        length: u32,
        scalable: bool,
        element: Arc<Type>,
    },
    Struct {
        fields: Arc<[Type]>,
        packed: bool,
    },
    /// See [`Module::resolve`](crate::Module::resolve).
    Named(Name),
    Function(Arc<Signature>),
    Label,
    Token,
    Metadata,
    /// A type with no structure that matters here, such as `target("…")`, as written.
    Other(Text),
    /// The type of an unknown instruction's result that nothing uses.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatType {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub params: Vec<Type>,
    pub variadic: bool,
}

impl Type {
    pub const BOOL: Self = Self::Int(1);

    /// The type that a single word names.
    pub fn from_word(word: &str) -> Option<Self> {
        Some(match word {
            "ptr" => Self::Ptr(0),
            "void" => Self::Void,
            "half" => Self::Float(FloatType::Half),
            "bfloat" => Self::Float(FloatType::BFloat),
            "float" => Self::Float(FloatType::Float),
            "double" => Self::Float(FloatType::Double),
            "x86_fp80" => Self::Float(FloatType::X86Fp80),
            "fp128" => Self::Float(FloatType::Fp128),
            "ppc_fp128" => Self::Float(FloatType::PpcFp128),
            "label" => Self::Label,
            "token" => Self::Token,
            "metadata" => Self::Metadata,
            "x86_mmx" | "x86_amx" | "opaque" => Self::Other(word.into()),
            _ => match (word.as_bytes().first()?, word.get(1..)?.parse().ok()?) {
                (b'i', bits @ 1..) => Self::Int(bits),
                (b'b', 1..) => Self::Other(word.into()),
                _ => return None,
            },
        })
    }

    /// The address space, if this is a pointer of either style.
    pub fn address_space(&self) -> Option<u32> {
        match self {
            Self::Ptr(space) | Self::TypedPtr(_, space) => Some(*space),
            _ => None,
        }
    }

    /// The name in `target("name", …)`.
    pub fn target_name(&self) -> Option<&str> {
        let Self::Other(text) = self else { return None };
        text.strip_prefix("target")?.split('"').nth(1)
    }

    pub fn is_pointer(&self) -> bool {
        self.address_space().is_some()
    }

    /// A vector's element type, or the type itself.
    pub fn scalar(&self) -> &Self {
        match self {
            Self::Vector { element, .. } => element,
            scalar => scalar,
        }
    }

    /// `scalar`, as a vector of this one's length if this is a vector.
    pub fn with_scalar(&self, scalar: Self) -> Self {
        match *self {
            Self::Vector { length, scalable, .. } => {
                Self::Vector { length, scalable, element: Arc::new(scalar) }
            }
            _ => scalar,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(float) => f.write_str(match float {
                FloatType::Half => "half",
                FloatType::BFloat => "bfloat",
                FloatType::Float => "float",
                FloatType::Double => "double",
                FloatType::X86Fp80 => "x86_fp80",
                FloatType::Fp128 => "fp128",
                FloatType::PpcFp128 => "ppc_fp128",
            }),
            Self::Ptr(0) => f.write_str("ptr"),
            Self::Ptr(space) => write!(f, "ptr addrspace({space})"),
            Self::TypedPtr(pointee, 0) => write!(f, "{pointee}*"),
            Self::TypedPtr(pointee, space) => write!(f, "{pointee} addrspace({space})*"),
            Self::Array(length, element) => write!(f, "[{length} x {element}]"),
            Self::Vector { length, scalable, element } => {
                write!(f, "<{}{length} x {element}>", if *scalable { "vscale x " } else { "" })
            }
            Self::Struct { fields, packed } => {
                let (open, close) = if *packed { ("<{", "}>") } else { ("{", "}") };
                let space = if fields.is_empty() { "" } else { " " };
                write!(f, "{open}{space}{}{space}{close}", listed(fields))
            }
            Self::Named(name) => write!(f, "%{name}"),
            Self::Function(signature) => {
                let more = match (signature.variadic, signature.params.is_empty()) {
                    (false, _) => "",
                    (true, true) => "...",
                    (true, false) => ", ...",
                };
                write!(f, "{} ({}{more})", signature.result, listed(&signature.params))
            }
            Self::Label => f.write_str("label"),
            Self::Token => f.write_str("token"),
            Self::Metadata => f.write_str("metadata"),
            Self::Other(text) => f.write_str(text),
            Self::Unknown => f.write_str("?"),
        }
    }
}

fn listed(types: &[Type]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let separator = |index| if index == 0 { "" } else { ", " };
        types.iter().enumerate().try_for_each(|(index, ty)| write!(f, "{}{ty}", separator(index)))
    })
}
