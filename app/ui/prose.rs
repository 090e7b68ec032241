//! Sentences, with IR names in the code font and glossary terms explained on hover.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use cfgscope_diagram::{Ink, Theme};
use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{Align, Color32, FontId, Label, Role, Stroke, Ui};

use super::{style, widgets};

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

pub(super) fn show(ui: &mut Ui, theme: Theme, text: &str, size: f32, ink: Ink) {
    let plain = TextFormat {
        line_height: Some((size * 1.4).round()),
        valign: Align::Center,
        ..TextFormat::simple(FontId::proportional(size), style::ink(theme, ink))
    };
    let code = |ink| TextFormat {
        font_id: FontId::monospace(size - 1.5),
        color: style::ink(theme, ink),
        ..plain.clone()
    };
    let mut job = LayoutJob::default();
    let mut terms: Vec<(Range<usize>, &str)> = Vec::new();
    for piece in pieces(text) {
        let meaning =
            definition(piece).filter(|meaning| terms.iter().all(|(_, known)| known != meaning));
        match (piece.as_bytes(), meaning) {
            ([b'%', _, ..], _) => job.append(piece, 0.0, code(Ink::Label)),
            ([b'@', _, ..], _) => job.append(piece, 0.0, code(Ink::Global)),
            ([b'`', _, .., b'`'], _) => {
                job.append(&piece[1..piece.len() - 1], 0.0, code(Ink::Keyword))
            }
            (_, Some(meaning)) => {
                let start = job.text.chars().count();
                terms.push((start..start + piece.len() + 1, meaning));
                job.append(
                    piece,
                    0.0,
                    TextFormat {
                        underline: Stroke::new(1.0, style::shade(theme, 0.45)),
                        ..plain.clone()
                    },
                );
            }
            _ => job.append(piece, 0.0, plain.clone()),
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

/// The text without the backticks around its code, for where there is only one font.
pub(super) fn plain(text: &str) -> Cow<'_, str> {
    let bare = |piece| str::strip_prefix(piece, '`')?.strip_suffix('`');
    if text.contains('`') {
        pieces(text).map(|piece| bare(piece).unwrap_or(piece)).collect::<String>().into()
    } else {
        text.into()
    }
}

/// Splits text into names, `code`, words and single other characters.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let closed = |from: usize, quote: char| rest[from..].find(quote).map(|at| from + at + 1);
        let length = match rest.chars().next()? {
            // MSVC's names have backticks of their own, which an apostrophe closes: A::`vftable'.
            '`' => closed(1, '`').filter(|&end| !rest[..end].contains('\'')).unwrap_or(1),
            '%' | '@' if rest[1..].starts_with('"') => closed(2, '"').unwrap_or(1),
            '%' | '@' => name_length(rest),
            first if first.is_alphanumeric() => {
                rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len())
            }
            other => other.len_utf8(),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        Some(piece)
    })
}

/// With its sigil, and any scopes and template arguments that demangling gave it.
fn name_length(text: &str) -> usize {
    let mut depth = 0;
    let end = text.char_indices().skip(1).find(|&(at, letter)| {
        match letter {
            '<' if text[at..].contains('>') => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ => {
                return depth == 0 && !letter.is_ascii_alphanumeric() && !"-$._:~".contains(letter);
            }
        }
        false
    });
    // A full stop or colon at the end belongs to the sentence.
    text[..end.map_or(text.len(), |(at, _)| at)].trim_end_matches(['.', ':']).len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_code_stay_whole() {
        let found: Vec<_> =
            pieces("Go to %a.b. `x y` @\"q r\" é`").filter(|piece| *piece != " ").collect();
        assert_eq!(found, ["Go", "to", "%a.b", ".", "`x y`", "@\"q r\"", "é", "`"]);
        assert_eq!(pieces("@<A as B>::f<int>: it").next(), Some("@<A as B>::f<int>"));
    }

    #[test]
    fn the_backticks_in_msvc_names_do_not_start_code() {
        let text = "A::`vftable' has a slot for A::`scalar deleting destructor', as `why` says.";
        let code = pieces(text).filter(|piece| piece.starts_with('`') && piece.len() > 1);
        assert_eq!(code.collect::<Vec<_>>(), ["`why`"]);
    }

    #[test]
    fn the_glossary_has_pads_funclets_and_flow_blocks() {
        for word in ["pad", "catchpad", "cleanuppad", "catchswitch", "Funclets", "Flow"] {
            assert!(definition(word).is_some(), "{word}");
        }
    }
}
