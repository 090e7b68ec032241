//! What only a log has: the passes behind its versions, and the pipeline that made it.

use cfgscope_compare::{self as compare, Strictness, TimelineBase, TimelineEntry};
use cfgscope_extract::{Base, Cause, Claim, Excerpt, Failure, Log, Moment, Regions, Version};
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
        document.made_by = Some((pipeline.into(), self.source().module.clone()));
        let version = tools.opt_version(progress).map_err(failed)?;
        document.notes.push(format!("The pipeline was run by {version}."));
        Ok(document)
    }

    /// Whether the pipeline that made this document ran to its end.
    pub(crate) fn has_result(&self) -> bool {
        self.log().is_some_and(|log| log.dumps().iter().any(|dump| dump.moment == Moment::End))
    }

    /// The functions that the last pass ran on, if the log ends in a failure.
    pub(crate) fn failed_functions(&self) -> Vec<FunctionId> {
        let has_failed = |id: &FunctionId| self.log().and_then(|it| it.failure_in(id.0)).is_some();
        self.selection(None).into_iter().filter(has_failed).collect()
    }

    /// A step for each state in [`Self::timeline`]. Those after the step `since` show all that has
    /// changed since then.
    pub(crate) fn trace_log(
        &self,
        id: FunctionId,
        since: Option<usize>,
        progress: &Progress,
    ) -> Option<Trace> {
        let timeline = self.timeline(id);
        let failure = self.log()?.failure_in(id.0);
        let entries = timeline.iter().enumerate().filter_map(|(step, version)| {
            let entry = TimelineEntry {
                title: version.title(),
                remarks: remarks(version, failure.filter(|_| step + 1 == timeline.len())),
                passes: candidates(&version.cause),
                function: self.version_body(version)?.function,
                base: match version.base {
                    Base::Previous => TimelineBase::Previous,
                    Base::LastWhole => TimelineBase::LastWhole,
                    Base::Nothing => TimelineBase::Nothing,
                },
            };
            Some(match since.filter(|since| since.saturating_add(1) < step) {
                Some(since) => measured_from(entry, since, &timeline[since..=step]),
                None => entry,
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

/// The last of these versions, as the sum of all that changed since the first, which is step `since`.
fn measured_from(entry: TimelineEntry, since: usize, versions: &[Version]) -> TimelineEntry {
    let [first, later @ ..] = versions else { return entry };
    let mut cause = Cause::default();
    later.iter().for_each(|version| cause.absorb(&version.cause));
    if first.is_fragment() && later.last().is_some_and(Version::is_fragment) {
        let remarks = vec![format!("Step {since} is a fragment too, perhaps of other blocks.")];
        return TimelineEntry { remarks, base: TimelineBase::Nothing, ..entry };
    }
    TimelineEntry {
        remarks: vec![format!("These are all the changes since step {since}.")],
        passes: candidates(&cause),
        base: TimelineBase::Step(since),
        ..entry
    }
}

/// With an empty name for any that the log does not list.
fn candidates(cause: &Cause) -> Vec<String> {
    cause.passes.iter().cloned().chain(cause.gap.map(|_| String::new())).collect()
}

/// What the log knows of a version, beyond its IR.
fn remarks(version: &Version, failure: Option<&Failure>) -> Vec<String> {
    let mut remarks = Vec::new();
    if let Some(failure) = failure {
        remarks.push(format!("The log ends here. {failure}"));
        remarks.extend(failure.message.first().map(|line| format!("LLVM says: “{line}”.")));
    }
    remarks.extend(version.cause.doubt().map(String::from));
    if let Some(Regions::All(count @ 2..)) = version.regions() {
        remarks.push(format!("The log has {count} dumps of this pass, one for each region."));
    }
    if !version.head_cause.passes.is_empty() {
        remarks.push(format!("Before this, {} changed the `define` line.", version.head_cause));
    }
    remarks
}
