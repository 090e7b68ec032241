//! Turns what the user asks to see into a trace.

use cfgscope_analysis::input_trace;
use cfgscope_compare as compare;
use cfgscope_passes::{Options, Pass};
use cfgscope_trace::{Progress, Trace};

use super::{Document, Error, FunctionId, Kind};
use crate::host::Tools;

/// What to show of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Request {
    /// The function as it is.
    Input,
    Pass(Pass, Options),
    /// A pair's before and after, or a log's timeline.
    Changes,
    /// From our result to that of the user's `opt`.
    AgainstLlvm(Pass, Options),
}

impl Document {
    /// Only [`Request::AgainstLlvm`] starts a tool.
    pub(crate) fn trace(
        &self,
        id: FunctionId,
        request: &Request,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Trace, Error> {
        match *request {
            Request::Changes if self.kind() != Kind::Module => self.trace_changes(id, progress),
            Request::Input | Request::Changes => Ok(input_trace(&self.body(id)?.function)),
            Request::Pass(pass, options) => {
                Ok(pass.trace(&self.body(id)?.function, &options, progress))
            }
            Request::AgainstLlvm(pass, options) => {
                let ours = self.transform(Some(id), Some((pass, options)), progress).text;
                let pair =
                    self.against_llvm(Some(id), &[], (pass, options), ours, tools, progress)?;
                let id = pair.find_function(&self.function(id).name.raw())?;
                let trace = pair.trace_changes(id, progress)?;
                let [Some(ours), Some(theirs)] = pair.sides(id) else { return Ok(trace) };
                let results = [&ours.function, &theirs.function];
                let explanation = self.explain_llvm(results, (pass, options), progress);
                let remarks = explanation.into_iter().chain(pair.notes().iter().cloned());
                Ok(compare::with_remarks(trace, remarks, None))
            }
        }
    }
}
