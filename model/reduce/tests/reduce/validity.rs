//! Whatever the question answers, it is only ever asked about valid IR.

use std::collections::BTreeSet;

use cfgscope_reduce::{Version, readable_versions};
use cfgscope_testing::{cfg, eh, llvm};
use fastrand::Rng;

use crate::{SERVER, corpus_sample, reduce};

/// The most versions of one input that are kept, which bounds the time.
const MOST_KEPT: usize = 40;

/// Reduces with a question that says yes at random, but only to small steps, so that every kind
/// of cut meets code that is still rich. Gives each version that it said yes to, with its cut.
fn random_walk(text: &str, seed: u64) -> Vec<(&'static str, String)> {
    let (mut rng, mut kept) = (Rng::with_seed(seed), Vec::new());
    let floor = Version::parse(text).size().instructions * 2 / 3;
    let progress = cfgscope_trace::Progress::default();
    let question = |version: &Version| {
        let holds = version.size().instructions >= floor && rng.u8(..6) == 0;
        kept.extend(holds.then(|| version.text().to_owned()));
        if kept.len() == MOST_KEPT {
            progress.cancel();
        }
        Ok::<_, ()>(holds)
    };
    let reduction = cfgscope_reduce::reduce(Version::parse(text), None, question, &progress);
    reduction.expect("no error").steps().map(|(cut, _)| cut).zip(kept).collect()
}

/// The first version that LLVM rejects. A fault nearly always lasts, so only some are tried.
fn first_rejected(steps: &[(&str, String)]) -> Option<String> {
    let mut sample = steps.iter().rev().step_by(10);
    sample.find(|(_, text)| llvm::verify(text).is_err())?;
    steps.iter().find_map(|(cut, text)| Some(format!("{cut}: {:.400}", llvm::verify(text).err()?)))
}

/// The largest functions make a walk slow, and add nothing.
fn is_small(text: &str) -> bool {
    Version::parse(text).size().instructions <= 150
}

#[test]
fn a_question_that_always_holds_leaves_nothing() {
    for text in
        [SERVER.to_owned(), eh::module(0..3), cfg::module(1), include_str!("needs.ll").into()]
    {
        assert_eq!(reduce(&text, |_| true).result().text().trim(), "");
    }
}

#[test]
fn damaged_input_is_reduced_without_a_panic() {
    for seed in 0..llvm::case_count(20) {
        let mut rng = Rng::with_seed(seed);
        let mut words: Vec<_> = SERVER.split_inclusive([' ', '\n']).collect();
        for _ in 0..4 {
            let (from, to) = (rng.usize(..words.len()), rng.usize(..words.len()));
            words[to] = if rng.bool() { words[from] } else { "" };
        }
        let text = words.concat();
        assert!(random_walk(&text, seed).len() <= MOST_KEPT);
        assert!(readable_versions(&Version::parse(&text)).iter().all(|it| !it.text().is_empty()));
    }
}

#[test]
#[ignore = "needs opt-22"]
fn llvm_accepts_each_step_on_random_functions() {
    let mut cuts = BTreeSet::new();
    for seed in 0..llvm::case_count(24) {
        let text = match seed % 4 {
            0 => SERVER.to_owned(),
            1 => include_str!("needs.ll").to_owned(),
            2 => cfg::module(seed),
            _ => eh::module([seed]),
        };
        let steps = if is_small(&text) { random_walk(&text, seed) } else { Vec::new() };
        assert_eq!(first_rejected(&steps), None, "seed {seed}");
        cuts.extend(steps.into_iter().map(|(cut, _)| cut));
    }
    assert!(cuts.len() >= 14, "{cuts:?}");
}

#[test]
#[ignore = "needs opt-22 and the shared corpus"]
fn llvm_accepts_each_step_on_the_corpus() {
    let mut faults = Vec::new();
    for (seed, path) in (0..).zip(corpus_sample(25)) {
        let text = llvm::read(&path);
        if is_small(&text) {
            let mut steps = random_walk(&text, seed);
            let [named, _] =
                readable_versions(&Version::parse(steps.last().map_or(&text, |it| &it.1)));
            steps.push(("readable names", named.text().to_owned()));
            faults
                .extend(first_rejected(&steps).map(|fault| format!("{}: {fault}", path.display())));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
