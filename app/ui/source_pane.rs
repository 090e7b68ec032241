//! The programmer's source under the graph, tinted by funclet.

use cfgscope_analysis::{SourceLine, file_name, names};
use cfgscope_annotations::{Subject, Tone};
use cfgscope_diagram::{ADVANCE, Ink, text};
use cfgscope_ir::{Name, SourceFile};
use cfgscope_scene::{FileLines, LineCode, SourceText};
use eframe::egui::{
    Align, Align2, ComboBox, FontId, Frame, Layout, Margin, Panel, Rect, RichText, Role,
    ScrollArea, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};

use super::paint::color;
use super::{Panels, style};
use crate::state::{DrawnStep, Session, SourceMessage};
use crate::view::StepSource;

const LINE: f32 = 17.0;
const COLUMN: f32 = style::CODE_SIZE * ADVANCE as f32;
/// The right edge of the line numbers.
const NUMBERS: f32 = 48.0;
const STRIPE: f32 = 4.0;
/// A line shows no more of its funclets than this.
const STRIPES: usize = 4;
const GUTTER: f32 = NUMBERS + 14.0 + STRIPES as f32 * STRIPE;
const MAX_COLUMNS: usize = 500;
const FRAME_COLUMNS: usize = 24;

/// What the lines have last been scrolled for, and which rows were then in sight.
#[derive(Default)]
pub(super) struct Scroll {
    shown: Option<(Option<Name>, SourceFile, usize)>,
    subject: Option<(Option<Subject>, Vec<SourceLine>)>,
    /// A line to go to as soon as its file is shown.
    wanted: Option<SourceLine>,
    rows: std::ops::Range<usize>,
}

/// The whole file or, without its text, the lines that have code.
enum Rows<'a> {
    Text(&'a SourceText, usize),
    Numbers(Vec<u32>),
}

impl<'a> Rows<'a> {
    fn of(file: &FileLines, text: Option<&'a SourceText>) -> Self {
        match text {
            Some(text) => Self::Text(text, text.line_count()),
            None => Self::Numbers(file.lines.keys().copied().collect()),
        }
    }

    fn count(&self) -> usize {
        match self {
            Self::Text(_, count) => *count,
            Self::Numbers(lines) => lines.len(),
        }
    }

    fn row_of(&self, line: u32) -> usize {
        match self {
            Self::Text(..) => line.saturating_sub(1) as usize,
            Self::Numbers(lines) => lines.partition_point(|it| *it < line),
        }
    }

    fn line(&self, row: usize) -> (u32, String) {
        match self {
            Self::Text(text, _) => {
                let number = row as u32 + 1;
                (number, text.line(number, MAX_COLUMNS).unwrap_or_default())
            }
            Self::Numbers(lines) => (lines[row], String::new()),
        }
    }
}

impl Panels<'_> {
    pub(super) fn source_pane(&mut self, ui: &mut Ui, session: &Session) {
        let Some((drawn, file)) = session.drawn.as_ref().zip(session.source_file()) else { return };
        let Some(source) = &drawn.source else { return };
        let is_open = session.source.is_open(self.state.player.is_some());
        let (height, frame) =
            (ui.available_height(), Frame::new().fill(color(self.theme.surface())));
        let panel = Panel::bottom(("source", is_open)).frame(frame).resizable(is_open);
        let panel = match is_open {
            true => panel.default_size(height * 0.3).size_range(70.0..=(height * 0.8).max(70.0)),
            false => panel,
        };
        panel.show(ui, |ui| {
            style::section().inner_margin(Margin::symmetric(8, 3)).show(ui, |ui| {
                ui.horizontal(|ui| self.source_header(ui, session, source, file, is_open))
            });
            if is_open {
                self.source_lines(ui, session, drawn, source, file);
            }
        });
    }

    fn source_header(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        source: &StepSource,
        file: &FileLines,
        is_open: bool,
    ) {
        let toggle = ui.selectable_label(is_open, "Source");
        if toggle.on_hover_text("Show or hide the source").clicked() {
            self.send(SourceMessage::SetOpen { is_open: !is_open });
        }
        let name = |file: &SourceFile| text::shorten(file_name(file), 32).into_owned();
        let response = if source.map.files.len() > 1 && is_open {
            let choices = |ui: &mut Ui| {
                for other in &source.map.files {
                    if ui.selectable_label(other.file == file.file, name(&other.file)).clicked() {
                        self.send(SourceMessage::ShowFile(other.file.clone()));
                    }
                }
            };
            ComboBox::from_id_salt("file")
                .selected_text(name(&file.file))
                .show_ui(ui, choices)
                .response
        } else {
            ui.monospace(name(&file.file))
        };
        let read =
            session.source.text_of(&file.file).and_then(|it| it.as_ref().ok()?.path.as_ref());
        let path = read.map_or_else(|| file.file.name.to_string(), |it| it.display().to_string());
        response.on_hover_text(text::shorten(&path, 300));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.set_clip_rect(ui.max_rect().intersect(ui.clip_rect()));
            self.inlined_frames(ui, source);
        });
    }

    /// Such as "~String string.h:14, inlined at serve server.cpp:30". Each leads to its line.
    fn inlined_frames(&mut self, ui: &mut Ui, source: &StepSource) {
        // The outermost is the one that the reader knows, so a long chain loses its middle.
        let room = ((ui.available_width() / 250.0) as usize).max(2);
        let skipped = 1..1 + source.frames.len().saturating_sub(room);
        for (index, frame) in source.frames.iter().enumerate() {
            let function = names::shorten(&frame.function, FRAME_COLUMNS);
            let title = text::shorten(&format!("{} in {function}", frame.place), 60).into_owned();
            if skipped.contains(&index) {
                if index == skipped.start {
                    let chain =
                        source.frames.iter().map(|it| format!("{} in {}", it.place, it.function));
                    ui.weak("…").on_hover_text(Vec::from_iter(chain.take(40)).join("\n"));
                }
                continue;
            }
            if index > 0 {
                ui.label(RichText::new("inlined at").size(12.5).weak());
            }
            if ui.link(RichText::new(title).size(12.5)).clicked() {
                self.drafts.source.wanted = Some(frame.place.clone());
                self.send(SourceMessage::SetOpen { is_open: true });
                self.send(SourceMessage::ShowFile(frame.place.file.clone()));
            }
        }
    }

    /// Lets the user put the function's own file into exports and saved views. Gives whether that changed.
    pub(super) fn source_checkbox(&mut self, ui: &mut Ui, session: &Session) -> bool {
        let own = session.drawn.as_ref().and_then(|it| it.source.as_ref()?.map.files.first());
        let read = || Some(session.source.text_of(&own?.file)?.as_ref().ok()?.text.clone());
        let shared = &session.view.appearance.source;
        let Some(source) = shared.clone().or_else(read) else { return false };
        let mut is_shared = shared.is_some();
        let title = format!("Include the text of {}", text::shorten(file_name(&source.file), 40));
        let hint = "A picture gets the function's lines, and a saved view the whole file.";
        let has_changed = ui.checkbox(&mut is_shared, title).on_hover_text(hint).changed();
        if has_changed {
            self.change_appearance(session, |it| it.source = is_shared.then_some(source));
        }
        has_changed
    }

    fn source_lines(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        drawn: &DrawnStep,
        source: &StepSource,
        file: &FileLines,
    ) {
        let (name, read) = (file_name(&file.file), session.source.text_of(&file.file));
        let remark = match read {
            Some(Ok(found)) => found.has_changed.then(|| {
                format!("{name} has changed since it was compiled, so these lines may be the wrong ones.")
            }),
            Some(Err(error)) => Some(format!("{name} {error}. These of its lines have code.")),
            None => return ui.take_available_space(),
        };
        if let Some(remark) = remark {
            let remark = RichText::new(text::shorten(&remark, 300)).size(12.5);
            style::section().inner_margin(Margin::symmetric(12, 2)).show(ui, |ui| {
                ui.label(remark.color(style::ink(self.theme, Ink::Tone(Tone::Warning))))
            });
        }
        let rows = Rows::of(file, read.and_then(|it| Some(&*it.as_ref().ok()?.text)));
        let mut area = ScrollArea::both().id_salt("source").auto_shrink(false);
        if let Some(row) = self.drafts.source.row_to_show(session, drawn, source, file, &rows) {
            area = area.vertical_scroll_offset((row as f32 - 2.0).max(0.0) * LINE);
        }
        let picked = session.picked_line().map(std::slice::from_ref);
        let lit = picked.unwrap_or(&source.lines).iter().filter(|it| it.file == file.file);
        let lit = Vec::from_iter(lit.map(|it| it.line));
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, LINE, rows.count(), |ui, shown| {
            self.drafts.source.rows = shown.clone();
            let mut named = Ink::Family(0);
            for (line, written) in shown.map(|row| rows.line(row)) {
                let (code, place) =
                    (file.lines.get(&line), SourceLine { file: file.file.clone(), line });
                let ink = code.and_then(|code| code.holders.first()).map(|holder| holder.ink);
                let is_named = ink.is_some_and(|ink| std::mem::replace(&mut named, ink) != ink);
                let look =
                    Look { is_lit: lit.contains(&line), is_named: is_named || written.is_empty() };
                self.source_line(ui, place, &written, code, look);
            }
        });
    }

    fn source_line(
        &mut self,
        ui: &mut Ui,
        place: SourceLine,
        written: &str,
        code: Option<&LineCode>,
        Look { is_lit, is_named }: Look,
    ) {
        let (theme, written) = (self.theme, text::printable(written));
        let end = GUTTER + text::columns(&written) as f32 * COLUMN;
        let sense = if code.is_some() { Sense::click() } else { Sense::hover() };
        let (rect, response) =
            ui.allocate_exact_size(vec2(end.max(ui.available_width()), LINE), sense);
        let name = || format!("{place} {}", written.trim()).trim_end().to_owned();
        response.widget_info(|| WidgetInfo::selected(Role::Button, code.is_some(), is_lit, name()));
        let (painter, font) = (ui.painter(), FontId::monospace(style::CODE_SIZE));
        let holders = code.map_or(&[][..], |code| &code.holders);
        // The body is the paper that the handlers are written on.
        if let Some(first) = holders.first().filter(|first| first.ink != Ink::Family(0)) {
            painter.rect_filled(rect, 0, color(theme.surface().mix(theme.ink(first.ink), 0.2)));
        }
        for (index, holder) in holders.iter().take(STRIPES).enumerate() {
            let corner = pos2(rect.left() + NUMBERS + 7.0 + index as f32 * STRIPE, rect.top());
            let stripe = Rect::from_min_size(corner, vec2(STRIPE - 0.5, LINE));
            painter.rect_filled(stripe, 0, style::ink(theme, holder.ink));
        }
        if is_lit || (response.hovered() && code.is_some()) {
            let width = if is_lit { 1.5 } else { 0.6 };
            painter.rect_stroke(
                rect,
                2,
                Stroke::new(width, color(theme.selection())),
                StrokeKind::Inside,
            );
        }
        let at = |x: f32| rect.left_center() + vec2(x, 0.0);
        let [muted, plain] = [Ink::Muted, Ink::Plain].map(|ink| style::ink(theme, ink));
        painter.text(at(NUMBERS), Align2::RIGHT_CENTER, place.line, font.clone(), muted);
        painter.text(
            at(GUTTER),
            Align2::LEFT_CENTER,
            &written,
            font,
            if code.is_some() { plain } else { muted },
        );
        if let Some(first) = holders.first().filter(|_| is_named) {
            let start = at(end + if written.is_empty() { 0.0 } else { 18.0 });
            painter.text(
                start,
                Align2::LEFT_CENTER,
                &first.label,
                FontId::proportional(11.5),
                muted,
            );
        }
        let Some(code) = code else { return };
        let response = response.on_hover_ui_at_pointer(|ui| {
            let blocks = cfgscope_basics::count(code.blocks().count(), "block");
            let labels = holders.iter().map(|holder| holder.label.to_string());
            ui.label(format!("{blocks}, in {}", cfgscope_analysis::prose::list(labels)));
        });
        if response.clicked() {
            self.send(SourceMessage::PickLine(place));
        }
    }
}

struct Look {
    is_lit: bool,
    /// Whether its funclet's name follows it.
    is_named: bool,
}

impl Scroll {
    /// A line that was asked for, a new subject's if that is out of sight, or a new function's first.
    fn row_to_show(
        &mut self,
        session: &Session,
        drawn: &DrawnStep,
        source: &StepSource,
        file: &FileLines,
        rows: &Rows<'_>,
    ) -> Option<usize> {
        let prepared = &drawn.request.prepared;
        let function = prepared.function.map(|id| prepared.document.function(id).name.clone());
        let shown = Some((function, file.file.clone(), rows.count()));
        let is_new_text = std::mem::replace(&mut self.shown, shown.clone()) != shown;
        let subject = Some((drawn.request.selection, source.lines.clone()));
        let is_new_subject = std::mem::replace(&mut self.subject, subject.clone()) != subject;
        let is_here = |line: &SourceLine| line.file == file.file;
        if let Some(wanted) = self.wanted.take_if(|line| is_here(line)) {
            return Some(rows.row_of(wanted.line));
        }
        let lit = source.lines.iter().find(|line| is_here(line)).map(|it| rows.row_of(it.line));
        if is_new_text {
            let start = source.map.start.as_ref().filter(|line| is_here(line)).map(|it| it.line);
            return lit.or_else(|| Some(rows.row_of(start.or(file.lines.keys().next().copied())?)));
        }
        let in_sight = self.rows.start..self.rows.end.saturating_sub(2);
        lit.filter(|row| {
            is_new_subject && session.picked_line().is_none() && !in_sight.contains(row)
        })
    }
}
