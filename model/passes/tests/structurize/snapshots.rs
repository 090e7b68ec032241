//! What the pass says of each sample, and the function that it leaves.

use cfgscope_passes::{Options, Replay};
use cfgscope_testing::traces::story;
use cfgscope_trace::Trace;

use crate::{sample, trace, trace_with};

fn report(trace: &Trace) -> String {
    format!("{}\n{}", story(trace), trace.output())
}

#[test]
fn samples() {
    for name in ["if-else-loop", "irreducible-loop", "several-exits", "switch-loop"] {
        insta::assert_snapshot!(name, report(&trace(&sample(name))));
    }
}

#[test]
fn replay() {
    let options = Options { replay: Some(Replay::Backedge), ..Options::default() };
    insta::assert_snapshot!(report(&trace_with(&sample("false-back-edge"), &options)));
}
