//! The key to a picture: only what the picture uses.

use std::collections::BTreeSet;

use cfgscope_annotations::Tone;

use crate::{EdgeKind, Ink, Item, Picture};

#[derive(Clone, Debug, PartialEq)]
pub struct LegendEntry {
    pub swatch: Swatch,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Swatch {
    /// A family's colour.
    Fill(Ink),
    Edge(&'static EdgeKind),
    Mark(Tone),
}

/// Beyond this many, families are named by their chips alone.
const FAMILY_LIMIT: usize = 30;

const TONES: [(Tone, &str); 8] = [
    (Tone::Focus, "in focus"),
    (Tone::Evidence, "evidence"),
    (Tone::Added, "added"),
    (Tone::Changed, "changed"),
    (Tone::Removed, "removed"),
    (Tone::Ghost, "dead"),
    (Tone::Warning, "warning"),
    (Tone::Error, "error"),
];

impl Picture {
    /// Colours, then kinds of edge, then marks.
    pub fn legend(&self) -> Vec<LegendEntry> {
        legend(&[self])
    }
}

/// One key for several pictures.
pub(crate) fn legend(pictures: &[&Picture]) -> Vec<LegendEntry> {
    let mut families = BTreeSet::new();
    let mut kinds: Vec<&'static EdgeKind> = Vec::new();
    let mut tones = Vec::new();
    for picture in pictures {
        let diagram = &picture.diagram;
        let used: BTreeSet<usize> =
            diagram.nodes.iter().flat_map(|node| node.families.iter().copied()).collect();
        families.extend(used.into_iter().filter_map(|index| {
            let family = diagram.families.get(index)?;
            Some((index, family.name.as_str(), family.description.as_str()))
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
    let families = families.into_iter().take(FAMILY_LIMIT).map(|(index, name, description)| {
        let name = crate::text::shorten(name, 40);
        let label = if description.is_empty() {
            name.into_owned()
        } else {
            format!("{name} ({description})")
        };
        (Swatch::Fill(Ink::Family(index)), label)
    });
    let kinds = kinds.into_iter().map(|kind| (Swatch::Edge(kind), kind.name.to_owned()));
    // In a walk over symbols, what is faded may yet be reached, or be alive by other ways.
    let is_walk = |it: &&Picture| matches!(it.nodes.items.first(), Some(Item::Node(_)));
    let tones = TONES.iter().filter(|it| tones.contains(&it.0)).map(|&(tone, word)| {
        let is_unreached = tone == Tone::Ghost && pictures.iter().all(is_walk);
        (Swatch::Mark(tone), if is_unreached { "not reached" } else { word }.into())
    });
    families
        .chain(kinds)
        .chain(tones)
        .map(|(swatch, label)| LegendEntry { swatch, label })
        .collect()
}
