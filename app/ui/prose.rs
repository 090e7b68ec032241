//! Sentences and Markdown, with IR names in the code font and glossary terms explained on hover.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use cfgscope_diagram::{Ink, Theme};
use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{
    Align, Color32, FontId, Frame, Label, RichText, Role, ScrollArea, Stroke, Ui, vec2,
};

use super::{style, widgets};
use crate::view::prose::{self, Block, BlockKind, Span, code_in, pieces};

/// How far each list or quotation sets its text in.
const INDENT: f32 = 22.0;
/// Deeper ones would leave the text no room.
const MAX_DEPTH: usize = 5;

/// Each term, with what it means.
static GLOSSARY: LazyLock<Vec<(String, String)>> =
    LazyLock::new(|| ron::from_str(include_str!("../../assets/glossary.ron")).unwrap_or_default());

/// What a word means, if it is a term or the plural of one.
pub(super) fn definition(word: &str) -> Option<&'static str> {
    let is_it = |term: &str| {
        word.eq_ignore_ascii_case(term)
            || word.strip_suffix('s').is_some_and(|it| it.eq_ignore_ascii_case(term))
    };
    GLOSSARY.iter().find(|(term, _)| is_it(term)).map(|(_, meaning)| meaning.as_str())
}

/// Narration, in which only `code` is marked up.
pub(super) fn show(ui: &mut Ui, theme: Theme, text: &str, size: f32, ink: Ink) {
    Typesetter { theme, size, ink, explained: Vec::new() }.paragraph(ui, &prose::spans(text));
}

/// A lesson's text.
pub(super) fn markdown(ui: &mut Ui, theme: Theme, text: &str, size: f32, ink: Ink) {
    let mut typesetter = Typesetter { theme, size, ink, explained: Vec::new() };
    for (index, block) in prose::blocks(text).iter().enumerate() {
        if index > 0 && block.marker.is_none() {
            ui.add_space(size * 0.35);
        }
        ui.push_id((text, index), |ui| typesetter.block(ui, block));
    }
}

/// Lines that keep their shape, and scroll if they are too long.
pub(super) fn code_block(ui: &mut Ui, theme: Theme, code: &str, size: f32) {
    Frame::new().fill(style::shade(theme, 0.1)).corner_radius(5).inner_margin(7).show(ui, |ui| {
        ScrollArea::horizontal().auto_shrink([false, true]).show(ui, |ui| {
            let text = RichText::new(code.trim_end()).font(FontId::monospace(size - 2.5));
            ui.add(Label::new(text).extend().selectable(true));
        });
    });
}

struct Typesetter {
    theme: Theme,
    size: f32,
    ink: Ink,
    /// A term is underlined only where it first stands.
    explained: Vec<&'static str>,
}

impl Typesetter {
    fn block(&mut self, ui: &mut Ui, block: &Block) {
        if block.depth == 0 {
            return self.content(ui, block);
        }
        let row = ui.horizontal_top(|ui| {
            ui.add_space(INDENT * block.depth.min(MAX_DEPTH) as f32);
            ui.vertical(|ui| self.content(ui, block)).response.rect
        });
        if let Some(marker) = &block.marker {
            let job = LayoutJob::single_section(marker.clone(), self.format(&Span::default()));
            let galley = ui.painter().layout_job(job);
            let corner = row.inner.min - vec2(galley.size().x + 6.0, 0.0);
            ui.painter().galley(corner, galley, Color32::PLACEHOLDER);
        }
        if block.is_quoted {
            let bar = Stroke::new(3.0, style::shade(self.theme, 0.35));
            ui.painter().vline(row.response.rect.left() + 4.0, row.inner.y_range(), bar);
        }
    }

    fn content(&mut self, ui: &mut Ui, block: &Block) {
        match block.kind {
            BlockKind::Paragraph => self.paragraph(ui, &block.spans),
            BlockKind::Heading => Self { size: self.size + 3.0, explained: Vec::new(), ..*self }
                .paragraph(ui, &block.spans),
            BlockKind::Code => code_block(ui, self.theme, &block.text(), self.size),
            BlockKind::Rule => _ = ui.separator(),
        }
    }

    fn format(&self, span: &Span) -> TextFormat {
        TextFormat {
            line_height: Some((self.size * 1.4).round()),
            valign: Align::Center,
            italics: span.is_emphasised,
            // The fonts have no bold.
            background: if span.is_strong {
                style::accent_wash(self.theme)
            } else {
                Color32::TRANSPARENT
            },
            ..TextFormat::simple(FontId::proportional(self.size), style::ink(self.theme, self.ink))
        }
    }

    fn paragraph(&mut self, ui: &mut Ui, spans: &[Span]) {
        let (theme, size) = (self.theme, self.size);
        let mut job = LayoutJob::default();
        let mut terms: Vec<(Range<usize>, &str)> = Vec::new();
        for span in spans {
            let plain = self.format(span);
            let code = |ink| TextFormat {
                font_id: FontId::monospace(size - 1.5),
                color: style::ink(theme, ink),
                ..plain.clone()
            };
            if span.is_code {
                job.append(&span.text, 0.0, code(Ink::Keyword));
                continue;
            }
            for piece in pieces(&span.text) {
                let meaning = definition(piece).filter(|it| !self.explained.contains(it));
                let format = match (piece.as_bytes(), meaning) {
                    ([b'%', _, ..], _) => code(Ink::Label),
                    ([b'@', _, ..], _) => code(Ink::Global),
                    (_, Some(meaning)) => {
                        let start = job.text.chars().count();
                        terms.push((start..start + piece.len() + 1, meaning));
                        self.explained.push(meaning);
                        let underline = Stroke::new(1.0, style::shade(theme, 0.45));
                        TextFormat { underline, ..plain.clone() }
                    }
                    _ => plain.clone(),
                };
                job.append(piece, 0.0, format);
            }
        }
        let (position, galley, response) = Label::new(job).wrap().layout_in_ui(ui);
        let hovered = response
            .hover_pos()
            .map(|pointer| usize::from(galley.cursor_from_pos(pointer - position).index));
        let response = widgets::named(response, Role::Label, galley.text());
        ui.painter().galley(position, galley, Color32::PLACEHOLDER);
        if let Some((_, meaning)) =
            terms.iter().find(|(range, _)| hovered.is_some_and(|at| range.contains(&at)))
        {
            response.on_hover_text_at_pointer(*meaning);
        }
    }
}

/// The text without the backticks around its code, for where there is only one font.
pub(super) fn plain(text: &str) -> Cow<'_, str> {
    if text.contains('`') {
        pieces(text).map(|piece| code_in(piece).unwrap_or(piece)).collect::<String>().into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_glossary_has_pads_funclets_and_flow_blocks() {
        for word in ["pad", "catchpad", "cleanuppad", "catchswitch", "Funclets", "Flow"] {
            assert!(definition(word).is_some(), "{word}");
        }
    }
}
