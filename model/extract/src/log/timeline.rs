//! Folds a function's dumps into the states that it went through.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Entry, Form, Log, Moment, Version, fingerprint};
use crate::patch::Side;

/// The passes that change the arguments or the result of a local function.
const SIGNATURE_PASSES: [&str; 2] = ["DeadArgumentEliminationPass", "ArgumentPromotionPass"];

impl Log {
    /// The states that a function went through, with the passes that changed nothing folded away.
    pub fn timeline(&self, function: usize) -> Vec<Version> {
        let Some(history) = self.index.histories.get(function) else { return Vec::new() };
        let mut timeline = Timeline::default();
        for entry in &history.entries {
            timeline.add(self, entry);
        }
        let mut versions = timeline.versions;
        let idle = history.idle_passes.iter().chain(&self.index.idle_module_passes);
        timeline.idle.extend(idle.map(|(offset, pass)| (*offset, pass.as_str())));
        timeline.idle.sort_unstable();
        for (offset, pass) in timeline.idle {
            let shown = versions.partition_point(|version| version.entry.range.start <= offset);
            if let Some(version) = versions[..shown].last_mut() {
                version.unchanged_by.push(pass.into());
            }
        }
        versions
    }
}

/// A function's timeline while its dumps are being compared.
#[derive(Default)]
struct Timeline<'a> {
    versions: Vec<Version>,
    idle: Vec<(usize, &'a str)>,
    head: Option<Range<usize>>,
    last_text: &'a str,
    /// The lines of the last version that showed the whole function.
    whole: Vec<u64>,
    /// The lines that a fragment can show and still be no news.
    known: Option<FxHashSet<u64>>,
}

impl<'a> Timeline<'a> {
    fn add(&mut self, log: &'a Log, entry: &Entry) {
        let text = &log.text[entry.range.clone()];
        let is_repeat =
            entry.form == Form::Whole && text == std::mem::replace(&mut self.last_text, text);
        let dump = &log.index.dumps[entry.dump];
        if !is_repeat && self.is_news(log, entry) {
            // A diff leaves out the `define` line even where that has changed.
            if entry.form == Form::Diff(Side::After) && SIGNATURE_PASSES.contains(&&*dump.pass) {
                self.head.take_if(|head| is_local(&log.text[head.clone()]));
            }
            self.versions.push(log.version(entry, self.head.clone()));
        } else if dump.moment == Moment::After {
            self.idle.push((entry.range.start, &dump.pass));
        }
    }

    fn is_news(&mut self, log: &Log, entry: &Entry) -> bool {
        let mut lines: Vec<u64> = fingerprint::of_lines(entry.lines(&log.text)).collect();
        match entry.form {
            _ if lines.is_empty() => return false,
            Form::Whole => {
                self.head = Some(log.head(entry));
                // Only the blocks count, so that a dump and a diff compare.
                lines.remove(0);
                lines.pop();
            }
            Form::Diff(_) => {}
            Form::Blocks => {
                let known = self.known.get_or_insert_with(|| self.whole.iter().copied().collect());
                let is_news = !lines.iter().all(|line| known.contains(line));
                if is_news {
                    *known = lines.into_iter().collect();
                    self.last_text = "";
                }
                return is_news;
            }
        }
        let follows_fragment =
            self.versions.last().is_none_or(|last| last.entry.form == Form::Blocks);
        self.known = None;
        std::mem::replace(&mut self.whole, lines) != self.whole || follows_fragment
    }
}

fn is_local(head: &str) -> bool {
    matches!(head.split(' ').nth(1), Some("internal" | "private"))
}
