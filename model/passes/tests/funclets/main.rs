//! Funclet preparation: its results against LLVM's, and its steps.

mod canonical;
mod losses;
mod oracle;
mod samples;
mod scale;
mod steps;
mod wide;
#[cfg(target_os = "linux")]
mod wine;

use cfgscope_analysis::Coloring;
use cfgscope_check::{self as check, Severity};
use cfgscope_ir::Function;
use cfgscope_passes::{Options, Pass, Replay};
use cfgscope_testing::functions::bodies;
use cfgscope_testing::llvm;
use cfgscope_trace::{Progress, Trace};

/// A point up to which the pass can be compared with `opt-22`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum StopPoint {
    Clone,
    Demote,
    DemoteForWasm,
    Whole,
}

impl StopPoint {
    const ALL: [Self; 4] = [Self::Clone, Self::Demote, Self::DemoteForWasm, Self::Whole];

    fn options(self) -> Options {
        Options {
            catchswitch_only: self == Self::DemoteForWasm,
            stop_after: match self {
                Self::Clone => Some("clone"),
                Self::Demote | Self::DemoteForWasm => Some("demote"),
                Self::Whole => None,
            },
            ..Options::default()
        }
    }

    /// With LLVM's own demotion, faults and all.
    fn as_llvm(self) -> Options {
        let mut options = self.options();
        options.replay = Some(Replay::LostPhi);
        options
    }

    fn opt_flags(self) -> Vec<&'static str> {
        let flags: &[&str] = match self {
            Self::Clone => &["-disable-demotion", "-disable-cleanups"],
            Self::Demote => &["-disable-cleanups"],
            Self::DemoteForWasm => &["-disable-cleanups", "-demote-catchswitch-only"],
            Self::Whole => &[],
        };
        [&["-passes=win-eh-prepare"], flags].concat()
    }
}

fn sample_text(name: &str) -> String {
    llvm::read(&llvm::samples().join(format!("{name}.ll")))
}

fn sample(name: &str) -> Function {
    bodies(&sample_text(name)).remove(0)
}

fn errors(function: &Function) -> Vec<String> {
    let errors = check::function(function).into_iter().filter(|it| it.severity == Severity::Error);
    errors.map(|error| error.message).collect()
}

fn trace(function: &Function, options: &Options) -> Trace {
    Pass::Funclets.trace(function, options, &Progress::default())
}

fn has_one_color_per_block(function: &Function) -> bool {
    let coloring = Coloring::of(function);
    function.blocks().all(|block| coloring.colors(block.id).len() == 1)
}

fn has_phi_on_pad(function: &Function) -> bool {
    function.blocks().any(|block| block.pad().is_some() && block.phis().next().is_some())
}
