//! The kinds of instruction.

macro_rules! opcodes {
    ($($variant:ident $word:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
                pub enum Opcode {
            $($variant,)*
            /// `#dbg_value(…)` and its kin. LLVM does not count these as instructions.
            DebugRecord,
            /// An instruction that is unknown or could not be read.
            Unknown,
            /// The same, but it ends its block.
            UnknownTerminator,
        }

        impl Opcode {
            pub fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                    Self::DebugRecord => "debug record",
                    Self::Unknown | Self::UnknownTerminator => "unknown instruction",
                }
            }
        }
    };
}

// The predicates below rely on this order.
opcodes! {
    Ret "ret", Br "br", Switch "switch", IndirectBr "indirectbr", Invoke "invoke",
    CallBr "callbr", Resume "resume", Unreachable "unreachable", CatchSwitch "catchswitch",
    CatchRet "catchret", CleanupRet "cleanupret", CatchPad "catchpad", CleanupPad "cleanuppad",
    LandingPad "landingpad", Phi "phi", Call "call", Select "select", Freeze "freeze",
    VaArg "va_arg", FNeg "fneg", Add "add", FAdd "fadd", Sub "sub", FSub "fsub", Mul "mul",
    FMul "fmul", UDiv "udiv", SDiv "sdiv", FDiv "fdiv", URem "urem", SRem "srem", FRem "frem",
    Shl "shl", LShr "lshr", AShr "ashr", And "and", Or "or", Xor "xor", ICmp "icmp", FCmp "fcmp",
    Trunc "trunc", ZExt "zext", SExt "sext", FpTrunc "fptrunc", FpExt "fpext", FpToUi "fptoui",
    FpToSi "fptosi", UiToFp "uitofp", SiToFp "sitofp", PtrToInt "ptrtoint", PtrToAddr "ptrtoaddr",
    IntToPtr "inttoptr", BitCast "bitcast", AddrSpaceCast "addrspacecast", Alloca "alloca",
    Load "load", Store "store", Fence "fence", CmpXchg "cmpxchg", AtomicRmw "atomicrmw",
    GetElementPtr "getelementptr", ExtractElement "extractelement", InsertElement "insertelement",
    ShuffleVector "shufflevector", ExtractValue "extractvalue", InsertValue "insertvalue",
}

impl Opcode {
    pub fn is_terminator(self) -> bool {
        self <= Self::CleanupRet || self == Self::UnknownTerminator
    }

    /// A catchswitch, catchpad or cleanuppad: an instruction that gives its block its own colour.
    pub fn is_funclet_pad(self) -> bool {
        matches!(self, Self::CatchSwitch | Self::CatchPad | Self::CleanupPad)
    }

    pub fn is_pad(self) -> bool {
        self.is_funclet_pad() || self == Self::LandingPad
    }

    pub fn is_binary(self) -> bool {
        (Self::Add..=Self::Xor).contains(&self)
    }

    pub fn is_cast(self) -> bool {
        (Self::Trunc..=Self::AddrSpaceCast).contains(&self)
    }
}
