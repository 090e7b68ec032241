//! One file with two sides: a CUDA or HIP source's host and device, or a module's `@src` and `@tgt`.

use std::path::Path;
use std::sync::Arc;

use cfgscope_compare::Strictness;
use cfgscope_extract::Excerpt;
use cfgscope_symbols::is_device;
use cfgscope_trace::Progress;

use super::{Content, Document, Error, FunctionId, FunctionInfo, LoadedModule};
use crate::host::{Language, Tools};

impl Document {
    /// Compiles a source file. Of two sides, the device's is the module, unless it has no function.
    pub(super) fn compile(
        name: &str,
        path: &Path,
        language: Language,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let output = tools.compile(path, language, progress);
        let output = output.map_err(|cause| Error::Tool { name: name.into(), cause })?;
        let mut document = Self::from_tool(name, output)?;
        document
            .notes
            .push(format!("Compiled by clang with `{}`.", tools.settings.flags(language)));
        if !language.has_host_side() || !is_device(&document.source().module) {
            return Ok(document);
        }
        match tools.compile_host_side(path, language, progress) {
            Ok(text) => {
                let excerpt = Excerpt::whole(text);
                let host = LoadedModule::new(&format!("{name} (as the host's IR)"), excerpt);
                let device = document.source().clone();
                Ok(if document.functions.is_empty() {
                    document.with_sides(host, device)
                } else {
                    document.with_sides(device, host)
                })
            }
            Err(cause) => {
                document.notes.push(format!("The host side is left out: {cause}"));
                Ok(document)
            }
        }
    }

    fn with_sides(&self, main: Arc<LoadedModule>, other: Arc<LoadedModule>) -> Self {
        let mut document = Self::new(self.name.clone(), Content::Module(main), self.notes.clone());
        for global in other.module.definitions() {
            if !document.source().defines(&global.name) {
                let id = FunctionId(document.functions.len());
                let outline = global.outline().copied().unwrap_or_default();
                document.functions.push(FunctionInfo::new(id, global.name.clone(), outline));
            }
        }
        Self { path: self.path.clone(), other_side: Some(other), ..document }
    }

    /// The same file with its sides exchanged, if only the other side defines this function.
    pub(crate) fn turned_to(&self, id: FunctionId) -> Option<Self> {
        let other = self.other_side.clone().filter(|_| id.0 >= self.own_functions().len())?;
        Some(self.with_sides(other, self.source().clone()))
    }

    /// [`Self::functions`], less those that only the other side of a CUDA or HIP source defines.
    pub(super) fn own_functions(&self) -> &[FunctionInfo] {
        let is_own = |function: &FunctionInfo| {
            self.other_side.is_none() || self.source().defines(&function.name)
        };
        &self.functions[..self.functions.partition_point(is_own)]
    }

    /// The module that goes with [`Self::source`]: the earlier one of a pair, or the other side of a CUDA or HIP source.
    pub(crate) fn companion(&self) -> Option<&Arc<LoadedModule>> {
        self.before().or(self.other_side.as_ref())
    }

    pub(crate) fn has_source_and_target(&self) -> bool {
        self.rewrite.is_some()
    }

    /// The pair from `@src` to `@tgt`, if this is a module that defines both. It knows the two by the first name.
    pub(crate) fn source_and_target(&self) -> Option<Self> {
        let [before, after] = self.rewrite.clone()?;
        let content = Content::Pair { before, after, strictness: Strictness::Exact };
        Some(Self::new(self.name.clone(), content, self.notes.clone()))
    }
}

impl LoadedModule {
    fn defines(&self, name: &cfgscope_ir::Name) -> bool {
        self.module.global(name).is_some_and(|global| global.outline().is_some())
    }
}
