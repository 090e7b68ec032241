//! One pass over a log, which notes where each function's dumps are, and which passes ran with no dump.

mod filing;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::banner::{self, Banner, Target};
use super::coverage::{Coverage, Signs};
use super::failure::{Failure, LastPasses};
use super::section::{self, Section};
use super::{Cause, Dump, Entry, Form, History, Moment, Run, fingerprint, pass_names, regions};
use crate::syntax;

#[derive(Debug, Default)]
pub(super) struct Index {
    pub(super) dumps: Vec<Dump>,
    pub(super) histories: Vec<History>,
    /// The passes that left the whole module as it was.
    pub(super) idle: Vec<Run>,
    /// The passes that may have changed any function, with no dump to show it.
    pub(super) unseen: Vec<Run>,
    /// The dumps of whole modules.
    pub(super) modules: Vec<Entry>,
    pub(super) coverage: Coverage,
    pub(super) failure: Option<Failure>,
    /// A pass that had started when the log ended.
    pub(super) unfinished_pass: Option<String>,
    /// What the last pass ran on.
    pub(super) last_scope: Scope,
    pub(super) machine_dumps: usize,
    pub(super) filtered_passes: usize,
    pub(super) unplaced_diffs: usize,
    pub(super) cut_dumps: usize,
    /// Whether a banner is not a comment, so that the text cannot be a module.
    pub(super) has_bare_banner: bool,
}

/// The functions that a pass may have changed.
#[derive(Clone, Debug, Default)]
pub(super) enum Scope {
    #[default]
    Any,
    Only(Vec<usize>),
}

pub(super) fn build(text: &str) -> Index {
    let mut builder = Builder { text, ..Builder::default() };
    let mut headings = section::headings(text).peekable();
    let mut tail = text.len();
    while let Some(heading) = headings.next() {
        let body = heading.line.end..headings.peek().map_or(text.len(), |next| next.line.start);
        let is_comment = text[heading.line.clone()].starts_with(';');
        builder.index.has_bare_banner |= !is_comment;
        builder.signs.is_unconditional |= is_comment;
        if !matches!(heading.banner, Banner::Dump { moment: Moment::Crash, .. }) {
            tail = body.start;
        }
        let Section { dump, result } = Section::new(text, body.clone(), &heading.banner);
        builder.add_section(heading.banner, dump);
        for (offset, line) in section::announcements(text, body) {
            builder.announce(offset, line);
        }
        if let Some(result) = result {
            builder.settle("");
            builder.add_dump(Moment::End, "", Target::Module, result);
        }
    }
    let Builder { mut index, signs, started, last, .. } = builder;
    for history in &mut index.histories {
        history.entries = regions::sum_up(std::mem::take(&mut history.entries), &index.dumps, text);
    }
    let last = LastPasses { unfinished: started.map(|started| started.pass), ..last };
    Index {
        coverage: signs.coverage(text),
        failure: Failure::read(&text[tail..], last),
        unfinished_pass: last.unfinished.map(Into::into),
        ..index
    }
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    index: Index,
    signs: Signs<'a>,
    ids: FxHashMap<String, usize>,
    /// The name of the function that the last banner was about.
    current: Option<String>,
    /// The functions that the latest dump shows.
    shown: Vec<usize>,
    started: Option<Started<'a>>,
    last: LastPasses<'a>,
    /// The passes that could have made a function since the last dump of the whole module, if there was one.
    makers: Option<Cause>,
    /// The functions of a module's diff that no section has claimed yet, by fingerprint, last first.
    unclaimed: Option<FxHashMap<u64, Vec<usize>>>,
    /// The lines of each function's last whole dump, once a loop's owner has been looked for.
    lines_of: FxHashMap<usize, FxHashSet<u64>>,

    counted_to: usize,
    newlines: usize,
}

/// A pass that is known to have started. Unless the next banner is its own, the log does not show what it did.
struct Started<'a> {
    pass: &'a str,
    offset: usize,
    scope: Scope,
}

impl<'a> Builder<'a> {
    /// `body` starts at a line end.
    fn add_section(&mut self, banner: Banner<'a>, body: Range<usize>) {
        let offset = body.start;
        match banner {
            Banner::Dump { moment, pass, target } => {
                self.settle(pass);
                self.add_dump(moment, pass, target, body);
            }
            Banner::Function(target) if !self.index.dumps.is_empty() => self.add_diff(target, body),
            Banner::Unchanged { pass, target } => {
                self.settle(pass);
                let run = Run { offset, pass: pass.into(), callee: None };
                match self.enter(pass, target) {
                    Scope::Any if target == Target::Module => self.index.idle.push(run),
                    Scope::Any => {}
                    Scope::Only(ids) => {
                        ids.iter().for_each(|id| self.index.histories[*id].idle.push(run.clone()));
                    }
                }
            }
            Banner::Filtered { pass, target } => {
                self.index.filtered_passes += 1;
                self.settle(pass);
                let scope = self.enter(pass, target);
                self.add_unseen(Started { pass, offset, scope });
            }
            Banner::Invalidated { pass } if !pass_names::is_bystander(pass) => {
                let target =
                    if pass_names::runs_on_loops(pass) { Target::Loop } else { Target::Module };
                let started = self.settle(pass).map(|started| started.scope);
                let scope = started.unwrap_or_else(|| self.enter(pass, target));
                self.add_unseen(Started { pass, offset, scope });
            }
            Banner::Function(_) | Banner::Invalidated { .. } | Banner::Silent => {}
        }
    }

    fn announce(&mut self, offset: usize, line: &'a str) {
        let Some((pass, target)) = banner::parse_announcement(line) else { return };
        self.settle("");
        self.started = Some(Started { pass, offset, scope: self.enter(pass, target) });
    }

    /// Notes a line about a pass that has no dump.
    fn enter(&mut self, pass: &'a str, target: Target) -> Scope {
        self.signs.is_verbose = true;
        if let Target::Function(name) = target {
            self.current = Some(name.into());
        }
        let scope = match target {
            Target::Module => Scope::Any,
            Target::Loop | Target::Unstated if self.current.is_none() => Scope::Any,
            _ => Scope::Only(self.known(target)),
        };
        (self.last.latest, self.index.last_scope) = (Some(pass), scope.clone());
        scope
    }

    /// Ends the pass that had started, and gives it back if it is the one that is named next.
    fn settle(&mut self, next: &str) -> Option<Started<'a>> {
        let started = self.started.take()?;
        if started.pass == next {
            return Some(started);
        }
        self.add_unseen(started);
        None
    }

    fn add_unseen(&mut self, Started { pass, offset, scope }: Started) {
        let run = Run { offset, pass: pass.into(), callee: None };
        match scope {
            Scope::Any => {
                self.makers.iter_mut().for_each(|makers| makers.add(pass));
                self.index.unseen.push(run);
            }
            Scope::Only(ids) => {
                for id in ids {
                    let history = &mut self.index.histories[id];
                    history.unseen.push(run.clone());
                    if pass_names::changes_callers(pass) {
                        let callee = Some(history.name.clone());
                        self.index.unseen.push(Run { callee, ..run.clone() });
                    }
                }
            }
        }
    }

    fn add_dump(&mut self, moment: Moment, pass: &'a str, target: Target<'a>, body: Range<usize>) {
        let text = &self.text[body.clone()];
        let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or("");
        self.signs.passes.insert(pass);
        self.last.latest = Some(pass);
        if first.trim_start_matches([' ', '+', '-']).starts_with("# Machine code") {
            self.index.machine_dumps += 1;
            return;
        }
        let line = self.line_of(body.start) + usize::from(moment == Moment::End);
        let number = self.index.dumps.len() + 1;
        self.index.dumps.push(Dump { number, moment, pass: pass.into(), line });
        self.signs.dumps += 1;
        self.signs.is_verbose |= moment == Moment::Start;
        self.signs.is_unconditional |= moment == Moment::Before || target == Target::Unstated;
        self.unclaimed = None;
        self.shown.clear();

        let is_module = first.starts_with("; ModuleID");
        if section::is_diff(text) {
            self.add_diff(target, body.clone());
        } else {
            if is_module {
                let module = self.entry(body.clone(), Form::Whole);
                self.index.modules.push(module);
            }
            if !self.add_functions(target, body.clone())
                && text.lines().any(|line| syntax::is_instruction(line.trim()))
            {
                let id = self.owner(target, &body);
                self.add_entry(id, body.clone(), Form::Blocks);
            }
        }

        if is_module {
            self.makers = Some(Cause::default());
        }
        let has_result = is_module && moment != Moment::Before;
        if !has_result && matches!(target, Target::Module | Target::Cycle(_) | Target::Unstated) {
            self.makers.iter_mut().for_each(|makers| makers.add(pass));
        }
        let scope =
            if target == Target::Module { Scope::Any } else { Scope::Only(self.shown.clone()) };
        self.index.last_scope = scope.clone();
        match moment {
            Moment::Before => self.started = Some(Started { pass, offset: body.end, scope }),
            Moment::Crash => self.last.crashed = Some(pass),
            Moment::After if pass_names::changes_callers(pass) && !is_module => {
                self.add_callers(pass, body.end)
            }
            _ => {}
        }
    }

    /// Notes a pass for the callers of each function whose `define` line it may have changed.
    fn add_callers(&mut self, pass: &str, offset: usize) {
        let head = |entry: &Entry| {
            let line = entry.lines(self.text).take(1).filter(|_| entry.form == Form::Whole);
            fingerprint::of_lines(line).next()
        };
        for history in self.shown.iter().map(|id| &self.index.histories[*id]) {
            if !matches!(&history.entries[..], [.., old, new] if head(new).is_some() && head(old) == head(new))
            {
                let callee = Some(history.name.clone());
                self.index.unseen.push(Run { offset, pass: pass.into(), callee });
            }
        }
    }
}
