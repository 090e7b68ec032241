//! Every kind of finding. Scripts match on the names, so none is ever changed or reused.

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Worth knowing, and no fault.
    Note,
    /// The IR verifies, and still goes wrong.
    Warning,
    /// LLVM would reject the IR.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! codes {
    ($($severity:ident { $($variant:ident $name:literal,)* })*) => {
        /// A kind of finding. `docs/findings.md` describes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
                pub enum Code {
            $($($variant,)*)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            /// What a fragment may leave undeclared is an error in a whole module.
            pub fn severity(self) -> Severity {
                match self {
                    $($(Self::$variant)|* => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    Error {
        Syntax "syntax",
        TooDeep "too-deep",
        UndefinedValue "undefined-value",
        UndefinedLabel "undefined-label",
        DuplicateName "duplicate-name",
        Misnumbered "misnumbered",
        MissingTerminator "missing-terminator",
        BranchToEntry "branch-to-entry",
        BadBlockAddress "bad-blockaddress",
        PhiNotFirst "phi-not-first",
        PhiMissingEntry "phi-missing-entry",
        PhiExtraEntry "phi-extra-entry",
        PhiConflict "phi-conflict",
        NotDominated "not-dominated",
        TypeMismatch "type-mismatch",
        BadOperand "bad-operand",
        ReturnType "return-type",
        DuplicateCase "duplicate-case",
        TokenMisuse "token-misuse",
        InvokedIntrinsic "invoked-intrinsic",
        MissingPersonality "missing-personality",
        PadNotFirst "pad-not-first",
        PadInEntry "pad-in-entry",
        BadParentPad "bad-parent-pad",
        BadPadOperand "bad-pad-operand",
        BadBundle "bad-bundle",
        BadHandler "bad-handler",
        BadLandingPad "bad-landingpad",
        BranchToPad "branch-to-pad",
        BadUnwindTarget "bad-unwind-target",
        UnwindSkipsPad "unwind-skips-pad",
        UnwindIntoSelf "unwind-into-self",
        UnwindMismatch "unwind-mismatch",
        UnwindCycle "unwind-cycle",
        IntrinsicWithoutBundle "intrinsic-without-bundle",
        CallArguments "call-arguments",
        BadCallBr "bad-callbr",
        BadMustTail "bad-musttail",
        BadSwiftError "bad-swifterror",
        BadConvergenceToken "bad-convergence-token",
        MixedConvergence "mixed-convergence",
        ConvergenceRegion "convergence-region",
        LlvmRejects "llvm-rejects",
    }
    Warning {
        UnknownInstruction "unknown-instruction",
        MissingBundle "missing-bundle",
        WrongBundle "wrong-bundle",
        RetInFunclet "ret-in-funclet",
        WrongFuncletExit "wrong-funclet-exit",
        ClonedBlockAddress "cloned-blockaddress",
        CatchPadArguments "catchpad-arguments",
        PersonalityMismatch "personality-mismatch",
        HandlerInCleanup "handler-in-cleanup",
        LostCatchObject "lost-catch-object",
        SkippedPad "skipped-pad",
        UnbalancedScope "unbalanced-scope",
        UnloweredSwitch "unlowered-switch",
        IrreducibleCycle "irreducible-cycle",
        SeveralExits "several-exits",
        EndlessLoop "endless-loop",
        SeveralLoopExits "several-loop-exits",
        UnsupportedTerminator "unsupported-terminator",
        LostPhiValue "lost-phi-value",
        DivergentBarrier "divergent-barrier",
    }
    Note {
        SharedBlock "shared-block",
        NeedlessDemotion "needless-demotion",
        DeadHandler "dead-handler",
        LlvmAccepts "llvm-accepts",
        UndeclaredGlobal "undeclared-global",
        UndeclaredType "undeclared-type",
        UndeclaredAttributes "undeclared-attributes",
        UndeclaredMetadata "undeclared-metadata",
    }
}
