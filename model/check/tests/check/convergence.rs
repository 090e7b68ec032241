//! Random uses of convergence tokens on random graphs, against the verifier.

use cfgscope_testing::llvm;
use fastrand::Rng;

use crate::errors;

const PRELUDE: &str = "declare void @wave() convergent\ndeclare void @plain()\n";

/// Each block has a few calls. A token is from the same block or from one of the first two, which
/// dominate the rest.
fn module(rng: &mut Rng) -> String {
    let count = rng.usize(3..7);
    let (mut text, mut tokens) =
        (format!("{PRELUDE}define void @f(i1 %c) convergent {{\n"), Vec::new());
    for block in 0..count {
        text += &format!("b{block}:\n");
        let inherited = tokens.len();
        for index in 0..rng.usize(usize::from(block == 0)..3) {
            let token = if rng.bool() { tokens.last() } else { rng.choice(&tokens) };
            let bundle =
                token.map(|it| format!("[ \"convergencectrl\"(token {it}) ]")).unwrap_or_default();
            let (control, bundle) = match rng.u8(..40) {
                0 => ("entry", ""),
                1 => ("", ""),
                2 => (["anchor", "loop"][rng.usize(..2)], [&bundle, ""][rng.usize(..2)]),
                _ if tokens.is_empty() => (["entry", "anchor"][rng.usize(..2)], ""),
                3..28 if index == 0 => ("loop", &*bundle),
                3..12 | 28..32 => ("anchor", ""),
                _ => ("", &*bundle),
            };
            if control.is_empty() {
                text += &format!(
                    "call void @{}() {bundle}\n",
                    ["wave", "wave", "plain"][rng.usize(..3)]
                );
            } else {
                let name = format!("%t{block}.{index}");
                text += &format!(
                    "{name} = call token @llvm.experimental.convergence.{control}() {bundle}\n"
                );
                tokens.push(name);
            }
        }
        tokens.truncate(if block < 2 { tokens.len() } else { inherited });
        text += &match block + 1 {
            next if next == count => "ret void\n}\n".to_owned(),
            next if next == 1 || rng.bool() => format!("br label %b{next}\n"),
            next => format!("br i1 %c, label %b{next}, label %b{}\n", rng.usize(1..count)),
        };
    }
    text
}

#[test]
#[ignore = "needs opt-22"]
fn random_convergence_control_gets_the_verifiers_verdict() {
    let (count, mut rejected) = (llvm::case_count(300), 0);
    for seed in 0..count {
        let text = module(&mut Rng::with_seed(seed));
        let (ours, theirs) = (errors(&text), llvm::verify(&text));
        assert_eq!(ours.is_empty(), theirs.is_ok(), "{text}\n{ours:?}\n{theirs:?}");
        rejected += u64::from(theirs.is_err());
    }
    println!("{count} functions, {rejected} rejected");
    assert!((count / 5..count * 4 / 5).contains(&rejected), "both verdicts must be common");
}
