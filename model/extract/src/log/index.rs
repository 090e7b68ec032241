//! One pass over a log, which notes where each function's dumps are.

use std::ops::Range;

use memchr::{memchr_iter, memmem, memrchr};
use rustc_hash::FxHashMap;

use super::banner::{self, Banner, MARK, Target};
use super::{Dump, Entry, Form, History, Moment, fingerprint};
use crate::clean::line_end;
use crate::patch::Side;
use crate::syntax;

/// The name under which blocks are filed when the log does not say whose they are.
const UNKNOWN_FUNCTION: &str = "fragment";

#[derive(Debug, Default)]
pub(super) struct Index {
    pub(super) dumps: Vec<Dump>,
    pub(super) histories: Vec<History>,
    /// The names of the passes that left the whole module as it was, each with its place in the log.
    pub(super) idle_module_passes: Vec<(usize, String)>,
    /// The dumps of whole modules.
    pub(super) modules: Vec<Entry>,
    pub(super) machine_dumps: usize,
    pub(super) filtered_passes: usize,
    pub(super) unplaced_diffs: usize,
    pub(super) cut_dumps: usize,
    /// Whether a banner is not a comment, so that the text cannot be a module.
    pub(super) has_bare_banner: bool,
}

/// A banner's line and what it says.
pub(super) struct Heading<'a> {
    pub(super) line: Range<usize>,
    pub(super) margin: &'a str,
    banner: Banner<'a>,
}

pub(super) fn headings(text: &str) -> impl Iterator<Item = Heading<'_>> {
    let mut done = 0;
    memmem::find_iter(text.as_bytes(), MARK).filter_map(move |mark| {
        let start = memrchr(b'\n', text.as_bytes().get(done..mark)?)
            .map_or(done, |newline| done + newline + 1);
        done = line_end(text, mark);
        let margin = banner::margin(&text[start..mark])?;
        Some(Heading {
            line: start..done,
            margin,
            banner: Banner::parse(&text[mark + MARK.len()..done])?,
        })
    })
}

pub(super) fn build(text: &str) -> Index {
    let mut builder = Builder { text, ..Builder::default() };
    let mut headings = headings(text).peekable();
    while let Some(heading) = headings.next() {
        let end = headings.peek().map_or(text.len(), |next| next.line.start);
        builder.index.has_bare_banner |= !text[heading.line.clone()].starts_with(';');
        builder.add_section(heading.banner, heading.line.end..end);
    }
    builder.index
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    index: Index,
    ids: FxHashMap<String, usize>,
    /// The function that the last banner was about.
    current: Option<usize>,
    /// The functions of a module's diff that no section has claimed yet, by fingerprint, last first.
    unclaimed: Option<FxHashMap<u64, Vec<usize>>>,

    counted_to: usize,
    newlines: usize,
}

impl<'a> Builder<'a> {
    /// `body` starts at the line end of its banner.
    fn add_section(&mut self, banner: Banner<'a>, body: Range<usize>) {
        match banner {
            Banner::Dump { moment, pass, target } => self.add_dump(moment, pass, target, body),
            Banner::Function(target) if !self.index.dumps.is_empty() => self.add_diff(target, body),
            Banner::Unchanged { pass, target: Target::Module } => {
                self.index.idle_module_passes.push((body.start, pass.into()));
            }
            Banner::Unchanged { pass, target } => {
                for id in self.known(target) {
                    self.index.histories[id].idle_passes.push((body.start, pass.into()));
                    self.current = Some(id);
                }
            }
            Banner::Filtered => self.index.filtered_passes += 1,
            Banner::Function(_) | Banner::Silent => {}
        }
    }

    fn add_dump(&mut self, moment: Moment, pass: &str, target: Target<'a>, body: Range<usize>) {
        let text = &self.text[body.clone()];
        let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or("");
        if first.trim_start_matches([' ', '+', '-']).starts_with("# Machine code") {
            self.index.machine_dumps += 1;
            return;
        }
        let line = self.line_of(body.start);
        self.index.dumps.push(Dump {
            number: self.index.dumps.len() + 1,
            moment,
            pass: pass.into(),
            line,
        });
        self.unclaimed = None;

        if is_diff(text) {
            return self.add_diff(target, body);
        }
        if first.starts_with("; ModuleID") {
            let module = self.entry(body.clone(), Form::Whole);
            self.index.modules.push(module);
        }
        if !self.add_functions(target, body.clone())
            && text.lines().any(|line| syntax::is_instruction(line.trim()))
        {
            let id = self.owner(target);
            self.add_entry(id, body, Form::Blocks);
        }
    }

    /// Files each function that the section defines, and says whether there was one.
    fn add_functions(&mut self, target: Target, body: Range<usize>) -> bool {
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
        let mut subjects = if target == Target::Unstated { Vec::new() } else { self.known(target) };
        subjects.sort_unstable();
        let is_subject = |id: &usize| subjects.binary_search(id).is_ok();
        let subject = found.iter().map(|(id, _)| *id).rfind(is_subject);
        for (id, range) in &found {
            if subject.is_none() || is_subject(id) || self.index.histories[*id].entries.is_empty() {
                self.add_entry(*id, range.clone(), Form::Whole);
            }
        }
        if let Some((last, _)) = found.last() {
            self.current = subject.or(Some(*last));
        }
        at > body.start
    }

    fn add_diff(&mut self, target: Target, body: Range<usize>) {
        let id = match target {
            Target::Module | Target::Cycle(_) => self.claim(&body),
            _ => Some(self.owner(target)),
        };
        let Some(id) = id else {
            self.index.unplaced_diffs += 1;
            return;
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
        self.unclaimed.as_mut()?.get_mut(&fingerprint::of_blocks(before))?.pop()
    }

    fn known(&self, target: Target) -> Vec<usize> {
        match target {
            Target::Function(name) => self.ids.get(name).copied().into_iter().collect(),
            Target::Cycle(names) => {
                names.split(", ").filter_map(|name| self.ids.get(name).copied()).collect()
            }
            Target::Unstated => self.current.into_iter().collect(),
            Target::Module => Vec::new(),
        }
    }

    fn owner(&mut self, target: Target) -> usize {
        let id = match target {
            Target::Function(name) => self.id(name),
            _ => self.current.unwrap_or_else(|| self.id(UNKNOWN_FUNCTION)),
        };
        *self.current.insert(id)
    }

    fn id(&mut self, name: &str) -> usize {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        self.ids.insert(name.into(), self.index.histories.len());
        self.index.histories.push(History { name: name.into(), ..History::default() });
        self.index.histories.len() - 1
    }

    fn add_entry(&mut self, id: usize, range: Range<usize>, form: Form) {
        let entry = self.entry(range, form);
        self.index.histories[id].entries.push(entry);
        self.index.histories[id].last_print = None;
    }

    fn entry(&mut self, range: Range<usize>, form: Form) -> Entry {
        Entry { dump: self.index.dumps.len() - 1, line: self.line_of(range.start), range, form }
    }

    /// Offsets must come in order, so that each line end is counted once.
    fn line_of(&mut self, offset: usize) -> usize {
        self.newlines += memchr_iter(b'\n', &self.text.as_bytes()[self.counted_to..offset]).count();
        self.counted_to = offset;
        self.newlines + 1
    }
}

/// A diff has marked lines and no head. Its first lines tell, even where trailing spaces have been trimmed.
fn is_diff(section: &str) -> bool {
    let mut lines = section.lines().filter(|line| !line.trim_matches([' ', '+', '-']).is_empty());
    lines.next().is_some_and(|first| {
        let is_indented_once_more =
            first.starts_with("   ") || first.strip_prefix(' ').is_some_and(syntax::is_label);
        first.starts_with(['+', '-']) || is_indented_once_more
    })
}
