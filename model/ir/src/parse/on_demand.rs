//! What is parsed only when it is asked for: metadata, and what is among attributes.

use std::sync::Arc;

use super::{Cursor, Parsed};
use crate::TokenKind::{CloseBrace, CloseParen, Comma, Integer, Label, OpenBrace, OpenParen};
use crate::{Metadata, Module, Name, Node, NodeId, Operand, Text, TokenKind, Type};

/// The node that `text` starts with.
pub(crate) fn node_in(module: &Module, text: &Text) -> Option<Arc<Node>> {
    cursor(module, text).node().ok()
}

/// The type that `text` starts with.
pub(crate) fn type_in(module: &Module, text: &str) -> Option<Type> {
    cursor(module, &text.into()).ty().ok()
}

/// The type after the keywords and attributes that `text` starts with.
pub(crate) fn result_type_in(module: &Module, text: &str) -> Option<Type> {
    let text = text.into();
    let mut cursor = cursor(module, &text);
    while cursor.at(TokenKind::Word) && !cursor.at_type() {
        cursor.skip_attribute().ok()?;
    }
    cursor.skip_to_type().and_then(|()| cursor.ty()).ok()
}

/// Reads `i8 0, 10`.
pub(crate) fn bounds_in(module: &Module, text: &str) -> Option<[Operand; 2]> {
    let text = text.into();
    let mut cursor = cursor(module, &text);
    let low = cursor.typed_constant().ok()?;
    cursor.comma().ok()?;
    let high = Operand::new(low.ty.clone(), cursor.constant(&low.ty).ok()?);
    Some([low, high])
}

fn cursor<'a>(module: &Module, text: &'a Text) -> Cursor<'a> {
    Cursor { named_spaces: module.named_spaces, ..Cursor::new(text, 0) }
}

impl Cursor<'_> {
    fn node(&mut self) -> Parsed<Arc<Node>> {
        let is_distinct = self.eat_word("distinct");
        let head = self.expect(TokenKind::Metadata, "a metadata node")?;
        let kind = self.text.substr(head.start + 1..head.end);
        let (open, close) =
            if kind.is_empty() { (OpenBrace, CloseBrace) } else { (OpenParen, CloseParen) };
        self.expect(open, "the node's members")?;
        let mut members = Vec::new();
        self.list(close, |this| {
            let name =
                if this.eat(Label) { this.previous.start..this.previous.end - 1 } else { 0..0 };
            members.push((this.text.substr(name), this.nested(Self::member)?));
            Ok(())
        })?;
        Ok(Arc::new(Node { kind, is_distinct, members }))
    }

    fn member(&mut self) -> Parsed<Metadata> {
        if self.spelling() == "!" && self.peek() == TokenKind::String {
            self.bump();
        }
        let simple = match self.token.kind {
            TokenKind::Metadata => match NodeId::from_spelling(self.spelling()) {
                Some(id) => Metadata::Reference(id),
                None => return self.node().map(Metadata::Inline),
            },
            TokenKind::String => {
                // A string has the escapes of a quoted name.
                Metadata::String(Name::from_spelling(self.spelling().into()).as_str().into())
            }
            Integer if let Ok(number) = self.spelling().parse() => Metadata::Integer(number),
            _ if self.word() == "null" => Metadata::Null,
            _ if self.word() == "distinct" => return self.node().map(Metadata::Inline),
            _ if self.at_type() => return self.typed_constant().map(Metadata::Constant),
            _ => return self.other_member(),
        };
        self.bump();
        Ok(simple)
    }

    fn other_member(&mut self) -> Parsed<Metadata> {
        let start = self.token.start;
        while !self.at(Comma) && !self.token.kind.closes() {
            self.skip_tree()?;
        }
        Ok(Metadata::Other(self.text_since(start)))
    }
}
