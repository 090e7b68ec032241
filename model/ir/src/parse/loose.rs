//! Instructions with no known grammar: those from a later LLVM, and broken ones.

use super::body::BodyParser;
use super::{Cursor, Parsed};
use crate::TokenKind::*;
use crate::{Opcode, ProblemKind, Type};

impl BodyParser<'_> {
    /// Accepts a word that is followed by what looks like operands.
    pub(super) fn unknown_instruction(&mut self, has_name: bool) -> Parsed<()> {
        let first = self.cursor.clone();
        if has_name && first.starts_line() {
            return Err(first.expected("an instruction"));
        }
        if !first.at(Word) || first.at_type() || first.at_continuation() {
            return Err(first.unexpected("an instruction"));
        }
        self.loose_instruction(has_name, false);
        let is_one_word = self.cursor.previous == first.token;
        let has_operands = !self.inst.operands.is_empty() || !self.inst.targets.is_empty();
        if !(has_name || has_operands || is_one_word) {
            return Err(first.unexpected("an instruction"));
        }
        let message =
            format!("`{}` is not an LLVM 22 instruction; it is kept as written", first.word());
        self.scope.report(ProblemKind::UnknownInstruction, first.span_of(first.token), message);
        Ok(())
    }

    /// Takes the tokens up to the next statement as they are, with holes for locals and labels.
    pub(super) fn loose_instruction(&mut self, has_name: bool, ends_block: bool) {
        let (mut depth, mut ty, mut failed_at) = (0_usize, Type::Unknown, 0);
        // Something must be consumed, or the caller would start here again.
        let mut must_advance = !has_name;
        while std::mem::take(&mut must_advance) || !self.cursor.at_loose_end(depth) {
            let before = self.cursor.clone();
            if self.loose_operand(&mut ty, before.token.start < failed_at).is_none() {
                failed_at = failed_at.max(self.cursor.token.start);
                self.cursor = before;
                let kind = self.cursor.bump().kind;
                depth =
                    (depth + usize::from(kind.opens())).saturating_sub(usize::from(kind.closes()));
            }
        }
        let ends_block = ends_block || !self.inst.targets.is_empty();
        self.inst.opcode = if ends_block { Opcode::UnknownTerminator } else { Opcode::Unknown };
        self.inst.ty = if has_name { Type::Unknown } else { Type::Void };
    }

    /// Reads a label, a value or a type, if there is one. A value has the last type seen.
    fn loose_operand(&mut self, ty: &mut Type, is_in_failed_text: bool) -> Option<()> {
        let cursor = &self.cursor;
        match cursor.token.kind {
            Word if cursor.word() == "label" => self.target().ok(),
            Global => self.operand(Type::Ptr(0)).ok(),
            Local if self.at_local_value() => self.operand(ty.clone()).ok(),
            Integer | Number if self.follows_type() => self.operand(ty.clone()).ok(),
            // Retrying each level of a nest would multiply the time by its depth.
            _ if is_in_failed_text => {
                *ty = Type::from_word(cursor.word())?;
                self.cursor.eat(Word).then_some(())
            }
            _ if cursor.at_type() => self.cursor.ty().ok().map(|read| *ty = read),
            _ => None,
        }
    }

    /// Whether the current `%name` is a value rather than a type.
    fn at_local_value(&self) -> bool {
        let mut ahead = self.cursor.clone();
        let name = self.cursor.name(ahead.bump());
        let precedes_value =
            matches!(ahead.token.kind, Star | Local | Global) && !ahead.starts_line();
        self.follows_type() || !(precedes_value || self.module.types.contains_key(&name))
    }
}

impl Cursor<'_> {
    /// At something that can only carry on an instruction from the line before.
    fn at_continuation(&self) -> bool {
        matches!(self.spelling(), "," | "[" | "to" | "unwind" | "cleanup" | "catch" | "filter")
    }

    fn at_loose_end(&self, depth: usize) -> bool {
        let continues = || depth > 0 || self.previous.kind == Comma || self.at_continuation();
        self.at(End) || (self.starts_line() && (self.at_statement() || !continues()))
    }
}
