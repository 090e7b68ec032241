//! What OpenCL and C blocks capture, recognised by structure and never by the names of values.
//!
//! This is for unoptimized IR. Optimization can remove a literal, or leave no way to tell a copied
//! `&x` from a reference.

mod addresses;
mod layout;
mod overlay;
mod recognize;

use std::sync::Arc;

use cfgscope_ir::{Function, Global, Module, Name, Type, ValueId};
pub use overlay::annotate;
pub use recognize::literals;

/// What a copied array means for the program.
pub const ARRAY_NOTE: &str = "OpenCL 2.0's revised wording has a captured array decay to a pointer, \
    but clang 22 still copies it. So the block does not see later writes to the array.";

/// The struct that a block expression builds.
#[derive(Clone, Debug)]
pub struct Literal {
    /// The alloca, or the first instruction to use a constant literal, which captures nothing.
    pub value: ValueId,
    /// `%name` or `@name`.
    pub name: String,
    pub language: Language,
    /// The function that holds the block's body.
    pub invoke: Name,
    /// One for each of [`Language::header`].
    pub header: Vec<Field>,
    /// In the order of their fields. Padding is left out.
    pub captures: Vec<Capture>,
    /// In bytes.
    pub size: u64,
    /// For a literal that copies an array: its captures if arrays were held by reference.
    pub proposal: Option<Proposal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    OpenCl,
    C,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenCl => "OpenCL",
            Self::C => "C",
        }
    }

    /// What the fields before the captures are called.
    pub fn header(self) -> &'static [&'static str] {
        match self {
            Self::OpenCl => &["size", "align", "invoke"],
            Self::C => &["isa", "flags", "reserved", "invoke", "descriptor"],
        }
    }

    fn invoke_field(self) -> usize {
        match self {
            Self::OpenCl => 2,
            Self::C => 3,
        }
    }
}

/// A member of a literal. Offsets and sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub index: usize,
    pub ty: Type,
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Debug)]
pub struct Capture {
    pub field: Field,
    pub kind: CaptureKind,
    /// The variable's name in the source, if the IR has kept it.
    pub variable: Option<String>,
    /// Where the field is filled from, such as `%3`.
    pub source: Option<String>,
    /// The instruction that fills the field.
    pub fill: Option<Use>,
    /// The instructions of the invoke function that use the field.
    pub reads: Vec<Use>,
    /// For a copy: the instructions further down that write to the original.
    pub later_writes: Vec<Use>,
}

/// An instruction, with its text.
#[derive(Clone, Debug)]
pub struct Use {
    pub inst: ValueId,
    pub text: String,
    /// The gist, such as `%2 = load i32` or `memcpy from %arr`.
    pub gist: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureKind {
    Copied,
    /// The pointer is copied, so what it points to is shared.
    PointerCopied,
    /// A `__block` variable.
    ByReference,
    Unknown,
}

/// A layout that clang does not produce.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// Each with its position in [`Literal::captures`].
    pub fields: Vec<(usize, Field)>,
    pub size: u64,
}

impl Capture {
    /// The variable, or else the value that the field is filled from.
    pub fn name(&self) -> String {
        let known = self.variable.as_ref().or(self.source.as_ref());
        known.cloned().unwrap_or_else(|| format!("field {}", self.field.index))
    }

    /// `copied, 16 bytes`, `pointer copied`, `by reference` or `unknown`.
    pub fn label(&self) -> String {
        match self.kind {
            CaptureKind::Copied if self.field.size == 1 => "copied, 1 byte".to_owned(),
            CaptureKind::Copied => format!("copied, {} bytes", self.field.size),
            CaptureKind::PointerCopied => "pointer copied".to_owned(),
            CaptureKind::ByReference => "by reference".to_owned(),
            CaptureKind::Unknown => "unknown".to_owned(),
        }
    }

    /// Whether [`ARRAY_NOTE`] applies.
    pub fn is_copied_array(&self) -> bool {
        self.kind == CaptureKind::Copied && matches!(self.field.ty, Type::Array(..))
    }

    /// What the capture means for the program.
    pub fn explanation(&self) -> String {
        let (name, field) = (self.name(), self.field.index);
        match self.kind {
            _ if self.is_copied_array() => {
                format!("The whole array {name} is copied into field {field}. {ARRAY_NOTE}")
            }
            CaptureKind::Copied => format!(
                "{name} is copied into field {field} when the block is made, so the block does not see later writes to it."
            ),
            CaptureKind::PointerCopied => {
                format!(
                    "The pointer {name} is copied into field {field}. What it points to is shared with the block."
                )
            }
            CaptureKind::ByReference => format!(
                "Field {field} holds the address of {name}, as for a __block variable, so each side sees the other's writes."
            ),
            CaptureKind::Unknown => format!(
                "Field {field} is not filled by a plain copy or with a variable's address. The IR may be optimised, \
                 or the type may have a copy constructor."
            ),
        }
    }
}

/// The function whose blocks to show for `function`: itself if it makes any, else the one that makes
/// the block whose body it is. A kernel that only wraps another function stands for that one.
pub fn nearest_maker(function: &Function) -> Option<Function> {
    let maker = |function: &Function| {
        Some(function.clone()).filter(makes_blocks).or_else(|| recognize::maker(function))
    };
    maker(function).or_else(|| maker(&wrapped_by(function)?))
}

/// The module's functions that make a block with captures.
pub fn makers(module: &Arc<Module>) -> impl Iterator<Item = Function> {
    let candidates = module.definitions().filter(|it| activity(module, it) > 0);
    candidates.filter_map(|it| module.body(it.id)).filter(makes_blocks)
}

fn makes_blocks(function: &Function) -> bool {
    !literals(function).is_empty()
}

/// Clang puts an OpenCL kernel's code in a function of its own, which is all that the kernel calls.
fn wrapped_by(kernel: &Function) -> Option<Function> {
    let module = kernel.module();
    let callees = kernel.insts().filter_map(|(_, inst)| module.global(inst.callee_name()?));
    match callees.filter(|it| it.outline().is_some()).collect::<Vec<_>>()[..] {
        [callee] if kernel.block_count() == 1 && kernel.header().is_kernel() => {
            module.body(callee.id)
        }
        _ => None,
    }
}

/// Roughly how much the function's blocks capture, judged from its text without parsing it.
pub fn activity(module: &Module, function: &Global) -> usize {
    module.packed_field_estimate(function)
}
