//! Finds the end of a function body and counts what is in it, without parsing it.

use super::Cursor;
use crate::TokenKind::*;
use crate::{Opcode, Outline, Span};

impl Cursor<'_> {
    /// Scans from `start` up to the body's closing brace or, if that is missing, the next item.
    pub(super) fn outline(&mut self, start: usize) -> Outline {
        let mut outline = Outline::default();
        let mut depth = 0_usize;
        // Whether the current block has been counted and has had no terminator yet.
        let mut is_open = false;
        loop {
            let kind = self.token.kind;
            let in_first_column =
                self.token.start == 0 || self.text.as_bytes()[self.token.start - 1] == b'\n';
            if kind == End
                || (kind == CloseBrace && (depth == 0 || in_first_column))
                || (in_first_column && self.at_item())
            {
                let end = if kind == CloseBrace { self.token.start } else { self.previous.end };
                return Outline { span: Span::new(start..end.max(start)), ..outline };
            }
            match kind {
                Label if depth == 0 || in_first_column => {
                    (depth, is_open) = (0, true);
                    outline.blocks += 1;
                }
                Word => match Opcode::from_word(self.spelling()) {
                    Some(Opcode::CatchPad | Opcode::CleanupPad) => outline.funclets += 1,
                    Some(Opcode::LandingPad) => outline.landing_pads += 1,
                    Some(Opcode::Phi) => outline.phis += 1,
                    Some(opcode) if opcode.is_terminator() => {
                        outline.blocks += usize::from(!is_open);
                        (depth, is_open) = (0, false);
                    }
                    _ => {}
                },
                OpenParen | OpenBrace => depth += 1,
                CloseParen | CloseBrace => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.bump();
        }
    }
}
