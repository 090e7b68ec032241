//! Two runs that play side by side, as one run of pictures.

use std::hash::BuildHasher;
use std::sync::Arc;

use cfgscope_layout::{Layout, Route};
use kurbo::{Affine, Rect, Vec2};
use rustc_hash::FxBuildHasher;

use crate::{Cluster, Diagram, Edge, Ink, Item, Node, Picture, text};

const GAP: f64 = 16.0;
const PADDING: f64 = 8.0;
/// The height of a box's title.
const HEADING: f64 = 20.0;

/// One picture for each pair, with each side in a titled box that keeps its place and size
/// throughout. Its caption and tables are those of the right side.
pub fn twins(pairs: &[[Arc<Picture>; 2]], titles: [&str; 2]) -> Vec<Arc<Picture>> {
    let stages = [0, 1].map(|side| {
        let bounds = pairs.iter().map(|pair| pair[side].bounds());
        bounds.reduce(|all, it| all.union(it)).unwrap_or_default()
    });
    let height = stages[0].height().max(stages[1].height()) + HEADING + PADDING;
    let mut left = 0.0;
    let sides = [0, 1].map(|side| {
        let (title, stage) = (titles[side], stages[side]);
        let width = stage.width().max(text::width(title, 12.0)) + 2.0 * PADDING;
        let frame = Rect::new(left, 0.0, left + width, height);
        left = frame.x1 + GAP;
        Side {
            title,
            frame,
            shift: Vec2::new(frame.center().x - stage.center().x, HEADING - stage.y0),
        }
    });
    pairs.iter().map(|pair| Arc::new(joined(pair, &sides))).collect()
}

struct Side<'a> {
    title: &'a str,
    frame: Rect,
    shift: Vec2,
}

fn joined(pair: &[Arc<Picture>; 2], sides: &[Side<'_>; 2]) -> Picture {
    let (right, label) = (&pair[1].diagram, format!("{} · ", sides[1].title));
    let told = |side: usize| format!("{}: {}", sides[side].title, pair[side].diagram.narration);
    let mut diagram = Diagram {
        title: right.title.clone(),
        caption: right.caption.trim_start_matches(&label).to_owned(),
        narration: [told(0), told(1)].join("\n"),
        gist: Some(right.gist().to_owned()),
        position: right.position,
        subjects: right.subjects.iter().map(|&item| twin(item)).collect(),
        families: right.families.clone(),
        tables: right.tables.clone(),
        ..Diagram::default()
    };
    // The two boxes come first, so that they are the same in every frame.
    let boxed = |it: &Side<'_>| Cluster { title: it.title.into(), parent: None, ink: Ink::Muted };
    diagram.clusters.extend(sides.iter().map(boxed));
    let mut layout = Layout {
        clusters: sides.iter().map(|side| side.frame).collect(),
        bounds: sides[0].frame.union(sides[1].frame),
        style: pair[1].style(),
        ..Layout::default()
    };
    for (side, picture) in pair.iter().enumerate() {
        append(&mut diagram, &picture.diagram, side);
        let (own, shift) = (&picture.layout, sides[side].shift);
        layout.nodes.extend(own.nodes.iter().map(|&rect| rect + shift));
        layout.clusters.extend(own.clusters.iter().map(|&rect| rect + shift));
        layout.edges.extend(own.edges[..picture.diagram.edges.len()].iter().map(|route| Route {
            path: Affine::translate(shift) * &route.path,
            label: route.label + shift,
            lane: None,
            is_back: route.is_back,
        }));
    }
    Picture::arranged(diagram, pair[1].theme, |_| Arc::new(layout))
}

fn append(all: &mut Diagram, own: &Diagram, side: usize) {
    let (nodes, clusters) = (all.nodes.len(), all.clusters.len());
    let renamed = |item: Item| if side == 0 { item } else { twin(item) };
    let inside = |cluster: Option<usize>| Some(cluster.map_or(side, |it| it + clusters));
    all.clusters
        .extend(own.clusters.iter().map(|it| Cluster { parent: inside(it.parent), ..it.clone() }));
    all.nodes.extend(own.nodes.iter().map(|it| Node {
        item: renamed(it.item),
        cluster: inside(it.cluster),
        ..it.clone()
    }));
    all.edges.extend(own.edges.iter().map(|it| Edge {
        item: renamed(it.item),
        from: it.from + nodes,
        to: it.to + nodes,
        ..it.clone()
    }));
}

/// Both sides may have the same items, so the right one's get others.
fn twin(item: Item) -> Item {
    Item::Twin(FxBuildHasher.hash_one(item))
}
