//! What attributes and metadata promise about a value. An optimizer relies on that, so invented
//! values obey it, and a computed value that does not is poison.

use std::ops::Range;

use cfgscope_ir::{
    AttachmentKind, Attribute, Attributes, FloatClasses, Inst, IntRange, Module, Type,
};

use super::datum::{Datum, mask};
use super::floats;

#[derive(Clone, Debug, Default)]
pub(super) struct Promise {
    /// The value is in one range of each list.
    pub ranges: Vec<Vec<IntRange>>,
    pub excluded: FloatClasses,
    pub align: u64,
    pub is_nonnull: bool,
    pub is_dereferenceable: bool,
    pub is_defined: bool,
    pub is_unaliased: bool,
    /// Whether the caller never looks at what it points to again.
    pub is_given_up: bool,
    /// The type of what it points to, if the callee gets its own copy of that.
    pub copied: Option<Type>,
    pub is_never_written: bool,
    pub is_never_read: bool,
    pub is_never_kept: bool,
    pub is_returned: bool,
    /// The offsets that the callee writes before it reads them.
    pub initializes: Vec<Range<i64>>,
}

impl Promise {
    pub(super) fn of(attributes: Attributes<'_>) -> Self {
        use Attribute::*;
        let mut this = Self::default();
        for attribute in attributes.iter() {
            match attribute {
                Range => this.ranges.extend(attributes.range().map(|range| vec![range])),
                NoFpClass => this.excluded = attributes.excluded_float_classes(),
                Align => this.align = attributes.bytes(Align).unwrap_or(0),
                NonNull => this.is_nonnull = true,
                Dereferenceable => (this.is_dereferenceable, this.is_defined) = (true, true),
                NoUndef | DereferenceableOrNull => this.is_defined = true,
                NoAlias | DeadOnUnwind => this.is_unaliased = true,
                StructRet => (this.is_dereferenceable, this.is_unaliased) = (true, true),
                ByVal | InAlloca | Preallocated | DeadOnReturn => {
                    (this.is_dereferenceable, this.is_given_up) = (true, true);
                    this.copied = attributes.ty(ByVal);
                }
                ReadOnly => this.is_never_written = true,
                WriteOnly => this.is_never_read = true,
                ReadNone => (this.is_never_written, this.is_never_read) = (true, true),
                Captures | NoCapture => this.is_never_kept = true,
                Returned => this.is_returned = true,
                Initializes => this.initializes = attributes.initializes(),
                _ => {}
            }
        }
        this
    }

    /// What is attached to a load or a call.
    pub(super) fn attached(inst: &Inst, module: &Module) -> Self {
        let mut this = Self::default();
        for attachment in inst.attachments() {
            match attachment.kind() {
                Some(AttachmentKind::Range) => {
                    this.ranges
                        .extend(Some(module.attached_ranges(inst)).filter(|it| !it.is_empty()));
                }
                Some(AttachmentKind::NoFpClass) => {
                    let node = module.attached_node(attachment);
                    let first = node.as_ref().and_then(|it| it.members.first()?.1.as_constant());
                    if let Some(cfgscope_ir::Value::Int(bits)) = first.map(|it| &it.value) {
                        this.excluded = FloatClasses::from_bits_truncate(*bits as u16);
                    }
                }
                Some(AttachmentKind::NonNull) => this.is_nonnull = true,
                Some(AttachmentKind::Dereferenceable) => this.is_dereferenceable = true,
                Some(AttachmentKind::NoUndef) => this.is_defined = true,
                _ => {}
            }
        }
        this
    }

    #[must_use]
    pub(super) fn and(mut self, other: &Self) -> Self {
        self.ranges.extend(other.ranges.iter().cloned());
        self.excluded |= other.excluded;
        self.align = self.align.max(other.align);
        self.is_nonnull |= other.is_nonnull;
        self.is_dereferenceable |= other.is_dereferenceable;
        self.is_defined |= other.is_defined;
        self.is_unaliased |= other.is_unaliased;
        self.is_given_up |= other.is_given_up;
        self.copied = self.copied.or_else(|| other.copied.clone());
        self.is_never_written |= other.is_never_written;
        self.is_never_read |= other.is_never_read;
        self.is_never_kept |= other.is_never_kept;
        self.is_returned |= other.is_returned;
        self.initializes.extend(other.initializes.iter().cloned());
        self
    }

    /// Narrows a result of which nothing is known to the values that nearly every promise allows.
    pub(super) fn presume_tame(&mut self, ty: &Type) {
        self.is_nonnull = ty.is_pointer();
        self.excluded = !FloatClasses::POSITIVE_NORMAL;
        if let (&Type::Int(width @ 2..), true) = (ty, self.ranges.is_empty()) {
            self.ranges.push(vec![IntRange { width, low: 0, high: 2 }]);
        }
    }

    fn is_in_range(&self, bits: u128) -> bool {
        self.ranges.iter().all(|any| any.iter().any(|range| range.contains(bits.cast_signed())))
    }

    /// `number`, or a number within the ranges that follows from it.
    pub(super) fn nearest(&self, number: u128, width: u32) -> u128 {
        let within = |range: &IntRange| {
            let length = range.high.wrapping_sub(range.low).cast_unsigned() & mask(width);
            let distance = number.wrapping_sub(range.low.cast_unsigned()) & mask(width);
            let step = distance.checked_rem(length).unwrap_or(0);
            range.low.cast_unsigned().wrapping_add(step) & mask(width)
        };
        let picks =
            self.ranges.iter().map(|any| within(&any[(number % any.len() as u128) as usize]));
        let lows =
            self.ranges.iter().flatten().map(|range| range.low.cast_unsigned() & mask(width));
        let mut candidates = std::iter::once(number).chain(picks).chain(lows);
        candidates.find(|it| self.is_in_range(*it)).unwrap_or(number)
    }

    pub(super) fn admits(&self, bits: u128, ty: &Type) -> bool {
        match ty {
            Type::Int(_) => self.is_in_range(bits),
            Type::Float(_) => !self.excluded.intersects(floats::class(bits, ty)),
            Type::Array(_, element) | Type::Vector { element, .. } => self.admits(bits, element),
            _ => {
                let is_excluded =
                    self.is_nonnull || (self.is_dereferenceable && ty.address_space() == Some(0));
                bits != 0 || !ty.is_pointer() || !is_excluded
            }
        }
    }

    /// A value that breaks the promise is poison. `None` where that is undefined behavior.
    pub(super) fn enforce(&self, datum: Datum, ty: &Type) -> Option<Datum> {
        match datum {
            Datum::List(members) => members.iter().map(|it| self.enforce(it.clone(), ty)).collect(),
            Datum::Bits { value, undef: 0 } if self.admits(value, ty) => Some(datum),
            _ if self.is_defined => None,
            Datum::Bits { undef: 1.., .. } => Some(datum),
            _ => Some(Datum::Poison),
        }
    }
}
