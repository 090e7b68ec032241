//! One file that follows the reader's light or dark setting.

use std::collections::BTreeMap;
use std::fmt::Write;

const PROPERTIES: [&str; 2] = ["fill", "stroke"];

/// The light SVG or page, with a style sheet that gives it the colours of its dark twin where the reader
/// prefers those. A viewer that knows no such preference shows the light one.
pub fn following_scheme(light: &str, dark: &str) -> String {
    // By property and light colour, the dark colour that most elements need no word about.
    let mut usual: BTreeMap<(&str, &str), &str> = BTreeMap::new();
    let mut rules: BTreeMap<(bool, String), (&str, &str)> = BTreeMap::new();
    let (mut out, mut dark_lines) = (String::with_capacity(light.len()), dark.lines());
    let mut sheet = String::from("<style>@media (prefers-color-scheme: dark) {\n");
    for line in light.split_inclusive('\n') {
        let dark_line = dark_lines.next().unwrap_or_default();
        // A page keeps its own colours in one rule.
        if line.starts_with(":root {") {
            _ = writeln!(sheet, "{dark_line}");
        }
        let mut twins = dark_line.split_inclusive('>');
        for piece in line.split_inclusive('>') {
            let (twin, mut rest) = (twins.next().unwrap_or_default(), piece);
            let mut exceptions = Vec::new();
            for property in PROPERTIES {
                let Some(((at, own), (_, other))) =
                    color(piece, property).zip(color(twin, property))
                else {
                    continue;
                };
                let is_exception = *usual.entry((property, own)).or_insert(other) != other;
                let selector = match is_exception {
                    true => format!("data-dark-{property}=\"{other}\""),
                    false => format!("{property}=\"{own}\""),
                };
                exceptions.extend(is_exception.then(|| (at, selector.clone())));
                rules.insert((is_exception, selector), (property, other));
            }
            if let Some(&(at, _)) = exceptions.first() {
                out += &piece[..at];
                exceptions.iter().for_each(|(_, attribute)| _ = write!(out, " {attribute}"));
                rest = &piece[at..];
            }
            out += rest;
        }
    }

    for ((_, selector), (property, color)) in rules {
        _ = writeln!(sheet, "[{selector}] {{ {property}: {color} }}");
    }
    let at = out.rfind("</svg>").unwrap_or(out.len());
    out.insert_str(at, &(sheet + "}</style>\n"));
    out
}

/// Where the tag that ends this piece gives a property a colour, and that colour. Users' text
/// comes before the tag, or has its quotes escaped.
fn color<'a>(piece: &'a str, property: &str) -> Option<(usize, &'a str)> {
    let (tag, attribute) = (piece.rfind('<')?, format!(" {property}=\"#"));
    let at = tag + piece[tag..].find(&attribute)?;
    Some((at, piece.get(at + attribute.len() - 1..)?.get(..7)?))
}
