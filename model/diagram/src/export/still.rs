//! SVGs that do not move: one picture, two side by side, or a filmstrip.

use std::borrow::{Borrow, Cow};

use cfgscope_annotations::{Lane, Mask, Tone};
use kurbo::{Point, Rect, Size, Vec2};

use super::markup::{Markup, put};
use super::page::{self, Area, GAP, MARGIN};
use super::writer::{Writer, escape};
use crate::legend::legend;
use crate::paint::{EdgeLook, Pen};
use crate::{Item, Node, NodeKind, Picture, Stroke};

/// The least width of a page with one picture, and of each of several, so that prose has room.
pub(super) const PAGE_WIDTH: f64 = 620.0;
const PANEL_WIDTH: f64 = 400.0;
/// A filmstrip starts a new row rather than grow wider than this.
const STRIP_WIDTH: f64 = 2400.0;

/// One picture, with its title, caption, tables and legend.
pub fn svg(picture: &Picture) -> String {
    sheet(&[picture], 1)
}

/// Two pictures next to each other, under one legend.
pub fn side_by_side(left: &Picture, right: &Picture) -> String {
    sheet(&[left, right], 2)
}

/// Captioned pictures in rows.
pub fn filmstrip(frames: &[impl Borrow<Picture>]) -> String {
    let frames: Vec<&Picture> = frames.iter().map(Borrow::borrow).collect();
    let widest = frames.iter().map(|frame| content_width(frame)).fold(PANEL_WIDTH, f64::max);
    let most = ((STRIP_WIDTH / widest) as usize).clamp(1, 4);
    let rows = frames.len().div_ceil(most).max(1);
    sheet(&frames, frames.len().div_ceil(rows).max(1))
}

/// Captioned pictures in rows of this many.
pub fn grid(frames: &[impl Borrow<Picture>], columns: usize) -> String {
    sheet(&Vec::from_iter(frames.iter().map(Borrow::borrow)), columns.max(1))
}

pub(super) fn content_width(picture: &Picture) -> f64 {
    picture.bounds().width().max(page::tables_width(&picture.diagram.tables)).ceil()
}

/// The width of a page's content, if it has just this picture.
pub(super) fn natural_width(picture: &Picture) -> f64 {
    content_width(picture).max(PAGE_WIDTH)
}

fn sheet(pictures: &[&Picture], columns: usize) -> String {
    let (least, padding) = if pictures.len() > 1 { (PANEL_WIDTH, GAP) } else { (PAGE_WIDTH, 0.0) };
    let in_column = |column| {
        pictures.iter().skip(column).step_by(columns).map(|picture| content_width(picture))
    };
    let widths: Vec<f64> =
        (0..columns).map(|column| in_column(column).fold(least, f64::max)).collect();
    let (out, size) = page(pictures, &widths, padding);
    out.document(&title(pictures), size)
}

fn title(pictures: &[&Picture]) -> String {
    let mut titles: Vec<&str> =
        pictures.iter().map(|picture| picture.diagram.title.as_str()).collect();
    titles.dedup();
    titles.join(" · ")
}

/// All that is on a page whose columns have these widths, and its size.
pub(super) fn page(pictures: &[&Picture], widths: &[f64], padding: f64) -> (Writer, Size) {
    let width = widths.iter().map(|width| width + 2.0 * padding + GAP).sum::<f64>() - GAP;
    let mut out = Writer::new(pictures.first().map(|picture| picture.theme).unwrap_or_default());
    let mut area = Area { origin: Point::new(MARGIN, MARGIN - 6.0), width };
    area = area.below(out.title(area, &title(pictures)) + padding / 2.0);
    for row in pictures.chunks(widths.len()) {
        area = area.below(out.row(area.origin, row, widths, padding) + padding);
    }
    area = area.below(out.legend(area, &legend(pictures)));
    (out, Size::new(width + 2.0 * MARGIN, area.origin.y + MARGIN - 6.0))
}

impl Writer {
    /// Pictures whose graphs start level with each other, each in a frame if there is padding for one.
    fn row(&mut self, origin: Point, pictures: &[&Picture], widths: &[f64], padding: f64) -> f64 {
        let areas: Vec<Area> = (widths.iter().take(pictures.len()))
            .scan(origin + Vec2::new(padding, padding), |origin, &width| {
                let area = Area { origin: *origin, width };
                origin.x += width + 2.0 * padding + GAP;
                Some(area)
            })
            .collect();
        let panels = || pictures.iter().zip(&areas);
        let top = panels()
            .map(|(picture, &area)| self.caption(area, &picture.diagram))
            .fold(0.0, f64::max)
            + GAP;
        let height = top
            + panels()
                .map(|(picture, area)| self.panel(area.below(top), picture))
                .fold(0.0, f64::max);
        for area in areas.iter().filter(|_| padding > 0.0) {
            let frame = Rect::from_origin_size(area.origin, (area.width, height - GAP))
                .inflate(padding, padding);
            self.draw(|canvas| canvas.outline(frame, 10.0, canvas.theme.border(), 1.0));
        }
        height + padding
    }

    pub(super) fn panel(&mut self, area: Area, picture: &Picture) -> f64 {
        let bounds = picture.bounds();
        self.offset = area.offset_for(bounds);
        writeln!(self, r#"<g class="graph">"#);
        self.graph(picture);
        writeln!(self, "</g>");
        self.offset = Vec2::ZERO;
        let height = bounds.height().ceil() + GAP;
        height + self.tables(area.below(height), &picture.diagram.tables)
    }

    fn graph(&mut self, picture: &Picture) {
        for (index, &rect) in picture.layout.clusters.iter().enumerate() {
            writeln!(self, r#"<g class="cluster">"#);
            self.draw(|canvas| canvas.cluster(&picture.diagram.clusters, index, rect));
            writeln!(self, "</g>");
        }
        let looks: Vec<_> =
            (0..picture.diagram.edges.len()).map(|index| EdgeLook::still(picture, index)).collect();
        for look in looks.iter().filter(|look| look.pen.halo.a > 0) {
            self.path(&look.path, look.pen.halo_stroke());
        }
        (0..looks.len())
            .for_each(|index| self.edge(picture, index, Pen::of(picture, index).stroke));
        for (node, rect) in picture.placed_nodes() {
            self.open_node(picture, node);
            self.draw(|canvas| canvas.still_node(node, rect));
            writeln!(self, "</g>");
        }
        self.draw(|canvas| canvas.edge_trimmings(&looks));
    }

    fn edge(&mut self, picture: &Picture, index: usize, stroke: Stroke) {
        let (edge, route) = (&picture.diagram.edges[index], &picture.layout.edges[index]);
        let [from, to] =
            [edge.from, edge.to].map(|end| escape(&name(&picture.diagram.nodes[end])).into_owned());
        let (kind, back) =
            (escape(edge.kind.name), if route.is_back { r#" data-back="true""# } else { "" });
        let out = &mut self.text;
        if edge.kind.is_real() {
            put!(out, "<path class=\"edge\" data-from=\"", from, "\" data-to=\"", to);
            put!(out, "\" data-kind=\"", kind, "\"", back);
        } else {
            put!(out, "<path class=\"", kind, "\" data-from=\"", from, "\" data-to=\"", to, "\"");
        }
        self.mark(edge.tone);
        self.threads(edge.mask);
        self.finish_path(&route.path, stroke);
    }

    fn open_node(&mut self, picture: &Picture, node: &Node) {
        let class = match node.kind {
            NodeKind::Block | NodeKind::Scaffold => "block",
            NodeKind::Fold => "fold",
            NodeKind::Card => "card",
            NodeKind::Callout => "callout",
            NodeKind::Absent => "absent",
            NodeKind::Gone => "gone",
        };
        let families =
            node.families.iter().filter_map(|&index| picture.diagram.families.get(index));
        let mut funclets: Vec<_> = families.map(|family| escape(&family.name)).collect();
        funclets.dedup();
        let funclets = funclets.join(" ");
        put!(&mut self.text, "<g class=\"", class, "\" data-name=\"", escape(&name(node)));
        put!(&mut self.text, "\" data-funclets=\"", funclets, "\"");
        if node.kind == NodeKind::Scaffold {
            put!(&mut self.text, " data-scaffold=\"true\"");
        }
        if node.kind == NodeKind::Fold {
            let names = node.body.folded().iter().map(|name| escape(name).replace(' ', "\\20"));
            write!(self, r#" data-blocks="{}""#, Vec::from_iter(names).join(" "));
        }
        self.mark(node.tone);
        self.threads(node.mask);
        writeln!(self, ">");
    }

    fn threads(&mut self, mask: Option<Mask>) {
        let Some(mask) = mask else { return };
        for lane in Lane::ON.into_iter().filter(|&lane| mask.has(lane)) {
            let threads = Vec::from_iter(mask.threads(lane).map(|it| it.to_string())).join(" ");
            write!(self, r#" data-{}="{threads}""#, format!("{lane:?}").to_lowercase());
        }
    }

    fn mark(&mut self, tone: Option<Tone>) {
        if let Some(tone) = tone {
            write!(self, r#" data-mark="{}""#, format!("{tone:?}").to_lowercase());
        }
    }
}

/// What edges call a node. The titles of an outline repeat, so a block's name is added to each.
fn name(node: &Node) -> Cow<'_, str> {
    match (node.item, node.body.folded().first()) {
        (Item::Part { .. }, Some(first)) => format!("{} at {first}", node.title).into(),
        (_, Some(former)) if node.kind == NodeKind::Gone => former.as_str().into(),
        _ => node.title.as_str().into(),
    }
}
