//! An exported picture at its true size, as its readers will see it.

use cfgscope_diagram::Theme;
use cfgscope_diagram::export::{raster, size_of};
use eframe::egui::{
    Color32, ColorImage, Context, Frame, Pos2, Rect, Role, ScrollArea, Sense, TextureHandle,
    TextureOptions, Ui, Vec2, pos2, vec2,
};

use crate::state::Error;
use crate::ui::{style, widgets};
use crate::view::{self, ExportError, Exported, Format};

/// The longest side in pixels. A larger picture keeps its size, and is blurred.
const LONGEST_SIDE: f32 = 8192.0;
/// The side of a texture that any graphics card takes.
const TILE: usize = 2048;
/// What the rest of the dialog needs of the window's height.
const CHROME: f32 = 330.0;

pub(super) struct Rendered {
    pub svg: String,
    pub description: String,
    pub patch: String,
    pub picture: ColorImage,
    size: Vec2,
    notes: Vec<String>,
    png_note: Option<String>,
}

pub(super) struct Preview {
    pub rendered: Rendered,
    /// Each with its place in the picture's pixels.
    tiles: Vec<(Rect, TextureHandle)>,
}

impl Rendered {
    /// `density` is the screen's pixels to a point.
    pub(super) fn new(file: Exported, patch: String, density: f32) -> Result<Self, ExportError> {
        let svg = String::from_utf8_lossy(&file.bytes).into_owned();
        let size = size_of(&svg);
        let size = vec2(size.width as f32, size.height as f32);
        let pixels = raster(&svg, (size.max_elem() * density).min(LONGEST_SIDE) as u32)?;
        let sides = [pixels.width, pixels.height].map(|side| side as usize);
        Ok(Self {
            picture: ColorImage::from_rgba_premultiplied(sides, &pixels.rgba),
            png_note: view::png_note(&svg),
            description: file.description,
            notes: file.notes,
            svg,
            patch,
            size,
        })
    }
}

impl Preview {
    pub(super) fn new(rendered: Rendered, context: &Context) -> Self {
        let [width, height] = rendered.picture.resolution();
        let corners =
            (0..height).step_by(TILE).flat_map(|y| (0..width).step_by(TILE).map(move |x| [x, y]));
        let tiles = corners.map(|[x, y]| {
            let size = [TILE.min(width - x), TILE.min(height - y)];
            let place =
                Rect::from_min_size(pos2(x as f32, y as f32), vec2(size[0] as f32, size[1] as f32));
            let pixels = rendered.picture.region_by_pixels([x, y], size);
            (place, context.load_texture("preview", pixels, TextureOptions::LINEAR))
        });
        Self { tiles: tiles.collect(), rendered }
    }

    pub(super) fn show(preview: Option<&Result<Self, Error>>, ui: &mut Ui, theme: Theme) {
        let room = vec2(
            ui.available_width() - 12.0,
            (ui.ctx().content_rect().height() - CHROME).max(80.0),
        );
        Frame::new().fill(style::shade(theme, 0.15)).corner_radius(6).inner_margin(6).show(
            ui,
            |ui| {
                ui.set_min_size(room);
                let area =
                    ScrollArea::both().max_width(room.x).max_height(room.y).auto_shrink(false);
                area.show(ui, |ui| match preview {
                    Some(Ok(preview)) => preview.paint(ui),
                    Some(Err(error)) => _ = ui.label(error.to_string()),
                    None => _ = ui.weak("Drawing the preview…"),
                });
            },
        );
    }

    fn paint(&self, ui: &mut Ui) {
        let size = self.rendered.size;
        let (rect, response) =
            ui.allocate_exact_size(vec2(size.x.max(ui.available_width()), size.y), Sense::hover());
        widgets::named(response, Role::Image, "Preview");
        let corner = pos2(rect.center().x - size.x / 2.0, rect.top()).round();
        let scale = size.x / self.rendered.picture.width() as f32;
        for (place, texture) in &self.tiles {
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            ui.painter().image(
                texture.id(),
                (*place * scale).translate(corner.to_vec2()),
                whole,
                Color32::WHITE,
            );
        }
    }

    /// Its size, and what will trouble a reader of it in this format.
    pub(super) fn remark(&self, ui: &mut Ui, format: Option<Format>) {
        let Rendered { size, notes, png_note, .. } = &self.rendered;
        if notes.is_empty() {
            ui.weak(format!("{} × {} px", size.x, size.y));
        }
        for note in notes.iter().chain(png_note.iter().filter(|_| format == Some(Format::Png))) {
            ui.weak(note);
        }
    }
}
