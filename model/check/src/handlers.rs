//! Catch handlers that are gone after funclet preparation.

use cfgscope_analysis::{calls, prose};
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Function, Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{Checker, Site};
use super::{Code, Finding, in_order};

/// Adds a note for each handler that `prepared` lacks, unless one of the function's `findings`
/// already foretells its loss.
pub fn with_dead_handlers(
    function: &Function,
    prepared: &Function,
    findings: Vec<Finding>,
) -> Vec<Finding> {
    let foretold: FxHashSet<Subject> = findings.iter().flat_map(|it| &it.ghosts).copied().collect();
    let mut checker = Checker::new(function);
    checker.findings = findings;
    let reachable = FxHashSet::from_iter(checker.cfg.postorder());
    for switch in checker.terminators().filter(|it| it.inst.opcode == Opcode::CatchSwitch) {
        let cause = cause(&checker, switch, &reachable);
        let mut first_by_pad = FxHashMap::default();
        for &handler in switch.inst.handlers() {
            let arguments = function.block(handler).pad().map(|pad| &pad.operands);
            let first = *first_by_pad.entry(arguments).or_insert(handler);
            if prepared.contains(handler) || foretold.contains(&handler.into()) {
                continue;
            }
            let cause = match first == handler {
                true => cause.to_owned(),
                false => format!("{} comes first, and catches the same", checker.label(first)),
            };
            let message = format!(
                "Funclet preparation will delete {}: {cause}.",
                prose::plain_funclet(function, handler)
            );
            let hint = "That is harmless if it was never meant to run. If it was, follow the steps to see where the way to it is lost.";
            checker.report_block(Code::DeadHandler, handler, message, hint);
        }
    }
    in_order(checker.findings)
}

fn cause(checker: &Checker<'_>, switch: Site<'_>, reachable: &FxHashSet<BlockId>) -> &'static str {
    let function = checker.function;
    let sources = checker.cfg.predecessors(switch.block).iter();
    let mut sources = sources.filter_map(|block| function.block(*block).terminator());
    if !reachable.contains(&switch.block) {
        "no path from the entry reaches it"
    } else if sources.all(|inst| calls::never_throws(function.module(), inst))
        && !calls::faults_unwind(function)
    {
        "only calls that cannot throw unwind to its catchswitch"
    } else {
        "every path to it has an edge that is never taken, or that preparation removes"
    }
}
