//! Shrinks a module while a question holds. These are plain functions, for a command or a job.

mod asker;
mod crash;
mod lit;

use std::path::PathBuf;
use std::sync::Arc;

use cfgscope_check::Code;
use cfgscope_extract::Fit;
use cfgscope_ir::{Module, Name};
use cfgscope_reduce::{Evidence, Reduction, Symptom, Version};
use cfgscope_trace::Progress;

use self::asker::Asker;
use super::LoadedModule;
use crate::host::{ToolError, Tools};

/// What must stay true of the module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    /// It has this finding. No tool is run.
    Finding(Code),
    /// This `opt -passes=` pipeline goes wrong on it.
    Pipeline(String, Fault),
    /// The program exits with status 0, given these arguments and then a file with the module.
    Test { program: PathBuf, arguments: Vec<String> },
}

/// How a pipeline goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// `opt` fails on valid IR, and always in the same way.
    Crash,
    Output(Symptom),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// The question does not hold for the input, or cannot be asked of it.
    #[error("{0}")]
    Unfounded(String),
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error(transparent)]
    Run(#[from] cfgscope_reduce::UnquotableArgument),
}

pub(crate) struct Reduced {
    pub(crate) reduction: Reduction,
    /// How the question holds for the result.
    pub(crate) evidence: Evidence,
    asker: Asker,
}

/// Reduces the module or, with `only`, that function with what it needs. `watch` gets the best so
/// far at the start and after each answer. Cancelling ends with that, and is no error.
pub(crate) fn reduce(
    module: &Arc<Module>,
    only: Option<&Name>,
    question: &Question,
    tools: &Tools,
    progress: &Progress,
    mut watch: impl FnMut(&Version),
) -> Result<Reduced, Error> {
    let alone = only.map(|name| cfgscope_reduce::extract(module, name).version);
    let mut best = alone.unwrap_or_else(|| module.clone().into());
    let (asker, mut evidence) = Asker::start(question, &best, tools, progress)?;
    watch(&best);
    let (input, suspect) = (best.clone(), evidence.function.clone());
    let ask = |candidate: &Version| {
        let answer = asker.ask(candidate, progress)?;
        let holds = answer.is_some();
        if let Some(answer) = answer {
            (best, evidence) = (candidate.clone(), answer);
        }
        watch(&best);
        Ok::<_, ToolError>(holds)
    };
    let reduction = cfgscope_reduce::reduce(input, suspect.as_ref(), ask, progress)?;
    Ok(Reduced { reduction, evidence, asker })
}

impl LoadedModule {
    /// The module as `opt` can take it. One that is put together from a log's dumps loses the
    /// attribute groups and metadata that may be the wrong ones.
    pub(crate) fn standalone(&self) -> Arc<Module> {
        match self.fit {
            Some(Fit::Mixed) => {
                cfgscope_reduce::without_stale_numbers(&self.module).module().clone()
            }
            _ => self.module.clone(),
        }
    }
}

impl Reduced {
    /// The function that shows the fault, or else the first that is left.
    pub(crate) fn function(&self) -> Option<Name> {
        let result = self.reduction.result();
        let names = || result.module().definitions().map(|global| &global.name);
        let shown = names().find(|name| Some(*name) == self.evidence.function.as_ref());
        shown.or_else(|| names().next()).cloned()
    }
}
