//! One offline page that steps through frames, by seeking in the animated SVG.

use std::borrow::Borrow;

use super::animation::{Captions, film, stage};
use super::timing::{HOLD, MOVE};
use super::writer::{Writer, escape};
use crate::{Ink, Panels, Picture, Theme};

/// A page that steps through the frames by keyboard or buttons, and shows their narration. It opens
/// on the frame with this index.
pub fn html(frames: &[impl Borrow<Picture>], opening: usize) -> String {
    let frames: Vec<&Picture> = frames.iter().map(Borrow::borrow).collect();
    let theme = frames.first().map(|frame| frame.theme).unwrap_or_default();
    let title = escape(frames.first().map_or("", |frame| &frame.diagram.title));
    let mut out = head(&title, theme);
    writeln!(
        out,
        "{}</style>\n</head>\n<body>\n<aside>\n<h1>{title}</h1>",
        include_str!("player.css")
    );
    writeln!(out, "{}<div aria-live=\"polite\">", include_str!("player.html"));
    let bounds = stage(&frames);
    for (index, frame) in frames.iter().enumerate() {
        let hidden = if index == opening { "" } else { " hidden" };
        let focus = frame.focus().map_or(String::new(), |rect| {
            format!(
                r#" data-x="{:.0}" data-y="{:.0}""#,
                rect.center().x - bounds.center().x,
                rect.center().y - bounds.y0
            )
        });
        write!(out, "<section{focus}{hidden}><h2>{}</h2>", with_code(&frame.diagram.caption));
        frame
            .diagram
            .narration
            .lines()
            .for_each(|paragraph| write!(out, "<p>{}</p>", with_code(paragraph)));
        writeln!(out, "</section>");
    }
    writeln!(
        out,
        "</div>\n</aside>\n<main class=\"fit\">\n{}</main>",
        film(&frames, Captions::Omitted)
    );
    writeln!(
        out,
        "<script>\nconst HOLD = {HOLD}, MOVE = {MOVE};\n{}</script>",
        include_str!("player.js")
    );
    out.text + "</body>\n</html>\n"
}

/// A page with the panels' picture, and nothing else.
pub fn panels_page(panels: &Panels) -> String {
    let mut out = head(&escape(&panels.title), panels.theme);
    writeln!(out, "body {{ margin: 0; background: var(--background); text-align: center; }}");
    writeln!(out, "</style>\n</head>\n<body>\n{}</body>\n</html>", super::panels(panels));
    out.text
}

/// The start of a page, up to the first rule of its style sheet. The title is escaped.
fn head(title: &str, theme: Theme) -> Writer {
    let mut out = Writer::new(theme);
    writeln!(out, "<!DOCTYPE html>\n<html lang=\"en-GB\">\n<head>\n<meta charset=\"utf-8\">");
    writeln!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#);
    writeln!(out, "<title>{title} · cfgscope</title>\n<style>");
    let [text, muted, accent] = [Ink::Plain, Ink::Muted, Ink::Label].map(|ink| theme.ink(ink));
    let scheme = if theme == Theme::Dark { "dark" } else { "light" };
    write!(
        out,
        ":root {{ color-scheme: {scheme}; --text: {text}; --muted: {muted}; --accent: {accent};"
    );
    let (background, surface, border) = (theme.background(), theme.surface(), theme.border());
    writeln!(out, " --background: {background}; --surface: {surface}; --border: {border}; }}");
    out
}

/// Safe text, in which what stood between backticks is code.
fn with_code(prose: &str) -> String {
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => escape(piece).into_owned(),
        _ => format!("<code>{}</code>", escape(piece)),
    };
    prose.split('`').enumerate().map(piece).collect()
}
