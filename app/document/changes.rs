//! What differs between the two sides of a pair, or along a log.

use std::sync::Arc;

use cfgscope_analysis::input_trace;
use cfgscope_compare::{
    self as compare, Comparison, Extent, FunctionPair, ModuleComparison, Strictness,
};
use cfgscope_extract::Fit;
use cfgscope_interpreter::{self as interpreter, Verdict};
use cfgscope_ir::{Global, Name};
use cfgscope_trace::{Progress, Trace};
use rustc_hash::FxHashMap;

use super::{Body, Content, Document, Error, FunctionId, Inquiry, Kind, LoadedModule};
use crate::host::map_in_parallel;

/// What became of a function.
pub(crate) enum Compared<'a> {
    Added(&'a Body),
    Removed(&'a Body),
    Kept(Versions<'a>),
}

/// A function that is on both sides.
pub(crate) struct Versions<'a> {
    pub(crate) before: &'a Body,
    pub(crate) after: &'a Body,
    strictness: Strictness,
    /// Holds what the two modules' comparisons share.
    pair: Option<&'a FunctionPair>,
    document: &'a Document,
    /// `None` where two modules are compared whole.
    id: Option<FunctionId>,
}

impl Versions<'_> {
    pub(crate) fn comparison(&self) -> Comparison {
        let (before, after) = (&self.before.function, &self.after.function);
        match self.pair {
            Some(pair) => pair.compare(before, after, self.strictness),
            None => Comparison::of(before, after, self.strictness),
        }
    }

    /// The two as the steps of a trace.
    pub(crate) fn trace(&self, progress: &Progress) -> Option<Trace> {
        let functions = [self.before, self.after].map(|body| body.function.clone());
        compare::timeline(
            self.document.side_titles().into_iter().zip(functions),
            self.strictness,
            progress,
        )
    }

    pub(crate) fn behaviour(&self, runs: usize, progress: &Progress) -> Verdict {
        let (before, after) = (&self.before.function, &self.after.function);
        let verdict = match self.pair {
            Some(pair) => interpreter::behaviour_in(pair, before, after, runs, progress),
            None => interpreter::behaviour(before, after, runs, progress),
        };
        match self.id {
            Some(id) => self
                .document
                .qualified(id, verdict, || self.document.blame(id, Some(runs), progress)),
            None => verdict,
        }
    }
}

impl Document {
    /// Compares one function or all. Only what `report` makes of each is kept, since a module's bodies are large.
    pub(crate) fn compare<R: Send>(
        &self,
        only: Option<FunctionId>,
        report: impl Fn(&Name, Compared) -> R + Sync,
    ) -> Vec<R> {
        let one =
            |sides: [Option<Body>; 2], id: Option<FunctionId>, pair: Option<&FunctionPair>| {
                let name = id.map(|id| &self.function(id).name);
                let name =
                    name.or(sides.iter().flatten().next_back().map(|body| body.function.name()))?;
                let compared = match &sides {
                    [Some(before), Some(after)] => Compared::Kept(Versions {
                        before,
                        after,
                        strictness: self.strictness(),
                        pair,
                        document: self,
                        id,
                    }),
                    [None, after] => Compared::Added(after.as_ref()?),
                    [Some(before), None] => Compared::Removed(before),
                };
                Some(report(name, compared))
            };
        let reports = match (&self.content, only) {
            (Content::Pair { before, after, .. }, None) => {
                map_in_parallel(&compare::pair_functions(&before.module, &after.module), |pair| {
                    let sides = [(before, pair.before), (after, pair.after)];
                    one(sides.map(|(source, id)| source.body_of(id?)), None, Some(pair))
                })
            }
            _ => {
                let pairs = self.pairs_by_name();
                map_in_parallel(&self.selection(only), |id| {
                    one(self.sides(*id), Some(*id), pairs.get(&self.function(*id).name))
                })
            }
        };
        reports.into_iter().flatten().collect()
    }

    /// What differs outside the functions. A check against LLVM is about the functions alone.
    pub(crate) fn compare_modules(&self) -> ModuleComparison {
        let ends = match &self.content {
            Content::Pair { before, after, strictness: Strictness::Exact } => Some([before, after]),
            _ => self.whole_ends(),
        };
        let is_partial = |end: &LoadedModule| end.is_partial || end.fit == Some(Fit::FunctionsOnly);
        ends.map_or_else(ModuleComparison::default, |[before, after]| {
            let extent =
                if self.kind() == Kind::Pair && before.name == after.name && before.fit.is_none() {
                    Extent::Shared
                } else if is_partial(before) || is_partial(after) {
                    Extent::Partial
                } else {
                    Extent::Unknown
                };
            ModuleComparison::of(&before.module, &after.module, extent)
        })
    }

    /// Names the pass behind a difference between the ends of a log. If none is found, withdraws a
    /// difference between two dumps of a function alone that the rest of the module could explain.
    pub(crate) fn qualified(
        &self,
        id: FunctionId,
        mut verdict: Verdict,
        inquire: impl FnOnce() -> Inquiry,
    ) -> Verdict {
        let (Some(_), Verdict::Differs(difference)) = (self.log(), &mut verdict) else {
            return verdict;
        };
        if let Some(blame) = inquire().behaviour() {
            difference.message += &format!(" {blame}");
            return verdict;
        }
        let name = &self.function(id).name;
        let defines =
            |end: &Arc<LoadedModule>| end.module.global(name).and_then(Global::outline).is_some();
        let reason = match self.whole_ends().map(|ends| ends.map(defines)) {
            Some([true, true]) => None,
            Some(_) => {
                Some("a pass made or deleted it, so only one of the two modules has it".to_owned())
            }
            None => self.interprocedural_pass(id).map(|pass| {
                format!("{pass} drew on other functions. Make the log with `-print-module-scope`")
            }),
        };
        reason.map_or(verdict, Verdict::Unsupported)
    }

    /// The functions that both of the whole ends define.
    fn pairs_by_name(&self) -> FxHashMap<&Name, FunctionPair> {
        let Some([first, last]) = self.whole_ends() else { return FxHashMap::default() };
        let named = |pair: FunctionPair| {
            let name = &first.module[pair.before?].name;
            (*name == last.module[pair.after?].name).then_some((name, pair))
        };
        compare::pair_functions(&first.module, &last.module).into_iter().filter_map(named).collect()
    }

    /// What to call the two sides.
    pub(crate) fn side_titles(&self) -> [String; 2] {
        match &self.content {
            Content::Pair { before, after, .. } if before.name != after.name => {
                [before, after].map(|it| it.name.clone())
            }
            _ => ["Before", "After"].map(String::from),
        }
    }

    /// A step for each side of a pair, or for each state in a log's [`Self::timeline`].
    pub(super) fn trace_changes(
        &self,
        id: FunctionId,
        progress: &Progress,
    ) -> Result<Trace, Error> {
        let trace = if self.log().is_some() {
            self.trace_log(id, None, progress)
        } else {
            let sides = self.side_titles().into_iter().zip(self.sides(id));
            compare::timeline(
                sides.filter_map(|(title, body)| Some((title, body?.function))),
                self.strictness(),
                progress,
            )
            .map(|trace| self.with_module_changes(trace))
        };
        trace.map_or_else(|| Ok(input_trace(&self.body(id)?.function)), Ok)
    }

    fn with_module_changes(&self, trace: Trace) -> Trace {
        let module = self.compare_modules();
        let remarks = module.summary().into_iter().chain(module.caveat());
        compare::with_remarks(trace, remarks, module.table())
    }

    fn strictness(&self) -> Strictness {
        if let Content::Pair { strictness, .. } = self.content {
            strictness
        } else {
            Strictness::Exact
        }
    }
}
