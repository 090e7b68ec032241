//! The key to the kinds of edge and mark in the pictures. The funclet tree is the key to its colours.

use std::sync::{Arc, Weak};

use cfgscope_diagram::{Ink, LegendEntry, Picture, Swatch, legend};
use eframe::egui::{Align2, FontId, Rect, Shape, Stroke, StrokeKind, Ui, vec2};

use super::paint::color;
use super::{Panels, style};

#[derive(Default)]
pub(super) struct Cache {
    pictures: Vec<Weak<Picture>>,
    entries: Vec<LegendEntry>,
}

impl Panels<'_> {
    /// Fills what is left of a row with as many entries as fit.
    pub(super) fn legend(&mut self, ui: &mut Ui, pictures: &[&Arc<Picture>]) {
        let cache = &mut self.drafts.legend;
        let pictures = || pictures.iter().copied();
        if !cache.pictures.iter().map(Weak::as_ptr).eq(pictures().map(Arc::as_ptr)) {
            let entries = legend(&Vec::from_iter(pictures().map(Arc::as_ref)));
            *cache = Cache { pictures: pictures().map(Arc::downgrade).collect(), entries };
        }
        let (theme, painter, mut free) =
            (self.theme, ui.painter(), ui.available_rect_before_wrap());
        let has_tree = self
            .state
            .session
            .as_ref()
            .and_then(|it| it.drawn.as_ref())
            .is_some_and(|drawn| drawn.listing.is_some());
        for entry in cache
            .entries
            .iter()
            .filter(|entry| !(has_tree && matches!(entry.swatch, Swatch::Fill(_))))
        {
            let galley = painter.layout_no_wrap(
                entry.label.clone(),
                FontId::proportional(12.0),
                style::ink(theme, Ink::Muted),
            );
            let (start, width) = (
                free.left_center(),
                if matches!(entry.swatch, Swatch::Edge(_)) { 24.0 } else { 12.0 },
            );
            let label =
                Align2::LEFT_CENTER.anchor_size(start + vec2(width + 5.0, 0.0), galley.size());
            if label.right() > free.right() {
                break;
            }
            let square = Rect::from_min_size(start - vec2(0.0, 6.0), vec2(12.0, 12.0));
            match entry.swatch {
                Swatch::Fill(ink) => _ = painter.rect_filled(square, 3, style::ink(theme, ink)),
                Swatch::Scaffold => {
                    let stroke = Stroke::new(1.0, style::ink(theme, Ink::Muted));
                    painter.rect(square, 0, color(theme.border()), stroke, StrokeKind::Inside);
                }
                Swatch::Lane(lane) => {
                    let look = theme.lane(lane);
                    let rim = look.rim.map_or(Stroke::NONE, |rim| Stroke::new(1.5, color(rim)));
                    let cell = square.shrink2(vec2(1.5, 0.0));
                    painter.rect(cell, 2, color(look.fill), rim, StrokeKind::Inside);
                }
                Swatch::Mark(tone) => {
                    let stroke = Stroke::new(1.3, style::ink(theme, Ink::Tone(tone)));
                    painter.rect(
                        square,
                        3,
                        color(theme.tint(Ink::Tone(tone))),
                        stroke,
                        StrokeKind::Inside,
                    );
                }
                Swatch::Edge(kind) => {
                    let [dash, gap] = kind.dash.unwrap_or([100.0, 1.0]).map(|length| length as f32);
                    let stroke = Stroke::new(kind.width as f32, style::ink(theme, kind.ink));
                    painter.extend(Shape::dashed_line(
                        &[start, start + vec2(width, 0.0)],
                        stroke,
                        dash,
                        gap,
                    ));
                }
            }
            painter.galley(label.min, galley, style::ink(theme, Ink::Muted));
            free.min.x = label.right() + 14.0;
        }
    }
}
