//! Reads the [properties](crate::properties) of calls and headers, which are kept as text.

use std::ops::Range;
use std::sync::Arc;

use super::Cursor;
use crate::TokenKind::*;
use crate::inst::Filler;
use crate::{CallingConvention, Header, Inst, Module, Opcode, ParamAttribute, Passing};
use crate::{Signature, TailKind, Text, Type, tokens};

impl Inst {
    pub fn tail_kind(&self) -> Option<TailKind> {
        match self.text.split_ascii_whitespace().next().filter(|_| self.opcode == Opcode::Call)? {
            "tail" => Some(TailKind::Tail),
            "musttail" => Some(TailKind::MustTail),
            "notail" => Some(TailKind::NoTail),
            _ => None,
        }
    }

    pub fn is_must_tail(&self) -> bool {
        self.tail_kind() == Some(TailKind::MustTail)
    }

    pub fn calling_convention(&self) -> CallingConvention {
        Cursor::new(&self.text, 0).calling_convention()
    }

    /// Whether a call's arguments end in `...`, which passes on the caller's variable arguments.
    pub fn forwards_varargs(&self) -> bool {
        let after_callee = self.call().and(self.holes.first());
        let rest = after_callee.map_or("", |hole| &self.text[hole.range.end as usize..]);
        rest.contains("...") && tokens(rest).any(|token| token.kind == Ellipsis)
    }

    /// Whether this is an `alloca swifterror`.
    pub fn is_swift_error_slot(&self) -> bool {
        self.opcode == Opcode::Alloca && self.has_word(Passing::SwiftError.word())
    }

    /// The text between an operand and the hole before it.
    fn text_before(&self, operand: usize) -> Option<Range<usize>> {
        let filler = Filler::Operand(operand as u32);
        let index = self.holes.iter().position(|hole| hole.filler == filler)?;
        let start = index.checked_sub(1).map_or(0, |before| self.holes[before].range.end);
        Some(start as usize..self.holes[index].range.start as usize)
    }
}

impl Header {
    pub fn calling_convention(&self) -> CallingConvention {
        Cursor::new(&self.text, 0).calling_convention()
    }
}

impl Module {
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

    /// Whether every group in a list of attributes is defined.
    pub fn knows_attributes(&self, attributes: &str) -> bool {
        let mut groups = tokens(attributes).filter(|token| token.kind == AttributeGroup);
        groups.all(|group| self.has_attribute_group(&attributes[group.range()]))
    }

    /// The function type that is written on a call. Most calls have only their result's type.
    pub fn written_signature(&self, call: &Inst) -> Option<Arc<Signature>> {
        let range = call.call().and(call.text_before(0))?;
        call.text[range.clone()].trim_end().ends_with(')').then_some(())?;
        let text = call.text.substr(range);
        let mut cursor = self.cursor(&text);
        while cursor.at(Word) && !cursor.at_type() {
            cursor.skip_attribute().ok()?;
        }
        cursor.skip_to_type().ok()?;
        if let Type::Function(signature) = cursor.ty().ok()? { Some(signature) } else { None }
    }

    /// The type that a call takes its callee to have: the written one, or that of its arguments.
    pub fn call_signature(&self, call: &Inst) -> Arc<Signature> {
        self.written_signature(call).unwrap_or_else(|| {
            let params = call.arguments().iter().map(|it| it.ty.clone()).collect();
            Arc::new(Signature { result: call.ty.clone(), params, variadic: false })
        })
    }

    /// What a call itself states of each of its arguments.
    pub fn argument_attributes(&self, call: &Inst) -> Vec<Vec<ParamAttribute>> {
        let mut all = vec![Vec::new(); call.arguments().len()];
        for [before, hole] in call.holes.array_windows() {
            if let Filler::Operand(operand @ 1..) = hole.filler
                && let Some(attributes) = all.get_mut(operand as usize - 1)
            {
                let gap = call.text.substr(before.range.end as usize..hole.range.start as usize);
                *attributes = self.cursor(&gap.substr(last_item_start(&gap)..)).param_attributes();
            }
        }
        all
    }

    /// What a header states of each of its parameters.
    pub fn param_attributes(&self, header: &Header) -> Vec<Vec<ParamAttribute>> {
        let texts = header.params.iter().map(|param| self.source.substr(param.span.range()));
        texts.map(|text| self.cursor(&text).param_attributes()).collect()
    }

    /// The positions of the arguments that a call itself marks so. Quick if there are none.
    pub fn arguments_passed_as(&self, call: &Inst, kind: Passing) -> Vec<usize> {
        positions(&call.text, kind, || self.argument_attributes(call))
    }

    /// The positions of the parameters that a header marks so. Quick if there are none.
    pub fn params_passed_as(&self, header: &Header, kind: Passing) -> Vec<usize> {
        positions(&header.text, kind, || self.param_attributes(header))
    }

    fn cursor<'a>(&self, text: &'a Text) -> Cursor<'a> {
        Cursor { named_spaces: self.named_spaces, ..Cursor::new(text, 0) }
    }
}

fn positions(text: &str, kind: Passing, read: impl Fn() -> Vec<Vec<ParamAttribute>>) -> Vec<usize> {
    let all = if text.contains(kind.word()) { read() } else { Vec::new() };
    (0..all.len()).filter(|index| all[*index].iter().any(|it| it.kind == kind)).collect()
}

/// Where the list item starts that is unfinished at the end of `text`.
fn last_item_start(text: &str) -> usize {
    let mut starts = vec![0];
    for token in tokens(text) {
        if token.kind == Comma || token.kind.closes() {
            starts.pop();
        }
        if token.kind == Comma || token.kind.opens() {
            starts.push(token.end);
        }
    }
    starts.pop().unwrap_or(0)
}

impl Cursor<'_> {
    /// Looks among the keywords before the first type.
    fn calling_convention(&mut self) -> CallingConvention {
        while self.at(Word) && !self.at_type() {
            let start = self.token.start;
            _ = self.skip_attribute();
            if let Some(convention) = CallingConvention::from_spelling(self.text_since(start)) {
                return convention;
            }
        }
        CallingConvention::default()
    }

    /// Reads a type and the attributes after it.
    fn param_attributes(&mut self) -> Vec<ParamAttribute> {
        let mut attributes = Vec::new();
        _ = self.ty();
        while matches!(self.token.kind, Word | String | AttributeGroup) {
            if let Some(kind) = Passing::ALL.into_iter().find(|kind| kind.word() == self.word()) {
                let mut argument = self.clone();
                argument.bump();
                let has_parens = argument.eat(OpenParen);
                let number = argument.integer().ok();
                let ty = (has_parens && number.is_none()).then(|| argument.ty().ok()).flatten();
                attributes.push(ParamAttribute { kind, ty, number });
            }
            _ = self.skip_attribute();
        }
        attributes
    }
}
