//! The IR as text: a step's listing with its changes marked, or the editor.

use std::ops::Range;
use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_diagram::{ADVANCE, Ink, Item, text, tone_sign};
use cfgscope_ir::{Name, Span};
use cfgscope_scene::{Listing, Row};
use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{
    Align, Align2, Color32, FontId, Layout, Margin, Rect, Role, ScrollArea, Sense, Stroke, Ui, vec2,
};
use rustc_hash::FxHashMap;

use super::dialogs::FilePurpose;
use super::paint::color;
use super::{Panels, style, widgets};
use crate::state::{Camera, DrawnStep, EditMessage, Editor, Navigate, Session, SessionMessage};
use crate::view::{Mode, PreparedView};

const LINE: f32 = 17.0;
const GUTTER: f32 = 18.0;
const COLUMN: f32 = style::CODE_SIZE * ADVANCE as f32;
/// A longer line is cut, since laying it out would take longer than a frame.
const MAX_COLUMNS: usize = 2000;
/// How many rows are in sight however the panel is shared.
const SURELY_SEEN: usize = 14;

/// What the listing has last been scrolled for, and which rows were then in sight.
#[derive(Default)]
pub(super) struct Scroll {
    drawn: std::sync::Weak<DrawnStep>,
    /// By the names of its document and itself, which outlast a reload.
    function: (String, Option<Name>),
    mode: Mode,
    /// The function that the editor has been scrolled to, while that is open.
    edited: Option<Name>,
    step: usize,
    /// The panel of changes.
    change: Option<usize>,
    selection: Option<Item>,
    rows: Range<usize>,
    /// Those rows of that step, since styling them takes much of a frame.
    styled: FxHashMap<usize, StyledRow>,
}

struct StyledRow {
    row: Row,
    /// The bytes in which it differs from its other version.
    change: Option<Range<usize>>,
}

impl Panels<'_> {
    pub(super) fn text_pane(&mut self, ui: &mut Ui, session: &Session, drawn: &Arc<DrawnStep>) {
        style::section()
            .inner_margin(Margin::symmetric(12, 4))
            .show(ui, |ui| ui.horizontal(|ui| self.text_tabs(ui, session)));
        match (&session.editing.editor, &drawn.listing) {
            (Some(editor), _) if session.editing.is_on => {
                let start = self.drafts.text_pane.span_to_edit(drawn);
                self.editor(ui, editor, start);
            }
            (_, Some(listing)) => self.listing(ui, session, drawn, listing),
            _ => {}
        }
    }

    fn text_tabs(&mut self, ui: &mut Ui, session: &Session) {
        let refusal = Editor::range_for(&session.document, session.view.function.as_ref())
            .err()
            .filter(|_| session.editing.editor.is_none());
        let mut is_editing = session.editing.is_on && refusal.is_none();
        ui.selectable_value(&mut is_editing, false, "IR");
        let edit = ui
            .add_enabled_ui(refusal.is_none(), |ui| {
                ui.selectable_value(&mut is_editing, true, "Edit")
            })
            .inner;
        edit.on_disabled_hover_text(refusal.map(|it| it.to_string()).unwrap_or_default());
        if is_editing != session.editing.is_on {
            self.send(SessionMessage::SetEditing { is_editing });
        }
        if session.has_unsaved_edits() {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Save…").clicked() {
                    self.ask_for_path(FilePurpose::SaveEdits);
                }
                if ui
                    .button("Revert")
                    .on_hover_text("Undo in the editor brings the edits back")
                    .clicked()
                {
                    self.send(EditMessage::Discard);
                }
                ui.weak("Unsaved");
            });
        }
    }

    fn listing(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        drawn: &Arc<DrawnStep>,
        listing: &Listing,
    ) {
        let mut area = ScrollArea::both().id_salt("listing").auto_shrink(false);
        if let Some(row) = self.drafts.text_pane.row_to_show(
            drawn,
            listing,
            &session.navigation.cameras[drawn.main],
        ) {
            area = area.vertical_scroll_offset((row as f32 * LINE - 4.0 * LINE).max(0.0));
        }
        self.drafts.text_pane.edited = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        let columns = ((ui.available_width() - GUTTER) / COLUMN - 2.0) as usize;
        area.show_rows(ui, LINE, listing.row_count(), |ui, rows| {
            let mut known = std::mem::take(&mut self.drafts.text_pane.styled);
            self.drafts.text_pane.rows = rows.clone();
            for index in rows {
                let row = known.remove(&index).unwrap_or_else(|| {
                    let (row, change) = (listing.row(index), listing.changed_bytes(index));
                    // A change may lie beyond the cut.
                    let limit = if change.is_some() { usize::MAX } else { MAX_COLUMNS };
                    StyledRow { row: Row { text: row.text.truncated(limit), ..row }, change }
                });
                self.line(ui, session, drawn, &row, columns);
                self.drafts.text_pane.styled.insert(index, row);
            }
        });
    }

    /// A line that is longer than `columns` gives up some of its middle to show what changed.
    fn line(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        drawn: &DrawnStep,
        StyledRow { row, change }: &StyledRow,
        columns: usize,
    ) {
        let elided = change.clone().map(|change| {
            let (text, change) = row.text.elided_before(change, columns);
            (text.truncated(MAX_COLUMNS), change)
        });
        let (theme, text) = (self.theme, elided.as_ref().map_or(&row.text, |(text, _)| text));
        let width = (GUTTER + (text.columns() + 2) as f32 * COLUMN).max(ui.available_width());
        let (rect, response) = ui.allocate_exact_size(vec2(width, LINE), Sense::CLICK);
        let (item, painter) = (row.subject.map(Item::from), ui.painter());
        let tone =
            row.tone.or(item.filter(|item| drawn.subjects.contains(item)).map(|_| Tone::Focus));
        let font = FontId::monospace(style::CODE_SIZE);
        if let Some(tone) = tone {
            painter.rect_filled(
                rect.with_max_x(ui.clip_rect().right()),
                0,
                color(theme.tint(Ink::Tone(tone))),
            );
            let (at, sign) =
                (rect.left_center() + vec2(6.0, 0.0), tone_sign(tone).unwrap_or_default());
            painter.text(
                at,
                Align2::LEFT_CENTER,
                sign,
                font.clone(),
                style::ink(theme, Ink::Tone(tone)),
            );
        }
        if let Some(((_, change), tone)) = elided.as_ref().zip(tone) {
            let x = |byte| {
                let before = text.as_str().get(..byte).unwrap_or(text.as_str());
                rect.left() + GUTTER + text::columns(before) as f32 * COLUMN
            };
            let part = Rect::from_x_y_ranges(x(change.start)..=x(change.end), rect.y_range());
            painter.rect_filled(part, 2, style::ink(theme, Ink::Tone(tone)).gamma_multiply(0.18));
        }
        let is_in_selection = |it: Option<Item>| it.is_some() && it == session.selection;
        if is_in_selection(item)
            || is_in_selection(row.block.map(|block| Item::Subject(block.into())))
        {
            painter.rect_filled(rect.with_max_x(rect.left() + 3.0), 0, color(theme.selection()));
        }
        let mut job = LayoutJob::default();
        for span in text.spans() {
            let mut format = TextFormat::simple(font.clone(), style::ink(theme, span.ink));
            if is_in_selection(span.item) {
                format.background = color(theme.highlight());
            }
            if tone == Some(Tone::Removed) && span.bytes.start > 0 {
                format.strikethrough = Stroke::new(
                    1.0,
                    style::ink(theme, Ink::Tone(Tone::Removed)).gamma_multiply(0.6),
                );
            }
            job.append(&text.as_str()[span.bytes.clone()], 0.0, format);
        }
        let galley = painter.layout_job(job);
        let origin = rect.left_center() + vec2(GUTTER, -galley.size().y / 2.0);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let column = usize::from(
                galley.cursor_from_pos(pointer - origin - vec2(COLUMN / 2.0, 0.0)).index,
            );
            let byte = text.as_str().char_indices().nth(column).map(|(byte, _)| byte);
            let span = text
                .spans()
                .iter()
                .find(|span| byte.is_some_and(|byte| span.bytes.contains(&byte)));
            let block = row.block.map(|block| Item::Subject(block.into()));
            let clicked = [span.and_then(|span| span.item), item, block];
            let clicked = Vec::from_iter(clicked.into_iter().flatten());
            self.click(clicked, Navigate::JumpTo);
        }
        painter.galley(origin, galley, Color32::PLACEHOLDER);
        let is_cut = origin.x + text.columns() as f32 * COLUMN > ui.clip_rect().right()
            || text.columns() < row.text.columns();
        let response = widgets::named(response, Role::Label, text.as_str().trim());
        if is_cut {
            response.on_hover_ui_at_pointer(|ui| {
                ui.monospace(text::shorten(row.text.as_str().trim(), MAX_COLUMNS));
            });
        }
    }
}

impl Scroll {
    /// Where an editor that is new to the function opens: at the selection, or where the listing was.
    fn span_to_edit(&mut self, drawn: &Arc<DrawnStep>) -> Option<Span> {
        let (function, listing) = (drawn.function()?, drawn.listing.as_ref()?);
        if self.edited.replace(function.name().clone()).as_ref() == Some(function.name()) {
            return None;
        }
        let selected = drawn.request.selection.and_then(|subject| subject.block(function));
        let rows = self.rows.clone().filter(|_| self.drawn.as_ptr() == Arc::as_ptr(drawn));
        let blocks = selected.into_iter().chain(rows.filter_map(|row| listing.row(row).block));
        let mut blocks = blocks.filter(|&block| Some(block) != function.entry());
        blocks.find_map(|block| function.block_span(block)).or(Some(function.global().span))
    }

    /// A new selection's row or a new step's, if that is out of sight.
    fn row_to_show(
        &mut self,
        drawn: &Arc<DrawnStep>,
        listing: &Listing,
        camera: &Camera,
    ) -> Option<usize> {
        if std::mem::replace(&mut self.drawn, Arc::downgrade(drawn)).as_ptr() == Arc::as_ptr(drawn)
        {
            return None;
        }
        self.styled.clear();
        let selection = drawn.request.selection.map(Item::from);
        let opens_inspector = self.selection.is_none() && selection.is_some();
        let PreparedView { document, function, mode, .. } = &*drawn.request.prepared;
        let shown =
            (document.name().to_owned(), function.map(|id| document.function(id).name.clone()));
        let is_new_function = std::mem::replace(&mut self.function, shown.clone()) != shown;
        let is_new_view =
            is_new_function | (std::mem::replace(&mut self.mode, mode.clone()) != *mode);
        let is_new_selection = std::mem::replace(&mut self.selection, selection) != selection;
        let is_new_step =
            std::mem::replace(&mut self.step, drawn.request.step) != drawn.request.step;
        let change = drawn.change.as_ref().map(|change| change.index);
        let is_new_change = std::mem::replace(&mut self.change, change) != change;
        let row_of = |item: &Item| listing.row_of(item.subject()?);
        let row = match selection {
            Some(item) if is_new_selection => row_of(&item),
            _ if change.is_some() && (is_new_change || is_new_step) => {
                drawn.subjects.iter().find_map(row_of)
            }
            _ if is_new_step || is_new_view => listing.first_change().or_else(|| {
                drawn.subjects.iter().chain(&selection).find_map(row_of).or_else(|| {
                    let followed = (!is_new_view && !camera.is_fitted()).then_some(camera)?;
                    row_of(&drawn.picture().node_near(followed.destination().center)?.0)
                })
            }),
            _ => None,
        };
        if is_new_view {
            return row.or(Some(0));
        }
        // A new step may bring a table, which takes the lower part of the pane as the inspector does.
        let end = if is_new_step || opens_inspector {
            self.rows.start + self.rows.len().min(SURELY_SEEN)
        } else {
            self.rows.end
        };
        row.filter(|row| !(self.rows.start..end.saturating_sub(2)).contains(row))
    }
}
