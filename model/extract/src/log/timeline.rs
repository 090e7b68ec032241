//! Folds a function's dumps into the states that it went through, and finds the passes that may have made each.
//!
//! A pass is a candidate from the moment that it may have changed the function, until a dump shows the whole function.
//! One whose own dump shows nothing new is none.

use std::mem;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::coverage::Coverage;
use super::fingerprint::{self, Block};
use super::{Base, Cause, Dump, Entry, Form, Gap, History, Log, Moment, Run, Version, pass_names};
use crate::patch::Side;

impl Log {
    /// The states that a function went through, with the passes that changed nothing folded away.
    pub fn timeline(&self, function: usize) -> Vec<Version> {
        self.fold(function, Heads::Folded)
    }

    /// The same, but a new `define` line is a state of its own.
    pub fn states(&self, function: usize) -> Vec<Version> {
        self.fold(function, Heads::Apart)
    }

    fn fold(&self, function: usize, heads: Heads) -> Vec<Version> {
        let Some(history) = self.index.histories.get(function) else { return Vec::new() };
        let mut unseen: Vec<&Run> = history.unseen.iter().chain(&self.index.unseen).collect();
        unseen.sort_by_key(|run| run.offset);
        let mut unseen = unseen.into_iter().peekable();
        let mut timeline = Timeline::new(self, history, heads);
        for entry in &history.entries {
            while let Some(run) = unseen.next_if(|run| run.offset <= entry.range.start) {
                timeline.add_unseen(run);
            }
            timeline.add(entry);
        }
        let Timeline { mut versions, mut idle, .. } = timeline;
        let said_idle = history.idle.iter().chain(&self.index.idle);
        idle.extend(said_idle.map(|run| (run.offset, run.pass.as_str())));
        idle.sort_unstable();
        for (offset, pass) in idle {
            let shown = versions.partition_point(|version| version.entry.range.start <= offset);
            if let Some(version) = versions[..shown].last_mut() {
                version.unchanged_by.push(pass.into());
            }
        }
        versions
    }
}

/// What becomes of a change to the `define` line alone.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Heads {
    Folded,
    Apart,
}

/// A function's timeline while its dumps are being compared.
struct Timeline<'a> {
    log: &'a Log,
    history: &'a History,
    heads: Heads,
    versions: Vec<Version>,
    idle: Vec<(usize, &'a str)>,
    previous: Option<&'a Entry>,
    head: Option<Range<usize>>,
    /// The last dump of the whole function, and its lines.
    whole: Option<(&'a Entry, Vec<u64>)>,
    /// Each block as the log last showed it, once a fragment has needed that.
    known: Option<FxHashMap<&'a str, u64>>,
    /// The blocks of the previous dump and of the last version, where those are fragments.
    previous_blocks: Vec<Block<'a>>,
    latest_blocks: Vec<Block<'a>>,
    /// The last pass that ran with no dump after it, which the next dump may yet clear.
    waiting: Option<&'a str>,
    since_latest: Cause,
    since_whole: Cause,
    /// The passes that have changed only the `define` line since the last whole version.
    head_changers: Cause,
}

impl<'a> Timeline<'a> {
    fn new(log: &'a Log, history: &'a History, heads: Heads) -> Self {
        Self {
            log,
            history,
            heads,
            versions: Vec::new(),
            idle: Vec::new(),
            previous: None,
            head: None,
            whole: None,
            known: None,
            previous_blocks: Vec::new(),
            latest_blocks: Vec::new(),
            waiting: None,
            since_latest: Cause::default(),
            since_whole: Cause::default(),
            head_changers: Cause::default(),
        }
    }

    fn add_unseen(&mut self, run: &'a Run) {
        let Some(previous) = self.previous else { return };
        if let Some(callee) = &run.callee {
            let whole = self.whole.as_ref().map_or(previous, |(entry, _)| *entry);
            if !self.log.text[whole.range.clone()].contains(callee.as_str()) {
                return;
            }
        }
        if let Some(pass) = self.waiting.replace(&run.pass) {
            self.suspect(pass);
        }
    }

    fn suspect(&mut self, pass: &str) {
        self.since_latest.add(pass);
        self.since_whole.add(pass);
    }

    fn suspect_unlisted(&mut self) {
        self.since_latest.gap = Some(Gap::Unlisted);
        self.since_whole.gap = Some(Gap::Unlisted);
    }

    fn dump(&self, entry: &Entry) -> &'a Dump {
        &self.log.index.dumps[entry.dump]
    }

    /// The pass that had just run when the entry was printed.
    fn own_pass(&self, entry: &Entry) -> Option<&'a str> {
        let dump = self.dump(entry);
        let is_after = dump.moment == Moment::After && entry.form != Form::Diff(Side::Before);
        is_after.then_some(dump.pass.as_str())
    }

    /// Whether the two show the same thing just before and just after one pass.
    fn bracket_a_pass(&self, before: &Entry, after: &Entry) -> bool {
        let (first, second) = (self.dump(before), self.dump(after));
        let is_pair = (first.moment, second.moment) == (Moment::Before, Moment::After)
            && first.number + 1 == second.number
            && first.pass == second.pass;
        is_pair || before.form == Form::Diff(Side::Before)
    }

    fn add(&mut self, entry: &'a Entry) {
        let is_bracketed = self.previous.is_some_and(|before| self.bracket_a_pass(before, entry));
        if self.log.index.coverage == Coverage::ChosenPasses && !is_bracketed {
            self.suspect_unlisted();
        }
        let base = match entry.form {
            Form::Blocks => self.add_fragment(entry),
            Form::Whole | Form::Outermost | Form::Diff(_) => self.add_whole(entry),
        };
        let is_crash = self.dump(entry).moment == Moment::Crash;
        match (base, self.own_pass(entry)) {
            (Some(base), _) => self.add_version(entry, base),
            (None, Some(pass)) => self.idle.push((entry.range.start, pass)),
            (None, None) if is_crash => {
                let base = if entry.form == Form::Blocks { Base::Nothing } else { Base::Previous };
                self.versions.push(Version { base, ..self.log.version(entry, self.head.clone()) });
            }
            (None, None) => {}
        }
        self.previous = Some(entry);
    }

    /// What the dump is to be compared with, if it is news.
    fn add_whole(&mut self, entry: &'a Entry) -> Option<Base> {
        let text = |entry: &Entry| &self.log.text[entry.range.clone()];
        let is_repeat = entry.form == Form::Whole
            && self.previous.is_some_and(|previous| text(previous) == text(entry));
        self.previous_blocks.clear();
        if let Some(pass) = self.waiting.take() {
            self.suspect(pass);
        }
        let mut changes_head = false;
        if !is_repeat {
            let mut lines: Vec<u64> = fingerprint::of_lines(entry.lines(&self.log.text)).collect();
            if lines.is_empty() {
                return None;
            }
            if entry.form == Form::Whole {
                changes_head = self.replace_head(entry) != Some(lines[0]);
                // Only the blocks count, so that a dump and a diff compare.
                lines.remove(0);
                lines.pop();
            }
            let is_same = self.whole.as_ref().is_some_and(|(earlier, old)| {
                let is_reordered = [earlier.form, entry.form].contains(&Form::Outermost);
                *old == lines || (is_reordered && self.blocks(earlier) == self.blocks(entry))
            });
            let earlier = self.whole.replace((entry, lines)).map(|(earlier, _)| earlier);
            self.known = None;
            let follows_fragment = !mem::take(&mut self.latest_blocks).is_empty();
            if !is_same || follows_fragment || (changes_head && self.heads == Heads::Apart) {
                // The passes on which such a log is silent delete, unroll or copy loops.
                let loops = |entry: &Entry| fingerprint::back_edges(entry.lines(&self.log.text));
                if self.log.index.coverage == Coverage::ChangesOnly
                    && earlier.is_some_and(|earlier| loops(earlier) != loops(entry))
                {
                    self.suspect_unlisted();
                }
                return Some(match earlier {
                    _ if self.versions.is_empty() => Base::Nothing,
                    Some(_) if follows_fragment => Base::LastWhole,
                    _ => Base::Previous,
                });
            }
        }
        if changes_head {
            self.head_changers.absorb(&self.since_whole);
            if let Some(pass) = self.own_pass(entry) {
                self.head_changers.add(pass);
            }
        }
        (self.since_latest, self.since_whole) = Default::default();
        None
    }

    /// By label, whatever order they are printed in.
    fn blocks(&self, entry: &Entry) -> Vec<Block<'a>> {
        let mut blocks = fingerprint::blocks(entry.lines(&self.log.text));
        blocks.sort_by_key(|block| block.label);
        blocks
    }

    /// Gives the fingerprint of the `define` line before.
    fn replace_head(&mut self, whole: &Entry) -> Option<u64> {
        let old = self.head.replace(self.log.head(whole))?;
        fingerprint::of_lines(self.log.text[old].lines()).next()
    }

    /// What the dump is to be compared with, if it is news.
    fn add_fragment(&mut self, entry: &'a Entry) -> Option<Base> {
        let log = self.log;
        let blocks = fingerprint::blocks(entry.lines(&log.text));
        let follows = self.previous.is_some_and(|previous| previous.dump + 1 == entry.dump);
        let is_before = self.dump(entry).moment == Moment::Before;
        let is_cleared = follows && is_before && blocks == self.previous_blocks;
        if let Some(pass) = self.waiting.take().filter(|_| !is_cleared) {
            self.suspect(pass);
        }
        self.previous_blocks.clone_from(&blocks);

        let known = self.known.get_or_insert_with(|| {
            let whole = self.whole.iter().flat_map(|it| fingerprint::blocks(it.0.lines(&log.text)));
            whole.map(|block| (block.label, block.print)).collect()
        });
        let differs =
            |block: &&Block<'a>| known.insert(block.label, block.print) != Some(block.print);
        let shows_a_change = blocks.iter().filter(differs).count() > 0;
        // With no whole dump, only this one can tell what its pass goes on to change.
        let is_needed = is_before && self.whole.is_none() && blocks != self.latest_blocks;
        if blocks.is_empty() || !(shows_a_change || is_needed) {
            return None;
        }

        let latest = mem::replace(&mut self.latest_blocks, blocks);
        let starts_alike = latest.first().map(|it| it.label) == Some(self.latest_blocks[0].label);
        let is_bracketed =
            self.versions.last().is_some_and(|it| self.bracket_a_pass(&it.entry, entry));
        if starts_alike && (is_bracketed || has_same_labels(&latest, &self.latest_blocks)) {
            return Some(Base::Previous);
        }
        if log.index.coverage == Coverage::ChangesOnly {
            self.suspect_unlisted();
        }
        Some(if self.whole.is_some() { Base::LastWhole } else { Base::Nothing })
    }

    fn add_version(&mut self, entry: &Entry, base: Base) {
        let (dump, own_pass) = (self.dump(entry), self.own_pass(entry));
        if let Some(pass) = own_pass {
            self.suspect(pass);
        }
        let since_latest = mem::take(&mut self.since_latest);
        let mut cause = match base {
            _ if dump.moment == Moment::Start => Cause::default(),
            Base::Previous => since_latest,
            Base::LastWhole => self.since_whole.clone(),
            Base::Nothing => self.first_cause(own_pass),
        };
        if cause.passes.is_empty() && dump.moment != Moment::Start {
            cause.gap.get_or_insert(Gap::Unlisted);
            // An analysis should change nothing, but it is the only pass that the log has here.
            cause.passes.extend(own_pass.filter(|it| pass_names::is_analysis(it)).map(Into::into));
        }
        let head_cause = if entry.form == Form::Blocks {
            Cause::default()
        } else {
            self.since_whole = Cause::default();
            mem::take(&mut self.head_changers)
        };
        // A diff leaves out the `define` line even where that has changed.
        if entry.form == Form::Diff(Side::After) && pass_names::changes_signatures(&dump.pass) {
            self.head.take_if(|head| is_local(&self.log.text[head.clone()]));
        }
        let version = self.log.version(entry, self.head.clone());
        self.versions.push(Version { base, cause, head_cause, ..version });
    }

    /// The cause of a version that has nothing before it to be compared with.
    fn first_cause(&self, own_pass: Option<&str>) -> Cause {
        let makers = self.history.makers.clone().filter(|_| self.versions.is_empty());
        let mut cause = makers.unwrap_or(Cause { passes: Vec::new(), gap: Some(Gap::Earlier) });
        own_pass.into_iter().for_each(|pass| cause.add(pass));
        if self.log.index.coverage == Coverage::ChosenPasses {
            cause.gap.get_or_insert(Gap::Unlisted);
        }
        cause
    }
}

/// Whether two fragments that start alike show the same blocks. An instruction more or less shifts every number.
fn has_same_labels(earlier: &[Block], later: &[Block]) -> bool {
    let is_number = |label: &str| label.starts_with(|c: char| c.is_ascii_digit());
    let is_alike = |(old, new): (&Block, &Block)| {
        old.label == new.label || (is_number(old.label) && is_number(new.label))
    };
    earlier.len() == later.len() && earlier.iter().zip(later).all(is_alike)
}

fn is_local(head: &str) -> bool {
    matches!(head.split(' ').nth(1), Some("internal" | "private"))
}
