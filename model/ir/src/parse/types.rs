//! Types, and the attributes and flags around them.

use std::sync::Arc;

use super::{Cursor, Parsed};
use crate::TokenKind::*;
use crate::{Signature, Type};

impl Cursor<'_> {
    pub(super) fn at_type(&self) -> bool {
        match self.token.kind {
            OpenBracket | OpenBrace | OpenAngle => true,
            Local => !self.at_definition(),
            _ => self.word() == "target" || Type::from_word(self.word()).is_some(),
        }
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.nested(|this| {
            let mut ty = this.plain_type()?;
            loop {
                ty = if this.at(OpenParen) {
                    this.function_type(ty)?
                } else if this.eat(Star) {
                    this.saw_typed_pointer = true;
                    Type::TypedPtr(Arc::new(ty), 0)
                } else if let Some(space) = this.typed_pointer_space() {
                    Type::TypedPtr(Arc::new(ty), space)
                } else {
                    return Ok(ty);
                };
                this.deepen()?;
            }
        })
    }

    /// Reads `addrspace(N)*`.
    fn typed_pointer_space(&mut self) -> Option<u32> {
        let mut ahead = (self.word() == "addrspace").then(|| self.clone())?;
        let space = ahead.address_space().ok()?;
        ahead.eat(Star).then(|| *self = Self { saw_typed_pointer: true, ..ahead })?;
        Some(space)
    }

    /// Reads `addrspace(N)` if it is there.
    pub(super) fn address_space(&mut self) -> Parsed<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.expect(OpenParen, "`(`")?;
        let space = match ["\"A\"", "\"G\"", "\"P\""].iter().position(|it| *it == self.spelling()) {
            Some(index) => {
                self.bump();
                self.named_spaces[index]
            }
            None => self.integer()?,
        };
        self.expect(CloseParen, "`)`")?;
        Ok(space)
    }

    fn plain_type(&mut self) -> Parsed<Type> {
        if let Some(ty) = Type::from_word(self.word()) {
            self.bump();
            return if ty.is_pointer() { self.address_space().map(Type::Ptr) } else { Ok(ty) };
        }
        if !self.at_type() {
            return Err(self.expected("a type"));
        }
        let first = self.bump();
        match first.kind {
            Local => Ok(Type::Named(self.name(first))),
            OpenBrace => Ok(Type::Struct { fields: self.fields()?, packed: false }),
            OpenBracket => {
                let (length, element) = self.length_and_element()?;
                self.expect(CloseBracket, "`]`")?;
                Ok(Type::Array(length, element))
            }
            OpenAngle => {
                let ty = if self.eat(OpenBrace) {
                    Type::Struct { fields: self.fields()?, packed: true }
                } else {
                    let scalable = self.eat_word("vscale") && self.eat_word("x");
                    let (length, element) = self.length_and_element()?;
                    Type::Vector { length, scalable, element }
                };
                self.expect(CloseAngle, "`>`")?;
                Ok(ty)
            }
            _ => {
                self.skip_tree()?;
                Ok(Type::Other(self.text_since(first.start)))
            }
        }
    }

    fn length_and_element<N: std::str::FromStr>(&mut self) -> Parsed<(N, Arc<Type>)> {
        let length = self.integer()?;
        self.expect_word("x")?;
        Ok((length, Arc::new(self.ty()?)))
    }

    fn fields(&mut self) -> Parsed<Arc<[Type]>> {
        let mut fields = Vec::new();
        self.list(CloseBrace, |this| this.ty().map(|field| fields.push(field)))?;
        Ok(fields.into())
    }

    fn function_type(&mut self, result: Type) -> Parsed<Type> {
        let signature = self.signature(result, |_, _| Ok(()))?;
        Ok(Type::Function(Arc::new(signature)))
    }

    /// Reads a parameter list. `rest` reads what follows a parameter's type, given where it began.
    pub(super) fn signature(
        &mut self,
        result: Type,
        mut rest: impl FnMut(&mut Self, usize) -> Parsed<()>,
    ) -> Parsed<Signature> {
        let mut signature = Signature { result, params: Vec::new(), variadic: false };
        self.expect(OpenParen, "`(`")?;
        self.list(CloseParen, |this| {
            // A declaration's parameter may carry metadata.
            while this.eat(Metadata) {}
            let start = this.token.start;
            if this.eat(Ellipsis) {
                signature.variadic = true;
                return Ok(());
            }
            signature.params.push(this.ty()?);
            rest(this, start)
        })?;
        Ok(signature)
    }

    /// Steps over one attribute or flag: `nsw`, `align 8`, `byval(i32)` or `"key"="value"`.
    pub(super) fn skip_attribute(&mut self) -> Parsed<()> {
        let takes_number = matches!(self.word(), "align" | "cc");
        self.bump();
        if self.eat(Equals) || self.at(OpenParen) || (takes_number && self.at(Integer)) {
            self.skip_tree()?;
        }
        Ok(())
    }

    /// Steps over flags and attributes up to a type, whether or not LLVM 22 knows them.
    pub(super) fn skip_to_type(&mut self) -> Parsed<()> {
        while matches!(self.token.kind, Word | String | AttributeGroup) && !self.at_type() {
            if self.starts_line() && (self.at_statement() || self.at_item()) {
                break;
            }
            // A word right before a value is a mistyped type, not a flag.
            if self.at(Word) && matches!(self.peek(), Global | Comma) {
                break;
            }
            self.skip_attribute()?;
        }
        Ok(())
    }
}
