//! The words above a step's diagram.

use cfgscope_annotations::{Subject, Tone};
use cfgscope_compare as compare;
use cfgscope_trace::{Outcome, Trace};

use super::Changes;
use super::builder::Builder;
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
        (self.diagram.caption, self.diagram.narration) = match self.options.changes {
            Changes::Until(_) => (format!("Before · {heading}"), self.tally()),
            Changes::Since(before) if before + 1 < index => {
                (format!("After · {heading}"), self.tally())
            }
            Changes::Since(_) => (format!("After · {heading}"), narration.text),
            Changes::Step | Changes::Unmarked => (heading, narration.text),
        };
        if index == last && *trace.outcome() != Outcome::Finished {
            self.diagram.narration += &format!("\n{}", trace.outcome());
        }
    }

    /// Such as "9 blocks, 2 added, 1 changed." Blocks that are folded or out of focus count too.
    fn tally(&self) -> String {
        let tones: Vec<_> = (self.codes.iter())
            .map(|code| self.change_of(&code.block).or(self.marks.of(Subject::Block(code.id)).tone))
            .collect();
        let mut sentence =
            format!("{} block{}", tones.len(), if tones.len() == 1 { "" } else { "s" });
        for (tone, word) in
            [(Tone::Added, "added"), (Tone::Removed, "removed"), (Tone::Changed, "changed")]
        {
            if let count @ 1.. = tones.iter().filter(|&&it| it == Some(tone)).count() {
                sentence += &format!(", {count} {word}");
            }
        }
        sentence + "."
    }
}
