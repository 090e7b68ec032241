//! The whole graph in a corner, whenever the canvas shows only part of it.

use std::sync::{Arc, Weak};

use cfgscope_annotations::Tone;
use cfgscope_diagram::{Ink, Picture, Theme};
use eframe::egui::epaint::CircleShape;
use eframe::egui::{Align2, Pos2, Rect, Role, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::paint::{Projection, color};
use super::{Panels, style, widgets};
use crate::state::{Camera, Landmark, MINIMAP_ROOM, Move, Navigate, Pose};

const MARGIN: f32 = 10.0;
const PADDING: f32 = 6.0;
const MIN_MARKER: Vec2 = vec2(14.0, 10.0);

/// The tiles and the landmarks of one picture at one place on the screen.
#[derive(Default)]
pub(super) struct Cache(Option<(Weak<Picture>, Rect, [Shape; 2])>);

impl Panels<'_> {
    pub(super) fn minimap(
        &mut self,
        ui: &mut Ui,
        picture: &Arc<Picture>,
        camera: &Camera,
        pane: usize,
        canvas: Rect,
    ) {
        let (bounds, visible) = (picture.bounds(), camera.visible());
        if camera.is_fitted()
            || visible.inflate(20.0, 20.0).contains_rect(bounds)
            || canvas.size().min_elem() < 260.0
        {
            return;
        }
        let room = MINIMAP_ROOM - kurbo::Vec2::splat((MARGIN + 2.0 * PADDING).into());
        let zoom = (room.x / bounds.width()).min(room.y / bounds.height());
        let size = vec2((bounds.width() * zoom) as f32, (bounds.height() * zoom) as f32)
            .max(vec2(44.0, 44.0));
        let rect = Align2::RIGHT_BOTTOM
            .align_size_within_rect(size + vec2(PADDING, PADDING) * 2.0, canvas.shrink(MARGIN));
        let projection =
            Projection { middle: rect.center(), pose: Pose { center: bounds.center(), zoom } };

        let painter = ui.painter_at(rect);
        painter.rect(
            rect,
            6,
            color(self.theme.surface().faded(0.94)),
            Stroke::new(1.0, style::shade(self.theme, 0.3)),
            StrokeKind::Inside,
        );
        let cache = &mut self.drafts.minimaps[pane].0;
        cache.take_if(|(drawn, place, _)| drawn.as_ptr() != Arc::as_ptr(picture) || *place != rect);
        let (.., [tiles, landmarks]) = cache.get_or_insert_with(|| {
            let drawn = self.state.session.as_ref().and_then(|session| session.drawn.as_ref());
            let drawn = drawn.filter(|_| self.state.practice.is_none());
            let landmarks = drawn.into_iter().flat_map(|drawn| drawn.landmarks(picture));
            let signs = landmarks.map(|(at, it)| sign(self.theme, projection.screen(at), it));
            let shapes = [projection.tiles(&picture.minimap(zoom)), Shape::Vec(signs.collect())];
            (Arc::downgrade(picture), rect, shapes)
        });
        painter.add(tiles.clone());
        let window = projection.screen_rect(visible).expand(1.5);
        let window = Rect::from_center_size(window.center(), window.size().max(MIN_MARKER))
            .intersect(rect.shrink(1.0));
        let accent = self.theme.ink(Ink::Plain);
        painter.rect(
            window,
            2,
            color(accent.faded(0.08)),
            Stroke::new(1.2, color(accent)),
            StrokeKind::Inside,
        );
        painter.add(landmarks.clone());

        let response = widgets::named(
            ui.interact(rect, ui.scope_id().with(("minimap", pane)), Sense::CLICK | Sense::DRAG),
            Role::Image,
            "Minimap",
        )
        .on_hover_text(
            "Dots: what this step changes\nRings: what other steps change\nTriangles: findings",
        );
        if let Some(pointer) = response.interact_pointer_pos() {
            // In a large graph one pixel is many screens, most of them empty.
            let point = projection.picture(rect.clamp(pointer));
            let view = kurbo::Rect::from_center_size(point, visible.size() * 0.5);
            let unseen = picture.node_near(point).filter(|(_, node)| !node.overlaps(view));
            let center = unseen.map_or(point, |(_, node)| node.center());
            self.send(Navigate::Camera { pane, motion: Move::CenterOn(center) });
        }
    }
}

/// Shapes tell the kinds apart, and colours the tones.
fn sign(theme: Theme, center: Pos2, landmark: Landmark) -> Shape {
    let (ink, ground) = (|tone| style::ink(theme, Ink::Tone(tone)), color(theme.surface()));
    let disc = |radius, fill, stroke| CircleShape { center, radius, fill, stroke }.into();
    match landmark {
        Landmark::ChangeElsewhere => disc(2.5, ground, Stroke::new(1.5, ink(Tone::Changed))),
        Landmark::Change(tone) => disc(4.0, ink(tone), Stroke::new(1.0, ground)),
        Landmark::Finding(tone) => {
            let corners = [vec2(0.0, -5.5), vec2(5.5, 4.0), vec2(-5.5, 4.0)].map(|it| center + it);
            Shape::convex_polygon(corners.into(), ink(tone), Stroke::new(1.0, ground))
        }
    }
}
