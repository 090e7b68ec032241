//! The samples against results recorded from `opt-22`, so that no LLVM is needed.

use std::path::PathBuf;

use cfgscope_testing::llvm;
use cfgscope_trace::Outcome;

use crate::{StopPoint, bodies, canonical, sample, sample_text, trace};

pub(crate) const NAMES: [&str; 8] = [
    "two-catchrets",
    "nested-funclets",
    "shared-loop",
    "shared-unreachable",
    "phi-demotion",
    "vanishing-handler",
    "wasm-demotion",
    "try-states",
];

/// A file with one definition for each of [`NAMES`].
fn recording(stop: StopPoint) -> PathBuf {
    let name = format!("tests/funclets/recorded/{stop:?}.ll").to_lowercase();
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(name)
}

#[test]
fn samples_are_prepared_as_opt_did_it() {
    for stop in StopPoint::ALL {
        let recorded = bodies(&llvm::read(&recording(stop)));
        assert_eq!(recorded.len(), NAMES.len());
        for (name, expected) in NAMES.into_iter().zip(recorded) {
            let trace = trace(&sample(name), &stop.options());
            assert_eq!(trace.outcome(), &Outcome::Finished, "{name}");
            let labels = |function: &cfgscope_ir::Function| {
                Vec::from_iter(function.blocks().map(|block| block.name.to_string()))
            };
            assert_eq!(labels(trace.output()), labels(&expected), "{name}, {stop:?}");
            assert_eq!(
                canonical::text(trace.output()),
                canonical::text(&expected),
                "{name}, {stop:?}"
            );
        }
    }
}

/// With `CFGSCOPE_RECORD` set, this writes the recordings anew.
#[test]
#[ignore = "needs LLVM 22"]
fn the_recordings_are_what_opt_gives() {
    for stop in StopPoint::ALL {
        let flags = stop.opt_flags();
        let definitions = NAMES.map(|name| {
            let output = llvm::opt(&flags, &llvm::without_optnone(&sample_text(name)));
            format!("\n; {name}.ll\n{}\n", bodies(&output.expect("a valid sample"))[0])
        });
        let text = format!("; Recorded from opt-22 {}\n{}", flags.join(" "), definitions.concat());
        if std::env::var_os("CFGSCOPE_RECORD").is_some() {
            std::fs::write(recording(stop), &text).expect("a writable folder");
        }
        assert_eq!(llvm::read(&recording(stop)).replace('\r', ""), text);
    }
}
