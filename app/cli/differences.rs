//! The report of a comparison. Its fields are its JSON.

use std::fmt::{self, Write};

use cfgscope_compare::{ModuleComparison, is_exported};
use cfgscope_interpreter::{Difference, Verdict};
use cfgscope_ir::{Name, demangle};
use serde::Serialize;

use super::{Status, both_names, count, diagnostic, printable, progress};
use crate::document::{Body, Compared, Versions};

/// A function that has not changed gets no more runs than this, or a large module would take minutes.
const RUNS_IF_UNCHANGED: usize = 20;

/// How many of a run's last blocks, and of its last calls and stores, are told.
const TOLD: usize = 12;

#[derive(Serialize)]
pub(super) struct Differences {
    before: String,
    after: String,
    functions: Vec<Entry>,
    module: Vec<ModuleChange>,
    /// How many changes got no verdict, if behaviour was compared.
    unjudged: Option<usize>,
}

#[derive(Serialize)]
struct ModuleChange {
    kind: &'static str,
    name: Option<String>,
    message: String,
}

#[derive(Serialize)]
pub(super) struct Entry {
    function: String,
    demangled: Option<String>,
    result: Fate,
    summary: String,
    same_graph: bool,
    changes: Vec<Change>,
    behaviour: Option<Behaviour>,
    explanation: Option<String>,
    #[serde(skip)]
    status: Status,
    /// Whether it has changed in a way that could matter, and no run has judged that.
    #[serde(skip)]
    is_unjudged: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Fate {
    Same,
    Changed,
    Added,
    Removed,
}

#[derive(Serialize)]
struct Change {
    kind: &'static str,
    block: Option<String>,
    message: String,
}

#[derive(Serialize)]
struct Behaviour {
    verdict: &'static str,
    message: String,
    run: Option<Run>,
}

/// A run on which the versions differ.
#[derive(Serialize)]
pub(super) struct Run {
    inputs: Vec<String>,
    /// On a GPU, the one whose courses these are.
    thread: Option<u32>,
    before: Course,
    after: Course,
}

#[derive(Serialize)]
struct Course {
    blocks: Vec<String>,
    events: Vec<String>,
}

impl Entry {
    /// A sentence on how the function differs, if it does.
    pub(super) fn difference(&self) -> Option<&str> {
        (self.result != Fate::Same).then_some(&self.summary)
    }

    pub(super) fn verdict(&self) -> Option<&str> {
        self.behaviour.as_ref().map(|behaviour| behaviour.message.as_str())
    }

    /// With `runs`, only a difference in behaviour counts towards the status.
    pub(super) fn new(
        name: &Name,
        compared: &Compared,
        explanation: Option<String>,
        runs: Option<usize>,
    ) -> Self {
        let entry = |result, summary: &str| Self {
            function: name.raw().into(),
            demangled: demangle(name.as_str()),
            result,
            summary: summary.into(),
            same_graph: false,
            changes: Vec::new(),
            behaviour: None,
            explanation: None,
            is_unjudged: false,
            status: Status::found_if(result != Fate::Same && runs.is_none()),
        };
        // A function that an optimizer may add or drop is judged through its callers.
        let lone = |body: &Body, result, summary| Self {
            is_unjudged: is_exported(body.function.global()),
            ..entry(result, summary)
        };
        let versions = match compared {
            Compared::Added(body) => return lone(body, Fate::Added, "The function is added."),
            Compared::Removed(body) => {
                return lone(body, Fate::Removed, "The function is removed.");
            }
            Compared::Kept(versions) => versions,
        };
        let comparison = versions.comparison();
        let changes = comparison.changes().iter().map(|change| Change {
            kind: change.kind.name(),
            block: change.block.as_ref().map(|block| block.raw().into()),
            message: change.message.clone(),
        });
        let runs =
            runs.map(|runs| if comparison.is_same() { runs.min(RUNS_IF_UNCHANGED) } else { runs });
        let verdict = runs.map(|runs| versions.behaviour(runs, progress::shared()));
        let is_unjudged = !comparison.is_same() && matches!(verdict, Some(Verdict::Unsupported(_)));
        let behaviour = verdict.map(|verdict| Behaviour::new(versions, &verdict));
        let entry = entry(
            if comparison.is_same() { Fate::Same } else { Fate::Changed },
            &comparison.summary(),
        );
        let problems = [versions.before, versions.after]
            .map(|body| diagnostic::show_problems(&body.source, body.errors()));
        let differs = Status::found_if(behaviour.as_ref().is_some_and(|it| it.run.is_some()));
        let status = problems.into_iter().fold(entry.status.max(differs), Status::max);
        Self {
            same_graph: comparison.has_same_graph(),
            changes: changes.collect(),
            behaviour,
            explanation,
            status,
            is_unjudged,
            ..entry
        }
    }
}

impl Behaviour {
    fn new(versions: &Versions, verdict: &Verdict) -> Self {
        let Verdict::Differs(difference) = verdict else {
            return Self { verdict: verdict.name(), message: verdict.to_string(), run: None };
        };
        Self {
            verdict: verdict.name(),
            message: format!("{verdict}: {}", difference.message),
            run: Some(Run::new(difference, [versions.before, versions.after])),
        }
    }

    fn write(&self, text: &mut String) -> fmt::Result {
        writeln!(text, "  {}", printable(&self.message))?;
        let Some(run) = &self.run else { return Ok(()) };
        if !run.inputs.is_empty() {
            writeln!(text, "    inputs: {}", printable(&run.inputs.join(", ")))?;
        }
        run.write_courses(text)
    }
}

impl Run {
    pub(super) fn new(difference: &Difference, bodies: [&Body; 2]) -> Self {
        let [before, after] = [0, 1].map(|side| Course {
            blocks: difference.paths[side]
                .iter()
                .map(|id| bodies[side].function.block(*id).name.raw().into())
                .collect(),
            events: difference.events[side].clone(),
        });
        let inputs =
            difference.inputs.iter().map(|(name, value)| format!("{name}={value}")).collect();
        Self { inputs, thread: difference.thread, before, after }
    }

    pub(super) fn write_courses(&self, text: &mut String) -> fmt::Result {
        self.thread.iter().try_for_each(|thread| writeln!(text, "    thread: {thread}"))?;
        for (side, course) in [("before:", &self.before), ("after: ", &self.after)] {
            writeln!(text, "    {side} {}", tail(&course.blocks).join(" → "))?;
            tail(&course.events)
                .iter()
                .try_for_each(|event| writeln!(text, "            {event}"))?;
        }
        Ok(())
    }
}

fn tail(items: &[String]) -> Vec<String> {
    let skipped = items.len().saturating_sub(TOLD);
    let ellipsis = (skipped > 0).then(|| format!("({skipped} earlier)"));
    ellipsis.into_iter().chain(items[skipped..].iter().map(|item| printable(item))).collect()
}

impl Differences {
    pub(super) fn new(
        [before, after]: [String; 2],
        module: &ModuleComparison,
        functions: Vec<Entry>,
        has_runs: bool,
    ) -> Self {
        let unjudged = functions.iter().filter(|entry| entry.is_unjudged).count()
            + module.changes.iter().filter(|change| change.needs_verdict).count();
        let changes = module.changes.iter().map(|change| ModuleChange {
            kind: change.kind.name(),
            name: change.name.as_ref().map(|name| name.raw().into()),
            message: change.message.clone(),
        });
        let (module, unjudged) = (changes.collect(), has_runs.then_some(unjudged));
        Self { before, after, functions, module, unjudged }
    }

    /// A missing verdict counts only where there is nothing worse to report.
    pub(super) fn status(&self, so_far: Status) -> Status {
        match (self.functions.iter().map(|it| it.status).fold(so_far, Status::max), self.unjudged) {
            (Status::Fine, Some(1..)) => Status::Unjudged,
            (Status::Fine, None) => Status::found_if(!self.module.is_empty()),
            (status, _) => status,
        }
    }

    pub(super) fn to_text(&self) -> Result<String, fmt::Error> {
        let mut text = format!("--- {}\n+++ {}\n\n", self.before, self.after);
        if !self.module.is_empty() {
            text += "Outside the functions\n";
            self.module
                .iter()
                .try_for_each(|it| writeln!(text, "  - {}", printable(&it.message)))?;
            text.push('\n');
        }
        for entry in self
            .functions
            .iter()
            .filter(|entry| entry.result != Fate::Same || entry.behaviour.is_some())
        {
            writeln!(text, "{}", both_names(&entry.function, entry.demangled.as_deref()))?;
            if entry.result != Fate::Same {
                writeln!(text, "  {}", entry.summary)?;
            }
            entry.explanation.iter().try_for_each(|it| writeln!(text, "  {}", printable(it)))?;
            match &entry.behaviour {
                Some(behaviour) => behaviour.write(&mut text)?,
                None => entry
                    .changes
                    .iter()
                    .try_for_each(|change| writeln!(text, "  - {}", printable(&change.message)))?,
            }
            text.push('\n');
        }
        Ok(text + &self.conclusion() + "\n")
    }

    pub(super) fn conclusion(&self) -> String {
        let total = count(self.functions.len(), "function");
        let verdicts = || self.functions.iter().filter_map(|entry| entry.behaviour.as_ref());
        let parted = verdicts().filter(|behaviour| behaviour.run.is_some()).count();
        let changed = self.functions.iter().filter(|entry| entry.result != Fate::Same).count();
        let mut text = match (parted, changed) {
            (1.., _) => format!("Behaviour differs in {parted} of {total}."),
            (0, 0) if self.module.is_empty() => format!("No difference in {total}."),
            (0, _) => format!("{changed} of {total} changed."),
        };
        if !self.module.is_empty() {
            text += &format!(" {} outside the functions.", count(self.module.len(), "change"));
        }
        if let Some(unjudged @ 1..) = self.unjudged.filter(|_| parted == 0) {
            text += &format!(" No verdict on {}.", count(unjudged, "change"));
        }
        text
    }
}
