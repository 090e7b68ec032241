//! The key to a picture: only what the picture uses.

use std::collections::{BTreeMap, BTreeSet};

use cfgscope_annotations::{Lane, Tone};

use crate::{EdgeKind, Ink, Item, NodeKind, Picture};

#[derive(Clone, Debug, PartialEq)]
pub struct LegendEntry {
    pub swatch: Swatch,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Swatch {
    /// A family's colour.
    Fill(Ink),
    /// The look of Flow and guard blocks.
    Scaffold,
    /// A cell of a mask.
    Lane(Lane),
    Edge(&'static EdgeKind),
    Mark(Tone),
}

/// Beyond this many, families are named by their chips alone.
const FAMILY_LIMIT: usize = 30;
const LABEL_LIMIT: usize = 72;

const TONES: [(Tone, &str); 9] = [
    (Tone::Focus, "in focus"),
    (Tone::Evidence, "evidence"),
    (Tone::Divergent, "divergent"),
    (Tone::Added, "added"),
    (Tone::Changed, "changed"),
    (Tone::Removed, "removed"),
    (Tone::Ghost, "dead"),
    (Tone::Warning, "warning"),
    (Tone::Error, "error"),
];

const LANES: [(Lane, &str); 3] =
    [(Lane::Running, "running"), (Lane::Waiting, "waiting"), (Lane::Passed, "has been here")];

/// One key for several pictures: colours, then kinds of edge, then marks.
pub fn legend(pictures: &[&Picture]) -> Vec<LegendEntry> {
    let mut families = BTreeSet::new();
    let mut kinds: Vec<&'static EdgeKind> = Vec::new();
    let mut tones = Vec::new();
    for picture in pictures {
        let diagram = &picture.diagram;
        let used: BTreeSet<usize> =
            diagram.nodes.iter().flat_map(|node| node.families.iter().copied()).collect();
        families.extend(used.into_iter().filter_map(|index| {
            let family = diagram.families.get(index)?;
            Some((index, family.label.as_str()))
        }));
        for kind in (0..diagram.edges.len()).map(|index| picture.stroke_kind(index)) {
            if kind.is_real() && !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        let lines = diagram.nodes.iter().flat_map(|node| node.body.lines()).map(|line| line.tone);
        let all = lines
            .chain(diagram.nodes.iter().map(|it| it.tone))
            .chain(diagram.edges.iter().map(|it| it.tone));
        for tone in all.flatten() {
            if !tones.contains(&tone) {
                tones.push(tone);
            }
        }
    }
    let families = most_telling(families).into_iter().map(|(index, label)| {
        (Swatch::Fill(Ink::Family(index)), crate::text::shorten(label, LABEL_LIMIT).into_owned())
    });
    let kinds = kinds.into_iter().map(|kind| (Swatch::Edge(kind), kind.name.to_owned()));
    // In a walk over symbols, what is faded may yet be reached, or be alive by other ways.
    let is_walk = |it: &&Picture| matches!(it.nodes.items.first(), Some(Item::Node(_)));
    let tones = TONES.iter().filter(|it| tones.contains(&it.0)).map(|&(tone, word)| {
        let is_unreached = tone == Tone::Ghost && pictures.iter().all(is_walk);
        (Swatch::Mark(tone), if is_unreached { "not reached" } else { word }.into())
    });
    let nodes = || pictures.iter().flat_map(|picture| &picture.diagram.nodes);
    let has_scaffold = nodes().any(|node| node.kind == NodeKind::Scaffold);
    let lanes = if nodes().any(|node| node.mask.is_some()) { &LANES[..] } else { &[] };
    families
        .chain(lanes.iter().map(|&(lane, word)| (Swatch::Lane(lane), word.into())))
        .chain(has_scaffold.then(|| (Swatch::Scaffold, "Flow or guard block".into())))
        .chain(kinds)
        .chain(tones)
        .map(|(swatch, label)| LegendEntry { swatch, label })
        .collect()
}

/// As many families as fit, in order. Those with the most namesakes are the first to be left out.
fn most_telling(families: BTreeSet<(usize, &str)>) -> Vec<(usize, &str)> {
    fn stem(label: &str) -> &str {
        label.rsplit_once(" %").map_or(label, |(stem, _)| stem)
    }
    let mut namesakes: BTreeMap<&str, usize> = BTreeMap::new();
    families.iter().for_each(|(_, label)| *namesakes.entry(stem(label)).or_default() += 1);
    let mut families = Vec::from_iter(families);
    families.sort_by_key(|(_, label)| namesakes[stem(label)]);
    families.truncate(FAMILY_LIMIT);
    families.sort_unstable();
    families
}
