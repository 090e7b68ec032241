//! Small pieces that several panels use.

use cfgscope_diagram::{Ink, Theme};
use eframe::egui::text::{LayoutJob, TextFormat, TextWrapping};
use eframe::egui::{
    self, Align2, Button, Color32, FontId, Rect, Response, RichText, Role, Sense, TextStyle, Ui,
    WidgetInfo, pos2, vec2,
};

use super::paint::color;
use super::style;
pub(super) use crate::host::typed_path;

pub(super) const ROW_HEIGHT: f32 = 22.0;

/// A document's name without its folders. A pair keeps both of its names.
pub(super) fn file_name(name: &str) -> String {
    Vec::from_iter(name.split(" → ").filter_map(|path| path.rsplit(['/', '\\']).next())).join(" → ")
}

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).small().weak().extra_letter_spacing(0.8));
}

pub(super) fn primary_button(ui: &mut Ui, theme: Theme, text: &str) -> Response {
    let accent = theme.selection();
    ui.add(Button::new(RichText::new(text).color(color(accent.contrasting()))).fill(color(accent)))
}

/// What buttons with these titles take in a row.
pub(super) fn row_width<'a>(ui: &Ui, titles: impl Iterator<Item = &'a str>) -> f32 {
    let font = TextStyle::Button.resolve(ui.style());
    let around = 2.0 * ui.spacing().button_padding.x + ui.spacing().item_spacing.x;
    let text =
        |title: &str| ui.painter().layout_no_wrap(title.into(), font.clone(), Color32::BLACK);
    titles.map(|title| text(title).size().x + around).sum()
}

/// Gives a control that shows no words its accessible name.
pub(super) fn named(response: Response, role: Role, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(role, response.enabled(), name));
    response
}

/// A one-line text field, named for screen readers by its hint.
pub(super) fn field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> Response {
    outlined(ui, egui::TextEdit::singleline(text), hint, width)
}

pub(super) fn outlined(ui: &mut Ui, edit: egui::TextEdit<'_>, hint: &str, width: f32) -> Response {
    // An id of its own keeps the focus and the selection when a row appears above it.
    let edit = edit.id_salt(hint).hint_text(hint.to_owned()).desired_width(width);
    let outlined = |ui: &mut Ui| {
        ui.visuals_mut().widgets.inactive.bg_stroke = ui.visuals().window_stroke;
        ui.add(edit.margin(egui::Margin::symmetric(7, 4)))
    };
    let response = ui.scope(outlined).inner;
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(hint));
    response
}

pub(super) fn was_entered(response: &Response) -> bool {
    response.lost_focus() && response.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

/// A clickable row of a list, and what is still free of it, to be filled from both ends.
pub(super) struct ListRow<'a> {
    ui: &'a Ui,
    theme: Theme,
    pub free: Rect,
    pub response: Response,
}

impl<'a> ListRow<'a> {
    pub(super) fn new(
        ui: &'a mut Ui,
        theme: Theme,
        name: &str,
        height: f32,
        is_selected: bool,
    ) -> Self {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, name));
        if is_selected || response.hovered() || response.has_focus() {
            let fill =
                if is_selected { style::accent_wash(theme) } else { style::shade(theme, 0.1) };
            ui.painter().rect_filled(rect, 5, fill);
        }
        Self { ui, theme, free: rect.shrink2(vec2(6.0, 0.0)), response }
    }

    /// A row that only shows something.
    pub(super) fn inert(ui: &'a mut Ui, theme: Theme, name: &str) -> Self {
        let (free, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        Self { ui, theme, free, response: named(response, Role::Label, name) }
    }

    pub(super) fn swatch(&mut self, fill: Color32) {
        let center = pos2(self.free.left() + 6.0, self.free.center().y);
        self.ui.painter().rect_filled(Rect::from_center_size(center, vec2(12.0, 12.0)), 3, fill);
        self.free.min.x += 19.0;
    }

    /// At the left, cut to what is free.
    pub(super) fn text(&mut self, text: &str, font: FontId, ink: Ink) {
        let shown: String =
            text.chars().take(300).map(|c| if c.is_control() { '·' } else { c }).collect();
        let mut job =
            LayoutJob::single_section(shown, TextFormat::simple(font, style::ink(self.theme, ink)));
        job.wrap = TextWrapping::truncate_at_width(self.free.width());
        if self.free.width() > 12.0 {
            let galley = self.ui.painter().layout_job(job);
            let place = Align2::LEFT_CENTER.anchor_size(self.free.left_center(), galley.size());
            self.ui.painter().galley(place.min, galley, Color32::PLACEHOLDER);
            self.free.min.x = place.right() + 8.0;
        }
    }

    /// At the right. A muted one has no pill.
    pub(super) fn badge(&mut self, text: &str, ink: Ink) {
        let painter = self.ui.painter();
        let galley = painter.layout_no_wrap(
            text.to_owned(),
            FontId::proportional(11.5),
            style::ink(self.theme, ink),
        );
        let padding = vec2(if ink == Ink::Muted { 0.0 } else { 5.0 }, 1.0);
        let pill = Align2::RIGHT_CENTER
            .anchor_size(self.free.right_center(), galley.size() + 2.0 * padding);
        if pill.width() < self.free.width() {
            if ink != Ink::Muted {
                painter.rect_filled(pill, 8, color(self.theme.tint(ink)));
            }
            painter.galley(pill.min + padding, galley, Color32::PLACEHOLDER);
            self.free.max.x = pill.left() - 4.0;
        }
    }
}

/// Shows only those of many equally tall rows that are in sight, inside a scrolling area.
pub(super) fn visible_rows(
    ui: &mut Ui,
    count: usize,
    height: f32,
    mut row: impl FnMut(&mut Ui, usize),
) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (top, clip) = (ui.cursor().top(), ui.clip_rect());
        let index_at = |y: f32| (((y - top) / height).max(0.0) as usize).min(count);
        let shown = index_at(clip.top())..index_at(clip.bottom() + height);
        ui.add_space(shown.start as f32 * height);
        for index in shown.clone() {
            ui.push_id(index, |ui| row(ui, index));
        }
        ui.add_space((count - shown.end) as f32 * height);
    });
}

/// Shows something of unknown height inside a scrolling area. Out of sight, it only takes the room
/// that it took last.
pub(super) fn if_in_sight(ui: &mut Ui, salt: usize, show: impl FnOnce(&mut Ui)) {
    let (id, top) = (ui.scope_id().with(salt), ui.cursor().top());
    let is_hidden =
        |height: &f32| !ui.clip_rect().y_range().intersects((top..=top + height).into());
    if let Some(height) = ui.data(|data| data.get_temp::<f32>(id)).filter(is_hidden) {
        ui.allocate_space(vec2(0.0, height));
    } else {
        let height = ui.push_id(salt, show).response.rect.height();
        ui.data_mut(|data| data.insert_temp(id, height));
    }
}
