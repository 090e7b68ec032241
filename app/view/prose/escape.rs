//! Plain text as the Markdown that looks the same.

use super::spans;

/// In `text`, only `code` is marked up. No more is escaped than must be, since people edit the result.
pub(crate) fn as_markdown(text: &str) -> String {
    // Markdown's code cannot hold a line break.
    let letters = Vec::from_iter(spans(text).iter().flat_map(|span| {
        span.text.chars().map(|letter| (letter, span.is_code && !"\r\n".contains(letter)))
    }));
    let is_break = |it: &(char, bool)| it.0 == '\n';
    let runs = Vec::from_iter(letters.chunk_by(|a, b| is_break(a) == is_break(b)));
    let mut markdown = String::new();
    for (index, run) in runs.iter().enumerate() {
        let is_between_lines = index > 0 && index + 1 < runs.len();
        match run.len() {
            _ if !is_break(&run[0]) => line(run, &mut markdown),
            1 if is_between_lines => markdown += "\\\n",
            2 if is_between_lines => markdown += "\n\n",
            count => markdown += &"&#10;".repeat(count),
        }
    }
    markdown
}

/// Each letter comes with whether it is code.
fn line(letters: &[(char, bool)], markdown: &mut String) {
    let digits = letters.iter().take_while(|it| it.0.is_ascii_digit()).count();
    let is_word = |at: usize| letters.get(at).is_some_and(|it| it.0.is_alphanumeric() && !it.1);
    let mut at = 0;
    for run in letters.chunk_by(|a, b| a.1 && b.1) {
        let (letter, is_code) = run[0];
        let is_at_edge = at == 0 || at + 1 == letters.len();
        if is_code {
            let code = String::from_iter(run.iter().map(|it| it.0));
            let loses_spaces =
                code.starts_with(' ') && code.ends_with(' ') && code.contains(|it| it != ' ');
            let pad = if loses_spaces { " " } else { "" };
            *markdown += &format!("`{pad}{code}{pad}`");
        } else if letter == '\r' || (letter.is_whitespace() && is_at_edge) {
            *markdown += &format!("&#{};", u32::from(letter));
        } else {
            let is_markup = match letter {
                '\\' | '`' | '*' | '[' | ']' | '<' | '&' => true,
                '_' => at == 0 || !is_word(at - 1) || !is_word(at + 1),
                '#' | '>' | '-' | '+' | '=' | '~' => at == 0,
                '.' | ')' => at > 0 && at == digits,
                _ => false,
            };
            markdown.extend(is_markup.then_some('\\'));
            markdown.push(letter);
        }
        at += run.len();
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Block, BlockKind, Span, blocks};
    use super::*;

    #[test]
    fn any_text_looks_the_same_as_markdown() {
        const PARTS: [&str; 30] = [
            "*", "_", "<", ">", "#", "`", "`", "\\", "&", "amp;", "[", "]", "(", ")", "!", "-",
            "=", "+", "~", "1", ".", " ", "    ", "\t", "\n", "\n\n", "a", "é", "%", "'",
        ];
        let looks = |spans: &[Span]| {
            assert!(spans.iter().all(|span| !span.is_emphasised && !span.is_strong));
            let letters =
                spans.iter().flat_map(|it| it.text.chars().map(|c| (c, it.is_code && c != '\n')));
            Vec::from_iter(letters)
        };
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text = String::from_iter(
                (0..random.usize(..12)).map(|_| PARTS[random.usize(..PARTS.len())]),
            );
            let found = blocks(&as_markdown(&text));
            let is_plain = |it: &Block| it.kind == BlockKind::Paragraph && it.depth == 0;
            assert!(found.iter().all(is_plain), "{text:?}");
            let found = Vec::from_iter(found.iter().map(|block| looks(&block.spans)));
            assert_eq!(found.join(&[('\n', false); 2][..]), looks(&spans(&text)), "{text:?}");
        }
    }

    #[test]
    fn ordinary_sentences_stay_as_they_are() {
        let text = "Call `f(*p)` in %a_b.\n\nIt is 1 + 2 - 3 > 0 (always).";
        assert_eq!(as_markdown(text), text);
    }
}
