//! What attributes and metadata promise. An optimizer relies on them, so invented values obey them.

use cfgscope_ir::{Header, Inst, Module, Piece, TokenKind, tokens};

use super::datum::{Datum, mask};
use crate::compare::Vocabulary;

/// About one value.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Promise {
    /// From the first number up to the second, wrapping round.
    pub range: Option<(i128, i128)>,
    pub is_nonnull: bool,
    pub is_defined: bool,
    pub is_unaliased: bool,
    /// Whether the callee gets its own copy of what it points to.
    pub is_copy: bool,
    pub is_read_only: bool,
    pub is_returned: bool,
}

/// About a call.
#[derive(Clone, Debug, Default)]
pub(super) struct Effects {
    pub result: Promise,
    pub arguments: Vec<Promise>,
    /// The same, less what only the other version's module says.
    pub own_arguments: Vec<Promise>,
    pub writes_nothing: bool,
    pub sees_memory: bool,
    pub never_throws: bool,
    pub never_returns: bool,
    pub will_return: bool,
}

impl Promise {
    /// Reads attributes, or the attachments of a load.
    pub(super) fn read(text: &str, vocabulary: &Vocabulary) -> Self {
        let mut this = Self::default();
        let mut words =
            tokens(text).map(|token| (&text[token.range()], &text[token.end..])).peekable();
        while let Some((word, rest)) = words.next() {
            match word {
                "nonnull" | "dereferenceable" | "!nonnull" | "!dereferenceable" => {
                    this.is_nonnull = true
                }
                "noundef" | "!noundef" => this.is_defined = true,
                "noalias" => this.is_unaliased = true,
                "sret" => (this.is_nonnull, this.is_unaliased) = (true, true),
                "byval" | "inalloca" | "dead_on_return" => {
                    (this.is_nonnull, this.is_copy) = (true, true)
                }
                "readonly" | "readnone" => this.is_read_only = true,
                "returned" => this.is_returned = true,
                "range" => this.range = bounds(rest.split(')').next().unwrap_or_default()),
                "!range" => {
                    this.range =
                        words.peek().and_then(|(node, _)| bounds(vocabulary.definition(node)?))
                }
                _ => {}
            }
        }
        this
    }

    pub(super) fn of_parameter(header: &Header, index: usize, vocabulary: &Vocabulary) -> Self {
        let text = header
            .params
            .get(index)
            .and_then(|it| vocabulary.module().source().get(it.span.range()));
        Self::read(text.unwrap_or_default(), vocabulary)
    }

    pub(super) fn of_result(header: &Header, vocabulary: &Vocabulary) -> Self {
        Self::read(header.text.split('@').next().unwrap_or_default(), vocabulary)
    }

    #[must_use]
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            range: other.range.or(self.range),
            is_nonnull: self.is_nonnull || other.is_nonnull,
            is_defined: self.is_defined || other.is_defined,
            is_unaliased: self.is_unaliased || other.is_unaliased,
            is_copy: self.is_copy || other.is_copy,
            is_read_only: self.is_read_only || other.is_read_only,
            is_returned: self.is_returned || other.is_returned,
        }
    }

    /// `number`, or a number within the range.
    pub(super) fn nearest(&self, number: u128, width: u32) -> u128 {
        let Some((low, high)) = self.range else { return number };
        let (low, length) =
            (low.cast_unsigned(), high.wrapping_sub(low).cast_unsigned() & mask(width));
        let distance = number.wrapping_sub(low) & mask(width);
        low.wrapping_add(distance.checked_rem(length).unwrap_or(distance)) & mask(width)
    }

    /// A value that breaks the promise is poison.
    pub(super) fn enforce(&self, datum: Datum, width: u32) -> Datum {
        match datum.known() {
            Some(bits) if self.nearest(bits, width) != bits || (self.is_nonnull && bits == 0) => {
                Datum::Poison
            }
            _ => datum,
        }
    }
}

/// The first and the last number in a text, which span all the ranges that it lists.
fn bounds(text: &str) -> Option<(i128, i128)> {
    let numbers = tokens(text).filter(|token| token.kind == TokenKind::Integer);
    let mut numbers = numbers.filter_map(|token| text[token.range()].parse().ok());
    numbers.next().zip(numbers.last())
}

impl Effects {
    /// From the call, and from the callee in both modules: a pass may have learned more about it.
    pub(super) fn of(call: &Inst, vocabularies: [&Vocabulary; 2]) -> Self {
        let own = vocabularies[0];
        let mut promises = vec![Promise::default(); call.operands.len()];
        for pair in call.pieces().windows(2) {
            if let [Piece::Text(text), Piece::Operand(index)] = pair {
                promises[*index] = Promise::read(text, own);
            }
        }
        let mut attributes =
            call.call().map(|it| spelled_out(&it.attributes, own)).unwrap_or_default();
        let count = call.arguments().len();
        let mut own_arguments = promises[1..=count].to_vec();
        if let Some(header) = callee(call, own.module()) {
            for (index, promise) in own_arguments.iter_mut().enumerate() {
                *promise = promise.and(Promise::of_parameter(header, index, own));
            }
        }
        for vocabulary in vocabularies {
            let Some(header) = callee(call, vocabulary.module()) else { continue };
            attributes += &spelled_out(&header.attributes, vocabulary);
            promises[0] = promises[0].and(Promise::of_result(header, vocabulary));
            for index in (0..count).filter(|_| header.params.len() <= count) {
                // Only a function's own module says what it is undefined to pass.
                let stated = Promise::of_parameter(header, index, vocabulary);
                promises[index + 1] =
                    promises[index + 1].and(Promise { is_defined: false, ..stated });
            }
        }
        let has = |word| attributes.split_whitespace().any(|it| it == word);
        let mut memory =
            attributes.split(" memory(").skip(1).filter_map(|rest| rest.split(')').next());
        let is_limited =
            memory.clone().next().is_some() || has("argmemonly") || has("inaccessiblememonly");
        let writes_nothing =
            has("readnone") || has("readonly") || memory.any(|it| !it.contains("write"));
        Self {
            result: promises[0],
            arguments: promises[1..=count].to_vec(),
            own_arguments,
            writes_nothing,
            sees_memory: !is_limited && !writes_nothing,
            never_throws: has("nounwind"),
            never_returns: has("noreturn"),
            will_return: has("willreturn"),
        }
    }
}

fn callee<'a>(call: &Inst, module: &'a Module) -> Option<&'a Header> {
    let name = call.callee_name().filter(|name| !name.as_str().is_empty())?;
    module.global(name)?.header().map(AsRef::as_ref)
}

/// Function attributes, with each group replaced by what it holds.
pub(super) fn spelled_out(attributes: &str, vocabulary: &Vocabulary) -> String {
    let words = attributes.split_whitespace();
    let words = words.map(|word| {
        word.starts_with('#').then(|| vocabulary.definition(word)).flatten().unwrap_or(word)
    });
    words.flat_map(|text| [" ", text]).collect::<String>().replace(['{', '}'], " ")
}
