//! Uses of things that the module does not declare, as in a pasted fragment.

use crate::{Module, Name, Span, Token, TokenKind, tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub kind: ReferenceKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReferenceKind {
    Global,
    Type,
    AttributeGroup,
    Metadata,
}

impl Module {
    /// Every use within `span` of something undeclared. Intrinsics need no declaration.
    pub fn undeclared(&self, span: Span) -> Vec<Reference> {
        let text = self.source.get(span.range()).unwrap_or_default();
        let offset = span.range().start;
        let mut references = Vec::new();
        let mut tokens = tokens(text).peekable();
        let mut previous = Token { kind: TokenKind::End, start: 0, end: 0 };
        while let Some(token) = tokens.next() {
            let spelling = &text[token.range()];
            let name = || Name::from_spelling(spelling[1..].into());
            let kind = match token.kind {
                TokenKind::Global if !spelling.starts_with("@llvm.") => {
                    self.global(&name()).is_none().then_some(ReferenceKind::Global)
                }
                TokenKind::AttributeGroup if !self.has_attribute_group(spelling) => {
                    Some(ReferenceKind::AttributeGroup)
                }
                TokenKind::Metadata => {
                    let is_missing =
                        spelling[1..].parse().is_ok_and(|it| !self.metadata.contains(&it));
                    is_missing.then_some(ReferenceKind::Metadata)
                }
                TokenKind::Local if is_type(text, previous, token, tokens.peek()) => {
                    (!self.types.contains_key(&name())).then_some(ReferenceKind::Type)
                }
                _ => None,
            };
            let span = Span::new(offset + token.start..offset + token.end);
            references.extend(kind.map(|kind| Reference { kind, span }));
            previous = token;
        }
        references
    }
}

/// Whether a `%name` stands where only a type can.
fn is_type(text: &str, previous: Token, token: Token, next: Option<&Token>) -> bool {
    let precedes_value = next.is_some_and(|next| {
        matches!(next.kind, TokenKind::Star | TokenKind::Local | TokenKind::Global)
            && !text[token.end..next.start].contains('\n')
    });
    let word = &text[previous.range()];
    precedes_value && word != "label"
        || matches!(
            word,
            "alloca" | "load" | "getelementptr" | "inbounds" | "x" | "global" | "constant"
        )
}
