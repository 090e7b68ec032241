//! Draws a display list with egui.

use cfgscope_diagram::{ADVANCE, Color, Shape, TextRun, polylines};
use eframe::egui::epaint::{Mesh, RectShape};
use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{
    self, Color32, CornerRadius, FontId, Painter, Pos2, Stroke, StrokeKind, pos2, vec2,
};
use kurbo::{Point, Rect};

use crate::state::Pose;

pub(super) fn color(color: Color) -> Color32 {
    Color32::from_rgba_unmultiplied(color.r, color.g, color.b, color.a)
}

/// Maps between a picture and the screen.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    pub middle: Pos2,
    pub pose: Pose,
}

impl Projection {
    pub(super) fn screen(self, point: Point) -> Pos2 {
        let offset = (point - self.pose.center) * self.pose.zoom;
        self.middle + vec2(offset.x as f32, offset.y as f32)
    }

    pub(super) fn screen_rect(self, rect: Rect) -> egui::Rect {
        egui::Rect::from_min_max(
            self.screen(rect.origin()),
            self.screen(Point::new(rect.x1, rect.y1)),
        )
    }

    pub(super) fn picture(self, position: Pos2) -> Point {
        let offset = position - self.middle;
        self.pose.center + kurbo::Vec2::new(offset.x.into(), offset.y.into()) / self.pose.zoom
    }

    fn length(self, units: f64) -> f32 {
        (units * self.pose.zoom) as f32
    }

    fn stroke(self, stroke: cfgscope_diagram::Stroke) -> Stroke {
        Stroke::new(self.length(stroke.width), color(stroke.color))
    }

    pub(super) fn paint(self, painter: &Painter, shapes: &[Shape<'_>]) {
        let mut out = Vec::with_capacity(shapes.len());
        for shape in shapes {
            match shape {
                Shape::Rect { rect, corners, fill, stroke } => {
                    let [top, bottom] = [corners.top, corners.bottom]
                        .map(|radius| self.length(radius).round() as u8);
                    let corners = CornerRadius { nw: top, ne: top, sw: bottom, se: bottom };
                    let stroke = stroke.map_or(Stroke::NONE, |stroke| self.stroke(stroke));
                    let rect = RectShape::new(
                        self.screen_rect(*rect),
                        corners,
                        color(*fill),
                        stroke,
                        StrokeKind::Middle,
                    );
                    out.push(rect.into());
                }
                Shape::Path { path, stroke } => {
                    for line in polylines(path, self.pose.zoom) {
                        let points: Vec<Pos2> =
                            line.into_iter().map(|point| self.screen(point)).collect();
                        match stroke.dash.map(|dash| dash.map(|length| self.length(length))) {
                            Some([dash, gap]) if dash + gap > 2.5 => {
                                dashed(
                                    &points,
                                    [dash, gap],
                                    self.stroke(*stroke),
                                    painter.clip_rect(),
                                    &mut out,
                                );
                            }
                            _ => out.push(egui::Shape::line(points, self.stroke(*stroke))),
                        }
                    }
                }
                Shape::Polygon { points, fill } => {
                    let points = points.iter().map(|point| self.screen(*point)).collect();
                    out.push(egui::Shape::convex_polygon(points, color(*fill), Stroke::NONE));
                }
                Shape::Text(run) => out.push(self.text(painter, run)),
                Shape::Tiles(tiles) => out.push(self.tiles(tiles)),
            }
        }
        painter.extend(out);
    }

    pub(super) fn tiles(self, tiles: &[(Rect, Color)]) -> egui::Shape {
        let mut mesh = Mesh::default();
        mesh.reserve_vertices(4 * tiles.len());
        mesh.reserve_triangles(2 * tiles.len());
        for (rect, fill) in tiles {
            mesh.add_colored_rect(self.screen_rect(*rect), color(*fill));
        }
        mesh.into()
    }

    /// Text is laid out at a few fixed sizes, so that zooming reuses glyphs and they stay sharp.
    /// Letter spacing makes up the difference to the exact width.
    fn text(self, painter: &Painter, run: &TextRun<'_>) -> egui::Shape {
        let exact = self.length(run.size);
        let grid = painter.pixels_per_point() * if exact < 16.0 { 2.0 } else { 1.0 };
        let size = ((exact * grid).round() / grid).max(1.0);
        let extra_letter_spacing = ((exact - size) * ADVANCE as f32 * 32.0).round() / 32.0;
        let mut job = LayoutJob::default();
        for (text, ink) in run.pieces() {
            let format = TextFormat {
                extra_letter_spacing,
                ..TextFormat::simple(FontId::monospace(size), color(ink))
            };
            job.append(text, if job.is_empty() { 0.0 } else { extra_letter_spacing }, format);
        }
        let galley = painter.layout_job(job);
        let left = self.screen(run.left_center);
        egui::Shape::galley(
            pos2(left.x, left.y - galley.size().y / 2.0),
            galley,
            Color32::PLACEHOLDER,
        )
    }
}

/// Dashes only the stretches that can be seen: an edge may be a thousand screens long.
fn dashed(
    points: &[Pos2],
    [dash, gap]: [f32; 2],
    stroke: Stroke,
    clip: egui::Rect,
    out: &mut Vec<egui::Shape>,
) {
    let (period, reach) = (dash + gap, clip.size().length() / 2.0 + stroke.width);
    let mut travelled = 0.0;
    for pair in points.windows(2) {
        let (length, direction) = (pair[0].distance(pair[1]), (pair[1] - pair[0]).normalized());
        if clip.expand(stroke.width).intersects(egui::Rect::from_two_pos(pair[0], pair[1])) {
            let nearest = (clip.center() - pair[0]).dot(direction);
            let (from, to) = ((nearest - reach).max(0.0), (nearest + reach).min(length));
            let first = from - (travelled + from) % period;
            for start in
                (0..=((to - first) / period) as usize).map(|index| first + index as f32 * period)
            {
                let ends = [start.max(0.0), (start + dash).min(length)];
                if ends[0] < ends[1] {
                    out.push(egui::Shape::line_segment(
                        ends.map(|along| pair[0] + direction * along),
                        stroke,
                    ));
                }
            }
        }
        travelled = (travelled + length) % period;
    }
}
