//! The words for the steps that concern the whole function.

use cfgscope_analysis::prose::{self, count};
use cfgscope_ir::{BlockId, Function};
use cfgscope_trace::Narration;

use super::{Preparation, Summary, agree, locals};

pub(super) fn prune(function: &Function, blocks: &[BlockId]) -> Narration {
    let text = format!(
        "No path from the entry leads to {}. A block that never runs has no place in the order, so \
         {} removed.",
        prose::blocks(function, blocks.iter().copied()),
        agree(blocks.len(), "it is", "they are"),
    );
    Narration::new("Remove unreachable blocks", text)
}

pub(super) fn preparation(function: &Function, preparation: &Preparation) -> Narration {
    let name = |block: &BlockId| function.show_block(*block);
    let names = |blocks: &[BlockId]| prose::blocks(function, blocks.iter().copied());
    let (title, text) = match preparation {
        Preparation::LowerSwitch { block, subject, cases, tests } => {
            let subject = function.show_value(&subject.value, &subject.ty);
            let result = match tests.len() {
                0 => "becomes a jump, since every value leads to the same block".to_owned(),
                tests => format!("becomes a search with {}", count(tests, "comparison")),
            };
            let text = format!(
                "The structurizer only understands two-way branches. So the switch on {subject} in \
                 {}, with {}, {result}.",
                name(block),
                count(*cases, "case"),
            );
            ("Lower a switch", text)
        }
        Preparation::OpenEndlessLoop { block, source, exit } => {
            let text = format!(
                "The loop through {} never ends, and only code with a way out can be a region. {} \
                 gets an edge to {} under the condition false, so the loop still never ends.",
                name(block),
                name(source),
                name(exit),
            );
            ("Give an endless loop an exit", text)
        }
        Preparation::UnifyExits { exit, returns, dead_ends } => {
            ("Unify the exits", unify_exits(function, *exit, returns, dead_ends))
        }
        Preparation::FixIrreducible { entries, guards } => {
            let text = format!(
                "A loop must have one way in, but this cycle is entered at {}. The edges from \
                 outside, and those back to {}, now lead to {}, which becomes the only header. It \
                 notes in a PHI which entry was meant, and sends control on.",
                names(entries),
                name(&entries[0]),
                name(&guards[0]),
            );
            ("Give a cycle one header", text)
        }
        Preparation::UnifyLoopExits { header, exits, guards, carried } => {
            let mut text = format!(
                "The loop at {} leaves to {}, so it is not a region of its own. Every way out now \
                 leads to {}, which notes in a PHI which block was meant, and sends control on.",
                name(header),
                names(exits),
                name(&guards[0]),
            );
            if !carried.is_empty() {
                text += &format!(
                    " {} {} used after the loop but not defined on every way out, so {} through a PHI too.",
                    locals(function, carried),
                    agree(carried.len(), "is", "are"),
                    agree(carried.len(), "it goes", "each goes"),
                );
            }
            ("Give a loop one exit block", text)
        }
        Preparation::KeepLoopExits { header, exits } => {
            let text = format!(
                "The loop at {} leaves to {}. Today it would get one exit block, but LLVM had no \
                 pass for that in 2017. So it stays as it is, and shares a region with blocks that \
                 lie outside it.",
                name(header),
                names(exits),
            );
            ("Reconstruction: a loop keeps its exits", text)
        }
    };
    Narration::new(title, text)
}

fn unify_exits(
    function: &Function,
    exit: BlockId,
    returns: &[BlockId],
    dead_ends: &[BlockId],
) -> String {
    let kinds = [(returns, "returns in"), (dead_ends, "ends in unreachable in")];
    let ways = kinds.into_iter().filter(|(blocks, _)| !blocks.is_empty());
    let ways: Vec<_> = ways
        .map(|(blocks, verb)| format!("{verb} {}", prose::blocks(function, blocks.iter().copied())))
        .collect();
    let result = match function.block(exit).phis().next() {
        Some(phi) => format!(", where {} picks the result", function.show_local(phi.id)),
        None => String::new(),
    };
    format!(
        "A region needs a single exit, but the function {}. These blocks now jump to {}{result}.",
        ways.join(", and "),
        function.show_block(exit),
    )
}

pub(super) fn summary(function: &Function, summary: &Summary) -> Narration {
    let Summary { regions, flow_blocks, is_replay, mistakes } = summary;
    if let Some((_, skipped)) = mistakes.first() {
        let text = format!(
            "The graph is structured, but can skip work that the input did. The order of 2017 took \
             {} for {}, so {} is wired as the header of a loop that the input does not have, ahead \
             of code that should run before it.",
            edges(function, mistakes.iter().copied()),
            agree(mistakes.len(), "a back edge", "back edges"),
            function.show_block(*skipped),
        );
        return Narration::new("Reconstruction: wrong code", text);
    }
    let text = match (regions, flow_blocks) {
        (0, _) => {
            "The function is a plain sequence of blocks, so there is nothing to rewire.".to_owned()
        }
        _ => format!(
            "Every branch now either skips one arm or repeats one loop, and these nest like \
             brackets. That took {} in {}.",
            if *flow_blocks == 0 {
                "no Flow block".to_owned()
            } else {
                count(*flow_blocks, "Flow block")
            },
            count(*regions, "region"),
        ),
    };
    match is_replay {
        true => Narration::new(
            "Reconstruction: structured",
            text + " On this function, the order of 2017 takes no forward edge for a back edge.",
        ),
        false => Narration::new("Structured", text),
    }
}

/// `%a → %b and %c → %d`.
pub(super) fn edges(
    function: &Function,
    edges: impl Iterator<Item = (BlockId, BlockId)>,
) -> String {
    prose::list(
        edges.map(|(from, to)| {
            format!("{} → {}", function.show_block(from), function.show_block(to))
        }),
    )
}
