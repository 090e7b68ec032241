//! Finds the end of a function body and counts what is in it, without parsing it.

use memchr::{memchr2, memchr3};

use super::Cursor;
use crate::TokenKind::*;
use crate::{Opcode, Outline, Span};

#[derive(Default)]
struct Counter {
    outline: Outline,
    /// Whether the current block has been counted and has had no terminator yet.
    is_open: bool,
    /// How many parentheses and braces are open.
    depth: usize,
}

impl Counter {
    fn label(&mut self) {
        (self.depth, self.is_open) = (0, true);
        self.outline.blocks += 1;
    }

    fn word(&mut self, word: &str) {
        match Opcode::from_word(word) {
            Some(Opcode::CatchPad | Opcode::CleanupPad) => self.outline.funclets += 1,
            Some(Opcode::LandingPad) => self.outline.landing_pads += 1,
            Some(Opcode::Phi) => self.outline.phis += 1,
            Some(opcode) if opcode.is_terminator() => {
                self.outline.blocks += usize::from(!self.is_open);
                (self.depth, self.is_open) = (0, false);
            }
            _ => {}
        }
    }

    /// Counts a line that is laid out as LLVM prints it. False for one that needs the lexer.
    fn plain_line(&mut self, line: &str) -> bool {
        let statement = line.trim_ascii_start();
        if statement.is_empty() || statement.starts_with(';') {
            return true;
        }
        if statement.len() == line.len() {
            let length = line
                .bytes()
                .take_while(|it| it.is_ascii_alphanumeric() || b"._".contains(it))
                .count();
            let rest = line[length..].strip_prefix(':').map(str::trim_ascii_start);
            let is_label =
                length > 0 && rest.is_some_and(|it| it.is_empty() || it.starts_with(';'));
            if is_label {
                self.label();
            }
            return is_label;
        }
        let bytes = statement.as_bytes();
        if memchr3(b'{', b'}', b':', bytes).is_some()
            || memchr2(b'"', b'/', bytes).is_some()
            || statement.ends_with(['(', ','])
        {
            return false;
        }
        let result =
            statement.starts_with('%').then(|| statement.bytes().position(|it| it == b'='));
        let instruction = statement[result.flatten().map_or(0, |at| at + 1)..].trim_ascii_start();
        self.word(&instruction[..instruction.bytes().take_while(u8::is_ascii_lowercase).count()]);
        true
    }
}

impl Cursor<'_> {
    /// Scans from `start` up to the body's closing brace or, if that is missing, the next item.
    pub(super) fn outline(&mut self, start: usize) -> Outline {
        let mut counter = Counter::default();
        loop {
            if counter.depth == 0 && self.starts_line() {
                self.skip_lines(|line| counter.plain_line(line));
            }
            let kind = self.token.kind;
            let in_first_column =
                self.token.start == 0 || self.text.as_bytes()[self.token.start - 1] == b'\n';
            if kind == End
                || (kind == CloseBrace && (counter.depth == 0 || in_first_column))
                || (in_first_column && self.at_item())
            {
                let end = if kind == CloseBrace { self.token.start } else { self.previous.end };
                return Outline { span: Span::new(start..end.max(start)), ..counter.outline };
            }
            match kind {
                Label if counter.depth == 0 || in_first_column => counter.label(),
                Word => counter.word(self.spelling()),
                OpenParen | OpenBrace => counter.depth += 1,
                CloseParen | CloseBrace => counter.depth = counter.depth.saturating_sub(1),
                _ => {}
            }
            self.bump();
        }
    }
}
