//! Splits IR text into tokens.

use std::ops::Range;

use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0b\x0c\u{a0}\u{feff}]+")]
pub enum TokenKind {
    /// `%name`: a value, a block or a named type.
    #[regex(r"%[-a-zA-Z$._0-9]+")]
    #[token("%\"", rest_of_string)]
    Local,
    #[regex(r"@[-a-zA-Z$._0-9]+")]
    #[token("@\"", rest_of_string)]
    Global,
    #[regex(r"\$[-a-zA-Z$._0-9]+")]
    #[token("$\"", rest_of_string)]
    Comdat,
    /// `!name`, `!0`, or the `!` before a tuple or a string.
    #[regex(r"![-a-zA-Z$._0-9\\]*")]
    Metadata,
    #[regex(r"#[0-9]+")]
    AttributeGroup,
    #[regex(r"#dbg_[a-z_]+")]
    DebugRecord,
    #[regex(r"\^[0-9]+")]
    Summary,
    /// A name with its colon: a block's label, or a field inside brackets.
    #[regex(r"[-a-zA-Z$._0-9]+:")]
    Label,
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_.]*")]
    Word,
    #[regex(r"-?[0-9]+")]
    Integer,
    /// A floating-point or hexadecimal literal.
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
    #[regex(r"[-+]?[usf]?0x[0-9A-Za-z]+", priority = 20)]
    #[regex(r"[-+]?0x[0-9A-Fa-f]+(\.[0-9A-Fa-f]*)?[pP][-+]?[0-9]+", priority = 21)]
    #[regex(r"[-+](inf|qnan|s?nan\(0x[0-9A-Fa-f]+\))")]
    Number,
    #[token("\"", string_or_label)]
    #[token("c\"", string_or_label)]
    String,
    #[token(";", rest_of_line)]
    #[token("/*", rest_of_block_comment)]
    Comment,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("<")]
    OpenAngle,
    #[token(">")]
    CloseAngle,
    #[token(",")]
    Comma,
    #[token("=")]
    Equals,
    #[token("*")]
    Star,
    #[token("|")]
    Bar,
    #[token(":")]
    Colon,
    #[token("...")]
    Ellipsis,
    /// Text that is no token.
    Invalid,
    /// Past the last token. [`tokens`] does not yield it.
    End,
}

impl TokenKind {
    pub fn opens(self) -> bool {
        matches!(self, Self::OpenParen | Self::OpenBracket | Self::OpenBrace | Self::OpenAngle)
    }

    pub fn closes(self) -> bool {
        matches!(self, Self::CloseParen | Self::CloseBracket | Self::CloseBrace | Self::CloseAngle)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// Every token of `text`, comments included.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> + Clone {
    let mut lexer = TokenKind::lexer(text);
    std::iter::from_fn(move || Some(next_token(&mut lexer)).filter(|t| t.kind != TokenKind::End))
}

#[inline]
pub(crate) fn next_token(lexer: &mut Lexer<'_, TokenKind>) -> Token {
    let kind = lexer.next().map_or(TokenKind::End, |kind| kind.unwrap_or(TokenKind::Invalid));
    let Range { start, end } = lexer.span();
    Token { kind, start, end }
}

/// Consumes up to the closing quote, or to the end of the line if there is none.
fn rest_of_string(lexer: &mut Lexer<'_, TokenKind>) -> bool {
    let rest = lexer.remainder().as_bytes();
    let line_end = memchr::memchr2(b'"', b'\n', rest).unwrap_or(rest.len());
    // A string may span lines, but a quote that a word follows opens the next string instead.
    let close = memchr::memchr(b'"', &rest[line_end..]).map(|at| line_end + at).filter(|&at| {
        at == line_end || rest.get(at + 1).is_none_or(|next| b",) \n".contains(next))
    });
    lexer.bump(close.map_or(line_end, |at| at + 1));
    close.is_some()
}

fn string_or_label(lexer: &mut Lexer<'_, TokenKind>) -> TokenKind {
    if !rest_of_string(lexer) {
        TokenKind::Invalid
    } else if lexer.remainder().starts_with(':') {
        lexer.bump(1);
        TokenKind::Label
    } else {
        TokenKind::String
    }
}

fn rest_of_line(lexer: &mut Lexer<'_, TokenKind>) {
    let rest = lexer.remainder().as_bytes();
    lexer.bump(memchr::memchr(b'\n', rest).unwrap_or(rest.len()));
}

fn rest_of_block_comment(lexer: &mut Lexer<'_, TokenKind>) -> bool {
    let rest = lexer.remainder();
    let close = rest.find("*/");
    lexer.bump(close.map_or(rest.len(), |at| at + 2));
    close.is_some()
}
