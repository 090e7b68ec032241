//! The shapes that LLVM's `structurizecfg` skips or miscompiles when nothing has prepared them.

use cfgscope_analysis::{Cycle, Cycles, Regions, back_end, prose};
use cfgscope_ir::{BlockId, Edge, Opcode};

use super::Code;
use super::checker::{Checker, Site};

pub(super) fn check(checker: &mut Checker<'_>) {
    let regions = Regions::of(&checker.cfg);
    let ends = checker.terminators().filter(|site| regions.innermost(site.block).is_some());
    let ends: Vec<_> = ends.collect();
    for opcode in [Opcode::Invoke, Opcode::CallBr, Opcode::IndirectBr] {
        report_unsupported(checker, &with_opcodes(&ends, &[opcode]));
    }
    let in_llc = back_end::on_switches(checker.function);
    for switch in with_opcodes(&ends, &[Opcode::Switch]) {
        let in_region = regions.innermost(switch.block).is_some_and(|it| regions[it].depth > 0);
        let fate = match in_region {
            true => "It silently replaces this one with a branch on `undef`, which is wrong code",
            false => "This one lies in no region with a single exit, so it is left as it is",
        };
        let mut message = format!("LLVM's structurizecfg cannot handle a switch. {fate}.");
        message.extend(in_llc.as_ref().map(|sentence| format!(" {sentence}")));
        checker.report(Code::UnloweredSwitch, switch, message, "Run `lower-switch` first.");
    }
    report_exits(
        checker,
        &with_opcodes(&ends, &[Opcode::Ret, Opcode::Unreachable, Opcode::Resume]),
    );
    let cycles = Cycles::of(&checker.cfg);
    for cycle in cycles.all() {
        check_cycle(checker, &cycles, cycle);
    }
}

fn with_opcodes<'a>(sites: &[Site<'a>], opcodes: &[Opcode]) -> Vec<Site<'a>> {
    sites.iter().filter(|site| opcodes.contains(&site.inst.opcode)).copied().collect()
}

fn report_unsupported(checker: &mut Checker<'_>, sites: &[Site<'_>]) {
    let Some((first, others)) = sites.split_first() else { return };
    let blocks = prose::blocks(checker.function, sites.iter().map(|site| site.block));
    let message = format!(
        "The edges of `{}` in {blocks} cannot be turned into plain branches. cfgscope leaves the function unchanged, and structurizecfg may break it.",
        first.word()
    );
    let hint = match first.inst.opcode {
        Opcode::Invoke => "If nothing can throw, run `lower-invoke,unreachableblockelim` first.",
        Opcode::IndirectBr => "Replace it with a switch, as `indirectbr-expand` does.",
        _ => "Have the assembly return a value, and branch on that.",
    };
    checker
        .report(Code::UnsupportedTerminator, *first, message, hint)
        .mark(others.iter().map(|site| site.inst.id));
}

fn report_exits(checker: &mut Checker<'_>, exits: &[Site<'_>]) {
    let [first, _, ..] = exits else { return };
    let blocks = prose::blocks(checker.function, exits.iter().map(|site| site.block));
    let mut message = format!(
        "The function has {} exits, in {blocks}. structurizecfg only works on regions with a single exit, so it silently skips the branches that choose between these.",
        exits.len()
    );
    message.extend(back_end::on_exits(checker.function).map(|sentence| format!(" {sentence}")));
    let hint = match exits.iter().all(|exit| exit.inst.opcode == first.inst.opcode) {
        true => "Run `mergereturn` first.",
        false => {
            "Run `mergereturn` first. That joins only exits of one kind, so also make each `unreachable` branch to the return."
        }
    };
    checker
        .report(Code::SeveralExits, *first, message, hint)
        .mark(exits[1..].iter().map(|site| site.inst.id));
}

fn check_cycle(checker: &mut Checker<'_>, cycles: &Cycles, cycle: &Cycle) {
    let (function, header) = (checker.function, cycle.header());
    let label = checker.label(header);
    // The edges into `blocks` that come from inside the cycle, or those from outside.
    let edges_into = |checker: &Checker<'_>, blocks: &[BlockId], inside: bool| -> Vec<Edge> {
        let edges = blocks
            .iter()
            .take(MAX_MARKED)
            .flat_map(|block| checker.cfg.incoming(*block).iter().take(MAX_MARKED));
        edges.filter(|edge| cycles.contains(cycle.id, edge.from) == inside).copied().collect()
    };
    if !cycle.is_reducible() {
        let entries = prose::blocks(function, cycle.entries.iter().copied());
        let message = format!(
            "This cycle can be entered at {entries}, so it is irreducible. structurizecfg assumes one header, and almost always gives wrong code for it."
        );
        let edges = edges_into(checker, &cycle.entries, false);
        checker
            .report_block(Code::IrreducibleCycle, header, message, "Run `fix-irreducible` first.")
            .mark(cycle.entries[1..].iter().copied())
            .mark(edges);
    } else if cycle.exit_blocks.len() > 1 {
        let exits = prose::blocks(function, cycle.exit_blocks.iter().copied());
        let message = format!(
            "The loop at {label} leaves to several blocks, {exits}. structurizecfg can lose the back edge of such a loop, which is wrong code."
        );
        let edges = edges_into(checker, &cycle.exit_blocks, true);
        checker
            .report_block(Code::SeveralLoopExits, header, message, "Run `unify-loop-exits` first.")
            .mark(edges);
    }
    if cycle.exit_blocks.is_empty() {
        let message = format!(
            "No edge leaves the loop at {label}, so it lies in no region with an exit. structurizecfg leaves it unstructured, or only partly rewritten."
        );
        let hint = "Give it an exit that is never taken, as AMDGPU's `amdgpu-unify-divergent-exit-nodes` does.";
        checker
            .report_block(Code::EndlessLoop, header, message, hint)
            .mark(cycle.back_edges.iter().copied());
    }
}

/// Deeply nested cycles can share their exits, and marking all for each would take quadratic time.
const MAX_MARKED: usize = 64;
