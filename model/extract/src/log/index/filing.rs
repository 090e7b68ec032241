//! Files the parts of a dump under the functions that they belong to.

use std::ops::Range;

use memchr::{memchr_iter, memmem};
use rustc_hash::FxHashMap;

use super::{Builder, Scope, Started};
use crate::clean::line_end;
use crate::log::banner::{self, Target};
use crate::log::{Entry, Form, History, fingerprint, pass_names};
use crate::patch::Side;
use crate::syntax;

/// The name under which blocks are filed when the log does not say whose they are.
const UNKNOWN_FUNCTION: &str = "fragment";

/// How many of a loop's lines are looked for in each function, when the log does not say whose it is.
const SAMPLED_LINES: usize = 24;

impl Builder<'_> {
    /// Files each function that the section defines, and says whether there was one.
    pub(super) fn add_functions(&mut self, target: Target, body: Range<usize>) -> bool {
        let text = &self.text[..body.end];
        let (head, tail) = (memmem::Finder::new("\ndefine "), memmem::Finder::new("\n}"));
        let mut at = body.start;
        let mut found = Vec::new();
        while let Some(start) = head.find(&text.as_bytes()[at..]).map(|offset| at + offset + 1) {
            let end = tail.find(&text.as_bytes()[start..]).map(|offset| start + offset + 2);
            at = end.unwrap_or(body.end);
            let Some(name) = syntax::function_name(&text[start..line_end(text, start)]) else {
                continue;
            };
            let id = self.id(&syntax::unquote(name));
            // A crash or `head` cuts the last dump short. An earlier, whole one says more.
            if end.is_none() && !self.index.histories[id].entries.is_empty() {
                self.index.cut_dumps += 1;
            } else {
                found.push((id, start..at));
            }
        }
        // `-print-module-scope` prints every function after a pass that ran on one.
        let mut subjects = match target {
            Target::Unstated => Vec::new(),
            Target::Loop if !self.signs.lists_idle_passes() => Vec::new(),
            _ => self.known(target),
        };
        subjects.sort_unstable();
        let is_subject = |id: &usize| subjects.binary_search(id).is_ok();
        let subject = found.iter().map(|(id, _)| *id).rfind(is_subject);
        let callees = match self.last.latest.is_some_and(pass_names::changes_callers) {
            true => subjects.iter().map(|id| self.index.histories[*id].name.clone()).collect(),
            false => Vec::new(),
        };
        for (id, range) in &found {
            let is_caller = callees.iter().any(|name| text[range.clone()].contains(name.as_str()));
            let is_new = self.index.histories[*id].entries.is_empty();
            if subject.is_none() || is_subject(id) || is_caller || is_new {
                self.note_repeats(*id, range, is_subject(id) || found.len() == 1);
                self.add_entry(*id, range.clone(), Form::Whole);
            }
        }
        if let Some((last, _)) = found.last().filter(|_| target != Target::Loop) {
            self.current = Some(self.index.histories[subject.unwrap_or(*last)].name.clone());
        }
        at > body.start
    }

    fn note_repeats(&mut self, id: usize, range: &Range<usize>, is_subject: bool) {
        let Some((previous, dump)) =
            self.index.histories[id].entries.last().zip(self.index.dumps.last())
        else {
            return;
        };
        let earlier = &self.index.dumps[previous.dump];
        self.signs.repeats_pass |= (&earlier.pass, earlier.moment) == (&dump.pass, dump.moment)
            && !pass_names::runs_on_loops(&dump.pass);
        let is_repeat = is_subject && self.text[previous.range.clone()] == self.text[range.clone()];
        self.signs.repeats += usize::from(is_repeat);
    }

    pub(super) fn add_diff(&mut self, target: Target, body: Range<usize>) {
        let id = match target {
            Target::Module | Target::Cycle(_) => self.claim(&body),
            _ => Some(self.owner(target, &body)),
        };
        let Some(id) = id else {
            self.index.unplaced_diffs += 1;
            let pass = self.last.latest.unwrap_or_default();
            return self.add_unseen(Started { pass, offset: body.start, scope: Scope::Any });
        };
        if self.index.histories[id].entries.is_empty() {
            self.add_entry(id, body.clone(), Form::Diff(Side::Before));
        }
        self.add_entry(id, body, Form::Diff(Side::After));
    }

    /// The diff of a module, or of a call-graph pass, does not name its functions, so each is known by the text that it had before.
    fn claim(&mut self, body: &Range<usize>) -> Option<usize> {
        if self.unclaimed.is_none() {
            let mut unclaimed = FxHashMap::<u64, Vec<usize>>::default();
            for (id, history) in self.index.histories.iter_mut().enumerate().rev() {
                if let Some(entry) = history.entries.last() {
                    let print = *history
                        .last_print
                        .get_or_insert_with(|| fingerprint::of_blocks(entry.lines(self.text)));
                    unclaimed.entry(print).or_default().push(id);
                }
            }
            self.unclaimed = Some(unclaimed);
        }
        let before = self.text[body.clone()].lines().map(|line| Side::Before.read(line));
        let before = before.take_while(|line| !banner::announces(line));
        self.unclaimed.as_mut()?.get_mut(&fingerprint::of_blocks(before))?.pop()
    }

    pub(super) fn known(&self, target: Target) -> Vec<usize> {
        let id = |name: &str| self.ids.get(name).copied();
        match target {
            Target::Function(name) => id(name).into_iter().collect(),
            Target::Cycle(names) => names.split(", ").filter_map(id).collect(),
            Target::Loop | Target::Unstated => {
                self.current.as_deref().and_then(id).into_iter().collect()
            }
            Target::Module => Vec::new(),
        }
    }

    pub(super) fn owner(&mut self, target: Target, body: &Range<usize>) -> usize {
        let name = match target {
            Target::Function(name) => Some(name.to_owned()),
            _ if self.signs.lists_idle_passes() => self.current.take(),
            _ => self.likest_function(body).or_else(|| self.current.take()),
        };
        let name = name.unwrap_or_else(|| UNKNOWN_FUNCTION.into());
        let id = self.id(&name);
        self.current = Some(name);
        id
    }

    /// The function that has most of these blocks' lines. Of equals, it is the current one.
    fn likest_function(&mut self, body: &Range<usize>) -> Option<String> {
        let lines = self.text[body.clone()].lines().map(|line| Side::Before.read(line));
        let sample: Vec<u64> = fingerprint::of_lines(lines).take(SAMPLED_LINES).collect();
        let scored = self.index.histories.iter().enumerate().map(|(id, history)| {
            let lines = self.lines_of.entry(id).or_insert_with(|| {
                let whole = history.entries.iter().rfind(|entry| entry.form != Form::Blocks);
                whole.iter().flat_map(|it| fingerprint::of_lines(it.lines(self.text))).collect()
            });
            let score = sample.iter().filter(|line| lines.contains(line)).count();
            (score, self.current.as_ref() == Some(&history.name), &history.name)
        });
        scored.max().filter(|(score, ..)| *score > 0).map(|(.., name)| name.clone())
    }

    fn id(&mut self, name: &str) -> usize {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        self.ids.insert(name.into(), self.index.histories.len());
        let makers = self.makers.clone().filter(|_| name != UNKNOWN_FUNCTION);
        self.index.histories.push(History { name: name.into(), makers, ..History::default() });
        self.index.histories.len() - 1
    }

    pub(super) fn add_entry(&mut self, id: usize, range: Range<usize>, form: Form) {
        let entry = self.entry(range, form);
        self.index.histories[id].entries.push(entry);
        self.index.histories[id].last_print = None;
        self.shown.push(id);
        if form != Form::Blocks {
            self.signs.shows_a_function = true;
            self.lines_of.remove(&id);
        }
    }

    pub(super) fn entry(&mut self, range: Range<usize>, form: Form) -> Entry {
        let (dump, line) = (self.index.dumps.len() - 1, self.line_of(range.start));
        Entry { dump, line, range, form, regions: None }
    }

    /// Offsets must come in order, so that each line end is counted once.
    pub(super) fn line_of(&mut self, offset: usize) -> usize {
        self.newlines += memchr_iter(b'\n', &self.text.as_bytes()[self.counted_to..offset]).count();
        self.counted_to = offset;
        self.newlines + 1
    }
}
