//! The judge on real C in which one instruction has been changed.

use cfgscope_interpreter::{DEFAULT_RUNS, Verdict, behaviour};
use cfgscope_ir::{Function, Module};
use cfgscope_testing::llvm;
use cfgscope_trace::Progress;
use fastrand::Rng;

const SWAPS: [[&str; 2]; 15] = [
    ["= add ", "= sub "],
    ["= and ", "= or "],
    ["= lshr ", "= ashr "],
    ["= shl ", "= mul "],
    ["= sdiv ", "= srem "],
    ["= sext ", "= zext "],
    ["= fadd ", "= fsub "],
    ["= fmul ", "= fdiv "],
    [" eq ", " ne "],
    [" slt ", " sle "],
    [" sgt ", " sge "],
    [" ult ", " ule "],
    [" ugt ", " sgt "],
    [" olt ", " ogt "],
    ["@llvm.smin", "@llvm.smax"],
];

/// An instruction with another operation, constant or order of successors, or a store left out.
fn mutated(line: &str, rng: &mut Rng) -> Option<String> {
    let code = line.split(", align").next()?.split(", !").next()?;
    let swap = |[a, b]: [&str; 2]| line.contains(a).then(|| line.replacen(a, b, 1));
    let mut choices: Vec<_> =
        SWAPS.iter().filter_map(|&[a, b]| swap([a, b]).or(swap([b, a]))).collect();
    if let Some((start, last)) = code.rsplit_once(' ')
        && let Ok(number) = last.parse::<i32>()
    {
        choices.push(format!("{start} {}{}", i64::from(number) + 1, &line[code.len()..]));
    }
    match code.split(", ").collect::<Vec<_>>()[..] {
        [test, yes, no] if test.starts_with("  br ") => {
            choices.push(format!("{test}, {no}, {yes}"))
        }
        [store, ..] if store.starts_with("  store ") => choices.push(String::new()),
        _ => {}
    }
    rng.choice(choices)
}

fn function_at(text: &str, offset: usize) -> Function {
    let module = Module::parse(text);
    let global = module.definitions().find(|it| it.span.range().contains(&offset));
    module.body(global.expect("a function there").id).expect("a body")
}

#[test]
#[ignore = "needs LLVM 22 and libstb-dev"]
fn most_mutations_that_lli_shows_to_be_wrong_are_caught() {
    let output = |text: &str| llvm::run("timeout", &["3", "lli-22", "-O0"], text);
    let (mut wrong, mut caught) = (0, 0);
    for library in ["-DPACK", "-DDIVIDE", "-DPERLIN", "-DLEXER", "-DDXT"] {
        let flags = ["-xc", "-O1", "-DNDEBUG", "-S", "-emit-llvm", library, "-o-", "-"];
        // The drivers are not real C, so nothing is inlined into them.
        let text = llvm::run(
            "clang-22",
            &[&flags[..], &["-fno-inline"]].concat(),
            include_str!("drivers.c"),
        )
        .expect("clang runs");
        let (module, expected) = (Module::parse(&text), output(&text).expect("the program runs"));
        let bodies = module.definitions().filter(|it| it.name.as_str().starts_with("stb"));
        let spans = bodies.filter_map(|it| Some(it.outline()?.span.range()));
        let starts: Vec<_> = spans.flatten().filter(|at| text[*at..].starts_with("\n  ")).collect();
        for seed in 0..llvm::case_count(10) {
            let mut rng = Rng::with_seed(cfgscope_compare::hash((library, seed)));
            let pick = || {
                let start = rng.choice(&starts)? + 1;
                let line = text[start..].lines().next()?;
                Some((start, line, mutated(line, &mut rng)?))
            };
            let (start, old, new) =
                std::iter::repeat_with(pick).flatten().next().expect("a mutation");
            let mutant = [&text[..start], &new, &text[start + old.len()..]].concat();
            if output(&mutant).is_ok_and(|it| it == expected) || llvm::verify(&mutant).is_err() {
                continue;
            }
            let [before, after] = [&text, &mutant].map(|text| function_at(text, start));
            wrong += 1;
            match behaviour(&before, &after, DEFAULT_RUNS, &Progress::default()) {
                Verdict::Differs(_) => caught += 1,
                verdict => {
                    println!("@{}: `{}` to `{}`: {verdict}", before.name(), old.trim(), new.trim())
                }
            }
        }
    }
    println!("caught {caught} of {wrong}");
    assert!(wrong >= 20 && 100 * caught >= 85 * wrong, "caught {caught} of {wrong}");
}
