//! The dominator tree, against the definition of dominance.

use std::fmt::Write;

use cfgscope_analysis::{Cfg, Dominators};
use cfgscope_ir::BlockId;
use cfgscope_testing::functions::first_function;
use fastrand::Rng;

fn reachable_without(cfg: &Cfg, avoided: Option<BlockId>) -> Vec<BlockId> {
    let (mut reached, mut stack) = (Vec::new(), Vec::from_iter(cfg.entry()));
    while let Some(block) = stack.pop() {
        if Some(block) != avoided && !reached.contains(&block) {
            reached.push(block);
            stack.extend(cfg.successors(block));
        }
    }
    reached
}

#[test]
fn a_block_dominates_what_cannot_be_reached_without_it() {
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let (size, mut text) = (rng.usize(2..24), String::new());
        for block in 0..size {
            let targets: Vec<_> =
                (0..rng.usize(1..4)).map(|_| format!("label %b{}", rng.usize(1..size))).collect();
            _ = writeln!(text, "b{block}:\n  indirectbr ptr null, [{}]", targets.join(", "));
        }
        let cfg = Cfg::of(&first_function(&text));
        let (dominators, reachable) = (Dominators::of(&cfg), reachable_without(&cfg, None));
        for &a in cfg.blocks() {
            let without = reachable_without(&cfg, Some(a));
            for b in cfg.blocks() {
                let expected = reachable.contains(b) && !without.contains(b);
                assert_eq!(dominators.dominates(a, *b), expected, "seed {seed}");
            }
        }
    }
}
