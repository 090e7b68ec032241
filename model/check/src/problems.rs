//! What the parser could not read, as findings.

use cfgscope_ir::{Problem, ProblemKind};

use super::checker::Checker;
use super::{Code, Finding, pasting};

/// Looking for a similar name reads every name, so only the first few problems get it.
const MAX_SUGGESTIONS: usize = 8;

/// Tells whether the instructions and the graph were read well enough to be checked further.
pub(super) fn check(checker: &mut Checker<'_>) -> bool {
    let function = checker.function;
    if function.problems().is_empty() {
        return true;
    }
    let mut places = Vec::new();
    for block in &checker.blocks {
        places.extend(function.block_span(block.id).map(|span| (span, block.id, block.id.into())));
        let insts = block.insts.iter().map(|inst| inst.id);
        places.extend(insts.filter_map(|id| Some((function.value_span(id)?, block.id, id.into()))));
    }
    places.sort_by_key(|(span, ..)| span.range().start);

    for (index, problem) in function.problems().iter().enumerate() {
        let mut finding = finding(problem, function.module().source());
        let start = problem.span.range().start;
        let earlier = &places[..places.partition_point(|(span, ..)| span.range().start <= start)];
        if let Some(&(_, block, subject)) = earlier.last() {
            (finding.block, finding.subjects) = (Some(block), vec![subject]);
        }
        if index < MAX_SUGGESTIONS
            && let Some(name) = similar_name(checker, problem)
        {
            finding.hint = format!("Did you mean {name}?");
        }
        checker.findings.push(finding);
    }
    function.problems().iter().all(|problem| {
        use ProblemKind::*;
        matches!(problem.kind, UndefinedValue | Misnumbered | UnknownInstruction)
    })
}

pub(super) fn finding(problem: &Problem, source: &str) -> Finding {
    let (code, hint) = match problem.kind {
        ProblemKind::TooDeep => (Code::TooDeep, "Give the inner types names of their own."),
        ProblemKind::UndefinedValue => {
            (Code::UndefinedValue, "Define it, or check that the whole function was copied.")
        }
        ProblemKind::UndefinedLabel => {
            (Code::UndefinedLabel, "Add the block, or check that the whole function was copied.")
        }
        ProblemKind::DuplicateName => (Code::DuplicateName, "Rename one of the two."),
        ProblemKind::Misnumbered => (
            Code::Misnumbered,
            "Renumber it, or give it a name. Unnamed arguments, blocks and results each take a number.",
        ),
        ProblemKind::UnknownInstruction => {
            (Code::UnknownInstruction, "Check the spelling, unless it comes from a later LLVM.")
        }
        _ => (Code::Syntax, "Correct the text here, or check that none of it was lost in copying."),
    };
    let is_misread = matches!(code, Code::Syntax | Code::UnknownInstruction);
    let hint = is_misread.then(|| pasting::hint(source, problem.span)).flatten().unwrap_or(hint);
    let mut message = format!("{}.", problem.message);
    if let Some(first) = message.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    Finding { span: Some(problem.span), ..Finding::new(code, message, hint) }
}

fn similar_name(checker: &Checker<'_>, problem: &Problem) -> Option<String> {
    let function = checker.function;
    let written = function.module().source().get(problem.span.range())?;
    let names: Vec<String> = match problem.kind {
        ProblemKind::UndefinedLabel => {
            checker.blocks.iter().map(|block| checker.label(block.id)).collect()
        }
        ProblemKind::UndefinedValue => {
            let params = function.params().iter().map(|param| param.id);
            let values = params.chain(checker.sites().map(|site| site.inst.id));
            values.map(|id| function.show_local(id)).collect()
        }
        _ => return None,
    };
    closest(written, names)
}

/// The one of `names` that `written` may be a misspelling of. All have their sigils.
pub(super) fn closest(written: &str, names: Vec<String>) -> Option<String> {
    const MAX_LENGTH: usize = 80;
    if written.len() > MAX_LENGTH || written.get(1..)?.parse::<u32>().is_ok() {
        return None;
    }
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    similar::get_close_matches(written, &names, 1, 0.78).first().map(|name| (*name).to_owned())
}
