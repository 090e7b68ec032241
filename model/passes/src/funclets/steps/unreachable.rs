//! The steps that drop edges which are never taken, and the blocks behind them.

use std::sync::Arc;

use cfgscope_analysis::calls::DeadEnd;
use cfgscope_analysis::prose;
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Edge, Function, Inst};
use cfgscope_trace::Narration;

use super::{Event, callee, form, subjects};

/// Instructions are kept as they were before the step.
pub(in crate::funclets) enum Rewrite {
    Cut {
        block: BlockId,
        culprit: Arc<Inst>,
        cause: DeadEnd,
    },
    RedirectInvoke {
        block: BlockId,
        invoke: Arc<Inst>,
        new: BlockId,
    },
    RelaxInvoke {
        block: BlockId,
        invoke: Arc<Inst>,
        is_deleted: bool,
    },
    /// Each dropped handler, with the earlier one that it repeats.
    DropHandlers {
        block: BlockId,
        twins: Vec<(BlockId, BlockId)>,
    },
    FoldBranch {
        block: BlockId,
        old: Arc<Inst>,
        fold: BranchFold,
    },
    RemoveBlocks(Vec<BlockId>),
}

#[derive(Clone, Copy)]
pub(in crate::funclets) enum BranchFold {
    /// A constant picks this block.
    Constant(BlockId),
    /// All edges that can be taken lead to this block.
    OneTarget(BlockId),
    /// A switch becomes a conditional branch.
    OneCase,
    /// So many cases of a switch led to its default.
    DefaultCases(usize),
}

impl Event for Rewrite {
    fn kind(&self) -> &'static str {
        match self {
            Self::Cut { .. } => "cut-block",
            Self::RedirectInvoke { .. } => "redirect-invoke",
            Self::RelaxInvoke { .. } => "invoke-to-call",
            Self::DropHandlers { .. } => "drop-handlers",
            Self::FoldBranch { .. } => "fold-branch",
            Self::RemoveBlocks(_) => "remove-blocks",
        }
    }

    fn subjects(&self) -> Vec<Subject> {
        match self {
            Self::Cut { block, culprit: inst, .. }
            | Self::RelaxInvoke { block, invoke: inst, .. } => {
                vec![inst.id.into(), (*block).into()]
            }
            Self::RedirectInvoke { block, new, .. } => {
                vec![(*new).into(), Edge { from: *block, slot: 0 }.into()]
            }
            Self::DropHandlers { block, twins } => {
                twins.iter().map(|(twin, _)| twin).chain([block]).map(|it| (*it).into()).collect()
            }
            Self::FoldBranch { block, .. } => vec![(*block).into()],
            Self::RemoveBlocks(blocks) => subjects(blocks).collect(),
        }
    }

    fn narrate(&self, function: &Function) -> Narration {
        let show = |block: &BlockId| function.show_block(*block);
        let (title, text) = match self {
            Self::Cut { block, culprit, cause } => {
                ("End block early", cut(function, &show(block), culprit, *cause))
            }
            Self::RedirectInvoke { block, invoke, new } => (
                "Invoke never returns",
                format!(
                    "{} never returns, so its invoke in {} cannot go on to {}. That edge moves to {}, a new block that only says `unreachable`.",
                    callee(function, invoke),
                    show(block),
                    show(&invoke.targets[0]),
                    show(new)
                ),
            ),
            Self::RelaxInvoke { block, invoke, is_deleted } => (
                "Invoke never throws",
                format!(
                    "{} never throws, so its invoke in {} cannot unwind to {}. It {}.",
                    callee(function, invoke),
                    show(block),
                    show(&invoke.targets[1]),
                    if *is_deleted {
                        "has no effect either, so only a branch is left"
                    } else {
                        "becomes a call and a branch"
                    }
                ),
            ),
            Self::DropHandlers { block, twins } => (
                "Drop repeated handler",
                format!(
                    "The catchswitch in {} tries its handlers in order, so it drops any that catches just what an earlier one does: {}.",
                    show(block),
                    prose::list(twins.iter().map(|(twin, first)| format!(
                        "{} repeats {}",
                        show(twin),
                        show(first)
                    )))
                ),
            ),
            Self::FoldBranch { block, old, fold } => {
                ("Fold branch", folded(function, &show(block), old, *fold))
            }
            Self::RemoveBlocks(blocks) => (
                form(blocks.len(), "Delete unreachable block", "Delete unreachable blocks"),
                format!(
                    "No path from the entry reaches {}, so {} deleted.",
                    prose::blocks(function, blocks.iter().copied()),
                    form(blocks.len(), "it is", "they are")
                ),
            ),
        };
        Narration::new(title, text)
    }
}

fn cut(function: &Function, block: &str, culprit: &Inst, cause: DeadEnd) -> String {
    let undefined = |deed: String| {
        format!(
            "{block} {deed}, which is undefined behaviour. LLVM takes it never to happen, and ends the block there with `unreachable`."
        )
    };
    let operand = |index: usize| {
        function.show_value(&culprit.operands[index].value, &culprit.operands[index].ty)
    };
    match cause {
        DeadEnd::NoReturn => format!(
            "{} never returns, so what follows its call in {block} is replaced by `unreachable`.",
            callee(function, culprit)
        ),
        DeadEnd::FailedGuard => format!(
            "The guard in {block} always fails, so what follows it is replaced by `unreachable`."
        ),
        DeadEnd::BadCall => undefined(format!("calls {}", operand(0))),
        DeadEnd::BadStore => undefined(format!("stores to {}", operand(1))),
        DeadEnd::FalseAssumption => undefined(format!("assumes {}", operand(1))),
    }
}

fn folded(function: &Function, block: &str, old: &Inst, fold: BranchFold) -> String {
    let branch = format!("The {} in {block}", old.opcode.word());
    match fold {
        BranchFold::Constant(to) => format!(
            "{branch} depends on a constant and always goes to {}, so it becomes a plain branch.",
            function.show_block(to)
        ),
        BranchFold::OneTarget(to) => format!(
            "{branch} can only go to {}, so it becomes a plain branch.",
            function.show_block(to)
        ),
        BranchFold::OneCase => format!(
            "{branch} has only one case that differs from its default, so it becomes a comparison and a branch."
        ),
        BranchFold::DefaultCases(count) => format!(
            "{branch} drops {} that led to its default anyway.",
            prose::count(count, "case")
        ),
    }
}
