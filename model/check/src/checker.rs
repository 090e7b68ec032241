//! What all checks share: tables about the function, and the findings so far.

use cfgscope_analysis::{Cfg, Personality};
use cfgscope_ir::{Block, BlockId, Edge, Function, Inst, Opcode, Origin, Value, ValueId};

use super::{Code, Finding, Severity};

pub(super) struct Checker<'a> {
    pub function: &'a Function,
    pub cfg: Cfg,
    /// In layout order.
    pub blocks: Vec<&'a Block>,
    /// Pads of every kind, wherever they stand, in layout order.
    pub pads: Vec<Site<'a>>,
    pub findings: Vec<Finding>,
    sites: Vec<Option<Site<'a>>>,
}

/// A finding's code, message and hint.
pub(super) type Fault = (Code, String, String);

/// An instruction, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub block: BlockId,
    pub position: usize,
    pub inst: &'a Inst,
}

impl<'a> Site<'a> {
    pub(super) fn all_in(block: &'a Block) -> impl DoubleEndedIterator<Item = Self> {
        let insts = block.insts.iter().enumerate();
        insts.map(|(position, inst)| Self { block: block.id, position, inst })
    }

    pub(super) fn last_in(block: &'a Block) -> Option<Self> {
        Self::all_in(block).next_back()
    }

    pub(super) fn edge(self, slot: usize) -> Edge {
        Edge { from: self.block, slot }
    }

    pub(super) fn word(self) -> &'static str {
        self.inst.opcode.word()
    }
}

impl<'a> Checker<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        let blocks: Vec<&Block> = function.blocks().map(AsRef::as_ref).collect();
        let (mut sites, mut pads) = (vec![None; function.value_id_limit()], Vec::new());
        for site in blocks.iter().flat_map(|block| Site::all_in(block)) {
            sites[site.inst.id.index()] = Some(site);
            if site.inst.opcode.is_pad() {
                pads.push(site);
            }
        }
        Self { function, cfg: Cfg::of(function), blocks, pads, findings: Vec::new(), sites }
    }

    /// Every instruction, in layout order.
    pub(super) fn sites(&self) -> impl Iterator<Item = Site<'a>> + use<'a> {
        self.blocks.clone().into_iter().flat_map(Site::all_in)
    }

    /// The last instruction of each block.
    pub(super) fn terminators(&self) -> impl Iterator<Item = Site<'a>> + use<'a> {
        self.blocks.clone().into_iter().filter_map(Site::last_in)
    }

    /// `None` for an argument, or for a value that is not defined.
    pub(super) fn site(&self, id: ValueId) -> Option<Site<'a>> {
        *self.sites.get(id.index())?
    }

    pub(super) fn is_undefined(&self, id: ValueId) -> bool {
        self.site(id).is_none() && matches!(self.function.value(id).origin, Origin::Undefined(_))
    }

    pub(super) fn definition(&self, value: &Value) -> Option<Site<'a>> {
        self.site(value.as_local()?)
    }

    /// The pad that a block starts with.
    pub(super) fn pad_in(&self, block: BlockId) -> Option<Site<'a>> {
        // Blocks can have thousands of PHIs, and as many edges that ask.
        self.has_pads().then_some(())?;
        let insts = &self.function.block(block).insts;
        let mut rest = insts[insts.partition_point(|inst| inst.is_phi())..].iter();
        let first = rest.find(|inst| !matches!(inst.opcode, Opcode::Phi | Opcode::DebugRecord))?;
        self.site(first.id).filter(|_| first.opcode.is_pad())
    }

    pub(super) fn has_pads(&self) -> bool {
        !self.pads.is_empty()
    }

    /// Whether LLVM runs funclet preparation on this function.
    pub(super) fn is_prepared(&self) -> bool {
        Personality::of(self.function).is_some_and(Personality::uses_funclets)
    }

    /// Runs a check, and tells whether it found no error.
    pub(super) fn passes(&mut self, check: fn(&mut Self)) -> bool {
        let before = self.findings.len();
        check(self);
        self.findings[before..].iter().all(|finding| finding.severity != Severity::Error)
    }

    /// Reports a finding about an instruction.
    pub(super) fn report(
        &mut self,
        code: Code,
        site: Site<'_>,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> &mut Finding {
        let span = self.function.value_span(site.inst.id);
        let finding =
            Finding { block: Some(site.block), span, ..Finding::new(code, message, hint) };
        self.findings.push_mut(finding).mark([site.inst.id])
    }

    pub(super) fn report_fault(&mut self, site: Site<'_>, fault: Option<Fault>) {
        if let Some((code, message, hint)) = fault {
            self.report(code, site, message, hint);
        }
    }

    /// Reports a finding about a whole block.
    pub(super) fn report_block(
        &mut self,
        code: Code,
        block: BlockId,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> &mut Finding {
        let span = self.function.block_span(block);
        let finding = Finding { block: Some(block), span, ..Finding::new(code, message, hint) };
        self.findings.push_mut(finding).mark([block])
    }

    /// `%name`.
    pub(super) fn label(&self, block: BlockId) -> String {
        self.function.show_block(block)
    }

    /// `%name`, `@name` or a constant.
    pub(super) fn name(&self, value: &Value) -> String {
        self.function.show_value(value, &cfgscope_ir::Type::Unknown)
    }

    /// `cleanuppad %name`.
    pub(super) fn pad_name(&self, pad: Site<'_>) -> String {
        format!("{} {}", pad.word(), self.function.show_local(pad.inst.id))
    }

    /// `["funclet"(token %name)]`.
    pub(super) fn bundle_for(&self, pad: Site<'_>) -> String {
        format!("[ \"funclet\"(token {}) ]", self.function.show_local(pad.inst.id))
    }
}

/// `a catchpad`, `an invoke`.
pub(super) fn with_article(opcode: Opcode) -> String {
    let word = opcode.word();
    format!("{} {word}", if word.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
}
