//! The right result, where a finding's cure leaves no choice.

use cfgscope_analysis::Coloring;
use cfgscope_annotations::Subject;
use cfgscope_check::{self as check, Code, Finding, Severity};
use cfgscope_ir::{Function, TokenKind};

use crate::Version;
use crate::tokens::Tokens;
use crate::validity::faults;

/// The module with a `"funclet"` bundle on each call that lacks one. `None` if none does, or if
/// that does not cure all that is wrong.
pub fn with_bundles(output: &Version) -> Option<Version> {
    let mut version = output.clone();
    // Preparation cuts a block off at its first such call, which hides the others.
    for _ in 0..output.size().instructions {
        let Some((function, finding)) = version.bodies().iter().find_map(first_fault) else {
            break;
        };
        version = Version::parse(&with_bundle(function, &finding)?);
    }
    (version.text() != output.text() && faults(&version).is_empty()).then_some(version)
}

fn first_fault(function: &Function) -> Option<(&Function, Finding)> {
    let grave = check::function(function).into_iter().find(|it| it.severity >= Severity::Warning);
    Some((function, grave?))
}

fn with_bundle(function: &Function, finding: &Finding) -> Option<String> {
    let (Code::MissingBundle | Code::IntrinsicWithoutBundle, Some(&Subject::Value(id))) =
        (finding.code, finding.subjects.first())
    else {
        return None;
    };
    let (block, call) = function.insts().find(|(_, inst)| inst.id == id)?;
    let &[head] = Coloring::of(function).colors(block) else { return None };
    let pad = function.show_local(function.block(head).pad()?.id);
    // Where it would stand among others is not known.
    call.call()?.bundles.is_empty().then_some(())?;
    let (source, range) = (function.module().source(), function.value_span(id)?.range());
    let tokens = Tokens::of(&source[range.clone()]);
    let is_after = |at: &usize| tokens.word(*at) == "to" || tokens.attachment(at + 1).is_some();
    let next = tokens.outer(0).filter(|at| tokens.kind(*at) != TokenKind::Metadata).find(is_after);
    let end = range.start + tokens.text(0..next.unwrap_or(tokens.all().end)).len();
    Some(format!("{} [ \"funclet\"(token {pad}) ]{}", &source[..end], &source[end..]))
}
