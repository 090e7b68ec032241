//! Traces as text, for snapshots.

use cfgscope_trace::{Step, Trace};

/// Each step's phase, title and narration.
pub fn story(trace: &Trace) -> String {
    let tell = |step: &Step| {
        let narration = step.narration();
        format!("[{}] {}\n    {}\n", step.phase().0, narration.title, narration.text)
    };
    trace.steps().iter().map(tell).collect()
}
