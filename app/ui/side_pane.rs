//! A pane of the sidebar, with a divider below it to drag.

use std::hash::{BuildHasher, Hash};

use eframe::egui::{CursorIcon, Id, Role, ScrollArea, Sense, Stroke, Ui, vec2};
use rustc_hash::FxBuildHasher;

use super::{style, widgets};

/// Room for a heading, a field and a row.
const LEAST_HEIGHT: f32 = 110.0;
const DIVIDER_HEIGHT: f32 = 7.0;

/// What a pane's content needs to know of it.
#[derive(Clone, Copy)]
pub(super) struct SidePane {
    name: &'static str,
    /// Where its content must end.
    bottom: f32,
    is_resized: bool,
}

impl SidePane {
    /// Until the user resizes it, it takes what it needs of the `usual` height.
    pub(super) fn show(
        ui: &mut Ui,
        name: &'static str,
        usual: f32,
        content: impl FnOnce(&mut Ui, Self),
    ) {
        let (id, top) = (Id::unique(("side pane", name)), ui.cursor().top());
        let chosen: Option<f32> = ui.data(|data| data.get_temp(id));
        let most = ui.available_height() - LEAST_HEIGHT;
        let height = chosen.unwrap_or(usual).min(most).max(LEAST_HEIGHT);
        let frame = style::section();
        let bottom = top + height - frame.total_margin().bottom;
        frame.show(ui, |ui| content(ui, Self { name, bottom, is_resized: chosen.is_some() }));

        let gap = ui.spacing().item_spacing.y;
        let size = vec2(ui.available_width(), DIVIDER_HEIGHT);
        let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
        let response = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
        let response = widgets::named(response, Role::Splitter, &format!("Resize {name}"))
            .on_hover_and_drag_cursor(CursorIcon::ResizeVertical);
        let stroke = match response.hovered() || response.dragged() {
            true => Stroke::new(2.0, ui.visuals().weak_text_color()),
            false => ui.visuals().widgets.noninteractive.bg_stroke,
        };
        ui.painter().hline(rect.x_range(), rect.center().y, stroke);
        if response.double_clicked() {
            ui.data_mut(|data| data.remove::<f32>(id));
        } else if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged())
        {
            let height = pointer.y - top - gap - DIVIDER_HEIGHT / 2.0;
            ui.data_mut(|data| data.insert_temp(id, height));
        }
    }

    /// The list that fills the rest of the pane.
    pub(super) fn list(self, ui: &Ui) -> ScrollArea {
        ScrollArea::vertical()
            .id_salt(self.name)
            .max_height(self.bottom - ui.cursor().top())
            .min_scrolled_height(0.0)
            .auto_shrink([false, !self.is_resized])
    }
}

/// Whether this differs from what the list with this name was last told to follow.
pub(super) fn is_new_to(ui: &Ui, list: &str, followed: impl Hash) -> bool {
    let (id, hash) = (Id::unique(("followed", list)), FxBuildHasher.hash_one(followed));
    ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default::<u64>(id), hash)) != hash
}
