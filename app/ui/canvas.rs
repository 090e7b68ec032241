//! The graph: drawing it, moving around in it, and pointing at things.

use cfgscope_annotations::Subject;
use cfgscope_diagram::{Frame, Hit, Ink, Item};
use cfgscope_scene::Detail;
use eframe::egui::{
    self, Align, Align2, CursorIcon, FontId, Label, Layout, Rect, Response, RichText, Role, Sense,
    Stroke, Ui, UiBuilder, vec2,
};
use kurbo::{Size, Vec2};

use super::keys::Command;
use super::paint::Projection;
use super::{Panels, levels, prose, style, widgets};
use crate::state::{
    Choices, DrawnStep, LessonMessage, LessonPlayer, Move, Navigate, Session, WriterMessage,
};

const PANE_TITLE: f32 = 28.0;
/// How much one point of wheel travel zooms.
const WHEEL_ZOOM: f64 = 0.0035;

fn vector(vector: egui::Vec2) -> Vec2 {
    Vec2::new(vector.x.into(), vector.y.into())
}

impl Panels<'_> {
    pub(super) fn canvases(&mut self, ui: &mut Ui, session: &Session) {
        let (mut area, count) = (
            ui.available_rect_before_wrap(),
            session.drawn.as_ref().map_or(1, |drawn| drawn.panes.len()),
        );
        let footer = area.with_min_y(area.bottom() - 30.0);
        area.max.y = footer.top();
        for pane in 0..count {
            let width = area.width() / count as f32;
            let mut rect = Rect::from_min_size(
                area.min + vec2(width * pane as f32, 0.0),
                vec2(width, area.height()),
            );
            if let Some(drawn) = session.drawn.as_ref().filter(|_| count > 1) {
                let (painter, at) =
                    (ui.painter(), rect.center_top() + vec2(0.0, PANE_TITLE / 2.0 + 2.0));
                painter.text(
                    at,
                    Align2::CENTER_CENTER,
                    &drawn.panes[pane].title,
                    FontId::proportional(15.0),
                    style::ink(self.theme, Ink::Plain),
                );
                painter.vline(
                    area.center().x,
                    area.y_range(),
                    Stroke::new(1.0, style::shade(self.theme, 0.3)),
                );
                rect.min.y += PANE_TITLE;
            }
            let size = Size::new(rect.width().max(1.0).into(), rect.height().max(1.0).into());
            if size != session.navigation.cameras[pane].size() {
                self.send(Navigate::Camera { pane, motion: Move::Resize(size) });
            }
            if let Some(drawn) = &session.drawn {
                self.canvas(ui, session, drawn, pane, rect);
            }
        }
        if let Some(drawn) = &session.drawn {
            let row = UiBuilder::new()
                .max_rect(footer.shrink2(vec2(10.0, 0.0)))
                .layout(Layout::right_to_left(Align::Center));
            ui.scope_builder(row, |ui| self.footer(ui, session, drawn));
        }
        self.search(ui, session, area);
    }

    fn canvas(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        drawn: &DrawnStep,
        pane: usize,
        rect: Rect,
    ) {
        let (picture, camera) = (&drawn.panes[pane].picture, &session.navigation.cameras[pane]);
        let response =
            ui.interact(rect, ui.scope_id().with(("canvas", pane)), Sense::CLICK | Sense::DRAG);
        let response = widgets::named(
            response,
            Role::Image,
            if pane == drawn.main { "Graph" } else { "Other graph" },
        );
        let projection = Projection { middle: rect.center(), pose: camera.pose };
        let previous =
            session.playback.previous.as_ref().and_then(|previous| previous.panes.get(pane));
        // Presenting enlarges everything, so code is still legible from further away.
        let zoom = camera.pose.zoom * f64::from(ui.ctx().zoom_factor());
        let choices =
            self.state.player.as_ref().filter(|it| it.awaits_click()).map(|it| &it.choices);
        let selection = match choices.and_then(Choices::pointed) {
            Some(pointed) => vec![pointed],
            None => session
                .selection
                .into_iter()
                .chain(drawn.selected_part.map(Detail::item_of))
                .collect(),
        };
        let frame = Frame {
            previous: previous.map(|pane| &*pane.picture),
            t: session.playback.t,
            visible: camera.visible(),
            zoom,
            selection: &selection,
        };
        let passage = session.passage(pane);
        if passage.is_none() {
            projection.paint(&ui.painter_at(rect), &picture.paint(&frame));
        }
        for layer in passage.into_iter().flatten() {
            let (pose, mut painter) = (layer.pose, ui.painter_at(rect));
            let frame = Frame {
                previous: None,
                visible: kurbo::Rect::from_center_size(pose.center, camera.size() / pose.zoom),
                zoom: zoom * pose.zoom / camera.pose.zoom,
                ..frame
            };
            painter.multiply_opacity(layer.opacity as f32);
            Projection { pose, ..projection }.paint(&painter, &layer.picture.paint(&frame));
        }
        self.steer(&response, pane);

        let pointer = response
            .hover_pos()
            .or(response.interact_pointer_pos())
            .filter(|_| !response.dragged());
        let hit = pointer.and_then(|pointer| picture.hit(projection.picture(pointer), zoom));
        self.point(&response, hit.as_ref());
        if choices.zip(hit.as_ref()).is_some_and(|(it, hit)| it.meant_by(&items_of(hit)).is_some())
        {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
        // The click that opens the menu also selects, and the details come with a later picture.
        let is_on_something =
            if response.secondary_clicked() { hit.is_some() } else { session.selection.is_some() };
        if is_on_something {
            response.context_menu(|ui| self.menu(ui, session, drawn));
        }
        if let Some(hit) = hit {
            self.explain(response, drawn, &hit);
        }
        self.minimap(ui, picture, camera, pane, rect);
    }

    fn menu(&mut self, ui: &mut Ui, session: &Session, drawn: &DrawnStep) {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        match (session.selection, &drawn.details) {
            (Some(fold @ Item::Fold(_)), _) => {
                if ui.button("Unfold").clicked() {
                    self.send(Navigate::Activate(fold));
                }
            }
            (Some(Item::GoneNote(index)), _) => {
                let note = drawn.request.appearance.gone_notes.get(index);
                note.into_iter().for_each(|note| self.delete_button(ui, session, note));
            }
            (_, Some(details)) if drawn.request.selection == session.selected_subject() => {
                self.part_buttons(ui, drawn);
                self.selection_actions(ui, session, details);
            }
            (None | Some(Item::Subject(_)), _) => _ = ui.weak("…"),
            _ => ui.close(),
        }
    }

    /// Dragging and two-finger scrolling pan. A wheel, or a pinch, zooms.
    pub(super) fn steer(&mut self, response: &Response, pane: usize) {
        let mut pan = response.drag_delta();
        if let Some(pointer) = response.hover_pos() {
            let (pinch, scroll) =
                response.ctx.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
            let unit = response.ctx.input(|input| {
                input.events.iter().find_map(|event| {
                    if let egui::Event::MouseWheel { unit, .. } = event {
                        Some(*unit)
                    } else {
                        None
                    }
                })
            });
            self.drafts.is_touchpad =
                unit.map_or(self.drafts.is_touchpad, |unit| unit == egui::MouseWheelUnit::Point);
            let wheel = if self.drafts.is_touchpad { 0.0 } else { scroll.y };
            pan += scroll - vec2(0.0, wheel);
            let factor = f64::from(pinch) * (f64::from(wheel) * WHEEL_ZOOM).exp();
            if factor != 1.0 {
                self.send(Navigate::Camera {
                    pane,
                    motion: Move::Zoom { factor, around: vector(pointer - response.rect.center()) },
                });
            }
        }
        if pan != egui::Vec2::ZERO {
            self.send(Navigate::Camera { pane, motion: Move::Pan(vector(pan)) });
        }
        if response.dragged() {
            response.ctx.set_cursor_icon(CursorIcon::Grabbing);
        }
    }

    fn point(&mut self, response: &Response, hit: Option<&Hit>) {
        match hit {
            Some(hit) if response.double_clicked() => {
                self.send(Navigate::Activate(hit.node.unwrap_or(hit.item)))
            }
            Some(hit) if response.clicked() => {
                self.click(items_of(hit), |item| Navigate::Select(Some(item)));
            }
            Some(hit) if response.secondary_clicked() => {
                self.send(Navigate::Select(Some(selectable(hit.node.unwrap_or(hit.item)))))
            }
            None if response.double_clicked() => self.send(Navigate::Fit),
            None if response.clicked() || response.secondary_clicked() => {
                self.send(Navigate::Select(None))
            }
            _ => {}
        }
    }

    /// A click answers a lesson's question if one is open. `items` has the most specific first.
    pub(super) fn click(&mut self, items: Vec<Item>, otherwise: impl FnOnce(Item) -> Navigate) {
        match items.first() {
            Some(_) if self.state.is_picking_answer() => self.send(WriterMessage::Pick(items)),
            Some(_) if self.state.player.as_ref().is_some_and(LessonPlayer::awaits_click) => {
                self.send(LessonMessage::Answer(items))
            }
            Some(item) => self.send(otherwise(*item)),
            None => {}
        }
    }

    fn explain(&mut self, response: Response, drawn: &DrawnStep, hit: &Hit) {
        let meaning = term(drawn, hit).and_then(prose::definition);
        let meaning = meaning.or_else(|| levels::hint(drawn, hit.node?));
        if hit.detail.is_some() || meaning.is_some() {
            response.on_hover_ui_at_pointer(|ui| {
                ui.set_max_width(ui.spacing().tooltip_width);
                hit.detail.iter().for_each(|detail| {
                    _ = ui.monospace(detail.chars().take(1500).collect::<String>())
                });
                meaning.into_iter().for_each(|meaning| _ = ui.weak(meaning));
            });
        }
    }

    /// From right to left: the camera's buttons, what is folded or in focus, and the legend.
    fn footer(&mut self, ui: &mut Ui, session: &Session, drawn: &DrawnStep) {
        ui.spacing_mut().button_padding.y = 2.0;
        ui.spacing_mut().interact_size.y = 20.0;
        let buttons = [
            ("Fit", Command::Fit, true),
            ("Search", Command::Search, true),
            ("Back", Command::Back, !session.navigation.jumps.is_empty()),
        ];
        for (title, command, _) in buttons.into_iter().filter(|(.., is_useful)| *is_useful) {
            if ui.button(title).on_hover_text(command.shortcut(ui.ctx())).clicked() {
                self.command(ui.ctx(), command);
            }
        }
        self.level_buttons(ui, session, drawn);
        self.change_appearance(session, |appearance| {
            if !appearance.folds.is_empty() && ui.button("Unfold all").clicked() {
                appearance.folds.clear();
            }
            if appearance.focus.is_some() && ui.button("Leave focus").clicked() {
                appearance.focus = None;
            }
            if let Some(focus) = &mut appearance.focus {
                focus.radius += usize::from(ui.button("Wider").clicked());
                focus.radius -= usize::from(
                    ui.add_enabled(focus.radius > 1, egui::Button::new("Narrower")).clicked(),
                );
            }
        });
        if let Some(block) = drawn.out_of_focus {
            if ui.button("Go there").clicked() {
                self.send(Navigate::JumpTo(block));
            }
            ui.add(Label::new(RichText::new("This step is outside the focus.").weak()).truncate());
        }
        let camera = &session.navigation.cameras[drawn.main];
        // A fitted camera has no minimap, which would hide what it was fitted to.
        let is_cut = !camera.visible().contains_rect(drawn.picture().bounds());
        if drawn.request.essentials.is_some() && camera.is_fitted() && is_cut {
            ui.label(RichText::new("Drag to see more").small().weak());
        }
        self.legend(ui, &Vec::from_iter(drawn.panes.iter().map(|pane| &pane.picture)));
    }
}

/// The most specific first.
fn items_of(hit: &Hit) -> Vec<Item> {
    [Some(hit.item), hit.line, hit.node].into_iter().flatten().map(selectable).collect()
}

/// A part of an outline is selected by its first block, which every pane can show.
fn selectable(item: Item) -> Item {
    Detail::part_of(item).map_or(item, |part| Subject::Block(part.head).into())
}

/// The glossary's word for what is under the pointer: a pad or its kin, or a Flow block.
fn term(drawn: &DrawnStep, hit: &Hit) -> Option<&'static str> {
    let function = drawn.function()?;
    let block = function.block(hit.node?.subject()?.block(function)?);
    match hit.line.and_then(Item::subject) {
        Some(Subject::Value(id)) => Some(block.insts[block.position(id)?].opcode.word()),
        Some(_) => None,
        None if block.name.as_str().starts_with("Flow") => Some("Flow"),
        None => block.pad().map(|pad| pad.opcode.word()),
    }
}
