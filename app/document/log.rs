//! What only a log has: the passes behind its versions, and the pipeline that made it.

use cfgscope_extract::{Claim, Excerpt};
use cfgscope_passes::compare::{self, Strictness};
use cfgscope_passes::{Progress, Trace};

use super::{Content, Document, Error, FunctionId, Source};
use crate::host::Tools;

/// Parts of the names of the passes that change one function by what they know of others.
const INTERPROCEDURAL: [&str; 6] =
    ["Inlin", "IPSCCP", "Interprocedural", "Argument", "GlobalOpt", "Attributor"];

impl Document {
    /// The log of `opt -passes=PIPELINE` on this document's module.
    pub(crate) fn run_pipeline(
        &self,
        pipeline: &str,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let failed = |cause| self.tool_failed(cause);
        let (log, result) = tools
            .log_pipeline(self.source().module.source(), pipeline, progress)
            .map_err(failed)?;
        let mut document = Self::read(format!("{} ({pipeline})", self.name), log, Claim::Unknown)?;
        if let Content::Log { last, .. } = &mut document.content {
            // The log may not show the last module in one piece.
            *last =
                Source::new(&document.name, Excerpt { text: result, ..Excerpt::default() }).into();
        }
        document.notes.push(format!(
            "The pipeline was run by {}.",
            tools.opt_version(progress).map_err(failed)?
        ));
        Ok(document)
    }

    /// A step for each state in [`Self::timeline`].
    pub(super) fn trace_log(&self, id: FunctionId, progress: &Progress) -> Option<Trace> {
        let timeline = self.timeline(id);
        let versions =
            timeline.iter().filter_map(|it| Some((it.title(), self.version_body(it)?.function)));
        compare::timeline(versions, Strictness::Exact, progress)
    }

    /// A pass that changed the function by what it knew of others.
    pub(super) fn interprocedural_pass(&self, id: FunctionId) -> Option<String> {
        let mut passes = self.timeline(id).into_iter().skip(1).map(|version| version.dump.pass);
        passes.find(|pass| INTERPROCEDURAL.iter().any(|word| pass.contains(word)))
    }
}
