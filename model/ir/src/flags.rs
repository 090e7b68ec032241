//! The words that qualify an instruction: flags, atomic orderings, alignment and clauses.

use crate::keywords::keywords;
use crate::phrase::{Phrase, phrases, unquoted};
use crate::{Inst, Opcode};

bitflags::bitflags! {
    /// Only what is written: `inbounds` does not bring `nusw` with it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const NNAN = 1 << 8;
        const NINF = 1 << 9;
        const NSZ = 1 << 10;
        const ARCP = 1 << 11;
        const CONTRACT = 1 << 12;
        const AFN = 1 << 13;
        const REASSOC = 1 << 14;
        /// All the fast-math flags, from `NNAN` to `REASSOC`.
        const FAST = 0x7f << 8;
        const VOLATILE = 1 << 15;
        /// Of a cmpxchg.
        const WEAK = 1 << 16;
        const INALLOCA = 1 << 17;
        const SWIFTERROR = 1 << 18;
        const TAIL = 1 << 19;
        const MUSTTAIL = 1 << 20;
        const NOTAIL = 1 << 21;
        /// Of a landingpad.
        const CLEANUP = 1 << 22;
    }
}

keywords! {
    AtomicOrdering {
        Unordered "unordered", Monotonic "monotonic", Acquire "acquire", Release "release",
        AcquireRelease "acq_rel", SequentiallyConsistent "seq_cst",
    }
}

keywords! {
    /// What a landingpad does with one of its operands.
    Clause { Catch "catch", Filter "filter", }
}

impl Flags {
    fn from_word(word: &str) -> Self {
        match word {
            "nuw" => Self::NUW,
            "nsw" => Self::NSW,
            "exact" => Self::EXACT,
            "disjoint" => Self::DISJOINT,
            "nneg" => Self::NNEG,
            "samesign" => Self::SAMESIGN,
            "inbounds" => Self::INBOUNDS,
            "nusw" => Self::NUSW,
            "nnan" => Self::NNAN,
            "ninf" => Self::NINF,
            "nsz" => Self::NSZ,
            "arcp" => Self::ARCP,
            "contract" => Self::CONTRACT,
            "afn" => Self::AFN,
            "reassoc" => Self::REASSOC,
            "fast" => Self::FAST,
            "volatile" => Self::VOLATILE,
            "weak" => Self::WEAK,
            "inalloca" => Self::INALLOCA,
            "swifterror" => Self::SWIFTERROR,
            "tail" => Self::TAIL,
            "musttail" => Self::MUSTTAIL,
            "notail" => Self::NOTAIL,
            "cleanup" => Self::CLEANUP,
            _ => Self::empty(),
        }
    }
}

impl Inst {
    /// Its own flags, and not those of a constant expression among its operands.
    pub fn flags(&self) -> Flags {
        phrases(self.before_operands()).map(|phrase| Flags::from_word(phrase.word)).collect()
    }

    pub fn has_flag(&self, flag: Flags) -> bool {
        self.flags().contains(flag)
    }

    /// `None` unless this is atomic. For a cmpxchg, the ordering when it succeeds.
    pub fn ordering(&self) -> Option<AtomicOrdering> {
        self.orderings().next()
    }

    /// The ordering of a cmpxchg that fails.
    pub fn failure_ordering(&self) -> Option<AtomicOrdering> {
        self.orderings().nth(1)
    }

    /// The threads with which an atomic instruction synchronizes. `None` for all of them.
    pub fn sync_scope(&self) -> Option<&str> {
        self.access_phrases().find_map(|phrase| match phrase.word {
            "syncscope" => Some(unquoted(phrase.argument)),
            "singlethread" => Some(phrase.word),
            _ => None,
        })
    }

    /// In bytes, where an alloca or an access states it.
    pub fn alignment(&self) -> Option<u64> {
        self.access_phrases().find(|phrase| phrase.word == "align")?.argument.parse().ok()
    }

    /// A landingpad's clauses, one for each operand.
    pub fn clauses(&self) -> impl Iterator<Item = Clause> {
        let text = if self.opcode == Opcode::LandingPad { self.text.as_str() } else { "" };
        phrases(text).filter_map(|phrase| Clause::from_word(phrase.word))
    }

    fn orderings(&self) -> impl Iterator<Item = AtomicOrdering> {
        self.access_phrases().filter_map(|phrase| AtomicOrdering::from_word(phrase.word))
    }

    fn access_phrases(&self) -> impl Iterator<Item = Phrase<'_>> {
        use Opcode::*;
        let is_access = matches!(self.opcode, Alloca | Load | Store | Fence | CmpXchg | AtomicRmw);
        phrases(if is_access { self.after_operands() } else { "" })
    }
}
