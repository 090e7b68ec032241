//! Questions about a module that only a search of its text can answer.

use std::ops::Range;

use memchr::memmem;

use crate::{Global, Module, Name, Span, Token, TokenKind, tokens};

impl Module {
    /// Every use within `span` of a global, an attribute group or a metadata node that the module
    /// does not declare, as in a pasted fragment. Intrinsics need no declaration.
    pub fn undeclared(&self, span: Span) -> Vec<Token> {
        let undeclared = |range| self.tokens_in(range).filter(|token| self.is_undeclared(*token));
        // Most text has none, and a look at each sigil is much quicker than reading it all.
        let Range { start, end } = span.range();
        let mut sigils =
            memchr::memchr3_iter(b'@', b'#', b'!', &self.source.as_bytes()[start..end]);
        let starts_one =
            |at| self.tokens_in(start + at..end).next().is_some_and(|it| self.is_undeclared(it));
        if sigils.any(starts_one) { undeclared(start..end).collect() } else { Vec::new() }
    }

    fn is_undeclared(&self, token: Token) -> bool {
        let spelling = &self.source[token.range()];
        match token.kind {
            TokenKind::Global => {
                // An empty name defines the next numbered global.
                let is_exempt = spelling.starts_with("@llvm.") || spelling == "@\"\"";
                !is_exempt && self.global(&self.name(token)).is_none()
            }
            TokenKind::AttributeGroup => !self.has_attribute_group(spelling),
            TokenKind::Metadata => {
                spelling[1..].parse().is_ok_and(|it| !self.metadata.contains(&it))
            }
            _ => false,
        }
    }

    /// Whether the text starts as a module does, and so should declare all that it uses: it names
    /// its target or its source file, or has a function's declaration before any definition.
    pub fn is_whole(&self) -> bool {
        let first_item = self.globals.first().map_or(0, |global| global.span.range().start);
        let mut preamble = self.source[..first_item].lines();
        let first_function = self.globals.iter().find_map(|global| global.header());
        !(self.triple.is_empty() && self.data_layout.is_empty())
            || preamble.any(|line| line.trim_start().starts_with("source_filename"))
            || first_function.is_some_and(|header| header.outline.is_none())
    }

    /// Whether a `blockaddress` anywhere in the source names this block.
    pub fn is_address_taken(&self, function: &Name, block: &Name) -> bool {
        let taken = self.block_addresses.get_or_init(|| {
            let address = |tokens: [Token; 5]| {
                let [_, _, function, _, block] = tokens;
                ((function.kind, block.kind) == (TokenKind::Global, TokenKind::Local))
                    .then(|| (self.name(function), self.name(block)))
            };
            self.tokens_from_each("blockaddress").filter_map(address).collect()
        });
        taken.contains(&(function.clone(), block.clone()))
    }

    /// Whether the address of any block may be taken.
    pub fn mentions_block_addresses(&self) -> bool {
        self.source.contains("blockaddress")
    }

    /// Whether a global's definition may name another. It does not if this is false.
    pub fn may_mention(&self, global: &Global, name: &Name) -> bool {
        self.source[global.span.range()].contains(&*name.raw())
    }

    /// Whether anything may name a global, declared or not. Nothing does if this is false.
    pub fn may_name(&self, name: &Name) -> bool {
        self.source.contains(&format!("@{name}"))
    }

    /// Whether a function seems to name a personality, even if its header could not be read.
    pub fn mentions_personality(&self, function: &Global) -> bool {
        self.source[function.span.range()].contains(" personality ")
    }

    /// Roughly how often a body writes a pointer type, without parsing it.
    pub fn pointer_type_estimate(&self, function: &Global) -> usize {
        let body = self.body_text(function);
        body.matches("ptr ").count() + body.matches("* ").count()
    }

    /// Roughly how many fields the packed structs that a body allocates have, without parsing it.
    pub fn packed_field_estimate(&self, function: &Global) -> usize {
        let allocas = self.body_text(function).lines().filter(|line| line.contains("alloca <{"));
        allocas.map(|line| line.matches(',').count()).sum()
    }

    fn body_text(&self, function: &Global) -> &str {
        function.outline().map_or("", |outline| &self.source[outline.span.range()])
    }

    /// Whether a numeric module flag, such as `eh-asynch`, is there and is not zero.
    pub fn has_flag(&self, flag: &str) -> bool {
        let flags = self.flags.get_or_init(|| {
            let flag = |[.., name, _, _, value]: [Token; 10]| {
                let is_set = value.kind == TokenKind::Integer && &self.source[value.range()] != "0";
                (name.kind == TokenKind::String && is_set).then(|| self.source.substr(name.range()))
            };
            self.tokens_from_each("!{i32 ").filter_map(flag).collect()
        });
        flags.iter().any(|name| name.trim_matches('"') == flag)
    }

    /// The first `N` tokens from each place where `start` occurs.
    fn tokens_from_each<const N: usize>(&self, start: &str) -> impl Iterator<Item = [Token; N]> {
        let mut places = memmem::find_iter(self.source.as_bytes(), start).peekable();
        let ranges = std::iter::from_fn(move || {
            Some(places.next()?..*places.peek().unwrap_or(&self.source.len()))
        });
        ranges.filter_map(|range| self.tokens_in(range).take(N).collect::<Vec<_>>().try_into().ok())
    }

    fn tokens_in(&self, range: Range<usize>) -> impl Iterator<Item = Token> {
        let base = range.start;
        tokens(&self.source[range]).map(move |it| Token {
            start: base + it.start,
            end: base + it.end,
            ..it
        })
    }

    fn name(&self, token: Token) -> Name {
        Name::from_spelling(self.source.substr(token.start + 1..token.end))
    }
}
