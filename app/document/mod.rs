//! What the user has opened. The window and the command line both work through it.
//!
//! A [`Document`] never changes, so it can be built on one thread and shared with others.

mod blame;
mod changes;
mod choose;
mod findings;
mod loaded;
mod log;
mod machine;
mod open;
pub(crate) mod reduce;
mod request;
mod sides;
mod source_file;
mod transform;
mod verify;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(crate) use blame::{Blame, Evidence, Inquiry};
use cfgscope_compare::Strictness;
use cfgscope_extract::{Fit, Log, Version};
use cfgscope_ir::{Global, GlobalId, Module, Name, Outline, demangle};
use cfgscope_symbols::SymbolGraph;
pub(crate) use changes::{Compared, Versions};
pub(crate) use choose::likeness;
pub(crate) use findings::{Symptom, is_usual_in_a_fragment, is_usual_in_a_log};
pub(crate) use loaded::{Body, LoadedModule};
pub(crate) use open::Input;
pub(crate) use request::Request;
pub(crate) use source_file::{FoundSource, SourceError};
pub(crate) use transform::Transformed;

use crate::host::ToolError;
use crate::host::file::ReadError;

pub(crate) struct Document {
    name: String,
    path: Option<PathBuf>,
    notes: Vec<String>,
    content: Content,
    /// Of a CUDA or HIP source, the side that is not the content.
    other_side: Option<Arc<LoadedModule>>,
    /// Of a module with `@src` and `@tgt`, the two as modules of their own.
    rewrite: Option<[Arc<LoadedModule>; 2]>,
    /// Of a log that was made here, the pipeline and its input.
    made_by: Option<(String, Arc<Module>)>,
    machine: machine::Machine,
    functions: Vec<FunctionInfo>,
    symbols: OnceLock<Arc<SymbolGraph>>,
    /// A function is often asked for twice running: for its errors, and then for a pass.
    latest_body: Mutex<Option<(FunctionId, Body)>>,
}

enum Content {
    Module(Arc<LoadedModule>),
    Pair { before: Arc<LoadedModule>, after: Arc<LoadedModule>, strictness: Strictness },
    Log { log: Box<Log>, first: OnceLock<Arc<LoadedModule>>, last: OnceLock<Arc<LoadedModule>> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Module,
    /// A patch, two files, or a paste that shows a function twice.
    Pair,
    Log,
}

/// A position in [`Document::functions`]. Only the name means anything in another document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FunctionId(usize);

/// A function that has a body. In a pair or a log, the counts are those of its last version.
#[derive(Clone, Debug)]
pub(crate) struct FunctionInfo {
    pub(crate) id: FunctionId,
    pub(crate) name: Name,
    pub(crate) demangled: Option<String>,
    pub(crate) outline: Outline,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{name}: {cause}")]
    Read { name: String, cause: ReadError },
    #[error(
        "{0}: found no LLVM IR. It may be a module, a pass log, a patch, or text with IR in it. clang writes IR with `-S -emit-llvm`"
    )]
    NoIr(String),
    #[error("{name}: {cause}")]
    Tool { name: String, cause: ToolError },
    /// What was asked for is not in the document. The sentence says what is.
    #[error("{0}")]
    Absent(String),
}

impl Document {
    fn new(name: String, content: Content, notes: Vec<String>) -> Self {
        let entry =
            |global: &Global| (global.name.clone(), global.outline().copied().unwrap_or_default());
        let entries: Vec<(Name, Outline)> = match &content {
            Content::Module(source) => source.module.definitions().map(entry).collect(),
            Content::Pair { before, after, .. } => {
                let removed = before
                    .module
                    .definitions()
                    .filter(|old| after.counterpart(&old.name, before).is_none());
                after.module.definitions().chain(removed).map(entry).collect()
            }
            Content::Log { log, .. } => {
                let outline = |index| {
                    let source = LoadedModule::new(&name, log.excerpt(&log.last_version(index)?));
                    source.module.definitions().next()?.outline().copied()
                };
                let named = |(index, name)| (Name::named(name), outline(index).unwrap_or_default());
                log.functions().enumerate().map(named).collect()
            }
        };
        let functions = entries
            .into_iter()
            .enumerate()
            .map(|(index, (name, outline))| FunctionInfo::new(FunctionId(index), name, outline));
        Self {
            functions: functions.collect(),
            name,
            path: None,
            other_side: None,
            rewrite: None,
            made_by: None,
            machine: machine::Machine::default(),
            notes,
            latest_body: Mutex::default(),
            content,
            symbols: OnceLock::new(),
        }
    }

    /// The last state of one document beside the last state of another.
    pub(crate) fn pair(before: &Self, after: &Self) -> Self {
        let notes = [before, after]
            .map(|side| side.notes.iter().map(|note| format!("{}: {note}", side.name)));
        let content = Content::Pair {
            before: before.source().clone(),
            after: after.source().clone(),
            strictness: Strictness::Exact,
        };
        Self::new(
            format!("{} → {}", before.name, after.name),
            content,
            notes.into_iter().flatten().collect(),
        )
    }

    /// The module as it stood at one of a log's dumps, counted from 1.
    pub(crate) fn at_dump(&self, number: usize) -> Result<Self, Error> {
        let log =
            self.log().ok_or_else(|| Error::Absent(format!("{} is not a pass log", self.name)))?;
        let count = log.dumps().len();
        if !(1..=count).contains(&number) {
            return Err(Error::Absent(format!(
                "{} has no dump {number}: its dumps are 1 to {count}",
                self.name
            )));
        }
        let content = Content::Module(LoadedModule::at_dump(&self.name, log, number));
        Ok(Self::new(self.name.clone(), content, Vec::new()))
    }

    /// The path as the user gave it, or what stands for one.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The file to watch and to reload.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Sentences on what was left out or assumed in reading it.
    pub(crate) fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn kind(&self) -> Kind {
        match self.content {
            Content::Module(_) => Kind::Module,
            Content::Pair { .. } => Kind::Pair,
            Content::Log { .. } => Kind::Log,
        }
    }

    /// The module: for a pair the later one, and for a log the last state of each function.
    pub(crate) fn source(&self) -> &Arc<LoadedModule> {
        match &self.content {
            Content::Module(source) | Content::Pair { after: source, .. } => source,
            Content::Log { log, last, .. } => {
                last.get_or_init(|| LoadedModule::at_dump(&self.name, log, usize::MAX))
            }
        }
    }

    /// The earlier module of a pair.
    pub(crate) fn before(&self) -> Option<&Arc<LoadedModule>> {
        if let Content::Pair { before, .. } = &self.content { Some(before) } else { None }
    }

    pub(crate) fn log(&self) -> Option<&Log> {
        if let Content::Log { log, .. } = &self.content { Some(log) } else { None }
    }

    /// The references between symbols: in both modules, if one is a host's and one a device's. The first call is slow.
    pub(crate) fn symbols(&self) -> &Arc<SymbolGraph> {
        self.symbols.get_or_init(|| {
            let module = &self.source().module;
            let paired =
                self.companion().and_then(|other| SymbolGraph::paired(&other.module, module));
            Arc::new(paired.unwrap_or_else(|| SymbolGraph::of(module)))
        })
    }

    pub(crate) fn functions(&self) -> &[FunctionInfo] {
        &self.functions
    }

    pub(crate) fn function(&self, id: FunctionId) -> &FunctionInfo {
        &self.functions[id.0]
    }

    /// One function, or else all of them.
    pub(crate) fn selection(&self, only: Option<FunctionId>) -> Vec<FunctionId> {
        only.map_or_else(
            || self.functions.iter().map(|function| function.id).collect(),
            |id| vec![id],
        )
    }

    /// The same, as globals of [`Self::source`].
    pub(crate) fn globals(&self, only: Option<FunctionId>) -> Vec<GlobalId> {
        let source = self.source();
        // A log's fragment does not carry the name of the function that it belongs to.
        let is_nameless = source.is_partial && self.kind() == Kind::Log;
        let name = only.filter(|_| !is_nameless).map(|id| &self.function(id).name);
        let chosen = source
            .module
            .definitions()
            .filter(|global| name.is_none_or(|name| *name == global.name));
        chosen.map(|global| global.id).collect()
    }

    /// Parses the function's last version.
    pub(crate) fn body(&self, id: FunctionId) -> Result<Body, Error> {
        let latest = || self.latest_body.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, body)) = latest().as_ref().filter(|(known, _)| *known == id) {
            return Ok(body.clone());
        }
        let name = &self.function(id).name;
        let in_log = || self.version_body(&self.log()?.last_version(id.0)?);
        let body =
            self.source().body(name).or_else(|| self.companion()?.body(name)).or_else(in_log);
        *latest() = body.clone().map(|body| (id, body));
        body.ok_or_else(|| Error::Absent(format!("{} has no readable body for @{name}", self.name)))
    }

    /// The states that a log shows of the function, with unchanged passes folded. Empty unless this is a log.
    pub(crate) fn timeline(&self, id: FunctionId) -> Vec<Version> {
        self.log().map_or_else(Vec::new, |log| log.timeline(id.0))
    }

    /// Parses one state from [`Self::timeline`].
    pub(crate) fn version_body(&self, version: &Version) -> Option<Body> {
        let source = LoadedModule::new(&self.name, self.log()?.excerpt(version));
        let function = source.module.bodies().next()?;
        Some(Body { function, source })
    }

    /// The first and last modules of a log that shows both whole.
    fn whole_ends(&self) -> Option<[&Arc<LoadedModule>; 2]> {
        let Content::Log { log, first, .. } = &self.content else { return None };
        let is_whole = |end: &&Arc<LoadedModule>| end.fit.is_none_or(|fit| fit == Fit::Exact);
        let first = first.get_or_init(|| LoadedModule::at_dump(&self.name, log, 1));
        Some([Some(first).filter(is_whole)?, Some(self.source()).filter(is_whole)?])
    }

    /// The function before and after, where it is there at all. A log gives its first and last whole states.
    pub(crate) fn sides(&self, id: FunctionId) -> [Option<Body>; 2] {
        let name = &self.function(id).name;
        match &self.content {
            Content::Module(_) => [self.body(id).ok(), self.body(id).ok()],
            Content::Pair { before, after, .. } => {
                [before.counterpart(name, after).and_then(|old| before.body(old)), after.body(name)]
            }
            Content::Log { .. } => {
                let in_modules = self.whole_ends().map(|ends| ends.map(|end| end.body(name)));
                if let Some(sides @ [Some(_), Some(_)]) = in_modules {
                    return sides;
                }
                let timeline = self.timeline(id);
                let whole = || timeline.iter().filter(|version| !version.is_fragment());
                let ends =
                    [whole().next().or(timeline.first()), whole().next_back().or(timeline.last())];
                ends.map(|version| self.version_body(version?))
            }
        }
    }
}

impl FunctionInfo {
    fn new(id: FunctionId, name: Name, outline: Outline) -> Self {
        Self { id, demangled: demangle(name.as_str()), name, outline }
    }

    /// The demangled name, or else the raw one.
    pub(crate) fn title(&self) -> String {
        self.demangled.clone().unwrap_or_else(|| self.name.raw().into_owned())
    }
}
