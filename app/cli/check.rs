//! `cfgscope check`

use std::io;
use std::sync::Arc;

use annotate_snippets::{Group, Level};
use cfgscope_analysis::SourceLine;
use cfgscope_check::{self as check, Code, Finding, Severity};
use cfgscope_extract::Version;
use cfgscope_ir::{Global, GlobalId};
use cfgscope_passes::Pass;
use cfgscope_trace::Progress;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::args::CheckArgs;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, Status, count, diagnostic, printable};
use crate::document::{Body, Document, FunctionId, Kind, LoadedModule, Symptom, is_usual_in_a_log};
use crate::host::map_in_parallel;

/// A finding, with all that is needed to show it once its function has been dropped.
struct Placed {
    finding: Finding,
    source: Arc<LoadedModule>,
    function: Option<String>,
    block: Option<String>,
    /// The line of the programmer's source.
    written_at: Option<SourceLine>,
    /// In a log, the first dump that has it.
    since: Option<Version>,
}

pub(super) fn check(args: &CheckArgs, format: Format) -> Result<Report, Failure> {
    let opened = OpenedInput::open(&args.input)?;
    let ask_llvm = || opened.document.llvm_verdict(&opened.tools, &Progress::default());
    let verdict = args.against_llvm.then(ask_llvm).transpose()?;
    let verdict = verdict.map(|finding| Placed::in_source(finding, opened.document.source()));
    let findings: Vec<Placed> = match opened.document.kind() {
        Kind::Log => {
            let in_function = |id: &FunctionId| in_log(&opened.document, *id, args.pass);
            map_in_parallel(&opened.document.selection(opened.function), in_function)
                .into_iter()
                .flatten()
                .collect()
        }
        _ => in_module(&opened, args.pass),
    };
    let all = || findings.iter().chain(&verdict);
    let has_error = all().any(|placed| placed.finding.severity == Severity::Error);
    let is_denied = |placed: &Placed| args.deny.iter().any(|it| it.covers(&placed.finding));
    let status = Status::found_if(has_error || all().any(is_denied)).max(opened.status);
    if format == Format::Json {
        return Ok(Report::json(&all().map(Placed::to_json).collect(), status));
    }
    // Acceptance is a closing line, and no finding to count.
    let (accepted, shown): (Vec<_>, Vec<_>) =
        all().partition(|it| it.finding.code == Code::LlvmAccepts);
    let mut text: String = shown.iter().map(|placed| placed.to_text()).collect();
    text += &summary(&shown, opened.document.selection(opened.function).len());
    if let Some(accepted) = accepted.first() {
        text += &format!("{}\n", printable(&accepted.finding.message));
    } else if !has_error {
        text +=
            &format!("{}\nFor those, add --against-llvm, which asks your opt.\n", check::UNCHECKED);
    }
    Ok(Report { text, status })
}

fn in_module(opened: &OpenedInput, pass: Option<Pass>) -> Vec<Placed> {
    let source = opened.document.source();
    let ids: Vec<GlobalId> = opened.document.globals(opened.function);
    let in_bodies = map_in_parallel(&ids, |id| {
        let Some(body) = source.body_of(*id) else { return Vec::new() };
        findings(&body, pass).into_iter().map(|finding| Placed::new(finding, &body)).collect()
    });
    let outside = opened
        .document
        .module_findings()
        .into_iter()
        .map(|finding| Placed::in_source(finding, source));
    outside.chain(in_bodies.into_iter().flatten()).collect()
}

/// Each finding once, at the first dump that has it.
fn in_log(document: &Document, id: FunctionId, pass: Option<Pass>) -> Vec<Placed> {
    let mut seen = FxHashSet::default();
    let mut placed = Vec::new();
    for version in document.timeline(id) {
        let Some(body) = document.version_body(&version) else { continue };
        let mut findings = findings(&body, pass);
        findings.retain(|finding| !is_usual_in_a_log(finding));
        findings.retain(|finding| !seen.contains(&Symptom::of(finding, &body.function)));
        seen.extend(findings.iter().map(|finding| Symptom::of(finding, &body.function)));
        placed.extend(findings.into_iter().map(|finding| Placed {
            function: Some(document.function(id).name.raw().into()),
            since: Some(version.clone()),
            ..Placed::new(finding, &body)
        }));
    }
    placed
}

fn findings(body: &Body, pass: Option<Pass>) -> Vec<Finding> {
    let mut findings = body.findings();
    if let Some(pass) = pass.filter(|_| !body.source.is_partial) {
        findings.extend(pass.extra_findings(&body.function));
    }
    findings
}

impl Placed {
    fn new(finding: Finding, body: &Body) -> Self {
        let block = finding.block.map(|block| body.function.block(block).name.raw().into());
        let function = Some(body.function.name().raw().into());
        let written_at = finding.source(&body.function);
        Self { finding, source: body.source.clone(), function, block, written_at, since: None }
    }

    /// A finding about the module, which may still point into a function.
    fn in_source(finding: Finding, source: &Arc<LoadedModule>) -> Self {
        let is_in_body = |global: &&Global| {
            let (body, span) = (global.outline().map(|it| it.span.range()), finding.span);
            body.zip(span).is_some_and(|(body, span)| body.contains(&span.range().start))
        };
        let globals = source.module.globals();
        let earlier = globals.partition_point(|it| Some(it.span) <= finding.span);
        let function = globals[..earlier].last().filter(is_in_body).map(|it| it.name.raw().into());
        Self {
            finding,
            source: source.clone(),
            function,
            block: None,
            written_at: None,
            since: None,
        }
    }

    fn to_json(&self) -> Value {
        let location = self.finding.span.map(|span| self.source.locate(span));
        let mut object = json!({
            "severity": self.finding.severity.name(),
            "code": self.finding.code.name(),
            "message": self.finding.message,
            "function": self.function,
            "block": self.block,
            "line": location.map(|location| location.line),
            "column": location.map(|location| location.column),
            "hint": self.finding.hint,
            "source": self.written_at.as_ref().map(|it| json!({"file": it.file.name.as_str(), "line": it.line})),
        });
        if let Some(version) = &self.since {
            object["first_seen"] = super::list::origin_to_json(version);
        }
        object
    }

    fn to_text(&self) -> String {
        let Finding { severity, code, message, hint, span, .. } = &self.finding;
        let mut group = Group::with_title(level(*severity).primary_title(message).id(code.name()));
        if let Some(span) = span {
            group = diagnostic::point_at(group, &self.source, *span);
        }
        let place = self.function.as_ref().map(|function| match &self.block {
            Some(block) => format!("in block {block} of {function}"),
            None => format!("in {function}"),
        });
        let since = self
            .since
            .as_ref()
            .map(|it| format!("first seen in dump {}: {}", it.dump.number, it.title()));
        group = group.elements(
            place
                .into_iter()
                .chain(self.written_at.as_ref().map(|line| format!("from {line}")))
                .chain(since)
                .map(|note| Level::NOTE.no_name().message(printable(&note))),
        );
        group = group.elements((!hint.is_empty()).then(|| Level::HELP.message(hint)));
        diagnostic::renderer(&io::stdout()).render(&[group]) + "\n\n"
    }
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    }
}

fn summary(findings: &[&Placed], functions: usize) -> String {
    let tally =
        [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
            let number =
                findings.iter().filter(|placed| placed.finding.severity == severity).count();
            (number > 0).then(|| count(number, severity.name()))
        });
    let tally = tally.reduce(|all, one| all + ", " + &one).unwrap_or_else(|| "No findings".into());
    format!("{tally} in {}.\n", count(functions, "function"))
}
