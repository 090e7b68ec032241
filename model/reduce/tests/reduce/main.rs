//! Reduction, extraction and lit tests, by themselves and against LLVM's tools.

mod extraction;
mod lit;
mod shrinking;
mod validity;

use std::convert::Infallible;
use std::path::PathBuf;

use cfgscope_reduce::{Reduction, Version};
use cfgscope_testing::llvm;
use cfgscope_trace::Progress;

const SERVER: &str = include_str!("server.ll");

fn reduce(text: &str, mut question: impl FnMut(&Version) -> bool) -> Reduction {
    let ask = |version: &Version| Ok::<_, Infallible>(question(version));
    let Ok(reduction) =
        cfgscope_reduce::reduce(Version::parse(text), None, ask, &Progress::default());
    reduction
}

/// [`SERVER`] with no bundle on the call of `@audit`.
fn without_a_bundle() -> String {
    SERVER.replace("@audit(i32 %code) [ \"funclet\"(token %inner) ]", "@audit(i32 %code)")
}

/// A seeded sample of the corpus, with `usual` files unless `CFGSCOPE_CASES` asks for more.
fn corpus_sample(usual: u64) -> Vec<PathBuf> {
    let (mut folders, mut files) = (vec![llvm::shared("corpus")], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().expect("a folder") {
            match entry.expect("an entry").path() {
                path if path.is_dir() => folders.push(path),
                path if path.extension().is_some_and(|it| it == "ll") => files.push(path),
                _ => {}
            }
        }
    }
    files.sort();
    fastrand::Rng::with_seed(1).shuffle(&mut files);
    files.truncate(llvm::case_count(usual) as usize);
    files
}
