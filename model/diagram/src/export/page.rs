//! What surrounds a graph in an export: the title, captions, tables and the legend.
//! Each part is written at the top of an area, and says how tall it came out.

use cfgscope_annotations::{Table, Tone};
use kurbo::{BezPath, Point, Rect, Size, Vec2};

use super::markup::Markup;
use super::writer::{Writer, escape};
use crate::measure::{CODE_SIZE, COLUMN, ROW};
use crate::paint::{Canvas, Pen};
use crate::prose::without_backticks;
use crate::text::{self, ADVANCE};
use crate::{Diagram, Ink, LegendEntry, Stroke, Swatch};

pub(super) const MARGIN: f64 = 24.0;
pub(super) const GAP: f64 = 14.0;
const FONTS: &str = "Hack, 'DejaVu Sans Mono', Menlo, Consolas, monospace";
const PROSE_COLUMNS: usize = 110;
const LEGEND_SIZE: f64 = 11.0;
const SWATCH: f64 = 30.0;
const CELL_COLUMNS: usize = 48;
const TABLE_ROWS: usize = 60;

/// The top left of a part, and the width that it may fill.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub origin: Point,
    pub width: f64,
}

impl Area {
    /// What moves a graph to the top middle.
    pub(super) fn offset_for(self, bounds: Rect) -> Vec2 {
        (self.origin - bounds.origin() + Vec2::new((self.width - bounds.width()) / 2.0, 0.0))
            .round()
    }

    pub(super) fn below(self, distance: f64) -> Self {
        Self { origin: self.origin + Vec2::new(0.0, distance), ..self }
    }
}

impl Writer {
    /// The whole document, with what has been written as its content.
    pub(super) fn document(self, title: &str, size: Size) -> String {
        self.scaled_document(title, size, 1.0)
    }

    /// The same, with so many pixels to each unit.
    pub(super) fn scaled_document(mut self, title: &str, size: Size, scale: f64) -> String {
        // Rounding down would take text below its least size.
        let [across, down] =
            [size.width, size.height].map(|it| (it.ceil() * scale - 1e-9).ceil().spelled());
        let [width, height] = [size.width, size.height].map(|length| length.ceil().spelled());
        let mut out = Self::new(self.theme);
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}""#);
        writeln!(
            out,
            r#" viewBox="0 0 {width} {height}" font-family="{FONTS}" xml:space="preserve" role="img">"#
        );
        writeln!(out, "<title>{}</title>", escape(title));
        let background = self.theme.background();
        writeln!(
            out,
            r#"<rect class="background" width="{width}" height="{height}" fill="{background}"/>"#
        );
        self.text.insert_str(0, &out.text);
        self.text + "</svg>\n"
    }

    fn prose(&mut self, area: Area, prose: &str, size: f64, ink: Ink) -> f64 {
        let lines =
            text::wrap(prose, ((area.width / (size * ADVANCE)) as usize).min(PROSE_COLUMNS));
        let (pitch, color) = ((size * 1.45).round(), self.theme.ink(ink));
        for (index, line) in lines.iter().enumerate() {
            let start = area.below((index as f64 + 0.5) * pitch).origin;
            self.draw(|canvas| canvas.label(start, size, line.as_str(), color));
        }
        lines.len() as f64 * pitch
    }

    pub(super) fn title(&mut self, area: Area, title: &str) -> f64 {
        self.prose(area, &text::shorten(title, 240), 17.0, Ink::Plain) + 4.0
    }

    pub(super) fn caption(&mut self, area: Area, diagram: &Diagram) -> f64 {
        let gist = diagram.gist();
        let caption =
            self.prose(area, &without_backticks(&diagram.caption), 13.0, Ink::Label) + 2.0;
        caption + self.prose(area.below(caption), &without_backticks(gist), CODE_SIZE, Ink::Muted)
    }

    pub(super) fn tables(&mut self, area: Area, tables: &[Table]) -> f64 {
        let (mut cursor, mut bottom) = (Vec2::ZERO, 0.0_f64);
        for grid in tables.iter().map(Grid::of) {
            let size = grid.size();
            if cursor.x > 0.0 && cursor.x + size.width > area.width {
                cursor = Vec2::new(0.0, bottom);
            }
            writeln!(self, r#"<g class="table">"#);
            self.draw(|canvas| grid.draw(canvas, area.origin + cursor));
            writeln!(self, "</g>");
            bottom = bottom.max(cursor.y + size.height + GAP);
            cursor.x += size.width + GAP;
        }
        bottom
    }

    pub(super) fn legend(&mut self, area: Area, entries: &[LegendEntry]) -> f64 {
        writeln!(self, r#"<g class="legend">"#);
        let mut cursor = Vec2::new(0.0, 18.0);
        self.draw(|canvas| {
            let rule = Stroke::solid(canvas.theme.border().faded(0.7), 1.0);
            canvas.line(area.origin, area.origin + Vec2::new(area.width, 0.0), rule);
            for entry in entries {
                let swatch = if matches!(entry.swatch, Swatch::Edge(_)) { SWATCH } else { 16.0 };
                let width = swatch + 6.0 + text::width(&entry.label, LEGEND_SIZE);
                if cursor.x > 0.0 && cursor.x + width > area.width {
                    cursor = Vec2::new(0.0, cursor.y + 22.0);
                }
                let start = area.origin + cursor;
                draw_swatch(canvas, start, entry.swatch);
                let (label, color) = (text::printable(&entry.label), canvas.theme.ink(Ink::Muted));
                canvas.label(start + Vec2::new(swatch + 6.0, 0.0), LEGEND_SIZE, label, color);
                cursor.x += width + 18.0;
            }
        });
        writeln!(self, "</g>");
        cursor.y + 4.0
    }
}

fn draw_swatch(canvas: &mut Canvas<'_>, start: Point, swatch: Swatch) {
    let square = Rect::from_center_size(start + Vec2::new(8.0, 0.0), (14.0, 14.0));
    match swatch {
        Swatch::Fill(ink) => canvas.fill(square, 4.0, canvas.theme.ink(ink)),
        Swatch::Scaffold => {
            canvas.fill(square, 0.0, canvas.theme.border());
            canvas.outline(square, 0.0, canvas.theme.ink(Ink::Muted), 1.0);
        }
        Swatch::Lane(lane) => canvas.lane(square.inflate(-2.0, 0.0), lane),
        Swatch::Mark(Tone::Ghost) => canvas.outline(square, 4.0, canvas.theme.border(), 1.0),
        Swatch::Mark(tone) => canvas.badge(square.center(), tone),
        Swatch::Edge(kind) => {
            let (pen, end) =
                (Pen::of_kind(kind, canvas.theme), start + Vec2::new(SWATCH - 2.0, 0.0));
            canvas.line(start, end - Vec2::new(4.0, 0.0), pen.stroke);
            canvas.arrowhead(
                &BezPath::from_iter([kurbo::PathEl::MoveTo(start), kurbo::PathEl::LineTo(end)]),
                pen,
            );
        }
    }
}

/// The least width that holds each of these tables.
pub(super) fn tables_width(tables: &[Table]) -> f64 {
    tables.iter().map(|table| Grid::of(table).size().width).fold(0.0, f64::max)
}

/// A table with its cells cut to size.
struct Grid {
    title: String,
    rows: Vec<(Vec<String>, Ink)>,
    /// Each column's left edge in characters, and then the right edge.
    stops: Vec<usize>,
}

impl Grid {
    fn of(table: &Table) -> Self {
        let cut = |cells: &[String]| {
            cells
                .iter()
                .map(|cell| text::shorten(&without_backticks(cell), CELL_COLUMNS).into_owned())
                .collect()
        };
        let ink = |tone| if tone == Tone::Info { Ink::Plain } else { Ink::Tone(tone) };
        let mut rows: Vec<(Vec<String>, Ink)> = Vec::new();
        if !table.columns.is_empty() {
            rows.push((cut(&table.columns), Ink::Muted));
        }
        rows.extend(table.rows.iter().take(TABLE_ROWS).map(|row| (cut(&row.cells), ink(row.tone))));
        if table.rows.len() > TABLE_ROWS {
            rows.push((vec![format!("{} more", table.rows.len() - TABLE_ROWS)], Ink::Muted));
        }
        let mut stops = vec![0];
        for column in 0..rows.iter().map(|(cells, _)| cells.len()).max().unwrap_or(0) {
            let widest = rows
                .iter()
                .filter_map(|(cells, _)| cells.get(column))
                .map(|cell| text::columns(cell))
                .max();
            stops.push(stops[column] + widest.unwrap_or(0) + 2);
        }
        Self { title: text::shorten(&table.title, 2 * CELL_COLUMNS).into_owned(), rows, stops }
    }

    fn size(&self) -> Size {
        let columns = self.stops.last().copied().unwrap_or(0).max(text::columns(&self.title) + 2);
        Size::new(columns as f64 * COLUMN + 6.0, (self.rows.len() + 2) as f64 * ROW)
    }

    fn draw<'a>(&'a self, canvas: &mut Canvas<'a>, origin: Point) {
        let theme = canvas.theme;
        let rim = Stroke::solid(theme.border(), 1.0);
        canvas.rect(Rect::from_origin_size(origin, self.size()), 7.0, theme.surface(), Some(rim));
        canvas.label(
            origin + Vec2::new(10.0, 14.0),
            CODE_SIZE,
            self.title.as_str(),
            theme.ink(Ink::Label),
        );
        for (index, (cells, ink)) in self.rows.iter().enumerate() {
            for (cell, &stop) in cells.iter().zip(&self.stops) {
                let start =
                    origin + Vec2::new(10.0 + stop as f64 * COLUMN, (index + 2) as f64 * ROW + 1.0);
                canvas.label(start, CODE_SIZE, cell.as_str(), theme.ink(*ink));
            }
        }
    }
}
