//! A quick estimate of what the pass will do, for lists of functions.

use cfgscope_analysis::{Coloring, Personality};
use cfgscope_ir::Function;

use super::implausible::{is_misplaced_call, own_pad};

/// What funclet preparation will do to a function, judged from its colours alone. Code that the
/// pass would first find to be dead still counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forecast {
    /// Pads that the entry reaches.
    pub funclets: usize,
    /// Copies of blocks.
    pub clones: usize,
    /// PHIs on pads.
    pub demotions: usize,
    /// Calls that are deleted from at least one funclet, for want of the right bundle.
    pub deleted_calls: usize,
}

impl Forecast {
    /// All zero where the pass does not apply.
    pub fn of(function: &Function) -> Self {
        let mut forecast = Self::default();
        if !Personality::of(function).is_some_and(Personality::uses_funclets) {
            return forecast;
        }
        let coloring = Coloring::of(function);
        for block in function.blocks() {
            let colors @ [_, others @ ..] = coloring.colors(block.id) else { continue };
            forecast.clones += others.len();
            if block.pad().is_some() {
                forecast.funclets += 1;
                forecast.demotions += block.phis().count();
            }
            // A bundle names one pad, so it is wrong for one of any two colours.
            let pads = colors.iter().take(2).map(|head| own_pad(function, *head).map(|pad| pad.id));
            let is_deleted =
                |inst| pads.clone().any(|pad| is_misplaced_call(function.module(), inst, pad));
            forecast.deleted_calls += block.insts.iter().filter(|inst| is_deleted(inst)).count();
        }
        forecast
    }

    /// Higher where more happens. Rare events outweigh common ones.
    pub fn score(&self) -> usize {
        self.funclets + 20 * self.demotions + 100 * self.clones + 500 * self.deleted_calls
    }
}
