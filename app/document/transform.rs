//! A pass over a whole module: ours, or LLVM's own for comparison.

use std::sync::Arc;

use cfgscope_compare::Strictness;
use cfgscope_extract::Excerpt;
use cfgscope_ir::{Function, GlobalId, Module, Problem, print_module};
use cfgscope_passes::{OptCommand, Options, Pass, Results};
use cfgscope_trace::{Outcome, Progress};

use super::{Body, Content, Document, Error, FunctionId, LoadedModule};
use crate::host::{Release, Tools, map_in_parallel};

const OURS: &str = "cfgscope";
const NOT_WHOLE: &str =
    "This text uses things that it does not declare. opt needs the whole module.";
const TOO_NEW: &str =
    "If it is from a later release, this one lacks the syntax above: name a newer opt with --opt.";

/// A module after a pass.
pub(crate) struct Transformed {
    pub(crate) text: String,
    /// What the parser could not read in the bodies.
    pub(crate) errors: Vec<Problem>,
    /// The functions that the pass could not handle, which are left as they were.
    pub(crate) refusals: Vec<(GlobalId, Outcome)>,
}

impl Transformed {
    /// The functions that `opt` would reject or crash in, in order.
    pub(crate) fn unfit_for_llvm(&self, pass: Pass) -> Vec<GlobalId> {
        let is_unfit = |outcome: &Outcome| {
            !(matches!(outcome, Outcome::NotApplicable(_))
                && pass.in_llvm().is_some_and(|it| it.declines_safely))
        };
        self.refusals.iter().filter(|(_, outcome)| is_unfit(outcome)).map(|(id, _)| *id).collect()
    }
}

impl Document {
    /// Runs a pass on one function of the module, or on all. With no pass, they are only parsed and printed.
    pub(crate) fn transform(
        &self,
        only: Option<FunctionId>,
        pass: Option<(Pass, Options)>,
        progress: &Progress,
    ) -> Transformed {
        let (source, ids) = (self.source(), self.globals(only));
        let results = map_in_parallel(&ids, |id| {
            let body = source.body_of(*id)?;
            Some((*id, body.errors().cloned().collect::<Vec<_>>(), apply(body, pass, progress)))
        });
        let (mut bodies, mut errors, mut refusals) = (Vec::new(), Vec::new(), Vec::new());
        for (id, problems, result) in results.into_iter().flatten() {
            errors.extend(problems);
            match result {
                Ok(output) => bodies.extend(output),
                Err(outcome) => refusals.push((id, outcome)),
            }
        }
        Transformed { text: print_module(&source.module, &bodies), errors, refusals }
    }

    /// A pair of the module and what a pass of ours made of it.
    pub(crate) fn beside(&self, ours: String) -> Self {
        let after = self.derived("cfgscope's result", ours);
        self.with_pair(self.source().clone(), after, Strictness::Exact)
    }

    /// A pair of what a pass of ours made of the module, and what the user's `opt` makes of it.
    /// The bodies that are `withheld` from `opt` cannot be compared.
    pub(crate) fn against_llvm(
        &self,
        only: Option<FunctionId>,
        withheld: &[GlobalId],
        (pass, options): (Pass, Options),
        ours: String,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        // A request that no release can meet is refused before any tool starts.
        command_for(pass, &options, Release::FOLLOWED)?;
        let failed = |cause| self.tool_failed(cause);
        let release = Release::of(tools, progress).map_err(failed)?;
        if release.major < Release::OLDEST {
            return Err(Error::Absent(format!(
                "{} is too old to check against. Name an opt of release {} or later with --opt",
                release.name,
                Release::OLDEST
            )));
        }
        let command = command_for(pass, &options, release.major)?;
        let verify = OptCommand::pipeline("verify");
        let mut kept = self.globals(only);
        kept.retain(|id| withheld.binary_search(id).is_err());
        let module = &self.source().module;
        let optimize =
            |module, command| release.optimize(&isolate(module, &kept), command, progress);
        let is_whole = || kept.iter().all(|&id| module.undeclared(module[id].span).is_empty());
        let is_too_new = || release.major < Release::FOLLOWED && optimize(module, &verify).is_err();
        let theirs = optimize(module, &command).map_err(|cause| match failed(cause) {
            error if !is_whole() => Error::Absent(format!("{error}\n{NOT_WHOLE}")),
            error if is_too_new() => {
                Error::Absent(format!("{error}\n{} cannot read this IR. {TOO_NEW}", release.name))
            }
            error => error,
        })?;
        // `opt` upgrades old IR as it reads it, so ours is read too, unless a replay has broken it.
        let ours = optimize(&Module::parse(&ours), &verify).unwrap_or(ours);
        let command =
            [&["opt", command.passes.to_string().as_str()], &command.flags[..]].concat().join(" ");
        let after = self.derived(&format!("{} ({command})", release.name), theirs);
        let mut pair = self.with_pair(self.derived(OURS, ours), after, Strictness::Lenient);
        pair.notes.extend((release.major != Release::FOLLOWED).then(|| {
            format!(
                "cfgscope follows LLVM {}, from whose passes those of {} can differ.",
                Release::FOLLOWED,
                release.name
            )
        }));
        Ok(pair)
    }

    /// Why LLVM's result for a function of this module differs from ours, if that is known.
    pub(crate) fn explain_llvm(
        &self,
        [ours, theirs]: [&Function; 2],
        (pass, options): (Pass, Options),
        progress: &Progress,
    ) -> Option<String> {
        let input = &self.source().body(theirs.name())?.function;
        (pass.in_llvm()?.explain)(&Results { input, options: &options, ours, theirs }, progress)
    }

    /// A stored result of [`Self::against_llvm`].
    pub(crate) fn of_llvm_check(name: &str, ours: String, llvm: &str, theirs: String) -> Self {
        let side = |name, text| LoadedModule::new(name, Excerpt { text, ..Excerpt::default() });
        let (before, after) = (side(OURS, ours), side(llvm, theirs));
        let content = Content::Pair { before, after, strictness: Strictness::Lenient };
        Self::new(name.to_owned(), content, Vec::new())
    }

    /// Which LLVM and command made the later side, if this is a check against it.
    pub(crate) fn checked_against(&self) -> Option<&str> {
        match &self.content {
            Content::Pair { after, strictness: Strictness::Lenient, .. } => Some(&after.name),
            _ => None,
        }
    }

    fn derived(&self, name: &str, text: String) -> Arc<LoadedModule> {
        LoadedModule::new(
            name,
            Excerpt { text, is_partial: self.source().is_partial, ..Excerpt::default() },
        )
    }

    fn with_pair(
        &self,
        before: Arc<LoadedModule>,
        after: Arc<LoadedModule>,
        strictness: Strictness,
    ) -> Self {
        Self::new(self.name.clone(), Content::Pair { before, after, strictness }, Vec::new())
    }
}

/// The function to print in place of the original, if its text cannot stay.
fn apply(
    body: Body,
    pass: Option<(Pass, Options)>,
    progress: &Progress,
) -> Result<Option<Function>, Outcome> {
    let Some((pass, options)) = pass else {
        // Renumbering a fragment would part its names from those that it does not show.
        let is_sound = body.errors().next().is_none() && !body.source.is_partial;
        return Ok(is_sound.then_some(body.function));
    };
    pass.run(&body.function, &options, progress)
}

/// How a release of `opt` does the same as a pass of ours.
fn command_for(pass: Pass, options: &Options, release: u32) -> Result<OptCommand, Error> {
    let absent =
        || Error::Absent(format!("opt has no pass that prints what `{}` finds", pass.name()));
    let stop = options.stop_after.unwrap_or_default();
    (pass.in_llvm().ok_or_else(absent)?.command)(options, release)
        .ok_or_else(|| Error::Absent(format!("LLVM's pass cannot be stopped after `{stop}`")))
}

/// The module with its other functions emptied, so that `opt` neither spends time on them nor crashes in them.
fn isolate(module: &Arc<Module>, kept: &[GlobalId]) -> String {
    let source = module.source();
    let needs_labels = module.mentions_block_addresses();
    let (mut text, mut copied) = (String::new(), 0);
    for global in module.definitions().filter(|global| kept.binary_search(&global.id).is_err()) {
        let Some(body) = global.outline().map(|outline| outline.span.range()) else { continue };
        text.extend([&source[copied..body.start], " unreachable "]);
        if let Some(function) = needs_labels.then(|| module.body(global.id)).flatten() {
            let labels = function.blocks().skip(1).map(|block| &block.name);
            text.extend(labels.map(|label| format!("{label}: unreachable ")));
        }
        // Its line ends stay, so that opt's messages have the right line numbers.
        text.extend(source[body.clone()].matches('\n'));
        copied = body.end;
    }
    text + &source[copied..]
}
