//! Edits of the text that the model of the IR steps over, such as attributes and attachments.

use std::ops::Range;

use cfgscope_ir::{Name, Text, Token, TokenKind, tokens};

/// A text as its tokens, without the comments. Any index may be asked about.
pub(crate) struct Tokens {
    text: Text,
    list: Vec<Token>,
}

/// Some neighbouring tokens, by their indices.
pub(crate) type Run = Range<usize>;

impl Tokens {
    pub(crate) fn of(text: &str) -> Self {
        let list = tokens(text).filter(|token| token.kind != TokenKind::Comment).collect();
        Self { text: text.into(), list }
    }

    pub(crate) fn all(&self) -> Run {
        0..self.list.len()
    }

    pub(crate) fn kind(&self, at: usize) -> TokenKind {
        self.list.get(at).map_or(TokenKind::End, |token| token.kind)
    }

    pub(crate) fn kind_before(&self, at: usize) -> TokenKind {
        self.kind(at.wrapping_sub(1))
    }

    pub(crate) fn word(&self, at: usize) -> &str {
        self.list.get(at).map_or("", |token| &self.text[token.range()])
    }

    /// The name after a token's sigil.
    pub(crate) fn name(&self, at: usize) -> Name {
        Name::from_spelling(self.word(at).get(1..).unwrap_or_default().into())
    }

    /// Where a token starts in the text.
    pub(crate) fn offset(&self, at: usize) -> usize {
        self.list.get(at).map_or(self.text.len(), |token| token.start)
    }

    pub(crate) fn text(&self, run: Run) -> &str {
        self.text[self.offset(run.start)..self.offset(run.end.max(run.start))].trim_end()
    }

    /// The index after a token or, for an opening bracket, after its partner.
    pub(crate) fn after(&self, at: usize) -> usize {
        let mut depth = 0_usize;
        let closes_all = |index: &usize| {
            let kind = self.kind(*index);
            depth = (depth + usize::from(kind.opens())).saturating_sub(usize::from(kind.closes()));
            depth == 0
        };
        (at..self.list.len()).find(closes_all).unwrap_or(self.list.len().max(at)) + 1
    }

    /// The tokens from `start` on that are in no further brackets, up to the end of its own.
    pub(crate) fn outer(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), |at| Some(self.after(*at)))
            .take_while(|at| self.kind(*at) != TokenKind::End && !self.kind(*at).closes())
    }

    /// What stands between the commas of the list that opens at `open`.
    pub(crate) fn items(&self, open: usize) -> Vec<Run> {
        let commas = self.outer(open + 1).filter(|at| self.kind(*at) == TokenKind::Comma);
        let mut start = open + 1;
        let item = |end: usize| std::mem::replace(&mut start, end + 1)..end;
        commas.chain([self.after(open) - 1]).map(item).filter(|run| !run.is_empty()).collect()
    }

    /// A word with what belongs to it: `nsw`, `align 8`, `byval(i32)` or `"key"="value"`.
    pub(crate) fn phrase(&self, at: usize) -> Run {
        at..match (self.word(at), self.kind(at + 1)) {
            (_, TokenKind::OpenParen) => self.after(at + 1),
            (_, TokenKind::Equals) => at + 3,
            ("align", TokenKind::Integer) | ("section", TokenKind::String) => at + 2,
            _ => at + 1,
        }
    }

    /// `!kind !7`, with any comma before it, if one starts here.
    pub(crate) fn attachment(&self, at: usize) -> Option<Run> {
        let is_word = |at| self.word(at)[1..].starts_with(|it: char| !it.is_ascii_digit());
        if [self.kind(at), self.kind(at + 1)] != [TokenKind::Metadata; 2] || !is_word(at) {
            return None;
        }
        let is_inline = is_word(at + 1) || self.word(at + 1) == "!";
        Some(self.with_comma(at..if is_inline { self.after(at + 2) } else { at + 2 }))
    }

    pub(crate) fn with_comma(&self, run: Run) -> Run {
        run.start - usize::from(self.kind_before(run.start) == TokenKind::Comma)..run.end
    }

    /// The text without these runs, and without the commas and square brackets that they leave idle.
    pub(crate) fn without(&self, runs: impl IntoIterator<Item = Run>) -> String {
        let mut is_kept = vec![true; self.list.len()];
        for at in runs.into_iter().flatten().filter(|at| *at < self.list.len()) {
            is_kept[at] = false;
        }
        let mut kept: Vec<usize> = Vec::new();
        for at in self.all().filter(|at| is_kept[*at]) {
            let before_hole = |kept: &[usize]| match kept.last() {
                Some(&last) if last + 1 < at => self.kind(last),
                _ => TokenKind::End,
            };
            let kind = self.kind(at);
            if before_hole(&kept) == TokenKind::Comma && (kind == TokenKind::Comma || kind.closes())
            {
                kept.pop();
            }
            match (before_hole(&kept), kind) {
                (TokenKind::OpenBracket, TokenKind::CloseBracket) => _ = kept.pop(),
                (before, TokenKind::Comma) if before.opens() => {}
                _ => kept.push(at),
            }
        }
        let mut text = String::with_capacity(self.text.len());
        let mut next = 0;
        for at in kept {
            let (first, own) = (self.gap_before(next), self.gap_before(at));
            let opens_line = first.contains('\n') || next == 0;
            let takes_place = !own.contains('\n') && (opens_line || self.kind_before(next).opens());
            text.extend([if takes_place { first } else { own }, self.word(at)]);
            next = at + 1;
        }
        text + self.gap_before(self.list.len())
    }

    /// The text with another spelling for some tokens.
    pub(crate) fn respelled(&self, spelling: impl Fn(usize) -> Option<String>) -> String {
        let mut text = String::with_capacity(self.text.len());
        for at in self.all() {
            text += self.gap_before(at);
            text += spelling(at).as_deref().unwrap_or(self.word(at));
        }
        text + self.gap_before(self.list.len())
    }

    fn gap_before(&self, at: usize) -> &str {
        &self.text[self.list.get(at.wrapping_sub(1)).map_or(0, |token| token.end)..self.offset(at)]
    }
}
