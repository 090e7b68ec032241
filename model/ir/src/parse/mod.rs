//! A recursive-descent parser that recovers at the next statement.

mod body;
mod calls;
mod constants;
mod instructions;
mod loose;
mod on_demand;
mod outline;
mod scope;
mod top_level;
mod types;

pub(crate) use body::body;
pub(crate) use on_demand::{bounds_in, node_in, result_type_in, type_in};
pub(crate) use top_level::top_level;

use logos::{Lexer, Logos};

use crate::lexer::next_token;
use crate::{MAX_NESTING, Name, Opcode, Problem, ProblemKind, Span, Text, Token, TokenKind};

type Parsed<T> = Result<T, Problem>;

/// A position in the text. Clone it to look ahead or to go back.
#[derive(Clone)]
struct Cursor<'a> {
    text: &'a Text,
    /// Where `text` starts in the module's source.
    base: usize,
    lexer: Lexer<'a, TokenKind>,
    token: Token,
    previous: Token,
    depth: usize,
    saw_typed_pointer: bool,
    /// As in [`Module`](crate::Module).
    named_spaces: [u32; 3],
}

impl<'a> Cursor<'a> {
    fn new(text: &'a Text, base: usize) -> Self {
        let (lexer, token) =
            (TokenKind::lexer(text), Token { kind: TokenKind::End, start: 0, end: 0 });
        let mut cursor = Self {
            text,
            base,
            lexer,
            token,
            previous: token,
            depth: 0,
            saw_typed_pointer: false,
            named_spaces: [0; 3],
        };
        cursor.bump();
        cursor
    }

    /// Moves to the next token, and gives the one that was current.
    #[inline]
    fn bump(&mut self) -> Token {
        self.previous = self.token;
        loop {
            self.token = next_token(&mut self.lexer);
            if self.token.kind != TokenKind::Comment {
                return self.previous;
            }
        }
    }

    /// If the current token is the first thing on its line, steps over whole lines for as long as
    /// `takes` accepts them, without lexing them. Tells whether it moved.
    fn skip_lines(&mut self, mut takes: impl FnMut(&str) -> bool) -> bool {
        let text: &'a str = self.text;
        let before = text[..self.token.start].trim_end_matches([' ', '\t']);
        if !before.ends_with('\n') {
            return false;
        }
        let (mut start, mut last) = (before.len(), self.token);
        for end in memchr::memchr_iter(b'\n', &text.as_bytes()[start..]).map(|at| before.len() + at)
        {
            if !takes(&text[start..end]) {
                break;
            }
            if start < end {
                last = Token { kind: TokenKind::Comment, start, end };
            }
            start = end + 1;
        }
        let has_moved = start > before.len();
        if has_moved {
            (self.lexer, self.token) = (TokenKind::lexer(text), last);
            self.lexer.bump(start);
            self.bump();
        }
        has_moved
    }

    fn peek(&self) -> TokenKind {
        let mut ahead = self.clone();
        ahead.bump();
        ahead.token.kind
    }

    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    fn spelling(&self) -> &'a str {
        &self.text[self.token.range()]
    }

    /// The current token if it is a word, or else nothing.
    fn word(&self) -> &'a str {
        if self.at(TokenKind::Word) { self.spelling() } else { "" }
    }

    fn starts_line(&self) -> bool {
        let gap = &self.text.as_bytes()[self.previous.end..self.token.start];
        self.previous.kind == TokenKind::End || gap.contains(&b'\n')
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat(TokenKind::Word)
    }

    fn expect(&mut self, kind: TokenKind, what: &str) -> Parsed<Token> {
        if self.at(kind) { Ok(self.bump()) } else { Err(self.expected(what)) }
    }

    fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    fn comma(&mut self) -> Parsed<Token> {
        self.expect(TokenKind::Comma, "`,`")
    }

    fn integer<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        let number = self.spelling().parse().map_err(|_| self.expected("a number"))?;
        self.bump();
        Ok(number)
    }

    /// Reads items separated by commas, and the bracket that closes them.
    fn list(
        &mut self,
        close: TokenKind,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let mut is_first = true;
        while self.next_in_list(close, &mut is_first)? {
            item(self)?;
        }
        Ok(())
    }

    /// Steps over the comma before a list's next item, or over its closing bracket.
    fn next_in_list(&mut self, close: TokenKind, is_first: &mut bool) -> Parsed<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if !std::mem::take(is_first) {
            let what = match close {
                TokenKind::CloseParen => "`,` or `)`",
                TokenKind::CloseBracket => "`,` or `]`",
                TokenKind::CloseBrace => "`,` or `}`",
                _ => "`,` or `>`",
            };
            self.expect(TokenKind::Comma, what)?;
        }
        Ok(true)
    }

    /// Steps over one token or, from an opening bracket, over everything up to its partner.
    fn skip_tree(&mut self) -> Parsed<()> {
        let mut depth = 0_usize;
        loop {
            let is_cut_off =
                depth > 0 && self.starts_line() && (self.at_definition() || self.at_item());
            if is_cut_off || self.at(TokenKind::End) || self.at(TokenKind::Invalid) {
                return Err(self.expected(if depth > 0 {
                    "a closing bracket"
                } else {
                    "a keyword, a name or a value"
                }));
            }
            let kind = self.bump().kind;
            depth = (depth + usize::from(kind.opens())).saturating_sub(usize::from(kind.closes()));
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Runs `parse` one level deeper, within the nesting limit.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.depth;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth = outer;
        result
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= MAX_NESTING {
            return Ok(());
        }
        let message = format!("types and constants may nest at most {MAX_NESTING} levels deep");
        Err(Problem { kind: ProblemKind::TooDeep, span: self.span_of(self.token), message })
    }

    /// At `%name =`.
    fn at_definition(&self) -> bool {
        self.at(TokenKind::Local) && self.precedes_equals()
    }

    fn precedes_equals(&self) -> bool {
        match self.text.as_bytes()[self.token.end..] {
            [b' ', b'=', ..] => true,
            [b',' | b')', ..] => false,
            _ => self.peek() == TokenKind::Equals,
        }
    }

    /// At something that can only start a statement of a function body, or at the end.
    fn at_statement(&self) -> bool {
        match self.token.kind {
            TokenKind::End | TokenKind::Label | TokenKind::DebugRecord => true,
            TokenKind::Word => {
                matches!(self.word(), "tail" | "musttail" | "notail" | "uselistorder")
                    || Opcode::from_word(self.word()).is_some()
            }
            _ => self.at_definition(),
        }
    }

    /// At something that can only start a top-level item, or at the end.
    fn at_item(&self) -> bool {
        match self.token.kind {
            TokenKind::End => true,
            TokenKind::Global | TokenKind::Comdat | TokenKind::Metadata | TokenKind::Summary => {
                self.precedes_equals()
            }
            TokenKind::Local => {
                let mut ahead = self.clone();
                ahead.bump();
                ahead.eat(TokenKind::Equals) && ahead.word() == "type"
            }
            _ => match self.word() {
                "define" | "declare" | "attributes" | "source_filename" | "deplibs" => true,
                "target" | "module" => self.peek() == TokenKind::Word,
                _ => false,
            },
        }
    }

    /// The name in a token that has a sigil or a colon.
    fn name(&self, token: Token) -> Name {
        let is_label = usize::from(token.kind == TokenKind::Label);
        Name::from_spelling(self.text.substr(token.start + 1 - is_label..token.end - is_label))
    }

    /// The text from `start` to the end of the last token read.
    fn text_since(&self, start: usize) -> Text {
        self.text.substr(start..self.previous.end.max(start))
    }

    fn span_since(&self, start: usize) -> Span {
        Span::new(self.base + start..self.base + self.previous.end.max(start))
    }

    fn span_of(&self, token: Token) -> Span {
        Span::new(self.base + token.start..self.base + token.end)
    }

    fn expected(&self, what: &str) -> Problem {
        if self.at(TokenKind::End) || self.starts_line() {
            let message = format!("expected {what} before the end of the line");
            let span = self.span_since(self.previous.end);
            return Problem { kind: ProblemKind::Syntax, span, message };
        }
        self.unexpected(what)
    }

    /// Like [`Self::expected`], but blames the current token even if it starts a line.
    fn unexpected(&self, what: &str) -> Problem {
        let found: String = self.spelling().chars().take(40).collect();
        let message = if self.at(TokenKind::Invalid) && found.contains('"') {
            "this string has no closing quote".to_owned()
        } else {
            format!("expected {what}, found `{}`", found.replace(char::is_control, "\u{fffd}"))
        };
        Problem { kind: ProblemKind::Syntax, span: self.span_of(self.token), message }
    }
}
