//! Narration, made fit for a picture.

use std::borrow::Cow;

/// Prose without the backticks that set off code in a terminal.
pub fn without_backticks(prose: &str) -> Cow<'_, str> {
    if prose.contains('`') { prose.replace('`', "").into() } else { prose.into() }
}

/// At most so many sentences from the start.
pub fn first_sentences(prose: &str, count: usize) -> &str {
    let mut is_code = false;
    let mut ends = prose.char_indices().filter(|&(at, letter)| {
        is_code ^= letter == '`';
        !is_code && matches!(letter, '.' | '?' | '!') && prose[at + 1..].starts_with([' ', '\n'])
    });
    ends.nth(count.saturating_sub(1)).map_or(prose, |(at, _)| &prose[..=at])
}
