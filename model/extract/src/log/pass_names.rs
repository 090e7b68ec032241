//! What a pass's name tells of the changes that it can make.

/// Passes that run on one loop. LLVM 16 to 18 give only the loop's name, as they would a function's.
const LOOP_PASSES: [&str; 22] = [
    "CanonicalizeFreezeInLoopsPass",
    "EVLIndVarSimplifyPass",
    "IndVarSimplifyPass",
    "LICMPass",
    "LNICMPass",
    "LoopBoundSplitPass",
    "LoopDeletionPass",
    "LoopFlattenPass",
    "LoopFullUnrollPass",
    "LoopIdiomRecognizePass",
    "LoopIdiomVectorizePass",
    "LoopInstSimplifyPass",
    "LoopInterchangePass",
    "LoopPredicationPass",
    "LoopRerollPass",
    "LoopRotatePass",
    "LoopSimplifyCFGPass",
    "LoopStrengthReducePass",
    "LoopTermFoldPass",
    "LoopUnrollAndJamPass",
    "LoopVersioningLICMPass",
    "SimpleLoopUnswitchPass",
];

/// Parts of the names of passes that only look at the IR, or only run other passes.
const BYSTANDERS: [&str; 10] = [
    "PassManager",
    "PassAdaptor",
    "RepeatedPass",
    "InlinerWrapperPass",
    "Verifier",
    "RequireAnalysisPass",
    "InvalidateAnalysisPass",
    "PrintModulePass",
    "PrintFunctionPass",
    "BitcodeWriterPass",
];

pub(super) fn runs_on_loops(pass: &str) -> bool {
    LOOP_PASSES.contains(&pass)
}

pub(super) fn runs_on_regions(pass: &str) -> bool {
    pass.starts_with("Structurize control flow")
}

pub(super) fn is_bystander(pass: &str) -> bool {
    !pass.starts_with("Trigger") && BYSTANDERS.iter().any(|part| pass.contains(part))
}

pub(super) fn is_analysis(pass: &str) -> bool {
    pass.contains("AnalysisPass<")
}

/// Whether it can change the arguments or the result of a local function.
pub(super) fn changes_signatures(pass: &str) -> bool {
    matches!(pass, "DeadArgumentEliminationPass" | "ArgumentPromotionPass")
}

/// Whether it rewrites the calls of a function that it runs on, in callers that its dump does not show.
pub(super) fn changes_callers(pass: &str) -> bool {
    matches!(pass, "ArgumentPromotionPass" | "AttributorCGSCCPass" | "CoroAnnotationElidePass")
        || pass.ends_with("(argpromotion)")
        || pass == "Promote 'by reference' arguments to scalars"
}
