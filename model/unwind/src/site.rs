//! The places from which an exception can start.

use cfgscope_analysis::{calls, intrinsics, names};
use cfgscope_ir::{BlockId, Flags, Function, Inst, Name, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub block: BlockId,
    /// The instruction's place in the block.
    pub position: usize,
    pub kind: SiteKind,
}

/// A block stands for its site of the latest kind here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SiteKind {
    /// An invoke that calls nothing, such as one that opens a scope under `-EHa`.
    Marker,
    /// An instruction that can raise a hardware exception, under SEH or `-EHa`.
    Fault,
    Call,
    Invoke,
}

impl Site {
    /// `None` unless the instruction can raise an exception.
    pub fn at(function: &Function, block: BlockId, position: usize) -> Option<Self> {
        use Opcode::*;
        let (module, inst) = (function.module(), function.block(block).insts.get(position)?);
        let can_fault = match inst.opcode {
            Call => intrinsics::name(inst).is_none_or(|name| name.starts_with("mem")),
            Load | Store | AtomicRmw | CmpXchg | SDiv | UDiv | SRem | URem => true,
            _ => false,
        };
        let kind = match inst.opcode {
            Invoke if intrinsics::never_calls(module, inst) => SiteKind::Marker,
            Invoke => SiteKind::Invoke,
            Call if !calls::never_throws(module, inst) => SiteKind::Call,
            _ if can_fault && calls::faults_unwind(function) => SiteKind::Fault,
            _ => return None,
        };
        Some(Self { block, position, kind })
    }

    /// A block's invoke, or else its first call that can throw, or else what can fault.
    pub fn in_block(function: &Function, block: BlockId) -> Option<Self> {
        let positions = (0..function.block(block).insts.len()).rev();
        let sites = positions.filter_map(|position| Self::at(function, block, position));
        sites.max_by_key(|site| (site.kind, site.inst(function).has_flag(Flags::VOLATILE)))
    }

    /// Each invoke and, under `-EHa`, each other block that can fault.
    pub fn all(function: &Function) -> Vec<Self> {
        let is_asynchronous =
            function.header().personality.is_some() && function.module().has_flag("eh-asynch");
        let least = if is_asynchronous { SiteKind::Fault } else { SiteKind::Invoke };
        let sites = function.block_ids().filter_map(|block| Self::in_block(function, block));
        sites.filter(|site| site.kind >= least).collect()
    }

    /// Reads `BLOCK`, or `BLOCK:N` for its Nth instruction. `Ok(None)` if there is no such block.
    pub fn named(function: &Function, spelling: &str) -> Result<Option<Self>, String> {
        let spelling = spelling.trim();
        let (site, place) = if let Some(block) = block_named(function, spelling) {
            (Self::in_block(function, block), function.show_block(block))
        } else if let Some((name, number)) = spelling.rsplit_once(':')
            && let Ok(number @ 1..) = number.parse::<usize>()
            && let Some(block) = block_named(function, name)
        {
            let place = format!("instruction {number} of {}", function.show_block(block));
            (Self::at(function, block, number - 1), place)
        } else {
            return Ok(None);
        };
        site.map(Some).ok_or_else(|| format!("nothing in {place} can throw"))
    }

    /// What [`Self::named`] reads.
    pub fn spelling(self, function: &Function) -> String {
        let block = function.show_block(self.block);
        if Self::in_block(function, self.block) == Some(self) {
            block
        } else {
            format!("{block}:{}", self.position + 1)
        }
    }

    pub fn inst(self, function: &Function) -> &Inst {
        &function.block(self.block).insts[self.position]
    }

    /// Such as `the call of Pool::take in %12`.
    pub fn describe(self, function: &Function) -> String {
        let (inst, block) = (self.inst(function), function.show_block(self.block));
        match (inst.callee_name(), inst.call()) {
            (Some(_), _) => format!("the call of `{}` in {block}", callee(inst)),
            (None, Some(_)) => format!("the indirect call in {block}"),
            (None, None) => format!("the {} in {block}", inst.opcode.word()),
        }
    }
}

/// The readable name of what a call calls.
pub(crate) fn callee(call: &Inst) -> String {
    const LIMIT: usize = 64;
    let name = call.callee_name().map(|name| names::shorten(&names::readable(name), LIMIT));
    name.unwrap_or_else(|| "an unknown function".into())
}

fn block_named(function: &Function, spelling: &str) -> Option<BlockId> {
    function.block_named(spelling).or_else(|| {
        let bare = spelling.strip_prefix('%').unwrap_or(spelling);
        (!bare.is_empty()).then_some(())?;
        function.block_named(&Name::from_spelling(bare.into()).raw())
    })
}
