//! Values at run time.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Datum {
    /// An integer, a float or an address. Bits are undefined one by one, as after a write to one
    /// bit field, and those in `undef` are 0 in `value`.
    Bits {
        value: u128,
        undef: u128,
    },
    Poison,
    /// A struct, an array or a vector.
    List(Arc<[Datum]>),
}

/// An address: which object, in the high half, and where in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Address(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ObjectId(u32);

pub(super) fn mask(width: u32) -> u128 {
    u128::MAX.checked_shr(128 - width.min(128)).unwrap_or(0)
}

pub(super) fn signed(value: u128, width: u32) -> i128 {
    let spare = 128 - width.clamp(1, 128);
    (value << spare).cast_signed() >> spare
}

impl Datum {
    pub(super) const ZERO: Self = Self::Bits { value: 0, undef: 0 };

    pub(super) fn int(value: u128, width: u32) -> Self {
        Self::partial(value, 0, width)
    }

    pub(super) fn undef(width: u32) -> Self {
        Self::partial(0, u128::MAX, width)
    }

    pub(super) fn partial(value: u128, undef: u128, width: u32) -> Self {
        Self::Bits { value: value & !undef & mask(width), undef: undef & mask(width) }
    }

    /// The bits, if all are defined.
    pub(super) fn known(&self) -> Option<u128> {
        match self {
            Self::Bits { value, undef: 0 } => Some(*value),
            _ => None,
        }
    }

    pub(super) fn address(&self) -> Option<Address> {
        self.known().map(|bits| Address(bits as u64))
    }

    /// A list's member. Anything else stands for each of its own members.
    pub(super) fn member(&self, index: usize) -> &Self {
        match self {
            Self::List(members) => members.get(index).unwrap_or(&Self::Poison),
            scalar => scalar,
        }
    }

    pub(super) fn is_defined(&self) -> bool {
        match self {
            Self::List(members) => members.iter().all(Self::is_defined),
            scalar => scalar.known().is_some(),
        }
    }

    pub(super) fn frozen(&self) -> Self {
        match self {
            Self::Bits { value, .. } => Self::Bits { value: *value, undef: 0 },
            Self::Poison => Self::ZERO,
            Self::List(members) => members.iter().map(Self::frozen).collect(),
        }
    }

    /// Whether this is the address of a local, which two versions need not agree on.
    pub(super) fn is_local(&self) -> bool {
        self.known()
            .and_then(|bits| u64::try_from(bits).ok())
            .is_some_and(|it| Address(it).object().is_local())
    }

    /// Whether `later` is among the values that this one allows.
    pub(super) fn allows(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Poison, _) => true,
            (Self::List(members), _) => {
                members.iter().zip(0..).all(|(it, index)| it.allows(later.member(index)))
            }
            (Self::Bits { value, undef }, Self::Bits { value: other, undef: other_undef }) => {
                ((value ^ other) | other_undef) & !undef == 0
                    || (self.is_local() && later.is_local())
            }
            // LLVM itself turns undef into poison here and there.
            (Self::Bits { undef, .. }, _) => *undef != 0,
        }
    }
}

impl From<bool> for Datum {
    fn from(bit: bool) -> Self {
        Self::int(bit.into(), 1)
    }
}

impl From<Address> for Datum {
    fn from(address: Address) -> Self {
        Self::int(address.0.into(), 64)
    }
}

impl FromIterator<Datum> for Datum {
    fn from_iter<I: IntoIterator<Item = Datum>>(members: I) -> Self {
        Self::List(members.into_iter().collect())
    }
}

impl Address {
    pub(super) fn object(self) -> ObjectId {
        ObjectId((self.0 >> 32) as u32)
    }

    pub(super) fn offset(self) -> i64 {
        self.0.wrapping_sub(self.object().start().0).cast_signed()
    }

    pub(super) fn plus(self, bytes: u64) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}

impl ObjectId {
    /// Holds null, and the addresses that are made from small integers.
    pub(super) const ABSOLUTE: Self = Self(0);
    const FIRST_LOCAL: u32 = 0x7a50_0000;
    const LOCALS: u32 = 1 << 20;

    pub(super) fn named(key: u64) -> Self {
        Self(0x1000_0000 + (key % 0x5000_0000) as u32)
    }

    pub(super) fn local(index: usize) -> Self {
        Self(Self::FIRST_LOCAL + index as u32 % Self::LOCALS)
    }

    pub(super) fn local_index(self) -> Option<usize> {
        self.0
            .checked_sub(Self::FIRST_LOCAL)
            .filter(|index| *index < Self::LOCALS)
            .map(|it| it as usize)
    }

    pub(super) fn is_local(self) -> bool {
        self.local_index().is_some()
    }

    /// Every address that belongs to it.
    pub(super) fn span(self) -> Range<Address> {
        let first = u64::from(self.0) << 32;
        Address(first)..Address(first | u64::from(u32::MAX))
    }

    /// Leaves room on both sides, and differs between objects in the low half too.
    pub(super) fn start(self) -> Address {
        let low = if self == Self::ABSOLUTE { 0 } else { 0x4000_0000 + ((self.0 & 0x3fff) << 16) };
        Address(u64::from(self.0) << 32 | u64::from(low))
    }
}
