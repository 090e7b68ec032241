//! Damages valid functions at random, and compares our verdict with the verifier's.

use std::ops::Range;

use cfgscope_check as check;
use cfgscope_ir::{Function, Module, Token, TokenKind, tokens};
use cfgscope_passes::Overlay;
use cfgscope_testing::{eh, known, llvm};
use fastrand::Rng;

use crate::errors;

/// A function's text, with the names that a mutation can choose from.
struct Mutator<'a> {
    rng: &'a mut Rng,
    text: &'a str,
    tokens: Vec<Token>,
    function: &'a Function,
}

type Edit = (Range<usize>, String);

impl Mutator<'_> {
    fn edit(&mut self) -> Option<Edit> {
        match self.rng.u8(..16) {
            0 | 1 => Some((self.after(&["label"])?.range(), self.block(false)?)),
            2..=4 => Some((self.unwind_clause()?, self.unwind_destination()?)),
            5 | 6 => Some((self.after(&["within"])?.range(), self.token()?)),
            7 => Some((self.after(&["from", "token"])?.range(), self.token()?)),
            8 | 9 => Some((self.enclosed("[ \"funclet\"", "]")?, String::new())),
            10 => Some((self.enclosed(", [ ", "]")?, String::new())),
            11 => Some((self.line()?, String::new())),
            12 => self.swap_lines(),
            13 => Some((self.after(&["i1", "i32", "i64", "ptr", "["])?.range(), self.value()?)),
            14 => Some((self.enclosed("i3", "2")?, "i64".to_owned())),
            _ => {
                let end = self.enclosed("invoke ", "to label")?.end - "to label".len();
                Some((end..end, format!("[ \"funclet\"(token {}) ] ", self.token()?)))
            }
        }
    }

    fn choose<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        self.rng.choice(items.collect::<Vec<_>>())
    }

    /// A local, or `none`, that follows one of `words` in the body.
    fn after(&mut self, words: &[&str]) -> Option<Token> {
        let body = self.text.find('\n')?;
        let pairs = self.tokens.array_windows().filter(|[word, next]| {
            let is_name = next.kind == TokenKind::Local || &self.text[next.range()] == "none";
            word.start > body && is_name && words.contains(&&self.text[word.range()])
        });
        self.rng.choice(pairs.map(|[_, next]| *next).collect::<Vec<_>>())
    }

    /// A stretch of the body from `open` up to the next `close`.
    fn enclosed(&mut self, open: &str, close: &str) -> Option<Range<usize>> {
        let (text, body) = (self.text, self.text.find('\n')?);
        let start = self.choose(text.match_indices(open).map(|it| it.0).filter(|at| *at > body))?;
        Some(start..start + open.len() + text[start + open.len()..].find(close)? + close.len())
    }

    fn line(&mut self) -> Option<Range<usize>> {
        self.enclosed("\n  ", "\n").map(|line| line.start + 1..line.end)
    }

    fn swap_lines(&mut self) -> Option<Edit> {
        let line = self.line()?;
        let next =
            self.text[line.end..].split_inclusive('\n').next().filter(|it| it.starts_with("  "))?;
        Some((line.start..line.end + next.len(), format!("{next}{}", &self.text[line])))
    }

    fn unwind_clause(&mut self) -> Option<Range<usize>> {
        let starts =
            self.tokens.array_windows().filter(|[it, _, _]| &self.text[it.range()] == "unwind");
        self.rng.choice(starts.map(|[_, first, last]| first.start..last.end).collect::<Vec<_>>())
    }

    fn unwind_destination(&mut self) -> Option<String> {
        if self.rng.u8(..5) == 0 {
            Some("to caller".to_owned())
        } else {
            Some(format!("label {}", self.block(true)?))
        }
    }

    fn block(&mut self, needs_pad: bool) -> Option<String> {
        let function = self.function;
        let blocks = function.blocks().filter(|block| !needs_pad || block.pad().is_some());
        self.choose(blocks).map(|block| function.show_block(block.id))
    }

    fn token(&mut self) -> Option<String> {
        let function = self.function;
        let pads =
            function.blocks().filter_map(|it| it.pad()).map(|pad| function.show_local(pad.id));
        self.choose(pads.chain(["none".to_owned()]))
    }

    fn value(&mut self) -> Option<String> {
        let function = self.function;
        let ids = function.insts().map(|(_, inst)| inst.id);
        self.choose(ids.filter(|id| function.value(*id).name.is_some()))
            .map(|id| function.show_local(id))
    }
}

/// The module's text, with one change to one of its functions that has pads.
fn mutate(text: &str, rng: &mut Rng) -> Option<String> {
    let module = Module::parse(text);
    let has_pads = |function: &Function| function.blocks().any(|block| block.pad().is_some());
    let function = rng.choice(module.bodies().filter(has_pads).collect::<Vec<_>>())?;
    let span = function.global().span.range();
    let body = &module.source()[span.clone()];
    let mut mutator =
        Mutator { rng, text: body, tokens: tokens(body).collect(), function: &function };
    let (range, new) =
        (0..20).find_map(|_| mutator.edit().filter(|(range, new)| body[range.clone()] != *new))?;
    let mut mutant = module.source().to_owned();
    mutant.replace_range(span.start + range.start..span.start + range.end, &new);
    Some(mutant)
}

/// `known` holds the seeds on which the verdicts differ.
fn agrees_with_the_verifier(count: u64, known: &[u64], original: impl Fn(u64, &mut Rng) -> String) {
    let (mut rejected, mut disagreements) = (0, Vec::new());
    let mutants = (0..).filter_map(|seed| {
        let mut rng = Rng::with_seed(seed);
        Some((seed, mutate(&original(seed, &mut rng), &mut rng)?))
    });
    for (seed, mutant) in mutants.take(count as usize) {
        let (ours, theirs) = (errors(&mutant), llvm::verify(&mutant));
        rejected += u64::from(theirs.is_err());
        if ours.is_empty() != theirs.is_ok() {
            println!("seed {seed}: {:?}\nopt-22: {theirs:.400?}", ours.first());
            disagreements.push(seed);
        }
    }
    println!("{count} mutants, {rejected} rejected, {} disagreements", disagreements.len());
    known::assert_differences(disagreements, known);
    assert!((count / 2..count * 9 / 10).contains(&rejected), "both verdicts must be common");
}

#[test]
#[ignore = "needs opt-22"]
fn mutated_random_functions_get_the_verifiers_verdict() {
    agrees_with_the_verifier(llvm::case_count(500), &[], |seed, _| eh::module([seed]));
}

#[test]
#[ignore = "needs opt-22 and the shared files"]
fn mutated_corpus_functions_get_the_verifiers_verdict() {
    let files = llvm::corpus("wineh");
    // Seed 448 breaks a rule of `llvm.call.preallocated.teardown`, which is not checked.
    agrees_with_the_verifier(llvm::case_count(500), &[448], |_, rng| {
        llvm::read(&files[rng.usize(..files.len())])
    });
}

#[test]
fn heavily_damaged_functions_can_still_be_analyzed() {
    let mut with_findings = 0;
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let text = (0..=seed % 6)
            .fold(eh::module([seed]), |text, _| mutate(&text, &mut rng).unwrap_or(text));
        for function in Module::parse(&text).bodies() {
            Overlay::States.annotate(&function, None);
            let findings = [check::function(&function), check::structurize(&function)].concat();
            with_findings += usize::from(!findings.is_empty());
            for subject in findings.iter().flat_map(|it| it.subjects.iter().chain(&it.ghosts)) {
                assert!(subject.block(&function).is_some(), "seed {seed}: {subject:?}");
            }
        }
    }
    assert!(with_findings > 300);
}
