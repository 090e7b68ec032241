//! A parsed module, and the way back from it to the user's file.

use std::sync::Arc;

use cfgscope_extract::{Excerpt, Fit, Log, Placement};
use cfgscope_ir::{Function, Global, GlobalId, Location, Module, Name, Problem, ProblemKind, Span};

pub(crate) struct LoadedModule {
    /// The name of the file.
    pub(crate) name: String,
    pub(crate) module: Arc<Module>,
    /// Whether it is known to show only part of a function, so that a missing block or value is no mistake.
    pub(crate) is_partial: bool,
    /// For the module at one of a log's dumps.
    pub(crate) fit: Option<Fit>,
    placement: Placement,
}

/// A parsed function and where it came from.
#[derive(Clone)]
pub(crate) struct Body {
    pub(crate) function: Function,
    pub(crate) source: Arc<LoadedModule>,
}

impl LoadedModule {
    pub(super) fn new(name: &str, excerpt: Excerpt) -> Arc<Self> {
        Arc::new(Self::parse(name, excerpt))
    }

    pub(super) fn at_dump(name: &str, log: &Log, number: usize) -> Arc<Self> {
        Arc::new(Self { fit: Some(log.fit_at(number)), ..Self::parse(name, log.module_at(number)) })
    }

    fn parse(name: &str, excerpt: Excerpt) -> Self {
        let Excerpt { text, placement, is_partial } = excerpt;
        let module = Module::parse(&text);
        let only_blocks =
            module.definitions().next().is_some() && module.definitions().all(Global::is_fragment);
        Self {
            name: name.into(),
            is_partial: is_partial || only_blocks,
            fit: None,
            module,
            placement,
        }
    }

    pub(crate) fn body(self: &Arc<Self>, name: &Name) -> Option<Body> {
        self.body_of(self.module.global(name)?.id)
    }

    pub(crate) fn body_of(self: &Arc<Self>, id: GlobalId) -> Option<Body> {
        Some(Body { function: self.module.body(id)?, source: self.clone() })
    }

    /// Where a span starts in the user's file.
    pub(crate) fn locate(&self, span: Span) -> Location {
        let Location { line, column } = self.module.locate(span);
        Location { line: self.placement.line(line), column: column + self.placement.margin(line) }
    }

    /// What this module calls the function that `other` calls `name`. Two lone functions go together, whatever their
    /// names.
    pub(super) fn counterpart(&self, name: &Name, other: &Self) -> Option<&Name> {
        let namesake = self.module.global(name).filter(|global| global.outline().is_some());
        namesake
            .map(|global| &global.name)
            .or_else(|| other.lone_function().and(self.lone_function()))
    }

    fn lone_function(&self) -> Option<&Name> {
        let mut definitions = self.module.definitions();
        definitions.next().filter(|_| definitions.next().is_none()).map(|global| &global.name)
    }
}

impl Body {
    /// What the parser could not read, less what a fragment is bound to lack.
    pub(crate) fn errors(&self) -> impl Iterator<Item = &Problem> {
        let is_expected = |problem: &Problem| {
            self.source.is_partial
                && !matches!(problem.kind, ProblemKind::Syntax | ProblemKind::TooDeep)
        };
        self.function
            .problems()
            .iter()
            .filter(move |problem| problem.is_error() && !is_expected(problem))
    }
}
