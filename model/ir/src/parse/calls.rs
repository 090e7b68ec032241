//! Calls, invokes and callbrs, with their arguments and operand bundles.

use std::sync::Arc;

use super::Parsed;
use super::body::BodyParser;
use crate::TokenKind::*;
use crate::{Bundle, Call, Constant, ConstantKind, Detail, Opcode, Operand, Type, Value};

impl BodyParser<'_> {
    /// Reads from after the opcode, and gives the result's type.
    pub(super) fn call(&mut self) -> Parsed<Type> {
        self.cursor.skip_to_type()?;
        let written = self.cursor.ty()?;
        let result = match self.module.resolve(&written) {
            Type::Function(signature) => signature.result.clone(),
            _ => written,
        };
        // The callee's type is not written. It is a pointer of some kind.
        self.operand(Type::Ptr(0))?;
        self.list(
            OpenParen,
            |this| if this.cursor.eat(Ellipsis) { Ok(()) } else { this.argument() },
        )?;
        let argument_count = self.inst.operands.len() - 1;

        let start = self.cursor.token.start;
        while self.at_function_attribute() {
            self.cursor.skip_attribute()?;
        }
        let (attributes, bundles) = (self.cursor.text_since(start), self.bundles()?);
        self.inst.detail = Detail::Call(Box::new(Call { argument_count, bundles, attributes }));

        if self.inst.opcode != Opcode::Call {
            self.cursor.expect_word("to")?;
            self.target()?;
        }
        if self.inst.opcode == Opcode::Invoke {
            self.cursor.expect_word("unwind")?;
            self.target()?;
        } else if self.inst.opcode == Opcode::CallBr {
            self.list(OpenBracket, Self::target)?;
        }
        Ok(result)
    }

    fn at_function_attribute(&self) -> bool {
        let cursor = &self.cursor;
        // On a new line after a call, a word is taken for the next instruction.
        let may_follow = || !cursor.starts_line() || self.inst.opcode != Opcode::Call;
        match cursor.token.kind {
            AttributeGroup | String => true,
            Word => cursor.word() != "to" && !cursor.at_statement() && may_follow(),
            _ => false,
        }
    }

    fn bundles(&mut self) -> Parsed<Vec<Bundle>> {
        let mut bundles = Vec::new();
        if self.cursor.at(OpenBracket) {
            self.list(OpenBracket, |this| {
                let tag = this.cursor.expect(String, "a bundle's tag")?;
                let tag = this.cursor.text.substr(tag.start + 1..tag.end - 1);
                let first = this.inst.operands.len();
                this.list(OpenParen, Self::argument)?;
                bundles.push(Bundle { tag, operands: first..this.inst.operands.len() });
                Ok(())
            })?;
        }
        Ok(bundles)
    }

    /// Reads `type attributes value` as the next operand.
    pub(super) fn argument(&mut self) -> Parsed<()> {
        let ty = self.cursor.ty()?;
        if ty == Type::Metadata {
            let start = self.cursor.token.start;
            self.metadata()?;
            let (text, kind) = (self.cursor.text_since(start), ConstantKind::Metadata);
            let constant = Arc::new(Constant { text, kind, operands: Vec::new() });
            self.inst.operands.push(Operand::new(ty, Value::Constant(constant)));
            return Ok(());
        }
        while self.at_argument_attribute() {
            self.cursor.skip_attribute()?;
        }
        self.operand(ty)
    }

    fn at_argument_attribute(&self) -> bool {
        match self.cursor.token.kind {
            Word => !self.cursor.at_constant_word(),
            String => self.cursor.spelling().starts_with('"'),
            _ => false,
        }
    }

    /// Steps over one metadata operand, noting the locals in it.
    pub(super) fn metadata(&mut self) -> Parsed<()> {
        let mut depth = 0_usize;
        loop {
            let cursor = &self.cursor;
            let kind = cursor.token.kind;
            if depth == 0 && (kind == Comma || kind.closes()) {
                return Ok(());
            }
            if kind == Invalid || kind == End || (cursor.starts_line() && cursor.at_definition()) {
                return Err(cursor.expected("the rest of the metadata"));
            }
            // A value follows its type and ends its operand. Any other `%name` is a type.
            if kind == Local && matches!(cursor.peek(), Comma | CloseParen) && self.follows_type() {
                self.mentions.push(cursor.token);
            }
            depth = depth + usize::from(kind.opens()) - usize::from(kind.closes());
            self.cursor.bump();
        }
    }

    pub(super) fn follows_type(&self) -> bool {
        let previous = self.cursor.previous;
        match previous.kind {
            Word => Type::from_word(&self.cursor.text[previous.range()]).is_some(),
            kind => kind.closes() || kind == Star || kind == Local,
        }
    }
}
