//! What can be told about a transformation before either version is run.

use std::collections::BTreeMap;

use cfgscope_compare::Vocabulary;
use cfgscope_ir::{Function, Name, Opcode, Position, Qualifier};

/// What happened to the functions that a function calls and that its module defines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Callees {
    Same,
    /// One has other blocks, so it may behave differently itself.
    Rewritten,
    /// One may have been inlined or analyzed, so calls of it cannot be opaque.
    Exploited,
}

pub(super) fn callees([before, after]: [&Function; 2], vocabularies: [&Vocabulary; 2]) -> Callees {
    let (old, new) = (defined_callees(before), defined_callees(after));
    let fate = |(name, count): (&&Name, &usize)| {
        let [was, is] = vocabularies.map(|vocabulary| {
            let module = vocabulary.module();
            let header = module.global(name)?.header()?;
            let attributes = module.header_attributes(header, Position::Function);
            let written = attributes.qualifiers().map(Qualifier::as_written);
            let mut attributes: Vec<_> = written.chain(attributes.undefined_groups()).collect();
            attributes.sort_unstable();
            let interface = (header.params.len(), attributes, &header.personality, &header.data);
            Some((interface, header.outline.map(|it| (it.blocks, it.phis))))
        });
        match was.zip(is) {
            _ if new.get(name) < Some(count) => Callees::Exploited,
            Some((was, is)) if was == is || *name == before.name() => Callees::Same,
            Some((was, is)) if was.0 == is.0 => Callees::Rewritten,
            _ => Callees::Exploited,
        }
    };
    match old.iter().map(fate).max().unwrap_or(Callees::Same) {
        // What was folded here may have been learned from the callee.
        Callees::Rewritten if operations(before) != operations(after) => Callees::Exploited,
        worst => worst,
    }
}

/// How often a function calls each of the functions that its module defines.
fn defined_callees(function: &Function) -> BTreeMap<&Name, usize> {
    let is_defined =
        |name: &&Name| function.module().global(name).is_some_and(|it| it.outline().is_some());
    let mut counts = BTreeMap::new();
    for name in function.insts().filter_map(|(_, inst)| inst.callee_name()).filter(is_defined) {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

/// All that an optimizer could have folded, leaving out what control-flow passes add or delete.
pub(super) fn operations(function: &Function) -> Vec<(Opcode, Option<&Name>)> {
    let is_plumbing = |opcode: Opcode| {
        use Opcode::*;
        opcode.is_terminator() || matches!(opcode, Phi | Xor | ICmp | DebugRecord)
    };
    let insts = function.insts().map(|(_, inst)| inst);
    let insts = insts.filter(|inst| !is_plumbing(inst.opcode) || inst.call().is_some());
    let mut operations: Vec<_> = insts.map(|inst| (inst.opcode, inst.callee_name())).collect();
    operations.sort_unstable();
    operations
}
