//! Values other than locals.

use std::sync::Arc;

use super::{Cursor, Parsed};
use crate::TokenKind::*;
use crate::{Constant, ConstantKind, Opcode, Operand, Type, Value};

impl Cursor<'_> {
    /// At a word that starts a constant and so is no attribute.
    pub(super) fn at_constant_word(&self) -> bool {
        let word = self.word();
        keyword_constant(word).is_some()
            || matches!(word, "asm" | "blockaddress" | "splat" | "ptrauth")
            || matches!(word, "dso_local_equivalent" | "no_cfi")
            || Opcode::from_word(word).is_some()
    }

    pub(super) fn typed_constant(&mut self) -> Parsed<Operand> {
        let ty = self.ty()?;
        Ok(Operand { value: self.constant(&ty)?, ty })
    }

    pub(super) fn constant(&mut self, ty: &Type) -> Parsed<Value> {
        let simple = match self.token.kind {
            Global if !self.precedes_equals() => Some(Value::Global(self.name(self.token))),
            Integer => self.spelling().parse().ok().map(|number| Value::int(ty, number)),
            _ => keyword_constant(self.word()),
        };
        if let Some(value) = simple {
            self.bump();
            return Ok(value);
        }
        let (start, mut operands) = (self.token.start, Vec::new());
        let kind = self.nested(|this| this.compound(&mut operands))?;
        Ok(Value::Constant(Arc::new(Constant { text: self.text_since(start), kind, operands })))
    }

    fn compound(&mut self, operands: &mut Vec<Operand>) -> Parsed<ConstantKind> {
        let close = match self.token.kind {
            Integer | Number | String => return self.skip_tree().map(|()| ConstantKind::Literal),
            Word => return self.worded(operands),
            OpenBracket => CloseBracket,
            OpenBrace => CloseBrace,
            OpenAngle => CloseAngle,
            _ => return Err(self.expected("a value")),
        };
        self.bump();
        let is_packed = close == CloseAngle && self.eat(OpenBrace);
        let member = |this: &mut Self| this.typed_constant().map(|member| operands.push(member));
        self.list(if is_packed { CloseBrace } else { close }, member)?;
        if is_packed {
            self.expect(CloseAngle, "`>`")?;
        }
        Ok(ConstantKind::Aggregate)
    }

    fn worded(&mut self, operands: &mut Vec<Operand>) -> Parsed<ConstantKind> {
        match self.word() {
            "asm" => {
                while self.eat(Word) {}
                self.expect(String, "the assembly text")?;
                self.comma()?;
                self.expect(String, "the constraints")?;
                Ok(ConstantKind::InlineAsm)
            }
            "blockaddress" => {
                self.bump();
                self.expect(OpenParen, "`(`")?;
                let function = self.expect(Global, "a function")?;
                self.comma()?;
                let block = self.expect(Local, "a block")?;
                self.expect(CloseParen, "`)`")?;
                let (function, block) = (self.name(function), self.name(block));
                Ok(ConstantKind::BlockAddress { function, block })
            }
            "dso_local_equivalent" | "no_cfi" => {
                self.bump();
                operands.push(Operand::new(Type::Ptr(0), self.constant(&Type::Ptr(0))?));
                Ok(ConstantKind::Other)
            }
            _ => self.expression(operands),
        }
    }

    /// Reads `word flags (operands)`.
    fn expression(&mut self, operands: &mut Vec<Operand>) -> Parsed<ConstantKind> {
        let (before, opcode) = (self.clone(), Opcode::from_word(self.word()));
        self.bump();
        while opcode.is_some() && self.at(Word) && !self.at_type() && !self.starts_line() {
            if self.eat_word("inrange") || !self.eat(Word) {
                self.skip_tree()?;
            }
        }
        if !self.eat(OpenParen) {
            return Err(before.expected("a value"));
        }
        let mut kind = opcode.map_or(ConstantKind::Other, ConstantKind::Expression);
        if opcode == Some(Opcode::GetElementPtr) {
            kind = ConstantKind::ElementPointer(self.ty()?);
            self.comma()?;
        }
        self.list(CloseParen, |this| {
            this.eat_word("inrange");
            // A bare number is an index of an old extractvalue expression.
            if !this.eat(Integer) {
                operands.push(this.typed_constant()?);
            }
            if this.eat_word("to") { this.ty().map(drop) } else { Ok(()) }
        })?;
        Ok(kind)
    }
}

fn keyword_constant(word: &str) -> Option<Value> {
    Some(match word {
        "true" => Value::TRUE,
        "false" => Value::FALSE,
        "null" => Value::Null,
        "none" => Value::None,
        "undef" => Value::Undef,
        "poison" => Value::Poison,
        "zeroinitializer" => Value::Zero,
        _ => return None,
    })
}
