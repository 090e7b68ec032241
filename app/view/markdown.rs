//! A picture as Markdown, for a review. Whatever comes from the IR stays text.

use std::fmt::Write;

use cfgscope_diagram::text::printable;

/// A longer diff is cut: GitHub takes a comment of 65,536 characters.
const PATCH_BYTES: usize = 40_000;

/// The image and, if there is one, the diff folded away below it.
pub(crate) fn figure(file_name: &str, description: &str, patch: &str) -> String {
    let mut text = format!("![{}]({})\n", plain(description), link(file_name));
    if !patch.is_empty() {
        let end = patch.match_indices('\n').map(|it| it.0 + 1).take_while(|&it| it <= PATCH_BYTES);
        let (shown, rest) = patch.split_at(end.last().unwrap_or(0));
        _ = write!(text, "\n<details><summary>IR diff</summary>\n\n{}\n", fenced("diff", shown));
        if !rest.is_empty() {
            _ = writeln!(
                text,
                "Left out: {}.\n",
                cfgscope_basics::count(rest.lines().count(), "line")
            );
        }
        text += "</details>\n";
    }
    text
}

/// Inline code, in which a name such as `@main` does not mention anybody.
pub(crate) fn code(text: &str) -> String {
    let fence = fence(text, 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", printable(text))
}

/// `lines` ends in a line break.
pub(crate) fn fenced(language: &str, lines: &str) -> String {
    let fence = fence(lines, 3);
    format!("{fence}{language}\n{lines}{fence}\n")
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn plain(text: &str) -> String {
    let mut plain = String::new();
    for letter in printable(text).chars() {
        plain.extend("\\`*_[]<>&!~|$".contains(letter).then_some('\\'));
        plain.push(letter);
    }
    plain
}

fn link(file_name: &str) -> String {
    let spell = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    file_name.bytes().map(spell).collect()
}
