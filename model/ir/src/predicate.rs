//! What a comparison asks, and what an atomicrmw does.

use std::cmp::Ordering;

use crate::keywords::keywords;
use crate::{Detail, Inst, Opcode};

keywords! {
    /// An icmp's predicate.
    IntPredicate {
        Eq "eq", Ne "ne", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge", Slt "slt", Sle "sle",
        Sgt "sgt", Sge "sge",
    }
}

keywords! {
    /// An fcmp's predicate. Those with a `U` also hold if either operand is a NaN.
    FloatPredicate {
        False "false", Oeq "oeq", One "one", Olt "olt", Ole "ole", Ogt "ogt", Oge "oge", Ord "ord",
        Uno "uno", Ueq "ueq", Une "une", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge", True "true",
    }
}

keywords! {
    /// How an atomicrmw combines its operand with what is in memory.
    AtomicOperation {
        Xchg "xchg", Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor", Max "max",
        Min "min", UMax "umax", UMin "umin", UIncWrap "uinc_wrap", UDecWrap "udec_wrap",
        USubCond "usub_cond", USubSat "usub_sat", FAdd "fadd", FSub "fsub", FMax "fmax",
        FMin "fmin", FMaximum "fmaximum", FMinimum "fminimum",
    }
}

impl IntPredicate {
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    pub fn is_unsigned(self) -> bool {
        !self.is_equality() && !self.is_signed()
    }

    /// Whether it holds for operands in this order, taken as signed or not as it demands.
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
        }
    }

    /// The predicate that holds just when this one does not.
    #[must_use]
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        partner(self, &[[Eq, Ne], [Ult, Uge], [Ugt, Ule], [Slt, Sge], [Sgt, Sle]])
    }
}

impl FloatPredicate {
    /// Whether it holds for operands in this order, which is `None` if either is a NaN.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        use FloatPredicate::*;
        match order {
            Some(Ordering::Less) => matches!(self, One | Olt | Ole | Ord | Une | Ult | Ule | True),
            Some(Ordering::Equal) => matches!(self, Oeq | Ole | Oge | Ord | Ueq | Ule | Uge | True),
            Some(Ordering::Greater) => {
                matches!(self, One | Ogt | Oge | Ord | Une | Ugt | Uge | True)
            }
            None => matches!(self, Uno | Ueq | Une | Ult | Ule | Ugt | Uge | True),
        }
    }

    /// The predicate that holds just when this one does not.
    #[must_use]
    pub fn inverse(self) -> Self {
        use FloatPredicate::*;
        let pairs = [
            [Oeq, Une],
            [One, Ueq],
            [Olt, Uge],
            [Ole, Ugt],
            [Ogt, Ule],
            [Oge, Ult],
            [Ord, Uno],
            [False, True],
        ];
        partner(self, &pairs)
    }
}

fn partner<T: Copy + PartialEq>(member: T, pairs: &[[T; 2]]) -> T {
    let pair = pairs.iter().find(|pair| pair.contains(&member));
    pair.map_or(member, |pair| pair[usize::from(pair[0] == member)])
}

impl AtomicOperation {
    /// Whether it takes floats. All others but `xchg` take integers.
    pub fn is_float(self) -> bool {
        use AtomicOperation::*;
        matches!(self, FAdd | FSub | FMax | FMin | FMaximum | FMinimum)
    }
}

impl Detail {
    /// From the word that says what a comparison or an atomicrmw does.
    pub(crate) fn of_operation(opcode: Opcode, word: &str) -> Self {
        let known = match opcode {
            Opcode::ICmp => IntPredicate::from_word(word).map(Self::IntPredicate),
            Opcode::FCmp => FloatPredicate::from_word(word).map(Self::FloatPredicate),
            _ => AtomicOperation::from_word(word).map(Self::AtomicOperation),
        };
        known.unwrap_or_else(|| Self::UnknownOperation(word.into()))
    }
}

impl Inst {
    pub fn int_predicate(&self) -> Option<IntPredicate> {
        if let Detail::IntPredicate(predicate) = self.detail { Some(predicate) } else { None }
    }

    pub fn atomic_operation(&self) -> Option<AtomicOperation> {
        if let Detail::AtomicOperation(operation) = self.detail { Some(operation) } else { None }
    }
}
