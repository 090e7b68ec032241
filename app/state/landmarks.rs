//! The places in a picture that are worth a look: changes and findings.

use cfgscope_annotations::{Subject, Tone};
use cfgscope_check::Severity;
use cfgscope_diagram::Picture;
use cfgscope_ir::BlockId;
use kurbo::Point;

use super::DrawnStep;

/// More of one kind than this would hide the graph, and single out nothing.
const LIMIT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Landmark {
    /// A block that some step changes.
    ChangeElsewhere,
    Change(Tone),
    Finding(Tone),
}

impl DrawnStep {
    /// For one of its pictures, with the weightiest last.
    pub(crate) fn landmarks(&self, picture: &Picture) -> Vec<(Point, Landmark)> {
        let Some((trace, function)) = self.request.prepared.trace().zip(self.function()) else {
            return Vec::new();
        };
        let place = |block: BlockId| Some(picture.rect_of(Subject::Block(block).into())?.center());
        let mut ever = Vec::from_iter(trace.input().blocks_unlike(trace.output()).take(LIMIT + 1));
        if ever.len() > LIMIT.min(function.block_count() / 2) {
            ever.clear();
        }
        let ever = ever.into_iter().filter_map(|it| Some((place(it)?, Landmark::ChangeElsewhere)));
        let now = picture.diagram().nodes.iter().filter_map(|node| {
            let is_change = |it: &Tone| matches!(it, Tone::Added | Tone::Changed | Tone::Removed);
            let tone = node.tone.filter(is_change).or(node.body.tone.filter(is_change))?;
            Some((picture.rect_of(node.item)?.center(), Landmark::Change(tone)))
        });
        let findings = self.findings.iter().take(LIMIT).rev().filter_map(|finding| {
            let tone = match finding.severity {
                Severity::Error => Tone::Error,
                Severity::Warning => Tone::Warning,
                Severity::Note => Tone::Note,
            };
            Some((place(finding.block?)?, Landmark::Finding(tone)))
        });
        ever.chain(now.take(LIMIT)).chain(findings).collect()
    }
}
