//! The sizes of things, and where the parts of a node go.

use std::borrow::Cow;

use cfgscope_annotations::{Mask, Tone};
use kurbo::{Point, Rect, Size, Vec2};
use smol_str::SmolStr;

use crate::text::{self, ADVANCE};
use crate::{Chip, Diagram, Edge, Flow, Ink, Item, Line, Node, tone_sign};

pub(crate) const CODE_SIZE: f64 = 12.0;
pub(crate) const TITLE_SIZE: f64 = 13.0;
pub(crate) const CHIP_SIZE: f64 = 10.0;
pub(crate) const COLUMN: f64 = CODE_SIZE * ADVANCE;
pub(crate) const ROW: f64 = 17.0;
pub(crate) const RADIUS: f64 = 7.0;
pub(crate) const HEADER: f64 = 26.0;
pub const CHIP_HEIGHT: f64 = 15.0;
pub const CHIP_GAP: f64 = 4.0;
/// Left of the text, where a line's sign goes.
pub(crate) const GUTTER: f64 = 14.0;
/// The most columns of code in a row.
pub const LINE_LIMIT: usize = 64;

/// The least scale at which the smallest text, a chip's, has 9 pixels.
pub const READABLE_SCALE: f64 = 9.0 / CHIP_SIZE;
/// How much larger a picture is than its layout.
pub const PICTURE_MARGINS: Size = Size::new(20.0, 20.0);

/// Up to this many threads, a mask's cells have their numbers, which are single digits.
pub(crate) const NUMBERED_LANES: usize = 10;

const MARGIN: f64 = 8.0;
const BODY_PADDING: f64 = 5.0;
const CHIP_PADDING: f64 = 6.0;
const INDENT: f64 = 2.0 * COLUMN;
const INLINE_LIMIT: f64 = 56.0 * COLUMN;
const MIN_WIDTH: f64 = 84.0;
/// A header grows this wide before its chips wrap.
const HEADER_LIMIT: f64 = 380.0;
const TITLE_LIMIT: usize = 56;

/// A node's lines, each with its place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    lines: Vec<Line>,
    /// Each line's top left, from the body's.
    offsets: Vec<Vec2>,
    size: Size,
    /// What the node stands for without showing it.
    hidden: Vec<Item>,
    /// The names of the blocks of a fold, or the name that a block had if its title is another.
    folded: Vec<SmolStr>,
    /// Where a line that stands beside the title ends. Zero if there is none.
    aside_end: f64,
    /// The strongest tone, of those with a sign, that a line has.
    pub tone: Option<Tone>,
}

impl Body {
    pub fn new(lines: Vec<Line>) -> Self {
        let mut offsets = Vec::with_capacity(lines.len());
        let mut size = Size::new(0.0, BODY_PADDING);
        for run in lines.chunk_by(|_, next| next.flow == Flow::Inline) {
            let fits = fit_one_row(run);
            let mut cursor = 0.0;
            for (index, line) in run.iter().enumerate() {
                if index == 0 || !fits {
                    cursor = GUTTER + if line.flow == Flow::Start { 0.0 } else { INDENT };
                    size.height += ROW;
                }
                offsets.push(Vec2::new(cursor, size.height - ROW));
                cursor += text_width(line) + chips_width(&line.chips).max(line.chip_room) + COLUMN;
                size.width = size.width.max(cursor + 4.0);
            }
        }
        size.height = if lines.is_empty() { 0.0 } else { size.height + BODY_PADDING };
        let tone = lines
            .iter()
            .filter_map(|line| line.tone)
            .filter(|&tone| tone_sign(tone).is_some())
            .max();
        Self { lines, offsets, size, tone, ..Self::default() }
    }

    /// With a line in the header, to the right of this title.
    pub fn beside(mut self, title: &str, line: Line) -> Self {
        let left = title_end(&text::shorten(title, TITLE_LIMIT));
        self.aside_end = left + text_width(&line) + CHIP_GAP;
        self.offsets.insert(0, Vec2::new(left, -(HEADER + ROW) / 2.0));
        self.lines.insert(0, line);
        self
    }

    pub fn folding(self, folded: Vec<SmolStr>) -> Self {
        Self { folded, ..self }
    }

    pub fn folded(&self) -> &[SmolStr] {
        &self.folded
    }

    pub fn hiding(self, hidden: Vec<Item>) -> Self {
        Self { hidden, ..self }
    }

    pub(crate) fn hides(&self, item: Item) -> bool {
        self.hidden.contains(&item)
    }

    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    pub(crate) fn placed(&self) -> impl DoubleEndedIterator<Item = (&Line, Vec2)> {
        self.lines.iter().zip(self.offsets.iter().copied())
    }
}

/// Whether something of this size can be read once it is shrunk to fit a room.
pub fn is_readable(size: Size, room: Size) -> bool {
    size.width * READABLE_SCALE <= room.width && size.height * READABLE_SCALE <= room.height
}

fn title_end(heading: &str) -> f64 {
    GUTTER + text::width(heading, TITLE_SIZE) + MARGIN
}

pub fn fit_one_row(lines: &[Line]) -> bool {
    lines.iter().map(|line| text_width(line) + COLUMN).sum::<f64>() <= INLINE_LIMIT
}

/// Whether a line at this offset is the first thing on its row.
pub(crate) fn starts_row(offset: Vec2) -> bool {
    offset.x <= GUTTER + INDENT
}

pub(crate) fn text_width(line: &Line) -> f64 {
    line.text.columns() as f64 * COLUMN
}

pub fn chip_width(chip: &Chip) -> f64 {
    let padding =
        if matches!(chip.ink, Ink::Tone(_) | Ink::Family(_)) { CHIP_PADDING } else { 1.0 };
    text::width(&chip.text, CHIP_SIZE) + 2.0 * padding
}

/// The room that chips take in a row, with a gap before each.
pub fn chips_width(chips: &[Chip]) -> f64 {
    chips.iter().map(|chip| chip_width(chip) + CHIP_GAP + 2.0).sum()
}

/// The room that chips take when stacked beside an edge.
pub fn stack_size(chips: &[Chip]) -> Size {
    Size::new(chips.iter().map(chip_width).fold(0.0, f64::max), chips.len() as f64 * CHIP_HEIGHT)
}

/// A mask's columns and rows.
pub(crate) fn mask_grid(mask: Mask) -> (usize, usize) {
    let rows = if mask.width() > 16 { 2 } else { 1 };
    (mask.width().div_ceil(rows), rows)
}

/// In a node's header.
pub(crate) fn mask_size(mask: Mask) -> Size {
    let (columns, _) = mask_grid(mask);
    let pitch = match columns {
        _ if mask.width() <= NUMBERED_LANES => 11.5,
        ..=16 => 7.0,
        _ => 5.0,
    };
    Size::new(columns as f64 * pitch, CHIP_HEIGHT)
}

/// Edges are many and close together, so theirs are smaller.
fn edge_mask_size(mask: Mask) -> Size {
    let (columns, rows) = mask_grid(mask);
    let pitch = if columns <= NUMBERED_LANES { 6.0 } else { 4.0 };
    Size::new(columns as f64 * pitch, if rows == 1 { 8.0 } else { 11.0 })
}

impl Edge {
    pub(crate) fn label_size(&self) -> Size {
        let chips = stack_size(&self.chips).max(self.room);
        let Some(mask) = self.mask.map(edge_mask_size) else { return chips };
        Size::new(chips.width.max(mask.width + 2.0), chips.height + mask.height + 2.0)
    }
}

/// Where an edge's mask goes in its label, below these chips.
pub(crate) fn edge_mask_rect(label: Rect, chips: &[Chip], mask: Mask) -> Rect {
    let corner = label.origin() + Vec2::new(1.0, stack_size(chips).height + 1.0);
    Rect::from_origin_size(corner, edge_mask_size(mask))
}

impl Diagram {
    /// The least scale at which its text has 9 pixels. After a chip's, a box's title is the smallest.
    pub fn readable_scale(&self) -> f64 {
        let lines = self.nodes.iter().flat_map(|node| node.body.lines());
        let mut chips = (self.nodes.iter().map(|node| node.chips.len()))
            .chain(self.edges.iter().map(|edge| edge.chips.len()))
            .chain(lines.map(|line| line.chips.len()));
        let is_bare = |node: &Node| node.mask.is_some() && node.body.lines().is_empty();
        if chips.any(|count| count > 0) {
            READABLE_SCALE
        } else if self.clusters.is_empty() && self.nodes.iter().all(is_bare) {
            // A cell's place says which thread it is, where its number is too small to draw.
            9.0 / TITLE_SIZE
        } else {
            9.0 / (CHIP_SIZE + 1.0)
        }
    }
}

impl Node {
    pub fn heading(&self) -> Cow<'_, str> {
        text::shorten(&self.title, TITLE_LIMIT)
    }

    fn heading_end(&self) -> f64 {
        title_end(&self.heading()).max(self.body.aside_end)
    }

    fn mask_width(&self) -> Option<f64> {
        self.mask.map(|mask| mask_size(mask).width)
    }

    pub fn size(&self) -> Size {
        let start = self.heading_end();
        let widths = || self.chips.iter().map(chip_width).chain(self.mask_width());
        let reserved = || self.hints.chips.iter().copied().chain(self.mask_width());
        let in_one_row = |widths: &mut dyn Iterator<Item = f64>| {
            widths.map(|width| width + CHIP_GAP).sum::<f64>()
        };
        let chips = in_one_row(&mut widths()).max(in_one_row(&mut reserved()));
        let widest = widths().chain(reserved()).fold(0.0, f64::max) + 2.0 * MARGIN;
        let limit = if self.body.aside_end > 0.0 { f64::MAX } else { HEADER_LIMIT };
        let header = (start + chips + MARGIN).min(limit).max(start).max(widest);
        let width = header.max(self.body.size.width).max(MIN_WIDTH).ceil();
        let rows = row_count(widths(), start, width).max(row_count(reserved(), start, width));
        Size::new(
            width,
            HEADER + (rows - 1) as f64 * (CHIP_HEIGHT + CHIP_GAP) + self.body.size.height,
        )
    }

    /// The height of the header in a node of this size, which the body fills the rest of.
    pub(crate) fn header_height(&self, size: Size) -> f64 {
        size.height - self.body.size.height
    }

    /// Where each chip goes, and then the mask: in rows that end at the header's right edge.
    pub(crate) fn chip_rects(&self, rect: Rect) -> Vec<Rect> {
        let widths = self.chips.iter().map(chip_width).chain(self.mask_width());
        let mut rects: Vec<Rect> = flow(widths, self.heading_end(), rect.width())
            .map(|(row, x, width)| {
                let y = (HEADER - CHIP_HEIGHT) / 2.0 + row as f64 * (CHIP_HEIGHT + CHIP_GAP);
                Rect::from_origin_size(Point::new(rect.x0 + x, rect.y0 + y), (width, CHIP_HEIGHT))
            })
            .collect();
        for row in rects.chunk_by_mut(|a, b| a.y0 == b.y0) {
            let slack = Vec2::new(rect.x1 - MARGIN + 1.0 - row[row.len() - 1].x1, 0.0);
            row.iter_mut().for_each(|chip| *chip = *chip + slack);
        }
        rects
    }
}

/// Each chip's row, left edge and width.
fn flow(
    widths: impl Iterator<Item = f64>,
    start: f64,
    limit: f64,
) -> impl Iterator<Item = (usize, f64, f64)> {
    widths.scan((0, start), move |(row, cursor), width| {
        if *cursor + width + MARGIN > limit + 1.0 {
            (*row, *cursor) = (*row + 1, MARGIN);
        }
        *cursor += width + CHIP_GAP;
        Some((*row, *cursor - width - CHIP_GAP, width))
    })
}

fn row_count(widths: impl Iterator<Item = f64>, start: f64, limit: f64) -> usize {
    flow(widths, start, limit).last().map_or(1, |(row, ..)| row + 1)
}
