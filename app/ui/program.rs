//! A lesson's program, in a column too narrow for the source pane: long lines wrap.

use std::ops::RangeInclusive;
use std::sync::{Arc, Weak};

use cfgscope_analysis::{SourceLine, file_name};
use cfgscope_annotations::Tone;
use cfgscope_diagram::{ADVANCE, Ink, text};
use cfgscope_scene::{FileLines, SourceText};
use eframe::egui::{Align2, FontId, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::paint::color;
use super::{Panels, style};
use crate::samples;
use crate::state::{DrawnStep, LessonPlayer, Session, SourceMessage};

/// Between the numbers and the text, where the stripe goes.
const GUTTER: f32 = 12.0;
const MAX_COLUMNS: usize = 500;

#[derive(Default)]
pub(super) struct Draft {
    /// The program and the columns that the rows are for.
    wrapped: (Weak<SourceText>, usize),
    /// Each with its line's number.
    rows: Vec<(u32, String)>,
    /// The lines that were last brought into sight, and the height that there was.
    shown: Option<(RangeInclusive<u32>, f32)>,
}

impl Draft {
    fn wrap(&mut self, program: &Arc<SourceText>, columns: usize) {
        if (self.wrapped.0.as_ptr(), self.wrapped.1) == (Arc::as_ptr(program), columns) {
            return;
        }
        let numbers = samples::preamble_lines(program.as_str()) as u32 + 1..;
        let lines = numbers.map_while(|number| Some((number, program.line(number, MAX_COLUMNS)?)));
        let rows = lines.flat_map(|(number, line)| {
            wrapped(&line, columns).into_iter().map(move |row| (number, row))
        });
        *self =
            Self { wrapped: (Arc::downgrade(program), columns), rows: rows.collect(), shown: None };
    }

    /// In rows, the offset that has these lines in the middle, or else their start at the top.
    fn offset_for(&mut self, lines: RangeInclusive<u32>, rows: f32) -> Option<f32> {
        let first = self.rows.partition_point(|row| row.0 < *lines.start()) as f32;
        let end = self.rows.partition_point(|row| row.0 <= *lines.end()) as f32;
        let asked = Some((lines, rows));
        let is_new = std::mem::replace(&mut self.shown, asked.clone()) != asked;
        let last = self.rows.len() as f32 - rows;
        is_new.then(|| ((first + end - rows) / 2.0).ceil().min(first).min(last).max(0.0))
    }
}

fn wrapped(line: &str, columns: usize) -> Vec<String> {
    let line = text::printable(line);
    if text::columns(&line) <= columns {
        return vec![line.into_owned()];
    }
    let indent = (line.len() - line.trim_start().len()).min(columns / 2);
    let rows = text::wrap(&line, columns.saturating_sub(indent + 4)).into_iter().enumerate();
    rows.map(|(index, row)| " ".repeat(indent + 4 * usize::from(index > 0)) + &row).collect()
}

impl Panels<'_> {
    /// The page's lines are marked, or else those of the subject. With debug locations, a stripe has
    /// the colour of each line's funclet, and a click finds its code.
    pub(super) fn program(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        player: &LessonPlayer,
        drawn: &DrawnStep,
    ) {
        let Some(program) = &player.played().resolved.program else { return };
        let source = drawn.source.as_ref();
        let is_it = |it: &&FileLines| file_name(&it.file) == file_name(&program.file);
        let file = source.and_then(|source| source.map.files.iter().find(is_it));
        let of_subject = source.iter().flat_map(|source| &source.lines);
        let lit = session.picked_line().map_or(Vec::from_iter(of_subject), |line| vec![line]);
        let lit = lit.into_iter().filter(|it| Some(&it.file) == file.map(|file| &file.file));
        let has_played = drawn.request.step != player.played().resolved.view.step;
        let is_explored =
            (session.selection.is_some() && !drawn.request.is_selection_given) || has_played;
        let whole = source.and_then(|it| it.map.extent()).filter(|_| file.is_some()).map(|it| it.1);
        // What was inlined counts at its call, so that the function stays in sight.
        let is_own = |line: &u32| whole.as_ref().is_none_or(|whole| whole.contains(line));
        let mut marked = Vec::from_iter(lit.map(|it| it.line).filter(is_own));
        if marked.is_empty() || !(is_explored || player.current().lines.is_empty()) {
            marked.clone_from(&player.current().lines);
        }

        let size = self.lesson_text_size(ui) * 0.8;
        let height = (size * 1.3).round();
        let (font, column) = (FontId::monospace(size), size * ADVANCE as f32);
        let numbers = (program.line_count().to_string().len() as f32 + 0.5) * column;
        let columns = (ui.available_width() - numbers - GUTTER) / column - 1.0;
        let mut draft = std::mem::take(&mut self.drafts.lesson.program);
        draft.wrap(program, columns as usize);
        let ends = marked.iter().min().zip(marked.iter().max()).map(|(low, high)| *low..=*high);
        let lines = ends.or(whole).unwrap_or(1..=1);
        let mut area = ScrollArea::vertical().id_salt("program").min_scrolled_height(0.0);
        let offset = draft.offset_for(lines, ui.available_height() / height);
        if let Some(offset) = offset.filter(|_| session.picked_line().is_none()) {
            area = area.vertical_scroll_offset(offset * height);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.auto_shrink(false).show_rows(ui, height, draft.rows.len(), |ui, shown| {
            let mut numbered = None;
            for (line, written) in draft.rows.get(shown).unwrap_or_default() {
                let (code, is_marked) =
                    (file.and_then(|it| it.lines.get(line)), marked.contains(line));
                let sense = if code.is_some() { Sense::CLICK } else { Sense::hover() };
                let (rect, response) =
                    ui.allocate_exact_size(vec2(ui.available_width(), height), sense);
                response.widget_info(|| {
                    WidgetInfo::selected(Role::Button, true, is_marked, written.trim())
                });
                let painter = ui.painter();
                if is_marked {
                    painter.rect_filled(rect, 0, color(self.theme.tint(Ink::Tone(Tone::Focus))));
                }
                let at = |x: f32| rect.left_center() + vec2(numbers + x, 0.0);
                if let Some(holder) = code.and_then(|code| code.holders.first()) {
                    let stripe = Rect::from_center_size(at(GUTTER / 2.0), vec2(4.0, height));
                    painter.rect_filled(stripe, 0, style::ink(self.theme, holder.ink));
                }
                let [muted, plain] =
                    [Ink::Muted, Ink::Plain].map(|ink| style::ink(self.theme, ink));
                if numbered.replace(line) != Some(line) {
                    painter.text(at(0.0), Align2::RIGHT_CENTER, line, font.clone(), muted);
                }
                painter.text(at(GUTTER), Align2::LEFT_CENTER, written, font.clone(), plain);
                if let Some(file) = file.filter(|_| response.clicked()) {
                    self.send(SourceMessage::PickLine(SourceLine {
                        file: file.file.clone(),
                        line: *line,
                    }));
                }
            }
        });
        self.drafts.lesson.program = draft;
    }
}
