//! What a step means for the threads of a GPU's wave, which run in lockstep.

use cfgscope_analysis::prose;
use cfgscope_ir::Function;

use super::{Act, Wire};
use crate::structurize::region::Plan;

/// `None` for a function that is not for a GPU, and for a step that threads do not notice.
pub(super) fn sentence(function: &Function, plan: &Plan, act: &Act) -> Option<String> {
    let parting = plan.parting.as_ref()?;
    let name = |block| function.show_block(block);
    let wire = match act {
        Act::Order if !parting.is_empty() => {
            return Some(format!(
                "Threads can part at {}, so a wave visits the nodes in this order, each with the threads that want it.",
                prose::blocks(function, parting.iter().copied())
            ));
        }
        Act::Order if plan.notes.iter().any(|node| node.condition.is_some()) => {
            return Some("Its own branches are uniform, so no threads part at them.".into());
        }
        Act::Wire { wire, .. } if !parting.is_empty() => *wire,
        _ => return None,
    };
    match wire {
        Wire::OpenArm { join, .. } => {
            Some(format!("Threads that skip wait at {} for any that enter.", name(join)))
        }
        Wire::CloseArm { .. } => Some("There the arm's threads join those that waited.".into()),
        Wire::CloseLoop { next, .. } => {
            Some(format!("Threads that leave wait at {} until the last has left.", name(next)))
        }
        Wire::Follow { .. } | Wire::Leave { .. } => None,
    }
}
