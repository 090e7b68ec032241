//! Reads the text that the parser steps over: flags, attributes and orderings.

use std::iter::Peekable;

use crate::{Token, TokenKind, Type, tokens};

/// A word or a string with what belongs to it: `nsw`, `align 8`, `byval(i32)`, `"key"="value"` or
/// `#0`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Phrase<'a> {
    pub kind: TokenKind,
    pub word: &'a str,
    /// What follows the word, without any parentheses or `=`. Empty if the word stands alone.
    pub argument: &'a str,
    /// All of it, as written.
    pub text: &'a str,
}

impl<'a> Phrase<'a> {
    /// Takes apart a text that is known to be one phrase, which needs no lexer.
    pub(crate) fn of_one(text: &'a str) -> Self {
        let (kind, length) = match text.strip_prefix('"') {
            Some(rest) => (TokenKind::String, rest.find('"').map(|close| close + 2)),
            None => (TokenKind::Word, text.bytes().position(|byte| b"(= ".contains(&byte))),
        };
        let (word, rest) = text.split_at(length.unwrap_or(text.len()));
        let rest = rest.trim_start_matches([' ', '=']);
        let inner = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        Self { kind, word, argument: inner.unwrap_or(rest).trim(), text }
    }
}

/// The phrases of `text` that are outside any brackets. Types and values are left out.
pub(crate) fn phrases(text: &str) -> impl Iterator<Item = Phrase<'_>> {
    use TokenKind::*;
    let mut tokens = significant_tokens(text);
    std::iter::from_fn(move || {
        loop {
            let first = tokens.next()?;
            if first.kind.opens() {
                skip_brackets(&mut tokens);
            }
            if !matches!(first.kind, Word | String | AttributeGroup) {
                continue;
            }
            let word = &text[first.range()];
            let (argument, end) = match (word, tokens.peek().copied()) {
                (_, Some(open @ Token { kind: OpenParen, .. })) => {
                    tokens.next();
                    let close = skip_brackets(&mut tokens)?;
                    (open.end..close.start, close.end)
                }
                (_, Some(Token { kind: Equals, .. })) => {
                    tokens.nth(1).map(|value| (value.range(), value.end))?
                }
                ("align" | "cc", Some(Token { kind: Integer, .. }))
                | ("section" | "partition" | "gc", Some(Token { kind: String, .. })) => {
                    tokens.next().map(|value| (value.range(), value.end))?
                }
                _ => (0..0, first.end),
            };
            if word != "target" && Type::from_word(word).is_none() {
                let (argument, text) = (text[argument].trim(), &text[first.start..end]);
                return Some(Phrase { kind: first.kind, word, argument, text });
            }
        }
    })
}

/// The tokens of `text` other than comments.
pub(crate) fn significant_tokens(text: &str) -> Peekable<impl Iterator<Item = Token>> {
    tokens(text).filter(|token| token.kind != TokenKind::Comment).peekable()
}

/// Steps from just inside a bracket over its partner, and gives that.
pub(crate) fn skip_brackets(tokens: &mut impl Iterator<Item = Token>) -> Option<Token> {
    let mut depth = 1_usize;
    tokens.find(|token| {
        depth = depth + usize::from(token.kind.opens()) - usize::from(token.kind.closes());
        depth == 0
    })
}

/// The item of a list that `text` ends in: what follows its last comma or unclosed bracket.
pub(crate) fn last_item(text: &str) -> &str {
    let (mut start, mut outer_starts) = (0, Vec::new());
    for token in tokens(text) {
        match token.kind {
            TokenKind::Comma => start = token.end,
            kind if kind.opens() => outer_starts.push(std::mem::replace(&mut start, token.end)),
            kind if kind.closes() => start = outer_starts.pop().unwrap_or(token.end),
            _ => {}
        }
    }
    &text[start..]
}

/// A string token's text without its quotes.
pub(crate) fn unquoted(string: &str) -> &str {
    string.trim_matches('"')
}
