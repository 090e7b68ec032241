//! The modules of a log that a reduction can start from.

use std::sync::Arc;

use cfgscope_extract::{Fit, Version};
use cfgscope_ir::Module;

use crate::document::{Document, LoadedModule};

impl Document {
    /// The pipeline that made this log, if it was run from here.
    pub(crate) fn pipeline(&self) -> Option<&str> {
        self.made_by.as_ref().map(|(pipeline, _)| pipeline.as_str())
    }

    /// What to run a pipeline on, to get the fault that this state is the first to have.
    pub(crate) fn input_for(&self, pipeline: &str, version: &Version) -> Option<Arc<Module>> {
        match &self.made_by {
            Some((own, input)) if own == pipeline => Some(input.clone()),
            _ => self.whole_module_at(version.dump.number - 1),
        }
    }

    /// A state of a function, with as much of its module as the log shows.
    pub(crate) fn module_with(&self, version: &Version) -> Option<Arc<Module>> {
        let number = version.dump.number;
        let in_context =
            || Some(Module::parse(&self.log()?.excerpt_in_context(version, &[], number).text));
        self.whole_module_at(number).or_else(in_context)
    }

    fn whole_module_at(&self, number: usize) -> Option<Arc<Module>> {
        let log = self.log().filter(|log| log.fit_at(number) == Fit::Exact)?;
        Some(LoadedModule::at_dump(&self.name, log, number).module.clone())
    }
}
