//! Findings: what is wrong with a function, and how to cure it.
//!
//! The checks run in stages, and each assumes that the earlier ones found nothing that it relies
//! on. That keeps one mistake from causing a string of findings.
//!
//! Checked: names, terminators, PHIs, dominance, operand types, and the verifier's rules for
//! exception handling, tokens, calls and convergence control. For the rest, see [`UNCHECKED`].

mod barriers;
mod calls;
mod checker;
mod code;
mod convergence;
mod damage;
mod demotion;
mod dominance;
mod edges;
mod handlers;
mod headers;
mod implausible;
mod must_tail;
mod nesting;
mod operands;
mod pads;
mod pasting;
mod personality;
mod phis;
mod problems;
mod runtime;
mod sharing;
mod structurize;
mod swift_error;
mod types;
mod undeclared;
mod unwinding;
mod verdict;

use cfgscope_analysis::{SourceLine, Survival};
use cfgscope_annotations::{Annotations, Mark, Subject, Tone};
use cfgscope_ir::{BlockId, Function, Module, Span};
use checker::Checker;
pub use code::{Code, Severity};
pub use damage::damage_step;
pub use demotion::{LostValue, with_lost_values};
pub use handlers::with_dead_handlers;
pub use verdict::verdict;

/// What LLVM's verifier may still reject when there is no error here.
pub const UNCHECKED: &str = "Not checked: most attributes, metadata, the rules of particular intrinsics, alignments, flags, atomic orderings, the sizes of types and the insides of constants.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    pub code: Code,
    /// The cause, as a sentence.
    pub message: String,
    /// The cure, as a sentence.
    pub hint: String,
    pub block: Option<BlockId>,
    pub span: Option<Span>,
    /// What to mark, the main thing first.
    pub subjects: Vec<Subject>,
    /// What LLVM will delete along with the main subject.
    pub ghosts: Vec<Subject>,
}

impl Finding {
    fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let (message, hint, severity) = (message.into(), hint.into(), code.severity());
        let (subjects, ghosts) = (Vec::new(), Vec::new());
        Self { severity, code, message, hint, block: None, span: None, subjects, ghosts }
    }

    /// The line of its instruction, or else the first that its block has.
    pub fn source(&self, function: &Function) -> Option<SourceLine> {
        let main = self.subjects.first().copied();
        let block = self.block.or_else(|| main?.block(function));
        let insts = &function.block(block.filter(|it| function.knows_block(*it))?).insts;
        let own = insts.iter().find(|inst| match main {
            Some(Subject::Value(id) | Subject::PhiEntry { phi: id, .. }) => inst.id == id,
            Some(Subject::Edge(_)) => inst.opcode.is_terminator(),
            _ => false,
        });
        own.into_iter().chain(insts).find_map(|inst| SourceLine::of(function.module(), inst))
    }

    fn mark<S: Into<Subject>>(&mut self, subjects: impl IntoIterator<Item = S>) -> &mut Self {
        self.subjects.extend(subjects.into_iter().map(Into::into));
        self
    }
}

/// Findings outside function bodies.
pub fn module(module: &Module) -> Vec<Finding> {
    outside_bodies(module, undeclared::in_module(module))
}

/// The same, for text that is known to leave out parts of its module.
pub fn abridged_module(module: &Module) -> Vec<Finding> {
    outside_bodies(module, undeclared::module_notes(module))
}

fn outside_bodies(module: &Module, undeclared: Vec<Finding>) -> Vec<Finding> {
    let problems = module.problems().iter().map(|it| problems::finding(it, module.source()));
    let declarations = module.globals().iter().filter(|global| global.outline().is_none());
    let declarations = declarations.filter_map(|global| headers::check(module, global));
    in_order(problems.chain(declarations).chain(undeclared).collect())
}

/// The findings of one function: errors, then warnings, then notes, each in source order.
/// The passes' `findings` adds those that take a pass to find.
pub fn function(function: &Function) -> Vec<Finding> {
    let mut checker = Checker::new(function);
    let is_readable = problems::check(&mut checker);
    undeclared::check(&mut checker);
    checker.findings.extend(headers::check(function.module(), function.global()));
    if is_readable {
        types::check(&mut checker);
        swift_error::check(&mut checker);
        if checker.passes(edges::check_terminators) {
            check_graph(&mut checker);
        }
    }
    in_order(checker.findings)
}

fn check_graph(checker: &mut Checker<'_>) {
    if !(checker.passes(pads::check) && checker.passes(edges::check)) {
        return;
    }
    let unwinds_soundly = checker.passes(unwinding::check);
    let is_ssa = unwinds_soundly && checker.passes(phis::check) && checker.passes(dominance::check);
    if is_ssa {
        convergence::check(checker);
        barriers::check(checker);
    }
    if unwinds_soundly && checker.has_pads() {
        personality::check(checker);
        if checker.is_prepared()
            && checker.passes(sharing::check)
            && let Some(survival) = Survival::of(checker.function)
        {
            implausible::check(checker, &survival);
            runtime::check(checker, &survival);
        }
    }
}

/// What LLVM's own `structurizecfg` would skip or miscompile.
pub fn structurize(function: &Function) -> Vec<Finding> {
    let mut checker = Checker::new(function);
    structurize::check(&mut checker);
    in_order(checker.findings)
}

fn in_order(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.span));
    findings
}

/// Findings as marks on the graph. The main subject of each carries its code and its message.
pub fn annotate(findings: &[Finding]) -> Annotations {
    let mut marks = Vec::new();
    for finding in findings {
        let tone = match finding.severity {
            Severity::Note => Tone::Note,
            Severity::Warning => Tone::Warning,
            Severity::Error => Tone::Error,
        };
        let Some((main, others)) = finding.subjects.split_first() else { continue };
        let detail = format!("{} {}", finding.message, finding.hint);
        marks.push(Mark::new(*main, tone).label(finding.code.name()).detail(detail));
        // The block is marked too, so that the finding shows when zoomed out.
        let block = finding.block.map(Subject::Block).filter(|block| block != main);
        marks.extend(others.iter().copied().chain(block).map(|subject| Mark::new(subject, tone)));
        marks.extend(finding.ghosts.iter().map(|ghost| Mark::new(*ghost, Tone::Ghost)));
    }
    Annotations { marks, ..Annotations::default() }
}
