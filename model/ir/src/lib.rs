//! An error-tolerant parser and printer for LLVM IR, from LLVM 3.8 on.
//!
//! [`Module::parse`] reads the top level, and [`Module::body`] one function. Neither fails: each
//! gives what it could read, plus [`Problem`]s. An instruction keeps its source text, with holes for
//! its operands and labels, so even one that is not modelled can be cloned, remapped and printed.
//! What else the text says, such as [`Flags`], [`Attributes`] and [`Metadata`], is read when it is
//! asked for, so that no other crate has to search it.

mod attributes;
mod block;
mod build;
mod calls;
mod debug_info;
mod demangle;
mod flags;
mod float;
mod function;
mod inst;
mod keywords;
mod lexer;
mod linkage;
mod literal;
mod memory;
mod metadata;
mod module;
mod name;
mod opcode;
mod parse;
mod phrase;
mod predicate;
mod print;
mod problem;
mod qualifier;
mod references;
mod statements;
mod types;
mod value;

pub use attributes::{AllocKind, Attribute, Attributes, FloatClasses, IntRange, Position};
pub use block::Block;
pub use build::InstBuilder;
pub use calls::{CallingConvention, InlineAsm};
pub use cfgscope_ids::{BlockId, Edge, ValueId};
pub use debug_info::{SourceFile, SourceLocation, Subprogram};
pub use demangle::{demangle, demangle_short, has_path};
pub use flags::{AtomicOrdering, Clause, Flags};
pub use function::{Function, Origin, Param, Place, ValueInfo};
pub use inst::{Bundle, Call, Detail, Inst, Piece};
pub use lexer::{Token, TokenKind, tokens};
pub use linkage::Visibility;
pub use memory::{Access, MemoryEffects, MemoryLocation};
pub use metadata::{Attachment, AttachmentKind, Metadata, Node, NodeId};
pub use module::{Global, GlobalId, GlobalKind, Header, HeaderParam, Linkage, Module, Outline};
pub use name::Name;
pub use opcode::Opcode;
pub use predicate::{AtomicOperation, FloatPredicate, IntPredicate};
pub use print::print_module;
pub use problem::{Location, Problem, ProblemKind, Span};
pub use qualifier::Qualifier;
pub use statements::Statement;
pub use types::{FloatType, Signature, Type};
pub use value::{Constant, ConstantKind, Operand, Value};

/// A cheaply cloned piece of text, usually a slice of the source.
pub type Text = arcstr::Substr;

/// How deeply types and constants may nest. Real IR stays below 30.
pub const MAX_NESTING: usize = 128;
