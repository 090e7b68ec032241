//! What only a log has: the passes behind its versions, and the pipeline that made it.

use cfgscope_compare::{self as compare, Strictness, TimelineBase, TimelineEntry};
use cfgscope_extract::{Base, Claim, Excerpt, Failure, Log, Moment, Version};
use cfgscope_trace::{Progress, Trace};

use super::{Content, Document, Error, FunctionId, LoadedModule};
use crate::host::Tools;

/// Parts of the names of the passes that change one function by what they know of others.
const INTERPROCEDURAL: [&str; 6] =
    ["Inlin", "IPSCCP", "Interprocedural", "Argument", "GlobalOpt", "Attributor"];

impl Document {
    /// The log of `opt -passes=PIPELINE` on this document's module. If `opt` fails partway, it is the log so far.
    pub(crate) fn run_pipeline(
        &self,
        pipeline: &str,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let failed = |cause| self.tool_failed(cause);
        let name = format!("{} ({pipeline})", self.name);
        let run = tools
            .log_pipeline(self.source().module.source(), pipeline, progress)
            .map_err(failed)?;
        let mut document = match run.result {
            Ok(result) => {
                // The last passes may have left no dump, and the log may not show the module in one piece.
                let mut document = Self::read(name, run.log + &result, Claim::Unknown)?;
                if let Content::Log { last, .. } = &mut document.content {
                    let excerpt = Excerpt { text: result, ..Excerpt::default() };
                    *last = LoadedModule::new(&document.name, excerpt).into();
                }
                document
            }
            Err(ending) => {
                let mut document = Self::read(name, run.log, Claim::Unknown)?;
                let unexplained = document.log().filter(|log| log.failure().is_none());
                let pass = unexplained.and_then(Log::unfinished_pass);
                let place = pass.map_or_else(String::new, |pass| format!(" in {pass}"));
                let note = format!("opt {ending}{place}. The timeline ends there.");
                document.notes.push(note);
                document
            }
        };
        let version = tools.opt_version(progress).map_err(failed)?;
        document.notes.push(format!("The pipeline was run by {version}."));
        Ok(document)
    }

    /// Whether the pipeline that made this document ran to its end.
    pub(crate) fn has_result(&self) -> bool {
        self.log().is_some_and(|log| log.dumps().iter().any(|dump| dump.moment == Moment::End))
    }

    /// A step for each state in [`Self::timeline`].
    pub(super) fn trace_log(&self, id: FunctionId, progress: &Progress) -> Option<Trace> {
        let timeline = self.timeline(id);
        let failure = self.log()?.failure_in(id.0);
        let entries = timeline.iter().zip(1..).filter_map(|(version, number)| {
            Some(TimelineEntry {
                title: version.title(),
                remarks: remarks(version, failure.filter(|_| number == timeline.len())),
                function: self.version_body(version)?.function,
                base: match version.base {
                    Base::Previous => TimelineBase::Previous,
                    Base::LastWhole => TimelineBase::LastWhole,
                    Base::Nothing => TimelineBase::Nothing,
                },
            })
        });
        compare::timeline(entries, Strictness::Exact, progress)
    }

    /// The passes that may have changed the function by what they knew of others.
    pub(super) fn interprocedural_pass(&self, id: FunctionId) -> Option<String> {
        let draws_on_others =
            |pass: &String| INTERPROCEDURAL.iter().any(|word| pass.contains(word));
        let mut causes = self.timeline(id).into_iter().skip(1).map(|version| version.cause);
        causes.find(|cause| cause.passes.iter().any(draws_on_others)).map(|cause| cause.to_string())
    }
}

/// What the log knows of a version, beyond its IR.
fn remarks(version: &Version, failure: Option<&Failure>) -> Vec<String> {
    let mut remarks = Vec::new();
    if let Some(failure) = failure {
        remarks.push(format!("The log ends here. {failure}"));
        remarks.extend(failure.message.first().map(|line| format!("LLVM says: “{line}”.")));
    }
    remarks.extend(version.cause.doubt().map(String::from));
    if !version.head_cause.passes.is_empty() {
        remarks.push(format!("Before this, {} changed the `define` line.", version.head_cause));
    }
    remarks
}
