//! A module on its way to being smaller, and how that is measured.

use std::fmt;
use std::sync::{Arc, OnceLock};

use cfgscope_basics::count;
use cfgscope_ir::{Function, Inst, Module, Name, Opcode, Value};

use crate::items::is_defined;

/// A module whose bodies are parsed at most once. Cloning one is cheap.
#[derive(Clone)]
pub struct Version {
    module: Arc<Module>,
    bodies: Arc<OnceLock<Vec<Function>>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub functions: usize,
    pub blocks: usize,
    /// Debug information does not count.
    pub instructions: usize,
}

/// Every step of a reduction lowers this, so the search ends. The first field counts most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Weight {
    /// An invoke counts as the call and the jump that it is without its handler.
    instructions: usize,
    blocks_and_edges: usize,
    definitions: usize,
    /// Operands other than plain constants.
    uses: usize,
    bytes: usize,
}

impl From<Arc<Module>> for Version {
    fn from(module: Arc<Module>) -> Self {
        Self { module, bodies: Arc::default() }
    }
}

impl Version {
    pub fn parse(text: &str) -> Self {
        Module::parse(text).into()
    }

    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    pub fn text(&self) -> &str {
        self.module.source()
    }

    pub fn bodies(&self) -> &[Function] {
        self.bodies.get_or_init(|| self.module.bodies().collect())
    }

    pub fn function(&self, name: &Name) -> Option<Function> {
        self.module.body(self.module.global(name)?.id)
    }

    pub fn size(&self) -> Size {
        Size {
            functions: self.bodies().len(),
            blocks: self.bodies().iter().map(Function::block_count).sum(),
            instructions: self.insts().filter(|inst| !inst.is_debug()).count(),
        }
    }

    pub(crate) fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.bodies().iter().flat_map(Function::insts).map(|(_, inst)| &**inst)
    }

    pub(crate) fn weight(&self) -> Weight {
        let mut weight = Weight {
            blocks_and_edges: self.bodies().iter().map(Function::block_count).sum(),
            definitions: self.module.globals().iter().filter(|it| is_defined(it)).count(),
            bytes: self.text().len(),
            ..Weight::default()
        };
        for inst in self.insts() {
            let values = inst.operands.iter().flat_map(|operand| operand.value.nested());
            weight.uses +=
                values.filter(|it| matches!(it, Value::Local(_) | Value::Global(_))).count();
            weight.instructions += if inst.opcode == Opcode::Invoke { 2 } else { 1 };
            weight.blocks_and_edges += inst.successors().len();
        }
        weight
    }
}

/// `5 instructions in 3 blocks`, and `of 2 functions` if there are several.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} in {}",
            count(self.instructions, "instruction"),
            count(self.blocks, "block")
        )?;
        if self.functions > 1 { write!(f, " of {} functions", self.functions) } else { Ok(()) }
    }
}
