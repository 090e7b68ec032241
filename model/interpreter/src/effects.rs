//! What attributes and metadata promise. An optimizer relies on them, so invented values obey them.

use cfgscope_ir::{AttachmentKind, Attribute, Attributes, Header, Inst, Module, Position};

use super::datum::{Datum, mask};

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
    fn of(attributes: Attributes<'_>) -> Self {
        use Attribute::*;
        let range = attributes.range().map(|range| (range.low, range.high));
        let mut this = Self { range, ..Self::default() };
        for attribute in attributes.iter() {
            match attribute {
                NonNull | Dereferenceable => this.is_nonnull = true,
                NoUndef => this.is_defined = true,
                NoAlias => this.is_unaliased = true,
                StructRet => (this.is_nonnull, this.is_unaliased) = (true, true),
                ByVal | InAlloca | DeadOnReturn => (this.is_nonnull, this.is_copy) = (true, true),
                ReadOnly | ReadNone => this.is_read_only = true,
                Returned => this.is_returned = true,
                _ => {}
            }
        }
        this
    }

    pub(super) fn of_load(load: &Inst, module: &Module) -> Self {
        let has = |kind| load.attachment(kind).is_some();
        let ranges = module.attached_ranges(load);
        Self {
            // One range that spans them all.
            range: ranges.first().zip(ranges.last()).map(|(first, last)| (first.low, last.high)),
            is_nonnull: has(AttachmentKind::NonNull) || has(AttachmentKind::Dereferenceable),
            is_defined: has(AttachmentKind::NoUndef),
            ..Self::default()
        }
    }

    pub(super) fn of_parameter(header: &Header, index: usize, module: &Module) -> Self {
        Self::of(module.header_attributes(header, Position::Parameter(index)))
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

impl Effects {
    /// From the call, and from the callee in both modules: a pass may have learned more about it.
    pub(super) fn of(call: &Inst, modules: [&Module; 2]) -> Self {
        let (own, count) = (modules[0], call.arguments().len());
        let at_site = |position| Promise::of(own.site_attributes(call, position));
        let mut result = at_site(Position::Result);
        let mut arguments: Vec<_> = (0..count).map(Position::Parameter).map(at_site).collect();
        let mut own_arguments = arguments.clone();
        if let Some(header) = callee(call, own) {
            for (index, promise) in own_arguments.iter_mut().enumerate() {
                *promise = promise.and(Promise::of_parameter(header, index, own));
            }
        }
        let mut lists = vec![own.site_attributes(call, Position::Function)];
        for module in modules {
            let Some(header) = callee(call, module) else { continue };
            lists.push(module.header_attributes(header, Position::Function));
            result = result.and(Promise::of(module.header_attributes(header, Position::Result)));
            for index in (0..count).filter(|_| header.params.len() <= count) {
                // Only a function's own module says what it is undefined to pass.
                let stated = Promise::of_parameter(header, index, module);
                arguments[index] = arguments[index].and(Promise { is_defined: false, ..stated });
            }
        }
        let has = |attribute| lists.iter().any(|list| list.has(attribute));
        let is_limited = has(Attribute::Memory)
            || has(Attribute::ArgMemOnly)
            || has(Attribute::InaccessibleMemOnly);
        let writes_nothing = lists.iter().any(|list| !list.memory().may_write());
        Self {
            result,
            arguments,
            own_arguments,
            writes_nothing,
            sees_memory: !is_limited && !writes_nothing,
            never_throws: has(Attribute::NoUnwind),
            never_returns: has(Attribute::NoReturn),
            will_return: has(Attribute::WillReturn),
        }
    }
}

fn callee<'a>(call: &Inst, module: &'a Module) -> Option<&'a Header> {
    let name = call.callee_name().filter(|name| !name.as_str().is_empty())?;
    module.global(name)?.header().map(AsRef::as_ref)
}
