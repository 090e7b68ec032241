//! What may have happened to text on its way here, to judge by the lines around an error.

use cfgscope_ir::Span;

/// How many bytes on either side are looked at.
const REACH: usize = 2000;
/// No terminal is narrower.
const LEAST_WIDTH: usize = 60;

pub(super) fn hint(source: &str, span: Span) -> Option<&'static str> {
    let at = span.range().start;
    let before = source.get(source.floor_char_boundary(at.saturating_sub(REACH))..at)?;
    let after = source.get(at..source.floor_char_boundary(at + REACH))?;
    let mut earlier = before.rsplit('\n');
    let line = [earlier.next()?, after.split('\n').next()?].concat();
    let previous = earlier.next().unwrap_or_default();
    if line.contains(['“', '”']) {
        Some("This line has curly quotes, as word processors write. IR needs straight ones.")
    } else if ["&quot;", "&#34;", "&lt;", "&gt;"].iter().any(|entity| line.contains(entity)) {
        Some("This line has HTML escapes. Copy it from the page, not from the page's source.")
    } else if line.split('@').skip(1).any(starts_demangled) {
        Some(
            "A name here seems to be demangled. Turn that off, as in Compiler Explorer's output options, or put the name in quotes.",
        )
    } else if is_wrapped(&[before, after].concat(), [previous, &line]) {
        Some("Long lines seem to have been wrapped, as by a terminal. Join them, or copy the file.")
    } else {
        None
    }
}

/// Such as `Pool::take`, `max<int>` or `square(int)(`.
fn starts_demangled(name: &str) -> bool {
    let rest = name.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    let has_two_lists = rest.starts_with('(') && rest.contains(")(");
    rest.len() < name.len() && (rest.starts_with("::") || rest.starts_with('<') || has_two_lists)
}

/// Whether one of these lines is the widest around, along with another.
fn is_wrapped(around: &str, lines: [&str; 2]) -> bool {
    let widths = || around.lines().map(|line| line.chars().count());
    let widest = widths().max().unwrap_or(0);
    widest >= LEAST_WIDTH
        && widths().filter(|&width| width == widest).count() > 1
        && lines.iter().any(|line| line.chars().count() == widest)
}
