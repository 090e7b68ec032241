//! How a prepared view's steps divide into phases.

use std::ops::Range;

use super::steps::Steps;

/// More segments than this are too narrow on a timeline to be named.
const NAMEABLE: usize = 40;

/// Consecutive steps of one phase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Segment {
    pub phase: &'static str,
    pub steps: Range<usize>,
}

/// A named stretch of the timeline.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Chapter {
    /// In order of first appearance.
    pub phases: Vec<&'static str>,
    pub steps: Range<usize>,
}

pub(super) fn segments(steps: &dyn Steps) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    for step in 0..steps.count() {
        let phase = steps.phase(step);
        match segments.last_mut() {
            Some(last) if last.phase == phase => last.steps.end += 1,
            _ => segments.push(Segment { phase, steps: step..step + 1 }),
        }
    }
    segments
}

/// One for each segment or, if those are too many, with phases that take turns put together.
pub(super) fn chapters(segments: &[Segment]) -> Vec<Chapter> {
    let mut chapters: Vec<Chapter> = Vec::new();
    for Segment { phase, steps } in segments {
        let earlier = chapters.iter().position(|chapter| chapter.phases.contains(phase));
        let chapter = match earlier.filter(|_| segments.len() > NAMEABLE) {
            Some(index) => Chapter {
                steps: chapters[index].steps.start..steps.end,
                phases: chapters.drain(index..).flat_map(|chapter| chapter.phases).collect(),
            },
            None => Chapter { phases: vec![phase], steps: steps.clone() },
        };
        chapters.push(chapter);
    }
    chapters
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounds(count: usize) -> Vec<Chapter> {
        let phases =
            [vec!["input"], ["order", "flow"].repeat(count), vec!["tidy", "done"]].concat();
        let segment = |(step, phase)| Segment { phase, steps: step..step + 1 };
        chapters(&Vec::from_iter(phases.into_iter().enumerate().map(segment)))
    }

    #[test]
    fn phases_that_take_many_turns_are_one_chapter() {
        assert_eq!(rounds(3).len(), 9);
        let many = rounds(100);
        assert_eq!(many.len(), 4);
        assert_eq!(many[1], Chapter { phases: vec!["order", "flow"], steps: 1..201 });
    }
}
