//! Keeps what a lesson's page is about legible: the rest of the picture gives way, first by
//! showing less, and then by lying outside the canvas.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::measure::READABLE_SCALE;
use cfgscope_diagram::{Item, Line, Picture};
use cfgscope_ir::{BlockId, Function};
use cfgscope_scene::{Detail, Level, Options, Room, Scene};
use kurbo::{Point, Rect, Size};

/// A function with more blocks than this is drawn as an outline.
const BLOCK_LIMIT: usize = 48;
/// Of a block that is taller than this, a line needs only its own row in sight.
const TALL_BLOCK: f64 = 260.0;
/// How many blocks are tried for whether their code fits too.
const OPENING_LIMIT: usize = 12;
/// What is not essential is shown only as long as the picture stays this much larger than it has to be.
pub(super) const COMFORT: f64 = 1.125;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Essentials {
    /// What has to be read, the main thing first.
    pub subjects: Vec<Item>,
    /// The possible answers, those nearest to a right one first. Of a block among them, the name is enough.
    pub choices: Vec<Item>,
    /// The right ones, which the picture must not give away.
    pub answers: Vec<Item>,
    /// The least zoom at which code is legible.
    pub zoom: f64,
    /// The zoom for which the code of other blocks is given up.
    pub wanted_zoom: f64,
}

impl Essentials {
    pub(crate) fn items(&self) -> impl Iterator<Item = Item> {
        self.choices.iter().chain(&self.subjects).copied()
    }

    /// The blocks that hold them, the main one first.
    pub(super) fn blocks(&self, function: &Function) -> Vec<BlockId> {
        let all = Vec::from_iter(self.items().flat_map(|item| blocks_of(function, item)));
        let mut seen = BTreeSet::new();
        all.into_iter().filter(|&block| seen.insert(block)).collect()
    }

    /// The most detail at which all of these pictures show the essentials legibly. The last one's
    /// step is the one that they are from.
    pub(super) fn detail(
        &self,
        scene: &Scene,
        pictures: &[(usize, Options)],
        room: Room,
    ) -> Detail {
        let Some((step, _)) = pictures.last() else { return Detail::default() };
        let function = &scene.trace().step(*step).function;
        let search = Search { essentials: self, scene, pictures, function, room };
        let found = [Level::Code, Level::Compact, Level::Summary].into_iter().find_map(|named| {
            if search.is_large() { search.outline(named) } else { search.every_block(named) }
        });
        found.unwrap_or_else(|| match search.is_large() {
            true => search.wrapped(search.at(Level::Outline, Level::Summary)),
            false => search.at(Level::Summary, Level::Summary),
        })
    }

    /// How each block that holds an essential is drawn, given the level of those that the page names.
    fn levels(&self, function: &Function, named: Level) -> BTreeMap<BlockId, Level> {
        let choices = self.choices.iter().map(|&item| (item, Level::Summary));
        let mut levels = BTreeMap::new();
        for (item, level) in choices.chain(self.subjects.iter().map(|&item| (item, named))) {
            let level = match item.subject() {
                Some(Subject::Value(_)) => Level::Code,
                Some(Subject::PhiEntry { .. }) => named.max(Level::Compact),
                _ => level,
            };
            for block in blocks_of(function, item) {
                let known = levels.entry(block).or_insert(level);
                *known = level.max(*known);
            }
        }
        levels
    }

    /// The lines that a long block or a long PHI leaves out.
    pub(super) fn elided(&self, picture: &Picture) -> Vec<Subject> {
        let is_line = |it: &Subject| matches!(it, Subject::Value(_) | Subject::PhiEntry { .. });
        let missing = self.items().filter(|&item| !is_drawn(picture, item));
        missing.filter_map(Item::subject).filter(is_line).collect()
    }

    fn extents(&self, picture: &Picture) -> impl Iterator<Item = Rect> {
        self.items().filter_map(|item| extent(picture, item))
    }

    /// What the camera takes in: all of the picture if that is legible, or else as many of the
    /// essentials as there is room for, with what lies around them.
    pub(super) fn sight(&self, picture: &Picture, room: Room) -> Rect {
        let (bounds, fits) = (picture.bounds(), |rect: &Rect| zoom_for(*rect, room) >= self.zoom);
        if fits(&bounds) {
            return bounds;
        }
        let grow = |all: Rect, next| Some(all.union(next)).filter(fits).unwrap_or(all);
        let start = || picture.rect_of(*picture.nodes.items.first()?);
        let wanted = self.extents(picture).reduce(grow).or_else(start).unwrap_or(bounds);
        let zoom = zoom_for(wanted, room).clamp(self.zoom, self.zoom * COMFORT);
        let size = (room.size() / zoom).min(bounds.size());
        // Of something too large, the start is shown.
        let from = |length: f64, [low, high]: [f64; 2], [first, last]: [f64; 2]| {
            ((low + high - length) / 2.0).min(low).min(last - length).max(first)
        };
        let x = from(size.width, [wanted.x0, wanted.x1], [bounds.x0, bounds.x1]);
        let y = from(size.height, [wanted.y0, wanted.y1], [bounds.y0, bounds.y1]);
        Rect::from_origin_size(Point::new(x, y), size)
    }
}

struct Search<'a> {
    essentials: &'a Essentials,
    scene: &'a Scene,
    pictures: &'a [(usize, Options)],
    function: &'a Function,
    room: Room,
}

impl Search<'_> {
    fn is_large(&self) -> bool {
        self.function.block_count() > BLOCK_LIMIT
    }

    /// `named` is the level of the blocks that the page names, and `rest` that of the others.
    fn at(&self, rest: Level, named: Level) -> Detail {
        let mut shown = self.essentials.levels(self.function, named);
        shown.retain(|_, level| *level > rest);
        Detail { shown, ..Detail::at(rest) }
    }

    fn wrapped(&self, detail: Detail) -> Detail {
        // A layout that wraps to a room takes it that it is shown at a readable scale.
        let room = self.room.size() * (READABLE_SCALE / self.essentials.zoom);
        Detail { room: Some(room.into()), ..detail }
    }

    fn pictures(&self, detail: &Detail) -> impl Iterator<Item = Arc<Picture>> {
        self.pictures.iter().map(|(step, options)| {
            self.scene.picture(*step, &Options { detail: detail.clone(), ..options.clone() })
        })
    }

    fn fits_whole(&self, detail: &Detail, zoom: f64) -> bool {
        self.pictures(detail).all(|picture| zoom_for(picture.bounds(), self.room) >= zoom)
    }

    fn fits_essentials(&self, detail: &Detail) -> bool {
        self.pictures(detail).all(|picture| {
            let all = self.essentials.extents(&picture).reduce(|all, next| all.union(next));
            all.is_some_and(|all| zoom_for(all, self.room) >= self.essentials.zoom)
        })
    }

    fn every_block(&self, named: Level) -> Option<Detail> {
        let Essentials { zoom, wanted_zoom, .. } = *self.essentials;
        let levels = [Level::Code, Level::Compact, Level::Summary].into_iter();
        let plain =
            || levels.clone().filter(|&rest| rest <= named).map(|rest| self.at(rest, named));
        let whole = |zoom| plain().find(|detail| self.fits_whole(detail, zoom));
        if let Some(detail) = whole(wanted_zoom).or_else(|| whole(zoom)) {
            return Some(self.with_more_code(detail));
        }
        let wrapped = || {
            Some(self.wrapped(self.at(Level::Summary, named)))
                .filter(|it| self.fits_whole(it, zoom))
        };
        let partial = || plain().find(|detail| self.fits_essentials(detail));
        // Wrapping tangles a wide graph or one with boxes, but suits a plain one in half a canvas.
        let has_boxes =
            self.pictures(&Detail::default()).any(|it| !it.diagram().clusters.is_empty());
        let size = self.room.size();
        if size.width < size.height && !has_boxes {
            wrapped().or_else(partial)
        } else {
            partial().or_else(|| (named == Level::Summary).then(wrapped).flatten())
        }
    }

    /// Room that is left goes to the code of the blocks nearest to the subjects.
    fn with_more_code(&self, mut detail: Detail) -> Detail {
        let Some(picture) = self.pictures(&detail).last() else { return detail };
        let subjects = self.essentials.subjects.iter().filter_map(|&item| picture.rect_of(item));
        let subjects = Vec::from_iter(subjects.map(|rect| rect.center()));
        let distance = |block: &BlockId| {
            let center = picture.rect_of(Item::Subject((*block).into()))?.center();
            subjects.iter().map(|subject| subject.distance(center) as u64).min()
        };
        let blocks = self.function.block_ids().filter(|&it| detail.level_of(it) < Level::Code);
        let mut blocks = Vec::from_iter(blocks);
        blocks.sort_by_cached_key(distance);
        for block in blocks.into_iter().take(OPENING_LIMIT) {
            let mut opened = detail.clone();
            opened.shown.insert(block, Level::Code);
            if self.fits_whole(&opened, self.essentials.zoom * COMFORT) {
                detail = opened;
            }
        }
        detail
    }

    fn outline(&self, named: Level) -> Option<Detail> {
        let closed = self.wrapped(self.at(Level::Outline, named));
        let blocks = self.essentials.blocks(self.function);
        let mut open = self.scene.fit_outline(self.pictures, closed.room?, &blocks);
        for (&block, &own) in &closed.shown {
            let level = open.shown.entry(block).or_insert(own);
            *level = own.max(*level);
        }
        let both = [open, closed];
        let whole = both.iter().find(|detail| self.fits_whole(detail, self.essentials.zoom));
        whole.or_else(|| both.iter().find(|detail| self.fits_essentials(detail))).cloned()
    }
}

fn zoom_for(rect: Rect, room: Room) -> f64 {
    let (room, size) = (room.size(), rect.size().max(Size::new(1.0, 1.0)));
    (room.width / size.width).min(room.height / size.height)
}

/// An edge has two.
fn blocks_of(function: &Function, item: Item) -> impl Iterator<Item = BlockId> + use<> {
    let block = item.subject().and_then(|subject| subject.block(function));
    let target = match item.subject() {
        Some(Subject::Edge(edge)) if block.is_some() => function.target(edge),
        _ => None,
    };
    block.into_iter().chain(target)
}

/// Whether the item has a node, an edge or a line of its own.
pub(crate) fn is_drawn(picture: &Picture, item: Item) -> bool {
    let shows = |line: &Line| line.item == Some(item);
    let nodes = || picture.diagram().nodes.iter();
    picture.nodes.position(item).or(picture.edges.position(item)).is_some()
        || nodes().any(|node| node.body.lines().iter().any(shows))
}

/// What must be in sight to make the item out: an edge with its ends, a line with its block.
pub(crate) fn extent(picture: &Picture, item: Item) -> Option<Rect> {
    let rect = picture.rect_of(item)?;
    if let Some(ends) = picture.ends_of(item) {
        let ends = ends.into_iter().filter_map(|end| picture.rect_of(end));
        return Some(ends.fold(rect, |all, end| all.union(end)));
    }
    let (_, node) = picture.node_near(rect.center())?;
    Some(if node.height() < TALL_BLOCK { node } else { Rect { x0: node.x0, x1: node.x1, ..rect } })
}
