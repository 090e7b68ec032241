//! Whether a log lists every pass that ran. No log says, so its banners have to tell.

use memchr::memmem;
use rustc_hash::FxHashSet;

/// People name no more passes than this in `-print-after=…`, and standard pipelines have far more.
const FEW_PASSES: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Coverage {
    #[default]
    EveryPass,
    /// `-print-changed=quiet` and its kin, which are silent on a pass that leaves no loop to print.
    ChangesOnly,
    /// `-print-after=…` and its kin.
    ChosenPasses,
}

/// What the log has shown so far of how it was made.
#[derive(Default)]
pub(super) struct Signs<'a> {
    /// It has a line for a pass with no dump, or a dump of the input.
    pub(super) is_verbose: bool,
    /// It has a banner or a comment sign that only `-print-after…` and `-print-before…` write.
    pub(super) is_unconditional: bool,
    pub(super) dumps: usize,
    /// How many of them show one function, just as the one before did.
    pub(super) repeats: usize,
    /// Two whole dumps of a function in a row came from one pass.
    pub(super) repeats_pass: bool,
    pub(super) shows_a_function: bool,
    pub(super) passes: FxHashSet<&'a str>,
}

impl Signs<'_> {
    /// Whether a loop's dump is sure to follow a banner about its function.
    pub(super) fn lists_idle_passes(&self) -> bool {
        self.is_verbose || (self.has_idle_dumps() && self.passes.len() > FEW_PASSES)
    }

    /// Most passes change nothing. A few change only a global or an attribute group, which a function's dump does not show.
    fn has_idle_dumps(&self) -> bool {
        self.repeats * 5 > self.dumps
    }

    pub(super) fn coverage(&self, log: &str) -> Coverage {
        let mentions = |flag: &str| memmem::find(log.as_bytes(), flag.as_bytes()).is_some();
        // A crash report or a terminal session has the command.
        let names_passes = || mentions("-print-after=") || mentions("-print-before=");
        if self.is_verbose {
            Coverage::EveryPass
        } else if self.passes.len() <= FEW_PASSES
            && (self.repeats_pass || !self.shows_a_function || names_passes())
        {
            Coverage::ChosenPasses
        } else if self.is_unconditional || self.has_idle_dumps() {
            Coverage::EveryPass
        } else {
            Coverage::ChangesOnly
        }
    }
}
