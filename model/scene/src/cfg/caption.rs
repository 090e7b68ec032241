//! The words above a step's diagram.

use cfgscope_annotations::{Subject, Tone};
use cfgscope_basics::count;
use cfgscope_compare as compare;
use cfgscope_diagram::prose::first_sentences;
use cfgscope_trace::{Outcome, Step, Trace};

use super::Changes;
use super::builder::Builder;
use super::code::Code;
use crate::title::title;

impl Builder<'_> {
    pub(super) fn describe(&mut self, trace: &Trace) {
        let (index, last) = (self.diagram.position, trace.last_index());
        // A loop's dump does not say which function it is part of.
        let named = if compare::is_fragment(self.function) { trace.input() } else { self.function };
        self.diagram.title = title(named.name());
        let narration = trace.step(index).narration();
        let heading = if index == 0 {
            narration.title
        } else {
            format!("Step {index} of {last}: {}", narration.title)
        };
        let is_tallied = match self.options.changes {
            Changes::Until(_) => true,
            Changes::Since(before) => before + 1 < index,
            Changes::Step | Changes::Unmarked => false,
        };
        let text = if is_tallied { self.tally() } else { narration.text };
        let mut gist = self.gist(trace.step(index), &text, is_tallied);
        (self.diagram.caption, self.diagram.narration) = match self.options.changes {
            Changes::Until(_) => (format!("Before · {heading}"), text),
            Changes::Since(_) => (format!("After · {heading}"), text),
            Changes::Step | Changes::Unmarked => (heading, text),
        };
        if index == last && *trace.outcome() != Outcome::Finished {
            self.diagram.narration += &format!("\n{}", trace.outcome());
            gist = format!("{} {}", first_sentences(&gist, 1), trace.outcome());
        }
        self.diagram.gist = Some(gist);
    }

    /// A version's narration goes on to list changes, which may be anywhere in the function.
    fn gist(&self, step: &Step, text: &str, is_tallied: bool) -> String {
        let Some(changes) = compare::changes_at(step).filter(|_| !is_tallied) else {
            return first_sentences(text, 2).to_owned();
        };
        let listed = changes.first().and_then(|change| text.find(&change.message));
        let text = match self.options.focus {
            Some(_) => &self.tally(),
            None => text[..listed.unwrap_or(text.len())].trim_end(),
        };
        match self.function.problems().is_empty() || compare::is_fragment(self.function) {
            true => first_sentences(text, 2).to_owned(),
            false => format!("{} This version is broken.", first_sentences(text, 1)),
        }
    }

    /// Such as "9 blocks, 2 added, 1 changed." Blocks that are folded or out of focus count too, and
    /// a second sentence says how many are in focus.
    fn tally(&self) -> String {
        let tone = |code: &Code| {
            self.change_of(&code.block).or(self.marks.of(Subject::Block(code.id)).tone)
        };
        let all = Vec::from_iter(self.codes.iter().map(|code| tone(code)));
        let shown = self.codes.iter().zip(&all).filter(|(code, _)| self.is_in_focus(code.id));
        match Vec::from_iter(shown.map(|(_, tone)| *tone)) {
            shown if shown.len() < all.len() => {
                format!("{}. In focus: {}.", counted(&all), counted(&shown))
            }
            _ => counted(&all) + ".",
        }
    }
}

fn counted(tones: &[Option<Tone>]) -> String {
    let mut words = count(tones.len(), "block");
    for (tone, word) in
        [(Tone::Added, "added"), (Tone::Removed, "removed"), (Tone::Changed, "changed")]
    {
        if let count @ 1.. = tones.iter().filter(|&&it| it == Some(tone)).count() {
            words += &format!(", {count} {word}");
        }
    }
    words
}
