//! Scalars as the bytes that memory holds.

use cfgscope_analysis::DataLayout;
use cfgscope_ir::Type;

use super::datum::{Address, Datum};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Byte {
    Bits {
        value: u8,
        undef: u8,
    },
    /// Carries the whole address, which may be wider than the target's pointers.
    OfAddress {
        address: Address,
        value: u8,
    },
    Poison,
}

impl Byte {
    pub(super) const UNDEF: Self = Self::Bits { value: 0, undef: 0xff };

    pub(super) fn of(value: u8) -> Self {
        Self::Bits { value, undef: 0 }
    }

    pub(super) fn datum(self) -> Datum {
        match self {
            Self::Bits { value, undef } => Datum::partial(value.into(), undef.into(), 8),
            Self::OfAddress { value, .. } => Datum::int(value.into(), 8),
            Self::Poison => Datum::Poison,
        }
    }

    /// The address that this is a part of.
    pub(super) fn address(self) -> Option<Address> {
        if let Self::OfAddress { address, .. } = self { Some(address) } else { None }
    }

    /// Whether it is part of a local's address, which two versions need not agree on.
    pub(super) fn is_local(self) -> bool {
        self.address().is_some_and(|address| address.object().is_local())
    }

    pub(super) fn allows(self, later: Self) -> bool {
        self == later || self.is_local() || self.datum().allows(&later.datum())
    }
}

pub(super) fn encode(layout: &DataLayout<'_>, ty: &Type, scalar: &Datum) -> Vec<Byte> {
    let address = scalar.address().filter(|_| ty.is_pointer() || scalar.is_local());
    let byte = |index: u64| {
        let part = |bits: u128| bits.checked_shr(8 * index as u32).unwrap_or(0) as u8;
        match (scalar, address) {
            (Datum::Bits { value, .. }, Some(address)) => {
                Byte::OfAddress { address, value: part(*value) }
            }
            (Datum::Bits { value, undef }, None) => {
                Byte::Bits { value: part(*value), undef: part(*undef) }
            }
            _ => Byte::Poison,
        }
    };
    let indices = 0..layout.scalar_size(ty);
    if layout.is_big_endian {
        indices.rev().map(byte).collect()
    } else {
        indices.map(byte).collect()
    }
}

pub(super) fn decode(layout: &DataLayout<'_>, ty: &Type, mut bytes: Vec<Byte>) -> Datum {
    if let Some(address) = bytes.first().and_then(|byte| byte.address())
        && ty.is_pointer()
        && bytes.iter().all(|byte| byte.address() == Some(address))
    {
        return address.into();
    }
    if !layout.is_big_endian {
        bytes.reverse();
    }
    let append = |(high, high_undef): (u128, u128), byte: Byte| match byte.datum() {
        Datum::Bits { value, undef } => Some((high << 8 | value, high_undef << 8 | undef)),
        _ => None,
    };
    let bits = bytes.into_iter().try_fold((0, 0), append);
    bits.map_or(Datum::Poison, |(value, undef)| Datum::partial(value, undef, layout.width(ty)))
}
