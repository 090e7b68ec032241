//! The badges of the function list, and the findings outside any function.

use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_check::{Finding, Severity};
use cfgscope_ir::demangle_short;
use cfgscope_passes::Pass;
use cfgscope_trace::Progress;

use super::{Job, Workers};
use crate::document::{Document, FunctionInfo, Kind};

#[derive(Default)]
pub(crate) struct ModuleSummary {
    /// In the order of the document's functions. Empty until the summary is done.
    pub badges: Vec<Badges>,
    /// Errors first.
    pub module_findings: Vec<Finding>,
    job: Job<Arc<Document>, (Vec<Badges>, Vec<Finding>)>,
}

#[derive(Default)]
pub(crate) struct Badges {
    /// The demangled name with no parameters.
    pub short_name: Option<String>,
    errors: usize,
    warnings: usize,
    /// What the passes will do, in a word each.
    work: Vec<&'static str>,
}

impl Badges {
    /// The most pressing first.
    pub(crate) fn words(&self) -> impl Iterator<Item = (String, Tone)> {
        let counted =
            [(self.errors, "error", Tone::Error), (self.warnings, "warning", Tone::Warning)];
        let counted = counted.into_iter().filter(|(count, ..)| *count > 0);
        let counted = counted.map(|(count, noun, tone)| {
            (format!("{count} {noun}{}", if count == 1 { "" } else { "s" }), tone)
        });
        counted.chain(self.work.iter().map(|word| ((*word).to_owned(), Tone::Focus)))
    }
}

impl ModuleSummary {
    pub(super) fn work(&mut self, document: &Arc<Document>, workers: &Workers) {
        if !self.job.key().is_some_and(|summarized| Arc::ptr_eq(summarized, document)) {
            (self.badges, self.module_findings) = Default::default();
            let document = document.clone();
            self.job
                .start(document.clone(), workers, move |progress| Ok(summary(&document, progress)));
        }
        if let Some(Ok(result)) = self.job.poll() {
            (self.badges, self.module_findings) = result;
        }
    }

    #[cfg(test)]
    pub(super) fn is_running(&self) -> bool {
        self.job.is_running()
    }
}

fn summary(document: &Document, progress: &Progress) -> (Vec<Badges>, Vec<Finding>) {
    let functions = document.functions().iter().take_while(|_| !progress.is_cancelled());
    let mut findings =
        if document.kind() == Kind::Log { Vec::new() } else { document.module_findings() };
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    (functions.map(|function| badges(document, function)).collect(), findings)
}

fn badges(document: &Document, function: &FunctionInfo) -> Badges {
    let short_name = demangle_short(function.name.as_str());
    let Ok(body) = document.body(function.id) else {
        return Badges { short_name, ..Badges::default() };
    };
    let findings = body.findings();
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    Badges {
        short_name,
        errors: count(Severity::Error),
        warnings: count(Severity::Warning),
        work: Pass::ALL.iter().flat_map(|pass| pass.forecast(&body.function)).collect(),
    }
}
