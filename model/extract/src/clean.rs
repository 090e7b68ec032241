//! Removes what terminals, web pages and other systems add to text.

use memchr::{memchr, memchr3};

const ESCAPE: char = '\x1b';

/// Makes every line end `\n`, drops terminal codes, and turns invisible characters outside strings into spaces.
pub(crate) fn clean(text: String) -> String {
    let bytes = text.as_bytes();
    // 0xC2, 0xE2 and 0xEF start the invisible characters in UTF-8.
    if memchr3(b'\r', ESCAPE as u8, 0, bytes).or_else(|| memchr3(0xC2, 0xE2, 0xEF, bytes)).is_none()
    {
        return text;
    }
    let mut cleaned = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        // A file converted twice has `\r\r\n`.
        let body = line.strip_suffix('\n').map(|body| body.trim_end_matches('\r'));
        push_line(&mut cleaned, body.unwrap_or(line));
        cleaned.extend(body.map(|_| '\n'));
    }
    cleaned
}

fn push_line(cleaned: &mut String, line: &str) {
    if line.is_ascii() && memchr3(b'\r', ESCAPE as u8, 0, line.as_bytes()).is_none() {
        return cleaned.push_str(line);
    }
    let mut in_string = false;
    let mut rest = line;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match character {
            ESCAPE => rest = after_terminal_code(rest),
            '\r' => {
                in_string = false;
                cleaned.push('\n');
            }
            '\u{200b}' | '\u{feff}' if !in_string => {}
            '\0' | '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' if !in_string => {
                cleaned.push(' ')
            }
            _ => {
                in_string ^= character == '"';
                cleaned.push(character);
            }
        }
    }
}

/// Skips the rest of a code such as `ESC [ 1 ; 32 m` or `ESC ( B`.
fn after_terminal_code(text: &str) -> &str {
    let Some(code) = text.strip_prefix(['[', '(']) else { return text };
    let end = code.trim_start_matches(|c| matches!(c, ' '..='?'));
    end.strip_prefix(|c| matches!(c, '@'..='~')).unwrap_or(end)
}

/// Where the line that holds `offset` ends, before its `\n`.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |length| offset + length)
}
