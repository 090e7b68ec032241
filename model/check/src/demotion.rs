//! The values that LLVM loses when it moves the PHIs on pads into stack slots.
//!
//! Cloning and the removal of dead code add and remove such PHIs, so only a replay of the pass can
//! find them.

use cfgscope_ir::{BlockId, Function, ValueId};

use super::checker::{Checker, Site};
use super::{Code, Finding, in_order};

pub struct LostValue {
    /// The catchswitch, which stands in for a PHI that the input does not have yet.
    pub pad: BlockId,
    pub phi: Option<ValueId>,
    /// The PHI that should have got the value.
    pub user: Option<ValueId>,
    pub message: String,
}

/// Adds a warning for each to the function's `findings`.
pub fn with_lost_values(
    function: &Function,
    lost: Vec<LostValue>,
    findings: Vec<Finding>,
) -> Vec<Finding> {
    if lost.is_empty() {
        return findings;
    }
    let mut checker = Checker::new(function);
    checker.findings = findings;
    for LostValue { pad, phi, user, message } in lost {
        let phi = phi.and_then(|phi| checker.site(phi));
        let Some(site) = phi.or(Site::last_in(function.block(pad))) else { continue };
        let hint = "This is a fault in LLVM 22, which `--replay lost-phi` shows. To avoid it, keep the value in memory, or use a `freeze` of it that is made in the handler.";
        checker.report(Code::LostPhiValue, site, message, hint).mark(user);
    }
    in_order(checker.findings)
}
